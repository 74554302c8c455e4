"""The fault suite: whatever is saved into a playing sheet, the show goes on and says why."""

import os
import random
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from afield.errors import Error
from afield.protocol.opening import Opening
from afield.supervisor.job import run_job
from afield.supervisor.places import socket_path
from killing import killed_meanwhile, numbered_text
from playing import Playing, afield, until, write_files
from support import ROOT, write_png

pytestmark = pytest.mark.cpu_only

SCREENSHOTS = ROOT / "build" / "fault-screenshots"

# Green above and blue below, so that it can be told from a desktop, a blank and its mirror image.
PICTURE = """#version 330
uniform float time; // = _time
in vec2 uv;
out vec4 colour;
void main() {
  float stripe = step(0.5, fract(4.0 * uv.x - 0.3 * time));
  colour = uv.y > 0.5 ? vec4(stripe, 1, 0, 1) : vec4(stripe, 0, 1, 1);
}
"""
BYSTANDER = """_self.param("speed", 1.0, 0, 5)
speed = _self.speed
steps = keep("steps", list)
def _r():
    steps[:] = [_frame, _time]
"""
SHEET = {"picture.frag": PICTURE, "bystander.py": BYSTANDER, "victim.py": "version = 0"}


def launching(body):
    return f'''version = -1
k = cl.makeKernel("""
kernel void bad(volatile global int* cells) {{ {body} }}""", "bad")
k.cells = cl.makeMemory(64 * 4)
k.execute1D(64, -1).wait()
'''


LATE = """import os
version = -1
def _r():
    for frame in range(99):
        yield
    os.abort()
_r = _r()
"""

#: The text, the lines that may be named, words of the message, and the restarts that it costs.
FAULTS = {
    "exception": ("version = -1\n1 / 0", [2], "ZeroDivisionError", 0),
    "syntax": ("version = -1\ndef (", [2], "SyntaxError", 0),
    "exit": ("import sys\nsys.exit(3)", [2], "SystemExit", 0),
    "recursion": ("def f():\n    f()\nf()", [2], "RecursionError", 0),
    "loop": ("version = -1\nwhile True: pass", [2], "timeout", 0),
    "sleep": ("import time\ntime.sleep(1e6)", [2], "timeout", 0),
    "one-out": (launching("cells[get_global_id(0) + 1] = 1;"), [3, 5], "cells", 0),
    "allocation": ("version = -1\ncl.makeMemory(1 << 40)", [2], "B", 0),
    "python-allocation": ("version = -1\nbytearray(1 << 40)", [2], "MemoryError", 0),
    "abort": ("import os\nos.abort()", [2], "aborted", 1),
    "segfault": ("import ctypes\nctypes.string_at(0)", [2], "segmentation fault", 1),
    "c-call": ("import re\nsum(range(1 << 60))", [2], "hung", 1),
    "far-out": (launching("cells[get_global_id(0) + (1 << 20)] = 1;"), [3, 5], "bad", 1),
    "endless-kernel": (launching("while (cells[0] == 0) {}"), [3, 5], "bad", 1),
    "hundredth-frame": (LATE, [6], "aborted", 1),
}


def screenshot(display):
    """The whole of a 1280x720 screen at a quarter of the size, top row first."""
    dump = subprocess.run(["xwd", "-root", "-display", display], capture_output=True, check=True)
    screen = np.frombuffer(dump.stdout[-1280 * 720 * 4 :], np.uint8).reshape(720, 1280, 4)
    return screen[::4, ::4, 2::-1]


def shows_the_picture(shot):
    return (shot[2:85, 2:-2, 1:] == (255, 0)).all() and (shot[95:-2, 2:-2, 1:] == (0, 255)).all()


def let_a_still_be_taken(show):
    begun = show.value("_time")
    show.frames(6)
    show.until(lambda: show.value("_time") > begun + 1.5)


class Audience:
    """Looks at the screen over and over, and keeps what it saw that was not the picture."""

    def __init__(self, display):
        self.looks, self.blanks, self._done = 0, [], threading.Event()
        self._thread = threading.Thread(target=self._look, args=[display])
        self._thread.start()

    def _look(self, display):
        while not self._done.wait(0.1):
            shot = screenshot(display)
            self.looks += 1
            self.blanks += [] if shows_the_picture(shot) else [shot]

    def leave(self):
        self._done.set()
        self._thread.join()


def test_no_fault_ends_the_show_or_uncovers_the_desktop(tmp_path, display):
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    sheet = SHEET | {"sheet.toml": "boxes.victim.timeout = 1"}
    capped = ["prlimit", f"--data={8 << 30}"]
    with Playing(tmp_path, sheet, "--size", "320x180", display=display, prefix=capped) as show:
        show.until(lambda: shows_the_picture(screenshot(display)))
        show.request("touch", address="bystander.speed", value=0.75)
        let_a_still_be_taken(show)
        audience = Audience(display)
        try:
            for version, (name, fault) in enumerate(FAULTS.items()):
                suffer(show, version, *fault)
                write_png(
                    SCREENSHOTS / f"{name}.png", (audience.blanks or [screenshot(display)])[0]
                )
                assert not audience.blanks, f"see {SCREENSHOTS / name}.png"
        finally:
            audience.leave()
        assert audience.looks > len(FAULTS)
        before = screenshot(display)
        show.until(lambda: (screenshot(display) != before).any())


@pytest.mark.parametrize("manager", [[], ["openbox"]], ids=["bare", "openbox"])
def test_a_canvas_that_goes_fullscreen_later_lies_above_its_backdrop(tmp_path, display, manager):
    def canvas_is_on_top():
        look = ["xdotool", "mousemove", "640", "360", "getmouselocation", "--shell"]
        window = re.search(r"WINDOW=(\d+)", subprocess.check_output(look, env=env, text=True))[1]
        tree = subprocess.check_output(["xwininfo", "-tree", "-id", window], env=env, text=True)
        return "Backdrop" not in tree and "afield" in tree

    env = os.environ | {"DISPLAY": display}
    desktop = subprocess.Popen(manager or ["true"], env=env, stderr=subprocess.DEVNULL)
    try:
        with Playing(tmp_path, SHEET, "--window", "--size", "320x180", display=display) as show:
            assert "error" not in show.request("window", mode="fullscreen", monitor=0)
            show.until(lambda: shows_the_picture(screenshot(display)))
            show.until(canvas_is_on_top)
            let_a_still_be_taken(show)
            audience = Audience(display)
            try:
                os.kill(show.status()["pid"], signal.SIGKILL)
                show.until(lambda: show.status()["restarts"])
                show.frames()
                show.until(canvas_is_on_top)
            finally:
                audience.leave()
            assert audience.looks and not audience.blanks
            show.request("window", mode="hidden")
            show.until(lambda: not screenshot(display)[..., 1].any())
    finally:
        desktop.terminate()
        desktop.wait()


def suffer(show, version, text, lines, words, restarts):
    before, steps = show.status(), show.value("steps")
    show.save("victim.py", text)
    error = show.until_state("victim", "error")
    assert (error["file"], error["line"] in lines) == ("victim.py", True), error
    assert words in error["message"]
    assert show.status()["frame"] >= before["frame"]
    show.frames()
    status = show.status()
    assert status["restarts"] == before["restarts"] + restarts, error
    assert [status["boxes"][name]["state"] for name in ("picture", "bystander")] == ["running"] * 2
    assert all(np.greater(show.value("steps"), steps)), "the clock went back"
    assert show.value("speed") == 0.75
    assert not restarts or show.value("version") == version
    assert (show.root / "victim.py").read_text() == text
    show.save("victim.py", f"version = {version + 1}")
    show.until(lambda: show.value("version") == version + 1)
    assert show.until_state("victim", "done") is None


def test_a_sheet_that_crashes_as_it_loads_opens_with_the_culprits_disabled(tmp_path):
    files = {"a.py": "import os\nos.abort()", "b.py": "import _lib", "c.py": "def _r(): pass"}
    with Playing(tmp_path, files | {"_lib.py": "\n\nimport os; os._exit(0)"}) as show:
        status = show.status()
        assert [box["state"] for box in status["boxes"].values()] == ["disabled"] * 2 + ["running"]
        assert (status["restarts"], status["boxes"]["a"]["error"]["line"]) == (2, 2)
        show.until(lambda: "a.py:2: " in show.terminal and "kept state" in show.terminal)
        show.save("a.py", "x = 1")
        show.save("_lib.py", "")
        assert [show.until_state(name, "done") for name in "ab"] == [None, None]


def test_a_box_that_fails_again_is_disabled_and_sent_code_blames_no_box(tmp_path):
    text = "import os\ndef _r():\n    if os.path.exists({!r}): os.abort()\n".format
    with Playing(tmp_path, {"a.py": text(str(tmp_path / "bomb")), "b.py": "x = 1"}) as show:
        show.save("a.py", text(str(tmp_path / "bomb")) + "edited = True")
        show.until(lambda: show.value("edited"))
        show.save("b.py", "x = 2 +")
        show.until_state("b", "error")
        assert "sent" in show.request("exec", code="os.abort()")["error"]["message"]
        show.frames()
        assert (show.value("edited"), show.value("x")) == (True, 1)

        (tmp_path / "bomb").touch()
        assert show.until_state("a", "disabled")["line"] == 3
        show.frames(10)
        assert show.status()["restarts"] == 3
        assert "SyntaxError" in show.until_state("b", "error")["message"]
        (tmp_path / "bomb").unlink()
        (tmp_path / "a.py").touch()
        assert show.until_state("a", "running") is None


def test_a_thread_that_stops_the_frames_costs_a_restart(tmp_path):
    text = "from threading import Timer\ndef f():\n    sum(range(1 << 60))\nTimer(0.1, f).start()"
    with Playing(tmp_path, {"a.py": text, "b.py": "x = 1"}, "--timeout", "2") as show:
        error = show.until_state("a", "disabled")
        assert (error["file"], error["line"], show.value("x")) == ("a.py", 3, 1)


def test_a_deletion_that_failed_is_still_pending_after_a_restart(tmp_path):
    with Playing(tmp_path, {"a.py": "x = 1", "b.py": "y = x"}) as show:
        show.save("a.py", None)
        show.until_state("b", "error")
        show.request("exec", code="import os; os.abort()")
        assert show.value("(x, y)") == (1, 1)
        assert "NameError" in show.until_state("b", "error")["message"]
        show.save("b.py", "y = 2")
        show.until(lambda: list(show.status()["boxes"]) == ["b"])
        assert (show.value("x"), show.value("y")) == (None, 2)


def test_a_forked_child_ends_with_its_boxs_code(tmp_path):
    text = "import os, sys\nif not os.fork(): sys.exit(3)\nstatus = os.wait()[1] >> 8"
    with Playing(tmp_path, {"a.py": text}) as show:
        assert (show.value("status"), show.box("a")["state"]) == (3, "done")


def test_a_lone_kernel_and_an_include_go_back_to_their_good_text(tmp_path):
    kernel = """#include "_level.h"
kernel void lone(write_only image2d_t out) {
  volatile int busy = BUSY;
  while (busy) {}
  write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(LEVEL, 0, 0, 1));
}"""
    header = "#define BUSY {}\n#define LEVEL {}f".format
    files = {"lone.cl": kernel, "_level.h": header(0, 0.2), "other.py": "def _r(): pass"}
    with Playing(tmp_path, files, "--timeout", "2") as show:
        show.save("_level.h", header(1, 0.4))
        assert "lone" in show.until_state("lone", "error")["message"]
        show.frames()
        assert (show.pixels()[0, 0, 0], show.status()["restarts"]) == (51, 1)
        assert show.box("other")["state"] == "running"
        show.save("_level.h", header(0, 0.6))
        show.until(lambda: show.pixels()[0, 0, 0] == 153)
        assert show.until_state("lone", "running") is None


def test_a_hundred_kills_among_saves_lose_no_text(tmp_path):
    # Waiting for stages to start is most of the time, so two shows share the kills.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(kill_among_saves, [tmp_path / "one", tmp_path / "two"], [4, 5]))


def kill_among_saves(sheet, seed, kills=50):
    """Half strike a stage that is playing, and half one that is starting."""
    chance = random.Random(seed)
    playing = chance.sample(range(1, kills + 1), kills // 2)
    files = {"a.py": "a = 0", "b.py": "b = 0", "sheet.toml": "# mine\nduration = 1\n"}
    with Playing(sheet, files) as show:
        frame = 0
        for kill in range(1, kills + 1):
            if kill in playing:
                show.frames(chance.randrange(1, 4))
            files = {name: numbered_text(name, kill) for name in files}
            with killed_meanwhile(show.status()["pid"], chance):
                show.save("a.py", files["a.py"])
                assert "error" not in show.request("write", files={"b.py": files["b.py"]})
                assert "error" not in show.request("configure", changes=[[["duration"], kill]])
            show.until(lambda kill=kill: show.status()["restarts"] == kill)
            assert {path.name: path.read_text() for path in sheet.iterdir()} == files
            assert frame <= (frame := show.status()["frame"])
        show.save("a.py", "a = -1")
        show.save("b.py", "b = -1")
        show.until(lambda: show.value("(a, b)") == (-1, -1))
        assert len(show.request("history", box="b")["versions"]) == kills + 2


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_supervisor(tmp_path, display, name):
    how = signal.Signals[name]
    mark = {"AFIELD_TEST_MARK": str(tmp_path)}

    def processes():
        everyone = psutil.process_iter(["environ", "cmdline"])
        return [
            it.info["cmdline"]
            for it in everyone
            if mark.items() <= (it.info["environ"] or {}).items()
        ]

    files = {"a.py": "import subprocess\nchild = subprocess.Popen(['sleep', '600'])"}
    with Playing(tmp_path, files, "--timeout", "0", display=display, env=mark) as show:
        assert len(processes()) >= 5, "the supervisor, its janitor, backdrop and stage, and sleep"
        assert "/dev/shm" not in Path(f"/proc/{show.status()['pid']}/maps").read_text()
        show.client.post("exec", code="open('stuck', 'w').close(); sum(range(1 << 60))")
        show.until((tmp_path / "stuck").exists)
        assert show.stop(how) == (-how if how == signal.SIGKILL else 0)
        until(lambda: not processes() and not socket_path(tmp_path).exists(), processes)


@pytest.mark.parametrize("name", ["exception", "loop", "one-out", "segfault", "endless-kernel"])
def test_render_turns_a_fault_into_a_message_and_status_1(tmp_path, name):
    text, lines, words, _ = FAULTS[name]
    sheet = write_files(tmp_path / "sheet", {"victim.py": text})
    done = afield("render", sheet, "-o", tmp_path / "a.png", "--size", "8x8", "--timeout", "1")
    assert done.returncode == 1
    assert any(f"victim.py:{line}: " in done.stderr for line in lines), done.stderr
    assert words in done.stderr and "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["sheet"]


def test_a_stage_that_cannot_start_is_an_error_and_no_loop(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Error, match="cannot be started"):
        patch.setattr("sys.executable", str(tmp_path / "missing"))
        run_job(Opening(root=str(tmp_path), files={}, seed=0), {}, print)
    done = afield("play", tmp_path, "--window", env=os.environ | {"DISPLAY": "nonsense"})
    assert done.returncode == 1
    assert "display" in done.stderr.lower() and "Traceback" not in done.stderr
