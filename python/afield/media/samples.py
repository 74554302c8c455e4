"""Sound as stereo samples at one rate, from a file or an array. Outside it there is silence."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afield._extras import require
from afield.api.notices import mended, notice
from afield.errors import ArgumentError, Error
from afield.media import RATE
from afield.media.streams import Stream
from afield.platform import cache
from afield.platform.atomic_file import stamp

MAX_HOURS = 6
FULL_SCALE = 32_768
_FRAME_BYTES = 4  # two 16-bit samples
# In a film, sound that is this many seconds from where its time says is moved there. Less is the
# unevenness of times, and following that would click.
_DRIFT = 0.05
_ROUNDING = 0.001  # seconds: the same for its start. Matroska's times are whole milliseconds.
_RESTART = 1.0  # seconds: times that go back further have started again, as in joined streams

Stereo = NDArray[np.float32]  # (count, 2)


class Resampler:
    """Turns a stream of PyAV's frames, whose form may change, into 16-bit stereo at RATE."""

    def __init__(self) -> None:
        self._av = require("av", "sound")
        self._form: tuple[Any, ...] = ()
        self._resampler: Any = None

    def frames(self, frame: Any) -> Iterator[NDArray[np.int16]]:
        """None ends the stream."""
        form = (frame.format.name, frame.layout.name, frame.sample_rate) if frame else ()
        if form != self._form:
            yield from self._resample(None)
            # FFmpeg would spread one channel over two at 71% of its level.
            layout = "mono" if frame and frame.layout.nb_channels == 1 else "stereo"
            self._form = form
            self._resampler = self._av.AudioResampler("s16", layout, RATE) if frame else None
        yield from self._resample(frame)

    def array(self, samples: NDArray[Any], rate: int) -> Iterator[NDArray[np.int16]]:
        """`samples` are (count, 1 or 2), in int16 or float32."""
        frame = self._av.AudioFrame.from_ndarray(
            np.ascontiguousarray(samples).reshape(1, -1),
            format="s16" if samples.dtype == np.int16 else "flt",
            layout="mono" if samples.shape[1] == 1 else "stereo",
        )
        frame.sample_rate = rate
        return self.frames(frame)

    def _resample(self, frame: Any) -> Iterator[NDArray[np.int16]]:
        for done in self._resampler.resample(frame) if self._resampler else ():
            samples = done.to_ndarray().reshape(done.samples, -1)
            yield np.ascontiguousarray(np.broadcast_to(samples, (done.samples, 2)))


def window(samples: NDArray[Any], start: int, count: int) -> Stereo:
    """`samples[start : start + count]`, with silence where there are none."""
    out = np.zeros((count, 2), np.float32)
    part = samples[max(start, 0) : max(start + count, 0)]
    out[max(-start, 0) :][: len(part)] = part
    return out


class ArraySamples(Stream):
    def __init__(self, samples: Any, rate: float) -> None:
        given = np.asarray(samples)
        given = given[:, None] if given.ndim == 1 else given
        if given.dtype.kind != "f" or given.ndim != 2 or given.shape[1] > 2 or not given.size:
            raise ArgumentError(
                "sound is floats from -1 to 1 in the shape (count,) or (count, 2), "
                f"not {given.dtype} in the shape {np.shape(samples)}"
            )
        if not 1000 <= rate <= 768_000:
            raise ArgumentError(f"a sample rate is from 1,000 to 768,000, not {rate}")
        self._samples = np.nan_to_num(given.astype(np.float32), posinf=1, neginf=-1).clip(-1, 1)
        if rate != RATE:
            resampler = Resampler()
            parts = [*resampler.array(self._samples, round(rate)), *resampler.frames(None)]
            self._samples = np.concatenate([np.zeros((0, 2), np.float32), *parts]) / FULL_SCALE

    def length(self, wait: bool = True) -> int | None:
        return len(self._samples)

    def read(self, start: int, count: int, wait: bool = True) -> Stereo:
        return window(self._samples, start, count)


class _FilmClock:
    """Holds a film's sound to the times in its file, where the first picture is at 0."""

    def __init__(self, start: float) -> None:
        self._due = start  # the file's time for the next sample, if none is missing
        self._begun = False

    @classmethod
    def of(cls, av: Any, container: Any, path: Path) -> "_FilmClock | None":
        """None for sound alone, which starts with its first sample. A cover is no film."""
        stream = container.streams.best("video")
        if stream is None or stream.disposition & av.stream.Disposition.attached_pic:
            return None
        start = float((stream.start_time or 0) * stream.time_base)
        # The first picture that decodes is later than that, in a film cut from a longer one.
        with av.open(str(path.absolute()), metadata_errors="replace") as pictures:
            for packet in pictures.demux(stream.index) if stream.codec_context else ():
                with contextlib.suppress(av.FFmpegError):
                    if frames := packet.decode():
                        return cls(start if frames[0].time is None else frames[0].time)
        return cls(start)

    def gap_before(self, frame: Any) -> float:
        """The seconds missing before this frame of sound, or if negative, those that overlap."""
        gap = 0.0 if frame.time is None else frame.time - self._due
        if abs(gap) < (_DRIFT if self._begun else _ROUNDING):
            gap = 0.0
        restarted = self._begun and gap < -_RESTART
        self._due, self._begun = self._due + gap + frame.samples / frame.sample_rate, True
        return 0.0 if restarted else gap


class _Decoding:
    """Decodes a whole file in the background into a nameless one, so that any seek is exact."""

    def __init__(self, path: Path) -> None:
        av = require("av", "sound")
        try:
            container = av.open(str(path.absolute()), metadata_errors="replace")
        except av.FFmpegError as error:
            raise Error(f"cannot read the sound {path}: {error.strerror}") from None
        if not container.streams.audio:
            container.close()
            raise Error(f"cannot read the sound {path}: there is no sound in it")
        folder = cache.chosen().own
        folder.mkdir(parents=True, exist_ok=True)
        self.store = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self._store_turn = threading.Lock()
        self.count = 0
        self._surplus = 0  # how many of the samples to come are before their time, and are dropped
        self.done = False
        self.cancelled = False
        self.progress = threading.Condition()
        threading.Thread(target=self._run, args=(av, container, path), daemon=True).start()

    def _run(self, av: Any, container: Any, path: Path) -> None:
        resampler = Resampler()
        topic = f"sound {path}"
        try:
            clock = _FilmClock.of(av, container, path)
            for packet in container.demux(container.streams.best("audio")):
                if self.cancelled:
                    return
                if self.count >= MAX_HOURS * 3600 * RATE:
                    notice(topic, f"only the first {MAX_HOURS} hours of {path} are played")
                    return
                try:
                    for frame in packet.decode():
                        if clock and (seconds := clock.gap_before(frame)):
                            self._keep(resampler.frames(None))
                            self._move(round(seconds * RATE))
                        self._keep(resampler.frames(frame))
                except av.InvalidDataError:
                    notice(topic, f"{path} is damaged near {self.count / RATE:.1f} s")
            self._keep(resampler.frames(None))
        except (av.FFmpegError, OSError) as error:
            notice(topic, f"cannot read {path} past {self.count / RATE:.1f} s: {error.strerror}")
        finally:
            container.close()
            with self.progress:
                self.done = True
                self.progress.notify_all()

    def _keep(self, parts: Iterator[NDArray[np.int16]]) -> None:
        for part in parts:
            kept, self._surplus = part[self._surplus :], max(self._surplus - len(part), 0)
            with self._store_turn:
                self.store.write(kept.tobytes())
            self._grow(len(kept))

    def _move(self, count: int) -> None:
        """Puts what follows later by this many samples, with silence, or earlier, by a cut."""
        count -= self._surplus
        silence, self._surplus = min(max(count, 0), MAX_HOURS * 3600 * RATE), max(-count, 0)
        with self._store_turn:
            self.store.truncate(self.store.seek(silence * _FRAME_BYTES, os.SEEK_CUR))
        self._grow(silence)

    def stored(self, offset: int, size: int) -> bytes:
        with self._store_turn:
            end = self.store.tell()
            self.store.seek(offset)
            data = self.store.read(size)
            self.store.seek(end)
        return data

    def _grow(self, count: int) -> None:
        with self.progress:
            self.count += count
            self.progress.notify_all()

    def wait_for(self, count: float) -> None:
        with self.progress:
            self.progress.wait_for(lambda: self.done or self.count >= count)

    def __del__(self) -> None:
        # The speaker's thread may still be reading when the sound is closed.
        if hasattr(self, "store"):
            self.store.close()


class FileSamples(Stream):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = stamp(path)
        self._decoding = _Decoding(path)

    def reload(self) -> None:
        """If the file has changed. One that cannot be read leaves the old sound playing."""
        if self._stamp == (now := stamp(self.path)):
            return
        self._stamp = now
        mended(f"sound {self.path}")
        try:
            old, self._decoding = self._decoding, _Decoding(self.path)
            old.cancelled = True
        except Error as error:
            notice(f"sound {self.path}", error.message)

    def length(self, wait: bool = True) -> int | None:
        """None if it is not yet known, and `wait` is false."""
        decoding = self._decoding
        if wait:
            decoding.wait_for(np.inf)
        return decoding.count if decoding.done else None

    def read(self, start: int, count: int, wait: bool = True) -> Stereo:
        decoding = self._decoding
        if wait:
            decoding.wait_for(start + count)
        first = max(start, 0)
        size = max(min(start + count, decoding.count) - first, 0) * _FRAME_BYTES
        data = decoding.stored(first * _FRAME_BYTES, size) if size else b""
        samples = np.frombuffer(data, np.int16).reshape(-1, 2)
        return window(samples, start - first, count) / np.float32(FULL_SCALE)

    def _close(self) -> None:
        self._decoding.cancelled = True
