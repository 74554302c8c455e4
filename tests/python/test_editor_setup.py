"""Dropping files, the browser and the set-up's panels, in the editor's real window."""

import pytest

from afield.editor.devices import lasting
from editor_driver import Editor, end_show, until
from editor_studio import BLUE, TEXT
from media import numbered, tone, write_film, write_wav
from playing import write_files

FOCUSED = "xprop -id $(xdotool getwindowfocus) WM_CLASS"


def test_files_sheets_and_words_are_added_and_undone(studio, tmp_path):
    film = write_film(tmp_path / "my film.mkv", map(numbered, range(4)), "ffv1", 10, "bgr0")
    (tmp_path / "notes.txt").touch()
    editor = studio.edit(a_py="solid(1).show()")
    editor.key("ctrl+i")
    editor.type(f'"{film}"\n')  # as a file manager may copy it
    editor.wait("'my_film.speed' in show.parameters")
    assert (studio.sheet / "media" / film.name).read_bytes() == film.read_bytes()
    paths = f"(__import__('ctypes').c_char_p * 2)(b'caf\\xe9.png', b'{tmp_path}/notes.txt')"
    editor(f"app.input._on_drop(app.window.handle, 2, {paths})")
    editor.wait("'notes.txt was not added: afield makes no box' in session.notice.text")

    editor.click("Browser")
    editor.click("##search")
    editor.type("hue")
    editor.click("Colour/hue")
    assert editor(TEXT).count(".hue()") == 1
    editor.key("ctrl+z")
    editor.click("##search")
    editor.key("ctrl+a")
    editor.type("dish")
    editor.click("Sheets/reaction-diffusion")
    editor.click("Add its boxes")
    until(lambda: "coral" in studio.toml()["boxes"] and (studio.sheet / "_react.frag").exists())
    editor.key("ctrl+z", "ctrl+z")
    left = ["a.py", "media", "sheet.toml"]
    until(lambda: sorted(path.name for path in studio.sheet.iterdir()) == left)


def test_devices_are_set_up_and_an_output_is_lined_up_by_hand(studio):
    def place(x, y):
        return editor(f"[*panels['Projection'].in_panel(({x}, {y}))]")

    def output():
        return studio.toml().get("outputs", [{}])[0]

    def fills_the_screen():
        return (studio.screen.pixels()[100:-100:40, ::50] == (0, 0, 255)).all()

    studio.screen.start_window_manager()
    write_wav(studio.sheet / "a.wav", tone(440, 0.5))
    editor = studio.edit(a_frag=BLUE, sheet_toml='sound = { file = "a.wav", loop = true }')
    for key in ("Escape", "F11"):
        editor.key("F11")
        until(fills_the_screen)
        until(lambda: "afield-canvas" in studio.screen.run("sh", "-c", FOCUSED))
        assert editor("show.clock.size") == [160, 90]
        editor.key(key)
        editor.wait("show.canvas == 'hidden'")
        until(
            lambda: (
                not fills_the_screen() and "afield-" not in studio.screen.run("sh", "-c", FOCUSED)
            )
        )

    editor.key("ctrl+3")
    editor.wait("abs(panels['Devices'].found.inputs.level - 0.5) < 0.01")
    bands = editor("panels['Devices'].found.inputs.bands")
    assert 20 * 2 ** (bands.index(max(bands)) / 5) == pytest.approx(440, rel=0.15)
    editor.find_window()
    editor.click("Projection")
    editor.click("Add an output")
    top_right = "panels['Projection'].preview.pixels[8, -8, 2]"
    editor.wait(f"{top_right} == 255")
    start, end = place(1, 1), place(0.75, 0.75)
    editor.move(*start)
    editor.x("mousedown", 1)
    editor.move(*end)
    editor.wait(f"{top_right} == 0")
    assert "corners" not in output()
    editor.x("mouseup", 1)
    assert until(lambda: output().get("corners"))[2] == pytest.approx([0.75, 0.75], abs=0.01)
    editor.key("ctrl+z")
    editor.wait(f"{top_right} == 255")
    editor.click("Mask")
    for point in ((0.8, 0.7), (1.02, 0.7), (1.02, 1.03), (0.8, 1.03)):
        editor.click(place(*point))
    editor.key("Return")
    editor.wait(f"{top_right} == 0")
    assert [len(mask) for mask in until(lambda: output().get("masks"))] == [4]


def test_the_editor_keeps_the_keys_while_a_projector_comes_and_goes(two_monitors, tmp_path):
    def projected():
        return (two_monitors.grab()[200:300, 1100:1600, :3] == (0, 0, 255)).all()

    def plug():
        two_monitors.run("xrandr", "--output", "DUMMY1", "--mode", "640x480", "--pos", "1024x0")

    plug()
    two_monitors.run("xrandr", "--output", "DUMMY0", "--mode", "1024x768", "--primary")
    two_monitors.manage()
    files = {"a.frag": BLUE, "sheet.toml": 'outputs = [{ monitor = "DUMMY1" }]'}
    sheet = write_files(tmp_path / "sheet", files)
    editor = Editor(two_monitors.environment["DISPLAY"], sheet, "--size", "64x48")
    has_keys = "__import__('glfw').get_window_attrib(app.window.handle, 0x20001)"
    try:
        editor.wait(f"show.stage == 'running' and {has_keys}")
        editor.key("F11")
        until(projected)
        editor.wait(f"show.canvas == 'fullscreen' and {has_keys}")
        two_monitors.run("xrandr", "--fb", "1664x768", "--output", "DUMMY1", "--off")
        editor.wait("not show.monitors[1].name")
        until(lambda: not projected())
        plug()
        until(projected)
        editor.wait(f"show.monitors[1].name and {has_keys}")
        assert not editor.bugs()
    finally:
        editor.kill()
        end_show(sheet)


def test_a_device_is_saved_by_the_part_of_its_name_that_lasts():
    twins = ["USB Audio: - (hw:1,0)", "USB Audio: - (hw:2,0)"]
    names = ["nano:nano MIDI 1 24:0", "Desk:Port 1 28:0", "Hall: Audio (hw:3,0)", *twins]
    assert lasting(names) == ["nano MIDI 1", "Desk:Port 1", "Hall: Audio", *twins]
