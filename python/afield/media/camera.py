"""Keeps a camera, or any live source of pictures, open through its comings and goings."""

import errno
import itertools
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from typing import Any

import numpy as np

from afield._extras import require
from afield.api.notices import mended, notice
from afield.errors import Error
from afield.media.frame_pixels import Pixels, turn_of, upright
from afield.platform import devices

_RETRY_SECONDS = 1.0


class Busy(Error):
    """After an edit, the run before may have yet to let go of a source."""


class LiveSource(ABC):
    """A thread that reads pictures, and tries again when they stop. `title` is for messages."""

    def __init__(self, title: str) -> None:
        self._title = title
        self.running = False
        self._newest: deque[Pixels] = deque(maxlen=1)
        self._closing = threading.Event()
        threading.Thread(target=self._watch, name="afield camera", daemon=True).start()

    def take(self) -> Pixels | None:
        """The newest picture, if one has come since the last call."""
        return self._newest.pop() if self._newest else None

    def close(self) -> None:
        self._closing.set()
        mended(self._title)

    @abstractmethod
    def _read(self) -> None:
        """Call `_arrive` until the pictures stop, or it is closing. It may raise Error."""

    def _arrive(self, picture: Pixels) -> None:
        self._newest.append(picture)
        self.running = True
        mended(self._title, f"pictures are arriving from {self._title}")

    def _watch(self) -> None:
        for attempt in itertools.count():
            cause, busy = "it has stopped", False
            # From the start of this try, so that a port which listens for a sender always does.
            again = time.monotonic() + _RETRY_SECONDS
            try:
                self._read()
            except Error as error:
                cause, busy = error.message, isinstance(error, Busy)
            self.running = False
            if not (self._closing.is_set() or (busy and attempt == 0)):
                notice(self._title, f"cannot read {self._title} ({cause}): waiting for it")
            if self._closing.wait(again - time.monotonic()):
                return


class Capture(LiveSource):
    def __init__(self, device: str, size: tuple[int, int], fps: float | None) -> None:
        self._av = require("av", "video")
        self._device = device
        self._size = size
        self._options = {"video_size": "{}x{}".format(*size)}
        self._options |= {"framerate": f"{fps:g}"} if fps else {}
        super().__init__(f"the camera {device}")

    def _read(self) -> None:
        try:
            with self._open() as container:
                self._film(container)
        except self._av.FFmpegError as error:
            raise (Busy if error.errno == errno.EBUSY else Error)(error.strerror) from None

    def _open(self) -> Any:
        path = _path_of(self._device)
        # Over USB 2 a camera sends large pictures at its full rate only if they are compressed.
        try:
            options = self._options | {devices.CAMERA_CODEC_OPTION: "mjpeg"}
            return self._av.open(path, format=devices.CAMERA_FORMAT, options=options)
        except self._av.FFmpegError:
            return self._av.open(path, format=devices.CAMERA_FORMAT, options=dict(self._options))

    def _film(self, container: Any) -> None:
        for packet in container.demux(video=0):
            if self._closing.is_set():
                return
            try:
                frames = packet.decode()
            except self._av.InvalidDataError:
                continue  # Cameras often start with a broken frame.
            if frames:
                self._arrive(_covering(frames[-1], *self._size))


def _covering(frame: Any, width: int, height: int) -> Pixels:
    """A camera gives the nearest size that it has. Boxes get the one that they asked for."""
    scale = max(width / frame.width, height / frame.height)
    size = (round(frame.width * scale), round(frame.height * scale))
    picture = upright(frame, *size, turn_of(frame))
    bottom, left = (picture.shape[0] - height) // 2, (picture.shape[1] - width) // 2
    return np.ascontiguousarray(picture[bottom : bottom + height, left : left + width])


def _path_of(device: str) -> str:
    if path := devices.camera_path(device):
        return path
    try:
        names = devices.cameras()
    except OSError as error:
        raise Error(str(error.strerror)) from None
    for node, name in names.items():
        if device.casefold() in name.casefold():
            return node
    raise Error(
        f"the cameras are {', '.join(dict.fromkeys(names.values()))}" if names else "there are none"
    )
