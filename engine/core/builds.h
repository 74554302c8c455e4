// Compiles kernels and shaders off the frame loop, and remembers recent results.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>

namespace afield::builds {

/// Each lane has one worker thread. A GL job makes its own shared context current.
enum class Lane { Cl, Gl };

/// Thrown in place of waiting while builds are deferred. The build goes on in the background.
struct Pending : std::exception {
  const char* what() const noexcept override { return "a build is still under way"; }
};

using Make = std::function<std::shared_ptr<void>()>;

/// A build, queued or finished. One that nobody holds is dropped before it starts.
class Job;
using JobPtr = std::shared_ptr<Job>;

/// The job for `key`, queuing `make` if there is none. The key must cover all of make's inputs.
/// `make` runs on the lane's thread. What it throws is kept, and thrown again to each who asks,
/// so it should hold no file or line: the same text can stand in different places.
/// A new job keeps `note` for noteOf().
JobPtr start(Lane lane, const std::string& key, Make make, std::shared_ptr<void> note = nullptr);
/// The job for `key`, or null.
JobPtr find(const std::string& key);
/// A job that has nothing to build, and so waits behind no other.
JobPtr done(std::shared_ptr<void> result = nullptr, std::shared_ptr<void> note = nullptr);
const std::shared_ptr<void>& noteOf(const JobPtr& job);
/// Keeps a job alive until it has finished, for a build that will probably be asked for.
void prefetch(JobPtr job);

bool finished(const JobPtr& job);
/// The result, waiting for it even while builds are deferred.
std::shared_ptr<void> wait(const JobPtr& job);
/// The result; or, while builds are deferred and it is unfinished, throws Pending.
std::shared_ptr<void> need(const JobPtr& job);

/// Returns the earlier setting.
bool setDeferred(bool deferred);
/// Whether any build for which need() threw Pending is still unfinished.
bool anyPending();
/// Whether the main thread is waiting for a compiler. Safe on any thread.
bool waiting();
/// The total time that the main thread has waited for compilers. Safe on any thread.
double secondsWaited();

/// How many jobs have been queued.
uint64_t count();

/// Stops the workers after their present jobs and forgets every result.
void shutDown();

}  // namespace afield::builds
