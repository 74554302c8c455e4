"""sheet.toml: reading it as people write it, and changing it without disturbing the rest."""

import copy
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afield.errors import Error
from afield.sheet import Sheet, parse_settings, place_boxes
from afield.sheet.changes import changed, renamed
from afield.sheet.keys import BINDING, BOX, SHEET
from support import ROOT

SAMPLE = ROOT / "tests" / "samples" / "sheet-format-1"
TEXT = (SAMPLE / "sheet.toml").read_text()
MEANING = {
    "format": 1,
    "duration": 20.0,
    "stateless": True,
    "boxes": {
        "wave": {
            "frame": [0.0, 1.0, 20.0, 1.0],
            "run": "open",
            "private": False,
            "timeout": 2.0,
            "properties": {"note": "verse"},
            "params": {"speed": 0.25},
            "keys": {
                "tint": [
                    {"t": 0.0, "value": [0.0, 0.0, 1.0, 1.0], "ease": "smooth"},
                    {"t": 8.0, "value": [1.0, 0.5, 0.0, 1.0], "ease": "linear"},
                ]
            },
            "bind": {"speed": {"from": "midi:cc/1/74", "range": [0.0, 2.0], "smooth": 0.05}},
        },
        "title": {"frame": [0.0, 0.0, 4.0, 1.0], "run": "timeline"},
    },
}


def refusal(text):
    with pytest.raises(Error) as caught:
        parse_settings(text)
    return caught.value


def comments(text):
    return re.findall(r"#.*", text)


def test_the_format_1_sample_opens():
    assert Sheet.at(SAMPLE).read_settings() == (MEANING, [])
    assert list(place_boxes(["wave", "title"], MEANING)) == ["title", "wave"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip().replace("  ", "\t").encode(),
        re.sub(r"(\d)\.0\b", r"\1", TEXT).encode(),
        TEXT.replace("format = 1", "format = 1.0").encode(),
    ],
    ids=["windows", "old mac", "tabs", "ints for floats", "a float for an int"],
)
def test_it_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "sheet.toml").write_bytes(saved)
    found, warnings = Sheet.at(tmp_path).read_settings()
    assert (found, warnings) == (MEANING, [])
    assert all(type(number) is float for number in found["boxes"]["wave"]["frame"])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "sheet.toml").write_bytes("# café\nduration = 1".encode(encoding))
    with pytest.raises(Error, match=r"sheet\.toml:1: .*save it again as UTF-8"):
        Sheet.at(tmp_path).read_settings()


@pytest.mark.parametrize(
    ("right", "wrong", "line", "advice"),
    [
        ("duration = 20.0", 'duration = "20"', 3, "write 20, with no quotes"),
        ("duration = 20.0", "duration = 0", 3, "a number above 0"),
        ("duration = 20.0", "duration = nan", 3, "a number above 0"),
        ("duration = 20.0", "duration = 20,5", 3, "decimal point"),
        ("duration = 20.0", "duration: 20", 3, "write = in place of :"),
        ('"timeline"', '"timelime"', 23, 'did you mean "timeline"?'),
        ('"timeline"', "timeline", 23, "put text in quotes"),
        ('"open"', "\u201copen\u201d", 8, "straight quotes"),
        ("private = false", "private = False", 9, "lower case"),
        ("private = false", "private = 0", 9, "true or false"),
        ("[0.0, 0.0, 4.0, 1.0]", "[0.0, 4.0]", 22, "[x, y, width, height]"),
        ("speed = 0.25", "speed = .25", 12, "a digit on each side"),
        ('"smooth" }', '"Smooth" }', 15, 'did you mean "smooth"?'),
        ("{ t = 8.0", "{ tt = 8.0", 16, 'did you mean it by "tt"?'),
        ("[boxes.title]", "[boxes.my title]", 21, "in quotes"),
        ("[boxes.title]", "[boxes.wave]", 21, "once"),
        ("[boxes.title]", "<<<<<<< HEAD", 21, "finish the merge"),
    ],
)
def test_a_mistake_gets_its_line_and_advice(right, wrong, line, advice):
    error = refusal(TEXT.replace(right, wrong))
    assert (error.file, error.line) == ("sheet.toml", line)
    assert advice in error.message


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [("duration", "duraton", 3), ("private", "Private", 9), ("smooth =", "smoth =", 18)],
)
def test_an_unknown_key_is_kept_with_a_suggestion(right, wrong, line):
    text = TEXT.replace(right, wrong)
    (warning,) = parse_settings(text)[1]
    assert warning.line == line
    assert f'did you mean "{right.strip(" =")}"?' in warning.message
    assert wrong in changed(text, [(["boxes", "title", "run"], "manual")])


def test_a_newer_format_is_refused_by_name_before_anything_else():
    text = 'duration = "3 bars"\nformat = 2\n'
    assert str(refusal(text)).startswith("sheet.toml:2: the sheet is in format 2")
    with pytest.raises(Error, match="format 2"):
        changed(text, [(["format"], 1)])


def test_deep_nesting_is_refused():
    assert "nested too deeply" in refusal("a = " + "[" * 100_000).message


def test_a_change_touches_only_its_own_value():
    assert changed(TEXT, [(["duration"], 30.0)]) == TEXT.replace("n = 20.0", "n = 30.0")
    speed = ["boxes", "wave", "params", "speed"]
    assert changed(TEXT, [(speed, 0.75)]) == TEXT.replace("0.25", "0.75")
    assert changed(TEXT, [(["boxes"], MEANING["boxes"]), (["duration"], 20)]) == TEXT


def test_keyframes_that_stay_keep_their_comments():
    first, last = MEANING["boxes"]["wave"]["keys"]["tint"]
    middle = {"t": 4.0, "value": [0.0, 1.0, 0.0, 1.0], "ease": "hold"}
    for keys in ([first, middle, last], [first, last | {"t": 9.0}]):
        text = changed(TEXT, [(["boxes", "wave", "keys", "tint"], keys)])
        assert parse_settings(text)[0]["boxes"]["wave"]["keys"]["tint"] == keys
        assert comments(text) == comments(TEXT)


def test_removing_a_box_keeps_the_comment_on_the_next():
    text = changed(TEXT, [(["boxes", "wave"], None)])
    assert "# Shown for the first four seconds.\n[boxes.title]" in text
    assert "wave" not in text


def test_a_dotted_parameter_is_changed_where_it_stands():
    text = "[boxes.a.params]\nblur.radius = 3 # wide\n"
    assert changed(text, [(["boxes", "a", "params", "blur.radius"], 4)]) == text.replace("3", "4")


def test_a_change_that_would_spoil_the_file_is_refused():
    with pytest.raises(Error, match="duration should be a number"):
        changed(TEXT, [(["duration"], "long")])


def test_a_renamed_box_keeps_its_place_and_its_comments():
    assert renamed(TEXT, "wave", "big wave") == TEXT.replace("boxes.wave", 'boxes."big wave"')
    text = "boxes.a.run = 'manual' # a\n[boxes.b.params]\na = 1\n[boxes.'a'.params]\na = 2\n"
    assert renamed(text, "a", "c") == text.replace("boxes.a", "boxes.c").replace("'a'", "c")


LAYOUTS = [
    "",
    TEXT,
    "# one\nboxes.wave.run = 'manual' # two\nboxes.title.params.speed = 1\nduration = 3",
    "boxes = { wave = { params = { speed = 1 } }, title = {} } # one\n",
    "[boxes.wave.params] # one\nspeed = 1\n[boxes.title]\n# two\n[boxes.wave]\nrun = 'manual'\n",
    "[[boxes.wave.keys.tint]]\nt = 0\nvalue = 1\n[[boxes.wave.keys.tint]]\nt = 1\nvalue = 2\n",
    "[boxes]\nwave.params.speed = 1\nwave.params.tint = 2 # one\ntitle.run = 'open'\n",
    "[boxes.wave]\nparams.speed = 1\nrun = 'open'\nparams.tint = 2\n[mine]\nx = 1 # one\n",
]
NAMES = st.sampled_from(["speed", "tint", "é x", 'a"]\n[b'])
BOXES = st.sampled_from(["wave", "title", "new one"])
NUMBERS = st.sampled_from([0.0, 1.0, 2.5, -3e-7])
KEYFRAMES = st.lists(st.fixed_dictionaries({"t": NUMBERS, "value": NUMBERS}), max_size=3)
TABLES = st.one_of(
    st.tuples(st.just("params"), NAMES, st.none() | NUMBERS | st.booleans()),
    st.tuples(st.just("keys"), NAMES, st.none() | KEYFRAMES),
    st.tuples(st.just("bind"), NAMES, st.sampled_from([None, {"from": "midi:cc/1/2"}])),
    st.tuples(st.just("properties"), NAMES, st.sampled_from([None, "x = 1\n'''", {"a": [1]}])),
    st.tuples(st.just("frame"), st.none() | st.just([1.0, 2.0, 3.0, 4.0])),
    st.tuples(st.none() | st.just({"run": "manual", "params": {"speed": 2.0}})),
)
CHANGES = st.builds(lambda box, rest: (["boxes", box, *rest[:-1]], rest[-1]), BOXES, TABLES)
CHANGES |= st.tuples(st.just(["duration"]), st.sampled_from([None, 5.0]))


def pruned(value):
    """With no empty tables, which mean nothing."""
    if not isinstance(value, dict):
        return value
    return {key: item for key, each in value.items() if (item := pruned(each)) != {}}


@settings(max_examples=100)
@given(st.sampled_from(LAYOUTS), st.lists(CHANGES, min_size=1, max_size=5))
def test_changes_mean_what_they_would_to_a_dictionary(text, changes):
    want = tomllib.loads(text)
    for (*outer, key), value in changes:
        table = want
        for name in outer:
            table = table.setdefault(name, {})
        table.pop(key, None)
        table |= {} if value is None else {key: copy.deepcopy(value)}
    after = changed(text, changes)
    assert pruned(tomllib.loads(after)) == pruned(want)
    if all(len(path) != 2 and value is not None and "keys" not in path for path, value in changes):
        assert comments(after) == comments(text)


def test_the_manual_lists_every_key():
    manual = "".join(
        (ROOT / "docs" / page).read_text(encoding="utf-8")
        for page in ("start/sheets.md", "perform/control.md")
    )
    assert [key for key in (*SHEET, *BOX, *BINDING) if not re.search(rf"`\[*{key}\b", manual)] == []


def test_a_table_that_is_added_is_set_apart_from_the_next():
    text = "[boxes.a]\nlayer = 'x'\n\n[layers.x]\nopacity = 0\n[tempo]\nbpm = 90\n"
    after = changed(text, [(["boxes", "b"], {"layer": "x"})])
    assert after == text.replace("[layers", '[boxes.b]\nlayer = "x"\n\n[layers')
