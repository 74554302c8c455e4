// A texture whose storage is also an OpenCL image, so that a kernel writes straight into it and
// nothing is copied. This keeps the two APIs in order, and a route says how each waits for the
// other.
#pragma once

#include "cl/image.h"
#include "gl/texture.h"

namespace afield::interop {

class SharedImage {
 public:
  SharedImage(const SharedImage&) = delete;
  SharedImage& operator=(const SharedImage&) = delete;
  virtual ~SharedImage() = default;

  const cl::Image::Ptr& image() const { return image_; }

  /// Call one before each use by its API. Two reads do not wait for each other.
  void beforeCl(Access access);
  void beforeGl(Access access);

 protected:
  /// Its texture counts as just written by OpenGL.
  explicit SharedImage(cl::Image::Ptr image) : image_(std::move(image)) {}

  /// Has the queue's next commands wait for OpenGL's so far.
  virtual void followGl(cl::Queue& queue) = 0;
  virtual void acquire(cl::Queue& queue) = 0;
  virtual cl::Event release(cl::Queue& queue) = 0;

 private:
  /// The most that an API has done since the other last waited for it.
  enum class Use : uint8_t { None, Read, Write };

  static Use useOf(Access access) { return access == Access::Read ? Use::Read : Use::Write; }
  static bool conflict(Use earlier, Access access) {
    return earlier == Use::Write || (earlier == Use::Read && access != Access::Read);
  }

  cl::Image::Ptr image_;
  Use byGl_ = Use::Write;
  Use byCl_ = Use::None;
};

}  // namespace afield::interop
