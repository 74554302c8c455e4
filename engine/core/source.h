// Source text for a compiler, and the way back from the compiler's lines to the user's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace afield {

/// Text as the user gave it: a file, or a string with the place of each of its lines.
class Source {
 public:
  /// Read at each expand(), so that it follows the file.
  static Source file(const std::string& path);
  /// `lines[i]` is where line i stands. Lines past the end of `lines` follow on from its last.
  static Source text(std::string text, std::vector<Location> lines = {});

  bool isFile() const { return isFile_; }
  /// The file's path, or the file that holds the string.
  const std::string& path() const { return lines_.front().file; }
  std::string read() const;
  Location locate(size_t index) const;

 private:
  Source() = default;

  bool isFile_ = false;
  std::string text_;
  std::vector<Location> lines_;
};

/// Source with its includes resolved: what the compiler sees, line by line.
class Expanded {
 public:
  struct Line {
    std::string text;
    std::string code;  ///< `text` with its comments blanked
    Location where;    ///< empty for a line that afield made

    /// What follows "//" at its end.
    std::string comment() const;
  };

  static constexpr size_t kMaxBytes = size_t{16} << 20;
  /// With a digest of a file's text, it names the guard that stands for its `#pragma once`.
  static constexpr const char* kOnceGuard = "AFIELD_ONCE_";

  Expanded() = default;
  /// Throws Error for a missing or oversized source. A missing include becomes an `#error`, so
  /// that one inside a false `#if` does no harm.
  explicit Expanded(const Source& source);
  explicit Expanded(const std::vector<Source>& sources);
  /// Its own lines alone, with each `#include` left as it is written.
  static Expanded withoutIncludes(const Source& source);

  void append(const Expanded& other);
  /// Puts generated text, such as a prelude, before line `index` (from 0).
  void insert(size_t index, std::string_view text);
  void replace(size_t index, std::string text);

  const std::vector<Line>& lines() const { return lines_; }
  std::string text() const;
  /// Every path whose change, creation or removal would change the text.
  const std::vector<std::string>& files() const { return files_; }

  /// The user's place for a compiler's line, counted from 1.
  Location locate(int line) const;
  /// The first line that is in no file of afield's own and holds `text`, or else the first that is
  /// in none. In a text of includes alone, it is the top of the file.
  Location locateOwn(std::string_view text = {}) const;
  /// A failed build's error, from any known driver's log.
  BuildError error(const std::string& log) const;

 private:
  void add(const Source& source, std::vector<std::string>& open);
  void include(const std::string& name, const Location& where, std::vector<std::string>& open);
  /// Adds to what has been read, whether or not it is kept. Throws BuildError past kMaxBytes.
  void count(size_t bytes, const Location& where);
  void push(Line line);
  void watch(const std::string& path);

  std::vector<Line> lines_;
  std::vector<std::string> files_;
  size_t bytes_ = 0;
  size_t includes_ = 0;
};

}  // namespace afield
