"""What a save sets off: builds, trials of the new text, and new starts of boxes that had failed.

What meets an unfinished build waits here, until a `built` event says that it can go on.
"""

from collections.abc import Callable, Iterable
from functools import partial

from afield import _engine
from afield.errors import BuildPending, Error
from afield.protocol.events import BuiltEvent, EditEvent
from afield.sheet.names import MAX_BOXES
from afield.stage.box import Box
from afield.stage.box_errors import BoxErrors
from afield.stage.boxes import Boxes
from afield.stage.calls import Failure
from afield.stage.handle import Handles
from afield.stage.hangs import Hangs
from afield.stage.part import Part
from afield.stage.rebuilds import Rebuilds
from afield.stage.reruns import Reruns
from afield.stage.runs import Runs
from afield.stage.texts import Files, Texts
from afield.stage.transaction import Transaction
from afield.stage.transactions import Transactions
from afield.stage.trials import Trials


class Edits(Part):
    _texts: Texts
    _boxes: Boxes
    _handles: Handles
    _runs: Runs
    _transactions: Transactions
    _errors: BoxErrors
    _trials: Trials
    _rebuilds: Rebuilds
    _reruns: Reruns
    _hangs: Hangs
    _reload_assets: Callable[[Iterable[str]], None]

    def __post_init__(self) -> None:
        #: Saved files whose runs wait for a build, and boxes to start again after that.
        self._waiting: set[str] = set()
        self._unstarted: set[Box] = set()

    @property
    def waiting(self) -> bool:
        """Whether a run has met a build, and is to be made again."""
        return bool(self._waiting or self._unstarted or self._reruns.waiting)

    @property
    def building(self) -> set[str]:
        """The files whose edits or runs wait for a build."""
        runs = (box.main for box in (*self._unstarted, *self._reruns.waiting))
        return {*self._waiting, *self._rebuilds.building, *runs}

    def save(self, event: EditEvent) -> None:
        files, assets = event.files, event.assets
        named = {self._texts.box_of(path) for path, text in files.items() if text is not None}
        new = named - {None} - self._boxes.by_name.keys()
        if new and len(self._boxes.by_name) + len(new) > MAX_BOXES:
            raise Error(f"a sheet can hold {MAX_BOXES:,} boxes, so this save has no effect")
        self._transactions.retries = 0
        self._texts.offer(files)
        self._list_boxes(files)
        saved = self._hangs.admit(files, assets)
        self._reload_assets(assets)
        self._rebuilds.begin(saved)
        for box in self._boxes.by_name.values():
            if box.broken and (box.hung_on is None or box.hung_on & saved):
                self._unstarted.add(box)
        self._land(saved)

    def settings_saved(self, file: str, retimed: set[str]) -> None:
        """It is a save like any other. What hung is tried only if its box is among `retimed`."""
        freed = [path for path, hang in self._hangs.by_path().items() if hang.box in retimed]
        if self._texts.faults or any(box.broken for box in self._boxes.by_name.values()):
            self.save(EditEvent({}, [file, *freed]))

    def finished_builds(self) -> BuiltEvent | None:
        """The `built` event that is due, if one is."""
        files = [self._texts.relative(path) for path in _engine.rebuildsReady()]
        retry = self.waiting and not _engine.anyBuildPending()
        # What was being rebuilt may have gone with its run.
        orphans = self._rebuilds.building and not (self._waiting or _engine.anyRebuilding())
        due = files or retry or orphans
        return BuiltEvent(files, retry) if due else None

    def built(self, event: BuiltEvent) -> None:
        boxes: set[Box] = set()
        if event.retry:
            boxes, self._reruns.waiting = self._reruns.waiting, set()
            self._transactions.retries += 1
            self._land(set())
        self._reruns.rerun(boxes | self._rebuilds.swap(event.files))
        if not self.waiting:
            self._transactions.retries = 0
        if not self._waiting:
            self._rebuilds.finish()

    def _land(self, saved: set[str]) -> None:
        saved, self._waiting = saved | self._waiting, set()
        try:
            self._trials.try_ever_fewer(saved)
            saved = set()
            for box in sorted(self._unstarted):
                self._restart(box)
                self._unstarted.remove(box)
        except BuildPending:
            self._waiting = saved
        self._rebuilds.show_settled()
        if not self._waiting:
            self._rebuilds.finish()

    def _restart(self, box: Box) -> None:
        if box.broken and box.disabled is None:
            try:
                self._transactions.attempt(
                    partial(Transaction.want, box=box), edit=True, defer=True
                )
            except Failure as failure:
                self._errors.fail(failure)

    def _list_boxes(self, files: Files) -> None:
        """A saved box is listed at once, even if its text never commits."""
        texts = self._texts
        latest, added = texts.good | texts.pending, False
        for name in filter(None, dict.fromkeys(map(texts.box_of, files))):
            box = self._boxes.by_name.get(name)
            if box is not None and box.maker is None:
                box.shown_error = None
                self._boxes.touched.add(name)
            elif texts.files_of(name, latest) is not None:
                if box is not None:
                    self._runs.discard(box)
                self._boxes.add(self._handles.make(name))
                added = True
        if added:
            self._boxes.arrange()
