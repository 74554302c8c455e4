// From source text to a built program, in the background and through the cache.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cl/context.h"
#include "cl/signature.h"
#include "core/builds.h"
#include "core/source.h"

namespace afield::cl {

/// What a build is made from.
struct Recipe {
  ContextPtr context;
  std::vector<Source> sources;
  std::string options;
};

/// A built program. Every build of the same text and options shares one.
struct Binary {
  Binary() = default;
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  ~Binary();

  ProgramHandle program;
  std::vector<Signature> kernels;
  std::string log;
  std::string key;  ///< names the text, the options and the drivers
  bool fromCache = false;
};

/// One build of a recipe, as its files were when it began.
class Build {
 public:
  /// Reads the files and queues the job. Throws Error for a missing or oversized source.
  explicit Build(const Recipe& recipe);

  const builds::JobPtr& job() const { return job_; }
  const Expanded& source() const { return *source_; }
  /// Names the text with all its numbers, where a binary's key leaves out the live ones.
  const std::string& key() const { return key_; }
  /// Throws BuildError in the user's own file and line, or builds::Pending while builds are
  /// deferred and `mayDefer` is set.
  std::shared_ptr<const Binary> binary(bool mayDefer = true) const;

 private:
  std::shared_ptr<const Expanded> source_;
  std::string key_;
  builds::JobPtr job_;
};

/// Starts to build a file for the default context. Its errors wait for whoever asks for it.
void prefetch(const std::string& path);

}  // namespace afield::cl
