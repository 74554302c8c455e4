"""The probe's numbers, against NumPy, and that nothing on air notices it."""

import time

import numpy as np
import pytest

from afield import _engine
from afield.editor.text import place_at
from afield.errors import Error
from afield.protocol.requests import ProbeQuery
from afield.stage.probing import Prober

Y, X = np.mgrid[:24, :32]
U, V = (X + 0.5) / 32, (Y + 0.5) / 24


def prober(sheet):
    """Gives a function of a file and some of its text, in which «» mark the selection."""
    stage = sheet.stage
    own = Prober(stage.boxes, stage.texts, stage.names.visible(), stage.vocabulary)

    def probe(path, marked, **options):
        text = stage.texts.good[path]
        at = text.index(marked.replace("«", "").replace("»", ""))
        ends = (place_at(text, at + marked.index("«")), place_at(text, at + marked.index("»") - 1))
        start, end = ((line + 1, column) for line, column in ends)
        query = ProbeQuery(path, text, start, end, str(sheet.root / "_cells"), **options)
        while (reply := own.answer(query)).building:
            time.sleep(0.005)
        cells = np.load(query.file)
        return reply, cells[..., : reply.width].squeeze(), cells[..., 4]

    return probe


SHADER = """#version 330
uniform float gain;  // = 2 [0, 4]
struct Hit { float d; };
void twist(inout vec2 q) { q = q.yx; }
float ring(vec2 p, float r) { return length(p) - r; }
void main() {
    /* é */ vec2 p = uv * gain - 1.0;
    const float k = 0.25 + 0.5, twice = 2.0 * k;
    uint hash = uint(gl_FragCoord.x) * 2654435761u;
    ivec2 cell = ivec2(gl_FragCoord.xy) * -100003;
    float sum = 0.0;
    for (int i = 0; i < int(gl_FragCoord.x) % 4; i++) sum += ring(p, float(i));
    if (p.x > 0.0 && p.y < twice) sum -= p.x + p.y * k;
    vec2 q = p;
    twist(q);
    q.x *= 3.0;
    mat2 m = mat2(sum);
    if (p.y > 0.5) discard;
    _output = vec4(sqrt(q.x), sum, float(hash + uint(cell.x)) * m[0].x, 1);
}
"""


def test_a_shaders_expressions_have_the_numbers_that_numpy_gives(staged):
    sheet = staged({"a.frag": SHADER})
    probe, before = prober(sheet), sheet.pixels()
    p = np.dstack([U, V]) * 2 - 1
    loops = X % 4
    inside = p[..., 0] > 0
    for marked, kind, want, visits in [
        ("«uv * gain» - 1.0", "vec2", p + 1, 1),
        ("vec2 «»p = uv", "vec2", p, 1),
        ("«0.25 + 0.5»", "float", 0.75 + 0 * U, 1),
        ("«uint hash = uint(gl_FragCoord.x) * 2654435761u;»", "uint", X * 2654435761 % 2**32, 1),
        ("ivec2 «cell»", "ivec2", np.dstack([X, Y]) * -100003, 1),
        ("if «(p.x > 0.0 && p.y < twice)»", "bool", inside, 1),
        ("return «len»gth(p)", "float", np.hypot(*p.T).T, loops),
        ("float «r»)", "float", loops - 1, loops),
        ("p.x + p.«y * k»", "float", p[..., 1] * 0.75, inside),
        ("twist(«q»);", "vec2", p[..., ::-1], 1),
        ("«q».x *= 3.0", "vec2", p[..., ::-1] * (3, 1), 1),
        ("«sqrt»(q.x)", "float", None, p[..., 1] <= 0.5),
    ]:
        reply, got, counted = probe("a.frag", marked)
        assert (reply.kind, reply.size) == (kind, (32, 24)), marked
        assert (counted == visits).all(), marked
        if want is not None:
            assert np.allclose(got[counted > 0], want[counted > 0], rtol=0, atol=1e-5), marked
    assert (np.isnan(got) == (p[..., 1] < 0)).all()

    _, got, counted = probe("a.frag", "float «r»)", visit=2)
    assert (got[counted >= 2] == 1).all()
    reply, got, _ = probe("a.frag", "ivec2 «cell»", room=(11, 11))
    assert (reply.stride, (got == np.dstack([X, Y])[::3, ::3] * -100003).all()) == (3, True)
    reply, got, _ = probe("a.frag", "ivec2 «cell»", room=(4, 2), centre=(31, 10))
    assert (reply.corner, got[0, 0].tolist()) == ((28, 9), [28 * -100003, 9 * -100003])

    for marked, complaint in [
        ("«p.x + p.y» * k", r"never computed here, since the \* after"),
        ("uv * «gain - 1.0»", r"since the \* before"),
        ("«ring(p», float", "bracket without its partner"),
        ("ring(«p, float(i)»)", "not one whole expression"),
        ("«uv *» gain", "not one whole expression"),
        ("uniform float «gain»", "select an expression inside one"),
        ("«#version» 330", "outside comments"),
        ("/* «é» */", "outside comments"),
        ("mat2 «m» =", "m is none of what the probe shows"),
    ]:
        with pytest.raises(Error, match=complaint):
            probe("a.frag", marked)
    sheet.frame()
    assert np.array_equal(sheet.pixels(), before)
    assert not sheet.output("error") and sheet.state("a") == "running"


MESH = '''
shader = canvas << makeShader(fragment="""#version 120
    varying vec2 uv; uniform float lift;
    void main() { gl_FragColor = vec4(uv.x + lift); }""")
mesh = shader << quadContainer()
mesh.vertices = [(0, -99), (99, -99), (99, 99), (0, 99)]
mesh.lift = 5
filter = makeShader(fragment="""uniform sampler2D image; uniform float k;
void main() { _output = texture(image, uv) * k; }""")
gradient().through(filter, k=3).show()
'''


def test_a_shader_in_a_string_is_probed_on_its_meshes_or_with_a_chains_picture(staged):
    sheet = staged({"a.py": MESH})
    assert not sheet.output("error")
    probe = prober(sheet)
    _, got, visits = probe("a.py", "uv.x + «lift»")
    assert (visits == (X >= 16)).all() and (got[:, 16:] == 5).all()
    _, got, _ = probe("a.py", "«texture(image, uv) * k»")
    assert np.allclose(got[..., :2], 3 * np.dstack([U, V]), atol=1e-4) and (got[..., 3] == 3).all()


KERNEL = """#define FIELD(p) ring(p, 0.5f)
float zero(void) { return 0.0f; }
float ring(float2 p, float r);
float twice(float2 p) { return FIELD(p) + ring(p * 2.0f, zero()); }
float ring(float2 p, float r) { return length(p) - r; }
float unused(float x) { return x * x; }
kernel void main_kernel(write_only image2d_t out, global int* count,
                        float gain)  // = 2 [0, 4]
{
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 p = (convert_float2(at) + 0.5f) / (float2)(32, 24) * gain - 1.0f;
  count[at.y * 32 + at.x] += 1;
  if (at.x + at.y == 0) printf("ran\\n");
  write_imagef(out, at, (float4)(at.x % 2 ? twice(p) : 0.0f, 0, 0, 1));
}
"""
LAUNCH = """kernel, out = makeKernelFromElement(cl, _self), makeTexture(format="rgba32f")
count = cl.makeMemory(32 * 24 * 4)
kernel.run(out, out=out, count=count)
canvas.show(out)
"""


def test_a_kernel_is_probed_in_its_helpers_and_on_copies_of_its_buffers(staged):
    sheet = staged({"a.py": LAUNCH, "a.cl": KERNEL})
    probe, before, declared = prober(sheet), sheet.pixels(), dict(sheet.parameters)
    assert sheet.output() == ["ran"]
    radius = np.hypot(2 * U - 1, 2 * V - 1)
    for visit, want in ((1, radius - 0.5), (0, 2 * radius)):
        reply, got, visits = probe("a.cl", "«length(p) - r»", visit=visit)
        assert (reply.kind, (visits == 2 * (X % 2)).all()) == ("float", True)
        assert np.allclose(got[:, 1::2], want[:, 1::2], atol=1e-5)
    reply, got, _ = probe("a.cl", "(int2)«(get_global_id(0), get_global_id(1))»")
    assert (reply.kind, (got == np.dstack([X, Y])).all()) == ("int2", True)
    for _ in range(2):
        assert (probe("a.cl", "«count[at.y * 32 + at.x]» +=")[1] == 2).all()
    with pytest.raises(Error, match="no kernel that has been launched comes to this line"):
        probe("a.cl", "«x * x»")
    sheet.frame()
    assert (sheet.names["count"].read("int32") == 1).all()
    assert np.array_equal(sheet.pixels(), before)
    assert (sheet.output(), sheet.parameters) == ([], declared)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "a.frag",
            "uniform int n;  // = _sample\n"
            "void main() { vec2 at = floor(gl_FragCoord.xy) + n; _output = vec4(at, 0, 1); }",
        ),
        (
            "a.cl",
            "kernel void k(write_only image2d_t out, int n)  // = _sample\n"
            "{ int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imagef(out, at, n); }",
        ),
    ],
)
def test_the_bands_of_a_progressive_picture_join_up(staged, path, text):
    sheet = staged({path: text})
    sheet.finish_builds()
    probe, want = prober(sheet), np.dstack([X, Y])
    assert (probe(path, "2 «at» =")[1] == want).all()
    assert (probe(path, "2 «at» =", room=(11, 11))[1] == want[::3, ::3]).all()
    assert (probe(path, "2 «at» =", room=(4, 7), centre=(9, 10))[1] == want[7:14, 7:11]).all()


CHAIN = """calls = []
def lift():
    calls.append(1)
    return len(calls) / 10
def tinted(p, k):
    return p.color(k, 1, 1)
base = gradient()
def _r():
    late = (tinted(base, 0.5)
        .brightness(lift)  # é
        .delay(1))
    late.invert().show()
idle = base.delay(2)
"""


def test_a_chains_steps_are_shown_as_they_were_drawn_and_none_of_its_code_runs(staged):
    def play(probing):
        sheet = staged({"a.py": CHAIN}, frames=3)
        if probing:
            probing(sheet, prober(sheet))
        sheet.frames(2)
        return sheet.pixels(), len(sheet.names["calls"])

    def probing(sheet, probe):
        lift, rgb = len(sheet.names["calls"]) / 10, np.dstack([U, V, 0 * U])
        tinted = rgb * (0.5, 1, 1)
        for marked, want in [
            ("«base» = gradient", rgb),
            ("return «p».color", rgb),
            ("«tinted(base, 0.5)\n        »", tinted),
            (".«bright»ness", tinted + lift),
            ("«late» = (", tinted + lift - 0.1),
            ("«late.invert().show()»", 1.1 - tinted - lift),
        ]:
            reply, got, _ = probe("a.py", marked)
            assert reply.kind == "picture" and np.allclose(got[..., :3], want, atol=1e-4), marked
        for marked, complaint in [
            ("base, «0.5»", "0.5 is no picture"),
            ("«calls.append(1)»", "is no picture"),
            ("«idle» =", "until their picture is shown"),
            ("«def» lift", "select one expression"),
        ]:
            with pytest.raises(Error, match=complaint):
                probe("a.py", marked)

    (probed, calls), (plain, usual) = play(probing), play(None)
    assert np.array_equal(probed, plain) and calls == usual


def test_any_selection_is_probed_or_refused_and_an_edit_is_followed(staged):
    text = (
        "void main() { float a = -uv.x * (2.0 + uv.y); a += a > 0.0 ? 1.0 : a; _output = vec4(a); }"
    )
    sheet = staged({"a.frag": text})
    probe, chance = _engine.Probe(), np.random.default_rng(1)
    for start, end in np.sort(chance.integers(0, len(text) + 1, (150, 2))).tolist():
        try:
            probe.read(_engine.resolvePath("a.frag"), text, (1, start), (1, end), (4, 4), None, 0)
        except Error as error:
            assert "cannot be probed" not in error.message, text[start:end]
    own = prober(sheet)
    for number in (2, 3):
        sheet.save({"a.frag": text.replace("2.0", f"{number}.0")})
        assert np.allclose(own("a.frag", f"(«{number}.0 + uv.y»)")[1], number + V, atol=1e-5)
