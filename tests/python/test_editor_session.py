"""The editor's state and commands with no window, against a real supervisor and stage."""

import subprocess
import sys
import tomllib

import numpy as np
import psutil
import pytest

from afield.editor import boxes, conflicts, layers, parameters, running, unsaved
from afield.editor.completion import Completion
from afield.editor.on_air import OnAir
from afield.editor.show_state import fault_lines
from afield.editor.tasks import Export
from afield.editor.text import Place
from afield.editor.value_watch import ValueWatch
from afield.editor.workspace import StartOptions, Workspace
from afield.errors import Error
from afield.protocol.events import ExecEvent, LearnEvent, MidiMessageEvent, TransportEvent
from afield.protocol.requests import HistoryRequest
from afield.sheet import Sheet
from editor_driver import end_show, until
from support import read_png
from wire import ask


class Bench:
    """A workspace on a new sheet."""

    def __init__(self, root, files):
        root.mkdir()
        for name, text in files.items():
            (root / name).write_text(text)
        self.root = root
        self.workspace = Workspace(Sheet.at(root), StartOptions(size=(64, 36), mode="headless"))
        self.session, self.show = self.workspace.session, self.workspace.session.show
        self.wait(lambda: self.show.reports)

    def wait(self, condition):
        def met():
            self.workspace.pump()
            self.session.news.clear()
            return condition()

        return until(met, lambda: list(self.session.log.entries)[-5:])

    def settle(self):
        done = []
        self.session.after_replies(lambda: done.append(True))
        self.wait(lambda: done)

    def printed(self):
        return [entry.text for entry in self.session.log.entries if entry.level == "print"]

    def value(self, code):
        replies = []
        self.session.post(ExecEvent(f"print(repr({code}))"), replies.append)
        return eval(self.wait(lambda: replies)[0].output)

    def files(self):
        self.settle()
        return {p.name: p.read_text() for p in self.root.iterdir() if p.suffix in (".py", ".cl")}

    def toml(self):
        self.settle()
        return tomllib.loads((self.root / "sheet.toml").read_text())


@pytest.fixture
def start(tmp_path):
    made = []

    def start(**files):
        made.append(Bench(tmp_path / "sheet", {k.replace("_", "."): v for k, v in files.items()}))
        return made[0]

    yield start
    for bench in made:
        bench.workspace.close(end_show=True)
    end_show(tmp_path / "sheet")


def test_the_editor_never_loads_the_engine():
    code = (
        "import sys, afield.cli.edit, afield.editor.ui.app; print('afield._engine' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_seed_steps_and_is_undone_and_a_snap_gets_a_new_name(start, tmp_path, monkeypatch):
    bench = start(a_py="x = Math.random()", sheet_toml="seed = 7\nsize = [1, 1]")
    session, first = bench.session, bench.value("x")
    session.set_seed(bench.show.seed + 1)
    assert (bench.toml()["seed"], bench.show.seed) == (8, 8)
    bench.wait(lambda: bench.value("x") != first)
    session.undo.undo()
    bench.wait(lambda: bench.value("x") == first)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheet-001.png").write_text("mine")
    bench.workspace.snap()
    bench.wait(lambda: session.notice.text.startswith("Snap"))
    assert read_png(tmp_path / "sheet-002.png").shape == (36, 36, 4)
    assert (tmp_path / "sheet-001.png").read_text() == "mine"


def test_every_change_to_the_boxes_reaches_the_disk_and_can_be_undone(start):
    bench = start(a_py="x = 1\n", sheet_toml="# mine\nduration = 8\n")
    session = bench.session
    session.documents["a.py"].text = "x = 2\n"
    assert boxes.make(session) == "box"
    boxes.add_text(session, "box", ".cl")
    boxes.place(session, "box", (1, 3, 2, 1))
    boxes.rename(session, "box", "été")
    assert boxes.duplicate(session, "a") == "a2"
    boxes.delete(session, "a")
    for name in ("a2", "_x", "a/b"):
        with pytest.raises(Error):
            boxes.rename(session, "été", name)
    after, tables = bench.files(), bench.toml()["boxes"]
    assert sorted(after) == ["a2.py", "été.cl", "été.py"]
    assert after["a2.py"] == "x = 2\n"
    assert tables == {
        "été": {"frame": [1, 3, 2, 1]},
        "a2": {"frame": [0, 1, 8, 1], "private": True},
    }
    for _ in range(6):
        session.undo.undo()
    assert bench.files() == {"a.py": "x = 1\n"}
    assert session.documents["a.py"].text == "x = 2\n"
    assert not any(bench.toml().get("boxes", {}).values())
    assert (bench.root / "sheet.toml").read_text().startswith("# mine\n")
    for _ in range(6):
        session.undo.redo()
    assert bench.files() == after
    assert bench.toml()["boxes"] == tables
    assert not [entry for entry in session.log.entries if entry.level == "error"]


def test_running_errors_completion_and_history(start):
    bench = start(a_py="def wobble(amount): return 1 / amount\nprint('one')\n", b_py="")
    session, document = bench.session, bench.session.documents["a.py"]
    first = document.text
    document.text = first.replace("one", "two")
    running.run(session, "a")
    bench.wait(lambda: "two" in bench.printed())
    running.run_text(session, Place(1, 0), "print(wobble(4))")
    bench.wait(lambda: "0.25" in bench.printed())
    assert bench.printed().count("two") == 1
    assert bench.files()["a.py"] == first

    other = session.documents["b.py"]
    other.text = "\n\nwobble(0)\n"
    running.run(session, "b")
    bench.wait(lambda: bench.show.fault("b"))
    assert list(fault_lines("a.py", bench.workspace.faults())) == [1]
    assert list(fault_lines("b.py", bench.workspace.faults())) == [3]

    completion = Completion(session)
    other.text = "wobble(wob"
    completion.typed(other, Place(0, 10), other.text)
    bench.wait(lambda: completion.pump() or completion.choices)
    assert [choice.name for choice in completion.choices] == ["wobble"]
    assert "wobble(amount)" in completion.signature.text

    replies = []
    session.post(HistoryRequest("a"), replies.append)
    running.restore(session, "a", bench.wait(lambda: replies)[0].versions[-1].files)
    assert document.text == first
    bench.wait(lambda: bench.printed().count("one") > 1)


def test_an_outside_change_is_picked_up_and_a_conflict_loses_neither_text(start):
    bench = start(a_py="x = 1\n")
    session, document, file = bench.session, bench.session.documents["a.py"], bench.root / "a.py"
    file.write_text("x = 2\n")
    bench.wait(lambda: document.text == "x = 2\n")
    document.text = "x = 'mine'\n"
    file.write_text("x = 'theirs'\n")
    session.save()  # before the editor has heard of the change
    bench.wait(lambda: document.conflict)
    assert (document.text, bench.files()["a.py"]) == ("x = 'mine'\n", "x = 'theirs'\n")
    conflicts.resolve(session, document, "mine")
    session.save()
    assert bench.files()["a.py"] == "x = 'mine'\n"
    assert (bench.root / "_conflicts/a.1.py").read_text() == "x = 'theirs'\n"
    bench.wait(lambda: bench.value("x") == "mine")


def test_unsaved_text_outlives_the_supervisor_and_a_save_starts_it_again(start):
    bench = start(a_py="x = 1\n")
    session = bench.session
    psutil.Process(ask(bench.root, "status")["pid"]).parent().kill()
    bench.wait(lambda: bench.show.stage == "ended")
    session.documents["a.py"].text = "x = 2\n"
    session.save()
    assert bench.files() == {"a.py": "x = 2\n"}
    bench.wait(lambda: bench.value("x") == 2)


def test_text_typed_after_the_show_has_ended_reaches_the_next_editor(start):
    bench = start(a_py="x = 1\n")
    ask(bench.root, "quit")
    bench.wait(lambda: bench.show.stage == "ended")
    bench.session.documents["a.py"].text = "x = 2\n"
    bench.wait(lambda: not bench.workspace.pump())  # and it is never closed, as if it were killed
    following = Workspace(Sheet.at(bench.root), StartOptions(size=(64, 36), mode="headless"))
    until(lambda: (following.pump(), following.session.joined)[1])
    assert following.session.documents["a.py"].text == "x = 2\n"
    following.close(end_show=True)


def test_undoing_a_new_box_or_text_keeps_what_was_typed_in_it(start):
    bench = start(a_py="")
    session = bench.session
    boxes.add_text(session, boxes.make(session), ".cl")
    session.documents["box.py"].text = "x = 'an hour'\n"
    session.documents["box.cl"].text = "// another\n"
    session.undo.undo()
    session.undo.undo()
    boxes.make(session)  # which ends the redo
    session.undo.undo()
    assert bench.files() == {"a.py": ""}
    kept = {path.name: path.read_text() for path in (bench.root / "_conflicts").iterdir()}
    assert kept == {"box.1.py": "x = 'an hour'\n", "box.1.cl": "// another\n"}


def test_a_show_that_cannot_start_says_why(tmp_path):
    workspace = Workspace(
        Sheet.at(tmp_path), StartOptions()
    )  # a hidden window, and there is no display
    show = workspace.session.show
    until(lambda: workspace.pump() or show.stage == "ended")
    assert "DISPLAY" in show.ending


def test_keys_bindings_and_presets(start):
    bench = start(
        a_py='_self.param("size", 1.0, 0, 10)\nbox = _self\n', sheet_toml='boxes.a.layer = "top"\n'
    )
    session, show = bench.session, bench.show
    bench.wait(lambda: "a.size" in show.parameters)
    parameters.set_key(session, "a.size", 6.0, 9.0)
    parameters.set_key(session, "a.size", 2.0, 1.0)
    first, last = parameters.keys_of(show, "a.size")
    parameters.write_keys(session, "a.size", [last, first | {"ease": "smooth"}], "ease")
    bench.workspace.transport(TransportEvent(playing=False, x=3.0))
    bench.wait(lambda: bench.value("box.size") == 2.25)  # 1 + 8 smoothstep(1/4)
    keys = parameters.keys_of(show, "a.size")
    assert parameters.evaluate(show.parameters["a.size"], keys, 3.0) == [2.25]

    parameters.touch(session, "a.size", [7.0])
    parameters.touch(session, "_layers.top.opacity", [0.5])
    parameters.store_preset(session, "loud")
    parameters.reset(session, "a.size")
    bench.wait(
        lambda: bench.value("box.size") == 2.25 and "_presets.loud.recall" in show.parameters
    )
    parameters.touch(session, "_presets.loud.recall", [1.0])
    bench.wait(lambda: bench.value("box.size") == 7.0)

    session.post(LearnEvent("a.size"))
    bench.wait(lambda: show.set.learning)
    turned = {"type": "control_change", "channel": 0, "control": 74, "value": 127}
    session.post(MidiMessageEvent("knobs", turned))
    bench.wait(lambda: parameters.entry(show, "bind", "a.size"))
    assert bench.toml()["boxes"]["a"]["bind"] == {"size": {"from": "midi:cc/1/74"}}


def test_the_viewer_follows_a_live_buffer(start):
    bench = start(a_py="import numpy\nheat = cl.makeMemory(numpy.float32([1, 2, 'nan', 4]))\n")
    watch = ValueWatch(bench.session)
    bench.wait(watch.pump)
    assert (watch.name, watch.values.nans, watch.values.first_bad) == ("heat", 1, 2)
    running.prompt(bench.session, "heat.write(numpy.float32([5, 6, 7, 8]))")
    bench.wait(lambda: watch.pump() and not watch.values.nans)
    assert watch.values.grid.ravel().tolist() == [5, 6, 7, 8]
    watch.close()


@pytest.mark.cpu_only
def test_check_puts_its_findings_on_their_lines(start):
    kernel = "kernel void spill(global float* a) {\n  a[get_global_id(0) + 1] = 1;\n}\n"
    run = "k = makeKernelFromElement(cl, _self)\nk.run(8, a=cl.makeMemory(32))\n"
    bench = start(a_py=run, a_cl=kernel)
    bench.workspace.start_check()
    bench.wait(lambda: bench.workspace.check.status is not None)
    assert list(fault_lines("a.cl", bench.workspace.check.faults)) == [2]


def test_of_boxes_that_are_added_at_once_only_the_first_goes_on_air(start):
    bench = start(idle_py="", sheet_toml='boxes.idle.run = "manual"')
    bench.session.layering = True
    for name in "abc":
        boxes.add(bench.session, name, {".py": "solid(1).show()"}, {})
    assert bench.toml()["layers"] == {"a": {"opacity": 1}, "b": {"opacity": 0}, "c": {"opacity": 0}}


def test_the_mixer_tells_what_is_unsaved_and_unseen_and_a_picture_follows_its_layer(start):
    code = '_self.param("size", 0.5)\n_self.param("pic", "layer:box2", kind="picture")'
    toml = """
    boxes.box = { layer = "box2", bind.size.from = "tempo:beat" }
    boxes.later = { run = "manual", keys.pic = [{ t = 0.0, value = "layer:box2" }] }
    presets.p.values.box.pic = "layer:box2"  # the first
    presets.q = { start = ["later"], values = { later.size = 1, box.size = 2 } }
    """
    bench = start(box_py=code, later_py=code, sheet_toml=toml)
    session, show = bench.session, bench.show
    bench.wait(lambda: "box.size" in show.parameters and show.parameters["box.size"].value != 0.5)
    layers.play(session, "_master.blackout", True)
    assert OnAir(show).of("box") == "blacked out" and not unsaved.values(show)
    layers.play(session, "_layers.box2.opacity", 1 / 3)
    layers.play(session, "_layers.box2.blend", "add")
    assert {*map(parameters.title, unsaved.values(show))} == {"box2's opacity", "box2's blend"}
    saved = []
    session.save(lambda: saved.append(True))
    bench.wait(lambda: saved)
    assert not unsaved.values(show) and "master" not in bench.toml()

    session.layering = True
    assert boxes.make(session) == "box3" and show.free_layer("box3") == "box3_2"
    assert bench.toml()["layers"]["box3"] == {"opacity": 0}  # or it would end the blackout on air
    layers.rename(session, "box2", "sea")
    saved = bench.toml()
    assert saved["boxes"]["box"]["params"]["pic"] == "layer:sea"
    assert saved["boxes"]["later"]["keys"]["pic"] == [{"t": 0, "value": "layer:sea"}]
    assert saved["presets"]["p"]["values"]["box"]["pic"] == "layer:sea"

    layers.rename_preset(session, "p", "z")
    assert [*bench.toml()["presets"]] == ["z", "q"]
    assert "# the first" in (bench.root / "sheet.toml").read_text()
    boxes.delete(session, "later")
    bench.settle()
    assert not show.setting(["presets", "q", "start"])
    assert show.setting(["presets", "q", "values"]) == {"box.size": 2}
    session.undo.undo()
    bench.settle()
    assert show.setting(["presets", "q", "start"]) == ["later"]
    assert show.setting(["presets", "q", "values"]) == {"later.size": 1, "box.size": 2}

    # The echo of one touch does not take back the next, which the stage has yet to hear.
    fader = "_layers.sea.opacity"
    parameters.set_live(session, fader, 0.25)
    post, session.post = session.post, lambda *_: None
    parameters.set_live(session, fader, 0.75)
    session.post = post
    bench.value("0")
    assert show.parameters[fader].value == 0.75


def test_a_box_whose_deletion_waits_does_not_come_on_air_without_its_layer(start):
    toml = 'edits.land = "take"\nboxes.a.layer = "top"\nlayers.top.opacity = 0.2'
    bench, red = start(a_py="solid(1, 0, 0).show()", sheet_toml=toml), "int(canvas.read()[0, 0, 0])"
    bench.wait(lambda: bench.value(red) == 51)
    boxes.delete(bench.session, "a")
    bench.wait(lambda: bench.show.set.waiting == ["a.py"] and bench.value(red) != 51)
    assert bench.value(red) == 0
    bench.session.undo.undo()
    bench.wait(lambda: bench.value(red) == 51)


def test_a_recording_exports_what_was_played(start, tmp_path):
    shader = (
        "uniform float red;  // = 0 [0, 1]\nvoid main() { gl_FragColor = vec4(red, 0, 1, 1); }\n"
    )
    bench = start(a_frag=shader)
    workspace, session, log = bench.workspace, bench.session, tmp_path / "take one.log"
    session.documents["a.frag"].text = shader.replace("0, 1, 1)", "1, 0, 1)")
    session.save()
    bench.wait(lambda: bench.value("canvas.read()[0, 0, 1]") == 255)
    workspace.record(log)
    bench.wait(lambda: bench.show.record and "a.red" in bench.show.parameters)
    parameters.touch(session, "a.red", [1.0])
    frame = bench.value("_frame")
    bench.wait(lambda: bench.value("_frame") > frame + 3)
    workspace.stop_recording()
    parameters.touch(session, "a.red", [0.0])
    bench.wait(lambda: not bench.show.record)
    workspace.start_export(Export(str(tmp_path / "out.png"), (20, 10), replay=str(log)))
    bench.wait(lambda: session.notice.text.startswith("Export"))
    assert workspace.export.status == 0, workspace.export.lines
    assert np.array_equal(
        read_png(tmp_path / "out.png")[..., :3], np.full((10, 20, 3), (255, 255, 0))
    )
