"""Both Julia kernels, and the files that the tuned one shares, against a float64 model."""

import functools

import numpy as np
import pytest

from afield import OpenCLSystem
from julia_model import BACKGROUND, assert_same_julia, julia
from support import read_png, shared

MU = (-0.2, -0.4, 0.3, 0.5)
DIFFUSE = (0.5, 0.7, 1.0, 1.0)
EPSILON = 0.0003

# Each of the tuned kernel's paths is run, whichever device the tests have.
ON_CPU = "#undef AFIELD_GPU\n#undef AFIELD_CPU\n#define AFIELD_CPU 1\n"
ON_GPU = "#undef AFIELD_CPU\n#undef AFIELD_GPU\n#define AFIELD_GPU 1\n"
OWN_KERNEL = """#include "qjulia/picture.cl"
kernel void QJuliaKernel(global uchar4 *result, float4 mu, float4 diffuse, float epsilon)
{
    qj_draw_buffer(result, mu, diffuse, epsilon);
}
"""
SOURCES = {
    "tuned": '#include "qjulia.cl"',
    "scalar": ON_GPU + '#include "qjulia.cl"',
    "float16": ON_CPU + OWN_KERNEL,
    "plain": '#include "qjulia_plain.cl"',
}
TUNED = ["tuned", "scalar", "float16"]

model = functools.cache(julia)


@pytest.fixture(scope="module")
def draw():
    cl = OpenCLSystem()
    build = functools.cache(lambda name: cl.makeKernel(SOURCES[name], "QJuliaKernel"))

    def run(name, width, height, mu=MU, diffuse=DIFFUSE, epsilon=EPSILON, local=(-1, -1)):
        # One row too many, to show a stray write; and an alpha of 77 shows an unwritten pixel.
        memory = cl.makeMemory(np.full((height + 1) * width * 4, 77, np.uint8))
        kernel = build(name)
        for index, value in enumerate((memory, mu, diffuse, epsilon)):
            kernel[index] = value
        kernel.execute2D(width, height, *local)
        pixels = memory.read("uint8").reshape(height + 1, width, 4)
        assert (pixels[height] == 77).all()
        assert np.isin(pixels[:height, :, 3], (0, 255)).all()
        return pixels[:height]

    return run


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(
    "mu",
    [
        MU,
        (-1.0, 0.2, 0.0, 0.0),
        (-0.125, -0.256, 0.847, 0.0895),
        (-0.75, 0.0, 0.0, 0.0),  # no imaginary part to measure along
        (0.1, 0.0, 0.0, 0.6),  # one that is square to every point
    ],
)
def test_draws_the_models_picture(draw, name, mu):
    want = model(161, 131, mu, DIFFUSE, EPSILON)
    assert want[..., 3].any()
    assert_same_julia(draw(name, 161, 131, mu), want)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("size", [(1, 1), (2, 2), (7, 3), (1, 40), (40, 1), (67, 150), (513, 301)])
def test_any_size(draw, name, size):
    assert_same_julia(draw(name, *size), model(*size, MU, DIFFUSE, EPSILON))


@pytest.mark.parametrize("name", TUNED)
@pytest.mark.parametrize("local", [(1, 1), (3, 5), (6, 10), (90, 1), (1, 60), (15, 12)])
def test_local_size_changes_nothing(draw, name, local):
    assert np.array_equal(draw(name, 90, 60, local=local), draw(name, 90, 60))


@pytest.mark.parametrize("name", TUNED)
def test_the_largest_group_has_room_for_a_blocks_rays(draw, name):
    local = (64, 64) if OpenCLSystem().device.kind == "cpu" else (16, 16)
    assert np.array_equal(draw(name, 128, 64, local=local), draw(name, 128, 64))


@pytest.mark.parametrize("name", TUNED)
@pytest.mark.parametrize("epsilon", [1e-5, 0.01, 0.2])
def test_other_colours_and_epsilons(draw, name, epsilon):
    """A large epsilon stops rays where ten iterations would overflow a float."""
    diffuse = (2.0, 0.1, -0.3, 0.0)
    want = model(128, 96, MU, diffuse, epsilon)
    assert_same_julia(draw(name, 128, 96, MU, diffuse, epsilon), want)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("w", [0.0, 0.5, 0.9])
def test_draws_the_reference_pictures(draw, name, w):
    want = read_png(shared(f"julia/w{w}.png"))[::-1]
    assert_same_julia(draw(name, 512, 512, (*MU[:3], w)), want)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("epsilon", [0.0, -1.0, float("nan")])
def test_ends_on_an_epsilon_that_no_step_is_under(draw, name, epsilon):
    hit = draw(name, 24, 24, epsilon=epsilon)[..., 3] == 255
    assert hit.any()
    assert not hit.all()


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e30])
def test_ends_on_a_mu_that_has_no_set(draw, name, value):
    assert (draw(name, 24, 24, mu=(value,) * 4) == BACKGROUND).all()


def test_the_rule_tells_pictures_apart():
    want = model(161, 131, MU, DIFFUSE, EPSILON)
    with pytest.raises(AssertionError, match="being hit"):
        assert_same_julia(np.roll(want, 1, axis=1), want)
    with pytest.raises(AssertionError, match="colours differ"):
        assert_same_julia(want ^ np.uint8([1, 0, 0, 0]), want)
