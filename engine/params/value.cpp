#include "params/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace afield::params {
namespace {

constexpr size_t kLongestName = 4096;
constexpr size_t kLongestText = 65536;

std::optional<Value> textValue(const Setting& setting, size_t least, size_t most) {
  const auto* text = std::get_if<std::string>(&setting);
  if (text == nullptr || text->size() < least || text->size() > most) return std::nullopt;
  Value value;
  value.text = std::make_shared<const std::string>(*text);
  return value;
}

}  // namespace

Setting Spec::settingOf(const Value& value) const {
  return value.text ? Setting(*value.text) : value;
}

Value::Value(const std::vector<double>& list) : size(static_cast<int>(list.size())) {
  if (list.empty() || list.size() > numbers.size()) {
    throw ArgumentError(fmt::format("a parameter holds 1 to 4 numbers, not {}", list.size()));
  }
  std::copy(list.begin(), list.end(), numbers.begin());
}

std::optional<Value> Spec::fit(const Setting& setting) const {
  if (kind == Kind::Picture) return textValue(setting, 1, kLongestName);
  if (kind == Kind::Text) return textValue(setting, 0, kLongestText);
  if (const auto* name = std::get_if<std::string>(&setting)) {
    const auto found = std::find(choices.begin(), choices.end(), *name);
    if (found == choices.end()) return std::nullopt;
    return Value(static_cast<double>(found - choices.begin()));
  }
  Value value = std::get<Value>(setting);
  if (kind == Kind::Color && value.size == 3 && initial.size == 4) {
    value.numbers[value.size++] = 1;
  }
  if (value.size != initial.size) return std::nullopt;
  if (kind == Kind::Float || kind == Kind::Color) return value;
  for (double& number : value.numbers) {
    if (!std::isfinite(number)) return std::nullopt;
    number = std::round(number);
    if (kind == Kind::Toggle || kind == Kind::Trigger) number = number != 0 ? 1 : 0;
  }
  if (kind == Kind::Choice && (value[0] < 0 || value[0] >= static_cast<double>(choices.size()))) {
    return std::nullopt;
  }
  return value;
}

Value Spec::fitOrThrow(const Setting& setting, const std::string& name) const {
  if (const std::optional<Value> value = fit(setting)) return *value;
  throw ArgumentError(complaint(setting, name));
}

std::string Spec::complaint(const Setting& setting, const std::string& name) const {
  std::string given;
  if (const auto* value = std::get_if<Value>(&setting)) {
    given = fmt::format(
        "{}", fmt::join(value->numbers.begin(), value->numbers.begin() + value->size, ", "));
    if (value->size > 1) given = "(" + given + ")";
  } else {
    const auto& text = std::get<std::string>(setting);
    given = text.size() > kLongestName ? fmt::format("{} bytes of text", text.size())
                                       : fmt::format("\"{}\"", text);
  }
  return fmt::format("{} takes {}, not {}", name, expects(), given);
}

std::string Spec::expects() const {
  if (kind == Kind::Picture) return "_previous, _below, a box's name, layer:NAME, camera or a path";
  if (kind == Kind::Text) return fmt::format("text of up to {} KiB", kLongestText >> 10);
  if (kind == Kind::Choice) return fmt::format("one of {}", fmt::join(choices, ", "));
  if (kind == Kind::Toggle || kind == Kind::Trigger) return "true or false";
  const char* noun = kind == Kind::Int ? "whole number" : "number";
  return initial.size == 1 ? fmt::format("a {}", noun) : fmt::format("{} {}s", initial.size, noun);
}

}  // namespace afield::params
