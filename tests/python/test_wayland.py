"""The editor, an output and the backdrop as Wayland's own clients, under Weston inside Xvfb.

Weston is one X window, so xdotool's keys reach its clients, and the X screen shows what it does.
`./dev trial wayland` runs these on the wheel, with its own GLFW.
"""

import os
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from afield.platform import devices
from editor_driver import Editor, Screen, end_show, until
from editor_studio import TEXT
from playing import Playing, write_files

#: Green all over, and red from left to right.
RAMP = "void main() { _output = vec4(uv.x, 1, 0, 1); }"


@contextmanager
def weston(folder, monkeypatch, size, scale):
    """Gives the X screen, of `size` pixels. Processes that start from now on find Weston."""
    screen = Screen(folder, size)
    settings = folder / "weston.ini"
    settings.write_text(
        "[shell]\nstartup-animation=none\nclose-animation=none\n[keyboard]\nrepeat-rate=0\n"
    )
    # A socket's path is short.
    with tempfile.TemporaryDirectory(prefix="weston-") as sockets:
        monkeypatch.setenv("XDG_RUNTIME_DIR", sockets)
        monkeypatch.delenv("PYGLFW_LIBRARY", raising=False)  # importing imgui-bundle sets it
        options = [f"--width={size[0] // scale}", f"--height={size[1] // scale}"]
        options += [f"--scale={scale}", "--socket=nested", "--idle-time=0", f"--config={settings}"]
        server = subprocess.Popen(
            ["weston", "--backend=x11-backend.so", "--use-pixman", *options],
            env=os.environ | {"DISPLAY": screen.name},
            stderr=subprocess.DEVNULL,
        )
        try:
            until(Path(sockets, "nested").exists, "Weston")
            monkeypatch.setenv("WAYLAND_DISPLAY", "nested")
            yield screen
        finally:
            server.terminate()
            server.wait()
            screen.close()


def test_the_editor_takes_keys_and_shares_the_clipboard_at_twice_the_scale(tmp_path, monkeypatch):
    sheet = write_files(tmp_path / "sheet", {"a.py": ""})
    with weston(tmp_path, monkeypatch, (1440, 960), scale=2) as screen:
        editor = Editor(screen.name, sheet, "--safe")
        try:
            assert editor("__import__('glfw').get_platform()") == 0x60003  # GLFW_PLATFORM_WAYLAND
            editor.wait("app.window.scale == 2")
            assert editor("[*imgui.get_io().display_size]") == [720, 480]  # it fits the screen
            editor.key("ctrl+n")
            editor.wait("session.selected == 'box'")
            editor.type("x = 'Way'")
            editor.wait(f"'Way' in {TEXT}")
            editor.key("ctrl+a", "ctrl+c")
            # wl-paste takes the focus for a moment, and keys that are still queued go with that.
            until(lambda: "x = 'Way'" in editor("app.window._clipboard()"), "the copy")
            until(lambda: "x = 'Way'" in screen.run("wl-paste"), "the offer to others")
            # It stays behind to serve the text, until Weston ends.
            subprocess.run(["wl-copy", "é = 2"], stderr=subprocess.DEVNULL, check=True)
            until(lambda: editor("app.window._clipboard()") == "é = 2", "the offer")
            editor.key("ctrl+v")
            editor.wait(f"{TEXT} == 'é = 2'")
            assert editor.bugs() == []
        finally:
            editor.kill()
            end_show(sheet)


@contextmanager
def output(folder, monkeypatch, scale):
    """Gives the screen and a show, once the right half of its ramp fills the screen."""
    # Debian 12's GLFW has only X11, so a checkout's stage is given the one that the editor uses.
    env = {} if devices._engine_has_wayland() else {"LD_PRELOAD": devices._glfw_for_wayland()}
    files = {"a.frag": RAMP, "sheet.toml": "[[outputs]]\nmonitor = 0\nregion = [0.5, 0, 0.5, 1]\n"}
    with (
        weston(folder, monkeypatch, (640, 480), scale) as screen,
        Playing(folder / "sheet", files, "--size", "200x120", display="", env=env) as show,
    ):
        show.until(lambda: filled(screen))
        yield screen, show


def filled(screen):
    pixels = screen.pixels()
    right_half = np.allclose(pixels[9, [160, 480], 0], (160, 224), atol=3)
    return right_half and np.mean(pixels[..., 1] == 255) > 0.995  # all but the pointer


def test_an_output_has_every_pixel_of_a_scaled_screen_and_comes_back(tmp_path, monkeypatch):
    def windowed():
        green = (screen.pixels()[..., 1:] == (255, 0)).all(axis=2)  # and not the pointer's white
        return (green.sum(axis=1).max(), green.sum(axis=0).max()) == (200, 120)

    with output(tmp_path, monkeypatch, scale=2) as (screen, show):
        pixels = "tuple(__import__('afield')._engine.display().size)"
        show.until(lambda: show.value(pixels) == (1280, 480))  # of which the screen shows half
        assert not show.request("window", mode="window").get("error")
        show.until(windowed)
        assert not show.request("window", mode="fullscreen").get("error")
        show.until(lambda: filled(screen))
        assert show.status()["restarts"] == 0


def test_the_screen_stays_filled_through_a_crash(tmp_path, monkeypatch):
    with output(tmp_path, monkeypatch, scale=1) as (screen, show):
        show.frames(120)  # the backdrop is sent a still each second
        os.kill(show.status()["pid"], signal.SIGKILL)
        drawn = show.status()["frame"]
        while (status := show.status())["restarts"] == 0 or status["frame"] < drawn + 9:
            assert filled(screen)
