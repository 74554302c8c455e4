// Bytes that both APIs can reach. Every copy between them passes through such a buffer, so a route
// need only say how one is made.
#pragma once

#include <memory>

#include "cl/resource.h"
#include "gl/fence.h"
#include "gl/handle.h"

namespace afield::interop {

class Staging {
 public:
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  virtual ~Staging() = default;

  size_t size() const { return size_; }
  /// Whether neither API is still at work on it.
  bool idle() { return clWork_.done() && glWork_.done(); }
  /// Whether its bytes lie in the host's memory.
  virtual bool onHost() const { return false; }

  /// Queue a copy of a whole image, or of a buffer's first bytes.
  void fill(cl::Allocation& source, size_t bytes);
  void drain(cl::Allocation& target, size_t bytes);

  /// Calls `work` with the GL buffer's name, once OpenCL is done with it.
  template <class Work>
  void inGl(const Work& work) {
    clWork_.wait();
    prepareForGl();
    work(buffer_.get());
    glWork_.place();
  }

 protected:
  explicit Staging(size_t size);

  virtual cl::Event enqueueFill(cl::Queue& queue, cl::Allocation& source, size_t bytes) = 0;
  virtual cl::Event enqueueDrain(cl::Queue& queue, cl::Allocation& target, size_t bytes) = 0;
  /// For one whose GL buffer does not have OpenCL's bytes by itself.
  virtual void prepareForGl() {}
  /// For destructors, so that no queued command outlives the memory.
  void awaitCl() noexcept;

  gl::Handle<gl::Kind::Buffer> buffer_;

 private:
  size_t size_;
  cl::Event clWork_;
  gl::Fence glWork_;
};

/// A call that takes memory from OpenGL, or hands it back.
using Handover = cl_int (*)(cl_command_queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                            cl_event*);

/// One that OpenCL sees as a buffer of its own, between two calls that hand it over.
class DeviceStaging : public Staging {
 protected:
  DeviceStaging(size_t size, Handover acquire, Handover release)
      : Staging(size), acquire_(acquire), release_(release) {}

  cl::MemHandle memory_;

 private:
  cl::Event enqueueFill(cl::Queue& queue, cl::Allocation& source, size_t bytes) override;
  cl::Event enqueueDrain(cl::Queue& queue, cl::Allocation& target, size_t bytes) override;
  template <class Copy>
  cl::Event whileAcquired(cl::Queue& queue, const Copy& copy);

  Handover acquire_;
  Handover release_;
};

}  // namespace afield::interop
