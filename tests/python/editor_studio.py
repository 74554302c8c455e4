"""The `studio` fixture: a sheet, a display, and editors on it. With what its tests share."""

import tomllib

import numpy as np
import pytest

from editor_driver import HAS_KEYS, Editor, Screen, end_show, until
from wire import ask

TEXT = "session.document.text"
PIXELS = "panels['Canvas'].preview.pixels"
BLUE = "void main() { gl_FragColor = vec4(0.0, 0.0, 1.0, 1.0); }\n"


class Studio:
    def __init__(self, folder, **screen):
        self.sheet = folder / "sheet"
        self.sheet.mkdir()
        self.screen = Screen(folder, **screen)
        self.editors = []

    def edit(self, **files):
        for name, text in files.items():
            (self.sheet / name.replace("_", ".")).write_text(text)
        self.editors.append(Editor(self.screen.name, self.sheet, "--size", "160x90"))
        self.editors[-1].wait("show.stage == 'running' and len(show.reports) == len(show.boxes)")
        self.editors[-1].wait(HAS_KEYS)  # which a window manager gives in its own time
        return self.editors[-1]

    def status(self):
        return ask(self.sheet, "status")

    def toml(self):
        file = self.sheet / "sheet.toml"
        return tomllib.loads(file.read_text()) if file.exists() else {}


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path)
    yield studio
    try:
        bugs = [bug for e in studio.editors if e.process.poll() is None for bug in e.bugs()]
    finally:
        for editor in studio.editors:
            editor.kill()
        end_show(studio.sheet)
        studio.screen.close()
    assert not bugs, "\n".join(bugs)


def printed(text):
    return f"any(e.text == {text!r} and e.level == 'print' for e in session.log.entries)"


def retype(editor, text):
    """Replace the text on view, leaving the indentation to the editor."""
    editor.key("ctrl+a", "BackSpace")
    editor.type("\n".join(line.strip() for line in text.strip().split("\n")))


def picture(studio, editor):
    """The preview's pixels, once they are the canvas's."""
    checksum = "__import__('zlib').crc32({}[..., :3].tobytes())"
    code = f"print({checksum.format('canvas.read()')})"
    until(
        lambda: (
            int(ask(studio.sheet, "exec", code=code)["output"]) == editor(checksum.format(PIXELS))
        )
    )
    return np.array(editor(f"{PIXELS}.tolist()"))
