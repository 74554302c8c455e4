// Images and samplers.
#include <fmt/core.h>

#include "bindings/cl.h"
#include "cl/memory_budget.h"

namespace afield::bindings {
namespace {

using cl::Image;

/// By default an area runs from its origin to the image's far corner.
cl::Area areaFrom(const Image& image, py::handle origin, py::handle size) {
  cl::Area area = image.whole();
  if (!origin.is_none()) area.origin = sizesFrom(origin, "an origin").at;
  const cl::Sizes given = size.is_none() ? cl::Sizes{} : sizesFrom(size, "a size");
  for (int i = 0; i < 3; ++i)
    area.size[i] =
        i < given.count ? given[i] : area.size[i] - std::min(area.origin[i], area.size[i]);
  image.checkArea(area);
  return area;
}

std::vector<size_t> pixelShape(const Image& image, const cl::Area& area) {
  std::vector<size_t> shape(area.size.rend() - image.dimensions(), area.size.rend());
  if (image.format().channels() > 1) shape.push_back(image.format().channels());
  return shape;
}

py::array readImage(Image& image, py::handle origin, py::handle size, py::handle queue,
                    py::handle after) {
  const cl::Area area = areaFrom(image, origin, size);
  cl::memory_budget::checkHost(area.pixels() * image.pixelSize());
  py::array array(dtypeOf(cl::Type::of(image.format().scalar())), pixelShape(image, area));
  image.read(array.mutable_data(), area, orderFrom(queue, after));
  return array;
}

cl::Event writeImage(Image& image, py::handle data, py::handle origin, py::handle queue,
                     py::handle after) {
  const py::dtype stored = dtypeOf(cl::Type::of(image.format().scalar()));
  py::array array = packedArray(data, stored);
  if (stored.kind() == 'f' && array.dtype().kind() == 'f')
    array = array.attr("astype")(stored, "copy"_a = false);
  const int channels = image.format().channels();
  const int dimensions = image.dimensions();
  const bool flat = array.ndim() == 1 && static_cast<size_t>(array.nbytes()) == image.size();
  const bool shaped = array.ndim() == dimensions + 1 ? array.shape(dimensions) == channels
                                                     : array.ndim() == dimensions && channels == 1;
  cl::Area area = areaFrom(image, origin, py::none());
  for (int i = 0; shaped && i < dimensions; ++i) area.size[i] = array.shape(dimensions - 1 - i);
  const bool whole = !origin.is_none() || area.size == image.whole().size;
  if (!(flat || shaped) || !whole || !(array.dtype().equal(stored) || PyBytes_Check(data.ptr()))) {
    throw ArgumentError(fmt::format(
        "this {} image takes {} with shape {}, or a smaller one with an origin, not {}",
        image.format().name(), cl::numpyName(image.format().scalar()),
        py::str(py::tuple(py::cast(pixelShape(image, image.whole())))).cast<std::string>(),
        describeValue(array)));
  }
  return image.write(array.data(), area, orderFrom(queue, after));
}

cl::Event fillImage(Image& image, py::handle color, py::handle origin, py::handle size,
                    py::handle queue, py::handle after) {
  const py::array_t<double> numbers = packedArray(color, py::dtype::of<double>());
  if (numbers.size() < 1 || numbers.size() > 4)
    throw ArgumentError("a colour has 1 to 4 numbers, not " + describeValue(color));
  std::array<double, 4> channels{0, 0, 0, 1};
  if (numbers.ndim() == 0) channels.fill(*numbers.data());
  std::copy_n(numbers.data(), numbers.size(), channels.begin());
  return image.fill(channels, areaFrom(image, origin, size), orderFrom(queue, after));
}

cl::Event copyToImage(Image& image, py::handle from, py::handle sourceOrigin, py::handle origin,
                      py::handle size, py::handle queue, py::handle after) {
  const auto resource = resourceFrom(from);
  cl::Allocation& source = resource->use(Access::Read);
  const cl::Order order = orderFrom(queue, after);
  if (auto* other = dynamic_cast<Image*>(&source))
    return image.copyFrom(*other, areaFrom(*other, sourceOrigin, size),
                          areaFrom(image, origin, py::none()).origin, order);
  const size_t offset = sourceOrigin.is_none() ? 0 : countFrom(sourceOrigin, "a buffer's offset");
  return image.copyFrom(static_cast<cl::Memory&>(source), offset, areaFrom(image, origin, size),
                        order);
}

cl::Event copyFromImage(Image& image, cl::Memory& target, py::handle offset, py::handle origin,
                        py::handle size, py::handle queue, py::handle after) {
  return image.copyTo(target, countFrom(offset, "an offset"), areaFrom(image, origin, size),
                      orderFrom(queue, after));
}

Image::Ptr makeImage(const cl::System& system, py::handle width, py::handle height,
                     py::handle depth, const std::string& format, py::handle data) {
  const size_t slices = depth.is_none() ? 0 : countFrom(depth, "a depth");
  if (!depth.is_none() && slices == 0)
    throw ArgumentError("cannot make an image with a depth of 0");
  auto image = Image::make(system.context(), countFrom(width, "a width"),
                           countFrom(height, "a height"), slices, cl::ImageFormat::named(format));
  if (!data.is_none()) writeImage(*image, data, py::none(), py::none(), py::none());
  return image;
}

}  // namespace

void bindClImages(py::module_& module) {
  const auto queue = "queue"_a = py::none();
  const auto after = "after"_a = py::none();
  const auto origin = "origin"_a = py::none();
  const auto size = "size"_a = py::none();
  const py::kw_only named;
  py::classh<Image, cl::Allocation>(module, "Image", R"doc(
An image on the device. Row 0 is the bottom.

An array of pixels is (height, width, channels), with the depth in front for a volume and no last
axis for one channel. Its dtype is the stored one, but any float will do for a float format.
`origin` and `size` have x first, and default to the whole image. `copyFrom` takes an image or a
texture of the same format, or packed pixels in a buffer, where `sourceOrigin` is a byte offset.
)doc")
      .def_property_readonly("width", &Image::width)
      .def_property_readonly("height", &Image::height)
      .def_property_readonly("depth", &Image::depth)
      .def_property_readonly("format", [](const Image& it) { return it.format().name(); })
      .def("read", &readImage, origin, size, named, queue, after,
           "Wait, and return its pixels, row 0 first.")
      .def("write", &writeImage, "data"_a, origin, named, queue, after,
           "Copy an array of pixels into it.")
      .def("fill", &fillImage, "color"_a, origin, size, named, queue, after,
           "Set pixels to a colour, as a kernel would write it.")
      .def("copyFrom", &copyToImage, "source"_a, "sourceOrigin"_a = py::none(), origin, size, named,
           queue, after, "Copy an image or a buffer into it.")
      .def("copyTo", &copyFromImage, "memory"_a, "offset"_a = 0, origin, size, named, queue, after,
           "Copy its pixels to a buffer, packed.")
      .def("__repr__", [](const Image& it) {
        return fmt::format("<Image {}×{}{} {}>", it.width(), it.height(),
                           it.dimensions() == 3 ? fmt::format("×{}", it.depth()) : "",
                           it.format().name());
      });
  [[maybe_unused]] const py::classh<cl::Sampler> sampler(module, "Sampler",
                                                         "How a kernel reads an image.");
  boundClass<cl::System>()
      .def("makeImage", &makeImage, "width"_a, "height"_a, "depth"_a = py::none(), named,
           "format"_a = "rgba8ui", "data"_a = py::none(),
           R"doc(
An image, zeroed or filled. With a depth it has three dimensions.

It is for kernels only: one that is also drawn is a texture. A format is channels (r, rg, rgba, a,
ra, bgra, argb, luminance or intensity), then bits and a kind: 8 or 16 (0 to 1), 8snorm or 16snorm
(-1 to 1), 16f or 32f, for `read_imagef`; 8ui, 16ui or 32ui, for `read_imageui`; 8i, 16i or 32i, for
`read_imagei`. A kernel that uses the wrong kind of call gets a warning at its first launch.
)doc")
      .def(
          "imageFormats",
          [](const cl::System& it, int dimensions) {
            std::vector<std::string> names;
            for (const auto& format : cl::ImageFormat::supported(*it.context(), dimensions))
              names.push_back(format.name());
            return names;
          },
          "dimensions"_a = 2, "The formats that makeImage can make here.")
      .def(
          "makeSampler",
          [](const cl::System& it, const std::string& filter, const std::string& wrap,
             bool normalized) {
            return std::make_shared<cl::Sampler>(it.context(), filter, wrap, normalized);
          },
          "filter"_a = "nearest", "wrap"_a = "clamp", "normalized"_a = false,
          R"doc(
A value for a sampler_t argument.

`filter` can be "linear". `wrap` can be "border" or "none", and with normalized coordinates "repeat"
or "mirror".
)doc");
}

}  // namespace afield::bindings
