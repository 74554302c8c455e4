#include "picture/word.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "core/declarations.h"
#include "core/hash.h"
#include "core/literals.h"
#include "core/tokens.h"
#include "params/annotation.h"

namespace afield::picture {
namespace {

using Type = Word::Type;

struct NamedType {
  std::string_view name;
  Type type;
  int size;
};

constexpr std::array<NamedType, 9> kWordTypes = {{{"float", Type::Number, 1},
                                                  {"vec2", Type::Number, 2},
                                                  {"vec3", Type::Number, 3},
                                                  {"vec4", Type::Straight, 4},
                                                  {"int", Type::Whole, 1},
                                                  {"timed", Type::Timed, 1},
                                                  {"premultiplied", Type::Premultiplied, 4},
                                                  {"as_is", Type::AsIs, 4},
                                                  {"sampler2D", Type::Stored, 4}}};

const NamedType& typeOf(const Declaration& declaration) {
  const auto* found = std::ranges::find(kWordTypes, declaration.type, &NamedType::name);
  if (found != kWordTypes.end()) return *found;
  throw BuildError(fmt::format("a word takes and returns float, vec2, vec3, vec4, int, timed, "
                               "premultiplied, as_is or sampler2D, and {} is {}",
                               declaration.name, declaration.type),
                   declaration.where);
}

Word::Parameter parameterOf(const Declaration& declaration) {
  const NamedType& named = typeOf(declaration);
  Word::Parameter parameter{declaration.name, named.type, named.size};
  if (declaration.name == "uv" && declaration.type == "vec2") parameter.type = Type::Position;
  if (declaration.name == "_own" && declaration.type == "vec2") parameter.type = Type::OwnSize;
  if (declaration.name == "_count" && declaration.type == "int") parameter.type = Type::Count;
  if (parameter.type == Type::Stored) {
    TokenReader comment(declaration.comment);
    if (comment.take("=")) parameter.through = comment.takeName();
    return parameter;
  }
  using Element = params::Shape::Element;
  const auto annotation = params::parseAnnotation(
      declaration, {parameter.type == Type::Whole ? Element::Int : Element::Float, parameter.size});
  if (annotation && !std::holds_alternative<params::Spec>(*annotation)) {
    throw BuildError("a word's default is a number. For the time, use _time in the function",
                     declaration.where);
  }
  if (annotation) parameter.spec = std::get<params::Spec>(*annotation);
  return parameter;
}

/// The comment lines that open the file.
std::string openingComment(const Expanded& source, const std::string& path) {
  std::string doc;
  for (const Expanded::Line& line : source.lines()) {
    if (!line.text.starts_with("//") || line.where.file != path) break;
    const size_t start = std::min(line.text.find_first_not_of("/ "), line.text.size());
    doc += (doc.empty() ? "" : "\n") + line.text.substr(start);
  }
  return doc;
}

/// Gives a prefix to the functions and constants that the file itself defines, so that two words'
/// helpers can have one name, and a word can have the name of a built-in function.
void prefixOwnNames(Word& word, const std::string& path, const std::string& prefix) {
  Expanded& source = word.source;
  const Tokens tokens(source);
  const auto isOwn = [&](const Token& token) {
    return token.isName() && source.lines()[token.line].where.file == path;
  };
  std::set<std::string_view> functions{word.name};  // even after brackets that do not pair up
  std::set<std::string_view> constants;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].inDirective) continue;
    depth += static_cast<int>(tokens[i].isAnyOf({"{", "("})) -
             static_cast<int>(tokens[i].isAnyOf({"}", ")"}));
    if (depth != 0 || !isOwn(tokens[i]) || !tokens[i - 1].isName()) continue;
    if (tokens[i + 1] == "(") functions.insert(tokens[i].text);
    if (tokens[i + 1].isAnyOf({"=", "["})) constants.insert(tokens[i].text);
  }
  std::vector<std::pair<size_t, size_t>> places;  // lines and columns
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool isCall = tokens[i + 1] == "(" && functions.contains(token.text);
    if (isOwn(token) && tokens[i - 1] != "." && (isCall || constants.contains(token.text)))
      places.emplace_back(token.line, token.text.data() - source.lines()[token.line].code.data());
  }
  for (auto place = places.begin(); place != places.end();) {
    const size_t line = place->first;
    const std::string& text = source.lines()[line].text;
    std::string renamed;
    size_t copied = 0;
    for (; place != places.end() && place->first == line; ++place) {
      renamed.append(text, copied, place->second - copied).append(prefix);
      copied = place->second;
    }
    source.replace(line, renamed.append(text, copied));
  }
}

/// With no "__", which GLSL reserves.
std::string prefixFor(const std::string& text) {
  return "_af" + digest({text}).substr(0, 12);
}

bool mentionsTime(const Tokens& tokens) {
  return std::find(tokens.begin(), tokens.end(), "_time") != tokens.end();
}

void checkForm(const Word& word, const Location& where) {
  const auto refuse = [&](const char* why) { throw BuildError(why, where); };
  if (word.parameters.size() > Word::kMaxParameters) refuse("a word has at most 16 parameters");
  const bool atPosition = !word.parameters.empty() && word.parameters[0].type == Type::Position;
  if (word.parameters.empty() || !(atPosition || word.parameters[0].isColor()))
    refuse("a word's first parameter is `vec2 uv`, a colour such as `vec4 color`, or a sampler2D");
  const bool givesPosition = word.returns == Type::Number && word.returnSize > 1 && atPosition;
  if (!givesPosition && (word.returns < Type::Straight || word.returns > Type::AsIs))
    refuse("a word returns a colour, such as a vec4; or, if it starts with `vec2 uv`, a vec2");
  for (size_t i = 0; i < word.parameters.size(); ++i) {
    const Word::Parameter& parameter = word.parameters[i];
    if (parameter.length != 0 &&
        (i == 0 || i + 1 < word.parameters.size() || parameter.type == Type::Stored ||
         parameter.length < 1 || parameter.length > 64)) {
      refuse("only a word's last parameter can be an array, of 1 to 64 numbers or colours");
    }
  }
}

Word described(const std::string& path, Expanded source) {
  Word word{.name = std::filesystem::path(path).stem().string(), .source = std::move(source)};
  const std::optional<FunctionDeclaration> function = findFunction(word.source, word.name);
  if (!function) {
    throw BuildError(fmt::format("a word's file defines a function of its own name, {}", word.name),
                     {path, 1});
  }
  const NamedType& returned = typeOf(function->result);
  word.returns = returned.type;
  word.returnSize = returned.size;
  for (const Declaration& argument : function->arguments) {
    word.parameters.push_back(parameterOf(argument));
    if (argument.isArray)
      word.parameters.back().length = argument.length > 0 ? argument.length : -1;
  }
  checkForm(word, function->result.where);
  word.doc = openingComment(word.source, path);
  return word;
}

}  // namespace

Word Word::outlineOf(const std::string& path) {
  return described(path, Expanded::withoutIncludes(Source::file(path)));
}

WordPtr Word::read(const std::string& path) {
  auto word = std::make_shared<Word>(described(path, Expanded(Source::file(path))));
  word->readsTime = mentionsTime(Tokens(word->source));
  word->outline = digest({Literals(word->source).outline()});
  const std::string prefix = prefixFor(word->source.text());
  word->function = prefix + word->name;
  prefixOwnNames(*word, path, prefix);
  if (!findFunction(word->source, word->function)) {
    throw BuildError(
        fmt::format("write \"{}(\" in the word's own file, and not in an include or in pieces",
                    word->name),
        {path, 1});
  }
  return word;
}

WordPtr Word::ofExpression(const std::string& expression, std::vector<Parameter> parameters,
                           const Location& where) {
  auto word = std::make_shared<Word>();
  const Tokens tokens(expression);
  std::string head = "vec4 AF_THIS(vec2 uv";
  for (Parameter& parameter : parameters) {
    const Tokens name(parameter.name);
    if (name.size() != 1 || !name[0].isName() || name[0] == "uv" || name[0].text.starts_with('_'))
      throw ArgumentError(fmt::format("glsl: \"{:.40}\" cannot be a value's name", parameter.name));
    if (std::find(tokens.begin(), tokens.end(), parameter.name) == tokens.end())
      throw ArgumentError(fmt::format("glsl: the expression does not use {}", parameter.name));
    if (parameter.type != Type::Function) {
      const std::array types{"float", "vec2", "vec3", "vec4"};
      head += fmt::format(", {} {}", types.at(parameter.size - 1), parameter.name);
      continue;
    }
    parameter.reads = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] != parameter.name || tokens[i - 1] == ".") continue;
      if (tokens[i + 1] != "(") {
        throw ArgumentError(
            fmt::format("glsl: {0} is a picture, so read it as {0}(uv)", parameter.name));
      }
      ++parameter.reads;
    }
  }
  if (parameters.size() >= kMaxParameters) throw ArgumentError("glsl takes at most 15 values");
  word->name = "glsl";
  word->isExpression = true;
  word->parameters = std::move(parameters);
  word->parameters.insert(word->parameters.begin(), {"uv", Type::Position, 2});
  word->readsTime = mentionsTime(tokens);
  const bool usesLibrary = std::ranges::any_of(tokens, [](const Token& token) {
    return token.isName() && token.text.size() > 2 && token.text.starts_with("af");
  });
  const std::string text =
      fmt::format("{}{}) {{ return _afColor(\n{}\n); }}",
                  usesLibrary ? "#include \"afield/all\"\n" : "", head, expression);
  word->function = prefixFor(text);
  word->source = Expanded(Source::text(
      text, std::vector(static_cast<size_t>(std::ranges::count(text, '\n')) + 1, where)));
  return word;
}

bool Word::isGiven(size_t index) const {
  const Type type = parameters[index].type;
  return index > 0 && type < Type::Position && parameters[index].through.empty();
}

std::string Word::signature() const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (!isGiven(i)) continue;
    std::string& part = parts.emplace_back((parameter.length > 0 ? "*" : "") + parameter.name);
    if (!parameter.spec) continue;
    const params::Value& initial = parameter.spec->initial;
    const std::span numbers(initial.numbers.data(), static_cast<size_t>(initial.size));
    if (parameter.spec->kind == params::Kind::Choice) {
      part += fmt::format("=\"{}\"", parameter.spec->choices.at(static_cast<size_t>(initial[0])));
    } else {
      part += initial.size == 1 ? fmt::format("={}", initial[0])
                                : fmt::format("=({})", fmt::join(numbers, ", "));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace afield::picture
