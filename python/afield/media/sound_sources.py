"""The public functions that open sounds. Also the sheet's own sound, and a render's mix."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from afield import _context
from afield.api.arguments import finite
from afield.errors import ArgumentError
from afield.media import RATE
from afield.media.files import resolve
from afield.media.microphone import Microphone
from afield.media.playback import Playback
from afield.media.samples import ArraySamples, FileSamples, Stereo
from afield.media.signals import Clip, FilmClip, Signal
from afield.media.sound import Sound
from afield.media.streams import held

_SILENCE = Signal()


def _samples_of(file: Path) -> FileSamples:
    samples: FileSamples = held.claim(("samples", file), lambda: FileSamples(file))
    samples.reload()
    _context.current().watch(file, samples.reload)
    return samples


def _clip(samples: Any, start: float, loop: bool, follow: str, volume: float) -> Clip:
    playback = Playback(follow, start)
    key = ("clip", samples, playback.start, bool(loop), follow, finite("volume", volume))
    clip: Clip = held.claim(key, lambda: Clip(samples, playback, loop, volume))
    clip.catch_up()
    return clip


def _sound_of(signal: Signal, gain: float) -> Sound:
    key = ("sound", signal, finite("gain", gain))
    sound: Sound = held.claim(key, lambda: Sound(lambda: signal, gain))
    return sound


def soundFromFile(
    path: str | os.PathLike[str],
    *,
    start: float = 0.0,
    loop: bool = False,
    follow: str = "timeline",
    volume: float = 1.0,
    gain: float = 1.0,
) -> Sound:
    """The sound of a file or a film. It plays from `start` seconds on the timeline, or on `_time`
    if `follow` is "time". `volume` scales what is heard, and `gain` what is analysed.

    It follows changes to the file. A `start` below 0 begins partway in. The file is decoded in the
    background into a temporary one of 0.7 GB an hour, up to 6 hours. Live, a part that is not yet
    decoded is silent.
    """
    return _sound_of(_clip(_samples_of(resolve(path)), start, loop, follow, volume), gain)


def sound_of_film(
    file: Path, playback: Playback, period: Callable[[bool], float | None], volume: float
) -> Sound:
    samples = _samples_of(file)
    key = ("film's clip", period, finite("volume", volume))
    clip = held.claim(key, lambda: FilmClip(samples, playback, period, volume))
    clip.catch_up()
    return _sound_of(clip, 1.0)


def sound_on_time(samples: Any) -> Sound:
    """Plays samples that code makes as they come due, by `_time`."""
    return _sound_of(_clip(samples, 0.0, False, "time", 1.0), 1.0)


def soundFromArray(
    samples: Any,
    rate: int = RATE,
    *,
    start: float = 0.0,
    loop: bool = False,
    follow: str = "timeline",
    volume: float = 1.0,
    gain: float = 1.0,
) -> Sound:
    """Sound made by code: floats from -1 to 1, in the shape (count,) or (count, 2)."""
    made = ArraySamples(samples, rate)
    key = ("array", hashlib.sha1(made.read(0, made.length() or 0).tobytes()).digest())
    return _sound_of(_clip(held.claim(key, lambda: made), start, loop, follow, volume), gain)


def soundFromDevice(name: str = "default", *, gain: float = 1.0) -> Sound:
    """What an input hears: the default one, or the first with `name` in its own."""
    if not isinstance(name, str):
        raise ArgumentError(f"a sound input is given by part of its name, not by {name!r}")
    return _sound_of(held.claim(("microphone", name), lambda: Microphone(name)), gain)


class SheetSound(Sound):
    """Whichever sound the sheet has at the moment."""

    def __init__(self) -> None:
        super().__init__(self._choose)
        #: What [sound] in sheet.toml gives.
        self.given: Sound | None = None
        #: The default input, while there is nothing else.
        self.listening: Sound | None = None

    def opened(self) -> Sound | None:
        """The sheet's own if it is there, else the first that a box has opened."""
        if self.given and self.given.available:
            return self.given
        ours = (self, self.given, self.listening)
        others = (it for it in held.active() if isinstance(it, Sound) and it not in ours)
        return next(others, self.given)

    def _choose(self) -> Signal:
        chosen = self.opened() or self.listening
        self._gain = chosen._gain if chosen else 1.0
        return chosen._signal() if chosen else _SILENCE


sheet_sound = SheetSound()


def getSound() -> Sound:
    """The sheet's sound: what [sound] in sheet.toml gives, else the first that a box has opened,
    else the default input."""
    held.claim("sheet's sound", lambda: sheet_sound)
    return sheet_sound


def audible() -> list[Signal]:
    return [stream for stream in held.active() if isinstance(stream, Signal)]


def soundtrack(count: int) -> Stereo | None:
    """The mix that is heard for `count` samples from this frame on, or None if nothing is open."""
    signals = [signal for signal in audible() if signal.available]
    if not signals:
        return None
    mix: Stereo = np.sum([signal.heard(count) for signal in signals], axis=0)
    return mix.clip(-1, 1)
