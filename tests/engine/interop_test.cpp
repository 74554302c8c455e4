#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <thread>

#include "cl/image.h"
#include "gl/context.h"
#include "interop/mirror.h"
#include "interop/same_device.h"

namespace afield::interop {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes noise(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Bytes bytes(count);
  // Under 0x78, so that no half or float is a NaN, which a driver may rewrite.
  std::generate(bytes.begin(), bytes.end(), [&] { return 1 + random() % 0x77; });
  return bytes;
}

/// Takes the GPU routes' path on any device: the handover copies between two plain buffers.
class CopyingStaging final : public DeviceStaging {
 public:
  CopyingStaging(const cl::ContextPtr& context, size_t bytes, bool honest)
      : DeviceStaging(bytes, honest ? acquire : ignore, honest ? release : ignore) {
    glNamedBufferData(buffer_.get(), static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
    memory_ = cl::MemHandle(clCreateBuffer(context->get(), 0, bytes, nullptr, nullptr));
    all()[memory_.get()] = this;
  }

  /// Of each large picture.
  static inline std::chrono::milliseconds delay{};

 private:
  static std::map<cl_mem, CopyingStaging*>& all() {
    static std::map<cl_mem, CopyingStaging*> instance;
    return instance;
  }
  static cl_int acquire(cl_command_queue queue, cl_uint, const cl_mem* memory, cl_uint,
                        const cl_event*, cl_event*) {
    const CopyingStaging& self = *all().at(*memory);
    Bytes bytes(self.size());
    if (bytes.size() > 1'000'000) std::this_thread::sleep_for(delay);
    glGetNamedBufferSubData(self.buffer_.get(), 0, bytes.size(), bytes.data());
    return clEnqueueWriteBuffer(queue, *memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                nullptr);
  }
  static cl_int release(cl_command_queue queue, cl_uint, const cl_mem* memory, cl_uint,
                        const cl_event*, cl_event* done) {
    const CopyingStaging& self = *all().at(*memory);
    Bytes bytes(self.size());
    const cl_int status = clEnqueueReadBuffer(queue, *memory, CL_TRUE, 0, bytes.size(),
                                              bytes.data(), 0, nullptr, done);
    glNamedBufferSubData(self.buffer_.get(), 0, bytes.size(), bytes.data());
    return status;
  }
  static cl_int ignore(cl_command_queue queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                       cl_event* done) {
    return clEnqueueMarkerWithWaitList(queue, 0, nullptr, done);
  }
};

/// What a shared image may get wrong: OpenCL's writes, or all of OpenGL's after the first.
enum class Loses : uint8_t { Nothing, Cls, LaterGls };

/// Stands for shared storage: each API sees the other's writes only when it has waited for them.
class CopyingImage final : public SharedImage {
 public:
  CopyingImage(const cl::ContextPtr& context, gl::Texture& texture, Loses loses)
      : SharedImage(cl::Image::make(context, texture.width(), texture.height(), 0,
                                    cl::ImageFormat::named(texture.format().name))),
        texture_(texture),
        loses_(loses) {
    auto storage = gl::create<gl::Kind::Texture>(glCreateTextures, GL_TEXTURE_2D);
    glTextureStorage2D(storage.get(), 1, texture.format().internal, texture.width(),
                       texture.height());
    texture.moveInto(std::move(storage));
  }

  static inline int waits = 0;

 private:
  void followGl(cl::Queue& queue) override {
    ++waits;
    if (std::exchange(followed_, true) && loses_ == Loses::LaterGls) return;
    Bytes bytes(texture_.bytes());
    glGetTextureImage(texture_.name(), 0, texture_.format().layout(), texture_.format().type,
                      bytes.size(), bytes.data());
    const cl::Area all = image()->whole();
    clEnqueueWriteImage(queue.get(), image()->get(), CL_TRUE, all.origin.data(), all.size.data(), 0,
                        0, bytes.data(), 0, nullptr, nullptr);
  }
  void acquire(cl::Queue&) override {}
  cl::Event release(cl::Queue& queue) override {
    ++waits;
    if (loses_ == Loses::Cls) return {};
    Bytes bytes(texture_.bytes());
    const cl::Area all = image()->whole();
    clEnqueueReadImage(queue.get(), image()->get(), CL_TRUE, all.origin.data(), all.size.data(), 0,
                       0, bytes.data(), 0, nullptr, nullptr);
    glTextureSubImage2D(texture_.name(), 0, 0, 0, texture_.width(), texture_.height(),
                        texture_.format().layout(), texture_.format().type, bytes.data());
    return {};
  }

  gl::Texture& texture_;
  Loses loses_;
  bool followed_ = false;
};

Route copyingRoute(const std::string& name, bool honest, size_t limit = SIZE_MAX) {
  return {name, [=](const cl::ContextPtr& context) -> OpenRoute {
            return {[=](size_t bytes) {
              if (bytes > limit) throw Error("too large");
              return std::make_shared<CopyingStaging>(context, bytes, honest);
            }};
          }};
}

Route sharingRoute(Loses loses) {
  return {"sharing", [=](const cl::ContextPtr& context) -> OpenRoute {
            return {mappedRoute().open(context).makeStaging, [=](gl::Texture& texture) {
                      return std::make_unique<CopyingImage>(context, texture, loses);
                    }};
          }};
}

Bridge bridgeOver(std::vector<Route> routes) {
  gl::ensureContext();
  return {cl::Context::standard(), std::move(routes)};
}

Bytes pixelsOf(gl::Texture& texture) {
  Bytes bytes(texture.bytes());
  texture.read(bytes.data());
  return bytes;
}

Bytes pixelsOf(cl::Resource& resource) {
  auto& image = static_cast<cl::Image&>(resource.peek());
  Bytes bytes(image.size());
  image.read(bytes.data(), image.whole());
  return bytes;
}

void writePixels(cl::Resource& resource, const Bytes& bytes) {
  auto& image = static_cast<cl::Image&>(resource.peek());
  image.write(bytes.data(), image.whole());
}

class EachPath : public testing::TestWithParam<std::vector<Route>> {
 protected:
  Bridge bridge = bridgeOver(GetParam());
};

TEST_P(EachPath, EveryFormatCrossesBitForBitBothWays) {
  for (const char* format : {"rgba8", "rgba16", "rgba16f", "rgba32f", "r8", "r32f"}) {
    SCOPED_TRACE(format);
    const auto texture = std::make_shared<gl::Texture>(37, 11, gl::Format::named(format));
    const auto image = resourceOf(texture, bridge);
    const Bytes first = noise(texture->bytes(), 1);
    const Bytes second = noise(texture->bytes(), 2);
    texture->write(first.data());
    EXPECT_EQ(pixelsOf(*image), first);
    writePixels(*image, second);
    EXPECT_EQ(pixelsOf(*texture), second);
  }
}

TEST_P(EachPath, AnyOrderOfWritesGivesWhatOneMemoryWould) {
  constexpr int kSide = 8;
  const auto texture = std::make_shared<gl::Texture>(kSide, kSide, gl::Format::named("rgba8"));
  const auto image = resourceOf(texture, bridge);
  Bytes model(texture->bytes());
  std::mt19937 random(7);
  for (unsigned step = 0; step < 300; ++step) {
    const gl::Rect rect = random() % 2 == 0 ? texture->whole() : gl::Rect{2, 1, 3, 5};
    const Bytes fresh = noise(size_t{4} * rect.width * rect.height, step);
    const auto paint = [&] {
      for (int row = 0; row < rect.height; ++row) {
        std::copy_n(&fresh[4 * row * rect.width], 4 * rect.width,
                    &model[4 * ((rect.y + row) * kSide + rect.x)]);
      }
    };
    switch (random() % 7) {
      case 0:
        texture->write(fresh.data(), GL_UNSIGNED_BYTE, 4, rect);
        paint();
        break;
      case 1:
        copyBufferToTexture(*cl::Memory::make(bridge.context(), fresh), *texture, rect, bridge);
        paint();
        break;
      case 2:
        model = noise(model.size(), step);
        writePixels(*image, model);
        break;
      case 5:
        model = noise(model.size(), step);
        copyImageToTexture(*cl::Image::make(bridge.context(), kSide, kSide, 0, {}, model.data()),
                           *texture, bridge);
        break;
      case 3:
        ASSERT_EQ(pixelsOf(*texture), model) << step;
        break;
      case 4:
        ASSERT_EQ(pixelsOf(*image), model) << step;
        break;
      default:
        const auto memory = cl::Memory::make(bridge.context(), model.size());
        copyTextureToBuffer(*texture, *memory, texture->whole(), bridge);
        ASSERT_EQ(memory->read<uint8_t>(), model) << step;
    }
  }
}

TEST_P(EachPath, ABufferKeepsAKernelsWritesWhenItGrows) {
  const auto buffer = std::make_shared<gl::Buffer>(64);
  const auto resource = resourceOf(buffer, bridge);
  Bytes written = noise(64, 3);
  static_cast<cl::Memory&>(resource->peek()).write(written.data(), written.size());
  buffer->resize(96);
  written.resize(96);
  EXPECT_EQ(static_cast<cl::Memory&>(resource->peek()).read<uint8_t>(), written);
}

INSTANTIATE_TEST_SUITE_P(Interop, EachPath,
                         testing::Values(std::vector{externalMemoryRoute(), mappedRoute()},
                                         std::vector{copiedRoute()},
                                         std::vector{copyingRoute("copying", true)},
                                         std::vector{sharingRoute(Loses::Nothing)},
                                         std::vector{sharingRoute(Loses::Cls)},
                                         std::vector{sharingRoute(Loses::LaterGls)}));

TEST(Interop, ASharedTextureIsNeverCopiedAndItsReadersDoNotWaitForEachOther) {
  Bridge bridge = bridgeOver({sharingRoute(Loses::Nothing)});
  const auto texture = std::make_shared<gl::Texture>(8, 8, gl::Format::named("rgba8"));
  const auto image = resourceOf(texture, bridge);
  const uint64_t copies = hostCopies();
  const Bytes picture = noise(texture->bytes(), 5);
  writePixels(*image, picture);
  EXPECT_EQ(pixelsOf(*texture), picture);
  const int waits = CopyingImage::waits;
  EXPECT_EQ(pixelsOf(*image), picture);
  EXPECT_EQ(pixelsOf(*texture), picture);
  EXPECT_EQ(CopyingImage::waits, waits);
  EXPECT_EQ(hostCopies(), copies);

  writePixels(*image, noise(texture->bytes(), 6));
  texture->setFilter(gl::Filter::Mipmap);
  EXPECT_EQ(pixelsOf(*resourceOf(texture, bridge)), noise(texture->bytes(), 6));
}

TEST(Interop, OpenGlsDeviceIsKnownByItsUuidItsNameOrItsMaker) {
  const Identity laptop{"Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)", DeviceUuid{1}};
  EXPECT_EQ(likeness({"NVIDIA Corporation", "NVIDIA RTX 3050", DeviceUuid{2}}, laptop),
            Likeness::None);
  EXPECT_EQ(likeness({"Intel(R) Corporation", "Intel(R) Iris(R) Xe Graphics"}, laptop),
            Likeness::SameVendor);
  EXPECT_EQ(likeness({"Advanced Micro Devices, Inc.", "gfx1030"}, {"AMD", "AMD Radeon RX 6800"}),
            Likeness::SameVendor);
  const Identity server{"NVIDIA Corporation", "NVIDIA H200/PCIe/SSE2", DeviceUuid{3}};
  EXPECT_EQ(likeness({"NVIDIA Corporation", "NVIDIA H200", DeviceUuid{4}}, server),
            Likeness::SameName);
  EXPECT_EQ(likeness({"NVIDIA Corporation", "NVIDIA H200", DeviceUuid{3}}, server),
            Likeness::SameUuid);
  EXPECT_EQ(likeness({"A", "a", DeviceUuid{}}, {"B", "b", DeviceUuid{}}), Likeness::None);
}

TEST(Interop, ARouteThatIsOfferedAndLosesTheBytesIsPassedOver) {
  const Bridge bridge = bridgeOver({copyingRoute("lying", false), mappedRoute()});
  EXPECT_EQ(bridge.route(), "mapped");
  EXPECT_EQ(bridge.refusals().at(0).second, "OpenGL did not see what OpenCL wrote");
  EXPECT_THROW(bridgeOver({copyingRoute("lying", false)}), Error);
}

TEST(Interop, ARouteThatFailsLaterGivesWayWithTheSamePicture) {
  Bridge bridge = bridgeOver({copyingRoute("small", true, 100'000), mappedRoute()});
  ASSERT_EQ(bridge.route(), "small");
  gl::Texture texture(200, 200, gl::Format::named("rgba8"));
  const Bytes picture = noise(texture.bytes(), 4);
  copyBufferToTexture(*cl::Memory::make(bridge.context(), picture), texture, texture.whole(),
                      bridge);
  EXPECT_EQ(bridge.route(), "mapped");
  EXPECT_EQ(pixelsOf(texture), picture);
}

TEST(Interop, ARouteThatIsClearlySlowerIsPassedOver) {
  CopyingStaging::delay = std::chrono::milliseconds(100);
  const Bridge bridge = bridgeOver({copyingRoute("slow", true), mappedRoute(), copiedRoute()});
  CopyingStaging::delay = {};
  EXPECT_EQ(bridge.route(), "mapped");
  EXPECT_EQ(bridge.refusals().at(0).first, "slow");
  EXPECT_TRUE(bridge.refusals().at(0).second.starts_with("it takes "));
}

TEST(Interop, StagingBuffersLevelOff) {
  Bridge bridge = bridgeOver({mappedRoute()});
  const int before = gl::alive(gl::Kind::Buffer);
  for (size_t step = 1; step < 40; ++step) bridge.lend(step << 16);
  EXPECT_LE(gl::alive(gl::Kind::Buffer) - before, 8);
}

}  // namespace
}  // namespace afield::interop
