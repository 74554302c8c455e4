// Chooses and builds the variants that the renderer draws with. A software renderer pays for every
// branch of a shader, so each variant has only what its mesh, its material and the lights need.
#include <fmt/core.h>

#include <cmath>

#include "picture/pool.h"
#include "world/renderer.h"
#include "world/shadows.h"

namespace afield::world {

Renderer::Renderer(World& world, const Survey& survey)
    : world_(world), survey_(survey), lighting_(lightingDefines()) {}

const gl::Format& Renderer::formatOf(World::Image image) {
  return image == World::Image::Light ? gl::Format::named("rgba16f") : picture::workingFormat();
}

std::string Renderer::backgroundDefines() const {
  std::string text = world_.environment.defines();
  if (world_.backdrop) {
    text += fmt::format("#define AF_BACKDROP {}\n#define AF_BACKDROP_PREMULTIPLIED {:d}\n",
                        world_.backdrop->isLinear() ? "" : "afDecoded",
                        world_.backdrop->premultiplied());
  } else if (world_.background) {
    text += "#define AF_BACKGROUND\n";
  } else if (world_.blur > 0) {
    text += "#define AF_BLUR\n";
  }
  return text;
}

std::string Renderer::lightingDefines() const {
  constexpr std::array kFunctions = {"afSunShadow", "afPointShadow", "afSpotShadow"};
  std::string text = backgroundDefines();
  if (world_.fog > 0) text += "#define AF_FOG\n";
  text += fmt::format("#define AF_LIGHTS {}\n#define AF_SHADOWS {}\n#define AF_EACH_SHADOW",
                      survey_.lamps.size(), survey_.shadowed);
  for (size_t i = 0; i < survey_.shadowed; ++i) {
    const Light& light = *survey_.lamps[i].light;
    text += fmt::format(" AF_SHADOWED({}, {}, {})", i,
                        kFunctions.at(static_cast<size_t>(light.kind)), light.size > 0);
  }
  return text + "\n";
}

gl::DrawState Renderer::likelyState(Job job) const {
  gl::DrawState state{.target = &gl::Format::depth(), .blend = gl::Blend::None, .depthTest = true};
  if (job == Job::Surface) state.target = &formatOf(World::Image::Depth);
  if (job != Job::Light) return state;
  state.target = &formatOf(World::Image::Light);
  state.samples = world_.samples;
  using enum gl::Filter;
  state.named["_afBlurs"] = {state.target, Linear, gl::Wrap::Clamp, 3, 2};
  state.named["_afBehind"] = {state.target, Mipmap, gl::Wrap::Clamp, 3, 3};
  state.named["_afOcclusion"] = {&gl::Format::named("r32f"), Nearest, gl::Wrap::Clamp, 3, 3};
  for (size_t i = 0; i < survey_.shadowed; ++i) {
    const Light& light = *survey_.lamps[i].light;
    const bool isSquare = ShadowPlan::cellsOf(light) == 1;
    state.named[fmt::format("_afShadow{}", i)] = {&gl::Format::depth(), Nearest, gl::Wrap::Clamp,
                                                  light.shadowSize * (isSquare ? 1 : 3),
                                                  light.shadowSize};
  }
  return state;
}

bool Renderer::takesPart(const Item& item, Job job) {
  if (item.mesh == nullptr) return false;
  if (job == Job::Light) return true;
  if (job == Job::Surface) return item.depthTest && item.blend == gl::Blend::None;
  return item.depthTest && item.material->shadows &&
         (item.blend == gl::Blend::None || item.blend == gl::Blend::Alpha);
}

std::string Renderer::startProgram(const Item& item, Job job) const {
  constexpr std::array kJobs = {"#define AF_LIT\n", "", "#define AF_CASTS\n",
                                "#define AF_CASTS\n#define AF_PLACES\n"};
  std::string defines = kJobs.at(static_cast<size_t>(job)) + Survey::defines(*item.mesh) +
                        item.material->defines(job >= Job::Shadow);
  if (job == Job::Light) defines += lighting_;
  if (job == Job::Light && world_.occlusion > 0 && takesPart(item, Job::Surface))
    defines += "#define AF_OCCLUSION\n";
  scene::Shader& shader = item.material->shader();
  if (shader.hasVariant(defines)) return defines;
  gl::DrawState state = likelyState(job);
  if (job == Job::Light) {
    state.blend = item.blend;
    state.depthTest = item.depthTest;
    state.writesDepth = item.blend == gl::Blend::None;
  }
  item.material->describeMaps(state);
  shader.startVariant(defines, state);
  return defines;
}

scene::Shader& Renderer::backgroundShader() const {
  static scene::Shader* instance = shippedShader("background").release();
  if (!instance->hasVariant(backgroundDefines())) {
    gl::DrawState state = likelyState(Job::Light);
    state.winsTies = true;
    instance->startVariant(backgroundDefines(), state);
  }
  return *instance;
}

void Renderer::build(World::Image image) {
  const bool isLit = image == World::Image::Light;
  std::vector<Job> jobs;
  if (isLit) jobs.push_back(Job::Light);
  if (isLit && survey_.shadowed > 0) jobs.push_back(Job::Shadow);
  if (!isLit || world_.occlusion > 0) jobs.push_back(Job::Surface);
  std::vector<std::pair<scene::Shader*, std::string>> started;
  for (const Job job : jobs) {
    for (const Item& item : survey_.items) {
      const auto start = [&](Job each) {
        started.emplace_back(&item.material->shader(), startProgram(item, each));
      };
      const bool captured = job == Job::Shadow && mayBeCaptured(item);
      if (captured) start(Job::Places);
      // Every cell shows what has no bounds.
      if (takesPart(item, job) && !(captured && std::isinf(item.radius))) start(job);
    }
  }
  if (isLit && drawsBackground()) started.emplace_back(&backgroundShader(), backgroundDefines());
  // The last was started last, so a deferred build is waited for only once.
  for (auto it = started.rbegin(); it != started.rend(); ++it)
    it->first->variant(it->second, /*wait=*/false);
  for (const Material* material : survey_.materials) material->buildMaps();
}

}  // namespace afield::world
