"""A playing sheet: carries changes from its files to the stage and to the clients."""

import asyncio
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from afield.errors import Error
from afield.platform.paths import within
from afield.protocol.events import ReleaseEvent, TouchEvent
from afield.protocol.faults import Fault
from afield.protocol.opening import Opening
from afield.protocol.reports import (
    BoxState,
    ClosedReport,
    Draft,
    FatalReport,
    MonitorsReport,
    OutputReport,
    SheetReport,
    ToggledReport,
    WatchReport,
)
from afield.sheet import box_of, boxes_in, is_source, with_seed
from afield.sheet.text import missing_folder
from afield.supervisor.cue import Cue
from afield.supervisor.disk import Changes, Disk
from afield.supervisor.history_store import DraftStore, HistoryStore
from afield.supervisor.includes import foreign_includes, foreign_texts
from afield.supervisor.kernel_gate import KernelGate
from afield.supervisor.report_hub import ReportHub
from afield.supervisor.stage_keeper import Heard, StageKeeper, WindowNews
from afield.supervisor.watcher import DeferredAssets, Watcher

T = TypeVar("T")

#: Seconds that a missing or empty file is given to turn out to be half a save.
_MIDWAY = 0.15


class Playing:
    def __init__(
        self,
        disk: Disk,
        opening: Opening,
        environment: Mapping[str, str],
        guard: Callable[[str, int | None], None],
    ) -> None:
        self.disk = disk
        self.reports = ReportHub()
        self.history = HistoryStore(disk.sheet)
        self._draft_store = DraftStore(disk.sheet)
        self.drafts = self._draft_store.load()
        self._loop = asyncio.get_running_loop()
        #: Done when the show is over, with None or the Error that ended it.
        self.over: asyncio.Future[Error | None] = self._loop.create_future()
        self.on_windows: Callable[[WindowNews], None] = lambda _: None
        self._storing = ThreadPoolExecutor(1, "storing")
        self._settings_turn = asyncio.Lock()
        self._cannot_keep = False
        self._suspects: set[str] = set()
        self._waiting: asyncio.TimerHandle | None = None
        self._complaints: set[str] = set()
        self._included: set[str] = set()
        opening = replace(opening, files=dict(disk.files))
        #: `--seed`'s number, which holds for as long as sheet.toml has the one that it replaced.
        self._given_seed: int | None = opening.settings.get("seed")
        self._replaced_seed: int | None = disk.settings.get("seed")
        self.stage = StageKeeper(
            opening, environment, self.reports, self._hear, self._mark, partial(guard, "show")
        )
        self.cue = Cue(self.stage, environment, self.reports, self._mark, partial(guard, "cue"))
        self._follow_settings()
        self.on_settings: Callable[[dict[str, Any]], None] = self.stage.set_settings
        self._deferred = DeferredAssets(lambda paths: self.stage.edit({}, paths))
        self._watcher = Watcher(disk.sheet, self._noticed, self._folder_moved)
        self._watcher.also([disk.sheet.settings_file])
        self._gate = KernelGate(disk.files, self.play, self._warn)
        self._follow(disk.files)
        self._follow_foreign(disk.sheet.word_paths())
        self._complain(disk.unreadable.values())
        self._remember(disk.files, disk.files)

    def end(self, error: Error | None = None) -> None:
        if not self.over.done():
            if error:
                self.reports.publish(FatalReport(Fault.of(error)))
            self.over.set_result(error)

    def close(self) -> None:
        self._gate.stop()
        self._watcher.stop()
        self._deferred.stop()
        if self._waiting:
            self._waiting.cancel()
        self.cue.close()
        self.stage.stop()
        self._storing.shutdown()

    def describe(self) -> SheetReport:
        """The whole sheet, for a new subscriber."""
        disk = self.disk
        return SheetReport(
            str(disk.sheet.root),
            {**disk.files},
            {**self.drafts},
            disk.settings,
            self._fault(),
            disk.settings_text,
        )

    @property
    def settings(self) -> dict[str, Any]:
        """As the stage is to have them."""
        return with_seed(self.disk.settings, self._given_seed)

    def take_written_seed(self) -> None:
        """`--seed` holds no longer, as sheet.toml is to be given the number that it has already."""
        self._given_seed = None
        self.on_settings(self.settings)

    def _fault(self) -> Fault | None:
        return Fault.of(self.disk.error) if self.disk.error else None

    def rename(self, box: str, to: str) -> None:
        """Its settings, live values, history, drafts and the unsaved text that it plays follow, as
        do the pictures that name it."""
        parameters, good = dict(self.reports.parameters), self.stage.texts.good()
        pictures = [address for address, it in parameters.items() if it.kind == "picture"]
        files = boxes_in(self.disk.files, self.disk.sheet.only).get(box)
        moves = {path: to + path.removeprefix(box) for path in (files.files if files else ())}
        newest, proven = self.newest, moves.keys() <= good.keys()
        changes = self.disk.rename(box, to, pictures)
        self.keep(lambda: self.history.rename(box, to))
        self.stage.gather()  # a picture that named the box a frame early would stay black
        for address, it in parameters.items():
            names_it = address in pictures and it.value == box
            if it.holder == "live" and it.kind != "trigger" and (it.box == box or names_it):
                moved = to + address.removeprefix(box) if it.box == box else address
                self.stage.post(TouchEvent(moved, to if names_it else it.value))
        self.apply(changes, {new: good[old] for old, new in moves.items()} if proven else None)
        for old, new in moves.items():
            if old in newest and newest[old] != self.newest.get(new):
                self._edit(self._gate.admit({old: None, new: newest[old]}))  # it waits again
        for address in (address for address, it in parameters.items() if it.box == box):
            self.stage.post(ReleaseEvent(address))
        for path in [path for path in self.drafts if path.rpartition(".")[0] == box]:
            if is_source(path):
                self.set_draft(to + path.removeprefix(box), self.drafts[path])
                self.set_draft(path, None)

    def apply(self, changes: Changes, renamed: Mapping[str, str] | None = None) -> None:
        """Act on what was found on disk. `renamed` is text that is on air, by its new paths. It
        lands at once, as its settings do."""
        disk, newest = self.disk, self.newest
        if changes.settings and changes.parsed is None and disk.settings_are_long:
            changes.settings = False
            self.change_settings(None)
        before, text_before = (disk.settings, str(disk.error)), disk.settings_text
        disk.accept(changes)
        self._follow(disk.files if changes.assets & self._included else changes.files)
        self._follow_foreign(changes.assets)
        news = SheetReport()
        if disk.settings_text != text_before:
            news.toml = disk.settings_text
        if changes.settings and (disk.settings, str(disk.error)) != before:
            news.settings, news.error = disk.settings, self._fault()
            if disk.settings.get("seed") != self._replaced_seed:
                self._given_seed = None
            self.on_settings(self.settings)
            self._follow_settings()
        if saved := {p: text for p, text in changes.files.items() if p not in changes.same}:
            news.files = saved
        # Saving a file as it was is how a failed box is asked to try again.
        edit = {
            path: text
            for path, text in changes.files.items()
            if text != newest.get(path) or (path in changes.same and self._failed(path))
        }
        edit = self._gate.admit({**edit, **(renamed or {})}, changes.files)
        log = within(os.path.realpath(self.stage.opening.record or ""), disk.sheet.root)
        assets = self._deferred.sift(changes.assets - {log})
        if renamed:
            self.stage.edit(edit, assets, renames=True)
            self.cue.outdate()
        elif edit or assets:
            self._edit(edit, assets)
        if news != SheetReport():
            self.reports.publish(news)
        self._complain(changes.unreadable.values())
        self._remember(saved, disk.files)

    def change_settings(
        self, rewrite: Callable[[str | None], str | None] | None
    ) -> "asyncio.Future[None] | None":
        """Rewrite sheet.toml, or only read it. A long one waits its turn, off the event loop."""
        disk = self.disk

        def work() -> Changes:
            changes = disk.rewrite_settings(rewrite) if rewrite else Changes(settings=True)
            changes.parsed = disk.read_settings()
            return changes

        async def in_turn() -> None:
            async with self._settings_turn:
                changes = await asyncio.to_thread(work)
                if not self.over.done():
                    self.apply(changes)

        if disk.settings_are_long or self._settings_turn.locked():
            return self._loop.create_task(in_turn())
        self.apply(work())
        return None

    def play(self, files: Mapping[str, str | None]) -> None:
        """Run text that has not been saved."""
        self._edit(self._gate.admit(self.disk.checked(files)))
        self._mark()
        self._remember(files, self.newest)

    @property
    def newest(self) -> dict[str, str]:
        """The text last saved or tried, whether or not it has landed."""
        return self.cue.edits.over(self.stage.texts.newest)

    def _edit(self, files: Mapping[str, str | None], assets: Collection[str] = ()) -> None:
        if not (self.cue.enabled and files):
            self.stage.edit(files, assets)
            return
        self.cue.edit(files)
        if assets:
            self.stage.edit({}, assets)

    def _follow_settings(self) -> None:
        self.cue.enable(self.disk.settings.get("edits", {}).get("cue"))

    def set_draft(self, path: str, draft: Draft | None) -> "asyncio.Future[None]":
        if draft is None:
            self.drafts.pop(path, None)
        else:
            self.drafts[path] = draft
        self.reports.publish(SheetReport(drafts={path: draft}))
        return self.keep(lambda: self._draft_store.store(path, draft))

    def keep(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        """Do work in the state folder, in turn and off the event loop."""
        future = self._loop.run_in_executor(self._storing, work)
        future.add_done_callback(self._kept)
        return future

    def _kept(self, future: "asyncio.Future[T]") -> None:
        if not future.cancelled() and future.exception() and not self._cannot_keep:
            self._cannot_keep = True
            cause = future.exception()
            self.reports.publish(
                OutputReport.warning(Error(f"history and drafts cannot be kept: {cause}"))
            )

    def _remember(self, paths: Iterable[str], source: Mapping[str, str]) -> None:
        only, now = self.disk.sheet.only, time.time()
        boxes = boxes_in(self.newest, only)
        versions = {
            name: {path: source[path] for path in boxes[name].files if path in source}
            for name in {box_of(path, only) for path in paths}
            if name is not None and name in boxes
        }
        saved = source is self.disk.files

        def add() -> None:
            for name, files in versions.items():
                self.history.add(name, files, saved, now)

        if versions:
            self.keep(add)

    def _follow(self, files: Mapping[str, str | None]) -> None:
        included = foreign_includes(self.disk.sheet.root, files, self.disk.files)
        self._included |= included
        self._deferred.used |= included
        self._watcher.also([*files, *included])

    def _follow_foreign(self, paths: Iterable[str]) -> None:
        """Follow source that is not the sheet's own, such as a lone file's words, with all that
        it includes."""
        source = (path for path in paths if is_source(path) or path in self._included)
        foreign = (path for path in source if path not in self.disk.files)
        self._follow(foreign_texts(self.disk.sheet.root, foreign))

    def _failed(self, path: str) -> bool:
        texts = self.stage.texts
        if self.cue.edits.holds(path):
            return bool(self.cue.edits.faults)
        if any(path in blame.paths for blame in texts.blamed.values()):
            return True
        owner = texts.owner(path)
        return any(self.reports.box(name).error for name in ([owner] if owner else texts.boxes))

    def _complain(self, unreadable: Iterable[Error]) -> None:
        disk = self.disk
        for error in unreadable:
            box = box_of(error.file or "", disk.sheet.only) or ""
            self.reports.publish(OutputReport.complaint(box, Fault.of(error)))
        standing = [OutputReport.complaint("", Fault.of(disk.error))] if disk.error else []
        standing += map(OutputReport.warning, disk.warnings)
        for report in standing:
            if report.text not in self._complaints:
                self.reports.publish(report)
        self._complaints = {report.text for report in standing}
        self._mark()

    def _mark(self) -> None:
        marks = {
            name: BoxState("disabled" if blame.disabled else "error", blame.fault)
            for name, blame in self.stage.texts.blamed.items()
            if blame.fault
        }
        for error in self.disk.unreadable.values():
            if name := box_of(error.file or "", self.disk.sheet.only):
                marks[name] = BoxState("error", Fault.of(error))
        self.reports.mark(marks)
        self.reports.mark_refused(self.cue.edits.faults)

    def _hear(self, report: Heard) -> None:
        match report:
            case WatchReport():
                paths = [within(path, self.disk.sheet.root) for path in report.paths]
                self._deferred.used.update(paths)
                self._watcher.also(paths)
                self._follow_foreign(paths)
            case ClosedReport() | ToggledReport() | MonitorsReport():
                self.on_windows(report)
            case FatalReport(fault):
                self.end(fault.error())

    def _warn(self, error: Error) -> None:
        self.reports.publish(OutputReport.warning(error))

    def _folder_moved(self, present: bool) -> None:
        if present:
            self._noticed(None)
            # Any edit, even of nothing, also starts again the boxes that failed for want of a file.
            self.stage.edit({}, self._deferred.used)
        else:
            missing = missing_folder(self.disk.sheet.root)
            self._warn(Error(f"the show goes on, but nothing can be saved, since {missing}"))

    def _noticed(self, paths: set[str] | None, patient: bool = True) -> None:
        if self.over.done():
            return
        try:
            self._suspects |= self.disk.everything() if paths is None else paths
            changes = self.disk.look(self._suspects)
        except Error as error:
            self._suspects.clear()
            self._warn(error)
            return
        if patient and changes.midway:
            self._waiting = self._waiting or self._loop.call_later(
                _MIDWAY, self._noticed, set(), False
            )
            return
        if self._waiting:
            self._waiting.cancel()
        self._suspects, self._waiting = set(), None
        self.apply(changes)
