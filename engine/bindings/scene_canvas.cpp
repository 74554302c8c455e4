// The camera, frame buffers and the canvas.
#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>

#include "bindings/scene.h"
#include "gl/context.h"
#include "gl/readback.h"
#include "show/canvas.h"

namespace afield::bindings {
namespace {

using scene::Camera;
using scene::FrameBuffer;
using scene::Scene;
using show::Canvas;

py::array matrixRows(const glm::dmat4& matrix) {
  return Packed<double>({4, 4}, glm::value_ptr(glm::transpose(matrix)));
}

void bindCamera(py::module_& module) {
  py::classh<Camera> type(module, "Camera", R"doc(
Where a scene is seen from.

The canvas's starts at (0, 0, 10), looking at the origin, with a `fov` of 45, `near` 1 and `far`
10,000, `keys` on and `orbit` off. `camera.position.z = 5` works. With `orthographic`, all is drawn
at the size that it would have at the target. A box that runs again and places it as before leaves
it where you flew it.

Up, Down, W and S move it forwards and back, and Left and Right round the target. A, D and Shift
with an arrow move it sideways, up and down. With `orbit`, a drag goes round the target, a
right-drag or a Shift-drag pans, and the wheel comes closer.
)doc");
  const auto place = [&](const char* name, Camera::Part part, const char* doc) {
    const auto get = [name, part](const py::object& self) {
      const glm::dvec3& value = self.cast<Camera&>().get(part);
      return py::module_::import("afield.api.vectors")
          .attr("attribute_of")(self, name, py::make_tuple(value.x, value.y, value.z));
    };
    const auto set = [name, part](Camera& camera, py::handle value) {
      const Packed<double> numbers(numbersFrom(value, fmt::format("camera.{}", name)));
      if (numbers.size() != 3) {
        throw ArgumentError(
            fmt::format("camera.{} takes 3 numbers, not {}", name, kindOfValue(value)));
      }
      camera.set(part, glm::make_vec3(numbers.data()));
    };
    type.def_property(name, get, set, doc);
  };
  place("position", Camera::Position, "Where it is.");
  place("target", Camera::Target, "The point that it looks at, and orbits.");
  place("up", Camera::Up, "The direction that is up in the picture.");
  const auto lens = [&](const char* name, Camera::Lens part, const char* doc) {
    type.def_property(
        name, [part](const Camera& camera) { return camera.get(part); },
        [part](Camera& camera, double value) { camera.set(part, value); }, doc);
  };
  lens("fov", Camera::Fov, "The vertical field of view, in degrees.");
  lens("near", Camera::Near, "The least distance that is drawn.");
  lens("far", Camera::Far, "The greatest distance that is drawn.");
  const auto flag = [&](const char* name, scene::Owned<bool> Camera::*part, const char* doc) {
    type.def_property(
        name, [part](const Camera& camera) { return (camera.*part).get(); },
        [part](Camera& camera, bool on) { (camera.*part).set(on); }, doc);
  };
  flag("keys", &Camera::keys, "Whether the arrow keys and WASD fly it.");
  flag("orbit", &Camera::orbit, "Whether the mouse turns, pans and zooms it.");
  flag("orthographic", &Camera::orthographic, "Whether it sees with no perspective.");
  type.def("reset", &Camera::reset, "Go back to where code last placed it.")
      .def(
          "page",
          [](Camera& camera, double width, double height, const std::string& units) {
            camera.page.set(scene::Page::of(width, height, units));
          },
          "width"_a, "height"_a, "units"_a = "mm",
          R"doc(
Look straight at a page, from (0, 0) up, in "mm", "cm", "in", "pt" or "px".

An inch has 96 px, and a side from 0.001 to 1,000,000 units. The page is centred in the canvas, as
large as fits. The camera then ignores its position, its lens, the keys and the mouse.
)doc")
      .def("turn", &Camera::turn, "right"_a, "up"_a = 0.0, "Go round the target, by radians.")
      .def(
          "viewMatrix", [](const Camera& camera) { return matrixRows(camera.view()); },
          "From the world to the camera, as a 4x4 array.")
      .def(
          "projectionMatrix",
          [](const Camera& camera, double aspect) {
            if (aspect <= 0) throw ArgumentError("aspect is a width over a height, above 0");
            return matrixRows(camera.projection(aspect));
          },
          "aspect"_a, "From the camera to clip space, as a 4x4 array.");
}

void bindSceneRoot(py::module_& module) {
  py::classh<scene::Show, scene::Node>(module, "Show", "A picture laid over the scene.")
      .def_readwrite("opacity", &scene::Show::opacity, "From 0 to 1.");

  py::classh<Scene, scene::Node>(module, "Scene", "What the canvas and frame buffers share.")
      .def_readonly("camera", &Scene::camera)
      .def_property(
          "clear",
          [](const Scene& s) {
            return s.clear.get() ? py::object(py::tuple(py::cast(*s.clear.get()))) : py::none();
          },
          [](Scene& s, py::handle color) {
            s.clear.set(color.is_none() ? std::nullopt : std::optional(colorFrom(color)));
          },
          "The colour that each frame starts from, or None to draw over the last.")
      .def(
          "show",
          [](Scene& s, py::handle texture, const std::string& fit,
             const std::optional<std::string>& blend, bool draft) {
            auto node = s.show(pictureFrom(texture, "show"), scene::fitNamed(fit),
                               blend ? std::optional(gl::blendNamed(*blend)) : std::nullopt);
            node->draft = draft;
            return node;
          },
          "texture"_a, "fit"_a = "contain", "blend"_a = py::none(), py::kw_only(),
          "draft"_a = false,
          R"doc(
Lay any picture over the scene, whatever the camera and the depth. Returns its node.

It is opaque unless given a `blend`, and follows a feedback pair's swaps and a film's frames. With
`fit="contain"` it is as large as fits, "cover" crops it, "stretch" loses its shape, and "region"
fills `canvas.region`. A picture with no size fills the canvas. `canvas | node` takes it off, and so
does `canvas | texture`. A step may call this in every frame: each call replaces what its line
showed in earlier frames.

With `draft`, a playing chain or world that has no size gives up pixels to keep its frames on time.
Its width and height follow `_quality`, down to an eighth. A world's shadows shrink with it, and
under a quarter it loses its occlusion and smooth edges. On pause and under `render` it is whole.
)doc");

  py::classh<FrameBuffer, Scene>(module, "FrameBuffer", "A scene that draws into a texture.")
      .def(py::init<std::shared_ptr<gl::Texture>>(), py::arg("texture").none(false))
      .def_property("texture", &Scene::texture, &Scene::setTexture, "What it draws into.")
      .def_property_readonly(
          "width",
          [](const FrameBuffer& s) { return py::cast(s.texture()).attr("width").cast<int>(); })
      .def_property_readonly(
          "height",
          [](const FrameBuffer& s) { return py::cast(s.texture()).attr("height").cast<int>(); })
      .def("draw", &Scene::draw, "Draw it now.");
}

const Canvas& measured(const Canvas& canvas) {
  Run::current()->noteRead("size");
  return canvas;
}

void setLayers(Canvas& canvas,
               const std::vector<std::tuple<std::string, float, std::string>>& given,
               const std::vector<std::pair<float, std::vector<float>>>& weighted) {
  std::vector<show::Layer> layers;
  layers.reserve(given.size());
  for (const auto& [name, opacity, blend] : given)
    layers.push_back({name, opacity, gl::blendNamed(blend)});
  std::vector<show::Mix> mixes;
  mixes.reserve(weighted.size());
  for (const auto& [weight, opacities] : weighted) mixes.push_back({weight, opacities});
  canvas.mixer.setLayers(std::move(layers), std::move(mixes));
}

void bindCanvas(py::module_& module) {
  py::classh<Canvas, Scene>(module, "Canvas")
      .def(py::init<int, int>(), "width"_a, "height"_a)
      .def_property_readonly(
          "width", [](const Canvas& c) { return measured(c).width(); },
          "Of the whole picture, in pixels.")
      .def_property_readonly(
          "height", [](const Canvas& c) { return measured(c).height(); },
          "Of the whole picture, in pixels.")
      .def_property_readonly(
          "region",
          [](const Canvas& c) {
            const auto [x, y, width, height] = measured(c).region();
            return std::tuple(x, y, width, height);
          },
          "The part being drawn: (x, y, width, height), from the bottom left.")
      .def_property_readonly("_size",
                             [](const Canvas& c) { return std::pair(c.width(), c.height()); })
      .def_property_readonly("_tiled", &Canvas::tiled)
      .def_property_readonly("_target", &Canvas::texture)
      .def("_resize", &Canvas::setSize, "width"_a, "height"_a)
      .def("_setRegion", [](Canvas& c) { c.setRegion({}); })
      .def(
          "_setRegion",
          [](Canvas& c, int x, int y, int width, int height) {
            c.setRegion(gl::Rect{x, y, width, height});
          },
          "x"_a, "y"_a, "width"_a, "height"_a)
      .def(
          "_setFormat",
          [](Canvas& c, const std::string& name) { c.setFormat(gl::Format::named(name)); },
          "name"_a)
      .def(
          "_makeFollower",
          [](Canvas& c, const std::string& format, const std::string& filter,
             const std::string& wrap, bool ofRegion) {
            return c.makeFollower(gl::Format::named(format), gl::filterNamed(filter),
                                  gl::wrapNamed(wrap), ofRegion);
          },
          "format"_a, "filter"_a, "wrap"_a, "ofRegion"_a)
      .def("_fitFollowers", [](Canvas& c) { c.fitFollowers(true); })
      .def("_drawScene", &Canvas::draw)
      .def("_setLayers", &setLayers, "layers"_a, "mixes"_a,
           "A layer is (name, opacity, blend), bottom first, and a mix is (weight, opacities).")
      .def(
          "_setMaster",
          [](Canvas& c, float level, bool frozen) { c.mixer.setMaster(level, frozen); }, "level"_a,
          "freeze"_a)
      .def(
          "_beginRead",
          [](Canvas& c, std::optional<bool> floats) {
            gl::Texture& picture = *c.result();
            return std::make_unique<gl::Readback>(picture,
                                                  floats.value_or(picture.format().isFloat()));
          },
          "floats"_a = py::none())
      .def(
          "_beginPreview",
          [](Canvas& c, int width, int height, const std::optional<std::string>& layer) {
            return std::make_unique<gl::Readback>(c.preview(width, height, layer.value_or("")),
                                                  false);
          },
          "width"_a, "height"_a, "layer"_a = py::none())
      .def(
          "_glancesDue",
          [](Canvas& c, const std::vector<std::string>& layers, double spare, bool edited) {
            if (edited) c.thumbnails.noteEdit();
            return c.thumbnails.due(layers, spare);
          },
          "layers"_a, "spare"_a, "edited"_a)
      .def(
          "_noteGlanceSteps",
          [](Canvas& c, const std::string& layer, double seconds) {
            c.thumbnails.noteSteps(layer, seconds);
          },
          "layer"_a, "seconds"_a)
      .def(
          "_setGlances",
          [](Canvas& c, std::vector<std::string> layers) {
            c.thumbnails.glances = std::move(layers);
          },
          "layers"_a)
      .def(
          "_beginThumbnails",
          [](Canvas& c, const std::vector<std::string>& layers, int width, int height) {
            return std::make_unique<gl::Readback>(c.thumbnails.draw(layers, width, height), false);
          },
          "layers"_a, "width"_a, "height"_a)
      .def("_layerPicture", &Canvas::asPicture, "layer"_a)
      .def("_boxPicture", [](Canvas& c, const std::string& box) { return c.boxes.shown(box); })
      .def("_previous", [](Canvas& c, const std::string& box) { return c.boxes.previous(box); })
      .def("_below", [](Canvas& c, const std::string& box) { return c.boxes.below(box); })
      .def("_finish", [](Canvas&) { gl::finish(); });
}

}  // namespace

void bindScene(py::module_& module) {
  bindTextures(module);
  bindPictures(module);
  bindChains(module);
  bindNodes(module);
  bindMeshes(module);
  bindPaths(module);
  bindCamera(module);
  bindSceneRoot(module);
  bindCanvas(module);
  bindSamples(module);
  bindVectors(module);
  bindDisplay(module);
  bindOutlets(module);
}

}  // namespace afield::bindings
