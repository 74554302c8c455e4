"""A stage's process as the event loop sees it: messages go in, and reports and its death come out.

The show's stage, the cue's and the standby are each one of these.
"""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from afield.errors import Error
from afield.protocol.codec import Malformed, OpenRequests
from afield.protocol.message import Reply, Request
from afield.protocol.reports import OutputReport, Report
from afield.supervisor.crash_report import CrashReport
from afield.supervisor.peer import Peer
from afield.supervisor.process import TICK, StageProcess

OnReply = Callable[[Reply], None]
#: A request, and who waits for its reply.
Asked = tuple[Request[Any], OnReply]


class StageLink:
    """Whoever holds it sets the three `on_` functions, and calls `end` after `on_death`."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.process = StageProcess(environment)
        self._requests = OpenRequests()
        self._unanswered: dict[int, Asked] = {}
        self.on_report: Callable[[Report], None] = lambda _: None
        #: Called every TICK while it lives.
        self.on_tick: Callable[[], None] = lambda: None
        self.on_death: Callable[[], None] = lambda: None
        #: Whether it has sent anything.
        self.heard = False
        self._loop = asyncio.get_running_loop()
        self._peer = Peer(self.process.link, self._hear, self._hung_up)
        self._loop.add_reader(self.process.console, self._read_console)
        self._ticking = self._loop.call_later(TICK, self._tick)

    def send(self, message: Struct) -> None:
        self._peer.send(message)

    def gather(self) -> None:
        self._peer.gather()

    def ask(self, request: Request[Any], answer: OnReply) -> None:
        request = self._requests.numbered(request)
        self._unanswered[request.id] = request, answer
        self.send(request)

    @property
    def owes_replies(self) -> bool:
        return bool(self._unanswered)

    def take_unanswered(self) -> list[Asked]:
        """Whoever takes them answers them. A reply that comes after all is dropped."""
        unanswered, self._unanswered = list(self._unanswered.values()), {}
        return unanswered

    def catch_up(self) -> None:
        """Pass on the reports that have already arrived."""
        self._peer.catch_up()

    def end(self, root: Path, files: Mapping[str, str], patience: float = 0.0) -> CrashReport:
        """With `patience`, it has those seconds to close its recording and its devices first."""
        self._ticking.cancel()
        self._loop.remove_reader(self.process.console)
        self._peer.close()
        self.process.wait(patience)
        return self.process.end(root, files)

    def _hear(self, _: Peer, line: bytes) -> None:
        if self._peer.closed:
            return  # an earlier line of the same read has ended it
        self.heard = True
        try:
            report = self._requests.decode(line)
        except Malformed as error:
            report = OutputReport.warning(Error(f"the stage cannot be understood: {error}"))
        if not isinstance(report, Reply):
            self.on_report(report)
        elif asked := self._unanswered.pop(report.id, None):
            asked[1](report)

    def _read_console(self) -> None:
        text = self.process.read_console()
        if text is None:
            self._loop.remove_reader(self.process.console)
        elif text.strip():
            self.on_report(OutputReport("", "warning", text.rstrip()))

    def _tick(self) -> None:
        self._ticking = self._loop.call_later(TICK, self._tick)
        if not self.process.ended():
            self.on_tick()
            return
        self.catch_up()  # which may come to the end of the link, and report the death itself
        if not self._peer.closed:
            self.on_death()

    def _hung_up(self, _: Peer) -> None:
        self.process.wait(1.0)
        self.on_death()
