// Learns how much of a progressive picture the device can draw in a short time, from the time that
// earlier pieces took.
#pragma once

#include "picture/picture.h"

namespace afield::picture {

class SamplePace {
 public:
  /// The time for all the refining of one turn, and the most that a piece should take in a show.
  static constexpr double kTurnSeconds = 0.010;

  /// A first guess, which is cautious.
  explicit SamplePace(bool onCpu);

  /// The height of the next piece of a region: all of it, or a power of two from 2.
  int rowsOf(Size region) const;
  /// A piece of that many pixels took `seconds`, and should have taken at most `wanted`.
  void tookPiece(double pixels, double seconds, double wanted);
  /// Pieces grow only between samples, since the slowest rows may be anywhere.
  void endSample();

  /// How many times narrower than the picture its draft is.
  int coarseness(Size whole, double quality) const;
  void tookDraft(int coarseness, double seconds);
  /// Starts from what another has learnt of drafts, as after an edit.
  void inherit(const SamplePace& other) { coarseness_ = other.coarseness_; }

 private:
  bool onCpu_;
  double pixels_;
  double affordable_;  ///< the fewest pixels that any piece of this sample has allowed
  int coarseness_ = 0;
};

}  // namespace afield::picture
