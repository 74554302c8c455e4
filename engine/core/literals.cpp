#include "core/literals.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <set>
#include <utility>

#include "core/rewriter.h"

namespace afield {
namespace {

/// The text without what else a number's change would change. No compiler reads an annotation, and
/// guards, which are named after their files' text, are counted instead.
std::string steadyText(const Expanded& source) {
  std::string text;
  std::map<std::string, size_t> guards;
  for (const Expanded::Line& line : source.lines()) {
    const auto [directive, name] = directiveOn(line.code);
    if (name.starts_with(Expanded::kOnceGuard)) {
      const size_t count = guards.try_emplace(std::string(name), guards.size()).first->second;
      text += fmt::format("#{} {}{}\n", directive, Expanded::kOnceGuard, count);
      continue;
    }
    const std::string comment = line.comment();
    const bool annotates = TokenReader(comment).take("=") && !comment.ends_with('\\') &&
                           comment.find('*') == std::string::npos;
    text.append(line.text, 0, line.text.size() - (annotates ? comment.size() : 0)).push_back('\n');
  }
  return text;
}

template <class Number>
bool readWhole(std::string_view digits, double& value) {
  Number number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  value = number;
  return status == std::errc() && end == digits.data() + digits.size();
}

std::optional<Literal> literalOf(const Token& token) {
  if (!token.isNumber() || token.text.find_first_of(".eE") == std::string_view::npos) return {};
  const size_t length = token.text.find_last_of("0123456789.") + 1;
  const std::string_view digits = token.text.substr(0, length);
  const Token suffix{token.text.substr(length)};
  Literal literal;
  if (suffix.isAnyOf({"f", "F"})) {
    literal.suffix = Literal::Suffix::Float;
  } else if (suffix.isAnyOf({"lf", "LF"})) {
    literal.suffix = Literal::Suffix::Double;
  } else if (!suffix.text.empty()) {
    return {};
  }
  // By way of a double, a float could be rounded twice.
  const auto read = literal.suffix == Literal::Suffix::Float ? readWhole<float> : readWhole<double>;
  return read(digits, literal.value) ? std::optional(literal) : std::nullopt;
}

/// Whether the token is one half of "++" or "--".
bool isDoubledSign(const Tokens& tokens, size_t i) {
  const auto joins = [](const Token& left, const Token& right) {
    return left == right.text && left.text.data() + 1 == right.text.data();
  };
  return tokens[i].isAnyOf({"+", "-"}) &&
         (joins(tokens[i - 1], tokens[i]) || joins(tokens[i], tokens[i + 1]));
}

/// Follows the code outside directives, a token at a time.
struct Statement {
  void take(const Tokens& tokens, size_t i) {
    const Token& token = tokens[i];
    if (std::exchange(ended, false)) constant = false;
    constant |= token.isAnyOf({"uniform", "layout", "constant", "__constant", "__attribute__"});
    if (token == "{" && (lists > 0 || tokens[i - 1] == "=")) {
      ++lists;
    } else if (token == "}" && lists > 0) {
      --lists;
    } else if (token.isAnyOf({"{", "}", ";"})) {
      ended = true;
    }
  }

  bool constant = false;
  bool ended = true;
  int lists = 0;  ///< open braces of an initial value
};

using NameGraph = std::map<std::string_view, std::vector<std::string_view>>;

std::set<std::string_view> namesReached(std::vector<std::string_view> open, const NameGraph& uses) {
  std::set<std::string_view> reached;
  while (!open.empty()) {
    const auto found = uses.find(open.back());
    open.pop_back();
    if (found != uses.end() && reached.insert(found->first).second)
      open.insert(open.end(), found->second.begin(), found->second.end());
  }
  return reached;
}

/// For each token, whether it is past the first argument of a call of pow().
std::vector<bool> exponentsOf(const Tokens& tokens) {
  enum class Bracket : uint8_t { Plain, Base, Exponent };
  std::vector<Bracket> open{Bracket::Plain};
  std::vector<bool> exponents;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "(") {
      const Bracket inner = open.back() == Bracket::Exponent ? Bracket::Exponent : Bracket::Plain;
      open.push_back(tokens[i - 1] == "pow" ? Bracket::Base : inner);
    } else if (tokens[i] == ")" && open.size() > 1) {
      open.pop_back();
    } else if (tokens[i] == "," && open.back() == Bracket::Base) {
      open.back() = Bracket::Exponent;
    }
    exponents.push_back(open.back() == Bracket::Exponent);
  }
  return exponents;
}

/// A macro, or a statement such as "const float a = 1.0, b = 2.0;". In tokens.
struct NamedValue {
  size_t first, end;
  std::vector<std::string_view> names;
};

std::vector<NamedValue> namedValuesOf(const Tokens& tokens) {
  std::vector<NamedValue> values;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const bool macro = tokens[i].startsDirective && tokens[i + 1] == "define";
    const bool constant = tokens[i] == "const" && !tokens[i].inDirective &&
                          !tokens[i - 1].isAnyOf({"(", ","}) && tokens[i + 3].isAnyOf({"=", "["});
    if (!macro && !constant) continue;
    NamedValue value{i, i + 1, {tokens[i + 2].text}};
    for (size_t& end = value.end; end < tokens.size(); ++end) {
      const Token& token = tokens[end];
      if (macro ? token.startsDirective || !token.inDirective : token.isAnyOf({";", "const"}))
        break;
      if (constant && token.isName() && tokens[end + 1] == "=") value.names.push_back(token.text);
    }
    values.push_back(std::move(value));
  }
  return values;
}

/// The `const` of each statement that the `live` tokens reach, through macros and other constants.
std::vector<size_t> constantsMadeFrom(const Tokens& tokens, const std::set<size_t>& live) {
  const std::vector<NamedValue> values = namedValuesOf(tokens);
  std::map<std::string_view, std::vector<const NamedValue*>> readers;
  std::vector<const NamedValue*> open;
  for (const NamedValue& value : values) {
    for (size_t i = value.first; i < value.end; ++i) {
      if (tokens[i].isName()) readers[tokens[i].text].push_back(&value);
      if (live.contains(i)) open.push_back(&value);
    }
  }
  std::set<const NamedValue*> reached;
  std::vector<size_t> keywords;
  while (!open.empty()) {
    const NamedValue* value = open.back();
    open.pop_back();
    if (!reached.insert(value).second) continue;
    if (tokens[value->first] == "const") keywords.push_back(value->first);
    for (const std::string_view name : value->names) {
      const std::vector<const NamedValue*> next = std::exchange(readers[name], {});
      open.insert(open.end(), next.begin(), next.end());
    }
  }
  return keywords;
}

}  // namespace

Literals::Literals(const Expanded& source) : text_(steadyText(source)), tokens_(text_) {
  Statement statement;
  std::string_view macro;  // the one that is being defined
  NameGraph uses;
  std::vector<std::string_view> inConstants;
  std::vector<std::string_view> macroOf;  // for each literal
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const Token& token = tokens_[i];
    if (token.startsDirective) macro = tokens_[i + 1] == "define" ? tokens_[i + 2].text : "";
    if (!token.inDirective) {
      macro = {};
      statement.take(tokens_, i);
    }
    const bool constant = token.inDirective ? macro.empty() : statement.constant;
    if (token.isName() && !macro.empty()) uses[macro].push_back(token.text);
    if (token.isName() && constant && !token.inDirective) inConstants.push_back(token.text);
    std::optional<Literal> literal = literalOf(token);
    if (!literal) continue;
    literal->constant = constant || tokens_[i - 1] == "##" || tokens_[i + 1] == "##";
    places_.push_back(placeOf(i, *literal));
    literals_.push_back(*literal);
    macroOf.push_back(macro);
  }
  const std::set<std::string_view> constantMacros = namesReached(std::move(inConstants), uses);
  for (size_t i = 0; i < literals_.size(); ++i)
    literals_[i].constant |= constantMacros.contains(macroOf[i]);
  markExponents();
}

void Literals::markExponents() {
  const std::vector<bool> exponents = exponentsOf(tokens_);
  std::set<std::string_view> names;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (exponents[i] && tokens_[i].isName()) names.insert(tokens_[i].text);
  }
  for (size_t i = 0; i < literals_.size(); ++i) {
    const size_t first = places_[i].first;
    const bool named = tokens_[first - 1] == "=" ? names.contains(tokens_[first - 2].text)
                                                 : tokens_[first - 2] == "define" &&
                                                       names.contains(tokens_[first - 1].text);
    literals_[i].exponent = exponents[first] || named;
  }
}

Literals::Place Literals::placeOf(size_t number, Literal& literal) const {
  size_t first = number;
  while (tokens_[first - 1].isAnyOf({"+", "-"}) && !isDoubledSign(tokens_, first - 1) &&
         tokens_[first - 1].line == tokens_[number].line) {
    if (tokens_[--first] == "-") literal.value = -literal.value;
  }
  // In doubt it adds, since a plus does no harm before a lone operand either.
  const Token& before = tokens_[first - 1];
  const bool begins = before.kind == Token::Kind::Mark
                          ? !before.isAnyOf({")", "]", "}"}) && !isDoubledSign(tokens_, first - 1)
                          : before == "return" || tokens_.match(first - 3, {"#", "define"});
  return {first, number, first < number && !begins};
}

std::string Literals::outline() const {
  std::string outline;
  const char* copied = text_.data();
  for (size_t i = 0; i < places_.size(); ++i) {
    const std::string_view between(copied, tokens_[places_[i].first].text.data());
    outline.append(between.substr(0, between.find_last_not_of(" \t") + 1));
    // No source holds a zero byte.
    outline += {'\0', places_[i].adds ? '+' : ' ', static_cast<char>(literals_[i].suffix)};
    const std::string_view last = tokens_[places_[i].last].text;
    copied = last.data() + last.size();
  }
  return outline.append(copied, text_.data() + text_.size());
}

std::string Literals::with(const std::map<size_t, std::string>& names) const {
  Rewriter rewriter(text_);
  std::set<size_t> live;
  for (const auto& [index, name] : names) {
    const Place& place = places_.at(index);
    rewriter.replace(tokens_[place.first], tokens_[place.last],
                     (place.adds ? " + " : " ") + name + " ");
    live.insert(place.last);
  }
  for (const size_t keyword : constantsMadeFrom(tokens_, live))
    rewriter.replace(tokens_[keyword], "");
  return rewriter.result();
}

}  // namespace afield
