// What a world holds at one moment: its meshes and lights, each with what it inherits. The renderer
// draws these several times over, and in an order of its own.
#pragma once

#include "scene/mesh.h"
#include "scene/painter.h"
#include "world/light.h"
#include "world/material.h"

namespace afield::world {

/// It points into the tree, which must not change while it lasts.
class Survey {
 public:
  struct Item {
    size_t firstLink;
    size_t linkCount;
    /// Null for what draws itself and all below it, unlit: a shader, a line or a shown picture.
    scene::Mesh* mesh;
    Material* material;
    glm::mat4 model;
    gl::Blend blend;  ///< None if it is opaque
    bool depthTest;
    /// A ball round it, in the world. Its radius is infinite if that is not known.
    glm::vec3 centre;
    float radius;

    /// GL's name for the faces that are its back.
    GLenum backFaces() const;
    /// Whether those are hidden from all that lies outside it.
    bool isSolid() const;
  };
  struct Lamp {
    const Light* light;
    glm::dvec3 position;
    glm::dvec3 ahead;  ///< of length 1
  };

  /// It poses the models. Throws Error for a tree that is too deep, or has too many lights.
  explicit Survey(scene::Node& root);

  /// Draws a mesh with a variant of its material's shader, or with null, any other item.
  void draw(scene::Painter& painter, const Item& item, gl::Linked* variant, gl::Blend blend,
            const scene::Painter::Submit& submit = nullptr) const;
  /// The #defines for what a mesh has.
  static std::string defines(const scene::Mesh& mesh);

  std::vector<Item> items;
  std::vector<Lamp> lamps;  ///< those with shadows first
  size_t shadowed = 0;
  std::vector<Material*> materials;  ///< each once

 private:
  struct Inherited {
    glm::mat4 model{1};
    Material* material = nullptr;
    std::optional<gl::Blend> blend;
    bool depthTest = true;
  };

  void visit(scene::Node& node, Inherited inherited);
  void add(scene::Mesh* mesh, const Inherited& inherited);

  scene::Node& root_;
  std::vector<const scene::Attachment*> way_;
  std::vector<const scene::Attachment*> links_;
};

}  // namespace afield::world
