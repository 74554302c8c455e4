// The passes of one picture, in order: shadows, occlusion, what is opaque, the background, glass,
// what draws itself, and what blends. renderer_shadows.cpp has the first.
#include "world/renderer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

#include "picture/pool.h"
#include "picture/sampling.h"
#include "world/shadows.h"

namespace afield::world {
namespace {

/// Whether it is for a draft so coarse that it goes without occlusion and smooth edges.
bool isRough() {
  return picture::sampling().share < 0.25;
}

}  // namespace

void Renderer::draw(World::Image image, gl::Texture& target, const picture::View& view) {
  view_ = {view, world_.camera.projection(1.0 * view.width / view.height), world_.camera.view()};
  for (Material* material : survey_.materials) material->refresh();
  offerView();
  if (image != World::Image::Light)
    return drawSurfaces(target, image == World::Image::Depth ? Channels::Depth : Channels::Normals);
  offerLights();
  drawShadows();
  if (world_.occlusion > 0) drawOcclusion();
  drawLight(target);
}

void Renderer::offerView() {
  const glm::dmat4 toWorld = glm::inverse(world_.camera.view());
  const bool hasPerspective = view_.projection[3].w == 0;
  values_.set("_afEye", hasPerspective ? toWorld[3] : toWorld[2]);
  values_.set("_afToWorld", toWorld);
  values_.set("_afFrame",
              glm::dvec4(view_.width, view_.height, hasPerspective ? 1 / view_.projection[0].x : 0,
                         hasPerspective ? 1 / view_.projection[1].y : 0));
}

void Renderer::offerLights() {
  world_.environment.offer(values_);
  values_.set("_afSky", glm::dvec4(world_.sky, world_.blur));
  values_.set("_afFog", std::array{world_.fog});
  if (const PicturePtr backdrop = world_.backdrop) {
    values_.set("_afBackdrop", backdrop->texture({view_.width, view_.height}));
  } else if (world_.background) {
    values_.set("_afBackground", *world_.background);
  }

  std::vector<glm::dvec4> places, colors, cones;
  for (const auto& [light, position, ahead] : survey_.lamps) {
    const bool isSun = light->kind == Light::Kind::Sun;
    places.push_back(isSun ? glm::dvec4(-ahead, 0) : glm::dvec4(position, 1));
    colors.emplace_back(light->color * light->strength,
                        light->range > 0 && !isSun ? std::pow(light->range, -2) : 0);
    // As KHR_lights_punctual has it.
    const double outer = std::cos(glm::radians(light->angle));
    const double inner = std::cos(glm::radians(light->angle * (1 - light->softness)));
    cones.push_back(light->kind == Light::Kind::Spot
                        ? glm::dvec4(-ahead, -outer) / std::max(inner - outer, 1e-4)
                        : glm::dvec4(0, 0, 0, 1));
  }
  values_.set("_afLightPlace", places);
  values_.set("_afLightColor", colors);
  values_.set("_afLightCone", cones);
}

void Renderer::drawItem(scene::Painter& painter, const Item& item, Job job,
                        picture::Rasterizing how, const scene::Painter::Submit& submit) {
  gl::Linked& variant = item.material->shader().variant(startProgram(item, job), /*wait=*/true);
  painter.pass().rasterizing = how;
  survey_.draw(painter, item, &variant, job == Job::Light ? item.blend : gl::Blend::None, submit);
}

void Renderer::drawOcclusion() {
  const picture::Size size{view_.region.width, view_.region.height};
  if (isRough()) {
    const TexturePtr open =
        picture::takeTexture(size, gl::Format::named("r32f"), gl::Filter::Nearest);
    open->clear({1, 1, 1, 1});
    return values_.set("_afOcclusion", open);
  }
  TexturePtr surfaces = picture::takeTexture(size, picture::workingFormat(), gl::Filter::Nearest);
  drawSurfaces(*surfaces, Channels::Both);
  TexturePtr last;
  for (const char* step : {"", "#define SMOOTH\n"}) {
    const gl::Program& program =
        gl::Program::shipped({"pass/cover.vert", "world/occlusion.frag"}, step);
    TexturePtr next = picture::takeTexture(size, gl::Format::named("r32f"), gl::Filter::Nearest);
    const std::array textures{picture::Sampled{surfaces.get()}, picture::Sampled{last.get()}};
    picture::Pass(*next).cover(next->whole(), gl::Blend::None, textures, [&] {
      program.use();
      glUniform4f(0, view_.projection[0].x, view_.projection[1].y, view_.projection[3].w,
                  static_cast<float>(world_.occlusion));
    });
    last = std::move(next);
  }
  values_.set("_afOcclusion", last);
}

std::vector<const Survey::Item*> Renderer::seenItems() const {
  const Frustum frustum(glm::dmat4(view_.projection) * glm::dmat4(view_.camera));
  std::vector<const Item*> seen;
  for (const Item& item : survey_.items) {
    if (item.mesh != nullptr && frustum.mayShow(item.centre, item.radius)) seen.push_back(&item);
  }
  // By its far side if it is opaque, so that a floor comes after what stands on it.
  std::ranges::stable_sort(seen, {}, [this](const Item* item) {
    const bool isOpaque = item->blend == gl::Blend::None && std::isfinite(item->radius);
    const float depth =
        (isOpaque ? item->radius : 0) - (view_.camera * glm::vec4(item->centre, 1)).z;
    return std::isnan(depth) ? 0 : depth;
  });
  return seen;
}

GLenum Renderer::hiddenFaces(const Item& item) const {
  if (!item.material->doubleSided) return item.backFaces();
  const float nearest = -(view_.camera * glm::vec4(item.centre, 1)).z - item.radius;
  return item.isSolid() && nearest > world_.camera.get(scene::Camera::Near) ? item.backFaces()
                                                                            : GL_NONE;
}

void Renderer::drawSurfaces(gl::Texture& target, Channels channels) {
  const auto far = static_cast<float>(world_.camera.get(scene::Camera::Far));
  scene::Painter painter(
      target, view_,
      channels == Channels::Depth ? picture::Color{far, far, far, 1} : picture::Color{});
  painter.pass().settle();
  values_.set("_afChannels", std::array{static_cast<double>(channels)});
  values_.offer(painter.pass().inputs());
  for (const Item* item : seenItems()) {
    if (takesPart(*item, Job::Surface))
      drawItem(painter, *item, Job::Surface, {.culled = hiddenFaces(*item)});
  }
}

void Renderer::drawBackground(scene::Painter& painter) {
  scene::Shader& shader = backgroundShader();
  gl::Linked& linked = shader.variant(backgroundDefines(), /*wait=*/true);
  picture::Pass& pass = painter.pass();
  pass.useFlat(gl::Blend::None);  // for its empty array of vertices
  pass.forgetState();
  pass.rasterizing = {.winsTies = true};
  pass.findTextures(linked);
  pass.use(linked, gl::Blend::None, /*depthTest=*/true);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::drawLight(gl::Texture& target) {
  const glm::vec4 back(world_.background.value_or(glm::dvec4(0)));
  scene::Painter painter(target, view_,
                         {{back.r * back.a, back.g * back.a, back.b * back.a, back.a}},
                         isRough() ? 1 : world_.samples);
  picture::Pass& pass = painter.pass();
  pass.settle();
  values_.offer(pass.inputs());
  const std::vector<const Item*> seen = seenItems();
  const auto isLate = [](const Item* it) { return it->blend != gl::Blend::None || !it->depthTest; };
  const auto isGlass = [](const Item* it) { return it->material->isGlass(); };
  for (const Item* item : seen) {
    if (!isLate(item) && !isGlass(item))
      drawItem(painter, *item, Job::Light, {.culled = hiddenFaces(*item)});
  }
  if (drawsBackground()) drawBackground(painter);

  if (std::ranges::any_of(seen, isGlass)) {
    pass.resolve();
    const TexturePtr behind =
        picture::takeTexture(picture::Size::of(target), target.format(), gl::Filter::Mipmap);
    behind->copyFrom(target);
    behind->makeExactMipmaps();
    pass.forgetState();
    values_.set("_afBehind", behind);
    values_.offer(pass.inputs());
  }
  for (const Item* item : seen) {
    if (!isLate(item) && isGlass(item))
      drawItem(painter, *item, Job::Light, {.culled = hiddenFaces(*item)});
  }

  pass.rasterizing = {};
  for (const Item& item : survey_.items) {
    if (item.mesh == nullptr) survey_.draw(painter, item, nullptr, item.blend);
  }
  for (const Item* item : std::vector(seen.rbegin(), seen.rend())) {
    if (!isLate(item)) continue;
    // What is seen through its own front has its back drawn first.
    const GLenum backs = item->backFaces();
    const bool inTurn = item->blend == gl::Blend::Alpha && item->material->doubleSided &&
                        item->mesh->shape() >= scene::Mesh::Shape::Triangles;
    const GLenum fronts = backs == GL_BACK ? GL_FRONT : GL_BACK;
    if (inTurn) drawItem(painter, *item, Job::Light, {fronts, false});
    drawItem(painter, *item, Job::Light, {inTurn ? backs : hiddenFaces(*item), false});
  }
}

}  // namespace afield::world
