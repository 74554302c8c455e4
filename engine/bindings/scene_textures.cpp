// Textures, and reading them back.
#include <fmt/format.h>

#include "bindings/pictures.h"
#include "bindings/scene.h"
#include "gl/context.h"
#include "gl/readback.h"
#include "picture/pass.h"
#include "picture/places.h"

namespace afield::bindings {
namespace {

using gl::Format;
using gl::Texture;

void writePicture(Texture& texture, picture::Picture& source, std::optional<int> x,
                  std::optional<int> y) {
  if (!x && !y) return picture::copy(source, texture);
  const gl::Rect rest{x.value_or(0), y.value_or(0), texture.width() - x.value_or(0),
                      texture.height() - y.value_or(0)};
  const auto [width, height] = source.size().value_or(picture::Size{rest.width, rest.height});
  texture.checkRect({rest.x, rest.y, width, height});
  picture::Pass pass(texture);
  source.draw(pass, {{rest.x, rest.y, width, height}, gl::Blend::None});
}

void writeTexture(Texture& texture, py::handle data, std::optional<int> x, std::optional<int> y) {
  // An array goes straight into the texture's own channels.
  const bool isObject = py::isinstance<py::str>(data) || py::hasattr(data, "__fspath__") ||
                        (!py::isinstance<py::array>(data) && maybePicture(data));
  py::array pixels = isObject ? py::array() : numbersFrom(data, "a texture");
  if (isObject || (pixels.ndim() == 1 && (pixels.size() == 3 || pixels.size() == 4)))
    return writePicture(texture, *pictureFrom(data, "a texture"), x, y);
  const bool part = x || y;
  const auto channels = pixels.ndim() == 3 ? pixels.shape(2) : 1;
  if (pixels.ndim() < 2 || pixels.ndim() > 3 || channels < 1 || channels > 4 ||
      (!part && (pixels.shape(0) != texture.height() || pixels.shape(1) != texture.width()))) {
    throw ArgumentError(fmt::format(
        "a {0}x{1} texture takes an array of shape ({1}, {0}, {2}), not {3}", texture.width(),
        texture.height(), texture.format().channels, kindOfValue(pixels)));
  }
  const char kind = pixels.dtype().kind();
  const GLenum type = channelOfDtype(pixels.dtype());
  if (type == GL_FLOAT && (kind == 'i' || kind == 'u') && !texture.format().isFloat()) {
    throw ArgumentError(fmt::format(
        "an {} texture takes uint8, uint16, or floats from 0 to 1: say which these {} numbers are",
        texture.format().name, py::str(pixels.dtype()).cast<std::string>()));
  }
  pixels = py::module_::import("numpy").attr("ascontiguousarray")(pixels, dtypeOfChannel(type));
  texture.write(pixels.data(), type, static_cast<int>(channels),
                {x.value_or(0), y.value_or(0), static_cast<int>(pixels.shape(1)),
                 static_cast<int>(pixels.shape(0))});
}

py::array readTexture(Texture& texture, const py::object& dtype) {
  const Format& format = texture.format();
  const GLenum type = dtype.is_none() ? format.type : channelOfDtype(py::dtype::from_args(dtype));
  py::array pixels(dtypeOfChannel(type), {texture.height(), texture.width(), format.channels});
  texture.read(pixels.mutable_data(), type, format.channels, texture.whole());
  return dtype.is_none() ? pixels : py::array(pixels.attr("astype")(dtype, "copy"_a = false));
}

const Texture& sized(const Texture& texture) {
  if (texture.followsCanvas) Run::current()->noteRead("size");
  return texture;
}

void bindTexture(py::module_& module) {
  py::classh<Texture>(module, "Texture", R"doc(
A picture that shaders and kernels read and write.

Row 0 is the bottom. `node << texture` puts it on its `unit`, from 0 to 31, for that node and all
below it. Once a kernel has used it, each API keeps a copy, and its format must be one that the
OpenCL device has images of.
)doc")
      .def(py::init([](int width, int height, const std::string& format, const std::string& filter,
                       const std::string& wrap) {
             return std::make_shared<Texture>(width, height, Format::named(format),
                                              gl::filterNamed(filter), gl::wrapNamed(wrap));
           }),
           "width"_a, "height"_a, "format"_a, "filter"_a = "linear", "wrap"_a = "clamp")
      .def_static(
          "_checkSize",
          [](int width, int height) { Texture::checkSize(width, height, Format::named("rgba8")); })
      .def("_repr_png_", &asPng)
      .def_property_readonly("width", [](const Texture& t) { return sized(t).width(); })
      .def_property_readonly("height", [](const Texture& t) { return sized(t).height(); })
      .def_property_readonly(
          "size", [](const Texture& t) { return std::pair(sized(t).width(), t.height()); },
          "(width, height)")
      .def_property_readonly("format", [](const Texture& t) { return t.format().name; })
      .def_property(
          "filter", [](const Texture& t) { return nameOf(t.filter()); },
          [](Texture& t, const std::string& name) { t.setFilter(gl::filterNamed(name)); },
          R"("nearest", "linear" or "mipmap".)")
      .def_property(
          "wrap", [](const Texture& t) { return nameOf(t.wrap()); },
          [](Texture& t, const std::string& name) { t.setWrap(gl::wrapNamed(name)); },
          R"("clamp", "repeat" or "mirror".)")
      .def_property(
          "unit", [](const Texture& t) { return t.unit; },
          [](Texture& t, int unit) {
            if (unit < 0 || unit >= Texture::kUnits) {
              throw ArgumentError(
                  fmt::format("a unit is from 0 to {}, not {}", Texture::kUnits - 1, unit));
            }
            t.unit = unit;
          },
          "Where samplers find it once it is attached with <<.")
      .def_readwrite("premultiplied", &Texture::premultiplied,
                     "Whether its colours are already multiplied by alpha, for a blended show().")
      .def("write", &writeTexture, "data"_a, "x"_a = py::none(), "y"_a = py::none(),
           R"doc(
Set it from a picture, or an array with its bottom row first; with x or y, a part.

A picture is stretched to fit, keeps its numbers, and sets `premultiplied` to match. An array goes
straight into the channels: uint8 and uint16 run from 0 to 1, and floats pass unchanged.
)doc")
      .def("read", &readTexture, "dtype"_a = py::none(),
           "Its pixels as (height, width, channels), bottom row first.")
      .def(
          "clear", [](Texture& t, py::handle color) { t.clear(colorFrom(color)); },
          "color"_a = py::make_tuple(0, 0, 0, 0), "Fill it with one colour.")
      .def(
          "resize",
          [](Texture& t, int width, int height, const std::optional<std::string>& format) {
            t.reallocate(width, height, format ? Format::named(*format) : t.format());
            t.followsCanvas = t.followsRegion = false;
          },
          "width"_a, "height"_a, "format"_a = py::none(),
          "Give it a size of its own. Any change zeroes it.")
      .def("__repr__", [](const Texture& t) {
        return fmt::format("<Texture {}x{} {}>", t.width(), t.height(), t.format().name);
      });
}

}  // namespace

std::string kindOfValue(py::handle value) {
  if (!py::isinstance<py::array>(value))
    return fmt::format("{:.60}", py::repr(value).cast<std::string>());
  return fmt::format("an array of {} with shape {}",
                     py::str(value.attr("dtype")).cast<std::string>(),
                     py::str(value.attr("shape")).cast<std::string>());
}

std::optional<py::array> numbersIn(py::handle value) {
  const py::array numbers = py::array::ensure(value);
  if (!numbers || std::string_view("biuf").find(numbers.dtype().kind()) == std::string_view::npos)
    return {};
  return numbers;
}

py::array numbersFrom(py::handle value, const std::string& what) {
  if (std::optional<py::array> numbers = numbersIn(value)) return std::move(*numbers);
  throw ArgumentError(fmt::format("{} takes numbers, not {}", what, kindOfValue(value)));
}

std::array<float, 4> colorFrom(py::handle value) {
  const Packed<float> numbers(numbersFrom(value, "a colour"));
  if (numbers.size() != 3 && numbers.size() != 4) {
    throw ArgumentError("a colour is 3 or 4 numbers, not " + kindOfValue(value));
  }
  std::array<float, 4> color{0, 0, 0, 1};
  std::copy_n(numbers.data(), numbers.size(), color.begin());
  return color;
}

py::dtype dtypeOfChannel(GLenum type) {
  if (type == GL_UNSIGNED_BYTE) return py::dtype("uint8");
  if (type == GL_UNSIGNED_SHORT) return py::dtype("uint16");
  return py::dtype(type == GL_HALF_FLOAT ? "float16" : "float32");
}

GLenum channelOfDtype(const py::dtype& dtype) {
  if (dtype.kind() == 'u' && dtype.itemsize() == 1) return GL_UNSIGNED_BYTE;
  if (dtype.kind() == 'u' && dtype.itemsize() == 2) return GL_UNSIGNED_SHORT;
  return dtype.kind() == 'f' && dtype.itemsize() == 2 ? GL_HALF_FLOAT : GL_FLOAT;
}

void bindTextures(py::module_& module) {
  bindTexture(module);
  py::classh<gl::Readback>(module, "Readback")
      .def(
          "result",
          [](gl::Readback& readback) {
            py::array pixels(py::dtype(readback.floats() ? "float32" : "uint8"),
                             {readback.height(), readback.width(), 4});
            readback.finish(pixels.mutable_data());
            return pixels;
          },
          "Wait for the pixels: (height, width, 4), top row first.");
  module.def("hasGLContext", &gl::hasContext);
  module.def("glDevice", [] {
    const gl::Device& device = gl::device();
    constexpr std::array kApis = {"EGL", "GLX", "WGL"};
    return py::dict("vendor"_a = device.vendor, "renderer"_a = device.renderer,
                    "version"_a = device.version, "software"_a = device.software,
                    "maxSize"_a = device.maxSize,
                    "api"_a = kApis.at(static_cast<size_t>(gl::context().native().api)));
  });
  module.def("glObjectCounts", [] {
    using gl::Kind;
    return py::dict("textures"_a = alive(Kind::Texture), "buffers"_a = alive(Kind::Buffer),
                    "programs"_a = alive(Kind::Program), "meshes"_a = alive(Kind::VertexArray));
  });
  module.def(
      "setPrefersCompute", [](bool on) { return std::exchange(gl::prefersCompute(), on); }, "on"_a);
  module.def(
      "setDrawsSlowly", [](bool on) { return std::exchange(gl::drawsSlowly(), on); }, "on"_a);
}

}  // namespace afield::bindings
