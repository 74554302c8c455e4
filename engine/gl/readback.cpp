#include "gl/readback.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/error.h"
#include "core/host.h"
#include "gl/context.h"
#include "gl/fence.h"
#include "gl/program.h"

namespace afield::gl {

/// Host memory that the device writes into.
struct Readback::Store {
  explicit Store(size_t size) : buffer(create<Kind::Buffer>(glCreateBuffers)), bytes(size) {
    constexpr GLbitfield kAccess = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    const auto length = static_cast<GLsizeiptr>(bytes);
    glNamedBufferStorage(buffer.get(), length, nullptr, kAccess | GL_CLIENT_STORAGE_BIT);
    checkMemory("a copy of the picture");
    data = static_cast<const std::byte*>(glMapNamedBufferRange(buffer.get(), 0, length, kAccess));
  }

  Handle<Kind::Buffer> buffer;
  size_t bytes;
  const std::byte* data;
  Fence fence;
};

namespace {

constexpr size_t kSpareStores = 3;

std::vector<std::unique_ptr<Readback::Store>>& spareStores() {
  static auto* stores = new std::vector<std::unique_ptr<Readback::Store>>;
  return *stores;
}

std::unique_ptr<Readback::Store> takeStore(size_t bytes) {
  auto& spare = spareStores();
  const auto found = std::find_if(spare.begin(), spare.end(),
                                  [&](const auto& store) { return store->bytes == bytes; });
  if (found == spare.end()) return std::make_unique<Readback::Store>(bytes);
  auto store = std::move(*found);
  spare.erase(found);
  return store;
}

}  // namespace

Readback::Readback(Texture& texture, bool floats)
    : width_(texture.width()), height_(texture.height()), floats_(floats) {
  ensureContext();
  if (bytes() > Texture::kMaxBytes) throw ArgumentError("a read passes the limit of 2 GiB");
  store_ = takeStore(bytes());
  restart(texture);
}

void Readback::restart(Texture& texture) {
  if (texture.whole() != Rect{0, 0, width_, height_}) throw Error("a read has changed its size");
  flipped_ = prefersCompute();
  if (flipped_) {
    const Program& program = Program::shipped({"scene/read.comp"}, floats_ ? "#define FLOATS" : "");
    texture.bind(0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, store_->buffer.get());
    program.dispatch(width_, height_);
  } else {
    texture.use(Access::Read);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, store_->buffer.get());
    glGetTextureImage(texture.name(), 0, GL_RGBA, floats_ ? GL_FLOAT : GL_UNSIGNED_BYTE,
                      static_cast<GLsizei>(bytes()), nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  }
  store_->fence.place();
  glFlush();
}

Readback::~Readback() {
  if (!onMainThread()) return;
  auto& spare = spareStores();
  if (spare.size() == kSpareStores) spare.erase(spare.begin());
  spare.push_back(std::move(store_));
}

void Readback::finish(void* pixels) {
  ensureContext();
  store_->fence.wait();
  const Waiting waiting;
  copyTo(pixels);
}

bool Readback::arrived() {
  return store_->fence.done();
}

void Readback::copyTo(void* pixels) const {
  const size_t row = bytes() / height_;
  for (int y = 0; y < height_; ++y) {
    std::memcpy(static_cast<std::byte*>(pixels) + row * y,
                store_->data + row * (flipped_ ? y : height_ - 1 - y), row);
  }
}

}  // namespace afield::gl
