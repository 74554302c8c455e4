#include "world/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>

#include "models/normals.h"
#include "world/model.h"

namespace afield::world {

GLenum Survey::Item::backFaces() const {
  return models::mirrors(model) ? GL_FRONT : GL_BACK;
}

bool Survey::Item::isSolid() const {
  const scene::Mesh::Extent* extent = mesh->extent();
  return extent != nullptr && extent->isClosed && blend == gl::Blend::None &&
         !material->hasGlsl() && material->settledAlpha() == Material::Alpha::Opaque;
}

Survey::Survey(scene::Node& root) : root_(root) {
  visit(root, {});
  const auto casts = [](const Lamp& it) { return it.light->shadows; };
  shadowed = std::stable_partition(lamps.begin(), lamps.end(), casts) - lamps.begin();
  if (lamps.size() > Light::kMost || shadowed > Light::kMostWithShadows) {
    throw Error(fmt::format("a world can have {} lights, {} with shadows, and this has {} and {}",
                            Light::kMost, Light::kMostWithShadows, lamps.size(), shadowed));
  }
  std::ranges::sort(materials);
  materials.erase(std::unique(materials.begin(), materials.end()), materials.end());
}

void Survey::visit(scene::Node& node, Inherited inherited) {
  constexpr size_t kDeepest = 250;
  if (!node.visible) return;
  if (way_.size() > kDeepest) throw Error("a world's nodes are attached more than 250 deep");
  if (node.transform) inherited.model *= *node.transform;
  if (node.blend) inherited.blend = node.blend;
  inherited.depthTest = node.depthTest.value_or(inherited.depthTest);

  if (scene::Mesh* mesh = node.asMesh()) {
    if (mesh->vertexCount() > 0) add(mesh, inherited);
  } else if (auto* material = dynamic_cast<Material*>(&node)) {
    inherited.material = material;
  } else if (auto* model = dynamic_cast<Model*>(&node)) {
    model->pose();
  } else if (const auto* light = dynamic_cast<const Light*>(&node)) {
    const glm::dmat4 model(inherited.model);
    const glm::dvec3 ahead = models::unit(model * glm::dvec4(light->target - light->position, 0));
    lamps.push_back({light, model * glm::dvec4(light->position, 1),
                     ahead != glm::dvec3(0) ? ahead : glm::dvec3(0, -1, 0)});
  } else if (&node != &root_ && typeid(node) != typeid(scene::Node)) {
    return add(nullptr, inherited);
  }
  for (const scene::Attachment* link : node.attachments()) {
    if (!link->node) continue;
    way_.push_back(link);
    visit(*link->node, inherited);
    way_.pop_back();
  }
}

void Survey::add(scene::Mesh* mesh, const Inherited& inherited) {
  Item& item =
      items.emplace_back(Item{links_.size(), way_.size(), mesh, nullptr, inherited.model,
                              gl::Blend::None, inherited.depthTest, inherited.model[3], HUGE_VALF});
  links_.insert(links_.end(), way_.begin(), way_.end());
  if (mesh == nullptr) return;

  Material* own = dynamic_cast<Material*>(mesh->material.get());
  item.material = own ? own : inherited.material ? inherited.material : &Material::plain();
  materials.push_back(item.material);
  const bool blends = item.material->settledAlpha() == Material::Alpha::Blend;
  item.blend = inherited.blend.value_or(blends ? gl::Blend::Alpha : gl::Blend::None);

  const scene::Mesh::Extent* extent = mesh->extent();
  if (extent == nullptr) return;
  item.centre = item.model * glm::vec4((extent->least + extent->most) / 2.0F, 1);
  if (item.material->moves() || mesh->shape() < scene::Mesh::Shape::Triangles) return;
  const glm::vec3 half = (extent->most - extent->least) / 2.0F;
  item.radius = 0;
  for (const float x : {-half.x, half.x}) {
    for (const float y : {-half.y, half.y})
      item.radius = std::max(item.radius, glm::length(item.model * glm::vec4(x, y, half.z, 0)));
  }
}

void Survey::draw(scene::Painter& painter, const Item& item, gl::Linked* variant, gl::Blend blend,
                  const scene::Painter::Submit& submit) const {
  const auto links = std::span(links_).subspan(item.firstLink, item.linkCount);
  if (variant == nullptr) return painter.draw(root_, links, nullptr);
  const picture::Inputs::Scope scope(painter.pass().inputs());
  item.material->values().offer(painter.pass().inputs());
  const scene::Painter::Dress dress{&item.material->shader(), variant, blend, submit};
  painter.draw(root_, links, &dress);
}

std::string Survey::defines(const scene::Mesh& mesh) {
  std::string text;
  if (mesh.shape() == scene::Mesh::Shape::Points) text += "#define AF_POINTS\n";
  if (mesh.shape() == scene::Mesh::Shape::Lines) text += "#define AF_LINES\n";
  if (mesh.has(kColor)) text += "#define AF_COLORS\n";
  if (mesh.has(kTangent)) text += "#define AF_TANGENTS\n";
  if (mesh.hasPerInstance(kOffset)) text += "#define AF_OFFSETS\n";
  if (mesh.hasPerInstance(kRotation)) text += "#define AF_ROTATIONS\n";
  if (mesh.hasPerInstance(kStretch)) text += "#define AF_STRETCHES\n";
  return text;
}

}  // namespace afield::world
