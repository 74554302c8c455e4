"""The clock that timeouts run on. It stands still for all that is not a box's own doing.

That is a wait for a build, a time in which this process did not run, as in a suspend, and a time in
which it is held up: its supervisor is stopped, or its window is dragged. The watchdog ticks it.
"""

import threading
import time

from afield import _engine
from afield.platform import this_process


class WorkingTime:
    """`period` is the seconds that should pass between calls of `tick`."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._excused = 0.0
        self._ticked, self._computed = time.monotonic(), time.process_time()

    def now(self) -> float:
        return time.monotonic() - _engine.secondsWaitedForBuilds() - self._excused

    def join(self, thread: threading.Thread, limit: float | None) -> None:
        """Wait for the thread to end, for at most `limit` seconds of this clock."""
        began = self.now()
        thread.join(limit)
        while limit and thread.is_alive():
            thread.join(2 * self._period)  # after a stop, the next tick puts the clock back
            if self.now() - began >= limit:
                return

    def tick(self) -> bool:
        """Whether time since the last tick has been taken off the clock."""
        ticked, computed = time.monotonic(), time.process_time()
        passed, busy = ticked - self._ticked, computed - self._computed
        self._ticked, self._computed = ticked, computed
        # A tick is also late when a long call keeps Python to itself, but then the process is busy.
        lost = passed - self._period - busy
        if this_process.is_held_up():
            lost = passed
        elif lost < self._period:
            return False
        self._excused += lost
        return True
