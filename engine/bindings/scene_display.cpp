// Windows, and their input as the events of docs/protocol.md.
#include "bindings/scene.h"
#include "core/choice.h"
#include "gl/readback.h"
#include "show/canvas.h"
#include "show/code_overlay.h"
#include "show/display.h"
#include "world/world.h"

namespace afield::bindings {
namespace {

using show::Display;
using window::Input;

constexpr std::array kInputKinds = {"move", "press", "release", "scroll", "keyDown", "keyUp"};

py::dict inputEvent(const Input& input) {
  py::list modifiers;
  if (input.shift) modifiers.append("shift");
  if (input.control) modifiers.append("control");
  if (input.alt) modifiers.append("alt");
  py::dict event("type"_a = "input", "kind"_a = kInputKinds.at(static_cast<size_t>(input.kind)),
                 "x"_a = input.x, "y"_a = input.y, "modifiers"_a = modifiers);
  if (input.kind == Input::Kind::Press || input.kind == Input::Kind::Release)
    event["button"] = input.button;
  if (input.clicks > 1) event["clicks"] = input.clicks;
  if (!input.key.empty()) event["key"] = input.key;
  if (input.kind == Input::Kind::Scroll) {
    event["dx"] = input.dx;
    event["dy"] = input.dy;
  }
  return event;
}

py::list pollDisplay(Display& display, double seconds) {
  const Display::Events polled = display.poll(seconds);
  py::list events;
  if (polled.size) {
    events.append(
        py::dict("type"_a = "size", "width"_a = (*polled.size)[0], "height"_a = (*polled.size)[1]));
  }
  for (const Input& input : polled.input) events.append(inputEvent(input));
  if (polled.damaged) events.append(py::dict("type"_a = "damage"));
  if (polled.closed) events.append(py::dict("type"_a = "close"));
  return events;
}

std::vector<glm::dvec2> pointsFrom(py::handle given) {
  std::vector<glm::dvec2> points;
  for (const auto& [x, y] : given.cast<std::vector<std::array<double, 2>>>())
    points.emplace_back(x, y);
  return points;
}

/// From a table of sheet.toml's [[outputs]], which has been checked.
show::Output outputFrom(const py::dict& table) {
  show::Output output;
  const auto read = [&]<class T>(const char* key, T& field) {
    if (table.contains(key)) field = table[key].cast<T>();
  };
  const auto lists = [&](const char* key) { return table.attr("get")(key, py::list()); };
  read("monitor", output.monitor);
  read("region", output.pin.part);
  read("blend", output.blend);
  read("gamma", output.gamma);
  read("feather", output.feather);
  read("test_card", output.testCard);
  const std::vector<glm::dvec2> corners = pointsFrom(lists("corners"));
  if (corners.size() == 4) std::ranges::copy(corners, output.pin.corners.begin());
  for (const py::handle row : lists("grid")) output.warp.rows.push_back(pointsFrom(row));
  for (const py::handle mask : lists("masks")) output.masks.push_back(pointsFrom(mask));
  return output;
}

void setOutputs(Display& display, const std::vector<py::dict>& tables) {
  std::vector<show::Output> outputs;
  for (const py::dict& table : tables) {
    if (table.contains("monitor")) outputs.push_back(outputFrom(table));
  }
  display.setOutputs(std::move(outputs));
}

std::unique_ptr<gl::Readback> beginReading(const picture::TexturePtr& made) {
  return made ? std::make_unique<gl::Readback>(*made, false) : nullptr;
}

picture::TexturePtr drawCode(const std::vector<py::str>& lines, int line, int column, int error,
                             int width, int height, const py::function& letterOf) {
  show::Code code{{}, line, column, error};
  for (const py::str& text : lines) {
    // Letter by letter, since text that is being typed need not be valid Unicode.
    std::u32string& letters = code.lines.emplace_back(py::len(text), U' ');
    for (size_t i = 0; i < letters.size(); ++i)
      letters[i] = PyUnicode_ReadChar(text.ptr(), static_cast<Py_ssize_t>(i));
  }
  return show::drawCode(
      code, {width, height}, [&](char32_t letter, picture::Size cell, std::span<uint8_t> cover) {
        const auto text =
            py::reinterpret_steal<py::str>(PyUnicode_FromOrdinal(static_cast<int>(letter)));
        const Packed<uint8_t> drawn(letterOf(text, cell.width, cell.height));
        std::copy_n(drawn.data(), std::min<size_t>(drawn.size(), cover.size()), cover.begin());
      });
}

}  // namespace

void bindDisplay(py::module_& module) {
  py::classh<window::Monitor>(module, "Monitor")
      .def_readonly("name", &window::Monitor::name)
      .def_property_readonly(
          "size", [](const window::Monitor& it) { return std::pair(it.size[0], it.size[1]); });
  py::classh<Display>(module, "Display")
      .def_property_readonly("mode", [](const Display& d) { return Display::nameOf(d.mode()); })
      .def_property_readonly("size", &Display::size)
      .def_property_readonly("visible", &Display::visible)
      .def_property_readonly("monitor", &Display::monitor)
      .def(
          "setMode",
          [](Display& d, const std::string& mode, int monitor, window::Size size,
             std::optional<window::Size> position) {
            d.setMode(Display::modeNamed(mode), monitor, size, position);
          },
          "mode"_a, "monitor"_a, "size"_a, "position"_a = py::none())
      .def("resumeFullscreen", &Display::resumeFullscreen, "monitor"_a)
      .def_property_readonly("monitors", [](const Display& d) { return d.monitors(); })
      .def_property_readonly("monitorChanges", &Display::monitorChanges)
      .def_property_readonly("arrived", &Display::arrived)
      .def_property_readonly("lacksMonitor", &Display::lacksMonitor)
      .def_property_readonly("fillsEveryMonitor", &Display::fillsEveryMonitor)
      .def_readwrite("waitsToRejoin", &Display::waitsToRejoin)
      .def("rejoin", &Display::rejoin)
      .def("focus", &Display::focus)
      .def("setOutputs", &setOutputs, "outputs"_a)
      .def("setTitle", &Display::setTitle, "title"_a)
      .def(
          "setOverlay",
          [](Display& d, const std::optional<std::shared_ptr<gl::Texture>>& overlay) {
            d.setOverlay(overlay.value_or(nullptr));
          },
          "overlay"_a)
      .def(
          "setFading",
          [](Display& d, const std::optional<picture::TexturePtr>& last, float share) {
            d.setFading(last.value_or(nullptr), share);
          },
          "last"_a, "share"_a)
      .def(
          "beginStill",
          [](Display& d, show::Canvas& canvas, const window::MonitorKey& monitor,
             window::Size within) {
            return beginReading(d.still(monitor, *canvas.result(), within));
          },
          "canvas"_a, "monitor"_a, "within"_a)
      .def(
          "beginPreview",
          [](Display& d, show::Canvas& canvas, size_t output, window::Size size) {
            return beginReading(d.preview(output, *canvas.result(), size));
          },
          "canvas"_a, "output"_a, "size"_a)
      .def("poll", &pollDisplay, "seconds"_a)
      .def(
          "present",
          [](Display& d, show::Canvas& canvas, bool vsync) { d.present(*canvas.result(), vsync); },
          "canvas"_a, "vsync"_a);
  module.def("display", &Display::get, py::return_value_policy::reference);
  module.def("drawCode", &drawCode);
  module.def("hasDisplay", &window::hasDisplay);
  module.def("monitors", [] {
    std::vector<std::string> names;
    for (window::Monitor& monitor : window::monitors()) names.push_back(std::move(monitor.name));
    return names;
  });
  module.def("refreshRate", &window::refreshRate, "monitor"_a);

  module.def(
      "steerCamera",
      [](scene::Camera& camera, const std::string& kind, std::string key, int button, double dx,
         double dy, bool dragging, std::array<bool, 3> modifiers) {
        const Input input{.kind = choose<Input::Kind>(kInputKinds, kind, "an input"),
                          .button = button,
                          .dx = dx,
                          .dy = dy,
                          .key = std::move(key),
                          .shift = modifiers[0],
                          .control = modifiers[1],
                          .alt = modifiers[2]};
        camera.handle(input, dragging);
        world::World::forEach([&](world::World& it) { it.camera.handle(input, dragging); });
      },
      "camera"_a, "kind"_a, "key"_a, "button"_a, "dx"_a, "dy"_a, "dragging"_a, "modifiers"_a);
  module.def(
      "flyCamera",
      [](scene::Camera& camera, double seconds) {
        camera.advance(seconds);
        world::World::forEach([&](world::World& it) { it.camera.advance(seconds); });
      },
      "camera"_a, "seconds"_a);
}

}  // namespace afield::bindings
