"""A sheet and a recording that are made on one system open on the other.

`./dev wheel windows` has Linux make its own, then runs both tests under Wine, and then has Linux
open what Windows made.
"""

import shutil
import sys

import numpy as np
from notepad import save_all, saved

from playing import Playing, afield
from rendering import read_sequence
from support import ROOT, assert_same_picture, read_png, write_png

EXCHANGE = ROOT / "build" / "wheel-windows" / "exchange"
HERE, THERE = ("windows", "linux") if sys.platform == "win32" else ("linux", "windows")

BOX = """from lib import tools
_self.param("level", 0.25, 0, 1)
state = keep("state", lambda: [0])
shader = makeShader(fragment='''#include "lib/tint.glsl"
uniform sampler2D photo; uniform vec2 more;
void main() { _output = vec4(texture(photo, uv).r * TINT, more, 1); }''')
shader.photo = textureFromFile("images/é.png")
canvas << shader << fullscreenQuad()
def _r():
    shader.more = (_self.level * tools.SCALE, state[0] / 255)
"""
FILES = {"scène.py": BOX, "lib/tint.glsl": "#define TINT 1.0\n", "lib/tools.py": "SCALE = 1\n"}


def ramp(top):
    return np.linspace(0, top, 8 * 8 * 3).reshape(8, 8, 3).astype(np.uint8)


def render(*arguments):
    done = afield("render", *arguments)
    assert (done.returncode, done.stderr) == (0, "")


def test_making():
    home = EXCHANGE / HERE
    shutil.rmtree(home, ignore_errors=True)
    sheet = save_all(home / "ma scène", FILES)
    (sheet / "images").mkdir()
    write_png(sheet / "images" / "é.png", ramp(255))
    with Playing(sheet, None, "--record", home / "show.log") as show:
        show.save("lib/tint.glsl", saved("#define TINT 0.5\n"))
        show.until(lambda: show.pixels()[..., 0].max() < 130)
        show.request("touch", address="scène.level", value=0.8)
        assert not show.request("save").get("error")
        show.save("scène.py", saved(f"{BOX}state[0] = 7\n"))
        show.until(lambda: show.pixels()[0, 0, 2] == 7)
        show.save("crash.py", "import os\nos.abort()\n")
        show.until(lambda: show.status()["restarts"] == 1)
        show.save("crash.py", None)
        show.frames(3)
        write_png(home / "shown.png", show.pixels()[..., :3])


def test_opening(tmp_path):
    home = EXCHANGE / THERE
    shown = read_png(home / "shown.png")
    assert shown[0, 0, 1:].tolist() == [204, 7] and shown[..., 0].std() > 10
    render(home / "ma scène", "-o", tmp_path / "a.png", "--size", "64x48", "--frames", 2)
    assert_same_picture(read_png(tmp_path / "a.png")[..., :3], shown, 1)

    render(home / "ma scène", "-o", tmp_path / "f%05d.png", "--replay", home / "show.log")
    frames = read_sequence(tmp_path / "f%05d.png")[..., :3]
    assert frames[0, 0, 0, 1:].tolist() == [64, 0] and frames[0, ..., 0].max() > 240
    assert_same_picture(frames[-1], shown, 1)
