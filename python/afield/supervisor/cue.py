"""Tries each edit in a second stage, the cue, and passes it on to the show only if it runs there.

The cue rests with no sheet open. To wake, it asks the show for its kept state and for a relay of
its frames, and opens the sheet as the show has it. Then it is given the edits, a batch at a time.
Only the further changes of a number that it has proved go to the show at once.
"""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from afield.errors import Error
from afield.protocol import codec
from afield.protocol.events import EditEvent, Event, FrameEvent
from afield.protocol.faults import Fault
from afield.protocol.message import Reply
from afield.protocol.opening import CueOptions, Resume
from afield.protocol.replies import RelayReply
from afield.protocol.reports import (
    BoxesReport,
    BoxState,
    FatalReport,
    OutputReport,
    RelayReport,
    Report,
    SetReport,
    StageReport,
    TrialReport,
    TriedReport,
    apply_changes,
)
from afield.protocol.requests import PreviewQuery, ProbeQuery, RelayQuery, SnapQuery
from afield.sheet import boxes_in
from afield.supervisor.drags import Drags, changed_numbers
from afield.supervisor.report_hub import ReportHub
from afield.supervisor.stage_keeper import StageKeeper
from afield.supervisor.stage_link import Asked, OnReply, StageLink
from afield.supervisor.waiting_edits import WaitingEdits

#: Seconds that it stays awake with nothing waiting, since one edit often follows another.
_LINGER = 0.4
#: A trial that has lasted this many seconds is given up when its text is replaced.
_STUCK = 1.0
_HELD = ". The edit was stopped in the cue, and the show goes on"
_GONE = "the cue stopped before it could answer"


class Cue:
    """`on_faults` is called when `edits.faults` has changed. `guard` is told its process id."""

    def __init__(
        self,
        show: StageKeeper,
        environment: Mapping[str, str],
        reports: ReportHub,
        on_faults: Callable[[], None],
        guard: Callable[[int | None], None],
    ) -> None:
        self.edits = WaitingEdits(show.opening.only)
        self.enabled = False
        self._wanted: bool | None = False
        self._show = show
        self._drags = Drags()
        self._environment = environment
        self._reports = reports
        self._on_faults = on_faults
        self._guard = guard
        self._root = Path(show.opening.root)
        self._link: StageLink | None = None
        self._phase: Literal["resting", "asking", "opening", "awake", "trying"] = "resting"
        #: Whether it has to open the sheet again before it can try anything.
        self._outdated = True
        #: The text that it has been given, and the boxes that crashed it before any edit did.
        self._given: dict[str, str] = {}
        self._disabled: dict[str, Fault] = {}
        self._boxes: dict[str, BoxState] = {}
        self._preview = PreviewQuery(cue=True)
        #: When it began its trial, or was last needed.
        self._since = 0.0
        #: Whether the show is holding proven edits back for a beat or a take.
        self._previewing = False
        self._after_trial: list[Callable[[], None]] = []
        #: The snaps and probes that wait for it to wake.
        self._snaps: list[Asked] = []
        self._told = TrialReport()
        show.on_relayed = self._hear_show

    def enable(self, wanted: bool | None) -> None:
        """With None, it is on while it is watched. Turning it off lets whatever was waiting go to
        the show untried."""
        self._wanted = wanted
        enabled = bool(self._preview.path) if wanted is None else wanted
        if enabled != self.enabled:
            self.enabled, self._outdated = enabled, True
            if enabled:
                self._drags = Drags()
                self._advance()
            else:
                self.close()
                self._land_untried()

    def close(self) -> None:
        if self._link is not None:
            self._link.end(self._root, {})
        self._lost_link()

    def boxes(self) -> dict[str, BoxState]:
        """As the cue last had them."""
        named = boxes_in(self.edits.over(self._show.texts.newest), self._show.opening.only)
        made = {name: it for name, it in self._boxes.items() if it.frame}
        states = {name: self._boxes.get(name, BoxState()) for name in named} | made
        return states | {name: BoxState("error", it) for name, it in self.edits.faults.items()}

    def edit(self, files: Mapping[str, str | None]) -> None:
        dragged = self._drags.continues(self._show.texts.newest, files)
        if dragged := dragged and not any(map(self.edits.refuses, files)):
            self._show.edit(files)
        stuck = self._phase == "trying" and time.monotonic() > self._since + _STUCK
        # The build for a number that is being dragged will serve its later values too.
        tried = ((self.edits.batch[path], files[path]) for path in self.edits.batch.keys() & files)
        if stuck and not all(changed_numbers(*texts) for texts in tried):
            self.close()
            self.edits.give_up()
        self.edits.offer(files, shown=dragged)
        self._disabled.clear()
        self._on_faults()
        self._advance()

    def outdate(self) -> None:
        """The show has had an edit that did not pass through here."""
        self._outdated = True
        self._advance()

    def after_trial(self, action: Callable[[], None]) -> None:
        """Call `action` once every edit so far has landed or been refused."""
        self._after_trial.append(action)
        self._release()

    def watch(self, preview: PreviewQuery) -> None:
        """Its picture goes to this preview, and has that size from when it next opens."""
        self._preview = preview
        if self._wanted is None and bool(preview.path) != self.enabled:
            self.enable(None)
        elif self._link is not None and self._phase not in ("resting", "asking"):
            self._link.send(replace(preview, id=None))
        elif preview.path:
            self._outdated = True
            self._advance()

    def snap(self, query: SnapQuery | ProbeQuery, answer: OnReply) -> None:
        """Pass it on, waking the cue if need be."""
        self._snaps.append((query, answer))
        if self.enabled:
            self._advance()
        else:
            self._refuse_snaps("the sheet has no cue: put cue = true under [edits] in sheet.toml")

    def _refuse_snaps(self, why: str) -> None:
        snaps, self._snaps = [*self._take_sent_snaps(), *self._snaps], []
        for _, answer in snaps:
            answer(Reply(error=Fault(None, None, why)))

    def _take_sent_snaps(self) -> list[Asked]:
        return self._link.take_unanswered() if self._link else []

    def _advance(self) -> None:
        """Take the next step, unless one is under way."""
        if self.enabled and self._phase in ("resting", "awake"):
            wanted = self.edits.untried or self._snaps
            if self._outdated or (wanted and self._phase == "resting"):
                self._wake()
            elif self.edits.untried and self._link is not None:
                batch = self.edits.begin()
                apply_changes(self._given, batch)
                self._phase, self._since = "trying", time.monotonic()
                self._link.send(EditEvent(batch, []))
            while self._snaps and self._phase == "awake" and self._link is not None:
                self._link.ask(*self._snaps.pop(0))
        self._release()

    def _release(self) -> None:
        if (trial := TrialReport(self.edits.unjudged)) != self._told:
            self._told = trial
            self._reports.publish(trial)
        while self._after_trial and not (self.edits.untried or self._phase == "trying"):
            self._after_trial.pop(0)()

    def _wake(self) -> None:
        if not self._show.settled:
            return
        # An opening drops what the last one had not answered.
        self._snaps += self._take_sent_snaps()
        try:
            self._link = link = self._link or self._start()
        except Error as error:
            self._cannot_run(error.message)
            return
        self._phase, self._outdated = "asking", False
        self._show.post(RelayQuery(on=True), lambda reply: self._open(link, reply))

    def _start(self) -> StageLink:
        link = StageLink(self._environment)
        link.process.stand_by()
        link.on_report, link.on_tick, link.on_death = self._hear, self._tick, self._died
        self._guard(link.process.pid)
        return link

    def _open(self, link: StageLink, reply: Reply) -> None:
        if link is not self._link or self._phase != "asking":
            return
        if not isinstance(reply, RelayReply) or reply.error:  # the show has died
            self._phase, self._outdated = "awake", True
            return
        show, texts = self._show, self._show.texts
        landed = {p: text for p, text in texts.playable().items() if p not in texts.refused}
        self._given = texts.good() | landed
        self._boxes = {name: it for name, it in self._boxes.items() if not it.frame}
        opening = replace(
            show.opening,
            files=dict(self._given),
            disabled=texts.disabled() | self._disabled,
            canvas=replace(show.opening.canvas, was=self._reports.clock.size),
            resume=replace(
                show.checkpoint or Resume(), frame=reply.frame - 1, time=reply.time, x=reply.x
            ),
            set={},
            kept={"": reply.kept} if reply.kept else {},
            record=None,
            cue=CueOptions(self._preview.path),
        )
        self._phase = "opening"
        link.send(opening)
        link.send(replace(self._preview, id=None))
        self._relay(reply.events)

    def _relay(self, events: list[dict[str, object]]) -> None:
        for data in events if self._link and self._phase not in ("resting", "asking") else ():
            assert self._link is not None
            self._link.send(codec.one_of(data | {"id": None}, Event | FrameEvent, "event"))

    def _hear_show(self, report: RelayReport | SetReport | StageReport) -> None:
        match report:
            case RelayReport(events):
                self._relay(events)
            case SetReport():
                self._previewing = bool(report.waiting)
            case StageReport():  # a new stage has drawn, and relays nothing yet
                self._outdated = True
                self._advance()

    def _hear(self, report: Report) -> None:
        match report:
            case BoxesReport(boxes):
                apply_changes(self._boxes, boxes)
            case OutputReport(level="error") if self._phase == "trying":
                if report.fault != self._reports.shown(report.box).error:
                    self._reports.publish(report)
            case TriedReport():
                self._judge(report)
            case FatalReport(fault):
                self.close()
                self._cannot_run(fault.message)

    def _judge(self, report: TriedReport) -> None:
        """The first report after an opening has no edit to speak of."""
        tried = self._phase == "trying"
        self._phase, self._since = "awake", time.monotonic()
        if tried:
            edited = set(map(self.edits.box_of, self.edits.batch))
            failed = {
                name: fault
                for name, fault in report.failed.items()
                if name in edited or fault != self._reports.shown(name).error
            }
            if proven := self.edits.end(replace(report, failed=failed)):
                self._drags.prove(self._show.texts.newest, proven)
                self._show.edit(proven)
            # Text that failed after it had committed is still running there.
            self._outdated |= bool(failed)
            self._on_faults()
        elif self._link is not None:
            # Not before it has loaded, which a busy machine would drag out while edits wait.
            self._link.process.give_way()
        self._advance()

    def _tick(self) -> None:
        if self._phase != "awake" or self._link is None:
            return
        if self._previewing or self._link.owes_replies:
            self._since = time.monotonic()
        elif time.monotonic() > self._since + _LINGER:
            if self._link.process.is_worn():
                self.close()
                return
            self._phase = "resting"
            self._link.send(RelayQuery(on=False))
            self._show.post(RelayQuery(on=False))

    def _died(self) -> None:
        assert self._link is not None
        death, phase = self._link.end(self._root, self._given), self._phase
        self._lost_link()
        box = (death.launch and death.launch.box) or death.running
        files = boxes_in(self._given, self._show.opening.only).get(box)
        fault = death.fault(box if files else None, files and files.main)
        if phase == "trying" and not (death.killed and self.edits.retry()):
            name, fault = self.edits.crashed(box, fault.followed_by(_HELD))
            self._reports.publish(OutputReport.complaint(name, fault))
            self._on_faults()
        elif phase != "trying" and not death.killed:
            if not files or box in self._disabled:
                if phase in ("resting", "awake"):  # it had opened, so another can
                    text = f"the cue {death.cause}, and starts again with the next edit"
                    text = f"{text}\n{death.last_words}".rstrip()
                    self._reports.publish(OutputReport("", "warning", text))
                    self._advance()
                else:
                    self._cannot_run(f"it {death.cause}")
                return
            self._disabled[box] = fault.followed_by(". In the cue, the box is disabled")
            self._reports.publish(OutputReport.complaint(box, self._disabled[box]))
        self._outdated = True
        self._advance()

    def _lost_link(self) -> None:
        if self._phase != "resting":
            self._show.post(RelayQuery(on=False))
        self._snaps += self._take_sent_snaps()
        self._link, self._phase = None, "resting"
        self._refuse_snaps(_GONE)
        self._guard(None)

    def _cannot_run(self, why: str) -> None:
        text = f"the cue cannot run, so edits go to the show untried: {why}"
        self._reports.publish(OutputReport("", "warning", text))
        self._outdated = False
        self._refuse_snaps(text)
        self._land_untried()

    def _land_untried(self) -> None:
        if files := self.edits.take_all():
            self._drags = Drags()
            self._show.edit(files)
        self._on_faults()
        self._release()
