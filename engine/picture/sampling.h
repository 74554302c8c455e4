// What the host asks of progressive pictures, and what they tell it. samples.h has the pictures.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

#include "params/feeds.h"
#include "picture/picture.h"

namespace afield::picture {

struct Sampling {
  static constexpr int kDefaultCount = 64;

  /// How many samples make a finished picture.
  int count = kDefaultCount;
  /// Whether a picture does a little work in each turn, as in a show. If not, it does all at once.
  bool paced = false;
  /// The host adds 1 after each draw of the canvas.
  uint64_t turn = 0;
  /// Set by a picture that needs another turn. The host clears it.
  bool unfinished = false;
  /// Set by a picture that spent spare time on refining. The host clears it.
  bool refined = false;
  /// Whether nobody will see this frame, which is drawn only for what it leaves to later ones.
  bool unseen = false;
  /// Set by the canvas while it lays pictures on an unseen frame that nothing reads.
  bool wasted = false;
  /// The share of its width that the draft being drawn has. A world saves more than its pixels.
  double share = 1;
  /// Called after each piece of work that is not paced, so that the host can tell it from a hang.
  std::function<void()> onPiece;
};

Sampling& sampling();

/// Makes `_sample` and its kin read as given, and then puts them back.
class SampleScope {
 public:
  explicit SampleScope(const params::Sample& sample)
      : outer_(std::exchange(params::clock().sample, sample)) {
    params::clock().sample.taking = true;
  }
  SampleScope(const SampleScope&) = delete;
  SampleScope& operator=(const SampleScope&) = delete;
  ~SampleScope() { params::clock().sample = outer_; }

 private:
  params::Sample outer_;
};

/// Marks the drawing of a shown picture's draft.
class DraftScope {
 public:
  explicit DraftScope(double share) : outer_(std::exchange(sampling().share, share)) {}
  DraftScope(const DraftScope&) = delete;
  DraftScope& operator=(const DraftScope&) = delete;
  ~DraftScope() { sampling().share = outer_; }

 private:
  double outer_;
};

/// Makes `_size` and `_mouse` those of a picture of another size than the canvas.
class SizeScope {
 public:
  explicit SizeScope(Size whole) : size_(now_.size), mouse_(now_.mouse) {
    now_.size = {1.0 * whole.width, 1.0 * whole.height};
    for (const int axis : {0, 1}) now_.mouse[axis] *= now_.size[axis] / std::max(size_[axis], 1.0);
  }
  SizeScope(const SizeScope&) = delete;
  SizeScope& operator=(const SizeScope&) = delete;
  ~SizeScope() { std::tie(now_.size, now_.mouse) = std::pair(size_, mouse_); }

 private:
  params::Clock& now_ = params::clock();
  std::array<double, 2> size_;
  std::array<double, 2> mouse_;
};

}  // namespace afield::picture
