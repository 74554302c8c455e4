"""Decides whose fault a stage's death was, so that the next stage does not die the same way."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from afield.protocol.events import ExecEvent
from afield.protocol.faults import Fault
from afield.protocol.message import Request
from afield.supervisor.crash_report import CrashReport
from afield.supervisor.text_versions import TextVersions

#: Seconds that a stage must last for its death not to count towards a loop.
SETTLED = 30.0
#: Deaths in a row that nobody can be blamed for, after which no box is started.
UNEXPLAINED = 3
#: Kills in a row, with no edit between them, after which they are taken for the sheet's own doing.
KILLS = 10
KILLS_IN_ONE_BOX = 3


_AFRESH = ". The restart loses kept state and the effects of selections"
_RESTORED = ". The restart takes kept state from a checkpoint, and loses the effects of selections"


class Verdict(NamedTuple):
    #: The box that is blamed, or "".
    box: str
    fault: Fault
    #: Whether the checkpoint that the stage started from is blamed instead.
    afresh: bool = False


class CrashJudge:
    def __init__(self, texts: TextVersions) -> None:
        self._texts = texts
        self._kills: Counter[str] = Counter()  # by the box that was running
        self._unexplained = 0

    @property
    def looping(self) -> bool:
        return self._unexplained >= UNEXPLAINED

    def forget(self) -> None:
        """The sheet has changed, so earlier deaths say nothing of later ones."""
        self._kills.clear()
        self._unexplained = 0

    def blame(
        self,
        death: CrashReport,
        lived: float,
        unanswered: Iterable[Request[Any]],
        saved: bool = False,
        restored: bool = False,
    ) -> Verdict:
        """`unanswered` are the open requests. `saved` says that there is a checkpoint of kept
        state, and `restored` that the stage started from one and has had no edit since."""

        def told(fault: Fault, where: str = "") -> Fault:
            return fault.followed_by(where + (_RESTORED if saved else _AFRESH))

        if lived > SETTLED:
            self.forget()
        if self._from_outside(death):
            return Verdict("", told(Fault(None, None, f"the stage {death.cause}")))
        if self._by_selection(death, unanswered):
            return Verdict("", told(death.fault(None, None), " in code that was sent to it"))
        if restored and lived <= SETTLED:
            fault = death.fault(death.running, None)
            return Verdict("", fault.followed_by(f", from its checkpoint too{_AFRESH}"), True)
        if death.running not in self._texts.boxes and self._texts.drop_deleted(death.running):
            return Verdict("", told(death.fault(death.running, None)))
        name = self._culprit(death)
        if name is None or name in self._texts.disabled():
            self._unexplained += 1
            return Verdict("", told(death.fault(None, None)))
        fault = told(death.fault(name, self._texts.boxes[name].main))
        return Verdict(name, self._texts.blame(name, fault))

    def _from_outside(self, death: CrashReport) -> bool:
        if not death.killed:
            return False
        box = death.running
        self._kills[box] += 1
        if box in self._texts.boxes and (
            self._texts.unproven(box) or self._kills[box] >= KILLS_IN_ONE_BOX
        ):
            return False
        return self._kills.total() < KILLS

    def _by_selection(self, death: CrashReport, unanswered: Iterable[Request[Any]]) -> bool:
        if death.launch and not death.launch.box:
            return death.launch.file.startswith("<")
        box = death.launch.box if death.launch else death.running
        return any(
            isinstance(request, ExecEvent) and (box == request.box or box not in self._texts.boxes)
            for request in unanswered
        )

    def _culprit(self, death: CrashReport) -> str | None:
        # A box made by another, and a thread, have no text but the file that they are written in.
        written_in = [self._texts.owner(frame.file) for frame in death.trace]
        launch = death.launch
        launcher = (launch.box, self._texts.owner(launch.file)) if launch else ()
        for name in (*launcher, death.running, *written_in):
            if name in self._texts.boxes:
                return str(name)
        return self._texts.last_edited()
