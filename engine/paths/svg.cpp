#include "paths/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>
#include <optional>

#include "core/error.h"

namespace afield::paths {
namespace {

constexpr std::string_view kSvgSeparators = " \t\r\n\f,";
constexpr std::string_view kSvgCommands = "MmZzLlHhVvCcSsQqTtAa";

void skipSeparators(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSvgSeparators), text.size()));
}

/// Takes the next number, if one comes next. It needs nothing after it: "1-2.5.5" is three.
std::optional<double> takeNumber(std::string_view& text) {
  skipSeparators(text);
  const size_t sign = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  // std::from_chars would also take "inf" and "nan".
  if (text.size() == sign || (text[sign] != '.' && (text[sign] < '0' || text[sign] > '9')))
    return {};
  double size = 0;
  const auto [end, error] = std::from_chars(&text[sign], text.data() + text.size(), size);
  if (error == std::errc::invalid_argument) return {};
  const std::string_view number = text.substr(0, end - text.data());
  if (error != std::errc()) size = number.find('-', 1) == std::string_view::npos ? HUGE_VAL : 0;
  text.remove_prefix(number.size());
  return number[0] == '-' ? -size : size;
}

/// The start of a text, of whole letters.
std::string_view opening(std::string_view text, size_t bytes) {
  while (bytes < text.size() && (text[bytes] & 0xC0) == 0x80) ++bytes;
  return text.substr(0, bytes);
}

class SvgPathReader {
 public:
  explicit SvgPathReader(std::string_view data) : size_(data.size()), rest_(data) {}

  std::vector<PathPoint> read() {
    char command = 0;
    for (skipSeparators(rest_); !rest_.empty(); skipSeparators(rest_)) {
      if (atCommand()) {
        command = rest_[0];
        rest_.remove_prefix(1);
      } else if (command == 0) {  // no number may come first, or follow a Z
        failHere();
      }
      isRelative_ = command >= 'a';
      const char kind = static_cast<char>(command & ~0x20);
      if (points_.empty() && kind != 'M') throw ArgumentError("its path must start with a moveto");
      follow(kind);
      last_ = kind;
      if (kind == 'M') command = isRelative_ ? 'l' : 'L';
      if (kind == 'Z') command = 0;
      if (points_.size() > kMaxPoints)
        throw ArgumentError(fmt::format("a line has at most {} points", kMaxPoints));
    }
    return std::move(points_);
  }

 private:
  using Pair = glm::dvec2;

  bool atCommand() const { return kSvgCommands.find(rest_[0]) != std::string_view::npos; }

  [[noreturn]] void failHere() const {
    if (rest_.empty() || atCommand())
      throw ArgumentError("its path is broken: a command has too few numbers");
    throw ArgumentError(fmt::format("its path has \"{}\" at letter {}", opening(rest_, 12),
                                    size_ - rest_.size() + 1));
  }

  double number() {
    const std::optional<double> taken = takeNumber(rest_);
    if (!taken) failHere();
    return *taken;
  }

  /// It is one digit, so "01" is two.
  bool flag() {
    skipSeparators(rest_);
    const bool isSet = rest_.starts_with('1');
    if (!isSet && !rest_.starts_with('0')) failHere();
    rest_.remove_prefix(1);
    return isSet;
  }

  Pair origin() const { return isRelative_ ? at_ : Pair(0); }

  Pair point() {
    const double x = number();
    return origin() + Pair(x, number());
  }

  /// The control point that goes on smoothly from a curve of either kind.
  Pair mirrored(char kind, char otherKind) const {
    return last_ == kind || last_ == otherKind ? 2.0 * at_ - control_ : at_;
  }

  void add(Verb verb, Pair to) {
    points_.push_back({verb, {to, 0}});
    at_ = to;
  }

  void addCurve(Pair first, Pair second, Pair to) {
    add(Verb::Control, first);
    add(Verb::Control, second);
    add(Verb::Line, to);
  }

  void follow(char kind) {
    if (kind == 'M') return add(Verb::Move, start_ = point());
    if (kind == 'Z' && last_ == 'Z') return;
    if (kind == 'Z') return add(Verb::Close, start_);
    if (last_ == 'Z') add(Verb::Move, start_);
    if (kind == 'L') return add(Verb::Line, point());
    if (kind == 'H') return add(Verb::Line, {origin().x + number(), at_.y});
    if (kind == 'V') return add(Verb::Line, {at_.x, origin().y + number()});
    if (kind == 'C' || kind == 'S') {
      const Pair first = kind == 'C' ? point() : mirrored('C', 'S');
      control_ = point();
      return addCurve(first, control_, point());
    }
    if (kind == 'Q' || kind == 'T') {
      control_ = kind == 'Q' ? point() : mirrored('Q', 'T');
      const Pair to = point();
      return addCurve((at_ + 2.0 * control_) / 3.0, (to + 2.0 * control_) / 3.0, to);
    }
    const double wide = number(), high = number(), degrees = number();
    const bool isLarge = flag(), sweeps = flag();
    addArc({std::abs(wide), std::abs(high)}, glm::radians(degrees), isLarge, sweeps, point());
  }

  /// As the appendix of SVG's specification has it, in a plane where the ellipse is a unit circle.
  void addArc(Pair radii, double tilt, bool isLarge, bool sweeps, Pair to) {
    constexpr double kPi = std::numbers::pi;
    if (to == at_) return;
    const auto across = [](Pair way) { return Pair(-way.y, way.x); };
    const Pair right(std::cos(tilt), std::sin(tilt)), up = across(right), from = at_;
    Pair half = Pair(glm::dot(to - from, right), glm::dot(to - from, up)) / radii / 2.0;
    const double span = glm::length(half);
    if (!std::isnormal(span)) return add(Verb::Line, to);  // as where a radius is 0
    if (span > 1) {                                        // an ellipse that is too small grows
      radii *= span;
      half /= span;
    }
    const double rise = std::sqrt(std::max(1 - span * span, 0.0)) / span;
    const Pair first = -half - (isLarge == sweeps ? -rise : rise) * across(half);
    const double shorter = 2 * std::asin(std::min(span, 1.0));
    const double sweep = (sweeps ? 1 : -1) * (isLarge ? 2 * kPi - shorter : shorter);
    const int count = static_cast<int>(std::ceil(std::abs(sweep) / (kPi / 2 + 0.001)));
    const double bulge = 4.0 / 3 * std::tan(sweep / count / 4);
    const auto at = [&](int step, double ahead) {
      const double angle = sweep * step / count;
      const Pair out = std::cos(angle) * first + std::sin(angle) * across(first);
      const Pair offset = (out + ahead * across(out) - first) * radii;
      return from + offset.x * right + offset.y * up;
    };
    for (int step = 1; step <= count; ++step)
      addCurve(at(step - 1, bulge), at(step, -bulge), step < count ? at(step, 0) : to);
  }

  size_t size_;
  std::string_view rest_;
  std::vector<PathPoint> points_;
  Pair at_{0};
  Pair start_{0};    ///< of the contour
  Pair control_{0};  ///< the last curve's last
  char last_ = 0;
  bool isRelative_ = false;
};

}  // namespace

std::vector<PathPoint> readSvgPath(std::string_view data) {
  return SvgPathReader(data).read();
}

std::vector<double> readSvgNumbers(std::string_view text) {
  std::vector<double> numbers;
  while (const std::optional<double> number = takeNumber(text)) {
    if (std::isinf(*number)) throw ArgumentError("a number is too large");
    numbers.push_back(*number);
  }
  if (text.empty()) return numbers;
  const std::string_view word = text.substr(0, text.find_first_of(kSvgSeparators));
  throw ArgumentError(fmt::format("\"{}\" is no number", opening(word, 20)));
}

}  // namespace afield::paths
