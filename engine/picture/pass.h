// A pass draws programs, with their inputs, into one target. All drawing goes through it: the
// scene's meshes, shown pictures, effects, layers and outputs. It draws any region of the whole
// picture, and sends GL only what has changed. One pass may begin while another is open.
#pragma once

#include <glm/vec4.hpp>
#include <span>
#include <tuple>

#include "core/nan_watch.h"
#include "gl/blend.h"
#include "gl/framebuffer.h"
#include "gl/linked.h"
#include "picture/inputs.h"
#include "picture/nan_probe.h"

namespace afield::picture {

/// The whole picture, and the part of it that the target holds.
struct View {
  int width = 0;
  int height = 0;
  gl::Rect region;

  static View of(const gl::Texture& target) {
    return {target.width(), target.height(), target.whole()};
  }
};

/// How a picture is laid on the target.
struct Placing {
  glm::dvec4 place;                ///< x, y, width and height, in pixels of the whole picture
  std::optional<gl::Blend> blend;  ///< opaque without one
  glm::vec4 gain{1};
  bool finite = false;        ///< NaNs and infinities become 0
  std::optional<Size> frame;  ///< what a picture with no size is measured against, if not the place

  /// Over all of a target.
  static Placing over(const gl::Texture& target, std::optional<gl::Blend> blend) {
    return {{0, 0, target.width(), target.height()}, blend};
  }
  /// The place's, in whole pixels.
  Size size() const;
  /// Whether a picture's colours must be multiplied by alpha as it is laid.
  bool multiplies(bool premultiplied) const {
    return !premultiplied && blend && blend != gl::Blend::None;
  }
};

/// A texture on a unit.
struct Sampled {
  gl::Texture* texture = nullptr;
  GLuint sampler = 0;  ///< from gl::samplerFor(), in place of the texture's own filter and wrap
  bool rectangle = false;

  bool operator==(const Sampled&) const = default;
};

/// What becomes of the faces that a user's program draws.
struct Rasterizing {
  GLenum culled = GL_NONE;  ///< or GL_FRONT or GL_BACK
  bool writesDepth = true;
  bool clampsDepth = false;  ///< what is too near or too far is drawn all the same
  bool winsTies = false;     ///< in the test of depth

  bool operator==(const Rasterizing&) const = default;
};

class Pass {
 public:
  static constexpr int kUnits = gl::Texture::kUnits;

  /// The clear, if there is one, waits to see whether it is needed. A target of depths keeps
  /// them unless it is cleared. With several `samples` it must be cleared, and it gets their mean
  /// when the pass ends.
  Pass(gl::Texture& target, const View& view, std::optional<Color> clear = {}, int samples = 1);
  explicit Pass(gl::Texture& target) : Pass(target, View::of(target)) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass();

  static bool anyOpen();
  /// Whether an open pass draws only a part of its picture.
  static bool anyTiled();
  /// Whether an open pass draws into it.
  static bool anyDrawsInto(const gl::Texture& texture);

  const View& view() const { return view_; }
  gl::Texture& target() const { return target_; }
  /// Clears the target now, if that is still to do.
  void settle();
  /// Makes the target hold all that has been drawn so far.
  void resolve();
  /// A picture's pixels, at the size of the view if it has none.
  TexturePtr textureOf(Picture& picture);
  /// Says that something else has used GL since the last call.
  void forgetState();

  // A user's program, which takes its inputs by name: findTextures(), use(), then submit().

  Inputs& inputs();
  Rasterizing rasterizing;
  /// Both throw ArgumentError for an input that does not fit.
  void findTextures(gl::Linked& linked);
  void use(gl::Linked& linked, gl::Blend blend, bool depthTest);
  bool uses(const gl::Linked& linked) const { return active_ == &linked; }
  const Sampled& sampled(int unit) const { return sampled_.at(unit); }
  /// `draw` makes the draw calls. During a sweep for NaNs it may be called twice.
  template <class Draw>
  void submit(Author author, const Draw& draw) {
    const bool repeats = nan_watch::looking() && watchUsersProgram(author);
    draw();
    if (!repeats) return;
    beginRepeat(viewport_);
    setMarking(author.canMark);
    draw();
    setMarking(false);
    endRepeat();
  }

  // afield's own programs and those of effects, which have no attributes and no depth.

  /// Readies the target for premultiplied colours, in its own pixels. Call forgetState() after.
  void useFlat(gl::Blend blend);
  /// Draws the part of the target that `covered` gives. `useProgram` is called once the textures
  /// are on their units, to choose the program and set its uniforms.
  template <class UseProgram>
  void cover(gl::Rect covered, gl::Blend blend, std::span<const Sampled> textures,
             const UseProgram& useProgram) {
    beginCover(covered, blend, textures);
    useProgram();
    drawCover();
    endCover(textures);
  }
  /// The same for a program that holds the user's arithmetic, and so is watched for NaNs.
  /// `useProgram` is told whether the program is to mark them.
  template <class UseProgram>
  void cover(const Author& author, gl::Rect covered, gl::Blend blend,
             std::span<const Sampled> textures, const UseProgram& useProgram) {
    beginCover(covered, blend, textures);
    const bool repeats =
        nan_watch::looking() && samples_ == 1 && nan_probe::watch(author, target_, view_.region);
    useProgram(false);
    drawCover();
    if (repeats) {
      useProgram(author.canMark);
      beginRepeat(covered);
      drawCover();
      endRepeat();
    }
    endCover(textures);
  }
  /// The same over all of the target, by a compute program that writes to the image on unit 0.
  template <class UseProgram>
  void compute(const Author& author, const gl::Program& program, std::span<const Sampled> textures,
               const UseProgram& useProgram) {
    beginCover(target_.whole(), gl::Blend::None, textures);
    if (nan_watch::looking() && target_.format().isFloat())
      nan_probe::watch(author, target_, view_.region);
    useProgram();
    target_.bindImage(0, Access::Overwrite);
    program.dispatch(target_.width(), target_.height());
    endCover(textures);
  }
  /// The placing's rectangle in the target's own coordinates, and the pixels that it covers.
  std::pair<glm::vec4, gl::Rect> locate(const Placing& placing) const;
  void place(gl::Texture& texture, const Placing& placing);

 private:
  struct Level;

  static Level& levelAt(size_t depth);
  void bindTarget();
  void setBlend(gl::Blend blend, bool premultiplied, bool depthTest);
  void setRasterizing(const Rasterizing& wanted);
  void bindTextures(std::span<const Sampled> textures);
  void beginCover(gl::Rect covered, gl::Blend blend, std::span<const Sampled> textures);
  static void drawCover() { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }
  void endCover(std::span<const Sampled> textures);
  /// Notes in `author` whether the program in use can mark NaNs. Returns whether to repeat the
  /// draw.
  bool watchUsersProgram(Author& author);
  void setMarking(bool on);
  void beginRepeat(gl::Rect viewport);
  void endRepeat();
  /// The texture, or a copy if it is the target.
  gl::Texture* readable(gl::Texture* texture);

  Evaluation evaluation_;
  Pass* outer_;
  size_t depth_;
  Level& level_;
  Inputs::Scope scope_;
  gl::Texture& target_;
  View view_;
  gl::Rect viewport_;
  std::optional<Color> clear_;
  int samples_;
  bool depthCleared_;

  // GL's state, as far as it is known.
  bool bound_ = false;
  gl::Linked* active_ = nullptr;
  std::optional<std::tuple<gl::Blend, bool, bool>> state_;
  std::array<Sampled, kUnits> sampled_{};
};

}  // namespace afield::picture
