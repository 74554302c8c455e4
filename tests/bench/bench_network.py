"""What sending 1080p and a flood of OSC cost the frame loop, and the delay to a receiver.

Streams need only PyAV. NDI is measured in a network of its own:

    python tests/python/private_network.py python tests/bench/run.py network
"""

import importlib.util
import itertools
import multiprocessing
import os
import socket
import struct
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from harness import Row

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

from afield import _engine
from afield.protocol.events import FrameEvent
from private_network import MARK
from set_rig import free_port
from staging import Staged

SIZE, PERIOD, BITS, FRAMES = (1920, 1080), 1 / 60, 10, 300
# Moving stripes, under a strip that counts the frames in black and white.
COUNTING = f"""#version 330
uniform int frame;    // = _frame
uniform vec2 size;    // = _size
out vec4 color;
void main() {{
    vec2 at = gl_FragCoord.xy / size;
    float bit = float(frame >> int(at.x * {BITS}) & 1);
    vec3 stripes = 0.5 + 0.5 * sin(40 * at.xyx + frame * vec3(0.1, 0.2, 0.3));
    color = vec4(at.y > 0.9 ? vec3(bit) : stripes, 1);
}}
"""
KNOB = '_self.param("level", 0.0, 0, 1)\nsolid(lambda: _self.level).show()'


def number_in(top_row):
    bits = top_row[len(top_row) // (2 * BITS) :: len(top_row) // BITS] > 128
    return int(bits @ 2 ** np.arange(BITS))


def receive_stream(url, seen):
    import av

    with av.open(url, options={"analyzeduration": "1", "buffer_size": "4000000"}) as container:
        for packet in container.demux(video=0):
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                continue
            for frame in frames:
                row = np.frombuffer(frame.planes[0], np.uint8, frame.width)
                seen[number_in(row)] = seen[number_in(row)] or time.monotonic()


def receive_ndi(name, seen):
    import cyndilib as ndi

    finder, frame = ndi.Finder(), ndi.VideoRecvFrame()
    while not (found := [it for it in finder.update_sources() if name in it]):
        time.sleep(0.1)
    receiver = ndi.Receiver(bandwidth=ndi.RecvBandwidth.highest)
    receiver.set_video_frame(frame)
    receiver.set_source(finder.get_source(found[0]))
    video = ndi.receiver.ReceiveFrameType.recv_video
    while True:
        if receiver.receive(video, 100) == video:
            now, line = time.monotonic(), frame.get_line_stride()
            number = number_in(np.frombuffer(frame, np.uint8, line)[1 :: line // frame.xres])
            seen[number] = seen[number] or now


def flood(port):
    """10,000 messages a second, to a parameter's own address."""
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        began = time.monotonic()
        for lot in itertools.count():
            time.sleep(max(began + lot / 1000 - time.monotonic(), 0))
            for number in range(10):
                message = b"/a/level\0\0\0\0,f\0\0" + struct.pack(">f", (lot + number) % 97 / 97)
                sender.sendto(message, ("127.0.0.1", port))


@contextmanager
def beside(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def paced(count):
    due = time.monotonic()
    for _ in range(count):
        time.sleep(max(due - time.monotonic(), 0))
        due = max(due + PERIOD, time.monotonic())
        yield


def sending(title, keys, receive, place):
    """The cost includes waiting for the device to convert and to hand over the frame."""
    seen = multiprocessing.get_context("spawn").Array("d", 2**BITS, lock=False)
    with (
        tempfile.TemporaryDirectory() as folder,
        Staged(Path(folder), {"a.frag": COUNTING}, f"[[outputs]]\n{keys}", size=SIZE) as show,
        beside(receive, place, seen),
    ):
        network, canvas, drawn, costs = show.stage.live_set.network, show.stage.canvas, {}, []

        def frame():
            show.frame()
            canvas._finish()
            drawn[show.stage.clock.frame % 2**BITS] = began = time.monotonic()
            network.pump(canvas, drawn=True)
            canvas._finish()
            network.pump(canvas)
            costs.append(1000 * (time.monotonic() - began))

        on_gpu = not _engine.glDevice()["software"]
        count = FRAMES if on_gpu else FRAMES // 5
        for _ in paced(3600):
            frame()
            if np.count_nonzero(seen) > count // 10:
                break
        else:
            raise RuntimeError(f"nothing arrives: {show.told('output')}")
        drawn.clear()
        costs.clear()
        seen[:] = [0.0] * len(seen)
        for _ in paced(count):
            frame()
        time.sleep(0.5)
    yield Row(f"1080p {title}: the frame loop's share", costs, target=2 if on_gpu else None)
    delays = [1000 * (seen[number] - at) for number, at in drawn.items() if seen[number]]
    yield Row(
        f"the same: from drawn to decoded, for the {len(delays)} of {count} that arrived", delays
    )


def flooded():
    port, taken, busy, heard, first = free_port(), [], [], 0, 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        Staged(Path(folder), {"a.py": KNOB}, f"osc.port = {port}", size=(320, 180)) as show,
        beside(flood, port),
    ):
        for _ in paced(3600):
            began, used = time.monotonic(), time.thread_time()
            events = show.stage.live_set.admit([])
            show.stage.advance(events, FrameEvent(began, PERIOD))
            show.stage.draw()
            show.stage.canvas._finish()
            show.stage.finish_frame()
            show.reports.clear()
            if heard or events:
                heard, first = heard + len(events), first or began
                busy.append(1000 * (time.thread_time() - used))
                taken.append(1000 * (time.monotonic() - began))
            if len(taken) == 2 * FRAMES:
                break
        else:
            raise RuntimeError("no OSC arrives")
    rate = heard / (began + PERIOD - first)
    yield Row(f"a frame at 320x180, taking {rate:,.0f} of 10,000 OSC messages a second", taken)
    yield Row("the same, in its thread's processor time", busy)
    yield Row(f"the longest of {len(taken)} such frames", [max(taken)], target=1000 * PERIOD)


def rows():
    url = f"udp://127.0.0.1:{free_port()}"
    yield from sending("as a stream of H.264", f'stream = "{url}"', receive_stream, url)
    if MARK in os.environ:
        yield from sending(
            "by NDI, with alpha", 'ndi = "bench"\nalpha = true', receive_ndi, "bench"
        )
    if importlib.util.find_spec("pythonosc"):
        yield from flooded()
