// Platforms, devices, queues and events.
#include <fmt/core.h>

#include "bindings/cl.h"
#include "cl/launch.h"

namespace afield::bindings {
namespace {

using cl::Device;
using cl::Event;
using cl::Platform;
using cl::Queue;

template <class T>
using Permanent = py::class_<T, std::unique_ptr<T, py::nodelete>>;

// Each in the order of its enum.
constexpr std::array kDeviceKinds = {"cpu", "gpu", "accelerator"};
constexpr std::array kStatuses = {"complete", "running", "submitted", "queued", "failed"};

void bindHardware(py::module_& module) {
  Permanent<Platform> platform(module, "Platform", "One OpenCL driver.");
  Permanent<Device>(module, "Device", R"doc(
An OpenCL device. Sizes of memory are in bytes.

`kind` is "cpu", "gpu" or "accelerator". `glSharing` is as the driver advertises it.
)doc")
      .def_readonly("index", &Device::index)
      .def_readonly("name", &Device::name)
      .def_readonly("vendor", &Device::vendor)
      .def_readonly("version", &Device::version)
      .def_readonly("driverVersion", &Device::driverVersion)
      .def_readonly("languageVersion", &Device::languageVersion)
      .def_readonly("platform", &Device::platform)
      .def_property_readonly(
          "kind", [](const Device& it) { return kDeviceKinds.at(static_cast<size_t>(it.kind)); })
      .def_readonly("extensions", &Device::extensions)
      .def_readonly("computeUnits", &Device::computeUnits)
      .def_readonly("clockMHz", &Device::clockMHz)
      .def_readonly("floatVectorWidth", &Device::floatVectorWidth)
      .def_readonly("maxWorkGroupSize", &Device::maxWorkGroupSize)
      .def_readonly("maxWorkItemSizes", &Device::maxWorkItemSizes)
      .def_readonly("globalMemory", &Device::globalMemory)
      .def_readonly("localMemory", &Device::localMemory)
      .def_readonly("constantMemory", &Device::constantMemory)
      .def_readonly("maxAllocation", &Device::maxAllocation)
      .def_readonly("alignment", &Device::alignment)
      .def_readonly("maxImage2D", &Device::maxImage2D)
      .def_readonly("maxImage3D", &Device::maxImage3D)
      .def_readonly("images", &Device::images)
      .def_readonly("glSharing", &Device::glSharing)
      .def_readonly("fp16", &Device::fp16)
      .def_readonly("fp64", &Device::fp64)
      .def("__repr__",
           [](const Device& it) { return fmt::format("<Device {}: {}>", it.index, it.name); });
  platform.def_readonly("name", &Platform::name)
      .def_readonly("vendor", &Platform::vendor)
      .def_readonly("version", &Platform::version)
      .def_readonly("extensions", &Platform::extensions)
      .def_readonly("devices", &Platform::devices)
      .def("__repr__", [](const Platform& it) { return fmt::format("<Platform {}>", it.name); });
}

void bindEvents(py::module_& module) {
  py::class_<Event>(module, "Event", R"doc(
A queued command.

A callback never runs on a driver's thread. It runs between frames, or inside `finish()` or
`wait()`, as the box that gave it, and is dropped if that box has run again meanwhile. In a script,
each `canvas.draw()` is a frame. `times` has `queued`, `submitted`, `started` and `ended`.
)doc")
      .def_property_readonly(
          "status", [](const Event& it) { return kStatuses.at(static_cast<size_t>(it.status())); },
          "queued, submitted, running, complete or failed.")
      .def_property_readonly("done", &Event::done, "Whether it is complete, or has failed.")
      .def_property_readonly("seconds", &Event::seconds, "How long it ran. Asking waits for it.")
      .def_property_readonly(
          "times",
          [](const Event& it) {
            const auto [queued, submitted, started, ended] = it.times();
            return py::dict("queued"_a = queued, "submitted"_a = submitted, "started"_a = started,
                            "ended"_a = ended);
          },
          "Nanoseconds on the device's clock. Asking waits for it.")
      .def(
          "wait",
          [](const Event& it) {
            it.wait();
            cl::poll();
          },
          "Wait for the command, and call the callbacks that are due.")
      .def("then", &callAfter, "function"_a, "Call `function` between frames, once it is done.");
  py::class_<cl::UserEvent, Event>(module, "UserEvent", "An event that your code completes.")
      .def("complete", &cl::UserEvent::complete, "Let the commands that wait for it go.");
}

void bindQueues(py::module_& module) {
  py::classh<Queue>(module, "Queue", "Commands that run in order on one device.")
      .def_property_readonly("device", &Queue::device, py::return_value_policy::reference)
      .def(
          "marker",
          [](Queue& it, py::handle after) { return it.marker(orderFrom(py::none(), after).after); },
          "after"_a = py::none(), "An event for the commands so far, and those in `after`.")
      .def(
          "barrier",
          [](Queue& it, py::handle after) {
            return it.barrier(orderFrom(py::none(), after).after);
          },
          "after"_a = py::none(), "A marker that later commands wait for.")
      .def("flush", &Queue::flush, "Start the queued commands.")
      .def(
          "finish",
          [](Queue& it) {
            it.finish();
            cl::poll();
          },
          "Wait for the queued commands, and call the callbacks that are due.");
}

}  // namespace

void callAfter(const Event& event, py::handle callback) {
  if (PyCallable_Check(callback.ptr()) == 0)
    throw ArgumentError("then() takes a function, not " + describeValue(callback));
  py::object owned =
      py::module_::import("afield._context").attr("current")().attr("owned")(callback);
  event.then([owned = std::move(owned)] { owned(); });
}

void bindClDevices(py::module_& module) {
  bindHardware(module);
  bindEvents(module);
  bindQueues(module);
}

}  // namespace afield::bindings
