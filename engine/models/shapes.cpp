#include "models/shapes.h"

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include <algorithm>
#include <functional>
#include <numbers>

#include "core/error.h"
#include "models/model.h"
#include "models/normals.h"

namespace afield::models {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr glm::dvec3 kUp(0, 1, 0);

struct SurfacePoint {
  glm::dvec3 position;
  glm::dvec3 normal;
  glm::dvec2 uv;
};

void checkLength(double length, const char* what, bool mayBeZero = false) {
  if (length < 1e30 && (length > 0 || (mayBeZero && length == 0))) return;
  throw ArgumentError(
      fmt::format("{} is {}, not {}", what, mayBeZero ? "0 or more" : "above 0", length));
}

void checkDetail(int detail, int least = 3) {
  if (detail >= least && detail <= 2048) return;
  throw ArgumentError(fmt::format("a shape's detail is from {} to 2,048, not {}", least, detail));
}

void addVertex(Piece& piece, const SurfacePoint& point) {
  piece.rest.positions.emplace_back(point.position);
  piece.rest.normals.emplace_back(unit(point.normal));
  piece.uvs[0].emplace_back(point.uv);
}

/// One with no area is left out.
void addTriangle(Piece& piece, Index a, Index b, Index c) {
  const std::vector<glm::vec3>& at = piece.rest.positions;
  if (at[a] != at[b] && at[b] != at[c] && at[c] != at[a])
    piece.indices.insert(piece.indices.end(), {a, b, c});
}

/// Seen from its front, columns go to the right and rows go up.
void addGrid(Piece& piece, int columns, int rows, const std::function<SurfacePoint(int, int)>& at) {
  const Index first = piece.rest.positions.size();
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) addVertex(piece, at(column, row));
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Index low = first + row * (columns + 1) + column, high = low + columns + 1;
      addTriangle(piece, low, low + 1, high + 1);
      addTriangle(piece, low, high + 1, high);
    }
  }
}

/// Outwards from y. The seam is at the back, and both of its sides are the same to the last bit.
glm::dvec3 around(int step, int steps) {
  const double angle = kTurn * (step % steps) / steps;
  return {-std::sin(angle), 0, -std::cos(angle)};
}

/// `rim` goes anticlockwise about `facing`.
void addCap(Piece& piece, const glm::dvec3& centre, const glm::dvec3& facing, int detail,
            const std::function<glm::dvec3(int)>& rim) {
  const Index middle = piece.rest.positions.size();
  addVertex(piece, {centre, facing, {0.5, 0.5}});
  for (int step = 0; step < detail; ++step) {
    const glm::dvec3 out = around(step, detail) / 2.0;
    addVertex(piece, {rim(step), facing, {0.5 + out.x, 0.5 - out.z}});
  }
  for (int step = 0; step < detail; ++step)
    addTriangle(piece, middle + 1 + step, middle + 1 + (step + 1) % detail, middle);
}

/// For each point of a path, a direction across it that twists as little as it can.
Vectors acrossPath(const Vectors& along, bool closed) {
  Vectors across;
  glm::dvec3 side = glm::cross(along[0], std::abs(along[0].y) < 0.9 ? kUp : glm::dvec3(1, 0, 0));
  glm::dvec3 last = along[0];
  for (const glm::dvec3& ahead : along) {
    const glm::dvec3 mirror = unit(last + ahead);
    side -= 2 * glm::dot(side, mirror) * mirror;
    across.push_back(side = unit(side - glm::dot(side, ahead) * ahead));
    last = ahead;
  }
  if (!closed) return across;
  // The twist that is left at the join is spread along the whole.
  const double twist = std::atan2(glm::dot(glm::cross(across.back(), across[0]), along[0]),
                                  glm::dot(across.back(), across[0]));
  for (size_t i = 0; i < across.size(); ++i) {
    const double angle = twist * static_cast<double>(i) / static_cast<double>(across.size() - 1);
    across[i] = std::cos(angle) * across[i] + std::sin(angle) * glm::cross(along[i], across[i]);
  }
  across.back() = across[0];
  return across;
}

}  // namespace

Piece sphere(double radius, int detail) {
  checkLength(radius, "a sphere's radius");
  checkDetail(detail);
  const int rows = (detail + 1) / 2;
  Piece piece;
  addGrid(piece, detail, rows, [&](int column, int row) -> SurfacePoint {
    const double angle = std::numbers::pi * row / rows;
    const glm::dvec3 out =
        around(column, detail) * (row == rows ? 0 : std::sin(angle)) - kUp * std::cos(angle);
    return {radius * out, out, {1.0 * column / detail, 1.0 * row / rows}};
  });
  return piece;
}

Piece cube(const glm::dvec3& size, double round, int detail) {
  for (int axis = 0; axis < 3; ++axis) checkLength(size[axis], "a cube's size");
  checkLength(round, "a cube's round", true);
  checkDetail(detail);
  round = std::min({round, size.x / 2, size.y / 2, size.z / 2});
  const glm::dvec3 core = size / 2.0 - round;
  const int steps = round > 0 ? std::max(detail / 8, 1) : 0;  // for a face's half of an edge
  const auto side = [&](int step) { return step <= steps ? -1.0 : 1.0; };
  const auto lean = [&](int step) {
    return steps == 0 ? 0 : std::tan(kTurn / 8 * (step - steps - (step > steps ? 1 : 0)) / steps);
  };
  Piece piece;
  for (const glm::dvec3& out : Vectors{{1, 0, 0}, {-1, 0, 0}, kUp, -kUp, {0, 0, 1}, {0, 0, -1}}) {
    const glm::dvec3 up = out.y == 0 ? kUp : glm::dvec3(0, 0, -out.y), right = glm::cross(up, out);
    addGrid(piece, 2 * steps + 1, 2 * steps + 1, [&](int column, int row) -> SurfacePoint {
      const glm::dvec3 normal = unit(out + lean(column) * right + lean(row) * up);
      const glm::dvec3 at = core * (out + side(column) * right + side(row) * up) + round * normal;
      return {at, normal, 0.5 + glm::dvec2(glm::dot(at / size, right), glm::dot(at / size, up))};
    });
  }
  return piece;
}

Piece plane(const glm::dvec2& size, int detail) {
  for (int axis = 0; axis < 2; ++axis) checkLength(size[axis], "a plane's size");
  checkDetail(detail, 1);
  Piece piece;
  addGrid(piece, detail, detail, [&](int column, int row) -> SurfacePoint {
    const glm::dvec2 uv = glm::dvec2(column, row) / (1.0 * detail);
    return {{(uv.x - 0.5) * size.x, 0, (0.5 - uv.y) * size.y}, kUp, uv};
  });
  return piece;
}

Piece torus(double radius, double thickness, int detail) {
  checkLength(radius, "a torus's radius");
  checkLength(thickness, "a torus's thickness");
  checkDetail(detail);
  const int rows = std::max(detail / 2, 3);
  Piece piece;
  addGrid(piece, detail, rows, [&](int column, int row) -> SurfacePoint {
    const glm::dvec3 out = around(column, detail), section = around(row, rows);
    const glm::dvec3 normal = out * section.z + kUp * section.x;
    return {radius * out + thickness * normal, normal, {1.0 * column / detail, 1.0 * row / rows}};
  });
  return piece;
}

Piece cylinder(double radius, double height, double top, int detail) {
  checkLength(radius, "a cylinder's radius");
  checkLength(height, "a cylinder's height");
  checkLength(top, "a cylinder's top", true);
  checkDetail(detail);
  const glm::dvec3 half = kUp * height / 2.0;
  const auto low = [&](int step) { return radius * around(step, detail) - half; };
  const auto high = [&](int step) { return top * around(step, detail) + half; };
  Piece piece;
  addGrid(piece, detail, 1, [&](int column, int row) -> SurfacePoint {
    return {row == 0 ? low(column) : high(column),
            height * around(column, detail) + (radius - top) * kUp,
            {1.0 * column / detail, row}};
  });
  addCap(piece, half, kUp, detail, high);
  addCap(piece, -half, -kUp, detail, [&](int step) { return low(detail - step); });
  return piece;
}

Piece tube(std::span<const glm::dvec3> points, std::span<const double> radii, bool closed,
           int detail) {
  checkDetail(detail);
  if (radii.size() != 1 && radii.size() != points.size()) {
    throw ArgumentError(
        fmt::format("a tube has one radius, or one for each of its {} points, not {}",
                    points.size(), radii.size()));
  }
  if (6 * (points.size() + 2) * detail > kMaxIndices)
    throw ArgumentError("a tube's points times its detail pass the limit of 16,000,000");
  Vectors path;
  std::vector<double> widths, lengths;
  for (size_t i = 0; i < points.size() + (closed && !points.empty() ? 1 : 0); ++i) {
    const glm::dvec3& point = points[i % points.size()];
    checkLength(glm::length(point), "the distance of a tube's point", true);
    checkLength(radii[i % radii.size()], "a tube's radius", true);
    const double step = path.empty() ? 0 : glm::distance(point, path.back());
    if (!path.empty() && step <= 1e-9 * glm::length(point)) continue;
    lengths.push_back(path.empty() ? 0 : lengths.back() + step);
    path.push_back(point);
    widths.push_back(radii[i % radii.size()]);
  }
  if (path.size() < 2) throw ArgumentError("a tube needs two points that differ");

  const int last = static_cast<int>(path.size()) - 1;
  const auto before = [&](int i) { return i > 0 ? i - 1 : closed ? last - 1 : 0; };
  const auto after = [&](int i) { return i < last ? i + 1 : closed ? 1 : last; };
  Vectors along;
  for (int i = 0; i <= last; ++i) {
    const glm::dvec3 in = unit(path[i] - path[before(i)]), out = unit(path[after(i)] - path[i]);
    along.push_back(glm::length(in + out) > 1e-6 ? unit(in + out) : in);
  }
  const Vectors across = acrossPath(along, closed);
  const auto outwards = [&](int step, int i) {
    const glm::dvec3 turn = around(step, detail);
    return turn.z * across[i] + turn.x * glm::cross(along[i], across[i]);
  };
  const auto rim = [&](int step, int i) { return path[i] + widths[i] * outwards(step, i); };
  Piece piece;
  addGrid(piece, detail, last, [&](int step, int i) -> SurfacePoint {
    const double run =
        glm::distance(path[before(i)], path[i]) + glm::distance(path[i], path[after(i)]);
    return {rim(step, i),
            run * outwards(step, i) + (widths[before(i)] - widths[after(i)]) * along[i],
            {1.0 * step / detail, lengths[i] / lengths.back()}};
  });
  if (closed) return piece;
  addCap(piece, path[last], along[last], detail, [&](int step) { return rim(step, last); });
  addCap(piece, path[0], -along[0], detail, [&](int step) { return rim(detail - step, 0); });
  return piece;
}

}  // namespace afield::models
