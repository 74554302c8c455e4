// Finds the floating-point literals of GLSL or OpenCL C, so that core/live_numbers.h can tell two
// texts that differ only in those, and put variables in their places. The preprocessor is not run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/source.h"
#include "core/tokens.h"

namespace afield {

/// A decimal literal, with the signs before it: in "a - 0.5", it is -0.5, which is added to a.
struct Literal {
  enum class Suffix : uint8_t { None, Float, Double };  ///< "1.0", "1.0f" and GLSL's "1.0lf"

  double value = 0;
  Suffix suffix = Suffix::None;
  /// It stands where no variable can, or in a macro that is used there. A compiler knows of more.
  bool constant = false;
  /// It is in the second argument of a pow(), or is the value of a name that is there.
  bool exponent = false;
};

class Literals {
 public:
  explicit Literals(const Expanded& source);
  Literals(const Literals&) = delete;
  Literals& operator=(const Literals&) = delete;

  const std::vector<Literal>& all() const { return literals_; }
  /// The same for two texts that differ only in their literals' values and signs, and in comments
  /// that are annotations.
  std::string outline() const;
  /// The text with names for some literals, which are given by index. Lines keep their numbers.
  /// What was `const` and is made from one of them becomes a variable.
  std::string with(const std::map<size_t, std::string>& names) const;

 private:
  /// In tokens.
  struct Place {
    size_t first, last;
    bool adds;  ///< its first sign may stand between two operands
  };

  Place placeOf(size_t number, Literal& literal) const;
  void markExponents();

  std::string text_;
  Tokens tokens_;
  std::vector<Literal> literals_;
  std::vector<Place> places_;
};

}  // namespace afield
