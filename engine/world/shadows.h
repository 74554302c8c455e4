// Where each light's shadow is seen from. shaders/world/shadows.glsl reads the maps that are drawn
// from there.
#pragma once

#include "scene/camera.h"
#include "world/survey.h"

namespace afield::world {

struct ShadowPlan {
  /// One square of the map.
  struct Cell {
    gl::Rect place;
    glm::dmat4 view;
    glm::dmat4 projection;
    /// A sun's wide cell leaves out what lies wholly within this distance of its axis.
    double hole = 0;

    bool mayShow(const Survey::Item& item) const;
  };

  /// A sun has a fine cell round the camera's target, and a coarse one that is six times as wide.
  /// A spot has one, and a point has six.
  ShadowPlan(const Survey::Lamp& lamp, const scene::Camera& camera, double aspect);

  /// How many cells a light's map has.
  static size_t cellsOf(const Light& light);

  /// The faces of an item that its map does not need.
  GLenum culled(const Survey::Item& item) const {
    return isSun && item.isSolid() ? item.backFaces() : GL_NONE;
  }

  bool isSun;
  picture::Size size;
  std::vector<Cell> cells;
  glm::dmat4 view;  ///< from the world to the light
  glm::dvec4 lens;  ///< as shadows.glsl describes it
};

/// The four sides of a view.
class Frustum {
 public:
  /// `toClip` goes from the world.
  explicit Frustum(const glm::dmat4& toClip);
  /// Whether a ball may show within them.
  bool mayShow(const glm::vec3& centre, float radius) const;

 private:
  std::array<glm::dvec4, 4> sides_{};
};

}  // namespace afield::world
