// The structure of a GLSL or OpenCL text, as far as its tokens show it: brackets, functions,
// statements and declarations. The probe and the search for definitions both read it. Any text is
// taken, even one that is half typed. The preprocessor is not run.
#pragma once

#include <string>
#include <vector>

#include "core/source.h"
#include "core/tokens.h"

namespace afield::inspect {

enum class Language : uint8_t { Glsl, OpenCl };

class Outline {
 public:
  /// A definition or a prototype. Each number is a token's index.
  struct Function {
    size_t start, name, open, close;
    size_t body = 0;  ///< its "{", or 0 for a prototype
    size_t end = 0;   ///< its "}"
  };
  struct Macro {
    Token name;
    std::vector<Token> body;  ///< with its parameters, if it has any
  };

  /// `source` must outlive it.
  explicit Outline(const Expanded& source);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  const Expanded& source() const { return source_; }
  /// The source, line for line, with spaces for its comments. The tokens are views into it.
  const std::string& text() const { return text_; }
  /// The tokens outside directives, with each operator as one. Any index is allowed.
  const Token& operator[](size_t index) const;
  size_t size() const { return tokens_.size(); }
  /// In bytes.
  size_t columnOf(const Token& token) const;
  /// The tokens from `first` to `last` on one line, with a space wherever the text has any.
  std::string spelling(size_t first, size_t last) const;

  /// The bracket that pairs with this one, or size() if none does. Any other token is its own.
  size_t partnerOf(size_t index) const;
  /// The bracket that is open at the token, or size().
  size_t openerAround(size_t index) const { return index < size() ? around_[index] : size(); }
  /// The first token from `index` on, outside the brackets that open there, which is one of `marks`
  /// or closes a bracket.
  size_t find(size_t index, std::initializer_list<std::string_view> marks) const;
  /// Whether it is the ")" of an if, a for, a while or a switch.
  bool endsCondition(size_t index) const;
  /// The first token of the statement, or of the argument list, that holds this one.
  size_t statementStart(size_t index) const;
  /// Whether the token is the name that a declaration gives to a variable, a member or a parameter.
  bool declares(size_t index) const;

  const std::vector<Function>& functions() const { return functions_; }
  /// The definition whose parameters or body hold the token, or null.
  const Function* functionAround(size_t index) const;
  const std::vector<Macro>& macros() const { return macros_; }

 private:
  void readTokens();
  void pairBrackets();
  void findFunctions();

  const Expanded& source_;
  std::string text_;
  std::vector<size_t> lineStarts_;
  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<size_t> around_;
  std::vector<Function> functions_;
  std::vector<Macro> macros_;
};

inline bool opens(const Token& token) {
  return token.isAnyOf({"(", "[", "{"});
}

inline bool closes(const Token& token) {
  return token.isAnyOf({")", "]", "}"});
}

/// A name that is no keyword of statements, such as `return`.
bool isPlainName(const Token& token);

}  // namespace afield::inspect
