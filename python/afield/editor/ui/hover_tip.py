"""The tip that documents the name under the pointer in the code."""

from imgui_bundle import imgui

from afield.editor.documents import Document
from afield.editor.hover import Hover
from afield.editor.ui import theme, widgets
from afield.editor.ui.state import UiState
from afield.editor.ui.text_widget import TextWidget

_WIDTH = 540.0
_MOST_PARAGRAPHS = 8


class HoverTip:
    def __init__(self, ui: UiState) -> None:
        self.hover = Hover(ui.session)
        self._ui = ui
        self._rested_at: tuple[float, float] | None = None  # the pointer, when a key was last used

    def hide(self) -> None:
        """Until the pointer moves."""
        self._rested_at = self._ui.input.pointer

    def draw(self, document: Document, widget: TextWidget, pointed: bool) -> None:
        events, hover = self._ui.input, self.hover
        if events.held or events.typed:
            self.hide()
        pointing = pointed and events.pointer != self._rested_at
        place = widget.place_under(events.pointer) if pointing else None
        hover.point(document, place, widget.line(place.line) if place else "")
        if not (found := hover.found):
            return
        at, screen = widget.point_of(hover.start), imgui.get_io().display_size
        below = at.y < screen.y / 2
        x, y = (
            min(at.x - 12, screen.x - _WIDTH - 36),
            at.y + (widget.line_height + 4 if below else -4),
        )
        imgui.set_next_window_pos((max(x, 6), y), imgui.Cond_.always, (0, 0 if below else 1))
        with widgets.colours(popup_bg=theme.RAISED, border=theme.faded(theme.FAINT, 0.5)):
            if not imgui.begin_tooltip():
                return
        with theme.font("code", 16):
            _wrapped(found.signature, theme.BLUE)
        with theme.font(size=15):
            for paragraph in filter(None, found.doc.split("\n")[:_MOST_PARAGRAPHS]):
                _wrapped(paragraph.replace("`", ""), theme.TEXT)
        if found.file:
            with theme.font(size=theme.SMALL_SIZE):
                _wrapped(f"{found.file}:{found.line}", theme.DIM)
        imgui.end_tooltip()


def _wrapped(words: str, colour: int) -> None:
    imgui.push_text_wrap_pos(_WIDTH)
    with widgets.colours(text=colour):
        imgui.text_unformatted(words)
    imgui.pop_text_wrap_pos()
