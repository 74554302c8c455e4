// A node whose program draws the meshes below it. It follows its files as they are saved.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/declarations.h"
#include "core/reload.h"
#include "gl/glsl.h"
#include "gl/shader_warmup.h"
#include "params/control.h"
#include "scene/node.h"
#include "scene/table.h"

namespace afield::scene {

struct ShaderSources {
  std::optional<Source> vertex;
  std::optional<Source> geometry;
  std::optional<Source> fragment;
  bool filesMayBeMissing = false;  ///< as a box's are, until they are written
};

/// Where and how a shader was last drawn, so that the probe can draw it again off air.
struct LastDraw {
  /// A value for that pass alone. A picture may hold the shader, so only a texture is kept alive.
  struct Value {
    NameId id = 0;
    Uniform numbers;
    picture::TexturePtr texture;
    std::optional<std::weak_ptr<picture::Picture>> picture;
  };

  picture::Size size;  ///< of the whole picture, or zeros if it has not been drawn
  glm::mat4 projection{1};
  glm::mat4 camera{1};
  std::weak_ptr<Node> root;  ///< of the tree that held its meshes
  bool wasPass = false;      ///< over a whole texture, with `values` and no tree
  std::vector<Value> values;
};

class Shader final : public Node, public Reloadable {
 public:
  /// `name` goes into its parameters' addresses. Throws BuildError, or builds::Pending.
  explicit Shader(ShaderSources sources, std::string name = {});

  /// Starts the build that the constructor will ask for. Any error waits until then.
  static void prefetch(const ShaderSources& sources);
  /// Draws the meshes that have no shader above them.
  static Shader& fallback();

  Shader* asShader() override { return this; }
  void setUniform(NameId id, const Uniform& value) override;
  /// For a uniform that is a parameter with named choices.
  void choose(NameId id, const std::string& choice);
  /// Throws ArgumentError if the value does not fit. Warns, once, of a name never declared.
  void check(NameId id, const Uniform& value, bool onMesh = false);
  bool declares(NameId id) const { return id < declared_.size() && declared_[id].known; }
  /// Whether it declares the name, or the struct of which that is a member.
  bool knows(NameId id) const;
  /// The warning for a name that it does not know.
  std::string complaintAbout(NameId id, bool onMesh) const;
  /// Whether it is declared as one sampler, and not as an array of them.
  bool isSampler(NameId id) const;
  const params::Control* control(NameId id) const;
  std::vector<const params::Control*> controls() const;
  /// Each declared uniform's type, by name.
  std::map<std::string, std::string> types() const;
  /// In the order declared: those that an annotation names, or else the others.
  std::vector<std::string> samplers(bool named) const;

  /// For a shader that is a box by itself: warns, once, of each uniform that it uses and that
  /// nothing has given a value.
  void warnOfUnfed(const std::string& box);

  /// Takes the parameters' values as they are now.
  void readControls();
  const Expanded& fragment() const { return text_.fragment; }
  const gl::ShaderText& text() const { return text_; }
  /// Makes a program that was built from a variant of its text read its parameters, until the next
  /// rebuild.
  void connectControls(Linked& linked) const;
  Linked& linked() { return *linked_; }
  /// The variant that reads these of linked()'s slots, a bit for each, from a table. It is null
  /// while it builds, and for a shader that cannot be made to.
  Linked* tabled(uint64_t own);
  /// The variant whose stages begin with these #defines. Each is started once, for the state in
  /// which it will be drawn. The last throws BuildError, or unless it waits, builds::Pending.
  bool hasVariant(const std::string& defines) const { return defined_.contains(defines); }
  void startVariant(const std::string& defines, const gl::DrawState& state);
  Linked& variant(const std::string& defines, bool wait);
  gl::DrawState& drawState() { return *drawState_; }
  bool usesFixedMatrices() const { return usesFixedMatrices_; }
  bool usesModelMatrix() const { return usesModelMatrix_; }
  /// Grows with each rebuild.
  uint64_t builds() const { return builds_; }

  /// Kept for shader_samples.h.
  std::shared_ptr<void> samples;
  LastDraw lastDraw;

 private:
  struct Declared {
    bool known = false;
    bool warned = false;
    const UniformType* type = nullptr;
    bool isArray = false;
  };
  struct Controlled {
    params::Control control;
    Uniform value;
    Uniform assigned;  ///< what code last gave, for when the annotation is deleted
  };
  struct Variant {
    builds::JobPtr job;
    std::vector<gl::Stage> stages;
    std::optional<Linked> linked;
    gl::DrawState state;
  };

  static Variant variantOf(const gl::ShaderText& text, const std::string& defines,
                           const gl::DrawState& state, bool live);
  builds::JobPtr beginRebuild() override;
  void finishRebuild(const builds::JobPtr& job) override;
  std::map<NameId, Controlled> makeControls(const std::vector<Declaration>& declarations) const;
  void reflect();
  Declared& declared(NameId id);

  ShaderSources sources_;
  std::string name_;
  std::shared_ptr<gl::DrawState> drawState_;
  gl::ShaderText nextText_;  ///< these two are of the build under way
  std::vector<gl::Stage> nextStages_;
  gl::ShaderText text_;
  std::optional<Linked> linked_;
  std::map<uint64_t, Variant> variants_;
  std::map<std::string, Variant> defined_;
  std::map<std::string, Variant> nextDefined_;
  std::vector<Declaration> declarations_;
  std::vector<Declared> declared_;  ///< by NameId
  std::map<NameId, Controlled> controls_;

  uint64_t builds_ = 0;
  bool checkedForUnfed_ = false;
  bool usesFixedMatrices_ = false;
  bool usesModelMatrix_ = false;
};

}  // namespace afield::scene
