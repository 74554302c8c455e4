"""Passes on the keys that controls are bound to, whichever panel has the focus but the code."""

from afield.editor import parameters
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.state import UiState
from afield.protocol.events import InputEvent, LearnEvent
from afield.sheet.controls import source_advice


class BoundKeys:
    def __init__(self, ui: UiState) -> None:
        self._ui = ui
        self._down: set[str] = set()

    def release(self, stroke: Stroke) -> None:
        """Call it for every stroke, since the focus may have moved while a key was down."""
        if not stroke.down and (key := stroke.canvas_name) in self._down:
            self._down.remove(key)
            self._ui.session.post(InputEvent("keyUp", key=key))

    def claim(self, stroke: Stroke) -> bool:
        ui, show, key = self._ui, self._ui.show, stroke.canvas_name
        if not stroke.down or {"control", "alt"} & {*stroke.modifiers}:
            return False
        if key == "escape" and (show.set.learning or ui.mapping):
            ui.mapping = False
            ui.session.post(LearnEvent())
            return True
        source = f"key:{key}"
        bindings = (parameters.binding_of(show, address) for address in show.parameters)
        # A key may come before the stage has said which control it is learning.
        learning = show.set.learning or ui.mapping
        wanted = learning or any(it and it["from"] == source for it in bindings)
        if not wanted or source_advice(source):
            return False
        self._down.add(key)
        ui.session.post(InputEvent("keyDown", key=key, modifiers=stroke.modifiers))
        return True
