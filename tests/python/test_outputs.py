"""The screens stay up through a crash, a hang, Record, new outputs and another sheet."""

import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from afield.editor.workspace import StartOptions, Workspace
from afield.sheet import Sheet
from afield.supervisor.places import socket_path
from editor_driver import end_show
from playing import Playing, afield, until, write_files
from rendering import FEEDBACK
from support import read_png

pytestmark = pytest.mark.cpu_only

#: Green all over, and red from left to right.
RAMP = "void main() { _output = vec4(uv.x, 1, 0, 1); }"


def outputs(*halves):
    """Monitor N shows the half of the picture that the Nth argument names, unless that is None."""
    tables = (
        f"[[outputs]]\nmonitor = {monitor}\nregion = [{half / 2}, 0, 0.5, 1]\n"
        for monitor, half in enumerate(halves)
        if half is not None
    )
    return "boxes.victim.timeout = 0.3\n" + "".join(tables)


def row(display):
    """A row of the screen, as RGB."""
    return np.array(ImageGrab.grab((0, 100, 1280, 101), xdisplay=display))[0]


@contextmanager
def watched(display):
    """Gives a list, to which rows of the screen are added for as long as the block lasts."""
    rows, done = [], threading.Event()

    def look():
        while not done.wait(0.04):
            rows.append(row(display))

    thread = threading.Thread(target=look)
    thread.start()
    try:
        yield rows
    finally:
        done.set()
        thread.join()


def test_two_outputs_stay_up_through_a_crash_a_hang_a_recording_and_a_change(
    tmp_path, two_monitors
):
    def shows(left, right):
        reds = row(display)[[320, 960], 0]
        return np.allclose(reds, 64 + 128 * np.array([left, right]), atol=3)

    display = two_monitors.environment["DISPLAY"]
    files = {"a.frag": RAMP, "victim.py": "", "sheet.toml": outputs(0, 1)}
    with Playing(tmp_path / "sheet", files, "--size", "128x48", display=display) as show:
        show.until(lambda: shows(0, 1))
        show.until(lambda: show.value("_time") > 2)  # by when each backdrop has a still
        with watched(display) as rows:
            os.kill(show.status()["pid"], signal.SIGKILL)
            show.until(lambda: show.status()["restarts"] == 1)
            show.frames()
            show.save("victim.py", "import ctypes\nctypes.PyDLL(None).sleep(99)")
            show.until_state("victim", "error")
            show.frames()
            assert "error" not in show.request("record", path=str(tmp_path / "take.log"))
            show.frames()
            assert "error" not in show.request("record")
            steady = len(rows)
            show.save("sheet.toml", outputs(1, 0))
            show.until(lambda: shows(1, 0))
            both = len(rows)
            show.save("sheet.toml", outputs(None, 1))
            show.until(lambda: not row(display)[:640].any())
            show.save("sheet.toml", outputs(0, 1))
            show.until(lambda: shows(0, 1))
    seen = np.array(rows)
    assert steady > 5
    assert (seen[:both, :, 1] == 255).all() and (seen[:, 640:, 1] == 255).all()
    assert np.allclose(seen[:steady, [320, 960], 0], (64, 192), atol=3)


def test_another_sheet_loads_behind_the_show_and_fades_in(tmp_path, display, monkeypatch):
    def pumped(condition):
        def met():
            workspace.pump()
            workspace.session.news.clear()
            return condition()

        until(met, lambda: list(workspace.session.log.entries))

    monkeypatch.setenv("DISPLAY", display)
    red = write_files(tmp_path / "red", {"a.py": "solid(1, 0, 0).show()"})
    blue = write_files(tmp_path / "blue", {"a.py": "solid(0, 0, 1).show()"})
    workspace = Workspace(Sheet.at(red), StartOptions(size=(64, 36), mode="fullscreen"))
    try:
        pumped(lambda: workspace.session.show.stage == "running" and row(display)[0, 0])
        with watched(display) as rows:
            workspace.open(blue)
            pumped(lambda: not socket_path(Sheet.at(red)).exists() and row(display)[0, 2] == 255)
    finally:
        workspace.close(end_show=True)
        end_show(red), end_show(blue)
    seen = np.array(rows)[:, 640].astype(int)
    assert np.allclose(seen[:, 0] + seen[:, 2], 255, atol=2)
    assert ((seen[:, 2] > 20) & (seen[:, 2] < 235)).any()
    assert (np.diff(seen[:, 2]) >= 0).all()


def test_a_recording_that_begins_during_a_show_replays_what_was_shown(tmp_path):
    def paused_picture():
        show.request("transport", playing=False)
        return show.pixels()

    log = tmp_path / "take.log"
    with Playing(tmp_path / "sheet", FEEDBACK) as show:
        show.frames(20)
        first, pid = paused_picture(), show.status()["pid"]
        assert "error" not in show.request("record", path=str(log))
        show.request("transport", playing=True)
        show.frames(3)
        last = paused_picture()
        show.request("record")
        assert show.status()["pid"] == pid
        assert "file of this name" in show.request("record", path=str(log))["error"]["message"]
    done = afield("render", tmp_path / "sheet", "--replay", log, "-o", tmp_path / "%04d.png")
    assert done.returncode == 0, done.stderr
    frames = sorted(tmp_path.glob("*.png"))
    np.testing.assert_array_equal(read_png(frames[0])[..., :3], first[..., :3])
    np.testing.assert_array_equal(read_png(frames[-1])[..., :3], last[..., :3])


def test_a_monitor_is_unplugged_and_comes_back_during_a_show(tmp_path, two_monitors):
    def windows():
        """The left edges of the canvas's windows and of the backdrops, where they are shown."""
        try:
            listed = two_monitors.run("xwininfo", "-root", "-tree")
            found = re.findall(r'(0x\w+) .*"afield-(\w+)".* \+(\d+)\+\d+$', listed, re.MULTILINE)
            shown = (
                it for it in found if "IsViewable" in two_monitors.run("xwininfo", "-id", it[0])
            )
            return [(kind, int(x)) for _, kind, x in shown]  # topmost first
        except subprocess.CalledProcessError:  # one closed while it was being looked at
            return windows()

    def canvas_covers_backdrop(x):
        return [it for it, at in windows() if at == x] == ["canvas", "backdrop"]

    def shows(x, red):
        return abs(int(row(display)[x, 0]) - red) <= 3

    display = two_monitors.environment["DISPLAY"]
    two_monitors.manage()
    toml = outputs(0, 1).replace("monitor = 1", 'monitor = "DUMMY1"')
    with Playing(tmp_path / "sheet", {"a.frag": RAMP, "sheet.toml": toml}, display=display) as show:
        show.until(lambda: shows(320, 64) and shows(960, 192))
        assert sorted(windows()) == [(it, x) for it in ("backdrop", "canvas") for x in (0, 640)]
        two_monitors.run("xrandr", "--fb", "1280x480", "--output", "DUMMY0", "--off", "--noprimary")
        show.until(lambda: "until it is plugged in" in show.terminal and len(windows()) == 2)
        show.until(lambda: shows(320, 192))  # xrandr moves the other to the left
        assert show.value("canvas.width") == 1280
        back = "--output DUMMY0 --mode 640x480 --pos 0x0 --output DUMMY1 --pos 640x0"
        two_monitors.run("xrandr", *back.split())
        show.until(lambda: all(canvas_covers_backdrop(x) for x in (0, 640)))
        show.until(lambda: shows(320, 64) and shows(960, 192))
        assert show.terminal.count("an output is left out") == 1
        # Openbox raises nothing over a fullscreen window that has the keys.
        backdrop = two_monitors.run("xdotool", "search", "--onlyvisible", "--name", "^Backdrop$")
        two_monitors.run("xdotool", "windowactivate", backdrop.split()[0])
        show.frames(30)
        show.until(lambda: all(canvas_covers_backdrop(x) for x in (0, 640)))
