"""Runs a box again when the file, box or layer that its picture parameter failed to find appears.

The engine opens a name once, when the parameter is given it, and keeps the last good picture.
"""

from pathlib import Path

from afield import _engine
from afield.platform.atomic_file import stamp
from afield.stage import picture_names
from afield.stage.boxes import Boxes
from afield.stage.part import Part
from afield.stage.reruns import Reruns
from afield.stage.texts import Texts


class MissedPictures(Part):
    _boxes: Boxes
    _texts: Texts
    _reruns: Reruns

    def __post_init__(self) -> None:
        #: By box and name: how the thing stood when it could not be opened.
        self._missed: dict[tuple[str, str], object] = {}

    def __bool__(self) -> bool:
        return bool(self._missed)

    def note(self, name: str, found: bool) -> None:
        """The box that is running has tried to open `name`."""
        key = _engine.Run.current().box.name, name
        if found:
            self._missed.pop(key, None)
        else:
            self._missed[key] = self._state(name)
            if picture_names.is_file(name):
                self._texts.follow(_engine.resolvePath(name))

    def retry(self) -> None:
        """Call it after files or settings have changed."""
        due = set()
        for (box, name), before in list(self._missed.items()):
            if box not in self._boxes.by_name:
                del self._missed[box, name]
            elif self._state(name) != before and not picture_names.complaint(name, "", self._boxes):
                del self._missed[box, name]
                if picture_names.address_holding(name, box):
                    due.add(self._boxes.by_name[box])
        self._reruns.rerun(due)

    def _state(self, name: str) -> object:
        """A file that was half copied differs once it is whole."""
        if picture_names.is_file(name):
            return stamp(Path(_engine.resolvePath(name)))
        return picture_names.complaint(name, "", self._boxes)
