// Makes the audience's picture out of the scene's: layers over it, then the master layer's boxes,
// then freeze, then the level.
#pragma once

#include <string>
#include <vector>

#include "show/box_pictures.h"

namespace afield::show {

struct Layer {
  std::string name;
  float opacity = 1;
  gl::Blend blend = gl::Blend::Alpha;
};

/// One of the mixes that a crossfade passes between. Fading the layers' own opacities would dim the
/// picture halfway, and a weighted mean of whole mixes does not.
struct Mix {
  float weight = 1;
  std::vector<float> opacities;  ///< one for each layer
};

class Mixer {
 public:
  /// Its boxes draw last, straight onto the mix.
  static constexpr std::string_view kMaster = "_master";

  Mixer(scene::Node& root, BoxPictures& boxes) : root_(root), boxes_(boxes) {}

  /// Bottom first. A box whose layer is not among them draws beneath them all.
  /// With two `mixes` or more the picture is their mean, and a layer's own opacity only says, by
  /// being 0, that none of them shows it. Throws ArgumentError for a mix that does not fit.
  void setLayers(std::vector<Layer> layers, std::vector<Mix> mixes = {});
  std::vector<Layer> layers() const;
  void setMaster(float level, bool frozen);
  float level() const { return level_; }
  bool frozen() const { return frozen_; }

  /// Draws the tree into `base` and the layers, and mixes them. `watched` says that some box's
  /// picture is in use.
  void draw(const picture::TexturePtr& base, const scene::View& view,
            std::optional<picture::Color> clear, bool watched);
  /// What the last draw() made. Null before the first.
  const picture::TexturePtr& result() const { return result_; }
  /// One layer alone, which is drawn now if the last draw() had no need of it. Null if unknown.
  picture::TexturePtr layer(const std::string& name, const gl::Texture& base,
                            const scene::View& view);
  /// A layer as it was last drawn, however long ago. Null if it never was.
  gl::Texture* lastDrawn(std::string_view name);
  /// Whether draw() has to draw it.
  bool shows(std::string_view name);

 private:
  struct Entry {
    Layer layer;
    picture::TexturePtr texture;
    bool drawn = false;
    bool drawing = false;
  };

  Entry* find(std::string_view name);
  bool isMaster(const std::string& layer) { return layer == kMaster && find(layer) == nullptr; }
  void drawLayer(Entry& entry, const gl::Texture& base, const scene::View& view);
  void stack(gl::Texture& target, gl::Texture& base, const Mix* mix);
  void mix(gl::Texture& base);

  scene::Node& root_;
  BoxPictures& boxes_;
  std::vector<Entry> layers_;
  std::vector<Mix> mixes_;
  float level_ = 1;
  bool frozen_ = false;
  bool clears_ = true;
  picture::TexturePtr mixed_;
  bool mixedIsCurrent_ = false;
  picture::TexturePtr levelled_;
  picture::TexturePtr result_;
};

}  // namespace afield::show
