// A corner-pin: part of a picture, laid in perspective on any four points of a target.
#pragma once

#include <array>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <optional>

#include "picture/pass.h"

namespace afield::show {

/// All from 0 to 1, from the bottom left.
struct Pin {
  std::array<double, 4> part{0, 0, 1, 1};  ///< of the picture: x, y, width and height
  /// On the target: bottom left, bottom right, top right, top left.
  std::array<glm::dvec2, 4> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

  /// Throws ArgumentError unless the corners make a convex shape.
  void check() const;
  /// From the unit square to the corners, in homogeneous coordinates.
  glm::dmat3 fromSquare() const;
  /// From a point of the target to the picture.
  glm::dvec2 toPicture(glm::dvec2 point) const;
};

/// Sets the uniforms of pass/present.glsl in the program in use, for a target of this size.
void placePin(const Pin& pin, gl::Rect all);
/// Covers a pass's target: black outside the corners, and opaque.
void drawPinned(picture::Pass& pass, gl::Texture& picture, const Pin& pin, gl::Blend blend);

}  // namespace afield::show
