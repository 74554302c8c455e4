"""Windows under a fullscreen canvas and its outputs, so that a stage that dies or moves uncovers
its own recent frame. `placement.py` says where they go."""

import asyncio
import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from typing import Any

from afield.platform import child_process
from afield.protocol.opening import CanvasPlace

_PATIENCE = 10.0  # seconds, after which the show goes on with no backdrop

#: A monitor's number, or its name.
MonitorKey = int | str


def monitors_of(canvas: CanvasPlace, settings: Mapping[str, Any]) -> set[MonitorKey]:
    """Those that the show fills."""
    if canvas.mode != "fullscreen":
        return set()
    given = {it["monitor"] for it in settings.get("outputs", []) if "monitor" in it}
    return given or {canvas.monitor or 0}


class Backdrops:
    """One for each monitor. A new one lies on top, so open it before the stage goes there."""

    def __init__(self) -> None:
        #: By monitor, the shared memory that the stage is to send stills to.
        self.paths: dict[MonitorKey, str] = {}
        #: The monitors by number, once a stage has said. A new process would number them afresh.
        self.names: list[str] = []
        #: Given True when one has followed its monitor, and False when it has gone with it.
        self.on_change: Callable[[bool], None] = lambda moved: None
        #: Called again and again while one has the keys, which may keep it over the canvas.
        self.on_focus: Callable[[], None] = lambda: None
        self._processes: dict[MonitorKey, subprocess.Popen[bytes]] = {}

    async def cover(
        self, monitors: Set[MonitorKey], first: str | None = None, again: bool = False
    ) -> set[MonitorKey]:
        """Open those that are missing, and say which did. `first` is a preview's path, whose
        picture they show until the stage sends its own. One ends when its monitor is unplugged,
        and with `again` is missing then."""
        if again:
            self.keep({key for key, process in self._processes.items() if process.poll() is None})
        missing = [it for it in monitors - self._processes.keys() if self._spelled(it)]
        opened = await asyncio.gather(*(self._open(it, first) for it in missing))
        return {monitor for monitor, did in zip(missing, opened, strict=True) if did}

    def _spelled(self, monitor: MonitorKey) -> str:
        """As the backdrop's process takes it. Empty for one that is known not to be there."""
        if not self.names:
            return str(monitor)
        if isinstance(monitor, int):
            return "".join(self.names[monitor : monitor + 1])
        return monitor if monitor in self.names else ""

    def keep(self, monitors: Set[MonitorKey]) -> None:
        """Close all the others."""
        for monitor in self._processes.keys() - monitors:
            process = self._processes.pop(monitor)
            process.kill()
            process.wait()
            self.paths.pop(monitor, None)

    async def _open(self, monitor: MonitorKey, first: str | None) -> bool:
        command = child_process.command(
            "afield.supervisor.backdrop_window", os.getpid(), self._spelled(monitor), first or ""
        )
        process = child_process.start_detached(command, stdout=subprocess.PIPE)
        self._processes[monitor] = process
        loop = asyncio.get_running_loop()
        reading: asyncio.Future[str] = loop.create_future()

        def hear(line: str) -> None:
            if not reading.done():
                reading.set_result(line)
            elif line == "focused":
                self.on_focus()
            elif line and self._processes.get(monitor) is process:
                if line == "unplugged":
                    self.keep(self._processes.keys() - {monitor})
                self.on_change(line == "moved")

        threading.Thread(target=_read, args=[process, loop, hear], daemon=True).start()
        try:
            path = await asyncio.wait_for(reading, _PATIENCE)
        except TimeoutError:
            path = ""
        except asyncio.CancelledError:
            self.keep(self._processes.keys() - {monitor})
            raise
        if path:
            self.paths[monitor] = path
        else:
            self.keep(self._processes.keys() - {monitor})
        return bool(path)


def _read(process: Any, loop: asyncio.AbstractEventLoop, hear: Callable[[str], None]) -> None:
    """Pass on each line that it prints, and then an empty one."""
    with process.stdout as pipe, suppress(RuntimeError):  # the loop has closed
        for line in pipe:
            loop.call_soon_threadsafe(hear, line.decode().strip())
        loop.call_soon_threadsafe(hear, "")
