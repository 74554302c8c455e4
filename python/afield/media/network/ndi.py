"""In a worker: sends frames as an NDI source, or receives those of one."""

import time
from fractions import Fraction
from typing import Any

import numpy as np

from afield._extras import require
from afield.errors import Error
from afield.platform import shared_memory
from afield.protocol.worker import serve

#: Seconds in which sources have made themselves known, and after which one that is silent and not
#: connected has gone.
_PATIENCE = 3.0
_WAIT = 0.25
_MOST_SKIPPED = 4  # frames that have queued up


class NdiSender:
    def __init__(self, path: str, size: list[int], fps: int, name: str, alpha: bool) -> None:
        ndi = require("cyndilib", "ndi")
        memory = shared_memory.map_shared(path, 4 * size[0] * size[1])
        self._pixels = np.frombuffer(memory, np.uint8)
        frame = ndi.VideoSendFrame()
        frame.set_resolution(*size)
        frame.set_frame_rate(Fraction(fps))
        frame.set_fourcc(ndi.FourCC.RGBA if alpha else ndi.FourCC.RGBX)
        self._sender = ndi.Sender(name, clock_video=False, clock_audio=False)
        self._sender.set_video_frame(frame)
        try:
            self._sender.open()
        except (MemoryError, AttributeError):  # the second is cyndilib's, in handling the first
            raise Error("NDI refuses it, as it does if this machine has one of that name") from None

    def join(self) -> bool:
        """Whether it has a receiver, after a short wait for one."""
        return bool(self._sender.get_num_connections(_WAIT))

    def send(self, new: bool) -> bool:
        self._sender.write_video(self._pixels)
        return bool(self._sender.get_num_connections(0))


class NdiReceiver:
    def __init__(self, path: str, name: str) -> None:
        self._ndi = require("cyndilib", "ndi")
        self._path, self._name = path, name.casefold()
        self._finder = self._ndi.Finder()
        self._receiver: Any = None
        self._frame: Any = None
        self._room = np.empty(0, np.uint8)
        self._heard_at = time.monotonic()

    def receive(self) -> list[int] | None:
        """Puts the newest frame's RGBA in the memory. Gives its width, height and bytes a row."""
        if self._receiver is None and not self._connect():
            time.sleep(_WAIT)
            return None
        video, size = self._ndi.receiver.ReceiveFrameType.recv_video, None
        for _ in range(_MOST_SKIPPED):
            if self._receiver.receive(video, 0 if size else round(_WAIT * 1000)) != video:
                break
            size = [self._frame.xres, self._frame.yres, self._frame.get_line_stride()]
            if len(self._room) != (count := self._frame.get_buffer_size()):
                self._room = np.frombuffer(shared_memory.map_to_fill(self._path, count), np.uint8)
            self._frame.fill_p_data(self._room)
        if size or self._receiver.is_connected():
            self._heard_at = time.monotonic()
        elif time.monotonic() > self._heard_at + _PATIENCE:
            self._receiver = None
            raise Error("it has stopped")
        return size

    def _connect(self) -> bool:
        """A source is called "MACHINE (name)". The whole of either comes before a part."""
        names = self._finder.update_sources()
        found = [it for it in names if self._name in it.casefold()]
        if not found:
            if time.monotonic() < self._heard_at + _PATIENCE:
                return False
            raise Error(f"the sources are {', '.join(names)}" if names else "there are none")
        name = min(found, key=lambda it: (not it.casefold().endswith(f"({self._name})"), len(it)))
        ndi, self._frame = self._ndi, self._ndi.VideoRecvFrame()
        self._receiver = ndi.Receiver(
            color_format=ndi.RecvColorFormat.RGBX_RGBA,
            bandwidth=ndi.RecvBandwidth.highest,
            allow_video_fields=False,
        )
        self._receiver.set_video_frame(self._frame)
        self._receiver.set_source(self._finder.get_source(name))
        self._heard_at = time.monotonic()
        return True


if __name__ == "__main__":
    serve(lambda end, *given: {"send": NdiSender, "receive": NdiReceiver}[end](*given))
