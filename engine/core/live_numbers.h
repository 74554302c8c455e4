// Lets a changed number reach the picture with no build. Every kernel and shader is built through
// here, by cl/build.h and gl/program.h.
//
// When a text differs from an earlier one only in floating-point literals, those become variables,
// and that live text is built in its place. Later changes to them only give the same program other
// values. Once the values have rested, the plain text is built, and takes over unseen.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/builds.h"
#include "core/literals.h"

namespace afield {

class LiveNumbers {
 public:
  /// A variable that stands for a literal.
  struct Number {
    std::string name;  ///< it starts with kPrefix
    double value;
    Literal::Suffix suffix;
    size_t source;  ///< the index of the one that it is in
  };

  /// A build of plain text, and how to build live text instead.
  struct Request {
    builds::Lane lane;
    std::string key;  ///< these two are as for builds::start()
    builds::Make make;
    std::vector<const Expanded*> sources;
    std::string context;  ///< all that `key` covers besides the sources
    /// Given the sources with undeclared variables in them. What it returns may throw anything,
    /// and then the plain text is built.
    std::function<builds::Make(std::vector<std::string>, const std::vector<Number>&)> makeLive;
  };

  enum class Mode : uint8_t {
    Off,
    Noting,  ///< every text is built plain, and remembered
    On,
  };

  static constexpr std::string_view kPrefix = "_afLive";

  /// All of this is for the main thread. Off, which is the default, forgets every text.
  static void setMode(Mode mode);
  /// How long values must stand before their plain text is built.
  static void setRest(double seconds);

  /// A job that gives the plain text's program, or one that needs the numbers of(job). It is
  /// finished already if only live numbers have changed. It fails only as the plain text does.
  static builds::JobPtr start(const Request& request);
  /// Null if the finished job built the plain text.
  static std::shared_ptr<LiveNumbers> of(const builds::JobPtr& job);

  /// How often plain() has been called, which stops once every program in use is plain.
  static uint64_t useCount();

  /// Always in the same order for one program.
  const std::vector<Number>& numbers() const { return numbers_; }
  /// Call it at each use, until it gives the plain text's program. It never waits.
  std::shared_ptr<void> plain();

 private:
  struct Attempt;
  struct Family;

  LiveNumbers(const Request& request, std::shared_ptr<Attempt> attempt,
              std::vector<Number> numbers);
  static builds::JobPtr startLive(const Request& request, const std::shared_ptr<Attempt>& attempt,
                                  std::vector<Number> numbers);

  builds::Lane lane_;
  std::string key_;
  builds::Make make_;  ///< null once the plain text has failed
  builds::JobPtr job_;
  std::shared_ptr<Attempt> attempt_;
  std::vector<Number> numbers_;
  std::chrono::steady_clock::time_point changed_ = std::chrono::steady_clock::now();
};

}  // namespace afield
