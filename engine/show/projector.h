// An output: part of the picture on a monitor, pinned, bent, masked, and faded where it overlaps
// another. The display draws each through a projector.
#pragma once

#include <memory>

#include "show/pin.h"
#include "show/warp.h"
#include "window/monitors.h"

namespace afield::show {

struct Output {
  static constexpr size_t kMostMaskPoints = 64;

  window::MonitorKey monitor;
  Pin pin;
  Warp warp;
  /// The shares of its width and height that fade out: at the left, right, bottom and top.
  std::array<double, 4> blend{};
  /// The projector's light is its signal to this power. Fades are made in light, so that two which
  /// overlap add up to one.
  double gamma = 2.2;
  /// Polygons that are black, from 0 to 1 on the monitor.
  std::vector<std::vector<glm::dvec2>> masks;
  /// The width of their soft edges, as a share of the monitor's height.
  double feather = 0;
  bool testCard = false;

  /// Throws ArgumentError for what cannot be drawn.
  void check() const;
  /// From a point of the monitor to the picture.
  glm::dvec2 toPicture(glm::dvec2 point) const;
};

class Projector {
 public:
  const Output& output() const { return output_; }
  /// It keeps whatever it has drawn that the change leaves as it was.
  void setOutput(Output output);
  /// Adds its part of the picture to the pass's target, which stands for the whole monitor.
  void draw(picture::Pass& pass, gl::Texture& picture);

 private:
  void makeMesh();
  void drawMasks(gl::Rect all);

  Output output_;
  std::unique_ptr<gl::Texture> mesh_;  ///< each vertex's place in the square, and its shift
  std::unique_ptr<gl::Texture> mask_;  ///< what the signal is multiplied by
};

/// Lines, circles and bars to line projectors up by.
void drawTestCard(gl::Texture& target);

}  // namespace afield::show
