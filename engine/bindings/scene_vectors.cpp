// Pages, the canvas as the marks of a vector file, and the parts of an SVG that the engine reads.
#include <glm/gtc/type_ptr.hpp>

#include "bindings/scene.h"
#include "paths/directions.h"
#include "paths/gradient.h"
#include "paths/svg.h"
#include "show/vectors.h"

namespace afield::bindings {
namespace {

template <class Numbers>
py::tuple tupleOfNumbers(const Numbers& numbers) {
  return {py::cast(numbers)};
}

py::object inkTuple(const std::optional<scene::Ink>& ink) {
  if (!ink) return py::none();
  return py::make_tuple(tupleOfNumbers(ink->color), py::cast(ink->picture),
                        ink->picture ? tupleOfNumbers(ink->place) : py::tuple());
}

py::tuple vectorsOf(show::Canvas& canvas, bool pdf) {
  using Format = scene::VectorDrawing::Format;
  const scene::VectorDrawing drawing = show::drawVectors(canvas, pdf ? Format::Pdf : Format::Svg);
  py::list marks;
  for (const scene::Mark& it : drawing.marks) {
    marks.append(py::make_tuple(it.path, it.matrix ? tupleOfNumbers(*it.matrix) : py::tuple(),
                                inkTuple(it.fill), inkTuple(it.stroke), it.evenOdd, it.width,
                                paths::kCapNames.at(static_cast<size_t>(it.nib.cap)),
                                paths::kJoinNames.at(static_cast<size_t>(it.nib.join)),
                                it.nib.miterLimit, nameOf(it.blend), it.pen, it.words,
                                tupleOfNumbers(it.bounds)));
  }
  py::list notes;
  for (const auto& [text, note] : drawing.notes)
    notes.append(py::make_tuple(text, note.box, note.where.file, note.where.line, note.count));
  const scene::Page& page = drawing.page;
  return py::make_tuple(py::make_tuple(page.width, page.height, page.millimetres), marks, notes);
}

py::array_t<uint8_t> paintGradient(const std::array<double, 4>& ends, std::optional<double> radius,
                                   const std::string& spread,
                                   const std::vector<std::array<double, 5>>& stops,
                                   const scene::Affine& place, int side) {
  using enum paths::Gradient::Spread;
  paths::Gradient gradient;
  gradient.start = {ends[0], ends[1]};
  gradient.end = {ends[2], ends[3]};
  gradient.radius = radius;
  gradient.spread = spread == "repeat" ? Repeat : spread == "reflect" ? Reflect : Pad;
  for (const auto& stop : stops) gradient.addStop(stop[0], glm::make_vec4(&stop[1]));
  py::array_t<uint8_t> pixels({side, side, 4});
  gradient.paint(glm::make_mat3x2(place.data()), side, pixels.mutable_data());
  return pixels;
}

}  // namespace

void bindVectors(py::module_& module) {
  module.def("vectorsOf", &vectorsOf, "canvas"_a, "pdf"_a,
             "Its page, marks and notes, as media/vectors/marks.py names their parts.");
  module.def("paintGradient", &paintGradient, "ends"_a, "radius"_a, "spread"_a, "stops"_a,
             "place"_a, "side"_a,
             "A stop is its offset and its RGBA. The rest is as in paths/gradient.h.");
  module.def(
      "svgNumbers",
      [](const std::string& text) {
        const std::vector<double> numbers = paths::readSvgNumbers(text);
        return py::array_t<double>(std::ssize(numbers), numbers.data());
      },
      "text"_a);
  module.def("millimetresIn", &scene::millimetresIn, "unit"_a);
  module.def(
      "textLevels", [](const std::u32string& row) { return paths::textLevels(row); }, "row"_a);
}

}  // namespace afield::bindings
