"""A whole set, from an empty sheet to a blackout, with real keys and pointer and two monitors."""

import ctypes
import threading
import tomllib

import numpy as np
import pytest

from desktops import with_monitors
from editor_driver import HAS_KEYS, Editor, end_show, until
from editor_studio import retype
from media import write_film
from rendering import read_sequence, render
from wire import ask

DESK, PROJECTOR = (1280, 720), (320, 240)
#: Red and green add up to white's level in each scene, and so in any crossfade of them.
CHAIN = "solid(1, 0, 0).add(osc(8).mult(solid(0, 0, 0.2))).show()"
MENDED = "solid(1, 0, 1).show()"
FILM = [np.full((36, 64, 3), (0, 255, 10 * n), np.uint8) for n in range(4)]


class Audience(threading.Thread):
    """Looks at a line across the second monitor, some hundred times a second."""

    def __init__(self, display):
        super().__init__(daemon=True)
        self._display, self._leaving = display, threading.Event()
        self.seen = []

    def run(self):
        x = ctypes.CDLL("libX11.so.6")
        x.XOpenDisplay.restype = x.XGetImage.restype = ctypes.c_void_p
        x.XDefaultRootWindow.restype = x.XGetPixel.restype = ctypes.c_ulong
        display = ctypes.c_void_p(x.XOpenDisplay(self._display.encode()))
        root, planes = ctypes.c_ulong(x.XDefaultRootWindow(display)), ctypes.c_ulong(-1)
        line = (DESK[0], PROJECTOR[1] // 2, PROJECTOR[0], 1)
        while not self._leaving.wait(0.008):
            image = ctypes.c_void_p(x.XGetImage(display, root, *line, planes, 2))
            words = [x.XGetPixel(image, across, 0) for across in (10, 160, 310)]
            self.seen.append([[word >> bits & 255 for bits in (16, 8, 0)] for word in words])
            x.XDestroyImage(image)
        x.XCloseDisplay(display)

    def sees(self, wanted):
        until(lambda: self.seen and wanted(*self.seen[-1][0]), lambda: self.seen[-1:])

    def leave(self):
        self._leaving.set()
        self.join()


@pytest.fixture
def venue(desktop, tmp_path):
    display = with_monitors(desktop, DESK, PROJECTOR).environment["DISPLAY"]
    desktop.manage()
    (sheet := tmp_path / "sheet").mkdir()
    editor, audience = Editor(display, sheet, "--size", "96x54"), Audience(display)
    audience.start()
    try:
        editor.wait(f"show.stage == 'running' and len(show.monitors) == 2 and {HAS_KEYS}")
        editor.find_window()
        yield sheet, editor, audience
        assert not editor.bugs()
    finally:
        audience.leave()
        editor.kill()
        end_show(sheet)


def test_a_whole_set_never_blinks_and_its_recording_replays(venue, tmp_path):
    sheet, editor, audience = venue
    film, log = write_film(tmp_path / "clip.mkv", FILM, "ffv1", 10, "bgr0"), tmp_path / "set.log"

    def turn(value):
        message = {"type": "control_change", "channel": 0, "control": 7, "value": value}
        ask(sheet, "midi", port="a controller", message=message)

    def learn(control):
        editor.click(control)
        editor.wait(f"show.set.learning == {control!r}")

    def play(text):
        editor.click("code of box")
        retype(editor, text)
        editor.key("ctrl+Return", "ctrl+2")

    # A chain, which goes on the second monitor.
    editor.key("ctrl+2")
    editor.click("New layer")
    editor.click("Of new Python")
    retype(editor, CHAIN)
    editor.key("ctrl+Return", "ctrl+2")
    editor.click("Show")
    editor.click("Fullscreen on DUMMY1")
    audience.sees(lambda red, green, _: (red, green) == (255, 0))
    editor.wait(f"show.canvas == 'fullscreen' and {HAS_KEYS}")
    opened = len(audience.seen)

    # A clip and the Julia set, which the audience does not see yet.
    editor.click("New layer")
    editor.click("Of a film")
    editor.type(f"{film}\n")
    editor.wait("session.selected == 'clip'")  # by when the dialog takes no more clicks
    editor.click("Browser")
    editor.click("##search")
    editor.type("julia")
    editor.click("Sheets/julia")
    editor.click("Add its boxes")
    editor.wait("'julia.mu' in show.parameters and not show.building")
    editor.wait("'julia' in ui.on_air.levels")
    assert editor("ui.on_air.levels") == {"box": 1, "clip": 0, "julia": 0}
    editor.click(editor.spot("box.side", along=0.25))
    editor.click(editor.spot("clip.side", along=0.75))
    editor.click(editor.spot("clip.opacity", down=0.02))
    editor.click("julia.blend")
    editor.click("Add")

    editor.click("Learn")
    learn("_crossfader.position")
    turn(0)
    editor.wait("not show.set.learning")
    learn("_master.blackout")
    editor.key("b")
    editor.wait("show.setting(['master', 'bind', 'blackout'])")
    editor.key("Escape")
    editor.click("_edits.land")
    editor.click("Edits wait for Take")
    assert {tuple(line[0][:2]) for line in audience.seen[opened:]} == {(255, 0)}

    editor.click("Record")
    editor.type(f"{log}\n")
    editor.wait("show.record")
    turn(64)
    audience.sees(lambda red, green, _: 120 < red < 135 and 120 < green < 135)
    # With no hand on it, the editor follows the show.
    editor.wait("app.input.touched_at + 2 < __import__('time').monotonic()")
    turn(127)
    editor.wait(f"frames > {editor('frames')} + 3 and ui.on_air.of('box') == 'off air'")
    audience.sees(lambda red, green, _: (red, green) == (0, 255))
    editor.click(editor.spot("julia.opacity", down=0.02))
    until(lambda: audience.seen[-1][1][0] > 20, "the Julia set")
    editor.click("julia.mute")
    editor.drag(editor.spot("_crossfader", along=0.99), editor.spot("_crossfader", along=0.01))
    audience.sees(lambda red, green, _: (red, green) == (255, 0))

    play(MENDED.replace("show", "shwo"))
    editor.wait("ui.on_air.of('box') == 'failed'")
    play(MENDED)
    editor.wait("ui.on_air.of('box') == 'waiting'")
    editor.wait("panels['Canvas'].cue_preview.pixels[5, 5, 2] == 255")
    assert audience.seen[-1][0][2] < 60
    editor.click("_edits.take")
    audience.sees(lambda *colour: colour == (255, 0, 255))

    seen = np.array(audience.seen[opened:])
    assert len(seen) > 200 and (seen[..., 0] + seen[..., 1]).min() >= 253
    editor.key("b")
    audience.sees(lambda *colour: colour == (0, 0, 0))
    editor.click("Record")
    editor.key("ctrl+s")
    editor.wait("not show.record and session.notice.text == 'Saved'")
    saved = tomllib.loads((sheet / "sheet.toml").read_text())
    assert saved["crossfader"]["bind"] == {"position": {"from": "midi:cc/1/7"}}
    assert saved["layers"]["clip"] == {"opacity": 1, "side": "b"}
    assert editor("show.restarts") == 0
    end_show(sheet)

    out = render(tmp_path, {}, "f%05d.png", "--replay", log, "--size", "32x18")
    red, green, blue = read_sequence(out)[:, 9, 1, :3].astype(int).T
    lit = red + green > 0
    assert (red + green)[lit].min() >= 253 and lit.tolist() == sorted(lit, reverse=True)
    scenes = (abs(red - 127) < 3, green == 255, (blue == 255) & (red == 255), ~lit)
    starts = [scene.argmax() for scene in scenes]
    assert starts == sorted(set(starts)) and starts[0] > 0
