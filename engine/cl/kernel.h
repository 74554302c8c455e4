// A kernel that follows its source files, and keeps its arguments when it is rebuilt.
//
//   Kernel scale({Context::standard(), {Source::file("scale.cl")}}, "scale");
//   scale(memory, 2.5).launch({.global = {count}});
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cl/entry.h"
#include "core/reload.h"

namespace afield::cl {

class Kernel : public Reloadable {
 public:
  using Ptr = std::shared_ptr<Kernel>;

  /// An empty `name` means main_kernel, or else the only kernel. `group` is the name= under which
  /// its parameters stand. Throws BuildError, or builds::Pending while builds are deferred.
  explicit Kernel(const Recipe& recipe, std::string name = {}, std::string group = {});
  /// From a build of the recipe that is already under way.
  Kernel(Recipe recipe, const Build& build, std::string name, std::string group);

  const std::string& name() const { return entry_->name(); }
  const ContextPtr& context() const { return recipe_.context; }
  const std::string& options() const { return recipe_.options; }
  /// The build that launches use.
  Entry& entry() { return *entry_; }
  /// Builds other text. If that throws, the kernel stays as it was.
  void reload(Source source);

  /// Calls `assign(Slot&)` on an argument, given by position or name. Throws ArgumentError if
  /// there is none.
  template <class Key, class Assign>
  void update(Key key, const Assign& assign) {
    if (!waiting_) return assign(slot(key));
    Slot& target = slot(key);
    assign(target);
    updated(target);
  }
  /// The value is a number, a shared_ptr to a Resource or a Sampler, or LocalBytes.
  template <class Key, class Value>
  Kernel& set(Key key, const Value& value) {
    update(key, [&](Slot& slot) {
      if constexpr (std::is_arithmetic_v<Value>) {
        const Number number = value;
        slot.set(std::span(&number, 1));
      } else {
        slot.set(value);
      }
    });
    return *this;
  }
  template <class Key>
  Kernel& set(Key key, std::initializer_list<Number> vector) {
    return set(key, std::span(vector.begin(), vector.size()));
  }
  /// Sets the first arguments, in order.
  template <class... Values>
  Kernel& operator()(const Values&... values) {
    int index = 0;
    (set(index++, values), ...);
    return *this;
  }
  Slot& slot(std::ptrdiff_t index);
  Slot& slot(std::string_view name);
  /// Null if it has no such argument.
  Slot* find(std::string_view name);
  /// Lets go of its buffers and images, which are then unset.
  void releaseResources();

  Event launch(const Range& range, const Order& order = {});
  /// The largest work-group that it can have on the context's own device.
  size_t maxLocalSize() const;
  /// One work-item for each pixel of an image or element of a buffer.
  Sizes sizesOver(Resource& resource);

  /// The sizes that storedRange() gives; 0 leaves one at its default.
  void setGlobalSize(int dimension, size_t size);
  void setLocalSize(int dimension, size_t size);
  const Sizes& localSizes() const { return stored_.local; }
  /// By default 128 groups of 128, which suits a grid-stride loop.
  Range storedRange() const;

  /// Kept for picture/kernel_samples.h.
  std::shared_ptr<void> samples;

 private:
  builds::JobPtr beginRebuild() override;
  void finishRebuild(const builds::JobPtr& job) override;
  void adopt(const Build& build);
  void updated(const Slot& slot);

  Recipe recipe_;
  std::string wanted_;
  std::string group_;
  std::unique_ptr<Entry> entry_;
  std::unique_ptr<Entry> waiting_;  ///< a newer build, until all its arguments have values
  bool reloaded_ = false;           ///< code asked for waiting_, so its positions are the new ones
  bool warned_ = false;             ///< that waiting_ waits
  std::optional<Build> rebuild_;
  Range stored_;
};

}  // namespace afield::cl
