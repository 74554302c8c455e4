#include "check/simulation.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>

#include "cl/launch.h"
#include "core/files.h"
#include "core/host.h"
#include "core/messages.h"

namespace afield::check {
namespace {

constexpr double kShareOfTime = 1.0 / 6;  // of what is left, for one launch
constexpr size_t kNoisyItems = 8192;
constexpr int kLaunchesAlwaysRun = 4;  // of each kernel, however late it is
constexpr std::streamoff kMaxLogBytes = std::streamoff{16} << 20;

double processorSeconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// Drops what kernels print, for a scope.
class Muted {
 public:
  Muted() : earlier_(messages::take()) {}
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  ~Muted() {
    messages::take();
    for (const messages::Message& message : earlier_) {
      for (int i = 0; i < message.count; ++i)
        messages::post(message.level, message.box, message.diagnostic);
    }
  }

 private:
  std::vector<messages::Message> earlier_;
};

/// What a launch may write, as it was before. It is on the host, because the race detector takes
/// 48 bytes for each byte on the device.
class Snapshot {
 public:
  explicit Snapshot(const cl::Entry& entry) {
    for (const cl::Slot& slot : entry.slots()) {
      cl::Allocation* allocation = slot.allocation();
      if (allocation == nullptr || !slot.argument().writable) continue;
      std::vector<std::byte>& bytes = saved_[allocation];
      bytes.resize(allocation->size());
      if (auto* image = dynamic_cast<cl::Image*>(allocation)) {
        image->read(bytes.data(), image->whole());
      } else {
        static_cast<cl::Memory*>(allocation)->read(bytes.data(), bytes.size());
      }
    }
  }

  void restore() const {
    for (const auto& [allocation, bytes] : saved_) {
      if (auto* image = dynamic_cast<cl::Image*>(allocation)) {
        image->write(bytes.data(), image->whole());
      } else {
        static_cast<cl::Memory*>(allocation)->write(bytes.data(), bytes.size());
      }
    }
  }

 private:
  std::map<cl::Allocation*, std::vector<std::byte>> saved_;
};

}  // namespace

Simulation::Simulation(std::string log, std::optional<double> seconds, Observer observer)
    : logPath_(std::move(log)), secondsLeft_(seconds), observer_(std::move(observer)) {
  cl::intercept(
      [this](cl::Entry& entry, const cl::Range& range, cl::Queue& queue, const Enqueue& enqueue) {
        return probing_ ? enqueue(range) : launch(entry, range, queue, enqueue);
      });
}

Simulation::~Simulation() {
  cl::intercept(nullptr);
}

cl::Event Simulation::launch(cl::Entry& entry, const cl::Range& range, cl::Queue& queue,
                             const Enqueue& enqueue) {
  catchUp();
  History& history = histories_[entry.binary().key + entry.name()];
  Launch launch{.box = Run::current()->box().name,
                .kernel = entry.name(),
                .where = entry.where(),
                .caller = host().caller().location(),
                .sample = Sample(range, affordable(history, range))};
  for (const cl::Slot& slot : entry.slots()) {
    const cl::Allocation* allocation = slot.allocation();
    if (allocation == nullptr) continue;
    const auto* image = dynamic_cast<const cl::Image*>(allocation);
    launch.operands.push_back({slot.argument().name, allocation->size(), slot.argument().type.size,
                               image ? image->width() : 0, image ? image->height() : 0,
                               slot.argument().writable, incomplete_.contains(allocation->id())});
  }

  cl::Event event;
  if (cl::UserEvent::anyOpen()) {
    // Waiting for it now might never end.
    event = enqueue(launch.sample.range());
    launch.source = entry.build().source();
    held_.emplace_back(event, std::move(launch));
    return event;
  }
  if (secondsLeft_ && *secondsLeft_ <= 0 && history.launches >= kLaunchesAlwaysRun) {
    launch.skipped = true;
    event = queue.marker();
  } else if (history.launches > 0 || launch.sample.groupsRun() == launch.sample.groups()) {
    event = run(launch, history, enqueue);
  } else {
    // The least sample shows what the kernel costs. It is undone if a larger one is affordable.
    const Snapshot before(entry);
    const size_t least = launch.sample.groupsRun();
    {
      const Muted muted;
      event = run(launch, history, enqueue);
    }
    launch.sample = Sample(range, affordable(history, range));
    if (launch.sample.groupsRun() > least || entry.signature().prints) {
      before.restore();
      event = run(launch, history, enqueue);
    }
  }
  ++history.launches;
  report(launch, entry);
  return event;
}

cl::Event Simulation::run(Launch& launch, History& history, const Enqueue& enqueue) {
  const double began = processorSeconds();
  cl::Event event = enqueue(launch.sample.range());
  event.wait();
  const double seconds = processorSeconds() - began;
  if (secondsLeft_) *secondsLeft_ -= seconds;
  launch.log = takeLog();
  history.secondsAnItem = seconds / launch.sample.itemsRun();
  history.noisy |= !launch.log.empty();
  return event;
}

size_t Simulation::affordable(const History& history, const cl::Range& range) const {
  if (!secondsLeft_) return std::numeric_limits<size_t>::max();
  if (history.secondsAnItem == 0) return 0;
  double items = std::max(0.0, *secondsLeft_) * kShareOfTime / history.secondsAnItem;
  if (history.noisy) items = std::min<double>(items, kNoisyItems);
  return static_cast<size_t>(items) / range.local.product();
}

void Simulation::report(Launch& launch, const cl::Entry& entry) {
  const bool spoils = launch.skipped || launch.sample.groupsRun() < launch.sample.groups() ||
                      std::ranges::any_of(launch.operands, &Operand::incomplete);
  auto operand = launch.operands.begin();
  for (const cl::Slot& slot : entry.slots()) {
    cl::Allocation* allocation = slot.allocation();
    if (allocation == nullptr) continue;
    if (spoils && operand->writable) incomplete_.insert(allocation->id());
    if (!launch.log.empty() && !allocation->isImage()) operand->address = addressOf(*allocation);
    ++operand;
  }
  if (!launch.log.empty()) launch.source = entry.build().source();
  observer_(launch);
}

void Simulation::catchUp() {
  if (cl::UserEvent::anyOpen()) return;
  const auto held = std::exchange(held_, {});
  for (const auto& [event, launch] : held) event.wait();
  const std::string log = held.empty() ? "" : takeLog();
  std::set<std::string> told;
  for (auto [event, launch] : held) {
    // The observer tells the kernels' reports apart by name.
    if (told.insert(launch.kernel).second) launch.log = log;
    observer_(launch);
  }
}

uint64_t Simulation::addressOf(cl::Allocation& buffer) {
  if (const auto known = addresses_.find(buffer.id()); known != addresses_.end())
    return known->second;
  const RunScope noBox(nullptr);
  cl::Kernel probe({buffer.context(), {Source::file(files::shipped("kernels/engine/address.cl"))}});
  const auto answer = cl::Memory::make(buffer.context(), sizeof(uint64_t));
  probe(buffer.shared_from_this(), answer);
  probing_ = true;
  probe.launch({.global = {1}});
  probing_ = false;
  return addresses_[buffer.id()] = answer->read<uint64_t>()[0];
}

std::string Simulation::takeLog() {
  std::ifstream file(std::filesystem::path(logPath_), std::ios::binary | std::ios::ate);
  const std::streamoff end = file ? static_cast<std::streamoff>(file.tellg()) : 0;
  if (end <= logRead_) return {};
  std::string text(std::min(end - logRead_, kMaxLogBytes), '\0');
  file.seekg(std::exchange(logRead_, end));
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  return text;
}

}  // namespace afield::check
