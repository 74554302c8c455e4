// A parameter's value, and what its declaration says about it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/error.h"

namespace afield::params {

/// One to four numbers. A toggle is 0 or 1, and a choice is its index. Text and a picture's name
/// have no numbers to speak of.
struct Value {
  std::array<double, 4> numbers{};
  int size = 1;
  std::shared_ptr<const std::string> text;  ///< shared, so that reading it allocates nothing

  Value() = default;
  explicit Value(double number) : numbers{number} {}
  /// Throws ArgumentError unless there are one to four numbers.
  explicit Value(const std::vector<double>& list);

  double operator[](int i) const { return numbers[i]; }
  bool operator==(const Value& other) const {
    return numbers == other.numbers && size == other.size &&
           (text == other.text || (text && other.text && *text == *other.text));
  }
};

/// A value as it was given: numbers, text, or the name of a choice or a picture.
using Setting = std::variant<Value, std::string>;

enum class Kind { Float, Int, Toggle, Trigger, Color, Choice, Picture, Text };

struct Spec {
  Kind kind = Kind::Float;
  Value initial;                                   ///< the default; its size is the parameter's
  std::optional<std::pair<double, double>> range;  ///< for sliders: it does not limit the value
  bool logarithmic = false;
  std::vector<std::string> choices;
  Location where;
  std::string source;  ///< what drives it unless the sheet binds it otherwise, such as "sound:bass"

  /// The value in this parameter's form, if it has one: whole numbers are rounded, and a colour
  /// without alpha is opaque.
  std::optional<Value> fit(const Setting& setting) const;
  /// What fit() makes this value of.
  Setting settingOf(const Value& value) const;
  /// Throws ArgumentError, which calls the parameter `name`.
  Value fitOrThrow(const Setting& setting, const std::string& name) const;
  std::string complaint(const Setting& setting, const std::string& name) const;
  /// Whether its values are strings: text, or a picture's name such as "_previous" or "a.jpg".
  bool holdsText() const { return kind == Kind::Picture || kind == Kind::Text; }
  /// A toggle, trigger, choice, picture or text, which has nothing between its values.
  bool isDiscrete() const {
    return kind == Kind::Toggle || kind == Kind::Trigger || kind == Kind::Choice || holdsText();
  }
  /// What fit() takes, in words.
  std::string expects() const;
};

}  // namespace afield::params
