"""Text parameters, and pictures that Python declares, from every setter."""

import numpy as np
import pytest

from afield.cli.options import assignment
from support import write_png

BOX = """_self.param("title", "a")
_self.param("style", "soft", choices=["hard", "soft"])
_self.param("tint", (0.0, 0.0, 0.0), kind="color")
_self.param("size", 1.0)
title, box = _self.title, _self
"""
AWKWARD = ["007", "1,2", "1 2 3 4 5", "true", '"hi"', " a=b ", "", "#f00", "nan", "é字\n😀"]


def test_all_that_follows_the_equals_sign_is_text_and_other_kinds_read_it_as_before(staged):
    given = ["a.title=007", 'a.style="hard"', "a.tint=#f00", "a.size= 2 ", "late.title=1.50"]
    sheet = staged(
        {"a.py": BOX, "late.py": BOX}, 'boxes.late.run = "manual"', set=dict(map(assignment, given))
    )
    box = sheet.names["box"]
    assert (box.title, box.style, box.tint, box.size) == ("007", "hard", (1, 0, 0), 2)
    assert sheet.parameters["a.title"]["kind"] == "text"
    for typed in AWKWARD:
        address, both = assignment(f"a.title={typed}")
        assert "error" not in sheet.send("touch", address=address, exact=True, **both)
        assert sheet.names["title"] == typed
    address, both = assignment("a.size=1 2 3 4 5")
    assert "takes a number" in sheet.send("touch", address=address, **both)["error"]["message"]

    # A box that has not run by the time of a restart still gets its text.
    live = sheet.told("checkpoint")[-1]["live"]
    again = staged({"a.py": BOX, "late.py": BOX}, resume={"live": live})
    assert [again.parameters[f"{it}.title"]["value"] for it in ("a", "late")] == [typed, "1.50"]


SETTINGS = """[boxes.a]
params.title = "saved"
bind.title = { from = "osc:/name#1" }
[presets.p]
fade = 5
values = { "a.title" = "2" }
"""


def test_text_is_saved_keyed_recalled_and_set_by_osc_and_by_code(staged):
    sheet = staged({"a.py": BOX}, SETTINGS)
    assert sheet.names["title"] == "saved"
    keys = 'keys.title = [{ t = 0, value = "one" }, { t = 4, value = "two" }]'
    sheet.configure(SETTINGS.replace('params.title = "saved"', keys))
    for x, title in ((3.0, "one"), (4.0, "two")):
        sheet.send("transport", x=x)
        assert sheet.names["title"] == title
    for kind, fields, title in [
        ("preset", {"name": "p"}, "2"),
        ("osc", {"address": "/a/title", "arguments": ["3.0"]}, "3.0"),
        ("osc", {"address": "/name", "arguments": [1, "bound"]}, "bound"),
        ("osc", {"address": "/name", "arguments": [1, 0.5]}, "bound"),
        ("osc", {"address": "/a/title", "arguments": [4]}, "bound"),
    ]:
        sheet.send(kind, **fields)
        sheet.frame()
        assert sheet.names["title"] == title
    warnings = " ".join(sheet.output("warning"))
    assert (
        "follows only OSC strings" in warnings and "takes text of up to 64 KiB, not 4" in warnings
    )
    assert sheet.send("exec", code="box.title = 'code'; print(box.title)")["output"] == "code\n"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('_self.param("t", "a", 0, 1)', "has no low and high ends"),
        ('_self.param("t", "a" * 70_000)', "not 70000 bytes of text"),
        ('_self.param("t", 3, kind="text")', "takes text"),
    ],
)
def test_a_text_that_cannot_be_is_refused(staged, line, complaint):
    assert complaint in staged({"a.py": line}).error("a")[2]


def test_python_declares_a_picture_and_reads_what_it_names(staged):
    code = '_self.param("photo", "a", kind="picture")\n_self.photo.invert().show(fit="stretch")'
    sheet = staged({"a.py": "solid(1, 0, 0).show()", "b.py": code})
    assert sheet.pixels()[0, 0].tolist() == [0, 255, 255, 255]
    write_png(sheet.root / "blue.png", np.full((2, 2, 3), (0, 0, 255), "uint8"))
    sheet.send("touch", address="b.photo", value="blue.png")
    sheet.finish_builds()
    assert sheet.pixels()[0, 0].tolist() == [255, 255, 0, 255]
