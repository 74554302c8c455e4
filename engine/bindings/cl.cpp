// OpenCLSystem, and what the stage asks of OpenCL.
#include "bindings/cl.h"

#include <fmt/core.h>

#include "cl/allocator.h"
#include "cl/build_process.h"
#include "cl/device_choice.h"
#include "cl/guards.h"
#include "cl/launch.h"
#include "cl/pending_launches.h"
#include "cl/trial.h"
#include "cl/tuner.h"
#include "core/faults.h"
#include "core/files.h"

namespace afield::bindings {
namespace {

using cl::System;
using Name = std::optional<std::string>;

py::object standardSystem() {
  static const py::handle kept = py::cast(System::standard()).release();
  return py::reinterpret_borrow<py::object>(kept);
}

const cl::Device& deviceFrom(py::handle device) {
  if (py::isinstance<cl::Device>(device)) return device.cast<const cl::Device&>();
  return cl::findDevice(py::str(device));
}

Source kernelSource(py::handle source) {
  if (py::isinstance<py::str>(source) && py::len(source) < 256) {
    const auto text = source.cast<std::string>();
    if (text.ends_with(".cl") && text.find_first_of("\n(#") == std::string::npos) {
      throw ArgumentError(fmt::format(
          "a string is source text. For the file, give pathlib.Path(\"{0}\") or '#include \"{0}\"'",
          text));
    }
  }
  return sourceFrom(source);
}

std::string optionsFrom(py::handle options) {
  if (options.is_none()) return {};
  if (py::isinstance<py::str>(options)) return options.cast<std::string>();
  return py::str(" ").attr("join")(options).cast<std::string>();
}

cl::Kernel::Ptr makeKernel(const System& system, py::handle source, const Name& entry,
                           py::handle options, const Name& name) {
  cl::Recipe recipe{system.context(), {kernelSource(source)}, optionsFrom(options)};
  const cl::Build build(recipe);
  std::string wanted = entry.value_or("");
  // In Field, `name` is the entry point's.
  for (const cl::Signature& kernel : build.binary()->kernels) {
    if (!entry && kernel.name == name) wanted = kernel.name;
  }
  return std::make_shared<cl::Kernel>(std::move(recipe), build, wanted, name.value_or(""));
}

cl::Kernel::Ptr makeKernelFromElement(const System& system, py::handle box, const Name& entry,
                                      py::handle options, const Name& name) {
  if (!py::hasattr(box, "_file"))
    throw ArgumentError("makeKernelFromElement takes cl and a box, such as _self, not " +
                        describeValue(box));
  const py::object path = box.attr("_file")(".cl");
  if (!files::exists(pathFrom(path))) {
    throw Error(py::str("this box has no OpenCL text: put its kernel in {.name}")
                    .format(path)
                    .cast<std::string>());
  }
  return makeKernel(system, path, entry, options, name);
}

std::shared_ptr<cl::Program> addProgram(System& system, py::handle source, const std::string& name,
                                        py::handle options) {
  std::vector<Source> sources;
  if (PyList_Check(source.ptr()) || PyTuple_Check(source.ptr())) {
    for (const py::handle part : source) sources.push_back(kernelSource(part));
  } else {
    sources.push_back(kernelSource(source));
  }
  return system.addProgram(std::move(sources), name, optionsFrom(options));
}

cl::Memory::Ptr makeMemory(const System& system, py::handle data, py::handle dtype) {
  const bool isSize = !py::isinstance<py::iterable>(data) || py::isinstance<py::str>(data);
  if (isSize && !py::isinstance<py::array>(data)) {
    auto memory = cl::Memory::make(system.context(), countFrom(data, "a size in bytes"));
    if (!dtype.is_none()) memory->contents = {elementOf(dtypeFrom(dtype))};
    return memory;
  }
  py::array array = packedArray(data, dtype);
  if (!dtype.is_none())
    array = array.attr("astype")(dtypeFrom(dtype).attr("base"), "copy"_a = false);
  auto memory = memoryHolding(system.context(), array);
  if (PyBytes_Check(data.ptr()) || PyByteArray_Check(data.ptr())) memory->contents = {};
  return memory;
}

std::shared_ptr<System> makeContext(py::handle devices) {
  std::vector<const cl::Device*> chosen;
  if (PyList_Check(devices.ptr()) || PyTuple_Check(devices.ptr())) {
    for (const py::handle device : devices) chosen.push_back(&deviceFrom(device));
  } else {
    chosen.push_back(devices.is_none() ? &cl::defaultDevice() : &deviceFrom(devices));
  }
  return std::make_shared<System>(std::make_shared<cl::Context>(std::move(chosen)));
}

cl::Event enqueue(const System& system, cl::Kernel& kernel, py::handle queue, py::handle after) {
  if (kernel.context()->get() != system.context()->get())
    throw ArgumentError(fmt::format("kernel {} belongs to another OpenCL context", kernel.name()));
  cl::Order order = orderFrom(queue, after);
  order.queue = &system.context()->queueFor(order);
  return kernel.launch(kernel.storedRange(), order);
}

void bindSystemClass(py::classh<System>& system) {
  constexpr auto kPermanent = py::return_value_policy::reference;
  const auto none = py::none();
  // __new__ hands out the one default, on which pybind11 then skips __init__.
  system
      .def_static(
          "__new__", [](py::handle, py::handle) { return standardSystem(); }, "cls"_a,
          "queue"_a = none)
      .def(py::init([](py::handle) { return System::standard(); }), "queue"_a = none)
      .def_static("getPlatforms", &cl::platforms, kPermanent, "The machine's OpenCL drivers.")
      .def_static("getDevices", &cl::devices, kPermanent, "Every device of every platform.")
      .def_static(
          "makeContext", &makeContext, "devices"_a = none,
          "Another context, on one device or a list: each a Device, an index or part of a name.")
      .def_property_readonly(
          "device", [](const System& it) { return &it.context()->device(); }, kPermanent)
      .def_property_readonly(
          "devices", [](const System& it) { return it.context()->devices(); }, kPermanent)
      .def_property_readonly(
          "queue", [](const System& it) { return it.context()->queue().shared_from_this(); },
          "Where commands go unless they name another.")
      .def(
          "makeQueue",
          [](const System& it, py::handle device) {
            return it.context()->makeQueue(device.is_none() ? it.context()->device()
                                                            : deviceFrom(device));
          },
          "device"_a = none, "Another queue, on one of the context's devices.")
      .def("makeKernel", &makeKernel, "source"_a, "entry"_a = none, "options"_a = "", py::kw_only(),
           "name"_a = none,
           R"doc(
Build a kernel from text or a Path. `name` sets its parameters apart from others'.

With no `entry`, it is the kernel called `name`, or `main_kernel`, or the only one. `options` is a
string or a list, such as "-D N=4". `AFIELD_CPU` or `AFIELD_GPU` is defined as 1. afield resolves
includes itself, so `-I` has no effect. A source may have 4 MiB, and with its includes 16 MiB,
1,000,000 lines, and 2,000 includes, 64 deep.
)doc")
      .def("addProgram", &addProgram, "source"_a, "name"_a = "", "options"_a = "",
           "Build a source, or a list of them together.")
      .def("getProgram", &System::program, "name"_a, R"doc(
The program last added under this name.

The name goes when its box runs again.
)doc")
      .def("makeMemory", &makeMemory, "data"_a, "dtype"_a = none,
           R"doc(
A buffer: this many zero bytes, or a copy of an array.

An array keeps its dtype unless you give one, and a list becomes float32 or int32. A dtype is
anything that NumPy takes, but an OpenCL name means what it does in a kernel: "float" and "int" have
4 bytes, and "float4" gives rows of four. "int8" and "float16" are NumPy's.

An allocation is refused, with the sizes, if it is empty or over `device.maxAllocation`. In the
host's memory it is also refused if it would leave under 128 MiB of the machine's free memory, of a
cgroup's cap or of the process's limit. So a size with too many zeros cannot make the machine swap.
)doc")
      .def(
          "makeUserEvent",
          [](const System& it) { return std::make_unique<cl::UserEvent>(it.context()->get()); },
          "An event that holds commands back until its complete(), or until it is dropped.")
      .def("enqueue", &enqueue, "kernel"_a, "queue"_a = none, py::kw_only(), "after"_a = none,
           R"doc(
Launch a kernel at its globalWorkSize and localWorkSize.

By default that is 128 groups of 128, which suits a grid-stride loop.
)doc")
      .def(
          "then",
          [](const System& it, py::handle function) {
            callAfter(it.context()->queue().marker(), function);
          },
          "function"_a, "Call `function` between frames, once the work queued so far is done.")
      .def(
          "finish",
          [](const System& it) {
            it.context()->queue().finish();
            cl::poll();
          },
          "Wait for the queued work, and call the callbacks that are due.")
      .def("__repr__", [](const System& it) {
        return fmt::format("<OpenCLSystem on {}>", it.context()->device().name);
      });
}

void bindForStage(py::module_& module) {
  module.def(
      "prefetchKernel", [](py::handle path) { cl::prefetch(pathFrom(path)); }, "path"_a);
  module.def("reportFaultsTo", &faults::reportTo, "fd"_a);
  module.def("setBuildHelper", &cl::build_process::setCommand, "command"_a);
  module.def("serveBuilds", &cl::build_process::serve);
  module.def("serveTrial", &cl::trial::serve);
  if (const py::object python = py::module_::import("sys").attr("executable"); py::bool_(python)) {
    cl::trial::setCommand(
        {pathFrom(python), "-Pc", "from afield import _engine; _engine.serveTrial()"});
  }
  module.def("tryDevice", &cl::trial::freshVerdict, "device"_a,
             "Why it cannot run sheets, or an empty string. The verdict is remembered.");
  module.def(
      "rankedDevices", [] { return cl::rankedDevices(cl::wantedDevice()); },
      py::return_value_policy::reference, "Those that could be the default, the best first.");
  module.def("whyRankedAfter", &cl::whyRankedAfter, "device"_a, "better"_a);
  module.def("setGuards", &cl::guards::enable, "on"_a);
  module.def("setTuning", &cl::Tuning::enable, "on"_a);
  module.def("setProfiling", &cl::pending_launches::setProfiling, "on"_a);
  module.def(
      "takeProfile",
      [] {
        std::vector<std::tuple<std::string, std::string, double, size_t>> rows;
        for (const auto& [box, kernel, seconds, launches] : cl::pending_launches::takeProfile())
          rows.emplace_back(box, kernel, seconds * 1000, launches);
        return rows;
      },
      "Since the last call, for each: (box, kernel, milliseconds, launches).");
  module.def("hasOpenCL", &cl::Context::hasStandard);
  module.def("pollOpenCL", &cl::poll, "wait"_a = false);
  module.def(
      "deviceMemory",
      [] {
        const auto [count, bytes] = cl::allocator::usage();
        return std::pair(count, bytes);
      },
      "The number of live buffers and images, and their bytes.");
}

}  // namespace

void bindCl(py::module_& module) {
  py::classh<System> system(module, "OpenCLSystem",
                            R"doc(
An OpenCL context. Calling the class gives the process's default.

A box has it as `cl`. It needs no display and no OpenGL, and ignores Field's
`canvas.getPostQueue()`. Only the default context shares with the canvas, and mixing the objects of
two is an ArgumentError. Use it and its objects from one thread. Shared virtual memory, pipes,
device-side queues, SPIR-V, and 1D or array images are not offered.

Every command but `run` takes `queue=`, and `after=`: an event or a list of them. Each returns an
event unless it returns data. Queues run in order. Commands on different queues that share a buffer
keep the order of your calls, unless both only read it. An object stays valid while anything refers
to it, a kernel's argument or a queued command included.
)doc");
  bindClDevices(module);
  bindClMemory(module);
  bindClImages(module);
  bindClKernels(module);
  bindSystemClass(system);
  bindClForeign();
  module.def("makeKernelFromElement", &makeKernelFromElement, "cl"_a, "box"_a,
             "entry"_a = py::none(), "options"_a = "", py::kw_only(), "name"_a = py::none(),
             "A kernel from the box's own .cl file, which it follows.");
  bindForStage(module);
}

}  // namespace afield::bindings
