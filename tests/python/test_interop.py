"""One object serves OpenGL and OpenCL, by whichever route the machine has."""

import os
import subprocess
import sys

import numpy as np
import pytest

from afield import (
    ArgumentError,
    GLMemory,
    OpenCLSystem,
    _engine,
    getOffscreenCanvas,
    makeFrameBuffer,
    makeShader,
    makeTexture,
    pointContainer,
)

THROUGH_HOST = ("mapped", "copied")
SOURCE = """
kernel void ramp(write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, (float4)(at.x, at.y, 7, 255) / 255);
}
kernel void halve(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at) / 2);
}
kernel void move(global float4 *xs, float by) { xs[get_global_id(0)].x += by; }
"""


@pytest.fixture(scope="module")
def cl():
    getOffscreenCanvas(16, 16)
    return OpenCLSystem()


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, "uint8")


def test_a_kernel_writes_a_texture_and_follows_its_size(cl):
    texture = makeTexture((5, 3), "rgba8")
    ramp = cl.makeKernel(SOURCE, "ramp")
    ramp.out = texture
    for width, height in [(5, 3), (9, 20)]:
        texture.resize(width, height)
        ramp.run(texture)
        y, x = np.mgrid[:height, :width]
        assert np.array_equal(texture.read(), np.dstack([x, y, 0 * x + 7, 0 * x + 255]))


@pytest.mark.parametrize(("name", "dtype"), [("rgba16f", "float16"), ("rgba32f", "float32")])
def test_floats_pass_through_a_kernel_unrounded(cl, name, dtype):
    data = np.random.default_rng(1).uniform(1, 900, (7, 9, 4)).astype(dtype)
    source, out = makeTexture(format=name, data=data), makeTexture((9, 7), name)
    cl.makeKernel(SOURCE, "halve")(source, out).run(out)
    assert np.array_equal(out.read(dtype), data / 2)


def test_a_rectangle_is_copied_with_no_flip(cl):
    texture = cl.addTexture(0, pointContainer(), 8, 6)
    part = noise(2, 3, 4)
    texture.copyBufferToTexture(cl.makeMemory(part), 4, 1, 3, 2)
    want = np.zeros((6, 8, 4), "uint8")
    want[1:3, 4:7] = part
    assert np.array_equal(texture.read(), want)
    back = cl.makeMemory(part.nbytes)
    texture.copyTextureToBuffer(back, 4, 1, 3, 2)
    assert np.array_equal(back.read("uint8"), part.ravel())


def test_sizes_that_python_2_divided_into_whole_numbers_will_do(cl):
    texture = cl.addTexture(0, pointContainer(), 8 / 2, 4 / 2)
    texture.copyBufferToTexture(cl.makeMemory(b"\xff" * 8), 4 / 2, 0, 4 / 2, 2 / 2)
    assert texture.read()[..., 0].tolist() == [[0, 0, 255, 255], [0, 0, 0, 0]]
    with pytest.raises(ArgumentError, match=r"whole number.*2\.5"):
        cl.addTexture(0, pointContainer(), 5 / 2, 2)


def test_a_scripts_frames_call_the_callbacks_that_are_due(cl):
    canvas, seen = getOffscreenCanvas(4, 4), []
    cl.then(lambda: seen.append("done"))
    cl.makeMemory(4).read()
    canvas.draw()
    assert seen == ["done"]


def test_a_copy_that_does_not_fit_gives_both_numbers(cl):
    texture = makeTexture((8, 8), "rgba8")
    with pytest.raises(ArgumentError, match=r"100 bytes.* 256"):
        texture.copyBufferToTexture(cl.makeMemory(100))
    with pytest.raises(ArgumentError, match="8x8"):
        texture.copyBufferToTexture(cl.makeMemory(1000), 4, 4, 5, 5)


def test_a_kernel_moves_the_points_that_a_frame_buffer_draws_and_reads_the_picture(cl):
    points = pointContainer(1)
    frame = makeFrameBuffer(8, 1)
    (
        frame
        << makeShader(
            "void main() { gl_Position = gl_Vertex; }", "void main() { gl_FragColor = vec4(1); }"
        )
        << points
    )
    move = cl.makeKernel(SOURCE, "move")
    move.xs = GLMemory(points, 0)
    picture, memory = cl.addFBOInput(frame, 8, 1), cl.makeMemory(32)
    for by, pixel in [(0.125, 4), (0.5, 6), (-1.5, 0)]:
        move.run(points, by=by)
        frame.draw()
        picture.copyTextureToBuffer(memory, 0, 0, 8, 1)
        assert np.flatnonzero(memory.read("uint32")).tolist() == [pixel]
    assert points.buffer(0).read().ravel().tolist() == [-0.875, 0, 0, 1]


def test_nothing_is_carried_over_unless_it_has_changed(cl):
    texture = makeTexture((4, 4), "rgba8")
    ramp = cl.makeKernel(SOURCE, "ramp")(texture)
    ramp.run(texture)
    before = _engine.hostCopies()
    for _ in range(3):
        ramp.run(texture)
    texture.read()
    texture.read()
    assert _engine.hostCopies() - before == (_engine.interopRoute()[0] in THROUGH_HOST)


ROUND_TRIP = """
import sys, numpy
from afield import *
from afield import _engine
canvas = getWindowedCanvas() if sys.argv[1] == "window" else getOffscreenCanvas(8, 8)
cl = OpenCLSystem()
pixels = numpy.random.default_rng(2).integers(0, 256, (301, 513, 4), "uint8")
texture, back = makeTexture((513, 301), "rgba8"), cl.makeMemory(pixels.nbytes)
for turn in range(8):
    texture.copyBufferToTexture(cl.makeMemory(pixels + turn))
    assert (texture.read() == pixels + turn).all()
    texture.write(pixels - turn)
    texture.copyTextureToBuffer(back)
    assert (back.read("uint8") == (pixels - turn).ravel()).all()
print(_engine.interopRoute()[0], _engine.hostCopies() > 0)
"""


@pytest.mark.parametrize(
    ("route", "where"),
    [
        ("gl-sharing", "window"),
        ("external-memory", "headless"),
        ("mapped", "window"),
        ("copied", "headless"),
    ],
)
def test_a_forced_route_gives_the_same_bytes_or_says_what_it_lacks(cl, display, route, where):
    environment = {**os.environ, "AFIELD_INTEROP": route, "DISPLAY": display}
    command = [sys.executable, "-c", ROUND_TRIP, where]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if route in THROUGH_HOST or cl.device.vendor.startswith("NVIDIA"):
        assert done.stdout.split() == [route, str(route in THROUGH_HOST)], done.stderr
    elif done.returncode:
        assert f"the {route} route between OpenCL and OpenGL fails: " in done.stderr


@pytest.mark.parametrize("size", [(1, 1), (3, 70), (129, 17), (513, 301)])
@pytest.mark.parametrize(
    ("name", "dtype"), [("rgba8", "uint8"), ("rgba16f", "float16"), ("rgba32f", "float32")]
)
def test_a_texture_that_both_apis_write_in_turn_keeps_every_pixel(cl, size, name, dtype):
    """Where textures are shared, the first kernel moves it into that storage."""
    texture, half = makeTexture(size, name), makeTexture(size, name)
    halve = cl.makeKernel(SOURCE, "halve")(texture, half)
    for turn in range(4):
        data = np.roll(noise(size[1], size[0], 4) // 2 * 2, turn).astype(dtype)
        texture.write(data) if turn == 2 else texture.copyBufferToTexture(cl.makeMemory(data))
        if turn:
            half.clear()
            halve.run(half)
            assert np.array_equal(half.read(dtype), data / 2)
        assert np.array_equal(texture.read(dtype), data)


def test_a_launch_has_a_timed_event_whenever_its_result_is_kept(cl):
    memory = cl.makeMemory(np.zeros((4, 4), "float32"))
    move = cl.makeKernel(SOURCE, "move")(memory, 1)
    events = []
    for _ in range(30):  # long enough for Python to specialise the calls
        move.execute1D(4, 4)
        events.append(move.execute1D(4, 4))
        events.extend(map(move.execute1D, [4], [4]))
    assert all(event.times["ended"] > 0 for event in events)
    assert memory.read()[:, 0].tolist() == [90] * 4
