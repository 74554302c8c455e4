// Keeps kernels and shaders in step with their files: they rebuild in the background, and swap in
// when the host says so, between frames.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/builds.h"
#include "core/error.h"
#include "core/run.h"

namespace afield {

/// Something built from files. It is registered for as long as it lives. Main thread only.
class Reloadable {
 public:
  struct Outcome {
    std::string box;
    std::string read;                 ///< what noteUse() recorded: "build:ID"
    std::vector<std::string> causes;  ///< the changed files
    std::optional<Diagnostic> error;  ///< if set, the old build goes on
  };

  Reloadable(const Reloadable&) = delete;
  Reloadable& operator=(const Reloadable&) = delete;
  virtual ~Reloadable();

  /// Starts to rebuild everything that was built from any of these absolute paths.
  static void filesChanged(const std::vector<std::string>& paths);
  /// Changed files whose rebuilds have all finished.
  static std::vector<std::string> ready();
  /// Whether any rebuild has yet to be swapped in, and whether any is still compiling.
  static bool anyRebuilding();
  static bool anyUnfinished();
  /// Swaps in the rebuilds that these files caused, waiting for any that are unfinished.
  static std::vector<Outcome> swap(const std::vector<std::string>& paths);

  /// All that live, oldest first.
  static std::vector<Reloadable*> all();

  /// The run that made it.
  const std::shared_ptr<Run>& maker() const { return maker_; }
  /// Call at each launch, so that a box whose top level launched it runs again after a swap,
  /// even if it has since let go of this object.
  void noteUse() const {
    if (Run::current()->recording) noteReader();
  }

 protected:
  Reloadable();

  /// Sets the files that it follows. Call it for failed builds too, so that a mended or newly
  /// made include is noticed.
  void follow(std::vector<std::string> files) { files_ = std::move(files); }
  /// Reads the files again and starts a build. May throw Error.
  virtual builds::JobPtr beginRebuild() = 0;
  /// Takes the finished job's result, or throws Error and stays as it was. The maker is current.
  virtual void finishRebuild(const builds::JobPtr& job) = 0;

 private:
  class Dropped;

  Reloadable(uint64_t id, std::shared_ptr<Run> maker);
  void noteReader() const;
  Outcome finish();

  uint64_t id_;
  std::shared_ptr<Run> maker_;
  mutable std::vector<std::weak_ptr<Run>> readers_;  ///< the runs whose top levels launched it
  std::vector<std::string> files_;
  std::vector<std::string> causes_;
  builds::JobPtr job_;
  std::optional<Diagnostic> failure_;
};

}  // namespace afield
