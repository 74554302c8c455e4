// system.h for Windows, and its headless context. WGL has no context without a window, so that is
// a window which is never shown.
#include <GLFW/glfw3.h>

#include <array>
#include <string_view>

#include "core/error.h"
#include "platform/process.h"
#include "window/system.h"
#include "window/window.h"

// glfw3native.h would bring in windows.h, whose macros clash with ordinary names.
extern "C" {
void* glfwGetWin32Window(GLFWwindow* window);
void* glfwGetWGLContext(GLFWwindow* window);
void* GetDC(void* window);
void* GetForegroundWindow();
int InternalGetWindowText(void* window, wchar_t* text, int most);
int SetWindowPos(void* window, void* above, int x, int y, int width, int height, unsigned flags);
}

namespace afield::window {
namespace {

/// It is no Window, so that nothing takes it for the canvas's.
class HiddenContext final : public Context {
 public:
  void makeCurrent() override { window_.makeCurrent(); }
  void release() override { window_.release(); }
  std::unique_ptr<Context> share() override { return window_.share(); }
  Native native() const override { return window_.native(); }
  Loader loader() const override { return window_.loader(); }

 private:
  Window window_;
};

}  // namespace

bool startGlfw() {
  return glfwInit() == GLFW_TRUE;
}

void hintForSystem() {}

bool onWayland() {
  return false;
}

Native nativeOf(GLFWwindow* window) {
  // GLFW's windows own their device contexts, which therefore need no releasing.
  return {Api::Wgl, GetDC(glfwGetWin32Window(window)), glfwGetWGLContext(window)};
}

void raiseWindow(GLFWwindow* window) {
  constexpr unsigned kOnlyTheOrder = 0x13;  // SWP_NOSIZE | SWP_NOMOVE | SWP_NOACTIVATE
  SetWindowPos(glfwGetWin32Window(window), nullptr, 0, 0, 0, 0, kOnlyTheOrder);
  // The keys stay with an editor, but not with the backdrop that this window has just covered.
  std::array<wchar_t, 16> title{};
  InternalGetWindowText(GetForegroundWindow(), title.data(), title.size());
  if (std::wstring_view(title.data()) == L"Backdrop") glfwFocusWindow(window);
}

std::unique_ptr<Context> makeHeadlessContext() {
  try {
    return std::make_unique<HiddenContext>();
  } catch (const Error& error) {
    throw Error(error.message() + ". " + platform::openGlAdvice());
  }
}

std::unique_ptr<Context> makeIsolatedSoftwareContext() {
  return nullptr;
}

}  // namespace afield::window
