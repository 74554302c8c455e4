// Keeps an effect in step with its files. Its reader, which is not in the engine, does the work.
#pragma once

#include <functional>

#include "core/reload.h"

namespace afield::effects {

class Follower : public Reloadable {
 public:
  /// `read` reads the files and returns the last of the builds that it started, or null. `adopt`
  /// swaps that version in. Either may throw Error.
  Follower(std::function<builds::JobPtr()> read, std::function<void()> adopt)
      : read_(std::move(read)), adopt_(std::move(adopt)) {}

  using Reloadable::follow;

 private:
  builds::JobPtr beginRebuild() override {
    const RunScope scope(maker());
    // A version with nothing to build still waits for its turn to be swapped in.
    const builds::JobPtr job = read_();
    return job ? job : builds::done();
  }
  void finishRebuild(const builds::JobPtr& /*job*/) override { adopt_(); }

  std::function<builds::JobPtr()> read_;
  std::function<void()> adopt_;
};

}  // namespace afield::effects
