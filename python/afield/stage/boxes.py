"""The sheet's boxes: which there are, their settings and order, and which of them are running."""

from typing import Any

from afield.errors import Error
from afield.sheet import Settings, box_settings, place_boxes
from afield.sheet.schema import suggestion
from afield.stage.box import Box
from afield.stage.calls import Calls
from afield.stage.namespace import Scope
from afield.stage.own_names import OwnNames
from afield.stage.timeline import Timeline


class Boxes:
    def __init__(
        self, names: OwnNames, calls: Calls, timeline: Timeline, settings: Settings
    ) -> None:
        self._names = names
        self._calls = calls
        self._timeline = timeline
        #: What sheet.toml says. Call `arrange` after replacing it.
        self.settings = settings
        self.by_name: dict[str, Box] = {}
        #: The names of boxes whose state may have changed since it was reported.
        self.touched: set[str] = set()
        #: The boxes that have an `_r` to step.
        self.running: set[Box] = set()
        #: Those in sheet order, or None once that has to be worked out again.
        self.step_order: list[Box] | None = []
        #: The boxes whose code has used `_self.lines`, and those whose code has set a property.
        self.with_lines: set[Box] = set()
        self.with_properties: set[Box] = set()
        #: Those that may have kept state.
        self.with_kept: set[Box] = set()

    def named(self, name: str) -> Box:
        if name not in self.by_name:
            raise Error(f"there is no box called {name}{suggestion(str(name), self.by_name)}")
        return self.by_name[name]

    def holds(self, box: Box) -> bool:
        """False once it has been removed, even if another box has taken its name."""
        return self.by_name.get(box.name) is box

    def in_order(self) -> list[Box]:
        return sorted(self.by_name.values())

    def keeping(self) -> list[Box]:
        """Those that have kept state, in sheet order."""
        self.with_kept = {box for box in self.with_kept if box.kept}
        return sorted(self.with_kept)

    def layers(self) -> set[str]:
        return {box.native.layer for box in self.by_name.values()} - {""}

    def add(self, box: Box) -> None:
        self.by_name[box.name] = box
        self.with_kept.add(box)  # it may be coming back, as a removal is undone
        if box.properties:
            self.with_properties.add(box)
        self.touched.add(box.name)
        self._timeline.include(box)

    def remove(self, box: Box) -> None:
        self.by_name.pop(box.name, None)
        self.with_kept.discard(box)
        self.with_properties.discard(box)
        self.touched.add(box.name)
        self._timeline.exclude(box)

    def configure(self, box: Box, settings: dict[str, Any]) -> None:
        box.settings = settings
        box.native.start, _, box.native.width, _ = settings["frame"]
        if box.native.layer != (layer := settings.get("layer") or ""):
            box.native.layer = layer

    def arrange(self) -> None:
        """Put the boxes in sheet order, with their settings."""
        names = (name for name, box in self.by_name.items() if box.maker is None)
        for index, (name, settings) in enumerate(place_boxes(names, self.settings).items()):
            self.configure(self.by_name[name], settings)
            self._place(self.by_name[name], (index,))
        prompt = self._calls.prompt.box
        prompt.native.order = len(self.by_name)
        self.configure(prompt, box_settings(self.settings, ""))
        self.step_order = None
        self._timeline.arrange(self.by_name.values())
        self._calls.fit_patience(self.by_name.values())

    def scope_of(self, box: Box) -> Scope:
        return self._names.scope_for(box, self.settings.get("names") == "own")

    def mark_stale(self, box: Box) -> None:
        box.stale = True
        self.touched.add(box.name)

    def set_running(self, box: Box, running: bool) -> None:
        self.touched.add(box.name)
        if running != (box in self.running):
            (self.running.add if running else self.running.discard)(box)
            self.step_order = None

    def _place(self, box: Box, place: tuple[int, ...]) -> None:
        box.place = place
        if box.native.order != place[0]:
            box.native.order = place[0]
        for index, made in enumerate(box.run.made if box.run else ()):
            self._place(made, (*place, index))
