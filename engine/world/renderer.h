// Draws one picture of a world. Each stage of it is a pass of the scene's painter, in which the
// meshes wear a variant of their material's shader.
#pragma once

#include <map>

#include "world/casters.h"
#include "world/survey.h"
#include "world/world.h"

namespace afield::world {

class Renderer {
 public:
  Renderer(World& world, const Survey& survey);

  static const gl::Format& formatOf(World::Image image);
  /// Throws BuildError, or builds::Pending.
  void build(World::Image image);
  void draw(World::Image image, gl::Texture& target, const picture::View& view);

 private:
  using Item = Survey::Item;
  using Casters = std::map<const Item*, Caster>;
  /// What the casters make of one light's map, as Caster::cast() has it, with a `left` for each
  /// cell.
  struct HostMap {
    std::vector<float> depths;
    std::vector<std::vector<glm::vec3>> left;
  };
  /// What a program writes. Places are those of its vertices, for casters.h.
  enum class Job : uint8_t { Light, Surface, Shadow, Places };
  /// What the Surface job writes, in fragment.glsl's numbers.
  enum class Channels : uint8_t { Depth, Normals, Both };

  // renderer_programs.cpp
  std::string backgroundDefines() const;
  std::string lightingDefines() const;
  gl::DrawState likelyState(Job job) const;
  static bool takesPart(const Item& item, Job job);
  /// Starts the build of the item's variant, and gives its #defines.
  std::string startProgram(const Item& item, Job job) const;
  scene::Shader& backgroundShader() const;
  bool drawsBackground() const { return world_.backdrop || !world_.background; }

  // renderer_shadows.cpp
  /// Whether it is drawn through a Caster, if enough cells show it.
  bool mayBeCaptured(const Item& item) const;
  Casters captureCasters(const std::vector<ShadowPlan>& plans);
  static std::vector<HostMap> castOnHost(const std::vector<ShadowPlan>& plans,
                                         const Casters& casters);
  TexturePtr drawShadowMap(const ShadowPlan& plan, const Casters& casters, const HostMap& begun);
  void drawShadows();

  // renderer.cpp
  void offerView();
  void offerLights();
  void drawOcclusion();
  void drawSurfaces(gl::Texture& target, Channels channels);
  void drawLight(gl::Texture& target);
  void drawBackground(scene::Painter& painter);
  void drawItem(scene::Painter& painter, const Item& item, Job job, picture::Rasterizing how,
                const scene::Painter::Submit& submit = nullptr);
  /// The faces of an item that need not be drawn.
  GLenum hiddenFaces(const Item& item) const;
  /// The meshes that may be seen, from the nearest to the farthest.
  std::vector<const Item*> seenItems() const;

  World& world_;
  const Survey& survey_;
  std::string lighting_;
  scene::View view_;
  Values values_;
};

}  // namespace afield::world
