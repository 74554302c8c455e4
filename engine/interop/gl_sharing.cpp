#include <CL/cl_gl.h>

#include <array>

#include "core/error.h"
#include "core/workarounds.h"
#include "gl/context.h"
#include "interop/route.h"
#include "interop/same_device.h"
#include "platform/process.h"

namespace afield::interop {
namespace {

constexpr auto kGlSharing = "cl_khr_gl_sharing";
/// For each window::Api.
constexpr std::array kDisplayKeys = {CL_EGL_DISPLAY_KHR, CL_GLX_DISPLAY_KHR, CL_WGL_HDC_KHR};

class SharedStaging final : public DeviceStaging {
 public:
  SharedStaging(const cl::Context& context, size_t bytes)
      : DeviceStaging(bytes, clEnqueueAcquireGLObjects, clEnqueueReleaseGLObjects) {
    glNamedBufferData(buffer_.get(), static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
    gl::checkMemory("a buffer to share");
    glFinish();
    cl_int status = CL_SUCCESS;
    memory_ = cl::MemHandle(
        clCreateFromGLBuffer(context.get(), CL_MEM_READ_WRITE, buffer_.get(), &status));
    cl::check(status, "share a buffer with OpenGL");
  }
  ~SharedStaging() override { awaitCl(); }
};

/// The context that was made to share, or why there is none. A driver with no sharing may abort
/// the process when asked for it, so the route is tried on no other.
struct Sharing {
  std::weak_ptr<cl::Context> context;
  std::string refusal = "the OpenCL context was made before the canvas";
};

Sharing& sharing() {
  static Sharing state;
  return state;
}

cl::ContextPtr contextWithGl(const cl::Device& device) {
  const window::Native native = gl::context().native();
  const bool glx = native.api == window::Api::Glx;
  const bool nvidia = device.vendor.starts_with("NVIDIA");
  if (nvidia && native.api == window::Api::Egl)
    throw Error("NVIDIA's driver shares only with a window's context");
  if (!nvidia && !device.glSharing) throw Error(device.name + " does not have " + kGlSharing);
  requireGlDevice(device);
  if (!nvidia && native.api != window::Api::Wgl) {
    platform::exposeLibrary(glx ? platform::Library::Glx : platform::Library::Egl);
    workarounds::use("global-gl-library",
                     "Mesa's and AMD's OpenCL look for OpenGL among the process's global names");
  }
  if (!device.glSharing) {
    workarounds::use("unadvertised-gl-sharing", "NVIDIA's server cards share, but do not say so");
  }
  return std::make_shared<cl::Context>(
      std::vector{&device},
      std::vector<cl_context_properties>{CL_GL_CONTEXT_KHR,
                                         reinterpret_cast<cl_context_properties>(native.context),
                                         kDisplayKeys.at(static_cast<size_t>(native.api)),
                                         reinterpret_cast<cl_context_properties>(native.display)});
}

}  // namespace

cl::ContextPtr makeSharingContext(const cl::Device& device) {
  if (gl::onMainThread()) {
    try {
      cl::ContextPtr context = contextWithGl(device);
      sharing().context = context;
      return context;
    } catch (const Error& error) {
      sharing().refusal = error.message();
    }
  }
  return std::make_shared<cl::Context>(std::vector{&device});
}

Route glSharingRoute() {
  return {"gl-sharing", [](const cl::ContextPtr& context) -> OpenRoute {
            if (sharing().context.lock() != context) throw Error(sharing().refusal);
            return {[=](size_t bytes) { return std::make_shared<SharedStaging>(*context, bytes); }};
          }};
}

}  // namespace afield::interop
