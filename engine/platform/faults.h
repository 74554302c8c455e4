// Hears that the process is crashing, or has been asked why it hangs. core/faults.h calls it.
#pragma once

#include <cstdint>

namespace afield::platform {

struct Fault {
  bool hung = false;      ///< the supervisor asks; otherwise the process is crashing
  bool inDriver = false;  ///< a bad access or instruction, on a thread that is not the main one
  uintptr_t address = 0;  ///< of a bad access
};

/// It runs amid the fault, so it may neither allocate nor lock. A crash gives it three
/// seconds, and then takes the course that it would have taken.
using FaultHandler = void (*)(const Fault&);

/// Call it on the main thread.
void catchFaults(FaultHandler handler);
/// Undoes the work of a driver that has installed handlers of its own. Safe on any thread, and it
/// does nothing before catchFaults().
void reclaimFaults();

}  // namespace afield::platform
