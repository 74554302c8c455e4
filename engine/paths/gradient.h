// SVG's linear and radial gradients, as the pixels of a picture that a line is painted with.
#pragma once

#include <cstdint>
#include <glm/mat3x2.hpp>
#include <glm/vec4.hpp>
#include <optional>
#include <vector>

namespace afield::paths {

struct Gradient {
  /// What lies before its start and past its end.
  enum class Spread : uint8_t { Pad, Repeat, Reflect };

  /// A stop that lies before an earlier one is moved up to it. `color` is straight, from 0 to 1.
  void addStop(double offset, const glm::dvec4& color);
  glm::dvec4 colorAt(glm::dvec2 point) const;
  /// Fills `side` rows of RGBA, from the bottom. `place` is from their unit square to its points.
  void paint(const glm::dmat3x2& place, int side, uint8_t* rgba) const;

  glm::dvec2 start{0};   ///< or a radial one's focus
  glm::dvec2 end{1, 0};  ///< or its centre
  std::optional<double> radius;
  Spread spread = Spread::Pad;

 private:
  /// 0 at its start and 1 at its end.
  double along(glm::dvec2 point) const;

  std::vector<double> offsets_;
  std::vector<glm::dvec4> colors_;
};

}  // namespace afield::paths
