// An in-order command queue.
#pragma once

#include <memory>
#include <vector>

#include "cl/device.h"
#include "cl/event.h"

namespace afield::cl {

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  /// Its events have profiling times.
  Queue(cl_context context, const Device& device);
  /// Wraps a queue that is someone else's.
  explicit Queue(cl_command_queue foreign);

  cl_command_queue get() const { return handle_.get(); }
  cl_context context() const { return context_.get(); }
  const Device& device() const { return *device_; }
  bool isTimed() const { return timed_; }

  /// Complete when the commands so far, and those in `after`, are.
  Event marker(const std::vector<Event>& after = {});
  /// The same, and later commands wait for it.
  Event barrier(const std::vector<Event>& after = {});
  void flush();
  /// Waits for the commands so far. It calls no callbacks.
  void finish();

 private:
  ContextHandle context_;
  QueueHandle handle_;
  const Device* device_;
  bool timed_ = true;
};

/// Where a command goes, and what it waits for.
struct Order {
  Queue* queue = nullptr;  ///< null for the context's own
  std::vector<Event> after;
  /// If not, a launch gives an empty event, unless the engine itself needs one.
  bool eventWanted = true;
};

/// Events in the form that clEnqueue… calls take.
class WaitList {
 public:
  /// Throws ArgumentError for an event of another context.
  WaitList(const std::vector<Event>& events, cl_context context);

  cl_uint size() const { return static_cast<cl_uint>(events_.size()); }
  const cl_event* data() const { return events_.empty() ? nullptr : events_.data(); }

 private:
  std::vector<cl_event> events_;
};

}  // namespace afield::cl
