// The system's memory: how much is left, and pages that fault when a kernel strays. The allocator
// and its budget call it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace afield::platform {

struct FreeMemory {
  uint64_t bytes;
  const char* limitedBy;  ///< completes "… leaves 2 GiB"
};

/// How much more this process can take: the least that the machine and each of its limits leave.
FreeMemory freeMemory();
/// What it has in memory, but for mapped files. It is quick enough to ask around every call.
int64_t usedMemory();
/// Whether address space that is only reserved counts against a limit.
bool addressSpaceIsLimited();
size_t pageSize();
/// Has the heap keep up to 32 MiB that is freed, for its next use. False if it cannot be asked to.
bool keepFreedHeap();
/// Calls `start`. Threads that begin meanwhile get stacks of `bytes`, where the system can give
/// them for nothing but address space.
void withLargeStacks(size_t bytes, const std::function<void()>& start);

/// Zeroed pages, with `fence` bytes on each side that fault when touched. Both sizes are in whole
/// pages. The memory counts as taken at once, and the fences take only address space.
class GuardedPages {
 public:
  GuardedPages(size_t length, size_t fence);
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages();

  /// Null if the system refused.
  std::byte* data() const { return data_; }

 private:
  size_t reservedLength_;
  std::byte* reserved_ = nullptr;
  std::byte* data_ = nullptr;
};

}  // namespace afield::platform
