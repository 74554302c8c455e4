// Kernels and programs.
#include <fmt/core.h>

#include "bindings/cl_kernels.h"

namespace afield::bindings {
namespace {

using cl::Kernel;

template <class Use>
auto withKey(py::handle key, const Use& use) {
  Py_ssize_t number = 0;
  if (PyUnicode_Check(key.ptr())) {
    const char* text = PyUnicode_AsUTF8AndSize(key.ptr(), &number);
    if (text == nullptr) throw py::error_already_set();
    return use(std::string_view(text, number));
  }
  if (PyIndex_Check(key.ptr()) == 0)
    throw ArgumentError("an argument is chosen by position or name, not by " + describeValue(key));
  number = PyNumber_AsSsize_t(key.ptr(), nullptr);
  if (number == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
  return use(number);
}

const cl::Slot& slotFor(Kernel& kernel, py::handle key) {
  return *withKey(key, [&](auto which) { return &kernel.slot(which); });
}

void setNamed(Kernel& kernel, const py::kwargs& arguments) {
  for (const auto& [name, value] : arguments) setArgument(kernel, name, value);
}

py::object callKernel(py::object self, const py::args& values, const py::kwargs& arguments) {
  auto& kernel = self.cast<Kernel&>();
  // Last first, so that one too many is refused before anything has changed.
  if (!values.empty()) kernel.slot(static_cast<std::ptrdiff_t>(values.size()) - 1);
  for (size_t i = 0; i < values.size(); ++i) setArgument(kernel, py::int_(i), values[i]);
  setNamed(kernel, arguments);
  return self;
}

py::object attributeOf(Kernel& kernel, const std::string& name) {
  if (const cl::Slot* slot = kernel.find(name)) return argumentValue(*slot);
  throw py::attribute_error(
      fmt::format("kernel {} has no argument or attribute '{}'", kernel.name(), name));
}

std::optional<size_t> firstOutput(Kernel& kernel) {
  const auto& arguments = kernel.entry().signature().arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].kind == cl::Argument::Kind::Image && arguments[i].writable) return i;
  }
  return std::nullopt;
}

/// The images that it reads: those that an annotation names, or else the others.
std::vector<std::string> imagesRead(Kernel& kernel, bool named) {
  std::vector<std::string> names;
  for (const cl::Slot& slot : kernel.entry().slots()) {
    const cl::Argument& argument = slot.argument();
    if (argument.kind == cl::Argument::Kind::Image && !argument.writable && slot.isNamed() == named)
      names.push_back(argument.name);
  }
  return names;
}

}  // namespace

void setArgument(Kernel& kernel, py::handle key, py::handle value) {
  withKey(key, [&](auto which) {
    kernel.update(which, [&](cl::Slot& slot) { assignArgument(slot, value, kernel.context()); });
  });
}

void bindClKernels(py::module_& module) {
  py::classh<Kernel> kernel(module, "Kernel", R"doc(
A kernel and the values of its arguments.

Set one as `kernel[0]`, `kernel["gain"]` or `kernel.gain`, or by a call. It keeps its value until it
is set again. The signature, with typedefs resolved, decides what each takes:

- `char` to `ulong`, or an enum: any whole number that the type holds, such as 7, 7.0 or True.
- `half`, `float`, `double`: any number within the type's range, an infinity or a NaN.
- A vector: that many numbers. A `float2` also takes a complex number, and a `char16` that many
  bytes.
- A struct: a dict or a tuple of its members, a NumPy record, or bytes of its size. A union, or a
  struct whose members depend on the preprocessor or include a union, is checked by its size alone,
  and takes the last two.
- `global T*`, `constant T*`: a buffer, a mesh's `buffer(id)`, or an array or a list, which is
  copied to a new buffer that `kernel[i]` gives.
- `local T*`: the bytes to set aside for each work-group.
- `image2d_t`, `image3d_t`: an image, a texture or a frame buffer. One that is only read takes any
  picture.
- `sampler_t`: `cl.makeSampler()`.

A buffer remembers the dtype of the array that filled it, and a kernel that would misread it is
refused. Integers of one size pass for each other, bytes pass for any integer, and `void*`, `char*`
and `uchar*` take anything. `memory.dtype = None` switches the check off. An (N, 3) array given
straight to a `float3*` is padded to 16 bytes a row. A buffer that holds one is refused, since its
bytes would be scrambled.

A launch has at most 2^32 - 1 work-items along a dimension, offset included, and 2^36 in all. A
shape given to `run` has x first. NVIDIA's `log` leaves out a `#warning`.
)doc");
  kernel.def_property_readonly("name", &Kernel::name)
      .def_property_readonly(
          "arguments",
          [](Kernel& it) {
            py::dict arguments;
            for (const cl::Argument& argument : it.entry().signature().arguments)
              arguments[py::str(argument.name)] = argument.declared();
            return arguments;
          },
          "Each argument's name and type, in order.")
      .def_property_readonly("maxLocalSize", &Kernel::maxLocalSize,
                             "The most work-items in one of its groups.")
      .def_property_readonly(
          "buildId", [](Kernel& it) { return it.entry().build().key(); },
          "A string that changes when it is rebuilt from other text.")
      .def_property_readonly(
          "log",
          [](Kernel& it) {
            return py::bytes(it.entry().binary().log).attr("decode")("utf-8", "replace");
          },
          "What the compiler said.")
      .def(
          "dtype",
          [](Kernel& it, py::handle key) { return dtypeOf(slotFor(it, key).argument().type); },
          "argument"_a,
          "The NumPy dtype of an argument, or of what it points to, in the device's layout.")
      .def(
          "reload", [](Kernel& it, py::handle source) { it.reload(sourceFrom(source)); },
          "source"_a,
          R"doc(
Build other source, keeping arguments by name. If that fails, the kernel stays as it was.

It waits, with a warning, until a new argument has a value.
)doc")
      .def("__setitem__", &setArgument, "argument"_a, "value"_a)
      .def("__setattr__", &setArgument, "name"_a, "value"_a)
      .def(
          "__getitem__", [](Kernel& it, py::handle key) { return argumentValue(slotFor(it, key)); },
          "argument"_a)
      .def("__getattr__", &attributeOf, "name"_a)
      .def("__call__", &callKernel, "Set arguments, and return the kernel.")
      .def("__repr__", [](const Kernel& it) { return fmt::format("<Kernel {}>", it.name()); })
      .def("_firstOutput", &firstOutput)
      .def("_freeImages", [](Kernel& it) { return imagesRead(it, false); })
      .def("_namesPictures", [](Kernel& it) { return !imagesRead(it, true).empty(); })
      .def_property_readonly("_fromCache", [](Kernel& it) { return it.entry().binary().fromCache; })
      .def_property_readonly("_localSize",
                             [](Kernel& it) { return it.entry().plan.range.local.at; });
  kernel.attr("__iter__") = py::none();
  bindClLaunches();
  py::classh<cl::Program>(module, "Program", "Sources that were built together.")
      .def("getKernel", &cl::Program::kernel, "name"_a, "The same kernel each time.")
      .def_property_readonly("kernelNames", &cl::Program::kernelNames)
      .def_property_readonly(
          "log",
          [](const cl::Program& it) {
            return py::bytes(it.log()).attr("decode")("utf-8", "replace");
          },
          "What the compiler said.");
}

}  // namespace afield::bindings
