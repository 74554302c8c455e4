"""The `Sound` that a box gets: numbers, arrays, buffers and textures that follow the frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import afield
from afield import _engine
from afield.api.arguments import finite
from afield.errors import ArgumentError
from afield.media import RATE
from afield.media.signals import Clip, Signal
from afield.media.streams import Stream, held, may_lag

Floats = NDArray[np.float32]

MAX_SIZE = 16_384
_SIZES = {
    "bands": 10,
    "spectrum": 1024,
    "waveform": 2048,
    "shadertoy": 512,
    "audio": 512,
    "audioFFT": 512,
}


class Sound(Stream):
    """What is sounding at this frame. Amplitudes are linear, and a full-scale sine has 1.

    Inside afield it is 16-bit stereo at 48 kHz. The analysis takes 43 ms: centred on the frame for
    a file, and ending at it for a device. That blurs frequencies less than 50 Hz apart, and so the
    lowest two bands. Onsets are at least 64 ms apart.
    """

    def __init__(self, signal: Callable[[], Signal], gain: float = 1.0) -> None:
        self._signal = signal
        self._gain = finite("gain", gain)
        self._onsets = _engine.Onsets()
        self._analysis: _engine.SoundAnalysis | None = None
        self._own: SoundCopy | None = None
        self._moment: tuple[Any, ...] = ()

    @property
    def _now(self) -> _engine.SoundAnalysis:
        signal = self._signal()
        place = (signal.position, signal.previous, signal.foresees, signal.available)
        moment = (signal, place, self._gain)
        if self._analysis is None or moment != self._moment:
            if (signal,) != self._moment[:1]:
                self._onsets = _engine.Onsets()
            self._analysis = _engine.SoundAnalysis(signal.read, *place, self._gain, self._onsets)
            self._moment = moment
        return self._analysis

    @property
    def level(self) -> float:
        """The amplitude of the whole sound."""
        return self._now.level()

    @property
    def bass(self) -> float:
        """The amplitude from 20 to 250 Hz."""
        return self.band(20, 250)

    @property
    def mid(self) -> float:
        """The amplitude from 250 to 2,000 Hz."""
        return self.band(250, 2000)

    @property
    def treble(self) -> float:
        """The amplitude from 2,000 to 20,000 Hz."""
        return self.band(2000, 20_000)

    def band(self, low: float, high: float) -> float:
        """The amplitude between two frequencies, in Hz."""
        return self._now.band(low, high)

    @property
    def bands(self) -> Floats:
        """The amplitudes of ten octaves, of which the first is from 20 to 40 Hz."""
        return self.read("bands")

    @property
    def spectrum(self) -> Floats:
        """1,024 amplitudes, 23.4375 Hz apart, from 0 Hz."""
        return self.read("spectrum")

    @property
    def waveform(self) -> Floats:
        """2,048 samples from -1 to 1, at 48 kHz."""
        return self.read("waveform")

    @property
    def onset(self) -> bool:
        """Whether a note or a drum has struck since the last frame."""
        return self._now.onset()

    @property
    def pulse(self) -> float:
        """1 at an onset, and falling by a factor of e every 0.15 s."""
        return self._now.pulse()

    @property
    def available(self) -> bool:
        """False while its device is missing."""
        return self._signal().available

    @property
    def time(self) -> float:
        """Seconds into the file, or that the device has heard."""
        signal = self._signal()
        period = signal.period(not may_lag()) if isinstance(signal, Clip) else None
        looped = signal.position % period if period else signal.position
        return min(looped, signal.position) / RATE

    @property
    def duration(self) -> float | None:
        """In seconds. None for a device."""
        length = self._signal().length()
        return None if length is None else length / RATE

    def seek(self, seconds: float) -> None:
        """Go on from this many seconds into the file."""
        signal = self._signal()
        if not isinstance(signal, Clip):
            raise ArgumentError("sound from a device cannot seek")
        signal.playback.seek(seconds)
        signal.locate()
        refresh_copies()

    def read(self, kind: str, size: int | None = None) -> Floats:
        """A float32 array of "bands", "spectrum" or "waveform", with `size` values; or of two
        rows, for "shadertoy" and ISF's "audio" and "audioFFT".

        - "bands": 10 by default, in equal steps of pitch from 20 to 20,480 Hz.
        - "spectrum": 1,024, in equal steps up to 24 kHz. A smaller size keeps the peaks.
        - "waveform": 2,048, from -1 to 1.
        - "shadertoy": 512. Row 0 is the smoothed spectrum up to 12 kHz, with -100 to -30 dB as 0 to
          1. Row 1 is the waveform, with silence at 0.5.
        - "audio", "audioFFT": 512. The waveform, with silence at 0.5, and the spectrum. Row 0 is
          the left channel.
        """
        size, now = _size(kind, size), self._now
        if kind == "audio":
            return (0.5 + 0.5 * now.samples(size)).clip(0, 1)
        values: Floats = getattr(now, "spectra" if kind == "audioFFT" else kind)(size)
        return values

    def getTexture(self, kind: str, size: int | None = None) -> Any:
        """A texture that holds `read(kind, size)` in every frame, as grey."""
        return self._copy(_TextureCopy, kind, size)

    def getBuffer(self, kind: str, size: int | None = None) -> Any:
        """OpenCL memory that holds `read(kind, size)` in every frame, as floats."""
        return self._copy(SoundCopy, kind, size)

    def _copy(self, form: Callable[..., "SoundCopy"], kind: str, size: int | None) -> Any:
        copy = held.claim((form, self, kind, _size(kind, size)), lambda: form(self, kind, size))
        copy.refresh()
        return copy.target

    @property
    def texture(self) -> Any:
        """Shadertoy's sound texture."""
        # Asked for while drawing, when no box's run is current, so the sound itself keeps it.
        self._own = self._own or _TextureCopy(self, "shadertoy", None)
        self._own.refresh()
        return self._own.target

    def _advance(self) -> None:
        self.changed = self._own is not None

    def _close(self) -> None:
        self._own = self._analysis = None

    def _resource(self) -> Any:
        return self.texture._resource()


def _size(kind: str, size: int | None) -> int:
    if kind not in _SIZES:
        raise ArgumentError(f"a sound has {', '.join(_SIZES)}, and no {kind!r}")
    if size is not None and (not 1 <= finite("size", size) <= MAX_SIZE or size % 1):
        raise ArgumentError(f"size is a whole number from 1 to {MAX_SIZE:,}, not {size}")
    return int(size or _SIZES[kind])


class SoundCopy(Stream):
    """One reading of a sound in OpenCL memory. It is written after every signal has moved."""

    target: Any

    def __init__(self, sound: Sound, kind: str, size: int | None) -> None:
        self._sound, self._kind, self._size = sound, kind, size
        self._shown = sound._now
        self.target = self._make(self._values())

    def _advance(self) -> None:
        self.changed = False

    def refresh(self) -> None:
        if self._shown is not (now := self._sound._now):
            self._shown, self.changed = now, True
            self.target.write(self._values())

    def _values(self) -> Floats:
        return np.ascontiguousarray(self._sound.read(self._kind, self._size))

    def _make(self, values: Floats) -> Any:
        return afield.OpenCLSystem().makeMemory(values)


class _TextureCopy(SoundCopy):
    def _values(self) -> Floats:
        rows = np.atleast_2d(super()._values())
        return np.stack([rows, rows, rows, np.ones_like(rows)], axis=-1)

    def _make(self, values: Floats) -> Any:
        return afield.makeTexture(values.shape[1::-1], "rgba32f", data=values)


def refresh_copies() -> None:
    for stream in held.active():
        copy = stream._own if isinstance(stream, Sound) else stream
        if isinstance(copy, SoundCopy):
            copy.refresh()
