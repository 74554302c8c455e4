// A line's points, and the lines that are made from it. path_paint.cpp draws it.
#include "scene/path.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

namespace afield::scene {

void PathForm::setDash(std::vector<double> lengths) {
  constexpr size_t kLongestPattern = 1000;
  double sum = 0;
  for (const double length : lengths) sum += length >= 0 ? length : NAN;
  if (!lengths.empty() && !(std::isfinite(sum) && sum > 0 && lengths.size() <= kLongestPattern)) {
    throw ArgumentError(
        fmt::format("a dash is up to {} lengths, of which none is negative and not all are 0",
                    kLongestPattern));
  }
  dash = std::move(lengths);
}

Path::Path() = default;
Path::~Path() = default;

void Path::checkRoomFor(size_t count) const {
  if (points_.size() + count <= paths::kMaxPoints) return;
  throw ArgumentError(fmt::format("a line has at most {} points", paths::kMaxPoints));
}

void Path::add(std::span<const PathPoint> points) {
  checkRoomFor(points.size());
  int controls = 0;
  for (const auto& [verb, at] : points) {
    if (!std::isfinite(at.x + at.y + at.z)) {
      throw ArgumentError(fmt::format("a line cannot pass through ({}, {}, {})", at.x, at.y, at.z));
    }
    if (controls > 0 && verb != (controls == 1 ? Verb::Control : Verb::Line)) break;
    controls = verb == Verb::Control ? controls + 1 : 0;
  }
  if (controls > 0) throw ArgumentError("a curve has two control points and an end");
  if (points.empty() || (points_.empty() && points[0].verb == Verb::Close)) return;
  if (points_.empty()) points_.reserve(std::max<size_t>(points.size(), 4));
  if (points_.empty() && points[0].verb != Verb::Move)
    points_.push_back({Verb::Move, points[0].at});
  for (const PathPoint& point : points) {
    if (point.verb == Verb::Move) contourStart_ = points_.size();
    points_.push_back({point.verb, point.verb == Verb::Close ? contourStart() : point.at});
    hull_.add(points_.back().at);
  }
  measure_.reset();
  if (drawn_) drawn_->key.reset();
}

void Path::clear() {
  points_.clear();
  words.clear();
  contourStart_ = 0;
  hull_ = {};
  measure_.reset();
  if (drawn_) drawn_->key.reset();
}

const paths::Measure& Path::measure() const {
  if (!measure_) measure_ = std::make_unique<paths::Measure>(points_);
  return *measure_;
}

void Path::replace(const Path& model, const paths::Contours& contours) {
  clear();
  add(paths::pathOf(contours));
  form = model.form;
  stroke = model.stroke;
  fill = model.fill;
  pen = model.pen;
  blend = model.blend;
  transform = model.transform;
}

void Path::combine(const Path& other, paths::Combination how, Path& into) const {
  std::vector<PathPoint> moved;
  if (other.transform != transform) {
    const glm::dmat4 toMine = glm::inverse(glm::dmat4(transform.value_or(glm::mat4(1)))) *
                              glm::dmat4(other.transform.value_or(glm::mat4(1)));
    if (!std::isfinite(glm::determinant(toMine)))
      throw ArgumentError("a line whose transform flattens it cannot be combined with another");
    moved = other.points_;
    for (PathPoint& point : moved) point.at = toMine * glm::dvec4(point.at, 1);
  }
  const paths::Shape theirs{moved.empty() ? other.points_ : moved, other.form.filled,
                            other.form.evenOdd};
  into.replace(*this, paths::combine({points_, form.filled, form.evenOdd}, theirs, how));
}

void Path::offset(double distance, Path& into) const {
  into.replace(*this, paths::offset({points_, form.filled, form.evenOdd}, distance, form.nib));
}

}  // namespace afield::scene
