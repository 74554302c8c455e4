// One entry point of one build, with the values of its arguments. A Kernel replaces its Entry
// each time that it is rebuilt.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cl/build.h"
#include "cl/image.h"
#include "cl/range.h"
#include "core/host.h"
#include "params/control.h"

namespace afield {
class LiveNumbers;
}

namespace afield::cl {

class Tuning;

/// The size of a `local` argument.
struct LocalBytes {
  size_t bytes;
};

/// Gives the image for an annotation such as `// = _previous`. Pictures are made further up, which
/// sets this.
inline std::shared_ptr<Resource> (*imageOfParameter)(const params::Control&,
                                                     const Location&) = nullptr;

/// An argument and its value. Each setter throws ArgumentError for a value that does not fit.
class Slot {
 public:
  Slot(const Argument& argument, const std::string& kernel, const Context& context);

  const Argument& argument() const { return *argument_; }
  bool isSet() const { return set_ || control_; }

  void set(std::span<const Number> numbers);
  void set(std::shared_ptr<Resource> resource);
  void set(std::shared_ptr<Sampler> sampler);
  void set(LocalBytes local);
  /// A value in the device's own layout, such as a struct.
  void setBytes(std::span<const std::byte> bytes);
  /// One of the names in an annotation such as "= soft {hard, soft}".
  void setChoice(const std::string& name);
  /// Lets go of its buffer or image, if it has one.
  void release();
  /// Takes the value of the same argument before a rebuild, if it still fits.
  void inherit(const Slot& old);

  /// Throws the ArgumentError for a value, which `given` describes. `why` may be empty.
  [[noreturn]] void refuse(const std::string& given, const std::string& why = {}) const;
  /// Throws unless a buffer that holds this can be read as the argument's type.
  void checkContents(const Contents& contents, size_t bytes) const;

  std::vector<Number> numbers() const;
  const std::vector<std::byte>& bytes() const { return bytes_; }
  const std::shared_ptr<Resource>& resource() const { return resource_; }
  const std::shared_ptr<Sampler>& sampler() const { return sampler_; }
  size_t localBytes() const { return localBytes_; }
  const std::optional<params::Control>& control() const { return control_; }
  /// Whether it is an image that its annotation names.
  bool isNamed() const { return named_ != nullptr; }
  /// What the resource stood for in the launch that is being made.
  Allocation* allocation() const { return allocation_; }

 private:
  friend class Entry;

  void store(const std::byte* bytes);
  void checkAllocation(Allocation& allocation) const;
  void apply(cl_kernel kernel, cl_uint index, Queue& queue);

  const Argument* argument_;
  const std::string* kernel_;
  const Context* context_;
  bool set_ = false;
  bool dirty_ = true;  ///< the driver has not been told the value
  std::vector<std::byte> bytes_;
  std::shared_ptr<Resource> resource_;
  std::shared_ptr<Resource> named_;
  std::shared_ptr<Sampler> sampler_;
  size_t localBytes_ = 0;
  std::optional<params::Control> control_;
  Allocation* allocation_ = nullptr;
  uint64_t allocationId_ = 0;
  std::array<size_t, 3> checkedContents_{};  ///< its scalar, element size and columns
};

/// Those of the buffer that the slot stands for in the launch that is being made, or null.
const Margins* marginsOf(const Slot& slot);

class Entry {
 public:
  /// What is kept from one launch to the next, so that a steady launch works nothing out.
  struct Plan {
    const Device* device = nullptr;
    GroupLimits limits;
    Range asked;
    Range range;                     ///< with its local size chosen
    std::shared_ptr<Tuning> tuning;  ///< null once the local size is settled
  };

  /// Declares the annotated arguments' parameters for the current run, under `group`. An empty
  /// `name` means main_kernel, or else the only kernel. Throws as Build::binary() does.
  Entry(ContextPtr context, Build build, const std::string& name, const std::string& group);

  cl_kernel get() const { return handle_.get(); }
  const ContextPtr& context() const { return context_; }
  const Build& build() const { return build_; }
  /// The one that launches run.
  const Binary& binary() const { return *running_; }
  const Signature& signature() const { return *signature_; }
  const std::string& name() const { return signature_->name; }
  /// Where the kernel is declared.
  const Location& where() const { return where_; }
  const Site& site() const { return site_; }
  /// The signature, for what outlives the entry.
  std::shared_ptr<const Signature> sharedSignature() const { return {binary_, signature_}; }
  GroupLimits limitsOn(const Device& device) const;

  std::vector<Slot>& slots() { return slots_; }
  const std::vector<Slot>& slots() const { return slots_; }
  Slot* find(std::string_view name);
  const Slot* firstUnset() const;
  /// Call it before each launch. With live numbers, it goes over to the plain text's build once
  /// that is ready.
  void settle() {
    if (live_) leaveLiveBuild();
  }
  /// Readies every argument for a launch on `queue`, and tells the driver those that changed.
  void apply(Queue& queue);

  Plan plan;

 private:
  void makeHandle();
  void leaveLiveBuild();
  void annotate(const std::string& group);
  void checkLocalMemory(const Device& device) const;

  ContextPtr context_;
  Build build_;
  std::shared_ptr<const Binary> binary_;  ///< which holds the signature
  std::shared_ptr<const Binary> running_ = binary_;
  std::shared_ptr<LiveNumbers> live_;
  const Signature* signature_;
  Location where_;
  Site site_;
  KernelHandle handle_;
  std::vector<Slot> slots_;
  size_t ownLocalBytes_ = 0;  ///< of the `local` arrays that it declares
};

}  // namespace afield::cl
