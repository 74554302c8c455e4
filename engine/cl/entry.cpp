#include "cl/entry.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cl/live_arguments.h"
#include "core/declarations.h"

namespace afield::cl {
namespace {

const Signature& chooseKernel(const Binary& binary, const std::string& name,
                              const Expanded& source) {
  std::string names;
  for (const Signature& kernel : binary.kernels) {
    if (kernel.name == (name.empty() ? "main_kernel" : name)) return kernel;
    names += (names.empty() ? "" : ", ") + kernel.name;
  }
  if (name.empty() && binary.kernels.size() == 1) return binary.kernels.front();
  if (names.empty()) throw BuildError("this source has no kernel", source.locate(1));
  // With no place of its own, the error stands on the line that gave the name.
  if (!name.empty())
    throw BuildError(fmt::format("there is no kernel \"{}\". The source has: {}", name, names), {});
  throw BuildError(
      fmt::format("the source has several kernels, and none is main_kernel. Name one of: {}",
                  names),
      source.locate(1));
}

params::Shape shapeOf(const Argument& argument) {
  if (argument.kind == Argument::Kind::Image && !argument.writable && imageOfParameter != nullptr)
    return {params::Shape::Element::Picture};
  const Type& type = argument.type;
  const bool fits = argument.kind == Argument::Kind::Value && type.isNumeric() && type.width <= 4;
  return {isInteger(type.scalar) ? params::Shape::Element::Int : params::Shape::Element::Float,
          fits ? type.width : 0};
}

}  // namespace

Entry::Entry(ContextPtr context, Build build, const std::string& name, const std::string& group)
    : context_(std::move(context)),
      build_(std::move(build)),
      binary_(build_.binary()),
      live_(LiveNumbers::of(build_.job())),
      signature_(&chooseKernel(*binary_, name, build_.source())),
      where_(build_.source().locate(1)) {
  makeHandle();
  if (live_) setLiveArguments(get(), *signature_, live_->numbers());
  for (const Argument& argument : signature_->arguments)
    slots_.emplace_back(argument, this->name(), *context_);
  annotate(group);
  static auto* files = new std::set<std::string>;
  site_ = {files->insert(where_.file).first->c_str(), where_.line};
}

void Entry::makeHandle() {
  cl_int status = CL_SUCCESS;
  handle_ = KernelHandle(clCreateKernel(running_->program.get(), name().c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    const std::string renamed = "_cl_" + name();  // as PoCL calls one named after a built-in
    handle_ = KernelHandle(clCreateKernel(running_->program.get(), renamed.c_str(), &status));
  }
  check(status, "make a kernel");
  ownLocalBytes_ = info<cl_ulong>(clGetKernelWorkGroupInfo, get(), context_->device().id,
                                  CL_KERNEL_LOCAL_MEM_SIZE);
}

void Entry::leaveLiveBuild() {
  auto plain = std::static_pointer_cast<const Binary>(live_->plain());
  if (!plain) return;
  live_ = nullptr;
  running_ = std::move(plain);
  makeHandle();
  for (Slot& slot : slots_) slot.dirty_ = true;
  plan = {};
}

GroupLimits Entry::limitsOn(const Device& device) const {
  return {info<size_t>(clGetKernelWorkGroupInfo, get(), device.id, CL_KERNEL_WORK_GROUP_SIZE),
          device.maxWorkItemSizes, signature_->requiredLocal, device.computeUnits, device.isCpu()};
}

Slot* Entry::find(std::string_view name) {
  const auto found = std::find_if(slots_.begin(), slots_.end(),
                                  [&](const Slot& slot) { return slot.argument().name == name; });
  return found == slots_.end() ? nullptr : &*found;
}

const Slot* Entry::firstUnset() const {
  const auto found = std::find_if_not(slots_.begin(), slots_.end(), std::mem_fn(&Slot::isSet));
  return found == slots_.end() ? nullptr : &*found;
}

void Entry::apply(Queue& queue) {
  if (const Slot* unset = firstUnset()) {
    const Argument& argument = unset->argument();
    throw ArgumentError(fmt::format(
        "kernel {}: argument '{}' is {}, and is not set. Set kernel[{}] or kernel[\"{}\"] first",
        name(), argument.name, argument.declared(), unset - slots_.data(), argument.name));
  }
  checkLocalMemory(queue.device());
  for (cl_uint index = 0; index < slots_.size(); ++index) slots_[index].apply(get(), index, queue);
}

void Entry::annotate(const std::string& group) {
  // Every comment is read before any parameter is declared, so that a bad one changes nothing.
  std::vector<std::optional<params::Annotation>> annotations(slots_.size());
  for (const KernelDeclaration& kernel : findKernels(build_.source())) {
    if (kernel.name != name()) continue;
    where_ = kernel.where;
    for (const Declaration& declaration : kernel.arguments) {
      const Slot* slot = find(declaration.name);
      if (slot == nullptr || annotations[slot - slots_.data()]) continue;
      annotations[slot - slots_.data()] =
          params::parseAnnotation(declaration, shapeOf(slot->argument()));
    }
  }
  for (size_t i = 0; i < slots_.size(); ++i) {
    const auto& annotation = annotations[i];
    if (!annotation) continue;
    Slot& slot = slots_[i];
    const params::Control control(*annotation, group, slot.argument().name);
    if (control.isPicture()) {
      slot.set(slot.named_ = imageOfParameter(control, std::get<params::Spec>(*annotation).where));
    } else {
      slot.control_ = control;
    }
  }
}

void Entry::checkLocalMemory(const Device& device) const {
  size_t bytes = ownLocalBytes_;
  for (const Slot& slot : slots_) bytes += slot.localBytes();
  if (bytes <= device.localMemory) return;
  throw ArgumentError(fmt::format("kernel {} needs {} bytes of local memory, and {} has {}", name(),
                                  bytes, device.name, device.localMemory));
}

}  // namespace afield::cl
