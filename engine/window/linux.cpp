// system.h for X11 and Wayland. GLFW has both from 3.4 on, and before that is built for one.
#include <GLFW/glfw3.h>

#include <cstdlib>

#include "platform/process.h"
#include "window/system.h"

// glfw3native.h would bring in X11's and GLX's headers, whose macros clash with ordinary names.
// A GLFW with no X11 lacks the weak ones.
extern "C" {
[[gnu::weak]] void* glfwGetX11Display();
[[gnu::weak]] unsigned long glfwGetX11Window(GLFWwindow* window);
[[gnu::weak]] void* glfwGetGLXContext(GLFWwindow* window);
void* glfwGetEGLDisplay();
void* glfwGetEGLContext(GLFWwindow* window);
}

namespace afield::window {
namespace {

/// Null on Wayland.
void* x11Display() {
  return glfwGetX11Display != nullptr ? glfwGetX11Display() : nullptr;
}

}  // namespace

bool startGlfw() {
#ifdef GLFW_PLATFORM
  // By itself GLFW would also try a socket that nothing names, and complain of it on stderr.
  const char* wayland = std::getenv("WAYLAND_DISPLAY");
  if (wayland != nullptr && *wayland != '\0') {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_WAYLAND);
    if (glfwInit() == GLFW_TRUE) return true;
  }
  glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  return glfwInit() == GLFW_TRUE;
}

void hintForSystem() {
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "afield");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "afield-canvas");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "afield-canvas");
#endif
}

bool onWayland() {
  return x11Display() == nullptr;
}

Native nativeOf(GLFWwindow* window) {
  if (void* display = x11Display()) return {Api::Glx, display, glfwGetGLXContext(window)};
  return {Api::Egl, glfwGetEGLDisplay(), glfwGetEGLContext(window)};
}

void raiseWindow(GLFWwindow* window) {
  void* display = x11Display();
  if (display == nullptr) return;  // a compositor puts a new window on top
  using Raise = int (*)(void*, unsigned long);
  static const auto raise =
      reinterpret_cast<Raise>(platform::loadFunction(platform::Library::X11, "XRaiseWindow"));
  if (raise != nullptr) raise(display, glfwGetX11Window(window));
}

}  // namespace afield::window
