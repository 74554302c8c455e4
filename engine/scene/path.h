// Lines and curves, stroked and filled with smooth edges. Field calls it an FLine.
#pragma once

#include "paths/areas.h"
#include "paths/measure.h"
#include "scene/outline.h"
#include "scene/painter.h"

namespace afield::scene {

class PathView;

/// A colour, or a picture that is stretched over the line's bounds.
struct Paint {
  Color color{1, 1, 1, 1};
  PicturePtr picture;
};

/// All that decides which pixels a line covers, but for its points.
struct PathForm {
  bool stroked = true;
  bool filled = false;
  bool evenOdd = false;         ///< or else it is filled wherever its winding is not zero
  float thickness = 1;          ///< pixels
  std::optional<double> width;  ///< in the scene's units, in place of the thickness
  paths::Nib nib;
  std::vector<double> dash;  ///< in the scene's units
  double dashOffset = 0;

  /// Throws ArgumentError, and changes nothing, unless they are lengths with a sum above 0.
  void setDash(std::vector<double> lengths);
  bool operator==(const PathForm&) const = default;
};

class Path : public Node {
 public:
  Path();
  ~Path() override;

  /// Throws ArgumentError, and adds nothing, for a point that is not finite or a broken curve.
  void add(std::span<const PathPoint> points);
  /// Throws ArgumentError if so many more points would pass the limit.
  void checkRoomFor(size_t count) const;
  void clear();
  const std::vector<PathPoint>& points() const { return points_; }
  /// Where its last contour began. It must have points.
  glm::dvec3 contourStart() const { return points_[contourStart_].at; }
  /// Of its points, those that control curves among them.
  const paths::Bounds& hull() const { return hull_; }
  const paths::Measure& measure() const;

  /// Both give `into` the result, with this line's properties. `other` counts as lying where its
  /// own transform puts it. They throw as those of paths/areas.h do.
  void combine(const Path& other, paths::Combination how, Path& into) const;
  void offset(double distance, Path& into) const;

  void paint(Painter& painter) override;
  Path* asPath() override { return this; }
  /// The square from (0, 0) to (1, 1) as it draws it now, on transparent, with mipmaps.
  PicturePtr asPicture(picture::Size size);

  const Paint& fillPaint() const { return fill ? *fill : stroke; }
  /// Whether its stroke has only a colour and a thickness. Such a stroke is laid on again wherever
  /// it crosses itself, and any other covers each pixel once.
  bool buildsUp() const {
    return !form.width && form.nib.round() && form.dash.empty() && !stroke.picture;
  }

  PathForm form;
  Paint stroke;
  std::optional<Paint> fill;
  std::string pen;    ///< the group that a vector file puts it in
  std::string words;  ///< the text that it spells, for a vector file to keep

 private:
  struct Drawn;

  void replace(const Path& model, const paths::Contours& contours);
  void addFill(const PathView& view, const gl::Rect& region, const Color& color,
               PathBatch& batch) const;
  void addStroke(const PathView& view, const gl::Rect& region, bool hides, const Color& color,
                 PathBatch& batch) const;
  void paintAlone(Painter& painter, const PathView& view);

  std::vector<PathPoint> points_;
  size_t contourStart_ = 0;
  paths::Bounds hull_;
  mutable std::unique_ptr<paths::Measure> measure_;
  std::unique_ptr<Drawn> drawn_;
};

/// What a line that is drawn by itself keeps on the device, and what that was made for.
struct Path::Drawn {
  struct Key {
    glm::dmat4 toPixels;
    gl::Rect region;
    PathForm form;
    Blend blend;
    bool mayOverlap;  ///< whether the stroke can be laid on twice

    bool operator==(const Key&) const = default;
  };

  std::optional<Key> key;
  PathBatch fill{/*shared=*/false};
  PathBatch stroke{/*shared=*/false};
};

}  // namespace afield::scene
