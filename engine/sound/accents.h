// Measures how strongly something strikes in each hundredth of a second, in three registers. The
// tempo and the beat are found from these.
#pragma once

#include "sound/signal.h"
#include "sound/transform.h"

namespace afield::sound {

/// Each is 0 for a steady sound, and of the order of 1 for a drum, however loud the music is.
struct Accent {
  float low = 0;     ///< kicks and the bass
  float middle = 0;  ///< snares, chords and voices
  float high = 0;    ///< cymbals
};

class Accents {
 public:
  static constexpr int kHop = 480;  ///< samples
  /// Hops by which an accent comes after the start of its sound.
  static constexpr double kDelay = 1.6;

  /// Takes the next kHop samples.
  Accent next(std::span<const float> hop);

 private:
  static constexpr size_t kWindow = 1024;
  /// The first bin of each band, and the end of the last. A bin is 47 Hz.
  static constexpr std::array<size_t, 17> kEdges = {1,  2,  3,  4,  6,   8,   11,  16, 22,
                                                    32, 44, 62, 88, 124, 176, 248, 350};
  static constexpr size_t kFirstMiddle = 3;
  static constexpr size_t kFirstHigh = 12;

  using Levels = std::array<float, kEdges.size() - 1>;

  Transform transform_{kWindow, Transform::Window::Hann};
  std::array<float, kWindow> window_{};
  std::array<Levels, 3> before_{};  ///< of the last hops, the newest first
  float loudest_ = 0;               ///< of late, in any band
};

}  // namespace afield::sound
