#include "inspect/outline.h"

#include <tuple>
#include <utility>

namespace afield::inspect {
namespace {

/// Whether the mark `next` makes one operator with the one before it.
bool continuesOperator(const Token& before, const Token& next) {
  if (before.kind != Token::Kind::Mark || next.kind != Token::Kind::Mark ||
      before.text.data() + before.text.size() != next.text.data())
    return false;
  if (next == "=")
    return before.isAnyOf({"+", "-", "*", "/", "%", "&", "|", "^", "<", ">", "=", "!", "<<", ">>"});
  if (before == "-" && next == ">") return true;
  return before == next.text && next.isAnyOf({"+", "-", "&", "|", "^", "<", ">"});
}

}  // namespace

bool isPlainName(const Token& token) {
  return token.isName() &&
         !token.isAnyOf({"return", "if", "else", "for", "while", "do", "switch", "case", "default",
                         "break", "continue", "discard", "goto"});
}

Outline::Outline(const Expanded& source) : source_(source) {
  for (const Expanded::Line& line : source.lines()) {
    lineStarts_.push_back(text_.size());
    text_.append(line.code).push_back('\n');
  }
  readTokens();
  pairBrackets();
  findFunctions();
}

void Outline::readTokens() {
  const Tokens all(text_);
  bool defining = false;
  for (size_t i = 0; i < all.size(); ++i) {
    const Token& token = all[i];
    if (token.startsDirective) {
      defining = all.match(i, {"#", "define"}) && all[i + 2].isName() && all[i + 2].inDirective;
      if (defining) macros_.push_back({all[i += 2]});
    } else if (token.inDirective) {
      if (defining) macros_.back().body.push_back(token);
    } else if (!tokens_.empty() && continuesOperator(tokens_.back(), token)) {
      std::string_view& text = tokens_.back().text;
      text = {text.data(), text.size() + token.text.size()};
    } else {
      tokens_.push_back(token);
    }
  }
}

void Outline::pairBrackets() {
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    partners_.push_back(opens(tokens_[i]) || closes(tokens_[i]) ? size() : i);
    if (closes(tokens_[i]) && !open.empty()) {
      partners_[i] = open.back();
      partners_[open.back()] = i;
      open.pop_back();
    }
    around_.push_back(open.empty() ? size() : open.back());
    if (opens(tokens_[i])) open.push_back(i);
  }
}

void Outline::findFunctions() {
  const Outline& at = *this;
  size_t start = 0;
  for (size_t i = 0; i < size(); ++i) {
    if (at[i] == "=") i = find(i, {";"});
    if (at[i] == ";") start = i + 1;
    if (!opens(at[i])) continue;
    const size_t open = std::exchange(i, partnerOf(i));
    if (at[open] != "(" || at[open - 1].isAnyOf({"__attribute__", "layout"})) continue;
    size_t after = i + 1;
    while (at[after] == "__attribute__") after = partnerOf(after + 1) + 1;
    if (open > start + 1 && at[open - 1].isName() && at[after].isAnyOf({"{", ";"})) {
      Function& found = functions_.emplace_back(Function{start, open - 1, open, i});
      if (at[after] == "{") std::tie(found.body, found.end) = std::pair(after, partnerOf(after));
      i = partnerOf(after);
    }
    start = i + 1;  // if it was no function, it was a macro's call
  }
}

const Token& Outline::operator[](size_t index) const {
  static constexpr Token kPastTheEnd;
  return index < size() ? tokens_[index] : kPastTheEnd;
}

size_t Outline::columnOf(const Token& token) const {
  return token.text.data() - text_.data() - lineStarts_.at(token.line);
}

std::string Outline::spelling(size_t first, size_t last) const {
  std::string words;
  for (size_t i = first; i <= last && i < size(); ++i) {
    const Token& token = tokens_[i];
    if (i > first && !closes(token) && !tokens_[i - 1].isAnyOf({"(", "["}) &&
        tokens_[i - 1].text.data() + tokens_[i - 1].text.size() != token.text.data())
      words += ' ';
    words += token.text;
  }
  return words;
}

size_t Outline::partnerOf(size_t index) const {
  return index < size() ? partners_[index] : size();
}

size_t Outline::find(size_t index, std::initializer_list<std::string_view> marks) const {
  while (index < size() && !tokens_[index].isAnyOf(marks) && !closes(tokens_[index]))
    index = partners_[index] + 1;
  return std::min(index, size());
}

bool Outline::endsCondition(size_t index) const {
  const Outline& at = *this;
  return at[index] == ")" && at[partnerOf(index) - 1].isAnyOf({"if", "for", "while", "switch"});
}

size_t Outline::statementStart(size_t index) const {
  for (index = std::min(index, size()); index > 0; --index) {
    const Token& before = tokens_[index - 1];
    if (opens(before) || before.isAnyOf({";", "}", "else", "do"}) || endsCondition(index - 1))
      break;
    if (closes(before) && partners_[index - 1] < index) index = partners_[index - 1] + 1;
  }
  return index;
}

bool Outline::declares(size_t index) const {
  const Outline& at = *this;
  if (!isPlainName(at[index]) || !at[index + 1].isAnyOf({"=", ";", ",", "[", ")"})) return false;
  if (isPlainName(at[index - 1])) return at[index - 1] != "sizeof";
  // What is left is "float* a", and the b of "float a, b". Neither stands in an expression.
  const size_t opener = openerAround(index);
  const Function* function = functionAround(index);
  const bool isParameter = function != nullptr && opener == function->open;
  if (opener < size() && at[opener] != "{" && at[opener - 1] != "for" && !isParameter) return false;
  size_t type = index;
  while (at[type - 1] == "*") --type;
  if (isParameter) return type < index;
  const size_t start = statementStart(index);
  if (at[type - 1] != ",") {
    return start < type && type < index &&
           std::all_of(&tokens_[start], &tokens_[type], isPlainName);
  }
  const size_t firstEnd = find(start, {"=", ",", ";", "["});
  return firstEnd < index && declares(firstEnd - 1);
}

const Outline::Function* Outline::functionAround(size_t index) const {
  for (const Function& function : functions_) {
    if (function.body != 0 && function.open < index && index < function.end) return &function;
  }
  return nullptr;
}

}  // namespace afield::inspect
