"""One stage's process: starts it, watches its deadline, and ends it with all that it started."""

import time
from collections.abc import Mapping
from pathlib import Path

from afield.errors import Error
from afield.platform import memory
from afield.protocol.vitals import Vitals
from afield.supervisor import head_start
from afield.supervisor.crash_report import CrashReport, engine_report, user_trace

#: Seconds between calls of `StageProcess.ended`.
TICK = 0.1
#: Seconds past a deadline that the stage has to interrupt the box by itself.
GRACE = 1.0
#: Seconds for which a box holds the stage before that is news.
_BUSY = 1.0

_LAST_WORDS_SECONDS = 0.5
_LAST_WORDS_BYTES = 4000


class StageProcess:
    """The process dies with the thread that made this object."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        try:
            self._child = head_start.stage_child(environment)
        except OSError as error:
            raise Error(f"the stage cannot be started: {error}") from None
        self.pid, self.link = self._child.pid, self._child.link
        #: What the process writes to its standard output and error, past the stage's own capture.
        self.console = self._child.console
        self.vitals = Vitals(self._child.memory)
        self.began = time.monotonic()
        self._said, self._said_at = b"", 0.0
        self._late: tuple[float, float] | None = None  # a missed deadline, and when that was seen
        self._overran: float | None = None
        #: The box that has been at work for long with no frame drawn, as of the last `ended`.
        self.busy: str | None = None
        self._working, self._working_since = ("", 0), self.began

    @property
    def late(self) -> bool:
        return self._late is not None

    def is_worn(self) -> bool:
        """Whether a new process should take its place. PoCL before 4.0 unloads no kernel, so each
        text costs a few memory maps for good."""
        return memory.share_of_maps(self.pid) > 0.5

    def stand_by(self) -> None:
        self._child.set_background(True)

    def give_way(self) -> None:
        self._child.give_way()

    def take_over(self) -> None:
        """It was standing by, and its life as the show's stage begins now."""
        self._child.set_background(False)
        self.began = time.monotonic()

    def read_console(self) -> str | None:
        """What has been written since the last call, or None once no more can come."""
        data = self._child.read_console()
        return None if data is None else self._heard(data)

    def _heard(self, data: bytes) -> str:
        if data:
            self._said, self._said_at = (self._said + data)[-_LAST_WORDS_BYTES:], time.monotonic()
        return data.decode(errors="replace")

    def ended(self) -> bool:
        """Whether the process is over. One that hangs is asked where it is, and then killed."""
        if self._child.over:
            return True
        now, vitals = time.perf_counter(), self.vitals.read()
        if self._working != (vitals.box, vitals.drawn):
            self._working, self._working_since = (vitals.box, vitals.drawn), now
        self.busy = vitals.box if vitals.box and now > self._working_since + _BUSY else None
        if self._overran is None:
            # The grace runs on this process's own watch, in case both were suspended.
            if not 0 < vitals.deadline < now:
                self._late = None
            elif self._late is None or self._late[0] != vitals.deadline:
                self._late = (vitals.deadline, now)
            elif now - self._late[1] >= GRACE:
                self._overran = vitals.limit
        if self._overran is not None:
            self._child.question_then_kill()
        return False

    def wait(self, seconds: float) -> None:
        self._child.wait(seconds)

    def end(self, root: Path, files: Mapping[str, str]) -> CrashReport:
        """End whatever is left, free all that was held for it, and say how it died."""
        remains = self._child.end()
        self._heard(remains.console)
        recent = time.monotonic() - self._said_at < _LAST_WORDS_SECONDS
        return CrashReport(
            remains.status,
            self._overran,
            remains.out_of_memory,
            self.vitals.read().box,
            engine_report(remains.faults, root),
            user_trace(remains.stacks, root, files, hung=self._overran is not None),
            self._said.decode(errors="replace").strip() if recent else "",
        )
