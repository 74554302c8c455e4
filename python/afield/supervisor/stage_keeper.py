"""Keeps a stage running: passes it events, hears its reports, and replaces it when it dies."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from afield.errors import Error
from afield.protocol import codec, recording
from afield.protocol.events import EditEvent, Event, ResetEvent, SettingsEvent, StartEvent
from afield.protocol.faults import Fault
from afield.protocol.message import Reply
from afield.protocol.opening import Opening, Resume, WarmUp
from afield.protocol.reports import (
    CheckpointReport,
    ClosedReport,
    FatalReport,
    GoodReport,
    KeptReport,
    MonitorsReport,
    OutputReport,
    RelayReport,
    Report,
    SetReport,
    StageReport,
    StageState,
    ToggledReport,
    UnrecordedReport,
    WatchReport,
    apply_changes,
)
from afield.protocol.requests import PerformQuery, PreviewQuery, Query, StillQuery, ThumbnailsQuery
from afield.protocol.vitals import VitalsReading
from afield.supervisor.blame import CrashJudge
from afield.supervisor.kept_state import KeptState
from afield.supervisor.report_hub import ReportHub
from afield.supervisor.stage_link import OnReply, StageLink
from afield.supervisor.standby import Standby
from afield.supervisor.text_versions import TextVersions

#: Queries that set up a view of the stage, and so are repeated to the next one.
_LASTING = (PreviewQuery, PerformQuery, StillQuery, ThumbnailsQuery)
#: Seconds without an edit after which a worn stage is renewed. It has taken a checkpoint by then.
_LULL = 3.0
_RENEWED = "The stage had used half of its memory maps, and was renewed from its latest checkpoint"
_CAUTIOUS = "The stage keeps dying, so each box waits to be started by hand, as with afield send"

WindowNews = ClosedReport | ToggledReport | MonitorsReport
#: The reports that are for the keeper's owner.
Heard = WindowNews | WatchReport | FatalReport


class StageKeeper:
    """`on_report` gets the reports that are not for clients, and `on_blame` is called when the
    boxes that are blamed have changed. `guard` is told each stage's process id.
    """

    def __init__(
        self,
        opening: Opening,
        environment: Mapping[str, str],
        reports: ReportHub,
        on_report: Callable[[Heard], None],
        on_blame: Callable[[], None],
        guard: Callable[[int | None], None],
    ) -> None:
        self.opening = opening
        self.texts = TextVersions(opening.files, opening.only)
        self.checkpoint: Resume | None = None
        self.state: StageState = "starting"
        self.restarts = 0
        #: Whether the present stage has drawn.
        self.settled = False
        #: Gets what the cue needs to know. A `StageReport` says that a new stage has drawn.
        self.on_relayed: Callable[[RelayReport | SetReport | StageReport], None] = lambda _: None
        self._root = Path(opening.root)
        self._reports = reports
        self._on_report = on_report
        self._on_blame = on_blame
        self._guard = guard
        self._judge = CrashJudge(self.texts)
        self._standby = Standby(environment, self._warm_up)
        self._kept = KeptState()
        self._link: StageLink
        self._lasting: dict[type[Query], Query] = {}
        self._earlier_frames = 0
        self._busy: str | None = None
        self._lull: float | None = None
        self._over = self._ending = False
        self._start()

    @property
    def frames(self) -> int:
        return self._earlier_frames + self._link.process.vitals.read().drawn

    @property
    def pid(self) -> int:
        return self._link.process.pid

    def catch_up(self) -> None:
        self._link.catch_up()

    def post(self, event: Event | Query, answer: OnReply | None = None) -> None:
        """Pass it to the stage. `answer` gets its reply, or an error if the stage dies."""
        event = replace(event, id=None)  # a client's own id means nothing on this link
        if isinstance(event, _LASTING):
            self._lasting[type(event)] = event
        elif isinstance(event, StartEvent | ResetEvent):
            self.texts.enable(event.box)
            self._restored = False
            self._on_blame()
        if answer is None:
            self._link.send(event)
        else:
            self._link.ask(event, answer)

    def gather(self) -> None:
        """What is posted in the rest of this turn of the event loop is for one frame."""
        self._link.gather()

    def edit(
        self, files: Mapping[str, str | None], assets: Iterable[str] = (), renames: bool = False
    ) -> None:
        if files:
            self._lull = time.monotonic() + _LULL
            self._judge.forget()
            self._restored = False
        self._send_edit(self.texts.offer(files), assets, renames)

    def set_settings(self, settings: dict[str, Any]) -> None:
        if settings != self.opening.settings:
            reseeded = settings.get("seed") != self.opening.settings.get("seed")
            self.opening.settings = settings
            self.post(SettingsEvent(settings))
            if reseeded:
                self._announce()

    def stop(self) -> None:
        self._standby.close()
        if not self._over:
            self._over = True
            self._link.end(self._root, {}, 1.5 if self.state == "running" else 0)
            self._guard(None)
        self._kept.close()

    def _send_edit(
        self, files: Mapping[str, str | None], assets: Iterable[str] = (), renames: bool = False
    ) -> None:
        apply_changes(self._given, files)
        self.post(EditEvent(dict(files), sorted(assets), renames))

    def _warm_up(self) -> WarmUp:
        opening = self.opening
        files = {} if opening.safe else self.texts.good()
        return WarmUp(opening.root, opening.only, files, opening.canvas.mode == "headless")

    def _start(self) -> None:
        self._link = link = self._standby.take()
        link.on_report, link.on_tick, link.on_death = self._hear, self._tick, self._replace
        self._guard(link.process.pid)
        self.settled = False
        self._given = self.texts.good()
        self._cautious = self._judge.looping
        opening = replace(self.opening, files=self._given, disabled=self.texts.disabled())
        opening.store, opening.kept = self._kept.store(), self._kept.start
        self._restored = bool(opening.kept)
        if self.checkpoint is not None:
            opening.resume, opening.set = self.checkpoint, {}
        opening.canvas = replace(opening.canvas, was=self._reports.clock.size)
        if self._cautious:
            opening.resume = opening.resume and replace(opening.resume, safe=True, started={})
            opening.safe = True
        for each in (opening, *self._lasting.values()):
            self._link.send(each)
        self._announce()

    def record(self, path: str | None, answer: OnReply) -> OnReply:
        """Begin or end the log that a restarted stage adds to. The result takes the stage's reply
        to the same request, for `answer`."""
        if path:
            recording.begin(Path(path))

        def answered(reply: Reply) -> None:
            if not (path and reply.error):
                self._note_recording(path)
            answer(reply)

        return answered

    def _note_recording(self, path: str | None) -> None:
        self.opening.record = path
        self._announce()

    def _announce(self) -> None:
        seed = self.opening.settings.get("seed", self.opening.seed)
        record = self.opening.record
        self._reports.publish(StageReport(self.state, self.restarts, record, seed, self._busy))

    def _hear(self, report: Report) -> None:
        match report:
            case CheckpointReport():
                self.checkpoint = codec.part_of(report, Resume)
                self.texts.refused = report.refused
            case RelayReport():
                self.on_relayed(report)
            case SetReport():
                self.on_relayed(report)
                self._reports.publish(report)
            case KeptReport():
                self._kept.hear(report)
            case GoodReport(files):
                self.texts.commit(files)
                self._standby.refresh()
            case UnrecordedReport():
                self._note_recording(None)
            case _ if isinstance(report, Heard):
                self._ending = self._ending or isinstance(report, FatalReport)
                self._on_report(report)
            case _:
                self._reports.publish(report)

    def _tick(self) -> None:
        drew = self._link.process.vitals.read().drawn > 0
        waiting: StageState = "restarting" if self.restarts else "starting"
        state: StageState = "hung" if self._link.process.late else "running" if drew else waiting
        if drew and not self.settled:
            self._settle()
        if (state, self._link.process.busy) != (self.state, self._busy):
            self.state, self._busy = state, self._link.process.busy
            self._announce()
        if self._lull and time.monotonic() > self._lull and not self._link.owes_replies:
            self._lull = None
            if state == "running" and self._link.process.is_worn():
                self._renew()

    def _renew(self) -> None:
        vitals = self._link.process.vitals.read()
        self._link.end(self._root, self._given)
        self._kept.choose("", frozenset())
        if self._restart(vitals):
            self._reports.publish(OutputReport("", "warning", _RENEWED))

    def _settle(self) -> None:
        """The good text is on the screen: now the edits that had not committed are tried again."""
        self.settled = True
        self._standby.refresh()
        self._reports.drop_doubted()
        playable = self.texts.playable()
        pending = {p: text for p, text in playable.items() if self._given.get(p) != text}
        deleted = dict.fromkeys(self._given.keys() - self.texts.newest.keys())
        if pending or deleted:
            self._send_edit({**pending, **deleted})
        self.on_relayed(StageReport("running", self.restarts))

    def _replace(self) -> None:
        if self._over or self._ending:
            return
        vitals = self._link.process.vitals.read()
        death = self._link.end(self._root, self._given)
        blameless = not (death.killed or death.running or death.trace or death.launch)
        if blameless and (
            self._cautious or not (self._link.heard or vitals.drawn or self.restarts)
        ):
            self._give_up(Error(f"the stage {death.cause} with no box running\n{death.last_words}"))
            return
        unanswered = self._link.take_unanswered()
        lived = time.monotonic() - self._link.process.began
        requests = (request for request, _ in unanswered)
        box, fault, afresh = self._judge.blame(
            death, lived, requests, self._kept.saved, self._restored
        )
        if afresh:
            self._kept.start_afresh()
        else:
            self._kept.choose(box, self.texts.blamed[box].barred if box else frozenset())
        if not self._restart(vitals):
            return
        self._on_blame()
        self._reports.publish(OutputReport.complaint(box, fault))
        if self._cautious:
            self._reports.publish(OutputReport("", "warning", _CAUTIOUS))
        for _, answer in unanswered:
            answer(Reply(error=fault))

    def _restart(self, vitals: VitalsReading) -> bool:
        """Have the next stage go on from the last one's `vitals`, and say whether it started."""
        if self.checkpoint is not None and vitals.drawn:
            self.checkpoint = replace(
                self.checkpoint, frame=vitals.frame, time=vitals.time, x=vitals.x
            )
        self.state = "restarting"
        self.restarts += 1
        self._reports.doubt()
        try:
            self._start()
        except Error as error:
            self._give_up(error)
            return False
        self._earlier_frames += vitals.drawn
        return True

    def _give_up(self, error: Error) -> None:
        self._over = True
        self._guard(None)
        self._on_report(FatalReport(Fault.of(error)))
