// A warp grid: bends an output between its corners, for a screen that is not flat.
#pragma once

#include <glm/vec2.hpp>
#include <vector>

namespace afield::show {

struct Warp {
  static constexpr size_t kMostPoints = 17;

  /// How far each of an even grid of points is moved, in the unit square that the corners pin.
  /// Rows run from the bottom. With none, nothing moves.
  std::vector<std::vector<glm::dvec2>> rows;

  /// Throws ArgumentError unless it has 2 to kMostPoints rows, and as many points in each.
  void check() const;
  /// How far a point of the square is moved: by Catmull-Rom splines through the grid, whose ends
  /// go straight on. So two points a side bend nothing.
  glm::dvec2 shift(glm::dvec2 point) const;
  /// The point that is moved to `place`.
  glm::dvec2 source(glm::dvec2 place) const;

  bool operator==(const Warp&) const = default;
};

}  // namespace afield::show
