#include "gl/linked.h"

#include <numeric>

namespace afield::gl {
namespace {

constexpr int kMostUnits = 256;

uint64_t programUsers = 0;

/// The uniform's value as linked, without the padding between its elements.
Uniform initialValue(const Program::Variable& variable, const UniformType& type) {
  std::vector<double> numbers;
  for (auto from = variable.initial.begin(); from != variable.initial.end(); from += 16) {
    numbers.insert(numbers.end(), from, from + type.size());
  }
  Uniform initial;
  initial.set(numbers);
  return initial;
}

bool isSamplerCode(GLenum type) {
  const auto within = [&](GLenum first, GLenum last) { return type >= first && type <= last; };
  return within(GL_SAMPLER_1D, GL_SAMPLER_2D_RECT_SHADOW) ||
         within(GL_SAMPLER_1D_ARRAY, GL_SAMPLER_CUBE_SHADOW) ||
         within(GL_INT_SAMPLER_1D, GL_UNSIGNED_INT_SAMPLER_BUFFER) ||
         within(GL_SAMPLER_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY) ||
         within(GL_SAMPLER_2D_MULTISAMPLE, GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY);
}

}  // namespace

void setUnits(GLint location, int first, int count) {
  std::array<GLint, kMostUnits> units{};
  std::iota(units.begin(), units.end(), first);
  glUniform1iv(location, std::min(count, kMostUnits), units.data());
}

Linked::Linked(std::shared_ptr<Program> program)
    : program_(std::move(program)), located_(&program_->running()), user_(++programUsers) {
  int units = 0;
  for (const Program::Variable& variable : program_->uniforms()) {
    const UniformType* type = UniformType::withCode(variable.type);
    if (type == nullptr && isSamplerCode(variable.type)) otherSamplers_.push_back({&variable});
    if (type == nullptr) continue;
    const NameId id = nameId(variable.name);
    if (id >= indices_.size()) indices_.resize(id + 1, -1);
    indices_[id] = static_cast<int>(slots_.size());
    Slot& slot = slots_.emplace_back(Slot{id, type, variable.isArray, variable.count,
                                          variable.location, initialValue(variable, *type)});
    if (slot.isSampler()) slot.unit = std::exchange(units, units + slot.count);
  }
  hasSamplers_ = units > 0;
  for (OtherSampler& other : otherSamplers_)
    other.unit = std::exchange(units, units + other.variable->count);
}

void Linked::Slot::check(const Uniform& value) const {
  if (!type->fits(value, isArray)) throw ArgumentError(type->complaint(value, isArray, nameOf(id)));
}

void Linked::Slot::upload(const Uniform& value) {
  check(value);
  // The elements that a short value leaves out must not keep another mesh's.
  if (value.numbers.size() < initial.numbers.size()) type->upload(location, initial);
  type->upload(location, value);
  uploaded = value.stamp;
}

void Linked::use() {
  program_->use();
  const Program& running = program_->running();
  if (std::exchange(located_, &running) != &running) {
    for (Slot& slot : slots_) slot.location = running.location(nameOf(slot.id));
  }
  if (std::exchange(running.lastUser, user_) == user_) return;
  for (Slot& slot : slots_) {
    slot.uploaded = 0;
    if (slot.isSampler()) setUnits(slot.location, slot.unit, slot.count);
  }
  for (const auto& [variable, unit] : otherSamplers_)
    setUnits(running.location(variable->name), unit, variable->count);
}

}  // namespace afield::gl
