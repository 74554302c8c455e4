#include "core/builds.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/host.h"

namespace afield::builds {

class Job {
 public:
  Lane lane;
  Make make;
  std::atomic<bool> done = false;
  std::shared_ptr<void> result;
  std::exception_ptr failure;
  std::shared_ptr<void> note;
};

namespace {

constexpr size_t kRemembered = 64;

struct Worker {
  std::deque<std::weak_ptr<Job>> queue;
  std::thread thread;
};

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  std::array<Worker, 2> workers;
  std::map<std::string, std::weak_ptr<Job>> byKey;
  std::vector<JobPtr> running;  // held until the main thread sees them finished
  std::deque<JobPtr> recent;
  std::vector<JobPtr> pending;
  uint64_t count = 0;
  bool stopping = false;
  bool deferred = false;
  std::atomic<bool> waiting = false;
  std::atomic<double> secondsWaited = 0;
};

// Never destroyed, since a worker may be inside a compiler when the process exits.
State& state() {
  static auto* instance = new State;
  return *instance;
}

void work(Worker& worker) {
  std::unique_lock lock(state().mutex);
  while (true) {
    state().changed.wait(lock, [&] { return state().stopping || !worker.queue.empty(); });
    if (state().stopping) return;
    Job* job = nullptr;
    if (JobPtr wanted = worker.queue.front().lock()) {
      job = wanted.get();
      state().running.push_back(std::move(wanted));
    }
    worker.queue.pop_front();
    if (job == nullptr) continue;
    lock.unlock();
    try {
      job->result = job->make();
    } catch (...) {
      job->failure = std::current_exception();
    }
    lock.lock();
    job->done = true;
    state().changed.notify_all();
  }
}

void remember(const JobPtr& job) {
  std::erase(state().recent, job);
  state().recent.push_back(job);
}

/// Results are released here, on the main thread, where their driver's context is current.
void tidy() {
  State& s = state();
  std::erase_if(s.running, [](const JobPtr& job) {
    if (!job->done) return false;
    job->make = nullptr;
    remember(job);
    return true;
  });
  while (s.recent.size() > kRemembered) s.recent.pop_front();
  std::erase_if(s.byKey, [](const auto& entry) { return entry.second.expired(); });
}

void hurry(const JobPtr& job) {
  const std::lock_guard lock(state().mutex);
  auto& queue = state().workers.at(static_cast<size_t>(job->lane)).queue;
  const auto found = std::find_if(queue.begin(), queue.end(),
                                  [&](const auto& queued) { return queued.lock() == job; });
  if (found != queue.end()) std::rotate(queue.begin(), found, found + 1);
}

}  // namespace

JobPtr start(Lane lane, const std::string& key, Make make, std::shared_ptr<void> note) {
  const std::lock_guard lock(state().mutex);
  tidy();
  if (JobPtr known = state().byKey[key].lock()) {
    if (known->done) remember(known);
    return known;
  }
  auto job = std::make_shared<Job>();
  job->lane = lane;
  job->make = std::move(make);
  job->note = std::move(note);
  state().byKey[key] = job;
  ++state().count;
  Worker& worker = state().workers.at(static_cast<size_t>(lane));
  worker.queue.push_back(job);
  if (!worker.thread.joinable()) worker.thread = std::thread(work, std::ref(worker));
  state().changed.notify_all();
  return job;
}

JobPtr find(const std::string& key) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().byKey.find(key);
  return found != state().byKey.end() ? found->second.lock() : nullptr;
}

JobPtr done(std::shared_ptr<void> result, std::shared_ptr<void> note) {
  auto job = std::make_shared<Job>();
  job->result = std::move(result);
  job->note = std::move(note);
  job->done = true;
  return job;
}

const std::shared_ptr<void>& noteOf(const JobPtr& job) {
  return job->note;
}

void prefetch(JobPtr job) {
  const std::lock_guard lock(state().mutex);
  state().running.push_back(std::move(job));
}

bool finished(const JobPtr& job) {
  return job->done;
}

std::shared_ptr<void> wait(const JobPtr& job) {
  if (!job->done) {
    hurry(job);
    const auto began = std::chrono::steady_clock::now();
    const Waiting waiting;
    std::unique_lock lock(state().mutex);
    state().waiting = true;
    state().changed.wait(lock, [&] { return job->done.load(); });
    state().secondsWaited +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    state().waiting = false;
  }
  if (job->failure) std::rethrow_exception(job->failure);
  return job->result;
}

std::shared_ptr<void> need(const JobPtr& job) {
  if (job->done || !state().deferred) return wait(job);
  hurry(job);
  state().pending.push_back(job);
  throw Pending();
}

bool setDeferred(bool deferred) {
  return std::exchange(state().deferred, deferred);
}

bool anyPending() {
  std::erase_if(state().pending, finished);
  return !state().pending.empty();
}

bool waiting() {
  return state().waiting;
}

double secondsWaited() {
  return state().secondsWaited;
}

uint64_t count() {
  return state().count;
}

void shutDown() {
  State& s = state();
  {
    const std::lock_guard lock(s.mutex);
    s.stopping = true;
  }
  s.changed.notify_all();
  for (Worker& worker : s.workers) {
    if (worker.thread.joinable()) worker.thread.join();
    worker.queue.clear();
  }
  s.running.clear();
  s.recent.clear();
  s.pending.clear();
  s.byKey.clear();
  s.stopping = false;
}

}  // namespace afield::builds
