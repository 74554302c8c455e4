"""Takes saved kernel, shader and include files from their background build to the swap."""

from collections.abc import Iterable
from pathlib import Path

from afield import _engine
from afield.stage.box import Box
from afield.stage.box_errors import BoxErrors
from afield.stage.dependencies import Dependencies
from afield.stage.faults import Faults
from afield.stage.part import Part
from afield.stage.texts import Texts


class Rebuilds(Part):
    _texts: Texts
    _errors: BoxErrors
    _dependencies: Dependencies
    _faults: Faults

    def __post_init__(self) -> None:
        #: The files under way: True for one that was just saved or run, and False for one that
        #: failed before and is being tried with those.
        self.building: dict[str, bool] = {}

    def begin(self, saved: set[str]) -> None:
        """Rebuild what follows the saved files, with all such text that is pending."""
        changed = saved - self._texts.pending.keys()
        for path, text in self._texts.pending.items():
            if not path.lower().endswith(".py") and (path in saved or path not in self.building):
                self.building[path] = path in saved
                self._texts.show(path, text)
                changed.add(path)
        _changed(changed)

    def catch_up(self, tried: set[str]) -> None:
        """Runs have committed that saw only the `tried` files' new text, while others build."""
        if unseen := self.building.keys() - tried:
            self.show_settled()
            _changed(unseen)

    def swap(self, files: list[str]) -> set[Box]:
        """Returns the boxes whose top levels launched what has swapped in."""
        used: list[str] = []
        failed: set[str] = set()
        again: set[str] = set()
        for name, read, causes, error in _engine.swapRebuilds([*map(_engine.resolvePath, files)]):
            paths = {self._faults.relative(path) for path in causes}
            if error is None:
                used.append(read)
                self._errors.clear(name)
                continue
            fault = self._faults.at(*error)
            older = {path for path in paths if not self.building.get(path)}
            culprits = paths & {fault.file} or older or paths
            failed |= culprits
            again |= {path for path in paths - culprits if self.building.get(path)}
            if self._is_leaving(name):
                continue
            if paths & self._texts.pending.keys():
                self._texts.blame(name, fault, paths)
            else:
                self._errors.show_on(name, fault)
        again -= failed
        for path in (set(files) - again) | failed:
            if self.building.pop(path, None) is not None and path not in failed:
                self._texts.commit(path)
        self.show_settled()
        _changed(again)
        return self._dependencies.readers_of(used)

    def _is_leaving(self, name: str) -> bool:
        """A renamed box plays on until its successor is built, and need not miss its files."""
        texts = self._texts
        was = texts.files_of(name, texts.good)
        return was is not None and all(texts.pending.get(path, "") is None for path in was.files)

    def finish(self) -> None:
        """Files that nothing is built from have nothing to wait for."""
        if not _engine.anyRebuilding():
            for path, just_saved in self.building.items():
                if just_saved or not self._texts.is_blamed(path):
                    self._texts.commit(path)
            self.building.clear()
            self.show_settled()

    def show_settled(self) -> None:
        """Outside a trial, code reads good text, and text that is still building."""
        texts = self._texts
        for path, text in texts.pending.items():
            texts.show(path, text if path in self.building else texts.good.get(path))


def prefetch(files: Iterable[str]) -> None:
    """Start to build a box's own kernel and shader, which it will probably ask for."""
    paths = {Path(path).suffix.lower(): _engine.resolvePath(path) for path in files}
    if ".cl" in paths:
        _engine.prefetchKernel(paths[".cl"])
    if any(stages := [paths.get(suffix) for suffix in (".vert", ".geom", ".frag")]):
        _engine.prefetchShader(*stages)


def _changed(paths: Iterable[str]) -> None:
    _engine.filesChanged([_engine.resolvePath(path) for path in sorted(paths)])
