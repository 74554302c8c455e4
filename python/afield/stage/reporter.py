"""Tells the supervisor what has changed: boxes, parameters, the clock and the checkpoint."""

import time
from collections.abc import Callable

from msgspec import UNSET

from afield import _engine
from afield.protocol import codec
from afield.protocol.codec import Malformed
from afield.protocol.faults import Fault
from afield.protocol.reports import (
    BoxCondition,
    BoxesReport,
    BoxState,
    BuildingReport,
    ClockReport,
    ParametersReport,
    ParameterState,
    Report,
    SheetLine,
)
from afield.stage.box import Box
from afield.stage.boxes import Boxes
from afield.stage.checkpoints import Checkpoints
from afield.stage.clock import Clock
from afield.stage.console import ConsoleWriter
from afield.stage.part import Part
from afield.stage.texts import Texts

#: Seconds between looks at what code may have changed without a word.
_INTERVAL = 0.1
#: Those looks take at most this share of the time.
_SHARE = 0.01


class Reporter(Part):
    _report: Callable[[Report], None]
    _boxes: Boxes
    _clock: Clock
    _texts: Texts
    _console: ConsoleWriter
    _checkpoints: Checkpoints

    def __post_init__(self) -> None:
        self.fps = 0.0
        #: The boxes that have an error, as last told.
        self.failing: dict[str, Fault] = {}
        self._told_boxes: dict[str, BoxState] = {}
        self._told_parameters: dict[str, ParameterState] = {}
        self._told_clock: ClockReport | None = None
        self._told_building: set[str] | None = None
        self._due = self._clock_due = 0.0
        self._unseen = False

    def publish(self, eventful: bool, active: bool) -> None:
        """`eventful`: events came in this frame. `active`: code ran, or a parameter moved."""
        now = time.monotonic()
        self._unseen |= active
        thorough = eventful or (self._unseen and now >= self._due)
        if thorough:
            boxes = self._boxes
            boxes.with_lines = {box for box in boxes.with_lines if box.run and box.run.lines}
            lined = {name for name, told in self._told_boxes.items() if told.lines}
            boxes.touched |= lined | {box.name for box in boxes.with_lines}
        changed = self._publish_boxes()
        if thorough:
            self._publish_parameters()
        if thorough or changed:
            self._checkpoints.publish()
        if thorough:
            self._unseen = False
            self._due = now + max(_INTERVAL, (time.monotonic() - now) / _SHARE)
        if eventful or now >= self._clock_due or not self._clock.playing:
            self._clock_due = now + _INTERVAL
            self._publish_clock()

    def publish_building(self, files: set[str]) -> None:
        if files != self._told_building:
            self._told_building = files
            self._report(BuildingReport(sorted(files)))

    def _state_of(self, box: Box) -> BoxState:
        pending = self._texts.faults.get(box.name)
        error = box.disabled or (pending[0] if pending else box.error)
        state: BoxCondition
        if box.disabled or error:
            state = "disabled" if box.disabled else "error"
        else:
            state = "running" if box in self._boxes.running else "done" if box.started else "idle"
        frame = box.settings["frame"] if box.maker else UNSET
        return BoxState(state, error, box.stale, self._lines(box), frame)

    def _publish_boxes(self) -> bool:
        """Says whether any box has started, stopped or hung."""
        changed: dict[str, BoxState | None] = {}
        started = False
        for name in sorted(self._boxes.touched):
            box = self._boxes.by_name.get(name)
            if box is None:
                self._checkpoints.forget(name)
                if self._told_boxes.pop(name, None):
                    changed[name] = None
                continue
            if (told := self._state_of(box)) != self._told_boxes.get(name):
                changed[name] = self._told_boxes[name] = told
                started |= box.hung_on is not None
            started |= self._checkpoints.note(box)
        self._boxes.touched.clear()
        for name, state in changed.items():
            if state and state.error:
                self.failing[name] = state.error
            else:
                self.failing.pop(name, None)
        if changed:
            self._report(BoxesReport(changed))
        return started

    def _publish_parameters(self) -> None:
        boxes, sources = self._boxes.by_name, _engine.Parameter.sources()
        now: dict[str, ParameterState] = {}
        for parameter in _engine.Parameter.declared():
            fields = parameter.describe()
            address = fields.pop("address")
            fields["file"] = self._texts.relative(fields["file"])
            owner = "" if address.startswith("_") else address.partition(".")[0]
            now[address] = ParameterState(box=owner, source=sources.get(address), **fields)
        for address, told in self._told_parameters.items():
            # The playhead has left its box, which will be back.
            box = boxes.get(told.box)
            if address not in now and box and box.run and not box.run.native.active:
                now[address] = told
        changed: dict[str, ParameterState | None] = dict.fromkeys(
            self._told_parameters.keys() - now.keys()
        )
        changed |= {
            key: told for key, told in now.items() if told != self._told_parameters.get(key)
        }
        self._told_parameters = now
        if changed:
            self._report(ParametersReport(changed))

    def _publish_clock(self) -> None:
        clock = self._clock
        width, height = map(int, clock.native.size)
        fps = round(self.fps, 1) if clock.playing else 0.0
        told = ClockReport(**clock.state(), fps=fps, size=(width, height))
        if told != self._told_clock:
            self._told_clock = told
            self._report(told)

    def _lines(self, box: Box) -> list[SheetLine]:
        lines = box.run.lines if box.run else []
        if odd := [line for line in lines if not hasattr(line, "_outlines")]:
            text = f"_self.lines holds FLines, not {type(odd[0]).__name__}"
            self._console.warn_in(box.name, box.main, text)
            return []
        if not lines:
            return []
        outlines = codec.to_data([outline for line in lines for outline in line._outlines()])
        try:
            return codec.from_data(outlines, list[SheetLine], "line in _self.lines", strict=False)
        except Malformed as error:
            self._console.warn_in(box.name, box.main, error.message)
            return []
