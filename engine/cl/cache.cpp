#include "cl/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <tuple>

#include "core/hash.h"
#include "platform/files.h"

namespace afield::cl::cache {
namespace {

namespace fs = std::filesystem;

/// A small file counts as this much, which also bounds how many there are.
constexpr size_t kLeastCounted = 32 << 10;

// The first line also holds a digest of the rest, since drivers crash on a damaged binary. Each
// part is its length, a newline and its bytes.
std::string heading(std::string_view body) {
  return fmt::format("afield-cache 1 {}", digest({body}));
}

}  // namespace

std::string folder() {
  return platform::cacheFolder() + "/opencl";
}

std::vector<std::string> load(const std::string& path) {
  std::ifstream file(fs::path(path), std::ios::binary);
  std::string first;
  std::stringstream body;
  if (!std::getline(file, first) || !(body << file.rdbuf()) || first != heading(body.view()))
    return {};
  std::vector<std::string> parts;
  for (size_t size = 0; body >> size && body.ignore();)
    body.read(parts.emplace_back(size, '\0').data(), static_cast<std::streamsize>(size));
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return parts;
}

void store(const std::string& path, const std::vector<std::string>& parts) {
  std::string body;
  for (const std::string& part : parts) body += fmt::format("{}\n{}", part.size(), part);
  platform::writeAtomically(path, heading(body) + '\n' + body);
}

void prune(const std::string& folder, size_t bytes) {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, size_t, fs::path>> files;
  for (fs::directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    const size_t size = it->file_size(error);
    if (!error) files.emplace_back(it->last_write_time(error), size, it->path());
  }
  std::sort(files.rbegin(), files.rend());
  size_t kept = 0;
  for (const auto& [time, size, path] : files) {
    if ((kept += std::max(size, kLeastCounted)) > bytes) fs::remove(path, error);
  }
}

}  // namespace afield::cl::cache
