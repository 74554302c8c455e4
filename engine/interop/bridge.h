// Picks the quickest route that works, and lends out its staging buffers.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "interop/route.h"

namespace afield::interop {

class Bridge {
 public:
  /// Proves the routes in turn, with a round trip, and times them if there is a choice. Throws
  /// Error if none works.
  Bridge(cl::ContextPtr context, std::vector<Route> routes);

  /// The one between the default contexts. $AFIELD_INTEROP limits it to one route.
  static Bridge& standard();
  /// Has the default OpenCL context prefer OpenGL's device, and share with it where it can. Call it
  /// before there is one.
  static void install();

  const cl::ContextPtr& context() const { return context_; }
  const std::string& route() const { return routes_[current_].name; }
  /// The routes that were tried first, each with why it was passed over.
  const std::vector<std::pair<std::string, std::string>>& refusals() const { return refusals_; }

  /// One of at least this size, which is nobody else's for as long as it is held.
  std::shared_ptr<Staging> lend(size_t bytes);
  /// Moves the texture into storage that OpenCL sees too. Null, with the texture as it was, where
  /// the route cannot.
  std::unique_ptr<SharedImage> share(gl::Texture& texture);

 private:
  /// Moves to the first route from the current one on that passes the round trip.
  void choose();
  /// Moves to a later route if that is clearly quicker.
  void preferQuicker();
  void refuse(const Error& error);

  cl::ContextPtr context_;
  std::vector<Route> routes_;
  size_t current_ = 0;
  OpenRoute open_;
  std::map<const gl::Format*, bool> shareable_;  ///< of those that have been tried
  std::vector<std::pair<std::string, std::string>> refusals_;
  std::vector<std::shared_ptr<Staging>> pool_;  ///< the least recently lent first
};

}  // namespace afield::interop
