// A kernel's launches. pybind11's dispatch would cost as much as the driver's own work, so setting
// an argument and the plain forms of execute1D, 2D and 3D are called by Python directly.
#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "bindings/cl_kernels.h"
#include "bindings/dropped_result.h"
#include "bindings/pictures.h"
#include "bindings/wrong_calls.h"

namespace afield::bindings {
namespace {

using cl::Kernel;

/// 0 for one that is left open.
size_t localFrom(py::handle size) {
  if (PyLong_CheckExact(size.ptr())) {
    int overflow = 0;
    const long local = PyLong_AsLongAndOverflow(size.ptr(), &overflow);
    if (overflow == 0 && (local > 0 || local == -1)) return std::max(local, 0L);
  }
  if (size.is_none() || (PyNumber_Check(size.ptr()) != 0 && size.equal(py::int_(-1)))) return 0;
  const size_t local = countFrom(size, "a local size, unless it is -1,");
  if (local == 0) throw ArgumentError("a local size cannot be 0: -1 lets afield choose");
  return local;
}

size_t sizeAlong(const cl::Sizes& sizes, int dimension) {
  if (dimension >= 0 && dimension < 3) return dimension < sizes.count ? sizes[dimension] : 1;
  throw ArgumentError(fmt::format("a dimension is 0, 1 or 2, not {}", dimension));
}

cl::Event execute(Kernel& kernel, std::initializer_list<py::handle> global,
                  std::initializer_list<py::handle> local, py::handle offset, py::handle queue,
                  py::handle after) {
  cl::Range range;
  for (const py::handle size : global)
    range.global[range.global.count++] = countFrom(size, "a launch's size");
  for (const py::handle size : local) range.local[range.local.count++] = localFrom(size);
  if (!offset.is_none()) range.offset = sizesFrom(offset, "an offset");
  return kernel.launch(range, orderFrom(queue, after));
}

cl::Sizes sizesOver(Kernel& kernel, py::handle over) {
  if (PyLong_Check(over.ptr()) || PyTuple_Check(over.ptr()))
    return sizesFrom(over, "a launch's size");
  if (py::hasattr(over, "vertexCount")) return sizesFrom(over.attr("vertexCount"), "a mesh's size");
  if (const auto resource = maybeResource(over)) return kernel.sizesOver(*resource);
  if (py::hasattr(over, "width") && py::hasattr(over, "height"))
    return sizesFrom(py::make_tuple(over.attr("width"), over.attr("height")), "a launch's size");
  if (PyList_Check(over.ptr()) ||
      (PyNumber_Check(over.ptr()) != 0 && !py::isinstance<py::array>(over)))
    return sizesFrom(over, "a launch's size");
  throw ArgumentError(fmt::format(
      "kernel {} runs over a texture, an image, a buffer, a mesh, a count or a shape, not {}",
      kernel.name(), describeValue(over)));
}

cl::Event runOver(Kernel& kernel, py::handle over, const py::kwargs& arguments) {
  for (const auto& [name, value] : arguments) setArgument(kernel, name, value);
  if (runProgressive(kernel, over)) return {};
  return kernel.launch({sizesOver(kernel, over), kernel.localSizes()});
}

/// For an object that is known to be of a bound class. Null until it is made.
template <class T>
T* valueIn(PyObject* object) {
  auto* instance = reinterpret_cast<py::detail::instance*>(object);
  return static_cast<T*>(instance->simple_layout ? instance->simple_value_holder[0]
                                                 : instance->get_value_and_holder().value_ptr());
}

Kernel& kernelIn(PyObject* self) {
  auto* kernel = valueIn<Kernel>(self);
  if (kernel == nullptr) throw ArgumentError("a kernel is made by cl.makeKernel()");
  return *kernel;
}

/// Most launches' events are dropped at once, so the last one's Python object is used again.
PyObject* eventObject(cl::Event event) {
  static PyObject* last = nullptr;
  if (last != nullptr && Py_REFCNT(last) == 1) {
    *valueIn<cl::Event>(last) = std::move(event);
  } else {
    Py_XSETREF(last, py::cast(std::move(event)).release().ptr());
  }
  return Py_NewRef(last);
}

/// False unless it is one of Python's own numbers, and a float holds it with one rounding.
bool readFloat(PyObject* value, float& number) {
  constexpr long kExact = 1L << 24;
  if (PyFloat_CheckExact(value)) {
    const double given = PyFloat_AS_DOUBLE(value);
    if (std::abs(given) > std::numeric_limits<float>::max()) return false;
    number = static_cast<float>(given);
    return true;
  }
  int overflow = 0;
  const long whole = PyLong_CheckExact(value) ? PyLong_AsLongAndOverflow(value, &overflow) : kExact;
  number = static_cast<float>(whole);
  return overflow == 0 && whole < kExact && whole > -kExact;
}

/// The commonest values, with none of assignArgument()'s questions. False for all others.
bool assignQuickly(cl::Slot& slot, PyObject* value) {
  const cl::Type& type = slot.argument().type;
  if (slot.argument().kind != cl::Argument::Kind::Value) {
    static const py::handle memoryType = py::type::handle_of<cl::Memory>();
    if (!py::type::handle_of(value).is(memoryType) || !slot.resource() ||
        slot.resource().get() != valueIn<cl::Memory>(value)) {
      return false;
    }
    slot.set(slot.resource());
    return true;
  }
  if (slot.control() || type.width > 4) return false;
  if (type.scalar == cl::Scalar::Int && type.width == 1 && PyLong_CheckExact(value)) {
    int overflow = 0;
    const long whole = PyLong_AsLongAndOverflow(value, &overflow);
    if (overflow != 0 || !std::in_range<int32_t>(whole)) return false;
    const auto number = static_cast<int32_t>(whole);
    slot.setBytes(std::as_bytes(std::span(&number, 1)));
    return true;
  }
  if (type.scalar != cl::Scalar::Float) return false;
  if (type.width > 1 && (!PyTuple_CheckExact(value) || PyTuple_GET_SIZE(value) != type.width))
    return false;
  std::array<float, 4> numbers{};
  for (int i = 0; i < type.width; ++i) {
    if (!readFloat(type.width == 1 ? value : PyTuple_GET_ITEM(value, i), numbers[i])) return false;
  }
  slot.setBytes(std::as_bytes(std::span(numbers)).first(type.size));
  return true;
}

int setDirectly(PyObject* self, PyObject* key, PyObject* value) {
  try {
    if (value == nullptr) throw ArgumentError("a kernel's arguments cannot be deleted");
    Kernel& kernel = kernelIn(self);
    int overflow = 0;
    const long index = PyLong_CheckExact(key) ? PyLong_AsLongAndOverflow(key, &overflow) : -1;
    if (index < 0) {
      setArgument(kernel, key, value);
      return 0;
    }
    kernel.update(static_cast<std::ptrdiff_t>(index), [&](cl::Slot& slot) {
      if (!assignQuickly(slot, value)) assignArgument(slot, value, kernel.context());
    });
    return 0;
  } catch (...) {
    py::detail::try_translate_exceptions();
    return -1;
  }
}

/// Takes the calls that give every size by position, and leaves the rest to the full method.
template <int Dimensions>
class Direct {
 public:
  static void replace(py::handle type, const char* name) {
    full = py::object(type.attr(name)).release();
    explainWrongCalls(full, name);
    static const auto doc = full.attr("__doc__").cast<std::string>();
    static PyMethodDef method{name,
                              reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                              METH_FASTCALL | METH_KEYWORDS, doc.c_str()};
    type.attr(name) = py::reinterpret_steal<py::object>(
        PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method));
  }

 private:
  static PyObject* call(PyObject* self, PyObject* const* values, Py_ssize_t count,
                        PyObject* names) {
    try {
      if (names != nullptr || count != 2 * Dimensions) {
        const auto method = py::reinterpret_steal<py::object>(PyMethod_New(full.ptr(), self));
        return method ? PyObject_Vectorcall(method.ptr(), values, count, names) : nullptr;
      }
      cl::Range range;
      range.global.count = range.local.count = Dimensions;
      for (int i = 0; i < Dimensions; ++i) {
        range.global[i] = countFrom(values[i], "a launch's size");
        range.local[i] = localFrom(values[Dimensions + i]);
      }
      // On a GPU, a timed event costs twice as much as the launch.
      if (!resultIsDropped(count)) return eventObject(kernelIn(self).launch(range));
      kernelIn(self).launch(range, {.eventWanted = false});
      return Py_NewRef(Py_None);
    } catch (...) {
      py::detail::try_translate_exceptions();
      return nullptr;
    }
  }

  static inline py::handle full;
};

}  // namespace

void bindClLaunches() {
  auto kernel = boundClass<Kernel>();
  using Size = py::handle;
  const auto offset = "offset"_a = py::none();
  const auto queue = "queue"_a = py::none();
  const auto after = "after"_a = py::none();
  const py::kw_only named;
  kernel
      .def(
          "execute1D",
          [](Kernel& it, Size n, Size local, py::handle from, py::handle on, py::handle waits) {
            return execute(it, {n}, {local}, from, on, waits);
          },
          "count"_a, "local"_a = -1, named, offset, queue, after,
          "Launch it. A local size of -1 lets afield choose.")
      .def(
          "execute2D",
          [](Kernel& it, Size w, Size h, Size lw, Size lh, py::handle from, py::handle on,
             py::handle waits) {
            return execute(it, {w, h}, {lw, lh}, from, on, waits);
          },
          "width"_a, "height"_a, "localWidth"_a = -1, "localHeight"_a = -1, named, offset, queue,
          after, "Launch it. A local size of -1 lets afield choose.")
      .def(
          "execute3D",
          [](Kernel& it, Size w, Size h, Size d, Size lw, Size lh, Size ld, py::handle from,
             py::handle on, py::handle waits) {
            return execute(it, {w, h, d}, {lw, lh, ld}, from, on, waits);
          },
          "width"_a, "height"_a, "depth"_a, "localWidth"_a = -1, "localHeight"_a = -1,
          "localDepth"_a = -1, named, offset, queue, after,
          "Launch it. A local size of -1 lets afield choose.")
      .def("run", &runOver, "over"_a, py::pos_only(),
           "Set arguments by name, and launch over a texture, image, buffer, mesh, count or shape.")
      .def(
          "globalWorkSize",
          [](Kernel& it, int dimension, Size size) {
            if (!size.is_none()) {
              const size_t count = countFrom(size, "a global size");
              if (count == 0) throw ArgumentError("a global size cannot be 0");
              it.setGlobalSize(dimension, count);
            }
            return sizeAlong(it.storedRange().global, dimension);
          },
          "dimension"_a, "size"_a = py::none(), "Get or set a size for cl.enqueue.")
      .def(
          "localWorkSize",
          [](Kernel& it, int dimension, Size size) {
            if (!size.is_none()) it.setLocalSize(dimension, localFrom(size));
            const auto local = static_cast<int64_t>(sizeAlong(it.storedRange().local, dimension));
            return local == 0 ? -1 : local;
          },
          "dimension"_a, "size"_a = py::none(), "Get or set a local size for cl.enqueue and run.");
  auto* type = reinterpret_cast<PyTypeObject*>(kernel.ptr());
  type->tp_as_mapping->mp_ass_subscript = setDirectly;
  type->tp_setattro = setDirectly;
  Direct<1>::replace(kernel, "execute1D");
  Direct<2>::replace(kernel, "execute2D");
  Direct<3>::replace(kernel, "execute3D");
}

}  // namespace afield::bindings
