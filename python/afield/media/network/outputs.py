"""Those of sheet.toml's [[outputs]] that go over the network, for the live loop.

The frame loop only starts each read, and sees that it has arrived. A thread for each output then
copies the frame to a worker, and waits for that. An output with no receiver reads nothing.
"""

import threading
import time
from typing import Any

import numpy as np

from afield import _engine
from afield.api.notices import mended, notice
from afield.errors import Error
from afield.platform import shared_memory
from afield.protocol.worker import Worker
from afield.sheet import Settings, frame_rate
from afield.sheet.addresses import CONTAINERS, shown_address

_RETRY_SECONDS = 1.0
#: Seconds of sending after which a receiver counts as back, and over which the pace is judged.
_STEADY_SECONDS = 5.0
#: Periods with no new frame, after which the last one is repeated.
_STILL = 3
#: The default bitrate: 12 megabits a second for 1080p at 60.
_BITS_A_PIXEL = 0.1
_LEAST_BITRATE = 2.0


class NetworkOutputs:
    """Nothing is opened until `pump` is called."""

    def __init__(self) -> None:
        self._wanted: list[dict[str, Any]] | None = None  # until they are opened
        self._open: list[NetworkOutput] = []

    def configure(self, settings: Settings) -> None:
        fps = {"fps": min(max(round(frame_rate(settings)), 1), 240)}
        self._wanted = [fps | it for it in settings.get("outputs", []) if "monitor" not in it]

    @property
    def reached(self) -> dict[str, bool]:
        """Whether each has a receiver, by its name or address."""
        return {it.table.get("ndi") or it.table["stream"]: it.reached for it in self._open}

    def pump(self, canvas: Any, drawn: bool = False) -> None:
        """Call it as soon as the canvas is `drawn`, and between frames."""
        if self._wanted is not None:
            wanted, self._wanted = self._wanted, None
            self._keep(wanted)
            for table in (it for it in wanted if it not in [each.table for each in self._open]):
                try:
                    self._open.append(NetworkOutput(table, canvas))
                except (Error, OSError) as error:
                    _engine.warn(f"{_title(table)} is left out: {error}")
        for output in self._open:
            output.pump(canvas, drawn)

    def close(self) -> None:
        self._keep([])

    def _keep(self, tables: list[dict[str, Any]]) -> None:
        for output in [it for it in self._open if it.table not in tables]:
            self._open.remove(output)
            output.close()


def _title(table: dict[str, Any]) -> str:
    if "ndi" in table:
        return f'the NDI output "{table["ndi"]}"'
    return f"the stream to {shown_address(table['stream'])}"


class NetworkOutput:
    def __init__(self, table: dict[str, Any], canvas: Any) -> None:
        self.table = table
        self.reached = False
        self._period, self._title = 1 / table["fps"], _title(table)
        region = table.get("region", [0, 0, 1, 1])
        own = (side * share for side, share in zip(canvas._size, region[2:], strict=True))
        size = table.get("size") or [max(2 * round(side / 2), 2) for side in own]
        alpha = table.get("alpha", False)
        coding = "nv12" if "stream" in table else "rgba" if alpha else "rgbx"
        self._outlet = _engine.Outlet(coding, size, region)
        self._outlet.begin(canvas)  # so that its shaders are not built as a receiver comes
        self._file = shared_memory.SharedFile("output")
        frames = (self._file.path, size, table["fps"])
        if url := table.get("stream"):
            usual = max(_BITS_A_PIXEL * size[0] * size[1] * table["fps"] / 1e6, _LEAST_BITRATE)
            how = (url, CONTAINERS[url.partition(":")[0]], table.get("bitrate", usual))
            self._worker = Worker("afield.media.network.stream_sender", *frames, *how)
        else:
            self._worker = Worker("afield.media.network.ndi", "send", *frames, table["ndi"], alpha)
        #: Whether the canvas has a picture that the receiver lacks.
        self._stale = True
        self._due = self._drawn_at = 0.0
        self._offered = 0
        self._arrived, self._closing = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name="afield output", daemon=True).start()

    def pump(self, canvas: Any, drawn: bool) -> None:
        now, slack = time.monotonic(), self._period / 4
        if drawn:
            self._stale, self._drawn_at = True, now
        # Between frames it sends only a picture that no other is about to follow.
        final = drawn or now > self._drawn_at + 2 * self._period
        wanted = self.reached and self._stale and final and now >= self._due - slack
        if wanted and self._outlet.begin(canvas):
            self._stale, self._due = False, max(self._due, now - slack) + self._period
        if self._outlet.collect() and self.reached:
            self._offered += 1
            self._arrived.set()

    def close(self) -> None:
        self._closing.set()
        self._arrived.set()
        self._worker.interrupt()
        mended(self._title)
        mended(f"pace of {self._title}")

    def _run(self) -> None:
        room = np.frombuffer(self._file.map(self._outlet.bytes), np.uint8)
        while not self._closing.is_set():
            try:
                if self._worker.call("join"):
                    self._send(room)
            except Error as error:
                was, self.reached = self.reached, False
                if not self._closing.is_set():
                    state = "has stopped" if was else "cannot start"
                    notice(self._title, f"{self._title} {state} ({error.message}): trying again")
                self._closing.wait(0 if was else _RETRY_SECONDS)
        self._worker.close()
        self._file.close()

    def _send(self, room: Any) -> None:
        """Until the receiver goes. A picture that stands still is sent again and again."""
        self._arrived.clear()
        self._stale = self.reached = True
        patience, sent, since = None, 0, (time.monotonic(), self._offered)
        while not self._closing.is_set():
            if new := self._arrived.wait(patience):
                self._arrived.clear()
                sent += self._outlet.take(room)
            if not self._worker.call("send", new):
                break
            patience = self._period * (_STILL if new else 1)
            if time.monotonic() > since[0] + _STEADY_SECONDS:
                self._judge(sent, self._offered - since[1])
                sent, since = 0, (time.monotonic(), self._offered)
        self.reached = False

    def _judge(self, sent: int, offered: int) -> None:
        mended(self._title, f"{self._title} is being sent")
        if sent < 0.8 * offered - 2:
            text = f"{self._title} keeps up with only {sent / offered:.0%} of its frames"
            notice(f"pace of {self._title}", f"{text}: give it a smaller size, fps or bitrate")
