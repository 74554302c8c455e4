// process.h, on Windows. A channel is a named pipe, and a job object ends a child with its parent.
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "platform/process.h"
#include "platform/windows_api.h"

namespace afield::platform {
namespace {

constexpr DWORD kPipeBytes = 1 << 16;
constexpr DWORD kAborted = 3;
constexpr DWORD kFirstException = 0xC0000000;

/// Calls `move(offset, count, &moved)`, which is WriteFile() or ReadFile(), until all have moved.
template <class Move>
bool moveAll(size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    DWORD moved = 0;
    if (move(done, std::min<size_t>(size - done, kPipeBytes), &moved) == 0) return false;
    done += moved;
  }
  return true;
}

/// By the rules of CommandLineToArgvW: a backslash is doubled only before a quote.
std::wstring commandLine(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char letter : word) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\') += '"';
  }
  return wide(line);
}

/// Suspended, with `input` and `output` as the only handles that it inherits.
bool spawn(const std::vector<std::string>& command, HANDLE input, HANDLE output,
           PROCESS_INFORMATION& process) {
  std::array inherited = {input, output};
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
  std::vector<std::byte> room(bytes);
  const STARTUPINFOEXW how{
      .StartupInfo = {.cb = sizeof how,
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdInput = input,
                      .hStdOutput = output,
                      .hStdError = output},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data())};
  InitializeProcThreadAttributeList(how.lpAttributeList, 1, 0, &bytes);
  UpdateProcThreadAttribute(how.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                            inherited.data(), sizeof inherited, nullptr, nullptr);
  STARTUPINFOEXW given = how;
  const BOOL started =
      CreateProcessW(nullptr, commandLine(command).data(), nullptr, nullptr, TRUE,
                     EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW | CREATE_SUSPENDED, nullptr,
                     nullptr, &given.StartupInfo, &process);
  DeleteProcThreadAttributeList(how.lpAttributeList);
  return started != 0;
}

HANDLE jobEndingOnClose() {
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

}  // namespace

bool Channel::send(const void* data, size_t size) const {
  return moveAll(size, [&](size_t at, DWORD count, DWORD* moved) {
    return WriteFile(handleOf(descriptor_), static_cast<const char*>(data) + at, count, moved,
                     nullptr);
  });
}

bool Channel::receive(void* data, size_t size) const {
  return moveAll(size, [&](size_t at, DWORD count, DWORD* moved) {
    return ReadFile(handleOf(descriptor_), static_cast<char*>(data) + at, count, moved, nullptr);
  });
}

bool Channel::awaitBytes(std::chrono::milliseconds patience) const {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + patience;; Sleep(5)) {
    DWORD waiting = 0;
    const BOOL open = PeekNamedPipe(handleOf(descriptor_), nullptr, 0, nullptr, &waiting, nullptr);
    if (open == 0 || waiting > 0) return true;
    if (Clock::now() >= end) return false;
  }
}

std::unique_ptr<ChildProcess> ChildProcess::start(std::vector<std::string> command) {
  static std::atomic<int> count = 0;
  const std::wstring name = L"\\\\.\\pipe\\afield-child-" + std::to_wstring(GetCurrentProcessId()) +
                            L"-" + std::to_wstring(++count);
  // It has one instance, so if another process gets in first, the child's end cannot be opened.
  HANDLE ours = CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                 PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr);
  if (ours == INVALID_HANDLE_VALUE) return nullptr;
  SECURITY_ATTRIBUTES inherit{.nLength = sizeof inherit, .bInheritHandle = TRUE};
  const auto open = [&](const wchar_t* file) {
    return CreateFileW(file, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                       &inherit, OPEN_EXISTING, 0, nullptr);
  };
  HANDLE theirs = open(name.c_str());
  HANDLE nowhere = open(L"NUL");
  PROCESS_INFORMATION process{};
  const bool started = theirs != INVALID_HANDLE_VALUE && spawn(command, theirs, nowhere, process);
  CloseHandle(theirs);
  CloseHandle(nowhere);
  if (!started) {
    CloseHandle(ours);
    return nullptr;
  }
  std::unique_ptr<ChildProcess> child(new ChildProcess);
  child->descriptor_ = _open_osfhandle(reinterpret_cast<intptr_t>(ours), _O_NOINHERIT);
  child->handle_ = process.hProcess;
  child->job_ = jobEndingOnClose();
  AssignProcessToJobObject(child->job_, process.hProcess);
  ResumeThread(process.hThread);
  CloseHandle(process.hThread);
  return child;
}

bool ChildProcess::stop() {
  if (descriptor_ < 0) return false;
  // One that has hung up may still be on its way out, and to end it now would hide its status.
  if (PeekNamedPipe(handleOf(descriptor_), nullptr, 0, nullptr, nullptr, nullptr) == 0)
    WaitForSingleObject(handle_, 1000);
  DWORD status = 0;
  GetExitCodeProcess(handle_, &status);
  _close(std::exchange(descriptor_, -1));
  CloseHandle(job_);
  CloseHandle(handle_);
  return status == kAborted || status >= kFirstException;
}

Channel joinParent() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  return Channel(_fileno(stdin));
}

void setEnvironmentDefault(const char* name, const char* value) {
  if (std::getenv(name) == nullptr) _putenv_s(name, value);
}

void* loadFunction(Library library, const char* name) {
  const wchar_t* file = library == Library::Vulkan   ? L"vulkan-1.dll"
                        : library == Library::OpenCl ? L"OpenCL.dll"
                                                     : nullptr;
  // Not from the working folder, which is a sheet's.
  HMODULE loaded =
      file != nullptr ? LoadLibraryExW(file, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) : nullptr;
  return loaded != nullptr ? reinterpret_cast<void*>(GetProcAddress(loaded, name)) : nullptr;
}

void exposeLibrary(Library /*library*/) {}

const char* openClAdvice() {
  return "Install the driver from your GPU's maker, or Intel's CPU Runtime for OpenCL";
}

const char* openGlAdvice() {
  return "Install the driver from your GPU's maker, or Mesa's opengl32.dll beside python.exe";
}

}  // namespace afield::platform
