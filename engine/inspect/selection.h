// Finds the expression that the user means by a selection, and works out how to pass its value to
// a function without changing what the program does.
#pragma once

#include <string>
#include <vector>

#include "inspect/outline.h"

namespace afield::inspect {

/// A span of a file. Lines count from 1, and columns are bytes, from 0. An empty span stands for
/// the name that it touches.
struct Selection {
  std::string file;
  std::string text;  ///< all of the file, which may be Python with the source in a string
  int line = 1;
  size_t column = 0;
  int endLine = 1;
  size_t endColumn = 0;

  /// Whether any line of the source is one of these.
  bool touches(const Expanded& source) const;
  bool operator==(const Selection&) const = default;
};

/// Where an expression's value is to be reported.
struct Tap {
  struct Insertion {
    size_t token;
    bool after;  ///< or else before it
    std::string text;
  };

  std::string expression;
  Location where;
  const Outline::Function* function = nullptr;
  size_t first = 0;  ///< the expression's token
  std::vector<Insertion> insertions;
};

/// `call` opens a call that returns its last argument, as "probe(" does. A variable that is being
/// declared or assigned is reported once it has its new value. Throws Error, on the selection's
/// line, for a selection that is no expression inside a function.
Tap tapAt(const Outline& outline, const Selection& selection, const std::string& call);

}  // namespace afield::inspect
