// The words of chains, as functions and as methods of Picture. Each is made from its GLSL file.
#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "bindings/cl.h"
#include "bindings/scene.h"
#include "picture/filters.h"
#include "picture/named.h"
#include "picture/plan.h"
#include "picture/vocabulary.h"

namespace afield::bindings {
namespace {

using picture::Picture;
using picture::PicturePtr;
using picture::Word;
using picture::WordPtr;

/// One to four numbers, or nothing.
std::optional<params::Value> valueFrom(py::handle given) {
  if (PyFloat_Check(given.ptr())) return params::Value(PyFloat_AS_DOUBLE(given.ptr()));
  if (PyLong_Check(given.ptr()))
    return params::Value(py::float_(py::reinterpret_borrow<py::object>(given)).cast<double>());
  if (py::isinstance<py::str>(given)) {
    const auto color = hexColor(pathFrom(given));
    return color ? std::optional(params::Value(*color)) : std::nullopt;
  }
  if (py::isinstance<Picture>(given) || PyCallable_Check(given.ptr()) != 0) return {};
  const std::optional<py::array> array = numbersIn(given);
  if (!array || array->ndim() > 1 || array->size() < 1 || array->size() > 4) return {};
  const Packed<double> numbers(*array);
  return params::Value(std::vector(numbers.data(), numbers.data() + numbers.size()));
}

std::shared_ptr<picture::NumberSource> numberSourceFrom(py::handle function, int size,
                                                        std::string what) {
  static const py::handle chains = py::module_::import("afield.api.chains").release();
  // It gives a tuple of the result, or None once it has reported a failure.
  const py::object ask = chains.attr("asker")(function);
  auto source = std::make_shared<picture::NumberSource>(
      [ask]() -> std::optional<params::Value> {
        const py::object answer = ask();
        if (answer.is_none()) return {};
        const py::object result = answer[py::int_(0)];
        if (auto value = valueFrom(result)) return value;
        if (py::isinstance<Picture>(result))
          throw ArgumentError("gave a picture. Pass the picture itself: noise(), and not noise");
        throw ArgumentError(fmt::format("gave {}, and not a number", kindOfValue(result)));
      },
      size, std::move(what));
  chains.attr("try_with_edit")(py::cpp_function([weak = std::weak_ptr(source)] {
    if (const auto held = weak.lock()) held->check();
  }));
  return source;
}

/// True of "photo.png", and not of "0.5" or "left".
bool namesAFile(std::string_view text) {
  const size_t dot = text.rfind('.');
  return dot < text.size() - 1 && std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0;
}

picture::Argument argumentFrom(py::handle given, const Word::Parameter& parameter,
                               std::string_view word) {
  const auto refuse = [&](const std::string& takes) {
    return ArgumentError(
        fmt::format("{}: {} takes {}, not {}", word, parameter.name, takes, kindOfValue(given)));
  };
  if (parameter.spec && parameter.spec->kind == params::Kind::Choice &&
      py::isinstance<py::str>(given)) {
    const auto choice = parameter.spec->fit(given.cast<std::string>());
    if (!choice) throw refuse(parameter.spec->expects());
    return {*choice};
  }
  const auto count = [&] {
    if (parameter.isColor()) return std::string("a picture, a colour, a number");
    return parameter.size == 1 ? std::string("a number, a picture")
                               : fmt::format("{} numbers, a picture", parameter.size);
  };
  if (const std::optional<params::Value> value = valueFrom(given)) {
    if (!picture::numbersFit(value->size, parameter.size)) {
      if (!py::isinstance<py::str>(given)) throw refuse(count() + " or a function");
      throw ArgumentError(fmt::format(R"({0}: {1} is one number. Use picture("{2}"), or p * "{2}")",
                                      word, parameter.name, given.cast<std::string>()));
    }
    if (!std::ranges::all_of(value->numbers, [](double it) { return std::abs(it) <= 3e38; }))
      throw refuse("finite numbers");
    return {*value};
  }
  if (PicturePtr picture = maybePicture(given)) return {.picture = std::move(picture)};
  if (PyCallable_Check(given.ptr()) != 0) {
    // `p.r` is a word that was not called, and no function of the user's.
    if (py::isinstance<Picture>(py::getattr(given, "__self__", py::none())))
      return {.picture = given().cast<PicturePtr>()};
    return {.function =
                numberSourceFrom(given, parameter.size,
                                 fmt::format("{}: the function for {}", word, parameter.name))};
  }
  const bool isText = py::isinstance<py::str>(given);
  const bool isPath = py::hasattr(given, "__fspath__") ||
                      (isText && (parameter.isColor() || namesAFile(pathFrom(given))));
  const std::optional<py::array> array = numbersIn(given);
  if (isPath || (array && array->ndim() > 1)) return {.picture = pictureFrom(given, word)};
  throw refuse(count() + " or a function");
}

/// Python's rules for arguments, on a word's parameters.
PicturePtr applyWord(const WordPtr& word, PicturePtr self, const py::args& args,
                     const py::kwargs& named) {
  const auto refuse = [&](const std::string& why) {
    return ArgumentError(fmt::format("{}({}) {}", word->name, word->signature(), why));
  };
  if (word->isSource() && self) throw refuse("begins a chain, so it is called on no picture");
  if (!word->isSource() && !self)
    throw refuse("is called on a picture, as in osc()." + word->name + "()");
  std::vector<picture::Argument> arguments(word->parameters.size());
  arguments[0].picture = std::move(self);
  size_t taken = 0;
  size_t keywords = 0;
  for (size_t i = 0; i < word->parameters.size(); ++i) {
    const Word::Parameter& parameter = word->parameters[i];
    if (!word->isGiven(i)) continue;
    const py::handle keyword =
        named.empty() ? nullptr : PyDict_GetItemString(named.ptr(), parameter.name.c_str());
    keywords += keyword ? 1 : 0;
    if (keyword && taken < args.size()) throw refuse("was given " + parameter.name + " twice");
    if (keyword || taken < args.size()) {
      arguments[i] =
          argumentFrom(keyword ? keyword : py::handle(args[taken++].ptr()), parameter, word->name);
    } else if (parameter.spec) {
      arguments[i].numbers = parameter.spec->initial;
    } else if (keywords == named.size()) {
      throw refuse("needs " + parameter.name);
    }
    for (int more = 1; more < parameter.length && taken < args.size(); ++more)
      arguments.push_back(argumentFrom(args[taken++], parameter, word->name));
  }
  if (taken < args.size())
    throw refuse(fmt::format("takes at most {} arguments, not {}", taken, args.size()));
  for (const auto& item : named) {
    const auto name = item.first.cast<std::string>();
    const auto found = std::ranges::find(word->parameters, name, &Word::Parameter::name);
    if (found == word->parameters.end() || !word->isGiven(found - word->parameters.begin()))
      throw refuse("has no argument " + name);
  }
  return std::make_shared<picture::Step>(word, std::move(arguments));
}

/// A sheet's word comes before afield's, so it is looked up at each call.
PicturePtr applyNamed(const std::string& name, PicturePtr self, const py::args& args,
                      const py::kwargs& named) {
  const WordPtr word = picture::findWord(name);
  if (!word) throw Error(fmt::format("the word {0} has gone with pictures/{0}.glsl", name));
  return applyWord(word, std::move(self), args, named);
}

/// With the first line from which stubs are made.
std::string docOf(const Word& word) {
  const std::string given = word.signature();
  const char* self = word.isSource() ? "" : given.empty() ? "self" : "self, ";
  return fmt::format("{}({}{}) -> Picture\n\n{}", word.name, self, given, word.doc);
}

py::cpp_function sourceFunction(const Word& word) {
  py::options options;
  options.disable_function_signatures();
  return {[name = word.name](const py::args& args, const py::kwargs& named) {
            return applyNamed(name, nullptr, args, named);
          },
          py::name(word.name.c_str()), py::doc(docOf(word).c_str())};
}

py::object sheetMethod(const PicturePtr& self, const std::string& name) {
  if (name.starts_with('_') || !picture::findWord(name)) {
    throw py::attribute_error(
        py::module_::import("afield.api.chains").attr("unknown_word")(name).cast<std::string>());
  }
  return py::cpp_function([self, name](const py::args& args, const py::kwargs& named) {
    return applyNamed(name, self, args, named);
  });
}

PicturePtr applyOperator(const char* word, const char* sign, py::handle left, py::handle right) {
  const WordPtr found = picture::shippedWord(word);
  return std::make_shared<picture::Step>(
      found, std::vector{argumentFrom(left, found->parameters[0], sign),
                         argumentFrom(right, found->parameters[1], sign)});
}

PicturePtr applyExpression(py::handle expression, const py::kwargs& values) {
  if (!py::isinstance<py::str>(expression))
    throw ArgumentError("glsl takes an expression as a string, not " + kindOfValue(expression));
  const auto text = expression.cast<std::string>();
  const Site site = host().caller();
  std::string key = fmt::format("{}:{}:{}", site.file, site.line, text);
  std::vector<Word::Parameter> parameters;
  std::vector<picture::Argument> arguments(1);
  for (const auto& [name, value] : values) {
    Word::Parameter parameter{name.cast<std::string>()};
    const std::optional<params::Value> numbers = valueFrom(value);
    parameter.size = numbers ? numbers->size : 1;
    // Whatever is not numbers may be a path. A function still gives one number.
    if (!numbers) parameter.type = Word::Type::Function;
    arguments.push_back(argumentFrom(value, parameter, "glsl"));
    if (!arguments.back().picture) parameter.type = Word::Type::Number;
    key +=
        fmt::format("\n{} {} {}", parameter.name, static_cast<int>(parameter.type), parameter.size);
    parameters.push_back(std::move(parameter));
  }
  // A step may make the same one in every frame.
  constexpr size_t kKept = 512;
  static auto& words = *new std::map<std::string, WordPtr>;
  if (words.size() > kKept) words.clear();
  WordPtr& word = words[key];
  if (!word) word = Word::ofExpression(text, std::move(parameters), site.location());
  return std::make_shared<picture::Step>(word, std::move(arguments));
}

py::array_t<float> colorsAt(const PicturePtr& picture, py::handle given) {
  const Packed<float> points(numbersFrom(given, "at"));
  if (points.ndim() < 1 || points.shape(points.ndim() - 1) != 2)
    throw ArgumentError("at takes positions of shape (N, 2), not " + kindOfValue(points));
  std::vector<py::ssize_t> shape(points.shape(), points.shape() + points.ndim());
  shape.back() = 4;
  py::array_t<float> colors(shape);
  picture::colorsAt(picture, {points.data(), static_cast<size_t>(points.size())},
                    colors.mutable_data());
  return colors;
}

void bindOperators(py::classh<Picture>& type) {
  for (const auto& [method, word, sign] :
       {std::tuple("add", "_plus", "+"), std::tuple("sub", "_minus", "-"),
        std::tuple("mul", "_times", "*"), std::tuple("truediv", "_over", "/")}) {
    type.def(fmt::format("__{}__", method).c_str(),
             [word = word, sign = sign](py::handle self, py::handle other) {
               return applyOperator(word, sign, self, other);
             });
    type.def(fmt::format("__r{}__", method).c_str(),
             [word = word, sign = sign](py::handle self, py::handle other) {
               return applyOperator(word, sign, other, self);
             });
  }
  type.def("__neg__",
           [](py::handle self) { return applyOperator("_minus", "-", py::int_(0), self); });
  type.attr("__array_ufunc__") = py::none();  // so that NumPy leaves `array * p` to the picture
}

/// The words that need more than GLSL, whose policy is in Python.
void bindOtherSteps(py::classh<Picture>& type) {
  type.def(
          "delay",
          [](const PicturePtr& self, py::handle frames) {
            return picture::delayed(self, argumentFrom(frames, {"frames"}, "delay"));
          },
          "frames"_a = 1, R"doc(
The picture as it was this many frames ago.

It is transparent until then. At most 600 frames, and 4 GiB. `frames` cannot be a picture.
)doc")
      .def(
          "accumulate", [](const PicturePtr& self) { return picture::accumulated(self); },
          "The mean of the picture over its samples since the sheet last changed.")
      .def(
          "through",
          [](py::handle self, py::handle filter, const py::kwargs& values) {
            return py::module_::import("afield.hosts.through")
                .attr("through")(self, filter, values)
                .cast<PicturePtr>();
          },
          "filter"_a, py::pos_only(),
          R"doc(
The picture after a kernel, a shader or an effect, or a file of one.

It goes to the first image that no value or annotation fills. A value can be a function. A file's
parameters are `box.file.name`.
)doc")
      .def(
          "lut",
          [](py::handle self, py::handle path, py::handle amount) {
            return py::module_::import("afield.media.luts")
                .attr("graded")(self, path, amount)
                .cast<PicturePtr>();
          },
          "path"_a, "amount"_a = 1,
          "Grade its colours by a 3D .cube file of up to 128 a side, or an image of a Hald CLUT.")
      .def("at", &bindings::colorsAt, "points"_a,
           "Its colours at an (N, 2) array of positions, as float32 (N, 4).")
      .def("_filtered",
           [](PicturePtr self, const py::function& filter, std::vector<PicturePtr> others) {
             const auto run = [filter](const picture::TexturePtr& input) {
               const py::object result = filter(input);
               return result.is_none() ? nullptr : result.cast<picture::TexturePtr>();
             };
             return picture::filtered(std::move(self), run, std::move(others));
           })
      .def("_apply", [](const PicturePtr& self, const std::string& word, const py::args& args) {
        return applyWord(picture::shippedWord(word), self, args, py::kwargs());
      });
}

}  // namespace

void bindChains(py::module_& module) {
  auto type = boundClass<Picture>();
  py::dict sources;
  py::dict words;
  for (const Word& word : picture::shippedOutlines()) {
    const std::string& name = word.name;
    words[py::str(name)] = py::make_tuple(word.signature(), word.doc, word.isSource());
    if (word.isSource()) {
      sources[py::str(name)] = sourceFunction(word);
      continue;
    }
    py::options options;
    options.disable_function_signatures();
    type.def(
        name.c_str(),
        [name](const PicturePtr& self, const py::args& args, const py::kwargs& named) {
          return applyNamed(name, self, args, named);
        },
        py::doc(docOf(word).c_str()));
  }
  type.def("__getattr__", &sheetMethod, "name"_a);
  bindOperators(type);
  bindOtherSteps(type);
  module.def(
      "shippedSources", [sources] { return sources; }, "Each word that begins a chain, by name.");
  module.def(
      "shippedWords", [words] { return words; },
      "For each word's name: (its signature, what it does, whether it is a source).");
  module.def(
      "describeWord",
      [](const std::string& path) {
        const Word word = Word::outlineOf(path);
        return std::tuple(word.signature(), word.doc, word.isSource());
      },
      "The same, for the word in a file.");
  module.def(
      "sheetSource",
      [](const std::string& name) -> py::object {
        const WordPtr word = picture::findWord(name);
        return word && word->isSource() ? py::object(sourceFunction(*word)) : py::none();
      },
      "The function for a source of this name, or None.");
  module.def("glsl", &applyExpression, "expression"_a, py::pos_only(),
             R"doc(
A picture from a GLSL expression of `uv`. Each value is numbers, a function, or a picture, which is
read as name(uv).

It gives a `float`, `vec3` or `vec4`, and can use `_time`, `_aspect` and the shader library.
)doc");
  picture::setNamer([](const std::string& name) {
    const py::object find = py::module_::import("afield.hosts.by_name").attr("named");
    return pictureFrom(callForEngine(py::cpp_function([&] { return find(name); })),
                       "an annotation");
  });
  module.def("chainBuilds", &picture::ChainProgram::buildCount);
  module.def("chainPasses", &picture::Plan::passesDrawn);
}

}  // namespace afield::bindings
