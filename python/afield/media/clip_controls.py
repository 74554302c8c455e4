"""The parameters that play a film as a VJ's clip, for `videoFromFile(path, controls=True)`.

The clip's place is worked out from the clocks and from where it was when a control last moved.
That is kept state, so an edit, a restart, the cue and a replay all find the clip where it is.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from afield import _context, _engine
from afield._engine import Parameter, Run
from afield.errors import ArgumentError
from afield.media.playback import Playback

_SHORTEST = 1e-4  # seconds: the least that is left of a trimmed film, and the margin at its end


class Values(NamedTuple):
    play: bool
    restart: bool
    position: float
    speed: float
    loop: str
    trim: tuple[float, float]
    sync: bool
    beats: int


@dataclass
class Anchor:
    """The clip was `seconds` into the film when its clock read `at`, under these `values`."""

    at: float
    seconds: float = 0.0
    #: Whether it was on the way back of a bounce.
    returning: bool = False
    #: The beat at which a clip that follows the tempo began.
    beat: float = 0.0
    values: Values | None = None


class ClipControls:
    def __init__(self, name: str, film: str, playback: Playback, loop: bool, speed: float) -> None:
        """Declares the parameters, as `box.speed`, or with a `name` as `box.name.speed`."""
        if name and (not name.isidentifier() or name.startswith("_")):
            raise ArgumentError(f"controls is True, or a word with no leading _, not {name!r}")
        declarations: dict[str, tuple[Any, ...]] = {
            "play": ("toggle", True),
            "restart": ("trigger", False),
            "position": ("float", 0.0, (0.0, 1.0)),
            "speed": ("float", speed, (-4.0, 4.0)),
            "loop": ("choice", "loop" if loop else "once", None, False, ("loop", "bounce", "once")),
            "trim": ("float", (0.0, 1.0), (0.0, 1.0)),
            "sync": ("toggle", False),
            "beats": ("int", 4, (1, 32)),
        }
        prefix = "".join(f"{part}." for part in (Run.current().box.name, name) if part)
        self.parameters = {key: Parameter.at(prefix + key) for key in declarations}
        for key, declaration in declarations.items():
            self.parameters[key].declare(*declaration)
        self._playback = playback
        self._anchor: Anchor = _context.keep(f"clip {name} {film}", lambda: Anchor(playback.start))

    def steer(self, length: float) -> None:
        """Put the playback where the controls say, in a film of `length` seconds."""
        anchor, values = self._anchor, self._read()
        last = anchor.values
        # While keyframes hold the trigger on, that is a single press.
        touched = self.parameters["restart"].live is not None
        if last is None:
            anchor.seconds = _at(values.position, values, length)
        elif values.restart and (touched or not last.restart):
            self.seek(_at(float(values.speed < 0), values, length))
            anchor.beat = round(_engine.clock().beat)
        elif values.position != last.position:
            self.seek(_at(values.position, values, length))
        elif values != last:
            self.seek(*self._place(last, length)[:2])
        anchor.values = values
        seconds, returning, speed = self._place(values, length)
        self._playback.speed = -speed if returning else speed
        self._playback.seek(seconds)

    def seek(self, seconds: float, returning: bool = False) -> None:
        anchor = self._anchor
        anchor.at, anchor.seconds, anchor.returning = self._playback.now, seconds, returning

    def _read(self) -> Values:
        """The box need not run again when one of these moves."""
        run = Run.current()
        recording, run.recording = run.recording, False
        try:
            return Values(*(parameter.read() for parameter in self.parameters.values()))
        finally:
            run.recording = recording

    def _place(self, values: Values, length: float) -> tuple[float, bool, float]:
        """Its seconds into the film, whether it is bouncing back, and its speed on the way out."""
        anchor, speed = self._anchor, values.speed * values.play
        low = _at(0, values, length)
        span = max(_at(1, values, length) - low, _SHORTEST)
        low = min(low, length - span)
        if values.sync and speed:
            turns = (1 if speed > 0 else -1) / max(values.beats, 1)  # in a beat
            travel = (values.position + (_engine.clock().beat - anchor.beat) * turns) * span
            travel += span * (speed < 0 and values.loop == "once")
            speed = turns * span * _tempo() / 60
        else:
            travel = min(max(anchor.seconds - low, 0.0), span)
            if not speed:
                travel = min(travel, span - _SHORTEST)  # the very end is its last frame
            if anchor.returning and values.loop == "bounce":
                travel = 2 * span - travel
            travel += (self._playback.now - anchor.at) * speed
        if values.loop == "once":
            laps, speed = 0.0, speed if 0 <= travel < span else 0.0
        else:
            # A whole lap, give or take rounding, is the start of the next.
            laps = (travel + _SHORTEST / 100) // span
        travel -= laps * span
        returning = values.loop == "bounce" and laps % 2 == 1
        travel = span - travel if returning else travel
        return low + min(max(travel, 0.0), span - _SHORTEST), returning, speed


def _at(share: float, values: Values, length: float) -> float:
    """The second that lies this share of the way through the trimmed film."""
    low, high = sorted(min(max(end, 0.0), 1.0) for end in values.trim)
    return (low + (high - low) * min(max(share, 0.0), 1.0)) * length


def _tempo() -> float:
    tempo = Parameter.at("_tempo.bpm")
    return float(tempo.describe()["value"]) if tempo.isDeclared else 120.0
