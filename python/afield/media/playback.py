"""Where in a sound or a film the present frame is, by the playhead or by `_time`."""

from dataclasses import dataclass

from afield import _engine
from afield.api.arguments import finite
from afield.errors import ArgumentError

#: How fast the playhead and `_time` are moving: 0 on pause.
clock_speeds = {"timeline": 1.0, "time": 1.0}


@dataclass
class Playback:
    """Where a sound or film is: `speed` times as far as its clock has gone since `start`."""

    follow: str
    start: float
    speed: float = 1.0
    shift: float = 0.0

    def __post_init__(self) -> None:
        if self.follow not in clock_speeds:
            raise ArgumentError(f'follow is "timeline" or "time", not {self.follow!r}')
        self.start, self.speed = finite("start", self.start), finite("speed", self.speed)

    @property
    def now(self) -> float:
        """What its clock reads."""
        clock = _engine.clock()
        return clock.x if self.follow == "timeline" else clock.time

    @property
    def seconds(self) -> float:
        return (self.now - self.start) * self.speed + self.shift

    def seek(self, seconds: float) -> None:
        self.shift += finite("the time to seek to", seconds) - self.seconds
