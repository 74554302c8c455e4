// The node that `show` attaches: a picture laid over all that was drawn before it.
#pragma once

#include "picture/pass.h"
#include "scene/node.h"

namespace afield::scene {

/// Region lays it on the tile being drawn, which outside a tiled render is the whole picture.
enum class Fit : uint8_t { Contain, Cover, Stretch, Region };

/// Throws ArgumentError, with the names that exist.
Fit fitNamed(std::string_view name);

class Show final : public Node {
 public:
  void paint(Painter& painter) override;
  /// Where and how its picture lies in a view.
  picture::Placing placing(const picture::View& view) const;
  /// Lays its picture there, as a draft if one is due.
  void lay(picture::Pass& pass, const picture::Placing& whole) const;

  PicturePtr picture;
  Fit fit = Fit::Contain;
  float opacity = 1;
  /// Whether a picture with no size is computed with fewer pixels while the frames are late.
  bool draft = false;
  /// Who last showed it, and on which line.
  std::shared_ptr<Run> run;
  Site site;
};

}  // namespace afield::scene
