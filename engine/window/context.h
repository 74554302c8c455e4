// An OpenGL 4.5 compatibility context, made through GLFW or headless EGL.
#pragma once

#include <cstdint>
#include <memory>

namespace afield::window {

enum class Api : uint8_t { Egl, Glx, Wgl };

/// What OpenCL needs in order to share with the context.
struct Native {
  Api api;
  void* display;  ///< an EGLDisplay, X11's Display*, or an HDC
  void* context;  ///< an EGLContext, a GLXContext or an HGLRC
};

class Context {
 public:
  using Function = void (*)();
  using Loader = Function (*)(const char*);

  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  /// On the calling thread.
  virtual void makeCurrent() = 0;
  virtual void release() = 0;
  /// Another context with the same objects, for another thread. Call it on the main thread.
  virtual std::unique_ptr<Context> share() = 0;
  virtual Native native() const = 0;
  virtual Loader loader() const = 0;
};

/// On the best device, with no display. Throws Error, with the cure.
std::unique_ptr<Context> makeHeadlessContext();
/// On a second instance of Mesa's software renderer, which has only the disk's shader cache in
/// common with any other context. Null if there is no such renderer.
std::unique_ptr<Context> makeIsolatedSoftwareContext();

}  // namespace afield::window
