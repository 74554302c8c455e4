#include "sound/beats.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace afield::sound {
namespace {

constexpr int kHopsAJudgement = 25;
constexpr int kFirstJudgement = 250;
/// The hops over which the count makes up what it owes.
constexpr double kSteering = 20;
/// Judgements in a row that another period must win, and another phase.
constexpr int kWinsForPeriod = 6;
constexpr int kWinsForPhase = 10;
/// The hops over which a comb's beats fade: in finding it, and in hearing whether it goes on.
constexpr double kLongMemory = 400;
constexpr double kShortMemory = 100;

/// Between two entries, and 0 past the end.
double between(std::span<const float> row, double place) {
  const auto index = static_cast<size_t>(place);
  if (index + 1 >= row.size()) return 0;
  return row[index] + (row[index + 1] - row[index]) * (place - static_cast<double>(index));
}

template <class History>
void addNewest(History& history, float newest) {
  std::shift_right(history.begin(), history.end(), 1);
  history[0] = newest;
}

}  // namespace

BeatTracker::BeatTracker(double bpm, double slowest, double fastest)
    : shortest_(kHopsAMinute / fastest),
      longest_(kHopsAMinute / slowest),
      period_(kHopsAMinute / std::clamp(bpm, 20.0, 999.0)) {
  const bool valid = std::isfinite(bpm) && slowest >= 40 && slowest < fastest && fastest <= 300;
  if (!valid) throw ArgumentError("a tempo is found within a range that lies from 40 to 300");
}

void BeatTracker::listen(const Reader& read, int64_t start, int64_t count) {
  for (const int64_t end = start + count; start < end; start += kRate) {
    const auto mono = readMono(read, start, std::min<int64_t>(end - start, kRate));
    pending_.insert(pending_.end(), mono.begin(), mono.end());
    std::span<const float> left = pending_;
    for (; left.size() >= Accents::kHop; left = left.subspan(Accents::kHop))
      step(accents_.next(left.first(Accents::kHop)));
    pending_.erase(pending_.begin(), pending_.end() - std::ssize(left));
  }
}

double BeatTracker::beat() const {
  const double pace = 1 / period_ + payment();
  return beat_ + pace * static_cast<double>(pending_.size()) / Accents::kHop;
}

double BeatTracker::payment() const {
  return std::clamp(owed_ / kSteering, -0.5 / period_, 0.5 / period_);
}

void BeatTracker::step(Accent accent) {
  const double paid = payment();
  beat_ += 1 / period_ + paid;
  owed_ -= paid;

  const auto unusual = [](float now, float& usual) {
    usual += (now - usual) * 0.02F;
    return now - usual;
  };
  const float middle = unusual(accent.middle, usual_.middle);
  const float high = unusual(accent.high, usual_.high);
  const float low = unusual(accent.low, usual_.low);
  const std::array now{low + middle + 0.1F * high, middle, high};
  const auto correlate = [](float newest, History& history, Lags& products) {
    constexpr float kMemory = 0.9985F;  // of each hop, which halves in 4.6 s
    addNewest(history, newest);
    for (size_t lag = 0; lag < kLags; ++lag)
      products[lag] = products[lag] * kMemory + newest * history[lag];
  };
  for (size_t part = 0; part < now.size(); ++part)
    correlate(now[part], recent_[part], products_[part]);
  correlate(usual_.low + usual_.middle, busy_, overlaps_);
  addNewest(marks_, low + middle + 0.4F * high);
  if (++hops_ % kHopsAJudgement == 0 && hops_ >= kFirstJudgement) judge();
}

double BeatTracker::repeats(Part part, double lag) const {
  const Lags& products = products_[part];
  const double around =
      between(products, lag - 1) + between(products, lag) + between(products, lag + 1);
  // At the start and after a break the long lags have had less, which would favour fast tempos.
  const double overlap = std::max<double>(between(overlaps_, lag) / overlaps_[0], 0.2);
  // A register with next to nothing in it has no say.
  return around / overlap / (products[0] + 2 * products[1] + 1e-3 * products_[Whole][0]);
}

double BeatTracker::fit(double period) const {
  const auto at = [&](Part part, double beats) { return repeats(part, period * beats); };
  const auto quarters = [&](Part part) { return std::max(at(part, 0.25), at(part, 0.75)); };
  // Something strikes on each beat and each bar is like the last. A snare comes on every second
  // beat, and cymbals divide the beat, straight or swung.
  const double beats = 8 * at(Whole, 1) + 4 * at(Whole, 3) + 5.5 * at(Whole, 4);
  const double backbeat = 3.5 * at(Middle, 1) + 5 * at(Middle, 2) + 5 * at(High, 2);
  const double halves = std::max({at(High, 0.5), at(High, 1.0 / 3), at(High, 2.0 / 3)});
  const double divisions = 2 * halves + 2.5 * quarters(High) + 2 * quarters(Whole);
  // Half the true tempo repeats at least as well, so the faster is favoured.
  const double octaves = std::log2(kHopsAMinute / period / 125);
  return beats + backbeat + divisions + octaves * (4 - 2.3 * octaves);
}

std::optional<double> BeatTracker::choosePeriod() {
  if (std::min(products_[Whole][0], overlaps_[0]) < 1e-3F) return {};
  std::pair best{-1e9, period_};  // a fit, and its period
  std::pair own = best;           // the best near the period that it has
  constexpr double kStep = 1.003;
  const auto steps = static_cast<int>(std::log(longest_ / shortest_) / std::log(kStep));
  for (int step = 0; step <= steps + 1; ++step) {
    const double period = shortest_ * std::pow(kStep, step);
    const std::pair tried{fit(period), period};
    best = std::max(best, tried);
    if (std::abs(period / period_ - 1) < 0.03) own = std::max(own, tried);
  }
  const bool wins = best.first > own.first + 1;
  rivalWins_ = wins && std::abs(best.second / rival_ - 1) < 0.03 ? rivalWins_ + 1 : 0;
  rival_ = best.second;
  const double period = !found_ || rivalWins_ >= kWinsForPeriod ? best.second : own.second;
  const auto at = [&](double beats) { return repeats(Whole, period * beats); };
  return at(1) + at(2) + at(4) > 0.4 ? std::optional(period) : std::nullopt;
}

double BeatTracker::gather(double period, double age, double memory) const {
  const double fading = std::exp(-period / memory);
  double sum = 0;
  double weight = std::exp(-age / memory);
  while (age < kKept) {
    sum += weight * (between(marks_, age) + between(marks_, age + 1));
    age += period;
    weight *= fading;
  }
  return sum * period / memory;
}

BeatTracker::Comb BeatTracker::bestComb(double period, double age, double reach) const {
  Comb best{period, age, -1e9};
  for (int stretch = -6; stretch <= 6; ++stretch) {
    const double tried = period * (1 + stretch * 0.002);
    for (int halves = 0; halves <= static_cast<int>(4 * reach); ++halves) {
      const double shift = 0.5 * halves - reach;
      const double at = age + shift - tried * std::floor((age + shift) / tried);
      const double strength = gather(tried, at, kLongMemory);
      if (strength > best.strength) best = {tried, at, strength};
    }
  }
  return best;
}

void BeatTracker::judge() {
  const std::optional<double> period = choosePeriod();
  locked_ = false;
  if (!period) return;
  const double aim = beat_ + owed_;
  const double age = (aim - std::floor(aim)) * period_ - Accents::kDelay - 0.5;
  const Comb any = bestComb(*period, age, *period / 2);
  const bool same = found_ && std::abs(*period / period_ - 1) < 0.035;
  const Comb own = same ? bestComb(*period, age, *period * 0.08) : any;
  // In a break the old beats still gather, and only the latest show that they have stopped.
  const auto isSounding = [&](const Comb& comb) {
    return comb.strength > 0 && gather(comb.period, comb.age, kShortMemory) > 0.35 * comb.strength;
  };
  otherPhaseWins_ = any.strength > 1.5 * own.strength && isSounding(any) ? otherPhaseWins_ + 1 : 0;
  const bool leaps = !same || otherPhaseWins_ >= kWinsForPhase;
  const Comb& comb = leaps ? any : own;
  if (!isSounding(comb)) return;
  const double phase = (comb.age + Accents::kDelay + 0.5) / comb.period;
  owed_ += std::remainder(phase - aim, 1.0) * (leaps ? 1 : 0.4);
  period_ += (comb.period - period_) * (leaps ? 1 : 0.25);
  period_ = std::clamp(period_, shortest_ / 1.01, longest_ * 1.01);
  found_ = locked_ = true;
}

}  // namespace afield::sound
