"""The records of a box, of one run of its text, and of what it keeps from run to run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from afield import _engine
from afield.protocol.faults import Fault
from afield.stage.chance import Chance
from afield.stage.code import Code
from afield.stage.namespace import Owner, Scope
from afield.stage.runners import Runner


@dataclass
class Kept:
    """A value that `keep` holds for a box."""

    value: Any
    inputs: tuple[Any, ...]
    #: Owns what the factory attached, declared or opened, for as long as the value is kept.
    native: _engine.Run
    #: Whether it was first asked for after a first step, as by a handler. The next run cannot be
    #: expected to ask at once, so it has until it is replaced.
    late: bool = False
    #: Whether copying it for a checkpoint ran into the timeout, so that it is not tried again.
    hangs: bool = False


#: By name, what fills in a kept value from a checkpoint. Each takes the run, the inputs and what
#: the factory made, and gives the value to keep.
Saved = dict[str, Callable[["Run", tuple[Any, ...], Any], Any]]


class Box:
    #: Its `_self`, which `Handles` gives it.
    handle: Any

    def __init__(self, name: str, maker: Box | None = None) -> None:
        self.name = name
        self.native = _engine.Box(name)
        #: The box that made it with `_self.box()`.
        self.maker = maker
        #: Sorts into sheet order. A made box extends its maker's.
        self.place: tuple[int, ...] = (0,)
        #: Its table in sheet.toml, with the defaults filled in.
        self.settings: dict[str, Any] = {}
        #: Properties set by code. None hides one that is in sheet.toml.
        self.properties: dict[str, Any] = {}
        self.kind = "python"
        self.main = f"{name}.py"
        self.files: tuple[str, ...] = ()
        #: None until some text of its own has committed.
        self.text: str | None = None
        #: For a made box, the file and line of each line of its text.
        self.places: list[tuple[str, int]] = []
        self.compiled: tuple[str, Code] | None = None
        #: Its own globals, if it is private or the sheet says `names = "own"`.
        self.private: Scope | None = None
        self.run: Run | None = None
        self.kept: dict[str, Kept] = {}
        #: What a checkpoint has for its next good run.
        self.saved: Saved = {}
        #: Whether it was started, and has been neither stopped nor left since.
        self.started = False
        self.stale = False
        self.disabled: Fault | None = None
        #: What went wrong since its run committed, or when it was last started.
        self.error: Fault | None = None
        #: The error that the console last showed for it. A save of its own files clears this.
        self.shown_error: Fault | None = None
        #: Whether its error stopped it, so that a save starts it again.
        self.broken = False
        #: What to mend if that error was a timeout. No other save starts it again.
        self.hung_on: set[str] | None = None
        #: The serial number of the frame in which it last started, when `_dt` is 0.
        self.since = -1

    def __lt__(self, other: Box) -> bool:
        return self.place < other.place

    @property
    def mode(self) -> str:
        return str(self.settings["run"])

    def t_at(self, x: float) -> float:
        width = self.native.width
        return min(max((x - self.native.start) / width, 0.0), 1.0) if width > 0 else 1.0


class Run(Owner):
    """One execution of a box's text, and all that it owns."""

    def __init__(self, box: Box, scope: Scope) -> None:
        super().__init__(scope)
        self.box = box
        self.native = _engine.Run(box.native)
        #: What is in its `_r`; what was there when its runner was made; and that runner.
        self.r: Any = None
        self.held: Any = None
        self.runner: Runner | None = None
        #: The serial numbers of the frames in which it began and last stepped.
        self.began = self.stepped = -1
        #: The `_frame` in which it began.
        self.first_frame = 0
        #: How many steps it has taken, and whether each goes on from where the last stopped.
        self.steps = 0
        self.sequential = False
        #: Its random generators, or None if it draws from the global ones.
        self.chance: Chance | None = None
        #: What its top level read besides names, and found: "size", "param:…", "build:…" and
        #: "module:…".
        self.inputs: dict[str, Any] = {}
        #: The names that it gave to `keep`, and whether it is past its first step.
        self.keeps: set[str] = set()
        self.settled = False
        #: What a checkpoint has for it that it had not asked for by then.
        self.saved: Saved = {}
        #: What to call when its text has run, or None once it has.
        self.after_text: list[Callable[[], None]] | None = []
        self.parameters: set[str] = set()
        #: The parameters that its top level assigned through a box, as "param:…".
        self.assigned: set[str] = set()
        self.made: list[Box] = []
        self.lines: list[Any] = []
        #: The picture that each step of its chains last gave: see seen_pictures.py.
        self.seen: dict[str, _engine.Picture] = {}
        #: Whether its `_r` has asked for the text to run again.
        self.again = False

    def ask_again(self) -> None:
        self.again = True

    def forget(self) -> None:
        """Let go of users' objects now, without waiting for the cycle collector."""
        self.r = self.held = self.runner = None
        self.reads, self.borrowed, self.lines = {}, {}, []
        self.saved, self.seen = {}, {}
