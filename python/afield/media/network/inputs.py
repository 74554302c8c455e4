"""Streams and NDI sources as pictures. Each is read as a camera is."""

import contextlib
import errno
import re
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from afield import _engine
from afield._extras import require
from afield.errors import ArgumentError, Error
from afield.media.camera import Busy, LiveSource
from afield.media.frame_pixels import MAX_SIDE, turn_of, upright
from afield.media.streams import held
from afield.media.video import CameraVideo
from afield.platform import shared_memory
from afield.protocol.worker import Worker
from afield.sheet.addresses import READABLE, address_advice, shown_address

#: Seconds for which a stream may be silent.
_PATIENCE = 3.0
#: It starts soon, and takes a flood for lost packets, not for an end.
_OPTIONS = {"analyzeduration": "200000", "overrun_nonfatal": "1", "rtsp_flags": "prefer_tcp"}
_EMPTY = (720, 1280, 4)


class StreamSource(LiveSource):
    def __init__(self, url: str) -> None:
        self._av, self._url = require("av", "video"), url
        super().__init__(f"the stream {shown_address(url)}")

    def _read(self) -> None:
        """Every frame must be decoded, but one that comes while another is converted is dropped."""
        converting: Future[None] | None = None
        try:
            with (
                self._av.open(self._url, options=dict(_OPTIONS), timeout=_PATIENCE) as container,
                ThreadPoolExecutor(1, "afield stream") as converter,
            ):
                for frame in self._frames(container):
                    if converting is None or converting.done():
                        if converting:
                            converting.result()
                        converting = converter.submit(self._convert, frame)
            if converting:
                converting.result()
        except self._av.ExitError:
            raise Error("nothing is arriving") from None
        except self._av.FFmpegError as error:
            raise (Busy if error.errno == errno.EADDRINUSE else Error)(error.strerror) from None

    def _frames(self, container: Any) -> Iterator[Any]:
        if not container.streams.video:
            raise Error("it has no pictures")
        # These come faster than they are to be shown.
        paced, origin = container.format.name == "hls" or container.duration, None
        for packet in container.demux(video=0):
            with contextlib.suppress(self._av.InvalidDataError):  # as one that is joined midway has
                for frame in packet.decode():
                    if paced and frame.time is not None:
                        now = time.monotonic() - frame.time
                        origin = now if origin is None or abs(origin - now) > 1 else origin
                        self._closing.wait(origin - now)
                    yield frame
            if self._closing.is_set():
                return

    def _convert(self, frame: Any) -> None:
        self._arrive(upright(frame, frame.width, frame.height, turn_of(frame)))


class NdiSource(LiveSource):
    def __init__(self, name: str) -> None:
        self._file = shared_memory.SharedFile("ndi")
        self._worker = Worker("afield.media.network.ndi", "receive", self._file.path, name)
        super().__init__(f'the NDI source "{name}"')

    def close(self) -> None:
        super().close()
        self._worker.interrupt()

    def _watch(self) -> None:
        super()._watch()
        self._worker.close()
        self._file.close()

    def _read(self) -> None:
        room = np.empty(0, np.uint8)
        while not self._closing.is_set():
            if size := self._worker.call("receive"):
                width, height, row = size
                if max(width, height) > MAX_SIDE:
                    raise Error(f"it is over the limit of {MAX_SIDE:,} on a side")
                if len(room) != height * row:
                    memory = shared_memory.map_shared(self._file.path, height * row)
                    room = np.frombuffer(memory, np.uint8)
                rgba = room.reshape(height, -1, 4)[:, :width]
                self._arrive(_engine.uprightFrame(rgba, False, False, False))


def videoFromStream(url: str) -> CameraVideo:
    """A live stream, such as "udp://127.0.0.1:5000". `picture(url)` is the same.

    The address starts with udp, tcp, rtmp, rtmps, rtsp, http or https, and takes FFmpeg's options,
    as in "tcp://127.0.0.1:5000?listen". Its colours are read as a film's, and its sound is not.

    It has its sender's size. Until a picture comes it is transparent, at 1280 by 720. One that is
    missing or silent for 3 s gets one message, keeps its last picture, and is tried every second.
    A render, a replay and the cue do not open it.
    """
    if advice := address_advice(url if isinstance(url, str) else "", READABLE):
        raise ArgumentError(f"{url!r:.60} is not a stream's address: {advice}")
    return _claim(url, f"the stream {shown_address(url)}", StreamSource)


def videoFromNdi(name: str) -> CameraVideo:
    """An NDI source, with its alpha, by a part of its name. `picture("ndi:name")` is the same.

    It needs `pip install "afield[ndi]"`, and on Linux a running Avahi. It comes and goes as
    `videoFromStream` does, and the message for one that is missing lists those that there are.
    """
    if isinstance(name, str):
        name = re.sub("^ndi:(//)?", "", name, flags=re.IGNORECASE)
    if not isinstance(name, str) or not name.strip():
        raise ArgumentError(f"an NDI source is given by a part of its name, not by {name!r:.60}")
    return _claim(name, f'the NDI source "{name}"', NdiSource)


def _claim(name: str, title: str, kind: type[StreamSource | NdiSource]) -> CameraVideo:
    def make() -> CameraVideo:
        return CameraVideo(title, np.zeros(_EMPTY, np.uint8), lambda: kind(name))

    video: CameraVideo = held.claim((title, name), make)
    return video
