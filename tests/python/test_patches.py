"""Quartz Composer kernels. The last six tests are the troubles that its users had."""

import numpy as np
import pytest

import afield
from effect_files import GAIN_PATCH, load, noise, picture, refusal
from support import assert_same_picture

SUM = """__kernel void main(__global const float *a, __constant float scale, __global const int2 *b,
                   __global float4 *sums, __global uint *lengths, float8 wide)
{
  int i = get_global_id(0);
  sums[i] = (float4)(a[i] * scale, b[i].y, wide.s7, 1.);
  if (i == 0) lengths[0] = 100 * get_array_length(a) + get_array_length(b);
}
"""
PAIRS = [(0, 1), (2, 3)]


@pytest.fixture
def gain(tmp_path):
    return load(tmp_path, "gain.cl", GAIN_PATCH)


def test_the_signature_gives_the_ports(tmp_path):
    patch = load(tmp_path, "sum.cl", SUM.replace("\n", "\r"))
    assert (patch.kind, patch.ports, patch.inputs) == ("patch", ["a", "b"], {"scale": 0})
    made = patch([1, 2], b=PAIRS, scale=0.5, wide=range(8))
    assert made.sums.read().tolist() == [[0.5, 1, 7, 1], [1, 3, 7, 1]]
    assert refusal(patch, b=PAIRS) == (
        "sum.cl",
        1,
        "the effect needs an array for a, and was given none",
    )


READS = """kernel void main(__rd image2d_t image, global float4 *to) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  const int i = get_global_id(0);
  const int2 at = (int2)(i % 5 - 1, i / 5 - 1);
  to[i] = read_imagef(image, edge, at);
  to[20 + i] = read_imagef(image, border, at);
  to[40 + i] = read_imagef(image, clamp(at, (int2)(0), (int2)(2, 1)));
  to[60] = (float4)(hypot(3e30f, 4e30f), hypot(3e-30f, 4e-30f), hypot(NAN, -INFINITY), 0);
}"""


@pytest.mark.parametrize("format_", ["rgba32f", "rgba8"])
def test_pixels_are_read_as_opencl_says_inside_an_image_and_round_it(tmp_path, format_):
    """On PoCL, the first format and hypot take the ways of effects/pocl.cl."""
    pixels = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 255
    image = afield.makeTexture(format=format_, data=pixels)
    got = load(tmp_path, "reads.cl", READS)(image, size=61, threads=20).read()
    edge, border = (np.pad(pixels, [(1, 1), (1, 1), (0, 0)], it) for it in ("edge", "constant"))
    assert got[:60] == pytest.approx(np.reshape([edge, border, edge], (60, 4)), abs=1e-6)
    assert got[60, :3] == pytest.approx([5e30, 5e-30, np.inf], rel=1e-6, abs=0)


def test_one_of_several_kernels_is_picked(tmp_path):
    text = "".join(
        f"kernel void k{n}(global int *to) {{ to[get_global_id(0)] = {n}; }}\n" for n in (1, 2)
    )
    assert load(tmp_path, "two.cl", text, kernel="k2")(size=3, threads=2).read().tolist() == [
        2,
        2,
        0,
    ]
    assert "k1, k2" in refusal(load, tmp_path, "two.cl", text, kernel="k3")[2]


@pytest.mark.parametrize(
    ("before", "inside", "sampler"),
    [
        ("", "", "(CLK_FILTER_NEAREST |\n CLK_ADDRESS_CLAMP)"),
        ("#define NEAR CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP", "", "NEAR"),
        ("#define NEAR CLK_FILTER_NEAREST", "sampler_t s = NEAR | CLK_ADDRESS_CLAMP;", "s"),
        ("", "const sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;", "s"),
    ],
)
def test_each_way_to_write_a_sampler(tmp_path, before, inside, sampler):
    text = f"""{before}
    float4 right(__rd image2d_t image, int2 at) {{
      {inside} return read_imagef(image, {sampler}, at + (int2)(1, 0));
    }}
    __kernel void main(__rd image2d_t from, __wr image2d_t to) {{
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      {inside} write_imagef(to, at, right(from, at) + read_imagef(from, {sampler}, at));
    }}"""
    want = picture() + np.pad(picture()[:, 1:], ((0, 0), (0, 1), (0, 0)))
    assert_same_picture(load(tmp_path, "a.cl", text)(picture()).read(), want)


def test_a_fault_names_its_line(tmp_path):
    file, line, message = refusal(load, tmp_path, "a.cl", GAIN_PATCH.replace("* Amount", "* oops"))
    assert (file, line) == ("a.cl", 5)
    assert "oops" in message


def test_inputs_of_different_sizes(tmp_path):
    patch = load(tmp_path, "sum.cl", SUM)
    assert patch([1, 2, 3, 4, 5], PAIRS).lengths.read().tolist() == [502, 0]
    pairs = afield.OpenCLSystem().makeMemory(np.array(PAIRS, np.int32))
    for mode, want in {"resize": [1, 1, 3, 3], "pad": [1, 3, 0, 0], "repeat": [1, 3, 1, 3]}.items():
        for short in (PAIRS, pairs):
            made = patch([0] * 4, afield.matchSize(short, [0] * 4, mode))
            assert made.sums.read()[:, 1].tolist() == want
    small, large = picture(2, 2), picture(5, 3)
    tiled = np.tile(small, (2, 3, 1))[:3, :5]
    assert_same_picture(afield.matchSize(small, large, "repeat").read(), tiled)
    padded = np.pad(small, ((0, 1), (0, 3), (0, 0)))
    assert_same_picture(afield.matchSize(small, large, "pad").read(), padded)
    assert_same_picture(afield.matchSize(small, (1, 1)).read(), [[small.mean((0, 1))]], 0.005)


def test_unwritten_output_is_zeros_even_when_it_is_used_again(gain):
    for _ in range(3):
        gain(noise())
    want = np.zeros_like(noise())
    want[:2, :3] = noise()[:2, :3]
    assert_same_picture(gain(noise(), threads=(3, 2)).read(), want)


def test_the_size_can_change_in_every_frame(staged):
    box = """gain, white = loadEffect('_gain.cl'), makeTexture(data=[[1.0]])
_r = lambda: canvas.show(gain(white, size=canvas))"""
    show = staged({"_gain.cl": GAIN_PATCH, "box.py": box})
    for width, height in [(5, 3), (64, 40), (1, 1), (33, 70)]:
        show.frame({"type": "size", "width": width, "height": height})
        assert show.error("box") is None
        assert show.pixels().shape == (height, width, 4)
        assert (show.pixels()[..., 0] == 255).all()


def test_floats_pass_unchanged(gain):
    assert gain(noise()).read().tobytes() == noise().tobytes()


def test_a_simulation_runs_at_its_own_size(gain):
    canvas = afield.getOffscreenCanvas(8, 4)
    out = gain(np.array([[0, 1]], np.float32))
    assert out.size == (2, 1)
    canvas.show(out)
    rows = {}
    for out.filter in ("nearest", "linear"):
        canvas.draw()
        rows[out.filter] = canvas.read()[0, :, 0]
    assert rows["nearest"].tolist() == [0] * 4 + [255] * 4
    assert rows["linear"] == pytest.approx([0, 0, 32, 96, 159, 223, 255, 255], abs=1)


def test_an_allocation_that_cannot_fit_is_refused(tmp_path, gain):
    assert "1000000x1000000" in refusal(gain, picture(), size=(10**6, 10**6))[2]
    assert "TiB" in refusal(load(tmp_path, "sum.cl", SUM), [1], PAIRS, size=10**12)[2]
    assert_same_picture(gain(picture()).read(), picture())
