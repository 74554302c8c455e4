"""In a worker: encodes frames of NV12 as H.264, and sends them to a stream's address."""

import contextlib
import math
import time
from typing import Any

import numpy as np

from afield._extras import require
from afield.platform import shared_memory
from afield.protocol.worker import serve

#: Microseconds for which a receiver may take nothing.
_PATIENCE = "3000000"
_OPTIONS = {
    "udp": {"pkt_size": "1316"},
    "tcp": {"tcp_nodelay": "1"},
    "rtsp": {"rtsp_transport": "tcp", "timeout": _PATIENCE},
}
#: Seconds of the bitrate that one frame may take. More would overflow a receiver of UDP.
_BURST = 0.125
_BT709 = _LIMITED = 1


class StreamSender:
    def __init__(
        self, path: str, size: list[int], fps: int, url: str, container: str, bitrate: float
    ) -> None:
        self._av = require("av", "video")
        self._size, self._fps, self._url = size, fps, url
        self._format, self._bits = container, bitrate * 1e6
        rows, row = size[1] * 3 // 2, math.ceil(size[0] / 4) * 4
        memory = np.frombuffer(shared_memory.map_shared(path, rows * row), np.uint8)
        self._pixels = memory.reshape(rows, row)[:, : size[0]]
        self._container: Any = None
        self._began: float | None = None
        self._number = -1

    def join(self) -> bool:
        """Connects, or with `?listen` waits for a receiver."""
        if self._container:
            with contextlib.suppress(OSError, self._av.FFmpegError):
                self._container.close()
        options = {"rw_timeout": _PATIENCE, "flush_packets": "1", "max_delay": "0"}
        options |= _OPTIONS.get(self._url.partition(":")[0], {})
        self._container = self._av.open(self._url, "w", self._format, container_options=options)
        quality = {"preset": "superfast", "tune": "zerolatency", "crf": "18"}
        limits = {"maxrate": f"{self._bits:.0f}", "bufsize": f"{self._bits * _BURST:.0f}"}
        stream = self._container.add_stream("libx264", self._fps, quality | limits)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *self._size, "nv12"
        codec.gop_size = self._fps  # a receiver that comes late has a picture within a second
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED
        self._container.start_encoding()
        self._began, self._number = None, -1
        return True

    def send(self, new: bool) -> bool:
        """Frames are numbered by the clock, so that those which are missed leave a gap."""
        self._began = self._began or time.monotonic()
        number = round((time.monotonic() - self._began) * self._fps)
        if new or number > self._number:
            frame = self._av.VideoFrame.from_numpy_buffer(self._pixels, "nv12")
            frame.pts = self._number = max(number, self._number + 1)
            self._container.mux(self._container.streams.video[0].encode(frame))
        return True


if __name__ == "__main__":
    serve(StreamSender)
