// Frames on their way to the network. media/network/outputs.py drives them.
#include "bindings/scene.h"
#include "show/canvas.h"
#include "show/outlet.h"

namespace afield::bindings {

void bindOutlets(py::module_& module) {
  using show::Outlet;
  py::classh<Outlet>(module, "Outlet")
      .def(py::init(
          [](const std::string& coding, std::array<int, 2> size, std::array<double, 4> part) {
            return std::make_unique<Outlet>(Outlet::codingNamed(coding),
                                            picture::Size{size[0], size[1]}, part);
          }))
      .def_property_readonly("bytes", &Outlet::bytes)
      .def("begin", [](Outlet& it, show::Canvas& canvas) { return it.begin(*canvas.result()); })
      .def("collect", &Outlet::collect)
      .def("take", [](Outlet& it, py::array_t<uint8_t, py::array::c_style>& room) {
        const std::span to(room.mutable_data(), static_cast<size_t>(room.size()));
        const py::gil_scoped_release others;
        return it.take(std::as_writable_bytes(to));
      });
}

}  // namespace afield::bindings
