#include "picture/sample_pace.h"

#include <algorithm>
#include <cmath>

namespace afield::picture {
namespace {

constexpr int kFewestRows = 2;
constexpr double kPieceGrowth = 4;
constexpr double kMostPiecePixels = 1 << 26;
/// With the rest of a frame's work, a draft of this long still makes 30 frames a second.
constexpr double kDraftSeconds = 0.022;
constexpr int kCoarsest = 16;

}  // namespace

SamplePace::SamplePace(bool onCpu)
    : onCpu_(onCpu), pixels_(onCpu ? 1 << 13 : 1 << 17), affordable_(kPieceGrowth * pixels_) {}

int SamplePace::rowsOf(Size region) const {
  if (1.0 * region.width * region.height <= pixels_) return region.height;
  int rows = kFewestRows;
  while (2.0 * rows * region.width <= pixels_) rows *= 2;
  return rows;
}

void SamplePace::tookPiece(double pixels, double seconds, double wanted) {
  // A short last band is slow for its size, so each piece is judged as a whole one.
  const double allowed = std::max(pixels, pixels_ / 2) * wanted / std::max(seconds, 1e-6);
  affordable_ = std::min(affordable_, allowed);
  // One slow piece may only have met a compiler, or a busy machine.
  if (seconds > 2 * wanted) pixels_ = std::max(allowed, pixels_ / kPieceGrowth);
}

void SamplePace::endSample() {
  pixels_ = std::clamp(std::max(affordable_, pixels_ / kPieceGrowth), 64.0, kMostPiecePixels);
  affordable_ = kPieceGrowth * pixels_;
}

int SamplePace::coarseness(Size whole, double quality) const {
  constexpr double kFirstCpuDraft = 320 * 180;
  const double guess = onCpu_ ? std::sqrt(1.0 * whole.width * whole.height / kFirstCpuDraft) : 1;
  const double afforded = coarseness_ != 0 ? coarseness_ : std::ceil(guess);
  const double asked = std::round(1 / std::max(0.2, quality));
  return static_cast<int>(std::clamp<double>(std::max(afforded, asked), 1, kCoarsest));
}

void SamplePace::tookDraft(int coarseness, double seconds) {
  const double fitting = coarseness * std::sqrt(seconds / kDraftSeconds);
  // It becomes finer only with room to spare, so that it does not flicker between two sizes.
  if (fitting > coarseness) {
    coarseness_ = static_cast<int>(std::ceil(std::min(fitting, 2.0 * coarseness)));
  } else {
    coarseness_ = std::clamp(static_cast<int>(std::ceil(1.15 * fitting)), 1, coarseness);
  }
}

}  // namespace afield::picture
