"""The colours, easings and rotations of shaders/afield, and how it lives in the user's text."""

import colorsys
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from afield import BuildError, makeShader, makeTexture
from effect_files import isf, load
from library_calls import (
    CODE,
    FILES,
    PUBLIC,
    SIGNATURES,
    Library,
    assert_near,
    grid,
    norm,
    spread,
)
from support import ROOT, assert_same_picture


@pytest.fixture(scope="module")
def library():
    return Library()


# Colour

COLORS = np.r_[np.abs(spread(300, 3)), grid(*[(0, 0.5, 1)] * 3)]


def oklab(library, colors):
    return library.afLinearToOklab(library.afSrgbToLinear(colors))


def test_luma_and_hsv(library):
    assert_near(library.afLuma(np.eye(3)), [0.2126, 0.7152, 0.0722], 1e-7)
    colors = np.r_[COLORS, 3 * COLORS]
    hsv = np.array([colorsys.rgb_to_hsv(*color) for color in colors])
    assert_near(library.afRgbToHsv(colors), hsv)
    for turns in (0, -2, 3):
        assert_near(library.afHsvToRgb(np.add(hsv, (turns, 0, 0))), colors)


def test_srgb_and_oklab_have_their_published_values(library):
    srgb = [(0, 0.04045, 0.5), (0.735357, 1, 0.02)]
    linear = [(0, 0.0031308, 0.214041), (0.5, 1, 0.001548)]
    assert_near(library.afSrgbToLinear(srgb), linear, 1e-5)
    assert_near(library.afLinearToSrgb(linear), srgb, 1e-5)

    # Red, green, blue and white.
    lab = [(0.62796, 0.22486, 0.12585), (0.86644, -0.23389, 0.1795), (0.45201, -0.03246, -0.31153)]
    assert_near(library.afLinearToOklab([*np.eye(3), (1, 1, 1)]), [*lab, (1, 0, 0)])
    lch = [(0.62796, 0.25768, 29.234), (0.86644, 0.29483, 142.495), (0.45201, 0.31321, 264.052)]
    assert_near(library.afOklabToOklch([*lab, (1, 0, 0)]) * (1, 1, 360), [*lch, (1, 0, 0)], 0.01)
    assert_near(library.afOklchToOklab(np.divide(lch, (1, 1, 360))), lab)


def test_colours_come_back_even_from_outside_the_gamut(library):
    colors = np.r_[COLORS, spread(300, 3, reach=2)]
    assert_near(library.afLinearToSrgb(library.afSrgbToLinear(colors)), colors)
    assert_near(library.afOklabToLinear(library.afLinearToOklab(colors)), colors)


def test_mixes_are_straight_lines_in_oklab(library):
    stops = [(0.2, 0.3, 0.6), (0.9, 0.8, 0.5), (0.5, 0.2, 0.2)]
    lab, t = oklab(library, stops), np.linspace(-0.5, 1.5, 41)
    line = np.transpose([np.interp(t, [0, 0.5, 1], part) for part in lab.T])
    assert_near(oklab(library, library.afPaletteThrough(t, *stops)), line)
    assert_near(oklab(library, library.afMixOklab(*stops[:2], 0.3)), 0.7 * lab[0] + 0.3 * lab[1])


def test_palettes(library):
    t = np.linspace(0, 1, 301)
    mean, swing, frequency, phase = spread(4, 3)
    waves = mean + swing * np.cos(2 * np.pi * (np.outer(t, frequency) + phase))
    assert_near(library.afPaletteCosine(t, mean, swing, frequency, phase), waves)

    heat = [(0, 0, 0), (0.5, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
    assert_near(library.afPaletteHeat([-1, 1 / 6, 1 / 3, 2 / 3, 2]), heat)

    rainbow = library.afPaletteRainbow(t)
    circle = np.c_[0.75 + 0 * t, 0.127 * np.cos(2 * np.pi * t), 0.127 * np.sin(2 * np.pi * t)]
    assert_near(oklab(library, rainbow), circle)

    helix = library.afPaletteHelix(t)
    assert_near(helix @ [0.3, 0.59, 0.11], t)
    assert_near(helix[150], (0.6275, 0.4750, 0.2864), 1e-3)

    cool_warm = library.afPaletteCoolWarm(t)
    assert [cool_warm[0].argmax(), cool_warm[-1].argmax()] == [2, 0]
    lightness = oklab(library, cool_warm)[:, 0]
    assert_near(lightness, lightness[::-1], 0.01)

    assert_near(np.r_[rainbow, helix, cool_warm], 0.5, 0.5 + 1e-6)


# Easing and rotations


def dropped_ball(t):
    """How far a ball has fallen, if it first lands at 1 / 2.75 and keeps half of its speed."""
    landings = np.cumsum([-1, 2, 1, 0.5, 0.25])
    arcs = [(2.75 * t - up) * (down - 2.75 * t) for up, down in itertools.pairwise(landings)]
    return 1 - np.max(arcs, axis=0)


EASINGS = {
    "Quad": lambda t: t**2,
    "Cubic": lambda t: t**3,
    "Quart": lambda t: t**4,
    "Quint": lambda t: t**5,
    "Sine": lambda t: 2 * np.sin(np.pi * t / 4) ** 2,
    "Circ": lambda t: 1 - np.cos(np.arcsin(t)),
    "Expo": lambda t: (1024**t - 1) / 1023,
    "Back": lambda t: t**3 - 1.70154 * t**2 * (1 - t),
    "Elastic": lambda t: (1024**t - 1) / 1023 * -np.sin((10 * t - 10.75) * 2 * np.pi / 3),
    "Bounce": lambda t: 1 - dropped_ball(1 - t),
}


@pytest.mark.parametrize(("name", "curve"), EASINGS.items())
def test_easings(library, name, curve):
    given = np.arange(-32, 161) / 128
    t = given.clip(0, 1)
    halves = np.r_[curve(2 * t[t < 0.5]) / 2, 1 - curve(2 - 2 * t[t >= 0.5]) / 2]
    for kind, want in {"In": curve(t), "Out": 1 - curve(1 - t), "InOut": halves}.items():
        got = getattr(library, f"afEase{kind}{name}")(given)
        assert_near(got, want, 1e-5)
        assert_near(got[[0, -1]], [0, 1], 1e-6)


def test_rotations(library):
    p, axes = spread(2, 200, 3)
    angles = spread(200, reach=7, seed=1)
    turned = (p[:, :2] @ [1, 1j]) * np.exp(1j * angles)
    assert_near(library.afRotate2(p[:, :2], angles) @ [1, 1j], turned)
    about_axes = [library.afRotateX, library.afRotateY, library.afRotateZ]
    for rotate, axis in zip(about_axes, np.eye(3), strict=True):
        assert_near(rotate(p, angles), Rotation.from_rotvec(np.outer(angles, axis)).apply(p))

    rotations = Rotation.from_rotvec(axes * (angles / norm(axes))[:, None])
    assert_near(library.afRotate3(p, axes, angles), rotations.apply(p))
    assert_near(library.afRotate3(p, (0, 0, 0), angles), p)

    def assert_rotations(quaternions, want):
        assert_near(norm(quaternions), 1)
        assert_near(Rotation.from_quat(quaternions).as_matrix(), want.as_matrix())

    q, others = rotations.as_quat(), rotations[::-1]
    assert_rotations(library.afQuat(axes, angles), rotations)
    assert_near(library.afQuatRotate(p, q), rotations.apply(p))
    assert_rotations(library.afQuatInverse(q), rotations.inv())
    assert_rotations(library.afQuatMultiply(q, q[::-1]), rotations * others)
    t = np.linspace(0, 1, 9)
    for end in (q[1], -q[1]):
        assert_rotations(library.afQuatSlerp(q[0], end, t), Slerp([0, 1], rotations[:2])(t))
    assert_rotations(library.afQuatSlerp(q, q, 0.3), rotations)


# Living in the user's text


def test_every_function_is_in_the_manual_and_tested_or_else_serves_another():
    tests = "".join(file.read_text() for file in Path(__file__).parent.glob("test_library*.py"))
    untested = [name for name in PUBLIC if not re.search(rf"library\.{name}\b", tests)]
    assert sorted(untested) == sorted(
        f"afEase{kind}{name}" for kind in ("In", "Out", "InOut") for name in EASINGS
    )
    helpers = SIGNATURES.keys() - PUBLIC
    assert [name for name in helpers if len(re.findall(rf"\b{name}\b", CODE)) < 2] == []


def test_the_library_has_no_name_that_a_user_might_have_and_no_doubles():
    assert all("#pragma once" in file.read_text() for file in FILES)
    assert all(name.startswith("AF_") for name in re.findall(r"#define (\w+)", CODE))
    code = re.sub(r"#.*", "", CODE)
    words = set(re.findall(r"(?<![\w.])(?!af[A-Z]|AF_)[A-Za-z]\w*(?<!_)\b", code))
    language = """bool const float float2 float3 float4 for if int return uint vec2 vec3 vec4
        ceil clamp cos cross dot exp2 floor length max min normalize pow sign sin sqrt"""
    assert words == set(language.split())
    assert re.findall(r"\b\d+(?:\.\d*|e-?\d+)(?![\df])", CODE) == []


PORTED = """
    typedef struct { float x; } vec3;
    #define vec2 float2
    #define PI 3.0f
    #define p 1
    #define radius 2
    #undef mix
    #undef fract
    #define mix(a, b) ((a) + (b))
    #define fract(a) 0
    float hash(vec3 v) { return v.x; }
    float noise(vec2 v) { return v.y; }
"""
EVERY_PART_TWICE = "".join(f'#include "afield/{file.name}"\n' for file in FILES) * 2


def test_a_kernel_keeps_its_own_names_and_gets_no_warnings(library):
    kernel = library.cl.makeKernel(
        f"""{PORTED}
        {EVERY_PART_TWICE}
        typedef int vec4;
        float luma(float x) {{ return x; }}
        kernel void own(global float* got) {{
            vec3 v = {{PI}};
            got[0] = luma(mix(hash(v), noise((vec2)(p, radius)))) + afValueNoise2((vec2)(0.3f));
        }}""",
        options="-cl-std=CL1.2 -Werror",
    )
    got = library.cl.makeMemory(np.zeros(1, np.float32))
    kernel.run(1, got=got)
    assert_near(got.read(), 5 + library.afValueNoise2((0.3, 0.3)))
    assert (kernel.log, library.kernel.log) == ("", "")


OWN = f"""
    #define t 2.0
    #define PI 3.0
    float noise(vec2 p) {{ return t; }}
    {EVERY_PART_TWICE}
    float hash(float p) {{ return PI; }}
    vec4 answer() {{ return vec4(noise(vec2(0)), hash(0.0), afHash1(7.0), afNoise2(vec2(0.3))); }}
"""


def answer(library):
    return [2, 3, *library.afHash1(7), *library.afNoise2((0.3, 0.3))]


@pytest.mark.parametrize("version", ["", "#version 330", "#version 450 core", "#version 300 es"])
def test_a_shader_keeps_its_own_names_and_those_that_need_no_declaration(library, version):
    target = makeTexture(1, "rgba32f")
    makeShader(fragment=f"{version}{OWN} void main() {{ _output = answer() * 2.0 * uv.x; }}").run(
        target
    )
    assert_near(target.read()[0, 0], answer(library))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.glsl", f"{OWN} void mainImage(out vec4 c, in vec2 p) {{ c = answer(); }}"),
        ("a.fs", isf(f"{OWN} void main() {{ gl_FragColor = answer(); }}")),
    ],
    ids=["shadertoy", "isf"],
)
def test_effects_include_it(library, tmp_path, name, text):
    assert_near(load(tmp_path, name, text)(size=(1, 1)).read()[0, 0], answer(library))


def test_an_old_version_of_glsl_is_told_what_it_needs():
    with pytest.raises(BuildError, match="needs GLSL 330"):
        makeShader(fragment='#version 120\n#include "afield/hash.glsl"\nvoid main() {}')


def test_the_manuals_two_boxes_draw_the_same_and_can_be_edited_live(staged):
    text = (ROOT / "docs/pictures/shaders.md").read_text(encoding="utf-8").replace("= _time", "= 1")
    files = dict(re.findall(r"^```\w+ (\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    from_kernel = staged({"clouds.cl": files["clouds.cl"]}).pixels().astype(int)
    assert from_kernel[..., 1].std() > 10
    show = staged({"clouds.frag": files["clouds.frag"].replace("Helix", "Heat")})
    assert np.abs(show.pixels() - from_kernel).mean() > 10
    show.save({"clouds.frag": files["clouds.frag"]})
    assert_same_picture(show.pixels(), from_kernel, 1)
