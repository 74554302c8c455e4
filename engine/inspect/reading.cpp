#include "inspect/reading.h"

#include <algorithm>

#include "picture/pass.h"
#include "picture/pixels.h"
#include "picture/places.h"
#include "picture/pool.h"
#include "picture/step.h"

namespace afield::inspect {
namespace {

int dividedUp(int number, int divisor) {
  return (number + divisor - 1) / divisor;
}

}  // namespace

Grid Sight::gridOver(picture::Size whole) const {
  const int across = std::clamp(room.width, 1, std::min(kLargestSide, whole.width));
  const int up = std::clamp(room.height, 1, std::min(kLargestSide, whole.height));
  if (centre) {
    const auto start = [](int middle, int span, int length) {
      return std::clamp(std::clamp(middle, 0, length) - span / 2, 0, length - span);
    };
    return {whole,
            start(centre->first, across, whole.width),
            start(centre->second, up, whole.height),
            1,
            across,
            up};
  }
  const int stride = std::max(dividedUp(whole.width, across), dividedUp(whole.height, up));
  return {whole, 0, 0, stride, dividedUp(whole.width, stride), dividedUp(whole.height, stride)};
}

std::vector<float> pick(gl::Texture& texture, const Grid& grid) {
  const picture::TexturePtr picked = picture::takeTexture({grid.columns, grid.rows});
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "probe/pick.frag"});
  const std::array textures{picture::Sampled{&texture}};
  picture::Pass(*picked).cover(picked->whole(), gl::Blend::None, textures, [&] {
    program.use();
    glUniform3i(0, grid.x, grid.y, grid.stride);
  });
  std::vector<float> numbers(4 * grid.count());
  picked->read(numbers.data(), GL_FLOAT, 4, picked->whole());
  return numbers;
}

Reading probePicture(picture::Picture& picture, const Sight& sight) {
  const picture::LookingOn lookingOn;
  picture.build();
  Reading reading(sight.gridOver(picture::sizeOrCanvas(picture)));
  const picture::TexturePtr texture = picture::textureAt(picture, reading.grid.whole);
  std::vector<float> colors = pick(*texture, reading.grid);
  if (texture->premultiplied) picture::straighten(colors);
  for (size_t i = 0; i < reading.grid.count(); ++i) {
    std::copy_n(&colors[4 * i], 4, &reading.cells[Reading::kCell * i]);
    reading.cells[Reading::kCell * i + 4] = 1;
  }
  reading.type = "picture";
  reading.width = 4;
  return reading;
}

picture::Size draftSize() {
  constexpr int kLongestSide = 256;
  const auto [width, height] = picture::canvasSize();
  const int coarseness = dividedUp(std::max(width, height), kLongestSide);
  return {dividedUp(width, coarseness), dividedUp(height, coarseness)};
}

}  // namespace afield::inspect
