// A queued command's progress, and functions to call when it is done.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "cl/handle.h"

namespace afield::cl {

class Event {
 public:
  enum class Status { Complete, Running, Submitted, Queued, Failed };
  /// Nanoseconds on the device's clock.
  struct Times {
    uint64_t queued, submitted, started, ended;
  };

  /// One that stands for no work, and is complete.
  Event() = default;
  explicit Event(EventHandle handle) : handle_(std::move(handle)) {}

  cl_event get() const { return handle_.get(); }
  cl_event* out() { return handle_.out(); }

  Status status() const;
  /// Complete or failed.
  bool done() const;
  /// Throws Error if the command failed.
  void wait() const;
  /// These two wait for the command.
  Times times() const;
  double seconds() const;
  /// Has runCallbacks() call `callback` once the command is done, as the current run. It is
  /// dropped if that run has been replaced by then.
  void then(std::function<void()> callback) const;
  /// Holds `object` until the command is done, and releases it in runCallbacks().
  void keepAlive(std::shared_ptr<void> object) const;

 private:
  EventHandle handle_;
};

/// An event that the host completes. Dropping it completes it, so that no queue is stuck for good.
class UserEvent : public Event {
 public:
  explicit UserEvent(cl_context context);
  UserEvent(const UserEvent&) = delete;
  UserEvent& operator=(const UserEvent&) = delete;
  ~UserEvent();

  void complete();
  /// While any is open, the engine makes no wait that the user did not ask for.
  static bool anyOpen();

 private:
  bool open_ = true;
};

/// Calls the callbacks that are due, oldest first. With `wait`, it first waits for their commands,
/// so that the frame in which each is called does not depend on the machine's speed.
void runCallbacks(bool wait = false);

}  // namespace afield::cl
