// The two routes that pass through the host's memory, and so need nothing special of either driver.
#include <vector>

#include "cl/image.h"
#include "core/error.h"
#include "gl/context.h"
#include "interop/route.h"

namespace afield::interop {
namespace {

uint64_t copiesThroughHost = 0;

/// OpenCL reads and writes the bytes at `host_`.
class HostStaging : public Staging {
 public:
  bool onHost() const override { return true; }

 protected:
  using Staging::Staging;

  cl::Event enqueueFill(cl::Queue& queue, cl::Allocation& source, size_t bytes) override {
    return copy(clEnqueueReadBuffer, clEnqueueReadImage, queue, source, bytes);
  }
  cl::Event enqueueDrain(cl::Queue& queue, cl::Allocation& target, size_t bytes) override {
    return copy(clEnqueueWriteBuffer, clEnqueueWriteImage, queue, target, bytes);
  }

  void* host_ = nullptr;

 private:
  template <class ForBuffer, class ForImage>
  cl::Event copy(ForBuffer forBuffer, ForImage forImage, cl::Queue& queue, cl::Allocation& other,
                 size_t bytes) {
    ++copiesThroughHost;
    cl::Event done;
    cl_int status = CL_SUCCESS;
    if (other.isImage()) {
      const cl::Area all = static_cast<cl::Image&>(other).whole();
      status = forImage(queue.get(), other.get(), CL_FALSE, all.origin.data(), all.size.data(), 0,
                        0, host_, 0, nullptr, done.out());
    } else {
      status =
          forBuffer(queue.get(), other.get(), CL_FALSE, 0, bytes, host_, 0, nullptr, done.out());
    }
    cl::check(status, "copy to or from OpenGL's memory");
    return done;
  }
};

class MappedStaging final : public HostStaging {
 public:
  explicit MappedStaging(size_t bytes) : HostStaging(bytes) {
    constexpr GLbitfield kAccess =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glNamedBufferStorage(buffer_.get(), static_cast<GLsizeiptr>(bytes), nullptr, kAccess);
    gl::checkMemory("a buffer to share");
    host_ = glMapNamedBufferRange(buffer_.get(), 0, static_cast<GLsizeiptr>(bytes), kAccess);
    if (host_ == nullptr) throw Error("OpenGL could not map a buffer");
  }
  ~MappedStaging() override { awaitCl(); }
};

class CopiedStaging final : public HostStaging {
 public:
  explicit CopiedStaging(size_t bytes) : HostStaging(bytes), bytes_(bytes) {
    glNamedBufferData(buffer_.get(), static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_COPY);
    gl::checkMemory("a buffer to share");
    host_ = bytes_.data();
  }
  ~CopiedStaging() override { awaitCl(); }

 private:
  cl::Event enqueueFill(cl::Queue& queue, cl::Allocation& source, size_t bytes) override {
    unsent_ = bytes;
    return HostStaging::enqueueFill(queue, source, bytes);
  }
  void prepareForGl() override {
    if (unsent_ == 0) return;
    glNamedBufferSubData(buffer_.get(), 0, static_cast<GLsizeiptr>(unsent_), host_);
    unsent_ = 0;
  }
  cl::Event enqueueDrain(cl::Queue& queue, cl::Allocation& target, size_t bytes) override {
    inGl([&](GLuint buffer) {
      glGetNamedBufferSubData(buffer, 0, static_cast<GLsizeiptr>(bytes), host_);
    });
    return HostStaging::enqueueDrain(queue, target, bytes);
  }

  std::vector<std::byte> bytes_;
  size_t unsent_ = 0;  ///< how many of them OpenGL's buffer does not have yet
};

template <class Kind>
OpenRoute openHostRoute(const cl::ContextPtr& /*context*/) {
  return {[](size_t bytes) { return std::make_shared<Kind>(bytes); }};
}

}  // namespace

Route mappedRoute() {
  return {"mapped", openHostRoute<MappedStaging>};
}

Route copiedRoute() {
  return {"copied", openHostRoute<CopiedStaging>};
}

uint64_t hostCopies() {
  return copiesThroughHost;
}

}  // namespace afield::interop
