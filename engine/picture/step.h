// One step of a chain: a word with its arguments. A step is a picture, which computes nothing until
// it is drawn. It is then fused with the steps that it reads, by plan.h.
#pragma once

#include <functional>
#include <span>

#include "core/host.h"
#include "core/run.h"
#include "picture/nan_probe.h"
#include "picture/picture.h"
#include "picture/word.h"

namespace afield::picture {

class Plan;

/// While one lasts, chains are read as they were last drawn: no function of the user's is called,
/// and no step that keeps a history moves on. A part that was never drawn throws Error.
class LookingOn {
 public:
  LookingOn() { ++depth_; }
  LookingOn(const LookingOn&) = delete;
  LookingOn& operator=(const LookingOn&) = delete;
  ~LookingOn() { --depth_; }

  static bool active() { return depth_ > 0; }

 private:
  static inline int depth_ = 0;
};

/// A number that the user's program gives, once in each frame in which it is needed.
class NumberSource {
 public:
  /// `ask` gives nothing if it has failed and has said so. `what` names the argument for errors.
  NumberSource(std::function<std::optional<params::Value>()> ask, int size, std::string what);

  /// After a failure, which is reported on the line that made it, the last good value stays.
  const params::Value& read();
  /// Asks for this frame's value now. Throws Error.
  void check();

 private:
  std::function<std::optional<params::Value>()> ask_;
  int size_;
  std::string what_;
  std::shared_ptr<Run> run_ = Run::current();
  Site site_ = host().caller();
  SampleStamp frame_;
  double changes_ = 0;  ///< the clock's count of them, when it last asked
  params::Value value_;
  bool hasValue_ = false;
};

/// Numbers, unless it has a picture or a function.
struct Argument {
  params::Value numbers;
  PicturePtr picture;
  std::shared_ptr<NumberSource> function;

  const params::Value& read() const { return function ? function->read() : numbers; }
};

/// Whether that many numbers will do for a parameter of that size. One stands for all, and a colour
/// may lack its alpha.
constexpr bool numbersFit(int count, int size) {
  return count == size || count == 1 || (count == 3 && size == 4);
}

class Step final : public Picture {
 public:
  /// Limits on a chain: the steps one after another, and the steps in all.
  static constexpr int kMaxDepth = 1000;
  static constexpr size_t kMaxSteps = 10000;

  /// There is an argument for each parameter, and for each element of a last that is an array. That
  /// of a geometry word's `uv` is its picture. Throws ArgumentError.
  Step(WordPtr word, std::vector<Argument> arguments);
  ~Step() override;

  const Word& word() const { return *word_; }
  const WordPtr& sharedWord() const { return word_; }
  const std::vector<Argument>& arguments() const { return arguments_; }
  const Word::Parameter& parameter(size_t argument) const {
    return word_->parameters[std::min(argument, word_->parameters.size() - 1)];
  }
  Author author() const { return {.pass = "the chain", .run = run_.get(), .site = site_}; }

  std::optional<Size> size() override { return sizer_ ? sizer_->size() : std::nullopt; }
  Picture* sizer() override { return sizer_; }
  int depth() const override { return depth_; }
  bool premultiplied() override;
  bool isLinear() const override { return isLinear_; }
  TexturePtr texture(Size frame) override;
  void draw(Pass& pass, const Placing& placing) override;
  void build() override;

 private:
  Plan& plan();

  WordPtr word_;
  std::vector<Argument> arguments_;
  Picture* sizer_ = nullptr;
  int depth_ = 1;
  bool isLinear_ = false;
  std::shared_ptr<Run> run_ = Run::current();
  Site site_ = host().caller();
  std::unique_ptr<Plan> plan_;
};

/// The picture's colours, with straight alpha, at positions given as pairs of floats.
void colorsAt(PicturePtr picture, std::span<const float> positions, float* rgba);

/// One more than that of the deepest. Throws ArgumentError past Step::kMaxDepth.
int depthAbove(const Picture& picture);

}  // namespace afield::picture
