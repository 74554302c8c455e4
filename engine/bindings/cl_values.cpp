// Counts, arrays and dtypes, from Python and back.
#include <fmt/core.h>

#include <cmath>

#include "bindings/cl.h"

namespace afield::bindings {
namespace {

py::object numpyAttr(const char* name) {
  return py::module_::import("numpy").attr(name);
}

py::array arrayOfPlainNumbers(py::handle data, py::handle dtype) {
  if (!dtype.is_none() && dtypeFrom(dtype).has_fields()) return numpyAttr("array")(data, dtype);
  py::array given = numpyAttr("array")(data);
  const char kind = given.dtype().kind();
  if (std::string_view("biufc").find(kind) == std::string_view::npos) return given;
  const char* usual = kind == 'f' ? "float32" : kind == 'c' ? "complex64" : "int32";
  const py::dtype wanted = dtype.is_none() ? py::dtype(usual) : dtypeFrom(dtype);
  py::array converted = given.attr("astype")(wanted.attr("base"));
  const bool whole = converted.dtype().kind() == 'i' || converted.dtype().kind() == 'u';
  if (whole && !numpyAttr("array_equal")(given, converted).cast<bool>()) {
    throw ArgumentError(fmt::format("{} does not fit {}", describeValue(data),
                                    py::str(converted.dtype()).cast<std::string>()));
  }
  return converted;
}

}  // namespace

std::shared_ptr<cl::Resource> maybeResource(py::handle value) {
  if (py::isinstance<cl::Resource>(value)) return value.cast<cl::Resource&>().shared_from_this();
  const py::object give = py::getattr(py::type::handle_of(value), "_resource", py::none());
  return give.is_none() ? nullptr : give(value).cast<cl::Resource&>().shared_from_this();
}

std::shared_ptr<cl::Resource> resourceFrom(py::handle value) {
  if (auto resource = maybeResource(value)) return resource;
  throw ArgumentError("expected a buffer, an image or a texture, not " + describeValue(value));
}

cl::Order orderFrom(py::handle queue, py::handle after) {
  cl::Order order;
  if (!queue.is_none()) {
    if (!py::isinstance<cl::Queue>(queue))
      throw ArgumentError("queue is one from cl.makeQueue(), not " + describeValue(queue));
    order.queue = queue.cast<cl::Queue*>();
  }
  if (after.is_none()) return order;
  const auto add = [&](py::handle event) {
    if (!py::isinstance<cl::Event>(event))
      throw ArgumentError("after is an event or a list of them, not " + describeValue(event));
    order.after.push_back(event.cast<cl::Event&>());
  };
  if (py::isinstance<py::iterable>(after)) {
    for (const py::handle event : after) add(event);
  } else {
    add(after);
  }
  return order;
}

size_t countFrom(py::handle value, const char* what) {
  if (PyLong_CheckExact(value.ptr())) {
    int overflow = 0;
    const long long plain = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (plain >= 0) return plain;
  }
  auto number = py::reinterpret_borrow<py::object>(value);
  // Field's Python 2 divided whole numbers into whole numbers, so 256.0 will do.
  if (PyFloat_Check(value.ptr()) && std::fmod(PyFloat_AS_DOUBLE(value.ptr()), 1) == 0)
    number = py::int_(number);
  number = py::reinterpret_steal<py::object>(PyNumber_Index(number.ptr()));
  const Py_ssize_t count = number ? PyLong_AsSsize_t(number.ptr()) : -1;
  if (count >= 0) return count;
  PyErr_Clear();
  throw ArgumentError(
      fmt::format("{} is a whole number from 0 to 2^63, not {}", what, describeValue(value)));
}

cl::Sizes sizesFrom(py::handle value, const char* what) {
  if (!py::isinstance<py::iterable>(value) || py::isinstance<py::str>(value))
    return {countFrom(value, what)};
  cl::Sizes sizes;
  const Py_ssize_t length = PyObject_Length(value.ptr());
  PyErr_Clear();
  if (length < 1 || length > 3)
    throw ArgumentError(fmt::format("{} has 1 to 3 numbers, not {}", what, describeValue(value)));
  for (const py::handle item : value) sizes.at.at(sizes.count++) = countFrom(item, what);
  return sizes;
}

std::string describeValue(py::handle value) {
  if (py::isinstance<py::array>(value)) {
    return py::str("an array of {.dtype} with shape {.shape}")
        .format(value, value)
        .cast<std::string>();
  }
  if (value.is_none()) return "None";
  return py::str("the {} {}")
      .format(py::type::handle_of(value).attr("__name__"),
              py::module_::import("reprlib").attr("repr")(value))
      .cast<std::string>();
}

py::array packedArray(py::handle data, py::handle dtype) {
  py::array array;
  try {
    // A Vector4 has no type of its own, and np.sin(1) is as much a float as 0.84 is.
    const bool plain = PyFloat_Check(data.ptr());
    if (!plain && py::hasattr(data, "__array__") && py::hasattr(data, "dtype")) {
      array = numpyAttr("asarray")(data);
    } else if (!plain && PyObject_CheckBuffer(data.ptr()) != 0) {
      array = numpyAttr("asarray")(py::memoryview(py::reinterpret_borrow<py::object>(data)));
    } else {
      array = arrayOfPlainNumbers(data, dtype);
    }
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError) &&
        !error.matches(PyExc_OverflowError)) {
      throw;
    }
    throw ArgumentError(fmt::format("{} is not an array of numbers: {}", describeValue(data),
                                    py::str(error.value()).cast<std::string>()));
  }
  const py::dtype own = array.dtype();
  if (std::string_view("biufcV").find(own.kind()) == std::string_view::npos ||
      own.attr("hasobject").cast<bool>()) {
    throw ArgumentError("expected an array of numbers or records, not " + describeValue(data));
  }
  if (!own.attr("isnative").cast<bool>())
    array = array.attr("astype")(own.attr("newbyteorder")("="));
  return py::array::ensure(array, py::array::c_style);
}

py::dtype dtypeFrom(py::handle dtype) {
  // NumPy's own "float" and "int" have 8 bytes. Here a name means what it does in a kernel.
  if (py::isinstance<py::str>(dtype)) {
    const auto name = dtype.cast<std::string>();
    const auto type = cl::Type::named(name);
    const bool numpys = name == "float16" || name.ends_with("int8") || name.ends_with("int16");
    if (type && !numpys) return dtypeOf(*type);
  }
  try {
    auto parsed = py::dtype::from_args(py::reinterpret_borrow<py::object>(dtype));
    if (parsed.itemsize() > 0 && !parsed.attr("hasobject").cast<bool>()) return parsed;
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError)) throw;
  }
  throw ArgumentError("expected a dtype, such as \"float32\", not " + describeValue(dtype));
}

py::dtype dtypeOf(const cl::Type& type) {
  if (type.isNumeric()) {
    py::dtype scalar(cl::numpyName(type.scalar));
    if (type.width == 1) return scalar;
    return py::dtype::from_args(py::make_tuple(scalar, type.size / cl::sizeOf(type.scalar)));
  }
  if (type.fields.empty())
    return py::dtype(type.size == 0 ? "uint8" : fmt::format("V{}", type.size));
  py::list names;
  py::list formats;
  py::list offsets;
  for (const cl::Field& field : type.fields) {
    // A lone float3 member has three numbers, and its padding lies between the members.
    const bool three = field.type.width == 3 && field.shape.empty();
    const py::dtype element = dtypeOf(three ? cl::Type::of(field.type.scalar) : field.type);
    names.append(field.name);
    formats.append(py::make_tuple(
        element, three ? py::tuple(py::make_tuple(3)) : py::tuple(py::cast(field.shape))));
    offsets.append(field.offset);
  }
  return {names, formats, offsets, static_cast<py::ssize_t>(type.size)};
}

cl::Type elementOf(const py::dtype& dtype) {
  const auto size = static_cast<size_t>(dtype.itemsize());
  const char kind = dtype.kind();
  if (kind == 'c' && size <= 16)
    return cl::Type::of(size == 8 ? cl::Scalar::Float : cl::Scalar::Double, 2);
  for (int index = 0; index < static_cast<int>(cl::Scalar::None); ++index) {
    const auto scalar = static_cast<cl::Scalar>(index);
    if (cl::sizeOf(scalar) == size && cl::numpyName(scalar)[0] == (kind == 'b' ? 'u' : kind))
      return cl::Type::of(scalar);
  }
  cl::Type type{.size = size};
  if (!dtype.has_fields())
    return dtype.attr("subdtype").is_none() ? type : elementOf(dtype.attr("base"));
  for (const py::handle name : dtype.attr("names")) {
    const py::tuple entry = dtype.attr("fields")[name];
    type.fields.push_back({name.cast<std::string>(), entry[1].cast<size_t>(),
                           entry[0].attr("shape").cast<std::vector<size_t>>(),
                           elementOf(entry[0].attr("base"))});
  }
  return type;
}

cl::Contents contentsOf(const py::array& array) {
  const std::vector<size_t> shape(array.shape(), array.shape() + array.ndim());
  return {elementOf(array.dtype()), shape.size() > 1 ? shape.back() : 0, shape};
}

cl::Memory::Ptr memoryHolding(const cl::ContextPtr& context, const py::array& array) {
  auto memory = cl::Memory::make(context, array.nbytes(), array.data());
  memory->contents = contentsOf(array);
  return memory;
}

}  // namespace afield::bindings
