"""Drives a real `afield play`, as a user with a text editor and a terminal would.

with Playing(tmp_path, {"a.py": "x = 1"}) as show:
    show.save("a.py", "x = 2")
    show.until(lambda: show.value("x") == 2)
"""

import ast
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from afield.platform import child_process, locks, signals
from wire import JsonClient

AFIELD = [sys.executable, "-m", "afield"]
PATIENCE = 60.0


def afield(*arguments, **options):
    """Run a command to its end, and return what subprocess.run does."""
    command = [*AFIELD, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240, **options)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def until(condition, explain=lambda: "", patience=PATIENCE):
    """The first true value of `condition()`."""
    end = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < end, f"it did not happen in {patience:g} s\n{explain()}"
        time.sleep(0.02)
    return value


class Playing:
    """Headless at 64x48, unless `arguments` or a `display` say otherwise. Waits for a frame."""

    def __init__(self, sheet, files=None, *arguments, display=None, env=None, prefix=(), wait=True):
        self.sheet = Path(sheet)
        self.root = self.sheet.parent if self.sheet.suffix else self.sheet
        write_files(self.root, files or {})
        arguments = [str(each) for each in arguments]
        if display is None:
            arguments += [] if "--headless" in arguments else ["--headless"]
            arguments += [] if "--size" in arguments else ["--size", "64x48"]
        # On Windows, a console's host may hold the log open for a moment after the show has ended.
        self._scratch = tempfile.TemporaryDirectory("", "afield-test-", ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "terminal")
        with self._log.open("wb") as log:
            self.process = child_process.start(
                [*prefix, *AFIELD, "play", str(self.sheet), *arguments],
                env={**os.environ, **({"DISPLAY": display} if display else {}), **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.client = None
        try:
            self.client = until(self._connect, lambda: self.terminal)
            if wait:
                self.frames(1)
        except BaseException:
            self.close()
            raise

    def _connect(self):
        assert self.process.poll() is None, f"afield play ended:\n{self.terminal}"
        return JsonClient.connect(self.sheet)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def terminal(self):
        """All that `afield play` has printed."""
        return self._log.read_text("utf-8", errors="replace")

    def request(self, kind, /, **fields):
        """Any request or event of docs/protocol.md. Returns the reply, which may hold an error."""
        try:
            return self.client.request(kind, PATIENCE, **fields)
        except EOFError:
            self.process.wait(PATIENCE)
            raise AssertionError(f"afield play ended:\n{self.terminal}") from None

    def status(self):
        return self.request("status")

    def box(self, name):
        """Its `state` and `error`, which are None if there is no such box."""
        return self.status()["boxes"].get(name, {"state": None, "error": None})

    def run(self, code):
        """What the code printed, as `afield send -c` would show it. It must not raise."""
        reply = self.request("exec", code=code)
        assert not reply.get("error"), f"{reply['error']}\n{self.terminal}"
        return reply.get("output") or ""

    def value(self, expression):
        """A plain value from the sheet's namespace, or None if the expression raises."""
        reply = self.request("exec", code=f"print(repr({expression}))")
        return None if reply.get("error") else ast.literal_eval(reply["output"].strip())

    def pixels(self):
        """The canvas's last frame: uint8 (height, width, 4), top row first."""
        path = Path(self._scratch.name, "pixels.npy")
        self.run(f"__import__('numpy').save({str(path)!r}, canvas.read())")
        return np.load(path)

    def save(self, name, text):
        """Save a file by renaming, as careful editors do. None deletes it."""
        path = self.root / name
        if text is None:
            path.unlink()
        else:
            write_files(path.parent, {f".{path.name}.new": text})
            locks.patiently(lambda: path.with_name(f".{path.name}.new").replace(path))

    def until(self, condition, patience=PATIENCE):
        return until(condition, lambda: f"{self.status()}\n{self.terminal}", patience)

    def until_state(self, name, *states):
        """Wait for a box to be in one of these states, and return its `error`."""
        return self.until(lambda: (box := self.box(name))["state"] in states and box)["error"]

    def frames(self, count=2):
        """Wait until this many more frames have been drawn."""
        wanted = self.status()["frame"] + count
        self.until(lambda: self.status()["frame"] >= wanted)

    def stop(self, how=signal.SIGINT):
        """End the show as Ctrl-C does, and return the exit status."""
        if sys.platform == "win32":
            signals.ask_to_stop(self.process)
        else:
            self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def close(self):
        try:
            self.stop()
        finally:
            self.process.kill()
            if self.client:
                self.client.close()
            self._scratch.cleanup()
