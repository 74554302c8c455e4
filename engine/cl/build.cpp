#include "cl/build.h"

#include <fmt/core.h>

#include <charconv>
#include <mutex>

#include "cl/build_process.h"
#include "cl/cache.h"
#include "cl/compiler.h"
#include "cl/kernel_traits.h"
#include "cl/live_arguments.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/tokens.h"
#include "core/workarounds.h"
#include "platform/faults.h"

namespace afield::cl {
namespace {

constexpr size_t kCacheBytes = size_t{512} << 20;
/// Changes whenever the parts of a cached program, or what they mean, do.
constexpr const char* kProgramFormat = "program 2";

/// PoCL takes its compiler's lock to release a program, which would stall a frame for the length
/// of a build. So the build thread releases them.
struct Discarded {
  std::mutex mutex;
  std::vector<ProgramHandle> programs;
};

Discarded& discarded() {
  static auto* instance = new Discarded;
  return *instance;
}

void releaseDiscarded() {
  std::vector<ProgramHandle> programs;
  const std::lock_guard lock(discarded().mutex);
  programs.swap(discarded().programs);
}

/// Whether it is a decimal number with a point or an exponent, and no suffix.
bool isDoubleConstant(const Token& token) {
  if (!token.isNumber() || token.text.find_first_of(".eE") == std::string_view::npos) return false;
  const char* end = token.text.data() + token.text.size();
  double ignored = 0;
  return std::from_chars(token.text.data(), end, ignored).ptr == end;
}

void makeConstantsSingle(Expanded& source) {
  for (size_t index = 0; index < source.lines().size(); ++index) {
    const std::string code = source.lines()[index].code;
    std::string text = source.lines()[index].text;
    size_t added = 0;
    for (const Token& token : Tokens(code)) {
      const size_t end = token.text.data() + token.text.size() - code.data();
      if (isDoubleConstant(token)) text.insert(end + added++, "f");
    }
    if (added > 0) source.replace(index, std::move(text));
  }
}

std::shared_ptr<Expanded> expandRecipe(const Recipe& recipe) {
  auto source = std::make_shared<Expanded>(recipe.sources);
  if (!recipe.context->device().simulated) return source;
  if (recipe.options.find("-cl-single-precision-constant") != std::string::npos) {
    workarounds::use("oclgrind-single-constants", "Oclgrind ignores -cl-single-precision-constant");
    makeConstantsSingle(*source);
  }
  source->insert(0, files::read(files::shipped("kernels/engine/simulated.cl")));
  return source;
}

struct Task {
  ContextPtr context;
  std::shared_ptr<const Expanded> source;
  std::string options, key, cacheFolder;
  const std::string* probe;
  std::shared_ptr<const Expanded> written = source;  ///< before it was given live numbers

  Compiled build(const std::string& file) const {
    if (context->device().simulated) return {*context, *source, options, *probe};
    std::vector<std::string> parts =
        build_process::build(*context, source->text(), options, *probe);
    Compiled compiled(*context, parts);
    if (!compiled.program) {
      compiled = {*context, *source, options, *probe};
      parts = compiled.stored();
    }
    cache::store(file, parts);
    cache::prune(cacheFolder, kCacheBytes);
    return compiled;
  }

  std::shared_ptr<void> operator()() const {
    releaseDiscarded();
    const std::string file = cacheFolder + "/" + key;
    Compiled compiled(*context, cache::load(file));
    auto binary = std::make_shared<Binary>();
    binary->fromCache = static_cast<bool>(compiled.program);
    if (!binary->fromCache) compiled = build(file);
    binary->program = std::move(compiled.program);
    binary->kernels = std::move(compiled.kernels);
    binary->log = std::move(compiled.log);
    binary->key = key;
    hideLiveArguments(binary->kernels);
    findKernelTraits(*written, options, binary->kernels);
    platform::reclaimFaults();
    return binary;
  }
};

}  // namespace

Binary::~Binary() {
  const std::lock_guard lock(discarded().mutex);
  discarded().programs.push_back(std::move(program));
}

Build::Build(const Recipe& recipe) : source_(expandRecipe(recipe)) {
  static const auto* probe =
      new std::string(files::read(files::shipped("kernels/engine/probe.cl")));
  const Context& context = *recipe.context;
  const std::string options = fmt::format(
      "-D{}=1 {}", context.device().isCpu() ? "AFIELD_CPU" : "AFIELD_GPU", recipe.options);
  std::string drivers;
  for (const Device* device : context.devices()) {
    drivers += fmt::format("{}\n{}\n{}\n{}\n", device->name, device->version, device->driverVersion,
                           device->platform->version);
  }
  const auto keyOf = [&](const Expanded& source) {
    return digest({kProgramFormat, drivers, options, *probe, source.text()});
  };
  key_ = keyOf(*source_);
  const Task task{recipe.context, source_, options, key_, cache::folder(), probe};
  const auto makeLive = [&](const std::vector<std::string>& texts, const LiveList& numbers) {
    const bool doubles =
        context.device().fp64 && options.find("-cl-single-precision-constant") == std::string::npos;
    auto source = std::make_shared<Expanded>();
    source->insert(0, withLiveArguments(texts[0], numbers, doubles));
    Task live = task;
    live.key = keyOf(*source);
    live.source = std::move(source);
    return live;
  };
  const std::string owner = fmt::format("cl {} ", static_cast<void*>(context.get()));
  job_ = LiveNumbers::start(
      {builds::Lane::Cl, owner + key_, task, {source_.get()}, owner + options, makeLive});
}

std::shared_ptr<const Binary> Build::binary(bool mayDefer) const {
  try {
    return std::static_pointer_cast<Binary>(mayDefer ? builds::need(job_) : builds::wait(job_));
  } catch (const CompileFailure& failure) {
    throw source_->error(failure.log);
  }
}

void prefetch(const std::string& path) {
  try {
    // The simulator is not safe on two threads.
    if (Context::standard()->device().simulated) return;
    builds::prefetch(Build({Context::standard(), {Source::file(path)}}).job());
  } catch (const Error&) {
    return;
  }
}

}  // namespace afield::cl
