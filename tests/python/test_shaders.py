"""Legacy and modern GLSL, uniforms and textures."""

import numpy as np
import pytest

from afield import (
    ArgumentError,
    BuildError,
    Vector3,
    _engine,
    fullscreenQuad,
    getOffscreenCanvas,
    makeFeedback,
    makeFrameBuffer,
    makeShader,
    makeTexture,
    pointContainer,
)
from drawing import drawn, square
from support import assert_same_picture


def result(shader, size=(1, 1), **uniforms):
    target = makeTexture(size, "rgba32f")
    shader.run(target, **uniforms)
    return target.read()


@pytest.fixture
def said():
    _engine.collectMessages(True)
    _engine.takeMessages()
    yield lambda: [(level, fault[2]) for level, _, fault, _ in _engine.takeMessages()]
    _engine.collectMessages(False)


@pytest.fixture(params=[False, True], ids=["draw", "compute"])
def either_route(request):
    before = _engine.setPrefersCompute(request.param)
    yield
    _engine.setPrefersCompute(before)


@pytest.mark.parametrize(
    ("vertex", "fragment"),
    [
        (
            "attribute vec4 s_Color; varying vec4 c;"
            "void main() { c = s_Color; gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }",
            "varying vec4 c; void main() { vec4 sample = c; gl_FragColor = sample; }",
        ),
        (
            "#version 120\nvoid main() { gl_FrontColor = gl_Color; gl_Position = ftransform(); }",
            "#version 110\n#extension GL_ARB_draw_buffers : enable\n"
            "void main() { gl_FragData[0] = gl_Color; }",
        ),
        (
            "#version 330 core\nin vec3 position; in vec4 color; out vec4 c;"
            "uniform mat4 _projMatrix, _viewMatrix;"
            "void main() { c = color; gl_Position = _projMatrix*_viewMatrix*vec4(position, 1); }",
            "#version 410\nin vec4 c; layout(location = 0) out vec4 _output;"
            "void main() { _output = c; }",
        ),
        (
            "#version 450\nout vec4 c;"
            "void main() { c = color; gl_Position = _projMatrix*_viewMatrix*vec4(position, 1); }",
            "in vec4 c; void main() { vec4 color = c; _output = color; }",
        ),
        (
            "attribute vec4 attribute3; varying vec4 c;"
            "void main() { c = attribute3; gl_Position = ftransform(); return; }",
            "#version 300 es\nprecision highp float; in vec4 c; out highp vec4 o;"
            "void main() { o = c; }",
        ),
        (
            None,
            "// a comment\nvarying vec4 vertexColor; void main() { gl_FragColor = vertexColor; }",
        ),
    ],
)
def test_every_dialect_draws_the_same(vertex, fragment):
    canvas = getOffscreenCanvas(16, 16)
    canvas.clear = (1, 1, 1)
    mesh = canvas << makeShader(vertex, fragment) << square(2)
    mesh.aux(3, 4).put([(1, 0.5, 0, 0.5)] * 4)
    mesh.blend = "multiply"
    want = np.full((16, 16, 4), 255)
    want[4:12, 4:12] = (255, 191, 128, 255)
    assert_same_picture(drawn(canvas), want, 1)


def test_a_geometry_shader_makes_a_square_of_a_point():
    geometry = """#version 330
        layout(points) in; layout(triangle_strip, max_vertices = 4) out;
        uniform float reach;
        void main() {
            for (int i = 0; i < 4; ++i) {
                gl_Position = vec4(reach * vec2(2 * (i & 1) - 1, (i & 2) - 1), 0, 1);
                EmitVertex();
            }
        }"""
    canvas = getOffscreenCanvas(8, 8)
    (canvas << makeShader(geometry=geometry) << pointContainer(1)).reach = 0.5
    assert np.count_nonzero(drawn(canvas)[..., 3]) == 16


def test_an_error_names_the_users_file_and_line(tmp_path):
    (tmp_path / "inner.glsl").write_bytes(
        b"\xef\xbb\xbf" + b"\r\n" * 19 + b"float f() { return q; }"
    )
    (tmp_path / "a.frag").write_text('#version 330\n#include "inner.glsl"\nvoid main() {}')
    (tmp_path / "b.vert").write_text("\n" * 11 + "void main() { gl_Position = ; }")
    (tmp_path / "c.frag").write_text("float f() { return 1.0; }")
    for stage, name, where in (
        ("fragment", "a.frag", "inner.glsl:20"),
        ("vertex", "b.vert", "b.vert:12"),
        ("fragment", "c.frag", "c.frag:1: the shader has no main"),
    ):
        with pytest.raises(BuildError, match=where):
            makeShader(**{stage: tmp_path / name})


def test_a_missing_brace_is_an_early_end_of_the_users_text(tmp_path):
    (tmp_path / "a.frag").write_text(
        "void main() {\n  if (uv.x > 0.5) {\n    _output = vec4(1);\n}\n"
    )
    with pytest.raises(BuildError, match=r"end of file|\$end|EOF") as error:
        makeShader(fragment=tmp_path / "a.frag")
    assert (error.value.file, error.value.line) == ((tmp_path / "a.frag").as_posix(), 4)
    either = "#if 1\nvoid main() {\n#else\nvoid main() {\n#endif\n_output = vec4(1); }"
    assert np.all(np.asarray(result(makeShader(fragment=either))) == 1)


def test_values_are_converted_by_the_uniforms_type():
    shader = makeShader(
        fragment="""
        struct Light { vec3 at; }; uniform Light light;
        uniform int i; uniform uint u; uniform bool b; uniform float f = 7.0, blend;
        uniform mat2 m; uniform vec2 list[3];
        void main() { _output = vec4(i + float(u) + float(b), f + blend, (m * vec2(0, 1)).x,
                                     list[1].y + list[2].x + light.at.z); }"""
    )
    shader["light.at"] = Vector3(0, 0, 100)
    shader.blend = 0.5
    got = result(shader, i=-3.0, u=np.uint8(10), b=True, m=[[1, 2], [3, 4]], list=np.ones((3, 2)))
    assert got[0, 0].tolist() == [8, 7.5, 2, 102]
    assert result(shader, f=1, m=[1, 2, 3, 4], list=[(0, 0), (0, 5)])[0, 0, 1:].tolist() == [
        1.5,
        3,
        105,
    ]
    assert (shader.f, shader.m) == (1, (1, 2, 3, 4))
    assert result(shader, f=None)[0, 0, 1] == 7.5
    for name, value, complaint in (
        ("i", 2.5, "int i takes one whole number, not 2.5"),
        ("u", -1, "uint u takes one whole, unsigned number, not -1"),
        ("f", (1, 2), "float f takes one number, not 2 numbers"),
        ("f", makeTexture(1), "not a picture"),
        ("m", "big", 'takes numbers, not "big"'),
        ("list", (1, 2, 3), "2 numbers for each element"),
    ):
        with pytest.raises(ArgumentError, match=complaint):
            setattr(shader, name, value)


def test_two_shaders_of_one_text_keep_their_own_values_and_a_mesh_overrides_for_itself():
    text = "uniform float a, b; void main() { _output = vec4(a, b, 0, 1); }"
    one, two = makeShader(fragment=text), makeShader(fragment=text)
    assert result(one, a=1)[0, 0, :2].tolist() == [1, 0]
    assert result(two, b=2)[0, 0, :2].tolist() == [0, 2]
    target = makeFrameBuffer(1, 1, useFloat=1)
    (target << one).a = 10
    (one << fullscreenQuad()).a = 100
    (one << fullscreenQuad()).blend = "add"
    target.draw()
    assert target.texture.read()[0, 0, 0] == 110


def test_an_unused_uniform_keeps_its_value_and_an_undeclared_one_warns_once(tmp_path, said):
    file = tmp_path / "a.frag"

    def save(value):
        file.write_text(f"uniform float level;\nvoid main() {{ _output = vec4({value}); }}")
        _engine.filesChanged([file.as_posix()])
        return [outcome[3] for outcome in _engine.swapRebuilds([file.as_posix()])]

    save("0.0")
    shader = makeShader(fragment=file)
    shader.level = 3
    assert not said()
    shader.levle = shader.levle = 1
    assert said() == [("warning", "the shader declares no uniform named levle: it has level")]
    assert save("level") == [None]
    assert result(shader)[0, 0, 0] == 3
    assert save("level +")[0][:2] == (file.as_posix(), 2)
    assert result(shader)[0, 0, 0] == 3


def test_a_mesh_that_cannot_be_drawn_is_reported_and_the_rest_go_on(said):
    canvas = getOffscreenCanvas(2, 2)
    bad = fullscreenQuad()
    bad.level = (1, 2)
    shader = canvas << makeShader(
        fragment="uniform float level = 1; void main() { _output = vec4(level); }"
    )
    shader << bad
    shader << fullscreenQuad()
    assert drawn(canvas).all()
    assert said() == [("error", "the uniform float level takes one number, not 2 numbers")]


def test_samplers_take_textures_by_name_or_by_unit_as_either_kind():
    first, second = (makeTexture(None, "r32f", data=[[0, v]]) for v in (2, 3))
    second.unit = 4
    shader = makeShader(
        fragment="""uniform sampler2D unset, numbered, named; uniform sampler2DRect rect;
        void main() {
            vec2 at = vec2(0.75, 0.5);
            gl_FragColor = vec4(texture2D(unset, at).r, texture2D(numbered, at).r,
                                texture2D(named, at).r, texture2DRect(rect, vec2(1.5, 0.5)).r);
        }"""
    )
    shader << first
    shader << second
    assert result(shader, numbered=4, named=second)[0, 0].tolist() == [2, 3, 3, 2]
    first.write([[5]], x=1)
    assert result(shader)[0, 0].tolist() == [5, 3, 3, 5]


@pytest.mark.parametrize(
    ("format", "dtype"),
    [("rgba8", "uint8"), ("rgba16", "uint16"), ("rg16f", "float16"), ("r32f", "float32")],
)
def test_numbers_pass_through_a_texture_unchanged(format, dtype):
    channels = len(format.rstrip("f").rstrip("0123456789"))
    data = (np.random.default_rng(0).random((3, 5, channels)) * 255).astype(dtype)
    got = makeTexture(format=format, data=np.asfortranarray(data)).read()
    assert got.dtype == data.dtype
    assert (got == data).all()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: makeShader(fragment="a.frag"), r'give pathlib.Path\("a.frag"\)'),
        (lambda: pointContainer(2.5), "a whole number of vertices, not 2.5"),
        (lambda: makeTexture((0, 4)), "two whole numbers above 0"),
        (lambda: makeTexture((4.5, 4)), "two whole numbers"),
        (lambda: makeTexture((10**6, 4)), "1000000x4 is not possible: a side is from 1 to"),
        (lambda: getOffscreenCanvas(10**6, 4), "a side is from 1 to"),
        (lambda: makeTexture(4, "rgb"), 'a format is "rgba8", '),
        (
            lambda: makeTexture((4, 2), data=np.zeros((4, 2, 4))),
            r"shape \(2, 4, 4\), not .*\(4, 2, 4\)",
        ),
        (lambda: makeTexture(None, "rgba8", data=[[[255, 0, 0, 255]]]), "uint8, uint16, or floats"),
        (lambda: makeTexture(4).write(np.zeros((2, 2)), 3, 3), r"2x2 pixels at \(3, 3\)"),
        (lambda: getOffscreenCanvas(4, 4).show(np.zeros(5)), "show takes a picture"),
        (lambda: getOffscreenCanvas(4, 4).show(makeTexture(), "fill"), 'a fit is "contain"'),
    ],
)
def test_bad_arguments_are_refused(make, complaint):
    with pytest.raises(ArgumentError, match=complaint):
        make()


def test_show_passes_a_ramp_through_upright_and_opaque(either_route):
    canvas = getOffscreenCanvas(256, 3)
    ramp = np.zeros((3, 256, 4), np.uint8)
    ramp[..., 0], ramp[..., 1] = np.arange(256), np.arange(3)[:, None]
    canvas.show(makeTexture(None, "rgba8", data=ramp))
    ramp[..., 3] = 255
    assert (drawn(canvas) == ramp[::-1]).all()
    assert_same_picture(canvas.read("float32"), ramp[::-1] / 255, 1e-6)


@pytest.mark.parametrize(
    ("fit", "rows"),
    [
        ("contain", ["..3344..", "..3344..", "..1122..", "..1122.."]),
        ("cover", ["33334444", "33334444", "11112222", "11112222"]),
        ("stretch", ["33334444", "33334444", "11112222", "11112222"]),
    ],
)
def test_fits(fit, rows, either_route):
    canvas = getOffscreenCanvas(8, 4)
    canvas.clear = (9 / 255, 0, 0)
    data = np.array([[1, 2], [3, 4]], np.uint8).repeat(4, 0).repeat(4, 1)
    data[[0, -1]] = 7 if fit == "cover" else data[[0, -1]]
    canvas.show(makeTexture(None, "r8", "nearest", data=data), fit)
    got = ["".join(map(str, row)).replace("9", ".") for row in drawn(canvas)[..., 0]]
    assert got == rows


def test_showing_in_every_frame_replaces_the_last_frames():
    canvas = getOffscreenCanvas(1, 1)
    textures = [makeTexture(None, "r8", data=np.array([[n]], np.uint8)) for n in (1, 2, 4)]
    for chosen in ([0, 1, 2], [1, 2], [0], [2, 1]):
        for index in chosen:
            canvas.show(textures[index], blend="add")
        assert drawn(canvas)[0, 0, 0] == sum(2**index for index in chosen)
    canvas | textures[1]
    assert drawn(canvas)[0, 0, 0] == 4


def test_feedback_swaps_resets_and_follows_the_canvas():
    canvas = getOffscreenCanvas(4, 2)
    pair = makeFeedback("count", init=(0.25, 0, 0, 0))
    step = makeShader(
        fragment="uniform sampler2D last; void main() { _output = texture(last, uv) + 0.25; }"
    )
    step.last = pair
    canvas.show(pair)
    for want in (128, 191):
        step.run(pair.next)
        pair.swap()
        assert_same_picture(drawn(canvas)[0, 0, :1], [want], 1)
    assert makeFeedback("count", init=0.25) is pair
    canvas._setSize(6, 6)
    assert pair.previous.read()[..., 0].tolist() == [[0.75] * 6] * 6
    pair.reset()
    assert pair.previous.read()[0, 0].tolist() == [0.25] * 4


def test_a_frame_buffer_draws_before_its_canvas_and_may_read_itself():
    canvas = getOffscreenCanvas(2, 2)
    target = canvas << makeFrameBuffer(2, 2, useFloat=1, genMipmaps=1)
    target.clear = None
    shader = makeShader(
        fragment="""uniform sampler2D me;
        void main() { _output = vec4(texture(me, 1 - uv).rgb + 0.2, 1); }"""
    )
    shader.me = target
    target << shader << fullscreenQuad()
    canvas.show(target)
    assert [drawn(canvas)[0, 0, 0] for _ in range(3)] == [51, 102, 153]
