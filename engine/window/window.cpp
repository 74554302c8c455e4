#include "window/window.h"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "core/host.h"
#include "window/system.h"
#include "window/wayland.h"

namespace afield::window {
namespace {

constexpr double kDoubleClickSeconds = 0.4;
constexpr double kDoubleClickReach = 0.01;  // of the window's size
constexpr size_t kMaxQueuedInput = 4096;

/// GLFW does not say when an event happened, only when a poll finds it.
struct Polls {
  double lastEnded = 0;
  double gap = 0;  ///< seconds from that to the start of this one
} polls;

std::string lastGlfwError() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text != nullptr ? text : "no reason was given";
}

}  // namespace

bool hasDisplay() {
  return startGlfw();
}

void needDisplay() {
  if (hasDisplay()) return;
  throw Error(
      fmt::format("cannot open a window ({}): set DISPLAY, or run headless", lastGlfwError()));
}

Window::Window(const Window* sharing) {
  needDisplay();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_COMPAT_PROFILE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  // The show stays up while the performer types elsewhere, and a restart does not take the keys.
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHint(GLFW_FOCUS_ON_SHOW, GLFW_FALSE);
  hintForSystem();
  const auto [width, height] = onWayland() ? wayland::firstSize() : Size{64, 64};
  handle_ =
      glfwCreateWindow(width, height, "afield", nullptr, sharing ? sharing->handle_ : nullptr);
  if (handle_ == nullptr) {
    throw Error(fmt::format("cannot open a window with OpenGL 4.5: {}", lastGlfwError()));
  }
  listen();
}

Window::~Window() {
  glfwDestroyWindow(handle_);
}

void Window::makeCurrent() {
  glfwMakeContextCurrent(handle_);
}

void Window::release() {
  glfwMakeContextCurrent(nullptr);
}

std::unique_ptr<Context> Window::share() {
  return std::make_unique<Window>(this);
}

Native Window::native() const {
  return nativeOf(handle_);
}

Context::Loader Window::loader() const {
  return glfwGetProcAddress;
}

void Window::pollAll(double seconds) {
  const Waiting waiting;  // on Windows, even a poll lasts for as long as a window is dragged
  polls.gap = glfwGetTime() - polls.lastEnded;
  seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
  polls.lastEnded = glfwGetTime();
}

void Window::showWindowed(Size size, std::optional<Size> position) {
  if (onWayland()) {
    size = wayland::inPoints(handle_, size);
    if (fullscreen()) hide();
  }
  if (glfwGetWindowMonitor(handle_) != nullptr) {
    glfwSetWindowMonitor(handle_, nullptr, 40, 40, size[0], size[1], GLFW_DONT_CARE);
  }
  glfwSetWindowSize(handle_, size[0], size[1]);
  if (position) glfwSetWindowPos(handle_, (*position)[0], (*position)[1]);
  glfwShowWindow(handle_);
}

void Window::showFullscreen(int monitor) {
  GLFWmonitor* handle = monitorHandle(checkMonitor(monitor));
  // The monitor's own mode, so that nothing is switched.
  const GLFWvidmode* mode = glfwGetVideoMode(handle);
  if (mode == nullptr) return;  // it has just gone
  const Monitor before = std::exchange(filled_, monitors().at(monitor));
  if (glfwGetWindowMonitor(handle_) == handle) {
    if (filled_ == before || onWayland()) return;  // where the compositor follows the monitor
    if (filled_.position != before.position) {
      // A window manager may leave it where the monitor was, and moves no fullscreen window.
      glfwSetWindowAttrib(handle_, GLFW_DECORATED, GLFW_FALSE);
      glfwSetWindowMonitor(handle_, nullptr, filled_.position[0], filled_.position[1], mode->width,
                           mode->height, GLFW_DONT_CARE);
    }
    glfwSetWindowMonitor(handle_, handle, 0, 0, mode->width, mode->height, mode->refreshRate);
    glfwSetWindowAttrib(handle_, GLFW_DECORATED, GLFW_TRUE);
    return;
  }
  hide();
  if (onWayland()) return wayland::showFullscreen(handle_, handle);
  // Some window managers fill whichever monitor a window is on, so it is first shown on this one:
  // at its full size and with no title bar, which an audience would see.
  const auto [x, y] = filled_.position;
  glfwSetWindowAttrib(handle_, GLFW_DECORATED, GLFW_FALSE);
  glfwSetWindowSize(handle_, mode->width, mode->height);
  glfwSetWindowPos(handle_, x, y);
  // Mesa looks at a window's size only after a swap, and this one is not seen.
  if (glfwGetCurrentContext() == handle_) glfwSwapBuffers(handle_);
  glfwShowWindow(handle_);
  glfwSetWindowPos(handle_, x, y);
  raiseWindow(handle_);
  glfwSetWindowMonitor(handle_, handle, 0, 0, mode->width, mode->height, mode->refreshRate);
  glfwSetWindowAttrib(handle_, GLFW_DECORATED, GLFW_TRUE);  // applies once it is a window again
}

void Window::raise() {
  raiseWindow(handle_);
}

void Window::focus() {
  if (!onWayland()) glfwFocusWindow(handle_);
}

void Window::hide() {
  if (glfwGetWindowMonitor(handle_) != nullptr) {
    const Size now = size();
    glfwSetWindowMonitor(handle_, nullptr, 40, 40, now[0], now[1], GLFW_DONT_CARE);
  }
  glfwHideWindow(handle_);
  waitsForRefresh_.reset();
}

void Window::setTitle(const std::string& title) {
  glfwSetWindowTitle(handle_, title.c_str());
}

void Window::swap(bool waitForRefresh) {
  if (onWayland()) {
    // For its first swap, Mesa has a buffer of the size that the window had while it was hidden.
    const bool first = !waitsForRefresh_.has_value();
    damaged_ = damaged_ || first;
    waitForRefresh = waitForRefresh && !first && wayland::canWaitForRefresh();
  }
  if (waitsForRefresh_ != waitForRefresh) glfwSwapInterval(waitForRefresh ? 1 : 0);
  waitsForRefresh_ = waitForRefresh;
  const Waiting waiting;
  glfwSwapBuffers(handle_);
}

Size Window::size() const {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(handle_, &width, &height);
  return {width, height};
}

bool Window::visible() const {
  return glfwGetWindowAttrib(handle_, GLFW_VISIBLE) == GLFW_TRUE &&
         glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) == GLFW_FALSE;
}

bool Window::fullscreen() const {
  return glfwGetWindowMonitor(handle_) != nullptr;
}

bool Window::takeClose() {
  const bool asked = glfwWindowShouldClose(handle_) == GLFW_TRUE;
  glfwSetWindowShouldClose(handle_, GLFW_FALSE);
  return asked;
}

bool Window::takeDamage() {
  return std::exchange(damaged_, false);
}

std::vector<Input> Window::takeInput() {
  return std::exchange(input_, {});
}

Window& Window::of(GLFWwindow* handle) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(handle));
}

void Window::listen() {
  glfwSetWindowUserPointer(handle_, this);
  glfwSetWindowRefreshCallback(handle_, [](GLFWwindow* handle) { of(handle).damaged_ = true; });
  glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    // The pointer is in the units of the window's size, which need not be pixels.
    int width = 0;
    int height = 0;
    glfwGetWindowSize(handle, &width, &height);
    Window& self = of(handle);
    self.last_.x = x / std::max(width, 1);
    self.last_.y = 1 - y / std::max(height, 1);
    if (!self.input_.empty() && self.input_.back().kind == Input::Kind::Move)
      self.input_.pop_back();
    self.add(Input::Kind::Move);
  });
  glfwSetMouseButtonCallback(handle_, [](GLFWwindow* handle, int button, int action, int held) {
    Input& last = of(handle).last_;
    last.shift = (held & GLFW_MOD_SHIFT) != 0;
    last.control = (held & GLFW_MOD_CONTROL) != 0;
    last.alt = (held & GLFW_MOD_ALT) != 0;
    of(handle).onButton(button, action == GLFW_PRESS);
  });
  glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double dx, double dy) {
    Input& input = of(handle).add(Input::Kind::Scroll);
    input.dx = dx;
    input.dy = dy;
  });
  glfwSetKeyCallback(handle_, [](GLFWwindow* handle, int key, int scancode, int action, int) {
    if (action != GLFW_REPEAT) of(handle).onKey(key, scancode, action == GLFW_PRESS);
  });
}

Input& Window::add(Input::Kind kind) {
  if (input_.size() >= kMaxQueuedInput) input_.clear();  // nobody is reading it
  input_.push_back(last_);
  input_.back().kind = kind;
  return input_.back();
}

void Window::onButton(int button, bool down) {
  Input& input = add(down ? Input::Kind::Press : Input::Kind::Release);
  input.button = button;
  if (!down) return;
  const double now = glfwGetTime();
  // A slow frame between the two presses does not part them.
  if (lastPressTime_ >= 0 && now - polls.gap - lastPressTime_ < kDoubleClickSeconds &&
      lastPress_.button == button && lastPress_.clicks == 1 &&
      std::hypot(input.x - lastPress_.x, input.y - lastPress_.y) < kDoubleClickReach) {
    input.clicks = 2;
  }
  lastPress_ = input;
  lastPressTime_ = now;
}

void Window::onKey(int key, int scancode, bool down) {
  std::string name = keyName(key, scancode);
  if (name.empty()) return;
  // X11 gives the modifiers as they were before the event, so they are followed here.
  if (name == "shift") last_.shift = down;
  if (name == "control") last_.control = down;
  if (name == "alt") last_.alt = down;
  add(down ? Input::Kind::KeyDown : Input::Kind::KeyUp).key = std::move(name);
}

}  // namespace afield::window
