"""Holds saved edits back until a beat, a bar or a take, as `edits.land` says.

Kernels and shaders are built while they wait.
"""

from collections.abc import Iterable
from os.path import splitext

from msgspec.structs import replace

from afield import _engine
from afield.protocol.events import EditEvent, Event, TakeEvent
from afield.protocol.message import FileChanges
from afield.protocol.requests import Query

# An edit to one of these only starts a build, and shows when a `built` event swaps it in.
_BUILT = frozenset({".cl", ".frag", ".vert", ".geom", ".h", ".clh", ".inc"})


class HeldEdits:
    def __init__(self, files: Iterable[str]) -> None:
        self._known = set(files)
        self._files: dict[str, str | None] = {}
        self._assets: dict[str, None] = {}
        self._building: dict[str, None] = {}
        self._taken = False
        #: Whether edits and finished builds may land in this frame.
        self.landing = True

    @property
    def waiting(self) -> list[str]:
        return sorted({*self._files, *self._assets, *self._building})

    def take(self) -> list[str]:
        """Let what is waiting land as soon as it is built. Returns its paths."""
        self._taken = bool(self.waiting)
        return self.waiting

    def admit(self, events: list[Event | Query], holding: bool, due: bool) -> list[Event | Query]:
        """`events` without the edits that must wait, and with those whose wait is over."""
        passed: list[Event | Query] = []
        started = False
        for event in events:
            if isinstance(event, EditEvent) and event.renames:
                event = self._rename(event)
                self._note(event.files)
            elif isinstance(event, EditEvent) and (holding or self.waiting):
                event = self._hold(event)
                started |= bool(event.files)
                if not event.files and event.id is None:
                    continue
            elif isinstance(event, EditEvent):
                self._note(event.files)
            elif isinstance(event, TakeEvent):
                self.take()
                event = replace(event, files=self.waiting)
            passed.append(event)
        unfinished = started or (bool(self._building) and _engine.anyRebuildUnfinished())
        self.landing = not self.waiting or ((due or self._taken or not holding) and not unfinished)
        if self.landing and (self._files or self._assets):
            passed.append(EditEvent(self._files, list(self._assets)))
            self._note(self._files)
        if self.landing:
            self._files, self._assets, self._building, self._taken = {}, {}, {}, False
        return passed

    def _hold(self, edit: EditEvent) -> EditEvent:
        building: FileChanges = {}
        for path, text in edit.files.items():
            rebuilt = (
                splitext(path)[1].lower() in _BUILT and path in self._known and text is not None
            )
            if rebuilt and path not in self._files:
                building[path], self._building[path] = text, None
            elif text is None and path not in self._known:
                self._files.pop(path, None)  # the show never had it
            else:
                self._files[path] = text
        self._assets |= dict.fromkeys(edit.assets)
        return replace(edit, files=building, assets=[])

    def _rename(self, edit: EditEvent) -> EditEvent:
        """What waits does so under its new name, and so does a file that has never been on air."""
        files = dict(edit.files)
        new = {splitext(path)[1]: path for path, text in files.items() if text is not None}
        for old in [path for path, text in files.items() if text is None]:
            if (path := new.get(splitext(old)[1])) is None:
                continue
            if old in self._building:
                self._building[path] = self._building.pop(old)
            if old in self._files:
                self._files[path] = self._files.pop(old)
                if old not in self._known:
                    del files[old], files[path]
        return replace(edit, files=files)

    def _note(self, files: dict[str, str | None]) -> None:
        for path, text in files.items():
            (self._known.discard if text is None else self._known.add)(path)
