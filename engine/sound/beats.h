// Finds the tempo and the beat in a sound as it is heard. It never looks ahead, and its results
// depend on the samples alone, and not on the lots in which they come.
//
// The tempo is the period at which accents repeat, from their running autocorrelation. The beat is
// the comb of that period which gathers most of the last seconds' accents. A count runs at that
// tempo and is steered to that comb, and runs on by itself while the sound has no beat.
#pragma once

#include <optional>
#include <vector>

#include "sound/accents.h"

namespace afield::sound {

class BeatTracker {
 public:
  /// It counts from 0 at `bpm` until it finds a tempo from `slowest` to `fastest`.
  BeatTracker(double bpm, double slowest, double fastest);

  /// Hears the next `count` samples, which are those from `start`.
  void listen(const Reader& read, int64_t start, int64_t count);

  /// Whether it has found a tempo, and the sound bears that out now.
  bool locked() const { return locked_; }
  double bpm() const { return kHopsAMinute / period_; }
  /// The count at the end of what it has heard. It never falls.
  double beat() const;

 private:
  static constexpr double kHopsAMinute = 60.0 * kRate / Accents::kHop;
  static constexpr size_t kKept = 1000;  ///< hops
  static constexpr size_t kLags = 700;

  /// Hops, the newest first.
  using History = std::array<float, kKept>;
  using Lags = std::array<float, kLags>;

  enum Part : uint8_t { Whole, Middle, High };

  /// Beats at a steady period, all in hops.
  struct Comb {
    double period = 0;
    double age = 0;  ///< of the latest beat
    double strength = 0;
  };

  /// The part of what is owed that the next hop makes up.
  double payment() const;
  void step(Accent accent);
  void judge();
  /// How alike accents are that lie `lag` hops apart, up to 1.
  double repeats(Part part, double lag) const;
  /// How well a period fits the way that they repeat.
  double fit(double period) const;
  std::optional<double> choosePeriod();
  double gather(double period, double age, double memory) const;
  /// The strongest with a period near this one, and with an age within `reach` of `age`.
  Comb bestComb(double period, double age, double reach) const;

  double shortest_;
  double longest_;
  Accents accents_;
  std::vector<float> pending_;  ///< less than a hop of samples
  int64_t hops_ = 0;

  Accent usual_;
  /// Low, middle and high accents less their usual strength, and those that mark the beat.
  std::array<History, 3> recent_{};
  History marks_{};
  std::array<Lags, 3> products_{};
  /// How busy the sound was, and so how much there has been to compare at each lag.
  History busy_{};
  Lags overlaps_{};

  bool found_ = false;
  bool locked_ = false;
  double period_;
  double beat_ = 0;
  double owed_ = 0;   ///< beats that the count is still to make up
  double rival_ = 0;  ///< another period that fits better, and for how many judgements it has
  int rivalWins_ = 0;
  int otherPhaseWins_ = 0;
};

}  // namespace afield::sound
