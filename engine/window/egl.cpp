// The headless context. GLFW's null platform does not work on NVIDIA, so this is EGL itself.
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "platform/forward.h"
#include "window/context.h"

AFIELD_FORWARD(Egl, eglBindAPI, 1)
AFIELD_FORWARD(Egl, eglCreateContext, 4)
AFIELD_FORWARD(Egl, eglDestroyContext, 2)
AFIELD_FORWARD(Egl, eglGetPlatformDisplay, 3)
AFIELD_FORWARD(Egl, eglGetProcAddress, 1)
AFIELD_FORWARD(Egl, eglInitialize, 3)
AFIELD_FORWARD(Egl, eglMakeCurrent, 4)
AFIELD_FORWARD(Egl, eglTerminate, 1)

namespace afield::window {
namespace {

EGLContext createEglContext(EGLDisplay display, EGLContext shared) {
  constexpr std::array<EGLint, 7> kAttributes = {EGL_CONTEXT_MAJOR_VERSION,
                                                 4,
                                                 EGL_CONTEXT_MINOR_VERSION,
                                                 5,
                                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                                 EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                                                 EGL_NONE};
  eglBindAPI(EGL_OPENGL_API);
  return eglCreateContext(display, EGL_NO_CONFIG_KHR, shared, kAttributes.data());
}

class EglContext final : public Context {
 public:
  EglContext(EGLDisplay display, EGLContext context) : display_(display), context_(context) {}
  ~EglContext() override { eglDestroyContext(display_, context_); }

  void makeCurrent() override {
    eglBindAPI(EGL_OPENGL_API);  // each thread has its own
    if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
      throw Error("cannot make the headless OpenGL context current");
    }
  }

  void release() override {
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  }

  std::unique_ptr<Context> share() override {
    EGLContext shared = createEglContext(display_, context_);
    if (shared == EGL_NO_CONTEXT) throw Error("cannot make a second OpenGL context");
    return std::make_unique<EglContext>(display_, shared);
  }

  Native native() const override { return {Api::Egl, display_, context_}; }
  Loader loader() const override { return eglGetProcAddress; }

 private:
  EGLDisplay display_;
  EGLContext context_;
};

bool isSoftware(EGLDeviceEXT device) {
  const auto describe = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
      eglGetProcAddress("eglQueryDeviceStringEXT"));
  const char* extensions = describe != nullptr ? describe(device, EGL_EXTENSIONS) : nullptr;
  const std::string_view names = extensions != nullptr ? extensions : "";
  return names.find("EGL_MESA_device_software") != std::string_view::npos;
}

/// Hardware first, unless Mesa's own switch asks for software.
std::vector<EGLDeviceEXT> eglDevices() {
  if (platform::loadFunction(platform::Library::Egl, "eglGetProcAddress") == nullptr) return {};
  const auto list =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (list == nullptr) return {};
  list(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(count);
  const bool wantSoftware = std::getenv("LIBGL_ALWAYS_SOFTWARE") != nullptr;
  std::stable_partition(devices.begin(), devices.end(),
                        [&](EGLDeviceEXT device) { return isSoftware(device) == wantSoftware; });
  return devices;
}

/// Null if the display has no OpenGL 4.5.
std::unique_ptr<Context> contextOn(EGLDisplay display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE)
    return nullptr;
  EGLContext context = createEglContext(display, EGL_NO_CONTEXT);
  if (context != EGL_NO_CONTEXT) return std::make_unique<EglContext>(display, context);
  eglTerminate(display);
  return nullptr;
}

}  // namespace

std::unique_ptr<Context> makeIsolatedSoftwareContext() {
  for (EGLDeviceEXT device : eglDevices()) {
    if (!isSoftware(device)) continue;
    // Mesa tells an empty list of attributes from none, and makes a new display for it.
    const EGLAttrib empty = EGL_NONE;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, &empty);
    if (display != eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr))
      return contextOn(display);
  }
  return nullptr;
}

std::unique_ptr<Context> makeHeadlessContext() {
  for (EGLDeviceEXT device : eglDevices()) {
    if (auto context = contextOn(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr)))
      return context;
  }
  throw Error(std::string("no EGL device offers OpenGL 4.5. ") + platform::openGlAdvice());
}

}  // namespace afield::window
