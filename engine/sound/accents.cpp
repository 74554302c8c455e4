#include "sound/accents.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace afield::sound {

Accent Accents::next(std::span<const float> hop) {
  constexpr float kFading = 0.9995F;  // of the loudest, each hop: a break is not turned up to music
  constexpr float kSilence = 3e-4F;
  std::shift_left(window_.begin(), window_.end(), kHop);
  std::ranges::transform(hop, window_.end() - kHop,
                         [](float sample) { return std::isfinite(sample) ? sample : 0; });
  const auto bins = transform_.magnitudes(window_);
  Levels levels{};
  for (size_t band = 0; band < levels.size(); ++band) {
    const auto own = bins.subspan(kEdges[band], kEdges[band + 1] - kEdges[band]);
    levels[band] =
        std::sqrt(std::inner_product(own.begin(), own.end(), own.begin(), 0.0F)) * 4 / kWindow;
  }
  loudest_ = std::max({loudest_ * kFading, std::ranges::max(levels), kSilence});

  // Between a ratio and a difference, so that a loud drum counts for more than a soft one.
  const auto loudness = [&](float level) { return std::log1p(10 * level / loudest_); };
  Accent accent;
  for (size_t band = 0; band < levels.size(); ++band) {
    // Against the loudest of some hops before, since a low tone's level wobbles with its phase.
    const float before = std::max(before_[1][band], before_[2][band]);
    const float rise = std::max(loudness(levels[band]) - loudness(before), 0.0F);
    (band < kFirstMiddle ? accent.low : band < kFirstHigh ? accent.middle : accent.high) += rise;
  }
  std::shift_right(before_.begin(), before_.end(), 1);
  before_[0] = levels;
  return {accent.low / kFirstMiddle, accent.middle / (kFirstHigh - kFirstMiddle),
          accent.high / (levels.size() - kFirstHigh)};
}

}  // namespace afield::sound
