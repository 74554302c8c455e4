"""A playing sheet, a frame at a time: take the events, move the clock, step the boxes, and draw.

`play`, `edit`, `render` and `check` all drive this class. Its parts are made in wiring.py.
"""

import gc
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, get_args

from msgspec.structs import replace

from afield import _context, _engine
from afield.errors import Error
from afield.protocol.events import (
    BuiltEvent,
    EditEvent,
    Event,
    ExecEvent,
    FrameEvent,
    InputEvent,
    JobEvent,
    ReleaseEvent,
    ResetEvent,
    RewindEvent,
    SetEvent,
    SettingsEvent,
    SizeEvent,
    StartEvent,
    StepEvent,
    StopEvent,
    TouchEvent,
    TransportEvent,
)
from afield.protocol.faults import Fault
from afield.protocol.message import Reply, StageEvent
from afield.protocol.opening import Opening, Resume
from afield.protocol.reports import GoodReport, Report
from afield.protocol.requests import Query
from afield.protocol.vitals import Vitals
from afield.sheet import Settings, duration, frame_rate
from afield.sheet.packages import what_is_missing
from afield.stage import unseen, working_folder
from afield.stage.commands import Commands
from afield.stage.healing import Healer
from afield.stage.nans import NanWatch
from afield.stage.options import options_of
from afield.stage.process import Garbage, take_process
from afield.stage.stepper import Stepper
from afield.stage.wiring import Wiring

#: Handles one kind of event or query, and gives its reply if that has anything to say.
EventMethod = Callable[[Any], Reply | None]

_REPLACING = (EditEvent, BuiltEvent, StartEvent, ResetEvent, RewindEvent)
_RECHECKING = (EditEvent, BuiltEvent, SettingsEvent)
#: Events after which a picture that accumulates starts again.
_CHANGING = (*_REPLACING, ExecEvent, InputEvent, JobEvent, SettingsEvent)
#: What an event with a wrong value can raise.
_REFUSALS = (Error, KeyError, TypeError, ValueError, OSError)


class Stage(Wiring):
    """A playing sheet. A process holds one at a time, on its main thread, and works in its folder.

    `report` takes each report and each reply.
    """

    def __init__(
        self,
        opening: Opening,
        report: Callable[[Report | Reply], None],
        vitals: Vitals | None = None,
    ) -> None:
        options = options_of(opening)
        self._vitals = vitals or Vitals()
        self._give_back_process = take_process(options, opening.seed)
        super().__init__(options, opening, report, self._vitals)
        #: Whether the last frame may look different from the one before it.
        self.changed = True
        #: Whether it left something, such as a fade, that needs a frame even on pause.
        self.unfinished = False
        resume = opening.resume or Resume()
        #: Until the opening runs: which boxes were started before a restart.
        self._started: dict[str, bool] | None = resume.started
        self._replies: list[Reply] = []
        self._garbage = Garbage()
        self.nans = NanWatch(self.console, self._faults)
        self._healer = Healer(self.boxes, self.nans)

        self.sampling = _engine.sampling()
        self.sampling.paced = options.mode == "live"
        self.sampling.onPiece(self.calls.resume)
        self._count_samples(opening.settings)

        self._check_packages(opening.settings)
        self._startup.make_boxes(self._handles, opening.disabled)
        self.restorer.open(opening.kept)
        self._parameters.configure()
        self._parameters.open(resume.live, opening.set, opening.files)
        for name, properties in resume.properties.items():
            for key, value in properties.items() if name in self.boxes.by_name else ():
                setattr(self.boxes.by_name[name].handle, key, value)

        finish_launches = partial(self.collect, wait=True)
        self._stepper = Stepper(
            self.boxes,
            self.lifecycle,
            self._reruns,
            self.jobs,
            self._tasks,
            self.calls,
            self.clock,
            self.live_set,
            self.canvas,
            self.console,
            options.settings_file,
            finish_launches,
        )
        commands = Commands(
            self.boxes,
            self._runs,
            self.lifecycle,
            self._trials,
            self.calls,
            self.console,
            options.root,
            finish_launches,
        )
        #: Events that only set things. They come before the clock moves and the sheet opens.
        self._setters: dict[type[Event], EventMethod] = {
            TransportEvent: self.clock.transport,
            StepEvent: lambda _: self.clock.step(1 / frame_rate(self.boxes.settings)),
            TouchEvent: self._parameters.touch,
            ReleaseEvent: self._parameters.release,
            SettingsEvent: self._configure,
            SizeEvent: self._resize,
            JobEvent: self.jobs.arrive,
            **dict.fromkeys(get_args(SetEvent), self.live_set.handle),
        }
        #: Events that run code, in the frame's own time.
        self._actions: dict[type[Event], EventMethod] = {
            EditEvent: self.edits.save,
            BuiltEvent: self.edits.built,
            ExecEvent: commands.execute,
            StartEvent: commands.start,
            ResetEvent: commands.start,
            RewindEvent: self.restorer.rewind,
            StopEvent: commands.stop,
            InputEvent: self.canvas._dispatch,
        }

    @property
    def fault(self) -> Fault | None:
        """The first error of any box."""
        return self.console.first_fault

    def advance(
        self, events: Iterable[Event], frame: FrameEvent, swap: bool = False
    ) -> list[Event]:
        """Apply the events, then the `frame` event. Nothing is drawn.

        With `swap`, an edit that needs no build, as of a live number, shows in this same frame.
        What depended on the machine is noted in the events that it returns, so record those.
        """
        events = list(events)
        if events:  # the supervisor sends an edit when the folder is replaced
            working_folder.follow(self.options.root)
        calls, opening = self.calls.count, self._started is not None
        if self.options.mode != "replay":
            frame.held = not opening and self._only_asks(events)
            if frame.frame is None and not opening and self._only_sets(events):
                frame.frame = self.clock.frame
        replacing = [event for event in events if isinstance(event, _REPLACING)]
        self.nans.begin_frame(replacing)
        self.calls.resume()
        for event in events:
            if type(event) in self._setters:
                self.apply(event, self._setters[type(event)])
            elif isinstance(event, InputEvent):
                self.live_set.hear_input(event)
        self.canvas._setGlances(frame.glances)
        self.calls.during(frame.cuts, "opening")
        self.clock.tick(frame)
        self._healer.look(self.clock.time)
        self.live_set.advance(self.clock.playing, self.clock.speed)
        if opening:
            self._open()
            self.live_set.opened()
        moved = self._parameters.advance()
        for event in events:
            if type(event) not in self._setters:
                self.apply(event, self._actions[type(event)])
        edited = swap and any(isinstance(event, EditEvent) for event in events)
        if edited and (built := self.edits.finished_builds()):
            events.append(built)
            self.apply(built, self.edits.built)
        self.calls.during(frame.cuts, "steps")
        rechecking = any(isinstance(event, _RECHECKING) for event in events)
        if rechecking and self.context.missed_pictures:
            self.live_set.apply_to(self.canvas)  # which may not know a new layer yet
            self.context.missed_pictures.retry()
        cued = self._stepper.step(frame.held, frame.glances)
        eventful = opening or bool(events) or cued
        self._garbage.expected |= bool(replacing)
        if opening or rechecking:
            self._parameters.check()
            unseen.warn_of_unshown(self.boxes, self.console)
        # After these two, a further frame would be a step that nobody asked for.
        exact = self._only_sets(events) or any(isinstance(it, StepEvent) for it in events)
        settling = moved and not exact
        self.unfinished = settling or bool(self.lifecycle.later) or self.clock.target is not None
        self.changed = eventful or moved or self.live_set.changed or self.calls.count != calls
        if moved or any(isinstance(event, _CHANGING) for event in events):
            self.clock.native.changes += 1
        self._publish(eventful)
        return events

    def draw(self) -> None:
        """Draw the scene into the canvas's target."""
        self.calls.resume()
        self.live_set.apply_to(self.canvas)
        self.sampling.unfinished = False
        try:
            self.calls.draw(self.clock.frame, self.canvas._draw)
        except Error as error:
            self._errors.show(self.calls.prompt.box, self._faults.of(error))
        self.sampling.turn += 1
        self.collect()
        self.rest()

    def finish_frame(self) -> None:
        """Wait for the frame's launches, and then report the text that made it as good."""
        # Launches must not pile up behind a slow kernel, nor an endless one count as good.
        self.calls.resume()
        self.collect(wait=True)
        self.nans.end_frame()
        self.rest()
        self._vitals.drew(self.clock.frame, self.clock.time, self.clock.x)
        if self.texts.fresh:
            self.report(GoodReport(self.texts.fresh))
            self.texts.fresh = {}
        if self._garbage.expected:
            self._garbage.collect()

    def leave_out(self, frames: int) -> None:
        """Count these frames, in which there was nothing to do."""
        self._vitals.left_out(frames)

    def rest(self) -> None:
        """Set the deadline for the time between frames.

        A job has none, since it may wait for its reader. A show keeps one, since a box's thread or
        finaliser can hang it between frames too.
        """
        self.watchdog.enter("", self.calls.patience if self.options.mode == "live" else None)

    def collect(self, wait: bool = False) -> None:
        """Pass on what the engine has found. With `wait`, let every launch finish first.

        Only then are callbacks called, so that when they come does not depend on the machine.
        """
        if wait:
            _engine.pollOpenCL(True)
        for level, name, place, count in _engine.takeMessages():
            fault = self._faults.at(*place)
            if level == "print":
                self.console.print(name, place[2], count)
            elif level == "warning":
                self.console.warn(name, fault)
            else:
                self._errors.show_on(name, fault)

    def apply(self, event: Event | Query, handler: EventMethod) -> None:
        """Handle one event. A request is answered once the frame's other reports are out."""
        self.calls.during(event.cuts if isinstance(event, StageEvent) else {})
        try:
            reply = handler(event) or Reply()
        except Exception as error:
            # A query changes nothing, so no slip in one is a reason to restart.
            if isinstance(event, StageEvent) and not isinstance(error, _REFUSALS):
                raise
            unexpected = Error(f"bad {event.type_name()}: {error!r}")
            cause = error if isinstance(error, Error) else unexpected
            fault = self._faults.at(cause.file, cause.line, cause.message)
            reply = Reply(error=fault)
            if event.id is None:
                self.console.warn("", fault)
        if event.id is not None:
            self._replies.append(replace(reply, id=event.id))

    def touch(self, address: str, value: Any) -> None:
        """Between a job's frames. Raises Error if no parameter there takes the value."""
        self._parameters.touch(TouchEvent(address, value, exact=True))

    def answer(self) -> None:
        for reply in self._replies:
            self.report(reply)
        self._replies.clear()

    def close(self) -> None:
        """End every run, and leave the process fit for another stage."""
        self.watchdog.enter("", None)
        for box in self.boxes.in_order():
            self.lifecycle.stop(box)
        self._tasks.close()
        for box in [*self.boxes.by_name.values(), self.calls.prompt.box]:
            self._runs.discard(box)
        # Each ending that ran has set the deadline anew, and the process may now rest for long.
        self.watchdog.enter("", None)
        for part in (
            self.jobs,
            self._threads,
            self.live_set,
            self._modules,
            self.nans,
            self.watchdog,
            self.console,
        ):
            part.close()
        self.names.close()
        self.sampling.paced, self.sampling.count = False, self.sampling.DEFAULT_COUNT
        self.sampling.onPiece(None)
        _context.install(_context.Context())
        self._give_back_process()

    def _open(self) -> None:
        started, self._started = self._started or {}, None
        # The collection after each edit then has only the sheet's own objects to visit.
        gc.freeze()
        self._startup.run_boxes(started)
        if self.options.mode == "live":
            _engine.setLiveNumbers(_engine.LiveNumbers.on)

    def _only_asks(self, events: list[Event]) -> bool:
        """Whether the sheet is at rest on pause, and the events are all code from the prompt."""
        at_rest = not (self.clock.playing or self.unfinished)
        from_prompt = (isinstance(event, ExecEvent) and not event.box for event in events)
        return at_rest and bool(events) and all(from_prompt)

    def _only_sets(self, events: list[Event]) -> bool:
        """Whether the sheet is paused, and the events all come from `afield set`."""
        exact = (isinstance(event, TouchEvent) and event.exact for event in events)
        return not self.clock.playing and bool(events) and all(exact)

    def publish_building(self) -> None:
        """What has been built, and waits only for a beat or a take, is building no longer."""
        held = not self.live_set.landing and not _engine.anyRebuildUnfinished()
        self.reporter.publish_building(set() if held else self.edits.building)

    def _publish(self, eventful: bool) -> None:
        self.jobs.end_frame()
        self._memory.end_frame()
        self.calls.resume()
        self.collect()
        self.console.end_frame()
        self.reporter.publish(eventful, self.changed)
        self.publish_building()
        for message in self.live_set.reports():
            self.report(message)
        self.answer()
        self.rest()

    def _configure(self, event: SettingsEvent) -> None:
        settings = event.settings
        self.clock.duration = duration(settings)
        self.precision.configure(settings)
        if settings.get("requires") != self.boxes.settings.get("requires"):
            self._check_packages(settings)
        if self._seeds.configure(settings):
            self.lifecycle.later.append(self._reseeder.start_afresh)
        self._count_samples(settings)
        self._rearranger.apply(settings)
        self._parameters.configure()
        self.live_set.configure(settings)

    def _check_packages(self, settings: Settings) -> None:
        if missing := what_is_missing(settings.get("requires", ())):
            self.console.box_failed("", self._faults.at(self.options.settings_file, None, missing))

    def _count_samples(self, settings: dict[str, Any]) -> None:
        own = settings.get("samples", self.sampling.DEFAULT_COUNT)
        self.sampling.count = self.options.samples or own

    def _resize(self, event: SizeEvent) -> None:
        # A replay keeps its size, but what the resize ran in the show must run in it too.
        if self.options.mode == "replay":
            self.canvas._announceSize()
        else:
            self.canvas._setSize(event.width, event.height)
        self._reruns.resized(event.width, event.height)
