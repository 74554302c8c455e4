// Images of whole numbers that a shader writes at any place, as Bonzomatic's computeTex. Each frame
// has a set that starts at zero, and can read the last frame's.
#pragma once

#include <string>
#include <vector>

#include "gl/program.h"
#include "picture/picture.h"

namespace afield::effects {

class Counters {
 public:
  /// The names of two uniforms, each a uimage2D or an array of them.
  Counters(std::string present, std::string past) : names_{std::move(present), std::move(past)} {}

  /// Finds those that the program uses. Throws Error if they are more than the device can bind.
  void find(const gl::Program& program);
  /// Moves on a frame, at this size.
  void advance(picture::Size size);
  /// The program must be in use. Call release() after drawing.
  void bind(const gl::Program& program) const;
  void release() const;

 private:
  struct Side {
    int count = 0;
    std::vector<picture::TexturePtr> images;
  };

  std::array<std::string, 2> names_;
  std::array<Side, 2> sides_;
};

}  // namespace afield::effects
