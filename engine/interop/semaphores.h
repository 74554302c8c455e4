// Makes an OpenCL queue wait for OpenGL on the device, so that the host can go on to the next frame
// while the last is still being drawn.
#pragma once

#include <CL/cl_ext.h>

#include <list>
#include <memory>

#include "cl/context.h"
#include "gl/handle.h"
#include "interop/vulkan.h"

namespace afield::interop {

/// A function of one of the device's extensions. Throws Error if its driver lacks it.
void* extensionFunction(const cl::Device& device, const char* name);

class Semaphores {
 public:
  Semaphores(cl::ContextPtr context, const Vulkan& vulkan);

  /// Has the queue's next commands follow OpenGL's so far, which used `texture`. Where a driver has
  /// no semaphores, or too many are in use, the host waits instead.
  void followGl(cl::Queue& queue, GLuint texture);

 private:
  class Semaphore {
   public:
    Semaphore(const cl::Context& context, const Vulkan& vulkan);
    Semaphore(const Semaphore&) = delete;
    Semaphore& operator=(const Semaphore&) = delete;
    ~Semaphore();

    /// It must not be signalled again until OpenCL has seen the last signal.
    bool idle() const { return seen_.done(); }
    void pass(cl::Queue& queue, GLuint texture);

   private:
    decltype(&clEnqueueWaitSemaphoresKHR) wait_;
    decltype(&clReleaseSemaphoreKHR) release_;
    cl_semaphore_khr inCl_ = nullptr;
    GLuint inGl_ = 0;
    cl::Event seen_;
  };

  /// Null if there is none to be had.
  Semaphore* take();

  cl::ContextPtr context_;
  const Vulkan* vulkan_;
  size_t most_;
  std::list<Semaphore> all_;  ///< the least recently used first
};

}  // namespace afield::interop
