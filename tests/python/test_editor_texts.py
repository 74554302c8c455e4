"""What the editor does to a sheet's texts and names, with no window: sheet.toml as a text, a
renamed box, and Python added to a box that had none."""

import shutil

import numpy as np
import pytest

from afield.editor import boxes, conflicts, layers, parameters, running, settings_text, view_memory
from afield.editor.documents import Document
from afield.editor.probe import Span
from afield.editor.view_memory import TextView, View
from afield.errors import Error
from afield.protocol.events import MidiMessageEvent, PresetEvent
from afield.sheet import Sheet
from afield.supervisor.places import state_folder
from support import ROOT
from test_editor_session import start as start

PIXEL = "canvas.read()[0, 0, :3].tolist()"
SHADER = """uniform float red;    // = 0 [0, 1]
uniform float green;  // = 0 [0, 1]
uniform float blue;   // = 0 [0, 1]
void main() { gl_FragColor = vec4(red, green, blue, 1); }
"""
SETTINGS = """# mine
[edits]
land = "take"

[boxes.a]  # the first
keys.green = [{ t = 0, value = 0.4 }]
bind.blue = { from = "midi:cc/1/7" }

[boxes.b]
params.under = "a"

[presets.p]
values = { "a.red" = 1.0, "b.under" = "a" }

[presets.out]
stop = ["b", "a"]
"""
OVER = """uniform sampler2D under;  // = _previous
void main() { gl_FragColor = texelFetch(under, ivec2(0), 0); }
"""


def test_a_renamed_box_keeps_all_that_named_it(start):
    bench = start(a_frag=SHADER, b_frag=OVER, sheet_toml=SETTINGS)
    session, show = bench.session, bench.show
    bench.wait(lambda: {"a.red", "b.under"} <= {*show.parameters})
    parameters.touch(session, "a.red", [0.2])
    bench.wait(lambda: bench.value(PIXEL) == [51, 102, 0])

    boxes.rename(session, "a", "zed")
    bench.wait(lambda: "zed.red" in show.parameters and "a.red" not in show.parameters)
    bench.wait(lambda: bench.value(PIXEL) == [51, 102, 0])
    assert (show.parameters["zed.red"].holder, show.parameters["b.under"].value) == ("live", "zed")
    assert bench.toml()["presets"]["p"]["values"] == {"zed.red": 1.0, "b.under": "zed"}
    assert bench.toml()["presets"]["out"]["stop"] == ["b", "zed"]
    assert "[boxes.zed]  # the first" in (bench.root / "sheet.toml").read_text()
    turned = {"type": "control_change", "channel": 0, "control": 7, "value": 127}
    session.post(MidiMessageEvent("knobs", turned))
    session.post(PresetEvent("p"))
    bench.wait(lambda: bench.value(PIXEL) == [255, 102, 255])

    session.undo.undo()
    bench.wait(lambda: "a.red" in show.parameters and "zed.red" not in show.parameters)
    bench.wait(lambda: bench.value(PIXEL) == [255, 102, 255])
    assert bench.toml()["presets"]["p"]["values"] == {"a.red": 1.0, "b.under": "a"}


@pytest.mark.parametrize(
    ("end", "code", "cue"),
    [
        ("py", "solid%s.show()", "false"),
        ("frag", "void main() { _output = vec4(vec3%s, 1); }", "true"),
    ],
)
def test_a_renamed_box_plays_its_unsaved_text_and_its_edit_still_waits(start, end, code, cue):
    toml = 'edits.land = "take"\nboxes.box.layer = "box"\nlayers.box.opacity = 0'
    saved = code % "(1, 0, 0)"
    bench = start(**{f"box_{end}": saved}, sheet_toml=f"edits.cue = {cue}\n{toml}")
    session, show = bench.session, bench.show

    def edit(colour):
        session.document.text = code % colour
        running.run(session, "box")
        bench.wait(lambda: show.set.waiting and not show.building)

    def take(says):
        running.take(session)
        bench.wait(lambda: session.notice.text.startswith(says))

    bench.wait(lambda: "_layers.box.opacity" in show.parameters)
    layers.play(session, "_layers.box.opacity", 1.0)
    take("No edit is waiting")
    edit("(0, 1, 0)")
    take(f"Took box.{end}")
    bench.wait(lambda: bench.value(PIXEL) == [0, 255, 0])
    edit("(0, 0, 1)")

    layers.rename_box(session, "box", "sky")
    bench.wait(
        lambda: show.set.waiting == [f"sky.{end}"] and "_layers.sky.opacity" in show.parameters
    )
    bench.wait(lambda: not show.building)
    assert bench.value(PIXEL) == [0, 255, 0]
    take(f"Took sky.{end}")
    bench.wait(lambda: bench.value(PIXEL) == [0, 0, 255] and [*show.reports] == ["sky"])
    assert (bench.root / f"sky.{end}").read_text() == saved

    session.undo.undo()  # and the fader is where it was put, not where it was saved
    bench.wait(lambda: [*show.reports] == ["box"] and "_layers.box.opacity" in show.parameters)
    bench.wait(lambda: bench.value(PIXEL) == [0, 0, 255])


def test_a_new_box_that_waits_for_take_is_run_without_an_error(start):
    bench = start(a_py="", sheet_toml='edits.land = "take"')
    name = boxes.make(bench.session)
    bench.wait(lambda: bench.show.set.waiting)
    bench.session.document.text = "solid(1, 0, 0).show()"
    running.run(bench.session, name)
    bench.value("1")
    assert not bench.session.notice.text
    running.take(bench.session)
    bench.wait(lambda: bench.value(PIXEL) == [255, 0, 0])


KERNEL = """kernel void fill(write_only image2d_t out,
                 float level  // = 0 [0, 1]
) {
  write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(level, 1, 0, 1));
}
"""
SWAP = """uniform sampler2D under;  // = _below
uniform float gain;  // = 1
void main() { gl_FragColor = vec4(gain * texelFetch(under, ivec2(0), 0).bgr, 1); }
"""


def test_python_added_to_a_lone_kernel_or_shader_does_what_the_box_did(start):
    bench = start(a_cl=KERNEL, b_frag=SWAP)
    session = bench.session
    bench.wait(lambda: {"a.level", "b.gain"} <= {*bench.show.parameters})
    parameters.touch(session, "a.level", [0.2])
    bench.wait(lambda: bench.value(PIXEL) == [0, 255, 51])
    for name in "ab":
        boxes.add_text(session, name, ".py")
        bench.wait(lambda name=name: bench.show.boxes[name].files[0] == f"{name}.py")
        session.documents[f"{name}.py"].text += f"print('{name} is Python')\n"
        running.run(session, name)
        bench.wait(lambda name=name: f"{name} is Python" in bench.printed())
        bench.wait(lambda: bench.value(PIXEL) == [0, 255, 51])
    parameters.touch(session, "a.level", [1.0])
    session.documents["b.py"].text += "b.gain = 0.4\n"
    running.run(session, "b")
    bench.wait(lambda: bench.value(PIXEL) == [0, 102, 102])
    assert not [entry for entry in session.log.entries if entry.level != "print"]


def test_a_shader_added_to_an_empty_box_is_shown(start):
    bench = start(a_py="")
    boxes.add_text(bench.session, "a", ".frag")
    bench.wait(lambda: "a.tint" in bench.show.parameters)
    bench.session.documents["a.frag"].text = "void main() { _output = vec4(0, 1, 0, 1); }"
    running.run(bench.session, "a")
    bench.wait(lambda: bench.value(PIXEL) == [0, 255, 0])
    bench.session.undo.undo()
    assert bench.files() == {"a.py": ""}
    assert not [entry for entry in bench.session.log.entries if entry.level == "error"]


@pytest.mark.parametrize("python", [{}, {"a_py": boxes._SHOWING}])
def test_a_renamed_kernel_does_not_miss_its_old_file(start, python):
    bench = start(a_cl=KERNEL, **python)
    bench.wait(lambda: "a.level" in bench.show.parameters)
    boxes.rename(bench.session, "a", "b")
    bench.wait(lambda: "b.level" in bench.show.parameters and [*bench.show.boxes] == ["b"])
    assert bench.value(PIXEL) == [0, 255, 0]
    assert not [entry for entry in bench.session.log.entries if entry.level == "error"]


TOY = "void mainImage(out vec4 c, vec2 p) { c = vec4(float(iFrame) / 255.0, 1, 0, 1); }\n"


def test_python_added_to_another_hosts_shader_plays_it_and_follows_its_edits(staged):
    python = boxes._as_python("a", "a.frag")
    alone = staged({"a.frag": TOY}, frames=3).pixels()
    assert np.array_equal(staged({"a.frag": TOY, "a.py": python}, frames=3).pixels(), alone)
    sheet = staged({"a.frag": TOY})
    sheet.save({"a.py": python})
    assert sheet.pixels()[0, 0, 1:3].tolist() == [255, 0]
    sheet.save({"a.frag": TOY.replace("1, 0, 1", "0, 1, 1")})
    assert (sheet.pixels()[0, 0, 1:3].tolist(), sheet.error("a")) == ([0, 255], None)


def test_sheet_toml_is_typed_in_while_panels_and_other_programs_change_it(start):
    bench = start(a_py='_self.param("title", "a")\n_self.param("n", 1.0)\ntitle = _self.title')
    session, show, file = bench.session, bench.show, bench.root / "sheet.toml"
    bench.wait(lambda: "a.title" in show.parameters)
    session.open_settings()
    document = session.document
    bench.settle()
    document.text += "# typed\nduration = 3  # short\nfpss = 2\n"
    assert [(it.line, "fps" in it.message) for it in settings_text.faults_in(document, show)] == [
        (4, True)
    ]
    document.text = document.text.replace("fpss = 2", "fps = [")
    assert settings_text.faults_in(document, show)[0].line == 4
    document.text = document.text.replace("fps = [", "fps = 2")

    boxes.set_option(session, "a", "run", "open")
    bench.wait(lambda: "open" in document.text)
    file.write_text("# theirs\nseed = 5\n" + file.read_text())
    bench.wait(lambda: "# theirs" in document.text)
    assert document.dirty and not document.conflict

    parameters.set_live(session, "a.title", ' 1, "2" = é\n')
    parameters.touch(session, "a.n", [5.0])
    bench.wait(lambda: bench.value("title") == ' 1, "2" = é\n')
    parameters.store_preset(session, "p")
    bench.wait(lambda: "presets" in document.text)
    session.save()
    bench.wait(lambda: session.notice.text == "Saved" and "params" in document.text)
    saved = bench.toml()
    assert (saved["duration"], saved["fps"], saved["seed"]) == (3, 2, 5)
    assert saved["boxes"]["a"]["params"]["title"] == ' 1, "2" = é\n'
    assert saved["presets"]["p"]["values"]["a.title"] == ' 1, "2" = é\n'
    assert all(it in file.read_text() for it in ("# typed", "# short", "# theirs"))

    # A value that is typed wins over the slider's, and Run saves this text alone.
    parameters.touch(session, "a.n", [6.0])
    document.text = document.text.replace("n = 5.0", "n = 7.0")
    running.run_text(session)
    bench.wait(lambda: show.parameters["a.n"].value == 7 and not document.dirty)

    document.text = document.text.replace("fps = 2", "fps = 3")
    file.write_text(file.read_text().replace("fps = 2", "fps = 4"))
    bench.wait(lambda: document.conflict)
    with pytest.raises(Error, match="also changed on disk"):
        running.run_text(session)
    conflicts.resolve(session, document, "theirs")
    bench.wait(lambda: list(bench.root.glob("_conflicts/*.toml")))
    assert "fps = 3" in next(bench.root.glob("_conflicts/*.toml")).read_text()
    assert "fps = 4" in document.text


@pytest.mark.parametrize(
    ("mine", "theirs", "merged"),
    [
        ("a = 1\nb = 2  # b\n", "a = 1\nc = 3\n", "a = 1\nb = 2  # b\nc = 3\n"),
        ("a = 1\nb = 2\n", "a = 1\nb = 3\n", None),
        ("a = 1\nb = 2\n", "a = 1\nc = 3  # would be lost\n", None),
        ("a = 1\nb = [\n", "a = 1\nc = 3\n", None),
    ],
)
def test_two_additions_to_sheet_toml_are_merged_only_if_nothing_is_lost(mine, theirs, merged):
    document = Document.saved("sheet.toml", "a = 1\n")
    document.text = mine
    document.found_on_disk(theirs)
    settings_text.catch_up(document)
    assert (document.text, document.conflict) == (merged or mine, not merged)


def test_the_probed_expression_follows_the_typing():
    span = Span("a = b * 2.0;", 4, 11)
    for text, expression in [
        ("// x\na = b * 2.0;", "b * 2.0"),
        ("// x\na = b * 2.0; // y", "b * 2.0"),
        ("// x\na = b * 12.5; // y", "b * 12.5"),
    ]:
        span = span.moved_to(text)
        assert text[span.start : span.end] == expression


def test_the_format_1_view_opens_and_a_spoilt_or_newer_one_is_passed_over(tmp_path):
    sheet = Sheet.at(tmp_path)
    shutil.copytree(ROOT / "tests" / "samples" / "state-format-1", state_folder(sheet))
    view = view_memory.load(sheet)
    assert (view.path, view.texts) == ("wave.cl", {"wave.cl": TextView(40, 2, 31)})
    assert view.layout["fronts"] == {"Code/picture": "Probe"}
    file = state_folder(sheet) / "view.json"
    text = file.read_text()
    for spoilt in (text[:30], text.replace(": 1,", ": 2,", 1), text.replace("40", "-4"), "[]"):
        file.write_text(spoilt)
        assert view_memory.load(sheet) == View()


def test_a_new_box_that_waits_for_take_is_not_put_on_air_by_a_rename(start):
    bench = start(a_py="solid(0, 0, 1).show()", sheet_toml='edits.land = "take"')
    name = boxes.add(bench.session, "box", {".py": "solid(1, 0, 0).show()"}, {})
    bench.wait(lambda: bench.show.set.waiting)
    boxes.rename(bench.session, name, "sky")
    bench.wait(lambda: bench.show.set.waiting != ["box.py"])
    assert bench.show.set.waiting == ["sky.py"] and bench.value(PIXEL) == [0, 0, 255]
    running.take(bench.session)
    bench.wait(lambda: bench.value(PIXEL) == [255, 0, 0])
