"""How the gallery's sheets move when they play at their default size, and a million particles."""

import time

from msgspec.structs import replace

from afield import OpenCLSystem
from afield.protocol.events import FrameEvent
from afield.protocol.opening import CanvasPlace
from afield.sheet import Sheet, gallery
from afield.stage.stage import Stage
from afield.supervisor.options import RunOptions, opening_for
from harness import Row, race
from playing import Playing


def playing(name, folder):
    with Playing(folder, None, "--size", "1280x720") as show:
        if name == "julia-studio":
            show.request("transport", x=15)  # where it moves for longest: at rest it costs nothing
        time.sleep(15 if name == "tide" else 5)  # for _quality to settle
        samples = []
        for _ in range(3):
            began, first = time.perf_counter(), show.status()["frame"]
            time.sleep(0.5)
            show.frames(1)
            frames = show.status()["frame"] - first
            samples.append((time.perf_counter() - began) * 1000 / frames)
        quality = show.value("_quality")
    return Row(f"A frame of {name} at 1280x720, `_quality` {quality:.2f}", samples, target=33.3)


def particles():
    """All of them, with no pacing."""
    sheet = Sheet.at(gallery()["particles"])
    opening = opening_for(sheet, RunOptions(), CanvasPlace(size=(1920, 1080)), False)
    stage = Stage(replace(opening, files=sheet.read_files()), lambda report: None)

    def frame():
        stage.advance([], FrameEvent(stage.clock.time + 1 / 60, 1 / 60))
        stage.draw()
        stage.finish_frame()
        stage.canvas._finish()

    (samples,) = race(frame, repeat=20)
    fault = stage.fault
    stage.close()
    assert fault is None, fault
    return Row("A frame of a million particles, 1920x1080", samples, target=16.7)


def rows():
    if OpenCLSystem().device.kind == "gpu":
        yield particles()
    else:
        yield from (playing(name, folder) for name, folder in gallery().items())
