// A program as one shader uses it: where its uniforms are, and what each was last set to.
#pragma once

#include "gl/program.h"
#include "gl/uniform.h"

namespace afield::gl {

/// Gives a sampler or an image, or each of an array's, the units from `first` on. The program is in
/// use. A location of -1 is ignored, and so are elements that the program has dropped.
void setUnits(GLint location, int first, int count);

class Linked {
 public:
  /// An active uniform.
  struct Slot {
    NameId id;
    const UniformType* type;
    bool isArray;
    int count;
    GLint location;
    Uniform initial;
    const Uniform* controlled = nullptr;  ///< its parameter's value
    int unit = 0;                         ///< a sampler's first, which no other has
    uint64_t uploaded = 0;                ///< the stamp of what the program holds

    bool isSampler() const { return type->element == UniformType::Element::Sampler; }
    /// What it takes when no node sets it.
    const Uniform& otherwise() const { return controlled != nullptr ? *controlled : initial; }
    /// Both throw ArgumentError unless the value fits. The second needs the program to be in use.
    void check(const Uniform& value) const;
    void upload(const Uniform& value);
  };

  /// An active sampler that is neither a sampler2D nor a sampler2DRect. Each has units of its own,
  /// after those of the slots, since GL draws nothing if two kinds share one.
  struct OtherSampler {
    const Program::Variable* variable;
    int unit = 0;
  };

  explicit Linked(std::shared_ptr<Program> program);

  std::vector<Slot>& slots() { return slots_; }
  /// The index of a uniform's slot, or -1.
  int indexOf(NameId id) const { return id < indices_.size() ? indices_[id] : -1; }
  bool hasSamplers() const { return hasSamplers_; }
  const std::vector<OtherSampler>& otherSamplers() const { return otherSamplers_; }
  const Program& program() const { return *program_; }

  void use();

 private:
  std::shared_ptr<Program> program_;
  const Program* located_;  ///< the running() one that the slots' locations are in
  uint64_t user_;
  std::vector<Slot> slots_;
  std::vector<OtherSampler> otherSamplers_;
  std::vector<int> indices_;
  bool hasSamplers_ = false;
};

}  // namespace afield::gl
