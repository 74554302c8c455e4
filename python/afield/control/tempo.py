"""Counts beats for the live set, from a given tempo, taps, MIDI clock, Link or sound.

The beat depends on the frames and the events alone, so that a recording replays.
"""

import math
import statistics
from collections import deque
from typing import Any

SLOWEST, FASTEST = 20.0, 999.0
TICKS = 24  # MIDI clock's, to a beat
_TAP_PAUSE = 2.0  # seconds after which a tap starts a new count
_CLOCK_LOST = 0.5  # seconds without a tick, after which the beat runs on by itself
# The beat is often a whole number give or take rounding, and must then count as reached.
_NEAR = 1e-6


class Tempo:
    def __init__(self) -> None:
        self.beat = 0.0
        #: `beat` waits where this steps back, to follow Link or a sound.
        self.exact = 0.0
        #: How many taps have moved the beat.
        self.taps = 0
        self.bar = 4
        self.follow = "time"
        self.offset = 0.0
        self._bpm: float | None = None
        self._anchor = (0.0, 0.0)  # a time and its beat, from which the tempo runs
        self._before: float | None = None  # last frame's beat
        self._time: float | None = None  # the last frame's
        self._taps: deque[float] = deque(maxlen=8)
        self._tapped = False
        self._ticks: deque[float] = deque(maxlen=4 * TICKS)
        self._position = -1  # ticks since the song's start
        self._stopped = False
        self._ticked = False
        self._heard_at: float | None = None  # the time of the last frame with a tick

    def configure(self, table: dict[str, Any]) -> None:
        self.bar = table.get("bar", 4)
        self.follow = table.get("follow", "time")
        self.offset = table.get("offset", 0.0)

    def tap(self, at: float) -> float | None:
        """Put a beat here. Returns the tempo of the taps so far, if there are enough."""
        if self._taps and not 60 / FASTEST <= at - self._taps[-1] <= _TAP_PAUSE:
            self._taps.clear()
        self._taps.append(at)
        self._tapped = True
        return _rate(self._taps) if len(self._taps) > 1 else None

    def hear(self, message: dict[str, Any], at: float) -> float | None:
        """Take one of MIDI's timing messages. Returns the tempo, once a beat, when it is known."""
        if self.follow != "midi":
            return None
        self._ticked = True
        match message["type"]:
            case "start":
                self._position, self._stopped = -1, False
            case "continue" | "stop":
                self._stopped = message["type"] == "stop"
            case "songpos":
                self._position = message["pos"] * TICKS // 4 - 1
            case "clock":
                return self._tick(at)
        return None

    def _tick(self, at: float) -> float | None:
        if self._ticks and not 0 <= at - self._ticks[-1] < _CLOCK_LOST:
            self._ticks.clear()
        self._ticks.append(at)
        self._position += not self._stopped
        if len(self._ticks) < TICKS // 2 or self._position % (TICKS // 2) or at == self._ticks[0]:
            return None
        return min(max(round(_rate(self._ticks) / TICKS, 2), SLOWEST), FASTEST)

    def behind(self, phase: float, every: float) -> float:
        """The beats from here to `phase` of a cycle of `every`: forwards, or under half back."""
        return (phase - self.exact + 0.5) % every - 0.5

    def align(self, bpm: float, phase: float, every: float) -> None:
        """In the last frame the beat should have been at this phase, and it goes on at `bpm`."""
        if self._time is not None:
            self._bpm, self._anchor = bpm, (self._time, self.exact + self.behind(phase, every))

    def advance(self, time: float, x: float, bpm: float) -> None:
        bpm = min(max(bpm, SLOWEST), FASTEST)
        self._before = None if self._time is None else self.beat
        onward, self._time = self._time is not None and time >= self._time, time
        if self._bpm is None:
            self._bpm, self._anchor = bpm, (self.offset, 0.0)
        beat = self._anchor[1] + (time - self._anchor[0]) * self._bpm / 60
        running = beat
        if self.follow == "timeline":
            beat = (x - self.offset) * bpm / 60
        elif self.follow == "midi":
            beat = self._clocked(time, beat)
        if self._tapped and self.follow in ("time", "link", "sound"):
            beat = float(round(beat))
            self.taps += 1
        if beat != running or bpm != self._bpm:
            self._anchor = (time, beat)
        self.exact, self._bpm, self._tapped = beat, bpm, False
        # A step back over a beat would fire its handlers twice.
        self.beat = max(beat, self.beat) if onward and self.follow in ("link", "sound") else beat

    def _clocked(self, time: float, running: float) -> float:
        """The beat runs on between ticks, but never past the next."""
        if self._ticked:
            self._heard_at, self._ticked = time, False
        lost = self._heard_at is None or time - self._heard_at > _CLOCK_LOST
        if lost and not self._stopped:
            self._position = math.floor(running * TICKS)
            return running
        low = max(self._position, 0) / TICKS
        return min(max(running, low), low + 0.999 / TICKS) if running < low + 0.5 else low

    def crossed(self, every: float) -> bool:
        """Whether this frame is the first at or after a multiple of `every` beats."""
        count = math.floor(self.beat / every + _NEAR)
        if self._before is None:
            return abs(self.beat / every - count) < _NEAR
        before = math.floor(self._before / every + _NEAR)
        # A jump back, as when the playhead loops, counts if it lands in the first tenth of a beat.
        return count > before or (count < before and self.beat - count * every < 0.1)

    def nears(self, every: float) -> bool:
        """Whether the next frame, if it is as long as this one, will cross such a multiple."""
        step = 0.0 if self._before is None else min(max(self.beat - self._before, 0.0), 0.5)
        # A frame that was longer than foreseen has crossed it already, and one late is no matter.
        return self.crossed(every) or self.last(every, ahead=step) > self.last(every)

    def last(self, every: float, ahead: float = 0.0) -> float:
        """The latest multiple of `every` beats."""
        return math.floor((self.beat + ahead) / every + _NEAR) * every

    def phase(self, every: float) -> float:
        return max(self.beat / every - math.floor(self.beat / every + _NEAR), 0.0)

    def checkpoint(self) -> dict[str, Any]:
        return {"bpm": self._bpm, "anchor": list(self._anchor)}

    def resume(self, state: dict[str, Any]) -> None:
        self._bpm, self._anchor = state["bpm"], tuple(state["anchor"])


def _rate(moments: "deque[float]") -> float:
    """How many come in a minute, by least squares, which evens out their jitter."""
    times = [moment - moments[0] for moment in moments]
    return 60 / statistics.linear_regression(range(len(times)), times).slope
