#include "effects/as_compute.h"

#include <algorithm>

#include "core/files.h"
#include "core/tokens.h"
#include "gl/glsl_scan.h"

namespace afield::effects {
namespace {

std::string effectsFile(const char* name) {
  return files::shipped(std::string("shaders/effects/") + name);
}

bool onlyCovers(const Expanded& vertex) {
  return std::ranges::any_of(vertex.files(), [](const std::string& file) {
    return file == effectsFile("cover.vert") || file == effectsFile("isf_plain.vert");
  });
}

bool needsADraw(const Token& name) {
  if (name.text.starts_with("gl_")) return !name.isAnyOf({"gl_FragCoord", "gl_FragColor"});
  return name.text.starts_with("dFd") || name.text.starts_with("fwidth") ||
         name.text.starts_with("interpolateAt") || name.text.starts_with("textureQuery") ||
         name.isAnyOf({"discard", "varying", "layout", "__VERSION__"});
}

bool needsADraw(const Expanded& fragment) {
  const Tokens tokens(fragment);
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.isName() && needsADraw(token)) return true;
    if (token.inDirective) continue;
    depth += int{token == "("} - int{token == ")"};
    if (depth <= 0 && token.isAnyOf({"in", "out"}) && tokens[i + 2] != "isf_FragNormCoord")
      return true;
  }
  return false;
}

}  // namespace

std::optional<Expanded> asCompute(const Expanded& vertex, const Expanded& fragment) {
  if (!onlyCovers(vertex) || needsADraw(fragment) ||
      directiveOn(fragment.lines().front().code).name != "version") {
    return {};
  }
  Expanded compute = fragment;
  compute.replace(0, "#version 430 compatibility");
  compute.insert(gl::pastHeader(compute), Source::file(effectsFile("compute.glsl")).read());
  compute.insert(compute.lines().size(), Source::file(effectsFile("compute_main.glsl")).read());
  return compute;
}

}  // namespace afield::effects
