#include "gl/glsl_scan.h"

#include "core/files.h"

namespace afield::gl {

bool isValueType(std::string_view name) {
  if (Token{name}.isAnyOf({"float", "double", "int", "uint", "bool"})) return true;
  const auto isSize = [&](size_t at) { return name[at] >= '2' && name[at] <= '4'; };
  if (name.starts_with("mat"))
    return (name.size() == 4 || (name.size() == 6 && name[4] == 'x' && isSize(5))) && isSize(3);
  if (name.find_first_of("diub") == 0) name.remove_prefix(1);
  return name.size() == 4 && name.starts_with("vec") && isSize(3);
}

std::vector<size_t> closersOf(const Tokens& tokens) {
  std::vector<size_t> closers(tokens.size());
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens.size(); ++i) {
    closers[i] = i;
    if (tokens[i].isAnyOf({"(", "[", "{"})) {
      closers[i] = tokens.size();
      open.push_back(i);
    } else if (tokens[i].isAnyOf({")", "]", "}"}) && !open.empty()) {
      closers[open.back()] = i;
      open.pop_back();
    }
  }
  return closers;
}

size_t pastHeader(const Expanded& source) {
  size_t past = 0;
  int depth = 0;
  bool open = false;
  for (size_t i = 0; i < source.lines().size(); ++i) {
    const std::string_view directive = directiveOn(source.lines()[i].code).name;
    open |= directive == "version" || directive == "extension";
    depth += static_cast<int>(directive.starts_with("if")) - static_cast<int>(directive == "endif");
    if (!open || depth > 0) continue;
    open = false;
    past = i + 1;
  }
  return past;
}

GlslScan::GlslScan(const Expanded& source) : source_(source), tokens_(source) {
  int depth = 0;
  bool inInitialiser = false;
  for (const Token& token : tokens_) {
    if (!token.inDirective) {
      depth += int{token.isAnyOf({"(", "{"})} - int{token.isAnyOf({")", "}"})};
      if (depth == 0) inInitialiser = token == "=" || (inInitialiser && !token.isAnyOf({";", ","}));
    }
    isGlobal_.push_back(depth == 0 && !token.inDirective && !inInitialiser);
  }
}

bool GlslScan::uses(std::string_view name) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i] == name && tokens_[i - 1] != ".") return true;
  }
  return false;
}

bool GlslScan::declares(std::string_view name) const {
  for (size_t i = 1; i < tokens_.size(); ++i) {
    if (tokens_[i] != name) continue;
    const Token& before = tokens_[i - 1];
    const bool followsType = before.isName() && !before.isAnyOf({"return", "else"}) &&
                             tokens_[i - 2] != "define" && !tokens_.endsDirective(i);
    if (followsType || isGlobal_[i]) return true;
  }
  return false;
}

bool GlslScan::namesVariable(std::string_view name) const {
  for (size_t i = 1; i < tokens_.size(); ++i) {
    if (tokens_[i] != name || tokens_.endsDirective(i)) continue;
    const Token& type = tokens_[i - 1];
    if (isValueType(type.text) || type.isAnyOf({"sampler2D", "sampler2DRect"})) return true;
  }
  return false;
}

bool GlslScan::hasOwnFunction(std::string_view name) const {
  const std::string shipped = files::shipped("shaders/");
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!isGlobal_[i] || !tokens_.match(i, {name, "("})) continue;
    if (!source_.lines()[tokens_[i].line].where.file.starts_with(shipped)) return true;
  }
  return false;
}

std::string GlslScan::firstOutput() const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!isGlobal_[i] || tokens_[i] != "out") continue;
    const size_t type = tokens_[i + 1].isAnyOf({"lowp", "mediump", "highp"}) ? i + 2 : i + 1;
    if (tokens_[type] != "vec4" || !tokens_[type + 1].isName() || tokens_[type + 2] == "[") break;
    return std::string(tokens_[type + 1].text);
  }
  return {};
}

std::optional<std::pair<size_t, size_t>> GlslScan::plainUniform(std::string_view name) const {
  for (size_t i = 0; i < tokens_.size(); ++i) {
    const Token& token = tokens_[i];
    if (isGlobal_[i] && token == "uniform" && tokens_.match(i + 2, {name, ";"}))
      return std::pair(token.line, token.text.data() - source_.lines()[token.line].code.data());
  }
  return {};
}

bool GlslScan::initialisesGlobals() const {
  bool fixed = false;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (!isGlobal_[i]) continue;
    fixed = tokens_[i].isAnyOf({"const", "uniform"}) || (fixed && tokens_[i] != ";");
    if (!fixed && tokens_[i + 1] == "=") return true;
  }
  return false;
}

}  // namespace afield::gl
