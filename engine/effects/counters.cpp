#include "effects/counters.h"

#include <fmt/core.h>

#include "gl/linked.h"

namespace afield::effects {

void Counters::find(const gl::Program& program) {
  constexpr int kImageUnits = 8;  // which OpenGL 4.5 promises
  for (const gl::Program::Variable& uniform : program.uniforms()) {
    for (size_t i = 0; i < sides_.size(); ++i) {
      if (uniform.name == names_[i] && uniform.type == GL_UNSIGNED_INT_IMAGE_2D)
        sides_[i] = {uniform.count};
    }
  }
  if (sides_[0].count + sides_[1].count > kImageUnits) {
    throw Error(fmt::format("{} and {} can have {} images between them", names_[0], names_[1],
                            kImageUnits));
  }
}

void Counters::advance(picture::Size size) {
  std::swap(sides_[0].images, sides_[1].images);
  for (Side& side : sides_) {
    side.images.resize(std::max(sides_[0].count, sides_[1].count));
    for (picture::TexturePtr& image : side.images) {
      // A shader may read and write 32 bits of float as 32 bits of a whole number.
      if (!image) image = std::make_shared<gl::Texture>(1, 1, gl::Format::named("r32f"));
      image->resize(size.width, size.height);
    }
  }
  for (const picture::TexturePtr& image : sides_[0].images) image->clear();
}

void Counters::bind(const gl::Program& program) const {
  int unit = 0;
  for (size_t which = 0; which < sides_.size(); ++which) {
    const Side& side = sides_[which];
    gl::setUnits(program.location(names_[which]), unit, side.count);
    for (int i = 0; i < side.count; ++i, ++unit)
      glBindImageTexture(unit, side.images[i]->name(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
  }
}

void Counters::release() const {
  const int count = sides_[0].count + sides_[1].count;
  if (count == 0) return;
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
  glBindImageTextures(0, count, nullptr);
}

}  // namespace afield::effects
