"""`_self`: a box, as code sees it. `Handles` makes every box, and gives it its `_self`."""

from __future__ import annotations

import copy
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from afield import _engine, _origin
from afield.api import canvas
from afield.errors import ArgumentError, Error
from afield.hosts import by_name
from afield.sheet import box_settings, check_name
from afield.sheet.names import MAX_BOXES
from afield.sheet.schema import suggestion
from afield.stage.box import Box, Run
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls
from afield.stage.lifecycle import Lifecycle
from afield.stage.lone import Lone
from afield.stage.part import Part
from afield.stage.transactions import Transactions

_KINDS = ("float", "int", "toggle", "trigger", "color", "choice", "text", "picture")
_MODES = ("open", "timeline", "manual")


class Handles(Part):
    """Makes boxes, and holds the parts of the stage that their `_self` acts on."""

    boxes: Boxes
    lifecycle: Lifecycle
    _transactions: Transactions
    calls: Calls
    root: str
    show_alone: Callable[[Run], Lone]

    def __post_init__(self) -> None:
        self._equip(self.calls.prompt.box)

    def make(self, name: str, maker: Box | None = None) -> Box:
        """A box with its settings, which is not on the sheet yet."""
        return self._equip(Box(name, maker))

    def make_child(
        self, maker: Box, name: str | None, text: str, frame: Sequence[float] | None, run: str
    ) -> Box:
        """What `_self.box()` does."""
        boxes, owner = self.boxes, maker.run
        if owner is None:
            raise Error(f"{maker.name} has not run, so it cannot make a box")
        name = f"{maker.name or 'box'}_{len(owner.made) + 1}" if name is None else name
        check_name(name)
        if name in boxes.by_name:
            raise ArgumentError(f"there is already a box called {name}")
        if run not in _MODES:
            raise ArgumentError(f'run is "open", "timeline" or "manual", not {run!r}')
        if len(boxes.by_name) >= MAX_BOXES:
            raise Error(f"a sheet can hold {MAX_BOXES:,} boxes")
        made = self.make(name, maker)
        x, y, width, height = maker.settings["frame"]
        below = [x, y + height * (len(owner.made) + 1), width, height]
        inherited = {key: maker.settings.get(key) for key in ("layer", "timeout")}
        given = {"frame": _frame(below if frame is None else frame), "run": run}
        boxes.configure(made, made.settings | inherited | given)
        made.main = maker.main
        made.handle.text = text
        made.place, made.native.order = (*maker.place, len(owner.made)), maker.native.order
        owner.made.append(made)
        boxes.add(made)
        if (transaction := self._transactions.current) is not None:
            transaction.on_roll_back(partial(owner.made.remove, made))
            transaction.on_roll_back(partial(boxes.remove, made))
            if run == "open":
                transaction.want(made)
        elif run == "open":
            self.lifecycle.start(made)
        return made

    def _equip(self, box: Box) -> Box:
        box.handle = Self(self, box)
        self.boxes.configure(box, box_settings(self.boxes.settings, box.name))
        return box


class Self:
    """A box. Any other attribute is one of its parameters, or a property saved with the sheet.

    A missing property reads as None. Properties outlast runs and restarts, and the editor's save
    writes them to sheet.toml. One whose name ends in `_` is not saved, and can hold any object.
    """

    __slots__ = ("_box", "_handles")
    _box: Box
    _handles: Handles

    def __init__(self, handles: Handles, box: Box) -> None:
        object.__setattr__(self, "_handles", handles)
        object.__setattr__(self, "_box", box)

    def __repr__(self) -> str:
        return f"<box {self.name}>"

    @property
    def name(self) -> str:
        """The name of its files, without the suffix."""
        return self._box.name

    @property
    def frame(self) -> Frame:
        """(x, y, w, h) on the sheet, also as `.x`, `.y`, `.w` (`.width`) and `.h` (`.height`)."""
        return Frame(self._box.settings["frame"])

    @property
    def find(self) -> Mapping[str, Self]:
        """The sheet's boxes by name, in sheet order."""
        return _Finder(self._handles.boxes)

    @property
    def lines(self) -> list[Any]:
        """`FLine`s that the editor draws on the sheet. Each run starts with none.

        x is in seconds, and y runs down in the units of `frame`. Only colour and `thickness` count.
        """
        self._handles.boxes.with_lines.add(self._box)
        return self._box.run.lines if self._box.run else []

    def begin(self) -> None:
        """Start the box: run its text, and step its `_r` in each frame.

        A box that begins or resets itself does so in the next frame.
        """
        self._handles.lifecycle.start(self._box)

    def end(self) -> None:
        """Stop the box's `_r`. Its picture stays."""
        self._handles.lifecycle.stop(self._box)

    def reset(self) -> None:
        """Drop what the box kept, and run it again."""
        self._handles.lifecycle.start(self._box, reset=True)

    def showAlone(self) -> Lone:
        """Show the box's kernel, or else its shader, just as a box with no Python would.

        Call the result's `draw()` once a frame. Its `out` is the picture, and assigning to any
        other attribute sets that argument or uniform.
        """
        run = self._handles.calls.current
        if run.box is not self._box:
            raise Error(f"only {self.name} itself can show its kernel or shader")
        return self._handles.show_alone(run)

    def box(
        self,
        name: str | None = None,
        text: str = "",
        frame: Sequence[float] | None = None,
        run: str = "open",
    ) -> Self:
        """Make a box with no file, just after this one. It lasts until this one runs again.

        `run` is as in sheet.toml. The new box's `text` and `frame` can be assigned.
        """
        made: Self = self._handles.make_child(self._box, name, text, frame, run).handle
        return made

    def param(
        self,
        name: str,
        default: Any = 0.0,
        low: float | None = None,
        high: float | None = None,
        *,
        kind: str | None = None,
        log: bool = False,
        choices: Sequence[str] = (),
    ) -> None:
        """Declare a parameter, which `_self.NAME` reads. `low` and `high` are its slider's ends.

        The default's type gives its kind, unless `kind` is "float", "int", "toggle", "trigger",
        "color", "choice", "text" or "picture". A string is text of up to 64 KiB, unless there are
        `choices`. A "picture" is given by a name, such as "harbour.jpg", "camera", "_below" or
        a box's, and reads as a `Picture`.
        """
        if not isinstance(name, str) or not name.isidentifier() or name.startswith("_"):
            raise ArgumentError(f"a parameter's name is a word with no leading _, not {name!r}")
        if hasattr(Self, name):
            raise ArgumentError(f"{name} is one of _self's own names: choose another")
        ends: list[Any] = [end for end in (low, high) if isinstance(end, Real)]
        if (low, high) != (None, None) and not (len(ends) == 2 and ends[0] < ends[1]):
            raise ArgumentError(f"{name} needs a low end and a higher one, not {low} and {high}")
        if log and not (low is not None and low > 0):
            raise ArgumentError(f"{name} is logarithmic, so it needs a range above 0")
        kind = kind or _kind_of(default, ends, choices)
        if kind not in _KINDS:
            raise ArgumentError(f"kind is one of {', '.join(_KINDS)}, not {kind!r}")
        if (kind == "choice") != bool(choices) or isinstance(choices, str):
            raise ArgumentError(f'a choice, and no other kind, needs choices=["a", "b"]: {name}')
        if kind in ("text", "picture") and ends:
            raise ArgumentError(f"{name} holds a string, so it has no low and high ends")
        caller = sys._getframe(1)
        span = None if low is None or high is None else (low, high)
        self._parameter(name).declare(
            kind, _plain(default), span, log, choices, caller.f_code.co_filename, caller.f_lineno
        )
        if self._box.run is not None:
            self._box.run.parameters.add(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._declares(name):
            parameter = self._parameter(name)
            value = parameter.read()
            is_picture = isinstance(value, str) and parameter.describe()["kind"] == "picture"
            return _engine.picture(by_name.named(value)) if is_picture else value
        box = self._box
        if name == "text" and box.maker is not None:
            return box.text
        if name in box.properties:
            return box.properties[name]
        saved = box.settings["properties"].get(name)
        if isinstance(saved, list | dict):
            # It may be changed in place.
            saved = box.properties[name] = copy.deepcopy(saved)
            self._handles.boxes.with_properties.add(box)
        return saved

    def __setattr__(self, name: str, value: Any) -> None:
        box, boxes = self._box, self._handles.boxes
        if name == "lines" and box.run is not None:
            self.lines[:] = value
        elif name == "frame" and box.maker is not None:
            boxes.configure(box, box.settings | {"frame": _frame(value)})
            boxes.add(box)
        elif name == "text" and box.maker is not None:
            if not isinstance(value, str):
                raise ArgumentError(f"a box's text is a string, not {type(value).__name__}")
            box.text, box.compiled = textwrap.dedent(value), None
            box.places = _origin.lines_of(value or "\n")
        elif name.startswith("_") or hasattr(Self, name):
            raise ArgumentError(f"_self.{name} cannot be assigned")
        elif self._declares(name):
            self._parameter(name).assign(_plain(value))
            if (run := self._handles.calls.current).native.recording:
                run.assigned.add(f"param:{box.name}.{name}")
        else:
            box.properties[name] = value
            self._handles.boxes.with_properties.add(box)

    def __delattr__(self, name: str) -> None:
        setattr(self, name, None)

    def __dir__(self) -> list[str]:
        box, prefix = self._box, f"{self.name}."
        declared = (it.address for it in _engine.Parameter.declared())
        own = (address.removeprefix(prefix) for address in declared if address.startswith(prefix))
        return [*dir(Self), *own, *box.properties, *box.settings["properties"]]

    def _picture(self) -> _engine.Picture:
        """What it shows, for `picture()`."""
        return canvas.current()._boxPicture(self.name)

    def _file(self, suffix: str) -> Path:
        """The box's own file of this kind, such as "cl". It need not exist."""
        name = f"{self.name}.{suffix.lstrip('.')}"
        spelt = (path for path in self._box.files if path.lower() == name.lower())
        return Path(self._handles.root, next(spelt, name))

    def _parameter(self, name: str) -> _engine.Parameter:
        return _engine.Parameter.at(f"{self._box.name}.{name}")

    def _declares(self, name: str) -> bool:
        run = self._box.run
        return (run is not None and name in run.parameters) or self._parameter(name).isDeclared


class Frame(tuple[float, float, float, float]):
    """(x, y, w, h): x and w are seconds, and y runs downwards."""

    x = property(lambda self: self[0])
    y = property(lambda self: self[1])
    w = width = property(lambda self: self[2])
    h = height = property(lambda self: self[3])


class _Finder(Mapping[str, Self]):
    def __init__(self, boxes: Boxes) -> None:
        self._boxes = boxes.by_name

    def __getitem__(self, name: str) -> Self:
        if name not in self._boxes:
            raise KeyError(f"there is no box called {name}{suggestion(str(name), self._boxes)}")
        handle: Self = self._boxes[name].handle
        return handle

    def __iter__(self) -> Iterator[str]:
        return (box.name for box in sorted(self._boxes.values()))

    def __len__(self) -> int:
        return len(self._boxes)


def _kind_of(default: Any, ends: Sequence[Real], choices: Sequence[str]) -> str:
    if choices:
        return "choice"
    if isinstance(default, str):
        return "text"
    if isinstance(default, bool):
        return "toggle"
    if type(default).__name__ == "Color4":
        return "color"
    return "int" if all(isinstance(it, Integral) for it in (default, *ends)) else "float"


def _plain(value: Any) -> Any:
    """A vector or an array as a tuple."""
    return value if isinstance(value, str) or not hasattr(value, "__len__") else tuple(value)


def _frame(given: Sequence[float]) -> list[float]:
    numbers = [float(it) for it in given if isinstance(it, Real)]
    if len(numbers) != 4 or min(numbers[2:]) < 0:
        raise ArgumentError(f"a frame is (x, y, width, height), not {given!r}")
    return numbers
