#include "world/casters.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numeric>

#include "world/body.h"

namespace afield::world {
namespace {

/// A vertex is rounded to this many bits of a texel, as llvmpipe does it.
constexpr int kTexelBits = 8;
constexpr int kTexel = 1 << kTexelBits;
/// A triangle is small if the box round it holds no more texels than this.
constexpr int kMostSmallTexels = 64;

/// A vertex as a cell sees it.
struct CastVertex {
  /// These follow a bit for each side of the cell that it lies beyond.
  static constexpr int kBeyond = 15, kNeedsClipping = 16;

  int x, y;  ///< from the centre of the cell's first texel, in parts of one
  float depth;
  int flags;
};

CastVertex castVertex(const glm::mat4& toClip, const glm::vec3& place, int side) {
  const auto row = [&](int i) {
    return toClip[0][i] * place.x + toClip[1][i] * place.y + toClip[2][i] * place.z + toClip[3][i];
  };
  const float x = row(0), y = row(1), z = row(2), w = row(3);
  const int beyond = (x > w ? 1 : 0) | (-x > w ? 2 : 0) | (y > w ? 4 : 0) | (-y > w ? 8 : 0);
  // Within 3 half-widths of the middle, where the numbers below fit an int. No NaN is.
  const bool fits = std::abs(z) < w && std::abs(x) + std::abs(y) < 3 * w;
  if (!fits) return {0, 0, 0, beyond | CastVertex::kNeedsClipping};
  const double shrink = 0.5 / w;
  const int parts = side * kTexel;
  // From a whole cell before this one, so that dropping the fraction rounds down.
  const double scale = shrink * parts, shift = 1.5 * parts + 0.5;
  const int first = parts + kTexel / 2;
  return {static_cast<int>(x * scale + shift) - first, static_cast<int>(y * scale + shift) - first,
          static_cast<float>(z * shrink + 0.5), beyond};
}

/// The first and the last texel whose centre lies between the least and the greatest of three.
glm::ivec2 texelsBetween(int a, int b, int c, int side) {
  return {std::max((std::min({a, b, c}) + kTexel - 1) >> kTexelBits, 0),
          std::min(std::max({a, b, c}) >> kTexelBits, side - 1)};
}

/// Twice the area, which is above 0 if they go anticlockwise.
int64_t turnOf(const CastVertex& a, const CastVertex& b, const CastVertex& c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

/// The triangle has an area.
void fillDepths(const CastVertex& a, const CastVertex& b, const CastVertex& c, glm::ivec2 columns,
                glm::ivec2 rows, float* depths, int width) {
  // Twice the area between a texel's centre and an edge, with its steps along x and y. These are
  // whole numbers, so no texel falls between two triangles.
  struct Edge {
    int64_t area, right, up;
  };
  const auto edge = [&](const CastVertex& from, const CastVertex& to) {
    const int64_t x = to.x - from.x, y = to.y - from.y;
    return Edge{x * (rows[0] * kTexel - from.y) - y * (columns[0] * kTexel - from.x), -y * kTexel,
                x * kTexel};
  };
  const int64_t whole = turnOf(a, b, c);
  const CastVertex &second = whole > 0 ? b : c, &third = whole > 0 ? c : b;
  const int64_t area = std::abs(whole);
  Edge u = edge(third, a), v = edge(a, second);
  const float perU = (second.depth - a.depth) / static_cast<float>(area);
  const float perV = (third.depth - a.depth) / static_cast<float>(area);
  for (int y = rows[0]; y <= rows[1]; ++y, u.area += u.up, v.area += v.up) {
    int64_t s = u.area, t = v.area;
    for (int x = columns[0]; x <= columns[1]; ++x, s += u.right, t += v.right) {
      // With no branch, which would be mispredicted: what is outside lies past the far plane.
      const auto outside = static_cast<float>(static_cast<uint64_t>(s | t | (area - s - t)) >> 63);
      const float depth = a.depth + (static_cast<float>(s) * perU + static_cast<float>(t) * perV);
      float& held = depths[y * width + x];
      held = std::min(held, depth + outside * 1e30F);
    }
  }
}

}  // namespace

Caster::Caster(std::vector<glm::vec3> places, size_t vertices, std::span<const uint32_t> indices)
    : places_(std::move(places)), vertices_(vertices), indices_(indices.begin(), indices.end()) {
  if (indices_.empty()) {
    indices_.resize(vertices);
    std::iota(indices_.begin(), indices_.end(), 0);
  }
  for (size_t first = 0; first < places_.size(); first += vertices) {
    glm::vec3 least(HUGE_VALF), most(-HUGE_VALF);
    for (const glm::vec3& place : std::span(places_).subspan(first, vertices)) {
      least = glm::min(least, place);
      most = glm::max(most, place);
    }
    balls_.emplace_back((least + most) / 2.0F, glm::distance(least, most) / 2);
  }
}

Caster Caster::capture(const scene::Mesh& mesh) {
  static auto& buffer = *new gl::Buffer(sizeof(glm::vec3));
  std::vector<glm::vec3> places(mesh.vertexCount() * mesh.instances());
  const size_t bytes = places.size() * sizeof(glm::vec3);
  if (bytes == 0) return {};
  if (buffer.size() < bytes) buffer.resize(bytes);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer.name());
  glEnable(GL_RASTERIZER_DISCARD);
  glBeginTransformFeedback(GL_POINTS);
  mesh.submitVertices();
  glEndTransformFeedback();
  glDisable(GL_RASTERIZER_DISCARD);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
  buffer.read(places.data(), bytes);
  return {std::move(places), mesh.vertexCount(), mesh.indices()};
}

void Caster::cast(const ShadowPlan::Cell& cell, GLenum culled, std::span<float> depths, int width,
                  std::vector<glm::vec3>& left) const {
  const glm::dmat4 toClip = cell.projection * cell.view;
  const Frustum frustum(toClip);
  const glm::mat4 matrix(toClip);
  const int side = cell.place.width;
  std::vector<CastVertex> seen(vertices_);
  for (size_t instance = 0; instance < balls_.size(); ++instance) {
    if (!frustum.mayShow(balls_[instance], balls_[instance].w)) continue;
    const glm::vec3* places = &places_[instance * vertices_];
    for (size_t i = 0; i < vertices_; ++i) seen[i] = castVertex(matrix, places[i], side);
    for (size_t i = 0; i + 2 < indices_.size(); i += 3) {
      const CastVertex &a = seen[indices_[i]], &b = seen[indices_[i + 1]],
                       &c = seen[indices_[i + 2]];
      if ((a.flags & b.flags & c.flags & CastVertex::kBeyond) != 0) continue;
      if (((a.flags | b.flags | c.flags) & CastVertex::kNeedsClipping) == 0) {
        const glm::ivec2 columns = texelsBetween(a.x, b.x, c.x, side);
        const glm::ivec2 rows = texelsBetween(a.y, b.y, c.y, side);
        const int wide = columns[1] - columns[0] + 1, high = rows[1] - rows[0] + 1;
        if (std::min(wide, high) <= 0) continue;
        const int64_t turn = turnOf(a, b, c);
        if (turn == 0 || culled == (turn > 0 ? GL_FRONT : GL_BACK)) continue;
        if (wide * high <= kMostSmallTexels && !depths.empty()) {
          fillDepths(a, b, c, columns, rows, &depths[cell.place.y * width + cell.place.x], width);
          continue;
        }
      }
      for (size_t corner = i; corner < i + 3; ++corner) left.push_back(places[indices_[corner]]);
    }
  }
}

void Caster::draw(scene::Painter& painter, const std::vector<glm::vec3>& corners) {
  if (corners.empty()) return;
  static scene::Shader& shader = *shippedShader("caster").release();
  static auto& mesh = *new scene::Mesh(scene::Mesh::Shape::Triangles);
  mesh.setVertices(floatsOf(corners), 3);
  painter.draw(shader, mesh, {});
}

}  // namespace afield::world
