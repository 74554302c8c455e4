#include "interop/shared_image.h"

#include <algorithm>

namespace afield::interop {

void SharedImage::beforeCl(Access access) {
  cl::Queue& queue = image_->context()->queue();
  if (conflict(byGl_, access)) {
    followGl(queue);
    byGl_ = Use::None;
  }
  if (byCl_ == Use::None) acquire(queue);
  byCl_ = std::max(byCl_, useOf(access));
}

void SharedImage::beforeGl(Access access) {
  if (conflict(byCl_, access)) {
    cl::Queue& queue = image_->context()->queue();
    image_->orderOn(queue, Access::ReadWrite);
    byCl_ = Use::None;
    // The host waits, and not the device: a kernel that faults would leave OpenGL waiting for ever.
    release(queue).wait();
  }
  byGl_ = std::max(byGl_, useOf(access));
}

}  // namespace afield::interop
