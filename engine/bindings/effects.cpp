// The graph of passes, for the readers in afield.hosts. None of it is public.
#include <pybind11/functional.h>

#include "bindings/bindings.h"
#include "effects/follower.h"
#include "effects/kernel_step.h"
#include "effects/match.h"
#include "effects/shader_step.h"
#include "effects/shape.h"
#include "gl/glsl_dialect.h"

namespace afield::bindings {
namespace {

using effects::Graph;
using effects::Numbers;
using effects::TexturePtr;

/// A sampler, its image, a filter, a wrap, whether to flip, and whether it is last frame's.
using ChannelTuple = std::tuple<std::string, std::string, std::string, std::string, bool, bool>;
/// An expression, its file and its line.
using PlacedSize = std::tuple<std::string, std::string, int>;

/// The graph, with what Python asks of its kernel pass.
struct BoundGraph : Graph {
  const effects::KernelStep* patch = nullptr;
};

std::vector<Source> sourcesOf(const py::list& given) {
  std::vector<Source> sources;
  for (const py::handle source : given) {
    const bool adapted = py::isinstance<gl::AdaptedStage>(source);
    sources.push_back(adapted ? source.cast<gl::AdaptedStage&>().source() : sourceFrom(source));
  }
  return sources;
}

effects::Given givenFrom(const std::string& name, py::handle value) {
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  try {
    if (py::isinstance<py::sequence>(value)) return value.cast<Numbers>();
    return Numbers{value.cast<double>()};
  } catch (const std::exception&) {
    throw ArgumentError(name + " takes a number, a few numbers or a choice's name, not " +
                        Py_TYPE(value.ptr())->tp_name);
  }
}

std::vector<effects::Channel> channelsOf(const std::vector<ChannelTuple>& given) {
  std::vector<effects::Channel> channels;
  channels.reserve(given.size());
  for (const auto& [sampler, image, filter, wrap, flip, lastFrame] : given) {
    channels.push_back(
        {sampler, image, gl::filterNamed(filter), gl::wrapNamed(wrap), flip, lastFrame});
  }
  return channels;
}

effects::Expression expressionOf(const PlacedSize& size) {
  return {std::get<0>(size), {std::get<1>(size), std::get<2>(size)}};
}

void addEffectInput(BoundGraph& graph, const std::string& name, const std::string& kind,
                    const Numbers& initial, std::optional<std::pair<double, double>> range,
                    std::vector<std::string> choices, std::string file, int line) {
  using params::Kind;
  static const std::map<std::string, Kind> kinds = {
      {"float", Kind::Float},     {"int", Kind::Int},     {"toggle", Kind::Toggle},
      {"trigger", Kind::Trigger}, {"color", Kind::Color}, {"choice", Kind::Choice}};
  graph.values.addInput(name, params::Spec{kinds.at(kind),
                                           params::Value(initial),
                                           range,
                                           false,
                                           std::move(choices),
                                           {std::move(file), line}});
}

py::list runGraph(BoundGraph& graph, std::map<std::string, TexturePtr> images,
                  std::map<std::string, effects::MemoryPtr> arrays, const py::dict& values,
                  std::vector<size_t> size, std::vector<size_t> threads, bool premultiplied,
                  std::optional<double> time) {
  effects::Call call{std::move(images),  std::move(arrays), {},  std::move(size),
                     std::move(threads), premultiplied,     time};
  for (const auto& [key, value] : values) {
    const auto name = key.cast<std::string>();
    call.values[name] = givenFrom(name, value);
  }
  py::list outputs;
  for (const effects::Output& output : graph.run(std::move(call))) {
    outputs.append(py::make_tuple(output.name,
                                  output.image ? py::cast(output.image) : py::cast(output.array)));
  }
  return outputs;
}

/// Each image's and array's name, its kind, whether it is an output, its scalar and its width.
std::vector<std::tuple<std::string, std::string, bool, std::string, int>> portsOf(
    const BoundGraph& graph) {
  std::vector<std::tuple<std::string, std::string, bool, std::string, int>> ports;
  if (graph.patch == nullptr) return ports;
  for (const cl::Argument& argument : graph.patch->arguments()) {
    const bool image = argument.kind == cl::Argument::Kind::Image;
    if (!image && argument.kind != cl::Argument::Kind::Buffer) continue;
    const cl::Type& type = argument.type;
    ports.emplace_back(argument.name, image ? "image" : "array", argument.writable,
                       type.isNumeric() ? cl::numpyName(type.scalar) : "", type.width);
  }
  return ports;
}

void bindAdaptedStage(py::module_& module) {
  py::class_<Declaration>(module, "GlslUniform")
      .def_readonly("type", &Declaration::type)
      .def_readonly("name", &Declaration::name)
      .def_readonly("isArray", &Declaration::isArray)
      .def_readwrite("comment", &Declaration::comment)
      .def_property_readonly("file", [](const Declaration& it) { return it.where.file; })
      .def_property_readonly("line", [](const Declaration& it) { return it.where.line; });
  using gl::AdaptedStage;
  py::class_<AdaptedStage>(module, "AdaptedStage")
      .def(py::init(
          [](const py::list& sources, const std::string& defines, const gl::NameSet& supplied) {
            return AdaptedStage(sourcesOf(sources), defines, supplied);
          }))
      .def_readonly("code", &AdaptedStage::code)
      .def_readonly("files", &AdaptedStage::files)
      .def_readonly("uniforms", &AdaptedStage::uniforms)
      .def_readonly("globals", &AdaptedStage::globals)
      .def_readonly("extensions", &AdaptedStage::extensions)
      .def_property_readonly("used", [](const AdaptedStage& stage) {
        std::map<std::string, std::pair<std::string, int>> used;
        for (const auto& [name, where] : stage.used) used[name] = {where.file, where.line};
        return used;
      });
}

void bindGraph(py::module_& module) {
  py::classh<BoundGraph>(module, "EffectGraph")
      .def(py::init<>())
      .def("addInput", &addEffectInput)
      .def("addFeed", [](BoundGraph& graph, const std::string& name,
                         const std::string& feed) { graph.values.addFeed(name, feed); })
      .def("addTarget",
           [](BoundGraph& graph, const std::string& name, const std::string& format,
              bool persistent, const PlacedSize& width, const PlacedSize& height) {
             graph.addTarget(name, {&gl::Format::named(format), persistent, expressionOf(width),
                                    expressionOf(height)});
           })
      .def("setImage", &Graph::setImage)
      .def("addAlias", &Graph::addAlias)
      .def("addSizeFeed", &Graph::addSizeFeed)
      .def("setPlain", [](BoundGraph& graph, const std::string& name,
                          Numbers numbers) { graph.values.setPlain(name, std::move(numbers)); })
      .def("declareUniform", &Graph::declareUniform)
      .def("reads", &Graph::reads)
      .def("expect", &Graph::expect)
      .def("warnOfUnfed", &Graph::warnOfUnfed)
      .def_property_readonly("namesPictures", &Graph::namesPictures)
      .def("addShaderPass",
           [](BoundGraph& graph, std::shared_ptr<effects::Shaders> shaders, std::string target,
              const std::vector<ChannelTuple>& channels, std::map<std::string, std::string> renamed,
              const std::optional<std::pair<std::string, std::string>>& counterNames) {
             std::optional<effects::Counters> counters;
             if (counterNames) counters.emplace(counterNames->first, counterNames->second);
             graph.addStep(std::make_unique<effects::ShaderStep>(
                 std::move(shaders), std::move(target), channelsOf(channels), std::move(renamed),
                 std::move(counters)));
           })
      .def("addNumberedPass",
           [](BoundGraph& graph, std::shared_ptr<effects::Shaders> shaders, std::string target,
              const std::vector<ChannelTuple>& channels, std::map<std::string, std::string> renamed,
              std::shared_ptr<effects::Shaders> special, std::string index) {
             auto pass = std::make_unique<effects::ShaderStep>(
                 std::move(shaders), std::move(target), channelsOf(channels), std::move(renamed));
             pass->specialise(std::move(special), std::move(index));
             graph.addStep(std::move(pass));
           })
      .def("addKernelPass",
           [](BoundGraph& graph, std::shared_ptr<effects::Kernels> program, std::string name,
              py::handle declared, const std::string& declaredName) {
             auto pass = std::make_unique<effects::KernelStep>(std::move(program), std::move(name),
                                                               sourceFrom(declared), declaredName);
             graph.patch = pass.get();
             graph.addStep(std::move(pass));
           })
      .def("addHostedPass",
           [](BoundGraph& graph, effects::HostedStep::Process process,
              std::vector<std::shared_ptr<effects::Kernels>> programs) {
             graph.addStep(
                 std::make_unique<effects::HostedStep>(std::move(process), std::move(programs)));
           })
      .def("finish", &Graph::finish, "wait"_a)
      .def("publish",
           [](BoundGraph& graph, const std::string& group, std::optional<BoundGraph*> old) {
             graph.publish(group, old.value_or(nullptr));
           })
      .def("reset", &Graph::reset)
      .def("run", &runGraph)
      .def("result",
           [](BoundGraph& graph, int width, int height) { return graph.result("", width, height); })
      .def("has", [](BoundGraph& graph, const std::string& name) { return graph.values.has(name); })
      .def("value",
           [](BoundGraph& graph, const std::string& name) { return graph.values.read(name); })
      .def("describe",
           [](BoundGraph& graph, const std::string& name) -> py::object {
             const Numbers numbers = graph.values.read(name);
             const params::Spec* spec = graph.values.spec(name);
             if (spec != nullptr) return toPython(params::Value(numbers), *spec);
             return numbers.size() == 1 ? py::cast(numbers[0]) : py::tuple(py::cast(numbers));
           })
      .def("assign", [](BoundGraph& graph, const std::string& name,
                        py::handle value) { graph.values.assign(name, givenFrom(name, value)); })
      .def("suggest", [](BoundGraph& graph, const std::string& name,
                         py::handle value) { graph.values.suggest(name, givenFrom(name, value)); })
      .def_property_readonly("parameters",
                             [](BoundGraph& graph) { return graph.values.parameters(); })
      .def_property_readonly("files", &Graph::files)
      .def_property_readonly("ports", &portsOf);
}

}  // namespace

void bindEffects(py::module_& module) {
  py::classh<effects::Shaders>(module, "EffectProgram")
      .def(py::init([](const py::list& vertex, const py::list& fragment) {
        return std::make_shared<effects::Shaders>(sourcesOf(vertex), sourcesOf(fragment));
      }));
  py::classh<effects::Kernels>(module, "EffectKernels")
      .def(py::init([](const py::list& sources, std::string options) {
        return std::make_shared<effects::Kernels>(sourcesOf(sources), std::move(options));
      }))
      .def("kernel", &effects::Kernels::kernel)
      .def_property_readonly("key", &effects::Kernels::key);
  bindAdaptedStage(module);
  bindGraph(module);
  py::classh<effects::Follower>(module, "EffectFollower")
      .def(py::init([](const py::function& read, const py::function& adopt) {
        return std::make_shared<effects::Follower>(
            [read] { return callForEngine(read).cast<BoundGraph&>().lastJob(); },
            [adopt] { callForEngine(adopt); });
      }))
      .def("follow", [](effects::Follower& follower,
                        std::vector<std::string> files) { follower.follow(std::move(files)); })
      .def("noteUse", [](const effects::Follower& follower) { follower.noteUse(); });
  module.def("launchRows", &effects::launchRows);
  module.def("lengthOf", &effects::lengthOf);
  module.def("matchLength", [](const effects::MemoryPtr& array, size_t length, int mode) {
    return effects::matchLength(array, length, static_cast<effects::Match>(mode));
  });
  module.def("writesArgument",
             [](cl::Kernel& kernel, int index) { return kernel.slot(index).argument().writable; });
  module.def("clearForKernel", &effects::clearForKernel);
  module.def("drawShape", [](gl::Texture& image, const TexturePtr& target,
                             const std::vector<float>& edges, std::array<float, 2> origin,
                             float unit, float thickness, picture::Color color, bool merges) {
    effects::drawShape({edges, {origin[0], origin[1]}, unit, thickness, color, merges}, image,
                       *target);
    return target;
  });
  module.def("effectDevice", [] {
    const cl::Device& device = cl::Context::standard()->device();
    return std::map<std::string, bool>{
        {"images", device.images}, {"fp16", device.fp16}, {"fp64", device.fp64}};
  });
}

}  // namespace afield::bindings
