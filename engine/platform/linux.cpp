// The headers of this folder, on Linux. No other file includes a system's own headers.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "platform/faults.h"
#include "platform/files.h"
#include "platform/memory.h"
#include "platform/process.h"

namespace afield::platform {
namespace {

/// glibc has gettid only from 2.30, and the wheel is for 2.28.
pid_t threadId() {
  return static_cast<pid_t>(syscall(SYS_gettid));
}

}  // namespace

// Memory

namespace {

/// The number after `key` in a file of lines such as "MemAvailable: 12 kB". With no key, its first.
std::optional<uint64_t> numberIn(const std::filesystem::path& path, const std::string& key = {}) {
  std::ifstream file(path);
  std::string word;
  while (!key.empty() && file >> word && word != key)
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

void narrow(FreeMemory& least, uint64_t limit, uint64_t used, const char* limitedBy) {
  const uint64_t left = limit - std::min(limit, used);
  if (left < least.bytes) least = {left, limitedBy};
}

void narrowByCgroups(FreeMemory& least) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool v2 = line.starts_with("0::");
    if (!v2 && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path top = v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find(":/") + 2);;
         group = group.parent_path()) {
      const auto folder = top / group;
      if (const auto limit = numberIn(folder / (v2 ? "memory.max" : "memory.limit_in_bytes"))) {
        const uint64_t used =
            numberIn(folder / (v2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
        uint64_t cached = 0;  // files, which the kernel drops before it runs out
        for (const std::string key : {"inactive_file", "active_file"})
          cached += numberIn(folder / "memory.stat", v2 ? key : "total_" + key).value_or(0);
        narrow(least, *limit, used - std::min(used, cached), "its cgroup's memory cap");
      }
      if (!group.has_relative_path()) break;
    }
  }
}

rlim_t limitOn(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

FreeMemory freeMemory() {
  FreeMemory least{std::numeric_limits<uint64_t>::max(), ""};
  if (const auto available = numberIn("/proc/meminfo", "MemAvailable:"))
    least = {*available * 1024, "the machine's free memory"};
  narrowByCgroups(least);
  for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    if (limitOn(resource) == RLIM_INFINITY) continue;
    narrow(least, limitOn(resource), numberIn("/proc/self/status", key).value_or(0) * 1024,
           "the process's memory limit");
  }
  return least;
}

int64_t usedMemory() {
  static const int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 200> text{};
  if (pread(statm, text.data(), text.size() - 1, 0) < 0) return 0;
  std::array<int64_t, 3> pages{};  // in all, resident, and of those the mapped files'
  char* next = text.data();
  for (int64_t& count : pages) count = std::strtoll(next, &next, 10);
  return (pages[1] - pages[2]) * static_cast<int64_t>(pageSize());
}

bool addressSpaceIsLimited() {
  return limitOn(RLIMIT_AS) != RLIM_INFINITY;
}

size_t pageSize() {
  return static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

bool keepFreedHeap() {
  // By mallopt(3), once glibc has freed a mapped block of this size, it keeps twice as much of its
  // heap. Setting that directly would stop it from rising further.
  void* volatile block = std::malloc(size_t{16} << 20);
  std::free(block);
  return true;
}

void withLargeStacks(size_t bytes, const std::function<void()>& start) {
  constexpr uint64_t kStrictAccounting = 2;
  pthread_attr_t usual;
  if (addressSpaceIsLimited() || limitOn(RLIMIT_DATA) != RLIM_INFINITY ||
      numberIn("/proc/sys/vm/overcommit_memory") == kStrictAccounting ||
      pthread_getattr_default_np(&usual) != 0) {
    return start();
  }
  size_t before = 0;
  pthread_attr_getstacksize(&usual, &before);
  const auto restore = [before](pthread_attr_t* attributes) {
    pthread_attr_setstacksize(attributes, before);
    pthread_setattr_default_np(attributes);
    pthread_attr_destroy(attributes);
  };
  const std::unique_ptr<pthread_attr_t, decltype(restore)> restoring(&usual, restore);
  pthread_attr_setstacksize(&usual, std::max(before, bytes));
  pthread_setattr_default_np(&usual);
  start();
}

GuardedPages::GuardedPages(size_t length, size_t fence) : reservedLength_(length + 2 * fence) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS;
  void* reserved = mmap(nullptr, reservedLength_, PROT_NONE, kFlags | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) return;
  reserved_ = static_cast<std::byte*>(reserved);
  void* usable = mmap(reserved_ + fence, length, PROT_READ | PROT_WRITE,
                      kFlags | MAP_FIXED | MAP_POPULATE, -1, 0);
  if (usable != MAP_FAILED) data_ = static_cast<std::byte*>(usable);
}

GuardedPages::~GuardedPages() {
  if (reserved_ != nullptr) munmap(reserved_, reservedLength_);
}

// Faults

namespace {

// SIGFPE is left alone: PoCL handles it, to carry on after an integer division by zero.
constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGUSR2};

std::atomic<FaultHandler> faultHandler = nullptr;
std::array<struct sigaction, NSIG> earlierActions{};
std::atomic<bool> dying = false;
pid_t mainThread = 0;

void onSignal(int signal, siginfo_t* details, void* /*context*/) {
  const FaultHandler handler = faultHandler;
  if (signal == SIGUSR2) {
    const int saved = errno;
    handler({.hung = true});
    errno = saved;
    return;
  }
  if (dying.exchange(true)) {
    sleep(2);  // a kernel's other threads fault too, and must not cut the report short
  } else {
    alarm(3);  // ends the process if the handler is stuck in a driver
    const bool byHardware = details->si_code > 0;
    handler({.inDriver = byHardware && threadId() != mainThread,
             .address = byHardware ? reinterpret_cast<uintptr_t>(details->si_addr) : 0});
  }
  sigaction(signal, &earlierActions[signal], nullptr);
  raise(signal);
}

void installHandlers(bool first) {
  struct sigaction action {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const int signal : kSignals)
    sigaction(signal, &action, first ? &earlierActions[signal] : nullptr);
}

}  // namespace

void catchFaults(FaultHandler handler) {
  mainThread = threadId();
  installHandlers(faultHandler.exchange(handler) == nullptr);
}

void reclaimFaults() {
  if (faultHandler != nullptr) installHandlers(false);
}

// Processes

namespace {

/// Calls `move(offset)`, which is send() or recv(), until `size` bytes have moved.
template <class Move>
bool moveAll(size_t size, Move move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    done += moved;
  }
  return true;
}

const char* fileOf(Library library) {
  constexpr std::array kFiles = {"libvulkan.so.1", "libX11.so.6", "libEGL.so.1", "libGLX.so.0",
                                 "libOpenCL.so.1"};
  return kFiles.at(static_cast<size_t>(library));
}

/// The commands that install a loader and a driver for the CPU.
struct PackageManager {
  const char* program;
  const char* openCl;
  const char* openGl;
};

std::string driverAdvice(const char* PackageManager::*command) {
  constexpr std::array<PackageManager, 3> kManagers = {{
      {"/usr/bin/apt", "sudo apt install pocl-opencl-icd ocl-icd-libopencl1",
       "sudo apt install libegl1 libgl1 libgl1-mesa-dri"},
      {"/usr/bin/dnf", "sudo dnf install pocl ocl-icd",
       "sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers"},
      {"/usr/bin/pacman", "sudo pacman -S pocl ocl-icd", "sudo pacman -S mesa"},
  }};
  const std::string start = "Install your GPU's driver, or one for the CPU: ";
  for (const PackageManager& manager : kManagers) {
    if (access(manager.program, X_OK) == 0) return start + manager.*command;
  }
  return start + (command == &PackageManager::openCl ? "PoCL, with the ICD loader" : "Mesa");
}

}  // namespace

bool Channel::send(const void* data, size_t size) const {
  return moveAll(size, [&](size_t at) {
    return ::send(descriptor_, static_cast<const char*>(data) + at, size - at, MSG_NOSIGNAL);
  });
}

bool Channel::receive(void* data, size_t size) const {
  return moveAll(size, [&](size_t at) {
    return recv(descriptor_, static_cast<char*>(data) + at, size - at, 0);
  });
}

bool Channel::awaitBytes(std::chrono::milliseconds patience) const {
  using Clock = std::chrono::steady_clock;
  pollfd watched{descriptor_, POLLIN, 0};
  for (const auto end = Clock::now() + patience;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()).count();
    const int ready = poll(&watched, 1, std::max(static_cast<int>(left), 0));
    if (ready >= 0 || errno != EINTR) return ready != 0;
  }
}

std::unique_ptr<ChildProcess> ChildProcess::start(std::vector<std::string> command) {
  std::unique_ptr<ChildProcess> child(new ChildProcess);
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return nullptr;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
  const int error = posix_spawn(&child->id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    return nullptr;
  }
  child->descriptor_ = ends[0];
  return child;
}

bool ChildProcess::stop() {
  if (descriptor_ < 0) return false;
  close(std::exchange(descriptor_, -1));
  int status = 0;
  kill(id_, SIGKILL);
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM;
}

Channel joinParent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return Channel(STDIN_FILENO);
}

void setEnvironmentDefault(const char* name, const char* value) {
  setenv(name, value, 0);
}

void* loadFunction(Library library, const char* name) {
  void* loaded = dlopen(fileOf(library), RTLD_NOW | RTLD_LOCAL);
  return loaded != nullptr ? dlsym(loaded, name) : nullptr;
}

void exposeLibrary(Library library) {
  dlopen(fileOf(library), RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
}

const char* openClAdvice() {
  static const std::string advice = driverAdvice(&PackageManager::openCl);
  return advice.c_str();
}

const char* openGlAdvice() {
  static const std::string advice = driverAdvice(&PackageManager::openGl);
  return advice.c_str();
}

// Files

std::string withSlashes(std::string path) {
  return path;
}

std::string absolutePath(const std::string& folder, const std::string& path) {
  return std::filesystem::absolute(std::filesystem::path(folder) / path).lexically_normal();
}

std::string cacheFolder() {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && chosen[0] == '/') return std::string(chosen) + "/afield";
  const char* home = std::getenv("HOME");
  return std::string(home == nullptr ? "/nonexistent" : home) + "/.cache/afield";
}

bool writeAtomically(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::string draft = path + "." + std::to_string(threadId()) + ".part";
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  std::filesystem::remove(draft, ignored);
  return false;
}

bool writeToDescriptor(int descriptor, std::string_view bytes) {
  return write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
}

void closeDescriptor(int descriptor) {
  close(descriptor);
}

OutputCapture::OutputCapture(std::FILE* stream, size_t capacity)
    : stream_(stream), file_(memfd_create("afield-output", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  if (file_ < 0 || ftruncate(file_, static_cast<off_t>(capacity)) != 0) return;
  fcntl(file_, F_ADD_SEALS, F_SEAL_GROW);
  std::fflush(stream_);
  original_ = fcntl(fileno(stream_), F_DUPFD_CLOEXEC, 0);
  if (original_ >= 0) dup2(file_, fileno(stream_));
}

OutputCapture::~OutputCapture() {
  if (original_ >= 0) {
    std::fflush(stream_);
    std::clearerr(stream_);
    dup2(original_, fileno(stream_));
    close(original_);
  }
  if (file_ >= 0) close(file_);
}

std::string OutputCapture::read(size_t most) const {
  if (original_ < 0) return {};
  std::fflush(stream_);
  std::string text(std::clamp<off_t>(lseek(file_, 0, SEEK_CUR), 0, static_cast<off_t>(most)), '\0');
  text.resize(std::max<ssize_t>(pread(file_, text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace afield::platform
