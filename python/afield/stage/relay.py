"""Passes the show's clock and inputs on to the cue, by way of the supervisor, while it is awake."""

from collections.abc import Callable

from afield.protocol import codec, events
from afield.protocol.events import Event, FrameEvent, InputEvent
from afield.protocol.replies import RelayReply
from afield.protocol.reports import RelayReport, Report
from afield.protocol.requests import RelayQuery
from afield.stage.clock import Clock
from afield.stage.part import Part

#: The cue has edits, builds, jobs and a size of its own, and code that is sent must run only once.
_RELAYED = (
    *(events.TouchEvent, events.ReleaseEvent, events.TransportEvent, events.SettingsEvent),
    *(events.StartEvent, events.StopEvent, events.ResetEvent, events.InputEvent),
    *(events.MidiMessageEvent, events.OscEvent, events.SoundEvent),
    *(events.TapEvent, events.BeatEvent, events.PresetEvent, events.StepEvent),
)


class Relay(Part):
    """`lend` gives the path of a checkpoint of the kept state as it is now."""

    _report: Callable[[Report], None]
    _clock: Clock
    _lend: Callable[[], str | None]

    def __post_init__(self) -> None:
        self.on = False
        #: Where the pointer last was, which a cue that wakes has missed.
        self._pointer: InputEvent | None = None

    def answer(self, query: RelayQuery) -> RelayReply | None:
        self.on = query.on
        if not query.on:
            return None
        missed = [self._pointer] if self._pointer else []
        clock = self._clock
        return RelayReply(self._lend(), clock.frame, clock.time, clock.x, codec.to_data(missed))

    def pass_on(self, taken: list[Event]) -> None:
        """Call it after each frame, with the events that it took."""
        for event in taken:
            if isinstance(event, InputEvent) and event.x is not None:
                self._pointer = InputEvent("move", event.x, event.y)
        if self.on:
            clock = self._clock
            frame = FrameEvent(clock.time, clock.native.step, frame=clock.frame)
            relayed = [*(it for it in taken if isinstance(it, _RELAYED)), frame]
            self._report(RelayReport(codec.to_data(relayed)))
