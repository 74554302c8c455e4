"""Dropping files, the browser and the set-up's panels, in the editor's real window."""

from editor_driver import until
from editor_studio import TEXT
from media import numbered, write_film


def test_files_sheets_and_words_are_added_and_undone(studio, tmp_path):
    film = write_film(tmp_path / "my film.mkv", map(numbered, range(4)), "ffv1", 10, "bgr0")
    (tmp_path / "notes.txt").touch()
    editor = studio.edit(a_py="solid(1).show()")
    editor.key("ctrl+i")
    editor.type(f"{film}\n")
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
