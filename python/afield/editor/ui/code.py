"""The code panel: a box's texts in tabs, with its errors on their lines."""

import time
from functools import lru_cache
from pathlib import PurePosixPath

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import boxes, running, settings_text
from afield.editor.documents import Document
from afield.editor.probe import Probe
from afield.editor.show_state import fault_lines
from afield.editor.text import (
    INDENT,
    TEXTS,
    Place,
    indentation,
    language_of,
    moved_line,
    next_indentation,
    opening_indentation,
)
from afield.editor.ui import banners, theme, widgets
from afield.editor.ui.bars import hint
from afield.editor.ui.find_bar import FindBar
from afield.editor.ui.history import HistoryView
from afield.editor.ui.hover_tip import HoverTip
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.literal_gestures import LiteralGestures
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.suggestions import Suggestions
from afield.editor.ui.text_widget import TextWidget
from afield.editor.view_memory import TextView
from afield.errors import Error
from afield.protocol.faults import Fault
from afield.protocol.requests import PerformQuery

_FLASH = 0.3  # seconds
_moved_line = lru_cache(maxsize=32)(moved_line)


class CodePanel(Panel):
    name = "Code"
    padded = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.size = theme.CODE_SIZE
        self.history: HistoryView | None = None
        self.suggestions = Suggestions(self.session)
        self.find_bar = FindBar()
        self.gestures = LiteralGestures(ui)
        self.tip = HoverTip(ui)
        self.probe = Probe(self.session)
        self.left_at: dict[str, TextView] = {}  # by path, from the last time that it was open
        self._widgets: dict[int, tuple[Document, TextWidget]] = {}  # by id, to outlast a rename
        self._drawn: TextWidget | None = None
        self._ran_at = -_FLASH
        self._typing = False  # whether the text itself, and not its find box, has the keys
        self._pointed = False  # whether the pointer is on the text, though a popup is open

    @property
    def widget(self) -> TextWidget | None:
        """The widget of the text on view, brought up to date with it."""
        document = self.session.document
        return self._widget_of(document) if document else None

    def _widget_of(self, document: Document) -> TextWidget:
        if id(document) not in self._widgets:
            alive = {id(each) for each in self.session.documents.values()}
            self._widgets = {key: pair for key, pair in self._widgets.items() if key in alive}
            made = TextWidget(document.text, language_of(document.path))
            if view := self.left_at.pop(document.path, None):
                made.restore(view)
            self._widgets[id(document)] = document, made
        widget = self._widgets[id(document)][1]
        if widget.text != document.text:
            widget.show(document.text, self.gestures.amends(), self.session.has_played(document))
        return widget

    def run(self) -> None:
        widget = self.widget if self.ui.focus == self.name else None
        self.suggestions.completion.dismiss()
        self._ran_at = time.monotonic()
        running.run_text(self.session, *(widget.selection() if widget else ()))

    def probe_selection(self) -> None:
        document, widget = self.session.document, self.widget
        if not (document and widget):
            raise Error("open a text, and select an expression in it")
        self.probe.aim(document, *widget.selection())
        self.ui.bring("Probe")

    def text_views(self) -> dict[str, TextView]:
        """The cursor and the scroll of each text that has been on view."""
        views = self.left_at | {it.path: widget.view for it, widget in self._widgets.values()}
        return {path: view for path, view in views.items() if path in self.session.documents}

    def resize(self, step: int) -> None:
        self.size = min(max(self.size + 2 * step, 10), 48)

    def toggle_history(self, box: str) -> None:
        self.history = None if self.history else HistoryView(self.session, box)
        for path in self.show.boxes[box].files if self.history else ():
            self._widget_of(self.session.documents[path])  # so that Ctrl+Z can undo a restore
        self.ui.bring(self.name, focus=True)

    def tick(self, visible: bool) -> bool:
        self.suggestions.completion.pump()
        self.tip.hover.pump()
        return False

    def claim(self, stroke: Stroke) -> bool:
        widget, document = self.widget, self.session.document
        if self.history and stroke.down and stroke.chord == "Escape":
            self.toggle_history("")
        elif not (widget and document and stroke.down and widget is self._drawn):
            return False
        elif stroke.name.startswith("mouse"):
            if self._pointed:  # or the click would only close a picker, and leave the cursor
                imgui.internal.close_popups_except_modals()
            if taken := self.gestures.claim(stroke, document, widget):
                self.ui.focus = self.name  # so that Ctrl+Z undoes it
            return taken
        else:
            chord, plain = stroke.chord, self._typing and widget.plain_cursor
            taken = plain and self.suggestions.claim(chord, document, widget)
            taken = taken or (plain and _indent(chord, widget, language_of(document.path)))
            document.text = widget.text
            return taken or self.find_bar.claim(chord, widget, self._typing)
        return False

    # The top line

    def tools(self) -> None:
        session = self.session
        box = self.show.boxes.get(session.selected)
        imgui.set_cursor_pos_x(theme.PAD)
        if box:
            at = imgui.get_cursor_screen_pos()
            colour = theme.CONDITIONS[self.ui.on_air.of(box.name)]
            imgui.get_window_draw_list().add_circle_filled((at.x + 5, at.y + 12), 4, colour)
            imgui.set_cursor_pos_x(theme.PAD + 17)
            with theme.font("bold"):
                widgets.label(widgets.shortened(box.name, 200), colour=theme.TEXT)
        own = box.files if box else []
        failing = {fault.file for fault in self.ui.workspace.faults()}
        for path in own if session.path in own or not session.document else [*own, session.path]:
            words = TEXTS.get(PurePosixPath(path).suffix.lower(), path) if path in own else path
            words += " •" * session.documents[path].dirty + f"###{path}"
            if widgets.tab(words, path == session.path, theme.RED if path in failing else None):
                session.open(path)
        if widgets.flat(f"{fa.ICON_FA_PLUS}##text", "Add a text, or open another file", width=26):
            imgui.open_popup("texts")
        if imgui.begin_popup("texts"):
            self._texts_menu(own)
            imgui.end_popup()
        if box:
            self._run_buttons()

    def _texts_menu(self, own: list[str]) -> None:
        session = self.session
        for suffix, words in TEXTS.items():
            wanted = own and session.selected + suffix not in session.documents
            if wanted and widgets.menu_item(f"Add {words}"):
                boxes.add_text(session, session.selected, suffix)
        settings = session.sheet.settings_file
        others = sorted(path for path in session.documents if not session.box_of(path))
        widgets.heading("Other files")
        for path in dict.fromkeys([settings, *others]):
            dirty = path in session.documents and session.documents[path].dirty
            if widgets.menu_item(path + " •" * dirty):
                session.open_settings() if path == settings else session.open(path)

    def _run_buttons(self) -> None:
        widgets.to_right(178)
        if widgets.flat(
            f"{fa.ICON_FA_EYE_DROPPER}###probe", hint("Probe the selection", "probe"), width=30
        ):
            self.ui.run("probe")
        imgui.same_line(0, 2)
        colour = theme.BLUE if self.history else theme.DIM
        if widgets.flat(fa.ICON_FA_CLOCK_ROTATE_LEFT, hint("History", "history"), colour, 30):
            self.ui.run("history")
        imgui.same_line(0, 2)
        if widgets.flat(fa.ICON_FA_STOP, hint("Stop the box", "stop"), width=30):
            self.ui.run("stop")
        imgui.same_line(0, 6)
        note = hint("Run the selection, or else the box", "run")
        if widgets.tinted(f"{fa.ICON_FA_PLAY}  Run", note, theme.GREEN, 70):
            self.ui.run("run")

    # The text

    def draw(self) -> None:
        session, document, widget = self.session, self.session.document, self.widget
        if self.history and (self.history.finished or self.history.box != session.selected):
            self.toggle_history("")
        self._flash()
        imgui.set_cursor_pos_y(5)
        if self.history:
            self._drawn = None
            self.history.draw(self.size)
        elif document and widget:
            if document.conflict:
                banners.conflict(self.ui, document)
            if self.find_bar.shown:
                self.find_bar.draw(document, widget)
            self._text(document, self.widget or widget)
        elif session.selected:
            widgets.empty(f"{session.selected} was made by code", "It has no file to edit")
        elif session.joined:
            widgets.empty("This sheet has no boxes yet", "Ctrl+N makes one")
        elif self.show.stage == "ended":
            widgets.empty("The sheet did not open", *self.show.ending.splitlines()[-4:])
        else:
            widgets.empty("Opening…")
        if not self._drawn or not widget:
            self.ui.workspace.perform(None)

    def _text(self, document: Document, widget: TextWidget) -> None:
        session, ui = self.session, self.ui
        if session.jump is not None:
            if session.jump:
                widget.go_to(self._now(document, session.jump) - 1)
            session.jump = None
            ui.bring(self.name, focus=True)
        marks, fault = self._trouble(document)
        told = str(fault) if fault else ""
        room = imgui.get_content_region_avail()
        footer = min(imgui.calc_text_size(told, wrap_width=room.x - 40).y + 22, 130) if told else 0
        focus = ui.take_grab(self.name) or self._has_lost_focus()
        self._drawn = widget
        with theme.font("code", self.size):
            changed = widget.draw(max(room.y - footer, 1), focus)
            if changed:
                document.text = widget.text
                self._typed(document, widget)
                document.settle()
                if widget.replays:
                    session.follow(document)
            with widget.inside():
                self._typing = imgui.is_window_focused()
                self._pointed = imgui.is_window_hovered(
                    imgui.HoveredFlags_.allow_when_blocked_by_popup
                )
                banners.marks(widget, marks)
                if self.find_bar.shown:
                    self.find_bar.mark(widget)
                if span := self.probe.span_in(document):
                    _underline(widget, *span)
                self.gestures.draw_over(document, widget)
                pointed = imgui.is_window_hovered()
            self.tip.draw(document, widget, pointed)
            self.suggestions.draw(document, widget, self._typing)
        self.gestures.draw_popup()
        session.cursor = widget.cursor
        ui.workspace.perform(
            PerformQuery(document.text, (*widget.cursor,), min(marks, default=None))
        )
        if fault:
            banners.footer(session, fault)

    def _trouble(self, document: Document) -> tuple[dict[int, str], Fault | None]:
        """The messages for its lines, and the fault to spell out below it."""
        if document.path == self.session.sheet.settings_file:
            faults = settings_text.faults_in(document, self.show)
            return fault_lines(document.path, faults), next(iter(faults), None)
        lines = fault_lines(document.path, self.ui.workspace.faults())
        marks = {self._now(document, line): message for line, message in lines.items()}
        return marks, self.show.fault(self.session.selected) or self.show.settings_error

    def _has_lost_focus(self) -> bool:
        """Whether the keys are this panel's, but a menu or a button has left them with no one."""
        ui, popups = self.ui, imgui.PopupFlags_.any_popup
        # A button that is drawn later in this frame has yet to see its click end.
        clicking = imgui.is_any_mouse_down() or imgui.is_mouse_released(0)
        busy = ui.dialog or imgui.is_popup_open("", popups) or clicking
        within = imgui.is_window_focused(imgui.FocusedFlags_.child_windows)
        if imgui.is_window_focused():  # by the find bar, or by nothing
            held = self.find_bar.shown
        else:
            held = within and self.widget is self._drawn
        return ui.focus == self.name and not busy and not held

    def _flash(self) -> None:
        """A sign that Ctrl+Enter was heard, even if the picture is no different."""
        if (left := self._ran_at + _FLASH - time.monotonic()) > 0:
            low, colour = imgui.get_window_pos(), theme.faded(theme.GREEN, 0.1 * left / _FLASH)
            imgui.get_window_draw_list().add_rect_filled(low, low + imgui.get_window_size(), colour)
            self.ui.redraw_in(_FLASH / 4)

    @staticmethod
    def _now(document: Document, line: int) -> int:
        """Where a line of the text that last ran has since moved to."""
        played = document.played
        return line if played in (None, document.text) else _moved_line(played, document.text, line)

    def _typed(self, document: Document, widget: TextWidget) -> None:
        cursor, typed = widget.cursor, self.ui.input.typed
        before = widget.line(cursor.line)[: cursor.column]
        if typed and before.strip() in (")", "]", "}") and widget.plain_cursor:
            indent = opening_indentation(widget.text, cursor, language_of(document.path))
            if indent is not None and indent != before[:-1]:
                widget.replace(Place(cursor.line, 0), cursor, indent + before[-1])
                document.text = widget.text
        self.suggestions.changed(document, widget, bool(typed))


def _underline(widget: TextWidget, start: Place, end: Place) -> None:
    """Marks what the probe shows."""
    for line in widget.visible_lines:
        if start.line <= line <= end.line:
            text = widget.line(line)
            first = start.column if line == start.line else len(indentation(text))
            last = end.column if line == end.line else len(text)
            left, right = (widget.point_of(Place(line, column)) for column in (first, last))
            y = left.y + widget.line_height
            imgui.get_window_draw_list().add_rect_filled(
                (left.x, y - 2), (right.x, y), theme.VIOLET
            )


def _indent(chord: str, widget: TextWidget, language: str) -> bool:
    """Enter indents the new line, and Backspace in the indentation takes a whole level."""
    cursor = widget.cursor
    before = widget.line(cursor.line)[: cursor.column]
    if chord == "Enter":
        start = cursor if before.strip() else Place(cursor.line, 0)
        widget.replace(start, cursor, "\n" + next_indentation(before, language))
        return True
    if chord == "Backspace" and language == "python" and before and not before.strip(" "):
        level = (len(before) - 1) // len(INDENT) * len(INDENT)
        widget.replace(Place(cursor.line, level), cursor, "")
        return True
    return False
