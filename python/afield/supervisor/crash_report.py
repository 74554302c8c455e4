"""Works out, from what a dead stage left behind, what it was doing and on which line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import UNSET, Struct
from msgspec.structs import replace

from afield.platform import signals
from afield.platform.paths import within
from afield.protocol import codec
from afield.protocol.codec import Malformed
from afield.protocol.faults import Fault, TracedCall

_THREAD = re.compile(r"^(Current thread|Thread) 0x.*\n((?:  .*\n)*)", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class FaultingLaunch(Struct):
    """The engine's word on the launch or draw that faulted, as engine/core/faults.cpp writes it."""

    box: str
    file: str
    line: int
    message: str


@dataclass
class CrashReport:
    #: As Popen gives it.
    status: int
    #: The seconds that were overrun, if the stage was killed for hanging.
    overran: float | None = None
    out_of_memory: bool = False
    #: The box that was at work, or "".
    running: str = ""
    launch: FaultingLaunch | None = None
    #: The calls in the user's files, outermost first.
    trace: list[TracedCall] = field(default_factory=list)
    #: The last that the process wrote, such as the C library's reason for aborting.
    last_words: str = ""

    @property
    def killed(self) -> bool:
        """Whether another process seems to have ended it."""
        return signals.was_killed(self.status) and self.overran is None and not self.out_of_memory

    @property
    def cause(self) -> str:
        """What became of the stage, to follow the words "the stage"."""
        if self.overran is not None:
            return f"hung for over {self.overran:g} s"
        if self.out_of_memory:
            return "ran out of memory"
        if (name := signals.crash_name(self.status)) is None:
            return f"exited with status {self.status}"
        return "was killed" if self.killed else f"crashed ({name})"

    def fault(self, box: str | None, main: str | None) -> Fault:
        """What to tell the user, given the culprit and its main file."""
        message = f"the stage {self.cause}"
        if box:
            message += (
                f" in box {box}" if self.running or self.launch else f" after an edit to {box}"
            )
        file, line = (self.trace[-1].file, self.trace[-1].line) if self.trace else (main, None)
        if self.launch:
            message = f"{self.launch.message}: {message}"
            if self.launch.file:
                file, line = self.launch.file, self.launch.line
        if self.last_words and (self.status == 1 or signals.aborted(self.status)):
            message += f": {self.last_words.splitlines()[-1][:300]}"
        return Fault(file, line or None, message, self.trace or UNSET)


def user_trace(dump: str, root: Path, files: Mapping[str, str], hung: bool) -> list[TracedCall]:
    """The user's frames in a faulthandler dump: the faulting thread's, or else the main one's."""
    threads = _THREAD.findall(dump)
    current = [] if hung else [frames for kind, frames in threads if kind == "Current thread"]
    # The main thread is the oldest, and so is listed last.
    # If that one hung outside the user's code, another may be keeping the interpreter from it.
    others = threads[::-1] if hung else threads[-1:]
    for frames in (*current[-1:], *(frames for _, frames in others)):
        trace = []
        for escaped, line, function in reversed(_FRAME.findall(frames)):
            path = within(escaped.encode().decode("unicode_escape", "replace"), root)
            if path in files:
                text = "".join(files[path].split("\n")[int(line) - 1 : int(line)]).strip()
                trace.append(TracedCall(path, int(line), function, text))
        if trace:
            return trace
    return []


def engine_report(text: str, root: Path) -> FaultingLaunch | None:
    """The first whole line that the engine's fault handler wrote."""
    try:
        launch = codec.decode(text.partition("\n")[0].encode(), FaultingLaunch)
    except Malformed:
        return None
    return replace(launch, file=within(launch.file, root))
