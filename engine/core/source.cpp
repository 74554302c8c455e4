#include "core/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/build_log.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/tokens.h"

namespace afield {
namespace {

constexpr size_t kMaxIncludeDepth = 64;
constexpr size_t kMaxIncludes = 2000;
/// Even an empty line takes some hundred bytes of memory.
constexpr size_t kMaxLines = 1'000'000;

std::vector<std::string> splitLines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

/// Keeps only what is safe in an `#error` for every compiler.
std::string plain(std::string text) {
  std::replace_if(
      text.begin(), text.end(),
      [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '/'; },
      '_');
  return text;
}

/// From what follows "#include". C's compilers pass a semicolon after the name, so this does too.
std::string includedName(std::string_view rest) {
  rest = rest.substr(0, rest.find_last_not_of("; \t") + 1);
  return std::string(rest.substr(1, std::max<size_t>(rest.size(), 2) - 2));
}

bool hasGuard(const std::string& text) {
  return text.find("#ifndef") != std::string::npos ||
         text.find("#pragma once") != std::string::npos;
}

}  // namespace

Source Source::file(const std::string& path) {
  Source source;
  source.isFile_ = true;
  source.lines_ = {{files::resolve(path), 1}};
  return source;
}

Source Source::text(std::string text, std::vector<Location> lines) {
  if (text.size() > files::kMaxSourceBytes) {
    throw Error(fmt::format("the source has {} bytes, and the limit is {} MiB", text.size(),
                            files::kMaxSourceBytes >> 20));
  }
  Source source;
  source.text_ = std::move(text);
  source.lines_ = lines.empty() ? std::vector<Location>{{"<source>", 1}} : std::move(lines);
  return source;
}

std::string Source::read() const {
  return isFile_ ? files::read(path()) : text_;
}

Location Source::locate(size_t index) const {
  if (index < lines_.size()) return lines_[index];
  return {lines_.back().file, lines_.back().line + static_cast<int>(index + 1 - lines_.size())};
}

std::string Expanded::Line::comment() const {
  const size_t slashes = text.find("//", code.find_last_not_of(" \t") + 1);
  return slashes == std::string::npos ? "" : text.substr(slashes + 2);
}

Expanded::Expanded(const Source& source) {
  std::vector<std::string> open;
  if (source.isFile()) watch(source.path());
  add(source, open);
}

Expanded::Expanded(const std::vector<Source>& sources) {
  for (const Source& source : sources) append(Expanded(source));
}

Expanded Expanded::withoutIncludes(const Source& source) {
  Expanded alone;
  alone.insert(0, source.read());
  for (size_t i = 0; i < alone.lines_.size(); ++i) alone.lines_[i].where = source.locate(i);
  return alone;
}

void Expanded::add(const Source& source, std::vector<std::string>& open) {
  const std::string text = source.read();
  if (text.find('\0') != std::string::npos) {
    throw BuildError("this is not UTF-8 text: save it as UTF-8", source.locate(0));
  }
  open.push_back(source.isFile() ? source.path() : "");
  bool inBlock = false;
  bool once = false;
  size_t index = 0;
  for (std::string& line : splitLines(text)) {
    const Location where = source.locate(index++);
    const bool wasInBlock = inBlock;
    std::string code = withoutComments(line, inBlock);
    const auto [name, rest] = directiveOn(code);
    const bool isInclude =
        name == "include" && rest.size() > 2 && (rest.front() == '"' || rest.front() == '<');
    const bool isOnce = name == "pragma" && rest == "once";
    // A user's #line would put the compiler's numbers out of step with ours.
    if (!isInclude && !isOnce && name != "line") {
      push({std::move(line), std::move(code), where});
      continue;
    }
    count(line.size(), where);
    if (wasInBlock) push({"*/", "", where});
    if (isInclude) include(includedName(rest), where, open);
    if (isOnce && !once) {
      once = true;
      const std::string guard = kOnceGuard + digest({text});
      for (const char* word : {"#ifndef ", "#define "}) push({word + guard, word + guard, where});
    }
    if (inBlock) push({"/*", "", where});
  }
  if (once) push({"#endif", "#endif", {}});
  open.pop_back();
}

void Expanded::include(const std::string& name, const Location& where,
                       std::vector<std::string>& open) {
  if (++includes_ > kMaxIncludes) {
    throw BuildError(fmt::format("the source passes the limit of {} includes", kMaxIncludes),
                     where);
  }
  const auto fail = [&](const std::string& why) { push({"#error " + why, "", where}); };
  for (const std::string& path : files::includeCandidates(name, where.file)) {
    watch(path);
    if (!files::exists(path)) continue;
    // A box may be named after the shipped file that it includes.
    if (path == open.back()) continue;
    if (std::find(open.begin(), open.end(), path) != open.end()) {
      const std::string text = files::read(path);
      count(text.size(), where);
      if (!hasGuard(text)) fail(plain(name) + " includes itself");
    } else if (open.size() >= kMaxIncludeDepth) {
      fail(fmt::format("includes nest more than {} deep", kMaxIncludeDepth));
    } else {
      add(Source::file(path), open);
    }
    return;
  }
  fail(fmt::format("cannot find {} beside this file, in the sheet or among the shipped files",
                   plain(name)));
}

void Expanded::count(size_t bytes, const Location& where) {
  if ((bytes_ += bytes) <= kMaxBytes) return;
  throw BuildError(
      fmt::format("with its includes, the source passes the limit of {} MiB", kMaxBytes >> 20),
      where);
}

void Expanded::push(Line line) {
  count(line.text.size() + 1, line.where);
  if (lines_.size() >= kMaxLines) {
    throw BuildError("with its includes, the source passes the limit of 1,000,000 lines",
                     line.where);
  }
  lines_.push_back(std::move(line));
}

void Expanded::watch(const std::string& path) {
  if (std::find(files_.begin(), files_.end(), path) == files_.end()) files_.push_back(path);
}

void Expanded::append(const Expanded& other) {
  for (const Line& line : other.lines_) push(line);
  for (const std::string& path : other.files_) watch(path);
}

void Expanded::insert(size_t index, std::string_view text) {
  std::vector<Line> made;
  bool inBlock = false;
  for (const std::string& line : splitLines(text)) {
    made.push_back({line, withoutComments(line, inBlock), {}});
  }
  lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(index), made.begin(), made.end());
}

void Expanded::replace(size_t index, std::string text) {
  lines_.at(index).code = withoutComments(text);
  lines_[index].text = std::move(text);
}

std::string Expanded::text() const {
  std::string joined;
  joined.reserve(bytes_);
  for (const Line& line : lines_) joined.append(line.text).push_back('\n');
  return joined;
}

Location Expanded::locate(int line) const {
  // A generated line is blamed on the user's nearest one: the last before it, else the first.
  for (int i = std::min(line, static_cast<int>(lines_.size())) - 1; i >= 0; --i) {
    if (!lines_[i].where.file.empty()) return lines_[i].where;
  }
  for (const Line& candidate : lines_) {
    if (!candidate.where.file.empty()) return candidate.where;
  }
  return files_.empty() ? Location{} : Location{files_.front(), 1};
}

Location Expanded::locateOwn(std::string_view text) const {
  const std::string shipped = files::shipped("shaders/");
  Location first;
  for (const Line& line : lines_) {
    if (line.where.file.empty() || line.where.file.starts_with(shipped)) continue;
    if (line.code.find(text) != std::string::npos) return line.where;
    if (first.file.empty()) first = line.where;
  }
  return first.file.empty() && !files_.empty() ? Location{files_.front(), 1} : first;
}

BuildError Expanded::error(const std::string& log) const {
  std::vector<Diagnostic> diagnostics;
  for (LoggedError& entry : errorsIn(splitLines(log))) {
    diagnostics.push_back({locate(entry.line), std::move(entry.message)});
  }
  if (diagnostics.empty()) {
    const std::string message = log.substr(0, log.find_last_not_of(std::string(" \n\0", 3)) + 1);
    // NVIDIA's GLSL gives no line for a text that ends too soon.
    const int line =
        message.find("<EOF>") != std::string::npos ? static_cast<int>(lines_.size()) : 0;
    diagnostics.push_back({locate(line), message.empty() ? "the build failed" : message});
  }
  return BuildError(std::move(diagnostics), log);
}

}  // namespace afield
