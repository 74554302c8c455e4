// Parameters and the clock.
#include <fmt/core.h>

#include <algorithm>

#include "bindings/bindings.h"
#include "params/feeds.h"
#include "params/parameter.h"

namespace afield::bindings {
namespace {

using namespace params;

// Each in the order of its enum.
constexpr std::array kKinds = {"float", "int",    "toggle",  "trigger",
                               "color", "choice", "picture", "text"};
constexpr std::array kHolders = {"code", "live", "keys", "saved", "default"};
constexpr std::array kEases = {"linear", "smooth", "hold"};

template <class Enum, size_t N>
Enum named(const std::array<const char*, N>& names, const std::string& name) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw ArgumentError(fmt::format("unknown name \"{}\"", name));
  return static_cast<Enum>(found - names.begin());
}

py::object settingToPython(const Setting& setting) {
  if (const auto* name = std::get_if<std::string>(&setting)) return py::str(*name);
  return toPython(std::get<Value>(setting), {});
}

void declare(Parameter& parameter, const std::string& kind, py::handle initial,
             std::optional<std::pair<double, double>> range, bool logarithmic,
             std::vector<std::string> choices, std::string file, int line) {
  Spec spec{named<Kind>(kKinds, kind), {}, range, logarithmic, std::move(choices),
            {std::move(file), line}};
  const Setting setting = settingFrom(initial);
  if (const auto* value = std::get_if<Value>(&setting)) spec.initial.size = value->size;
  spec.initial = spec.fitOrThrow(setting, parameter.address());
  parameter.declare(std::move(spec));
}

py::dict describe(const Parameter& parameter) {
  const Spec& spec = parameter.spec();
  return py::dict(
      "address"_a = parameter.address(), "kind"_a = kKinds.at(static_cast<size_t>(spec.kind)),
      "value"_a = toPython(parameter.value(), spec), "default"_a = toPython(spec.initial, spec),
      "range"_a = spec.range, "log"_a = spec.logarithmic, "choices"_a = spec.choices,
      "holder"_a = kHolders.at(static_cast<size_t>(parameter.holder())), "file"_a = spec.where.file,
      "line"_a = spec.where.line);
}

void setKeys(Parameter& parameter,
             const std::vector<std::tuple<double, py::object, std::string>>& given) {
  std::vector<KeySetting> keys;
  keys.reserve(given.size());
  for (const auto& [time, value, ease] : given)
    keys.push_back({time, settingFrom(value), named<Ease>(kEases, ease)});
  parameter.setKeys(std::move(keys));
}

}  // namespace

Setting settingFrom(py::handle value) {
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  try {
    if (py::isinstance<py::sequence>(value)) return Value(value.cast<std::vector<double>>());
    return Value(value.cast<double>());
  } catch (const py::cast_error&) {
    throw ArgumentError(
        fmt::format("a parameter takes a number, 2 to 4 numbers or a string, not {:.80}",
                    py::repr(value).cast<std::string>()));
  }
}

py::object toPython(const Value& value, const Spec& spec) {
  if (value.text) return py::str(*value.text);
  const auto one = [&](double number) -> py::object {
    if (spec.kind == Kind::Choice) return py::str(spec.choices.at(static_cast<size_t>(number)));
    if (spec.isDiscrete()) return py::bool_(number != 0);
    if (spec.kind == Kind::Int) return py::int_(py::float_(number));
    return py::float_(number);
  };
  if (value.size == 1) return one(value[0]);
  py::tuple numbers(value.size);
  for (int i = 0; i < value.size; ++i) numbers[i] = one(value[i]);
  return {std::move(numbers)};
}

void bindParams(py::module_& module) {
  constexpr auto kShared = py::return_value_policy::reference;
  py::classh<Clock>(module, "Clock")
      .def_readwrite("time", &Clock::time)
      .def_readwrite("step", &Clock::step)
      .def_readwrite("frame", &Clock::frame)
      .def_readwrite("x", &Clock::x)
      .def_readwrite("beat", &Clock::beat)
      .def_readwrite("quality", &Clock::quality)
      .def_readwrite("changes", &Clock::changes)
      .def_readwrite("mouse", &Clock::mouse)
      .def_readwrite("consulted", &Clock::consulted)
      .def_readwrite("size", &Clock::size);
  module.def("clock", &params::clock, kShared);

  py::classh<Parameter>(module, "Parameter")
      .def_static("at", &Parameter::at, "address"_a, kShared)
      .def_static("declared", &Parameter::declared, kShared)
      .def_static("sources", &Parameter::sources)
      .def_static("advance", &Parameter::advance, kShared)
      .def_static("resetAll", &Parameter::resetAll)
      .def_property_readonly("address", &Parameter::address)
      .def_property_readonly("isDeclared", &Parameter::isDeclared)
      .def_property_readonly(
          "live",
          [](const Parameter& p) -> py::object {
            if (!p.live()) return py::none();
            const auto value = p.isDeclared() ? p.spec().fit(*p.live()) : std::nullopt;
            return value ? toPython(*value, p.spec()) : settingToPython(*p.live());
          })
      .def("declare", &declare, "kind"_a, "default"_a, "range"_a = py::none(), "log"_a = false,
           "choices"_a = py::tuple(), "file"_a = "", "line"_a = 0)
      .def("describe", &describe)
      .def("read", [](const Parameter& p) { return toPython(p.read(), p.spec()); })
      .def(
          "assign", [](Parameter& p, py::handle value) { p.assign(settingFrom(value)); }, "value"_a)
      .def(
          "touch",
          [](Parameter& p, py::handle value, std::optional<std::string> typed) {
            p.touch(settingFrom(value), std::move(typed));
          },
          "value"_a, "typed"_a = py::none())
      .def_property_readonly("typed", &Parameter::typed)
      .def("release", &Parameter::release)
      .def(
          "setSaved",
          [](Parameter& p, py::handle value) {
            p.setSaved(value.is_none() ? std::nullopt : std::optional(settingFrom(value)));
          },
          "value"_a)
      .def("setKeys", &setKeys, "keys"_a, "Each is (time, value, ease).")
      .def("misfit", &Parameter::misfit);
}

}  // namespace afield::bindings
