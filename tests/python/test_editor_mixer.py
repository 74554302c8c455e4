"""Playing a set from the editor's real window, under Xvfb."""

from editor_driver import until
from editor_studio import BLUE, PIXELS
from wire import ask

GREEN = BLUE.replace("0.0, 0.0, 1.0", "0.0, 1.0, 0.0")
LAYERS = """
boxes.a = { layer = "sea", frame = [0, 0, 10, 1] }
boxes.b = { layer = "leaf", frame = [0, 1, 10, 1] }
layers.leaf.opacity = 0
"""


def shows(red, green, blue, pixels=PIXELS):
    return f"abs({pixels}[5, 5, :3].astype(int) - [{red}, {green}, {blue}]).max() < 6"


def test_strips_and_pads_are_played_saved_and_undone(studio):
    editor = studio.edit(a_frag=BLUE, b_frag=GREEN, sheet_toml=LAYERS)
    editor.key("ctrl+2")

    def await_thumbnail(layer, colour):
        x, y = map(round, editor.spot(f"preview of {layer}"))
        until(lambda: tuple(studio.screen.pixels()[y, x]) == colour, layer)

    await_thumbnail("sea", (0, 0, 255))
    await_thumbnail("leaf", (0, 255, 0))
    editor.wait("ui.on_air.levels")
    assert editor("[*map(ui.on_air.of, 'ab')]") == ["on air", "off air"]
    editor.click("preview of leaf")
    editor.wait(shows(0, 255, 0, "panels['Canvas'].layer_preview.pixels"))
    assert editor(shows(0, 0, 255))

    editor.drag(editor.spot("leaf.opacity", down=0.97), editor.spot("leaf.opacity", down=0.02))
    editor.wait(shows(0, 255, 0))
    editor.click("leaf.mute")
    editor.wait(shows(0, 0, 255))
    editor.key("ctrl+z")
    editor.wait("not show.parameters['_layers.leaf.mute'].value")
    editor.click("leaf.blend")
    editor.click("Add")
    editor.wait(shows(0, 255, 255))
    editor.click("Store a preset")
    editor.key("Return")
    editor.click("leaf.solo")
    editor.wait(shows(0, 255, 0))
    editor.click("_tempo.quantize")
    editor.click("On the bar")
    editor.click("look1.recall")
    editor.wait(f"show.set.recalled == 'look1' and {shows(0, 255, 255)}")

    editor.click("menu of leaf")
    editor.click("Rename…")
    editor.type("fern\n")
    await_thumbnail("fern", (0, 255, 0))
    editor.click("menu of fern")
    editor.click("Move left")
    editor.wait(f"show.layers == ['fern', 'sea'] and {shows(0, 0, 255)}")
    saved = until(lambda: studio.toml()["boxes"]["b"]["frame"][1] == 0 and studio.toml())
    assert saved["layers"]["fern"].items() >= {"opacity": 1, "blend": "add"}.items()
    assert saved["presets"]["look1"]["values"]["_layers.fern.opacity"] == 1
    assert saved["tempo"] == {"quantize": "bar"} and "leaf" not in str(saved)
    editor.click("menu of sea")
    editor.click("Delete it")
    editor.wait(shows(0, 255, 0))
    for _ in range(editor("len(session.undo.done)")):
        editor.key("ctrl+z")
    editor.wait(f"show.layers == ['sea', 'leaf'] and {shows(0, 0, 255)}")
    until(lambda: studio.toml()["layers"] == {"leaf": {"opacity": 0}}, studio.toml)


def test_a_filter_that_is_dropped_on_the_mixer_joins_the_selected_layer(studio, tmp_path):
    (tmp_path / "red.cube").write_text("LUT_3D_SIZE 2\n" + "1 0 0\n" * 8)
    editor = studio.edit(a_frag=BLUE, b_frag=GREEN, sheet_toml=LAYERS)
    editor.key("ctrl+2")
    editor.wait("session.layering and session.selected == 'a'")
    editor(f"app.workspace.importer.add([session.sheet.root / {str(tmp_path / 'red.cube')!r}])")
    editor.wait(f"show.boxes_on('sea') == ['a', 'red'] and {shows(255, 0, 0)}")


def test_an_edit_that_waits_shows_its_picture_and_its_error_and_a_busy_box_is_named(studio):
    editor = studio.edit(a_frag=BLUE, sheet_toml='edits.land = "take"\n')
    cued = "panels['Canvas'].cue_preview.pixels"
    editor.wait(shows(0, 0, 255, cued))
    (studio.sheet / "a.frag").write_text(GREEN)
    editor.wait(f"{shows(0, 255, 0, cued)} and ui.on_air.of('a') == 'waiting'")
    assert editor(shows(0, 0, 255))
    (studio.sheet / "b.py").write_text("\n1 / 0")
    editor.wait("show.fault('b').line == 2 and ui.on_air.of('b') == 'failed'")
    screen = studio.screen.pixels()[..., :3]
    assert min((screen == it).all(axis=2).sum() for it in ((0, 255, 0), (0, 0, 255))) > 5000

    go = studio.sheet.parent / "go"
    wait = f"while not _cue and not os.path.exists({str(go)!r}): time.sleep(0.02)"
    (studio.sheet / "b.py").write_text(f"import os, time\n{wait}")
    editor.wait("ui.on_air.of('b') == 'waiting'")
    editor.click("_edits.take")
    editor.wait("ui.on_air.of('b') == 'busy' and any('b is busy' in it for it in spots)")
    go.touch()
    editor.wait(f"{shows(0, 255, 0)} and not show.busy")


def test_a_loose_box_gets_a_strip_is_frozen_and_rewound_and_quitting_asks_about_its_fader(studio):
    code = 'kept = keep("kept", lambda: [1])\nsolid(lambda: _frame % 251 / 255, 0, 1).show()\n'
    editor = studio.edit(a_py=code)
    editor.key("ctrl+2")
    editor.click("Give a strip")
    editor.click("To a")
    editor.wait("show.layers == ['a'] and 'Give a strip' not in spots")

    def printed(code):
        return ask(studio.sheet, "exec", code=f"print({code})")["output"].strip()

    def reds():
        """In several frames."""
        seen = {}
        until(
            lambda: (
                seen.update([printed("_frame, canvas.read()[5, 5, 0]").split()]) or len(seen) > 4
            )
        )
        return set(seen.values())

    assert len(reds()) > 1
    editor.click("_master.freeze")
    until(lambda: len(reds()) == 1)
    editor.click("_master.freeze")
    until(lambda: len(reds()) > 1)

    (studio.sheet / "a.py").write_text(code + "edited = True\n")
    until(lambda: printed("'edited' in globals()") == "True")
    assert printed("kept.append(2) or kept") == "[1, 2]"
    editor.click(min(editor.spot("Rewind", n) for n in (0, 1)))  # the cue bar's
    editor.wait("session.notice.text.startswith('Rewound')")
    assert printed("kept") == "[1]"

    # A fader that goes out of view in the hand stays where it was.
    editor.move(*editor.spot("a.opacity"))
    editor.x("mousedown", 1, "key", "ctrl+1")
    editor.x("mouseup", 1)
    editor.move(600, 670)
    editor.key("ctrl+2")
    editor.key("ctrl+q")
    assert editor("ui.dialog.title") == "Save before closing?"
    editor.click("Save and close")
    assert editor.process.wait() == 0
    assert 0.4 < studio.toml()["layers"]["a"]["opacity"] < 0.6
