"""Streams: the sounds, films and cameras that move on with each frame.

Whatever opens one claims it from `held`, and the live set advances those that are held.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from afield import _context
from afield._context import is_live as is_live
from afield._engine import Run
from afield.api.typos import WarnsOfTypos


class Stream(WarnsOfTypos):
    #: Whether its picture is new in this frame.
    changed = False

    def _advance(self) -> None:
        """Move to the frame that is starting."""

    def _follow_parameters(self) -> None:
        """Called after that, once the parameters have this frame's values."""

    def _close(self) -> None:
        """Let go of its file or device."""


class HeldStreams:
    """The open streams. Each stays open for as long as a run that asked for it lasts.

    A run that asks for what its predecessor had gets the same one, so that an edit neither
    reopens a camera nor decodes a song again. In a script the one run never ends.
    """

    def __init__(self) -> None:
        self._streams: dict[Hashable, tuple[Any, list[Run]]] = {}

    def claim(self, key: Hashable, make: Callable[[], Any], apart: bool = False) -> Any:
        """With `apart`, a run that asks twice gets two."""
        run = Run.current()
        while apart and key in self._streams and run in self._streams[key][1]:
            key = (key,)
        if key not in self._streams:
            self._streams[key] = (make(), [])
        stream, runs = self._streams[key]
        if run not in runs:
            runs.append(run)
        return stream

    def active(self) -> Iterator[Any]:
        """Oldest first."""
        for stream, runs in list(self._streams.values()):
            if any(run.active for run in runs):
                yield stream

    def sweep(self) -> None:
        """Close what only ended runs had asked for."""
        for key, (stream, runs) in list(self._streams.items()):
            runs[:] = [run for run in runs if not run.retired]
            if not runs:
                del self._streams[key]
                stream._close()

    def clear(self) -> None:
        while self._streams:
            self._streams.popitem()[1][0]._close()


held = HeldStreams()


def may_lag() -> bool:
    """Whether to go on with what is decoded, rather than wait for the exact frame."""
    return _context.current().mode == "live"
