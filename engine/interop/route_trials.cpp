#include "interop/route_trials.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <limits>
#include <numeric>

#include "core/error.h"
#include "gl/context.h"
#include "interop/pixels.h"

namespace afield::interop {
namespace {

constexpr size_t kProofBytes = size_t{64} << 10;

/// With a queue of its own, so that a trial waits for none of the user's kernels.
cl::ContextPtr asideFrom(const cl::Context& context) {
  return std::make_shared<cl::Context>(context.get(), context.makeQueue(context.device()));
}

}  // namespace

void prove(const MakeStaging& make, const cl::Context& context) {
  const cl::ContextPtr aside = asideFrom(context);
  std::vector<uint8_t> sent(kProofBytes);
  std::iota(sent.begin(), sent.end(), 1);
  const std::shared_ptr<Staging> staging = make(kProofBytes);
  const auto roundTrip = [&](cl::Allocation& allocation, const auto& read) {
    staging->fill(allocation, kProofBytes);
    std::vector<uint8_t> seen(kProofBytes);
    staging->inGl([&](GLuint buffer) {
      glGetNamedBufferSubData(buffer, 0, kProofBytes, seen.data());
      glCopyNamedBufferSubData(buffer, buffer, 4, 0, 4);
    });
    if (seen != sent) throw Error("OpenGL did not see what OpenCL wrote");
    staging->drain(allocation, kProofBytes);
    std::copy_n(seen.begin() + 4, 4, seen.begin());
    if (read() != seen) throw Error("OpenCL did not see what OpenGL wrote");
  };

  const auto memory = cl::Memory::make(aside, sent);
  roundTrip(*memory, [&] { return memory->read<uint8_t>(); });
  // A driver may copy a buffer with the CPU and an image with the GPU, so either can fail alone.
  if (!aside->device().images) return;
  std::reverse(sent.begin(), sent.end());
  constexpr size_t kSide = 128;
  static_assert(kSide * kSide * 4 == kProofBytes);
  const auto image = cl::Image::make(aside, kSide, kSide, 0, {}, sent.data());
  roundTrip(*image, [&] {
    std::vector<uint8_t> pixels(kProofBytes);
    image->read(pixels.data(), image->whole());
    return pixels;
  });
}

double secondsToCross(const MakeStaging& make, const cl::Context& context) {
  constexpr int kTurns = 5;
  double least = std::numeric_limits<double>::infinity();
  try {
    gl::Texture texture(1920, 1080, gl::Format::named("rgba8"));
    const std::shared_ptr<Staging> staging = make(texture.bytes());
    const auto memory = cl::Memory::make(asideFrom(context), texture.bytes());
    for (int turn = 0; turn < kTurns; ++turn) {
      const auto began = std::chrono::steady_clock::now();
      staging->fill(*memory, texture.bytes());
      unpackPixels(*staging, texture, texture.whole());
      gl::finish();
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
      least = std::min(least, took.count());
    }
  } catch (const Error&) {
    return std::numeric_limits<double>::infinity();
  }
  return least;
}

bool sharesFaithfully(const ShareTexture& share, const gl::Format& format) {
  // Several of a device's tiles each way, and a part of one more.
  gl::Texture texture(150, 139, format);
  const std::unique_ptr<SharedImage> shared = share(texture);
  cl::Image& image = *shared->image();
  std::vector<uint8_t> sent(texture.bytes());
  // Under 0x78, so that no half or float is a NaN, which a driver may rewrite.
  for (size_t i = 0; i < sent.size(); ++i) sent[i] = 4 + (i + i / 113) % 113;
  std::vector<uint8_t> seen(sent.size());
  gl::Texture other(texture.width(), texture.height(), format);
  other.write(sent.data());

  // A device may compress or cache what it clears or draws, and not what it is sent.
  const std::array<std::function<void(gl::Texture&)>, 3> ways{
      [&](gl::Texture& it) { it.write(sent.data()); },
      [](gl::Texture& it) {
        it.clear({0, 1, 0, 1});
      },
      [&](gl::Texture& it) { it.stretchFrom(other); }};
  gl::Texture alone(texture.width(), texture.height(), format);
  std::vector<uint8_t> expected(sent.size());
  for (const auto& write : ways) {
    write(alone);
    alone.read(expected.data());
    shared->beforeGl(Access::Overwrite);
    write(texture);
    shared->beforeCl(Access::ReadWrite);
    image.read(seen.data(), image.whole());
    if (seen != expected) return false;
    std::rotate(sent.begin(), sent.begin() + 1, sent.end());
    image.write(sent.data(), image.whole());
    shared->beforeGl(Access::Read);
    texture.read(seen.data());
    if (seen != sent) return false;
  }
  return true;
}

}  // namespace afield::interop
