#include "core/files.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "core/error.h"
#include "platform/files.h"

namespace afield::files {
namespace {

namespace fs = std::filesystem;

struct State {
  std::mutex mutex;
  std::string sheet;
  std::string shipped;
  std::map<std::string, std::optional<std::string>> overlays;
};

State& state() {
  static State instance;
  return instance;
}

std::optional<std::optional<std::string>> overlaid(const std::string& full) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().overlays.find(full);
  if (found == state().overlays.end()) return std::nullopt;
  return found->second;
}

void checkSize(const std::string& path, size_t bytes) {
  if (bytes <= kMaxSourceBytes) return;
  throw Error(fmt::format("the file has {} bytes, and the limit for source is {} MiB", bytes,
                          kMaxSourceBytes >> 20),
              {path, 1});
}

}  // namespace

void setSheetFolder(const std::string& folder) {
  const std::lock_guard lock(state().mutex);
  state().sheet = folder;
}

void setShippedFolder(const std::string& folder) {
  const std::lock_guard lock(state().mutex);
  state().shipped = folder;
}

void overlay(const std::string& path, std::optional<std::string> text) {
  const std::string full = resolve(path);
  const std::lock_guard lock(state().mutex);
  state().overlays[full] = std::move(text);
}

void clearOverlays() {
  const std::lock_guard lock(state().mutex);
  state().overlays.clear();
}

std::string resolve(const std::string& path) {
  const std::lock_guard lock(state().mutex);
  return platform::absolutePath(state().sheet, path.empty() ? "." : path);
}

bool exists(const std::string& path) {
  const std::string full = resolve(path);
  if (const auto text = overlaid(full)) return text->has_value();
  std::error_code ignored;
  return fs::is_regular_file(full, ignored);
}

std::string read(const std::string& path) {
  const std::string full = resolve(path);
  if (!exists(full)) throw Error(fmt::format("there is no file {}", full));
  if (auto text = overlaid(full)) {
    checkSize(full, (*text)->size());
    return std::move(**text);
  }
  const size_t bytes = fs::file_size(full);
  checkSize(full, bytes);
  std::string text(bytes, '\0');
  std::ifstream stream(fs::path(full), std::ios::binary);
  if (!stream) throw Error(fmt::format("cannot read {}", full));
  text.resize(stream.read(text.data(), static_cast<std::streamsize>(bytes)).gcount());
  return text;
}

std::vector<std::string> includeCandidates(const std::string& name, const std::string& from) {
  return {resolve((fs::path(from).parent_path() / name).string()), resolve(name),
          shipped("kernels/" + name), shipped("shaders/" + name),
          shipped("shaders/" + name + ".glsl")};
}

std::string shipped(const std::string& name) {
  const std::lock_guard lock(state().mutex);
  return platform::absolutePath(state().shipped, name);
}

}  // namespace afield::files
