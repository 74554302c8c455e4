"""Kernels, shaders, includes and images that change while the picture runs."""

import numpy as np
import pytest

from afield import _engine
from playing import afield
from support import assert_same_picture, read_png, write_png

KERNEL = """kernel void fill(write_only image2d_t out{}) {{
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)({}, 0, 0, 1));
}}
"""
SHADER = "#version 330\n{}\nout vec4 color;\nvoid main() {{ color = vec4({}, 0, 0, 1); }}\n"
QUAD = "shader = makeShaderFromElement(_self)\ncanvas << shader << fullscreenQuad()\n"
STORE = "kernel void store(global float* x{}) {{ x[0] = {}; }}\n"
LAUNCH = """m = cl.makeMemory(4)
k = makeKernelFromElement(cl, _self)
k.x = m
{}
k.execute1D(1, -1)
value = float(m.read("float32")[0])
"""


def red(show):
    pixels = show.pixels()
    assert (pixels == pixels[0, 0]).all()
    return int(pixels[0, 0, 0])


def lone(suffix, value, head="", extra=""):
    if suffix == "cl":
        return f"{head}\n{KERNEL.format(extra, value)}"
    return SHADER.format(head + extra, value)


@pytest.mark.parametrize("suffix", ["cl", "frag"])
def test_a_constant_changes_two_includes_deep(staged, suffix):
    files = {"lib/one.h": '#include "two.h"', "lib/two.h": "#define K 0.2f"}
    show = staged(files | {f"a.{suffix}": lone(suffix, "K", '#include "lib/one.h"')})
    assert red(show) == 51
    show.save({"lib/two.h": "#define K 0.4f"})
    assert red(show) == 102
    show.save({"lib/two.h": "\n" * 19 + "#error no\n#define K 0.6f"})
    assert (red(show), show.error("a")[:2]) == (102, ("lib/two.h", 20))
    show.save({"lib/two.h": "#define K 0.8f"})
    assert (red(show), show.state("a")) == (204, "running")
    assert [it["files"].get("lib/two.h") for it in show.told("good")[1:]] == [
        "#define K 0.4f",
        "#define K 0.8f",
    ]


@pytest.mark.parametrize("suffix", ["cl", "frag"])
def test_a_lone_box_has_parameters_and_an_out(staged, suffix):
    level = {"cl": ",\n float level // = 0.2 [0, 1]\n", "frag": "uniform float level; // = 0.2"}
    files = {f"a.{suffix}": lone(suffix, "level", extra=level[suffix])}
    show = staged(files | {"b.py": "_r = lambda: print(round(float(a.out.read()[0, 0, 0]), 4))"})
    show.send("touch", address="a.level", value=0.4)
    assert show.output() == ["0.2", "0.4"]
    show.save({f"a.{suffix}": lone(suffix, "level * 2", extra=level[suffix])})
    show.send("size", width=20, height=10)
    assert (red(show), show.pixels().shape) == (204, (10, 20, 4))


@pytest.mark.parametrize("suffix", ["cl", "frag"])
def test_a_lone_box_that_opens_broken_is_mended_and_deleted(staged, suffix):
    show = staged({f"a.{suffix}": lone(suffix, "nothing")})
    assert show.error("a")[0] == f"a.{suffix}"
    show.save({f"a.{suffix}": lone(suffix, "0.2f")})
    assert (red(show), show.state("a")) == (51, "running")
    show.save({f"a.{suffix}": None})
    assert (red(show), show.boxes, show.names) == (0, {}, {})


def test_a_swap_runs_again_the_box_that_launched_it(staged):
    show = staged(
        {"a.py": LAUNCH.format("print('a')"), "a.cl": STORE.format("", 1), "b.py": "v = value"}
    )
    show.save({"a.cl": STORE.format("", 2)})
    assert (show.names["v"], show.output()) == (2, ["a", "a"])


def test_a_broken_kernel_does_not_block_its_boxs_python(staged):
    show = staged({"a.py": LAUNCH.format(""), "a.cl": STORE.format("", 1)})
    show.save({"a.cl": STORE.format("", "oops")})
    show.save({"a.py": LAUNCH.format("more = 1")})
    assert (show.names["value"], show.names["more"], show.error("a")[0]) == (1, 1, "a.cl")
    assert all("oops" not in (it["files"].get("a.cl") or "") for it in show.told("good"))
    show.save({"a.cl": STORE.format("", 3)})
    assert (show.names["value"], show.state("a")) == (3, "done")


@pytest.mark.parametrize("order", ["kernel first", "python first", "together"])
def test_a_new_argument_and_its_value_come_in_any_order(staged, order):
    show = staged({"a.py": LAUNCH.format(""), "a.cl": STORE.format("", 1)})
    kernel, python = {"a.cl": STORE.format(", float y", "y")}, {"a.py": LAUNCH.format("k.y = 7")}
    saves = {"kernel first": [kernel, python], "python first": [python, kernel]}
    for files in saves.get(order, [kernel | python]):
        assert show.names["value"] == 1
        show.save(files)
    assert (show.names["value"], show.state("a")) == (7, "done")
    assert not show.stage.texts.pending


def test_a_run_that_commits_alone_follows_a_file_that_was_still_building(staged):
    files = {"a.py": "x = 1", "b.py": "y = x", "c.py": QUAD, "c.frag": SHADER.format("", "0.2")}
    show = staged(files)
    show.save({"a.py": ""})
    show.save({"c.frag": SHADER.format("", "0.4")}, wait=False)
    show.save({"c.py": QUAD})
    assert (red(show), show.state("b")) == (102, "error")


def test_a_run_that_meets_a_build_is_made_again_when_it_is_done(staged, tmp_path):
    text = 'v = {0}\nk = cl.makeKernel("""\n// {1}\n{2}""", "store")\n_r = lambda: print({0})'
    show = staged({"a.py": text.format(1, "", STORE.format("", 1))})
    show.save({"a.py": text.format(2, tmp_path.as_posix(), STORE.format("", 2))}, wait=False)
    assert (show.names["v"], show.output(), show.state("a")) == (1, ["1", "1"], "running")
    show.finish_builds()
    assert (show.names["v"], show.output()) == (2, ["2"])
    show.save({"a.py": text.format(3, tmp_path.as_posix(), STORE.format("", "oops"))})
    assert (show.names["v"], show.error("a")[:2]) == (2, ("a.py", 4))


def test_a_shader_file_appears_and_keeps_its_values(staged):
    show = staged({"a.py": QUAD})
    show.save({"a.frag": SHADER.format("uniform float u;", "u + 0.2")})
    show.send("exec", code="shader.u = 0.2")
    show.save({"a.frag": SHADER.format("uniform float u;", "0.0")})
    show.save({"a.frag": SHADER.format("uniform float u;", "u * 3.0")})
    assert (red(show), show.output("error")) == (153, [])


def test_attachments_and_handlers_follow_their_runs(staged):
    files = {"a.py": QUAD + "canvas.onMousePress.register(lambda: print('press'))"}
    toml = 'boxes.a = { frame = [0, 0, 5, 1], run = "timeline" }'
    show = staged(files | {"a.frag": SHADER.format("", "0.2")}, toml)

    def press():
        show.send("input", kind="press", x=0.5, y=0.5, button=0)
        return len(show.output()), red(show)

    show.save(files)
    show.save({"a.py": "1 / 0"})
    assert press() == (1, 51)
    show.save(files)
    show.send("stop", box="a")
    assert press() == (1, 51)
    show.send("transport", x=6)
    assert press() == (0, 0)
    show.send("transport", x=1)
    assert press() == (1, 51)
    show.save({"a.py": ""})
    assert press() == (0, 0)


def test_a_handler_runs_as_its_box_and_its_error_shows_once(staged):
    text = "@canvas.onKeyPressed.register\ndef key(e):\n print(_self.name, e.key)\n 1 / 0"
    show = staged({"a.py": text + "\n_r = lambda: print('step')", "b.py": ""}, frames=0)
    show.frame(*[{"type": "input", "kind": "keyDown", "key": key} for key in "xy"])
    assert (show.output(), len(show.output("error"))) == (["a x", "a y", "step"], 1)
    assert show.error("a")[:2] == ("a.py", 4)


def test_a_resize_runs_the_boxes_that_read_the_size_and_spares_feedback(staged):
    files = {
        "a.py": "w = canvas.width\ncanvas.onResize.register(lambda e: print(e.width))",
        "b.py": "print('b')\nf = makeFeedback('f', (2, 2))\n"
        "def _r():\n f.next.write(f.previous.read() + 1)\n f.swap()",
    }
    show = staged(files)
    show.send("size", width=50, height=40)
    assert (show.names["w"], show.output()) == (50, ["b", "50"])
    show.save({"b.py": files["b.py"]})
    assert (show.names["f"].previous.read() == 3).all()


def test_a_loaded_image_follows_its_file(staged):
    show = staged({"a.py": "canvas.show(textureFromFile('p.png'), 'stretch')", "b.py": "x = 1"})
    assert str(show.root / "p.png") in show.error("a")[2] and show.names == {"x": 1}
    for level in (10, 200):
        write_png(show.root / "p.png", np.full((2, 2, 3), level, np.uint8))
        show.frame({"type": "edit", "files": {}, "assets": ["p.png"]})
        assert (red(show), show.state("a")) == (level, "done")


def test_object_counts_level_off_over_many_runs(staged):
    text = (
        QUAD + "class Holder: pass\nh = Holder(); h.cycle = h\n"
        "h.m = cl.makeMemory(16 << 20)\nshader.t = makeTexture((64, 64))\n"
        "k = makeKernelFromElement(cl, _self)\nk.x = h.m\nk.execute1D(1, -1)\n"
        "canvas.onMouseMove.register(lambda h=h: None)\n"
    )
    shader = SHADER.format("uniform sampler2D t;", "texture(t, vec2(0)).r")
    show = staged({"a.py": text, "a.cl": STORE.format("", 1), "a.frag": shader})

    def measure(runs):
        for count in range(runs):
            if count % 2:
                show.save({"a.py": f"{text}# {count}"})
            else:
                show.send("start", box="a")
        return _engine.glObjectCounts(), _engine.deviceMemory()

    assert (measure(4), show.state("a")) == (measure(30), "done")


@pytest.mark.parametrize(("alpha", "wanted"), [([], [51, 0, 0]), (["--alpha"], [51, 0, 0, 102])])
def test_a_lone_shader_is_the_same_whole_and_in_tiles(tmp_path, alpha, wanted):
    text = SHADER.format("", "gl_FragCoord.x > 20. ? 0.2 : 0.8").replace("0, 1)", "0, 0.4)")
    (tmp_path / "a.frag").write_text(text)
    pictures = []
    for tile in ([], ["--tile=16"]):
        out = tmp_path / "a.png"
        done = afield("render", tmp_path / "a.frag", "-o", out, "--size=40x30", *alpha, *tile)
        assert done.returncode == 0, done.stderr
        pictures.append(read_png(out))
    assert pictures[0][0, 30].tolist()[: len(wanted)] == wanted
    assert_same_picture(*pictures)


def test_source_that_never_repeats_still_lands(staged):
    source = SHADER.format("// FRAME", "0.2")
    text = f"text = {source!r}.replace('FRAME', str(_frame))\n"
    text += "canvas << makeShader(fragment=text) << fullscreenQuad()"
    show = staged({"a.py": ""})
    show.save({"a.py": text})
    assert (red(show), show.state("a")) == (51, "done")


PLAIN = """kernel void plain(write_only image2d_t out) {
  write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(RED, 0, 0, 1));
}"""


@pytest.mark.parametrize("header", [{}, {"_red.h": "#define RED oops"}], ids=["missing", "broken"])
def test_a_lone_box_that_opened_broken_is_mended_through_its_include(staged, header):
    show = staged({"a.cl": f'#include "_red.h"\n{PLAIN}'} | header)
    assert show.state("a") == "error"
    show.save({"_red.h": "#define RED 0.4f"})
    assert (show.state("a"), show.pixels()[0, 0, 0]) == ("running", 102)
    assert not show.stage.texts.pending


@pytest.mark.parametrize("slip", ["kernl", "", "/* kernel"])
def test_a_slip_that_hides_a_lone_kernel_is_an_error_and_no_deletion(staged, slip):
    text = PLAIN.replace("RED", "0.4f")
    show = staged({"a.cl": text})
    show.save({"a.cl": text.replace("kernel", slip)})
    assert (show.error("a")[0], show.pixels()[0, 0, 0]) == ("a.cl", 102)
    show.save({"a.cl": text})
    assert show.state("a") == "running"
    show.save({"a.cl": f"/* {text} */"})
    assert not show.boxes


@pytest.mark.cpu_only
def test_sent_code_hears_of_a_write_that_the_guards_caught(staged):
    show = staged({"a.py": ""})
    code = "cl.makeKernel('kernel void k(global int* xs) { xs[1] = 1; }', 'k').run(1, xs=m)"
    for _ in range(2):
        reply = show.send("exec", code=f"m = cl.makeMemory(4); {code}")
        assert "xs" in reply["error"]["message"]
    assert "error" not in show.send("exec", code="pass")


def test_a_top_level_that_drops_the_kernel_it_launched_still_follows_its_file(staged):
    text = "kernel void k(global int* x) {{ x[0] = {}; }}".format
    python = "m = cl.makeMemory(4)\nmakeKernelFromElement(cl, _self).run(1, x=m)\n"
    show = staged({"a.py": python + "print(m.read('int32')[0])", "a.cl": text(1)})
    show.save({"a.cl": text(2)})
    show.save({"a.cl": text("oops")})
    assert show.error("a")[:2] == ("a.cl", 1)
    show.save({"a.cl": text(1)})
    assert (show.output(), show.error("a"), show.stage.texts.pending) == (["1", "2", "1"], None, {})
