#include "show/thumbnails.h"

#include <algorithm>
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
  std::vector<std::string> found;
  for (const std::string& layer : layers) {
    if (mixer_.shows(layer)) continue;
    const Record& record = records_[layer];
    const double cost = record.cost();
    const double interval =
        std::max(1 / kMostASecond, cost * static_cast<double>(resting) / kShare);
    const bool waited = std::chrono::duration<double>(now - record.at).count() >= interval;
    // An edit is shown at once if the frame has room for it, and otherwise in its turn.
    const bool fits = cost <= spare;
    if (record.edited ? fits || waited : fits && waited) {
      found.push_back(layer);
      spare -= cost;
    }
  }
  return found;
}

void Thumbnails::glance(const gl::Texture& base, const scene::View& view) {
  for (const std::string& layer : glances) {
    gl::finish();
    Record& record = records_[layer];
    record.edited = false;
    record.at = Clock::now();
    mixer_.layer(layer, base, view);
    gl::finish();
    const std::chrono::duration<double> took = Clock::now() - record.at;
    record.seconds = {took.count() + std::exchange(record.stepping, 0), record.seconds[0]};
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
