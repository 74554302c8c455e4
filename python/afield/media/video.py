"""Films, image sequences and cameras as boxes see them: a texture that follows the frame."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afield import _context
from afield._engine import Run
from afield.api.arguments import finite
from afield.api.notices import mended, notice
from afield.errors import ArgumentError, Error
from afield.media.camera import Capture, LiveSource
from afield.media.clip_controls import ClipControls
from afield.media.decoder import Decoder
from afield.media.files import resolve
from afield.media.frame_pixels import MAX_SIDE, Pixels
from afield.media.pictures import put, texture_of
from afield.media.playback import Playback
from afield.media.reels import open_reel
from afield.media.streams import Stream, held, is_live, may_lag
from afield.platform import devices
from afield.platform.atomic_file import stamp

_FIRST_WAIT = 0.1  # seconds that a live show gives a film to find its place as it opens
_NEAR = 1e-6  # seconds: a frame's time is often its start, give or take rounding


class Video(Stream):
    """Moving pictures. Use it wherever a texture or a kernel's image goes.

    `changed` says whether the picture is new in this frame.
    """

    def __init__(self, picture: Pixels, premultiplied: bool = False) -> None:
        self._picture, self._premultiplied = picture, premultiplied
        self._texture: Any = None
        self.changed = True

    @property
    def texture(self) -> Any:
        """The one texture that holds its picture."""
        if self._texture is None:
            self._texture = texture_of(self._picture)
            self._texture.premultiplied = self._premultiplied
        return self._texture

    @property
    def width(self) -> int:
        return int(self._picture.shape[1])

    @property
    def height(self) -> int:
        return int(self._picture.shape[0])

    def read(self) -> Pixels:
        """The picture as (height, width, 4), row 0 the bottom, in its stored type."""
        return self._picture.copy()

    def _resource(self) -> Any:
        return self.texture._resource()

    def _show(self, picture: Pixels) -> None:
        self._picture, self.changed = picture, True
        if self._texture is not None:
            put(self._texture, picture)


class FileVideo(Video):
    def __init__(self, path: Path, fps: float, playback: Playback, loop: bool) -> None:
        self._path, self._fps, self._playback = path, fps, playback
        self._loop = loop
        self._controls: ClipControls | None = None
        #: Its Sound, if it was given a volume.
        self.sound: Any = None
        self._stamp = stamp(path)
        reel = open_reel(path, fps)
        super().__init__(reel.first, reel.premultiplied)
        self._decoder, self._number, self._closed = Decoder(reel), 0, False
        try:
            self._find(_FIRST_WAIT)
        except Error:
            self._close()
            raise

    @property
    def frame(self) -> int:
        """The number of the frame in the texture, from 0. Set it to go on from another."""
        return self._number

    @frame.setter
    def frame(self, number: int) -> None:
        times = self._times()
        count, number = len(times) - 1, int(finite("frame", number))
        self.seek(times[number % count if self.loop else min(max(number, 0), count - 1)])

    @property
    def frameCount(self) -> int:
        return len(self._times()) - 1

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self._times()[-1])

    @property
    def fps(self) -> float:
        """Its frames in a second, on average."""
        return self.frameCount / self.duration

    @property
    def time(self) -> float:
        """Seconds into the film."""
        times = self._decoder.times(0 if may_lag() else None)
        return 0.0 if times is None else max(self._seconds(times) - _NEAR, 0.0)

    @property
    def speed(self) -> float:
        """1 is its own, 0 holds it and -1 plays it backwards. A change keeps its place."""
        return self._playback.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if self._controls:
            self._controls.parameters["speed"].assign(finite("speed", speed))
            return
        place, self._playback.speed = self._playback.seconds, finite("speed", speed)
        self._playback.seek(place)

    @property
    def loop(self) -> bool:
        """Whether it starts again at its end. If not, it stays on its last frame."""
        if self._controls:
            return bool(self._controls.parameters["loop"].describe()["value"] != "once")
        return self._loop

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._loop = loop
        if self._controls:
            self._controls.parameters["loop"].assign("loop" if loop else "once")

    def seek(self, seconds: float) -> None:
        """Go on from this many seconds into the film."""
        (self._controls or self._playback).seek(finite("the time to seek to", seconds))
        self._find(0)

    def _times(self) -> NDArray[np.float64]:
        times = self._decoder.times(None)
        assert times is not None
        return times

    def _period(self, wait: bool) -> float | None:
        """The seconds after which it starts again, if it does and they are known."""
        times = self._decoder.times(None if wait else 0) if self.loop else None
        return None if times is None else float(times[-1])

    def _seconds(self, times: NDArray[np.float64]) -> float:
        seconds, length = self._playback.seconds + _NEAR, float(times[-1])
        return seconds % length if self.loop else min(max(seconds, 0.0), length)

    def _advance(self) -> None:
        self.changed = False
        if not self._controls:
            self._find(0)

    def _follow_parameters(self) -> None:
        if self._controls:
            self._find(0)

    def _find(self, patience: float) -> None:
        wait = patience if may_lag() else None
        times = self._decoder.times(wait)
        if times is None or self._closed:
            return
        if self._controls:
            self._controls.steer(float(times[-1]))
        number = int(np.searchsorted(times[:-1], self._seconds(times), "right")) - 1
        found = self._decoder.fetch(number, -1 if self.speed < 0 else 1, wait)
        if found is None or found[0] == self._number:
            return
        if not isinstance(found[1], Error):
            self._number = found[0]
            self._show(found[1])
        elif may_lag():
            notice(f"video {self._path}", found[1].message)
        else:
            raise found[1]

    def _reload(self) -> None:
        """If the file has changed. One that cannot be read leaves the old film playing."""
        if self._stamp == (now := stamp(self._path)):
            return
        self._stamp = now
        mended(f"video {self._path}")
        try:
            reel = open_reel(self._path, self._fps)
        except Error as error:
            notice(f"video {self._path}", error.message)
            return
        self._decoder.close()
        self._decoder, self._number = Decoder(reel), -1
        # What a box has said of the alpha stands, unless the file's own mark changes.
        if self._texture is not None and reel.premultiplied != self._premultiplied:
            self._texture.premultiplied = reel.premultiplied
        self._premultiplied = reel.premultiplied
        self._find(_FIRST_WAIT)

    def _close(self) -> None:
        self._closed = True
        self._decoder.close()


class CameraVideo(Video):
    """The pictures of a camera, a stream or an NDI source."""

    def __init__(self, title: str, blank: Pixels, open_source: Callable[[], LiveSource]) -> None:
        super().__init__(blank)
        self._title = title
        self._capture = open_source() if is_live() else None
        result = f"so it is {'black' if blank[0, 0, 3] else 'empty'}"
        if _context.current().mode == "replay":
            notice(title, f"{title} was not recorded, {result}")
        elif self._capture is None:
            notice(title, f"a render does not open {title}, {result}")

    @property
    def available(self) -> bool:
        """Whether pictures are arriving."""
        return self._capture is not None and self._capture.running

    def _advance(self) -> None:
        self.changed = False
        if self._capture and (picture := self._capture.take()) is not None:
            self._show(picture)

    def _close(self) -> None:
        if self._capture:
            self._capture.close()


def videoFromFile(
    path: str | os.PathLike[str],
    *,
    start: float = 0.0,
    speed: float = 1.0,
    loop: bool = True,
    follow: str = "time",
    fps: float = 30.0,
    volume: float | None = None,
    controls: bool | str = False,
) -> FileVideo:
    """A film; or images at `fps`, given as a folder or a pattern such as "f%04d.png". It plays
    from `start` seconds of `_time`, or of the timeline if `follow` is "timeline". With a
    `volume`, its sound plays too.

    With `controls`, the box gets these parameters, which can be keyed and bound. A word in place
    of True goes before their names, as in `box.left.speed`, for a box that has two films.

    - `play`, and `speed`, which runs backwards below 0. A change keeps the clip's place.
    - `position`, from 0 to 1. Moving it scrubs, and the clip goes on from there. Turn `play` off
      to have it follow keys or a fader alone.
    - `restart` goes to the start, or to the end if it runs backwards.
    - `loop` is "loop", "bounce" or "once", over the part between the two shares of `trim`.
    - With `sync`, that part lasts `beats` beats of the tempo. Then `speed` gives only the
      direction, `position` is an offset, and `restart` counts from the nearest beat.

    It takes any film that FFmpeg reads, up to 16,384 on a side, and GIF, APNG, WebP and AVIF with
    each frame's delay, disposal, blending and alpha. As in browsers, a GIF's or WebP's frame of 10
    ms or less lasts 100 ms. `loop` overrules the file's own count. An AVIF with alpha is read at 8
    bits. Images play in natural order of their names.

    - YUV, RGB, grey, a palette, Bayer or XYZ becomes rgba8, or rgba16 for 9 to 16 bits. Halves and
      floats keep their numbers.
    - The matrix of BT.601, BT.709, BT.2020, FCC, SMPTE 240M or YCgCo is applied, in limited or full
      range. An untagged film is BT.709 if it is HD, and otherwise BT.601.
    - Rotation by right angles, mirroring and pixel shape are applied.
    - Alpha is kept, and taken to be straight. For a film that is premultiplied, set
      `video.texture.premultiplied`.
    - Hap, Hap Alpha, Hap Q, Hap Q Alpha and Hap Alpha-Only, which is grey, are decoded on the CPU,
      as all films are.
    - Sound that starts apart from the pictures, or has gaps or overlaps of over 50 ms, keeps its
      place beside them, with silence or a cut.

    These play with one warning: HDR, logarithmic curves, and BT.2020 and P3 primaries, whose coded
    values are shown; interlacing, with both fields at once; rotation by another angle, as the
    nearest right one; and damage, with a neighbour for each lost frame.

    These are refused: Hap R and Hap HDR, which FFmpeg cannot decode; ICtCp, constant luminance and
    other matrices; and raw video in 32-bit integers, 4-bit packed RGB, or the big-endian forms of
    Y210, XV30, V30X and 10-bit packed RGB.

    PyAV does not pass on a container's cropping or its mark of premultiplied alpha, so afield can
    neither apply them nor warn of them. Bare streams, .mpg and .vob files, and AVI files with
    B-frames have no reliable times, so a seek in one decodes from its start.
    """
    file, playback = resolve(path), Playback(follow, start, speed)
    if finite("fps", fps) <= 0:
        raise ArgumentError(f"fps is above 0, not {fps}")
    key = ("video", Run.current().box.name, file, start, speed, bool(loop), follow, fps, controls)
    video: FileVideo = held.claim(key, lambda: FileVideo(file, fps, playback, loop), apart=True)
    if controls:
        name = controls if isinstance(controls, str) else ""
        video._controls = ClipControls(name, file.name, video._playback, loop, speed)
    video._reload()
    video._find(0)
    _context.current().watch(file, video._reload)
    video.sound = None
    if volume is not None:
        from afield.media.sound_sources import sound_of_film

        video.sound = sound_of_film(file, video._playback, video._period, volume)
    return video


def videoFromCamera(
    device: int | str = 0, *, size: tuple[int, int] = (1280, 720), fps: float | None = None
) -> CameraVideo:
    """A camera, by its number, its path or part of its name. It is black until it is there.

    Its size is always `size`: a camera with no such mode is scaled and cropped to cover it. One
    that is missing gets one message, keeps its last picture, and is looked for every second. A
    render opens no camera and a recording holds none, so there it is black, with a warning.
    """
    if np.shape(size) != (2,) or not all(1 <= finite("size", n) <= MAX_SIDE for n in size):
        raise ArgumentError(f"size is (width, height), not {size!r}")
    size = (int(size[0]), int(size[1]))
    name = devices.camera_at(device) if isinstance(device, int) else os.fspath(device)
    fps = None if fps is None else finite("fps", fps)

    def make() -> CameraVideo:
        black = np.full((size[1], size[0], 4), (0, 0, 0, 255), np.uint8)
        return CameraVideo(f"the camera {name}", black, lambda: Capture(name, size, fps))

    video: CameraVideo = held.claim(("camera", name, size, fps), make)
    return video
