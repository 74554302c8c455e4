"""A path-traced render on 1, 2, 4 and 8 workers, each with one core of the CPU for its kernels."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import Row
from playing import AFIELD
from support import ROOT

FRAMES = 48
ONE_CORE = {"AFIELD_DEVICE": "cpu", "POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}


def render(out, frames, workers):
    """The whole command's seconds, and the files' bytes."""
    options = f"--size 240x135 --samples 8 --start 3 --fps 16 --frames {frames}".split()
    command = [*AFIELD, "render", ROOT / "sheets" / "julia-studio", "-o", out / "f%04d.png"]
    command += [*options, "--workers", str(workers)]
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | ONE_CORE)
    return [time.perf_counter() - began], [file.read_bytes() for file in sorted(out.iterdir())]


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        render(folder / "to fill the caches", 1, 1)
        yield Row("Rendering one frame on one worker", render(folder / "start", 1, 1)[0], "s")
        alone, pictures = render(folder / "1", FRAMES, 1)
        assert len(set(pictures)) == FRAMES
        for workers in (count for count in (2, 4, 8) if count <= os.cpu_count()):
            seconds, made = render(folder / str(workers), FRAMES, workers)
            assert made == pictures
            work = f"{FRAMES} frames of julia-studio on {workers} workers"
            yield Row(work, seconds, "s", "on one", alone)
