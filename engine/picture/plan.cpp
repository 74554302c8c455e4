#include "picture/plan.h"

#include <algorithm>

#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "params/feeds.h"
#include "picture/pool.h"

namespace afield::picture {
namespace {

/// To a stored picture: the pool's, and the plan's own.
constexpr long kOwnReferences = 2;

/// As its bits.
constexpr GLint kLargestFloat = 0x7F7FFFFF;

uint64_t fusedPassesDrawn = 0;

Size sizeIn(Frame frame, Size outer) {
  return frame != nullptr ? frame->size().value_or(outer) : outer;
}

double timeNow() {
  params::clock().consulted = true;
  return params::clock().time;
}

/// One number stands for three, and a colour may lack its alpha.
glm::vec4 widened(const params::Value& value, float alpha) {
  if (value.size == 1) return {glm::vec3(static_cast<float>(value[0])), alpha};
  return {value[0], value[1], value[2], value.size == 4 ? value[3] : alpha};
}

}  // namespace

uint64_t Plan::passesDrawn() {
  return fusedPassesDrawn;
}

Plan::Plan(Step& last) : last_(last), chain_(fuse(last)), runs_(chain_.passes.size()) {
  for (size_t index = 0; index < runs_.size(); ++index) {
    const ChainText text = std::move(chain_.passes[index].text);
    runs_[index].program = ChainProgram::of(text, [&] { return likelyState(index); });
  }
}

gl::DrawState Plan::likelyState(size_t index) const {
  const RunScope nobody(nullptr);  // a guess is no dependency on the size
  const Fused& fused = chain_.passes[index];
  const bool isLast = index + 1 == runs_.size();
  const bool isShown = isLast && !LookingOn::active();
  gl::DrawState state{isShown ? drawn_->target : &workingFormat(),
                      isShown && drawn_->premultiplied ? drawn_->blend : gl::Blend::None, true};
  const Size frame = canvasSize();
  for (const Fused::Input& input : fused.inputs) {
    const TexturePtr held = input.picture != nullptr ? input.picture->held() : nullptr;
    const Size size = sizeIn(input.frame, frame);
    gl::Filter filter = held ? held->filter() : gl::Filter::Linear;
    if (input.picture == nullptr && chain_.passes[input.pass].mipmapped)
      filter = gl::Filter::Mipmap;
    if (!input.moved && size == (isLast ? frame : sizeIn(fused.frame, frame)))
      filter = gl::Filter::Nearest;
    state.samplers.push_back({held ? &held->format() : &workingFormat(), filter, gl::Wrap::Clamp,
                              size.width, size.height});
  }
  return state;
}

bool Plan::isCurrent() const {
  return std::ranges::all_of(chain_.leaves, [](const FusedChain::Leaf& leaf) {
    return leaf.premultiplied == leaf.picture->premultiplied() &&
           leaf.hasSize == leaf.picture->size().has_value();
  });
}

void Plan::build() {
  for (const FusedChain::Leaf& leaf : chain_.leaves) leaf.picture->build();
  // The last was started last, so a deferred build is waited for only once.
  for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) run->program->get(/*wait=*/false);
}

void Plan::gather(size_t index, Size frame, Size drawn) {
  const Fused& fused = chain_.passes[index];
  PassRun& run = runs_[index];
  run.textures.clear();
  for (const Fused::Input& input : fused.inputs) {
    run.textures.push_back(input.picture != nullptr
                               ? input.picture->texture(sizeIn(input.frame, frame))
                               : runs_[input.pass].target);
  }
  run.numbers.clear();
  for (const Fused::Number& number : fused.numbers) {
    glm::vec4& value = run.numbers.emplace_back(0);
    switch (number.kind) {
      case Fused::Number::Kind::Argument:
        value = widened(number.argument->read(), number.alpha);
        break;
      case Fused::Number::Kind::Timed:
        // A speed of zero leaves the picture still, so that its passes can be skipped.
        if (const double speed = number.argument->read()[0]; speed != 0)
          value.x = static_cast<float>(speed * timeNow());
        break;
      case Fused::Number::Kind::Time:
        value.x = static_cast<float>(timeNow());
        break;
      case Fused::Number::Kind::FrameSize: {
        const auto [width, height] = sizeIn(number.frame, frame);
        value = {width, height, 0, 0};
        break;
      }
      case Fused::Number::Kind::Detail: {
        const gl::Texture& texture = *run.textures[number.input];
        value.x = static_cast<float>(std::log2(std::max(
            {1.0, 1.0 * texture.width() / drawn.width, 1.0 * texture.height() / drawn.height})));
        break;
      }
    }
  }
}

void Plan::submit(size_t index, Pass& pass, const Placing& placing) {
  const Fused& fused = chain_.passes[index];
  PassRun& run = runs_[index];
  const gl::Program& program = run.program->get(/*wait=*/true);
  glm::vec4 place;
  gl::Rect covered;
  std::tie(place, covered) = pass.locate(placing);
  if (covered.width <= 0 || covered.height <= 0) return;

  std::array<Sampled, Pass::kUnits> textures;
  for (size_t unit = 0; unit < run.textures.size(); ++unit) {
    gl::Texture& texture = *run.textures[unit];
    // Pixel for pixel, the nearest is exact, and on the CPU it is several times as quick.
    const bool exact =
        !fused.inputs[unit].moved && place == glm::vec4(std::floor(place.x), std::floor(place.y),
                                                        texture.width(), texture.height());
    textures.at(unit) = {
        &texture, gl::samplerFor(exact ? gl::Filter::Nearest : texture.filter(), gl::Wrap::Clamp)};
  }
  Author author = last_.author();
  author.canMark = true;
  author.dropsNans = placing.finite;
  pass.cover(author, covered, placing.blend.value_or(gl::Blend::None),
             std::span(textures).first(run.textures.size()), [&](bool marking) {
               program.use();
               glUniform4fv(ChainProgram::Place, 1, glm::value_ptr(place));
               glUniform4fv(ChainProgram::Gain, 1, glm::value_ptr(placing.gain));
               glUniform4i(ChainProgram::Finish, placing.finite ? kLargestFloat : INT32_MAX,
                           placing.blend ? 0 : 1, placing.multiplies(fused.premultiplied) ? 1 : 0,
                           marking ? 1 : 0);
               if (run.numbers.empty()) return;
               glUniform4fv(ChainProgram::Numbers, static_cast<GLsizei>(run.numbers.size()),
                            glm::value_ptr(run.numbers[0]));
             });
  ++fusedPassesDrawn;
}

void Plan::store(size_t index, Size frame) {
  const Fused& fused = chain_.passes[index];
  PassRun& run = runs_[index];
  const Size size = sizeIn(fused.frame, frame);
  gather(index, frame, size);
  const auto versionOf = [](const TexturePtr& texture) { return texture->version(); };
  if (!run.target || Size::of(*run.target) != size || run.numbers != run.drawnNumbers ||
      !std::ranges::equal(run.textures, run.drawnVersions, {}, versionOf)) {
    // Whoever still holds the last result keeps it as it was.
    if (!run.target || Size::of(*run.target) != size || run.target.use_count() > kOwnReferences) {
      run.target = takeTexture(size, workingFormat(),
                               fused.mipmapped ? gl::Filter::Mipmap : gl::Filter::Linear);
    }
    run.target->premultiplied = fused.premultiplied;
    run.drawnVersions.assign(run.textures.size() + 1, 0);  // matches nothing, if this throws
    Pass pass(*run.target);
    submit(index, pass, Placing::over(*run.target, gl::Blend::None));
    if (fused.mipmapped) run.target->makeExactMipmaps();
    run.drawnNumbers = run.numbers;
    run.drawnVersions.clear();
    for (const TexturePtr& texture : run.textures) run.drawnVersions.push_back(versionOf(texture));
  }
  run.textures.clear();
}

TexturePtr Plan::texture(Size frame) {
  const Evaluation evaluation;
  for (size_t index = 0; index < runs_.size(); ++index) store(index, frame);
  return runs_.back().target;
}

void Plan::draw(Pass& pass, const Placing& placing) {
  const size_t last = runs_.size() - 1;
  const Size frame = placing.frame.value_or(placing.size());
  for (size_t index = 0; index < last; ++index) store(index, frame);
  gather(last, frame, frame);
  submit(last, pass, placing);
  if (!LookingOn::active())
    *drawn_ = {&pass.target().format(), placing.blend.value_or(gl::Blend::None), true};
  runs_[last].textures.clear();
}

}  // namespace afield::picture
