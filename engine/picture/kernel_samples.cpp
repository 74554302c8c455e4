#include "picture/kernel_samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cl/kernel.h"
#include "interop/mirror.h"
#include "picture/pool.h"

namespace afield::picture {
namespace {

/// Pieces have many sizes, and PoCL compiles a kernel again for each size of group.
constexpr int kGroupWidth = 16;
constexpr int kGroupHeight = 8;

class KernelSamples final : public Samples {
 public:
  explicit KernelSamples(cl::Kernel& kernel)
      : Samples(kernel.maker(), kernel.context()->device().isCpu()), kernel_(kernel) {}

  std::vector<const params::Control*> controls() override {
    std::vector<const params::Control*> found;
    for (const cl::Slot& slot : kernel_.entry().slots()) {
      if (slot.control()) found.push_back(&*slot.control());
    }
    return found;
  }

  bool splits() override {
    if (kernel_.context()->device().simulated) return false;  // it runs a part of each launch
    build();
    return !seesLaunch_ || takes(params::Feed::Origin);
  }

  void check() override {
    const cl::Slot& out = output();
    for (const cl::Slot& slot : kernel_.entry().slots()) {
      if (&slot == &out || slot.isSet()) continue;
      throw ArgumentError(
          fmt::format("kernel {}: argument '{}' is {}, and is not set", kernel_.name(),
                      slot.argument().name, slot.argument().declared()),
          kernel_.entry().where());
    }
  }

 private:
  cl::Slot& output() {
    for (cl::Slot& slot : kernel_.entry().slots()) {
      if (slot.argument().kind == cl::Argument::Kind::Image && slot.argument().writable)
        return slot;
    }
    throw ArgumentError(
        "a kernel that reads _sample draws into an image: give it an argument such as write_only "
        "image2d_t out",
        kernel_.entry().where());
  }

  uint64_t build() override {
    const cl::Entry& entry = kernel_.entry();
    if (builtKey_ == entry.build().key()) return builds_;
    builtKey_ = entry.build().key();
    seesLaunch_ = entry.signature().seesGroups ||
                  std::ranges::any_of(entry.build().source().lines(), [](const auto& line) {
                    return line.code.find("get_global_size") != std::string::npos;
                  });
    return ++builds_;
  }

  const Expanded& describe(Size /*whole*/, Key& key) override {
    check();
    kernel_.noteUse();
    const cl::Slot& out = output();
    for (const cl::Slot& slot : kernel_.entry().slots()) {
      if (&slot == &out) continue;
      if (slot.control()) {
        if (matters(*slot.control())) add(key, slot.control()->read().numbers);
      } else if (slot.resource()) {
        const uint64_t version = slot.resource()->version();
        if (std::exchange(versions_[slot.argument().name], version) != version) ++writes_;
      } else {
        for (const std::byte each : slot.bytes()) key.push_back(static_cast<uint64_t>(each));
        key.push_back(std::bit_cast<uintptr_t>(slot.sampler().get()));
      }
    }
    key.push_back(writes_);
    return kernel_.entry().build().source();
  }

  TexturePtr draw(const View& view) override {
    cl::Slot& out = output();
    const std::shared_ptr<cl::Resource> given = out.resource();
    TexturePtr piece = takes(params::Feed::Origin) ? drawAlone(view.region) : drawInWhole(view);
    given ? out.set(given) : out.release();
    // What it writes itself, such as a generator's state, is no change.
    for (const cl::Slot& slot : kernel_.entry().slots()) {
      if (&slot != &out && slot.resource() && slot.argument().writable)
        versions_[slot.argument().name] = slot.resource()->version();
    }
    return piece;
  }

  TexturePtr drawAlone(gl::Rect region) {
    const auto padded = [](int length, int group) { return (length + group - 1) / group * group; };
    TexturePtr piece =
        takeTexture({padded(region.width, kGroupWidth), padded(region.height, kGroupHeight)});
    const std::shared_ptr<cl::Resource> resource = interop::resourceOf(piece);
    auto& image = static_cast<cl::Image&>(resource->use(Access::Overwrite));
    image.fill({}, image.whole());
    output().set(resource);
    launch({{image.width(), image.height()}}, {kGroupWidth, kGroupHeight, 1});
    return piece;
  }

  TexturePtr drawInWhole(const View& view) {
    const auto size = [](int length) { return static_cast<size_t>(length); };
    const auto& [x, y, width, height] = view.region;
    if (!whole_ || whole_->width() != size(view.width) || whole_->height() != size(view.height)) {
      whole_ = cl::Image::make(kernel_.context(), view.width, view.height, 0,
                               cl::ImageFormat::named(workingFormat().name));
    }
    output().set(whole_);
    const cl::Range range{{size(width), size(height)}, kernel_.localSizes(), {size(x), size(y)}};
    splits() ? launch({range.global, {}, range.offset}, {64, 1, 1}) : void(kernel_.launch(range));
    TexturePtr piece = takeTexture({width, height});
    static_cast<cl::Image&>(interop::resourceOf(piece)->use(Access::Overwrite))
        .copyFrom(*whole_, {{size(x), size(y), 0}, {size(width), size(height), 1}});
    return piece;
  }

  void launch(cl::Range range, std::array<size_t, 3> group) {
    const cl::GroupLimits limits = kernel_.entry().limitsOn(kernel_.context()->device());
    range.local.count = 2;
    if (limits.required[0] == 0) range.local = cl::fitLocal(range, limits, group);
    kernel_.launch(range);
  }

  cl::Kernel& kernel_;
  std::string builtKey_;
  uint64_t builds_ = 0;
  bool seesLaunch_ = false;
  std::map<std::string, uint64_t> versions_;  ///< of its buffers and images, by argument
  uint64_t writes_ = 0;                       ///< how often one of those has changed
  cl::Image::Ptr whole_;
};

}  // namespace

bool isProgressive(cl::Kernel& kernel) {
  return std::ranges::any_of(kernel.entry().slots(), [](const cl::Slot& slot) {
    return slot.control() && slot.control()->isFed(params::Feed::Sample);
  });
}

Samples& samplesOf(cl::Kernel& kernel) {
  if (!kernel.samples) kernel.samples = std::make_shared<KernelSamples>(kernel);
  return *static_cast<KernelSamples*>(kernel.samples.get());
}

}  // namespace afield::picture
