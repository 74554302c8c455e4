#include "gl/glsl.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/files.h"
#include "gl/glsl_scan.h"

namespace afield::gl {
namespace {

/// Declared for a shader that uses them, by shaders/scene/before.glsl.
constexpr std::array kOffered = {
    "_projMatrix", "_viewMatrix",  "_modelMatrix", "position",         "normal",
    "color",       "texture0",     "uv",           "_output",          "gl_Normal",
    "gl_Color",    "gl_FragCoord", "gl_PointSize", "gl_MultiTexCoord0"};

/// Ordinary names in legacy GLSL, which later versions reserve.
constexpr std::array kLaterKeywords = {
    "sample", "buffer", "shared", "patch",    "smooth",    "flat",     "layout",   "precise",
    "filter", "active", "common", "resource", "partition", "restrict", "coherent", "subroutine"};

std::string sceneFile(const char* name) {
  return files::shipped(std::string("shaders/scene/") + name);
}

void settleVersion(Expanded& source) {
  for (size_t i = 0; i < source.lines().size(); ++i) {
    const auto [directive, rest] = directiveOn(source.lines()[i].code);
    if (directive != "version") continue;
    const Tokens version(rest);
    // OpenGL ES's stages do not link with the default ones, and desktop GLSL reads their text.
    if (version[0] == "100" || version[1] == "es") source.replace(i, "#version 450 compatibility");
    return;
  }
  const GlslScan scan(source);
  const bool old = std::ranges::any_of(kLaterKeywords,
                                       [&](const char* name) { return scan.namesVariable(name); });
  source.insert(0, old ? "#version 120" : "#version 450 compatibility");
}

/// What a fragment stage writes its colour to, or empty if that is in doubt.
std::string outputOf(const GlslScan& scan) {
  std::vector<std::string> found;
  if (scan.uses("gl_FragColor")) found.emplace_back("gl_FragColor");
  if (scan.uses("gl_FragData")) found.emplace_back("gl_FragData[0]");
  if (scan.uses("_output") && !scan.declares("_output")) found.emplace_back("_output");
  if (std::string own = scan.firstOutput(); !own.empty()) found.push_back(std::move(own));
  return found.size() == 1 ? found[0] : "";
}

/// Whether a { is left open, where no directive could close or hide it.
bool endsInsideBraces(const Expanded& source) {
  std::ptrdiff_t depth = 0;
  for (const Expanded::Line& line : source.lines()) {
    const auto opened = std::ranges::count(line.code, '{') - std::ranges::count(line.code, '}');
    const std::string_view directive = directiveOn(line.code).name;
    if (directive.starts_with("if") || line.code.ends_with('\\') ||
        (!directive.empty() && opened != 0))
      return false;
    depth += opened;
  }
  return depth > 0;
}

/// Tells afield/trace which of its two functions the user has written.
std::string tracerDefines(const GlslScan& scan, const Expanded& source) {
  if (!scan.uses("AF_OWN_FIELD")) return {};
  std::string defines = scan.hasOwnFunction("surface") ? "#define AF_OWN_SURFACE\n" : "";
  if (scan.hasOwnFunction("field")) return defines + "#define AF_OWN_FIELD\n";
  if (scan.uses("AF_SHIPPED_FIELD")) return defines;
  throw BuildError("afield/trace needs a distance function: write float field(vec3 p)",
                   source.locateOwn());
}

Stage wrapStage(GLenum type, Expanded source, std::string defines) {
  {
    const GlslScan scan(source);
    if (!scan.uses("main")) {
      // A missing include is the likelier cause, and the compiler will name it.
      const bool failsAnyway = std::ranges::any_of(
          source.lines(), [](const auto& line) { return line.text.starts_with("#error"); });
      if (!failsAnyway) throw BuildError("the shader has no main()", source.locate(0));
    }
    defines += tracerDefines(scan, source);
    for (const std::string_view name : kOffered) {
      if (!scan.uses(name) || scan.declares(name)) continue;
      defines += fmt::format("#define AF_NEEDS_{}\n", name.substr(name.starts_with('_') ? 1 : 0));
    }
    if (const std::string output = outputOf(scan); type == GL_FRAGMENT_SHADER && !output.empty()) {
      defines += fmt::format("#define AF_OUTPUT {}\n", output);
    }
  }
  // The compiler then complains of the text's end, and not of a { in afield's own main().
  const bool unfinished = endsInsideBraces(source);
  settleVersion(source);
  source.insert(pastHeader(source), defines + files::read(sceneFile("before.glsl")));
  if (!unfinished) source.insert(source.lines().size(), files::read(sceneFile("after.glsl")));
  return {type, std::move(source)};
}

Expanded orDefault(const Expanded& given, const char* file) {
  if (!GlslScan(given).empty()) return given;
  // As generated text, so that no error is blamed on it.
  Expanded made;
  made.insert(0, files::read(sceneFile(file)));
  return made;
}

}  // namespace

std::vector<Stage> prepareStages(const ShaderText& text, const StageRewrite& rewrite) {
  Expanded vertex = orDefault(text.vertex, "default.vert");
  Expanded fragment = orDefault(text.fragment, "default.frag");
  const bool hasGeometry = !GlslScan(text.geometry).empty();
  const bool lacksColor = GlslScan(text.fragment).empty() &&
                          !GlslScan(hasGeometry ? text.geometry : vertex).uses("vertexColor");
  std::string forVertex = "#define AF_VERTEX\n";
  std::string forFragment = "#define AF_FRAGMENT\n";
  if (hasGeometry) forVertex += "#define AF_HAS_GEOMETRY\n";
  if (lacksColor && hasGeometry) forFragment += "#define AF_NO_COLOR\n";
  if (lacksColor && !hasGeometry) forVertex += "#define AF_PASS_COLOR\n";

  if (rewrite) {
    if (hasGeometry) throw Error("a shader with a geometry stage cannot be rewritten");
    rewrite({vertex, forVertex}, {fragment, forFragment});
  }

  std::vector<Stage> stages;
  stages.push_back(wrapStage(GL_VERTEX_SHADER, vertex, forVertex));
  if (hasGeometry) {
    stages.push_back(wrapStage(GL_GEOMETRY_SHADER, text.geometry, "#define AF_GEOMETRY\n"));
  }
  stages.push_back(wrapStage(GL_FRAGMENT_SHADER, fragment, forFragment));
  return stages;
}

bool usesFixedMatrices(const std::vector<Stage>& stages) {
  constexpr std::array kStarts = {"gl_ModelView", "gl_Projection", "gl_NormalMatrix", "ftransform"};
  for (const Stage& stage : stages) {
    const std::string text = stage.source.text();
    for (const char* start : kStarts) {
      if (text.find(start) != std::string::npos) return true;
    }
  }
  return false;
}

const Program::Locations& attributeLocations() {
  static const Program::Locations locations = [] {
    Program::Locations all = {{"position", 0},  {"normal", 2},    {"s_Normal", 2}, {"_afNormal", 2},
                              {"color", 3},     {"s_Color", 3},   {"_afColor", 3}, {"texture0", 8},
                              {"s_Texture", 8}, {"_afTexture", 8}};
    int id = 0;
    for (const char* name : {"s_One", "s_Two", "s_Three", "s_Four", "s_Five", "s_Six", "s_Seven",
                             "s_Eight", "s_Nine", "s_Ten"}) {
      all.emplace_back(name, ++id);
    }
    for (id = 0; id < 16; ++id) all.emplace_back(fmt::format("attribute{}", id), id);
    return all;
  }();
  return locations;
}

}  // namespace afield::gl
