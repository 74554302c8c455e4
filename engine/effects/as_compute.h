// Rewrites an effect's fragment shader as a compute shader, for a card that draws slowly.
#pragma once

#include <optional>

#include "core/source.h"

namespace afield::effects {

/// The same arithmetic for each pixel of the image on unit 0. Nothing if the shader uses what only
/// a draw can give, such as a derivative or a vertex shader's own outputs. Like a draw with no
/// mipmaps, it samples level 0. The result may still not compile.
std::optional<Expanded> asCompute(const Expanded& vertex, const Expanded& fragment);

}  // namespace afield::effects
