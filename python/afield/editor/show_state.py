"""The playing sheet, as the supervisor last described it."""

import time
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from afield.editor.text import TEXTS
from afield.protocol.faults import Fault
from afield.protocol.reports import (
    BoxState,
    BuildingReport,
    ClockReport,
    Monitor,
    MonitorsReport,
    ParametersReport,
    ParameterState,
    SetReport,
    TrialReport,
    WindowReport,
)
from afield.protocol.requests import SettingChange
from afield.sheet import boxes_in, duration, layer_order, place_boxes

BoxFrame = tuple[float, float, float, float]  # x and width in seconds; y downwards, and height

_GLIDE = 0.15  # seconds that the playhead runs on with no word from the stage


@dataclass
class PlacedBox:
    name: str
    frame: BoxFrame
    run: str = "open"
    placed: bool = False  # whether sheet.toml gives its frame
    files: list[str] = field(default_factory=list)  # none, if a box made it with _self.box()


class ShowState:
    def __init__(self, only: str | None) -> None:
        self.only = only
        self.settings: dict[str, Any] = {}
        self.settings_error: Fault | None = None
        self.boxes: dict[str, PlacedBox] = {}  # in sheet order
        self.times = self.rows = (0.0, 1.0)  # the spans in x and y that hold them and the duration
        self.layers: list[str] = []  # from back to front
        self._members: dict[str | None, list[str]] = {}  # the boxes, by layer
        self.reports: dict[str, BoxState] = {}
        self.parameters: dict[str, ParameterState] = {}
        #: The stage's last word on those that are shown as they will be, after a touch.
        self.behind: dict[str, ParameterState] = {}
        self.clock = ClockReport()
        self.set = SetReport()
        self.clocked_at = 0.0
        self.ending = ""  # why the show ended, if it has
        self.stage = "starting"  # or "running", "hung", "restarting" or "ended"
        self.restarts = 0
        self.busy: str | None = None  # the box that is holding the stage up
        self.builds: list[str] = []
        self.trials: list[str] = []
        self.seed = 0  # the one in use
        self.canvas = ""  # the canvas's mode, once it is known
        self.monitors: list[Monitor] = []  # by number
        self.monitor = 0  # that a fullscreen canvas with no outputs fills
        self.record: str | None = None  # the log that is being written

    @property
    def duration(self) -> float:
        return duration(self.settings)

    @property
    def playhead(self) -> float:
        """Where it is now, though the stage tells only ten times a second."""
        clock, since = self.clock, min(time.monotonic() - self.clocked_at, _GLIDE)
        moved = clock.x + since * clock.speed * clock.playing
        return moved if 0 <= moved < self.duration else clock.x

    def set_clock(self, clock: ClockReport) -> None:
        self.clock = clock
        self.clocked_at = time.monotonic()

    def hear(self, report: object) -> tuple[str, ...]:
        """Take in a report that only describes the show. Gives any news that should not wait."""
        match report:
            case ParametersReport(parameters):
                for address, told in parameters.items():
                    if told is None:
                        self.parameters.pop(address, None)
                        self.behind.pop(address, None)
                    else:
                        (self.behind if address in self.behind else self.parameters)[address] = told
            case ClockReport(playing=playing, size=size, loop=loop):
                before = self.clock
                self.set_clock(report)
                if (playing, size, loop) != (before.playing, before.size, before.loop):
                    return ("transport",)
            case WindowReport(mode, _, monitor):
                self.canvas, self.monitor = mode, monitor or 0
            case MonitorsReport(monitors):
                self.monitors = monitors
            case BuildingReport(files):
                self.builds = files
            case TrialReport(files):
                self.trials = files
            case SetReport():
                earlier, self.set = self.set, report
                if replace(report, beat=0, level=0) != replace(earlier, beat=0, level=0):
                    return ("mixer",)
        return ()

    def state(self, box: str) -> str:
        return self.reports.get(box, BoxState()).state

    def fault(self, box: str) -> Fault | None:
        return self.reports.get(box, BoxState()).error

    def faults(self) -> list[Fault]:
        """Every standing error."""
        found = [told.error for told in self.reports.values() if told.error]
        return [self.settings_error, *found] if self.settings_error else found

    @property
    def building(self) -> list[str]:
        """The files whose edits are being built, or tried in the cue."""
        return sorted({*self.builds, *self.trials})

    def boxes_on(self, layer: str | None) -> list[str]:
        return self._members.get(layer, [])

    def free_layer(self, stem: str) -> str:
        """A name that no layer has."""
        return free_name(stem, self.layers)

    def setting(self, path: Sequence[str]) -> Any:
        return value_at(self.settings, path)

    def change(self, changes: Iterable[SettingChange]) -> None:
        """Make a change here at once, ahead of the supervisor's word that it is saved."""
        for path, value in changes:
            table = self.settings
            for key in path[:-1]:
                table[key] = table = dict(table.get(key, {}))  # undo may hold the old one
            if value is None:
                table.pop(path[-1], None)
            else:
                table[path[-1]] = value

    def arrange(self, texts: dict[str, str]) -> None:
        """Work out the boxes, from the files and from what the stage has made."""
        found = boxes_in(texts, self.only)
        boxes = {}
        for name, given in place_boxes(found, self.settings).items():
            files = sorted(found[name].files, key=_tab_order)
            placed = self.setting(["boxes", name, "frame"]) is not None
            boxes[name] = PlacedBox(name, tuple(given["frame"]), given["run"], placed, files)
        for name, report in self.reports.items():
            if name not in boxes and report.frame:
                x, y, width, height = report.frame
                boxes[name] = PlacedBox(name, (x, y, width, height), "manual", True)
        self.boxes, self.layers, self._members = boxes, layer_order(self.settings), {}
        for name in boxes:
            self._members.setdefault(self.setting(["boxes", name, "layer"]) or None, []).append(
                name
            )
        frames = [(0.0, 0.0, self.duration, 1.0), *(box.frame for box in boxes.values())]
        self.times = min(f[0] for f in frames), max(f[0] + f[2] for f in frames)
        self.rows = min(f[1] for f in frames), max(f[1] + f[3] for f in frames)


def fault_lines(path: str, faults: Iterable[Fault]) -> dict[int, str]:
    """Messages by line, from 1, for a file: where each fault is, or the call that led there."""
    marks: dict[int, str] = {}
    for fault in faults:
        calls = ((call.file, call.line) for call in reversed(fault.calls))
        for file, line in ((fault.file, fault.line), *calls):
            if file == path and line:
                marks.setdefault(line, fault.message)
                break
    return marks


def value_at(table: Any, path: Sequence[str]) -> Any:
    """In nested tables, or None."""
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def free_name(stem: str, taken: Container[str]) -> str:
    """`stem`, or if that is taken, `stem` with a number, which is kept apart from its own."""
    lead = stem + "_" * stem[-1:].isdigit()
    names = chain([stem], (f"{lead}{n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def bottom_of(boxes: Iterable[PlacedBox]) -> float:
    """Where a box goes to be below all of these."""
    return max((box.frame[1] + box.frame[3] for box in boxes), default=0.0)


def _tab_order(path: str) -> int:
    suffix = PurePosixPath(path).suffix
    return list(TEXTS).index(suffix) if suffix in TEXTS else len(TEXTS)
