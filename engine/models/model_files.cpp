// The half of Model that opens files: which may be opened, and how much may be read.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "models/model.h"
#include "models/text.h"
#include "platform/files.h"

namespace afield::models {
namespace {

/// False for a URL, a Windows drive, a network share and an absolute path.
bool isRelative(std::string_view name) {
  if (name.starts_with('/') || name.starts_with('\\')) return false;
  const std::string text = lowered(name);
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+.-");
  const bool hasScheme =
      end != std::string::npos && text[end] == ':' && text[0] >= 'a' && text[0] <= 'z';
  return !hasScheme;
}

std::string readBytes(const std::filesystem::path& path, size_t size) {
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (file) bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  if (!file.is_open() || file.bad()) throw Unreadable(std::generic_category().message(errno));
  return bytes;
}

}  // namespace

std::string Model::loadFile(const std::string& path) {
  files_.insert(path);

  std::error_code error;
  const bool isPlain = std::filesystem::is_regular_file(path, error);
  const uint64_t size = isPlain ? std::filesystem::file_size(path, error) : 0;
  if (error) throw Unreadable(error.message());
  if (!isPlain) throw Unreadable("it is not a plain file");  // a pipe or a device might never end

  bytes_ += std::min(size, kMaxBytes + 1);
  if (bytes_ > kMaxBytes) throw Unreadable("it passes the limit of 1 GiB");
  return readBytes(path, size);
}

std::string Model::loadBeside(std::string_view name) {
  constexpr size_t kShown = 200;
  if (!isRelative(name) || !isPrintable(name)) {
    throw Unreadable(inQuotes(name, kShown) +
                     " is not a relative path, and afield reads no others");
  }
  try {
    return loadFile(pathBeside(name));
  } catch (const Unreadable& error) {
    throw Unreadable(fmt::format("{}: {}", validUtf8(name.substr(0, kShown)), error.message()));
  }
}

bool Model::hasBeside(std::string_view name) const {
  std::error_code ignored;
  return isRelative(name) && std::filesystem::is_regular_file(pathBeside(name), ignored);
}

std::string Model::pathBeside(std::string_view name) const {
  std::string relative(name);
  std::replace(relative.begin(), relative.end(), '\\', '/');
  return platform::withSlashes((std::filesystem::path(path_).parent_path() / relative).string());
}

}  // namespace afield::models
