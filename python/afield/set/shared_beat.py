"""Shares the set's beat with the world: sends MIDI clock, and follows Link or the sound."""

import time
from typing import TYPE_CHECKING, Any

from afield._engine import Parameter
from afield.control.controllers import Controllers
from afield.control.link import LinkSession
from afield.control.midi_clock import Pulse
from afield.control.tempo import FASTEST, SLOWEST, Tempo
from afield.media.playback import clock_speeds
from afield.protocol.events import BeatEvent
from afield.set.parameters import SetParameters

if TYPE_CHECKING:
    from afield.set.mixer import Mixer


def set_tempo(bpm: float | None) -> None:
    if bpm is not None:
        Parameter.at("_tempo.bpm").touch(round(bpm, 2))


class SharedBeat:
    def __init__(self, tempo: Tempo, parameters: SetParameters, controllers: Controllers) -> None:
        self.link: LinkSession | None = None
        self._tempo = tempo
        self._parameters = parameters
        self._controllers = controllers
        #: The moment of the monotonic clock for which the latest frame's time stands.
        self.frame_at = time.monotonic()

    def configure(self, table: dict[str, Any]) -> None:
        """Give the tempo its table of sheet.toml."""
        followed = self._tempo.follow
        self._tempo.configure(table)
        if self._tempo.follow != followed:
            self.close()
            self.link = LinkSession() if self._tempo.follow == "link" else None

    def share(self, resting: bool, opening: bool) -> list[BeatEvent]:
        """Send what the last frame left, and hear what others say of its beat."""
        tempo, then = self._tempo, self.frame_at
        bpm = min(max(self._parameters["_tempo.bpm"], SLOWEST), FASTEST)
        in_song = tempo.follow == "timeline"
        pace = 0.0 if resting or opening else bpm * (clock_speeds["timeline"] if in_song else 1.0)
        self._controllers.send(
            Pulse(then, tempo.exact, pace, tempo.bar, in_song) if pace > 0 else None
        )
        self.frame_at = time.monotonic()
        if resting or opening or not self.link:
            return []
        event = self.link.poll(tempo, bpm, then)
        return [event] if event else []

    def follow_sound(self, mixer: "Mixer") -> None:
        bpm = self._parameters["_tempo.bpm"]
        if found := mixer.find_beat(bpm):
            # Each change of a parameter is reported, and restarts a progressive picture.
            if abs(found.bpm - bpm) > 0.1:
                set_tempo(round(found.bpm, 1))
            phase = found.beat - self._tempo.offset * found.bpm / 60
            self._tempo.align(found.bpm, phase % 1, 1)

    def status(self, mixer: "Mixer | None") -> str:
        if mixer and self._tempo.follow == "sound":
            return "it has the beat" if mixer.has_beat else "no beat is heard"
        return self.link.status if self.link else ""

    def close(self) -> None:
        if self.link:
            self.link.close()
        self.link = None
