#include "picture/filters.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <map>

#include "params/feeds.h"
#include "picture/pass.h"
#include "picture/places.h"
#include "picture/pool.h"
#include "picture/sampling.h"

namespace afield::picture {
namespace {

constexpr int kMaxDelay = 600;
constexpr size_t kMaxDelayBytes = size_t{4} << 30;

/// A step that needs all of its input before it can give anything.
class WholeStep : public Picture {
 public:
  explicit WholeStep(PicturePtr input)
      : input_(std::move(input)),
        sizer_(input_->sizer()),
        depth_(depthAbove(*input_)),
        premultiplied_(input_->premultiplied()) {}

  std::optional<Size> size() override { return sizer_ ? sizer_->size() : std::nullopt; }
  Picture* sizer() override { return sizer_; }
  int depth() const override { return depth_; }
  bool premultiplied() override { return premultiplied_; }
  bool isLinear() const override { return input_->isLinear(); }

  void build() override {
    if (built_) return;
    input_->build();
    for (const PicturePtr& other : others) other->build();
    built_ = true;
  }

  TexturePtr texture(Size frame) final {
    if (LookingOn::active()) {
      if (result_) return result_;
      throw Error("delay, accumulate and through give nothing until their picture is shown");
    }
    const Evaluation evaluation;
    const Size size = this->size().value_or(frame);
    // A step that many others read is worked out once.
    const std::tuple now(Evaluation::count(), size, params::clock().sample.index);
    if (std::exchange(asked_, now) != now || !result_) {
      if (TexturePtr made = produce(*input_, size)) result_ = std::move(made);
    }
    if (!result_) {
      result_ = takeTexture(size);
      result_->clear();
    }
    result_->premultiplied = premultiplied_;
    return result_;
  }

  std::vector<PicturePtr> others;

 protected:
  /// Null, from either, leaves the last result.
  virtual TexturePtr produce(Picture& input, Size size) { return make(textureAt(input, size)); }
  virtual TexturePtr make(const TexturePtr& input) = 0;

 private:
  PicturePtr input_;
  Picture* sizer_;
  int depth_;
  bool premultiplied_;
  bool built_ = false;
  std::tuple<uint64_t, Size, int> asked_;
  TexturePtr result_;
};

/// What a step keeps of earlier frames.
struct History {
  FrameStamp frame;
  std::deque<TexturePtr> textures;  ///< the newest first
  size_t longest = 0;
  int samples = 0;
  int rounds = 0;  ///< the frames or turns in which samples were taken
  uint64_t turn = 0;
  bool counts = false;  ///< whether the input reads `_sample`
  /// The clock's count of changes, and the camera, when the samples began.
  std::pair<double, params::Viewpoint> began;
};

/// A box may make its chain anew in every step. So a history belongs to the run and the line, and
/// the line's nth call in each frame gets the same one.
std::shared_ptr<History> historyHere(const char* word) {
  if (Run::current()->box().name.empty()) return std::make_shared<History>();
  struct Line {
    FrameStamp frame;
    size_t used = 0;
    std::vector<std::shared_ptr<History>> histories;
  };
  using Lines = std::map<std::tuple<const char*, const char*, int>, Line>;
  static auto& runs = *new std::map<const Run*, Lines>;
  const auto [run, isNew] = runs.try_emplace(Run::current().get());
  if (isNew) Run::current()->onRetire([key = run->first] { runs.erase(key); });
  const Site site = host().caller();
  Line& line = run->second[{word, site.file, site.line}];
  if (line.frame.advance()) line.used = 0;
  if (line.used == line.histories.size()) line.histories.push_back(std::make_shared<History>());
  return line.histories[line.used++];
}

class Delay final : public WholeStep {
 public:
  Delay(PicturePtr input, Argument frames)
      : WholeStep(std::move(input)), frames_(std::move(frames)) {
    if (frames_.picture) throw ArgumentError("delay: frames takes a number or a function");
    if (!frames_.function) count();
  }

 private:
  size_t count() const {
    const double frames = std::round(frames_.read()[0]);
    if (frames >= 0 && frames <= kMaxDelay) return static_cast<size_t>(frames);
    throw ArgumentError(fmt::format("delay: frames is from 0 to {}, not {}", kMaxDelay, frames),
                        site_.location());
  }

  TexturePtr make(const TexturePtr& input) override {
    params::clock().consulted = true;
    const size_t frames = count();
    auto& kept = history_->textures;
    history_->longest = std::max(history_->longest, frames);
    if (history_->longest * input->bytes() > kMaxDelayBytes) {
      history_->longest = 0;
      throw ArgumentError(fmt::format("delay: {} frames of {}x{} pass the limit of 4 GiB", frames,
                                      input->width(), input->height()),
                          site_.location());
    }
    if (!history_->frame.advance() && !kept.empty()) kept.pop_front();
    if (kept.size() > history_->longest) kept.resize(history_->longest);
    kept.push_front(takeTextureLike(*input));
    kept.front()->copyFrom(*input);
    if (frames < kept.size()) return kept[frames];
    TexturePtr blank = takeTextureLike(*input);
    blank->clear();
    return blank;
  }

  Argument frames_;
  Site site_ = host().caller();
  std::shared_ptr<History> history_ = historyHere("delay");
};

/// Its input may change by itself, with the time or by chance, and that is what is averaged. So
/// only a change of the sheet, the camera or the size starts it again.
class Accumulation final : public WholeStep {
 public:
  using WholeStep::WholeStep;

 private:
  TexturePtr produce(Picture& input, Size size) override {
    History& history = *history_;
    Sampling& host = sampling();
    const bool newFrame = history.frame.advance();
    const bool newTurn = std::exchange(history.turn, host.turn) != host.turn;
    const bool fits = !history.textures.empty() && Size::of(*history.textures[0]) == size;
    const std::pair now(params::clock().changes, params::clock().viewpoint());
    const bool stale = std::exchange(history.began, now) != now || !fits;
    if (!stale && !newFrame && !(host.paced && newTurn)) return history.textures[0];

    // In a render, an input that counts its own samples needs no earlier frames.
    if (stale || (history.counts && !host.paced)) {
      history.samples = history.rounds = 0;
      history.textures = {takeTexture(size)};
      history.textures[0]->clear();
    }
    if (history.rounds >= host.count) return history.textures[0];
    for (int i = 0; i < (host.paced ? 1 : host.count); ++i) {
      const SampleScope sample({.index = host.paced ? history.samples : i});
      make(textureAt(input, size));
      history.counts |= params::clock().sample.read;
      if (host.onPiece && !host.paced) host.onPiece();
    }
    ++history.rounds;
    host.unfinished |= host.paced && history.rounds < host.count;
    return history.textures[0];
  }

  TexturePtr make(const TexturePtr& input) override {
    History& history = *history_;
    const TexturePtr mean = takeTexture(Size::of(*input));
    const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "pass/accumulate.frag"});
    const std::array textures{Sampled{history.textures[0].get()}, Sampled{input.get()}};
    Pass(*mean).cover(mean->whole(), gl::Blend::None, textures, [&] {
      program.use();
      glUniform1f(0, 1.0F / static_cast<float>(++history.samples));
    });
    return history.textures[0] = mean;
  }

  std::shared_ptr<History> history_ = historyHere("accumulate");
};

class Filtered final : public WholeStep {
 public:
  Filtered(PicturePtr input, Filter filter)
      : WholeStep(std::move(input)), filter_(std::move(filter)) {}

 private:
  TexturePtr make(const TexturePtr& input) override {
    params::clock().consulted = true;
    const bool changed = std::exchange(version_, input->version()) != input->version();
    return frame_.advance() || changed ? filter_(input) : nullptr;
  }

  Filter filter_;
  SampleStamp frame_;
  uint64_t version_ = 0;
};

}  // namespace

PicturePtr delayed(PicturePtr input, Argument frames) {
  return std::make_shared<Delay>(std::move(input), std::move(frames));
}

PicturePtr accumulated(PicturePtr input) {
  return std::make_shared<Accumulation>(std::move(input));
}

PicturePtr filtered(PicturePtr input, Filter filter, std::vector<PicturePtr> others) {
  auto made = std::make_shared<Filtered>(std::move(input), std::move(filter));
  made->others = std::move(others);
  return made;
}

}  // namespace afield::picture
