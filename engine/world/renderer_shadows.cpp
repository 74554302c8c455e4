// Draws each light's map of depths, cell by cell.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "gl/context.h"
#include "picture/pool.h"
#include "world/renderer.h"

namespace afield::world {
namespace {

/// A mesh that goes into fewer cells is drawn sooner than it is captured.
constexpr size_t kLeastCapturedCells = 3;
/// A larger map takes too long to send, and few triangles are small in it.
constexpr int kMostHostTexels = 1 << 21;
/// Fewer are cast sooner than a thread starts.
constexpr size_t kVerticesAThread = 10'000;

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

std::vector<Renderer::HostMap> Renderer::castOnHost(const std::vector<ShadowPlan>& plans,
                                                    const Casters& casters) {
  std::vector<HostMap> maps(plans.size());
  std::vector<std::pair<size_t, size_t>> cells;
  for (size_t i = 0; i < plans.size(); ++i) {
    const auto [width, height] = plans[i].size;
    if (!casters.empty() && width <= kMostHostTexels / height)
      maps[i].depths.resize(width * height, 1);
    maps[i].left.resize(plans[i].cells.size());
    for (size_t cell = 0; cell < plans[i].cells.size(); ++cell) cells.emplace_back(i, cell);
  }
  std::atomic<size_t> taken = 0;
  const auto work = [&] {
    for (size_t next = taken++; next < cells.size(); next = taken++) {
      const auto [i, number] = cells[next];
      const ShadowPlan::Cell& cell = plans[i].cells[number];
      for (const auto& [item, caster] : casters) {
        if (!cell.mayShow(*item)) continue;
        caster.cast(cell, plans[i].culled(*item), maps[i].depths, plans[i].size.width,
                    maps[i].left[number]);
      }
    }
  };
  // The renderer's own threads have nothing to do yet. No two cells share a texel.
  size_t vertices = 0;
  for (const auto& [item, caster] : casters)
    vertices += item->mesh->vertexCount() * item->mesh->instances();
  const size_t threads =
      std::min<size_t>({std::thread::hardware_concurrency(), 4, vertices / kVerticesAThread});
  std::vector<std::future<void>> helpers(std::max<size_t>(threads, 1) - 1);
  for (std::future<void>& helper : helpers) helper = std::async(work);
  work();
  for (std::future<void>& helper : helpers) helper.get();
  return maps;
}

TexturePtr Renderer::drawShadowMap(const ShadowPlan& plan, const Casters& casters,
                                   const HostMap& begun) {
  const auto& [depths, left] = begun;
  TexturePtr map = picture::takeTexture(plan.size, gl::Format::depth(), gl::Filter::Nearest);
  std::optional<picture::Color> clear;
  if (depths.empty()) {
    clear.emplace();
  } else {
    map->write(depths.data());
  }

  for (size_t i = 0; i < plan.cells.size(); ++i) {
    scene::Painter painter(*map, viewOf(plan.cells[i], *map), std::exchange(clear, {}));
    painter.pass().settle();
    painter.pass().rasterizing = {.clampsDepth = plan.isSun};
    Caster::draw(painter, left[i]);
    values_.offer(painter.pass().inputs());
    for (const Item& item : survey_.items) {
      if (!takesPart(item, Job::Shadow) || casters.contains(&item) || !plan.cells[i].mayShow(item))
        continue;
      drawItem(painter, item, Job::Shadow,
               {.culled = plan.culled(item), .clampsDepth = plan.isSun});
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
  const std::vector<HostMap> begun = castOnHost(plans, casters);
  std::vector<glm::dmat4> views;
  std::vector<glm::dvec4> lenses;
  for (size_t i = 0; i < plans.size(); ++i) {
    values_.set(fmt::format("_afShadow{}", i), drawShadowMap(plans[i], casters, begun[i]));
    views.push_back(plans[i].view);
    lenses.push_back(plans[i].lens);
  }
  values_.set("_afShadowView", views);
  values_.set("_afShadowLens", lenses);
}

}  // namespace afield::world
