"""The loop of a playing sheet: where its events come from, and when it takes a frame."""

import math
import time
from contextlib import suppress
from pathlib import Path

from afield import _engine
from afield.errors import Error
from afield.platform import streams
from afield.protocol.events import (
    BuiltEvent,
    EditEvent,
    Event,
    ExecEvent,
    FrameEvent,
    InputEvent,
    ResetEvent,
    RewindEvent,
    SettingsEvent,
    SizeEvent,
    StartEvent,
)
from afield.protocol.faults import Fault
from afield.protocol.link import Link
from afield.protocol.opening import Opening
from afield.protocol.recorder import Recorder
from afield.protocol.reports import UnrecordedReport
from afield.protocol.requests import Query, RecordQuery, RelayQuery, SnapQuery
from afield.protocol.vitals import Vitals
from afield.sheet import Sheet
from afield.stage.clock import MAX_STEP
from afield.stage.pace import Pace
from afield.stage.page import Shape
from afield.stage.queries import Queries
from afield.stage.quiet import BETWEEN, Quiet
from afield.stage.relay import Relay
from afield.stage.screens import Screens
from afield.stage.snaps import Snaps
from afield.stage.snapshots.taking import Taker
from afield.stage.stage import Stage

#: Seconds between looks at the window, the devices and the builds, while no frame is due.
_REST = 0.03
_BUILD_REST = 0.002
#: The share of a frame that resting layers may take, to be drawn for their thumbnails.
_GLANCING = 0.3
#: A frame with one of these events says little about how long the next will take.
_UNSTEADY = (
    *(EditEvent, BuiltEvent, ExecEvent, StartEvent, ResetEvent, RewindEvent),
    *(SettingsEvent, SizeEvent),
)


def run(
    link: Link[Event | Query], vitals: Vitals, opening: Opening, events: list[Event | Query]
) -> None:
    """Play until the link closes. `events` came with the opening."""
    shape = Shape(opening)
    stage = Stage(shape.first_opening(opening), link.send, vitals)
    shape.fit(stage.canvas)
    if max(stage.canvas._size) > (most := _engine.glDevice()["maxSize"]):
        raise Error(f"this device draws at most {most} pixels a side: give a smaller --size")
    stage.canvas._setTitle(
        f"{Sheet(Path(stage.options.root), stage.options.only).name} \N{EM DASH} afield"
    )
    recorder = Recorder(opening, stage.canvas._size)
    with suppress(EOFError):
        assert opening.store is not None
        taker = Taker(stage, opening.store, recorder.slots_in_use)
        Loop(stage, link, events, recorder, taker, shape).run()
    with suppress(Error):
        recorder.end()
    for box in sorted(stage.boxes.running):
        stage.lifecycle.stop(box)
    stage.live_set.close()


class Loop:
    def __init__(
        self,
        stage: Stage,
        link: Link[Event | Query],
        events: list[Event | Query],
        recorder: Recorder | None,
        taker: Taker,
        shape: Shape,
    ) -> None:
        self._shape = shape
        self._snaps = Snaps(stage, taker)
        self._taker = taker
        self._stage = stage
        self._recorder = recorder
        self._link = link
        self._inbox = events
        self._queries = Queries(
            stage.canvas,
            stage.boxes,
            stage.calls,
            stage.names.visible(),
            stage.vocabulary,
            stage.texts,
        )
        self._relay = Relay(stage.report, stage.clock, taker.lend)
        self._screens = Screens(stage.canvas, stage.report)
        self._network = stage.live_set.network
        self._pace = Pace()
        self._quiet = Quiet(stage)
        #: The show's own clock reads 0 at this moment.
        self._origin = 0.0
        self._last = 0.0
        self._keys: set[str] = set()
        #: Whether the last draw read the clock or ran code, so that the next may differ.
        self._animated = True
        self._redraw = 0.0

    def run(self) -> None:
        stage = self._stage
        self._frame(self._gather(), stage.clock.time, 0.0)
        # Opening may have taken a while, and that is no part of the show.
        self._last = time.monotonic()
        self._origin = self._last - stage.clock.time
        stage.live_set.date_frame(self._last)
        while True:
            moving = self._is_moving()
            skipped = self._doze() if moving and self._is_quiet() else 0
            self._wait(moving)
            self._network.pump(stage.canvas)
            events = self._gather()
            now = time.monotonic()
            stage.live_set.date_frame(now)
            if not moving and stage.clock.playing:
                self._origin += now - self._last
                self._last = now
            if due := bool(moving or events or stage.unfinished or stage.boxes.touched):
                step, self._last = min((now - self._last) / (skipped + 1), MAX_STEP), now
                # The frames that were left out still count, so that nothing can tell.
                number = stage.clock.frame + skipped + 1 if skipped else None
                self._frame(events, now - self._origin, step, number)
            elif self._queries.wants_picture or self._refines():
                # On pause a picture refines with no frames, so that no box takes a step.
                self._show()
            stage.calls.resume()
            self._network.pump(stage.canvas)
            self._queries.pump()
            self._snaps.pump()
            self._watch_recorder()
            stage.publish_building()
            self._taker.pump(due and (stage.changed or self._animated))
            stage.rest()

    def _is_unseen(self) -> bool:
        return self._screens.unseen and not (self._queries.previewing or self._network.reached)

    def _is_moving(self) -> bool:
        return self._stage.clock.playing and not self._is_unseen()

    def _refines(self) -> bool:
        return self._stage.sampling.unfinished and not self._is_unseen()

    def _wait(self, moving: bool) -> None:
        """Until the next frame is due; or, if none is, until something happens."""
        stage = self._stage
        building = stage.edits.waiting or _engine.anyRebuilding()
        self._await_turn(building)
        if not (moving or self._inbox or self._taker.holding or self._refines()):
            streams.readable([self._link.fileno()], _BUILD_REST if building else _REST)

    def _await_turn(self, building: bool) -> None:
        """An edit or a finished build brings the frame forward."""
        pace, stage = self._pace, self._stage
        if (left := pace.earliest - time.monotonic()) > 0:
            time.sleep(left)
        # The system counts a wait for a socket in whole milliseconds.
        while (left := pace.due - time.monotonic() - 0.001) > 0:
            self._inbox += self._link.receive(min(left, _BUILD_REST) if building else left)
            if any(isinstance(it, EditEvent) for it in self._inbox):
                return
            if building and stage.live_set.landing and stage.edits.finished_builds():
                return
        if (left := pace.due - time.monotonic()) > 0:
            time.sleep(left)

    def _is_quiet(self) -> bool:
        watched = self._queries.previewing or self._relay.on
        recorded = self._recorder and self._recorder.recording
        if watched or recorded or self._inbox or self._taker.holding or self._refines():
            self._quiet.disturb()
        return self._quiet.holds()

    def _doze(self) -> int:
        """Wait a while for anything to happen. Returns how many frames that has left out."""
        end = time.monotonic() + BETWEEN
        windowed = self._stage.canvas._mode in ("window", "fullscreen")
        while not self._inbox and (left := end - time.monotonic()) > 0:
            self._inbox += self._link.receive(min(left, _REST) if windowed else left)
            if windowed:
                self._inbox += self._screens.poll()
        if self._inbox:
            self._quiet.disturb()
        skipped = self._pace.skip()
        self._stage.leave_out(skipped)
        return skipped

    def _arrivals(self) -> list[Event | Query]:
        arrived, self._inbox = self._inbox, []
        while more := self._link.receive(0):
            arrived += more
        return arrived

    def _gather(self) -> list[Event]:
        """The events of the next frame. Queries are answered here, and are not among them."""
        stage, arrived = self._stage, self._arrivals()
        stage.calls.resume()
        arrived += self._screens.poll()
        events = []
        for event in stage.live_set.admit(arrived):
            if isinstance(event, RecordQuery):
                stage.apply(event, self._begin_or_end_recording)
            elif isinstance(event, RelayQuery):
                stage.apply(event, self._relay.answer)
            elif isinstance(event, SnapQuery):
                self._snaps.add(event)
            elif isinstance(event, Query):
                stage.apply(event, self._queries.answer)
            else:
                events.append(event)
        stage.answer()
        stage.rest()
        if stage.live_set.landing and (built := stage.edits.finished_builds()):
            events.insert(0, built)
        events = self._shape.admit(events, stage.canvas._size)
        return [*self._taker.admit(events), *stage.jobs.finished()]

    def _frame(
        self, events: list[Event], seconds: float, step: float, number: int | None = None
    ) -> None:
        stage, pace = self._stage, self._pace
        pace.begin(stage.canvas._refreshRate)
        frame = FrameEvent(seconds, step, pace.quality, number)
        edited = any(isinstance(it, _UNSTEADY) for it in events)
        spare = _GLANCING / max(pace.fps, 1.0) if stage.clock.playing else math.inf
        frame.glances = self._queries.glances(spare, edited)
        stage.sampling.refined = False
        events = stage.advance(events, frame, swap=stage.live_set.landing)
        for event in events:
            if isinstance(event, InputEvent) and event.kind in ("keyDown", "keyUp"):
                (self._keys.add if event.kind == "keyDown" else self._keys.discard)(event.key)
        may_differ = stage.changed or self._animated or self._keys or self._queries.wants_picture
        if may_differ:
            self._quiet.disturb()
        if may_differ or frame.glances or self._refines() or time.monotonic() >= self._redraw:
            self._show()
        stage.finish_frame()
        self._record(events, frame)
        self._relay.pass_on(events)
        # Refining takes what time there is, and is no reason to lower the quality.
        unsteady = stage.sampling.refined or edited
        self._queries.profiler.took_frame(pace.end(steady=not unsteady))
        stage.reporter.fps = pace.fps

    def _begin_or_end_recording(self, query: RecordQuery) -> None:
        if self._recorder and query.path:
            self._recorder.begin(query.path)
        elif self._recorder:
            self._recorder.end()

    def _record(self, events: list[Event], frame: FrameEvent) -> None:
        stage = self._stage
        try:
            if self._recorder:
                frame.failing = sorted(stage.reporter.failing | stage.console.take_failures())
                self._recorder.log(events, frame)
        except Error as error:
            stage.report(UnrecordedReport())
            stage.console.warn("", Fault.of(error))

    def _watch_recorder(self) -> None:
        """Its copies are made on a thread, and so can fail between frames."""
        try:
            trouble = self._recorder and self._recorder.take_loss()
        except Error as error:
            self._stage.report(UnrecordedReport())
            trouble = error
        if trouble:
            self._stage.console.warn("", Fault.of(trouble))

    def _show(self) -> None:
        stage, began = self._stage, time.monotonic()
        calls = stage.calls.count
        stage.clock.native.consulted = False
        self._queries.profiler.will_draw()
        stage.draw()
        self._animated = stage.clock.native.consulted or stage.calls.count != calls
        stage.calls.resume()
        self._queries.drew(time.monotonic() - began)
        self._network.pump(stage.canvas, drawn=True)
        self._pace.present(stage.canvas)
        stage.rest()
        # A picture that nothing seems to change is still drawn now and then, for an exposed
        # window or a box's thread.
        now = time.monotonic()
        self._redraw = now + max(0.25, 100 * (now - began))
