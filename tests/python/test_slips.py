"""A new user's first mistakes: each is refused or warned of, and the right way is left in peace."""

import re

import pytest

import afield
from afield import shapes
from afield.media.vectors.marks import note_coarse_pictures, page_of
from afield.sheet import parse_settings

SKY = """uniform sampler2D environment;  // = "plain"
uniform vec3 tint;  // = (1, 1, 1) color
uniform vec4 veil;  // = (1, 1, 1, 1) color
void main() { _output = vec4(tint * veil.rgb * texture(environment, uv).rgb, 1); }"""
WORLD = "world = makeWorld('plain', samples=1)\nworld.camera.fov = 30\nworld << makeLight()\n"


@pytest.mark.parametrize(
    ("value", "why"),
    [("sunset", "studio, daylight, plain"), ("a.hdr", "no such file"), ("layer:x", "no layer")],
)
def test_a_picture_that_is_not_there_is_refused_and_fails_a_render(staged, value, why):
    show = staged({"a.frag": SKY})
    said = show.send("touch", address="a.environment", value=value, exact=True)["error"]["message"]
    assert said.startswith(f"a.environment cannot be {value}") and why in said
    assert show.parameters["a.environment"]["value"] == "plain"
    assert not show.send("touch", address="a.environment", value="studio", exact=True).get("error")
    values = {"a.environment": value}
    for opening in ({"set": values}, {"resume": {"live": values}}):
        assert said in staged({"a.frag": SKY}, mode="render", **opening).stage.fault.message


def test_a_saved_picture_that_is_not_there_is_named_by_its_address(staged):
    show = staged({"a.frag": SKY}, 'boxes.a.params.environment = "sunset"')
    assert "a.environment cannot be sunset" in show.error("a")[2]


def test_hex_colours_are_taken_by_the_canvas_and_by_parameters(staged):
    assert staged({"a.py": "canvas.clear = '#f4ecdc'"}).pixels()[0, 0].tolist()[:3] == [
        244,
        236,
        220,
    ]
    assert "#rrggbb" in staged({"a.py": "canvas.clear = 'red'"}).error("a")[2]
    show = staged({"a.frag": SKY}, set={"a.tint": "#203040"})
    assert show.pixels()[0, 0].tolist()[:3] == [32, 48, 64]
    assert not show.send("touch", address="a.veil", value="#f0f", exact=True).get("error")
    assert show.pixels()[0, 0].tolist()[:3] == [32, 0, 64]
    inks = "_self.param('ink', '#000', choices=['#000', '#f00'])"
    assert staged({"a.py": inks}, set={"a.ink": "#f00"}).parameters["a.ink"]["value"] == "#f00"


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"a.py": "_below.invert().show()", "b.frag": SKY}, "no box draws before a"),
        ({"a.py": "_below.invert().show()", "a.frag": SKY}, "a.frag is a part of this box"),
        ({"a.py": "# to come\n", "a.frag": SKY}, "a.py has no code, so a.frag is not shown"),
        ({"a.py": "", "a.frag": SKY, "b.py": "picture('a.frag').show()"}, None),
        ({"a.py": WORLD}, "world is never shown"),
        ({"a.py": WORLD + "canvas << world"}, "does not draw a world"),
        ({"a.py": "FLine().circle(0, 0, 1)"}, "this line is never drawn"),
        ({"a.py": "ring = FLine()\nring.circle(0, 0, 1)(width=2)"}, "ring is never drawn"),
        ({"a.py": "canvas << FLine(fillColor='#f00').circle(0, 0, 1)"}, "filled=True"),
        ({"a.py": "sphere(material=Material(color=(255, 80, 0)))"}, "divide by 255"),
        ({"a.py": "red = Material(color=(255, 80, 0))"}, "divide by 255"),
        ({"b.py": "_below.invert().show()", "a.frag": SKY}, None),
        ({"a.py": WORLD, "b.py": "world.show()"}, None),
        ({"a.py": "ring = FLine().circle(0, 0, 1)\ncanvas << ring.offset(1)"}, None),
        ({"a.py": "it = canvas << FLine(fillColor='#f00').rect(0, 0, 1, 1)\nit.filled = 1"}, None),
        ({"a.py": "canvas << FLine(fillColor='#f00').text('a')"}, None),
        ({"a.py": "sphere(material=Material(color=1.5, emission=(300, 50, 4)))"}, None),
    ],
)
def test_what_cannot_be_seen_is_warned_of(staged, files, warning):
    show = staged(files)
    show.finish_builds()
    assert show.output("error") == []
    assert [warning in it for it in show.output("warning")] == [True] * bool(warning)


def test_a_shape_says_where_a_colour_goes():
    with pytest.raises(afield.ArgumentError, match=re.escape("material=Material(color=...)")):
        shapes.sphere(color=(1, 0, 0))


def test_a_key_that_fell_into_a_table_is_sent_to_the_top():
    (warning,) = parse_settings("[edits]\ncue = true\nsize = [3, 4]")[1]
    assert warning.line == 3 and "above the first [table]" in warning.message


@pytest.mark.parametrize(
    ("page", "notes"),
    [
        ("2, 1.5, 'in'", ["has pictures at only 16 dpi: for 300, give --size 600x450"]),
        ("0.2, 0.15, 'in'", []),
        (None, []),
    ],
)
def test_a_vector_file_warns_of_coarse_pictures(staged, page, notes):
    text = "canvas << FLine(filled=True, stroked=False, color=osc()).rect(0, 0, 0.7, 0.6)\n"
    show = staged({"a.py": text + f"canvas.camera.page({page})" * bool(page)})
    made = page_of(show.stage.canvas, pdf=False, paper=True)
    note_coarse_pictures(made, (32, 24))
    assert [it.text for it in made.notes] == notes
