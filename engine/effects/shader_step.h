// A pass that draws a fragment shader over its target.
#pragma once

#include "effects/counters.h"
#include "effects/graph.h"
#include "gl/linked.h"
#include "gl/program.h"
#include "gl/reshaped.h"

namespace afield::effects {

/// A program that is being built. Several passes can share it.
class Shaders {
 public:
  /// Each stage's sources are joined in order. Throws Error for one that is missing.
  Shaders(const std::vector<Source>& vertex, const std::vector<Source>& fragment);

  std::vector<builds::JobPtr> jobs() const;
  std::vector<std::string> files() const;
  std::shared_ptr<gl::Program> program(bool wait) const;
  /// The same as a compute program. Null unless the card draws slowly, and it can be one.
  std::shared_ptr<gl::Program> computeProgram(bool wait) const;
  const Expanded& fragment() const { return stages_[1].source; }
  /// Whether it is sure to write every pixel.
  bool covers() const { return covers_; }

 private:
  std::vector<gl::Stage> stages_;
  builds::JobPtr job_;
  bool covers_;
  std::vector<gl::Stage> compute_;
  builds::JobPtr computeJob_;
};

/// How a sampler reads one of the graph's images.
struct Channel {
  std::string sampler;
  std::string image;
  gl::Filter filter = gl::Filter::Linear;
  gl::Wrap wrap = gl::Wrap::Clamp;
  bool flip = false;
  bool lastFrame = false;  ///< it does not see what an earlier pass of this frame drew
};

class ShaderStep : public Step {
 public:
  /// A uniform takes the graph's value of its own name, or of the name that `renamed` gives it.
  ShaderStep(std::shared_ptr<Shaders> shaders, std::string target, std::vector<Channel> channels,
             std::map<std::string, std::string> renamed = {},
             std::optional<Counters> counters = {});

  /// `shaders` are the same, but with the pass's number in place of the uniform `index`. They run
  /// whenever that uniform would hold that number.
  void specialise(std::shared_ptr<Shaders> shaders, std::string index);

  std::vector<builds::JobPtr> jobs() const override;
  std::vector<std::string> files() const override { return shaders_->files(); }
  void finish(Graph& graph, bool wait) override;
  void run(Graph& graph) override;
  bool reads(const std::string& uniform) const override;

 private:
  struct Unit {
    Channel channel;
    GLenum sampler = GL_SAMPLER_2D;
    TexturePtr own;         ///< a flipped, mipmapped or stacked copy
    uint64_t copied = 0;    ///< the version of the image that it was made from
    gl::Reshaped reshaped;  ///< for a sampler of another kind
  };

  static gl::Texture& prepared(Unit& unit, Graph& graph);
  static void reshape(Unit& unit, Graph& graph);
  void link(bool wait);
  void draw(Graph& graph);
  void setUniforms(const Values& values);

  std::shared_ptr<Shaders> shaders_;
  std::string target_;
  std::vector<Channel> channels_;
  std::map<std::string, std::string> renamed_;
  std::optional<Counters> counters_;
  std::optional<gl::Linked> linked_;
  bool computes_ = false;  ///< whether that is a compute program
  std::vector<Unit> units_;
  std::unique_ptr<ShaderStep> special_;
  std::string index_;
};

}  // namespace afield::effects
