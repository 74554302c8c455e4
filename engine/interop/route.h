// The ways in which memory can be shared between OpenCL and OpenGL.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "cl/context.h"
#include "interop/shared_image.h"
#include "interop/staging.h"

namespace afield::interop {

/// Makes a staging buffer of a size, or throws Error.
using MakeStaging = std::function<std::shared_ptr<Staging>(size_t bytes)>;

/// Moves a texture, with its pixels, into storage that OpenCL sees too. Throws Error, and then
/// leaves it as it was.
using ShareTexture = std::function<std::unique_ptr<SharedImage>(gl::Texture&)>;

struct OpenRoute {
  MakeStaging makeStaging;
  ShareTexture shareTexture;  ///< null if the route has only staging buffers
};

struct Route {
  std::string name;
  /// Throws Error, saying what is missing.
  std::function<OpenRoute(const cl::ContextPtr&)> open;
};

/// OpenCL wraps a GL buffer. Only a context from makeSharingContext() can.
Route glSharingRoute();
/// Vulkan allocates, and both import. On NVIDIA it shares textures too.
Route externalMemoryRoute();
/// OpenCL reads and writes a GL buffer that is mapped for good.
Route mappedRoute();
/// Each API copies to and from plain memory, for a driver that cannot use another's mapping.
Route copiedRoute();

/// A context that shares with OpenGL's, if that exists and the driver agrees; else a plain one.
cl::ContextPtr makeSharingContext(const cl::Device& device);

/// How many transfers between the two APIs have passed through the host's memory.
uint64_t hostCopies();

}  // namespace afield::interop
