// memory.h, on Windows.
#include "platform/memory.h"
#include "platform/windows_api.h"

// After windows.h, which it needs.
#include <psapi.h>

namespace afield::platform {

FreeMemory freeMemory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  if (status.ullAvailPageFile < status.ullAvailPhys)
    return {status.ullAvailPageFile, "Windows' commit limit"};
  return {status.ullAvailPhys, "the machine's free memory"};
}

int64_t usedMemory() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return static_cast<int64_t>(counters.PagefileUsage);  // its private memory, wherever that lies
}

bool addressSpaceIsLimited() {
  return false;
}

void withLargeStacks(size_t /*bytes*/, const std::function<void()>& start) {
  start();  // the size is the program's, and cannot be changed while it runs
}

bool keepFreedHeap() {
  return false;
}

size_t pageSize() {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  return system.dwPageSize;
}

GuardedPages::GuardedPages(size_t length, size_t fence) : reservedLength_(length + 2 * fence) {
  reserved_ =
      static_cast<std::byte*>(VirtualAlloc(nullptr, reservedLength_, MEM_RESERVE, PAGE_NOACCESS));
  if (reserved_ == nullptr) return;
  data_ =
      static_cast<std::byte*>(VirtualAlloc(reserved_ + fence, length, MEM_COMMIT, PAGE_READWRITE));
}

GuardedPages::~GuardedPages() {
  if (reserved_ != nullptr) VirtualFree(reserved_, 0, MEM_RELEASE);
}

}  // namespace afield::platform
