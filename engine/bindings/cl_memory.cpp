// Buffers, and what they share with images.
#include <fmt/core.h>

#include "bindings/cl.h"
#include "cl/allocator.h"
#include "cl/memory_budget.h"

namespace afield::bindings {
namespace {

using cl::Allocation;
using cl::Event;
using cl::Memory;

struct MappedView {
  std::shared_ptr<cl::Mapping> mapping;
  py::array array;
};

size_t lengthFrom(py::handle length, const Allocation& it, size_t start) {
  return length.is_none() ? it.size() - std::min(start, it.size()) : countFrom(length, "a length");
}

py::dtype ownDtype(const Memory& memory, py::handle dtype) {
  if (!dtype.is_none()) return dtypeFrom(dtype);
  const cl::Type& element = memory.contents.element;
  if (element.width != 2) return dtypeOf(element);
  return py::dtype(element.scalar == cl::Scalar::Float    ? "complex64"
                   : element.scalar == cl::Scalar::Double ? "complex128"
                                                          : cl::numpyName(element.scalar));
}

py::object dtypeIfKnown(const Memory& memory) {
  return memory.contents.known() ? py::object(ownDtype(memory, py::none())) : py::none();
}

size_t itemsIn(size_t bytes, const py::dtype& dtype) {
  if (bytes % dtype.itemsize() == 0) return bytes / dtype.itemsize();
  throw ArgumentError(fmt::format("{} bytes are not a whole number of {}, which has {}", bytes,
                                  py::str(dtype).cast<std::string>(), dtype.itemsize()));
}

/// The shape of the array that filled it, when all of it is seen as that again.
std::vector<size_t> shapeFor(const Memory& memory, py::handle given, size_t bytes,
                             const py::dtype& dtype) {
  size_t items = 1;
  for (const size_t extent : memory.contents.shape) items *= extent;
  const size_t count = itemsIn(bytes, dtype);
  const bool same = given.is_none() && bytes == memory.size() && items == count;
  return same && !memory.contents.shape.empty() ? memory.contents.shape : std::vector{count};
}

void noteWritten(Memory& memory, const py::array& array, py::handle data) {
  if (PyBytes_Check(data.ptr()) || PyByteArray_Check(data.ptr())) return;
  cl::Contents contents = contentsOf(array);
  if (static_cast<size_t>(array.nbytes()) != memory.size()) {
    if (memory.contents.shape.size() == 1) memory.contents.columns = contents.columns;
    if (!memory.contents.shape.empty()) return;
    contents.shape.clear();
  }
  memory.contents = std::move(contents);
}

void checkSameType(const Memory& memory, const py::array& array) {
  const cl::Type element = elementOf(array.dtype());
  if (element.size == 1 || cl::sameLayout(element, memory.contents.element)) return;
  throw ArgumentError(
      fmt::format("the buffer holds {} bytes of {}, and was given {} ({} bytes). Convert it with "
                  ".astype(), or set memory.dtype = None",
                  memory.size(), py::str(dtypeIfKnown(memory)).cast<std::string>(),
                  describeValue(array), array.nbytes()));
}

py::array dataFor(const Memory& memory, py::handle data) {
  py::array array = packedArray(data, dtypeIfKnown(memory));
  if (!memory.contents.shape.empty() && static_cast<size_t>(array.nbytes()) != memory.size())
    checkSameType(memory, array);
  return array;
}

void checkRows(const Memory& memory, const py::array& array) {
  const size_t columns = contentsOf(array).columns;
  if (memory.contents.columns != 4 || (columns != 2 && columns != 3) ||
      static_cast<size_t>(array.nbytes()) == memory.size()) {
    return;
  }
  throw ArgumentError(fmt::format(
      "the buffer holds rows of four numbers, and was given {}. A float3 is padded to four too: "
      "give an (N, 4) array, or flatten this one to write it as it is",
      describeValue(array)));
}

Event writeMemory(Memory& memory, py::handle data, py::handle offset, py::handle queue,
                  py::handle after, bool wait) {
  py::array array = dataFor(memory, data);
  checkRows(memory, array);
  // Waiting behind a user event that the caller has yet to complete would never end.
  if (wait && cl::UserEvent::anyOpen()) {
    array = array.attr("copy")();
    wait = false;
  }
  Event event = memory.write(array.data(), array.nbytes(), countFrom(offset, "an offset"),
                             orderFrom(queue, after), wait);
  if (!wait) event.keepAlive(std::make_shared<py::array>(array));
  noteWritten(memory, array, data);
  return event;
}

py::array readMemory(Memory& memory, py::handle dtype, py::handle offset, py::handle length,
                     py::handle queue, py::handle after) {
  const py::dtype type = ownDtype(memory, dtype);
  const size_t start = countFrom(offset, "an offset");
  const size_t bytes = lengthFrom(length, memory, start);
  memory.checkSpan("read", start, bytes);
  cl::memory_budget::checkHost(bytes);
  py::array array =
      py::module_::import("numpy").attr("empty")(shapeFor(memory, dtype, bytes, type), type);
  memory.read(array.mutable_data(), bytes, start, orderFrom(queue, after));
  return array;
}

Event readInto(Memory& memory, py::handle target, py::handle offset, py::handle queue,
               py::handle after, bool wait) {
  auto array = py::reinterpret_borrow<py::array>(target);
  if (!py::isinstance<py::array>(target) || !array.writeable() || !packedArray(target).is(target))
    throw ArgumentError("readInto takes a packed, writable NumPy array, not " +
                        describeValue(target));
  Event event = memory.read(array.mutable_data(), array.nbytes(), countFrom(offset, "an offset"),
                            orderFrom(queue, after), wait);
  if (!wait) event.keepAlive(std::make_shared<py::array>(array));
  return event;
}

Event fillMemory(Memory& memory, py::handle value, py::handle offset, py::handle length,
                 py::handle queue, py::handle after) {
  const py::array pattern = packedArray(value, dtypeIfKnown(memory));
  const size_t start = countFrom(offset, "an offset");
  std::span bytes(static_cast<const std::byte*>(pattern.data()), pattern.nbytes());
  if (std::all_of(bytes.begin(), bytes.end(), [](std::byte it) { return it == std::byte{}; })) {
    bytes = bytes.first(std::min<size_t>(bytes.size(), 1));  // zeros suit any type and length
  } else if (memory.contents.known()) {
    checkSameType(memory, pattern);
  }
  return memory.fill(bytes, start, lengthFrom(length, memory, start), orderFrom(queue, after));
}

Event copyMemory(Memory& memory, py::handle from, py::handle sourceOffset, py::handle offset,
                 py::handle length, py::handle queue, py::handle after) {
  const auto resource = resourceFrom(from);
  Allocation& source = resource->use(Access::Read);
  const size_t start = countFrom(sourceOffset, "an offset");
  const size_t to = countFrom(offset, "an offset");
  const cl::Order order = orderFrom(queue, after);
  if (auto* image = dynamic_cast<cl::Image*>(&source)) {
    if (start != 0 || !length.is_none())
      throw ArgumentError("an image is copied whole here: image.copyTo() takes an area");
    return image->copyTo(memory, to, image->whole(), order);
  }
  auto& buffer = static_cast<Memory&>(source);
  const size_t bytes = lengthFrom(length, source, start);
  Event event = memory.copyFrom(buffer, bytes, start, to, order);
  if (bytes == memory.size() && bytes == buffer.size() && buffer.contents.known())
    memory.contents = buffer.contents;
  return event;
}

size_t bytesOf(size_t count, size_t item) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item, &bytes))
    throw ArgumentError("the rectangle is larger than any buffer");
  return bytes;
}

cl::Rect rectFrom(py::handle origin, py::handle pitch, size_t item) {
  const cl::Sizes at = sizesFrom(origin, "an origin");
  const cl::Sizes steps = sizesFrom(pitch, "a pitch");
  const size_t row = bytesOf(steps[0], item);
  return {{bytesOf(at[0], item), at[1], at[2]}, row, bytesOf(row, steps[1])};
}

cl::Region regionFrom(const cl::Sizes& size, size_t item) {
  return {bytesOf(size[0], item), size.count > 1 ? size[1] : 1, size.count > 2 ? size[2] : 1};
}

py::array readRect(Memory& memory, py::handle origin, py::handle size, py::handle pitch,
                   py::handle dtype, py::handle queue, py::handle after) {
  const py::dtype type = ownDtype(memory, dtype);
  const cl::Sizes sizes = sizesFrom(size, "a size");
  const cl::Region region = regionFrom(sizes, type.itemsize());
  memory.checkSpan("read", 0, bytesOf(bytesOf(region[0], region[1]), region[2]));
  py::array array = py::module_::import("numpy").attr("empty")(
      std::vector(sizes.at.rend() - sizes.count, sizes.at.rend()), type);
  memory.readRect(array.mutable_data(), rectFrom(origin, pitch, type.itemsize()), region,
                  orderFrom(queue, after));
  return array;
}

Event writeRect(Memory& memory, py::handle data, py::handle origin, py::handle pitch,
                py::handle queue, py::handle after) {
  const py::array array = dataFor(memory, data);
  const cl::Sizes sizes = sizesFrom(array.attr("T").attr("shape"), "a rectangle's shape");
  return memory.writeRect(array.data(), rectFrom(origin, pitch, array.itemsize()),
                          regionFrom(sizes, array.itemsize()), orderFrom(queue, after));
}

Event copyRect(Memory& memory, Memory& source, py::handle sourceOrigin, py::handle origin,
               py::handle size, py::handle sourcePitch, py::handle pitch, py::handle dtype,
               py::handle queue, py::handle after) {
  const size_t item = ownDtype(source, dtype).itemsize();
  return memory.copyRectFrom(source, rectFrom(sourceOrigin, sourcePitch, item),
                             rectFrom(origin, pitch, item),
                             regionFrom(sizesFrom(size, "a size"), item), orderFrom(queue, after));
}

MappedView mapMemory(const Memory::Ptr& memory, py::handle dtype, py::handle offset,
                     py::handle length, bool write, py::handle queue, py::handle after) {
  const py::dtype type = ownDtype(*memory, dtype);
  const size_t start = countFrom(offset, "an offset");
  const size_t bytes = lengthFrom(length, *memory, start);
  const auto shape = shapeFor(*memory, dtype, bytes, type);
  using Held = std::shared_ptr<cl::Mapping>;
  const Held mapping = std::make_shared<cl::Mapping>(
      memory, start, bytes, write ? Access::ReadWrite : Access::Read, orderFrom(queue, after));
  const py::capsule owner(new Held(mapping), [](void* held) { delete static_cast<Held*>(held); });
  py::array array(type, shape, mapping->bytes().data(), owner);
  if (!write) array.attr("setflags")("write"_a = false);
  return {mapping, array};
}

void bindAllocation(py::module_& module) {
  [[maybe_unused]] const py::classh<cl::Resource> resource(
      module, "Resource", "What a kernel can take as a buffer or an image.");
  py::classh<Allocation, cl::Resource>(module, "Allocation", "A buffer or an image.")
      .def_property_readonly("nbytes", &Allocation::size)
      .def(
          "getBuffer",
          [](py::handle self, py::handle dtype) {
            const auto bytes = self.cast<Allocation&>().hostCopy();
            const py::dtype type = dtypeFrom(dtype);
            return py::array(type, std::vector{itemsIn(bytes.size(), type)}, bytes.data(), self);
          },
          "dtype"_a = "uint8",
          "The host's copy, as a flat array. copyFromHost and copyToHost move it.")
      .def(
          "copyFromHost",
          [](Allocation& it, py::handle start, py::handle length) {
            const size_t at = countFrom(start, "a start");
            it.copyFromHost(at, lengthFrom(length, it, at));
          },
          "start"_a = 0, "length"_a = py::none(), "Send bytes of getBuffer() to the device.")
      .def(
          "copyToHost",
          [](Allocation& it, py::handle start, py::handle length) {
            const size_t at = countFrom(start, "a start");
            it.copyToHost(at, lengthFrom(length, it, at));
          },
          "start"_a = 0, "length"_a = py::none(), "Fetch bytes of getBuffer() from the device.");
}

}  // namespace

void bindClMemory(py::module_& module) {
  bindAllocation(module);
  py::class_<MappedView>(module, "Mapping",
                         "Gives a buffer's bytes as an array, in a `with` block.")
      .def("__enter__", [](const MappedView& it) { return it.array; })
      .def("__exit__", [](const MappedView& it, const py::args&) {
        it.array.attr("setflags")("write"_a = false);
        it.mapping->unmap();
      });
  const auto queue = "queue"_a = py::none();
  const auto after = "after"_a = py::none();
  const auto dtype = "dtype"_a = py::none();
  const auto offset = "offset"_a = 0;
  const auto length = "length"_a = py::none();
  const py::kw_only named;
  py::classh<Memory, Allocation>(module, "Memory",
                                 R"doc(
A buffer on the device. Offsets and lengths are in bytes.

A length of None runs to the end. Plain numbers, lists and vectors take its dtype. By default `read`
gives the dtype and shape that were written, or else bytes. With `wait=False`, leave the array alone
until the event is done. An (N, 2) or (N, 3) array is not written into part of a buffer of rows of
four, since its rows would be scrambled.

Rectangles count elements, with x first. `pitch` is the length of a row, or (width, height) for a
volume. The offset of `sub` is a multiple of `cl.device.alignment`.
)doc")
      .def_property(
          "dtype", &dtypeIfKnown,
          [](Memory& it, py::handle type) {
            it.contents = {type.is_none() ? cl::Type{} : elementOf(dtypeFrom(type))};
          },
          "What it is known to hold, or None. Setting it changes no bytes.")
      .def("write", &writeMemory, "data"_a, offset, named, queue, after, "wait"_a = true,
           "Copy an array into it.")
      .def("read", &readMemory, dtype, offset, length, named, queue, after,
           "Wait, and return a copy as an array.")
      .def("readInto", &readInto, "array"_a, offset, named, queue, after, "wait"_a = true,
           "Fill an array from it.")
      .def("fill", &fillMemory, "value"_a, offset, length, named, queue, after,
           "Repeat a number or a short array.")
      .def("copyFrom", &copyMemory, "source"_a, "sourceOffset"_a = 0, offset, length, named, queue,
           after, "Copy a buffer or an image into it.")
      .def("readRect", &readRect, "origin"_a, "size"_a, "pitch"_a, dtype, named, queue, after,
           "Read a rectangle, in elements, x first.")
      .def("writeRect", &writeRect, "data"_a, "origin"_a, "pitch"_a, named, queue, after,
           "Write an array as a rectangle.")
      .def("copyRectFrom", &copyRect, "source"_a, "sourceOrigin"_a, "origin"_a, "size"_a,
           "sourcePitch"_a, "pitch"_a, dtype, named, queue, after,
           "Copy a rectangle of another buffer.")
      .def("map", &mapMemory, dtype, offset, length, named, "write"_a = true, queue, after,
           R"doc(
`with memory.map() as array:` works on its bytes in place.

Commands on it are refused meanwhile. Afterwards the array is read-only, and stays safe to read even
once the buffer is gone. A CPU maps with no copy, and a GPU copies at each end of the block.
)doc")
      .def(
          "sub",
          [](Memory& it, py::handle start, py::handle bytes) {
            const size_t at = countFrom(start, "an offset");
            return it.sub(at, lengthFrom(bytes, it, at));
          },
          "offset"_a, length, "A buffer that is part of this one.")
      .def("__repr__", [](const Memory& it) {
        return fmt::format("<Memory of {}{}>", cl::byteCount(it.size()),
                           it.contents.known() ? ", " + it.contents.element.str() : "");
      });
}

}  // namespace afield::bindings
