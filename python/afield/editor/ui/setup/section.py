"""The base of the set-up's sections, with the rows that they are made of."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from imgui_bundle import imgui

from afield.editor.devices import DeviceLists
from afield.editor.ui import theme, widgets
from afield.editor.ui.state import UiState
from afield.protocol.replies import InputsReply

LABEL = 92.0

_typing: dict[int, str] = {}  # by field, what it holds until it is left


@dataclass
class Found:
    """What the panel keeps finding out while it is on view."""

    devices: DeviceLists
    inputs: InputsReply = field(default_factory=InputsReply)


class Section(ABC):
    title = ""
    #: 0 for the left, which has the inputs, or 1.
    column = 0

    def __init__(self, ui: UiState, found: Found) -> None:
        self.ui = ui
        self.session = ui.session
        self.show = ui.show
        self.found = found

    @abstractmethod
    def draw(self) -> None: ...

    def change(self, table: str, **values: Any) -> None:
        """Set keys of one of sheet.toml's tables, or with None remove them, as a step of undo."""
        old = self.show.settings.get(table, {})
        new = {key: value for key, value in (old | values).items() if value is not None}
        if new != old:
            self.session.change(f"set up {self.title}", [([table], new or None)])


def choose(words: str, current: str, options: Sequence[str]) -> str | None:
    """A labelled list. It gives the option just picked."""
    widgets.label(words, LABEL)
    return widgets.choice(words, current, options, imgui.get_content_region_avail().x)


def tick(words: str, face: str, on: bool, hint: str = "") -> bool:
    """A labelled checkbox. True when it is pressed."""
    widgets.label(words, LABEL)
    whole = face.partition("##")[0]
    shown = widgets.shortened(whole, imgui.get_content_region_avail().x - 36)
    pressed = imgui.checkbox(f" {face}" if shown == whole else f" {shown}##{face}", on)[0]
    widgets.tip(hint if shown == whole else f"{whole}\n{hint}".strip())
    return pressed


def line(words: str, value: str, hint: str = "", spare: float = 0.0) -> str | None:
    """A labelled line to type. It gives the new text when Enter is pressed or it is left."""
    widgets.label(words, LABEL)
    imgui.set_next_item_width(imgui.get_content_region_avail().x - spare)
    changed, typed = imgui.input_text_with_hint(f"##{words}", hint, value)
    if changed:
        _typing[imgui.get_item_id()] = typed.strip()
    finished = _typing.pop(imgui.get_item_id(), None) if imgui.is_item_deactivated() else None
    return finished if finished != value else None


def state(words: str, text: str, colour: int = theme.DIM) -> None:
    """A labelled line of what is so."""
    widgets.label(words, LABEL)
    widgets.text(text, colour, wrap=True)
