// Launches a kernel's variant as the kernel was last launched, on copies of all that it can write.
#include <fmt/core.h>

#include <bit>
#include <map>

#include "cl/launch.h"
#include "inspect/probe.h"
#include "picture/kernel_samples.h"
#include "picture/sampling.h"

namespace afield::inspect {
namespace {

// The buffer's layout, as kernels/engine/tap.cl has it.
constexpr size_t kTapHeader = 6;
constexpr size_t kTapCell = 6;

std::shared_ptr<cl::Resource> copyOf(cl::Resource& resource) {
  cl::Allocation& allocation = resource.use(Access::Read);
  if (!allocation.isImage()) {
    const auto copy = cl::Memory::make(allocation.context(), allocation.size());
    copy->copyFrom(static_cast<cl::Memory&>(allocation), allocation.size());
    return copy;
  }
  auto& image = static_cast<cl::Image&>(allocation);
  const auto copy = cl::Image::make(image.context(), image.width(), image.height(),
                                    image.dimensions() == 3 ? image.depth() : 0, image.format());
  copy->copyFrom(image, image.whole());
  return copy;
}

/// `drawn` stands in for the image of a progressive kernel, which has none between samples.
void copyArguments(const cl::Entry& from, cl::Entry& to, std::shared_ptr<cl::Resource> drawn) {
  std::map<const cl::Resource*, std::shared_ptr<cl::Resource>> copies;
  for (const cl::Slot& old : from.slots()) {
    cl::Slot& slot = *to.find(old.argument().name);
    const bool writes = old.argument().writable;
    if (drawn && writes && old.argument().kind == cl::Argument::Kind::Image) {
      slot.set(std::exchange(drawn, nullptr));
    } else if (!old.resource()) {
      slot.inherit(old);
    } else if (!writes) {
      slot.set(old.resource());
    } else {
      std::shared_ptr<cl::Resource>& copy = copies[old.resource().get()];
      if (!copy) copy = copyOf(*old.resource());
      slot.set(copy);
    }
  }
}

Reading decodeCells(std::span<const int64_t> cells, const Grid& grid) {
  Reading reading(grid);
  for (size_t i = 0; i < grid.count(); ++i) {
    const std::span<const int64_t> cell = cells.subspan(kTapCell * i, kTapCell);
    double* numbers = &reading.cells[Reading::kCell * i];
    numbers[4] = static_cast<double>(cell[4]);
    if (cell[4] == 0) continue;
    const auto scalar = static_cast<cl::Scalar>(cell[5] / 8);
    reading.width = static_cast<int>(std::min<int64_t>(cell[5] % 8, 4));
    for (int n = 0; n < reading.width; ++n) {
      numbers[n] = scalar == cl::Scalar::Float ? std::bit_cast<float>(static_cast<int32_t>(cell[n]))
                   : scalar == cl::Scalar::Double ? std::bit_cast<double>(cell[n])
                   : scalar == cl::Scalar::ULong
                       ? static_cast<double>(static_cast<uint64_t>(cell[n]))
                       : static_cast<double>(cell[n]);
    }
    if (reading.type.empty())
      reading.type =
          scalar == cl::Scalar::None ? "bool" : cl::Type::of(scalar, reading.width).str();
  }
  return reading;
}

}  // namespace

std::optional<Reading> Probe::readKernel(cl::Kernel& kernel, const Selection& selection,
                                         const Sight& sight) {
  const cl::Entry& original = kernel.entry();
  const cl::ContextPtr& context = kernel.context();
  if (std::string key = keyOf(selection, original.build().key() + original.name());
      key != variant_.key) {
    auto text = probingKernel(original.build().source(), original.name(), selection);
    if (!text) return {};
    std::vector<Location> places;
    for (const Expanded::Line& line : text->source.lines()) places.push_back(line.where);
    const Source source = Source::text(text->source.text(), std::move(places));
    variant_ = {.key = std::move(key),
                .expression = std::move(text->expression),
                .build = cl::Build({context, {source}, kernel.options()}),
                .skipsUnseen = text->skipsUnseen};
  }
  cl::Range range = original.plan.range;
  if (range.global.count != 2) {
    throw Error(
        fmt::format("the probe shows launches in two dimensions, and {} runs on {} work-items",
                    kernel.name(), range.global.str()),
        {selection.file, selection.line});
  }
  cl::Entry entry(context, variant_.build.value(), original.name(), {});

  std::optional<picture::SizeScope> sized;
  std::optional<picture::SampleScope> sample;
  std::shared_ptr<cl::Resource> drawn;
  picture::Size size{static_cast<int>(range.offset[0] + range.global[0]),
                     static_cast<int>(range.offset[1] + range.global[1])};
  if (picture::isProgressive(kernel)) {
    size = draftSize();
    sized.emplace(size);
    sample.emplace(params::Sample{});
    const auto padded = [&](size_t length, int axis) {
      return (length + range.local[axis] - 1) / range.local[axis] * range.local[axis];
    };
    if (!original.signature().seesGroups) range.local = {1, 1};
    range = {{padded(size.width, 0), padded(size.height, 1)}, range.local};
    drawn = cl::Image::make(context, range.global[0], range.global[1], 0,
                            cl::ImageFormat::named("rgba32f"));
  }
  if (!original.signature().seesGroups) {
    // The variant may need more registers, and so allow only smaller groups.
    range.local = {0, 0};
    const cl::GroupLimits limits = entry.limitsOn(context->device());
    range.local = cl::plainLocal(cl::checked(range, limits, kernel.name()), limits);
  }

  const bool inBands = drawn && variant_.skipsUnseen;
  copyArguments(original, entry, std::move(drawn));
  const auto read = [&](const Grid& grid) {
    std::vector<int64_t> numbers{grid.x, grid.y, grid.stride, grid.columns, grid.rows, sight.visit};
    numbers.resize(kTapHeader + kTapCell * grid.count());
    const cl::Memory::Ptr tap = cl::Memory::make(context, numbers);
    entry.slots().front().set(tap);
    cl::launch(entry, range, {});
    tap->read(numbers.data(), tap->size());
    return decodeCells(std::span(numbers).subspan(kTapHeader), grid);
  };
  const Grid whole = sight.gridOver(size);
  Reading reading = inBands ? readInBands(whole, sight.visit, read) : read(whole);
  reading.expression = variant_.expression;
  return reading;
}

}  // namespace afield::inspect
