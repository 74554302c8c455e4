#include "show/canvas.h"

#include <fmt/core.h>

#include <algorithm>

#include "gl/context.h"
#include "params/feeds.h"
#include "picture/pool.h"
#include "picture/sampling.h"
#include "show/pin.h"

namespace afield::show {

using picture::TexturePtr;

namespace {

/// Its camera is the one that `_eye` and its kin give.
const Canvas* latestCanvas = nullptr;

params::Viewpoint latestViewpoint() {
  if (latestCanvas == nullptr) return {};
  const scene::Camera& camera = latestCanvas->camera;
  const auto pointOf = [&](scene::Camera::Part part) {
    const glm::dvec3& point = camera.get(part);
    return std::array{point.x, point.y, point.z};
  };
  using enum scene::Camera::Part;
  return {pointOf(Position), pointOf(Target), pointOf(Up), camera.get(scene::Camera::Fov)};
}

}  // namespace

class Canvas::Whole final : public picture::Picture {
 public:
  Whole(Canvas& canvas, std::string layer)
      : canvas_(canvas.weak_from_this()), layer_(std::move(layer)) {}

  std::optional<picture::Size> size() override {
    if (!layer_.empty()) return {};
    return picture::Size{canvas().width_, canvas().height_};
  }
  bool premultiplied() override { return true; }
  TexturePtr texture(picture::Size /*frame*/) override { return canvas().wholeTexture(layer_); }

 private:
  Canvas& canvas() const {
    if (canvas_.expired()) throw Error("the canvas that this picture was of has gone");
    return static_cast<Canvas&>(*canvas_.lock());
  }

  std::weak_ptr<Node> canvas_;  ///< which may itself hold this
  std::string layer_;
};

Canvas::Canvas(int width, int height)
    : Scene(std::make_shared<gl::Texture>(1, 1, gl::Format::named("rgba8"))),
      boxes(*this, [this] { return wholeView(); }),
      mixer(*this, boxes),
      format_(&texture()->format()) {
  setSize(width, height);
  latestCanvas = this;
  params::clock().viewpoint = latestViewpoint;
}

Canvas::~Canvas() {
  if (latestCanvas == this) latestCanvas = nullptr;
}

void Canvas::checkFollower(int width, int height, const gl::Format& format) const {
  try {
    gl::Texture::checkSize(width, height, format);
  } catch (const ArgumentError& error) {
    throw ArgumentError(fmt::format(
        "a texture at the canvas's size cannot be tiled, and {}. Give it a size of its own, or "
        "draw canvas.region into makeTexture(\"region\") from canvas.onDraw",
        error.message()));
  }
}

void Canvas::setSize(int width, int height) {
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide) {
    throw ArgumentError(
        fmt::format("a canvas cannot be {}x{}: a side is from 1 to {}", width, height, kMaxSide));
  }
  for (const auto& follower : followers_) {
    const auto texture = follower.lock();
    if (texture && texture->followsCanvas && !texture->followsRegion)
      checkFollower(width, height, texture->format());
  }
  width_ = width;
  height_ = height;
  params::clock().size = {1.0 * width, 1.0 * height};
  setRegion({});
}

void Canvas::setRegion(std::optional<gl::Rect> region) {
  const auto [x, y, width, height] = region.value_or(gl::Rect{0, 0, width_, height_});
  if (x < 0 || y < 0 || width < 1 || height < 1 || width > width_ - x || height > height_ - y) {
    throw ArgumentError(
        fmt::format("a region of {}x{} at ({}, {}) does not lie in a canvas of {}x{}", width,
                    height, x, y, width_, height_));
  }
  region_ = {x, y, width, height};
  fitFollowers();
}

void Canvas::fitFollowers(bool drawing) {
  // A whole that is this large will be drawn in regions, and should not be allocated meanwhile.
  constexpr int kLargestWhole = 8192;
  const bool awaitsRegion = !tiled() && std::max(width_, height_) > kLargestWhole && !drawing;
  for (const auto& follower : followers_) {
    const auto texture = follower.lock();
    if (!texture || !texture->followsCanvas) continue;
    if (!texture->followsRegion) {
      texture->stretch(width_, height_);
    } else if (!awaitsRegion) {
      texture->resize(region_.width, region_.height);
    }
  }
}

TexturePtr Canvas::makeFollower(const gl::Format& format, gl::Filter filter, gl::Wrap wrap,
                                bool ofRegion) {
  if (!ofRegion) checkFollower(width_, height_, format);
  auto texture = ofRegion ? std::make_shared<gl::Texture>(1, 1, format, filter, wrap)
                          : std::make_shared<gl::Texture>(width_, height_, format, filter, wrap);
  texture->followsCanvas = true;
  texture->followsRegion = ofRegion;
  std::erase_if(followers_, [](const auto& follower) { return follower.expired(); });
  followers_.push_back(texture);
  fitFollowers();
  return texture;
}

void Canvas::fitTarget() {
  texture()->reallocate(region_.width, region_.height, *format_);
}

void Canvas::draw() {
  scene::Painter::checkIdle();
  if (tiled() && !clear.get()) throw Error("a canvas that does not clear cannot be tiled");
  if (tiled() && mixer.frozen()) throw Error("a frozen picture cannot be tiled");
  const picture::Evaluation evaluation;
  // Every tile of a frame must see the same frame buffers, and the same last frame.
  const bool newFrame = frame_.advance() || !tiled();
  if (newFrame) keepLastFrame();
  ++draws_;
  if (newFrame) drawEarlierScenes();
  fitTarget();

  struct Drawing {
    Canvas& canvas;
    ~Drawing() {
      canvas.mixing_ = false;
      picture::sampling().wasted = false;
      canvas.boxes.endDraw();
    }
  } const drawing{*this};
  mixing_ = true;
  const bool watched = boxes.beginDraw() || isWatched();
  picture::sampling().wasted = picture::sampling().unseen && !watched && clear.get();
  if (watched && tiled()) return drawTileOfWhole();
  const scene::View view = viewOf(width_, height_, region_);
  mixer.draw(texture(), view, premultipliedClear(), watched);
  thumbnails.glance(*texture(), view);
  if (!tiled()) thumbnails.glances.clear();
}

void Canvas::keepLastFrame() {
  last_ = nullptr;
  if (!pictures_[""].expired()) {
    const TexturePtr before = draws_ == 0 ? nullptr : mixer.result();
    last_ = picture::takeTextureLike(before ? *before : *texture());
    before ? last_->copyFrom(*before) : last_->clear();
  }
  whole_ = nullptr;
  picture::agePool();
}

bool Canvas::isWatched() {
  return std::ranges::any_of(pictures_, [](const auto& entry) { return !entry.second.expired(); });
}

void Canvas::drawTileOfWhole() {
  // A box may read any part of what is below it, so all of the frame is drawn for its first tile.
  const auto refuse = [](const std::string& why) {
    return Error(
        "a sheet that uses _previous, _below or the picture of a box, a layer or the canvas is "
        "drawn whole before it is cut into tiles, and " +
        why);
  };
  if (!whole_) {
    for (const auto& follower : followers_) {
      if (const auto texture = follower.lock(); texture && texture->followsRegion)
        throw refuse("makeTexture(\"region\") holds only one tile");
    }
    try {
      gl::Texture::checkSize(width_, height_, picture::workingFormat());
    } catch (const ArgumentError& error) {
      throw refuse(error.message());
    }
    whole_ = picture::takeTextureLike(*texture(), picture::Size{width_, height_});
    mixer.draw(whole_, wholeView(), premultipliedClear(), true);
    thumbnails.glance(*whole_, wholeView());
  }
  picture::Pass(*texture(), {width_, height_, region_})
      .place(*mixer.result(), picture::Placing::over(*whole_, gl::Blend::None));
}

const TexturePtr& Canvas::result() {
  if (!mixer.result()) fitTarget();
  return mixer.result() && !whole_ ? mixer.result() : texture();
}

picture::PicturePtr Canvas::asPicture(const std::string& layer) {
  picture::PicturePtr picture = pictures_[layer].lock();
  if (!picture) pictures_[layer] = picture = std::make_shared<Whole>(*this, layer);
  return picture;
}

TexturePtr Canvas::wholeTexture(const std::string& layer) {
  if (layer.empty() && mixing_ && last_) {
    params::clock().consulted = true;  // the next frame will differ, by itself
    return last_;
  }
  if (tiled() && !whole_) throw Error("a sheet that reads or saves the canvas cannot be tiled");
  if (layer.empty()) return whole_ ? mixer.result() : result();
  if (draws_ == 0) fitTarget();
  TexturePtr alone = mixer.layer(layer, whole_ ? *whole_ : *texture(), wholeView());
  if (!alone) throw Error(fmt::format("there is no layer called {}", layer));
  return alone;
}

gl::Texture& Canvas::preview(int width, int height, const std::string& layer) {
  TexturePtr source = result();
  if (source->whole() == gl::Rect{0, 0, region_.width, region_.height}) {
    TexturePtr alone = mixer.layer(layer, *texture(), viewOf(width_, height_, region_));
    if (alone) source = std::move(alone);
  }
  const double scale =
      std::min({1.0, 1.0 * width / source->width(), 1.0 * height / source->height()});
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  if (!preview_) preview_ = std::make_shared<gl::Texture>(1, 1, gl::Format::named("rgba8"));
  preview_->resize(scaled(source->width()), scaled(source->height()));
  picture::Pass pass(*preview_);
  drawPinned(pass, *source, Pin{}, gl::Blend::None);
  return *preview_;
}

}  // namespace afield::show
