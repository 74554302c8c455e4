"""The editor's real window under Xvfb: whole tasks, by real key and pointer events."""

import av
import numpy as np
import pytest

from editor_driver import until
from editor_studio import BLUE, PIXELS, TEXT, picture, retype
from support import assert_same_picture, shared, write_png
from wire import ask


def test_the_tutorial_typed_keyed_saved_and_reopened(studio):
    steps = shared("references/field-tutorial")
    editor = studio.edit()
    editor.key("F5", "shift+F5", "ctrl+n")
    retype(editor, (steps / "1_canvas.py").read_text())
    assert editor(TEXT) == (steps / "1_canvas.py").read_text().strip()
    for words, name in (("Vertex", "1_canvas.vert"), ("Fragment", "1_canvas.frag")):
        editor.click("##text")
        editor.click(f"Add {words}")
        retype(editor, (steps / name).read_text())
        assert editor(TEXT) == (steps / name).read_text().strip()
    editor.key("ctrl+Return")
    for name in ("2_opencl.py", "3_source.py", "4_kernel.py", "5_update.py"):
        editor.key("ctrl+n")
        text = (steps / name).read_text().replace("Math.random()", "w()")
        if name == "2_opencl.py":
            text += '\n_self.param("w", 0.0, 0, 1)\nknob = _self\nw = lambda: knob.w\n'
        body, last, _ = text.partition("_r = update")
        retype(editor, body)
        if last:
            editor.key("Return", "BackSpace")
            editor.type(last)
        editor.key("ctrl+Return")
        editor.wait("show.state(session.selected) in ('done', 'running')")
    editor.wait("show.state('box5') == 'running'")
    editor.wait(f"{PIXELS}[..., 2].max() > 60")
    first = picture(studio, editor)

    editor.click(editor.on_box("box2"))
    editor.drag(editor.spot("##0", along=0.1), editor.spot("##0", along=0.6))
    value = editor("show.parameters['box2.w'].value")
    assert value == pytest.approx(0.6, abs=0.03)
    editor.click("##key")
    editor.wait("show.parameters['box2.w'].holder == 'keys'")
    before = picture(studio, editor)
    assert np.abs(before - first).max() > 50
    editor.key("ctrl+s")
    editor.wait("session.notice.text == 'Saved'")
    assert studio.toml()["boxes"]["box2"]["keys"] == {"w": [{"t": 0, "value": value}]}
    editor.key("ctrl+q")
    assert editor.process.wait() == 0

    editor = studio.edit()
    assert editor("app.workspace.started")
    editor.wait(f"{PIXELS}[..., 2].max() > 60")
    assert_same_picture(picture(studio, editor), before)


def test_the_sheet_and_the_curves(studio):
    code = '_self.param("size", 1.0, 0, 10)\n_r = lambda: None\n'
    code += "_self.lines.append(FLine().moveTo(0, 2).lineTo(10, 2))\n"
    editor = studio.edit(a_py=code, sheet_toml='boxes.a = { frame = [2, 0, 4, 1], run = "manual" }')

    def frame():
        return studio.toml()["boxes"]["a"]["frame"]

    def x_of(time):
        return editor(f"panels['Sheet'].timeline.x_of({time})")

    x, y = editor.on_box("a")
    editor.drag((x, y), (x_of(5), y))
    until(lambda: frame() == [3, 0, 4, 1], frame)
    editor.drag((x_of(7) - 1, y), (x_of(9) - 1, y))
    until(lambda: frame() == [3, 0, 6, 1], frame)
    editor.key("ctrl+z")
    until(lambda: frame() == [3, 0, 4, 1], frame)

    editor.move(*editor.on_box("a"))
    editor.x("keydown", "alt", "mousedown", 1)
    editor.wait("show.state('a') == 'running'")
    editor.x("mouseup", 1)
    editor.wait("show.state('a') != 'running'")
    editor.x("mousedown", 1, "key", "space")
    editor.x("mouseup", 1, "keyup", "alt")
    editor.key("space")
    editor.wait("not show.clock.playing and not show.clock.fps")
    assert studio.status()["boxes"]["a"]["state"] == "running"

    left, top, _, _ = editor("panels['Sheet'].corners((8, 2, 1, 1))")
    until(lambda: studio.screen.pixels()[int(top) - 4 : int(top) + 1, int(left) + 9].max() > 100)

    editor.click((x_of(4), editor.spot("ruler")[1]))
    until(lambda: ask(studio.sheet, "exec", code="print(round(_x))")["output"] == "4\n")

    editor.click("##key")
    y = editor("panels['Curves'].y_of(1)")
    editor.drag((x_of(4), y), (x_of(6), editor("panels['Curves'].y_of(8)")))
    [key] = editor("show.setting(['boxes', 'a', 'keys', 'size'])")
    assert (key["t"], key["value"]) == (6, pytest.approx(8, abs=0.1))
    editor.key("Delete")
    assert editor("show.setting(['boxes', 'a', 'keys', 'size'])") is None

    editor.click("Sheet")
    editor.key("ctrl+d")
    # The name is typed ahead of the dialog's first frames.
    editor.x("keydown", "--delay", 0, "F2", "key", "--delay", 0, *"twin", "Return", "keyup", "F2")
    until((studio.sheet / "twin.py").exists)
    editor.key("Delete")
    until(lambda: not (studio.sheet / "twin.py").exists())


UNDER = """uniform sampler2D under;  // = _below
uniform float bar;  // = tempo:bar [1, 2]
void main() { _output = vec4(bar * texture(under, uv).rgb, 1); }
"""


def test_a_chain_is_completed_and_profiled_and_a_picture_is_chosen_keyed_and_stored(studio):
    write_png(studio.sheet / "blue.png", np.full((4, 4, 3), (0, 0, 255), "uint8"))
    editor = studio.edit(a_py="", b_py="solid(0, 1, 0).show()", c_frag=UNDER)
    editor.type('red = (solid("#fff", 0).mult("#fff")\n.')
    editor.wait("panels['Code'].suggestions.completion.choices != []")
    editor.type("kal")
    assert editor("panels['Code'].suggestions.completion.help")[0] == "kaleid(sides=4)"
    retype(editor, "red = solid(1)\nred.show()")
    editor.key("ctrl+Return", "ctrl+Next", "ctrl+Next")

    def choose(name):
        editor.click(editor.spot("##picture"))
        editor.click(editor.spot(name, index=-1))

    choose("a")
    editor.wait(f"{PIXELS}[5, 5].tolist() == [255, 0, 0, 255]")
    editor.click("##key")
    editor.wait("show.parameters['c.under'].holder == 'keys'")
    assert studio.toml()["boxes"]["c"]["keys"]["under"][0]["value"] == "a"
    choose("a file")
    editor.type("blu.png\n")
    assert "there is no file" in editor("ui.dialog.problem")
    editor.key("Escape")
    choose("a file")
    editor.type("blue.png\n")
    editor.wait(f"{PIXELS}[5, 5].tolist() == [0, 0, 255, 255]")
    editor("__import__('afield.editor.parameters').editor.parameters.store_preset(session, 'p')")
    assert until(lambda: studio.toml().get("presets"))["p"]["values"]["c.under"] == "blue.png"

    editor.click("tempo:bar###bound")
    editor.spot("Bound by its comment, at c.frag:2")
    editor.key("Escape")
    editor.click("Profiler")
    editor.wait(
        "any((it.box, it.line) == ('a', 2) for it in panels['Profiler'].query.reply.passes)"
    )
    editor.click("Values")
    editor.wait("'red' in panels['Values'].watch.objects and bool(panels['Values'].watch.values)")


def test_a_video_is_exported_with_progress_and_another_is_cancelled(studio, tmp_path):
    editor, films = studio.edit(a_frag=BLUE, b_py="print('seen on 25/12')"), tmp_path / "films"

    def export(name, seconds):
        editor.key("ctrl+e")
        editor(f"vars(ui.dialog._export).update(size=(64, 36), seconds={seconds})")
        editor.type(f"{films / name}\n")

    export("short.mp4", 0.1)
    editor.wait("session.notice.text.startswith('Exported')")
    with av.open(films / "short.mp4") as film:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)])
    assert frames.shape == (6, 36, 64, 3)
    assert np.abs(frames.astype(int) - (0, 0, 255)).max() <= 4

    export("long.mp4", 3600)
    assert editor.wait("app.workspace.export.progress") < 0.5
    editor.key("ctrl+q")
    assert editor("ui.dialog.title") == "An export is running"
    editor.key("Escape")
    editor.click("##Export")
    editor.wait("session.notice.text == 'Export was cancelled'")
    assert [path.name for path in films.iterdir()] == ["short.mp4"]
