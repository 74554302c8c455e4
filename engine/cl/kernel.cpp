#include "cl/kernel.h"

#include <fmt/core.h>

#include <algorithm>

#include "cl/launch.h"
#include "core/messages.h"

namespace afield::cl {
namespace {

constexpr size_t kDefaultGroup = 128;
constexpr size_t kDefaultGroups = 128;

std::string argumentList(const Entry& entry) {
  std::string list;
  for (const Argument& argument : entry.signature().arguments)
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", argument.declared(), argument.name);
  return fmt::format("{}({})", entry.name(), list);
}

void setDimension(Sizes& sizes, int dimension, size_t size) {
  if (dimension < 0 || dimension > 2)
    throw ArgumentError(fmt::format("a dimension is 0, 1 or 2, not {}", dimension));
  sizes[dimension] = size;
  sizes.count = 3;
  while (sizes.count > 0 && sizes[sizes.count - 1] == 0) --sizes.count;
}

}  // namespace

Kernel::Kernel(const Recipe& recipe, std::string name, std::string group)
    : Kernel(recipe, Build(recipe), std::move(name), std::move(group)) {}

Kernel::Kernel(Recipe recipe, const Build& build, std::string name, std::string group)
    : recipe_(std::move(recipe)), wanted_(std::move(name)), group_(std::move(group)) {
  follow(build.source().files());
  adopt(build);
}

void Kernel::reload(Source source) {
  Recipe recipe{recipe_.context, {std::move(source)}, recipe_.options};
  const Build build(recipe);
  adopt(build);
  reloaded_ = true;
  recipe_ = std::move(recipe);
  rebuild_.reset();
  follow(build.source().files());
}

Slot& Kernel::slot(std::ptrdiff_t index) {
  const auto position = static_cast<size_t>(index);
  Entry& entry =
      waiting_ && (reloaded_ || position >= entry_->slots().size()) ? *waiting_ : *entry_;
  if (position < entry.slots().size()) return entry.slots()[position];
  throw ArgumentError(
      fmt::format("kernel {} has no argument {}: it has {}, counted from 0. It is {}", name(),
                  index, entry.slots().size(), argumentList(entry)));
}

Slot& Kernel::slot(std::string_view name) {
  if (Slot* found = find(name)) return *found;
  throw ArgumentError(fmt::format("kernel {} has no argument '{}'. It is {}", this->name(), name,
                                  argumentList(waiting_ ? *waiting_ : *entry_)));
}

Slot* Kernel::find(std::string_view name) {
  Slot* newer = waiting_ ? waiting_->find(name) : nullptr;
  return newer != nullptr ? newer : entry_->find(name);
}

void Kernel::releaseResources() {
  for (Entry* entry : {entry_.get(), waiting_.get()}) {
    if (entry == nullptr) continue;
    for (Slot& slot : entry->slots()) slot.release();
  }
}

Event Kernel::launch(const Range& range, const Order& order) {
  noteUse();
  if (waiting_ && !std::exchange(warned_, true)) {
    messages::post(messages::Level::Warning, maker()->box().name,
                   {waiting_->where(),
                    fmt::format("the earlier build of {} goes on until its argument '{}' is set",
                                name(), waiting_->firstUnset()->argument().name)});
  }
  entry_->settle();
  return cl::launch(*entry_, range, order);
}

size_t Kernel::maxLocalSize() const {
  return entry_->limitsOn(context()->device()).items;
}

Sizes Kernel::sizesOver(Resource& resource) {
  Allocation& allocation = resource.peek();
  if (allocation.isImage()) {
    const auto& image = static_cast<Image&>(allocation);
    if (image.dimensions() == 3) return {image.width(), image.height(), image.depth()};
    return {image.width(), image.height()};
  }
  for (const Slot& slot : entry_->slots()) {
    if (slot.resource() && &slot.resource()->peek() == &allocation &&
        slot.argument().type.size != 0)
      return {allocation.size() / slot.argument().type.size};
  }
  const Contents& contents = static_cast<Memory&>(allocation).contents;
  if (contents.known()) return {allocation.size() / contents.element.size};
  throw ArgumentError(fmt::format(
      "kernel {}: cannot count the elements of a buffer that has no type and is none of its "
      "arguments. Give a count",
      name()));
}

void Kernel::setGlobalSize(int dimension, size_t size) {
  setDimension(stored_.global, dimension, size);
}

void Kernel::setLocalSize(int dimension, size_t size) {
  setDimension(stored_.local, dimension, size);
}

Range Kernel::storedRange() const {
  Range range = stored_;
  const int count = std::max({range.global.count, range.local.count, 1});
  range.global.count = range.local.count = count;
  for (int i = 0; i < count; ++i) {
    if (range.global[i] != 0) continue;
    if (range.local[i] == 0) range.local[i] = entry_->signature().requiredLocal[i];
    if (range.local[i] == 0)
      range.local[i] = count == 1 ? std::min(kDefaultGroup, maxLocalSize()) : 1;
    range.global[i] = range.local[i] * (i == 0 ? kDefaultGroups : 1);
  }
  return range;
}

builds::JobPtr Kernel::beginRebuild() {
  rebuild_.emplace(recipe_);
  follow(rebuild_->source().files());
  return rebuild_->job();
}

void Kernel::finishRebuild(const builds::JobPtr& /*job*/) {
  const std::optional<Build> build = std::exchange(rebuild_, std::nullopt);
  if (!build) return;  // reload() has overtaken it
  build->binary(false);
  adopt(*build);
  reloaded_ = false;
}

void Kernel::adopt(const Build& build) {
  auto next = std::make_unique<Entry>(recipe_.context, build, wanted_, group_);
  for (Slot& slot : next->slots()) {
    if (const Slot* old = entry_ ? find(slot.argument().name) : nullptr) slot.inherit(*old);
  }
  waiting_ = nullptr;
  warned_ = false;
  const bool oldGoesOn = entry_ && entry_->firstUnset() == nullptr && next->firstUnset() != nullptr;
  (oldGoesOn ? waiting_ : entry_) = std::move(next);
}

void Kernel::updated(const Slot& slot) {
  for (Entry* entry : {entry_.get(), waiting_.get()}) {
    Slot* twin = entry->find(slot.argument().name);
    if (twin != nullptr && twin != &slot) twin->inherit(slot);
  }
  if (waiting_->firstUnset() == nullptr) entry_ = std::move(waiting_);
}

}  // namespace afield::cl
