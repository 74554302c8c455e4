// The mesh containers.
#include <fmt/core.h>

#include "bindings/scene.h"
#include "core/choice.h"
#include "scene/mesh.h"

namespace afield::bindings {
namespace {

using scene::Mesh;

constexpr std::array kShapeNames = {"points", "lines", "triangles", "quads"};

template <class Number>
std::span<const Number> spanOf(const Packed<Number>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

bool isPlainList(py::handle value) {
  return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
}

/// A number, a vector, or a flat list of up to four numbers.
struct Element {
  std::array<float, 4> numbers{};
  int width = 0;
  bool anyFloat = false;

  std::span<const float> span() const { return {numbers.data(), static_cast<size_t>(width)}; }

  bool add(py::handle item) {
    const bool whole = PyIndex_Check(item.ptr()) != 0;
    if (width == 4 || PySequence_Check(item.ptr()) != 0 || PyNumber_Check(item.ptr()) == 0)
      return false;
    numbers.at(width++) = static_cast<float>(py::float_(py::reinterpret_borrow<py::object>(item)));
    anyFloat |= !whole;
    return true;
  }

  static std::optional<Element> from(py::handle value) {
    Element element;
    if (PySequence_Check(value.ptr()) == 0)
      return element.add(value) ? std::optional(element) : std::nullopt;
    if (PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr())) return {};
    for (const py::handle item : value) {
      if (!element.add(item)) return {};
    }
    return element.width > 0 ? std::optional(element) : std::nullopt;
  }
};

Packed<float> positionsFrom(py::handle value) {
  Packed<float> positions(numbersFrom(value, "a mesh"));
  const auto width = positions.ndim() > 0 ? positions.shape(positions.ndim() - 1) : 0;
  if (width >= 2 && width <= 4) return positions;
  throw ArgumentError("positions have the shape (N, 2), (N, 3) or (N, 4), not " +
                      kindOfValue(positions));
}

int widthOf(const py::array& array) {
  return static_cast<int>(array.shape(array.ndim() - 1));
}

Packed<int64_t> indicesFrom(py::handle value) {
  const py::array indices = numbersFrom(value, "a face");
  if (indices.dtype().kind() != 'f' || indices.size() == 0) return {indices};
  throw ArgumentError("indices are whole numbers, not " + kindOfValue(indices));
}

py::object feedArray(Mesh& mesh, const py::array& array) {
  if (array.dtype().kind() != 'f') {
    mesh.addIndices(spanOf(indicesFrom(array)));
    return array;
  }
  const Packed<float> positions = positionsFrom(array);
  const size_t first = mesh.addVertices(spanOf(positions), widthOf(positions));
  if (positions.ndim() == 1) return py::int_(first);
  return py::handle(reinterpret_cast<PyObject*>(&PyRange_Type))(first, mesh.vertexCount());
}

py::object feedAttributes(Mesh& mesh, const py::dict& attributes) {
  if (!attributes.contains(0)) throw ArgumentError("a vertex needs a position, under the key 0");
  std::vector<std::pair<int, Element>> elements;
  for (const auto& [id, value] : attributes) {
    const std::optional<Element> element = Element::from(value);
    if (!py::isinstance<py::int_>(id) || !element) {
      throw ArgumentError(fmt::format("an attribute is an id with 1 to 4 numbers, not {}: {}",
                                      kindOfValue(id), kindOfValue(value)));
    }
    elements.emplace_back(id.cast<int>(), *element);
    Mesh::checkAttribute(elements.back().first, element->width);
  }
  std::ranges::sort(elements, {}, &std::pair<int, Element>::first);
  const size_t at = mesh.vertexCount();
  for (const auto& [id, element] : elements) mesh.write(id, at, element.span(), element.width);
  return py::int_(at);
}

py::object feedMesh(Mesh& mesh, py::handle value, int depth = 0) {
  if (py::isinstance<py::dict>(value)) return feedAttributes(mesh, value.cast<py::dict>());
  if (py::isinstance<py::array>(value)) return feedArray(mesh, value.cast<py::array>());
  if (PyIndex_Check(value.ptr()) != 0) {
    mesh.addIndices(std::array<int64_t, 1>{PyNumber_AsSsize_t(value.ptr(), nullptr)});
    return py::reinterpret_borrow<py::object>(value);
  }
  if (const auto element = Element::from(value);
      element && element->anyFloat && element->width > 1) {
    return py::int_(mesh.addVertices(element->span(), element->width));
  }
  const bool text = PyUnicode_Check(value.ptr()) || PyBytes_Check(value.ptr());
  if (text || depth > 32 || !(isPlainList(value) || py::isinstance<py::iterable>(value))) {
    throw ArgumentError("a mesh takes vectors, indices, dicts, arrays and lists of them, not " +
                        kindOfValue(value));
  }
  py::list results;
  for (const py::handle item : value) results.append(feedMesh(mesh, item, depth + 1));
  return {std::move(results)};
}

py::array readAttribute(Mesh& mesh, int id) {
  const auto [numbers, width] = mesh.read(id);
  return Packed<float>({std::ssize(numbers) / width, py::ssize_t{width}}, numbers.data());
}

void bindMesh(py::module_& module) {
  py::classh<Mesh, scene::Node>(module, "Mesh", py::custom_type_setup(assignUniforms),
                                R"doc(
Points, lines, triangles or quads. Other attributes are uniforms.

The outermost `with mesh:` clears it, collects new geometry and checks that at the end. There, `mesh
** x` adds:

- for a Vector2, a Vector3, or 2 to 4 numbers with a float among them, a vertex, and returns its
  index;
- for `{0: position, id: value}`, a vertex with attributes;
- for an int, the next index of a face, and for an integer array, many. It returns them;
- for a float array of shape (N, 2), (N, 3) or (N, 4), N vertices, and returns their `range`;
- for a list, each item, and returns their results.

With no faces it draws its vertices in order. With no shader above it, it draws its colour,
attribute 3, plus 0.1. A uniform that its shader lacks gets a warning, with the nearest name. A
vertex shader can set `gl_PointSize` in place of `pointSize`. What `buffer(id)` holds outlasts `with
mesh:`.

Attributes have ids from 0 to 15, 1 to 4 floats, and at most 2 GiB. A mesh has at most 100,000,000
vertices, indices or instances.
)doc")
      .def(py::init([](const std::string& shape, int64_t count) {
             if (count < 0)
               throw ArgumentError(fmt::format("a mesh cannot have {} vertices", count));
             const auto index = chooseIndex(kShapeNames, shape, "a shape");
             return std::make_shared<Mesh>(static_cast<Mesh::Shape>(index + 1), count);
           }),
           "shape"_a, "count"_a = 0)
      .def_static("_fullscreen", &Mesh::fullscreen)
      .def("__enter__", [](const py::object& mesh) { return mesh.cast<Mesh&>().open(), mesh; })
      .def("__exit__", [](Mesh& mesh, const py::args& raised) { mesh.close(raised[0].is_none()); })
      .def(
          "__pow__", [](Mesh& mesh, py::handle value) { return feedMesh(mesh, value); }, "value"_a,
          "Add a vertex, an index, or many of either.")
      .def(
          "__getattr__", [](Mesh& m, const std::string& name) { return getUniform(m, name); },
          "name"_a)
      .def(
          "__getitem__", [](Mesh& m, const std::string& name) { return getUniform(m, name); },
          "name"_a)
      .def(
          "__setitem__",
          [](Mesh& m, const std::string& name, py::handle value) { setUniform(m, name, value); },
          "name"_a, "value"_a)
      .def(
          "aux",
          [](std::shared_ptr<Mesh> mesh, int id, int dimensions, bool perInstance) {
            return scene::AttributeWriter(std::move(mesh), id, dimensions, perInstance);
          },
          "id"_a, "dimensions"_a, "perInstance"_a = false,
          "Something whose put() fills an attribute, from its start.")
      .def("read", &readAttribute, "id"_a = 0, "An attribute's values, as (count, dimensions).")
      .def_property(
          "vertices", [](Mesh& mesh) { return readAttribute(mesh, 0); },
          [](Mesh& mesh, py::handle value) {
            const Packed<float> positions = positionsFrom(value);
            mesh.setVertices(spanOf(positions), widthOf(positions));
          },
          "A copy of the positions. Assigning replaces them, and keeps all else.")
      .def_property(
          "faces",
          [](const Mesh& mesh) {
            const auto each = static_cast<py::ssize_t>(mesh.shape());
            return Packed<uint32_t>({std::ssize(mesh.indices()) / each, each},
                                    mesh.indices().data());
          },
          [](Mesh& mesh, py::handle value) { mesh.setIndices(spanOf(indicesFrom(value))); },
          "A copy of the indices, a face to a row. Assigning replaces them.")
      .def_property_readonly("vertexCount", &Mesh::vertexCount)
      .def_property("instances", &Mesh::instances, &Mesh::setInstances,
                    "How many copies are drawn. None counts the per-instance values.")
      .def_readwrite("pointSize", &Mesh::pointSize, "In pixels.")
      .def_readwrite("lineWidth", &Mesh::lineWidth, "In pixels.")
      .def("__repr__", [](const Mesh& mesh) {
        return fmt::format("<Mesh of {}, {} vertices>",
                           kShapeNames.at(static_cast<size_t>(mesh.shape()) - 1),
                           mesh.vertexCount());
      });
}

}  // namespace

void bindMeshes(py::module_& module) {
  py::classh<scene::AttributeWriter>(module, "AttributeWriter",
                                     "Fills a mesh's attribute in order.")
      .def(
          "put",
          [](const py::object& self, py::handle value) {
            const Packed<float> numbers(numbersFrom(value, "an attribute"));
            auto& writer = self.cast<scene::AttributeWriter&>();
            if (numbers.ndim() >= 2 && widthOf(numbers) != writer.width()) {
              throw ArgumentError(fmt::format("an attribute of {} dimensions cannot take {}",
                                              writer.width(), kindOfValue(numbers)));
            }
            writer.put(spanOf(numbers));
            return self;
          },
          "numbers"_a, "Add a number, a vector, or a list or array of either. Returns this.");
  bindMesh(module);
}

}  // namespace afield::bindings
