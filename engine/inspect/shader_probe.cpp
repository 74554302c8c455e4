// Draws a shader's variant as the shader was last drawn: over a texture, or on its meshes.
#include <fmt/core.h>

#include "inspect/probe.h"
#include "picture/pool.h"
#include "picture/sampling.h"
#include "picture/sources.h"
#include "scene/mesh.h"
#include "scene/painter.h"
#include "scene/shader_samples.h"

namespace afield::inspect {
namespace {

using Links = std::vector<const scene::Attachment*>;

/// What a draw writes, as shaders/probe/after.glsl numbers them.
enum class Written : uint8_t { ThreeValuesAndVisits, FourValues, HighHalves };

/// Adds the way to each visible mesh that the shader draws.
void findMeshes(scene::Node& node, const scene::Shader& shader, bool below, Links& way,
                std::vector<Links>& found) {
  constexpr size_t kDeepest = 256;
  if (!node.visible || way.size() > kDeepest) return;
  if (node.asShader() != nullptr) below = node.asShader() == &shader;
  if (below && node.asMesh() != nullptr) found.push_back(way);
  for (const scene::Attachment* link : node.attachments()) {
    if (!link->node) continue;
    way.push_back(link);
    findMeshes(*link->node, shader, below, way, found);
    way.pop_back();
  }
}

class ShaderDraw {
 public:
  ShaderDraw(scene::Shader& shader, gl::Linked& variant, picture::Size size)
      : dress_{&shader, &variant, gl::Blend::None}, root_(shader.lastDraw.root.lock()) {
    const scene::LastDraw& last = shader.lastDraw;
    view_ = {
        {size.width, size.height, {0, 0, size.width, size.height}}, last.projection, last.camera};
    if (last.wasPass) {
      root_ = std::make_shared<scene::Node>();
      for (const scene::LastDraw::Value& value : last.values)
        root_->setUniform(value.id, uniformOf(value));
      cover_ = {.node = scene::Mesh::fullscreen(), .run = Run::current()};
      meshes_ = {{&cover_}};
      return;
    }
    // The way to each mesh leads through the shader, whose transform must count only once.
    dress_.shader = &scene::Shader::fallback();
    Links way;
    if (root_) findMeshes(*root_, shader, false, way, meshes_);
    if (meshes_.empty()) throw Error("this shader draws no mesh now");
  }

  /// Draws only the rows of this grid from now on, in the pairs that derivatives are taken over.
  const gl::Rect& keepTo(const Grid& grid) {
    const int bottom = grid.y / 2 * 2;
    const int top = (grid.y + (grid.rows - 1) * grid.stride) / 2 * 2 + 2;
    view_.region = {0, bottom, view_.width, std::min(top, view_.height) - bottom};
    return view_.region;
  }

  std::vector<float> operator()(Written written, int visit, Grid grid) {
    const picture::TexturePtr target = picture::takeTexture({view_.width, view_.region.height});
    grid.y -= view_.region.y;
    gl::NamedUniform asked("_afProbeAsked");
    asked.value.set(std::array{static_cast<double>(written), static_cast<double>(visit)});
    {
      scene::Painter painter(*target, view_, picture::Color{});
      painter.pass().inputs().set(asked.id, asked.value);
      for (const Links& links : meshes_) painter.draw(*root_, links, &dress_);
      painter.pass().settle();
    }
    return pick(*target, grid);
  }

 private:
  static gl::Uniform uniformOf(const scene::LastDraw::Value& value) {
    gl::Uniform uniform = value.numbers;
    if (value.texture) uniform.set(picture::ofTexture(value.texture));
    if (value.picture) uniform.set(value.picture->lock());
    if (value.picture && !uniform.picture)
      throw Error(fmt::format("the picture that {} was given has gone", gl::nameOf(value.id)));
    return uniform;
  }

  scene::Painter::Dress dress_;
  std::shared_ptr<scene::Node> root_;
  scene::View view_;
  scene::Attachment cover_;
  std::vector<Links> meshes_;
};

/// How the variant will be drawn. It may read fewer samplers, so they go by name and not by unit.
gl::DrawState probingState(scene::Shader& shader) {
  gl::DrawState state = shader.drawState();
  state.target = &picture::workingFormat();
  state.blend = gl::Blend::None;
  for (const gl::Linked::Slot& slot : shader.linked().slots()) {
    if (slot.isSampler() && static_cast<size_t>(slot.unit) < state.samplers.size())
      state.named[gl::nameOf(slot.id)] = state.samplers[slot.unit];
  }
  return state;
}

Reading readDraws(ShaderDraw& draw, const Grid& grid, int visit) {
  constexpr std::array kScalars{"float", "int", "uint", "bool"};
  constexpr std::array kVectors{"vec", "ivec", "uvec", "bvec"};
  Reading reading(grid);
  const std::vector<float> first = draw(Written::ThreeValuesAndVisits, visit, grid);
  size_t element = 0;
  for (size_t i = 0; i < grid.count(); ++i) {
    const auto about = static_cast<size_t>(first[4 * i + 3]);
    const size_t visits = about / 32;
    std::copy_n(&first[4 * i], 3, &reading.cells[Reading::kCell * i]);
    reading.cells[Reading::kCell * i + 4] = static_cast<double>(visits);
    if (visits == 0 || !reading.type.empty()) continue;
    element = about / 8 % 4;
    reading.width = static_cast<int>(about % 8);
    reading.type = reading.width == 1 ? kScalars.at(element)
                                      : fmt::format("{}{}", kVectors.at(element), reading.width);
  }
  if (reading.width == 4) {
    const std::vector<float> values = draw(Written::FourValues, visit, grid);
    for (size_t i = 0; i < grid.count(); ++i)
      reading.cells[Reading::kCell * i + 3] = values[4 * i + 3];
  }
  if (element != 1 && element != 2) return reading;
  const std::vector<float> high = draw(Written::HighHalves, visit, grid);
  for (size_t i = 0; i < high.size(); ++i)
    reading.cells[Reading::kCell * (i / 4) + i % 4] += 65536.0 * high[i];
  return reading;
}

}  // namespace

Reading Probe::readShader(scene::Shader& shader, const Selection& selection, const Sight& sight) {
  const gl::ShaderText& text = shader.text();
  std::string key =
      keyOf(selection, text.vertex.text() + text.geometry.text() + text.fragment.text());
  if (key != variant_.key) {
    ProbeText probing = probingShader(text.fragment, selection);
    std::vector<gl::Stage> stages =
        gl::prepareStages({text.vertex, text.geometry, std::move(probing.source)});
    builds::JobPtr job =
        gl::Program::start(stages, gl::attributeLocations(), gl::warmupFor(probingState(shader)));
    variant_ = {std::move(key), std::move(probing.expression), std::move(job), std::move(stages)};
  }
  gl::Linked linked(gl::Program::finish(variant_.job, variant_.stages));
  shader.connectControls(linked);

  const bool progressive = scene::isProgressive(shader);
  const picture::Size size = progressive ? draftSize() : shader.lastDraw.size;
  const auto sized = progressive ? std::make_unique<picture::SizeScope>(size) : nullptr;
  ShaderDraw draw(shader, linked, size);
  const auto readBand = [&](const Grid& band) {
    const picture::SampleScope sample({.origin = {0, 1.0 * draw.keepTo(band).y}});
    return readDraws(draw, band, sight.visit);
  };
  const Grid grid = sight.gridOver(size);
  Reading reading =
      progressive ? readInBands(grid, sight.visit, readBand) : readDraws(draw, grid, sight.visit);
  reading.expression = variant_.expression;
  return reading;
}

}  // namespace afield::inspect
