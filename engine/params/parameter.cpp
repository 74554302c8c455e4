#include "params/parameter.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "params/feeds.h"

namespace afield::params {
namespace {

struct Registry {
  std::map<std::string, Parameter> all;
  std::vector<Parameter*> queued;  // changed, keyed or fired: all that advance() need visit
  std::vector<Parameter*> visiting;
  std::vector<Parameter*> changed;
  std::set<Parameter*> sourced;  // those whose annotation has ever named a source
  size_t declarations = 0;
};

// Never destroyed, since kernels and shaders point into it.
Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

}  // namespace

Parameter& Parameter::at(const std::string& address) {
  return registry().all.try_emplace(address, address).first->second;
}

std::vector<Parameter*> Parameter::declared() {
  std::vector<Parameter*> found;
  for (auto& [address, parameter] : registry().all) {
    if (parameter.isDeclared()) found.push_back(&parameter);
  }
  std::sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->rank_ < b->rank_; });
  return found;
}

std::map<std::string, std::string> Parameter::sources() {
  std::map<std::string, std::string> found;
  for (const Parameter* parameter : registry().sourced) {
    if (parameter->isDeclared() && !parameter->spec_.source.empty())
      found[parameter->address_] = parameter->spec_.source;
  }
  return found;
}

const std::vector<Parameter*>& Parameter::advance() {
  Registry& r = registry();
  r.changed.clear();
  r.visiting.clear();
  std::swap(r.visiting, r.queued);
  for (Parameter* p : r.visiting) {
    if (std::exchange(p->fired_, false)) p->live_.reset();
    p->settle();
    p->fired_ = p->spec_.kind == Kind::Trigger && p->live_.has_value();
    if (std::exchange(p->reported_, p->settled_) != p->settled_ && p->assignment() == nullptr) {
      r.changed.push_back(p);
    }
    p->queued_ = p->fired_ || !p->keys_.empty();
    if (p->queued_) r.queued.push_back(p);
  }
  return r.changed;
}

void Parameter::resetAll() {
  for (auto& [address, parameter] : registry().all) parameter = Parameter(address);
  registry().queued.clear();
}

bool Parameter::isDeclared() const {
  return std::any_of(declarers_.begin(), declarers_.end(), [](auto& run) { return run->active(); });
}

void Parameter::declare(Spec spec) {
  const std::shared_ptr<Run>& run = Run::current();
  run->onRollBack([this, old = spec_, live = live_, typed = typed_, rank = rank_,
                   reported = reported_, assignments = assignments_] {
    assignments_ = assignments;
    spec_ = old;
    live_ = live;
    typed_ = typed;
    rank_ = rank;
    reported_ = reported;
    refit();
  });
  const bool edited = rank_ != 0 && spec.initial != spec_.initial;
  const bool isNew = rank_ == 0;
  if (isNew) rank_ = ++registry().declarations;
  std::erase_if(declarers_, [&](const auto& other) { return other == run || other->retired(); });
  // Code outside any box has no next run, so its assignments last until the declarer's.
  if (!run->box().name.empty()) {
    std::erase_if(assignments_, [](const auto& old) { return old.run->box().name.empty(); });
  }
  declarers_.push_back(run);
  if (!spec.source.empty()) registry().sourced.insert(this);
  // A number that was assigned is no text or picture's name, nor the other way round.
  if (spec.kind != spec_.kind && (spec.holdsText() || spec_.holdsText())) assignments_.clear();
  if (typed_ && spec.kind == Kind::Text) live_ = *typed_;
  typed_.reset();
  spec_ = std::move(spec);
  if (edited) {
    live_.reset();
    if (saved_ || !keySettings_.empty()) live_ = spec_.settingOf(spec_.initial);
  }
  refit();
  if (isNew) reported_ = settled_;
}

const Parameter::Assignment* Parameter::assignment() const {
  for (auto entry = assignments_.rbegin(); entry != assignments_.rend(); ++entry) {
    if (entry->run->active() && entry->value.size == spec_.initial.size) return &*entry;
  }
  return nullptr;
}

const Value& Parameter::value() const {
  const Assignment* byCode = assignment();
  return byCode != nullptr ? byCode->value : settled_;
}

Holder Parameter::holder() const {
  return assignment() != nullptr ? Holder::Code : settledBy_;
}

void Parameter::assign(const Setting& setting) {
  const Value value = spec_.fitOrThrow(setting, address_);
  const std::shared_ptr<Run>& run = Run::current();
  std::erase_if(assignments_,
                [&](const auto& old) { return old.run == run || old.run->retired(); });
  assignments_.push_back({run, value});
}

void Parameter::touch(Setting setting, std::optional<std::string> typed) {
  if (isDeclared()) {
    if (typed && spec_.kind == Kind::Text) setting = *typed;
    spec_.fitOrThrow(setting, address_);
    typed.reset();
  }
  typed_ = std::move(typed);
  live_ = std::move(setting);
  fired_ = false;
  settle();
}

void Parameter::release() {
  live_.reset();
  typed_.reset();
  settle();
}

void Parameter::setSaved(std::optional<Setting> setting) {
  saved_ = std::move(setting);
  settle();
}

void Parameter::setKeys(std::vector<KeySetting> keys) {
  std::stable_sort(keys.begin(), keys.end(), [](auto& a, auto& b) { return a.time < b.time; });
  keySettings_ = std::move(keys);
  refit();
}

std::optional<std::string> Parameter::misfit() const {
  if (live_ && !spec_.fit(*live_)) return spec_.complaint(*live_, address_);
  for (const KeySetting& key : keySettings_) {
    if (!spec_.fit(key.value)) return spec_.complaint(key.value, address_);
  }
  if (saved_ && !spec_.fit(*saved_)) return spec_.complaint(*saved_, address_);
  return std::nullopt;
}

void Parameter::refit() {
  keys_.clear();
  for (const KeySetting& key : keySettings_) {
    if (const auto value = spec_.fit(key.value))
      keys_.push_back({key.time, *value, spec_.isDiscrete() ? Ease::Hold : key.ease});
  }
  settle();
}

void Parameter::settle() {
  const auto settleOn = [this](Holder holder, const std::optional<Value>& value) {
    if (value) std::tie(settledBy_, settled_) = std::pair(holder, *value);
    return value.has_value();
  };
  const bool held =
      (live_ && settleOn(Holder::Live, spec_.fit(*live_))) ||
      (!keys_.empty() &&
       settleOn(Holder::Keys, spec_.fit(spec_.settingOf(evaluate(keys_, clock().x))))) ||
      (saved_ && settleOn(Holder::Saved, spec_.fit(*saved_)));
  if (!held) settleOn(Holder::Default, spec_.initial);
  if (!std::exchange(queued_, true)) registry().queued.push_back(this);
}

}  // namespace afield::params
