#include "inspect/selection.h"

#include <fmt/core.h>

#include <optional>

namespace afield::inspect {
namespace {

// How tightly each kind of operator binds.
constexpr int kAssigning = 1;
constexpr int kChoosing = 2;
constexpr int kPrefix = 20;
constexpr int kWhole = 21;

/// 0 for a token that is no operator between two operands.
int strengthOf(const Token& token) {
  static const std::vector<std::vector<std::string_view>> rows{
      {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="},
      {"?", ":"},
      {"||"},
      {"^^"},
      {"&&"},
      {"|"},
      {"^"},
      {"&"},
      {"==", "!="},
      {"<", ">", "<=", ">="},
      {"<<", ">>"},
      {"+", "-"},
      {"*", "/", "%"}};
  for (size_t row = 0; row < rows.size(); ++row) {
    if (std::ranges::find(rows[row], token.text) != rows[row].end())
      return static_cast<int>(row) + 1;
  }
  return 0;
}

bool isMemberMark(const Token& token) {
  return token.isAnyOf({".", "->"});
}

bool isStep(const Token& token) {
  return token.isAnyOf({"++", "--"});
}

class Tapper {
 public:
  Tapper(const Outline& outline, const Selection& selection, const std::string& call)
      : at_(outline), selection_(selection), call_(call) {
    tap_.where = {selection.file, selection.line};
  }

  Tap tap() {
    findTokens();
    trim();
    const std::optional<size_t> declared = declaredName();
    if (declared) {
      first_ = last_ = *declared;
    } else {
      widen();
    }
    tap_.expression = at_.spelling(first_, last_);
    tap_.first = first_;
    tap_.function = at_.functionAround(first_);
    if (tap_.function == nullptr || (!declared && first_ < tap_.function->body))
      refuse("the probe shows what a function computes: select an expression inside one");
    declared ? reportDeclared() : reportExpression();
    return std::move(tap_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const { throw Error(why, tap_.where); }

  std::string quoted() const {
    const std::string words = at_.spelling(first_, last_);
    return words.size() <= 60 ? fmt::format("\"{}\"", words) : "the selection";
  }

  /// How far a line of the source stands from the left in the user's file, as in a Python string.
  size_t indentOf(const Expanded::Line& line) const {
    std::string_view rest = selection_.text;
    for (int number = 1; number < line.where.line; ++number)
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    const size_t indent = rest.substr(0, rest.find('\n')).find(line.text);
    if (indent == std::string_view::npos) refuse("this line is not the one that is playing");
    return indent;
  }

  void findTokens() {
    const std::pair begin(selection_.line, selection_.column);
    const std::pair end(selection_.endLine, selection_.endColumn);
    std::optional<size_t> found;
    for (size_t i = 0; i < at_.size(); ++i) {
      const Expanded::Line& line = at_.source().lines()[at_[i].line];
      const int number = line.where.line;
      bool selected =
          line.where.file == selection_.file && number >= begin.first && number <= end.first;
      if (selected && (number == begin.first || number == end.first)) {
        const std::pair from(number, indentOf(line) + at_.columnOf(at_[i]));
        const std::pair to(number, from.second + at_[i].text.size());
        selected = begin == end ? at_[i].isName() && from <= begin && begin <= to
                                : from < end && begin < to;
      }
      if (found && !selected) break;  // a file may be included twice
      if (selected) std::tie(found, last_) = std::pair(found.value_or(i), i);
    }
    if (!found) refuse("select an expression, outside comments and lines that start with #");
    first_ = *found;
  }

  /// Drops what belongs to the statement round the expression.
  void trim() {
    while (last_ > first_ && at_[last_].isAnyOf({";", ","})) --last_;
    if (last_ > first_ &&
        (at_[first_].isAnyOf({"return", "if", "while"}) || isMemberMark(at_[first_])))
      ++first_;
    if (at_.endsCondition(last_) && at_.partnerOf(last_) == first_ && last_ > first_ + 1)
      std::tie(first_, last_) = std::pair(first_ + 1, last_ - 1);
  }

  std::optional<size_t> declaredName() const {
    size_t name = first_;
    while (name < last_ && (isPlainName(at_[name + 1]) || at_[name + 1] == "*")) ++name;
    const bool oneStatement = at_.find(name, {";"}) > last_;
    return oneStatement && at_.declares(name) ? std::optional(name) : std::nullopt;
  }

  bool endsOperand(size_t index) const {
    const Token& token = at_[index];
    return isPlainName(token) || token.isNumber() || token == "]" ||
           (token == ")" && !at_.endsCondition(index));
  }

  /// A member takes what it is a member of, and a function and its arguments take each other.
  void widen() {
    if (isPlainName(at_[last_]) && at_[last_ + 1] == "(") last_ = at_.partnerOf(last_ + 1);
    while (first_ < at_.size()) {
      const bool isMember = isMemberMark(at_[first_ - 1]);
      if (!isMember && !(at_[first_].isAnyOf({"(", "["}) && endsOperand(first_ - 1))) break;
      const size_t before = first_ - (isMember ? 2 : 1);
      if (at_.partnerOf(before) > before) break;
      first_ = at_.partnerOf(before);
    }
  }

  /// How tightly its loosest operator binds. Throws Error unless it is one expression.
  int checkGrammar() const {
    int loosest = kWhole;
    int choices = 0;
    bool hasOperand = false;
    bool fits = last_ < at_.size();
    for (size_t i = first_; fits && i <= last_; i = at_.partnerOf(i) + 1) {
      const Token& token = at_[i];
      const bool isOperand = isPlainName(token) || token.isNumber();
      if (closes(token) || at_.partnerOf(i) > last_)
        refuse(fmt::format("{} has a bracket without its partner", quoted()));
      if (isOperand || token.isAnyOf({"!", "~"})) {
        fits = !hasOperand || at_[i - 1] == ")";  // which was a cast
        if (hasOperand || !isOperand) loosest = std::min(loosest, kPrefix);
        hasOperand = isOperand;
      } else if (token == "(") {
        hasOperand = true;
      } else if (!hasOperand) {
        fits = token.isAnyOf({"+", "-", "*", "&"}) || isStep(token);
        loosest = std::min(loosest, kPrefix);
      } else if (token != "[" && !isStep(token)) {
        choices += int{token == "?"} - int{token == ":"};
        fits = (strengthOf(token) > 0 || isMemberMark(token)) && choices >= 0;
        if (!isMemberMark(token)) loosest = std::min(loosest, strengthOf(token));
        hasOperand = false;
      }
    }
    if (!fits || !hasOperand || choices != 0)
      refuse(fmt::format("{} is not one whole expression", quoted()));
    return loosest;
  }

  bool startsWithOperator() const { return !endsOperand(first_ - 2) && !isStep(at_[first_ - 2]); }

  /// Refuses the "a + b" of "a + b * c", which the program never computes.
  void checkNeighbours(int loosest) const {
    const Token& left = at_[first_ - 1];
    const Token& right = at_[last_ + 1];
    int before = strengthOf(left);
    if (left.isAnyOf({"!", "~"}) || endsOperand(first_ - 1) ||
        (left.isAnyOf({"+", "-", "*", "&"}) && startsWithOperator()))
      before = kPrefix;
    // The "b * c" of "a * b * c" is as good as computed.
    const bool regroups = before <= kChoosing || before == kPrefix ||
                          left.isAnyOf({"+", "&&", "||", "&", "|", "^"}) ||
                          (left == "*" && at_.find(first_, {"/", "%"}) > last_);
    const int after = isMemberMark(right) || right == "[" ? kWhole : strengthOf(right);
    const bool onLeft = before > loosest || (before == loosest && !regroups);
    if (!onLeft && after <= loosest) return;
    refuse(fmt::format("{} is never computed here, since the {} {} it takes a part of it first",
                       quoted(), (onLeft ? left : right).text, onLeft ? "before" : "after"));
  }

  std::string report() const { return call_ + tap_.expression + ")"; }

  void surround(size_t first, const std::string& before, size_t last, const std::string& after) {
    tap_.insertions = {{first, false, before}, {last, true, after}};
  }

  void reportDeclared() {
    if (first_ < tap_.function->body) {
      tap_.insertions = {{tap_.function->body, true, report() + ";"}};
      return;
    }
    const size_t end = at_.find(first_, {";"});
    const bool inLoopsHead = at_[at_.openerAround(first_)] == "(";
    const char* tail = !inLoopsHead ? ";" : at_[end + 1] == ";" ? ", true" : ",";
    if (at_[end] != ";") refuse("select the variable where it is used");
    tap_.insertions = {{end, true, report() + tail}};
  }

  /// For an expression that has to stay assignable. It is reported after the tokens that write to
  /// it, or before them if their own value is used.
  void reportBeside(size_t first, size_t last) {
    if (at_.statementStart(first) == first && at_[last + 1] == ";" &&
        at_[at_.openerAround(first)] == "{") {
      surround(first, "(", last, ", " + report() + ")");
    } else {
      surround(first, "(" + report() + ", ", last, ")");
    }
  }

  /// Whether the tokens are an argument that a function of GLSL writes to.
  bool isOutArgument(size_t last) const {
    const size_t open = at_.openerAround(first_);
    if (!at_[first_ - 1].isAnyOf({"(", ","}) || !at_[last + 1].isAnyOf({")", ","})) return false;
    size_t position = 0;
    for (size_t i = at_.find(open + 1, {","}); i < first_; i = at_.find(i + 1, {","})) ++position;
    if (at_[open - 1].isAnyOf({"modf", "frexp"})) return position == 1;
    return std::ranges::any_of(at_.functions(), [&](const Outline::Function& function) {
      if (at_[function.name] != at_[open - 1].text) return false;
      size_t start = function.open;
      for (size_t i = 0; i < position; ++i) start = at_.find(start + 1, {","});
      return at_[at_.find(start + 1, {"out", "inout", ","})].isAnyOf({"out", "inout"}) &&
             at_[start + 2].isName();
    });
  }

  void reportExpression() {
    const int loosest = checkGrammar();
    checkNeighbours(loosest);
    size_t target = last_;  // the end of "p.x", if only its "p" is selected
    while (isMemberMark(at_[target + 1]) || at_[target + 1] == "[")
      target = at_[target + 1] == "[" ? at_.partnerOf(target + 1) : target + 2;
    const bool stepped = isStep(at_[first_ - 1]) && !endsOperand(first_ - 2);
    if (strengthOf(at_[target + 1]) == kAssigning || isStep(at_[target + 1]) || stepped) {
      const size_t start = first_ - (stepped ? 1 : 0);
      size_t end = target + (stepped ? 0 : 1);
      if (!stepped && !isStep(at_[end])) end = at_.find(end, {";", ","}) - 1;
      target == last_ ? surround(start, call_, end, ")") : reportBeside(start, end);
    } else if (at_[first_ - 1] == "&" && startsWithOperator()) {
      reportBeside(first_ - 1, target);
    } else if (isOutArgument(target)) {
      const size_t open = at_.openerAround(first_);
      reportBeside(open - 1, at_.partnerOf(open));
    } else {
      surround(first_, call_, last_, ")");
    }
  }

  const Outline& at_;
  const Selection& selection_;
  const std::string& call_;
  size_t first_ = 0;
  size_t last_ = 0;
  Tap tap_;
};

}  // namespace

bool Selection::touches(const Expanded& source) const {
  return std::ranges::any_of(source.lines(), [&](const Expanded::Line& each) {
    return each.where.line >= line && each.where.line <= endLine && each.where.file == file;
  });
}

Tap tapAt(const Outline& outline, const Selection& selection, const std::string& call) {
  return Tapper(outline, selection, call).tap();
}

}  // namespace afield::inspect
