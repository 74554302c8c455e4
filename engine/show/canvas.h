// The scene that the audience sees. It draws offscreen, whole or a region at a time.
#pragma once

#include "scene/scene.h"
#include "show/thumbnails.h"

namespace afield::show {

class Canvas : public scene::Scene {
 public:
  static constexpr int kMaxSide = 1 << 20;

  /// The size may pass the device's limit, if it is then drawn in regions.
  Canvas(int width, int height);
  ~Canvas() override;

  int width() const { return width_; }
  int height() const { return height_; }
  /// The textures that follow it are stretched to the new size.
  void setSize(int width, int height);

  /// The part being drawn, from the bottom left.
  gl::Rect region() const { return region_; }
  /// Without one, the whole picture.
  void setRegion(std::optional<gl::Rect> region);
  bool tiled() const { return region_ != gl::Rect{0, 0, width_, height_}; }
  void setFormat(const gl::Format& format) { format_ = &format; }

  /// A texture that stays at the size of the whole picture, or of the region.
  picture::TexturePtr makeFollower(const gl::Format& format, gl::Filter filter, gl::Wrap wrap,
                                   bool ofRegion);

  /// Call it before drawing into the textures that follow the region.
  void fitFollowers(bool drawing = false);

  /// Throws Error if what it is asked to draw in regions cannot be.
  void draw() override;
  /// The region as last drawn, with its layers and its level.
  const picture::TexturePtr& result();
  /// The result or one layer, opaque, at the largest size within the given one.
  gl::Texture& preview(int width, int height, const std::string& layer);

  /// The whole canvas as last drawn, or with a name, one layer in this frame. The canvas must be
  /// held by a shared_ptr.
  picture::PicturePtr asPicture(const std::string& layer = {});

  BoxPictures boxes;
  Mixer mixer;
  Thumbnails thumbnails{mixer};

 private:
  class Whole;

  /// Whether a picture from asPicture() is still held.
  bool isWatched();
  scene::View wholeView() const { return viewOf(width_, height_, {0, 0, width_, height_}); }
  void keepLastFrame();
  void drawTileOfWhole();
  picture::TexturePtr wholeTexture(const std::string& layer);
  void fitTarget();
  void checkFollower(int width, int height, const gl::Format& format) const;

  int width_ = 0;
  int height_ = 0;
  gl::Rect region_;
  const gl::Format* format_;
  std::vector<std::weak_ptr<gl::Texture>> followers_;
  picture::TexturePtr preview_;

  std::map<std::string, std::weak_ptr<picture::Picture>> pictures_;  ///< by layer
  picture::FrameStamp frame_{/*inScript=*/false};
  picture::TexturePtr last_;   ///< the frame before, for a canvas that is drawn into itself
  picture::TexturePtr whole_;  ///< what tiles are cut from, when they cannot be drawn apart
  bool mixing_ = false;
};

}  // namespace afield::show
