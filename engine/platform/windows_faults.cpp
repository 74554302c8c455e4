// faults.h, on Windows. A thread of its own calls the handler, so that a thread which has faulted
// can give up on one that is stuck in a driver.
#include <atomic>
#include <csignal>
#include <thread>

#include "platform/faults.h"
#include "platform/windows_api.h"

namespace afield::platform {
namespace {

constexpr DWORD kReportMilliseconds = 3000;
constexpr DWORD kCppException = 0x20474343;  // as GCC throws it

std::atomic<FaultHandler> faultHandler = nullptr;
void (*earlierAbortHandler)(int) = SIG_DFL;
DWORD mainThread = 0;
SRWLOCK oneFaultAtATime = SRWLOCK_INIT;
Fault presentFault;
HANDLE faultBegan = nullptr;
HANDLE faultReported = nullptr;
std::atomic<DWORD> reportingThread = 0;

void serveFaults() {
  reportingThread = GetCurrentThreadId();
  while (WaitForSingleObject(faultBegan, INFINITE) == WAIT_OBJECT_0) {
    faultHandler.load()(presentFault);
    SetEvent(faultReported);
  }
}

void reportFault(const Fault& fault) {
  if (GetCurrentThreadId() == reportingThread) return;
  AcquireSRWLockExclusive(&oneFaultAtATime);
  static bool stuck = false;
  if (!stuck) {
    presentFault = fault;
    SetEvent(faultBegan);
    stuck = WaitForSingleObject(faultReported, kReportMilliseconds) != WAIT_OBJECT_0;
  }
  ReleaseSRWLockExclusive(&oneFaultAtATime);
}

/// Intel's OpenCL runs a share of a kernel on the thread that waits for it, main or not.
bool wasCompiledByDriver(const void* instruction) {
  MEMORY_BASIC_INFORMATION pages{};
  return VirtualQuery(instruction, &pages, sizeof pages) != 0 && pages.Type == MEM_PRIVATE;
}

LONG CALLBACK onUnhandled(EXCEPTION_POINTERS* raised) {
  const DWORD code = raised->ExceptionRecord->ExceptionCode;
  if (code == kCppException) return EXCEPTION_CONTINUE_EXECUTION;  // which goes on to abort
  TerminateProcess(GetCurrentProcess(), code);
  return EXCEPTION_EXECUTE_HANDLER;
}

/// It hears of an exception before any code can catch it. A later hook would never be called for a
/// kernel, since Windows cannot unwind through the code that a driver has compiled.
LONG CALLBACK onException(EXCEPTION_POINTERS* raised) {
  // Intel's OpenCL sets a filter at a time of its own, which takes seconds to print a backtrace.
  SetUnhandledExceptionFilter(onUnhandled);
  const EXCEPTION_RECORD& record = *raised->ExceptionRecord;
  const bool badAccess = record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
  if (badAccess || record.ExceptionCode == EXCEPTION_ILLEGAL_INSTRUCTION) {
    reportFault({.inDriver = GetCurrentThreadId() != mainThread ||
                             wasCompiledByDriver(record.ExceptionAddress),
                 .address = badAccess ? record.ExceptionInformation[1] : 0});
  }
  return EXCEPTION_CONTINUE_SEARCH;
}

/// Python's handler, if that was the earlier one, writes the stacks of its threads.
void abortAsBefore() {
  std::signal(SIGABRT, earlierAbortHandler);
  std::raise(SIGABRT);
}

void onAbort(int /*signal*/) {
  reportFault({});
  abortAsBefore();
}

/// The supervisor asks by setting the event, and only of a process that it is about to end.
void awaitQuestion(HANDLE asked) {
  if (WaitForSingleObject(asked, INFINITE) != WAIT_OBJECT_0) return;
  reportFault({.hung = true});
  abortAsBefore();
}

}  // namespace

void catchFaults(FaultHandler handler) {
  mainThread = GetCurrentThreadId();
  if (faultHandler.exchange(handler) != nullptr) return;
  faultBegan = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  faultReported = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  const std::wstring question = L"afield-hung-" + std::to_wstring(GetCurrentProcessId());
  std::thread(serveFaults).detach();
  std::thread(awaitQuestion, CreateEventW(nullptr, FALSE, FALSE, question.c_str())).detach();
  earlierAbortHandler = std::signal(SIGABRT, onAbort);
  AddVectoredExceptionHandler(0, onException);
}

void reclaimFaults() {
  if (faultHandler != nullptr) std::signal(SIGABRT, onAbort);
}

}  // namespace afield::platform
