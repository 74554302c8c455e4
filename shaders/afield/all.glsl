// The whole library, for shaders and kernels: #include "afield/all". A file that is included twice
// is read once, and a function that is not called costs nothing at run time. GLSL must be version
// 330 or later, or have no #version. `afield/trace` and `afield/lighting` are for GLSL alone, and
// are not part of it.
#pragma once
#include "color.glsl"
#include "easing.glsl"
#include "hash.glsl"
#include "noise.glsl"
#include "palette.glsl"
#include "rotation.glsl"
#include "sdf.glsl"
