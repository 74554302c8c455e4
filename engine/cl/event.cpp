#include "cl/event.h"

#include <algorithm>
#include <deque>

#include "core/error.h"
#include "core/host.h"
#include "core/run.h"

namespace afield::cl {
namespace {

struct Callback {
  uint64_t serial;
  Event event;
  std::shared_ptr<Run> run;  ///< null for one that only holds an object
  std::function<void()> call;
};

struct Callbacks {
  uint64_t nextSerial = 0;
  std::deque<Callback> waiting;
  int openUserEvents = 0;
};

Callbacks& callbacks() {
  static auto* instance = new Callbacks;
  return *instance;
}

cl_int executionStatus(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

}  // namespace

Event::Status Event::status() const {
  if (!handle_) return Status::Complete;
  const cl_int status = executionStatus(get());
  return status < 0 ? Status::Failed : static_cast<Status>(status);
}

bool Event::done() const {
  const Status now = status();
  return now == Status::Complete || now == Status::Failed;
}

void Event::wait() const {
  if (!handle_) return;
  cl_event event = get();
  const Waiting waiting;
  const cl_int status = clWaitForEvents(1, &event);
  check(status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? executionStatus(event) : status,
        "finish a command");
}

Event::Times Event::times() const {
  if (!handle_) return {};
  wait();
  const auto at = [&](cl_profiling_info key) {
    cl_ulong time = 0;
    if (clGetEventProfilingInfo(get(), key, sizeof time, &time, nullptr) != CL_SUCCESS)
      throw Error("this event has no times: it is a user event, or its queue does not profile");
    return time;
  };
  return {at(CL_PROFILING_COMMAND_QUEUED), at(CL_PROFILING_COMMAND_SUBMIT),
          at(CL_PROFILING_COMMAND_START), at(CL_PROFILING_COMMAND_END)};
}

double Event::seconds() const {
  const Times taken = times();
  return static_cast<double>(taken.ended - taken.started) * 1e-9;
}

void Event::then(std::function<void()> callback) const {
  callbacks().waiting.push_back(
      {callbacks().nextSerial++, *this, Run::current(), std::move(callback)});
}

void Event::keepAlive(std::shared_ptr<void> object) const {
  // A script may never run callbacks, so what is finished with is also let go here.
  auto& waiting = callbacks().waiting;
  while (!waiting.empty() && !waiting.front().run && waiting.front().event.done()) {
    const Callback finished = std::move(waiting.front());
    waiting.pop_front();
  }
  waiting.push_back({callbacks().nextSerial++, *this, nullptr, [held = std::move(object)] {}});
}

UserEvent::UserEvent(cl_context context) {
  cl_int status = CL_SUCCESS;
  *out() = clCreateUserEvent(context, &status);
  check(status, "make a user event");
  ++callbacks().openUserEvents;
}

UserEvent::~UserEvent() {
  complete();
}

void UserEvent::complete() {
  if (!std::exchange(open_, false)) return;
  --callbacks().openUserEvents;
  clSetUserEventStatus(get(), CL_COMPLETE);
}

bool UserEvent::anyOpen() {
  return callbacks().openUserEvents > 0;
}

void runCallbacks(bool wait) {
  auto& waiting = callbacks().waiting;
  // Those added meanwhile are left for the next call. A callback may itself call this.
  const uint64_t end = callbacks().nextSerial;
  for (uint64_t serial = 0;; ++serial) {
    const auto next = std::partition_point(waiting.begin(), waiting.end(),
                                           [&](const Callback& it) { return it.serial < serial; });
    if (next == waiting.end() || next->serial >= end) return;
    serial = next->serial;
    const bool dropped = next->run && next->run->retired();
    if (!dropped && next->run && !next->run->active()) continue;
    if (!dropped && !next->event.done() && (!wait || UserEvent::anyOpen())) continue;
    const Callback due = std::move(*next);
    waiting.erase(next);
    if (dropped) continue;
    due.event.wait();
    if (!due.run) continue;
    const RunScope scope(due.run);
    due.call();
  }
}

}  // namespace afield::cl
