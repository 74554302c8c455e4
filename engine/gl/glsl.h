// Makes a user's GLSL, legacy or modern, into stages that afield can draw with, by giving it a
// version, a preamble and a main() of afield's own. Shaders call it each time that they build.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gl/program.h"

namespace afield::gl {

/// A stage that is missing or blank takes the default.
struct ShaderText {
  Expanded vertex;
  Expanded geometry;
  Expanded fragment;
};

/// A stage before it has its preamble.
struct StageText {
  Expanded& source;
  std::string& defines;  ///< for shaders/scene/before.glsl and after.glsl
};

using StageRewrite = std::function<void(StageText vertex, StageText fragment)>;

/// Throws BuildError for a stage with no main(), and Error for a `rewrite` of a shader that has a
/// geometry stage.
std::vector<Stage> prepareStages(const ShaderText& text, const StageRewrite& rewrite = nullptr);

/// Whether any stage reads gl_ModelViewMatrix or its kin.
bool usesFixedMatrices(const std::vector<Stage>& stages);

/// Field's names for the attributes, with their ids.
const Program::Locations& attributeLocations();

}  // namespace afield::gl
