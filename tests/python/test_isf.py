import numpy as np
import pytest

from effect_files import IMAGE, isf, load, picture, refusal
from support import assert_same_picture, write_png


def color_of(effect, **inputs):
    return effect(size=(1, 1), **inputs).read()[0, 0].tolist()


@pytest.mark.parametrize("before", ["/* A licence\n * {by} me */\n", "// see shaders/*/\n"])
def test_other_comments_can_come_before_the_header(tmp_path, before):
    gain = {"NAME": "gain", "TYPE": "float", "DEFAULT": 3}
    text = before + isf("void main() { gl_FragColor = vec4(gain); }", gain)
    assert color_of(load(tmp_path, "a.fs", text)) == [3] * 4


def test_every_type_of_input_has_its_default_and_can_be_set(tmp_path):
    text = isf(
        """void main() {
          gl_FragColor = tint + vec4(place, amount + float(mode) + float(steps), on) + float(bang);
        }""",
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 0, 1]},
        {"NAME": "place", "TYPE": "point2D", "DEFAULT": [3, 4]},
        {"NAME": "amount", "TYPE": "float", "MIN": 0.5, "MAX": 2},
        {"NAME": "mode", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["a", "b"], "DEFAULT": 1},
        {"NAME": "steps", "TYPE": "long", "VALUES": [10, 20], "LABELS": ["few", "many"]},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0},
        {"NAME": "bang", "TYPE": "event"},
    )
    effect = load(tmp_path, "a.fs", text)
    assert effect.inputs == {
        "tint": (0, 0, 0, 1),
        "place": (3, 4),
        "amount": 0.5,
        "mode": "b",
        "steps": 10,
        "on": True,
        "bang": False,
    }
    assert color_of(effect) == [3, 4, 11.5, 2]
    assert color_of(effect, tint=(1, 2, 3), mode="a", steps="many", on=False) == [4, 6, 23.5, 1]
    assert color_of(effect, mode=0, steps=20, bang=True) == [4, 5, 21.5, 3]
    assert "few, many" in refusal(effect, steps="some")[2]


def test_the_image_functions_agree_with_numpy(tmp_path):
    text = isf(
        """void main() {
          gl_FragColor = vec4(IMG_THIS_PIXEL(inputImage).r + IMG_THIS_NORM_PIXEL(inputImage).g,
                              IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(1.0, 0.0)).g,
                              IMG_NORM_PIXEL(inputImage, vv_FragNormCoord + vec2(0.0, 0.1)).b,
                              IMG_SIZE(inputImage).x + _inputImage_imgRect.w * RENDERSIZE.y);
        }""",
        IMAGE,
    )
    image = picture(7, 5)
    right, up = image[:, [*range(1, 7), 6]], image[[1, 2, 3, 4, 4]]
    want = [image[..., 0] + image[..., 1], right[..., 1], (image + up)[..., 2] / 2]
    got = load(tmp_path, "a.fs", text)(image).read()
    assert_same_picture(got, np.dstack([*want, np.full((5, 7), 32)]), 0.005)


def test_passes_have_their_own_sizes_and_precision(tmp_path):
    text = isf(
        """void main() {
          if (PASSINDEX < 2) gl_FragColor = vec4(RENDERSIZE, -2.5, 0.25);
          else gl_FragColor = vec4(IMG_THIS_PIXEL(small).xy, IMG_THIS_PIXEL(plain).zw);
        }""",
        {"NAME": "part", "TYPE": "float", "DEFAULT": 0.25},
        PASSES=[
            {"TARGET": "small", "FLOAT": True, "WIDTH": "floor($WIDTH * $part)", "HEIGHT": 3},
            {"TARGET": "plain"},
            {},
        ],
    )
    effect = load(tmp_path, "a.fs", text)
    assert effect(size=(22, 4)).read()[0, 0] == pytest.approx([5, 3, 0, 0.25], abs=1e-4)
    assert effect(size=(22, 4), part=0).read()[0, 0, 0] == pytest.approx(1)
    assert effect(size=(22, 4), PASSINDEX=0).read()[0, 0] == pytest.approx([22, 4, -2.5, 0.25])
    assert "comes to" in refusal(effect, size=(22, 4), part=1e9)[2]


@pytest.mark.parametrize(
    "header",
    [
        {"PASSES": [{"TARGET": "sum", "PERSISTENT": True, "FLOAT": True}]},
        {"PASSES": [{"TARGET": "sum"}], "PERSISTENT_BUFFERS": {"sum": {"FLOAT": True}}},
    ],
)
def test_a_persistent_buffer_lasts_through_a_resize_until_reset(tmp_path, header):
    body = "void main() { gl_FragColor = IMG_THIS_PIXEL(sum) + vec4(1, FRAMEINDEX, TIMEDELTA, 0); }"
    effect = load(tmp_path, "a.fs", isf(body, **header))
    for time in (5, 5.5):
        effect(size=(2, 2), time=time)
    assert effect(size=(4, 3), time=7).read()[2, 3].tolist() == [3, 3, 2, 0]
    effect.reset()
    assert color_of(effect) == [1, 0, 0, 0]


def test_the_date_follows_the_time(tmp_path):
    effect = load(tmp_path, "a.fs", isf("void main() { gl_FragColor = DATE + TIME * 0.0; }"))
    assert color_of(effect, time=86400 * 31 + 9) == [2025, 2, 1, 9]
    assert color_of(effect, DATE=(1999, 12, 31, 5)) == [1999, 12, 31, 5]


def test_an_imported_image_stands_upright_and_a_vertex_shader_is_found(tmp_path):
    write_png(tmp_path / "two.png", np.array([[[255, 0, 0, 255]], [[0, 0, 255, 255]]], np.uint8))
    (tmp_path / "a.vs").write_text(
        "varying vec2 at;\nvoid main() { vv_vertShaderInit(); at = isf_FragNormCoord; }"
    )
    body = "varying vec2 at;\nvoid main() { gl_FragColor = IMG_NORM_PIXEL(two, at); }"
    effect = load(tmp_path, "a.fs", isf(body, IMPORTED={"two": {"PATH": "two.png"}}))
    assert effect(size=(1, 2)).read().tolist() == [[[0, 0, 1, 1]], [[1, 0, 0, 1]]]


def test_names_and_habits_of_older_glsl(tmp_path):
    body = """#version 120
    struct Pair { float a, b; };
    uniform float TIME;
    float round(float x) { return 7.0; }
    void main() {
      vec4 sample, texture = vec4(2.0);
      for (float i; i < 3.0; i++) sample += input;
      if (input > 0.0) gl_FragColor = sample + texture + round(0.0);
    }"""
    effect = load(tmp_path, "a.fs", isf(body, {"NAME": "input", "TYPE": "float", "DEFAULT": "1"}))
    assert color_of(effect) == [12] * 4
    assert color_of(effect, input=0) == [0] * 4


def test_liberties_that_other_hosts_allow(tmp_path):
    text = """/*{"DESCRIPTION": "a,]", "INPUTS": [{"NAME": "smooth", "TYPE": "image",},],}*/
    in vec2 isf_FragNormCoord;
    float two() { uint n = 2; return n > 1 ? 2 : 0; }
    void main() { gl_FragColor = IMG_NORM_PIXEL(smooth, isf_FragNormCoord, -100.0) * two(); }"""
    assert_same_picture(load(tmp_path, "a.fs", text)(picture()).read(), picture() * 2)


def test_sound_is_silent_unless_given(tmp_path):
    body = "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(wave).r, 0, IMG_SIZE(bands).x, 1); }"
    text = isf(
        body, {"NAME": "wave", "TYPE": "audio"}, {"NAME": "bands", "TYPE": "audioFFT", "MAX": 16}
    )
    effect = load(tmp_path, "a.fs", text)
    assert color_of(effect, wave=np.full((1, 8), 0.75)) == [0.75, 0, 16, 1]


MAIN = "*/\nvoid main() { gl_FragColor = vec4(1); }"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('/*{\n"INPUTS": [\n{"NAME": "a"\n"TYPE": "float"}]}' + MAIN, 4, "not valid JSON"),
        ('/*{"INPUTS": [{"NAME": "a",\n"TYPE": "mesh"}]}' + MAIN, 2, '"mesh"'),
        ('/*{"INPUTS": [\n\n{"TYPE": "float"}]}' + MAIN, 3, '"NAME" is missing'),
        ('/*{"INPUTS": [{"TYPE": "float",\n"NAME": "a; b"}]}' + MAIN, 2, "cannot be the name"),
        ('/*{"INPUTS": [{"TYPE": "color", "NAME": "a",\n"DEFAULT": 1}]}' + MAIN, 2, "4 numbers"),
        ('/*{\n"INPUTS": 3}' + MAIN, 2, "should be a list"),
        ('/*{"PASSES": [{"TARGET": "a",\n"WIDTH": "$WIDE / 2"}]}' + MAIN, 2, "$WIDE"),
        ('/*{"PASSES": [{"TARGET": "a",\n\n"WIDTH": "2 +"}]}' + MAIN, 3, "cannot read the size"),
        ('/*{"IMPORTED": {"a":\n{"PATH": "gone.png"}}}' + MAIN, 2, "gone.png"),
        ("\ufeff/*{\r\n}*/\r\nvoid main() {\r\n  gl_FragColor = nothing;\r\n}", 4, "nothing"),
        ("void main() {}", 1, "JSON in a comment"),
    ],
)
def test_a_fault_names_its_file_line_and_cause(tmp_path, text, line, cause):
    found = refusal(load, tmp_path, "a.fs", text)
    assert found[:2] == ("a.fs", line)
    assert cause in found[2]


def test_a_fault_in_the_vertex_shader_names_that_file(tmp_path):
    (tmp_path / "a.vs").write_text("void main() {\n  isf_vertShaderInit(1);\n}")
    assert refusal(load, tmp_path, "a.fs", "/*{}" + MAIN)[:2] == ("a.vs", 2)


def test_its_own_overloads_add_to_the_built_in_ones(tmp_path):
    code = """float min(vec3 v) { return min(v.x, min(v.y, v.z)); }
float mod(float a, int b) { return mod(a, float(b)) + 10.; }
void main() { gl_FragColor = vec4(min(vec3(3, 1, 2)), mod(5., 3), mod(vec2(5, 7), 3.)); }"""
    assert load(tmp_path, "a.fs", isf(code))(size=(1, 1)).read().tolist() == [[[1, 12, 2, 1]]]


def test_point3d_and_cube_inputs_and_an_import_with_no_path(tmp_path):
    text = isf(
        "void main() { gl_FragColor = textureCube(sky, ray) + IMG_THIS_PIXEL(more); }",
        {"NAME": "ray", "TYPE": "point3D", "DEFAULT": [0, -1, 0]},
        {"NAME": "sky", "TYPE": "cube"},
        IMPORTED=[{"NAME": "more"}],
    )
    effect = load(tmp_path, "a.fs", text)
    faces = np.arange(6, dtype=np.float32).repeat(16).reshape(12, 2, 4)
    got = effect(faces, np.full((1, 1, 4), 10, np.float32), size=(1, 1)).read()
    assert (effect.ports, got.tolist()) == (["sky", "more"], [[[13] * 4]])
