"""Drives the editor's real window with xdotool."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from afield.errors import Error
from afield.protocol.requests import QuitRequest
from afield.supervisor.client import ask

PATIENCE = float(os.environ.get("AFIELD_TEST_PATIENCE", 90))

HAS_KEYS = "__import__('glfw').get_window_attrib(app.window.handle, 0x20001)"


def until(condition, what=""):
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return result


def end_show(sheet):
    with suppress(Error):
        ask(sheet, QuitRequest(), 10)


class Screen:
    """An X display whose pixels can be read."""

    def __init__(self, folder, size=(1100, 680)):
        self._file, self.size = folder / "Xvfb_screen0", size
        options = [
            "-screen",
            "0",
            "{}x{}x24".format(*size),
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
        ]
        server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-fbdir", folder, *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self._processes = [server]
        with server.stdout:
            self.name = f":{int(server.stdout.readline())}"

    def run(self, *command, text=None):
        environment = os.environ | {"DISPLAY": self.name}
        done = subprocess.run(command, env=environment, input=text, capture_output=True, text=True)
        return done.stdout

    def start_window_manager(self):
        environment = os.environ | {"DISPLAY": self.name}
        self._processes.append(
            subprocess.Popen(["openbox"], env=environment, stderr=subprocess.DEVNULL)
        )
        until(lambda: self.run("xdotool", "get_num_desktops"), "the window manager")

    def pixels(self):
        """RGB, top row first. They are the end of the XWD file that Xvfb keeps."""
        width, height = self.size
        words = np.fromfile(self._file, np.uint8)[-width * height * 4 :]
        return words.reshape(height, width, 4)[..., 2::-1]

    def close(self):
        for process in reversed(self._processes):
            process.terminate()
            process.wait()


class Ended(AssertionError):
    pass


class Editor:
    def __init__(self, display, sheet, *options):
        self.environment = os.environ | {"DISPLAY": display, "LC_ALL": "C.UTF-8"}
        self.process = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("editor_probe.py"), sheet, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=self.environment,
        )
        self.wait("session.joined")
        self.scale = self("app.window.scale")
        self.find_window()
        self.move(30, 20)

    def __call__(self, code):
        """The value of an expression in the editor, once it has dealt with its input."""
        answer = self._ask(code)
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def _ask(self, code):
        print(json.dumps(code), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise Ended("the editor has ended")
        return json.loads(line)

    def wait(self, code):
        said = "[entry.text for entry in session.log.entries][-5:]"
        return until(lambda: self._ask(code).get("value"), lambda: f"{code}: {self(said)}")

    def x(self, *words, buttons=0):
        """`buttons` counts the presses and releases among them, which a window manager may hold."""
        wanted = buttons and self("buttons") + buttons
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        if self.process.poll() is None:
            with suppress(Ended, BrokenPipeError):  # the key may have closed it
                self("app.window.wait(0)")
                self.wait(f"buttons >= {wanted}")

    def key(self, *keys):
        self.x("key", "--delay", 2, *keys)

    def type(self, text):
        self.x("type", "--delay", 2, "--", text.replace("\n", "\r"))

    def find_window(self):
        """A window manager moves it, to make room for a title bar."""
        self.origin = self("__import__('glfw').get_window_pos(app.window.handle)")

    def _to(self, x, y):
        left, top = self.origin
        return "mousemove", left + round(x * self.scale), top + round(y * self.scale)

    def move(self, x, y):
        self.x(*self._to(x, y))

    def spot(self, label, index=0, along=0.5, down=0.5):
        """A point in the widget whose ImGui label holds `label`, or is it."""
        found = (
            f"spots.get({label!r}) or [r for k, v in spots.items() if {label!r} in k for r in v]"
        )
        found = f"({found})[{index}]"
        left, top, right, bottom = self.wait(f"{found} and settle() and {found}")
        return left + (right - left) * along, top + (bottom - top) * down

    def click(self, where, button=1, times=1):
        self.move(*(self.spot(where) if isinstance(where, str) else where))
        self.x("click", "--repeat", times, "--delay", 1, button, buttons=2 * times)

    def drag(self, start, end, button=1):
        self.move(*start)
        self.x("mousedown", button, buttons=1)
        self.move(*end)
        self.x("mouseup", button, buttons=1)

    def in_code(self, line, column):
        x, y = self(f"[*panels['Code'].widget.point_of(Place({line}, {column}))]")
        return x + 4, y + 8

    def on_box(self, name, along=0.5):
        left, top, right, bottom = self(f"panels['Sheet'].corners(show.boxes[{name!r}].frame)")
        return left + (right - left) * along, (top + bottom) / 2

    def bugs(self):
        return self("[entry.text for entry in session.log.entries if entry.box == 'editor']")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
