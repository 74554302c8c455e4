#include "gl/texture.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/error.h"
#include "gl/context.h"
#include "gl/program.h"

namespace afield::gl {
namespace {

/// Between two textures of the model's size and format, bit for bit.
void copyPixels(GLuint from, GLuint to, const Texture& model) {
  const Format& format = model.format();
  if (!drawsSlowly() || format.isDepth() || &format == &Format::srgb()) {
    return glCopyImageSubData(from, GL_TEXTURE_2D, 0, 0, 0, 0, to, GL_TEXTURE_2D, 0, 0, 0, 0,
                              model.width(), model.height(), 1);
  }
  // As whole words, which a shader cannot round.
  constexpr std::array<std::pair<GLenum, const char*>, 5> kWords{{
      {GL_R8UI, "#define FORMAT r8ui"},
      {GL_R16UI, "#define FORMAT r16ui"},
      {GL_R32UI, "#define FORMAT r32ui"},
      {GL_RG32UI, "#define FORMAT rg32ui"},
      {GL_RGBA32UI, "#define FORMAT rgba32ui"},
  }};
  const auto [words, define] = kWords.at(std::countr_zero(format.pixelBytes()));
  glBindImageTexture(0, to, 0, GL_FALSE, 0, GL_WRITE_ONLY, words);
  glBindImageTexture(1, from, 0, GL_FALSE, 0, GL_READ_ONLY, words);
  GLint drawing = 0;
  glGetIntegerv(GL_CURRENT_PROGRAM, &drawing);  // a copy can come in the middle of a draw
  Program::shipped({"pass/copy.comp"}, define).dispatch(model.width(), model.height());
  glUseProgram(drawing);
}

void blit(GLuint from, Rect all, const Texture& to) {
  const auto source = create<Kind::Framebuffer>(glCreateFramebuffers);
  const auto target = create<Kind::Framebuffer>(glCreateFramebuffers);
  glNamedFramebufferTexture(source.get(), GL_COLOR_ATTACHMENT0, from, 0);
  glNamedFramebufferTexture(target.get(), GL_COLOR_ATTACHMENT0, to.name(), 0);
  glBlitNamedFramebuffer(source.get(), target.get(), 0, 0, all.width, all.height, 0, 0, to.width(),
                         to.height(), GL_COLOR_BUFFER_BIT,
                         to.filter() == Filter::Nearest ? GL_NEAREST : GL_LINEAR);
}

}  // namespace

Texture::Texture(int width, int height, const Format& format, Filter filter, Wrap wrap)
    : format_(&format), filter_(filter), wrap_(wrap) {
  allocate(width, height, format);
}

void Texture::checkSize(int width, int height, const Format& format) {
  if (width < 1 || height < 1 || std::max(width, height) > device().maxSize) {
    throw ArgumentError(fmt::format("a size of {}x{} is not possible: a side is from 1 to {} here",
                                    width, height, device().maxSize));
  }
  if (size_t{1} * width * height * format.pixelBytes() > kMaxBytes) {
    throw ArgumentError(
        fmt::format("a {}x{} {} texture passes the limit of 2 GiB", width, height, format.name));
  }
}

Handle<Kind::Texture> Texture::allocate(int width, int height, const Format& format) {
  checkSize(width, height, format);
  const auto side = static_cast<unsigned>(std::max(width, height));
  const int levels = filter_ == Filter::Mipmap ? static_cast<int>(std::bit_width(side)) : 1;
  auto made = create<Kind::Texture>(glCreateTextures, GL_TEXTURE_2D);
  glTextureStorage2D(made.get(), levels, format.internal, width, height);
  checkMemory(fmt::format("a {}x{} {} texture", width, height, format.name));
  glClearTexImage(made.get(), 0, format.layout(), format.type, nullptr);
  std::swap(handle_, made);
  rectangle_ = {};
  width_ = width;
  height_ = height;
  format_ = &format;
  ++generation_;
  noteWrite();
  applySampling();
  return made;
}

void Texture::applySampling() {
  setSampling(name(), filter_, wrap_, false);
  if (rectangle_) setSampling(rectangle_.get(), filter_, wrap_, true);
}

void Texture::setFilter(Filter filter) {
  ensureContext();
  const bool needsLevels = filter == Filter::Mipmap && filter_ != Filter::Mipmap;
  filter_ = filter;
  if (!needsLevels) return applySampling();
  use(Access::ReadWrite);
  const auto old = allocate(width_, height_, *format_);
  glCopyImageSubData(old.get(), GL_TEXTURE_2D, 0, 0, 0, 0, name(), GL_TEXTURE_2D, 0, 0, 0, 0,
                     width_, height_, 1);
}

void Texture::setWrap(Wrap wrap) {
  ensureContext();
  wrap_ = wrap;
  applySampling();
}

void Texture::reallocate(int width, int height, const Format& format) {
  if (width == width_ && height == height_ && &format == format_) return;
  checkSize(width, height, format);
  use(Access::Overwrite);
  allocate(width, height, format);
}

void Texture::stretch(int width, int height) {
  if (width == width_ && height == height_) return;
  checkSize(width, height, *format_);
  use(Access::ReadWrite);
  const Rect from = whole();
  const auto old = allocate(width, height, *format_);
  blit(old.get(), from, *this);
}

void Texture::stretchFrom(Texture& source) {
  source.use(Access::Read);
  use(Access::Overwrite);
  blit(source.name(), source.whole(), *this);
}

void Texture::clear(const std::array<float, 4>& color) {
  ensureContext();
  use(Access::Overwrite);
  glClearTexImage(name(), 0, GL_RGBA, GL_FLOAT, color.data());
}

void Texture::copyFrom(Texture& source) {
  ensureContext();
  if (&source == this) return;
  source.use(Access::Read);
  use(Access::Overwrite);
  copyPixels(source.name(), name(), *this);
}

void Texture::moveInto(Handle<Kind::Texture> storage) {
  const Handle<Kind::Texture> old = std::exchange(handle_, std::move(storage));
  applySampling();
  copyPixels(old.get(), name(), *this);
}

void Texture::checkRect(Rect rect) const {
  ensureContext();
  if (rect.x >= 0 && rect.y >= 0 && rect.width >= 0 && rect.height >= 0 &&
      rect.width <= width_ - rect.x && rect.height <= height_ - rect.y) {
    return;
  }
  throw ArgumentError(fmt::format("{}x{} pixels at ({}, {}) do not fit a texture of {}x{}",
                                  rect.width, rect.height, rect.x, rect.y, width_, height_));
}

void Texture::write(const void* pixels, GLenum type, int channels, Rect rect) {
  checkRect(rect);
  use(rect == whole() ? Access::Overwrite : Access::ReadWrite);
  const GLenum layout = format_->isDepth() ? GL_DEPTH_COMPONENT : Format::layoutOf(channels);
  glTextureSubImage2D(name(), 0, rect.x, rect.y, rect.width, rect.height, layout, type, pixels);
}

void Texture::read(void* pixels, GLenum type, int channels, Rect rect) {
  checkRect(rect);
  const size_t size = size_t{1} * rect.width * rect.height * channels * Format::bytesOf(type);
  if (size > kMaxBytes) throw ArgumentError("a read passes the limit of 2 GiB");
  use(Access::Read);
  glGetTextureSubImage(name(), 0, rect.x, rect.y, 0, rect.width, rect.height, 1,
                       Format::layoutOf(channels), type, static_cast<GLsizei>(size), pixels);
}

bool Texture::stale(uint64_t& madeAt) const {
  return std::exchange(madeAt, version()) != version();
}

void Texture::bind(int unit, bool rectangle) {
  use(Access::Read);
  if (!rectangle) {
    if (filter_ == Filter::Mipmap && stale(mipmapsAt_)) glGenerateTextureMipmap(name());
    return glBindTextureUnit(unit, name());
  }
  // A rectangle texture cannot be a view of a 2D one.
  if (!rectangle_) {
    rectangle_ = create<Kind::Texture>(glCreateTextures, GL_TEXTURE_RECTANGLE);
    glTextureStorage2D(rectangle_.get(), 1, format_->internal, width_, height_);
    applySampling();
  }
  if (stale(rectangleAt_)) {
    glCopyImageSubData(name(), GL_TEXTURE_2D, 0, 0, 0, 0, rectangle_.get(), GL_TEXTURE_RECTANGLE, 0,
                       0, 0, 0, width_, height_, 1);
  }
  glBindTextureUnit(unit, rectangle_.get());
}

void Texture::makeExactMipmaps() {
  mipmapsAt_ = version();
  const Program& program = Program::shipped({"pass/mipmap.comp"});
  bind(0);
  program.use();
  for (int level = 1; std::max(width_, height_) >> level > 0; ++level) {
    glBindImageTexture(0, name(), level, GL_FALSE, 0, GL_WRITE_ONLY, format_->internal);
    glUniform1i(0, level - 1);
    program.dispatch(std::max(width_ >> level, 1), std::max(height_ >> level, 1));
  }
}

void Texture::bindImage(int unit, Access access) {
  use(access);
  const GLenum mode = std::array<GLenum, 3>{GL_READ_ONLY, GL_READ_WRITE, GL_WRITE_ONLY}.at(
      static_cast<size_t>(access));
  glBindImageTexture(unit, name(), 0, GL_FALSE, 0, mode, format_->internal);
}

}  // namespace afield::gl
