"""Playing a set from the editor's real window, under Xvfb."""

from editor_studio import BLUE, PIXELS


def test_a_layer_at_zero_can_be_previewed_and_faded_in(studio):
    editor = studio.edit(a_frag=BLUE, sheet_toml='boxes.a.layer = "b"\nlayers.b.opacity = 0\n')
    editor.wait(f"{PIXELS}[5, 5, 2] == 0")
    editor.key("ctrl+2")
    editor.click("Preview##b")
    editor.wait(f"{PIXELS}[5, 5, 2] == 255")
    editor.click("Preview##b")
    editor.click(editor.spot("##0", index=2))
    editor.wait(f"abs(int({PIXELS}[5, 5, 2]) - 128) < 5")


def test_the_cues_picture_is_beside_the_shows_and_its_error_is_on_the_box(studio):
    editor = studio.edit(a_frag=BLUE, sheet_toml='edits = { cue = true, land = "take" }\n')
    cued = "panels['Canvas'].cue_preview.pixels"
    (studio.sheet / "a.frag").write_text(BLUE.replace("0.0, 0.0, 1.0", "0.0, 1.0, 0.0"))
    editor.wait(f"{cued} is not None and {cued}[5, 5, 1] == 255 and {PIXELS}[5, 5, 2] == 255")
    (studio.sheet / "b.py").write_text("\n1 / 0")
    editor.wait("show.fault('b') and show.fault('b').line == 2")
    screen = studio.screen.pixels()[..., :3]
    assert min((screen == it).all(axis=2).sum() for it in ((0, 255, 0), (0, 0, 255))) > 5000
