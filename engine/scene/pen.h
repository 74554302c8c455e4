// The shapes that an FLine is drawn with. Each adds to a path, from where its last point left off.
// They throw ArgumentError, and add nothing, for a point that is not finite.
#pragma once

#include <glm/mat3x2.hpp>

#include "scene/path.h"

namespace afield::scene::pen {

using Point = glm::dvec3;

void moveTo(Path& path, Point to);
void lineTo(Path& path, Point to);
void cubicTo(Path& path, Point firstControl, Point secondControl, Point to);
void quadTo(Path& path, Point control, Point to);
/// Joins the contour's end to its start, which is then where the pen is.
void close(Path& path);

/// From one angle to another, in radians anticlockwise from the right, and at most once round. It
/// starts a contour, unless `connect` asks for a straight line to it.
void arc(Path& path, double x, double y, double radius, double start, double end, bool connect);

// Each of these is a contour of its own.

void polyline(Path& path, std::span<const Point> points, bool closed);
/// Several, of `each` points.
void polylines(Path& path, std::span<const Point> points, size_t each, bool closed);
/// From its bottom left corner.
void rect(Path& path, double x, double y, double width, double height);
/// Anticlockwise, from its rightmost point.
void circle(Path& path, double x, double y, double radius);

/// Another line's contours, such as a letter's, scaled and then moved.
struct Stamp {
  const Path* shape;
  glm::dvec2 at;
  double scale;
};
/// Adds them all, in the plane, with `matrix` applied last.
void stamp(Path& path, std::span<const Stamp> stamps, const glm::dmat3x2& matrix);

}  // namespace afield::scene::pen
