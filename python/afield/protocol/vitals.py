"""What a stage is doing, in memory that its supervisor can read while it hangs or is dead."""

import struct
import time
from mmap import mmap
from typing import NamedTuple

# Every number is 8 bytes and aligned, so that a reader never sees half of one.
_DEADLINE, _LIMIT, _FRAME, _TIME, _X, _DRAWN = range(6)
_NUMBERS = 6
_BOX = struct.Struct("256p")
VITALS_BYTES = 8 * _NUMBERS + _BOX.size


class VitalsReading(NamedTuple):
    #: On the clock of `time.perf_counter`, which all processes share; 0 for none.
    deadline: float
    #: The seconds that the present work was allowed.
    limit: float
    frame: int
    time: float
    x: float
    #: The frames that this process has drawn.
    drawn: int
    box: str


class Vitals:
    """The stage writes, and the supervisor reads. With no `memory`, nobody else can see it."""

    def __init__(self, memory: mmap | None = None) -> None:
        self._memory = bytearray(VITALS_BYTES) if memory is None else memory
        self._numbers = memoryview(self._memory)[: 8 * _NUMBERS].cast("d")

    def enter(self, box: str, seconds: float | None) -> None:
        """`box` ("" for none) is about to work, and has hung if that takes over `seconds`."""
        _BOX.pack_into(self._memory, 8 * _NUMBERS, box.encode(errors="replace"))
        self._numbers[_LIMIT] = seconds or 0.0
        self.allow(seconds)

    def allow(self, seconds: float | None) -> None:
        """Move the deadline to `seconds` from now, or remove it. Safe on any thread."""
        self._numbers[_DEADLINE] = time.perf_counter() + seconds if seconds else 0.0

    def drew(self, frame: int, time: float, x: float) -> None:
        numbers = self._numbers
        numbers[_FRAME], numbers[_TIME], numbers[_X] = frame, time, x
        numbers[_DRAWN] += 1

    def left_out(self, frames: int) -> None:
        """They would have been the same as the last, and count as drawn."""
        self._numbers[_DRAWN] += frames

    def read(self) -> VitalsReading:
        deadline, limit, frame, seconds, x, drawn = self._numbers
        box = _BOX.unpack_from(self._memory, 8 * _NUMBERS)[0].decode(errors="replace")
        return VitalsReading(deadline, limit, int(frame), seconds, x, int(drawn), box)
