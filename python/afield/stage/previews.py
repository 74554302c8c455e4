"""Sends the picture, scaled down, to the editor or the supervisor through shared memory."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from afield.protocol.preview import PreviewWriter

#: Seconds. The first picture also compiles a shader, which is no reason to wait long for the next.
_LONGEST_DELAY = 0.5


class PreviewSender:
    """One reader's stream. A picture is asked for in one frame and fetched in the next.

    `begin` starts to read a picture that fits a width and a height. With `share`, pictures come
    less often if they would take more than that share of the time.
    """

    def __init__(
        self, path: str, interval: float, begin: Callable[[int, int], Any], share: float = math.inf
    ) -> None:
        self._writer = PreviewWriter(path)
        self._interval = interval
        self._begin = begin
        self._share = share
        #: Whether the canvas has been drawn since the last picture was asked for.
        self.stale = True
        self._size = (0, 0)
        self._due = 0.0
        #: When the last picture's time will have come down to its share.
        self._paid = 0.0
        self._reading: Any = None

    def pump(self) -> None:
        if self._reading is not None:
            reading, self._reading = self._reading, None
            with self._paid_for():
                self._writer.write(reading.result())
        now, size = time.monotonic(), self._writer.wanted()
        if now >= max(self._due, self._paid) and (self.stale or size != self._size):
            # A little early, so that it keeps step with every second frame of sixty.
            self.stale, self._size, self._due = False, size, now + 0.9 * self._interval
            self._paid = now
            with self._paid_for():
                self._reading = self._begin(*size)

    @contextmanager
    def _paid_for(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._paid += min((time.monotonic() - began) / self._share, _LONGEST_DELAY)
