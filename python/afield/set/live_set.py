"""The one object through which the stage plays a set: tempo, controls, presets, layers and sound.

`admit` is the only call that looks at a device or at the wall clock. The rest is a function of
the events that it returns, which is why a recording of them replays.
"""

import math
import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from afield import _context, _engine
from afield._engine import Parameter
from afield.api import notices
from afield.api.arguments import finite
from afield.control.bindings import Bindings
from afield.control.controllers import Controllers
from afield.control.decorators import registered
from afield.control.midi import TIMING
from afield.control.tempo import Tempo
from afield.errors import ArgumentError
from afield.media.network.outputs import NetworkOutputs
from afield.media.playback import clock_speeds
from afield.media.streams import held
from afield.protocol.events import (
    BeatEvent,
    CueEvent,
    Event,
    InputEvent,
    LearnEvent,
    MidiMessageEvent,
    OscEvent,
    PresetEvent,
    SetEvent,
    SoundEvent,
    TakeEvent,
    TapEvent,
)
from afield.protocol.replies import TakeReply
from afield.protocol.reports import Report, SetReport
from afield.protocol.requests import PreviewQuery, Query
from afield.set.held_edits import HeldEdits
from afield.set.parameters import SetParameters
from afield.set.presets import Presets
from afield.set.shared_beat import SharedBeat, set_tempo
from afield.sheet import Settings
from afield.sheet.controls import source_advice

if TYPE_CHECKING:
    from afield.set.mixer import Mixer


class LiveSet:
    def __init__(
        self,
        settings: Settings,
        resume: dict[str, Any] | None = None,
        files: Iterable[str] = (),
        cue: bool = False,
    ) -> None:
        """The `cue` holds no edit back, reads no device, and steps every layer."""
        global _current
        if _current is not None:
            _current.close()
        _current = self
        self._cue = cue
        self.presets = Presets()
        self._tempo = Tempo()
        self._parameters = SetParameters()
        self._bindings = Bindings()
        self._controllers = Controllers(self._bindings)
        self._edits = HeldEdits(files)
        self._mixer: Mixer | None = None
        self.network = NetworkOutputs()
        self._beat = SharedBeat(self._tempo, self._parameters, self._controllers)
        self._settings = settings
        self._annotated: dict[str, str] = {}
        self._unbound = False
        self._opening = True
        self._advanced = True  # since the last `admit`
        self._looked_at = time.monotonic()
        self._told: SetReport | None = None
        self.configure(settings)
        if resume:
            self._tempo.resume(resume["tempo"])
            self.presets.armed = [it for it in resume.get("armed", ()) if it in self.presets.tables]

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._bound = self._parameters.configure(settings)
        self._bind()
        self._beat.configure(settings.get("tempo", {}))
        self._controllers.configure(settings)
        if not self._cue:
            self.network.configure(settings)
        self.presets.configure(settings)
        self._parameters.mix(self.presets.dissolves.now())
        if mixer := self._sound():
            mixer.configure(settings)

    def _bind(self) -> None:
        """sheet.toml's bindings come before those of annotations, such as `// = sound:bass`."""
        tables = {}
        for address, source in self._annotated.items():
            if advice := source_advice(source):
                place = Parameter.at(address).describe()
                where = f"{os.path.basename(place['file'])}:{place['line']}"
                notices.notice(f"source {source}", f"{where}: {source} is no source: {advice}")
            else:
                tables[address] = {"from": source}
        self._bindings.configure({} if self._unbound else tables | self._bound)

    def unbind(self) -> None:
        """From now on no source drives a parameter, so each stays at the value that it is given."""
        self._unbound = True
        self._bind()

    def _sound(self) -> "Mixer | None":
        """The mixer, made once it is needed, so that a silent sheet never imports it."""
        asked = "sound" in self._settings or "sound" in self._bindings.kinds
        asked |= self._tempo.follow == "sound"
        if self._mixer is None and (asked or "afield.media.sound_sources" in sys.modules):
            from afield.set.mixer import Mixer

            self._mixer = Mixer()
            self._mixer.configure(self._settings)
        return self._mixer

    @property
    def controllers(self) -> Controllers:
        return self._controllers

    @property
    def landing(self) -> bool:
        """Whether finished builds may swap in, in the frame that was last admitted."""
        return self._edits.landing

    @property
    def expectant(self) -> bool:
        """Whether a device, a stream, a keyframe or the beat may give any frame something to do."""
        devices = self._controllers.midi or self._controllers.osc or self._mixer or self._beat.link
        on_the_beat = registered["beat"].active() or self.presets.armed or self._edits.waiting
        driven = self._bindings.kinds - {"key"} or self._parameters.keyed
        return bool(devices or on_the_beat or driven or [*held.active()])

    def admit(self, events: list[Event | Query]) -> list[Event | Query]:
        """A live frame's events: `events` without the edits that must wait, and the devices'."""
        if self._cue:
            return events
        land = self._parameters["_edits.land"]
        every = {"beat": 1, "bar": self._tempo.bar}.get(land)
        # While the sheet is paused or minimised, no beat will come and no sound is wanted.
        resting = clock_speeds["time"] == 0 or not self._advanced
        self._advanced = False
        holding = land == "take" or (every is not None and not resting)
        due = every is not None and self._tempo.nears(every)
        admitted = self._edits.admit(events, holding, due)
        for event in events:
            if isinstance(event, PreviewQuery) and event.layer != self._parameters.cued:
                admitted.append(CueEvent(event.layer))
        if time.monotonic() - self._looked_at > 1.0:
            self._looked_at = time.monotonic()
            self._controllers.retry()
            if self._mixer:
                self._mixer.check_files()
        heard = self._mixer.poll(resting) if self._mixer else []
        played = self._controllers.poll()
        shared = self._beat.share(resting, self._opening)
        return [*admitted, *played, *heard, *shared]

    def date_frame(self, moment: float) -> None:
        """After `admit`: the frame's time was read at this moment of the monotonic clock."""
        self._beat.frame_at = moment

    def handle(self, event: SetEvent) -> TakeReply | None:
        """Apply an event, and give its reply if that has anything to say."""
        match event:
            case MidiMessageEvent(_, message, at) if message["type"] in TIMING:
                if at is None:
                    raise ArgumentError(f"a MIDI {message['type']} message needs its time, `at`")
                set_tempo(self._tempo.hear(message, at))
            case MidiMessageEvent(port, message):
                self._controllers.hear_midi(message, port)
            case OscEvent():
                self._controllers.hear_osc(event)
            case SoundEvent() if mixer := self._sound():
                mixer.hear(event)
            case TapEvent(at):
                set_tempo(self._tempo.tap(_engine.clock().time if at is None else at))
            case BeatEvent(bpm, phase, every):
                set_tempo(bpm)
                self._tempo.align(bpm, phase, every)
            case TakeEvent(files):
                return TakeReply(files)
            case PresetEvent(name, seconds):
                recallPreset(name, seconds)
            case LearnEvent(address):
                self._controllers.learning = address
            case CueEvent(layer):
                self._parameters.cued = layer
        return None

    def hear_input(self, event: InputEvent) -> None:
        """A key is a control too. With Ctrl or Alt it is somebody's shortcut."""
        if event.kind == "keyUp":
            self._controllers.hear_key(event.key, down=False)
        elif event.kind == "keyDown" and not {"control", "alt"} & {*event.modifiers}:
            self._controllers.hear_key(event.key, down=True)

    def advance(self, playing: bool, speed: float) -> None:
        """Move the beat, streams, bindings and fades. Call it between clock and parameters."""
        clock = _engine.clock()
        clock_speeds.update(timeline=speed if playing else 0.0, time=float(playing))
        self._tempo.advance(clock.time, clock.x, self._parameters["_tempo.bpm"])
        clock.beat = self._tempo.beat
        held.sweep()
        for stream in held.active():
            stream._advance()
        if self._mixer and self._tempo.follow == "sound":
            self._beat.follow_sound(self._mixer)
        # Smoothing takes time, and on pause there is none.
        self._drive(clock.step if playing else math.inf)
        self.presets.advance(clock.step)
        self._opening, self._advanced = False, True

    @property
    def beat_status(self) -> str:
        """What Link or the sound is giving, in a few words."""
        return self._beat.status(self._mixer)

    def opened(self) -> None:
        """Call it after the opening runs, to put their parameters where their bindings say."""
        self._drive(math.inf)

    @property
    def changed(self) -> bool:
        """Whether a texture or buffer has new contents in this frame."""
        return any(stream.changed for stream in held.active())

    def _drive(self, seconds: float) -> None:
        if (annotated := Parameter.sources()) != self._annotated:
            self._annotated = annotated
            self._bind()
        if mixer := self._sound():
            mixer.advance(self._bindings, self._opening)
        for source, bound in self._bindings.sources("tempo"):
            every = 1 if source == "beat" else self._tempo.bar
            for binding in bound:
                binding.cycle(self._tempo.phase(every), self._tempo.crossed(every))
        self._bindings.advance(seconds)

    def fire(self) -> None:
        """Act on triggers and call handlers. Call it between the parameters and the steps."""
        if self._parameters.pressed("_tempo.tap"):
            self.handle(TapEvent())
        if self._parameters.pressed("_edits.take"):
            self._edits.take()
        for name in self.presets.tables:
            if self._parameters.pressed(address := f"_presets.{name}.recall"):
                keyed = self._parameters.is_keyed(address)  # and so has its own time
                (self.presets.recall if keyed else self.presets.press)(name)
        self.presets.fire(self._parameters["_tempo.quantize"], self._has_come)
        for stream in held.active():
            stream._follow_parameters()
        self._controllers.fire()
        for handler in registered["beat"].active():
            if self._tempo.crossed(handler.wanted):
                handler.fire(self._tempo.last(handler.wanted))
        self._parameters.mix(self.presets.dissolves.now())
        notices.flush()

    def _has_come(self, quantum: str) -> bool:
        """On pause no beat will, so nothing waits for one."""
        every = {"beat": 1, "bar": self._tempo.bar}.get(quantum)
        return every is None or clock_speeds["time"] == 0 or self._tempo.crossed(every)

    def steps(self, layer: str) -> bool:
        """Whether the boxes of a layer step in this frame."""
        return self._cue or self._parameters.steps(layer)

    def apply_to(self, canvas: Any) -> None:
        """Give the canvas its layers, its master and its outputs."""
        self._parameters.mix(self.presets.dissolves.now())
        self._parameters.apply_to(canvas)

    def reports(self) -> list[Report]:
        """What the editor has not been told. The beat is sent once a beat."""
        midi, osc = self._controllers.midi, self._controllers.osc
        state = SetReport(
            beat=self._tempo.last(1),
            bpm=self._parameters["_tempo.bpm"],
            bar=self._tempo.bar,
            waiting=self._edits.waiting,
            learning=self._controllers.learning,
            midi=midi.names if midi else [],
            osc=osc.name if osc else None,
            armed=list(self.presets.armed),
            recalled=self.presets.recalled,
        )
        found: list[Report] = [*self._controllers.learned]
        self._controllers.learned.clear()
        if state != self._told:
            self._told = state
            level = self._mixer.level if self._mixer else None
            found.append(replace(state, beat=self._tempo.beat, level=level))
        return found

    def checkpoint(self) -> dict[str, Any]:
        return {"tempo": self._tempo.checkpoint(), "armed": list(self.presets.armed)}

    def close(self) -> None:
        global _current
        self._controllers.close()
        self.network.close()
        self._beat.close()
        if self._mixer:
            self._mixer.close()
        self._parameters.close()
        held.clear()
        clock_speeds.update(timeline=1.0, time=1.0)
        for handlers in registered.values():
            handlers.clear()
        notices.forget()
        if _current is self:
            _current = None


_current: LiveSet | None = None


def current() -> LiveSet:
    return _current or LiveSet({})


def recallPreset(name: str, seconds: float | None = None) -> None:
    """Move parameters to the values of a preset in sheet.toml, over `seconds` or its own fade."""
    if seconds is not None and finite("seconds", seconds) < 0:
        raise ArgumentError(f"a preset is recalled over 0 seconds or more, not {seconds}")
    current().presets.recall(str(name), seconds)


def updateInputs(seconds: float) -> None:
    """For a script, which has no frames: move `seconds` on, read the devices, and call handlers."""
    if _context.current().mode != "script":
        raise ArgumentError("updateInputs is for scripts: a sheet's inputs follow its frames")
    live_set, clock = current(), _engine.clock()
    clock.step = finite("seconds", seconds)
    clock.time += clock.step
    clock.x += clock.step
    for event in live_set.admit([]):
        if isinstance(event, SetEvent):
            live_set.handle(event)
    live_set.advance(True, 1.0)
    live_set.fire()
