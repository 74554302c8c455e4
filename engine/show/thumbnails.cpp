#include "show/thumbnails.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "gl/context.h"
#include "gl/program.h"

namespace afield::show {

void Thumbnails::noteEdit() {
  for (auto& [layer, record] : records_) record.edited = true;
}

std::vector<std::string> Thumbnails::due(const std::vector<std::string>& layers, double spare,
                                         Clock::time_point now) {
  const auto resting =
      std::ranges::count_if(layers, [&](const std::string& name) { return !mixer_.shows(name); });
  const bool paused = std::isinf(spare);
  std::vector<std::string> found;
  if (!paused && paid_ > now + Seconds(kAdvance / kMostShare)) return found;
  for (const std::string& layer : layers) {
    if (mixer_.shows(layer) || spare < 0) continue;
    Record& record = records_[layer];
    const double cost = record.cost();
    record.interval =
        Seconds(std::max(1 / kMostASecond, cost * static_cast<double>(resting) / kShare));
    const bool waited = now >= record.turn + record.interval;
    // An edit takes the next turn early if the frame has room, and otherwise waits for it.
    const bool fits = cost <= spare;
    const bool early = fits && (paused || now >= record.turn);
    if (record.edited ? early || waited : fits && waited) {
      found.push_back(layer);
      // One whose cost is not known has the frame to itself.
      spare -= record.seen ? cost : 1;
    }
  }
  return found;
}

void Thumbnails::glance(const gl::Texture& base, const scene::View& view) {
  for (const std::string& layer : glances) {
    gl::finish();
    Record& record = records_[layer];
    const Time began = Clock::now();
    mixer_.layer(layer, base, view);
    gl::finish();
    const Seconds took = Clock::now() - began + Seconds(std::exchange(record.stepping, 0));
    record.seconds = {took.count(), record.seconds[0]};
    record.turn = std::clamp(record.turn + record.interval, began, began + record.interval);
    record.edited = false;
    record.seen = true;
    paid_ = std::max(paid_, began) + took / kMostShare;
  }
}

gl::Texture& Thumbnails::draw(const std::vector<std::string>& layers, int width, int height) {
  if (layers.empty()) throw ArgumentError("thumbnails are of one layer or more");
  const int count = static_cast<int>(layers.size());
  const int cell = std::max(width / count, 1);
  if (!row_) row_ = std::make_shared<gl::Texture>(1, 1, gl::Format::named("rgba8"));
  row_->resize(cell * count, height);
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "pass/thumbnail.frag"});
  picture::Pass pass(*row_, picture::View::of(*row_), picture::Color{0, 0, 0, 1});
  pass.settle();
  for (int i = 0; i < count; ++i) {
    gl::Texture* drawn = mixer_.lastDrawn(layers[i]);
    if (drawn == nullptr) continue;
    const double scale = std::min(1.0 * cell / drawn->width(), 1.0 * height / drawn->height());
    const int across = std::max(1, static_cast<int>(std::lround(drawn->width() * scale)));
    const int down = std::max(1, static_cast<int>(std::lround(drawn->height() * scale)));
    const gl::Rect place{i * cell + (cell - across) / 2, (height - down) / 2, across, down};
    pass.cover(place, gl::Blend::None, std::array{picture::Sampled{drawn}}, [&] {
      program.use();
      glUniform4fv(0, 1, glm::value_ptr(glm::vec4(place.x, place.y, across, down)));
    });
  }
  return *row_;
}

}  // namespace afield::show
