#include "compute/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace afield::compute {
namespace {

constexpr size_t kParallelGroup = 256;
constexpr size_t kMaxGroups = 1024;  // a group adds up the parts of all the others
constexpr size_t kMaxContexts = 4;
constexpr size_t kMaxPrograms = 256;
constexpr size_t kMaxTables = 64;

Strategy chosenStrategy = Strategy::ByDevice;

}  // namespace

void setStrategy(Strategy strategy) {
  chosenStrategy = strategy;
}

Routines::Launch::~Launch() {
  // In reverse, since one buffer can be two arguments.
  for (auto at = hidden_.rbegin(); at != hidden_.rend(); ++at) {
    at->first->contents = std::move(at->second);
  }
  kernel_.releaseResources();
}

void Routines::Launch::add(cl::Number number) {
  kernel_.set(next_++, number);
}

void Routines::Launch::add(const Pair& pair) {
  kernel_.set(next_++, {pair[0], pair[1]});
}

void Routines::Launch::add(const std::shared_ptr<cl::Resource>& resource) {
  if (auto* memory = dynamic_cast<cl::Memory*>(&resource->peek())) {
    hidden_.emplace_back(memory, std::exchange(memory->contents, {}));
  }
  kernel_.set(next_++, resource);
}

void Routines::Launch::start(size_t groups, size_t groupSize) {
  kernel_.launch({.global = {groups * groupSize}, .local = {groupSize}}, {.eventWanted = false});
}

Workspace& Workspace::of(const cl::ContextPtr& context) {
  // Never destroyed, since the driver may be gone by then.
  static auto& recent = *new std::list<Workspace>;
  const auto found = std::ranges::find(recent, context, &Workspace::context);
  if (found == recent.end()) {
    if (recent.size() == kMaxContexts) recent.pop_back();
    recent.emplace_front(context);
  } else {
    recent.splice(recent.begin(), recent, found);
  }
  return recent.front();
}

bool Workspace::serial() const {
  if (device().maxWorkGroupSize < kParallelGroup) return true;
  if (chosenStrategy != Strategy::ByDevice) return chosenStrategy == Strategy::Serial;
  return device().isCpu();
}

Routines Workspace::program(const char* name, const Macros& macros) {
  const size_t group = serial() ? 1 : kParallelGroup;
  std::string text = fmt::format("#define GROUP {}\n", group);
  for (auto [macro, value] : macros) {
    std::ranges::replace_if(
        value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    text += fmt::format("#define {} {}\n", macro, value);
  }
  text += fmt::format("#include \"compute/{}.cl\"\n", name);
  auto found = programs_.find(text);
  if (found == programs_.end()) {
    if (programs_.size() == kMaxPrograms) programs_.clear();
    const RunScope noBox(nullptr);  // it outlives the box that first asks for it
    auto program = std::make_shared<cl::Program>(cl::Recipe{context_, {Source::text(text)}});
    for (const std::string& kernel : program->kernelNames()) program->kernel(kernel);
    found = programs_.emplace(text, std::move(program)).first;
  }
  return {found->second, group};
}

Spans Workspace::spans(size_t count, size_t serialGrain, size_t parallelGrain) const {
  const size_t grain = serial() ? serialGrain : parallelGrain;
  const size_t most = std::min<size_t>(kMaxGroups, device().computeUnits * (serial() ? 4 : 8));
  const size_t span = std::max<size_t>(ceilDiv(ceilDiv(count, grain), most), 1) * grain;
  return {std::max<size_t>(ceilDiv(count, span), 1), span};
}

Array Workspace::scratch(Dtype dtype, Shape shape) {
  auto memory = memory_.scratch(countOf(shape) * dtype.size());
  return {std::move(memory), dtype, std::move(shape)};
}

Array Workspace::table(const std::string& name, const std::function<Array()>& make) {
  if (const auto found = tables_.find(name); found != tables_.end()) return found->second;
  Array made = make();
  if (tables_.size() >= kMaxTables) tables_.clear();
  tables_.emplace(name, made);
  return made;
}

}  // namespace afield::compute
