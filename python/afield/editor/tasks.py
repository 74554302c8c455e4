"""Runs `afield check` and `afield render` beside the show, and follows what they print."""

import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from afield._frame_number import FRAME_NUMBER
from afield.errors import Error
from afield.platform import child_process, signals
from afield.protocol.faults import Fault

_FAULT = re.compile(r"(?P<file>(?:[A-Za-z]:[/\\])?[^\s:][^:]*):(?P<line>\d+): (?P<message>.+)")
_PROGRESS = re.compile(r"(\d+)/([1-9]\d*) [a-z ]+, \d+ s left")  # as render/progress.py prints it
_LINES = 500


@dataclass
class Export:
    """What to ask of `afield render`."""

    out: str
    size: tuple[int, int] = (1920, 1080)
    start: float = 0.0
    seconds: float = 10.0
    fps: float = 60.0
    alpha: bool = False
    supersample: int = 1
    blur: int = 1
    replay: str = ""

    @property
    def still(self) -> bool:
        out = Path(self.out)
        return out.suffix.lower() in (".png", ".exr") and not FRAME_NUMBER.search(out.name)

    def arguments(self) -> list[str]:
        if not self.out.strip():
            raise Error("give the file a name")
        if min(self.size) < 1 or self.fps <= 0 or self.seconds <= 0:
            raise Error("the size, the length and the frame rate must be above zero")
        words = ["render", f"-o{Path(self.out).expanduser().absolute()}"]
        words += ["--size={}x{}".format(*self.size), *(["--alpha"] if self.alpha else [])]
        words.append(f"--supersample={self.supersample}")
        if self.replay:
            return [*words, f"--replay={Path(self.replay).expanduser()}"]
        words.append(f"--blur={self.blur}")
        frames = 1 if self.still else max(round(self.seconds * self.fps), 1)
        return [*words, f"--start={self.start:g}", f"--fps={self.fps:g}", f"--frames={frames}"]


class Task:
    def __init__(
        self, title: str, arguments: Sequence[str], root: Path, wake: Callable[[], None]
    ) -> None:
        self.title = title
        self.done = ""  # what to say if it succeeds
        self.lines: deque[tuple[str, Fault | None]] = deque(maxlen=_LINES)  # read once it has ended
        self.progress: float | None = None  # from 0 to 1
        self.status: int | None = None  # once it has ended
        self.cancelled = False
        self._arguments = arguments
        self._root = root
        self._wake = wake
        self._told: tuple[float | None, int | None] = (None, None)
        self._process: subprocess.Popen[str] | None = None

    @property
    def faults(self) -> list[Fault]:
        return [fault for _, fault in self.lines if fault]

    def start(self) -> None:
        if not self.cancelled:
            self._process = child_process.start(
                child_process.command("afield", *self._arguments),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            threading.Thread(target=self._follow, args=[self._process], daemon=True).start()

    def cancel(self) -> None:
        """It is asked once, which lets it clear up."""
        if self.status is None and not self.cancelled:
            self.cancelled = True
            if self._process:
                signals.ask_to_stop(self._process)
            else:
                self.status = 1

    def take_news(self) -> bool:
        """Whether it has moved on or ended since the last call."""
        told, self._told = self._told, (self.progress, self.status)
        return told != self._told

    def _follow(self, process: "subprocess.Popen[str]") -> None:
        with process:
            for line in process.stdout or ():
                self._read(line.rstrip())
        self.status = process.returncode
        self._wake()

    def _read(self, line: str) -> None:
        if found := _FAULT.fullmatch(line):
            file = found["file"]
            if (path := Path(file).resolve()).is_relative_to(self._root) and path.exists():
                file = path.relative_to(self._root).as_posix()
            fault = Fault(file, int(found["line"]), found["message"])
            self.lines.append((line, fault))
        elif found := _PROGRESS.fullmatch(line):
            self.progress = min(int(found[1]) / int(found[2]), 1.0)
            self._wake()
        elif line:
            self.lines.append((line, None))
