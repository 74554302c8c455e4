"""Widths, caps, joins, dashes and pictures on a page; measuring and combining lines; any script."""

import math
from pathlib import Path

import numpy as np
import pytest
import uharfbuzz

from afield import Error, FLine, getOffscreenCanvas, makeShader, picture, quadContainer
from afield.api import fonts, shaping
from afield.pictures import gradient
from pages import alpha_of, colours, drawn_by_others, on_page, warnings_of
from support import RELEASE, assert_same_picture, read_png

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def area(line):
    """By the shoelace formula, so a hole counts against it."""
    rings = [np.array(points).T for points, _ in line._contours(1000)]
    return sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in rings) / 2


def test_released_lines_draw_as_they_did():
    canvas = getOffscreenCanvas(160, 120)
    exec((RELEASE / "lines.py").read_text(), {"canvas": canvas, "FLine": FLine})
    canvas.draw()
    want = read_png(RELEASE / "pictures" / "lines.png")
    assert_same_picture(canvas.read()[..., :3], want[..., :3], largest=2, mean=0.05, share=0.001)


@pytest.mark.parametrize(
    ("cap", "join"), [("round", "round"), ("butt", "miter"), ("square", "bevel")]
)
def test_random_translucent_strokes_are_those_of_librsvg(cap, join, tmp_path):
    rng, lines, paths = np.random.default_rng(17), [], []
    for cell in range(36):
        points = rng.uniform(8, 40, (rng.integers(2, 7), 2)) + 48 * np.array(divmod(cell, 6))
        width, closed = rng.choice([0.6, 2, 5, 9]), cell % 3 == 0 and len(points) > 2
        dash = [(), (), (), (13, 7), (9, 12, 4)][cell % 5]
        line = FLine(width=width, cap=cap, join=join, dash=dash, dashOffset=-3, color="#00000080")
        lines.append(line.polyline(points, closed))
        data = " ".join(f"{x},{288 - y}" for x, y in points) + "Z" * closed
        dashes = " ".join(map(str, dash)) or "none"
        paths.append(f'<path d="M{data}" stroke-width="{width}" stroke-dasharray="{dashes}"/>')
    (tmp_path / "a.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 288 288" fill="none" '
        f'stroke="#00000080" stroke-linecap="{cap}" stroke-linejoin="{join}" '
        f'stroke-dashoffset="-3">{"".join(paths)}</svg>'
    )
    got = colours(on_page(lines, 288, 288))
    assert got.min() == pytest.approx(127, abs=0.1)  # nowhere twice
    assert_same_picture(got, drawn_by_others(tmp_path / "a.svg", 288, 288), 32, 0.35, 0.001)


def test_a_wide_stroke_is_laid_on_once_where_its_contours_cross_and_a_thick_one_twice():
    def crossing(**size):
        line = FLine(color=(1, 1, 1, 0.5), **size).polyline(
            [[(9, 9), (55, 55)], [(9, 55), (55, 9)]]
        )
        return alpha_of(line)[32, 32]

    assert (crossing(width=6), crossing(thickness=6)) == pytest.approx((0.5, 0.75))


@pytest.mark.parametrize(
    ("line", "covered"),
    [
        (lambda: FLine(width=10, cap="butt").arc(32, 32, 20, 0.3, 2.3), 10 * 20 * 2),
        (lambda: FLine(width=30).circle(32, 32, 5), math.pi * 20**2),
        (lambda: FLine(width=0.4).moveTo(9.3, 9.3).close(), math.pi * 0.2**2),
        (lambda: FLine(width=4, cap="square", dash=(0, 10)).moveTo(5, 5).lineTo(40, 40), 5 * 16),
        (lambda: FLine(thickness=4, join="miter").rect(10, 10, 30, 20), 34 * 24 - 26 * 16),
        (lambda: FLine(width=1, cap="butt").moveTo(-1e7, 9).lineTo(1e7, 9), 64),
    ],
)
def test_a_stroke_covers_its_area(line, covered):
    assert alpha_of(line()).sum() == pytest.approx(covered, rel=0.03 if covered < 1 else 0.005)


def test_a_width_shrinks_with_distance():
    canvas = getOffscreenCanvas(64, 64)
    canvas.camera.fov = 90
    canvas << FLine(width=2, cap="butt").moveTo(-8, 0, 0).lineTo(16, 0, -10)
    canvas.draw()
    heights = canvas.read("float32")[..., 3].sum(axis=0)
    assert heights[[7, 56]] == pytest.approx([2 * 32 / 10, 2 * 32 / 20], rel=0.03)


def test_many_lines_keep_their_order_among_meshes_and_look_the_same_in_tiles():
    rng = np.random.default_rng(3)
    places, inks = rng.uniform(0, 200, (150, 2)), rng.uniform(0.2, 0.9, (150, 4))
    lines = [
        FLine(color=ink, filled=n % 2, width=3, blend=["alpha", "multiply"][n % 50 == 0])
        for n, ink in enumerate(inks)
    ]
    for line, (x, y) in zip(lines, places, strict=True):
        line.circle(x, y, 50)
    veil = makeShader(fragment="void main() { _output = vec4(1, 0, 0, 0.5); }")
    quad = veil << quadContainer()
    quad.vertices = np.array([[50, 50, 0], [150, 50, 0], [150, 150, 0], [50, 150, 0]])
    lines.insert(140, veil)

    canvas = on_page([], 200, 200)
    canvas.clear = None
    for line in lines:
        canvas << line
        canvas.draw()
        canvas | line
    one_by_one = canvas.read("float32")
    canvas = on_page(lines, 200, 200)
    assert_same_picture(canvas.read("float32"), one_by_one, 0.002)
    canvas._setRegion(70, 0, 90, 60)
    canvas.draw()
    assert_same_picture(canvas._beginRead(True).result(), one_by_one[140:, 70:160], 0.01)


def test_a_picture_spans_a_fill_and_a_stroke():
    filled = FLine(filled=True, stroked=False, fillColor=gradient()).rect(8, 4, 32, 16)
    halves = picture(np.array([[(255, 0, 0, 255)] * 8 + [(0, 0, 255, 128)] * 8], np.uint8))
    stroked = FLine(width=8, color=halves).moveTo(10, 50).lineTo(54, 50)
    seen = on_page([filled, stroked], 64, 64, clear=(0, 0, 0, 0)).read("float32")[::-1]
    y, x = np.mgrid[:16, :32] + 0.5
    assert_same_picture(seen[4:20, 8:40, :2], np.dstack([x / 32, y / 16]), 0.002)
    assert seen[50, [8, 55]] == pytest.approx(np.array([(1, 0, 0, 1), (0, 0, 0.5, 0.5)]), abs=0.003)
    assert seen[30].max() == 0


def test_a_page_is_whole_and_centred_in_a_canvas_of_another_shape():
    canvas = getOffscreenCanvas(60, 20)
    canvas.camera.page(4, 2, "in")
    canvas << FLine(filled=True, stroked=False).rect(0, 0, 4, 1)
    canvas.draw()
    want = np.zeros((20, 60))
    want[10:, 10:50] = 255
    assert_same_picture(canvas.read()[..., 3], want)


def test_lengths_points_and_tangents():
    line = FLine().arc(1, 2, 3, 0, math.pi).lineTo(-2, -1).moveTo(9, 9, 0).lineTo(9, 9, 4)
    assert line.length == pytest.approx(3 * math.pi + 7, rel=1e-5)
    angles = np.linspace(0, 3, 7)
    parts = angles * 3 / line.length
    circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    assert line.pointAt(parts) == pytest.approx(3 * circle + (1, 2, 0), abs=1e-4)
    assert line.tangentAt(parts) == pytest.approx(np.cross((0, 0, 1), circle), abs=1e-3)
    assert (line.pointAt(1).z, line.pointAt(-5).x) == (4, 4)
    assert FLine().moveTo(0, 0).quadTo(1, 2, 2, 0).bounds == pytest.approx((0, 0, 2, 1))
    # Its speed is far from even, and nothing at its ends.
    straight = FLine().moveTo(0, 0).cubicTo(0, 0, 10, 0, 10, 0)
    assert (straight.pointAt(0.1).x, straight.tangentAt(0).x) == pytest.approx((1, 1))
    assert straight.clear().rect(0, 0, 2, 3).length == 10
    assert FLine().arc(0, 0, 1, 0, -1).pointAt(1).y == pytest.approx(-math.sin(1))


def test_areas_combine_as_their_sets_do():
    a, b = FLine(color="#f00", width=2).circle(0, 0, 1), FLine().circle(1, 0, 1)
    lens = 2 * math.pi / 3 - math.sqrt(3) / 2
    got = [area(it(b)) for it in (a.union, a.difference, a.intersection)]
    assert got == pytest.approx([2 * math.pi - lens, math.pi - lens, lens], rel=1e-3)
    assert (a.union(b).color, a.union(b).width, len(a._contours(1))) == ((1, 0, 0, 1), 2, 1)
    moved = FLine(transform=np.eye(4) + np.eye(4, k=3)).circle(0, 0, 1)
    assert area(a.intersection(moved)) == pytest.approx(lens, rel=1e-3)
    ring = FLine(fillRule="evenodd").rect(0, 0, 4, 4).rect(1, 1, 2, 2)
    assert (area(ring.union(FLine())), area(FLine().union(ring))) == (12, 12)


def test_open_contours_are_cut_as_lines_in_every_direction():
    disc, heights = FLine().circle(0, 0, 1), np.linspace(-0.95, 0.95, 100)
    chords = 2 * np.sqrt(1 - heights**2).sum()
    for turn in (1, -1, 1j, np.exp(0.4j)):
        for along in ([-2, 2], [-2, -0.5, 0.25, 2]):
            ends = (np.array(along) + 1j * heights[:, None]) * turn
            hatch = FLine().polyline(np.dstack([ends.real, ends.imag]))
            lengths = hatch.intersection(disc).length, hatch.difference(disc).length
            assert lengths == pytest.approx((chords, 400 - chords), rel=1e-3)


def test_offsets_grow_shrink_and_follow_the_join():
    square = FLine().rect(0, 0, 4, 4)
    assert area(square.offset(1)) == pytest.approx(32 + math.pi, rel=1e-4)
    assert (area(square.offset(-1)), square.offset(-3).length) == (4, 0)
    assert area(square(join="miter").offset(1)) == 36
    assert area(FLine(cap="butt").moveTo(0, 0).lineTo(5, 0).offset(1)) == 10
    clockwise = FLine().polyline([(0, 0), (0, 4), (4, 4), (4, 0)], closed=True)
    assert clockwise.offset(1).bounds == pytest.approx((-1, -1, 6, 6), abs=1e-4)


def harfbuzz(font, text):
    """The glyphs' outlines, from HarfBuzz alone, for text of one script and direction."""
    buffer = uharfbuzz.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    uharfbuzz.shape(font, buffer)
    return [fonts.glyph(font, it.codepoint) for it in buffer.glyph_infos]


def test_scripts_and_directions_mix_in_one_row():
    font = fonts.font_named(DEJAVU, None)
    hebrew, arabic = "\u05e9\u05dc\u05d5\u05dd", "\u0633\u0644\u0627\u0645"
    for text, as_seen in [
        (f"a {hebrew} {arabic} b", ["a ", arabic, " ", hebrew, " b"]),
        (f"{hebrew} 12 (ab)!", ["!", "(", "ab", ")", " ", "12", " ", hebrew]),
    ]:
        want = [glyph for part in as_seen for glyph in harfbuzz(font, part)]
        assert [it[0] for it in shaping.shape(text, font, None).glyphs] == want
    unjoined = [harfbuzz(font, letter)[0] for letter in arabic[::-1]]
    assert [it[0] for it in shaping.shape(arabic, font, None).glyphs] != unjoined


def test_a_letter_that_the_font_lacks_comes_from_the_systems_or_is_reported():
    alef = "\u05d0"
    found = fonts.fallback(alef, None)
    line, said = warnings_of(lambda: FLine().text(f"{alef}\u200d\u00a0"))
    assert not fonts.covers(fonts.font_named("sans", None), alef)
    glyph = fonts.glyph(found, found.get_nominal_glyph(ord(alef)))
    assert said == []
    assert line.bounds[2:] == pytest.approx(np.divide(glyph.bounds[2:], found.face.upem))
    _, said = warnings_of(lambda: [FLine().text("a\U0010fffd") for _ in range(2)])
    assert len(said) == 1 and "no installed font has an outline for U+10FFFD," in said[0]
    by_family, by_file = (FLine().text("g", font=it) for it in ("dejavu sans", DEJAVU))
    assert by_family.bounds == by_file.bounds


def test_chinese_comes_from_the_systems_fonts_and_a_bitmap_emoji_is_traced():
    line, said = warnings_of(lambda: FLine().text("\u6c49\u5b57\U0001f600"))
    assert (said, round(line.bounds[2])) == ([], 3)
    # A disc, with holes for two eyes and a mouth.
    face = FLine().text("\U0001f600", font="noto color emoji")
    x, y, width, height = face.bounds
    assert (width, height) == pytest.approx((1.07, 1.03), abs=0.05) and y < 0 < x
    assert 0.7 < abs(area(face)) / (math.pi * width * height / 4) < 0.9


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: FLine(cap="flat"), "round.*butt.*square"),
        (lambda: FLine(width=-1), "width is a finite number from 0 up, not -1"),
        (lambda: FLine(width="wide"), "width"),
        (lambda: FLine(dash=(0, 0)), "not all are 0"),
        (lambda: FLine(dash=(1, -1, 3)), "none is negative"),
        (lambda: FLine(color=(1, 2)), "3 or 4 numbers"),
        (lambda: FLine(color="#12"), "#rrggbb"),
        (lambda: FLine().arc(0, 0, 1, 0, math.inf), "angles are finite"),
        (lambda: FLine().pointAt(0.5), "an empty line has no points"),
        (lambda: FLine().circle(0, 0, 1).pointAt(math.nan), "from 0 to 1"),
        (lambda: FLine().union(3), "union takes another FLine, not 3"),
        (lambda: FLine().moveTo(0, 0).lineTo(1, 1, 1).offset(1), "only a flat line"),
        (lambda: FLine().circle(0, 0, 1).offset(math.inf), "an offset is a distance"),
        (lambda: on_page([], 8, 8).camera.page(0, 1), "a page cannot be 0 by 1"),
        (lambda: on_page([], 8, 8, units="ell"), "mm.*cm.*in"),
    ],
)
def test_bad_input_is_refused(make, complaint):
    with pytest.raises(Error, match=complaint):
        make()


def test_too_many_dashes_are_reported_and_the_other_lines_drawn():
    lines = FLine(width=2, dash=1e-9).rect(9, 9, 9, 9), FLine(width=2).rect(30, 30, 9, 9)
    seen, said = warnings_of(lambda: alpha_of(*lines))
    assert "at most 2000000 dashes" in said[0]
    assert (seen[9, 9], seen[30, 34]) == (0, 1)
