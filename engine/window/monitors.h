// The monitors, by number and by name. Each keeps its number for as long as the process lasts, so
// that unplugging one does not send another's picture elsewhere. Main thread only.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

struct GLFWmonitor;

namespace afield::window {

using Size = std::array<int, 2>;
/// A monitor's number, or its name.
using MonitorKey = std::variant<int, std::string>;

struct Monitor {
  std::string name;  ///< empty while it is unplugged
  Size position{};
  Size size{};

  bool operator==(const Monitor&) const = default;
};

/// By number. At first, 0 is the primary one. One that is new takes the number of one that has
/// gone, and the second of a name has " (2)" after it. Empty if there is no display.
std::vector<Monitor> monitors();
/// The number of one that is plugged in.
std::optional<int> findMonitor(const MonitorKey& key);
/// The same, but it throws Error if there is no display, or ArgumentError, with the monitors that
/// there are.
int checkMonitor(const MonitorKey& key);
/// Null unless it is plugged in. It is good until events are next polled.
GLFWmonitor* monitorHandle(int number);
/// In hertz, or 0 if there is no such monitor or it does not say.
int refreshRate(int number);

}  // namespace afield::window
