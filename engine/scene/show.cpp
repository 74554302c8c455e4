#include "scene/show.h"

#include <algorithm>
#include <cmath>

#include "core/choice.h"
#include "picture/profile.h"
#include "picture/sampling.h"
#include "scene/painter.h"

namespace afield::scene {
namespace {

/// The share of the width and the height that a draft has. It moves in steps, each with about half
/// as many pixels again, so that it settles on one. A paused sheet has time for all of them.
double draftShare() {
  constexpr double kLeast = 1.0 / 8;
  const params::Clock& now = params::clock();
  if (now.step == 0) return 1;
  return std::exp2(std::round(4 * std::log2(std::clamp(now.quality, kLeast, 1.0))) / 4);
}

}  // namespace

Fit fitNamed(std::string_view name) {
  return choose<Fit>(std::array{"contain", "cover", "stretch", "region"}, name, "a fit");
}

picture::Placing Show::placing(const picture::View& view) const {
  const picture::TexturePtr held = picture->held();
  const auto [width, height] = picture->size().value_or(picture::Size{view.width, view.height});
  glm::dvec4 place(0, 0, view.width, view.height);
  // Compared as products, so that equal shapes fill the picture exactly.
  const double wider = 1.0 * width * view.height - 1.0 * view.width * height;
  if (fit == Fit::Region || (held && held->followsRegion)) {
    place = {view.region.x, view.region.y, view.region.width, view.region.height};
  } else if (fit != Fit::Stretch && wider != 0) {
    if ((wider > 0) == (fit == Fit::Contain)) {
      place.w = place.z * height / width;
    } else {
      place.z = place.w * width / height;
    }
    // On whole pixels, so that a picture at its own size stays sharp.
    place.x = std::floor((view.width - place.z) / 2 + 0.5);
    place.y = std::floor((view.height - place.w) / 2 + 0.5);
  }
  if (opacity >= 1) return {place, blend};
  return {place, blend.value_or(Blend::Alpha), glm::vec4(std::max(opacity, 0.0F))};
}

void Show::paint(Painter& painter) {
  const picture::Timed timed(run->box().name, "show", site);
  lay(painter.pass(), placing(painter.pass().view()));
}

void Show::lay(picture::Pass& pass, const picture::Placing& whole) const {
  const double share = draft && !picture->size() ? draftShare() : 1;
  if (share == 1) return picture->draw(pass, whole);
  const picture::DraftScope drafting(share);
  const picture::Size fewer = picture::Placing{whole.place * share}.size();
  pass.place(*picture->texture(fewer), whole);
}

}  // namespace afield::scene
