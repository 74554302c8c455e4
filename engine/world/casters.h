// A mesh's triangles as they lie in the world, for a software renderer to draw into many shadow
// cells. That runs vertex shaders and sets triangles up on one thread, which takes far longer than
// filling a small one does. So the mesh's shader runs once, a triangle of a few texels is filled
// here, and GL is given only the larger ones that the cell shows.
#pragma once

#include "scene/mesh.h"
#include "world/shadows.h"

namespace afield::world {

class Caster {
 public:
  /// In all of a mesh's instances, and so for its indices.
  static constexpr size_t kMostVertices = 4'000'000;

  Caster() = default;
  /// `places` has each instance's `vertices` in turn. With no `indices`, they are joined in order.
  Caster(std::vector<glm::vec3> places, size_t vertices, std::span<const uint32_t> indices);
  /// Runs the program in use, which must be a variant with AF_PLACES, on each vertex.
  static Caster capture(const scene::Mesh& mesh);

  /// Lowers `depths`, which are the whole map's in rows of `width`, wherever a small triangle is
  /// nearer. It adds the corners of the others to `left`, and those of all if `depths` is empty.
  /// `culled` is GL's name for faces that it may leave out.
  void cast(const ShadowPlan::Cell& cell, GLenum culled, std::span<float> depths, int width,
            std::vector<glm::vec3>& left) const;
  /// Draws what was left, with the cell's painter.
  static void draw(scene::Painter& painter, const std::vector<glm::vec3>& corners);

 private:
  std::vector<glm::vec3> places_;
  size_t vertices_ = 0;
  std::vector<uint32_t> indices_;
  std::vector<glm::vec4> balls_;  ///< round each instance: a centre and a radius
};

}  // namespace afield::world
