#include "show/pin.h"

#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

#include "gl/program.h"

namespace afield::show {

void Pin::check() const {
  int turns = 0;
  for (size_t i = 0; i < 4; ++i) {
    const glm::dvec2 along = corners[(i + 1) % 4] - corners[i];
    const glm::dvec2 next = corners[(i + 2) % 4] - corners[(i + 1) % 4];
    const double turn = along.x * next.y - along.y * next.x;
    turns += static_cast<int>(turn > 0) - static_cast<int>(turn < 0);
  }
  if (std::abs(turns) == 4) return;  // either way round, since a mirror reverses them
  throw ArgumentError(
      "an output's corners must make a convex shape, in the order bottom left, bottom right, top "
      "right, top left");
}

glm::dmat3 Pin::fromSquare() const {
  // The square's far corner is its two neighbours less the origin. Weight them so that this holds.
  const glm::dvec3 origin(corners[0], 1);
  const glm::dvec3 right(corners[1], 1);
  const glm::dvec3 top(corners[3], 1);
  const glm::dvec3 weight =
      glm::inverse(glm::dmat3(right, top, -origin)) * glm::dvec3(corners[2], 1);
  return {weight.x * right - weight.z * origin, weight.y * top - weight.z * origin,
          weight.z * origin};
}

glm::dvec2 Pin::toPicture(glm::dvec2 point) const {
  const glm::dvec3 square = glm::inverse(fromSquare()) * glm::dvec3(point, 1);
  const double scale = 1 / std::max(square.z, 1e-6);  // past the horizon is merely far away
  return {part[0] + square.x * scale * part[2], part[1] + square.y * scale * part[3]};
}

void placePin(const Pin& pin, gl::Rect all) {
  const glm::dmat3 toUnit(1.0 / all.width, 0, 0, 0, 1.0 / all.height, 0, 0, 0, 1);
  glUniformMatrix3fv(0, 1, GL_FALSE,
                     glm::value_ptr(glm::mat3(glm::inverse(pin.fromSquare()) * toUnit)));
  glUniform4fv(1, 1, glm::value_ptr(glm::vec4(glm::make_vec4(pin.part.data()))));
}

void drawPinned(picture::Pass& pass, gl::Texture& picture, const Pin& pin, gl::Blend blend) {
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "pass/present.frag"});
  const gl::Rect all = pass.target().whole();
  pass.cover(all, blend, std::array{picture::Sampled{&picture}}, [&] {
    program.use();
    placePin(pin, all);
  });
}

}  // namespace afield::show
