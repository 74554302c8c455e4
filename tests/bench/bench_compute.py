"""afield.compute beside PyOpenCL, CLBlast and clFFT: one queue, the same data, each waited for.
On a CPU, NumPy is a peer too. That is by processor time, since it mostly uses one core.

Every routine makes its own result, but for CLBlast's and clFFT's, which are given theirs.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its other threads spin while they wait

import ctypes
import ctypes.util
import sys
import time
import warnings
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.scan
import pyopencl.tools

from afield import OpenCLSystem, compute
from harness import Row, race


def rows():
    warnings.simplefilter("ignore", pyopencl.CompilerWarning)
    queue = OpenCLSystem().queue.toPyOpenCL()
    yield from sequences(queue)
    yield from products(queue)
    yield from transforms(queue)
    if queue.device.type & pyopencl.device_type.CPU:
        yield from beside_numpy(queue)


def compared(queue, work, ours, peer, theirs, target=None, rounds=9):
    def waited(run):
        return lambda: (run(), queue.finish())

    mine, others = race(waited(ours), waited(theirs), rounds=rounds)
    return Row(work, mine, peer=peer, peer_samples=others, target=target)


def beside_numpy(queue):
    random = np.random.default_rng(0)

    def row(work, ours, theirs, *arrays):
        given = [*map(compute.array, arrays)]
        wanted = theirs(*arrays)
        assert np.linalg.norm(ours(*given).read() - wanted) <= 1e-3 * np.linalg.norm(wanted)
        runners = lambda: (ours(*given), queue.finish()), lambda: theirs(*arrays)
        mine, others = race(*runners, rounds=9, clock=time.process_time)
        return Row(f"{work}: processor time", mine, peer="NumPy", peer_samples=others)

    for count in (500_000, 5_000_000):
        floats = random.random(count, np.float32)
        keys = random.integers(0, 2**32, count, np.uint32)
        yield row(f"Sum of {count:,} floats", compute.sum, np.sum, floats)
        yield row(f"Scan of {count:,} floats", compute.scan, np.cumsum, floats)
        yield row(f"Sort of {count:,} uints", compute.sort, np.sort, keys)
    for side in (512, 1620):
        factors = random.random((2, side, side), np.float32)
        yield row(f"Product of {side}² floats", compute.matmul, np.matmul, *factors)
    for shape in [(1 << 18,), (10 << 18,), (512, 512), (1280, 2048)]:
        noise = random.random((*shape, 2), np.float32).view(np.complex64)[..., 0]
        work = f"FFT of {' by '.join(f'{side:,}' for side in shape)} complex floats"
        yield row(work, compute.fft2 if len(shape) == 2 else compute.fft, np.fft.fftn, noise)


def sequences(queue):
    random = np.random.default_rng(0)
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    scan = pyopencl.scan.InclusiveScanKernel(queue.context, np.float32, "a + b", "0")
    sort = pyopencl.algorithm.RadixSort(queue.context, "uint *keys", "keys[i]", ["keys"])

    def at(count):
        floats = random.random(count, np.float32)
        keys = random.integers(0, 2**32, count, np.uint32)
        a, b = compute.array(floats), compute.array(keys)
        x, y = (pyopencl.array.to_device(queue, data, pool) for data in (floats, keys))
        totals = pyopencl.array.empty_like(x)
        cases = [
            ("Sum of {:,} floats", lambda: compute.sum(a), lambda: pyopencl.array.sum(x)),
            (
                "Scan of {:,} floats",
                lambda: compute.scan(a),
                lambda: scan(x, totals, allocator=pool),
            ),
            (
                "Sort of {:,} uints",
                lambda: compute.sort(b),
                lambda: sort(y, key_bits=32, allocator=pool)[0][0],
            ),
        ]
        for work, ours, theirs in cases:
            np.testing.assert_allclose(ours().read(), theirs().get(), 1e-3 * ("floats" in work))
            rounds = 9 if "floats" in work else 3
            yield compared(queue, work.format(count), ours, "PyOpenCL", theirs, 1, rounds)

    yield from at(500_000)
    yield from at(5_000_000)


def library(name):
    path = ctypes.util.find_library(name)
    if path is None:
        print(f"lib{name} is not installed, so it is left out", file=sys.stderr)
    return path and ctypes.CDLL(path)


def handle(array):
    return c_void_p(array.memory.toPyOpenCL().int_ptr)


def succeed(status):
    assert status == 0, f"the library returned {status}"


def products(queue):
    blast = library("clblast")
    row_major, as_it_is = 101, 111

    def at(side):
        random = np.random.default_rng(0)
        a, b = (compute.array(random.random((side, side), np.float32)) for _ in range(2))
        c = compute.zeros((side, side))
        n = c_size_t(side)
        first, second, result = ((handle(matrix), c_size_t(0), n) for matrix in (a, b, c))
        arguments = (row_major, as_it_is, as_it_is, n, n, n, c_float(1), *first, *second)
        arguments += (c_float(0), *result, byref(c_void_p(queue.int_ptr)), None)

        def theirs():
            succeed(blast.CLBlastSgemm(*arguments))

        theirs()
        np.testing.assert_allclose(compute.matmul(a, b).read(), c.read(), 1e-4)
        work = f"Product of {side}² floats"
        return compared(queue, work, lambda: compute.matmul(a, b), "CLBlast", theirs, rounds=3)

    if blast:
        yield at(512)
        yield at(1620)  # ten times the numbers


def transforms(queue):
    clfft = library("clFFT")
    out_of_place, forward = 2, -1

    def at(*shape):
        noise = np.random.default_rng(0).random((*shape, 2), np.float32)
        values = compute.array(noise.view(np.complex64)[..., 0])
        result = compute.zeros(shape, "complex64")
        plan, queues = c_size_t(), byref(c_void_p(queue.int_ptr))
        lengths = (c_size_t * len(shape))(*shape[::-1])
        context = c_void_p(queue.context.int_ptr)
        succeed(clfft.clfftCreateDefaultPlan(byref(plan), context, len(shape), lengths))
        succeed(clfft.clfftSetResultLocation(plan, out_of_place))
        succeed(clfft.clfftBakePlan(plan, 1, queues, None, None))
        buffers = byref(handle(values)), byref(handle(result)), None

        def ours():
            return (compute.fft2 if len(shape) == 2 else compute.fft)(values)

        def theirs():
            succeed(clfft.clfftEnqueueTransform(plan, forward, 1, queues, 0, None, None, *buffers))

        theirs()
        assert np.linalg.norm(ours().read() - result.read()) < 1e-4 * np.linalg.norm(result.read())
        work = f"FFT of {' by '.join(f'{side:,}' for side in shape)} complex floats"
        return compared(queue, work, ours, "clFFT", theirs)

    if clfft:
        succeed(clfft.clfftSetup(None))
        yield at(1 << 18)
        yield at(10 << 18)
        yield at(512, 512)
        yield at(1280, 2048)
        succeed(clfft.clfftTeardown())
