"""Real windows, under Xvfb."""

import subprocess
import sys

import numpy as np
import pytest

from desktops import eventually
from support import assert_same_picture


def gradient(width, height):
    y, x = np.mgrid[height - 1 : -1 : -1, :width] + 0.5
    return np.dstack([x / width, y / height, 0 * x]) * 255


def shows(desktop, want, window="root"):
    got = desktop.grab(window)
    return got.shape == want.shape and abs(got - want).max() <= 1


@pytest.mark.parametrize("before", ["", "makeTexture(1); "], ids=["glx", "after-headless"])
def test_a_window_shows_the_picture_takes_input_and_follows_its_size(desktop, before):
    desktop.manage()
    ask = desktop.open(before + "canvas = getWindowedCanvas(bounds=(20, 40, 200, 100))")
    assert ask("getWindowedCanvas() is canvas")
    window = desktop.window()
    eventually(lambda: shows(desktop, gradient(200, 100), window))

    for scale in (1.5, 2):
        width, height = int(200 * scale), int(100 * scale)
        desktop.run("xdotool", "windowsize", "--sync", window, width, height)
        eventually(lambda size=(width, height): shows(desktop, gradient(*size), window))
        desktop.run(
            "xdotool",
            "mousemove",
            "--window",
            window,
            width // 2,
            height // 2,
            "click",
            3 if scale == 2 else 1,
        )
        eventually(lambda: ask("heard"))
        assert ask("[heard.pop(), canvas.width]") == [["MousePress", 0.5, 0.5, "", False], width]
    desktop.run("xdotool", "key", "shift+Left")
    eventually(lambda: len(ask("heard")) == 2)
    assert [it[0] for it in ask("heard")] == ["KeyPressed"] * 2
    assert ask("heard")[-1][3:] == ["left", True]
    assert ask("canvas.camera.position.x") < 0

    desktop.run("xdotool", "windowminimize", window)
    eventually(lambda: not ask("canvas._visible"))
    assert ask("[canvas.width, canvas.height]") == [400, 200]


def test_a_slow_frame_does_not_part_a_double_click(desktop):
    """With no window manager, which passes each click on in its own time."""
    ask = desktop.open("import os, time\ncanvas = getWindowedCanvas(bounds=(0, 0, 64, 64))")
    click = "os.system('xdotool mousemove 30 30 click --delay 0 1')"
    until_heard = "any(canvas.draw() or heard for _ in range(10_000))"
    ask(f"[{click}, {until_heard}, time.sleep(0.5), {click}]")
    eventually(lambda: len(ask("heard")) > 1)
    assert [it[0] for it in ask("heard")] == ["MousePress", "MousePress", "MouseDoubleClick"]


def test_fullscreen_stays_up_without_the_focus_and_is_what_headless_draws(desktop):
    desktop.manage()
    ask = desktop.open("canvas = getFullscreenCanvas()")
    eventually(lambda: shows(desktop, gradient(1280, 720)))
    canvas = desktop.window()
    desktop.run("xdotool", "windowactivate", "--sync", canvas)
    desktop.open("canvas = getWindowedCanvas(bounds=(64, 64)); canvas._setTitle('editor')")
    editor = desktop.run("xdotool", "search", "--sync", "--name", "^editor$").split()[0]
    desktop.run("xdotool", "windowactivate", "--sync", editor)
    assert [ask("canvas._visible") for _ in range(5)] == [True] * 5

    assert ask("_engine.glDevice()['api']") == "GLX"
    headless = desktop.open("canvas = getOffscreenCanvas(1280, 720)")
    assert headless("canvas.read()[::45, ::40]") == ask("canvas.read()[::45, ::40]")


def test_outputs_pin_parts_of_the_picture(desktop):
    ask = desktop.open("canvas = getFullscreenCanvas()")
    left = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
    right = [(0.5, 0), (1, 0), (0.875, 1), (0.625, 1)]
    pins = ((0.5, left), (0, right))
    outputs = [{"monitor": 0, "region": (x, 0, 0.5, 1), "corners": it} for x, it in pins]
    ask(f"canvas._setOutputs({outputs})")
    eventually(lambda: desktop.grab()[2, 660].max() == 0)
    got = desktop.grab()
    # A perspective puts the centre where the diagonals cross.
    assert_same_picture(got[[360, 240], [320, 960]], [[191, 128, 0], [64, 128, 0]], 1)


def test_one_picture_spans_two_monitors_or_fills_the_chosen_one(two_monitors):
    two_monitors.manage()
    ask = two_monitors.open("canvas = getFullscreenCanvas(monitor=1)")
    eventually(lambda: abs(two_monitors.grab()[:, 640:] - gradient(640, 480)).max() <= 1)
    ask("canvas._setOutputs([dict(monitor=n, region=(n / 2, 0, 0.5, 1)) for n in (0, 1)])")
    eventually(lambda: shows(two_monitors, gradient(1280, 480)))
    assert ask("[canvas.width, canvas.height]") == [1280, 480]
    ask("canvas._setOutputs([])")
    eventually(lambda: ask("canvas.width") == 640)


def test_the_performers_code_is_on_the_window_and_not_in_the_picture(desktop):
    ask = desktop.open("canvas = getWindowedCanvas(bounds=(0, 0, 320, 200))")
    ask("canvas._setPerform('x = 1\\nprint(é)', (0, 2), 2)")
    eventually(lambda: desktop.grab()[:200, :320, 2].max() > 200)
    assert ask("canvas.read()[..., 2].max()") == 0
    ask("canvas._setPerform(None)")
    eventually(lambda: shows(desktop, gradient(320, 200), desktop.window()))


def test_no_display_and_a_missing_monitor_are_explained(desktop):
    script = """
from afield import Error, fullscreenQuad, makeShader, makeTexture
from afield import getFullscreenCanvas, getOffscreenCanvas, getWindowedCanvas
for monitor in (3, 3):
    try:
        getFullscreenCanvas(monitor=monitor)
    except Error as error:
        print(error)
print(getOffscreenCanvas(2, 2).read().sum())
"""
    without = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert without.count("set DISPLAY, or run headless") == 2
    said = desktop.run(sys.executable, "-c", script)
    assert said.count("there is no monitor 3: the monitors are 0 (") == 2
    assert without.endswith("\n0\n")
    assert said.endswith("\n0\n")
