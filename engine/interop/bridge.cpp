#include "interop/bridge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cl/device_choice.h"
#include "core/choice.h"
#include "gl/context.h"
#include "interop/route_trials.h"
#include "interop/same_device.h"

namespace afield::interop {
namespace {

/// With this many that fit and are at work, a transfer waits for one rather than make another.
constexpr size_t kInFlight = 3;
constexpr size_t kPoolLimit = 8;
constexpr size_t kSmallest = size_t{64} << 10;
/// By more than a measurement wanders, so that a machine keeps to one route.
constexpr double kClearlyQuicker = 0.85;

std::vector<Route> allowedRoutes() {
  std::vector routes{glSharingRoute(), externalMemoryRoute(), mappedRoute(), copiedRoute()};
  const char* forced = std::getenv("AFIELD_INTEROP");
  if (forced == nullptr || *forced == '\0') return routes;
  std::vector<const char*> names;
  names.reserve(routes.size());
  for (const Route& route : routes) names.push_back(route.name.c_str());
  return {routes[chooseIndex(names, forced, "a route for AFIELD_INTEROP")]};
}

}  // namespace

Bridge::Bridge(cl::ContextPtr context, std::vector<Route> routes)
    : context_(std::move(context)), routes_(std::move(routes)) {
  choose();
  preferQuicker();
}

Bridge& Bridge::standard() {
  gl::ensureContext();
  // Never destroyed: the drivers may be gone by then.
  static auto& bridge = *new Bridge(cl::Context::standard(), allowedRoutes());
  return bridge;
}

void Bridge::install() {
  cl::Context::setDefaultMaker(makeSharingContext);
  cl::setDrawingTest([](const cl::Device& device) {
    // A driver that works on the CPU may call itself a GPU, and must not outrank a real one.
    const bool onGpu = gl::onMainThread() && !gl::device().software;
    return onGpu ? static_cast<int>(likenessToGl(device)) : 0;
  });
}

void Bridge::choose() {
  for (;;) {
    try {
      open_ = routes_[current_].open(context_);
      return prove(open_.makeStaging, *context_);
    } catch (const Error& error) {
      refuse(error);
    }
  }
}

void Bridge::preferQuicker() {
  // The routes through the host come last, and the first of them is the quicker by its nature.
  const auto onHost = [](const OpenRoute& it) { return it.makeStaging(kSmallest)->onHost(); };
  if (current_ + 1 == routes_.size() || onHost(open_)) return;
  double best = secondsToCross(open_.makeStaging, *context_);
  bool last = std::isinf(best);
  for (size_t i = current_ + 1; i < routes_.size() && !last; ++i) {
    try {
      OpenRoute other = routes_[i].open(context_);
      last = onHost(other);
      prove(other.makeStaging, *context_);
      const double seconds = secondsToCross(other.makeStaging, *context_);
      if (seconds > kClearlyQuicker * best) continue;
      refusals_.emplace_back(route(), fmt::format("it takes {:.2f} ms for a picture, and {} {:.2f}",
                                                  1000 * best, routes_[i].name, 1000 * seconds));
      // The slower one is then the first to fall back on.
      const auto first = routes_.begin();
      std::rotate(first + static_cast<long>(current_), first + static_cast<long>(i),
                  first + static_cast<long>(i) + 1);
      open_ = std::move(other);
      best = seconds;
    } catch (const Error&) {
      continue;  // there is one that works already
    }
  }
}

void Bridge::refuse(const Error& error) {
  if (current_ + 1 == routes_.size()) {
    throw Error("the " + route() + " route between OpenCL and OpenGL fails: " + error.message());
  }
  refusals_.emplace_back(route(), error.message());
  pool_.clear();
  shareable_.clear();
  ++current_;
}

std::unique_ptr<SharedImage> Bridge::share(gl::Texture& texture) {
  if (!open_.shareTexture || texture.filter() == gl::Filter::Mipmap) return nullptr;
  const auto [proven, isNew] = shareable_.try_emplace(&texture.format(), false);
  try {
    if (isNew) proven->second = sharesFaithfully(open_.shareTexture, texture.format());
    return proven->second ? open_.shareTexture(texture) : nullptr;
  } catch (const Error&) {
    return nullptr;  // such as for want of descriptors, which copies do not need
  }
}

std::shared_ptr<Staging> Bridge::lend(size_t bytes) {
  const auto unheld = [](const auto& staging) { return staging.use_count() == 1; };
  const auto fits = [&](const auto& staging) {
    return unheld(staging) && staging->size() >= bytes;
  };
  auto found = std::find_if(pool_.begin(), pool_.end(),
                            [&](const auto& staging) { return fits(staging) && staging->idle(); });
  if (found == pool_.end() && std::count_if(pool_.begin(), pool_.end(), fits) >= long{kInFlight}) {
    found = std::find_if(pool_.begin(), pool_.end(), fits);
  }
  if (found != pool_.end()) {
    std::rotate(found, found + 1, pool_.end());
    return pool_.back();
  }

  while (pool_.size() >= kPoolLimit) {
    const auto oldest = std::find_if(pool_.begin(), pool_.end(), unheld);
    if (oldest == pool_.end()) break;
    pool_.erase(oldest);
  }
  for (;;) {
    try {
      return pool_.emplace_back(open_.makeStaging((bytes + kSmallest - 1) / kSmallest * kSmallest));
    } catch (const Error& error) {
      refuse(error);
      choose();
    }
  }
}

}  // namespace afield::interop
