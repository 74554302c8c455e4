// A two-dimensional texture. Row 0 is the bottom of the picture.
#pragma once

#include <array>

#include "gl/format.h"
#include "gl/handle.h"
#include "gl/shared.h"

namespace afield::gl {

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

class Texture : public Shared {
 public:
  static constexpr size_t kMaxBytes = (size_t{1} << 31) - 1;
  static constexpr int kUnits = 32;

  /// Zeroed. Throws ArgumentError for a size of zero, or one beyond the device.
  Texture(int width, int height, const Format& format, Filter filter = Filter::Linear,
          Wrap wrap = Wrap::Clamp);
  ~Texture() { dropMirror(); }

  static void checkSize(int width, int height, const Format& format);

  /// A GL_TEXTURE_2D with immutable storage.
  GLuint name() const { return handle_.get(); }
  int width() const { return width_; }
  int height() const { return height_; }
  Rect whole() const { return {0, 0, width_, height_}; }
  const Format& format() const { return *format_; }
  size_t bytes() const { return size_t{1} * width_ * height_ * format_->pixelBytes(); }

  Filter filter() const { return filter_; }
  Wrap wrap() const { return wrap_; }
  void setFilter(Filter filter);
  void setWrap(Wrap wrap);

  /// A new size or format zeroes it.
  void resize(int width, int height) { reallocate(width, height, *format_); }
  void reallocate(int width, int height, const Format& format);
  /// Takes a new size, and stretches the picture to it.
  void stretch(int width, int height);
  /// Draws all of another over this one.
  void stretchFrom(Texture& source);
  void clear(const std::array<float, 4>& color = {});
  /// From one of the same size and format.
  void copyFrom(Texture& source);
  /// Takes other storage of its size and format, with one level, and keeps its pixels.
  void moveInto(Handle<Kind::Texture> storage);
  /// Throws ArgumentError unless the rectangle lies inside.
  void checkRect(Rect rect) const;

  /// Packed rows of `channels` values of `type`, which GL converts. Throws ArgumentError for a
  /// rectangle that does not lie inside.
  void write(const void* pixels, GLenum type, int channels, Rect rect);
  void write(const void* pixels) { write(pixels, format_->type, format_->channels, whole()); }
  void read(void* pixels, GLenum type, int channels, Rect rect);
  void read(void* pixels) { read(pixels, format_->type, format_->channels, whole()); }

  /// Readies it for sampling and binds it: for a sampler2D, or a copy for a sampler2DRect.
  void bind(int unit, bool rectangle = false);
  /// Makes its mipmaps now, more exactly than bind() would. Its filter must be Mipmap.
  void makeExactMipmaps();
  /// For a compute shader's image2D.
  void bindImage(int unit, Access access);

  /// Whether the canvas keeps it at its own size, or at that of the region being drawn.
  bool followsCanvas = false;
  bool followsRegion = false;
  /// Whether its colours are multiplied by their alpha, as those of a scene are.
  bool premultiplied = false;
  /// Where it is found when attached to a node.
  int unit = 0;

 private:
  /// Replaces the storage, and returns the old.
  Handle<Kind::Texture> allocate(int width, int height, const Format& format);
  void applySampling();
  /// Whether something derived from the pixels must be made again. It then counts as made.
  bool stale(uint64_t& madeAt) const;

  Handle<Kind::Texture> handle_;
  Handle<Kind::Texture> rectangle_;
  int width_ = 0;
  int height_ = 0;
  const Format* format_;
  Filter filter_;
  Wrap wrap_;
  uint64_t mipmapsAt_ = 0;
  uint64_t rectangleAt_ = 0;
};

}  // namespace afield::gl
