// Brings a texture's pixels to the host without waiting for the device until they are asked for.
#pragma once

#include <memory>

#include "gl/texture.h"

namespace afield::gl {

class Readback {
 public:
  /// Starts to read it as RGBA, in floats or else in bytes.
  Readback(Texture& texture, bool floats);
  Readback(const Readback&) = delete;
  Readback& operator=(const Readback&) = delete;
  ~Readback();

  int width() const { return width_; }
  int height() const { return height_; }
  bool floats() const { return floats_; }
  size_t bytes() const { return size_t{floats_ ? 16U : 4U} * width_ * height_; }

  /// Waits, and copies the pixels out with the top row first.
  void finish(void* pixels);

  /// Reads a texture of the same size into the same memory.
  void restart(Texture& texture);
  bool arrived();
  /// As finish(), once they have arrived. Any thread may call it.
  void copyTo(void* pixels) const;

  struct Store;

 private:
  int width_;
  int height_;
  bool floats_;
  bool flipped_ = false;
  std::unique_ptr<Store> store_;
};

}  // namespace afield::gl
