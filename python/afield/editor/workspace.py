"""All that the editor has open: a session, the canvas's place, and the jobs beside the show."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from afield.editor import parameters, recent
from afield.editor.handover import Handover
from afield.editor.importing import Importer
from afield.editor.output_log import LogEntry
from afield.editor.session import Session
from afield.editor.tasks import Export, Task
from afield.errors import Error
from afield.protocol import codec
from afield.protocol.events import TapEvent, TransportEvent
from afield.protocol.faults import Fault
from afield.protocol.message import Reply
from afield.protocol.opening import CanvasPlace
from afield.protocol.replies import WindowReply
from afield.protocol.requests import CanvasMode, PerformQuery, RecordQuery, WindowQuery
from afield.sheet import Sheet
from afield.supervisor.client import Client, NotPlaying, join, launch
from afield.supervisor.options import RunOptions


class StartOptions(Struct, frozen=True):
    """How to start a show that is not playing yet."""

    options: RunOptions = field(default_factory=RunOptions)
    safe: bool = False
    size: tuple[int, int] | None = None
    record: Path | None = None
    mode: CanvasMode = "hidden"  # of the canvas


class Workspace:
    def __init__(
        self, sheet: Sheet, how: StartOptions, wake: Callable[[], None] = lambda: None
    ) -> None:
        self.wake = wake
        self.monitor = 0  # where the canvas goes fullscreen
        self.export: Task | None = None
        self._snaps: list[tuple[Path, Task]] = []
        self.last_record = how.record
        self._how = how
        self._handover: Handover | None = None
        self._asked = replace(how, options=replace(how.options, device=None))
        self._begin(sheet)

    def _begin(self, sheet: Sheet) -> None:
        self.started = False  # whether this editor started the show
        self.performing = False
        self.check: Task | None = None
        self._performed = PerformQuery()
        self._windowed: CanvasMode = "hidden"  # what the canvas returns to from fullscreen
        self.session = Session(sheet, lambda: self._connect(sheet), self.wake)
        self.importer = Importer(self.session)
        recent.remember(sheet.path)

    def _connect(self, sheet: Sheet) -> Client:
        how = self._how
        self._how = replace(how, record=None)  # a later start must not write over the log
        try:
            return join(sheet)
        except NotPlaying:
            self.started = True
            canvas = CanvasPlace(how.mode, how.size)
            return launch(sheet, how.options, canvas, how.safe, how.record)

    def open(self, path: Path) -> None:
        """Leave this sheet for another."""
        sheet = Sheet.at(path)
        if self._handover and sheet.path == self._handover.leaving.sheet.path:
            raise Error("that sheet is still on air: open it when the fade is over")
        if sheet.path != self.session.sheet.path:
            if self.session.stranded:
                raise Error("there is unsaved text that cannot be kept for later: save first")
            show, mode = self.session.show, self._how.mode
            if self._handover is None and show.canvas == "fullscreen" and show.stage != "ended":
                self.perform(None)
                self._handover = Handover(self.session, self.owns_show)
            else:
                self._leave(self.owns_show)
            options = RunOptions(device=self._how.options.device)
            mode = "hidden" if self._handover else mode
            self._how = replace(self._how, options=options, record=None, mode=mode)
            self._begin(sheet)

    @property
    def owns_show(self) -> bool:
        """Whether the show ends with the editor. One that nobody could see must not play on."""
        return self.started or self.session.show.canvas == "hidden"

    def close(self, end_show: bool) -> None:
        if self.export:
            self.export.cancel()
        if self._handover:
            self._handover.close()
        self._leave(end_show)

    def _leave(self, end_show: bool) -> None:
        if self.check:
            self.check.cancel()
        self.perform(None)
        self.session.close(end_show)

    def pump(self) -> bool:
        """Take in the news and act on it. True if more is due shortly."""
        session = self.session
        busy = session.pump()
        self.importer.pump()
        if "stage" in session.news and session.show.stage == "running":
            self._performed = PerformQuery()
        if "connected" in session.news and not self.started and self._asked != StartOptions():
            self._asked = StartOptions()
            session.say("The sheet was playing already, so the options were not used", "warning")
        if found := session.learned:
            session.learned = None
            parameters.learned(session, found.address, found.source)
        if self._handover and not self._handover.pump(session, self.monitor):
            self._handover.close()
            self._handover = None
        for task in (self.check, self.export):
            if task and task.take_news():
                session.news.add("task")
                if task.status is not None:
                    self._report(task)
        for snap in [it for it in self._snaps if it[1].status is not None]:
            self._snaps.remove(snap)
            self._report(snap[1])
        return busy or self._handover is not None

    # The canvas and the clock

    def place_canvas(self, mode: CanvasMode, monitor: int | None = None) -> None:
        """Put the canvas in a "window", or "fullscreen", or keep it "hidden"."""
        self.monitor = self.monitor if monitor is None else monitor
        if mode != "fullscreen":
            self._windowed = mode
        self.session.post(WindowQuery(mode, self.monitor), self._canvas_moved)

    def toggle_fullscreen(self) -> None:
        fullscreen = self.session.show.canvas == "fullscreen"
        self.place_canvas(self._windowed if fullscreen else "fullscreen")

    def _canvas_moved(self, reply: WindowReply) -> None:
        self.session.news.add("reply")
        self.session.refused(reply)

    def toggle_perform(self) -> None:
        """The code floats over the canvas's own window, so a hidden one is brought out."""
        self.performing = not self.performing
        if self.performing and self.session.show.canvas == "hidden":
            self.place_canvas("window")

    def perform(self, overlay: PerformQuery | None) -> None:
        """Keep the code over the picture in step with `overlay`: its text, cursor and error."""
        wanted = overlay if overlay and self.performing else PerformQuery()
        if wanted != self._performed:
            self._performed = wanted
            self.session.post(wanted)

    def transport(self, event: TransportEvent) -> None:
        """The controls show the change at once, ahead of the stage's word."""
        show, changes = self.session.show, codec.to_data(event)
        del changes["type"]
        show.set_clock(replace(show.clock, **changes))
        self.session.post(event)

    def tap(self) -> None:
        self.session.post(TapEvent(time.monotonic()))

    # Jobs

    def record(self, log: Path) -> None:
        def begun(reply: Reply) -> None:
            if not self.session.refused(reply):
                self.last_record = log
                self.session.say(f"Recording to {log}")

        self.session.post(RecordQuery(str(log.absolute())), begun)

    def stop_recording(self) -> None:
        self.session.post(RecordQuery())
        self.session.say(f"Recorded {self.session.show.record}: Export can render it")

    def start_check(self, full: bool = False) -> None:
        if self.check:
            self.check.cancel()
        self.check = self._task("Check", ["check", *(["--full"] if full else [])])

    def start_export(self, export: Export) -> None:
        if self.export and self.export.status is None:
            raise Error("an export is running: wait for it, or cancel it")
        show, arguments = self.session.show, export.arguments()
        if "seed" in show.settings and not export.replay:
            arguments.append(f"--seed={show.seed}")
        self.export = self._task("Export", arguments, f"Exported {export.out}")

    def snap(self) -> None:
        """Save the picture in the working folder, under a name that nothing there has."""
        session, taken = self.session, [path for path, _ in self._snaps]
        session.require_show()
        names = (f"{session.sheet.name}-{number:03}.png" for number in itertools.count(1))
        paths = (Path.cwd() / name.replace("%", "") for name in names)
        out = next(path for path in paths if not path.exists() and path not in taken)
        arguments = ["snap", f"-o{out}", str(session.sheet.path)]
        task = Task("Snap", arguments, session.sheet.root, self.wake)
        task.done = f"Snapped {out}"
        self._snaps.append((out, task))
        task.start()

    def _task(self, title: str, arguments: list[str], done: str = "") -> Task:
        """Jobs read the sheet from disk, so it is saved first."""
        session, device = self.session, self._how.options.device
        session.save()
        arguments = [*arguments, *([f"--device={device}"] if device else [])]
        task = Task(title, [*arguments, str(session.sheet.path)], session.sheet.root, self.wake)
        task.done = done or "Check found nothing wrong"
        session.after_replies(task.start)
        return task

    def _report(self, task: Task) -> None:
        session = self.session
        if task.cancelled:
            session.say(f"{task.title} was cancelled")
            return
        for line, fault in task.lines:
            session.log.add(
                LogEntry(task.title.lower(), "error" if fault else "print", line, fault)
            )
        if task.status == 0:
            session.say(task.done)
        else:
            cause = next((line for line, fault in task.lines if fault), None)
            cause = cause or (task.lines[-1][0] if task.lines else "it failed")
            session.note(f"{task.title}: {cause}", "error")

    def faults(self) -> list[Fault]:
        """The boxes' standing errors, and then what the last check found."""
        found = self.check.faults if self.check and self.check.status is not None else []
        return [*self.session.show.faults(), *found]

    def next_error(self) -> None:
        session = self.session
        spots = {(f.file, f.line or 1) for f in self.faults() if f.file}
        order = sorted(spot for spot in spots if spot[0] in session.documents)
        if not order:
            session.say("No errors")
            return
        here = (session.path, session.cursor.line + 1)
        session.open(*next((spot for spot in order if spot > here), order[0]))

    def step_box(self, step: int) -> None:
        session, names = self.session, list(self.session.show.boxes)
        if names:
            session.select(names[(names.index(session.selected) + step) % len(names)])
            session.open(session.path)

    def next_text(self) -> None:
        session = self.session
        box = session.show.boxes.get(session.selected)
        if box and box.files:
            index = box.files.index(session.path) + 1 if session.path in box.files else 0
            session.open(box.files[index % len(box.files)])
