// Materials, and the attribute by which a mesh takes one.
#include <fmt/core.h>

#include "bindings/worlds.h"
#include "core/choice.h"
#include "core/messages.h"
#include "world/material.h"

namespace afield::bindings {
namespace {

using world::Material;

bool isStrength(Material::Field field) {
  return field == Material::Normal || field == Material::Occlusion;
}

py::object getField(const Material& it, Material::Field field) {
  if (it.map(field).picture) return py::cast(it.map(field).picture);
  const glm::dvec4& numbers = it.numbers(field);
  if (field == Material::Color || field == Material::Emission)
    return py::make_tuple(numbers.r, numbers.g, numbers.b);
  return isStrength(field) ? py::object(py::none()) : py::float_(numbers.x);
}

void setField(Material& it, Material::Field field, py::handle value) {
  if (isStrength(field) && value.is_none()) return it.setMap(field, {});
  if (const auto numbers = lightFrom(value)) {
    it.setNumbers(field, *numbers);
    if (!isStrength(field)) it.setMap(field, {});
    return;
  }
  const std::string what = fmt::format("a material's {}", Material::kFieldNames.at(field));
  it.setMap(field, {pictureFrom(value, what)});
  it.setNumbers(field, std::array{1.0});
}

void setByName(const py::object& self, const std::string& name, py::handle value) {
  auto& it = self.cast<Material&>();
  if (py::hasattr(py::type::of(self), name.c_str())) {
    if (PyObject_GenericSetAttr(self.ptr(), py::str(name).ptr(), value.ptr()) != 0)
      throw py::error_already_set();
  } else if (it.shader().knows(gl::nameId(name)) && !name.starts_with('_')) {
    setUniform(it.shader(), name, value);
  } else {
    py::list uniforms;
    for (const auto& [uniform, type] : it.shader().types()) uniforms.append(uniform);
    const py::object nearest = py::module_::import("afield.api.typos").attr("nearest");
    messages::warn(fmt::format("a material has no field {}, and its GLSL no such uniform{}", name,
                               nearest(name, py::type::of(self), uniforms).cast<std::string>()));
  }
}

/// Any value but a material is a uniform, as every other name is.
void bindMeshMaterial() {
  py::reinterpret_borrow<py::classh<scene::Mesh>>(py::type::of<scene::Mesh>())
      .def_property(
          "material",
          [](scene::Mesh& mesh) {
            return !mesh.material && mesh.uniform(gl::nameId("material")) != nullptr
                       ? getUniform(mesh, "material")
                       : py::cast(mesh.material);
          },
          [](scene::Mesh& mesh, py::handle value) {
            const bool isMaterial = py::isinstance<Material>(value);
            if (isMaterial || value.is_none())
              mesh.material = value.cast<std::shared_ptr<Material>>();
            if (!isMaterial) setUniform(mesh, "material", value);
          },
          "How a world lights it.");
}

void bindFileMaterials(py::module_& module) {
  module.def("modelImage", [](const Packed<uint8_t>& rgba, bool isColor, const std::string& filter,
                              const std::array<std::string, 2>& wraps) {
    if (rgba.ndim() != 3 || rgba.shape(2) != 4)
      throw ArgumentError("pixels are (height, width, 4)");
    return world::modelImage(
        rgba.data(), {static_cast<int>(rgba.shape(1)), static_cast<int>(rgba.shape(0))}, isColor,
        gl::filterNamed(filter), {gl::wrapNamed(wraps[0]), gl::wrapNamed(wraps[1])});
  });
  module.def(
      "setMaterialMap",
      [](Material& it, const std::string& field, picture::PicturePtr picture, int channel,
         int uvSet, const std::array<double, 6>& m) {
        it.setMap(choose<Material::Field>(Material::kFieldNames, field, "a field"),
                  {std::move(picture), channel, uvSet, {m[0], m[1], m[2], m[3], m[4], m[5]}});
      },
      "Multiply a field's numbers by a picture. The matrix places it, and is given by columns.");
}

}  // namespace

void bindMaterials(py::module_& module) {
  py::classh<Material, scene::Node> type(module, "Material", R"doc(
What a surface is made of. Each keyword sets a field, or a uniform.

Its fields are those of glTF's metallic-roughness material. They start as `color` 0.8, `metallic` 0,
`roughness` 0.5, `specular` 1, `transmission` 0, `emission` 0, `ior` 1.5, `thickness` 0.5 and
`cutoff` 0.5, with `doubleSided` and `shadows` on. The mesh's own colours multiply `color`, and
`emission` lights nothing else.

Any picture will do for a field, and one with no size is drawn at 1024x1024. Where one number is
wanted, its red is read as it is. A normal map has green upwards. Meshes that blend are sorted as
wholes, from far to near. Glass shows what is opaque behind it, and not other glass. Both cast paler
shadows.

`glsl` is a string or a Path that defines `vec3 move(vec3 p)`, `void surface(vec3 p, inout Material
m)` or both. `p` is in the mesh's own space, before it is moved, and normals and shadows follow
`move`. `m` is as for the tracer, but its `transmission` counts only if the material's own is above
0. Uniforms are set on the material or on a mesh. They can use:

- `uv`, `instance` (the number of the copy) and `data` (attribute 7, as a `vec4`).
- `normal`: the mesh's own in `move`, and the world's in `surface`. Either may set it.
- In `surface`, `worldPosition` and `opacity`. It may set `opacity`, for an `alpha` of "blend" or
  "mask".

It reads these attributes, whether code or a kernel wrote them:

- 0: positions.
- 2: normals. Without them triangles are flat, points are little balls, and lines face the camera.
- 3: colours in linear light, for each vertex or each instance. White without them.
- 4, 5, 6: each instance's place, with a scale as a fourth number; its quaternion; its scale for
  each axis.
- 8, 9: texture coordinates, and glTF's second set.
- 14: tangents. Without them they follow the texture coordinates.
)doc");
  type.def(py::init([](py::handle glsl, const std::string& name, const py::kwargs& fields) {
             auto made = std::make_shared<Material>(
                 glsl.is_none() ? std::nullopt : std::optional(sourceFrom(glsl)), name);
             const py::object self = py::cast(made);
             for (const auto& [key, value] : fields)
               setByName(self, key.cast<std::string>(), value);
             return made;
           }),
           py::kw_only(), "glsl"_a = py::none(), "name"_a = "")
      .def("__setattr__", &setByName, "name"_a, "value"_a)
      .def(
          "__getattr__",
          [](Material& it, const std::string& name) { return getUniform(it.shader(), name); },
          "name"_a);
  constexpr std::array kDocs = {
      "A colour in linear light, or a picture.",
      "From 0 to 1, or a picture.",
      "From 0, a mirror, to 1, or a picture.",
      "Scales the reflection of what is not metal: from 0 to 1, or a picture.",
      "The light that it gives: a colour, which may pass 1, or a picture.",
      "How much of it is glass: from 0 to 1, or a picture.",
      "A normal map, or None. A number sets its strength.",
      "A picture of how much of the environment arrives, or None. A number sets its strength."};
  for (size_t i = 0; i < kDocs.size(); ++i) {
    const auto field = static_cast<Material::Field>(i);
    type.def_property(
        Material::kFieldNames.at(i), [field](const Material& it) { return getField(it, field); },
        [field](Material& it, py::handle value) { setField(it, field, value); }, kDocs.at(i));
  }
  type.def_property(
          "opacity", [](const Material& it) { return it.numbers(Material::Color).a; },
          [](Material& it, double opacity) {
            const glm::dvec4& color = it.numbers(Material::Color);
            it.setNumbers(Material::Color, std::array{color.r, color.g, color.b,
                                                      world::inRange(opacity, 0, 1, "opacity")});
          },
          "From 0 to 1. It multiplies the alpha of the colour's picture.")
      .def_property(
          "alpha",
          [](const Material& it) {
            return Material::kAlphaNames.at(static_cast<size_t>(it.alpha));
          },
          [](Material& it, const std::string& name) {
            it.alpha = choose<Material::Alpha>(Material::kAlphaNames, name, "a material's alpha");
          },
          R"("opaque", "mask" or "blend". "auto" blends if the opacity is under 1.)")
      .def_property(
          "repeat", [](const Material& it) { return std::pair(it.repeat.x, it.repeat.y); },
          [](Material& it, py::handle value) { it.repeat = vectorFrom(value, 2, "repeat", true); },
          "How often its pictures repeat: one number, or two.")
      .def_readwrite("doubleSided", &Material::doubleSided, "Whether the backs of faces are drawn.")
      .def_readwrite("unlit", &Material::unlit, "Whether it shows its colour whatever the light.")
      .def_readwrite("flat", &Material::flat, "Whether each face has one normal.")
      .def_readwrite("shadows", &Material::shadows, "Whether it casts them.");
  defNumber(type, "ior", &Material::ior, 1, 100, "The index of refraction.");
  defNumber(type, "thickness", &Material::thickness, 0, world::kVast,
            "How far light goes through its glass.");
  defNumber(type, "cutoff", &Material::cutoff, 0, world::kVast,
            "The least alpha that a mask keeps.");
  bindMeshMaterial();
  bindFileMaterials(module);
}

}  // namespace afield::bindings
