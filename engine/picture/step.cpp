#include "picture/step.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/messages.h"
#include "params/feeds.h"
#include "picture/plan.h"
#include "picture/pool.h"
#include "picture/sources.h"
#include "picture/vocabulary.h"

namespace afield::picture {
namespace {

/// The picture after another word, which takes this step's arguments of the same names.
PicturePtr passThrough(const std::string& name, const Word& word,
                       const std::vector<Argument>& arguments) {
  const WordPtr first = findWord(name);
  if (!first || first->isSource())
    throw ArgumentError(fmt::format("{}: there is no word {} to pass through", word.name, name));
  std::vector<Argument> given(first->parameters.size());
  given[0] = arguments[0];
  for (size_t i = 1; i < given.size(); ++i) {
    const Word::Parameter& wanted = first->parameters[i];
    if (!wanted.through.empty())
      throw ArgumentError(fmt::format("{}: {} itself passes through a word", word.name, name));
    const auto own = std::ranges::find(word.parameters, wanted.name, &Word::Parameter::name);
    if (own != word.parameters.end()) {
      given[i] = arguments[own - word.parameters.begin()];
    } else if (wanted.spec) {
      given[i].numbers = wanted.spec->initial;
    }
  }
  return std::make_shared<Step>(first, std::move(given));
}

}  // namespace

NumberSource::NumberSource(std::function<std::optional<params::Value>()> ask, int size,
                           std::string what)
    : ask_(std::move(ask)), size_(size), what_(std::move(what)) {}

void NumberSource::check() {
  // On pause, a parameter can change while the frame stays the same.
  const bool changed = std::exchange(changes_, params::clock().changes) != params::clock().changes;
  if (!frame_.advance() && !changed) return;
  std::optional<params::Value> value;
  try {
    value = ask_();
  } catch (const ArgumentError& error) {
    throw ArgumentError(what_ + " " + error.message(), site_.location());
  }
  if (!value) return;
  if (!numbersFit(value->size, size_)) {
    throw ArgumentError(fmt::format("{} gave {} numbers, not {}", what_, value->size, size_),
                        site_.location());
  }
  if (!std::ranges::all_of(value->numbers, [](double number) { return std::isfinite(number); }))
    throw ArgumentError(what_ + " gave a NaN or an infinity", site_.location());
  value_ = *value;
  hasValue_ = true;
}

const params::Value& NumberSource::read() {
  if (LookingOn::active()) {
    if (hasValue_) return value_;
    throw Error(what_ + " has not been called, since nothing shows this picture");
  }
  params::clock().consulted = true;
  try {
    check();
  } catch (const Error& error) {
    if (run_->box().name.empty()) throw;
    messages::post(messages::Level::Fault, run_->box().name, {error.where(), error.message()});
  }
  return value_;
}

void colorsAt(PicturePtr picture, std::span<const float> positions, float* rgba) {
  constexpr size_t kSide = 1024;
  const Evaluation evaluation;
  const Size frame = sizeOrCanvas(*picture);
  const size_t width = std::clamp<size_t>(positions.size() / 2, 1, kSide);
  const size_t height = std::clamp<size_t>((positions.size() / 2 + width - 1) / width, 1, kSide);
  const Size batch{static_cast<int>(width), static_cast<int>(height)};
  const TexturePtr places = takeTexture(batch, gl::Format::named("rg32f"), gl::Filter::Nearest);
  const TexturePtr colors = takeTexture(batch);
  Step lookUp(shippedWord("_at"),
              {{.picture = std::move(picture)}, {.picture = ofTexture(places)}});
  Placing placing = Placing::over(*colors, gl::Blend::None);
  placing.frame = frame;
  std::vector<float> numbers(4 * width * height);
  while (!positions.empty()) {
    const size_t count = std::min(positions.size() / 2, width * height);
    std::copy_n(positions.begin(), 2 * count, numbers.begin());
    places->write(numbers.data());
    {
      Pass pass(*colors);
      lookUp.draw(pass, placing);
    }
    colors->read(numbers.data());
    if (lookUp.premultiplied()) straighten(numbers);
    rgba = std::copy_n(numbers.begin(), 4 * count, rgba);
    positions = positions.subspan(2 * count);
  }
}

int depthAbove(const Picture& picture) {
  if (picture.depth() < Step::kMaxDepth) return picture.depth() + 1;
  throw ArgumentError(
      "a chain can have 1,000 steps one after another, and this has more. To build on the last "
      "frame, use _previous");
}

Step::Step(WordPtr word, std::vector<Argument> arguments)
    : word_(std::move(word)), arguments_(std::move(arguments)) {
  bool keepsSize = !word_->isSource();
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const Word::Parameter& each = parameter(i);
    Argument& argument = arguments_[i];
    if (!each.through.empty()) argument.picture = passThrough(each.through, *word_, arguments_);
    if (each.type == Word::Type::Stored && !argument.picture)
      throw ArgumentError(fmt::format("{}: {} takes a picture", word_->name, each.name));
    keepsSize &= each.type != Word::Type::OwnSize;
    if (argument.picture) depth_ = std::max(depth_, depthAbove(*argument.picture));
  }
  // The first picture gives the size: the one that it is called on, or p in `1 - p` and glsl().
  const auto first = std::ranges::find_if(
      arguments_, [](const Argument& argument) { return argument.picture != nullptr; });
  if ((keepsSize || word_->isExpression) && first != arguments_.end())
    sizer_ = first->picture->sizer();

  // Light stays linear until a tone curve, which must then encode it for the screen as well.
  isLinear_ = std::ranges::any_of(
      arguments_, [](const Argument& it) { return it.picture && it.picture->isLinear(); });
  if (isLinear_ && word_ == shippedWord("tonemap")) word_ = shippedWord("_tonemapLight");
  isLinear_ &= word_->name != "_tonemapLight" && word_->name != "tone";
}

Step::~Step() = default;

Plan& Step::plan() {
  if (!plan_ || !plan_->isCurrent()) plan_ = std::make_unique<Plan>(*this);
  return *plan_;
}

bool Step::premultiplied() {
  return plan().premultiplied();
}

TexturePtr Step::texture(Size frame) {
  return plan().texture(size().value_or(frame));
}

void Step::draw(Pass& pass, const Placing& placing) {
  plan().draw(pass, placing);
}

void Step::build() {
  plan().build();
}

}  // namespace afield::picture
