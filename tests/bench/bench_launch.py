"""What a launch costs beside C and PyOpenCL, what the guards add, and what the tuner gains."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyopencl

from afield import OpenCLSystem, _engine
from harness import Row, race

TIMES = 500
SMALL = """
kernel void small(global float4 *out, float4 shift, float scale, int count) {
    out[get_global_id(0)] = shift * scale + count;
}
"""
STENCIL = """
kernel void stencil(global const float *in, global float *out) {
    const size_t width = get_global_size(0) + 2;
    const size_t i = (get_global_id(1) + 1) * width + get_global_id(0) + 1;
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
"""


def plain_c():
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).parent / "peers" / "launch.c", f"{folder}/launch.so"
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", source, "-o", library, "-lOpenCL"], check=True
        )
        launch = ctypes.CDLL(library).launch
    launch.argtypes = [*[ctypes.c_void_p] * 3, ctypes.c_int, ctypes.c_int]
    return launch


def launches(cl):
    """Each runner sets all four arguments for every launch, and waits for the last."""
    kernel, memory = cl.makeKernel(SMALL), cl.makeMemory(64 * 16)
    context = cl.toPyOpenCL()
    queue = pyopencl.CommandQueue(context)
    profiling = pyopencl.command_queue_properties.PROFILING_ENABLE
    timed_queue = pyopencl.CommandQueue(context, properties=profiling)
    buffer = pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, 64 * 16)
    program = pyopencl.Program(context, SMALL).build()
    theirs, raw = pyopencl.Kernel(program, "small"), pyopencl.Kernel(program, "small")
    theirs.set_scalar_arg_dtypes([None, None, np.float32, np.int32])
    shift = np.array([1, 2, 3, 0], np.float32)
    launch = plain_c()

    def with_afield():
        for i in range(TIMES):
            kernel[0] = memory
            kernel[1] = (1, 2, 3, i)
            kernel[2] = 0.5 * i
            kernel[3] = i
            kernel.execute1D(64, 64)
        cl.finish()

    def with_afields_events():
        for i in range(TIMES):
            kernel[0] = memory
            kernel[1] = (1, 2, 3, i)
            kernel[2] = 0.5 * i
            kernel[3] = i
            event = kernel.execute1D(64, 64)
        event.wait()

    def with_c():
        assert launch(queue.int_ptr, raw.int_ptr, buffer.int_ptr, TIMES, False) == 0

    def with_c_and_events():
        assert launch(timed_queue.int_ptr, raw.int_ptr, buffer.int_ptr, TIMES, True) == 0

    def with_pyopencl():
        for i in range(TIMES):
            shift[3] = i
            theirs(queue, (64,), (64,), buffer, shift, 0.5 * i, i)
        queue.finish()

    ways = (with_afield, with_c, with_pyopencl, with_afields_events, with_c_and_events)
    timed = race(*ways, rounds=61)
    ours, c, python, kept, eventful = ([ms * 1000 / TIMES for ms in each] for each in timed)
    expected = np.empty(256, np.float32)
    pyopencl.enqueue_copy(queue, expected, buffer)
    assert np.array_equal(memory.read("float32"), expected)
    work = "Setting four arguments and launching"
    yield Row(work, ours, "µs", "plain C", c, target=1 / 1.2)
    yield Row(work, ours, "µs", "PyOpenCL", python, target=1)
    yield Row(f"{work}, keeping the event", kept, "µs", "C with a timed event", eventful, 1 / 1.2)


def tuner(cl):
    size = 2048
    grids = [cl.makeMemory(np.ones((size + 2) ** 2, np.float32)) for _ in range(2)]
    _engine.setTuning(False)
    plain = cl.makeKernel(STENCIL)(*grids)
    plain.run((size, size))
    _engine.setTuning(True)
    tuned = cl.makeKernel(STENCIL)(*grids)
    for _ in range(300):
        tuned.run((size, size)).wait()
    ours, theirs = race(*(lambda k=k: k.run((size, size)).wait() for k in (tuned, plain)), repeat=5)
    local = ["×".join(map(str, k._localSize[:2])) for k in (tuned, plain)]
    yield Row(f"A 2048² stencil, tuned to {local[0]}", ours, "ms", f"untuned, {local[1]}", theirs)


def guards(cl):
    width, height = (512, 512) if cl.device.kind == "cpu" else (3840, 2160)
    julia = cl.makeKernel('#include "qjulia.cl"', "QJuliaKernel")
    julia(cl.makeMemory(4 * width * height), (-0.2, -0.4, 0.3, 0.5), (0.5, 0.7, 1, 1), 0.0003)

    def frames(guarded):
        _engine.setGuards(guarded)
        for _ in range(20):
            julia.run((width, height))
            cl.finish()

    _engine.setTuning(False)
    timed = race(lambda: frames(True), lambda: frames(False), rounds=21)
    on, off = ([ms / 20 for ms in samples] for samples in timed)
    yield Row(f"Julia kernel with guards, {width}×{height}", on, "ms", "without", off, 1 / 1.03)


def rows():
    cl = OpenCLSystem()
    for measure in (launches, tuner, guards):
        yield from measure(cl)
