// Walks the tree, and draws its nodes in one pass.
#pragma once

#include <functional>
#include <glm/mat4x4.hpp>
#include <optional>
#include <span>

#include "picture/pass.h"
#include "scene/node.h"
#include "scene/path_batch.h"

namespace afield::scene {

/// What is drawn, and how the camera sees it.
struct View : picture::View {
  glm::mat4 projection{1};
  glm::mat4 camera{1};
};

class Painter {
 public:
  /// Asked before each of the root's own children. It may draw in the child's place.
  using Wanted = std::function<bool(const Attachment&, picture::Pass&)>;

  using Submit = std::function<void()>;
  /// How a mesh is drawn, in place of what it would inherit.
  struct Dress {
    Shader* shader;
    Linked* variant;
    Blend blend;
    Submit submit;  ///< in place of its own draw call, if there is one
  };

  Painter(gl::Texture& target, const View& view, std::optional<Color> clear, int samples = 1);
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter();

  /// Throws Error during a pass, when the tree must not change.
  static void checkIdle();

  /// Draws the tree. Of the root's own children, it draws those that `wanted` takes. A child that
  /// fails is reported on its box, and the rest go on.
  void draw(Node& root, const Wanted& wanted = nullptr);
  /// Draws one mesh with one shader, whatever else is attached to either. Throws Error.
  /// `values` hide the shader's own.
  void draw(Shader& shader, Node& mesh, std::span<const Node::Binding> values);
  /// For a caller that has walked the tree itself, to draw in an order of its own. It draws the
  /// node at the end of the links: alone if it is dressed, or else with all below it. A failure is
  /// reported on the box that attached it.
  void draw(Node& root, std::span<const Attachment* const> links, const Dress* dress);

  // For Node::paint().
  /// Warns that a material is ignored, unless the mesh is dressed.
  void checkDressed() const;
  picture::Pass& pass() { return pass_; }
  Blend blend() const { return style_.blend; }
  /// Readies the shader and the target for a draw call. `flat` ignores the camera and depth.
  void prepare(bool flat, float pointSize, Linked* variant = nullptr);
  /// After prepare(). `draw` makes the draw calls, for this many vertices in all.
  template <class Draw>
  void submit(size_t vertices, const Draw& draw) {
    if (style_.submit != nullptr) return (*style_.submit)();
    pass_.submit(authorOf(vertices), draw);
  }
  /// From the node's coordinates to the whole picture's clip space.
  glm::dmat4 toClip() const;
  /// Lines wait here until something else is to be drawn.
  PathBatch& lines() { return given_.lines; }

 private:
  /// What a node hands down.
  struct Style {
    Shader* shader = nullptr;
    Blend blend = Blend::Alpha;
    bool depthTest = true;
    const glm::mat4* model = nullptr;
    uint64_t modelStamp = 0;
    const Attachment* link = nullptr;  ///< by which the node was reached
    Linked* variant = nullptr;         ///< of a dress
    const Submit* submit = nullptr;    ///< likewise
  };
  /// A run of children that can be drawn from one table, or else must be drawn one by one.
  struct Batch {
    size_t length = 0;
    uint64_t own = 0;
    float pointSize = 1;
    Linked* linked = nullptr;
  };
  /// The uniforms that it sets for every shader. They are kept, so that a frame allocates nothing.
  struct Given {
    gl::NamedUniform projection{"_projMatrix"};
    gl::NamedUniform view{"_viewMatrix"};
    gl::NamedUniform model{"_modelMatrix"};
    gl::NamedUniform pointSize{"_afPointSize"};
    PathBatch lines{/*shared=*/true};
  };
  class Scope;

  static Given& nextGiven();
  void visit(Node& node, const Attachment* link, const Wanted* wanted);
  void visitChild(const Attachment& child, const Wanted* wanted);
  void follow(Node& node, std::span<const Attachment* const> links, const Dress* dress);
  void report(const Error& error, const Attachment& link);
  Shader& shader() const;
  picture::Author authorOf(size_t vertices) const;
  Batch findBatch(std::span<const Attachment* const> children);
  /// Returns whether it drew them.
  bool drawBatch(std::span<const Attachment* const> children, const Batch& batch);
  void noteState(Shader& shader, Linked& linked, bool depthTest) const;
  void setMatrices(const Shader& shader, bool flat);

  picture::Pass pass_;
  Given& given_;
  View view_;
  Node* root_ = nullptr;  ///< of the tree that is being drawn, if one is
  Style style_;
  int depth_ = 0;  ///< in the tree
  uint64_t models_ = 0;
  std::optional<std::tuple<bool, uint64_t, bool, bool>> matrices_;  ///< what they were last set for
};

}  // namespace afield::scene
