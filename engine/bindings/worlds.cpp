// Worlds, their lights and the simple shapes.
#include "bindings/worlds.h"

#include <fmt/core.h>

#include "core/choice.h"
#include "models/shapes.h"
#include "picture/pixels.h"
#include "world/light.h"
#include "world/world.h"

namespace afield::bindings {
namespace {

using world::Environment;
using world::kVast;
using world::Light;
using world::World;

glm::dvec4 checkedLight(py::handle value, const char* what, size_t most = 3) {
  const std::optional<std::vector<double>> numbers = lightFrom(value);
  if (!numbers || numbers->size() > most)
    throw ArgumentError(fmt::format("{} takes a colour, not {}", what, kindOfValue(value)));
  glm::dvec4 color(glm::dvec3(numbers->front()), 1);
  for (int i = 0; i < std::ssize(*numbers); ++i)
    color[i] = world::inRange((*numbers)[i], 0, i < 3 ? kVast : 1, what);
  return color;
}

void setEnvironment(World& it, py::handle value) {
  // A path has a dot or a slash, and a colour a hash.
  const bool isName = py::isinstance<py::str>(value) &&
                      value.cast<std::string>().find_first_of("./#") == std::string::npos;
  it.environment = isName ? Environment(choose<Environment::Kind>(
                                Environment::kNames, value.cast<std::string>(), "an environment"))
                          : Environment(pictureFrom(value, "environment"));
}

py::object getBackground(const World& it) {
  if (it.backdrop) return py::cast(it.backdrop);
  if (const auto& color = it.background)
    return py::make_tuple(color->r, color->g, color->b, color->a);
  return py::none();
}

void setBackground(World& it, py::handle value) {
  std::optional<glm::dvec4> color;
  picture::PicturePtr backdrop;
  if (lightFrom(value)) {
    color = checkedLight(value, "background", 4);
  } else if (!value.is_none()) {
    (backdrop = pictureFrom(value, "background"))->build();
  }
  it.background = color;
  it.backdrop = backdrop;
}

void bindWorld(py::module_& module) {
  py::classh<World, scene::Node> type(module, "World",
                                      R"doc(
A lit scene, and a picture of it in linear light.

It is drawn when one of its pictures is, and not by `canvas << world`. Its own `camera` starts at
(0, 2.5, 7) with `orbit` on, `near` 0.1 and `far` 1,000. It takes 64 lights, of which 8 can have
shadows.

A shader with its meshes, an FLine and a shown picture can be attached too. They are drawn as on the
canvas, unlit and with no shadows, and are left out of `depth` and `normals`. Where there is
nothing, `depth` is `camera.far` and `normals` is transparent.

`blur` runs from 0 to 1. A surface fades into the `background`, which may be transparent, by
exp(-fog * distance). `occlusion` is judged from what the camera sees. `samples` is 4 by default,
and from 1 to 8, or as many as the device has.
)doc");
  type.def(py::init([](std::optional<std::pair<int, int>> size) {
             return World::make(size ? std::optional(picture::Size{size->first, size->second})
                                     : std::nullopt);
           }),
           "size"_a)
      .def_readonly("camera", &World::camera)
      .def_property(
          "environment",
          [](const World& it) {
            const auto kind = static_cast<size_t>(it.environment.kind());
            return it.environment.panorama() ? py::cast(it.environment.panorama())
                                             : py::str(Environment::kNames.at(kind));
          },
          &setEnvironment, R"("studio", "daylight", "plain", or any picture as a panorama.)")
      .def_property(
          "sky",
          [](py::handle self) { return attributeVector(self, "sky", self.cast<World&>().sky); },
          [](World& it, py::handle value) { it.sky = checkedLight(value, "sky"); },
          "A colour or a number that multiplies the environment.")
      .def_property("background", &getBackground, &setBackground,
                    "A colour, a picture, or None for the environment.")
      .def_property_readonly(
          "depth", [](World& it) { return it.picture(World::Image::Depth); },
          "A grey picture of the distance along the camera's axis.")
      .def_property_readonly(
          "normals", [](World& it) { return it.picture(World::Image::Normals); },
          "A picture of the surfaces' normals, from -1 to 1 in the world's axes.")
      .def("_picture", [](World& it) { return it.picture(World::Image::Light); })
      .def(
          "show",
          [](World& it, const py::object& blend, bool draft) {
            return py::cast(it.picture(World::Image::Light))
                .attr("tonemap")()
                .attr("show")(blend, "draft"_a = draft);
          },
          "blend"_a = py::none(), py::kw_only(), "draft"_a = false,
          "Lay it over the canvas, tone mapped. Returns its node.");
  defNumber(type, "blur", &World::blur, 0, 1, "Of the environment, where it is the background.");
  defNumber(type, "fog", &World::fog, 0, kVast,
            "The density of a haze that fades to the background.");
  defNumber(type, "occlusion", &World::occlusion, 0, kVast,
            "The distance within which surfaces shade one another from the environment.");
  defNumber(type, "samples", &World::samples, 1, 8, "For each pixel, to smooth edges.");
  module.def("buildWorlds", [] { World::forEach([](World& it) { it.build(); }); });
}

void bindLight(py::module_& module) {
  py::classh<Light, scene::Node> type(module, "Light", R"doc(
A sun, a point or a spot.

`strength` starts at 3 for a sun and else at 100, and falls with the square of the distance. With
pi, a matt white surface shows 1. `position` starts at (-3, 4.5, 2.5) and `target` at the origin,
and both move with the nodes above. A spot's `angle` starts at 30, and its `softness` at 0.3.

`shadows` start off. `shadowSize` is 2,048 for a sun, 512 for each of a point's six faces, and 1,024
for a spot. With a `size`, a shadow softens with its distance from what casts it. With no `reach`, a
sun's shadows are sharp over what is seen round the camera's target, and coarser for six times as
far.
)doc");
  type.def(
          py::init([](const std::string& kind) {
            return std::make_shared<Light>(choose<Light::Kind>(Light::kKindNames, kind, "a light"));
          }),
          "kind"_a)
      .def_property_readonly(
          "kind",
          [](const Light& it) { return Light::kKindNames.at(static_cast<size_t>(it.kind)); })
      .def_readwrite("shadows", &Light::shadows, "Whether meshes block it.");
  const auto vector = [&](const char* name, glm::dvec3 Light::*member, const char* doc) {
    type.def_property(
        name,
        [=](py::handle self) { return attributeVector(self, name, self.cast<Light&>().*member); },
        [=](Light& it, py::handle value) {
          it.*member =
              member == &Light::color ? checkedLight(value, name) : vectorFrom(value, 3, name);
        },
        doc);
  };
  vector("color", &Light::color, "It multiplies the strength.");
  vector("position", &Light::position, "Where it is.");
  vector("target", &Light::target, "A sun or a spot shines from its position towards this.");
  defNumber(
      type, "strength", &Light::strength, 0, kVast,
      "The light that falls squarely on a surface: for a point or a spot, at a distance of 1.");
  defNumber(type, "angle", &Light::angle, 0.1, 89, "From a spot's axis to its edge, in degrees.");
  defNumber(type, "softness", &Light::softness, 0, 1,
            "The share of its angle over which a spot fades.");
  defNumber(type, "range", &Light::range, 0, kVast, "Where it has faded to nothing, or 0.");
  defNumber(type, "size", &Light::size, 0, kVast,
            "Its radius, which softens its shadows. A sun's is at a distance of 1.");
  defNumber(type, "shadowSize", &Light::shadowSize, 16, 4096, "Texels along its shadow map.");
  defNumber(type, "reach", &Light::reach, 0, kVast,
            "How far from its target a sun casts shadows, or 0 to follow the camera.");
}

std::shared_ptr<world::Body> tubeFrom(py::handle points, py::handle radius, bool closed,
                                      int detail) {
  const Packed<double> path(numbersFrom(points, "a tube")), radii(numbersFrom(radius, "radius"));
  if (path.ndim() != 2 || path.shape(1) != 3)
    throw ArgumentError("a tube's points have the shape (N, 3), not " + kindOfValue(path));
  const std::span places(reinterpret_cast<const glm::dvec3*>(path.data()), path.shape(0));
  return std::make_shared<world::Body>(
      models::tube(places, {radii.data(), static_cast<size_t>(radii.size())}, closed, detail),
      true);
}

void bindShapes(py::module_& module) {
  using world::Body;
  py::classh<Body, scene::Mesh> type(module, "Shape", py::custom_type_setup(assignUniforms),
                                     "A mesh that has a position, a rotation and a scale.");
  defPlacement<Body>(type);
  static const auto solid = [](const models::Piece& it) {
    return std::make_shared<Body>(it, true);
  };
  module.def(
      "sphere", [](double radius, int detail) { return solid(models::sphere(radius, detail)); },
      "radius"_a, "detail"_a);
  module.def(
      "cube",
      [](py::handle size, double round, int detail) {
        return solid(models::cube(vectorFrom(size, 3, "a cube's size", true), round, detail));
      },
      "size"_a, "round"_a, "detail"_a);
  module.def(
      "plane",
      [](py::handle size, int detail) {
        return std::make_shared<Body>(
            models::plane(vectorFrom(size, 2, "a plane's size", true), detail), false);
      },
      "size"_a, "detail"_a);
  module.def(
      "torus",
      [](double radius, double thickness, int detail) {
        return solid(models::torus(radius, thickness, detail));
      },
      "radius"_a, "thickness"_a, "detail"_a);
  module.def(
      "cylinder",
      [](double radius, double height, double top, int detail) {
        return solid(models::cylinder(radius, height, top, detail));
      },
      "radius"_a, "height"_a, "top"_a, "detail"_a);
  module.def("tube", &tubeFrom, "points"_a, "radius"_a, "closed"_a, "detail"_a);
}

}  // namespace

glm::dvec4 vectorFrom(py::handle value, int count, const std::string& what, bool spreads) {
  const Packed<double> numbers(numbersFrom(value, what));
  if (numbers.size() != count && !(spreads && numbers.size() == 1)) {
    throw ArgumentError(fmt::format("{} takes {}{} numbers, not {}", what, spreads ? "1 or " : "",
                                    count, kindOfValue(value)));
  }
  glm::dvec4 vector(0);
  for (int i = 0; i < count; ++i)
    vector[i] = world::inRange(numbers.data()[i % numbers.size()], -kVast, kVast, what);
  return vector;
}

std::optional<std::vector<double>> lightFrom(py::handle value) {
  if (py::isinstance<py::str>(value)) {
    std::optional<std::vector<double>> color = hexColor(value.cast<std::string>());
    if (!color) return {};
    std::array<float, 4> rgba{};
    std::ranges::copy(*color, rgba.begin());
    picture::linearize(rgba);
    std::copy_n(rgba.begin(), 3, color->begin());
    return color;
  }
  if (value.is_none() || maybePicture(value)) return {};
  const std::optional<py::array> array = numbersIn(value);
  if (!array || array->ndim() > 1 || array->size() < 1 || array->size() == 2 || array->size() > 4)
    return {};
  const Packed<double> numbers(*array);
  return std::vector(numbers.data(), numbers.data() + numbers.size());
}

py::object attributeVector(py::handle owner, const char* name, const glm::dvec3& value) {
  return py::module_::import("afield.api.vectors")
      .attr("attribute_of")(owner, name, py::make_tuple(value.x, value.y, value.z));
}

void bindWorlds(py::module_& module) {
  bindMaterials(module);
  bindWorld(module);
  bindLight(module);
  bindShapes(module);
  bindWorldModels(module);
}

}  // namespace afield::bindings
