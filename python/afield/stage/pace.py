"""Tells the live loop when the next frame is due, and how much `_quality` it can afford."""

import time
from typing import Any

_RATE = 60.0
#: Frames that take this many periods are late, and ones that take this few leave room.
_LATE, _ROOMY = 1.25, 0.75
#: The change of quality in a second, on the way down and on the way up.
_FALL, _RISE = 0.6, 0.1


class Pace:
    def __init__(self) -> None:
        #: On the monotonic clock.
        self.due = 0.0
        self.quality = 1.0
        self.fps = 0.0
        self._period = 1 / _RATE
        self._began = self._interval = self._work = self._blocked = 0.0

    def begin(self, refresh_rate: int) -> None:
        """`refresh_rate` is the monitor's, or 0 if the canvas is on none."""
        self._period = 1 / max(refresh_rate or _RATE, 24)
        now = time.monotonic()
        gap, self._began = min(now - self._began, 1.0), now
        self._interval += (gap - self._interval) * (min(1.0, 2 * gap) if self.fps else 1.0)
        self._blocked = 0.0
        # A little ahead of a monitor, which sets the pace itself and must not be missed.
        ahead = 0.97 if refresh_rate else 1.0
        self.due = max(self.due, now - self._period / 4) + ahead * self._period

    @property
    def earliest(self) -> float:
        """An edit's frame may begin from then on. It takes the place of the one that is due."""
        return self.due - self._period

    def skip(self) -> int:
        """The frames that were due until now have been left out. Returns how many."""
        count = max(0, int((time.monotonic() - self.due) / self._period))
        self.due += count * self._period
        self._began += count * self._period
        self._interval = self._period if count else self._interval
        return count

    def present(self, canvas: Any) -> None:
        if not canvas._visible:
            canvas._finish()
        began = time.monotonic()
        canvas._present()
        self._blocked = min(time.monotonic() - began, self._period)

    def end(self, steady: bool) -> float:
        """Returns the frame's seconds of work. One that is not `steady`, such as an edit's, says
        little about the next."""
        self.fps = 1 / self._interval if self._interval else 0.0
        took = time.monotonic() - self._began
        if not steady:
            return took - self._blocked
        self._work += (min(took, 4 * self._period) - self._work) / 4
        share = min(max(took, self._period), 0.25)
        if self._work > _LATE * self._period:
            self.quality = max(0.0, self.quality - _FALL * share)
        elif self._work - self._blocked < _ROOMY * self._period:
            self.quality = min(1.0, self.quality + _RISE * share)
        return took - self._blocked
