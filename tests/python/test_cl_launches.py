"""Launches, queues, events, devices, and hand-over to PyOpenCL."""

import os
import re
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afield import ArgumentError, Error, OpenCLSystem

SOURCE = """
kernel void ids(global uint4 *out, global uint *sizes) {
    size_t index = 0;
    for (int d = 2; d >= 0; d--) {
        index = index * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        sizes[d] = get_global_size(d);
        sizes[3 + d] = get_local_size(d);
    }
    out[index] += (uint4)(get_global_id(0), get_global_id(1), get_global_id(2), 1);
}
kernel void product(global const float *a, global const float *b, global float *out, uint n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = a[i] * b[i];
}
kernel void add(global int *xs, int step) { xs[get_global_id(0)] += step; }
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed(global int *out) {
    out[0] = get_local_size(0);
}
"""


@pytest.fixture(scope="module")
def cl():
    return OpenCLSystem()


@pytest.fixture(scope="module")
def kernels(cl):
    return cl.addProgram(SOURCE).getKernel


def script(text, **environment):
    done = subprocess.run(
        [sys.executable, "-c", f"from afield import OpenCLSystem\n{textwrap.dedent(text)}"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    return done.stdout + done.stderr


@given(st.lists(st.tuples(st.integers(1, 23), st.integers(0, 5)), min_size=1, max_size=3))
def test_each_work_item_runs_once_at_any_size_and_offset(cl, kernels, dimensions):
    size, offset = zip(*dimensions, strict=True)
    out, sizes = cl.makeMemory(16 * np.prod(size)), cl.makeMemory(24)
    getattr(kernels("ids")(out, sizes), f"execute{len(size)}D")(*size, offset=offset)
    want = np.indices(size).T.reshape(-1, len(size)) + offset
    got = out.read("uint4")
    assert np.array_equal(got[:, : len(size)], want)
    assert (got[:, 3] == 1).all()
    assert tuple(sizes.read("uint")[: len(size)]) == size


def test_a_given_local_size_is_kept_beside_an_open_one(cl, kernels):
    sizes = cl.makeMemory(24)
    kernels("ids")(cl.makeMemory(16 * 90 * 14), sizes).execute2D(90, 14, -1, 7)
    width, height = sizes.read("uint")[3:5]
    assert (90 % width, height) == (0, 7)


def test_a_local_size_that_does_not_divide_names_one_that_does(cl, kernels):
    memory = cl.makeMemory(4 * 1001)
    with pytest.raises(
        ArgumentError, match="add: a local size of 64 does not divide 1001"
    ) as error:
        kernels("add")(memory, 1).execute1D(1001, 64)
    kernels("add").execute1D(
        1001, int(re.search(r"Use a local size of (\d+)", str(error.value))[1])
    )
    assert (memory.read("int") == 1).all()


@pytest.mark.parametrize(
    ("sizes", "match"),
    [
        ((0, -1), "at least one work-item"),
        ((-5, -1), "-5"),
        ((1.5, -1), "1.5"),
        ((2**40, -1), "beyond the device"),
        ((2**20, 2**20, -1, -1), "beyond the device"),
        ((2**20, 2**20), "local size of 1048576 is beyond the device"),
        ((8, 0), "cannot be 0"),
        ((8, -2), "-2"),
    ],
)
def test_launches_that_cannot_be(kernels, sizes, match):
    with pytest.raises(ArgumentError, match=match):
        getattr(kernels("add")([0], 1), f"execute{len(sizes) // 2}D")(*sizes)


def test_a_required_group_size_is_used(kernels):
    kernel = kernels("fixed")([0])
    kernel.execute1D(64, -1)
    assert kernel.out.read()[0] == 8
    with pytest.raises(ArgumentError, match="8×1×1"):
        kernel.execute1D(64, 16)
    with pytest.raises(ArgumentError, match="16 work-items would work"):
        kernel.execute1D(12, -1)


def test_named_programs_and_stored_sizes(cl):
    cl.addProgram(SOURCE, "mine")
    kernel = cl.getProgram("mine").getKernel("product")
    for index in range(20):
        cl.addProgram(SOURCE, "mine" if index % 2 else f"other{index}")
    a, b = np.random.default_rng(1).random((2, 50_001), np.float32)
    out = cl.makeMemory(a.nbytes)
    assert (kernel.globalWorkSize(0), kernel.localWorkSize(0)) == (128 * 128, 128)
    cl.enqueue(kernel(a, b, out, len(a)))
    assert np.array_equal(out.read("float32"), a * b)
    kernel.localWorkSize(0, 16)
    kernel.globalWorkSize(0, 128)
    cl.enqueue(kernel(a, a), cl.makeQueue())
    assert np.array_equal(out.read("float32"), a * a)
    with pytest.raises(ArgumentError, match=r'no program "mime".*mine'):
        cl.getProgram("mime")


def test_a_user_event_holds_back_commands_and_callbacks(cl, kernels):
    memory, gate, called = cl.makeMemory([1]), cl.makeUserEvent(), []
    launch = kernels("add")(memory, 10).execute1D(1, after=gate)
    launch.then(lambda: called.append("launch"))
    memory.write([100])
    cl.then(lambda: called.append(memory.read()[0]))
    cl.makeQueue().finish()
    assert (launch.done, called) == (False, [])
    gate.complete()
    cl.finish()
    assert (launch.status, called) == ("complete", ["launch", 100])
    assert list(launch.times.values()) == sorted(launch.times.values())
    assert launch.seconds == pytest.approx((launch.times["ended"] - launch.times["started"]) / 1e9)
    with pytest.raises(Error, match="user event"):
        assert gate.seconds


def test_queues_that_share_a_buffer_keep_its_order(cl, kernels):
    memory, queues, gate = cl.makeMemory([0]), [cl.makeQueue(), cl.makeQueue()], cl.makeUserEvent()
    queues[0].barrier(after=[gate])
    seen = np.zeros((10, 1), np.int32)
    for index, row in enumerate(seen):
        kernels("add")(memory, 1).execute1D(1, queue=queues[index % 2])
        memory.readInto(row, wait=False)
    del gate
    cl.queue.marker().wait()
    assert seen.ravel().tolist() == list(range(1, 11))


def test_there_is_one_default(cl):
    assert OpenCLSystem() is cl is OpenCLSystem(object())
    assert cl.device in OpenCLSystem.getDevices()
    assert cl.device in cl.device.platform.devices
    assert cl.device.platform in OpenCLSystem.getPlatforms()
    assert cl.device.fp64 == ("cl_khr_fp64" in cl.device.extensions)
    for name in (cl.device.index, cl.device.name[1:-1].upper(), cl.device):
        assert OpenCLSystem.makeContext(name).device is cl.device


def test_a_missing_device_is_explained(cl, tmp_path):
    said = script("OpenCLSystem()", AFIELD_DEVICE="abacus")
    assert re.search(rf'(?s)matches "abacus".*\d: {re.escape(cl.device.name)}', said)
    said = script("OpenCLSystem()", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert "afield.errors.Error: there is no OpenCL device" in said


@pytest.mark.cpu_only
def test_a_context_spans_devices():
    text = f"""
        cl = OpenCLSystem.makeContext(OpenCLSystem.getDevices())
        kernel = cl.makeKernel({SOURCE!r}, "add")([0], 1)
        for device in cl.devices:
            kernel.execute1D(1, queue=cl.makeQueue(device))
        print(len(cl.devices), kernel.xs.read())
    """
    assert script(text, POCL_DEVICES="pthread pthread") == "2 [2]\n"


def test_pyopencl_works_on_our_memory_and_we_on_its(cl, kernels):
    pyopencl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    queue = cl.queue.toPyOpenCL()
    assert queue.context == cl.toPyOpenCL()
    ours = cl.makeMemory(np.arange(4, dtype=np.int32))
    pyopencl.enqueue_copy(queue, ours.toPyOpenCL(), np.int32([7]))
    assert ours.read().tolist() == [7, 1, 2, 3]
    theirs = arrays.to_device(queue, np.int32([1, 2]))
    kernels("add")(theirs, 5).run(2).toPyOpenCL().wait()
    assert theirs.get().tolist() == [6, 7]
    wrapped = cl.wrap(theirs)
    del theirs
    assert wrapped.read(after=cl.wrap(pyopencl.enqueue_marker(queue))).tolist() == [6, 7]
    assert cl.wrap(cl.makeImage(3, 2).toPyOpenCL()).width == 3
    assert cl.wrap(queue).device is cl.device

    foreign = pyopencl.CommandQueue(pyopencl.Context(queue.context.devices))
    theirs = arrays.to_device(foreign, np.int32([1, 2]))
    OpenCLSystem.fromPyOpenCL(foreign).makeKernel(SOURCE, "add")(theirs, 1).run(2)
    assert theirs.get().tolist() == [2, 3]
    with pytest.raises(ArgumentError, match="another OpenCL context"):
        kernels("add")(theirs)


def test_the_julia_kernel_is_tuned_and_draws_the_same_meanwhile(tmp_path):
    text = """
        pixels = OpenCLSystem().makeMemory(4 * 128 * 128)
        julia = OpenCLSystem().makeKernel('#include "qjulia.cl"')
        julia(pixels, (-0.2, -0.4, 0.3, 0.5), (0.5, 0.7, 1, 1), 0.0003)
        sizes, pictures = set(), set()
        for _ in range(30):
            pixels.fill(0)
            julia.execute2D(128, 128, -1, -1)
            pictures.add(pixels.read().tobytes())
            sizes.add(tuple(julia._localSize))
        print(len(sizes) > 1, len(pictures))
    """
    drivers = os.path.join(os.environ["XDG_CACHE_HOME"], "pocl", "kcache")
    assert script(text, XDG_CACHE_HOME=str(tmp_path), POCL_CACHE_DIR=drivers) == "True 1\n"


@pytest.mark.cpu_only
@pytest.mark.skipif(sys.platform != "linux", reason="it is about PoCL's threads")
def test_the_largest_group_has_room_for_large_private_arrays():
    script = """
        from afield import OpenCLSystem
        cl = OpenCLSystem()
        kernel = cl.makeKernel('''kernel void k(global int *out, int n) {
            int own[16384], i = get_global_id(0);
            own[i * n] = i;
            own[i * n + 1] = 1;
            out[i] = own[i * 2] + own[i * 2 + 1];
        }''')
        kernel(out := cl.makeMemory(4 * 4096), 2).execute1D(4096, 4096)
        assert out.read("int32").tolist() == list(range(1, 4097))
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True)


def test_an_event_that_is_held_stays_its_own_launchs(cl, kernels):
    kernel = kernels("add")([0], 1)
    first = kernel.execute1D(1, 1)
    first.wait()
    gate = cl.makeUserEvent()
    cl.queue.barrier(gate)
    second = kernel.execute1D(1, 1)
    assert (first.done, second.done) == (True, False)
