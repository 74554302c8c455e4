"""A changed number needs no build from its second change on, and gives a fresh start's picture."""

import itertools

import numpy as np
import pytest

from afield import _engine
from afield.supervisor.drags import Drags
from playing import Playing, until
from rendering import read_sequence, render

RED = "void main() { gl_FragColor = vec4(RED, 0, 0, 1); }"
SHADER = RED.replace("RED", "0.6 - NUMBER")
WRITE = "write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)({}, 0, 0, 1));"
KERNEL = "kernel void k(write_only image2d_t out) {{ " + WRITE + " }}"
HELPERS = """#pragma once
#define AMOUNT NUMBERf
#define APPLY(f, x) f(x)
float amount(void);
static inline float less(float x) { return x - amount(); }
float amount(void) { return AMOUNT; }
"""
#: In each sheet the first file holds the number, and red is 0.6 less that.
SHEETS = {
    "shader": {"a.frag": SHADER},
    "kernel": {
        "_lib.h": HELPERS,
        "a.cl": '#include "_lib.h"\n' + KERNEL.format("APPLY(less, 0.6f)"),
    },
    "string": {"a.py": f"canvas << makeShader(fragment={SHADER!r}) << fullscreenQuad()"},
    "word": {
        "pictures/less.glsl": "vec4 less(vec4 c) { const float k = NUMBER; c.r -= k; return c; }",
        "a.py": "canvas.show(solid(0.6, 0, 0).less())",
    },
    "expression": {"a.py": "_r = lambda: canvas.show(glsl('vec4(0.6 - NUMBER, 0, 0, 1)'))"},
    "shadertoy": {
        "a.frag": "#define K NUMBER\n"
        "void mainImage(out vec4 c, vec2 p) { c = vec4(0.6 - K, 0, 0, 1); }"
    },
    "const": {
        "a.frag": "#version 330 compatibility\nconst float k = NUMBER;\n"
        "const vec2 left = vec2(0.6 - k);\n" + RED.replace("RED", "left.x")
    },
    "isf": {
        "effects/less.fs": '/*{"PASSES": [{"TARGET": "a", "FLOAT": true}, {}]}*/\n'
        "const float k = NUMBER;\n"
        + RED.replace("RED", "PASSINDEX == 0 ? k : 0.6 - IMG_THIS_PIXEL(a).r"),
        "a.py": "less = loadEffect('effects/less.fs')\n_r = lambda: canvas.show(less(size=_size))",
    },
    "patch": {
        "effects/less.cl": KERNEL.format("0.6 - NUMBER").replace("write_only", "__wr"),
        "a.py": "less = loadEffect('effects/less.cl')\n_r = lambda: canvas.show(less(size=_size))",
    },
    "progressive": {"a.frag": "uniform int n; // = _sample\n" + SHADER},
}


@pytest.fixture(autouse=True)
def restless():
    """The hand rests only when a test says so."""
    _engine.setLiveNumbersRest(1e9)
    yield
    _engine.setLiveNumbersRest(0.5)


def given(files, number):
    return {path: text.replace("NUMBER", number) for path, text in files.items()}


def first(files, number):
    return dict([next(iter(given(files, number).items()))])


def red(show):
    return int(show.pixels()[0, 0, 0])


def settle(show):
    """Take frames until the plain text's build has taken over. Returns each frame's red."""
    _engine.setLiveNumbersRest(0)
    seen = set()

    def settled():
        uses = _engine.liveUseCount()
        show.frame()
        seen.add(red(show))
        return _engine.liveUseCount() == uses

    until(settled)
    _engine.setLiveNumbersRest(1e9)
    return seen


@pytest.mark.parametrize("kind", SHEETS)
def test_a_number_shows_in_its_own_frame_with_no_build(staged, kind):
    files = SHEETS[kind]
    show = staged(given(files, "0.0"))
    show.save(first(files, "0.4"))
    assert red(show) == 51
    builds = _engine.buildCount()
    for number, wanted in [("0.2", 102), ("-0.2", 204), ("-4e-1", 255), (".40000", 51)]:
        show.save(first(files, number), wait=False, swap=True)
        assert red(show) == wanted
    assert _engine.buildCount() == builds
    assert settle(show) == {51}
    builds = _engine.buildCount()
    show.save(first(files, "0.2"), wait=False, swap=True)
    assert (red(show), _engine.buildCount()) == (102, builds)
    assert not show.stage.texts.pending
    assert show.output("error") + show.output("warning") == []


STORE = """typedef struct { double a, b, c, d; } Result;
kernel void store(global Result* x, float gain  // = 2.0 [0, 4]
) { *x = (Result){NUMBER + 0, NUMBERf, sizeof(NUMBER), gain}; }
"""
LAUNCH = """print("ran")
k = makeKernelFromElement(cl, _self, options={!r})
m = cl.makeMemory(32)
def _r():
    global values
    k.run(1, x=m)
    values = m.read("float64").tolist()
"""


@pytest.mark.parametrize("options", ["", "-cl-single-precision-constant"])
def test_a_kernels_live_numbers_keep_their_types_and_are_no_arguments(staged, options):
    files = {"a.cl": STORE, "a.py": LAUNCH.format(options)}
    show = staged(given(files, "1.5"))
    parameters = list(show.parameters)
    show.save(first(files, "2.5"))
    kernel, builds = show.names["k"], _engine.buildCount()
    earlier = kernel.buildId
    show.save({"a.cl": STORE.replace("NUMBER", "0.1").replace("2.0", "3.0")})
    single = float(np.float32(0.1))
    wanted = [single, single, 4, 3] if options else [0.1, single, 8, 3]
    assert (show.names["values"], _engine.buildCount()) == (wanted, builds)
    assert (list(kernel.arguments), list(show.parameters)) == (["x", "gain"], parameters)
    live = kernel.buildId
    show.names["m"].write(np.zeros(4))
    settle(show)
    assert (show.names["values"], show.output()) == (wanted, ["ran"])
    assert earlier != live == kernel.buildId


def test_the_plain_build_takes_over_a_shaders_uniforms_and_pictures(staged):
    """It has fewer of both, so the rest lie elsewhere."""
    text = """uniform float a, b; uniform sampler2D s, t;
    void main() { _output = vec4(NUMBER * (a + texture(s, uv).r) + b * texture(t, uv).r, 0, 0, 1); }
    """
    python = "shader = makeShaderFromElement(_self)\ncanvas << shader << fullscreenQuad()\n"
    python += "shader.a, shader.b, shader.s, shader.t = 0.1, 0.5, solid(0.1), solid(0.8)\n"
    files = {"a.frag": text, "a.py": python + "_r = lambda: None"}
    show = staged(given(files, "2.0"))
    show.save(first(files, "1.0"))
    show.save(first(files, "0.0"))
    assert settle(show) == {102}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.frag", "uniform float k = NUMBER;\n" + RED.replace("RED", "k")),
        (
            "a.frag",
            "float v[int(NUMBER * 10.1)];\n" + RED.replace("RED", "v.length() / 10."),
        ),
        ("a.cl", "constant float c = NUMBERf;\n" + KERNEL.format("c")),
    ],
    ids=["default", "size", "constant"],
)
def test_a_number_that_must_be_constant_builds(staged, path, text):
    show = staged(given({path: text}, "0.2"))
    for number, wanted in [("0.4", 102), ("0.8", 204)]:
        show.save(given({path: text}, number))
        assert (red(show), show.state("a")) == (wanted, "running")
    assert show.output("error") + show.output("warning") == []
    for number in ("0.2", "0.4"):
        show.save(given({path: text + "\n\noops"}, number))
        assert (red(show), show.error("a")[:2]) == (204, (path, 4))


@pytest.mark.parametrize(
    "text",
    [
        RED.replace("RED", "pow(floor(uv.x) - 1., POWER) * NUMBER"),
        "#define P POWER\n" + RED.replace("RED", "pow(vec2(floor(uv.x) - 1.), vec2(P)).x * NUMBER"),
        "const float p = POWER;\n" + RED.replace("RED", "pow(floor(uv.x) - 1., p) * NUMBER"),
    ],
    ids=["written", "macro", "const"],
)
def test_a_negative_number_has_the_square_that_a_fresh_start_gives_it(staged, text):
    """GLSL leaves it undefined, but a driver multiplies when it can see the exponent."""
    square = {"a.frag": text.replace("POWER", "2.0")}
    show = staged(given({"a.frag": text.replace("POWER", "2.5")}, "0.2"))
    show.save(given({"a.frag": text.replace("POWER", "2.6")}, "0.2"))
    show.save(given(square, "0.2"))
    seen = [red(show)]
    show.save(given(square, "0.4"))
    show.save(given(square, "0.6"), wait=False, swap=True)
    seen.append(red(show))
    assert seen == [red(staged(given(square, number))) for number in ("0.2", "0.6")]


def test_only_proved_numbers_of_kernels_and_shaders_pass_the_cue():
    def passes(path, text, *values):
        texts = [{path: text.format(*it)} for it in values]
        drags = Drags()
        drags.prove(*texts[:2])
        return drags.continues(*texts[1:])

    assert passes("a.cl", "a - {}f * {}f", (0.5, 1.5), (0.6, 1.5), (-10.25, 1.5))
    assert not passes("a.cl", "a - {}f * {}f", (0.5, 1.5), (0.6, 1.5), (0.7, 2.5))
    assert not passes("a.cl", "a - {} {}", (0.5, "b"), (0.6, "b"), (0.7, "c"))
    assert not passes("a.cl", "a[{}]", [1], [2], [3])
    assert not passes("a.cl", "for (; t < 1; t += {})", [0.2], [0.1], [0.0])
    assert passes("a.py", "é = '''\n{}'''\nx = 1.5", [0.2], [0.1], [0.0])
    assert not passes("a.py", "é = '''\n1.5'''\nx = 1 / {}", [0.2], [0.1], [0.0])


#: Notes the red of each frame, as the next begins.
WITNESS = """seen = {}
def _r():
    seen[_frame - 1] = int(canvas.read()[0, 0, 0])
"""


def test_with_the_cue_a_number_shows_within_two_frames_and_replays(tmp_path):
    log, files = tmp_path / "show.log", {"a.frag": SHADER}
    sheet = given(files, "0.0") | {"b.py": WITNESS, "sheet.toml": "[edits]\ncue = true"}
    with Playing(tmp_path / "sheet", sheet, "--record", log, "--size", "8x8") as show:
        show.save("a.frag", SHADER.replace("NUMBER", "0.4"))
        show.until(lambda: show.pixels()[0, 0, 0] == 51)
        frames = {}
        for number, wanted in [("0.2", 102), ("-0.2", 204)]:
            show.request("try", files=given(files, number))
            frames[wanted] = show.value("_frame")  # no earlier than the one that took the edit
            show.frames(3)
        seen = show.value("seen")
        assert {wanted: seen[frame + 1] for wanted, frame in frames.items()} == {102: 102, 204: 204}
        # What the cue goes on to prove must not bring an older value back.
        show.request("take")
        show.frames(2)
    replayed = read_sequence(render(tmp_path, {}, "f%05d.png", "--replay", log, "--size", "1x1"))
    del seen[-1]
    assert {frame: replayed[frame, 0, 0, 0] for frame in seen} == seen
    assert [red for red, _ in itertools.groupby(replayed[:, 0, 0, 0])] == [153, 51, 102, 204]
