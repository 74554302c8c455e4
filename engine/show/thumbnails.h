// Small pictures of the layers, for the editor's mixer.
//
// A layer on air has been drawn anyway. One that rests is stepped and drawn now and then for its
// thumbnail alone, which is a glance. That can move a simulation or a feedback on, so the live loop
// asks which glances are due and records them, and a replay makes the same ones.
#pragma once

#include <chrono>
#include <map>

#include "show/mixer.h"

namespace afield::show {

class Thumbnails {
 public:
  using Clock = std::chrono::steady_clock;

  /// Of the time, for all glances together. They are paced to take this by their usual costs.
  static constexpr double kShare = 0.015;
  /// Whatever they cost, none begins once they have taken `kAdvance` seconds over this share.
  static constexpr double kMostShare = 0.03;
  static constexpr double kAdvance = 0.5;
  static constexpr double kMostASecond = 15;

  explicit Thumbnails(Mixer& mixer) : mixer_(mixer) {}

  /// Says that any layer may look different, and not just for time having passed.
  void noteEdit();
  /// Those of `layers` to glance at in the next draw. One that takes over `spare` seconds would
  /// make a frame late, so it is looked at only after an edit. On pause `spare` is infinite.
  std::vector<std::string> due(const std::vector<std::string>& layers, double spare,
                               Clock::time_point now = Clock::now());

  /// Adds the time that its boxes took to step to the cost of the layer's next glance.
  void noteSteps(const std::string& layer, double seconds) { records_[layer].stepping = seconds; }

  /// The layers that glance() draws.
  std::vector<std::string> glances;
  /// Call it once the audience's picture is complete.
  void glance(const gl::Texture& base, const scene::View& view);

  /// The layers as last drawn, side by side in cells of one size, each as large as fits in its own.
  /// Throws ArgumentError if there are none.
  gl::Texture& draw(const std::vector<std::string>& layers, int width, int height);

 private:
  using Seconds = std::chrono::duration<double>;
  using Time = std::chrono::time_point<Clock, Seconds>;

  struct Record {
    /// The first draw after an edit also compiles, so the lesser of the last two counts.
    double cost() const { return std::min(seconds[0], seconds[1]); }

    std::array<double, 2> seconds{};
    double stepping = 0;
    Time turn;  ///< of its last glance, which is still to come if an edit has taken it early
    Seconds interval{};
    bool seen = false;
    bool edited = true;
  };

  Mixer& mixer_;
  std::map<std::string, Record> records_;
  Time paid_;  ///< when all the glances so far will have come down to kMostShare
  picture::TexturePtr row_;
};

}  // namespace afield::show
