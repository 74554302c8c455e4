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

Reloadable::Reloadable() : id_(std::to_string(registry().nextId)), maker_(Run::current()) {
  registry().all[registry().nextId++] = this;
}

Reloadable::~Reloadable() {
  registry().all.erase(std::stoull(id_));
  registry().rebuilding.erase(std::stoull(id_));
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
  Outcome outcome{maker_->box().name, "build:" + id_, std::exchange(causes_, {}),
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
