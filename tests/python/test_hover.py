"""What the editor's hover says of names, and that its tables are true of the real compilers."""

import re

import afield
from afield.editor.text import language_of, place_at
from afield.protocol.requests import HoverQuery
from afield.stage import glossary
from afield.stage.queries import Queries


def hoverer(sheet):
    """Gives a function of a file, its text, and some of that with a ^ at the pointer."""
    stage = sheet.stage
    names = stage.names.visible()
    queries = Queries(stage.canvas, stage.boxes, stage.calls, names, stage.vocabulary, stage.texts)

    def hover(path, text, marked):
        line, column = place_at(text, text.index(marked.replace("^", "")) + marked.index("^"))
        reply = queries.answer(HoverQuery(path, text, language_of(path), line + 1, column))
        return f"{reply.signature} | {reply.doc} | {reply.file}:{reply.line}"

    return hover


OTHER = '''# Sways from side to side.
def wobble(amount, speed=2):
    return amount
class Trap:
    """Never asked."""
    @property
    def bait(self):
        "Springs it."
        raise SystemExit
    def __repr__(self):
        raise SystemExit
trap, angle = Trap(), 0.25
'''
BOX = """import numpy as np
_self.param("size", 0.5, 0, 2)
osc(20, sync=_time).kaleid(wobble(angle) * _self.size).show()
grid = np.linspace(0, np.sin(1), 5)  # osc
image = makeTexture()
"""
UNRUN = '''def spin(noise):
    """Turns it."""
    return noise + trap.bait + len([trap]) + spin(Math.sin(1)) + image.width + nothing
'''


def test_python_names_of_the_api_of_boxes_and_of_libraries(staged):
    hover = hoverer(staged({"a.py": OTHER, "b.py": BOX}, 'names = "own"'))
    for marked, says in [
        ("^osc(", r"osc\(frequency=60, .* Upright stripes"),
        ("^sync=", r"osc\(frequency"),
        ("^_time", "float _time . Seconds"),
        (".^kaleid", r"kaleid\(sides=4\) \| \w"),
        ("^wobble", r"wobble\(amount, speed=2\) \| Sways from side to side. \| a.py:2"),
        ("^angle", "angle = 0.25"),
        ("_self.^size", r"b.size = 0.5 \| A parameter: float from 0 to 2.* b.py:2"),
        ("_self.^param", r"param\(name, default=0.0.* Declare a parameter"),
        ("^_self.param", "This box"),
        ("import ^numpy", "module numpy"),
        ("np.^linspace", r"linspace\(start, stop.* evenly spaced"),
        ("np.^sin", "sin.*[Ss]ine"),
        ("^grid", r"float64, of shape \(5,\)"),
        ("^makeTexture", r"makeTexture\(.*\) \| \w"),
        ("# ^osc", r"^ \|"),
        ("+ ^spin", r"spin\(noise\) \| Turns it. \| b.py:6"),
        ("return ^noise", r"A parameter of spin\(noise\)"),
        ("trap.^bait", r"Trap.bait \| Springs it"),
        ("[^trap]", r"trap: Trap \| Never asked"),
        ("^len(", r"len\(obj\) \| Return the number"),
        ("Math.^sin", r"sin\("),
        ("image.^width", "Texture.width"),
        ("^nothing", r"^ \|"),
    ]:
        assert re.search(says, hover("b.py", BOX + UNRUN, marked), re.DOTALL), marked
    assert "Upright" in hover("b.py", "if (osc(", "^osc")
    assert "\n- `position`" in hover("b.py", "videoFromFile", "^video")


SHADER = """#include "afield/sdf"
#include "_mine.glsl"
// How hard it is hit.
uniform float kick, snare;  // = 0.5 [0, 1]
uniform float time;  // = _time
#define TAU (2.0 * 3.14159)  // a whole turn
struct Hit { float d;  // how far
};
/* Wraps x round,
   in my own way. */
float fract(vec2 x) { return x.x; }
void main() {
    float d = 1.0;
    { vec2 d = uv; d.yx; }
    Hit hit; _output = vec4(d * smoothstep(0., TAU, afBox2(uv, uv)), hit.d, mine(time), snare);
    fract(gl_FragCoord.xy) + afValueNoise2(uv) + nothing
"""
KERNEL = """#include "afield/sdf"
kernel void k(global float* a, write_only image2d_t out,
              float gain)  // = 2 [0, 4]
{ float3 v = convert_float3(vload3(0, a)) * gain; afCircle(native_sin(v.xy), fract(1.f, a)); }
"""


def test_glsl_and_opencl_names_of_the_language_the_library_and_the_text(staged):
    hover = hoverer(staged({"_mine.glsl": "// Mine.\nfloat mine(float t);\nint mine(int t);\n"}))
    for path, marked, says in [
        ("a.frag", "^smoothstep", r"T smoothstep\(T from.* S-shaped.*T is float or vecN"),
        ("a.frag", "^gl_FragCoord", "pixel's centre"),
        ("a.frag", "^vec4(d", r"^vec4 \| Floats"),
        ("a.frag", "^_output", "pixel's colour"),
        ("a.frag", "= ^uv", "in vec2 uv"),
        ("a.frag", "^afBox2", r"^float afBox2\(vec2 p_, vec2 corner_\) .*half.* afield/sdf.glsl:"),
        ("a.frag", "^afValueNoise2", 'Value noise.*needs #include "afield/noise"'),
        ("a.frag", "afield/^sdf", "Signed distance functions"),
        (
            "a.frag",
            "^mine(time",
            r"float mine\(float t\)\nint mine\(int t\) \| Mine. \| _mine.glsl:2",
        ),
        (
            "a.frag",
            "^snare)",
            r"uniform float snare \| How hard it is hit.\n= 0.5 \[0, 1\] \| a.frag:4",
        ),
        ("a.frag", "(^time)", "= _time\nSeconds"),
        ("a.frag", "= ^_time", "float _time"),
        ("a.frag", "^TAU,", r"#define TAU \(2.0 \* 3.14159\) \| a whole turn"),
        ("a.frag", "^Hit hit", "struct Hit"),
        ("a.frag", "hit.^d", r"float d \| how far"),
        ("a.frag", "(^d *", r"float d = 1.0 \|  \| a.frag:13"),
        ("a.frag", "^d.yx", "vec2 d = uv"),
        ("a.frag", "d.^yx", "components"),
        ("a.frag", "^fract(gl", r"float fract\(vec2 x\) \| Wraps x round, in my own way. \|"),
        ("a.frag", "^nothing", r"^ \|"),
        ("a.frag", "How ^hard", r"^ \|"),
        ("a.cl", "^afCircle", r"^float afCircle\(float2 p_"),
        ("a.cl", "^convert_float3", r"G convert_float3\(G x\)"),
        ("a.cl", "^vload3", r"^G vload3\("),
        ("a.cl", "^native_sin", r"T native_sin\(T x\)"),
        ("a.cl", "^fract", "needs the pointer"),
        ("a.cl", "^write_only", "kernel writes"),
        ("a.cl", "* ^gain", r"float gain \| = 2 \[0, 4\] \| a.cl:3"),
        ("a.cl", "0, ^a)", r"global float\* a \|  \| a.cl:2"),
    ]:
        text = SHADER if path == "a.frag" else KERNEL
        assert re.search(says, hover(path, text, marked), re.DOTALL), marked
    assert "host launches" in hover("a.cl", '#include "qjulia/lanes.cl"\nkernel void', "^kernel")


def test_each_glsl_function_in_the_table_compiles_with_its_form():
    """One call of each, with the arguments and the result that the table gives it."""
    letters = {"T": "vec3", "I": "ivec3", "U": "uvec3", "B": "bvec3", "M": "mat3"}
    constants = {"ivec2": "ivec2(1)", "int": "1"}
    elsewhere = {"main", "EmitVertex", "EndPrimitive", "ftransform"}
    functions = []
    for name, entry in glossary.entries("glsl").items():
        for form in (it for it in entry.forms if "(" in it and name not in elsewhere):
            form = re.sub(r"\b[TIUBM]\b", lambda it: letters[it[0]], form)
            result, parameters = re.fullmatch(r"(\w+) \w+\((.*)\)", form).groups()
            words = [it.split() for it in parameters.split(", ")]
            given = (constants[it[1]] if it[0] == "const" else it[-1] for it in words)
            call = f"{'return ' * (result != 'void')}{name}({', '.join(given)});"
            functions.append(f"{result} f{len(functions)}({parameters}) {{ {call} }}")
    assert len(functions) > 130
    afield.makeShader(fragment="\n".join([*functions, "void main() { _output = vec4(0); }"]))
