#include "effects/kernel_step.h"

#include <fmt/core.h>

#include <cmath>

#include "interop/mirror.h"

namespace afield::effects {
namespace {

using ArgumentKind = cl::Argument::Kind;

size_t elementBytes(const cl::Argument& argument) {
  return std::max<size_t>(argument.type.size, 1);
}

/// As an array of the same numbers would have: a vector is a row.
cl::Contents contentsFor(const cl::Type& type, size_t length) {
  if (!type.isNumeric() || type.width == 1) return {type, 0, {length}};
  const size_t columns = type.size / cl::sizeOf(type.scalar);
  return {cl::Type::of(type.scalar), columns, {length, columns}};
}

/// Saturates, so that the allocator can refuse it.
size_t productOf(const std::vector<size_t>& sizes, size_t product) {
  for (const size_t size : sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return SIZE_MAX / 2;
  }
  return product;
}

}  // namespace

KernelStep::KernelStep(std::shared_ptr<Kernels> program, std::string name, const Source& declared,
                       const std::string& declaredName)
    : program_(std::move(program)), name_(std::move(name)) {
  declared_.where = declared.locate(0);
  for (KernelDeclaration& kernel : findKernels(Expanded(declared))) {
    if (kernel.name == declaredName) declared_ = std::move(kernel);
  }
}

const std::vector<cl::Argument>& KernelStep::arguments() const {
  return kernel_->entry().signature().arguments;
}

Declaration KernelStep::declarationOf(const std::string& argument) const {
  for (const Declaration& declaration : declared_.arguments) {
    if (declaration.name == argument) return declaration;
  }
  return {.name = argument, .where = declared_.where};
}

void KernelStep::finish(Graph& graph, bool wait) {
  program_->build().binary(!wait);
  kernel_ = program_->kernel(name_);
  bool writes = false;
  for (const cl::Argument& argument : arguments()) {
    if (argument.dimensions == 3 ||
        (argument.kind == ArgumentKind::Value && !argument.type.isNumeric())) {
      throw BuildError(
          fmt::format("a patch has no port of type {}, as {} is", argument.typeName, argument.name),
          declarationOf(argument.name).where);
    }
    writes |= argument.writable && argument.kind != ArgumentKind::Local;
    if (argument.kind == ArgumentKind::Value && !argument.name.starts_with(kLengthPrefix)) {
      addInput(graph, argument);
    }
  }
  if (!writes) {
    throw BuildError("the kernel has no output: a __wr image2d_t, or a pointer that is not const",
                     declared_.where);
  }
}

void KernelStep::addInput(Graph& graph, const cl::Argument& argument) const {
  const int width = argument.type.width;
  if (width > 4) return graph.values.addPlain(argument.name, width);
  const bool whole = cl::isInteger(argument.type.scalar);
  const Declaration declaration = declarationOf(argument.name);
  params::Spec plain{whole ? params::Kind::Int : params::Kind::Float,
                     params::Value(Numbers(width))};
  plain.where = declaration.where;
  const params::Shape shape{whole ? params::Shape::Element::Int : params::Shape::Element::Float,
                            width};
  graph.values.addInput(argument.name, params::parseAnnotation(declaration, shape).value_or(plain));
}

std::vector<size_t> KernelStep::sizeFor(const Call& call) const {
  if (!call.size.empty()) return call.size;
  // The shortest, so that a kernel which reads element n of each stays inside them all.
  size_t shortest = SIZE_MAX;
  for (const cl::Argument& argument : arguments()) {
    const auto found = call.arrays.find(argument.name);
    if (found == call.arrays.end()) continue;
    shortest = std::min(shortest, found->second->size() / elementBytes(argument));
  }
  if (shortest == SIZE_MAX) throw ArgumentError("no input tells the patch its size: give size=");
  return {shortest};
}

size_t KernelStep::bind(Graph& graph, cl::Slot& slot, const std::vector<size_t>& size) const {
  const cl::Argument& argument = slot.argument();
  if (argument.kind == ArgumentKind::Image) {
    if (!argument.writable) {
      slot.set(interop::resourceOf(graph.image(argument.name)));
      return 0;
    }
    if (size.size() != 2) throw ArgumentError("the size of an image is (width, height)");
    const auto side = [](size_t length) {
      return static_cast<int>(std::min<size_t>(length, INT32_MAX));
    };
    const TexturePtr image = graph.result(argument.name, side(size[0]), side(size[1]));
    clearForKernel(image);
    slot.set(interop::resourceOf(image));
    return 0;
  }
  MemoryPtr array;
  if (argument.writable) {
    array = graph.resultArray(argument.name, productOf(size, elementBytes(argument)));
    array->contents = contentsFor(argument.type, array->size() / elementBytes(argument));
    array->fill(uint8_t{0});
  } else {
    const auto found = graph.call().arrays.find(argument.name);
    if (found == graph.call().arrays.end()) {
      throw ArgumentError(fmt::format("the patch needs an array for {}", argument.name),
                          declarationOf(argument.name).where);
    }
    array = found->second;
  }
  slot.set(array);
  return array->size() / elementBytes(argument);
}

void KernelStep::run(Graph& graph) {
  struct Release {
    cl::Kernel& kernel;
    ~Release() { kernel.releaseResources(); }
  } const release{*kernel_};

  const std::vector<size_t> size = sizeFor(graph.call());
  std::map<std::string, size_t> lengths;
  for (cl::Slot& slot : kernel_->entry().slots()) {
    const cl::Argument& argument = slot.argument();
    if (argument.kind == ArgumentKind::Image || argument.kind == ArgumentKind::Buffer) {
      lengths[std::string(kLengthPrefix) + argument.name] = bind(graph, slot, size);
    } else if (argument.kind == ArgumentKind::Local) {
      slot.set(cl::LocalBytes{kernel_->maxLocalSize() * elementBytes(argument)});
    } else if (argument.kind == ArgumentKind::Sampler) {
      if (slot.isSet()) continue;
      slot.set(std::make_shared<cl::Sampler>(kernel_->context(), "nearest", "clamp", false));
    } else if (const auto length = lengths.find(argument.name); length != lengths.end()) {
      kernel_->set(std::string_view(argument.name), length->second);
    } else {
      std::vector<cl::Number> numbers;
      for (const double number : graph.values.read(argument.name)) {
        numbers.push_back(cl::nearest(number, argument.type.scalar));
      }
      numbers.resize(argument.type.width);
      slot.set(numbers);
    }
  }
  const std::vector<size_t>& threads = graph.call().threads.empty() ? size : graph.call().threads;
  cl::Range range;
  for (const size_t count : threads) range.global.at.at(range.global.count++) = count;
  kernel_->launch(range, {.eventWanted = false});
}

}  // namespace afield::effects
