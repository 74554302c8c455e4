// Rigs, which afield.media.models fills from a file, and the models that show them.
#include "bindings/worlds.h"
#include "core/choice.h"
#include "models/gltf_primitive.h"
#include "world/model.h"

namespace afield::bindings {
namespace {

using models::Accessor;
using models::Piece;
using models::Rig;
using MaybeAccessor = std::optional<const Accessor*>;

void bindPiece(py::module_& module) {
  py::class_<Piece>(module, "GltfPiece")
      .def(py::init([](const Accessor& positions, uint8_t number, MaybeAccessor indices,
                       models::Model& file, std::optional<size_t> material) {
        const models::Primitive::Mode mode{number};
        Piece piece{models::shapeOf(mode), models::primitiveFaces(mode, indices.value_or(nullptr),
                                                                  positions.count(), file)};
        piece.set("POSITION", positions);
        piece.material = material;
        if (!models::Bounds::holdsAll(piece.rest.positions))
          file.skip("vertices whose position is not finite");
        return piece;
      }))
      .def("set", &Piece::set)
      .def("setTarget", &Piece::setTarget)
      .def("addJoints", &Piece::addJoints);
}

void addChannel(Rig& rig, size_t node, const std::string& path, const std::string& curve,
                const Accessor& times, const Accessor& values) {
  using models::Channel;
  constexpr std::array kPaths = {"translation", "rotation", "scale", "weights"};
  constexpr std::array kCurves = {"STEP", "LINEAR", "CUBICSPLINE"};
  rig.animations.at(rig.animations.size() - 1)
      .channels.emplace_back(node, choose<Channel::Path>(kPaths, path, "a path"),
                             choose<Channel::Curve>(kCurves, curve, "a curve"), times, values);
}

void bindRig(py::module_& module) {
  py::classh<Rig>(module, "Rig")
      .def(py::init<>())
      .def_static("ofParts", &Rig::ofParts)
      .def("addNode",
           [](Rig& rig, const models::GltfNode& place, std::string name, std::optional<size_t> mesh,
              std::optional<size_t> skin, std::vector<double> weights) {
             rig.nodes.push_back({place, std::move(name), mesh, skin, std::move(weights)});
           })
      .def("setInstances",
           [](Rig& rig, size_t node, size_t count, std::array<MaybeAccessor, 3> columns) {
             rig.setInstances(node, count, columns[0].value_or(nullptr),
                              columns[1].value_or(nullptr), columns[2].value_or(nullptr));
           })
      .def("addMesh",
           [](Rig& rig, std::vector<Piece> pieces) { rig.meshes.push_back(std::move(pieces)); })
      .def("addSkin",
           [](Rig& rig, std::vector<size_t> joints, MaybeAccessor inverseBinds) {
             rig.addSkin(std::move(joints), inverseBinds.value_or(nullptr));
           })
      .def("addAnimation",
           [](Rig& rig, std::string name) { rig.animations.push_back({std::move(name)}); })
      .def("addChannel", &addChannel)
      .def("finish", &Rig::finish)
      .def_property_readonly("isEmpty", [](const Rig& rig) { return rig.bounds().empty(); });
}

void bindModelNode(py::module_& module) {
  using world::Material, world::Model;
  using Lights = std::vector<std::pair<size_t, std::shared_ptr<world::Light>>>;
  py::class_<Model::Content>(module, "ModelContent")
      .def(py::init<std::shared_ptr<Rig>, std::vector<std::shared_ptr<Material>>,
                    std::vector<std::string>, Lights>());

  py::classh<Model, scene::Node> type(module, "Model",
                                      R"doc(
A file's meshes, materials and animations.

An animation that a box's top level plays counts from the start of the sheet's time, so an edit does
not make it jump. One that a step or a handler plays starts then. Playing it again changes only its
speed. In a script, set `time`. With no name, `play` plays the first, and each other that moves only
other things.

An animation or a part with no name, or with another's, goes by its index. A part holds its node's
meshes, unless they are skinned. `morph` overrules any animation. Skins and morphs are computed on
the processor, once a frame. A model shows at most 100,000 primitives.
)doc");
  defPlacement<Model>(type);
  type.def(py::init<Model::Content, std::optional<double>>(), "content"_a, "size"_a)
      .def("_replace", &Model::replace)
      .def(
          "play",
          [](const std::shared_ptr<Model>& it, const std::optional<std::string>& name, double speed,
             bool loop, double fade) { return it->play(name, speed, loop, fade), it; },
          "name"_a = py::none(), "speed"_a = 1.0, "loop"_a = true, "fade"_a = 0.0,
          "Play an animation, while the last fades out over some seconds. Returns the model.")
      .def("stop", &Model::stop, "fade"_a = 0.0, "Go back to the pose at rest.")
      .def_property("time", &Model::time, &Model::setTime,
                    "Seconds into the animation. One that is set holds, until it is set to None.")
      .def_property_readonly("duration", &Model::duration, "Of the animation that plays.")
      .def("part", &Model::part, "name"_a, "A node that moves with the file's node of this name.")
      .def("morph", &Model::morph, "part"_a, "weights"_a,
           "Set the weights of a part's morph targets.")
      .def_property("material", &Model::material, &Model::setMaterial,
                    "One that stands in for all of the file's, or None.")
      .def_property_readonly("meshes", &Model::meshes, "Its meshes, as they are posed now.")
      .def_property_readonly("parts", &Model::partNames, "The names of the file's nodes.")
      .def_property_readonly("animations", &Model::animationNames, "Their names.")
      .def_property_readonly("materials", &Model::namedMaterials, "The file's, by name.")
      .def_property_readonly(
          "bounds",
          [](const Model& it) {
            const auto [least, most] = it.bounds();
            const py::object vector = py::module_::import("afield.api.vectors").attr("Vector3");
            return std::pair(vector(least.x, least.y, least.z), vector(most.x, most.y, most.z));
          },
          "The least and the greatest corner at rest, before its own position and scale.");
}

}  // namespace

void bindWorldModels(py::module_& module) {
  bindPiece(module);
  bindRig(module);
  bindModelNode(module);
}

}  // namespace afield::bindings
