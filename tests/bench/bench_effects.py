"""A chain of ten 1080p effects: its copies to the host, and its time beside one that makes them."""

import time

import numpy as np

import afield
from afield import _engine
from afield._paths import SHIPPED
from harness import Row, race

FILES = ["rim.cl", "Ripple.fuse", "Glow.fs", "sky.glsl"]


def rows():
    folder = SHIPPED / "sheets" / "effects" / "effects"
    chain = [afield.loadEffect(folder / FILES[index % 4]) for index in range(10)]
    pixels = np.random.default_rng(0).random((1080, 1920, 4), np.float32)
    image = afield.makeTexture(format="rgba32f", data=pixels)
    canvas = afield.getOffscreenCanvas(16, 9)

    def frame(between):
        out = image
        for effect in chain:
            out = effect(between(out))
        canvas.show(out)
        canvas.draw()
        canvas._finish()

    def on_device():
        frame(lambda texture: texture)

    def through_host():
        frame(lambda texture: texture.read())

    on_device()
    before = _engine.hostCopies()
    on_device()
    copies = _engine.hostCopies() - before
    # With a CPU for a device, every copy between OpenCL and OpenGL is in the host's memory.
    gpu = not _engine.glDevice()["software"]
    work = "ten 1080p effects, two or three of each kind"
    yield Row(f"{work}: copies to the host", [copies], "copies", target=0 if gpu else None)
    ours, peer = race(on_device, through_host, rounds=9 if gpu else 3)
    yield Row(work, ours, peer="the same, with an array between each two", peer_samples=peer)
    yield Row(work, ours, target=5 if gpu else 400)
    if not gpu:
        (used,) = race(on_device, rounds=3, clock=time.process_time)
        yield Row(f"{work}: processor time", used)
