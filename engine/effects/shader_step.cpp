#include "effects/shader_step.h"

#include <fmt/core.h>

#include <cmath>

#include "effects/as_compute.h"
#include "gl/context.h"
#include "picture/pass.h"
#include "picture/places.h"

namespace afield::effects {
namespace {

size_t mentions(const Expanded& source, std::string_view word) {
  return std::count_if(source.lines().begin(), source.lines().end(),
                       [&](const auto& line) { return line.code.find(word) != std::string::npos; });
}

}  // namespace

Shaders::Shaders(const std::vector<Source>& vertex, const std::vector<Source>& fragment)
    : stages_{{GL_VERTEX_SHADER, Expanded(vertex)}, {GL_FRAGMENT_SHADER, Expanded(fragment)}},
      job_(gl::Program::start(stages_)),
      covers_(mentions(stages_[0].source, "gl_Position") == 1 &&
              mentions(stages_[1].source, "discard") == 0) {
  if (!gl::drawsSlowly()) return;
  if (std::optional<Expanded> text = asCompute(stages_[0].source, stages_[1].source)) {
    compute_.push_back({GL_COMPUTE_SHADER, std::move(*text)});
    computeJob_ = gl::Program::start(compute_);
  }
}

std::vector<builds::JobPtr> Shaders::jobs() const {
  return computeJob_ ? std::vector{job_, computeJob_} : std::vector{job_};
}

std::vector<std::string> Shaders::files() const {
  std::vector<std::string> all;
  for (const gl::Stage& stage : stages_) {
    all.insert(all.end(), stage.source.files().begin(), stage.source.files().end());
  }
  return all;
}

std::shared_ptr<gl::Program> Shaders::program(bool wait) const {
  return gl::Program::finish(job_, stages_, wait);
}

std::shared_ptr<gl::Program> Shaders::computeProgram(bool wait) const {
  try {
    return computeJob_ ? gl::Program::finish(computeJob_, compute_, wait) : nullptr;
  } catch (const BuildError&) {
    return nullptr;  // such as for a name that only compute shaders reserve
  }
}

ShaderStep::ShaderStep(std::shared_ptr<Shaders> shaders, std::string target,
                       std::vector<Channel> channels, std::map<std::string, std::string> renamed,
                       std::optional<Counters> counters)
    : shaders_(std::move(shaders)),
      target_(std::move(target)),
      channels_(std::move(channels)),
      renamed_(std::move(renamed)),
      counters_(std::move(counters)) {}

void ShaderStep::specialise(std::shared_ptr<Shaders> shaders, std::string index) {
  special_ = std::make_unique<ShaderStep>(std::move(shaders), target_, channels_, renamed_);
  index_ = std::move(index);
}

std::vector<builds::JobPtr> ShaderStep::jobs() const {
  std::vector<builds::JobPtr> all = shaders_->jobs();
  if (special_) std::ranges::copy(special_->jobs(), std::back_inserter(all));
  return all;
}

void ShaderStep::finish(Graph& /*graph*/, bool wait) {
  link(wait);
  if (special_) special_->link(wait);
}

void ShaderStep::link(bool wait) {
  const std::shared_ptr<gl::Program> drawn = shaders_->program(wait);
  // Only a draw can choose among mipmaps.
  const bool mipmaps = std::ranges::count(channels_, gl::Filter::Mipmap, &Channel::filter) > 0;
  const auto computed = mipmaps || counters_ ? nullptr : shaders_->computeProgram(wait);
  computes_ = computed != nullptr;
  linked_.emplace(computes_ ? computed : drawn);
  units_.clear();
  const auto add = [&](const std::string& sampler, GLenum type, int count) {
    // A sampler that no channel feeds reads a blank image, and not what was last bound.
    const auto found = std::ranges::find(channels_, sampler, &Channel::sampler);
    for (int i = 0; i < count; ++i)
      units_.push_back({found != channels_.end() ? *found : Channel{}, type});
  };
  for (const gl::Linked::Slot& slot : linked_->slots()) {
    if (slot.isSampler()) add(gl::nameOf(slot.id), slot.type->code, slot.count);
  }
  for (const auto& [variable, unit] : linked_->otherSamplers())
    add(variable->name, variable->type, variable->count);
  if (units_.size() > picture::Pass::kUnits)
    throw Error(fmt::format("a pass can read {} images at most", picture::Pass::kUnits));
  if (counters_) counters_->find(linked_->program());
}

bool ShaderStep::reads(const std::string& uniform) const {
  return linked_ && linked_->program().location(uniform) >= 0;
}

gl::Texture& ShaderStep::prepared(Unit& unit, Graph& graph) {
  const Channel& channel = unit.channel;
  gl::Texture& image = *graph.image(channel.image, channel.lastFrame);
  image.refresh();
  if (!channel.flip && (channel.filter != gl::Filter::Mipmap || image.filter() == channel.filter)) {
    return image;
  }
  if (std::exchange(unit.copied, image.version()) == image.version()) return *unit.own;
  if (!unit.own) unit.own = std::make_shared<gl::Texture>(1, 1, image.format(), channel.filter);
  unit.own->reallocate(image.width(), image.height(), image.format());
  const picture::Resampling flipped{.scale = {1, -1}, .offset = {0, image.height()}};
  picture::resample(image, *unit.own, channel.flip ? flipped : picture::Resampling{});
  return *unit.own;
}

void ShaderStep::reshape(Unit& unit, Graph& graph) {
  gl::Texture* flat = graph.image(unit.channel.image).get();
  if (!gl::Reshaped::fits(*flat, unit.sampler)) {
    // Any other picture goes on each face of a cube, or is a volume's one slice.
    constexpr int kLargestSide = 1024;
    const int side = std::min({flat->width(), flat->height(), kLargestSide});
    const int layers = unit.sampler == GL_SAMPLER_CUBE ? 6 : 1;
    if (std::exchange(unit.copied, flat->version()) != flat->version()) {
      if (!unit.own) unit.own = std::make_shared<gl::Texture>(1, 1, flat->format());
      unit.own->reallocate(side, side * layers, flat->format());
      const glm::vec2 scale = glm::vec2(flat->width(), flat->height()) / static_cast<float>(side);
      picture::resample(*flat, *unit.own, {.scale = scale, .repeats = true});
    }
    flat = unit.own.get();
  }
  unit.reshaped.update(*flat, unit.sampler, unit.channel.filter == gl::Filter::Mipmap);
}

void ShaderStep::setUniforms(const Values& values) {
  linked_->use();
  gl::Uniform value;
  for (gl::Linked::Slot& slot : linked_->slots()) {
    const std::string& name = gl::nameOf(slot.id);
    const auto renamed = renamed_.find(name);
    Numbers numbers = values.read(renamed != renamed_.end() ? renamed->second : name);
    if (slot.isSampler()) continue;
    if (numbers.empty()) {
      if (slot.uploaded != slot.initial.stamp) slot.upload(slot.initial);
      continue;
    }
    // Other hosts make an input fit its uniform, where afield's own shaders would refuse it.
    if (!slot.isArray || std::ssize(numbers) < slot.type->size()) numbers.resize(slot.type->size());
    if (slot.type->element == gl::UniformType::Element::Int) {
      for (double& number : numbers)
        number = std::trunc(std::fmax(std::fmin(number, INT32_MAX), INT32_MIN));
    }
    value.set(numbers);
    slot.upload(value);
  }
}

void ShaderStep::run(Graph& graph) {
  const auto number = static_cast<double>(graph.values.moment.pass);
  (special_ && graph.values.read(index_) == Numbers{number} ? *special_ : *this).draw(graph);
}

void ShaderStep::draw(Graph& graph) {
  std::vector<picture::Sampled> textures;
  textures.reserve(units_.size());
  for (Unit& unit : units_) {
    const bool rectangle = unit.sampler == GL_SAMPLER_2D_RECT;
    const bool flat = rectangle || unit.sampler == GL_SAMPLER_2D;
    if (gl::Reshaped::serves(unit.sampler)) reshape(unit, graph);
    textures.push_back({flat ? &prepared(unit, graph) : nullptr,
                        rectangle ? 0 : gl::samplerFor(unit.channel.filter, unit.channel.wrap),
                        rectangle});
  }
  const auto useProgram = [&](bool /*marking*/ = false) {
    setUniforms(graph.values);
    for (int i = 0; i < std::ssize(units_); ++i) {
      if (gl::Reshaped::serves(units_[i].sampler)) units_[i].reshaped.bind(i);
    }
    if (counters_) counters_->bind(linked_->program());
  };
  graph.drawInto(target_, [&](gl::Texture& target) {
    const picture::Author author{"the effect", &shaders_->fragment()};
    if (computes_)
      return picture::Pass(target).compute(author, linked_->program(), textures, useProgram);
    if (!shaders_->covers()) target.clear();
    if (counters_) counters_->advance(picture::Size::of(target));
    picture::Pass(target).cover(author, target.whole(), gl::Blend::None, textures, useProgram);
  });
  if (counters_) counters_->release();
  // Another shader's unset cube must not find this one's.
  for (int i = 0; i < std::ssize(units_); ++i) {
    if (gl::Reshaped::serves(units_[i].sampler)) glBindTextureUnit(i, 0);
  }
}

}  // namespace afield::effects
