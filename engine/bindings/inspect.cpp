// The probe and the search for definitions, which answer the editor.
#include <pybind11/numpy.h>

#include "bindings/pictures.h"
#include "inspect/definitions.h"
#include "inspect/probe.h"

namespace afield::bindings {
namespace {

using PixelPair = std::pair<int, int>;

inspect::Sight sightFrom(PixelPair room, std::optional<PixelPair> centre, int visit) {
  return {{room.first, room.second}, centre, visit};
}

py::dict describeReading(const inspect::Reading& reading) {
  const inspect::Grid& grid = reading.grid;
  const std::array<int, 3> shape{grid.rows, grid.columns, inspect::Reading::kCell};
  return py::dict("cells"_a = py::array_t<double>(shape, reading.cells.data()),
                  "expression"_a = reading.expression, "kind"_a = reading.type,
                  "width"_a = reading.width, "stride"_a = grid.stride,
                  "size"_a = PixelPair(grid.whole.width, grid.whole.height),
                  "corner"_a = PixelPair(grid.x, grid.y));
}

py::object describeDefinition(const std::optional<inspect::Definition>& found) {
  if (!found) return py::none();
  const auto text = [](const std::string& it) {
    return py::bytes(it).attr("decode")("utf-8", "replace");
  };
  return py::make_tuple(text(found->declaration), text(found->comment), found->where.file,
                        found->where.line);
}

}  // namespace

void bindInspect(py::module_& module) {
  py::classh<inspect::Probe>(module, "Probe")
      .def(py::init<>())
      .def(
          "read",
          [](inspect::Probe& probe, std::string file, std::string text,
             std::pair<int, size_t> start, std::pair<int, size_t> end, PixelPair room,
             std::optional<PixelPair> centre, int visit) -> py::object {
            const auto reading = probe.read({std::move(file), std::move(text), start.first,
                                             start.second, end.first, end.second},
                                            sightFrom(room, centre, visit));
            return reading ? py::object(describeReading(*reading)) : py::none();
          },
          "file"_a, "text"_a, "start"_a, "end"_a, "room"_a, "centre"_a, "visit"_a);
  module.def(
      "probePicture",
      [](py::handle picture, PixelPair room, std::optional<PixelPair> centre) -> py::object {
        const picture::PicturePtr found = maybePicture(picture);
        if (!found) return py::none();
        return describeReading(inspect::probePicture(*found, sightFrom(room, centre, 0)));
      },
      "picture"_a, "room"_a, "centre"_a, "None for what is no picture.");
  module.def(
      "findDefinition",
      [](const std::string& file, std::string text, int line, const std::string& name,
         bool isMember, bool openCl) {
        const Expanded source(Source::text(std::move(text), {{file, 1}}));
        return describeDefinition(
            inspect::findDefinition(source, name, {file, line}, isMember,
                                    openCl ? inspect::Language::OpenCl : inspect::Language::Glsl));
      },
      "file"_a, "text"_a, "line"_a, "name"_a, "isMember"_a, "openCl"_a,
      "Its declaration, its comment, its file and its line; or None.");
  module.def(
      "describeInclude",
      [](const std::string& name, const std::string& file) {
        return describeDefinition(inspect::describeInclude(name, file));
      },
      "name"_a, "file"_a);
}

}  // namespace afield::bindings
