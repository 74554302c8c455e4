"""Windows under a fullscreen canvas and its outputs, so that a stage that dies or moves uncovers
its own recent frame. `placement.py` says where they go."""

import asyncio
import os
import subprocess
from collections.abc import Mapping, Set
from typing import IO, Any

from afield.platform import child_process
from afield.protocol.opening import CanvasPlace

_PATIENCE = 10.0  # seconds, after which the show goes on with no backdrop


def monitors_of(canvas: CanvasPlace, settings: Mapping[str, Any]) -> set[int]:
    """Those that the show fills."""
    if canvas.mode != "fullscreen":
        return set()
    return {it["monitor"] for it in settings.get("outputs", [])} or {canvas.monitor or 0}


class Backdrops:
    """One for each monitor. A new one lies on top, so open it before the stage goes there."""

    def __init__(self) -> None:
        #: By monitor, the shared memory that the stage is to send stills to.
        self.paths: dict[int, str] = {}
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    async def cover(self, monitors: Set[int], first: str | None = None) -> bool:
        """Open those that are missing, and say whether any did. `first` is a preview's path, whose
        picture they show until the stage sends its own."""
        missing = monitors - self._processes.keys()
        return any(await asyncio.gather(*(self._open(it, first) for it in sorted(missing))))

    def keep(self, monitors: Set[int]) -> None:
        """Close all the others."""
        for monitor in self._processes.keys() - monitors:
            process = self._processes.pop(monitor)
            process.kill()
            process.wait()
            self.paths.pop(monitor, None)

    async def _open(self, monitor: int, first: str | None) -> bool:
        command = child_process.command(
            "afield.supervisor.backdrop_window", os.getpid(), monitor, first or ""
        )
        process = child_process.start_detached(command, stdout=subprocess.PIPE)
        self._processes[monitor] = process
        assert process.stdout is not None
        reading = asyncio.to_thread(_first_line, process.stdout)
        try:
            path = await asyncio.wait_for(reading, _PATIENCE)
        except TimeoutError:
            path = ""
        except asyncio.CancelledError:
            self.keep(self._processes.keys() - {monitor})  # or the loop would wait for the thread
            raise
        if path:
            self.paths[monitor] = path
        else:
            self.keep(self._processes.keys() - {monitor})
        return bool(path)


def _first_line(pipe: IO[bytes]) -> str:
    with pipe:
        return pipe.readline().decode().strip()
