// Answers the few questions about a GLSL text that come before compiling it, such as which of
// afield's own names it needs. The preprocessor is not run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/source.h"
#include "core/tokens.h"

namespace afield::gl {

/// Whether it is one of GLSL's scalar, vector or matrix types.
bool isValueType(std::string_view name);

/// For each token that opens a bracket of any kind, the index of the one that closes it, or the
/// number of tokens if none does. Any other token has its own index.
std::vector<size_t> closersOf(const Tokens& tokens);

/// The first line, from 0, at which a declaration may stand.
size_t pastHeader(const Expanded& source);

class GlslScan {
 public:
  /// `source` must outlive it, unchanged.
  explicit GlslScan(const Expanded& source);

  bool empty() const { return tokens_.size() == 0; }
  /// Whether the name appears, other than as a member.
  bool uses(std::string_view name) const;
  /// Whether the name follows a type, or stands outside every function.
  bool declares(std::string_view name) const;
  /// Whether the name follows one of GLSL's own types, as a variable's does.
  bool namesVariable(std::string_view name) const;
  /// Whether the user's own text, and not a file of afield's, has a function of this name.
  bool hasOwnFunction(std::string_view name) const;
  /// The first `out vec4` that is not an array, or empty.
  std::string firstOutput() const;
  /// The line and column, from 0, of `uniform` in "uniform TYPE name;".
  std::optional<std::pair<size_t, size_t>> plainUniform(std::string_view name) const;
  /// Whether a global that is neither const nor a uniform has an initialiser.
  bool initialisesGlobals() const;

 private:
  const Expanded& source_;
  Tokens tokens_;
  /// For each token: whether it stands outside all brackets, initialisers and directives.
  std::vector<bool> isGlobal_;
};

}  // namespace afield::gl
