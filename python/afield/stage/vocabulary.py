"""The names that a box has without binding or importing them."""

import builtins
from collections.abc import Callable
from functools import partial
from typing import Any

import afield
from afield import _engine, jobs, pictures, shapes
from afield.api.jobs import refuse_in_job
from afield.platform.paths import joined
from afield.stage import seen_pictures, slips, unseen
from afield.stage.box import Box
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls
from afield.stage.clock import Clock, Now

#: What a script would take from a submodule, or make.
_PLAIN_WORDS = frozenset({*jobs.__all__, *pictures.__all__, *shapes.__all__, "cl"})


class Vocabulary(dict[str, Any]):
    """The boxes' `__builtins__`: Python's own, the API, and what depends on the box and frame."""

    def __init__(self) -> None:
        super().__init__(vars(builtins), __echo__=_echo, exit=_exit, quit=_exit)
        self[slips.CHECK] = slips.check
        self._api = frozenset(dir(afield))
        self._shared: dict[str, Any] = {}
        #: Worked out at each use.
        self._changing: dict[str, Callable[[], Any]] = {}

    def connect(
        self,
        shared: dict[str, Any],
        calls: Calls,
        clock: Clock,
        canvas: Any,
        root: str,
        boxes: Boxes,
    ) -> None:
        """Add the names that come from the stage. Its namespace needs this object first."""
        self._shared = shared
        self[seen_pictures.NOTE] = partial(seen_pictures.note, calls)
        self["_now"] = Now(clock)
        self._changing = {
            "_self": lambda: calls.current.box.handle,
            "_t": lambda: calls.current.box.t_at(clock.x),
            "_dt": lambda: _dt(calls.current.box, clock),
            "_time": lambda: clock.native.time,
            "_step": lambda: clock.native.step,
            "_frame": lambda: clock.frame,
            "_x": lambda: clock.x,
            "_beat": lambda: clock.native.beat,
            "_quality": lambda: clock.native.quality,
            "_sample": _engine.readSample,
            "_mouse": lambda: tuple(clock.native.mouse),
            "_size": lambda: (canvas.width, canvas.height),
            "_previous": lambda: canvas._previous(calls.current.box.name),
            "_below": lambda: unseen.below(calls.current.box, boxes, canvas),
            "__file__": lambda: joined(root, calls.current.box.main),
            "canvas": lambda: canvas,
        }

    def __missing__(self, name: str) -> Any:
        if name in self._changing:
            refuse_in_job(name)
            return self._changing[name]()
        if name in self._api:
            value = self[name] = getattr(afield, name)
        elif name == "cl":
            refuse_in_job(name)
            value = self[name] = self["OpenCLSystem"]()
        elif name in self._shared or name.startswith("_"):
            # A class body in a private box looks here, and not in the shared names.
            value = self._shared[name]
        elif name in jobs.__all__:
            value = getattr(jobs, name)
        elif name in shapes.__all__:
            value = _engine.sheetSource(name) or getattr(shapes, name)
        elif name in pictures.__all__:
            value = getattr(pictures, name)
        elif (value := _engine.sheetSource(name)) is None:
            value = self._shared[name]
        return value

    def has(self, name: str) -> bool:
        ready = (self, self._changing, self._api, _PLAIN_WORDS)
        return any(name in names for names in ready)

    def names(self) -> set[str]:
        return {*self, *self._changing, *self._api, *_PLAIN_WORDS}


def _dt(box: Box, clock: Clock) -> float:
    return 0.0 if box.since == clock.serial else box.t_at(clock.x) - box.t_at(clock.last_x)


def _echo(value: Any) -> None:
    if value is not None:
        print(repr(value))


def _exit(code: Any = None) -> None:
    """Python's own also closes the standard input."""
    raise SystemExit(code)
