// An FLine's points: drawing them, measuring them and combining them.
#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/scene.h"
#include "core/choice.h"
#include "paths/svg.h"
#include "scene/pen.h"

namespace afield::bindings {
namespace {

using scene::Path;
namespace pen = scene::pen;

void addStamps(Path& path,
               const std::vector<std::tuple<const Path*, double, double, double>>& given,
               const std::array<double, 6>& matrix) {
  std::vector<pen::Stamp> stamps;
  stamps.reserve(given.size());
  for (const auto& [shape, x, y, scale] : given) {
    if (shape != nullptr) stamps.push_back({shape, {x, y}, scale});
  }
  pen::stamp(path, stamps, glm::make_mat3x2(matrix.data()));
}

/// From vectors or loose numbers, with two or three for each point. Without a `count`, from rows.
std::vector<pen::Point> pointsFrom(const char* what, py::handle given, size_t count = 0) {
  const auto numbers = Packed<double>::ensure(given);
  const auto size = numbers ? static_cast<size_t>(numbers.size()) : 0;
  const size_t rows = count != 0 || !numbers || numbers.ndim() != 2 ? count : numbers.shape(0);
  if (rows == 0 || (size != 2 * rows && size != 3 * rows)) {
    const std::string wanted =
        count == 0 ? "points" : fmt::format("{} point{}", count, count > 1 ? "s" : "");
    throw ArgumentError(
        fmt::format("{} takes {} of 2 or 3 numbers, not {}", what, wanted, kindOfValue(given)));
  }
  std::vector<pen::Point> points(rows, pen::Point(0));
  for (size_t i = 0; i < rows; ++i)
    std::copy_n(numbers.data() + i * (size / rows), size / rows, &points[i].x);
  return points;
}

/// As pointsFrom(), and without NumPy where the arguments are loose numbers or plain tuples.
std::array<pen::Point, 3> fewPointsFrom(const char* what, const py::args& given, size_t count) {
  static std::vector<double> numbers;  // reused, so that a call allocates nothing
  std::array<pen::Point, 3> points{};
  bool plain = readPlainNumbers(given.ptr(), numbers) &&
               (numbers.size() == 2 * count || numbers.size() == 3 * count);
  if (plain) {
    const size_t each = numbers.size() / count;
    for (size_t i = 0; i < count; ++i) std::copy_n(&numbers[i * each], each, &points.at(i).x);
    return points;
  }
  plain = given.size() == count;
  for (size_t i = 0; i < count && plain; ++i) {
    plain = readPlainNumbers(given[i].ptr(), numbers) && numbers.size() >= 2 && numbers.size() <= 3;
    if (plain) std::ranges::copy(numbers, &points.at(i).x);
  }
  if (!plain) std::ranges::copy(pointsFrom(what, given, count), points.begin());
  return points;
}

/// One contour from rows of points, or one from each of several such tables.
void addPolylines(Path& path, const py::iterable& given, bool closed) {
  py::object listed = py::isinstance<py::array>(given) ? py::object(given) : py::list(given);
  if (py::len(listed) == 0) return;
  auto numbers = Packed<double>::ensure(listed);
  if (!numbers || numbers.ndim() != 3)
    return pen::polyline(path, pointsFrom("polyline", numbers ? numbers : listed), closed);
  if (numbers.shape(1) == 0) return;
  const auto each = static_cast<size_t>(numbers.shape(1));
  const auto rows = numbers.reshape({numbers.shape(0) * numbers.shape(1), numbers.shape(2)});
  pen::polylines(path, pointsFrom("polyline", rows), each, closed);
}

/// Each method returns the line, so that they chain.
void bindPen(py::classh<Path, scene::Node>& type) {
  type.def(
          "close",
          [](const py::object& self) {
            pen::close(self.cast<Path&>());
            return self;
          },
          "Join the contour's end to its start.")
      .def(
          "polyline",
          [](const py::object& self, const py::iterable& points, const py::object& closed) {
            addPolylines(self.cast<Path&>(), points, py::bool_(closed));
            return self;
          },
          "points"_a, "closed"_a = false,
          "A contour through many points: a list of vectors, or an (N, 2) or (N, 3) array. An "
          "(M, N, 2) or (M, N, 3) array gives M contours.")
      .def(
          "rect",
          [](const py::object& self, double x, double y, double width, double height) {
            pen::rect(self.cast<Path&>(), x, y, width, height);
            return self;
          },
          "x"_a, "y"_a, "width"_a, "height"_a, "A rectangle, from its bottom left corner.")
      .def(
          "circle",
          [](const py::object& self, double x, double y, double radius) {
            pen::circle(self.cast<Path&>(), x, y, radius);
            return self;
          },
          "x"_a, "y"_a, "radius"_a, "A circle, round its centre.")
      .def(
          "arc",
          [](const py::object& self, double x, double y, double radius, double start, double end,
             const py::object& connect) {
            pen::arc(self.cast<Path&>(), x, y, radius, start, end, py::bool_(connect));
            return self;
          },
          "x"_a, "y"_a, "radius"_a, "start"_a, "end"_a, "connect"_a = false,
          "Part of a circle, between angles in radians, anticlockwise from the right. It starts a "
          "contour, unless told to connect.")
      .def(
          "clear",
          [](const py::object& self) {
            self.cast<Path&>().clear();
            return self;
          },
          "Drop its contours, and keep its properties.");

  py::options options;
  options.disable_function_signatures();  // which would call the points "args"
  using Points = std::span<const pen::Point>;
  const auto through = [&](const char* name, size_t count, const char* doc,
                           void (*draw)(Path&, Points)) {
    type.def(
        name,
        [=](const py::object& self, const py::args& points) {
          draw(self.cast<Path&>(), fewPointsFrom(name, points, count));
          return self;
        },
        py::doc(fmt::format("{}(self, *point{}: typing.Any) -> typing.Any\n\n{}", name,
                            count > 1 ? "s" : "", doc)
                    .c_str()));
  };
  through("moveTo", 1, "Start a contour at (x, y), (x, y, z) or a vector.",
          [](Path& path, Points at) { pen::moveTo(path, at[0]); });
  through("lineTo", 1, "A straight line to a point.",
          [](Path& path, Points at) { pen::lineTo(path, at[0]); });
  through("quadTo", 2, "A curve by one control point to a second point.",
          [](Path& path, Points at) { pen::quadTo(path, at[0], at[1]); });
  through("cubicTo", 3, "A curve by two control points to a third point.",
          [](Path& path, Points at) { pen::cubicTo(path, at[0], at[1], at[2]); });
}

py::list contoursOf(const Path& path, double scale) {
  scene::Outline outline;
  outline.flatten(path.points(), {scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1});
  py::list contours;
  for (const auto& contour : outline.contours()) {
    py::list points;
    for (const auto& point : outline.pointsOf(contour))
      points.append(py::make_tuple(point.x / scale, point.y / scale));
    contours.append(py::make_tuple(points, contour.closed));
  }
  return contours;
}

std::tuple<double, double, double, double> boundsTuple(const Path& path) {
  if (path.points().empty()) throw ArgumentError("an empty line has no bounds");
  const auto [least, most] = paths::boundsOf(path.points());
  return {least.x, least.y, most.x - least.x, most.y - least.y};
}

py::array placesOf(const Path& path, py::handle given) {
  const Packed<double> parts(numbersFrom(given, "a place on a line"));
  py::array_t<double> places({parts.size(), py::ssize_t{2}, py::ssize_t{3}});
  for (py::ssize_t i = 0; i < parts.size(); ++i) {
    const auto [at, tangent] = path.measure().at(path.points(), parts.data()[i]);
    std::copy_n(&at.x, 3, places.mutable_data(i, 0));
    std::copy_n(&tangent.x, 3, places.mutable_data(i, 1));
  }
  return places;
}

}  // namespace

void bindPaths(py::module_& module) {
  py::classh<Path, scene::Node> type(module, "Path");
  bindPen(type);
  bindPathLooks(type);
  type.def(py::init<>())
      .def_property_readonly(
          "length", [](const Path& path) { return path.measure().length(); },
          "Of all its contours together, in the scene's units.")
      .def_property_readonly("bounds", &boundsTuple,
                             "(x, y, width, height) of its curves, without the stroke's width.")
      .def("_places", &placesOf, "parts"_a, "For each, its point and its tangent.")
      .def("_combine",
           [](const Path& path, const Path& other, const std::string& how, Path& into) {
             constexpr std::array kNames = {"union", "difference", "intersection"};
             path.combine(other, choose<paths::Combination>(kNames, how, "a combination"), into);
           })
      .def("_offset", &Path::offset, "distance"_a, "into"_a)
      .def("_stamp", &addStamps, "stamps"_a, "matrix"_a,
           "Each is (line, x, y, scale). The matrix is SVG's (a, b, c, d, e, f).")
      .def(
          "_addSvg",
          [](Path& path, const std::string& data) { path.add(paths::readSvgPath(data)); }, "data"_a)
      .def("_asPicture",
           [](Path& path, int width, int height) {
             return path.asPicture({width, height});
           })
      .def_property_readonly("_empty", [](const Path& path) { return path.points().empty(); })
      .def("_contours", &contoursOf, "scale"_a,
           "Each is (points, closed), smooth at `scale` pixels a unit.");
}

}  // namespace afield::bindings
