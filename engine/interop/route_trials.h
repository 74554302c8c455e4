// Finds out whether a route keeps the bytes, and how quick it is. The bridge chooses by these.
#pragma once

#include "interop/route.h"

namespace afield::interop {

/// Sends a buffer and an image there and back. Throws Error, saying what was lost.
void prove(const MakeStaging& make, const cl::Context& context);
/// The least time that a 1080p picture took from OpenCL to OpenGL, or infinity if it did not fit.
double secondsToCross(const MakeStaging& make, const cl::Context& context);
/// Whether each API sees the other's pixels in a shared texture of this format, time after time and
/// however they were written. May throw Error.
bool sharesFaithfully(const ShareTexture& share, const gl::Format& format);

}  // namespace afield::interop
