"""Sends the picture, scaled down, to the editor or the supervisor through shared memory."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from afield.protocol.preview import PreviewWriter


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
        self._began = self._took = 0.0
        #: Each picture is the same work, so one that took longer than these met a compiler.
        self._costs = deque([0.0] * 3, maxlen=3)
        self._reading: Any = None

    def pump(self) -> None:
        if self._reading is not None:
            reading, self._reading, began = self._reading, None, time.monotonic()
            self._writer.write(reading.result())
            self._costs.append(self._took + time.monotonic() - began)
        now, size = time.monotonic(), self._writer.wanted()
        # A little early, so that it keeps step with every second frame of sixty.
        interval = max(0.9 * self._interval, min(self._costs) / self._share)
        if now >= self._began + interval and (self.stale or size != self._size):
            self.stale, self._size, self._began = False, size, now
            self._reading = self._begin(*size)
            self._took = time.monotonic() - now
