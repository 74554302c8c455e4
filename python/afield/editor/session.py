"""One sheet open in the editor: its documents, and the conversation with its supervisor."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import UNSET
from msgspec.structs import asdict, astuple, replace

from afield.editor import settings_text
from afield.editor.connection import Connection, EndedNotice, News
from afield.editor.documents import Document
from afield.editor.drafts import DraftSync
from afield.editor.output_log import LogEntry, OutputLog
from afield.editor.show_state import ShowState
from afield.editor.text import Place
from afield.editor.undo import Step, Undo
from afield.errors import Error
from afield.protocol.events import ReleaseEvent
from afield.protocol.faults import Fault
from afield.protocol.message import R, Reply, Request
from afield.protocol.origin import MAX_SEED
from afield.protocol.replies import WriteReply
from afield.protocol.reports import (
    BoxesReport,
    Draft,
    FatalReport,
    LearnedReport,
    OutputReport,
    SheetReport,
    StageReport,
    apply_changes,
)
from afield.protocol.requests import (
    ConfigureRequest,
    QuitRequest,
    SaveRequest,
    SettingChange,
    StatusRequest,
    SubscribeRequest,
    TryRequest,
    WriteRequest,
)
from afield.sheet import Sheet, box_of, is_source
from afield.sheet.keys import FORMAT
from afield.supervisor.client import Client

_FOLLOW_INTERVAL = 1 / 60


class Session:
    """`connect` joins or starts the show. `wake` is called from any thread when news arrives."""

    def __init__(
        self, sheet: Sheet, connect: Callable[[], Client], wake: Callable[[], None] = lambda: None
    ) -> None:
        self.sheet = sheet
        self.show = ShowState(sheet.only)
        self.documents: dict[str, Document] = {}
        self.log = OutputLog()
        self.undo = Undo()
        self.wake = wake
        self.selected = ""  # a box
        self.path = ""  # the text on view, which need not be the selected box's
        self.jump: int | None = None  # a line, from 1, that the code panel is to move to
        self.cursor = Place(0, 0)  # in the text on view
        self.notice = LogEntry("", "print", "")  # the last thing said to the user
        self.noticed_at = 0.0
        self.news: set[str] = set()  # the types of message that have come since this was cleared
        self.learned: LearnedReport | None = None  # until the workspace has written its binding
        self.layering = False  # whether a new box gets a layer of its own
        self.joined = False  # whether the sheet's text has come
        self._connect = connect
        self._drafts = DraftSync(sheet, self.documents, self.post)
        self._altering = 0  # requests that change the files, and are not answered yet
        self._held = SheetReport()  # news of the files that waits for those answers
        self._fatal: Fault | None = None
        self._followed_at = 0.0
        self._following: set[str] = set()
        self._saved_settings: dict[str, Any] = {}
        self._join()

    # The conversation

    def post(self, request: Request[R], then: Callable[[R], None] | None = None) -> None:
        """Make a request. A refusal is shown to the user, unless `then` takes the reply."""
        if self.show.stage != "ended":
            self._connection.post(request, then)

    def alter(self, request: Request[R], then: Callable[[R], None] | None = None) -> None:
        """Ask for a change to the files that has already been made here.

        News of the files is held until all such requests are answered. Otherwise the echo of one
        would take back the next for a moment.
        """

        def answered(reply: R) -> None:
            self._altering -= 1
            (then or self.refused)(reply)
            if not self._altering:
                held, self._held = self._held, SheetReport()
                self._receive_sheet(_merged(SheetReport(settings=self._saved_settings), held))
                self.news.add("sheet")

        self._altering += 1
        self.post(request, answered)

    def after_replies(self, then: Callable[[], None]) -> None:
        """Call `then` once a save that has just begun is on disk: its texts, then its values."""
        self.post(StatusRequest(), lambda _: self.post(StatusRequest(), lambda _: then()))

    def pump(self) -> bool:
        """Take in the news and send what is due. True if more is due shortly."""
        self._connection.deliver(self._receive)
        now = time.monotonic()
        if self._following and now >= self._followed_at + _FOLLOW_INTERVAL:
            self._followed_at = now
            self.play([self.documents[p] for p in self._following if p in self.documents])
            self._following.clear()
        waiting = self._keep_drafts()
        return bool(self._following or waiting)

    def _keep_drafts(self, at_once: bool = False) -> bool:
        return self._drafts.send(self.show.stage == "ended" or not self.joined, at_once)

    def revive(self) -> None:
        """Start the show again if it has ended."""
        if self.show.stage == "ended":
            self._connection.close()
            self._join()

    def close(self, end_show: bool) -> None:
        """Leave. Unsaved text is kept for the next editor."""
        self._keep_drafts(at_once=True)
        if end_show:
            self.post(QuitRequest())
        self._connection.close(patience=2.0)

    @property
    def stranded(self) -> bool:
        """Whether there is unsaved text that only this process has."""
        self._keep_drafts(at_once=True)
        return bool(self._drafts.unsent())

    def note(self, text: str, level: str = "print") -> None:
        """Put something in the status line."""
        self.notice, self.noticed_at = LogEntry("", level, text), time.monotonic()
        self.news.add("notice")

    def say(self, text: str, level: str = "print") -> None:
        """The same, but a warning or an error also stays in the console."""
        self.note(text, level)
        if level != "print":
            self.log.add(LogEntry("", level, text))

    def _join(self) -> None:
        self.joined = False
        self._altering, self._held = 0, SheetReport()
        self.show.stage = "starting"
        self._connection = Connection(self._connect, self.wake)
        self.post(SubscribeRequest())

    def _receive(self, message: News) -> None:
        show = self.show
        self.news.add(str(message.__struct_config__.tag))
        match message:
            case SheetReport() if self._altering and self.joined:
                self._held = _merged(self._held, message)
            case SheetReport():
                self._receive_sheet(message)
            case StageReport():
                show.stage, show.restarts, show.record = (
                    message.state,
                    message.restarts,
                    message.record,
                )
                show.busy = message.busy
                if not self._altering:  # or it may be the echo of an earlier step
                    show.seed = message.seed
            case FatalReport(fault):
                self._fatal = fault
            case EndedNotice(reason):
                self._ended(reason)
            case BoxesReport(boxes):
                made = any(name not in show.boxes or not show.boxes[name].files for name in boxes)
                apply_changes(show.reports, boxes)
                if made:
                    self.arrange()
            case LearnedReport():
                self.learned = message
            case OutputReport():
                self.log.add(LogEntry(*astuple(message)))
            case Reply():
                self.refused(message)
            case _:
                self.news.update(show.hear(message))

    def _ended(self, reason: str) -> None:
        fatal, self._fatal = self._fatal, None
        self.show.stage, self.show.ending = "ended", str(fatal or reason)
        self.show.busy, self.show.builds, self.show.trials = None, [], []
        for document in self.documents.values():
            document.sending = None
        self._drafts.doubt_all()
        self.say(self.show.ending, "warning" if self.joined and not fatal else "error")

    def refused(self, reply: Reply) -> bool:
        """Show the error in a reply, if it has one."""
        if reply.error:
            self.say(reply.error.message, "error")
        return bool(reply.error)

    def _receive_sheet(self, sheet: SheetReport) -> None:
        files = sheet.files or {}
        if sheet.toml is not UNSET:
            files = files | {self.sheet.settings_file: sheet.toml}
        if not self.joined:
            files = dict.fromkeys(self.documents) | files
        paths = set(self.documents)
        for path, text in files.items():
            self._found(path, text)
        if not self.joined:
            self._adopt({path: draft for path, draft in (sheet.drafts or {}).items() if draft})
        if sheet.settings is not UNSET:
            self._saved_settings = sheet.settings
            self.show.settings = dict(self._saved_settings)
        if sheet.error is not UNSET:
            self.show.settings_error = sheet.error
        if files or sheet.settings is not UNSET or paths != set(self.documents):
            self.arrange()

    def _found(self, path: str, text: str | None) -> None:
        document = self.documents.get(path)
        if document and text is None and not document.dirty:
            del self.documents[path]
        elif document:
            document.found_on_disk(text)
            if path == self.sheet.settings_file:
                settings_text.catch_up(document)
        elif text is not None:
            self.documents[path] = Document.saved(path, text)

    def _adopt(self, drafts: dict[str, Draft]) -> None:
        self.joined = True
        self.show.reports.clear()
        self.show.parameters.clear()
        self.show.behind.clear()
        for document in self.documents.values():
            document.played = document.disk
        unsaved = self._drafts.adopt(drafts)
        if self.sheet.settings_file in unsaved:
            settings_text.catch_up(self.documents[self.sheet.settings_file])
        if unsaved:
            if self.path not in self.documents:  # or else it stays on the text that was left
                self.open(unsaved[0])
            self.say(f"Unsaved text is back in {', '.join(unsaved)}")

    # What is on view

    @property
    def document(self) -> Document | None:
        return self.documents.get(self.path)

    def arrange(self) -> None:
        """Work out the boxes afresh, and keep the selection on something that is there."""
        self.show.arrange({path: document.text for path, document in self.documents.items()})
        if self.selected not in self.show.boxes:
            self.selected = next(iter(self.show.boxes), "")
        if self.path not in self.documents:
            self.path = ""
            self.select(self.selected)

    def select(self, name: str) -> None:
        if box := self.show.boxes.get(name):
            self.selected = name
            if self.path not in box.files:
                self.path = box.files[0] if box.files else ""

    def open(self, path: str, line: int | None = None) -> bool:
        """Bring a file of the sheet into view. False if it is not one."""
        if path not in self.documents:
            return False
        self.path, self.jump = path, line or 0
        self.selected = self.box_of(path) or self.selected
        return True

    def box_of(self, path: str) -> str | None:
        name = box_of(path, self.sheet.only)
        return name if name in self.show.boxes else None

    # Running

    def play(self, documents: Iterable[Document]) -> bool:
        """Give the stage these texts, saved or not. False if it has them already."""
        fresh = [it for it in documents if it.text != it.played and self._plays(it.path)]
        for document in fresh:
            document.played = document.text
        if fresh:
            self.post(TryRequest({document.path: document.text for document in fresh}))
        return bool(fresh)

    def _plays(self, path: str) -> bool:
        return is_source(path) and not (self.sheet.only and "/" in path)

    def follow(self, document: Document) -> None:
        """Play a text that is changing quickly, at a rate that the stage can use."""
        self._following.add(document.path)

    def has_played(self, document: Document) -> bool:
        """Whether the stage has been given the text as it stands, or is about to be."""
        return document.text == document.played or document.path in self._following

    # Saving

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        """Save every changed text that has no conflict, and the live parameter values. Call `then`
        once all of it is saved."""
        self.revive()
        changed = [d for d in self.documents.values() if d.dirty and not d.conflict]
        conflicts = [d.path for d in self.documents.values() if d.conflict]

        def saved(reply: Reply) -> None:
            if not self.refused(reply) and not any(d.conflict for d in self.documents.values()):
                self.say("Saved")
                then()

        # An edit may have been played, and then undone.
        self.play(d for d in self.documents.values() if not d.dirty)
        self._write(changed, lambda: self.post(SaveRequest(), saved))
        if conflicts:
            self.open(conflicts[0])
            self.say(
                f"Not saved, because it also changed on disk: {', '.join(conflicts)}", "warning"
            )

    def _write(self, documents: list[Document], then: Callable[[], None] = lambda: None) -> None:
        files = {document.path: document.text for document in documents}
        bases = {d.path: d.base if d.sending is None else d.sending for d in documents}
        name = self.sheet.settings_file
        typed = settings_text.retyped(bases[name], files[name], self.show) if name in files else []
        for document in documents:
            document.sending = document.played = document.text

        def written(reply: WriteReply) -> None:
            failed = self.refused(reply)
            for document, (path, text) in zip(documents, files.items(), strict=True):
                if document.sending == text:
                    document.sending = None
                if failed:
                    document.played = None
                else:
                    document.disk = document.base = text
                    self._drafts.doubt(path)
            for path, found in (reply.conflict or {}).items():
                self._found(path, found)
            if not failed:
                # A value that was typed into sheet.toml is a later touch than the slider's.
                for address in typed[1:]:
                    self.post(ReleaseEvent(address))
                self.post(ReleaseEvent(typed[0]), lambda _: then()) if typed else then()

        if documents:
            self.alter(WriteRequest({**files}, bases), written)
        else:
            then()

    def create(self, files: dict[str, str]) -> None:
        """Make files that are not there yet."""
        self.require_show()
        if taken := [path for path in files if path in self.documents]:
            raise Error(f"{taken[0]} is there already")
        made = [Document(path, text, None, None, None) for path, text in files.items()]
        self.documents |= {document.path: document for document in made}
        self._write(made)
        self.arrange()

    def replace(self, path: str, old: str, new: str) -> None:
        """Save a new text in a file, unless it holds anything but `old`."""
        document = self.documents.get(path)
        if document and document.text == old and not document.conflict:
            document.text = new
            self._write([document])

    def remove(self, paths: Iterable[str]) -> dict[str, Document]:
        """Delete files, and return what they held."""
        self.require_show()
        gone = {path: self.documents.pop(path) for path in paths}
        bases = {p: d.disk if d.sending is None else d.sending for p, d in gone.items()}

        def removed(reply: WriteReply) -> None:
            if self.refused(reply):
                self.documents |= gone
                for path, text in (reply.conflict or {}).items():
                    self._found(path, text)
                self.arrange()

        self.alter(WriteRequest(dict.fromkeys(gone), bases), removed)
        self.arrange()
        return gone

    # sheet.toml

    def open_settings(self) -> None:
        """Bring its text into view, after making it if there is none."""
        name = self.sheet.settings_file
        if new := name not in self.documents:
            self.create({name: f"format = {FORMAT}\n"})
        self.open(name, 2 if new else None)

    def save_settings(self) -> None:
        """Save its text alone, which is how it is run."""
        document = self.documents[self.sheet.settings_file]
        if document.conflict:
            raise Error(f"{document.path} also changed on disk: choose which text to keep first")
        self.revive()
        self._write([document] if document.dirty else [])

    def configure(self, changes: list[SettingChange]) -> None:
        self.require_show()
        if self.show.settings_error:
            raise Error(f"mend sheet.toml first: {self.show.settings_error.message}")
        self.show.change(changes)
        self.alter(ConfigureRequest(changes))
        self.arrange()

    def change(self, label: str, changes: list[SettingChange]) -> None:
        """Change sheet.toml, as one step that can be undone."""
        before = [(path, self.show.setting(path)) for path, _ in reversed(changes)]
        self.undo.do(Step(label, lambda: self.configure(changes), lambda: self.configure(before)))

    def set_seed(self, seed: int) -> None:
        """Write it to sheet.toml, as one step that can be undone."""
        seed %= MAX_SEED + 1
        before = self.show.seed if "seed" in self.show.settings else None

        def write(number: int | None) -> None:
            self.configure([(["seed"], number)])
            self.show.seed = self.show.seed if number is None else number

        self.undo.do(Step("set the seed", lambda: write(seed), lambda: write(before)))

    def require_show(self) -> None:
        if self.show.stage == "ended":
            raise Error("the show has ended: start it again first")


def _merged(earlier: SheetReport, later: SheetReport) -> SheetReport:
    """One report that says what the two do in turn."""
    given = {name: value for name, value in asdict(later).items() if value is not UNSET}
    return replace(earlier, **given | {"files": (earlier.files or {}) | (later.files or {})})
