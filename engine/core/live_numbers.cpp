#include "core/live_numbers.h"

#include <fmt/core.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <deque>
#include <list>
#include <set>

#include "core/hash.h"
#include "core/messages.h"
#include "core/run.h"

namespace afield {
namespace {

/// As doubles, they take half of the 1,024 bytes of arguments that OpenCL promises.
constexpr size_t kMostLiveNumbers = 64;
constexpr size_t kMostFamilies = 256;
/// Of those, how many may hold programs. Mesa's take about 4 MB for each family.
constexpr size_t kMostLiveFamilies = 32;
/// A longer text is data, and reading it for literals would hold up a frame.
constexpr size_t kMostLinesRead = 50'000;

LiveNumbers::Mode liveMode = LiveNumbers::Mode::Off;
double restSeconds = 0.5;
uint64_t liveUses = 0;

/// GLSL's pow() of a negative number is undefined, and a NaN on most drivers. But they multiply
/// where they can see a small whole exponent, and many shaders rely on pow(x, 2.0).
bool driverMultiplies(const Literal& literal) {
  return literal.exponent && std::abs(literal.value) <= 8 &&
         literal.value == std::round(literal.value);
}

}  // namespace

/// One live text. Whichever of its jobs runs first builds it.
struct LiveNumbers::Attempt {
  enum class State : uint8_t { Untried, Built, Refused };

  builds::Make make;
  std::shared_ptr<void> program;
  std::atomic<State> state = State::Untried;
};

/// The texts that have one outline. Literals are counted through all of a request's sources.
struct LiveNumbers::Family {
  /// The most recently used first. Never destroyed, since programs may outlive static objects.
  static std::list<Family>& all() {
    static auto* families = new std::list<Family>;
    return *families;
  }

  /// Each edit of a word leaves a family behind, which nothing says is done with.
  static void forgetOldest() {
    size_t count = 0;
    size_t holding = 0;
    for (auto family = all().begin(); family != all().end();) {
      const bool old =
          ++count > kMostFamilies || (family->attempt && ++holding > kMostLiveFamilies);
      family = old ? all().erase(family) : std::next(family);
    }
  }

  /// Takes in a text's literals, and says whether to build it live.
  bool change(const std::vector<Literal>& now) {
    if (attempt && attempt->state == Attempt::State::Refused) {
      for (const size_t index : added) live.erase(index);
      refused.merge(added);
      attempt = nullptr;
    }
    if (attempt && attempt->state == Attempt::State::Built) added.clear();
    std::set<size_t> changed;
    bool possible = liveMode == Mode::On && !key.empty();
    for (size_t i = 0; i < literals.size(); ++i) {
      if (std::bit_cast<uint64_t>(literals[i].value) == std::bit_cast<uint64_t>(now[i].value))
        continue;
      changed.insert(i);
      possible &= !now[i].constant && !refused.contains(i);
      if (!live.contains(i)) attempt = nullptr;
    }
    literals = now;
    if (!possible || changed.size() > kMostLiveNumbers) return false;
    const auto isConstant = [&](size_t index) { return now[index].constant; };
    std::erase_if(added, isConstant);
    if (std::erase_if(live, isConstant) > 0) attempt = nullptr;
    if (attempt) return true;
    if (live.size() + changed.size() > kMostLiveNumbers) live = added = {};
    for (const size_t index : changed) {
      if (live.insert(index).second) added.insert(index);
    }
    // With none to blame, the compiler would be asked the same again and again.
    if (added.empty()) added = live;
    return true;
  }

  std::string outline;
  std::string key;  ///< these three are of the latest text
  std::vector<Literal> literals;
  builds::JobPtr job;  ///< null if it was built plain
  std::set<size_t> live;
  std::set<size_t> added;    ///< those of `live` that the compiler has yet to accept
  std::set<size_t> refused;  ///< those that it did not
  std::shared_ptr<Attempt> attempt;
};

void LiveNumbers::setMode(Mode mode) {
  liveMode = mode;
  if (mode == Mode::Off) Family::all().clear();
}

void LiveNumbers::setRest(double seconds) {
  restSeconds = seconds;
}

uint64_t LiveNumbers::useCount() {
  return liveUses;
}

builds::JobPtr LiveNumbers::start(const Request& request) {
  const auto plain = [&] { return builds::start(request.lane, request.key, request.make); };
  const auto isLong = [](const Expanded* it) { return it->lines().size() > kMostLinesRead; };
  if (liveMode == Mode::Off || std::ranges::any_of(request.sources, isLong)) return plain();
  std::list<Family>& families = Family::all();
  if (const auto same = std::ranges::find(families, request.key, &Family::key);
      same != families.end()) {
    families.splice(families.begin(), families, same);
    return same->job ? same->job : plain();
  }

  std::deque<Literals> sources;
  std::vector<Literal> literals;
  std::string outline = request.context;
  for (const Expanded* source : request.sources) {
    const Literals& found = sources.emplace_back(*source);
    literals.insert(literals.end(), found.all().begin(), found.all().end());
    outline = digest({outline, found.outline()});
  }
  for (Literal& literal : literals)
    literal.constant |= request.lane == builds::Lane::Gl && driverMultiplies(literal);
  auto found = std::ranges::find(families, outline, &Family::outline);
  if (found == families.end()) found = families.insert(found, {.outline = outline});
  families.splice(families.begin(), families, found);
  Family::forgetOldest();
  Family& family = *found;
  const bool live = family.change(literals);
  family.key = request.key;
  family.job = nullptr;
  if (!live) return plain();

  std::vector<Number> numbers;
  std::vector<std::string> texts;
  size_t index = 0;
  for (size_t source = 0; source < sources.size(); ++source) {
    std::map<size_t, std::string> names;
    for (size_t own = 0; own < sources[source].all().size(); ++own, ++index) {
      if (!family.live.contains(index)) continue;
      names[own] = fmt::format("{}{}", kPrefix, numbers.size());
      numbers.push_back({names[own], literals[index].value, literals[index].suffix, source});
    }
    if (!family.attempt) texts.push_back(sources[source].with(names));
  }
  if (!family.attempt) {
    builds::Make make = request.makeLive(std::move(texts), numbers);
    family.attempt = std::make_shared<Attempt>();
    family.attempt->make = std::move(make);
  }
  return family.job = startLive(request, family.attempt, std::move(numbers));
}

builds::JobPtr LiveNumbers::startLive(const Request& request,
                                      const std::shared_ptr<Attempt>& attempt,
                                      std::vector<Number> numbers) {
  std::shared_ptr<LiveNumbers> live(new LiveNumbers(request, attempt, std::move(numbers)));
  if (attempt->state == Attempt::State::Built) return builds::done(attempt->program, live);
  const auto make = [attempt, plain = request.make] {
    if (attempt->state == Attempt::State::Untried) {
      try {
        attempt->program = attempt->make();
        attempt->state = Attempt::State::Built;
      } catch (...) {
        attempt->state = Attempt::State::Refused;
      }
    }
    return attempt->state == Attempt::State::Built ? attempt->program : plain();
  };
  const std::string key = fmt::format("{} {}", static_cast<void*>(attempt.get()), request.key);
  return builds::start(request.lane, key, make, std::move(live));
}

std::shared_ptr<LiveNumbers> LiveNumbers::of(const builds::JobPtr& job) {
  auto live = std::static_pointer_cast<LiveNumbers>(builds::noteOf(job));
  return live && live->attempt_->state == Attempt::State::Built ? live : nullptr;
}

LiveNumbers::LiveNumbers(const Request& request, std::shared_ptr<Attempt> attempt,
                         std::vector<Number> numbers)
    : lane_(request.lane),
      key_(request.key),
      make_(request.make),
      job_(builds::find(key_)),
      attempt_(std::move(attempt)),
      numbers_(std::move(numbers)) {}

std::shared_ptr<void> LiveNumbers::plain() {
  ++liveUses;
  if (!make_) return nullptr;
  const std::chrono::duration<double> rested = std::chrono::steady_clock::now() - changed_;
  if (!job_ && rested.count() >= restSeconds) job_ = builds::start(lane_, key_, make_);
  if (!job_ || !builds::finished(job_)) return nullptr;
  try {
    return builds::wait(job_);
  } catch (const std::exception&) {
    make_ = nullptr;
    messages::warn(
        "a changed number shows, but its text does not build as it is written, so the sheet "
        "would open with an error");
    return nullptr;
  }
}

}  // namespace afield
