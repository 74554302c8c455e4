#include "picture/samples.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <map>

#include "core/messages.h"
#include "gl/fence.h"
#include "picture/places.h"
#include "picture/pool.h"
#include "picture/sampling.h"
#include "picture/sources.h"

namespace afield::picture {
namespace {

/// The longest piece of a render, which leaves a desktop on the same device usable.
constexpr double kUnpacedSeconds = 0.04;
/// A draft fades out over this many samples, which hides the grain of the first.
constexpr int kFadeSamples = 8;

/// The time that all pictures have spent on refining in this turn.
double& refiningSeconds() {
  static double seconds = 0;
  static uint64_t turn = 0;
  if (std::exchange(turn, sampling().turn) != sampling().turn) seconds = 0;
  return seconds;
}

/// By box, so that the first drafts after an edit are as fine as the last ones before it.
std::map<std::string, SamplePace>& lastDraftPaces() {
  static std::map<std::string, SamplePace> paces;
  return paces;
}

class SampledPicture final : public Picture {
 public:
  SampledPicture(Samples& samples, std::shared_ptr<void> owner)
      : samples_(samples), owner_(std::move(owner)) {}

  std::optional<Size> size() override { return {}; }
  bool premultiplied() override { return false; }
  void build() override { samples_.check(); }
  const void* identity() const override { return &samples_; }

  TexturePtr texture(Size frame) override {
    const Evaluation evaluation;
    return textureAt(*ofTexture(samples_.advance(wholeOf(frame))), frame);
  }

  void draw(Pass& pass, const Placing& placing) override {
    View view = wholeOf(placing.size());
    Placing part = placing;
    const View& outer = pass.view();
    if (placing.place == glm::dvec4(0, 0, outer.width, outer.height) && samples_.splits()) {
      view = outer;
      part.place = {view.region.x, view.region.y, view.region.width, view.region.height};
    }
    pass.place(*samples_.advance(view, sampling().wasted), part);
  }

 private:
  static View wholeOf(Size size) {
    return {size.width, size.height, {0, 0, size.width, size.height}};
  }

  Samples& samples_;
  std::shared_ptr<void> owner_;
};

}  // namespace

Sampling& sampling() {
  static auto* instance = new Sampling;  // never destroyed, since it may hold an interpreter's
  return *instance;
}

PicturePtr pictureOf(Samples& samples, std::shared_ptr<void> owner) {
  return std::make_shared<SampledPicture>(samples, std::move(owner));
}

Samples::Samples(std::shared_ptr<Run> maker, bool onCpu)
    : maker_(std::move(maker)), pace_(onCpu), draftPace_(onCpu) {
  const auto last = lastDraftPaces().find(maker_->box().name);
  if (last != lastDraftPaces().end()) draftPace_.inherit(last->second);
}

void Samples::add(Key& key, std::span<const double> numbers) {
  for (const double number : numbers) key.push_back(std::bit_cast<uint64_t>(number));
}

const params::Control* Samples::control(std::string_view name) {
  for (const params::Control* each : controls()) {
    if (each->name() == name) return each;
  }
  return nullptr;
}

bool Samples::takes(params::Feed feed) {
  return std::ranges::any_of(controls(), [&](const auto* each) { return each->isFed(feed); });
}

const params::Control* Samples::toneCurve() {
  const params::Control* curve = control("tone");
  const std::vector<std::string> curves{"agx", "neutral", "none"};
  return curve != nullptr && curve->spec().choices == curves ? curve : nullptr;
}

Tone Samples::tone() {
  const params::Control* curve = toneCurve();
  if (curve == nullptr) return {};
  const params::Control* exposure = control("exposure");
  return {static_cast<int>(curve->read()[0]), exposure != nullptr ? exposure->read()[0] : 1};
}

bool Samples::matters(const params::Control& control) {
  if (control.name() == "tone" || control.name() == "exposure") return toneCurve() == nullptr;
  return !control.isFed(params::Feed::Quality);
}

Samples::State& Samples::stateOf(const View& view) {
  // A picture may be shown at one size and read at another.
  constexpr size_t kMostStates = 2;
  const auto found = std::ranges::find_if(states_, [&](const State& it) {
    return it.view.width == view.width && it.view.height == view.height;
  });
  if (found != states_.end()) {
    states_.splice(states_.begin(), states_, found);
  } else {
    states_.emplace_front();
    if (states_.size() > kMostStates) states_.pop_back();
  }
  State& state = states_.front();
  if (std::exchange(state.view, view).region != view.region) state.key.clear();
  return state;
}

TexturePtr Samples::advance(const View& view, bool wasted) {
  const RunScope scope(maker_);
  const Evaluation evaluation;
  if (prepare) prepare();
  Key key{build()};
  {
    const SampleScope first({});
    const Expanded& source = describe({view.width, view.height}, key);
    if (std::exchange(build_, key[0]) != key[0]) {
      field_ = source.locateOwn("float field");
      saidNans_ = saidUnending_ = false;
    }
  }
  Sampling& host = sampling();
  State& state = stateOf(view);
  if (state.key != key || (state.sum && state.sum->count() > host.count)) {
    state.key.clear();
    state.sum.reset();
    state.draft.reset();
    if (host.paced) drawDraft(state);
    state.key = std::move(key);
    state.turn = host.turn;
  }
  if (!host.paced || std::exchange(state.turn, host.turn) != host.turn)
    refine(state, wasted ? 1 : host.count);
  host.unfinished |= host.paced && (!state.sum || state.sum->count() < host.count);

  const int enough = takes(params::Feed::Draft) ? std::min(kFadeSamples, host.count) : 1;
  if (state.sum && state.sum->count() >= enough) state.draft.reset();
  const TexturePtr draft = state.draft ? state.draft->mean(tone()) : nullptr;
  return state.sum ? state.sum->mean(tone(), draft.get(), enough) : draft;
}

double Samples::addPiece(SampleSum& sum, bool draft) {
  const auto began = std::chrono::steady_clock::now();
  SamplePace& pace = draft ? draftPace_ : pace_;
  View piece = sum.view();
  const int count = sum.count();
  if (splits()) piece.region = sum.nextBand(pace.rowsOf({piece.region.width, piece.region.height}));
  {
    const SizeScope sized({piece.width, piece.height});
    const SampleScope sample(
        {.index = count, .draft = draft, .origin = {1.0 * piece.region.x, 1.0 * piece.region.y}});
    sum.add(*draw(piece), piece.region.height);
  }
  gl::Fence drawn;
  drawn.place();
  drawn.wait();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  const bool brief = sampling().paced && !draft;
  pace.tookPiece(1.0 * piece.region.width * piece.region.height, took.count(),
                 brief ? SamplePace::kTurnSeconds : kUnpacedSeconds);
  if (sum.count() != count) {
    pace.endSample();
    report(sum);
  }
  return took.count();
}

void Samples::drawDraft(State& state) {
  const auto& [width, height, region] = state.view;
  const int coarseness = region == gl::Rect{0, 0, width, height}
                             ? draftPace_.coarseness({width, height}, params::clock().quality)
                             : 1;
  const int across = (width + coarseness - 1) / coarseness;
  const int up = (height + coarseness - 1) / coarseness;
  SampleSum& draft =
      state.draft.emplace(coarseness == 1 ? state.view : View{across, up, {0, 0, across, up}});
  double seconds = 0;
  while (draft.count() == 0) seconds += addPiece(draft, /*draft=*/true);
  draftPace_.tookDraft(coarseness, seconds);
  lastDraftPaces().insert_or_assign(maker_->box().name, draftPace_);
}

void Samples::refine(State& state, int count) {
  Sampling& host = sampling();
  SampleSum& sum = state.sum ? *state.sum : state.sum.emplace(state.view);
  while (sum.count() < count) {
    const double seconds = addPiece(sum, /*draft=*/false);
    if (host.paced) {
      host.refined = true;
      if ((refiningSeconds() += seconds) + seconds / 2 > SamplePace::kTurnSeconds) return;
    } else if (host.onPiece) {
      host.onPiece();
    }
  }
}

void Samples::report(SampleSum& sum) {
  // Some rays graze any surface for longer than they are allowed to.
  constexpr double kUsualUnending = 0.1;
  const auto [nans, unending] = sum.takeMarks();
  const auto warn = [&](const char* message) {
    messages::post(messages::Level::Warning, maker_->box().name, {field_, message});
  };
  if (nans > 0 && !std::exchange(saidNans_, true)) {
    warn(
        "field or surface gave a NaN, and those rays are black. Look for a division by 0, or a "
        "root, a logarithm or a power of a negative number");
  }
  const gl::Rect& region = sum.view().region;
  if (unending > kUsualUnending * region.width * region.height &&
      !std::exchange(saidUnending_, true)) {
    warn(
        "many rays never converge on a surface, and were given up. field should give the distance "
        "to the nearest one. If it does, lower detail or bounces");
  }
}

void Samples::focusAt(Size whole, int x, int y) {
  const params::Control* focus = control("focus");
  if (focus == nullptr || focus->parameter() == nullptr || !takes(params::Feed::Pick) || !splits())
    return;
  if (x < 0 || y < 0 || x >= whole.width || y >= whole.height) return;
  const RunScope scope(maker_);
  const SampleScope sample({.draft = true, .pick = true, .origin = {1.0 * x, 1.0 * y}});
  Key unused;
  describe(whole, unused);
  Color distance{};
  draw({whole.width, whole.height, {x, y, 1, 1}})->read(distance.data(), GL_FLOAT, 4, {0, 0, 1, 1});
  if (distance[0] > 0) focus->parameter()->touch(params::Value(distance[0]));
}

}  // namespace afield::picture
