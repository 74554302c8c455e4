#include "core/reload.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace afield {
namespace {

struct Registry {
  uint64_t nextId = 1;
  std::map<uint64_t, Reloadable*> all;
  std::set<uint64_t> rebuilding;
};

// Never destroyed, since kernels and shaders may outlive static objects.
Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

bool contains(const std::vector<std::string>& paths, const std::string& path) {
  return std::find(paths.begin(), paths.end(), path) != paths.end();
}

}  // namespace

/// Follows the files of one that has gone, under its id, without holding its buffers. It builds
/// nothing, since its readers do when they run again.
class Reloadable::Dropped final : public Reloadable {
 public:
  explicit Dropped(const Reloadable& gone) : Reloadable(gone.id_, gone.maker_) {
    follow(gone.files_);
  }

 private:
  builds::JobPtr beginRebuild() override { return nullptr; }
  void finishRebuild(const builds::JobPtr& /*job*/) override {}
};

Reloadable::Reloadable() : Reloadable(registry().nextId++, Run::current()) {}

Reloadable::Reloadable(uint64_t id, std::shared_ptr<Run> maker)
    : id_(id), maker_(std::move(maker)) {
  registry().all[id_] = this;
}

Reloadable::~Reloadable() {
  registry().all.erase(id_);
  registry().rebuilding.erase(id_);
  std::shared_ptr<Dropped> dropped;
  for (const std::weak_ptr<Run>& reader : readers_) {
    const std::shared_ptr<Run> run = reader.lock();
    if (!run || run->retired() || files_.empty()) continue;
    if (!dropped) dropped = std::make_shared<Dropped>(*this);
    run->onRetire([dropped] {});
  }
}

void Reloadable::noteReader() const {
  const std::shared_ptr<Run>& run = Run::current();
  run->noteRead("build", std::to_string(id_));
  std::erase_if(readers_, [&](const auto& it) { return it.expired() || it.lock() == run; });
  readers_.push_back(run);
}

void Reloadable::filesChanged(const std::vector<std::string>& paths) {
  for (const auto& [id, item] : registry().all) {
    bool touched = false;
    for (const std::string& path : paths) {
      if (!contains(item->files_, path)) continue;
      touched = true;
      if (!contains(item->causes_, path)) item->causes_.push_back(path);
    }
    if (!touched) continue;
    registry().rebuilding.insert(id);
    item->job_ = nullptr;
    item->failure_.reset();
    try {
      item->job_ = item->beginRebuild();
    } catch (const Error& error) {
      item->failure_ = {error.where(), error.message()};
    }
  }
}

std::vector<std::string> Reloadable::ready() {
  std::map<std::string, bool> unfinished;
  for (const uint64_t id : registry().rebuilding) {
    const Reloadable& item = *registry().all.at(id);
    for (const std::string& path : item.causes_) {
      unfinished[path] |= item.job_ && !builds::finished(item.job_);
    }
  }
  std::vector<std::string> paths;
  for (const auto& [path, busy] : unfinished) {
    if (!busy) paths.push_back(path);
  }
  return paths;
}

std::vector<Reloadable*> Reloadable::all() {
  std::vector<Reloadable*> items;
  for (const auto& [id, item] : registry().all) items.push_back(item);
  return items;
}

bool Reloadable::anyRebuilding() {
  return !registry().rebuilding.empty();
}

bool Reloadable::anyUnfinished() {
  return std::any_of(registry().rebuilding.begin(), registry().rebuilding.end(), [](uint64_t id) {
    const builds::JobPtr& job = registry().all.at(id)->job_;
    return job && !builds::finished(job);
  });
}

std::vector<Reloadable::Outcome> Reloadable::swap(const std::vector<std::string>& paths) {
  std::vector<Outcome> outcomes;
  for (const uint64_t id : std::set(registry().rebuilding)) {
    if (!registry().rebuilding.contains(id)) continue;
    Reloadable& item = *registry().all.at(id);
    if (std::none_of(paths.begin(), paths.end(),
                     [&](const std::string& path) { return contains(item.causes_, path); })) {
      continue;
    }
    registry().rebuilding.erase(id);
    outcomes.push_back(item.finish());
  }
  return outcomes;
}

Reloadable::Outcome Reloadable::finish() {
  Outcome outcome{maker_->box().name, "build:" + std::to_string(id_), std::exchange(causes_, {}),
                  std::exchange(failure_, {})};
  if (const builds::JobPtr job = std::exchange(job_, nullptr)) {
    try {
      const RunScope scope(maker_);
      finishRebuild(job);
    } catch (const Error& error) {
      outcome.error = {error.where(), error.message()};
    }
  }
  return outcome;
}

}  // namespace afield
