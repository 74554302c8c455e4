// Files and descriptors, where the standard library is not enough.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace afield::platform {

/// The engine's paths are UTF-8, with forward slashes on every system. To open one, make a
/// std::filesystem::path of it: on Windows, a stream or fopen() reads a string in another encoding.
std::string withSlashes(std::string path);
/// The normal form of a path that starts at `folder`, or at the working folder if that is empty.
std::string absolutePath(const std::string& folder, const std::string& path);

/// Where afield keeps what it can make again.
std::string cacheFolder();

/// Replaces the file in one step, so that a reader in any process finds the old bytes or the new.
/// It makes the folders that are missing. False if it could not, and the file is then as it was.
bool writeAtomically(const std::string& path, std::string_view bytes);

/// One unbuffered write, which is safe in a fault handler.
bool writeToDescriptor(int descriptor, std::string_view bytes);
void closeDescriptor(int descriptor);

/// Keeps what any library writes to stdout or to stderr, for as long as it lives.
class OutputCapture {
 public:
  /// Writes past `capacity` bytes fail. If the system refuses, the output goes where it did.
  OutputCapture(std::FILE* stream, size_t capacity);
  OutputCapture(const OutputCapture&) = delete;
  OutputCapture& operator=(const OutputCapture&) = delete;
  ~OutputCapture();

  /// What has been written so far, up to `most` bytes.
  std::string read(size_t most) const;

 private:
  std::FILE* stream_;
  int file_;
  int original_ = -1;
};

}  // namespace afield::platform
