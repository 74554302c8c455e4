"""The sheet's text: which is good, which is saved but pending, and the errors that hold it back."""

import os
from collections.abc import Callable, Mapping

from afield import _engine
from afield.platform.paths import joined, within
from afield.protocol.faults import Fault
from afield.protocol.reports import Report, WatchReport
from afield.sheet import BoxFiles, box_of, boxes_in
from afield.sheet.names import SPELLINGS, companions
from afield.sheet.text import digest
from afield.stage.boxes import Boxes
from afield.stage.code import register
from afield.stage.console import ConsoleWriter
from afield.stage.options import StageOptions

#: Path to text, or to None for a deleted file.
Files = Mapping[str, str | None]


class Texts:
    def __init__(
        self,
        options: StageOptions,
        boxes: Boxes,
        console: ConsoleWriter,
        report: Callable[[Report], None],
        files: Mapping[str, str],
    ) -> None:
        self._options = options
        self._boxes = boxes
        self._console = console
        self._report = report
        self.good: dict[str, str | None] = dict(files)
        self.pending: dict[str, str | None] = {}
        #: What has committed since the last report.
        self.fresh = dict(self.good)
        #: The error that stands on each box, and the pending files that it stands for.
        self.faults: dict[str, tuple[Fault, set[str]]] = {}
        self._followed: set[str] = set()
        for path, text in files.items():
            self.show(path, text)

    def offer(self, files: Files) -> None:
        """Take saved text. The errors of the text that it replaces are cleared."""
        self.pending |= files
        saved = {self.box_of(path) for path in files}
        for name, (_, paths) in list(self.faults.items()):
            paths -= files.keys()
            if not paths or name in saved:
                self.clear(name)

    def commit(self, path: str) -> None:
        if path not in self.pending:
            return
        text = self.fresh[path] = self.good[path] = self.pending.pop(path)
        self.show(path, text)
        if text is None:
            del self.good[path]
        for name, (_, paths) in list(self.faults.items()):
            if path in paths and not paths & self.pending.keys():
                self.clear(name)

    def blame(self, name: str, fault: Fault, paths: set[str]) -> None:
        if name not in self.faults or self.faults[name][0] != fault:
            self._console.box_failed(name, fault)
        self.faults[name] = (fault, set(paths))
        self._boxes.touched.add(name)

    def is_blamed(self, path: str) -> bool:
        return any(path in paths for _, paths in self.faults.values())

    def refused(self) -> dict[str, int | None]:
        """The digests of the pending files that have been tried, and failed."""
        paths = {path for _, paths in self.faults.values() for path in paths}
        return {path: digest(self.pending[path]) for path in paths & self.pending.keys()}

    def show(self, path: str, text: str | None) -> None:
        """Make the file read as `text`, whatever the disk holds."""
        _engine.overlayFile(path, text)
        if path.lower().endswith(".py"):
            register(joined(self._options.root, path), text)

    def relative(self, path: str) -> str:
        """How a file is known here: by its path from the sheet's folder, if it is inside that."""
        return within(path, self._options.root)

    def box_of(self, path: str) -> str | None:
        return box_of(path, self._options.only)

    def files_of(self, name: str, texts: Files) -> BoxFiles | None:
        only = self._options.only
        paths = companions(only) if only else [name + suffix for suffix in SPELLINGS]
        return boxes_in({path: texts.get(path) for path in paths}, only).get(name)

    def has_folder(self, folder: str) -> bool:
        prefix = f"{self.relative(folder)}/"
        known = self.good | self.pending
        return os.path.isdir(folder) or any(path.startswith(prefix) for path in known)

    def follow(self, path: str) -> None:
        """Have the supervisor watch a file that is not among those that it sent."""
        relative = self.relative(path)
        if not (relative in self.good or relative in self.pending or path in self._followed):
            self._followed.add(path)
            self._report(WatchReport([path]))

    def clear(self, name: str) -> None:
        del self.faults[name]
        self._boxes.touched.add(name)
