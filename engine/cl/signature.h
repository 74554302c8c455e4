// A kernel's arguments as its compiler saw them, with typedefs resolved.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "cl/handle.h"
#include "cl/type.h"

namespace afield::cl {

struct Argument {
  enum class Kind { Value, Buffer, Local, Image, Sampler };

  std::string name;
  std::string typeName;  ///< as written, without qualifiers: "real*"
  Kind kind = Kind::Value;
  Type type;              ///< of the value, or of what is pointed to
  bool writable = false;  ///< a buffer or image that the kernel may write
  bool constant = false;  ///< a buffer in constant memory
  int dimensions = 0;     ///< of an image; 0 if a typedef hides it

  /// "global const real* (float*)".
  std::string declared() const;
};

struct Signature {
  std::string name;
  std::vector<Argument> arguments;
  std::array<size_t, 3> requiredLocal{};  ///< reqd_work_group_size, or zeros
  bool prints = false;                    ///< it may call printf
  bool seesGroups = true;                 ///< its results may depend on the size of a work-group
  std::vector<Argument> liveArguments;    ///< they follow `arguments`: see cl/live_arguments.h
};

/// Finds out what the compiler means by each of some type names.
using Resolver = std::function<std::vector<Type>(const std::vector<std::string>&)>;

/// Every kernel of a program that was built from source with -cl-kernel-arg-info.
std::vector<Signature> reflect(cl_program program, cl_device_id device, const Resolver& resolve);

/// For the cache, since a program that is loaded from a binary may have forgotten its arguments.
std::string serialize(const std::vector<Signature>& signatures);
std::vector<Signature> deserialize(const std::string& text);

}  // namespace afield::cl
