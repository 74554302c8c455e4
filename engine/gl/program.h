// A linked GLSL program, and the way to build one off the frame loop.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/builds.h"
#include "core/source.h"
#include "gl/handle.h"

namespace afield {
class LiveNumbers;
}

namespace afield::gl {

struct Stage {
  GLenum type;  ///< such as GL_FRAGMENT_SHADER
  Expanded source;
};

class Program {
 public:
  /// An active uniform outside any block, or an active vertex attribute.
  struct Variable {
    std::string name;  ///< an array's has no "[0]"
    GLenum type;
    int count;  ///< of an array's elements
    GLint location;
    bool isArray;
    std::vector<double> initial;  ///< a uniform's value as linked: 16 numbers for each element
  };
  /// Attributes' names, and the locations to give them.
  using Locations = std::vector<std::pair<std::string, int>>;

  /// Runs on the builder's thread once the program is linked.
  using Warmup = std::function<void(const Program&)>;

  /// Starts a build in the background. Equal text gives the same program to all who ask, so each
  /// must set every uniform that it relies on. So may text that differs only in its numbers, until
  /// some use() changes to a program of its own: see core/live_numbers.h.
  static builds::JobPtr start(const std::vector<Stage>& stages, const Locations& locations = {},
                              const Warmup& warmup = nullptr);
  /// The job's program. Throws BuildError, on the user's line in `stages`. Unless `wait` is set it
  /// throws builds::Pending while builds are deferred.
  static std::shared_ptr<Program> finish(const builds::JobPtr& job,
                                         const std::vector<Stage>& stages, bool wait = false);

  /// One of afield's own programs, built on first use and kept. Each file lies in shaders/, and its
  /// ending gives its stage. `defines` goes after the #version.
  static const Program& shipped(std::initializer_list<const char*> files,
                                std::string_view defines = {});

  /// The one that holds the GL object, which is another if this one began with live numbers.
  const Program& running() const { return running_ ? *running_ : *this; }
  GLuint name() const { return running().handle_.get(); }
  /// Their locations hold for as long as running() is the same.
  const std::vector<Variable>& uniforms() const { return uniforms_; }
  const std::vector<Variable>& attributes() const { return attributes_; }
  /// A uniform's present location, or -1.
  GLint location(std::string_view uniform) const;

  void use() const { live_ ? useLive() : glUseProgram(name()); }
  /// Runs a compute program over at least this many items, and orders its writes before all else.
  void dispatch(int width, int height = 1) const;

  /// Whoever set the uniforms last, for those who skip what they have already set.
  mutable uint64_t lastUser = 0;

 private:
  using Texts = std::vector<std::pair<GLenum, std::string>>;

  Program(const Texts& texts, const Locations& locations);
  Program(std::shared_ptr<const Program> shared, std::shared_ptr<LiveNumbers> live);

  void useLive() const;

  mutable std::shared_ptr<const Program> running_;
  mutable std::shared_ptr<LiveNumbers> live_;
  Handle<Kind::Program> handle_;
  std::vector<Variable> uniforms_;
  std::vector<Variable> attributes_;
  std::array<GLint, 3> group_{1, 1, 1};
};

}  // namespace afield::gl
