#include "window/monitors.h"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>

#include "core/error.h"
#include "window/window.h"

namespace afield::window {
namespace {

/// A number, and the monitor that has it or last had it.
struct Slot {
  std::string model;  ///< the system's name, which two may share
  std::string name;
  GLFWmonitor* handle = nullptr;
};

/// Gives a slot to each monitor that has none and for which `fits` finds a vacant one.
template <class Fits>
void seat(std::deque<Slot>& slots, std::span<GLFWmonitor*> plugged, const Fits& fits) {
  for (GLFWmonitor* monitor : plugged) {
    if (glfwGetMonitorUserPointer(monitor) != nullptr) continue;
    const std::string model = glfwGetMonitorName(monitor);
    const auto slot = std::ranges::find_if(
        slots, [&](const Slot& it) { return it.handle == nullptr && fits(it, model); });
    if (slot == slots.end()) continue;
    if (slot->model != model) {
      const auto twins = std::ranges::count(slots, model, &Slot::model);
      *slot = {model, twins > 0 ? fmt::format("{} ({})", model, twins + 1) : model};
    }
    slot->handle = monitor;
    glfwSetMonitorUserPointer(monitor, &*slot);
  }
}

/// GLFW makes a new object for a monitor that comes back, so each one's slot is noted in it.
const std::deque<Slot>& currentSlots() {
  static std::deque<Slot> slots;
  int count = 0;
  GLFWmonitor** first = hasDisplay() ? glfwGetMonitors(&count) : nullptr;
  const std::span plugged(first, count);
  for (Slot& slot : slots) slot.handle = nullptr;
  for (GLFWmonitor* monitor : plugged) {
    if (auto* slot = static_cast<Slot*>(glfwGetMonitorUserPointer(monitor))) slot->handle = monitor;
  }
  slots.resize(std::max(slots.size(), plugged.size()));
  seat(slots, plugged, [](const Slot& slot, const std::string& it) { return slot.model == it; });
  seat(slots, plugged, [](const Slot&, const std::string&) { return true; });
  return slots;
}

}  // namespace

std::vector<Monitor> monitors() {
  std::vector<Monitor> found;
  for (const Slot& slot : currentSlots()) {
    Monitor& monitor = found.emplace_back();
    const GLFWvidmode* mode = slot.handle != nullptr ? glfwGetVideoMode(slot.handle) : nullptr;
    if (mode == nullptr) continue;
    monitor = {.name = slot.name, .size = {mode->width, mode->height}};
    glfwGetMonitorPos(slot.handle, monitor.position.data(), &monitor.position[1]);
  }
  return found;
}

std::optional<int> findMonitor(const MonitorKey& key) {
  const std::deque<Slot>& slots = currentSlots();
  for (int number = 0; number < std::ssize(slots); ++number) {
    const Slot& slot = slots[number];
    if (slot.handle != nullptr && (key == MonitorKey(number) || key == MonitorKey(slot.name)))
      return number;
  }
  return {};
}

int checkMonitor(const MonitorKey& key) {
  needDisplay();
  if (const auto number = findMonitor(key)) return *number;
  std::string known;
  for (int number = 0; const Slot& slot : currentSlots()) {
    if (slot.handle != nullptr)
      known += fmt::format("{}{} ({})", known.empty() ? "" : ", ", number, slot.name);
    ++number;
  }
  const std::string asked = std::visit([](const auto& it) { return fmt::to_string(it); }, key);
  throw ArgumentError(fmt::format("there is no monitor {}: the monitors are {}", asked, known));
}

GLFWmonitor* monitorHandle(int number) {
  const std::deque<Slot>& slots = currentSlots();
  return number >= 0 && number < std::ssize(slots) ? slots[number].handle : nullptr;
}

int refreshRate(int number) {
  GLFWmonitor* monitor = monitorHandle(number);
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  return mode != nullptr ? mode->refreshRate : 0;
}

}  // namespace afield::window
