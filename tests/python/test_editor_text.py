"""The parts of the editor that need neither a window nor a show."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afield.editor.documents import Document
from afield.editor.highlights import highlights
from afield.editor.literals import LiteralEdit, literal_at, literals_in
from afield.editor.output_log import ENTRIES, LogEntry, OutputLog
from afield.editor.tasks import Export
from afield.editor.text import (
    Place,
    changed_lines,
    difference,
    moved_line,
    next_indentation,
    opening_indentation,
    runnable,
)
from afield.editor.values import INFINITY_COLOUR, NAN_COLOUR, lay_out
from afield.errors import Error

TEXT = st.text("ab\nж", max_size=12)


@given(TEXT, TEXT)
def test_a_difference_turns_one_text_into_the_other(old, new):
    start, end, text = difference(old, new)
    lines = old.split("\n")
    head, tail = (sum(len(line) + 1 for line in lines[: p.line]) + p.column for p in (start, end))
    assert old[:head] + text + old[tail:] == new


def test_a_diff_shows_changes_among_their_neighbours():
    old = "\n".join(map(str, range(1, 41)))
    rows = changed_lines(old, old.replace("\n2\n", "\ntwo\n").replace("\n30\n", "\n"))
    changes = [("-", 2, "2"), ("+", 2, "two"), ("@", 0, ""), ("-", 30, "30")]
    assert [row for row in rows if row[0] != " "] == changes
    assert changed_lines(old, old) == []


def test_an_error_follows_its_line():
    assert moved_line("a\nb\nc\n", "x\ny\na\nb\nc\n", 2) == 4
    assert moved_line("a\nb\nc\n", "a\nb\nx\nc\n", 2) == 2
    assert moved_line("a\nb\nc\n", "b\nc\n", 3) == 2


@pytest.mark.parametrize(
    ("before", "language", "indent"),
    [
        ("def f():  # note", "python", "    "),
        ("    x = 1  # as in:", "python", "    "),
        ("    return x", "python", ""),
        ('s = "("', "python", ""),
        ("\tif (a) {", "opencl", "\t\t"),
        ("case 1:", "glsl", ""),
    ],
)
def test_enter_indents(before, language, indent):
    assert next_indentation(before, language) == indent


def test_a_closing_bracket_finds_its_opening_line():
    text = "void f() {\n  if (a) {  // {\n    g(1);\n    }"
    assert opening_indentation(text, Place(3, 5), "opencl") == "  "
    assert opening_indentation("  }", Place(0, 3), "opencl") is None


def test_a_selection_from_inside_a_block_runs():
    text = "def f():\n    a = 1\n    b = 2\n"
    assert runnable(text, Place(1, 4), "a = 1\n    b = 2") == "a = 1\nb = 2"


def test_accents_skip_comments_and_strings_that_began_above():
    text = '/* kernel\nf() */ kernel void g(uint4 a) {  // h()\n  if(a) k("m()");'
    found = [(line, a.word, a.kind) for line, a in highlights(text, range(1, 3), "opencl")]
    assert found == [
        (1, "kernel", "keyword"),
        (1, "g", "call"),
        (1, "uint4", "type"),
        (2, "k", "call"),
    ]
    text = 's = """\nf(_r)"""; _r = g("#", _x)  # h()'
    assert [a.word for _, a in highlights(text, range(1, 2), "python")] == ["_r", "g", "_x"]


def dragged(line, column, steps, fine=False):
    document = Document.saved("a.cl", f"first\n{line}\nlast")
    LiteralEdit(document, 1, literal_at(line, column)).drag(steps, fine)
    return document.text.split("\n")[1]


@pytest.mark.parametrize(
    ("line", "column", "steps", "result"),
    [
        ("x = 0.5f;", 5, 7, "x = 0.57f;"),
        ("n = 3", 4, -5, "n = -2"),
        ("x = -0.5", 6, 100, "x = 0.50"),
        ("a-0.5f", 3, -100, "a- -0.50f"),
        ("n = 2u;", 4, -9, "n = 0u;"),
        ("e = 3e-4", 4, 1, "e = 0.0004"),
        ("x = 1.0", 4, 0, "x = 1.0"),
        ("é = 1.0  # ж 2.0", 13, 1, "é = 1.0  # ж 2.01"),
    ],
)
def test_dragging_a_number_keeps_its_manner(line, column, steps, result):
    assert dragged(line, column, steps) == result


def test_digits_in_names_are_not_numbers():
    assert [n.values for n in literals_in("float4 v2 = a.s0 + 0x1F + 7;")] == [[7.0]]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("c = Color4(1, 0, 0, 1)", "colour"),
        ("(float4)(0.5f, 0.7f, 1.0f, 1.0f)", "colour"),
        ("vec2(0.5, -2.0)", "pair"),
        ("Vector3(0, 1, 0)", "number"),
        ("range(0, 1)", "number"),
    ],
)
def test_colours_and_pairs_are_told_from_other_numbers(line, kind):
    assert literals_in(line)[0].kind == kind


def test_a_picked_colour_is_plain_source_and_gives_way_to_another_change():
    document = Document.saved("a.frag", "vec3(0.5, 0.7, 1.0) * x")
    touch = LiteralEdit(document, 0, literals_in(document.text)[0])
    touch.set([0.123, 0.7, 0.0])
    assert document.text == "vec3(0.12, 0.7, 0.00) * x"
    document.text = "typed"
    touch.set([1, 1, 1])
    assert document.text == "typed"


def test_changes_to_different_lines_merge_and_to_the_same_line_do_not():
    document = Document.saved("a.py", "a\nb\nc\n")
    document.text = "A\nb\nc\n"
    document.found_on_disk("a\nb\nC\n")
    assert document.conflict
    assert document.merged() == "A\nb\nC\n"
    document.found_on_disk("x\nb\nc\n")
    assert document.merged() is None


def test_the_console_is_bounded_and_counts_repeats():
    console = OutputLog()
    for n in range(ENTRIES + 5):
        console.add(LogEntry("a", "print", f"{n}\n"))
    for count in (1, 2, 60):
        console.add(LogEntry("a", "error", "oops", count=count))
    assert len(console.entries) == ENTRIES
    assert [(e.text, e.count) for e in console.entries][-2:] == [
        (f"{ENTRIES + 4}", 1),
        ("oops", 60),
    ]


def test_one_nan_shows_however_far_the_picture_is_scaled_down():
    array = np.full((3000, 5, 1), 0.5, np.float32)
    array[1, 1], array[2998, 4] = np.nan, np.inf
    values = lay_out(array)
    assert (values.nans, values.infinities, values.first_bad) == (1, 1, 6)
    assert (values.low, values.high) == (0.5, 0.5)
    assert tuple(values.picture[-1, 0, :3]) == NAN_COLOUR
    assert tuple(values.picture[0, 1, :3]) == INFINITY_COLOUR
    assert tuple(values.picture[500, 0]) == (128, 128, 128, 255)


def test_a_flat_buffer_folds_into_rows():
    values = lay_out(np.arange(10, dtype=np.int32), channels=2, width=2, stretch=True)
    assert values.count == 5
    assert values.grid[1].tolist() == [[4, 5], [6, 7]]


def test_an_export_counts_its_frames():
    assert "--frames=60" in Export("a.mp4", seconds=2.5, fps=24).arguments()
    assert "--frames=1" in Export("a.PNG").arguments()
    assert "--frames=600" in Export("a%04d.png").arguments()
    with pytest.raises(Error, match="above zero"):
        Export("a.mp4", fps=0).arguments()
