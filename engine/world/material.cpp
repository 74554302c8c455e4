// A material's fields and its program's text. material_maps.cpp has its pictures.
#include "world/material.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/files.h"

namespace afield::world {
namespace {

/// One stage: afield's declarations, the user's text, and then afield's main().
Source stageAround(const std::optional<Source>& glsl, const char* last) {
  const std::string own = files::shipped("shaders/world/") + last;
  std::string text = "#version 450 compatibility\n#include \"inputs.glsl\"\n";
  std::vector<Location> lines(2, {own, 1});
  if (glsl) {
    const std::string given =
        glsl->isFile() ? fmt::format("#include \"{}\"", glsl->path()) : glsl->read();
    for (ptrdiff_t i = 0; i <= std::ranges::count(given, '\n'); ++i)
      lines.push_back(glsl->locate(i));
    text += given + '\n';
  }
  lines.push_back({own, 1});
  return Source::text(fmt::format("{}#include \"{}\"\n", text, last), std::move(lines));
}

std::shared_ptr<scene::Shader> shaderAround(const std::optional<Source>& glsl,
                                            const std::string& name) {
  if (glsl && glsl->isFile()) glsl->read();  // for the plain complaint about a missing file
  return std::make_shared<scene::Shader>(
      scene::ShaderSources{
          stageAround(glsl, "vertex.glsl"), {}, stageAround(glsl, "fragment.glsl")},
      name);
}

const std::shared_ptr<scene::Shader>& plainShader() {
  static const auto* instance = [] {
    const RunScope nobody(nullptr);
    const bool deferred = builds::setDeferred(false);
    const auto* made = new auto(shaderAround({}, {}));
    builds::setDeferred(deferred);
    return made;
  }();
  return *instance;
}

bool definesFunction(const Expanded& text, const char* name, const std::vector<std::string>& types,
                     const char* form) {
  const std::optional<FunctionDeclaration> found = findFunction(text, name);
  if (!found) return false;
  std::vector<std::string> given{found->result.type};
  for (const Declaration& argument : found->arguments) given.push_back(argument.type);
  if (given == types) return true;
  throw BuildError(fmt::format("a material's {} is written {}", name, form), found->result.where);
}

/// Whether a material's GLSL has the word anywhere, which is then more often than afield's own.
bool mentions(const scene::Shader& shader, std::string_view word) {
  const auto countIn = [word](const scene::Shader& each) {
    const std::string text = each.text().vertex.text();
    int count = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
      ++count;
    return count;
  };
  return countIn(shader) > countIn(*plainShader());
}

}  // namespace

std::unique_ptr<scene::Shader> shippedShader(const std::string& name) {
  const RunScope nobody(nullptr);
  const bool deferred = builds::setDeferred(false);
  const std::string stem = files::shipped("shaders/world/") + name;
  auto made = std::make_unique<scene::Shader>(
      scene::ShaderSources{Source::file(stem + ".vert"), {}, Source::file(stem + ".frag")});
  builds::setDeferred(deferred);
  return made;
}

Material::Material(const std::optional<Source>& glsl, const std::string& name)
    : shader_(glsl ? shaderAround(glsl, name) : plainShader()), hasGlsl_(glsl.has_value()) {
  fields_[Color].numbers = {0.8, 0.8, 0.8, 1};
  fields_[Roughness].numbers = glm::dvec4(0.5);
  for (const Field field : {Metallic, Emission, Transmission}) fields_.at(field).numbers = {};
  findFunctions();
  if (glsl && !hasMove_ && !hasSurface_) {
    throw BuildError(
        "a material's GLSL defines vec3 move(vec3 p), or void surface(vec3 p, inout "
        "Material m), or both",
        glsl->locate(0));
  }
}

Material& Material::plain() {
  static auto* instance = new Material;
  return *instance;
}

void Material::findFunctions() {
  const gl::Program* build = &shader_->linked().program();
  if (!hasGlsl_ || searched_ == build) return;
  const Expanded& text = shader_->fragment();
  hasMove_ = definesFunction(text, "move", {"vec3", "vec3"}, "vec3 move(vec3 p)");
  hasSurface_ = definesFunction(text, "surface", {"void", "vec3", "Material"},
                                "void surface(vec3 p, inout Material m)");
  mayVaryByView_ = mentions(*shader_, "discard") || mentions(*shader_, "Matrix");
  searched_ = build;
}

bool Material::moves() {
  findFunctions();
  return hasMove_;
}

bool Material::castsItsTriangles() {
  findFunctions();
  return !mayVaryByView_ && settledAlpha() == Alpha::Opaque && !isGlass();
}

void Material::setNumbers(Field field, std::span<const double> numbers) {
  const std::string what = fmt::format("a material's {}", kFieldNames.at(field));
  const bool isColor = field == Color || field == Emission;
  const size_t count = numbers.size();
  if (count != 1 && !(isColor && count == 3) && !(field == Color && count == 4)) {
    throw ArgumentError(fmt::format("{} takes {} or a picture, not {} numbers", what,
                                    isColor ? "a colour" : "a number", count));
  }
  glm::dvec4 checked = fields_.at(field).numbers;  // a colour with no alpha keeps the old one
  for (size_t i = 0; i < std::max<size_t>(count, 3); ++i) {
    const double most = field == Normal || (isColor && i < 3) ? kVast : 1;
    checked[static_cast<int>(i)] =
        inRange(numbers[count == 1 ? 0 : i], field == Normal ? -kVast : 0, most, what);
  }
  fields_.at(field).numbers = checked;
}

void Material::setUniform(gl::NameId id, const gl::Uniform& value) {
  if (!hasGlsl_) throw ArgumentError("a material with no GLSL has no uniform " + gl::nameOf(id));
  shader_->setUniform(id, value);
}

Material::Alpha Material::settledAlpha() const {
  if (alpha != Alpha::Auto) return alpha;
  return numbers(Color).a < 1 ? Alpha::Blend : Alpha::Opaque;
}

std::string Material::defines(bool outlineOnly) {
  findFunctions();
  const Alpha mode = settledAlpha();
  std::string text;
  if (hasMove_) text += "#define AF_MOVE\n";
  if (hasSurface_) text += "#define AF_SURFACE\n";
  if (mode == Alpha::Mask) text += "#define AF_MASK\n";
  if (mode == Alpha::Blend) text += "#define AF_BLEND\n";
  if (isGlass()) text += "#define AF_GLASS\n";
  if (flat && !outlineOnly) text += "#define AF_FLAT\n";
  if (unlit && !outlineOnly) text += "#define AF_UNLIT\n";
  for (size_t field = 0; field < fields_.size(); ++field) {
    const Map& own = fields_.at(field).map;
    const bool covers = (field == Color && mode != Alpha::Opaque) || field == Transmission;
    if (!own.picture || (outlineOnly && !covers)) continue;
    // One picture often holds the roughness, the metal and the occlusion, and is then read once.
    const auto first = std::ranges::find_if(fields_, [&](const Slot& other) {
      return other.map.picture == own.picture && other.map.uvSet == own.uvSet &&
             other.map.place == own.place;
    });
    std::string read = fmt::format("AF_READ({}, {})", first - fields_.begin(), own.uvSet);
    // Where its alpha is ignored it is as if over black, as when it is shown.
    if (field == Color && mode != Alpha::Opaque && own.picture->premultiplied())
      read = fmt::format("afStraight({})", read);
    if (field == Color || field == Emission) {
      if (!own.picture->isLinear()) read = fmt::format("afDecoded({})", read);
    } else if (field != Normal) {
      read += fmt::format("[{}]", own.channel);
    }
    text += fmt::format("#define AF_MAP_{} {}\n", kFieldNames.at(field), read);
    if (field == Normal)
      text += fmt::format("#define AF_NORMAL_UV AF_PLACE_IN({}, {})\n", first - fields_.begin(),
                          own.uvSet);
  }
  return text;
}

void Material::refresh() {
  const auto one = [this](Field field) { return numbers(field).x; };
  values_.set("_afBase", numbers(Color));
  values_.set("_afCoat", glm::dvec4(one(Metallic), one(Roughness), one(Specular), ior));
  values_.set("_afEmission", glm::dvec4(glm::dvec3(numbers(Emission)), cutoff));
  values_.set("_afMore", glm::dvec4(one(Transmission), thickness, one(Normal), one(Occlusion)));
  for (size_t field = 0; field < fields_.size(); ++field) {
    Slot& slot = fields_.at(field);
    if (!slot.map.picture) continue;
    glm::dmat3x2 place = slot.map.place;
    for (int axis = 0; axis < 2; ++axis) place[axis] *= repeat[axis];
    values_.set(fmt::format("_afMap{}", field), sampled(slot));
    values_.set(fmt::format("_afPlace{}", field), {&place[0].x, 6});
  }
}

}  // namespace afield::world
