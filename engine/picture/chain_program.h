// The GLSL of one fused pass, and the program that is built from it. The text holds none of a
// chain's numbers, so chains of one shape share a program.
#pragma once

#include <string>

#include "gl/shader_warmup.h"
#include "picture/word.h"

namespace afield::picture {

/// It must define `vec4 _afChain(vec2 uv)`, which shaders/pass/chain.frag calls.
class ChainText {
 public:
  /// Puts a word's file before all other text, once.
  void addWord(const WordPtr& word);
  void add(std::string_view text) { body_ += text; }
  /// Puts an expression's function here, with its own lines for errors.
  void addExpression(const WordPtr& word);

  /// The same for two texts that compile alike.
  std::string key() const;
  Expanded expanded() const;

  int numbers = 0;  ///< how many vec4s `_afN` has
  int textures = 0;

 private:
  std::vector<WordPtr> words_;
  std::string body_;
  std::vector<std::pair<size_t, WordPtr>> expressions_;  ///< with where each goes in the body
};

class ChainProgram {
 public:
  /// The locations of its uniforms, as shaders/pass/chain.frag has them.
  enum Uniform : uint8_t { Place, Gain, Finish, Numbers };

  /// Starts a build, unless this text was built lately. `likely` gives the state in which it will
  /// probably be drawn, so that a driver which compiles at the first draw can do that beforehand.
  static std::shared_ptr<ChainProgram> of(const ChainText& text,
                                          const std::function<gl::DrawState()>& likely = nullptr);
  /// How many builds have been started.
  static uint64_t buildCount();

  ChainProgram(const ChainText& text, const gl::Program::Warmup& warmup);

  const builds::JobPtr& job() const { return job_; }
  /// Throws BuildError; or, unless it may `wait`, builds::Pending while builds are deferred.
  const gl::Program& get(bool wait);

 private:
  std::vector<gl::Stage> stages_;
  builds::JobPtr job_;
  std::shared_ptr<gl::Program> program_;
  bool failed_ = false;
};

}  // namespace afield::picture
