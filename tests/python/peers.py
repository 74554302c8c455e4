"""Other programs for afield to talk to, none of which can outlast its test."""

import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np

from playing import until

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
#: Seconds after which a peer is killed, so that whatever waits for it ends.
LIFE = 200


@contextmanager
def peer(*command, **options):
    with subprocess.Popen([*map(str, command)], stdin=subprocess.DEVNULL, **QUIET | options) as it:
        (timer := threading.Timer(LIFE, it.kill)).start()
        try:
            yield it
        finally:
            it.terminate()
            with suppress(subprocess.TimeoutExpired):
                it.wait(2)
            it.kill()
            timer.cancel()


def free_tcp_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def ffmpeg_watching(size, *source):
    """Gives a list that grows by each frame that Debian's ffmpeg reads: its time and its RGB."""
    soon = ("-analyzeduration", 1, "-probesize", 200_000, "-fpsprobesize", 0, "-threads", 1)
    exact = ("-sws_flags", "accurate_rnd+full_chroma_int", "-fps_mode", "passthrough")
    raw = ("-threads", 1, "-f", "rawvideo", "-pix_fmt", "rgb24", "-flush_packets", 1, "-")
    frames, count = [], 3 * size[0] * size[1]

    def read():
        with suppress(ValueError):
            while len(data := ffmpeg.stdout.read(count)) == count:
                pixels = np.frombuffer(data, np.uint8).reshape(size[1], size[0], 3)
                frames.append((time.monotonic(), pixels.astype(int)))

    with peer("ffmpeg", *soon, *source, *exact, *raw, stdout=subprocess.PIPE) as ffmpeg:
        threading.Thread(target=read, daemon=True).start()
        try:
            yield frames
        finally:
            ffmpeg.kill()


def pump_until(show, condition):
    """Take a `Staged`'s frames as the live loop does, until the condition holds."""

    def step():
        show.frame()
        show.stage.live_set.network.pump(show.stage.canvas, drawn=True)
        show.stage.canvas._finish()
        show.stage.live_set.network.pump(show.stage.canvas)
        return condition()

    return until(step, lambda: show.told("output"))
