// picture(), the Picture class, and the conversion of pixels for files.
#include "bindings/pictures.h"

#include <fmt/core.h>

#include <charconv>

#include "bindings/scene.h"
#include "cl/resource.h"
#include "core/messages.h"
#include "picture/pass.h"
#include "picture/places.h"
#include "picture/pool.h"
#include "picture/profile.h"
#include "picture/sources.h"
#include "show/canvas.h"

namespace afield::bindings {
namespace {

using picture::Picture;
using picture::PicturePtr;
using picture::TexturePtr;

/// The array as it is held, in a type that a texture can have.
struct PackedPixels {
  PackedPixels(const py::array& given, std::string_view what) {
    const auto channels = given.ndim() == 3 ? given.shape(2) : 1;
    if (given.ndim() < 2 || given.ndim() > 3 || channels > 4 || given.size() == 0 ||
        std::max(given.shape(0), given.shape(1)) > INT32_MAX) {
      throw ArgumentError(fmt::format("{} takes an array of shape (height, width, 1 to 4), not {}",
                                      what, kindOfValue(given)));
    }
    const GLenum type = channelOfDtype(given.dtype());
    array = py::module_::import("numpy").attr("ascontiguousarray")(given, dtypeOfChannel(type));
    pixels = {array.data(), type, static_cast<int>(array.shape(1)),
              static_cast<int>(array.shape(0)), static_cast<int>(channels)};
  }

  py::array array;
  picture::Pixels pixels{};
};

bool isFromPillow(py::handle value) {
  return py::hasattr(py::type::handle_of(value), "getbands");
}

PicturePtr pictureOfArray(py::object value, bool top, bool premultiplied) {
  if (isFromPillow(value)) {
    const auto mode = value.attr("mode").cast<std::string>();
    if (mode != "F" && !mode.starts_with("I;16")) value = value.attr("convert")("RGBA");
    top = true;
  }
  if (!top && !premultiplied) return pictureFrom(value, "picture()");
  const std::optional<py::array> numbers = numbersIn(value);
  if (!numbers || numbers->ndim() < 2) {
    throw ArgumentError("top and premultiplied describe an array, and " + kindOfValue(value) +
                        " knows both by itself");
  }
  return picture::ofPixels(PackedPixels(*numbers, "picture()").pixels, top, premultiplied);
}

py::array readPicture(Picture& picture, py::handle size, bool premultiplied) {
  const picture::Size wanted = sizeFrom(size, picture);
  gl::Texture::checkSize(wanted.width, wanted.height, picture::workingFormat());
  py::array_t<float> pixels({wanted.height, wanted.width, 4});
  picture::read(picture, wanted, premultiplied, pixels.mutable_data());
  return pixels;
}

std::optional<std::pair<int, int>> sizeOfPicture(Picture& picture) {
  const TexturePtr held = picture.held();
  if (held && held->followsCanvas) Run::current()->noteRead("size");
  const std::optional<picture::Size> size = picture.size();
  return size ? std::optional(std::pair(size->width, size->height)) : std::nullopt;
}

void bindPicture(py::module_& module) {
  py::classh<Picture>(module, "Picture", R"doc(
Anything with pixels. picture() makes one.

One with no size is read at the canvas's, or at 1280x720 if there is no canvas. A chain can have
1,000 steps one after another, 10,000 in all, and 256 stored pictures.
)doc")
      .def_property_readonly("size", &sizeOfPicture,
                             "(width, height), or None if it fills whatever it is drawn in.")
      .def_property_readonly("premultiplied", &Picture::premultiplied,
                             "Whether a sampler or a kernel gets its colours multiplied by alpha.")
      .def(
          "show",
          [](const py::object& self, const py::object& blend, const py::object& fit, bool draft) {
            return py::module_::import("afield.api.canvas")
                .attr("current")()
                .attr("show")(self, fit, blend, "draft"_a = draft);
          },
          "blend"_a = py::none(), py::kw_only(), "fit"_a = "contain", "draft"_a = false,
          R"doc(
Lay it over the canvas, as canvas.show does. Returns its node.

With no blend, such as "alpha" or "add", alpha is ignored, and a colour that it hid can show.
)doc")
      .def(
          "read", [](Picture& it, py::handle size) { return readPicture(it, size, false); },
          "size"_a = py::none(),
          "Its pixels as float32 (height, width, 4), bottom row first, with straight alpha.")
      .def(
          "save",
          [](const py::object& self, const py::object& path, const py::object& size) {
            py::module_::import("afield.media.pictures").attr("save")(path, self, size);
          },
          "path"_a, "size"_a = py::none(), R"doc(
Write an image file. Its ending gives the format.

It gets the format's kind of alpha. A chain is saved in 8 bits, in 16 as a TIFF, or in floats as an
EXR.
)doc")
      .def("_repr_png_", &asPng)
      .def_property_readonly("_held", &Picture::held)
      .def("_read", &readPicture, "size"_a, "premultiplied"_a)
      .def(
          "_texture",
          [](Picture& it, py::handle size) { return picture::textureAt(it, sizeFrom(size, it)); },
          "size"_a = py::none(), "Its pixels now, for reading only.")
      .def("__repr__", [](Picture& it) {
        const std::optional<picture::Size> size = it.size();
        return size ? fmt::format("<Picture {}x{}>", size->width, size->height) : "<Picture>";
      });
  module.def("picture", &pictureOfArray, "source"_a, py::pos_only(), "top"_a = false,
             "premultiplied"_a = false,
             R"doc(
A Picture of a texture, a film, the canvas, a box, an array, a file or a colour. An array has its
bottom row first and straight alpha, unless told otherwise.

- A texture, feedback pair, frame buffer, film, camera, world, effect's result or OpenCL image is
  followed.
- The canvas gives its last frame. A box gives what it shows in this one, even in a hidden layer.
- An array of shape (height, width) or (height, width, 1 to 4) is copied. One channel is grey, two
  are grey and alpha, and uint8 and uint16 run from 0 to 1. Pillow's and OpenCV's need `top=True`,
  and `canvas.read()` also `premultiplied=True`.
- A Pillow image can have any mode. Without `picture`, it is read as a plain array.
- The path of an image or a film is opened once for each run of a box, and follows its file.
- An effect that needs no image, or the path of one, of a shader or of a kernel, is drawn in each
  frame in which it is used, and has no size. A file's parameters are `box.file.name`.
- A colour is 3 or 4 numbers or "#rrggbb", and has no size.
)doc");
  module.def("pictureFor", &pictureFrom, "value"_a, "what"_a);
  module.def("canvasSize", [] {
    const picture::Size size = picture::canvasSize();
    return std::pair(size.width, size.height);
  });
}

std::span<const float> floatsOf(const Packed<float>& rgba) {
  if (rgba.ndim() != 3 || rgba.shape(2) != 4) throw ArgumentError("pixels are (height, width, 4)");
  return {rgba.data(), static_cast<size_t>(rgba.size())};
}

void bindPixels(py::module_& module) {
  module.def("toRgba", [](py::handle given, const std::string& what) {
    const PackedPixels from(numbersFrom(given, what), what);
    if (from.pixels.channels == 4 && from.array.ndim() == 3) return from.array;
    py::array rgba(from.array.dtype(), {from.pixels.height, from.pixels.width, 4});
    picture::toRgba(from.pixels, false, rgba.mutable_data());
    return rgba;
  });
  module.def("linearize", [](Packed<float> rgba) {
    picture::linearize({rgba.mutable_data(), floatsOf(rgba).size()});
    return rgba;
  });
  module.def("averageSamples", [](const Packed<float>& rgba, int side, bool clamp) {
    const std::span<const float> samples = floatsOf(rgba);
    if (side < 1 || rgba.shape(0) % side != 0 || rgba.shape(1) % side != 0)
      throw ArgumentError("the samples do not make whole pixels");
    py::array_t<float> means({rgba.shape(0) / side, rgba.shape(1) / side, py::ssize_t{4}});
    picture::averageSamples(samples, static_cast<int>(rgba.shape(1)), side, clamp,
                            means.mutable_data());
    return means;
  });
  module.def("toWholeNumbers", [](const Packed<float>& rgba, bool alpha, bool sixteenBits) {
    const std::span<const float> floats = floatsOf(rgba);
    const GLenum type = sixteenBits ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE;
    py::array whole(dtypeOfChannel(type), {rgba.shape(0), rgba.shape(1), rgba.shape(2)});
    picture::toWholeNumbers(floats, alpha, type, whole.mutable_data());
    return whole;
  });
}

void bindPasses(py::module_& module) {
  using Two = std::array<float, 2>;
  using picture::Color;
  module.def("takeTexture", [](int width, int height) {
    return picture::takeTexture({width, height});
  });
  module.def(
      "resample",
      [](gl::Texture& from, const TexturePtr& to, Two scale, Two offset, Color gain, Color outside,
         bool repeats) {
        picture::resample(from, *to,
                          {{scale[0], scale[1]},
                           {offset[0], offset[1]},
                           {gain[0], gain[1], gain[2], gain[3]},
                           {outside[0], outside[1], outside[2], outside[3]},
                           repeats});
        return to;
      },
      "image"_a, py::arg("target").none(false), "scale"_a = Two{1, 1}, "offset"_a = Two{},
      "gain"_a = Color{1, 1, 1, 1}, "outside"_a = Color{}, "repeats"_a = false,
      "Fill `target`, whose pixel p is the image's at p * scale + offset, and return it.");
  module.def("isDrawing", &picture::Pass::anyOpen);
  module.def(
      "preparedBy",
      [](const TexturePtr& texture, const py::function& prepare) {
        return picture::following(
            [=] {
              prepare();
              return texture;
            },
            texture.get());
      },
      "The texture as a picture that calls `prepare` before each use.");
  module.def("setPassProfiling", &picture::setProfiling);
  module.def(
      "takePassProfile",
      [] {
        std::vector<std::tuple<std::string, std::string, double, size_t>> rows;
        for (const auto& [box, name, seconds, count] : picture::takeProfile())
          rows.emplace_back(box, name, seconds * 1000, count);
        return rows;
      },
      "Since the last call, for each: (box, what and where, milliseconds, count).");
}

}  // namespace

std::optional<std::vector<double>> hexColor(std::string_view text) {
  if (!text.starts_with('#') || text.find('.') != std::string_view::npos) return {};
  const size_t digits = text.size() <= 5 ? 1 : 2;
  std::vector<double> numbers;
  for (size_t at = 1; at + digits <= text.size(); at += digits) {
    unsigned value = 0;
    if (std::from_chars(&text[at], &text[at] + digits, value, 16).ptr != &text[at] + digits) break;
    numbers.push_back(value / (digits == 1 ? 15.0 : 255.0));
  }
  if (numbers.size() >= 3 && numbers.size() <= 4 && numbers.size() * digits + 1 == text.size())
    return numbers;
  throw ArgumentError(fmt::format(R"(a colour is "#rrggbb" or "#rrggbbaa", not "{:.40}")", text));
}

PicturePtr maybePicture(py::handle value) {
  if (py::isinstance<Picture>(value)) return value.cast<PicturePtr>();
  if (py::isinstance<gl::Texture>(value)) return picture::ofTexture(value.cast<TexturePtr>());
  if (py::isinstance<show::Canvas>(value)) return value.cast<show::Canvas&>().asPicture();
  if (py::isinstance<cl::Resource>(value))
    return picture::ofImage(value.cast<cl::Resource&>().shared_from_this());
  if (PicturePtr progressive = progressivePicture(value)) return progressive;
  if (py::hasattr(py::type::handle_of(value), "_picture"))
    return value.attr("_picture")().cast<PicturePtr>();
  if (!py::isinstance<gl::Texture>(py::getattr(value, "texture", py::none()))) return nullptr;
  return picture::following(
      [holder = py::reinterpret_borrow<py::object>(value)] {
        const py::object texture = py::getattr(holder, "texture", py::none());
        if (py::isinstance<gl::Texture>(texture)) return texture.cast<TexturePtr>();
        throw Error(kindOfValue(holder) + " no longer has a texture");
      },
      value.ptr());
}

PicturePtr pictureFrom(py::handle value, std::string_view what) {
  if (PicturePtr picture = maybePicture(value)) return picture;
  if (py::isinstance<py::str>(value) || py::hasattr(value, "__fspath__")) {
    if (const auto color = hexColor(pathFrom(value))) return picture::ofColor(*color);
    return maybePicture(py::module_::import("afield.hosts.by_name").attr("open_picture")(value));
  }
  const std::optional<py::array> numbers = numbersIn(value);
  if (isFromPillow(value))
    messages::warn("a Pillow image is read as an array, upside down: pass it through picture()");
  if (numbers && numbers->ndim() > 1) return picture::ofPixels(PackedPixels(*numbers, what).pixels);
  if (numbers && (numbers->size() == 3 || numbers->size() == 4)) {
    const Packed<double> color(*numbers);
    return picture::ofColor({color.data(), static_cast<size_t>(color.size())});
  }
  throw ArgumentError(fmt::format(
      "{} takes a picture, such as a texture, an array, a file's path or a colour, not {}", what,
      kindOfValue(value)));
}

py::bytes asPng(const py::object& source) {
  return py::module_::import("afield.media.pictures").attr("as_png")(source);
}

picture::Size sizeFrom(py::handle size, Picture& picture) {
  if (size.is_none()) {
    const auto own = sizeOfPicture(picture);
    return own ? picture::Size{own->first, own->second} : picture::canvasSize();
  }
  const auto [width, height] =
      py::module_::import("afield.api.arguments").attr("size_of")(size).cast<std::pair<int, int>>();
  return {width, height};
}

void bindPictures(py::module_& module) {
  bindPicture(module);
  bindPixels(module);
  bindPasses(module);
  bindPictureFiles(module);
}

}  // namespace afield::bindings
