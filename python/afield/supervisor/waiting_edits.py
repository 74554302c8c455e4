"""The edits that the cue has not yet proved: which to try next, and what each failed of."""

from collections.abc import Mapping

from afield.protocol.faults import Fault
from afield.protocol.message import FileChanges
from afield.protocol.reports import TriedReport, apply_changes
from afield.sheet import box_of


class WaitingEdits:
    """Text that raised is tried again with each later edit, which may be the rest of a rename.

    Text that crashed or hung is left out until a file of its own box is saved.
    """

    def __init__(self, only: str | None) -> None:
        #: Those being tried.
        self.batch: FileChanges = {}
        #: By box.
        self.faults: dict[str, Fault] = {}
        self._only = only
        self._files: FileChanges = {}
        self._new: set[str] = set()
        self._raised: set[str] = set()
        self._barred: set[str] = set()
        #: The files that each fault stands for.
        self._causes: dict[str, set[str]] = {}
        self._retried = False
        #: Those whose latest text the show has already, and those of the batch that are no newer.
        self._shown: set[str] = set()
        self._spent: set[str] = set()

    @property
    def untried(self) -> bool:
        return bool(self._new)

    @property
    def unjudged(self) -> list[str]:
        return sorted({*self._new, *self.batch})

    def box_of(self, path: str) -> str:
        return box_of(path, self._only) or ""

    def over(self, files: Mapping[str, str]) -> dict[str, str]:
        """`files` as they will be if every edit lands."""
        newest = dict(files)
        apply_changes(newest, self._files)
        return newest

    def holds(self, path: str) -> bool:
        return path in self._files

    def refuses(self, path: str) -> bool:
        return any(path in causes for causes in self._causes.values())

    def offer(self, files: Mapping[str, str | None], shown: bool = False) -> None:
        """Text that is `shown` already is tried for the cue's own picture, and does not land."""
        self._files |= files
        if shown:
            self._shown |= files.keys()
            self._spent |= files.keys()
        else:
            self._shown -= files.keys()
        boxes = set(map(self.box_of, files)) - {""}
        self._barred = {p for p in self._barred - files.keys() if self.box_of(p) not in boxes}
        self._new |= files.keys()
        self._raised.clear()
        self._retried = False
        self._clear(set(files))

    def begin(self) -> FileChanges:
        left_out = self._barred | self._raised
        self.batch = {path: text for path, text in self._files.items() if path not in left_out}
        self._new.clear()
        self._spent = set(self._shown)
        return dict(self.batch)

    def end(self, report: TriedReport) -> FileChanges:
        """Take in the cue's verdict on the batch. Returns what may land."""
        batch, self.batch = self.batch, {}
        current = batch.keys() - self._new
        ran = set(report.ran)
        self._clear(current)
        for name, fault in report.refused.items():
            if culprits := self._culprits(current - ran, name, fault):
                self._blame(name, fault, culprits, name in report.hung)
        if report.failed and ran:
            for name, fault in report.failed.items():
                culprits = self._culprits(ran, name, fault)
                self._blame(name, fault, culprits - self._new, name in report.hung)
            self._new |= ran - self._raised - self._barred
            return {}
        for path in ran - self._new:
            del self._files[path]
        return {path: batch[path] for path in report.ran if path not in self._spent}

    def crashed(self, box: str, fault: Fault) -> tuple[str, Fault]:
        """The batch has brought the cue down, in `box` if that is known. Says whose fault it is."""
        batch, self.batch = set(self.batch), {}
        culprits = self._culprits(batch, box, fault)
        name = box or self.box_of(min(culprits))
        fault = fault if fault.file else Fault(min(culprits), None, fault.message)
        self._blame(name, fault, culprits - self._new, lasting=True)
        self._new |= batch - self._barred
        return name, fault

    def retry(self) -> bool:
        """The trial has been cut short from outside. False if that has happened to it before."""
        if self._retried:
            return False
        self.give_up()
        self._retried = True
        return True

    def give_up(self) -> None:
        """The trial has proved nothing."""
        self._new |= self.batch.keys()
        self.batch = {}

    def take_all(self) -> FileChanges:
        files, self._files, self.batch = self._files, {}, {}
        self._new, self._raised, self._barred = set(), set(), set()
        self._clear(set(files))
        return files

    def _culprits(self, paths: set[str], box: str, fault: Fault) -> set[str]:
        """Those in the traceback, or else the box's own, or else all of them."""
        named = {fault.file, *(call.file for call in fault.calls)}
        return paths & named or {path for path in paths if self.box_of(path) == box} or paths

    def _blame(self, name: str, fault: Fault, culprits: set[str], lasting: bool) -> None:
        (self._barred if lasting else self._raised).update(culprits)
        if culprits:
            self.faults[name], self._causes[name] = fault, culprits

    def _clear(self, paths: set[str]) -> None:
        for name in [name for name, causes in self._causes.items() if causes & paths]:
            del self.faults[name], self._causes[name]
