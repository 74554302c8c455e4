#include "show/warp.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"

namespace afield::show {
namespace {

/// The spline through `count` points, at `along` from 0 to 1. `pointAt` gives each.
template <class PointAt>
glm::dvec2 splineThrough(size_t count, double along, const PointAt& pointAt) {
  const double place = std::clamp(along, 0.0, 1.0) * static_cast<double>(count - 1);
  const size_t cell = std::min(static_cast<size_t>(place), count - 2);
  const glm::dvec2 from = pointAt(cell);
  const glm::dvec2 to = pointAt(cell + 1);
  const glm::dvec2 before = cell > 0 ? pointAt(cell - 1) : 2.0 * from - to;
  const glm::dvec2 after = cell + 2 < count ? pointAt(cell + 2) : 2.0 * to - from;
  const double t = place - static_cast<double>(cell);
  const glm::dvec2 square = 2.0 * before - 5.0 * from + 4.0 * to - after;
  const glm::dvec2 cube = 3.0 * (from - to) + after - before;
  return from + 0.5 * t * (to - before + t * (square + t * cube));
}

}  // namespace

void Warp::check() const {
  if (rows.empty()) return;
  const auto fits = [](size_t count) { return count >= 2 && count <= kMostPoints; };
  const auto even = [&](const auto& row) { return row.size() == rows[0].size(); };
  if (fits(rows.size()) && fits(rows[0].size()) && std::ranges::all_of(rows, even)) return;
  throw ArgumentError(fmt::format(
      "an output's grid has 2 to {0} rows, with the same 2 to {0} points in each", kMostPoints));
}

glm::dvec2 Warp::shift(glm::dvec2 point) const {
  if (rows.empty()) return {0, 0};
  return splineThrough(rows.size(), point.y, [&](size_t row) {
    return splineThrough(rows[row].size(), point.x, [&](size_t at) { return rows[row][at]; });
  });
}

glm::dvec2 Warp::source(glm::dvec2 place) const {
  // Half steps, which converge wherever the grid stretches by less than four times.
  glm::dvec2 point = place;
  for (int step = 0; step < 40 && !rows.empty(); ++step)
    point += 0.5 * (place - point - shift(point));
  return point;
}

}  // namespace afield::show
