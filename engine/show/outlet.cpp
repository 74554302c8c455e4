#include "show/outlet.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

#include "core/choice.h"
#include "gl/program.h"
#include "show/pin.h"

namespace afield::show {

Outlet::Coding Outlet::codingNamed(std::string_view name) {
  constexpr std::array kNames = {"nv12", "rgbx", "rgba"};
  return choose<Coding>(kNames, name, "an output's coding");
}

Outlet::Outlet(Coding coding, picture::Size size, std::array<double, 4> part)
    : coding_(coding), size_(size), part_(part) {
  for (const int side : {size.width, size.height}) {
    if (side < 2 || side > kMaxSide || side % 2 != 0)
      throw ArgumentError(fmt::format("an output's sides are even, from 2 to {}", kMaxSide));
  }
  const gl::Format& format = gl::Format::named("rgba8");
  fitted_ = std::make_unique<gl::Texture>(size.width, size.height, format);
  if (coding == Coding::Nv12)
    packed_ = std::make_unique<gl::Texture>((size.width + 3) / 4, size.height * 3 / 2, format);
  // Now, since memory that the device can write into is slow to get.
  for (Slot& slot : slots_)
    slot.readback = std::make_unique<gl::Readback>(packed_ ? *packed_ : *fitted_, false);
}

size_t Outlet::bytes() const {
  return (packed_ ? packed_ : fitted_)->bytes();
}

gl::Texture& Outlet::fit(gl::Texture& picture) {
  const bool same = picture.whole() == fitted_->whole() && part_ == Pin{}.part;
  if (same && packed_) return picture;  // whose colours are over black as they stand
  const glm::dvec2 whole(size_.width, size_.height);
  const glm::dvec2 shown(picture.width() * part_[2], picture.height() * part_[3]);
  const double scale = std::min(whole.x / shown.x, whole.y / shown.y);
  const glm::dvec2 extent = glm::max(glm::round(shown * scale), 1.0);
  const gl::Program& program = gl::Program::shipped({"pass/cover.vert", "output/send.frag"},
                                                    same ? "#define SAME_SIZE" : "");
  const std::array source{picture::Sampled{&picture}};
  picture::Pass(*fitted_).cover(fitted_->whole(), gl::Blend::None, source, [&] {
    program.use();
    glUniform1i(2, static_cast<GLint>(coding_ == Coding::Rgba));
    if (same) return;
    glUniform4fv(0, 1, glm::value_ptr(glm::vec4(glm::floor((whole - extent) / 2.0), extent)));
    glUniform4fv(1, 1, glm::value_ptr(glm::vec4(glm::make_vec4(part_.data()))));
  });
  return *fitted_;
}

gl::Texture& Outlet::convert(gl::Texture& picture) {
  gl::Texture& frame = fit(picture);
  if (!packed_) return frame;
  picture::Pass pass(*packed_);
  const auto pack = [&](int bottom, int rows, const char* defines) {
    const gl::Program& program =
        gl::Program::shipped({"pass/cover.vert", "output/nv12.frag"}, defines);
    pass.cover({0, bottom, packed_->width(), rows}, gl::Blend::None,
               std::array{picture::Sampled{&frame}}, [&] { program.use(); });
  };
  pack(0, size_.height / 2, "#define CHROMA");
  pack(size_.height / 2, size_.height, "");
  return *packed_;
}

Outlet::Slot* Outlet::find(State state) {
  for (Slot& slot : slots_) {
    if (slot.state == state) return &slot;
  }
  return nullptr;
}

bool Outlet::begin(gl::Texture& picture) {
  std::unique_lock lock(mutex_);
  Slot* slot = find(State::Free);
  lock.unlock();  // only this thread takes one that is free
  if (slot == nullptr) return false;
  slot->readback->restart(convert(picture));
  lock.lock();
  slot->state = State::Reading;
  slot->number = ++begun_;
  return true;
}

bool Outlet::collect() {
  const std::scoped_lock lock(mutex_);
  const uint64_t before = collected_;
  for (Slot& slot : slots_) {
    if (slot.state != State::Reading || !slot.readback->arrived()) continue;
    slot.state = State::Arrived;
    collected_ = std::max(collected_, slot.number);
  }
  for (Slot& slot : slots_) {
    if (slot.state == State::Arrived && slot.number != collected_) slot.state = State::Free;
  }
  return collected_ != before;
}

bool Outlet::take(std::span<std::byte> to) {
  std::unique_lock lock(mutex_);
  Slot* slot = find(State::Arrived);
  if (slot == nullptr) return false;
  if (to.size() != slot->readback->bytes()) throw ArgumentError("a frame needs room of its size");
  slot->state = State::Copying;
  lock.unlock();
  slot->readback->copyTo(to.data());
  lock.lock();
  slot->state = State::Free;
  return true;
}

}  // namespace afield::show
