// What a texture and a buffer have in common: another API may hold a newer copy of either.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/access.h"

namespace afield::gl {

class Shared {
 public:
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  /// Call it before every GL read or write.
  void use(Access access) {
    if (access == Access::Read) refresh();
    if (beforeUse) beforeUse(access);
    if (access != Access::Read) noteWrite();
  }
  /// Lets whatever draws it catch up. That may use GL, so call it before setting any state.
  void refresh() const {
    if (beforeRead) beforeRead();
  }
  /// For a write that does not pass through use(), as the other API's does not.
  void noteWrite() { version_ = ++lastVersion_; }
  /// Differs after every write, and between any two objects.
  uint64_t version() const { return version_; }
  /// Grows whenever the storage is replaced, other than by the mirror.
  uint64_t generation() const { return generation_; }

  /// The other API's side, and its hook for bringing its writes over.
  std::shared_ptr<void> mirror;
  std::function<void(Access)> beforeUse;
  /// Set by a frame buffer that draws into it in every frame.
  std::function<void()> beforeRead;

 protected:
  Shared() = default;
  ~Shared() = default;

  /// The owner's destructor calls it, so that the mirror goes while the GL name is still good.
  void dropMirror() {
    beforeUse = nullptr;
    mirror.reset();
  }

  uint64_t generation_ = 0;

 private:
  static inline uint64_t lastVersion_ = 0;
  uint64_t version_ = ++lastVersion_;
};

}  // namespace afield::gl
