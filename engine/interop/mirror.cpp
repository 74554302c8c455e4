#include "interop/mirror.h"

#include <fmt/core.h>

#include "cl/image.h"
#include "interop/pixels.h"

namespace afield::interop {
namespace {

// What differs between a texture and a buffer.

gl::Rect extentOf(const gl::Texture& texture) {
  return texture.whole();
}
gl::Rect extentOf(const gl::Buffer&) {
  return {};
}
size_t bytesOf(const gl::Texture& texture) {
  return texture.bytes();
}
size_t bytesOf(const gl::Buffer& buffer) {
  return buffer.size();
}

std::shared_ptr<cl::Allocation> twinOf(const gl::Texture& texture, const cl::ContextPtr& context) {
  return cl::Image::make(context, texture.width(), texture.height(), 0,
                         cl::ImageFormat::named(texture.format().name));
}

std::shared_ptr<cl::Allocation> twinOf(const gl::Buffer& buffer, const cl::ContextPtr& context) {
  if (buffer.size() == 0) throw ArgumentError("the mesh has no vertices for a kernel to work on");
  auto memory = cl::Memory::make(context, buffer.size());
  memory->contents = {cl::Type::of(cl::Scalar::Float), 4, {buffer.size() / 16, 4}};
  return memory;
}

std::unique_ptr<SharedImage> shareWhole(gl::Texture& texture, Bridge& bridge) {
  return bridge.share(texture);
}
std::unique_ptr<SharedImage> shareWhole(gl::Buffer&, Bridge&) {
  return nullptr;
}

void unpack(Staging& staging, gl::Texture& texture, gl::Rect rect) {
  unpackPixels(staging, texture, rect);
}

void unpack(Staging& staging, gl::Buffer& buffer, gl::Rect) {
  staging.inGl([&](GLuint staged) {
    glCopyNamedBufferSubData(staged, buffer.name(), 0, 0, static_cast<GLsizeiptr>(buffer.size()));
  });
}

void pack(Staging& staging, gl::Texture& texture) {
  packPixels(staging, texture, texture.whole());
}

void pack(Staging& staging, gl::Buffer& buffer) {
  staging.inGl([&](GLuint staged) {
    glCopyNamedBufferSubData(buffer.name(), staged, 0, 0, static_cast<GLsizeiptr>(buffer.size()));
  });
}

/// OpenCL's side of a GL object, which owns it.
template <class Object>
class Mirror {
 public:
  Mirror(Object& object, Bridge& bridge) : object_(object), bridge_(bridge) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { dropTwin(); }

  static Mirror& of(Object& object, Bridge& bridge) {
    if (!object.mirror) {
      auto mirror = std::make_shared<Mirror>(object, bridge);
      object.beforeUse = [self = mirror.get()](Access access) { self->beforeGl(access); };
      object.mirror = std::move(mirror);
    }
    return *static_cast<Mirror*>(object.mirror.get());
  }

  cl::Allocation& twin() {
    follow();
    if (!twin_) {
      shared_ = shareWhole(object_, bridge_);
      twin_ = shared_ ? shared_->image() : twinOf(object_, bridge_.context());
      twin_->beforeUse = [this](Access access) { beforeCl(access); };
    }
    return *twin_;
  }

  /// Starts to copy `source` into part of the object. GL waits for it only when it needs it.
  void receive(cl::Allocation& source, size_t bytes, gl::Rect rect) {
    object_.use(rect == extentOf(object_) ? Access::Overwrite : Access::ReadWrite);
    stage(source, bytes, rect);
  }

  std::weak_ptr<cl::Resource> resource;

 private:
  enum class Newer : uint8_t { Neither, Gl, Cl };

  void dropTwin() {
    if (twin_) twin_->beforeUse = nullptr;
    twin_.reset();
    shared_.reset();
  }

  /// Starts afresh if the object has new storage.
  void follow() {
    if (std::exchange(generation_, object_.generation()) == generation_) return;
    dropTwin();
    arriving_.reset();
    newer_ = Newer::Gl;
  }

  void stage(cl::Allocation& source, size_t bytes, gl::Rect rect) {
    std::shared_ptr<Staging> staging = bridge_.lend(bytes);
    staging->fill(source, bytes);
    arriving_ = std::move(staging);
    arrivingAt_ = rect;
  }

  void beforeGl(Access access) {
    follow();
    if (shared_) shared_->beforeGl(arriving_ ? Access::ReadWrite : access);
    if (access == Access::Overwrite) {
      arriving_.reset();
    } else if (newer_ == Newer::Cl) {
      stage(*twin_, bytesOf(object_), extentOf(object_));
      newer_ = Newer::Neither;
    }
    if (arriving_) unpack(*std::exchange(arriving_, nullptr), object_, arrivingAt_);
    if (access != Access::Read) newer_ = Newer::Gl;
  }

  void beforeCl(Access access) {
    // Someone may still hold the twin of storage that has been replaced.
    if (generation_ != object_.generation()) return;
    if (shared_) return beforeClShared(access);
    if (access == Access::Overwrite) {
      arriving_.reset();
    } else if (newer_ == Newer::Gl) {
      const size_t bytes = bytesOf(object_);
      if (arriving_ && arrivingAt_ == extentOf(object_)) {
        arriving_->drain(*twin_, bytes);
      } else {
        object_.use(Access::Read);
        const std::shared_ptr<Staging> staging = bridge_.lend(bytes);
        pack(*staging, object_);
        staging->drain(*twin_, bytes);
      }
      newer_ = Newer::Neither;
    }
    if (access == Access::Read) return;
    arriving_.reset();
    newer_ = Newer::Cl;
    object_.noteWrite();
  }

  void beforeClShared(Access access) {
    if (access == Access::Overwrite) arriving_.reset();
    if (arriving_) beforeGl(Access::Read);
    shared_->beforeCl(access);
    if (access != Access::Read) object_.noteWrite();
  }

  Object& object_;
  Bridge& bridge_;
  uint64_t generation_ = object_.generation();
  Newer newer_ = Newer::Gl;
  std::shared_ptr<cl::Allocation> twin_;
  std::unique_ptr<SharedImage> shared_;  ///< if so, its image is the twin, and `newer_` is idle
  std::shared_ptr<Staging> arriving_;    ///< on its way into the object, and part of GL's copy
  gl::Rect arrivingAt_;
};

template <class Object>
class SharedResource final : public cl::Resource {
 public:
  SharedResource(std::shared_ptr<Object> object, Mirror<Object>& mirror)
      : object_(std::move(object)), mirror_(mirror) {}

  static std::shared_ptr<cl::Resource> of(const std::shared_ptr<Object>& object, Bridge& bridge) {
    auto& mirror = Mirror<Object>::of(*object, bridge);
    std::shared_ptr<cl::Resource> resource = mirror.resource.lock();
    if (!resource) mirror.resource = resource = std::make_shared<SharedResource>(object, mirror);
    return resource;
  }

  cl::Allocation& use(Access access) override {
    if (access == Access::Read) object_->refresh();
    return mirror_.twin().use(access);
  }
  cl::Allocation& peek() override { return mirror_.twin(); }
  uint64_t version() override {
    object_->refresh();
    return object_->version();
  }

 private:
  std::shared_ptr<Object> object_;
  Mirror<Object>& mirror_;
};

/// The bytes that the rectangle's pixels take.
size_t checkCopy(const cl::Allocation& memory, const gl::Texture& texture, gl::Rect rect,
                 const Bridge& bridge) {
  if (memory.isImage()) throw ArgumentError("the copy needs a buffer, and this is an image");
  if (memory.context() != bridge.context()) {
    throw ArgumentError(
        "the buffer is another OpenCL context's: textures work with the default one");
  }
  texture.checkRect(rect);
  const size_t bytes = texture.format().pixelBytes() * rect.width * rect.height;
  if (memory.size() < bytes) {
    throw ArgumentError(fmt::format("the buffer has {} bytes, and {}x{} pixels of {} take {}",
                                    memory.size(), rect.width, rect.height, texture.format().name,
                                    bytes));
  }
  return bytes;
}

}  // namespace

std::shared_ptr<cl::Resource> resourceOf(const std::shared_ptr<gl::Texture>& texture,
                                         Bridge& bridge) {
  return SharedResource<gl::Texture>::of(texture, bridge);
}

std::shared_ptr<cl::Resource> resourceOf(const std::shared_ptr<gl::Buffer>& buffer,
                                         Bridge& bridge) {
  return SharedResource<gl::Buffer>::of(buffer, bridge);
}

void copyBufferToTexture(cl::Resource& memory, gl::Texture& texture, gl::Rect rect,
                         Bridge& bridge) {
  const size_t bytes = checkCopy(memory.peek(), texture, rect, bridge);
  if (bytes == 0) return;
  // By a staging buffer even if the texture is shared: NVIDIA's OpenCL takes five times as long to
  // copy a buffer to an image.
  Mirror<gl::Texture>::of(texture, bridge).receive(memory.use(Access::Read), bytes, rect);
}

void copyImageToTexture(cl::Image& image, gl::Texture& texture, Bridge& bridge) {
  Mirror<gl::Texture>::of(texture, bridge)
      .receive(image.use(Access::Read), texture.bytes(), texture.whole());
}

void copyTextureToBuffer(gl::Texture& texture, cl::Resource& memory, gl::Rect rect,
                         Bridge& bridge) {
  const size_t bytes = checkCopy(memory.peek(), texture, rect, bridge);
  if (bytes == 0) return;
  cl::Allocation& target = memory.use(Access::ReadWrite);
  texture.use(Access::Read);
  const std::shared_ptr<Staging> staging = bridge.lend(bytes);
  packPixels(*staging, texture, rect);
  staging->drain(target, bytes);
}

}  // namespace afield::interop
