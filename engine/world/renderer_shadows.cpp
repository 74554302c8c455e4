// Draws each light's map of depths, cell by cell.
#include <fmt/core.h>

#include <algorithm>

#include "gl/context.h"
#include "picture/pool.h"
#include "world/renderer.h"

namespace afield::world {
namespace {

/// A mesh that goes into fewer cells is drawn sooner than it is captured.
constexpr size_t kLeastCapturedCells = 3;
/// A larger map takes too long to send, and few triangles are small in it.
constexpr int kMostHostTexels = 1 << 21;

scene::View viewOf(const ShadowPlan::Cell& cell, const gl::Texture& map) {
  // The whole picture is the cell, and the target is a region that reaches past it.
  const gl::Rect region{-cell.place.x, -cell.place.y, map.width(), map.height()};
  return {{cell.place.width, cell.place.height, region}, cell.projection, cell.view};
}

}  // namespace

bool Renderer::mayBeCaptured(const Item& item) const {
  size_t cells = 0;
  for (size_t i = 0; i < survey_.shadowed; ++i)
    cells += ShadowPlan::cellsOf(*survey_.lamps[i].light);
  return gl::device().software && cells >= kLeastCapturedCells && takesPart(item, Job::Shadow) &&
         item.mesh->shape() == scene::Mesh::Shape::Triangles &&
         std::max(item.mesh->vertexCount(), item.mesh->indices().size()) * item.mesh->instances() <=
             Caster::kMostVertices &&
         item.material->castsItsTriangles();
}

Renderer::Casters Renderer::captureCasters(const std::vector<ShadowPlan>& plans) {
  Casters casters;
  for (const Item& item : survey_.items) {
    if (!mayBeCaptured(item)) continue;
    size_t cells = 0;
    for (const ShadowPlan& plan : plans)
      cells += std::ranges::count_if(plan.cells, [&](const auto& it) { return it.mayShow(item); });
    if (cells >= kLeastCapturedCells) casters[&item] = {};
  }
  if (casters.empty()) return casters;
  // Nothing is drawn, but a pass needs a target.
  const TexturePtr target = picture::takeTexture({1, 1}, gl::Format::depth(), gl::Filter::Nearest);
  scene::Painter painter(*target, viewOf(plans[0].cells[0], *target), {});
  values_.offer(painter.pass().inputs());
  for (auto& each : casters) {
    const Item& item = *each.first;
    drawItem(painter, item, Job::Places, {}, [&] { each.second = Caster::capture(*item.mesh); });
  }
  return casters;
}

TexturePtr Renderer::drawShadowMap(const ShadowPlan& plan, bool isSun, const Casters& casters) {
  const auto [width, height] = plan.size;
  const auto culled = [isSun](const Item& item) -> GLenum {
    return isSun && item.isSolid() ? item.backFaces() : GL_NONE;
  };
  TexturePtr map = picture::takeTexture(plan.size, gl::Format::depth(), gl::Filter::Nearest);
  std::vector<float> depths;
  if (!casters.empty() && width <= kMostHostTexels / height) depths.resize(width * height, 1);
  std::vector<std::vector<glm::vec3>> left(plan.cells.size());
  for (size_t i = 0; i < plan.cells.size(); ++i) {
    for (const auto& [item, caster] : casters) {
      if (plan.cells[i].mayShow(*item))
        caster.cast(plan.cells[i], culled(*item), depths, width, left[i]);
    }
  }
  std::optional<picture::Color> clear;
  if (depths.empty()) {
    clear.emplace();
  } else {
    map->write(depths.data());
  }

  for (size_t i = 0; i < plan.cells.size(); ++i) {
    scene::Painter painter(*map, viewOf(plan.cells[i], *map), std::exchange(clear, {}));
    painter.pass().settle();
    painter.pass().rasterizing = {.clampsDepth = isSun};
    Caster::draw(painter, left[i]);
    values_.offer(painter.pass().inputs());
    for (const Item& item : survey_.items) {
      if (!takesPart(item, Job::Shadow) || casters.contains(&item) || !plan.cells[i].mayShow(item))
        continue;
      drawItem(painter, item, Job::Shadow, {.culled = culled(item), .clampsDepth = isSun});
    }
  }
  return map;
}

void Renderer::drawShadows() {
  std::vector<ShadowPlan> plans;
  plans.reserve(survey_.shadowed);
  for (size_t i = 0; i < survey_.shadowed; ++i)
    plans.emplace_back(survey_.lamps[i], world_.camera, 1.0 * view_.width / view_.height);
  const Casters casters = captureCasters(plans);
  std::vector<glm::dmat4> views;
  std::vector<glm::dvec4> lenses;
  for (size_t i = 0; i < plans.size(); ++i) {
    const bool isSun = survey_.lamps[i].light->kind == Light::Kind::Sun;
    values_.set(fmt::format("_afShadow{}", i), drawShadowMap(plans[i], isSun, casters));
    views.push_back(plans[i].view);
    lenses.push_back(plans[i].lens);
  }
  values_.set("_afShadowView", views);
  values_.set("_afShadowLens", lenses);
}

}  // namespace afield::world
