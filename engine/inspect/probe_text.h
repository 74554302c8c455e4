// Rewrites a fragment shader or a kernel so that it reports the value of one expression. Every
// line keeps its place. shaders/probe/ and kernels/engine/tap.cl have the text that is added.
#pragma once

#include <optional>

#include "inspect/selection.h"

namespace afield::inspect {

struct ProbeText {
  Expanded source;
  std::string expression;
  bool skipsUnseen = false;  ///< whether a kernel's work-items that are off the grid cost nothing
};

/// Its main() writes the value in place of a colour. Throws Error for a bad selection.
ProbeText probingShader(const Expanded& fragment, const Selection& selection);

/// The kernel gains a first argument, the buffer for the values, and hands it down to each function
/// on the way to the expression. Nothing if there is no such way. It prints nothing, and has no
/// comments, so it declares no parameters.
std::optional<ProbeText> probingKernel(const Expanded& source, std::string_view kernel,
                                       const Selection& selection);

}  // namespace afield::inspect
