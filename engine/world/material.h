// What a surface is made of: glTF's fields, pictures for them, and the user's own GLSL. As a node,
// it is the material of the meshes below it that have none.
#pragma once

#include <glm/mat3x2.hpp>

#include "scene/shader.h"
#include "world/values.h"

namespace afield::world {

/// A model's image, which a material samples as it is. `rgba` has its bottom row first.
PicturePtr modelImage(const uint8_t* rgba, picture::Size size, bool isColor, gl::Filter filter,
                      std::array<gl::Wrap, 2> wraps);

/// One of shaders/world's pairs of a .vert and a .frag, built at once and owned by no box.
std::unique_ptr<scene::Shader> shippedShader(const std::string& name);

class Material final : public scene::Node {
 public:
  enum Field : uint8_t {
    Color,
    Metallic,
    Roughness,
    Specular,
    Emission,
    Transmission,
    Normal,
    Occlusion
  };
  static constexpr std::array kFieldNames = {"color",    "metallic",     "roughness", "specular",
                                             "emission", "transmission", "normal",    "occlusion"};
  /// The first blends if the colour's own alpha is under 1.
  enum class Alpha : uint8_t { Auto, Opaque, Mask, Blend };
  static constexpr std::array kAlphaNames = {"auto", "opaque", "mask", "blend"};

  /// A picture that multiplies a field's numbers.
  struct Map {
    PicturePtr picture;
    int channel = 0;  ///< for a field of one number
    int uvSet = 0;
    glm::dmat3x2 place{1};  ///< from the mesh's coordinates to the picture's
  };

  /// `glsl` may define `vec3 move(vec3 p)` and `void surface(vec3 p, inout Material m)`. `name`
  /// goes into its parameters' addresses. Throws BuildError, or builds::Pending.
  explicit Material(const std::optional<Source>& glsl = {}, const std::string& name = {});
  /// Of the meshes that have none.
  static Material& plain();

  /// One number, or three, or for the colour four. Throws ArgumentError.
  void setNumbers(Field field, std::span<const double> numbers);
  const glm::dvec4& numbers(Field field) const { return fields_.at(field).numbers; }
  void setMap(Field field, Map map);
  const Map& map(Field field) const { return fields_.at(field).map; }

  /// Those of the user's GLSL are its shader's.
  void setUniform(gl::NameId id, const gl::Uniform& value) override;
  scene::Shader& shader() { return *shader_; }
  bool hasGlsl() const { return hasGlsl_; }
  /// Whether its GLSL moves vertices.
  bool moves();
  /// Whether its shadow is that of whole triangles, which lie in the same place for every light.
  bool castsItsTriangles();
  Alpha settledAlpha() const;
  bool isGlass() const { return numbers(Transmission).x > 0; }

  // For the renderer.
  /// The #defines for its program. With `outlineOnly`, just those that decide what it covers.
  std::string defines(bool outlineOnly);
  /// Notes how its maps will probably be sampled.
  void describeMaps(gl::DrawState& state) const;
  void buildMaps() const;
  /// Brings its pictures and its uniforms up to date. It may draw.
  void refresh();
  const Values& values() const { return values_; }

  double ior = 1.5;
  double thickness = 0.5;  ///< how far light goes through glass, in the mesh's units
  Alpha alpha = Alpha::Auto;
  double cutoff = 0.5;  ///< the least alpha that a mask keeps
  glm::dvec2 repeat{1};
  bool doubleSided = true;
  bool unlit = false;
  bool flat = false;
  bool shadows = true;  ///< whether it casts them

 private:
  struct Slot {
    glm::dvec4 numbers{1};
    Map map;
    TexturePtr copy;  ///< with mipmaps
    uint64_t copied = 0;
  };

  /// Throws BuildError for one that has not the right form.
  void findFunctions();
  static TexturePtr sampled(Slot& slot);

  std::shared_ptr<scene::Shader> shader_;
  bool hasGlsl_;
  const gl::Program* searched_ = nullptr;  ///< the build in which the next three were looked for
  bool hasMove_ = false;
  bool hasSurface_ = false;
  bool mayVaryByView_ = false;
  std::array<Slot, kFieldNames.size()> fields_;
  Values values_;
};

}  // namespace afield::world
