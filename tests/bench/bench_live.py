"""From a save to changed pixels, and what boxes cost to open, to keep and to run again."""

import itertools
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pyopencl

from harness import Row

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

from afield import OpenCLSystem
from afield.protocol.events import FrameEvent
from afield.sheet import create
from playing import Playing
from staging import Staged

# The last box draws the frame itself, and notes when it had which red.
PROBE = """import time
seen = []
def _r():
    canvas.draw()
    seen.append((int(canvas.read()[0, 0, 0]), time.monotonic()))
"""
SHADER = """#version 330
uniform float level;
out vec4 color;
void main() {{ color = vec4(level + {red} / 255.0, {salt} * 1e-9, 0, 1); }}
"""
PYTHON = """shader = makeShaderFromElement(_self)
canvas << shader << fullscreenQuad()
shader.level = {red} / 255
"""
KERNEL = """kernel void fill(write_only image2d_t out) {{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, (float4)({red} / 255.0f, (float){salt} * 1e-9f, 0, 1));
}}
"""
HEAVY = """shader = makeShaderFromElement(_self)
canvas << shader << fullscreenQuad()
texture = makeTexture((256, 256))
memory = cl.makeMemory(16 << 20)
kernel = makeKernelFromElement(cl, _self)
kernel.run(texture, out=texture)
"""
SIZE = (320, 180)


def text(template, red):
    """No cache has seen it. Its numbers are whole, and so each text needs a build."""
    return template.format(red=red, salt=random.SystemRandom().randrange(10**9))


def saves(folder, path, template, files, beside=lambda: 0.0, count=9):
    """For each save: the milliseconds to its pixels, the longest gap and the number of frames
    meanwhile, and `beside()`."""
    files = files | {path: text(template, 0), "probe.py": PROBE}
    found = []
    with Playing(folder, files, "--size", "{}x{}".format(*SIZE)) as show:
        for red in range(1, count + 1):
            peer = beside()
            show.run("seen.clear()")
            time.sleep(0.1 + random.random() / 60)
            saved = time.monotonic()
            show.save(path, text(template, red))
            time.sleep(0.2)  # asking would slow it
            while (seen := show.value("seen"))[-1][0] != red:
                assert not show.box("a")["error"], show.terminal
                time.sleep(0.2)
            shown = next(at for value, at in seen if value == red)
            gap = max(b - a for (_, a), (_, b) in itertools.pairwise(seen) if b > saved)
            frames = sum(saved < at <= shown for _, at in seen)
            found.append((1000 * (shown - saved), 1000 * gap, frames, peer))
    return zip(*found, strict=True)


def driver_builder():
    """What gives the driver's milliseconds from new source to its first finished launch."""
    name = OpenCLSystem().device.name
    devices = (it for platform in pyopencl.get_platforms() for it in platform.get_devices())
    context = pyopencl.Context([next(it for it in devices if it.name.strip() == name)])
    queue = pyopencl.CommandQueue(context)
    kind = pyopencl.ImageFormat(pyopencl.channel_order.RGBA, pyopencl.channel_type.FLOAT)
    image = pyopencl.create_image(context, pyopencl.mem_flags.WRITE_ONLY, kind, SIZE)

    def build():
        began = time.perf_counter()
        pyopencl.Program(context, text(KERNEL, 1)).build().fill(queue, SIZE, None, image).wait()
        return 1000 * (time.perf_counter() - began)

    build()
    return build


def edit_rows(scratch):
    python, gaps, *_ = saves(scratch / "py", "a.py", PYTHON, {"a.frag": text(SHADER, 0)})
    yield Row("Save to changed pixels: Python", python, target=17)
    glsl, glsl_gaps, *_ = saves(scratch / "glsl", "a.frag", SHADER, {})
    yield Row("Save to changed pixels: GLSL", glsl, target=50)
    kernel, kernel_gaps, _, driver = saves(scratch / "cl", "a.cl", KERNEL, {}, driver_builder(), 5)
    yield Row("The driver's build and first launch of that kernel", driver)
    beyond = [ours - theirs for ours, theirs in zip(kernel, driver, strict=True)]
    yield Row("Save to changed pixels: a kernel, beyond the driver's time", beyond, target=30)
    yield Row(
        "Longest gap between frames in those saves",
        [max(*gaps, *glsl_gaps, *kernel_gaps)],
        target=100,
    )


def number_rows(scratch):
    """Only a fraction changes. The first such save builds, and is left out."""
    for name, path, template in [("a shader", "a.frag", SHADER), ("a kernel", "a.cl", KERNEL)]:
        fraction = template.replace("{salt}", "0").replace("{red}", "{red}.0")
        took, _, frames, _ = saves(scratch / f"number {path[2:]}", path, fraction, {}, count=16)
        yield Row(f"Save to changed pixels: a number in {name}", took[1:], target=17)
        work = f"The most frames from such a save to its pixels, in {name}"
        yield Row(work, [max(frames[1:])], "frames", target=2)


def open_boxes(folder, count):
    """Milliseconds to open, and microseconds a frame once open."""
    files = {f"b{n}.py": f"x{n} = {n}\ny{n} = x{n // 2} + 1" for n in range(count)}
    with Staged(folder, files) as show:
        began, opened = show.began, time.perf_counter()
        assert len(show.names) == 2 * count
        for n in range(300):
            show.stage.advance([], FrameEvent(n / 60, 1 / 60))
        return 1000 * (opened - began), 1e6 * (time.perf_counter() - opened) / 300


def box_rows(scratch):
    rounds = [[open_boxes(scratch / "many", count) for count in (100, 1000)] for _ in range(5)]
    for part, work, target in [
        (0, "Opening 1,000 boxes, over the time for 100", 12),
        (1, "A frame with 1,000 idle boxes, over one with 100", 1.2),
    ]:
        yield Row(work, [many[part] / few[part] for few, many in rounds], "x", target=target)


def core_share(process, seconds=5.0):
    def used():
        family = [process, *process.children(recursive=True)]
        return sum(sum(it.cpu_times()[:2]) for it in family)

    time.sleep(3)  # for the last frames to finish, and the standby to load
    before = used()
    time.sleep(seconds)
    return 100 * (used() - before) / seconds


def memory_rows(scratch):
    files = {"a.py": HEAVY, "a.frag": text(SHADER, 0), "a.cl": text(KERNEL, 0)}
    with Playing(scratch / "heavy", files) as show:
        stage = psutil.Process(show.status()["pid"])

        def resident_after(runs):
            for _ in range(runs):
                assert not show.request("start", box="a").get("error")
            return stage.memory_info().rss / 1e6

        before = resident_after(20)
        grown = resident_after(500) - before
        yield Row("Growth over 500 runs of a box with a 16 MB buffer", [grown], "MB", target=50)
        share = core_share(psutil.Process(show.process.pid))
        yield Row("A sheet with nothing running, share of a core", [share], "%", target=2)


def julia_rows(scratch):
    sheet = create(scratch / "julia", "julia")
    note = scratch / "first"
    # It steps last, so in frame 1 it runs just after frame 0 has been shown.
    probe = "import time\ndef _r():\n if _frame == 1: print(time.monotonic(), file=open({!r}, 'w'))"
    probe = probe.format(str(note))
    samples = []
    for turn in range(6):
        note.write_text("")
        began = time.monotonic()
        with Playing(sheet, {"zz.py": probe}, "--size", "1280x720", wait=False) as show:
            while not note.read_text():
                assert show.process.poll() is None, show.terminal
                time.sleep(0.05)
            samples.append(float(note.read_text()) - began)
            if turn == 0:
                show.request("transport", playing=False)
                share = core_share(psutil.Process(show.process.pid))
    yield Row("afield play on the Julia sheet, to its first frame", samples[1:], "s", target=1)
    yield Row("The Julia sheet paused, share of a core", [share], "%", target=5)


def rows():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        os.environ["PYOPENCL_NO_CACHE"] = "1"
        for part in (edit_rows, number_rows, box_rows, memory_rows, julia_rows):
            yield from part(Path(scratch))
