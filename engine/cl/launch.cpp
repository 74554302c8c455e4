#include "cl/launch.h"

#include <fmt/core.h>

#include "cl/guards.h"
#include "cl/kernel_traits.h"
#include "cl/nan_scan.h"
#include "cl/pending_launches.h"
#include "cl/printf_capture.h"
#include "cl/tuner.h"
#include "core/faults.h"
#include "core/messages.h"
#include "core/nan_watch.h"

namespace afield::cl {
namespace {

Interceptor& interceptorSlot() {
  static auto* slot = new Interceptor;
  return *slot;
}

void warnOfMismatchedImages(const Entry& entry) {
  for (const Slot& slot : entry.slots()) {
    if (slot.argument().kind != Argument::Kind::Image) continue;
    const std::string format = static_cast<Image*>(slot.allocation())->format().name();
    const std::string suffix = format.ends_with("ui") ? "ui" : format.ends_with('i') ? "i" : "f";
    auto call = findMismatchedCall(entry.build().source(), slot.argument().name, suffix);
    if (!call) continue;
    call->message = fmt::format(
        "kernel {}: '{}' is an {} image, on which {} is undefined. Use read_image{} and "
        "write_image{}, "
        "or another format",
        entry.name(), slot.argument().name, format, call->message, suffix, suffix);
    messages::post(messages::Level::Warning, Run::current()->box().name, *call);
  }
}

void makePlan(Entry& entry, const Range& asked, const Queue& queue) {
  Entry::Plan& plan = entry.plan;
  const Device& device = queue.device();
  const GroupLimits limits = plan.device == &device ? plan.limits : entry.limitsOn(device);
  Range range = checked(asked, limits, "kernel " + entry.name());
  auto tuning = Tuning::of(entry, range, limits, queue);
  range.local = plainLocal(range, limits);
  plan = {&device, limits, asked, range, std::move(tuning)};
}

/// `event` may be null.
void submit(const Entry& entry, const Range& range, Queue& queue, const WaitList& waits,
            cl_event* event) {
  const size_t* offset = range.offset.at == Sizes().at ? nullptr : range.offset.at.data();
  const cl_int status = clEnqueueNDRangeKernel(queue.get(), entry.get(), range.global.count, offset,
                                               range.global.at.data(), range.local.at.data(),
                                               waits.size(), waits.data(), event);
  if (status != CL_SUCCESS) {
    fail(status, fmt::format("launch {} on {} work-items in groups of {}", entry.name(),
                             range.global.str(), range.local.str())
                     .c_str());
  }
  // A GPU's driver may sit on it until the next wait. That does no harm to a small one that nobody
  // is watching, and a flush would add a quarter to its cost.
  constexpr size_t kSmallLaunch = 4096;
  if (!queue.device().isCpu() && (event != nullptr || range.global.product() > kSmallLaunch))
    queue.flush();
}

Event enqueue(const Entry& entry, const Range& range, Queue& queue, const WaitList& waits) {
  Event event;
  submit(entry, range, queue, waits, event.out());
  return event;
}

Event enqueueWatched(const Entry& entry, const Range& range, Queue& queue, const WaitList& waits) {
  const Origin origin = Origin::of(entry);
  if (guards::enabled()) guards::beforeLaunch(entry, origin, queue);
  // Output can be told apart only by when it comes, so a kernel that prints is waited for.
  std::optional<PrintfCapture> capture;
  if (entry.signature().prints && !UserEvent::anyOpen()) capture.emplace(origin.run->box().name);
  pending_launches::begin(entry, origin, queue);
  Event event;
  try {
    event = enqueue(entry, range, queue, waits);
  } catch (const Error&) {
    pending_launches::queued({});
    throw;
  }
  pending_launches::queued(event);
  if (guards::enabled()) guards::afterLaunch(entry, event);
  if (capture) queue.finish();
  return event;
}

}  // namespace

Event launch(Entry& entry, const Range& range, const Order& order) {
  Queue& queue = entry.context()->queueFor(order);
  Entry::Plan& plan = entry.plan;
  const bool first = plan.device == nullptr;
  if (plan.device != &queue.device() || plan.asked != range) makePlan(entry, range, queue);
  const WaitList waits(order.after, queue.context());
  entry.apply(queue);
  if (first) warnOfMismatchedImages(entry);
  if (plan.tuning) {
    plan.range.local = plan.tuning->next();
    if (plan.tuning->settled()) plan.tuning = nullptr;
  }
  const bool watched = guards::enabled() || faults::reporting() || pending_launches::profiling();
  const Interceptor& interceptor = interceptorSlot();
  if (!order.eventWanted && !watched && !plan.tuning && !interceptor && !nan_watch::looking() &&
      !entry.signature().prints) {
    submit(entry, plan.range, queue, waits, nullptr);
    return {};
  }
  const auto send = [&](const Range& part) {
    return (watched ? enqueueWatched : enqueue)(entry, part, queue, waits);
  };
  std::vector<const Slot*> scanned;
  if (nan_watch::looking()) scanned = nan_scan::choose(entry, queue);
  Event event = interceptor ? interceptor(entry, plan.range, queue, send) : send(plan.range);
  if (plan.tuning) plan.tuning->launched(event);
  if (!scanned.empty()) nan_scan::read(entry, scanned, queue);
  return event;
}

void intercept(Interceptor interceptor) {
  interceptorSlot() = std::move(interceptor);
}

void poll(bool wait) {
  pending_launches::forgetFinished(wait);
  if (guards::enabled()) guards::inspect(wait);
  runCallbacks(wait);
}

}  // namespace afield::cl
