#include "inspect/definitions.h"

#include <fmt/core.h>

#include "core/files.h"

namespace afield::inspect {
namespace {

constexpr size_t kLongestDeclaration = 400;
constexpr size_t kMostOverloads = 8;

std::string_view without(std::string_view text, std::string_view marks) {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

bool isAllComment(const Expanded::Line& line) {
  return without(line.code, " \t").empty() && !without(line.text, " \t").empty();
}

/// Its comment, without the marks.
std::string_view wordsOf(const Expanded::Line& line) {
  const std::string_view comment = std::string_view(line.text).substr(
      std::min(line.code.find_last_not_of(" \t") + 1, line.text.size()));
  return without(comment, " \t/*");
}

void addWords(std::string& words, std::string_view more, char between = ' ') {
  if (!words.empty() && !more.empty()) words += between;
  words += more;
}

/// The lines of comment that stand straight above this one.
std::string commentAbove(const Expanded& source, size_t line) {
  const auto& lines = source.lines();
  size_t first = line;
  while (first > 0 && isAllComment(lines[first - 1]) &&
         lines[first - 1].where.file == lines[line].where.file)
    --first;
  std::string words;
  for (; first < line; ++first) addWords(words, wordsOf(lines[first]));
  return words;
}

/// The library heads each family of functions with "// ---- ", and says there what they share.
std::string headingAbove(const Expanded& source, size_t line) {
  const auto& lines = source.lines();
  for (size_t i = line; i-- > 0 && lines[i].where.file == lines[line].where.file;) {
    if (!isAllComment(lines[i]) || !wordsOf(lines[i]).starts_with("----")) continue;
    std::string words;
    for (; isAllComment(lines[i]); ++i) addWords(words, without(wordsOf(lines[i]), " -"));
    return words;
  }
  return {};
}

/// The library's one text for both languages, in the words of one. See afield/portable.glsl.
std::string inLanguage(const std::string& declaration, Language language) {
  std::string spelt;
  size_t copied = 0;
  for (const Token& token : Tokens(declaration)) {
    const bool isVector = token.isAnyOf({"AF_VEC2", "AF_VEC3", "AF_VEC4"});
    if (!isVector && token != "AF_FUNCTION") continue;
    const size_t start = token.text.data() - declaration.data();
    spelt.append(declaration, copied, start - copied);
    if (isVector)
      spelt += fmt::format("{}{}", language == Language::Glsl ? "vec" : "float", token.text.back());
    copied = start + token.text.size();
  }
  return std::string(without(spelt.append(declaration, copied), " "));
}

class Finder {
 public:
  Finder(const Expanded& source, std::string_view name, Language language)
      : at_(source), lines_(source.lines()), name_(name), language_(language) {}

  std::optional<Definition> member() const {
    for (size_t i = 0; i < at_.size(); ++i) {
      const size_t opener = at_.openerAround(i);
      if (at_[i] == name_ && at_[opener] == "{" && at_.functionAround(i) == nullptr &&
          at_.declares(i))
        return variable(i);
    }
    return {};
  }

  /// The nearest declaration before the line whose scope is still open there.
  std::optional<Definition> local(const Location& from) const {
    size_t here = at_.size();
    for (size_t i = 0; i < at_.size(); ++i) {
      if (at_[i] == name_ && lines_[at_[i].line].where == from) here = i;
    }
    const Outline::Function* function = at_.functionAround(here);
    for (size_t i = here; function != nullptr && i > function->open; --i) {
      if (at_[i] != name_ || !at_.declares(i)) continue;
      size_t scope = at_.openerAround(i);
      if (at_[scope] == "(") scope = at_.partnerOf(scope) + 1;  // a loop's or a function's body
      const size_t end = at_[scope] == "{" ? at_.partnerOf(scope) : at_.find(scope, {";"});
      if (here <= end) return variable(i);
    }
    return {};
  }

  std::optional<Definition> function() const {
    std::optional<Definition> found;
    size_t count = 0;
    for (const Outline::Function& each : at_.functions()) {
      if (at_[each.name] != name_) continue;
      const Definition next = made(at_.spelling(each.start, each.close), at_[each.start].line,
                                   at_[std::max(each.body, each.close)].line);
      if (!found) {
        found = next;
      } else if (found->declaration.find(next.declaration) == std::string::npos &&
                 ++count < kMostOverloads) {
        addWords(found->declaration, next.declaration, '\n');
      }
      if (found->comment.empty()) found->comment = next.comment;
    }
    return found;
  }

  std::optional<Definition> global() const {
    for (size_t i = 0; i < at_.size(); ++i) {
      if (at_[i] != name_ || at_.openerAround(i) < at_.size()) continue;
      if (at_[i - 1] == "struct" && at_[i + 1] == "{") return type(i - 1, at_.partnerOf(i + 1));
      const size_t open = at_.partnerOf(i - 1);
      if (at_[i - 1] == "}" && at_[i + 1] == ";") return type(at_.statementStart(open), i);
      if (at_.declares(i)) return variable(i);
    }
    return {};
  }

  std::optional<Definition> macro() const {
    for (const auto& [name, body] : at_.macros()) {
      if (name != name_) continue;
      std::string text;
      for (size_t line = name.line; line <= (body.empty() ? name : body.back()).line; ++line)
        addWords(text, without(lines_[line].code, " \t\\"));
      Definition found = made({}, name.line, name.line);
      found.declaration = shortened(std::move(text));
      return found;
    }
    return {};
  }

 private:
  static std::string shortened(std::string text) {
    if (text.size() <= kLongestDeclaration) return text;
    const size_t space = text.rfind(' ', kLongestDeclaration);
    return text.substr(0, space == std::string::npos ? 0 : space) + " ...";
  }

  /// The declaration begins on line `top`, and its own comment ends line `own`.
  Definition made(std::string declaration, size_t top, size_t own) const {
    Definition found{inLanguage(shortened(std::move(declaration)), language_),
                     commentAbove(at_.source(), top), lines_[top].where};
    if (own == top) addWords(found.comment, wordsOf(lines_[own]), '\n');
    if (found.where.file.starts_with(files::shipped("shaders/")))
      addWords(found.comment, headingAbove(at_.source(), top), '\n');
    return found;
  }

  Definition type(size_t first, size_t last) const {
    return made(at_.spelling(first, last), at_[first].line, at_[first].line);
  }

  Definition variable(size_t name) const {
    size_t first = name;
    while (isPlainName(at_[first - 1]) || at_[first - 1] == "*") --first;
    std::string shared;  // the "float" of "float a, b"
    if (const size_t start = at_.statementStart(name);
        at_[first - 1] == "," && (first == name || at_[first] == "*"))
      shared = at_.spelling(start, at_.find(start, {"=", ",", "["}) - 2) + " ";
    Definition found = made(shared + at_.spelling(first, at_.find(name, {",", ";"}) - 1),
                            at_[first].line, at_[name].line);
    // What stands above a function's first line is about the function.
    const Outline::Function* function = at_.functionAround(name);
    if (function != nullptr && at_[function->start].line == at_[name].line)
      found.comment = wordsOf(lines_[at_[name].line]);
    return found;
  }

  Outline at_;
  const std::vector<Expanded::Line>& lines_;
  std::string_view name_;
  Language language_;
};

}  // namespace

std::optional<Definition> findDefinition(const Expanded& source, std::string_view name,
                                         const Location& from, bool isMember, Language language) {
  const Finder finder(source, name, language);
  if (isMember) return finder.member();
  std::optional<Definition> found = finder.local(from);
  if (!found) found = finder.function();
  if (!found) found = finder.global();
  if (!found) found = finder.macro();
  if (found) return found;
  // The pointer may be on a member's own declaration.
  found = finder.member();
  return found && found->where == from ? found : std::nullopt;
}

std::optional<Definition> describeInclude(const std::string& name, const std::string& from) {
  for (const std::string& path : files::includeCandidates(name, from)) {
    if (path == from || !files::exists(path)) continue;
    const Expanded file = Expanded::withoutIncludes(Source::file(path));
    Definition found{fmt::format("#include \"{}\"", name), {}, {path, 1}};
    for (size_t i = 0; i < file.lines().size() && isAllComment(file.lines()[i]); ++i)
      addWords(found.comment, wordsOf(file.lines()[i]));
    return found;
  }
  return {};
}

}  // namespace afield::inspect
