// Nodes, their uniforms, and shaders.
#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/scene.h"
#include "picture/places.h"
#include "scene/batch.h"
#include "scene/mesh.h"
#include "scene/scene.h"
#include "scene/shader.h"
#include "scene/shader_picture.h"
#include "scene/shader_samples.h"

namespace afield::bindings {
namespace {

using scene::Node;
using scene::Shader;

/// Such as NumPy's int32, which a sampler takes as a unit.
bool isOneNumber(py::handle value) {
  return py::isinstance(value, py::module_::import("numpy").attr("generic")) ||
         (py::isinstance<py::array>(value) && value.cast<py::array>().ndim() < 2 &&
          value.cast<py::array>().size() == 1);
}

std::string nearestOnMesh(const std::string& name, const std::vector<std::string>& uniforms) {
  return py::module_::import("afield.api.typos")
      .attr("nearest")(name, py::type::of<scene::Mesh>(), uniforms)
      .cast<std::string>();
}

gl::Uniform uniformFrom(Node& node, gl::NameId id, py::handle value) {
  const std::string& name = gl::nameOf(id);
  gl::Uniform uniform;
  if (py::isinstance<gl::Texture>(value) || (node.takesPicture(id) && !isOneNumber(value))) {
    uniform.set(pictureFrom(value, name));
  } else if (!py::isinstance<py::sequence>(value) || py::isinstance<Node>(value)) {
    uniform.set(maybePicture(value));
  }
  if (uniform.picture) return uniform;
  if (node.asMesh() != nullptr && !numbersIn(value)) {
    throw ArgumentError(fmt::format("the uniform {} takes numbers, not {}{}", name,
                                    kindOfValue(value), nearestOnMesh(name, {})));
  }
  const Packed<double> numbers(numbersFrom(value, fmt::format("the uniform {}", name)));
  uniform.set({numbers.data(), static_cast<size_t>(numbers.size())}, numbers.ndim() >= 2);
  return uniform;
}

/// Unlike run(), it changes nothing of the shader's, so it can be called while the canvas draws.
void fillTexture(Shader& shader, gl::Texture& target, const py::dict& given) {
  std::vector<Node::Binding> values;
  for (const auto& [name, value] : given) {
    const gl::NameId id = gl::nameId(name.cast<std::string>());
    const params::Control* control = shader.control(id);
    gl::Uniform& uniform = values.emplace_back(Node::Binding{id}).value;
    if (control != nullptr && !control->isPicture() && py::isinstance<py::str>(value)) {
      uniform.set(std::array{control->spec().fitOrThrow(settingFrom(value), gl::nameOf(id))[0]});
    } else {
      uniform = uniformFrom(shader, id, value);
    }
  }
  scene::drawPass(shader, target, values, picture::Color{});
}

int setAttribute(PyObject* self, PyObject* key, PyObject* value) {
  try {
    Py_ssize_t length = 0;
    const char* text = PyUnicode_AsUTF8AndSize(key, &length);
    if (text == nullptr) return -1;
    const std::string_view name(text, length);
    auto& node = py::handle(self).cast<Node&>();
    if (_PyType_Lookup(Py_TYPE(self), key) != nullptr) {
      // A shader's own uniform may well be called blend or transform.
      const Shader* shader = node.asShader();
      if (shader == nullptr || !shader->declares(gl::nameId(name))) {
        return PyObject_GenericSetAttr(self, key, value);
      }
    }
    setUniform(node, name, value != nullptr ? value : Py_None);
    return 0;
  } catch (...) {
    py::detail::try_translate_exceptions();
    return -1;
  }
}

void attachTo(Node& parent, py::handle child) {
  auto* root = dynamic_cast<scene::Scene*>(&parent);
  if (py::isinstance<scene::Scene>(child)) {
    if (root != nullptr) return root->drawFirst(child.cast<std::shared_ptr<scene::Scene>>());
  } else if (py::isinstance<Node>(child) && !py::hasattr(py::type::handle_of(child), "_picture")) {
    return parent.attach(child.cast<std::shared_ptr<Node>>());
  }
  if (auto picture = maybePicture(child)) return parent.attach(std::move(picture));

  throw ArgumentError(
      "a shader, a mesh, a line, a texture or a frame buffer can be attached, not " +
      kindOfValue(child));
}

void detachFrom(Node& parent, py::handle child) {
  auto* root = dynamic_cast<scene::Scene*>(&parent);
  const auto remove = [&](const void* identity) {
    root != nullptr ? root->remove(identity) : parent.detach(identity);
  };
  const picture::PicturePtr picture = maybePicture(child);
  if (picture) remove(picture->identity());
  if (py::isinstance<Node>(child)) return remove(child.cast<Node*>());

  if (!picture) throw ArgumentError(kindOfValue(child) + " is nothing that could be attached");
}

py::object getTransform(const Node& node) {
  if (!node.transform) return py::none();
  return Packed<float>({4, 4}, glm::value_ptr(glm::transpose(*node.transform)));
}

void setTransform(Node& node, py::handle value) {
  if (value.is_none()) return node.transform.reset();
  const Packed<float> rows(numbersFrom(value, "a transform"));
  if (rows.ndim() != 2 || rows.shape(0) != 4 || rows.shape(1) != 4) {
    throw ArgumentError("a transform is a 4x4 matrix, not " + kindOfValue(rows));
  }
  node.transform = glm::transpose(glm::make_mat4(rows.data()));
}

scene::ShaderSources sourcesFrom(py::handle vertex, py::handle geometry, py::handle fragment,
                                 bool mayBeMissing) {
  const auto one = [](py::handle source) {
    return source.is_none() ? std::nullopt : std::optional(sourceFrom(source));
  };
  return {one(vertex), one(geometry), one(fragment), mayBeMissing};
}

void bindNode(py::module_& module) {
  py::classh<Node>(module, "Node", R"doc(
A part of the scene, which can be 256 deep.

`a << b` attaches `b` and returns it; attaching it again changes nothing. `a <<= b` is the same, and
`a` stays `a`. `a | b` detaches `b` and returns it.

By default nodes blend by "alpha" and test depth: nearer fragments win, and the first of two equal
ones. No face is culled. A shader writes straight alpha. Blending leaves a true alpha in the target,
with colours multiplied by it, and "none" writes the shader's numbers as they are. A `transform` is
written by rows, as in mathematics.
)doc")
      .def(py::init<>())
      .def(
          "__lshift__",
          [](Node& node, const py::object& child) {
            attachTo(node, child);
            return child;
          },
          "child"_a, "Attach the child, and return it.")
      .def(
          "__ilshift__",
          [](const py::object& node, const py::object& child) {
            attachTo(node.cast<Node&>(), child);
            return node;
          },
          "child"_a, "Attach the child, and stay this node.")
      .def(
          "__or__",
          [](Node& node, const py::object& child) {
            detachFrom(node, child);
            return child;
          },
          "child"_a, "Detach the child, and return it.")
      .def_readwrite("visible", &Node::visible, "Whether it and what lies below it are drawn.")
      .def_property(
          "blend", [](const Node& node) { return nameOf(node.blend.value_or(gl::Blend::Alpha)); },
          [](Node& node, const std::optional<std::string>& name) {
            node.blend = name ? std::optional(gl::blendNamed(*name)) : std::nullopt;
          },
          R"("alpha", "add", "multiply", "screen" or "none". None inherits.)")
      .def_property(
          "depthTest", [](const Node& node) { return node.depthTest.value_or(true); },
          [](Node& node, std::optional<bool> on) { node.depthTest = on; },
          "Whether it tests and writes depth. None inherits.")
      .def_property("transform", &getTransform, &setTransform,
                    "A 4x4 matrix that moves it and what lies below it, or None.");
}

void bindShader(py::module_& module) {
  py::classh<Shader, Node>(module, "Shader", py::custom_type_setup(assignUniforms),
                           R"doc(
A GLSL program. Assign to an attribute to set a uniform.

`None` unsets one. `shader["light.at"]` reaches any name, such as a struct's member, or on a mesh
one that the mesh itself uses, such as `blend`. A value that does not fit raises ArgumentError.

- `float`, `double`, `int`, `uint` and `bool` take a number. An `int` refuses 2.5, and a `uint` -1.
- A vector takes a vector, tuple, list or array of its size.
- A matrix takes a nested list or 2D array, by rows; or flat numbers in GL's order, by columns.
- An array takes any number of elements, nested or flat.
- `sampler2D` and `sampler2DRect` take any picture, or a unit's number. On a mesh, give an array or
  a path after attaching it. One that is never set reads unit 0.
- Other samplers read black. They, images and uniform blocks cannot be set.

A uniform that is declared and unused keeps its value until the use returns. A name that was never
declared gets one warning.
)doc")
      .def(py::init([](py::handle vertex, py::handle geometry, py::handle fragment,
                       std::string name, bool mayBeMissing) {
             return std::make_shared<Shader>(sourcesFrom(vertex, geometry, fragment, mayBeMissing),
                                             std::move(name));
           }),
           "vertex"_a, "geometry"_a, "fragment"_a, "name"_a = "", "mayBeMissing"_a = false)
      .def(
          "__getattr__", [](Shader& s, const std::string& name) { return getUniform(s, name); },
          "name"_a)
      .def(
          "__getitem__", [](Shader& s, const std::string& name) { return getUniform(s, name); },
          "name"_a)
      .def(
          "__setitem__",
          [](Shader& s, const std::string& name, py::handle value) { setUniform(s, name, value); },
          "name"_a, "value"_a)
      .def(
          "run",
          [](Shader& shader, py::handle target, const py::kwargs& uniforms) {
            const picture::PicturePtr picture = maybePicture(target);
            const picture::TexturePtr texture = picture ? picture->held() : nullptr;
            if (!texture)
              throw ArgumentError("a shader runs over a texture, not " + kindOfValue(target));
            for (const auto& [name, value] : uniforms)
              setUniform(shader, name.cast<std::string>(), value);
            if (!scene::isProgressive(shader)) return scene::drawPass(shader, *texture);
            picture::copy(*picture::pictureOf(scene::samplesOf(shader), nullptr), *texture);
          },
          "over"_a, py::pos_only(), R"doc(
Set these uniforms, and draw every pixel of a texture now.

It does not blend unless the shader has a `blend`. If it samples that texture, it reads a copy.
)doc")
      .def("_fill", &fillTexture)
      .def("_asPicture", &scene::pictureOf)
      .def("_freeSamplers", [](const Shader& it) { return it.samplers(false); })
      .def("_namesPictures", [](const Shader& it) { return !it.samplers(true).empty(); })
      .def("_warnOfUnfed", &Shader::warnOfUnfed, "box"_a)
      .def("_uniforms", &Shader::types);
  module.def("batchesDrawn", &scene::batchesDrawn);
  module.def(
      "prefetchShader",
      [](py::handle vertex, py::handle geometry, py::handle fragment) {
        Shader::prefetch(sourcesFrom(vertex, geometry, fragment, true));
      },
      "vertex"_a, "geometry"_a, "fragment"_a);
}

}  // namespace

bool readPlainNumbers(PyObject* value, std::vector<double>& numbers) {
  const auto add = [&](PyObject* item) {
    if (!PyFloat_Check(item) && !PyLong_Check(item)) return false;
    numbers.push_back(PyFloat_AsDouble(item));
    if (numbers.back() == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    return true;
  };
  numbers.clear();
  if (!PyTuple_Check(value) && !PyList_Check(value)) return add(value);
  PyObject** items = PySequence_Fast_ITEMS(value);
  return std::all_of(items, items + PySequence_Fast_GET_SIZE(value), add);
}

void assignUniforms(PyHeapTypeObject* type) {
  type->ht_type.tp_setattro = setAttribute;
}

void setUniform(Node& node, std::string_view name, py::handle value) {
  const gl::NameId id = gl::nameId(name);
  static gl::Uniform plain;  // reused, so that an assignment allocates nothing
  if (readPlainNumbers(value.ptr(), plain.numbers)) return node.setUniform(id, plain);
  if (value.is_none()) return node.unsetUniform(id);
  Shader* shader = node.asShader();
  if (shader != nullptr && py::isinstance<py::str>(value) &&
      (!shader->isSampler(id) || shader->control(id) != nullptr)) {
    return shader->choose(id, value.cast<std::string>());
  }
  node.setUniform(id, uniformFrom(node, id, value));
}

py::object getUniform(Node& node, const std::string& name) {
  const gl::NameId id = gl::nameId(name);
  if (const gl::Uniform* uniform = node.uniform(id)) {
    if (uniform->picture) {
      const picture::TexturePtr held = uniform->picture->held();
      return held ? py::cast(held) : py::cast(uniform->picture);
    }
    if (uniform->numbers.size() == 1) return py::float_(uniform->numbers[0]);
    return py::tuple(py::cast(uniform->numbers));
  }
  const params::Control* control = node.asShader() ? node.asShader()->control(id) : nullptr;
  if (control == nullptr)
    throw py::attribute_error(fmt::format("no uniform named {} has been set", name));
  return toPython(control->read(),
                  control->parameter() ? control->parameter()->spec() : params::Spec{});
}

void bindNodes(py::module_& module) {
  scene::suggestName = nearestOnMesh;
  bindNode(module);
  bindShader(module);
}

}  // namespace afield::bindings
