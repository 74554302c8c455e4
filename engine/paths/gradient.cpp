#include "paths/gradient.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace afield::paths {

void Gradient::addStop(double offset, const glm::dvec4& color) {
  offsets_.push_back(offsets_.empty() ? offset : std::max(offset, offsets_.back()));
  colors_.push_back(glm::clamp(color, 0.0, 1.0));
}

double Gradient::along(glm::dvec2 point) const {
  const glm::dvec2 way = end - start, offset = point - start;
  const double ahead = glm::dot(offset, way);
  if (!radius) return ahead / glm::dot(way, way);
  // The circle that has gone this part of the way from the focus passes through the point.
  const double square = *radius * *radius;
  const double room = std::max(square - glm::dot(way, way), 1e-6 * square);
  return (std::sqrt(ahead * ahead + room * glm::dot(offset, offset)) - ahead) / room;
}

glm::dvec4 Gradient::colorAt(glm::dvec2 point) const {
  if (colors_.empty()) return glm::dvec4(0);
  double part = along(point);
  if (!std::isfinite(part)) return colors_.back();  // it has no length
  if (spread == Spread::Repeat) part -= std::floor(part);
  if (spread == Spread::Reflect) part = 1 - std::abs(1 - part + 2 * std::floor(part / 2));
  const size_t next = std::ranges::upper_bound(offsets_, part) - offsets_.begin();
  if (next == 0) return colors_.front();
  if (next == colors_.size()) return colors_.back();
  return glm::mix(colors_[next - 1], colors_[next],
                  (part - offsets_[next - 1]) / (offsets_[next] - offsets_[next - 1]));
}

void Gradient::paint(const glm::dmat3x2& place, int side, uint8_t* rgba) const {
  const glm::dvec2 right = place[0] / (1.0 * side), up = place[1] / (1.0 * side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const glm::dvec4 color = 255.0 * colorAt(place[2] + (x + 0.5) * right + (y + 0.5) * up) + 0.5;
      for (const double part : {color.r, color.g, color.b, color.a})
        *rgba++ = static_cast<uint8_t>(part);
    }
  }
}

}  // namespace afield::paths
