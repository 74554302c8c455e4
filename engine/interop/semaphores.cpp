#include "interop/semaphores.h"

#include <array>

#include "core/error.h"
#include "gl/context.h"
#include "platform/files.h"

#define AFIELD_CL_EXTENSION(device, name) \
  reinterpret_cast<decltype(&(name))>(extensionFunction(device, #name))

namespace afield::interop {
namespace {

constexpr size_t kMostSemaphores = 16;

}  // namespace

void* extensionFunction(const cl::Device& device, const char* name) {
  void* found = clGetExtensionFunctionAddressForPlatform(device.platform->id, name);
  if (found == nullptr) throw Error(std::string("the OpenCL driver has no ") + name);
  return found;
}

Semaphores::Semaphore::Semaphore(const cl::Context& context, const Vulkan& vulkan)
    : wait_(AFIELD_CL_EXTENSION(context.device(), clEnqueueWaitSemaphoresKHR)),
      release_(AFIELD_CL_EXTENSION(context.device(), clReleaseSemaphoreKHR)) {
  const auto create = AFIELD_CL_EXTENSION(context.device(), clCreateSemaphoreWithPropertiesKHR);
  const std::array<int, 2> descriptors = vulkan.exportSemaphore();
  const std::array<cl_semaphore_properties_khr, 5> properties{
      CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
      static_cast<cl_semaphore_properties_khr>(descriptors[0]), 0};
  cl_int status = CL_SUCCESS;
  inCl_ = create(context.get(), properties.data(), &status);
  if (status != CL_SUCCESS) {
    for (const int descriptor : descriptors) platform::closeDescriptor(descriptor);
  }
  cl::check(status, "import Vulkan's semaphore");
  gl::checkMemory("a semaphore");
  glGenSemaphoresEXT(1, &inGl_);
  glImportSemaphoreFdEXT(inGl_, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptors[1]);
  if (glGetError() == GL_NO_ERROR) return;
  release_(inCl_);
  glDeleteSemaphoresEXT(1, &inGl_);
  throw Error("OpenGL could not import Vulkan's semaphore");
}

Semaphores::Semaphore::~Semaphore() {
  if (cl_event event = seen_.get()) clWaitForEvents(1, &event);
  release_(inCl_);
  if (gl::onMainThread()) glDeleteSemaphoresEXT(1, &inGl_);
}

void Semaphores::Semaphore::pass(cl::Queue& queue, GLuint texture) {
  const GLenum layout = GL_LAYOUT_GENERAL_EXT;
  glSignalSemaphoreEXT(inGl_, 0, nullptr, 1, &texture, &layout);
  glFlush();
  seen_ = {};
  cl::check(wait_(queue.get(), 1, &inCl_, nullptr, 0, nullptr, seen_.out()), "wait for OpenGL");
}

Semaphores::Semaphores(cl::ContextPtr context, const Vulkan& vulkan)
    : context_(std::move(context)),
      vulkan_(&vulkan),
      most_(vulkan_->hasSemaphores() && GLAD_GL_EXT_semaphore_fd != 0 &&
                    context_->device().has("cl_khr_external_semaphore_opaque_fd")
                ? kMostSemaphores
                : 0) {}

Semaphores::Semaphore* Semaphores::take() {
  if (!all_.empty() && all_.front().idle()) {
    all_.splice(all_.end(), all_, all_.begin());
    return &all_.back();
  }
  try {
    if (all_.size() < most_) return &all_.emplace_back(*context_, *vulkan_);
  } catch (const Error&) {
    most_ = all_.size();
  }
  return nullptr;
}

void Semaphores::followGl(cl::Queue& queue, GLuint texture) {
  Semaphore* semaphore = take();
  semaphore != nullptr ? semaphore->pass(queue, texture) : gl::finish();
}

}  // namespace afield::interop
