#include "scene/pen.h"

#include <algorithm>
#include <complex>
#include <numbers>

namespace afield::scene::pen {

void moveTo(Path& path, Point to) {
  path.add(std::array{PathPoint{Verb::Move, to}});
}

void lineTo(Path& path, Point to) {
  path.add(std::array{PathPoint{Verb::Line, to}});
}

void cubicTo(Path& path, Point firstControl, Point secondControl, Point to) {
  path.add(std::array<PathPoint, 3>{
      {{Verb::Control, firstControl}, {Verb::Control, secondControl}, {Verb::Line, to}}});
}

void quadTo(Path& path, Point control, Point to) {
  if (path.points().empty()) moveTo(path, control);
  const Point from = path.points().back().at;
  cubicTo(path, (from + 2.0 * control) / 3.0, (to + 2.0 * control) / 3.0, to);
}

void close(Path& path) {
  if (!path.points().empty()) path.add(std::array{PathPoint{Verb::Close, path.contourStart()}});
}

void arc(Path& path, double x, double y, double radius, double start, double end, bool connect) {
  constexpr double kPi = std::numbers::pi;
  if (!std::isfinite(start + end)) throw ArgumentError("an arc's angles are finite, in radians");
  const double sweep = std::clamp(end - start, -2 * kPi, 2 * kPi);
  // An eighth of a circle, as one curve, is true to 4 parts in a million.
  const int count = std::max(1, static_cast<int>(std::ceil(std::abs(sweep) / (kPi / 4) - 1e-9)));
  const double bulge = 4.0 / 3 * std::tan(sweep / count / 4);
  const auto at = [&](Verb verb, int step, double ahead) {
    const std::complex<double> offset =
        std::polar(1.0, start + sweep * step / count) * std::complex(radius, radius * ahead);
    return PathPoint{verb, {x + offset.real(), y + offset.imag(), 0}};
  };
  std::array<PathPoint, 25> points{at(connect ? Verb::Line : Verb::Move, 0, 0)};
  size_t size = 1;
  for (int step = 0; step < count; ++step) {
    points.at(size++) = at(Verb::Control, step, bulge);
    points.at(size++) = at(Verb::Control, step + 1, -bulge);
    points.at(size++) = at(Verb::Line, step + 1, 0);
  }
  path.add(std::span(points).first(size));
}

void polylines(Path& path, std::span<const Point> points, size_t each, bool closed) {
  if (points.empty()) return;
  std::vector<PathPoint> contours;
  contours.reserve(points.size() + (closed ? points.size() / each : 0));
  for (size_t i = 0; i < points.size(); ++i) {
    contours.push_back({i % each == 0 ? Verb::Move : Verb::Line, points[i]});
    if (closed && (i + 1) % each == 0) contours.push_back({Verb::Close, points[i]});
  }
  path.add(contours);
}

void polyline(Path& path, std::span<const Point> points, bool closed) {
  polylines(path, points, points.size(), closed);
}

void rect(Path& path, double x, double y, double width, double height) {
  const std::array<Point, 4> corners{
      {{x, y, 0}, {x + width, y, 0}, {x + width, y + height, 0}, {x, y + height, 0}}};
  polyline(path, corners, true);
}

void circle(Path& path, double x, double y, double radius) {
  // Of the radius: how far a quarter circle's control points lie from its ends.
  constexpr double kBulge = 0.5519150244935106;
  using Complex = std::complex<double>;
  const auto at = [&](Verb verb, Complex unit) {
    return PathPoint{verb, {x + unit.real() * radius, y + unit.imag() * radius, 0}};
  };
  std::array<PathPoint, 14> contour{at(Verb::Move, 1)};
  size_t count = 1;
  for (const Complex turn : {Complex(1, 0), Complex(0, 1), Complex(-1, 0), Complex(0, -1)}) {
    contour[count++] = at(Verb::Control, turn * Complex(1, kBulge));
    contour[count++] = at(Verb::Control, turn * Complex(kBulge, 1));
    contour[count++] = at(Verb::Line, turn * Complex(0, 1));
  }
  contour[count] = at(Verb::Close, 1);
  path.add(contour);
}

void stamp(Path& path, std::span<const Stamp> stamps, const glm::dmat3x2& matrix) {
  size_t count = 0;
  for (const Stamp& each : stamps) count += each.shape->points().size();
  path.checkRoomFor(count);
  std::vector<PathPoint> points;
  points.reserve(count);
  for (const auto& [shape, at, scale] : stamps) {
    for (const PathPoint& point : shape->points())
      points.push_back({point.verb, {matrix * Point(at + scale * glm::dvec2(point.at), 1), 0}});
  }
  path.add(points);
}

}  // namespace afield::scene::pen
