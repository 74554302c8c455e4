"""Chains in a sheet: `_previous`, `_below`, other boxes, annotations, a sheet's words, edits."""

import numpy as np
import pytest

from afield import _engine
from rendering import render
from support import assert_same_picture, read_png, write_png

COUNT = "(_previous + 0.2).show()"


def colour(show, x=16, y=12):
    return tuple(show.pixels()[::-1][y, x, :3].tolist())


def test_previous_starts_as_zeros_lasts_through_edits_and_ends_with_a_reset(staged):
    show = staged({"a.py": COUNT}, frames=2)
    assert colour(show) == (102, 102, 102)
    show.stage.draw()
    assert colour(show) == (102, 102, 102)
    show.save({"a.py": "def _r():\n    (_previous + 0.4).show()"})
    assert colour(show) == (204, 204, 204)
    show.send("reset", box="a")
    assert colour(show) == (102, 102, 102)


def test_previous_is_floats_and_never_a_nan(staged):
    show = staged({"a.py": "last = _previous\n(last + 1e-4).show()"}, frames=5)
    np.testing.assert_allclose(show.names["last"].read()[..., :3], 4e-4, rtol=1e-5)
    show.save({"a.py": "last = _previous\n(solid(0, 1) / (last - last)).show()"})
    show.save({"a.py": COUNT})
    assert colour(show) == (51, 51, 51)


def test_previous_holds_all_that_a_box_draws_and_nothing_of_other_boxes(staged):
    box = (
        "_previous.scroll(-0.25, 0).show('alpha')\ncanvas << FLine(filled=True).rect(-1, -1, 2, 2)"
    )
    show = staged({"a.py": "solid(1, 0, 0).show()", "b.py": box}, frames=2)
    assert [colour(show, x) for x in (8, 16, 24)] == [(255, 0, 0), (255,) * 3, (255,) * 3]


def test_feedback_does_not_shrink_a_picture_of_another_shape(staged):
    box = "import numpy as np\npicture(np.ones((4, 4))).blend(_previous, 0.5).show()"
    show = staged({"a.py": box}, frames=12)
    assert (show.pixels()[:, 4:28] == 255).all() and not show.pixels()[:, :4].any()


def test_a_box_that_binds_previous_keeps_its_own(staged):
    show = staged({"a.py": "_previous = 3\nnoise = 4\nseen = _previous + noise"})
    assert show.names["seen"] == 7


LAYERS = {
    "a.py": "solid(0.2, 0, 0).show()",
    "b.py": "solid(0, 0.4, 0).show()",
    "c.py": "_below.color(1, 0.5, 1).show()",
    "d.py": "(_below + (0, 0, 0.6)).show()",
}


def test_below_is_a_boxs_own_layer_and_for_the_master_the_whole_mix(staged):
    toml = """order = ["d", "a", "b", "c"]
        boxes = { b.layer = "top", c.layer = "top", d.layer = "_master" }
        layers.top.blend = "add" """
    show = staged(LAYERS, toml)
    assert colour(show) == (51, 51, 153)
    assert "_layers._master.opacity" not in show.parameters
    show.send("touch", address="_layers.top.opacity", value=0)
    assert colour(show) == (51, 0, 153)


def test_a_box_sees_this_frame_of_a_later_box_and_of_a_hidden_one(staged):
    files = {"a.py": "picture(_self.find['b']).color(1, 0, 0).show()", "b.py": COUNT}
    show = staged(files, 'boxes.b.layer = "hidden"\nlayers.hidden.opacity = 0', frames=2)
    assert colour(show) == (102, 0, 0)
    show.save({"b.py": "(picture(_self.find['a']) + 0.2).show()"})
    assert show.error("a") is None and show.error("b") is None and colour(show)[0] > 0


def test_the_canvas_in_itself_is_its_last_frame(staged):
    show = staged({"a.py": "(picture(canvas) + 0.2).show()"}, frames=3)
    assert colour(show) == (153, 153, 153)


KERNEL = """kernel void draw(write_only image2d_t out,
                 read_only image2d_t last,   // = _previous
                 read_only image2d_t under   // = _below
) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, (float4)(read_imagef(last, at).x + 0.2f, read_imagef(under, at).yz, 1));
}"""
SHADER = """uniform sampler2D last;   // = _previous
uniform sampler2D under;  // = _below
void main() { _output = vec4(texture(last, uv).r + 0.2, texture(under, uv).gb, 1); }"""


@pytest.mark.parametrize("lone", [{"b.cl": KERNEL}, {"b.frag": SHADER}], ids=["kernel", "shader"])
def test_a_lone_file_names_its_pictures_in_comments_and_they_are_parameters(staged, lone):
    files = {"a.py": "solid(0, lambda: _frame / 5).show()", "c.py": "solid(0, 0, 1).show()"} | lone
    show = staged(files, 'boxes.c.layer = "blue"\nlayers.blue.opacity = 0', frames=3)
    assert colour(show) == (153, 102, 0)
    assert show.parameters["b.under"]["kind"] == "picture"
    assert show.parameters["b.under"]["value"] == "_below"
    show.send("exec", code="solid(0, 1, 1).save('cyan.png', (32, 24))")
    for value, want in (("c", (0, 255)), ("cyan.png", (255, 255)), ("layer:blue", (0, 255))):
        show.send("touch", address="b.under", value=value)
        assert colour(show)[1:] == want
    show.send("touch", address="b.under", value="nobody")
    assert colour(show)[1:] == (0, 255) and "no box called nobody" in show.output("warning")[0]


def test_an_annotation_that_names_nothing_is_an_error_on_its_line(staged):
    show = staged({"b.frag": SHADER.replace("_below", "_bellow")})
    assert show.error("b")[:2] == ("b.frag", 2) and "_below" in show.error("b")[2]


def test_an_annotation_binds_a_number_to_a_source_unless_the_sheet_binds_it(staged):
    shader = "uniform float k; // = tempo:beat [0, 2]\nvoid main() { _output = vec4(k); }"
    show = staged({"a.frag": shader}, frames=2)
    assert colour(show) == (102, 102, 102)
    show.configure('boxes.a.bind.k = { from = "tempo:bar" }')
    assert colour(show) == (51, 51, 51)
    show = staged({"a.frag": shader.replace("beat", "bat")})
    assert "a.frag:1: tempo:bat is no source" in show.output("warning")[0]


def test_a_function_is_called_once_a_frame_and_a_chain_is_made_anew_with_no_build(staged):
    box = "calls = []\nsolid(lambda: calls.append(_frame) or 1).blur().show()"
    step = "def _r():\n    solid(0, _frame / 5).show('add')"
    show = staged({"a.py": box, "b.py": step})
    builds = _engine.chainBuilds()
    show.frames(2)
    show.stage.draw()
    assert show.names["calls"] == [0, 1, 2] and colour(show) == (255, 102, 0)
    assert _engine.chainBuilds() == builds


@pytest.mark.parametrize(
    "mistake",
    ["rotate('x')", "rotat(1)", "hue(lambda: levl)", "hue(lambda: 'x')", "add(glsl('x'))"],
)
def test_a_mistake_is_on_its_steps_line_and_the_last_good_picture_stays(staged, mistake):
    show = staged({"a.py": "solid(1, 0, 0).show()"})
    show.save({"a.py": f"(solid(0, 1, 0)\n  .invert()\n  .{mistake}\n  .show())"})
    assert show.error("a")[:2] == ("a.py", 3)
    assert colour(show) == (255, 0, 0)


def test_a_function_that_fails_later_keeps_its_last_number(staged):
    show = staged({"a.py": "\nsolid(lambda: [0.2, 0.4][_frame]).show()"}, frames=4)
    assert colour(show) == (102, 0, 0) and show.error("a")[:2] == ("a.py", 2)


@pytest.mark.parametrize("form", ["{}", "def _r():\n    {}"], ids=["once", "anew"])
def test_delay_and_accumulate_remember_frames(staged, form):
    ramp = "solid(lambda: _frame / 5)"
    show = staged({"a.py": form.format(f"{ramp}.delay(2).show()")}, frames=5)
    assert colour(show) == (102, 0, 0)
    show = staged(
        {"a.py": "_self.param('k')\n" + form.format(f"{ramp}.accumulate().show()")}, frames=3
    )
    assert colour(show) == (51, 0, 0)
    show.send("touch", address="a.k", value=1)
    assert colour(show) == (153, 0, 0)


TINT = """// Paints it one colour.
float half_of(float x) { return x / 2.0; }
vec4 tint(vec4 color,
          float red  // = 0.8
) { return vec4(half_of(red), color.gba); }"""
BLUE = """float half_of(float x) { return 1.0; }
vec4 blue(vec2 uv) { return vec4(0, 0, half_of(0.0), 1); }"""


def test_a_sheet_adds_words_which_follow_their_files_and_come_before_afields(staged):
    files = {"pictures/tint.glsl": TINT, "pictures/blue.glsl": BLUE}
    show = staged(files | {"a.py": "blue().tint().invert(0).show()"})
    assert colour(show) == (102, 0, 255)
    show.save({"pictures/tint.glsl": TINT.replace("0.8", "0.4")})
    assert colour(show) == (51, 0, 255)
    show.save({"pictures/tint.glsl": TINT.replace("color.gba", "colour.gba")})
    assert show.error("a")[:2] == ("pictures/tint.glsl", 5) and colour(show) == (51, 0, 255)
    invert = "vec4 invert(vec4 c, float k) { return c.bgra; }"
    show.save({"pictures/tint.glsl": TINT, "pictures/invert.glsl": invert})
    assert show.error("a") is None and colour(show) == (255, 0, 102)


def test_feedback_and_layer_effects_are_the_same_whole_and_in_tiles(tmp_path):
    files = {
        "a.py": "osc(20).kaleid(5).rotate(noise(2)).blend(_previous.scale(1.1), 0.8).show()",
        "b.frag": SHADER,
        "c.py": "_below.rotate(1).bloom().show()",
    }
    whole, tiles = (
        read_png(render(tmp_path, files, f"{tile}.png", "--frames", "3", "--tile", tile))
        for tile in ("100", "16")
    )
    assert whole.std() > 10
    assert_same_picture(tiles, whole)


@pytest.mark.parametrize(
    ("slip", "says"),
    [
        ("osc().kaleid(5).show", "show is never called"),
        ("osc().kaleid(5)", "never shown"),
        ("def _r():\n    noise() * 2", "never shown"),
        ("osc().blend(noise).show()", "not noise"),
    ],
)
def test_a_chain_that_is_dropped_is_a_mistake_and_the_picture_stays(staged, slip, says):
    show = staged({"a.py": "solid(0, 1, 0).show()"})
    show.save({"a.py": slip})
    assert says in show.error("a")[2]
    assert colour(show) == (0, 255, 0)


def test_a_chain_that_reads_the_time_once_says_so(staged):
    show = staged(
        {"a.py": "osc().rotate(_time).show()", "b.py": "osc().rotate(lambda: _time).show()"}
    )
    [warning] = show.output("warning")
    assert "lambda: _time" in warning


@pytest.mark.parametrize(
    "reader",
    [
        {"b.frag": SHADER},
        {"b.py": '_self.param("under", "a", kind="picture")\n_self.under.show(fit="stretch")'},
    ],
    ids=["shader", "python"],
)
def test_a_picture_that_was_missing_is_shown_when_it_appears(staged, reader):
    toml = 'boxes.c.layer = "hidden"\nlayers.hidden.opacity = 0'
    show = staged({"a.py": "solid(0).show()"} | reader, toml)
    show.send("touch", address="b.under", value="c")
    show.save({"c.py": "solid(0, 1, 0).show()"})
    assert colour(show)[1:] == (255, 0)
    show.send("touch", address="b.under", value="late.png")
    write_png(show.root / "late.png", np.full((24, 32, 3), (0, 0, 255), "uint8"))
    show.send("edit", files={}, assets=["late.png"])
    show.finish_builds()
    assert colour(show)[1:] == (0, 255)
    show.send("touch", address="b.under", value="layer:top")
    show.configure(toml.replace("hidden", "top"))
    assert colour(show)[1:] == (255, 0) and show.error("b") is None
