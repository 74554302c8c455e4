// The half of the display that keeps windows: which there are, and on what monitors.
#include "show/display.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/choice.h"
#include "core/messages.h"
#include "gl/context.h"

namespace afield::show {
namespace {

constexpr std::array kModeNames = {"fullscreen", "window", "hidden", "headless"};
/// No event says that a monitor has moved or changed its size, and asking takes a round trip.
constexpr std::chrono::milliseconds kMonitorInterval{250};

}  // namespace

Display::Mode Display::modeNamed(std::string_view name) {
  return choose<Mode>(kModeNames, name, "a canvas's mode");
}

const char* Display::nameOf(Mode mode) {
  return kModeNames.at(static_cast<size_t>(mode));
}

Display& Display::get() {
  static auto* instance = new Display;  // never destroyed, like the context
  return *instance;
}

void Display::setMode(Mode mode, int monitor, window::Size size,
                      std::optional<window::Size> position) {
  gl::ensureContext(mode == Mode::Headless ? window::Api::Egl : window::Api::Glx);
  if (mode == Mode::Window) gl::Texture::checkSize(size[0], size[1], gl::Format::named("rgba8"));
  if (mode == Mode::Fullscreen) window::checkMonitor(monitor);
  if (mode == Mode::Window) screen(0);
  mode_ = mode;
  monitor_ = monitor;
  windowed_ = size;
  position_ = position;
  fallsBack_ = true;
  arrange();
}

void Display::resumeFullscreen(int monitor) {
  screen(0);
  mode_ = Mode::Fullscreen;
  monitor_ = monitor;
  fallsBack_ = false;
  arrange();
}

void Display::setOutputs(std::vector<Output> outputs) {
  for (const Output& output : outputs) output.check();
  const auto monitorOf = [](const Projector& it) { return it.output().monitor; };
  const bool samePlaces = std::ranges::equal(outputs, projectors_, {}, &Output::monitor, monitorOf);
  if (std::ranges::none_of(outputs, &Output::testCard)) testCard_.reset();
  projectors_.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) projectors_[i].setOutput(std::move(outputs[i]));
  if (mode_ == Mode::Fullscreen && !samePlaces) arrange();
}

void Display::setTitle(const std::string& title) {
  title_ = title;
  for (Screen& shown : screens_) shown.window->setTitle(title_);
}

Display::Screen& Display::screen(size_t index) {
  if (index < screens_.size()) return screens_[index];
  Screen made{.window = index == 0 ? gl::mainWindow() : nullptr};
  if (made.window == nullptr) {
    // A thread cannot have an EGL context and a GLX one at once, and GLFW tries the new one.
    gl::context().release();
    try {
      made.owned = std::make_unique<window::Window>(gl::mainWindow());
    } catch (const Error&) {
      gl::context().makeCurrent();
      throw;
    }
    gl::context().makeCurrent();
    made.window = made.owned.get();
  }
  made.window->setTitle(title_);
  return screens_.emplace_back(std::move(made));
}

Display::Wanted Display::wantedMonitors() {
  Wanted wanted;
  const std::set<window::MonitorKey> warned = std::exchange(lacking_, {});
  const auto find = [&](const window::MonitorKey& key) -> std::vector<size_t>* {
    try {
      const int number = window::checkMonitor(key);
      if (!arrived_.contains(number)) return &wanted[number];
    } catch (const Error& error) {
      if (!warned.contains(key) && !lacking_.contains(key))
        messages::warn("an output is left out until it is plugged in, since " + error.message());
    }
    lacking_.insert(key);
    return nullptr;
  };
  for (size_t i = 0; i < projectors_.size(); ++i) {
    if (auto* outputs = find(projectors_[i].output().monitor)) outputs->push_back(i);
  }
  if (projectors_.empty() || (wanted.empty() && fallsBack_)) find(monitor_);
  return wanted;
}

void Display::arrange() {
  if (mode_ == Mode::Fullscreen) return fill(wantedMonitors());
  lacking_.clear();
  if (screens_.empty()) return;
  screens_.resize(1);
  screens_[0].outputs.clear();
  screens_[0].monitor = -1;
  mode_ == Mode::Window ? screens_[0].window->showWindowed(windowed_, position_)
                        : screens_[0].window->hide();
}

/// A window stays on its monitor if it can, and one that is not needed goes last. While a monitor
/// is lacking they are only hidden, since making one again would hold up a frame.
void Display::fill(Wanted wanted) {
  const auto place = [&](Screen& shown, int monitor) {
    shown.monitor = monitor;
    shown.outputs = std::move(wanted.extract(monitor).mapped());
    shown.window->showFullscreen(monitor);
  };
  for (Screen& shown : screens_) {
    if (wanted.contains(shown.monitor)) {
      place(shown, shown.monitor);
    } else {
      shown.monitor = -1;
      shown.outputs.clear();
    }
  }
  for (size_t i = 0; !wanted.empty(); ++i) {
    if (screen(i).monitor < 0) place(screens_[i], wanted.begin()->first);
  }
  for (Screen& shown : screens_) {
    if (shown.monitor < 0) shown.window->hide();
  }
  if (lacksMonitor()) return;
  const auto spare = [](const Screen& shown) { return shown.monitor < 0; };
  screens_.erase(std::remove_if(screens_.begin() + 1, screens_.end(), spare), screens_.end());
}

void Display::watchMonitors() {
  // GLFW takes a window off a monitor that goes, and it may be back before anyone has looked.
  const auto ousted = [](const Screen& it) { return it.monitor >= 0 && !it.window->fullscreen(); };
  const bool anyOusted = std::ranges::any_of(screens_, ousted);
  const auto now = std::chrono::steady_clock::now();
  if (!anyOusted && now < nextLook_) return;
  nextLook_ = now + kMonitorInterval;
  std::vector<window::Monitor> found = window::monitors();
  if (!anyOusted && found == monitors_) return;
  const std::vector<window::Monitor> before = std::exchange(monitors_, std::move(found));
  const bool noting = monitorChanges_++ > 0 && waitsToRejoin;
  for (size_t i = 0; i < monitors_.size() && noting; ++i) {
    const std::string& name = monitors_[i].name;
    if (!name.empty() && (i >= before.size() || before[i].name != name))
      arrived_.insert(static_cast<int>(i));
  }
  if (mode_ != Mode::Fullscreen) return;
  // The show must not take the performer's own screen because a cable has come out.
  fallsBack_ = fallsBack_ && !anyOusted;
  for (Screen& shown : screens_) {
    if (!ousted(shown)) continue;
    shown.window->hide();
    if (waitsToRejoin && window::findMonitor(shown.monitor)) arrived_.insert(shown.monitor);
  }
  arrange();
}

void Display::rejoin() {
  arrived_.clear();
  if (mode_ != Mode::Fullscreen) return;
  arrange();
  for (Screen& shown : screens_) {
    if (shown.monitor >= 0) shown.window->raise();
  }
}

void Display::focus() {
  for (Screen& shown : screens_) {
    if (shown.monitor >= 0 && shown.window->visible()) shown.window->focus();
  }
}

bool Display::fillsEveryMonitor() const {
  const auto filled = [](const Screen& shown) { return shown.monitor >= 0; };
  const auto plugged = [](const window::Monitor& monitor) { return !monitor.name.empty(); };
  return std::ranges::count_if(screens_, filled) >= std::ranges::count_if(monitors_, plugged);
}

const Display::Screen* Display::leading() const {
  if (mode_ == Mode::Window) return screens_.data();
  const auto first = std::ranges::find_if(screens_, [](const auto& it) { return it.monitor >= 0; });
  return first == screens_.end() ? nullptr : &*first;
}

int Display::monitor() const {
  const Screen* first = leading();
  return first != nullptr && first->monitor >= 0 ? first->monitor : monitor_;
}

std::optional<window::Size> Display::size() const {
  const Screen* first = leading();
  if (first == nullptr) return {};
  if (first->outputs.empty()) return first->window->size();
  // As many pixels as the most exacting output can show, and none fewer because one is unplugged.
  window::Size most = lacksMonitor() && !fallsBack_ ? reported_ : window::Size{1, 1};
  for (const Screen& shown : screens_) {
    for (const size_t output : shown.outputs) {
      const Pin& pin = projectors_[output].output().pin;
      for (const size_t axis : {0, 1}) {
        const double needed = std::round(shown.window->size()[axis] / std::abs(pin.part[2 + axis]));
        most[axis] = std::max(most[axis], static_cast<int>(std::min(needed, kLargestSide)));
      }
    }
  }
  return most;
}

bool Display::visible() const {
  return std::ranges::any_of(screens_, [](const Screen& shown) { return shown.window->visible(); });
}

Display::Events Display::poll(double seconds) {
  Events events;
  if (screens_.empty() && (mode_ == Mode::Headless || gl::mainWindow() == nullptr)) return events;
  window::Window::pollAll(seconds);
  watchMonitors();
  for (Screen& shown : screens_) {
    events.closed |= shown.window->takeClose();
    events.damaged |= shown.window->takeDamage();
    for (window::Input& input : shown.window->takeInput()) {
      const glm::dvec2 at =
          shown.outputs.empty()
              ? shown.fitted.toPicture({input.x, input.y})
              : projectors_[shown.outputs[0]].output().toPicture({input.x, input.y});
      input.x = at.x;
      input.y = at.y;
      events.input.push_back(std::move(input));
    }
  }
  // A minimised window can report no size at all.
  if (const auto now = size(); now && *now != reported_ && (*now)[0] > 0 && (*now)[1] > 0) {
    events.size = reported_ = *now;
  }
  return events;
}

}  // namespace afield::show
