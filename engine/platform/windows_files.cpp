// files.h, on Windows.
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <utility>

#include "platform/files.h"
#include "platform/windows_api.h"

namespace afield::platform {
namespace {

DWORD standardHandleOf(std::FILE* stream) {
  return stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE;
}

void redirect(std::FILE* stream, int to) {
  std::fflush(stream);
  std::clearerr(stream);
  _dup2(to, _fileno(stream));
  SetStdHandle(standardHandleOf(stream), handleOf(_fileno(stream)));
}

/// A driver with a C runtime of its own goes on writing to the handle that it found as it loaded.
/// If that were closed, the next file to be opened could be given its number.
void keepOpenForGood(std::FILE* stream) {
  static bool keptOut = false;
  static bool keptErrors = false;
  if (std::exchange(stream == stdout ? keptOut : keptErrors, true)) return;
  SetHandleInformation(handleOf(_fileno(stream)), HANDLE_FLAG_PROTECT_FROM_CLOSE,
                       HANDLE_FLAG_PROTECT_FROM_CLOSE);
}

}  // namespace

std::string withSlashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

// Not by std::filesystem, which in MinGW's library drops the first slash of //server/share.
std::string absolutePath(const std::string& folder, const std::string& path) {
  const std::string name = withSlashes(path);
  const bool whole = folder.empty() || name.starts_with('/') || (name.size() > 1 && name[1] == ':');
  const std::wstring joined = wide(whole ? name : folder + "/" + name);
  std::wstring full(GetFullPathNameW(joined.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(GetFullPathNameW(joined.c_str(), full.size(), full.data(), nullptr));
  return full.empty() ? name : withSlashes(std::filesystem::path(full).string());
}

std::string cacheFolder() {
  const wchar_t* local = _wgetenv(L"LOCALAPPDATA");
  const auto top = local != nullptr ? local : std::filesystem::temp_directory_path();
  return withSlashes(top.string()) + "/afield/cache";
}

bool writeAtomically(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::filesystem::path draft = path + "." + std::to_string(GetCurrentThreadId()) + ".part";
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  if (file && MoveFileExW(draft.c_str(), wide(path).c_str(), MOVEFILE_REPLACE_EXISTING) != 0)
    return true;
  std::filesystem::remove(draft, ignored);
  return false;
}

bool writeToDescriptor(int descriptor, std::string_view bytes) {
  DWORD written = 0;
  return WriteFile(handleOf(descriptor), bytes.data(), bytes.size(), &written, nullptr) != 0 &&
         written == bytes.size();
}

void closeDescriptor(int descriptor) {
  _close(descriptor);
}

// A temporary file, whose reader locks all that lies past `capacity`. A pipe will not do, since a
// write to a full one either waits or succeeds with no bytes, and a driver then tries for ever.
OutputCapture::OutputCapture(std::FILE* stream, size_t capacity) : stream_(stream), file_(-1) {
  static std::atomic<int> count = 0;
  std::error_code failed;
  const std::filesystem::path path =
      std::filesystem::temp_directory_path(failed) /
      ("afield-output-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(++count));
  if (failed || _fileno(stream_) < 0) return;
  constexpr int kFlags = _O_TEMPORARY | _O_SHORT_LIVED | _O_NOINHERIT;
  const int taker = _wopen(path.c_str(), kFlags | _O_WRONLY | _O_CREAT | _O_TRUNC, _S_IWRITE);
  if (taker < 0) return;
  file_ = _wopen(path.c_str(), kFlags | _O_RDONLY | _O_BINARY);
  if (file_ >= 0) {
    LockFile(handleOf(file_), capacity, 0, MAXDWORD, 0);
    original_ = _dup(_fileno(stream_));
  }
  if (original_ >= 0) {
    keepOpenForGood(stream_);
    redirect(stream_, taker);
  }
  _close(taker);
}

OutputCapture::~OutputCapture() {
  if (original_ >= 0) {
    redirect(stream_, original_);
    _close(original_);
  }
  if (file_ >= 0) _close(file_);
}

std::string OutputCapture::read(size_t most) const {
  if (original_ < 0) return {};
  std::fflush(stream_);
  std::string text(std::min<size_t>(most, _filelengthi64(file_)), '\0');
  _lseek(file_, 0, SEEK_SET);
  text.resize(std::max(_read(file_, text.data(), text.size()), 0));
  std::erase(text, '\r');
  return text;
}

}  // namespace afield::platform
