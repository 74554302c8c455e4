"""Signals, which a `Sound` analyses: samples with a present position, from a clip or a device."""

import math
from collections.abc import Callable

import numpy as np

from afield import _engine
from afield.api.arguments import finite
from afield.media import RATE
from afield.media.playback import Playback, clock_speeds
from afield.media.samples import ArraySamples, FileSamples, Stereo
from afield.media.streams import Stream, may_lag


class Signal(Stream):
    """The base of clips and microphones. Used as it is, it is silence."""

    #: The sample at this frame's time, and the one at the last frame's.
    position = 0
    previous = 0
    #: Whether samples past `position` can be read.
    foresees = False
    available = False

    def read(self, start: int, count: int) -> Stereo:
        return np.zeros((count, 2), np.float32)

    def length(self) -> int | None:
        return None

    def heard(self, count: int) -> Stereo:
        """Its part in the next `count` samples of a render's soundtrack."""
        return np.zeros((count, 2), np.float32)


class Clip(Signal):
    foresees = True
    available = True

    def __init__(
        self, samples: ArraySamples | FileSamples, playback: Playback, loop: bool, volume: float
    ) -> None:
        self.samples = samples
        self.playback = playback
        self._loop = loop
        self.volume = finite("volume", volume)
        self._heard_to = math.inf
        self.locate()

    @property
    def pace(self) -> float:
        return clock_speeds[self.playback.follow] * self.playback.speed

    def locate(self) -> None:
        """Jump to where its clock says, as if it had played one step to get there."""
        self.position = round(self.playback.seconds * RATE)
        self.previous = self.position - round(_engine.clock().step * self.pace * RATE)

    def catch_up(self) -> None:
        """Jump to its place if it fell behind, as when the playhead was outside its box."""
        if self.position != round(self.playback.seconds * RATE):
            self.locate()

    def _advance(self) -> None:
        last = self.position
        self.locate()
        if 0 < self.position - last <= self.position - self.previous + RATE // 4:
            self.previous = last

    def length(self) -> int | None:
        return self.samples.length()

    def period(self, wait: bool) -> int | None:
        """The samples after which it starts again, if it does and they are known."""
        return self.samples.length(wait) if self._loop else None

    def read(self, start: int, count: int, wait: bool | None = None) -> Stereo:
        wait = not may_lag() if wait is None else wait
        length = self.period(wait)
        if not length or start + count <= length:
            return self.samples.read(start, count, wait)
        if length <= count:
            places = np.arange(start, start + count)
            whole = self.samples.read(0, length, wait)
            return whole[places % length] * (places >= 0)[:, None]
        start %= length
        before = min(count, length - start)
        parts = (self.samples.read(start, before, wait), self.samples.read(0, count - before, wait))
        return np.concatenate(parts)

    def played(self, start: float, count: int, pace: float, wait: bool | None = None) -> Stereo:
        """`count` samples from `start`, at `pace` times its own speed, and at its volume."""
        if pace == 0 or count == 0:
            return np.zeros((count, 2), np.float32)
        if pace == 1:
            return self.read(round(start), count, wait) * np.float32(self.volume)
        low, high = sorted((start, start + (count - 1) * pace))
        source = self.read(math.floor(low), math.floor(high) - math.floor(low) + 2, wait)
        return _engine.resampleSound(source, start - math.floor(low), pace, self.volume, count)

    def heard(self, count: int) -> Stereo:
        # A frame seldom starts on a whole sample, and rounding each start would buzz.
        joins = abs(self._heard_to - self.position) <= 1 + abs(self.pace)
        start = self._heard_to if joins else self.position
        self._heard_to = start + count * self.pace
        return self.played(start, count, self.pace)


class FilmClip(Clip):
    """It loops when its film does, since a track is seldom exactly as long as its pictures."""

    def __init__(
        self,
        samples: FileSamples,
        playback: Playback,
        seconds: Callable[[bool], float | None],
        volume: float,
    ) -> None:
        super().__init__(samples, playback, False, volume)
        self._seconds = seconds

    def _follow_parameters(self) -> None:
        self.catch_up()  # its film's controls may have moved it

    def period(self, wait: bool) -> int | None:
        seconds = self._seconds(wait)
        return None if seconds is None else round(seconds * RATE)
