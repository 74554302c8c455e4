// OpenCL's half of core/live_numbers.h. OpenCL C 1.2 has no variables outside functions, so live
// numbers are a kernel's last arguments, and are handed on to each function that needs them.
#pragma once

#include <string>
#include <vector>

#include "cl/signature.h"
#include "core/live_numbers.h"

namespace afield::cl {

using LiveList = std::vector<LiveNumbers::Number>;

/// `text`, which uses the numbers' names, with the parameters and arguments for them. `doubles`
/// says whether "1.0" is a double. If that is wrong, or a macro hides a function that needs the
/// numbers, the result does not compile: it never means something else.
std::string withLiveArguments(std::string_view text, const LiveList& numbers, bool doubles);

/// Moves those arguments out of each kernel's `arguments`, where nothing is to see them.
void hideLiveArguments(std::vector<Signature>& kernels);

void setLiveArguments(cl_kernel kernel, const Signature& signature, const LiveList& numbers);

}  // namespace afield::cl
