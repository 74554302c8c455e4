#include "show/projector.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "gl/program.h"

namespace afield::show {
namespace {

/// The mesh reaches this far past the square, so that the pixels on its edge are all drawn.
constexpr double kMeshMargin = 0.05;

/// Where the mesh's lines cross one side of the square, for a grid of so many points.
std::vector<double> meshLines(size_t points) {
  const size_t cells = points < 2 ? 1 : (points - 1) * std::max<size_t>(8, 64 / (points - 1));
  std::vector<double> lines{-kMeshMargin};
  for (size_t i = 0; i <= cells; ++i)
    lines.push_back(static_cast<double>(i) / static_cast<double>(cells));
  lines.push_back(1 + kMeshMargin);
  return lines;
}

}  // namespace

void Output::check() const {
  pin.check();
  warp.check();
  for (const auto& mask : masks) {
    if (mask.size() < 3 || mask.size() > kMostMaskPoints)
      throw ArgumentError(fmt::format("an output's mask has 3 to {} points", kMostMaskPoints));
  }
}

glm::dvec2 Output::toPicture(glm::dvec2 point) const {
  const glm::dvec2 square = warp.source(Pin{.corners = pin.corners}.toPicture(point));
  return Pin{.part = pin.part}.toPicture(square);
}

void Projector::setOutput(Output output) {
  if (output.warp != output_.warp) mesh_.reset();
  const auto masking = [](const Output& it) { return std::tie(it.masks, it.feather, it.gamma); };
  if (masking(output) != masking(output_)) mask_.reset();
  output_ = std::move(output);
}

void Projector::makeMesh() {
  const Warp& warp = output_.warp;
  const std::vector<double> across = meshLines(warp.rows.empty() ? 0 : warp.rows[0].size());
  const std::vector<double> up = meshLines(warp.rows.size());
  std::vector<glm::vec4> vertices;
  vertices.reserve(across.size() * up.size());
  for (const double y : up) {
    for (const double x : across) vertices.emplace_back(glm::dvec2(x, y), warp.shift({x, y}));
  }
  mesh_ = std::make_unique<gl::Texture>(across.size(), up.size(), gl::Format::named("rgba32f"));
  mesh_->write(vertices.data());
}

void Projector::drawMasks(gl::Rect all) {
  mask_ = std::make_unique<gl::Texture>(all.width, all.height, gl::Format::named("r8"));
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "output/mask.frag"});
  picture::Pass pass(*mask_, picture::View::of(*mask_), picture::Color{1, 1, 1, 1});
  const glm::dvec2 size(all.width, all.height);
  const double softness = std::max(output_.feather * all.height, 1.0);
  for (const auto& mask : output_.masks) {
    std::vector<glm::vec2> points;
    glm::dvec2 low = size;
    glm::dvec2 high(0);
    for (const glm::dvec2 point : mask) {
      points.emplace_back(point * size);
      low = glm::min(low, point * size - softness);
      high = glm::max(high, point * size + softness + 1.0);
    }
    const glm::ivec2 from = glm::max(low, 0.0);
    const glm::ivec2 extent = glm::ivec2(glm::min(high, size)) - from;
    if (extent.x < 1 || extent.y < 1) continue;
    pass.cover({from.x, from.y, extent.x, extent.y}, gl::Blend::Multiply, {}, [&] {
      program.use();
      glUniform2f(0, static_cast<float>(softness), static_cast<float>(1 / output_.gamma));
      glUniform1i(1, static_cast<GLint>(points.size()));
      glUniform2fv(2, static_cast<GLsizei>(points.size()), glm::value_ptr(points[0]));
    });
  }
  pass.settle();
}

void Projector::draw(picture::Pass& pass, gl::Texture& picture) {
  const gl::Rect all = pass.target().whole();
  const bool masked = !output_.masks.empty();
  const bool blended = std::ranges::max(output_.blend) > 0;
  if (!mesh_) makeMesh();
  // Stills and previews are smaller than the monitor, and share its mask.
  if (masked && (!mask_ || mask_->width() < all.width || mask_->height() < all.height))
    drawMasks(all);
  std::string defines = masked ? "#define MASKED\n" : "";
  if (blended) defines += "#define BLENDED\n";
  if (output_.testCard) defines += "#define OUTLINED\n";
  const gl::Program& program =
      gl::Program::shipped({"output/projector.vert", "output/projector.frag"}, defines);

  picture.use(Access::Read);
  picture.bind(0);
  mesh_->bind(1);
  if (masked) mask_->bind(2);
  pass.useFlat(gl::Blend::Add);
  program.use();
  placePin(output_.pin, all);
  glUniformMatrix3fv(2, 1, GL_FALSE, glm::value_ptr(glm::mat3(output_.pin.fromSquare())));
  if (blended) {
    glUniform4fv(3, 1, glm::value_ptr(glm::vec4(glm::make_vec4(output_.blend.data()))));
    glUniform1f(4, static_cast<float>(1 / output_.gamma));
  }
  if (masked) glUniform2f(5, static_cast<float>(all.width), static_cast<float>(all.height));
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * mesh_->width(), mesh_->height() - 1);
  pass.forgetState();
}

void drawTestCard(gl::Texture& target) {
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "output/test_card.frag"});
  picture::Pass pass(target);
  pass.cover(target.whole(), gl::Blend::None, {}, [&] {
    program.use();
    glUniform2f(0, static_cast<float>(target.width()), static_cast<float>(target.height()));
  });
}

}  // namespace afield::show
