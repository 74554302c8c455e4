#include "world/shadows.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "picture/sampling.h"

namespace afield::world {
namespace {

constexpr double kWideCell = 6;
/// A point's faces overlap by this much, which leaves room for filtering at their edges.
constexpr double kFaceZoom = 0.92;

/// A draft's maps are as much coarser as it is, by powers of two.
int sideOf(const Light& light) {
  const int halvings = static_cast<int>(-std::log2(picture::sampling().share));
  return std::max(light.shadowSize >> halvings, 16);
}

glm::dmat4 lookingAlong(const glm::dvec3& from, const glm::dvec3& ahead) {
  const glm::dvec3 up = std::abs(ahead.y) < 0.999 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, -1);
  return glm::translate(glm::lookAt(glm::dvec3(0), ahead, up), -from);
}

/// The depth that it leaves in a map is 1 - near / distance.
glm::dmat4 endlessPerspective(double zoom, double near) {
  return {zoom, 0, 0, 0, 0, zoom, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0};
}

void planSun(ShadowPlan& plan, const Survey::Lamp& lamp, const glm::dvec3& centre, double reach) {
  const Light& light = *lamp.light;
  const int side = sideOf(light) / 2 * 2;
  const double wide = light.reach > 0 ? reach : kWideCell * reach, deep = 8 * wide;
  // It moves by whole texels, so that edges do not crawl as the camera does.
  const double texel = 4 * wide / side;
  plan.view = lookingAlong({}, lamp.ahead);
  plan.view[3] = {-glm::round(glm::dvec3(plan.view * glm::dvec4(centre, 1)) / texel) * texel, 1};
  plan.lens = {reach, wide, deep, light.size};
  const auto box = [&](double half) {
    return glm::ortho(-half, half, -half, half, -deep / 2, deep / 2);
  };
  plan.size = {side, side};
  plan.cells.push_back({{0, 0, side, side}, plan.view, box(reach)});
  if (light.reach > 0) return;
  plan.size.width += side / 2;
  plan.cells.push_back({{side, 0, side / 2, side / 2}, plan.view, box(wide), 0.8 * reach});
}

}  // namespace

ShadowPlan::ShadowPlan(const Survey::Lamp& lamp, const scene::Camera& camera, double aspect)
    : isSun(lamp.light->kind == Light::Kind::Sun) {
  using scene::Camera;
  const Light& light = *lamp.light;
  const glm::dvec3 target = camera.get(Camera::Target);
  const double distance = std::max(glm::distance(camera.get(Camera::Position), target), 1e-6);
  if (isSun) {
    if (light.reach > 0) {
      planSun(*this, lamp, lamp.position + lamp.ahead * glm::distance(light.position, light.target),
              light.reach);
      return;
    }
    // Half of the picture's diagonal at the target, in steps, so that a zoom seldom changes it.
    const glm::dmat4 lens = camera.projection(aspect);
    const double seen = std::hypot(1 / lens[0].x, 1 / lens[1].y) * (lens[3].w == 0 ? distance : 1);
    planSun(*this, lamp, target, std::exp2(std::ceil(4 * std::log2(seen)) / 4));
    return;
  }

  const int side = sideOf(light);
  const bool isSpot = light.kind == Light::Kind::Spot;
  const double zoom = isSpot ? kFaceZoom / std::tan(glm::radians(light.angle)) : kFaceZoom;
  const double near = distance / 200;
  lens = {zoom, near, 0, light.size};
  size = {isSpot ? side : 3 * side, isSpot ? side : 2 * side};
  view = lookingAlong(lamp.position, isSpot ? lamp.ahead : glm::dvec3(0, 0, -1));
  for (int face = 0; face < (isSpot ? 1 : 6); ++face) {
    // Its right, up and back are the axes in turn, with the first and last reversed in row 1.
    const int axis = face % 3;
    const double sign = face < 3 ? 1 : -1;
    const glm::dmat3 axes(1);
    const glm::dmat3 basis(sign * axes[axis], axes[(axis + 1) % 3], sign * axes[(axis + 2) % 3]);
    cells.push_back({{axis * side, face / 3 * side, side, side},
                     glm::dmat4(glm::transpose(basis)) * view,
                     endlessPerspective(zoom, near)});
  }
}

size_t ShadowPlan::cellsOf(const Light& light) {
  if (light.kind == Light::Kind::Point) return 6;
  return light.kind == Light::Kind::Sun && light.reach <= 0 ? 2 : 1;
}

bool ShadowPlan::Cell::mayShow(const Survey::Item& item) const {
  const glm::dvec4 at = view * glm::dvec4(item.centre, 1);
  if (std::max(std::abs(at.x), std::abs(at.y)) + item.radius < hole) return false;
  return Frustum(projection).mayShow(at, item.radius);
}

Frustum::Frustum(const glm::dmat4& toClip) {
  const glm::dmat4 rows = glm::transpose(toClip);
  sides_ = {rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]};
  for (glm::dvec4& side : sides_) side /= glm::length(glm::dvec3(side));
}

bool Frustum::mayShow(const glm::vec3& centre, float radius) const {
  return std::ranges::none_of(sides_, [&](const glm::dvec4& side) {
    return glm::dot(side, glm::dvec4(centre, 1)) < -radius;
  });
}

}  // namespace afield::world
