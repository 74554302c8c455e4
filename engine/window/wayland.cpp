#include "window/wayland.h"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace afield::window::wayland {
namespace {

constexpr int kUnanswered = 64;  // points across, which no monitor is
constexpr double kPatience = 1;  // seconds

bool answered(GLFWwindow* window) {
  int width = 0;
  glfwGetWindowSize(window, &width, nullptr);
  return width != kUnanswered;
}

Size divided(Size size, double scale) {
  for (int& side : size) side = std::max(1, static_cast<int>(std::lround(side / scale)));
  return size;
}

}  // namespace

Size firstSize() {
  int count = 0;
  GLFWmonitor** first = glfwGetMonitors(&count);
  std::optional<Size> least;
  for (GLFWmonitor* monitor : std::span(first, count)) {
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode == nullptr) continue;
    float scale = 1;
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
    const Size size = divided({mode->width, mode->height}, scale);
    least = least ? Size{std::min((*least)[0], size[0]), std::min((*least)[1], size[1])} : size;
  }
  return least.value_or(Size{kUnanswered, kUnanswered});
}

void showFullscreen(GLFWwindow* hidden, GLFWmonitor* monitor) {
  glfwSetWindowSize(hidden, kUnanswered, kUnanswered);
  glfwShowWindow(hidden);  // nothing is seen until a swap
  glfwSetWindowMonitor(hidden, monitor, 0, 0, kUnanswered, kUnanswered, GLFW_DONT_CARE);
  const double end = glfwGetTime() + kPatience;
  while (!answered(hidden) && glfwGetTime() < end) glfwWaitEventsTimeout(0.01);
}

Size inPoints(GLFWwindow* window, Size pixels) {
  float scale = 1;
  glfwGetWindowContentScale(window, &scale, nullptr);
  // Some compositors tell a window its scale only once it is seen.
  GLFWmonitor* likely = glfwGetPrimaryMonitor();
  if (scale == 1 && glfwGetWindowAttrib(window, GLFW_VISIBLE) == GLFW_FALSE && likely != nullptr)
    glfwGetMonitorContentScale(likely, &scale, nullptr);
  return divided(pixels, scale);
}

bool canWaitForRefresh() {
  int minor = 0;
  glfwGetVersion(nullptr, &minor, nullptr);
  return minor >= 5;
}

}  // namespace afield::window::wayland
