"""imgui-bundle's code editor. Its API changes often, so only this module sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from imgui_bundle import ImVec2, imgui
from imgui_bundle.imgui_color_text_edit import TextEditor

from afield.editor.highlights import highlights
from afield.editor.text import Place, difference
from afield.editor.ui import theme
from afield.editor.undo_steps import Keystroke, UndoSteps
from afield.editor.view_memory import TextView

_SPACING = 1.16
_BRACKETED = (
    2000  # lines, past which matching brackets would slow each key: it reads the whole text
)
# The binding has no way to make a palette, so the text has the widget's own dark one.
_PALETTE = TextEditor.get_dark_palette()
_HIGHLIGHTS = {
    "keyword": _PALETTE.get(TextEditor.Color.keyword),
    "type": _PALETTE.get(TextEditor.Color.declaration),
    "call": _PALETTE.get(TextEditor.Color.known_identifier),
    "own": theme.PINK,
}
# The widget needs the first two. The last lets the card show in place of the palette's grey.
_FLAGS = (
    imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.horizontal_scrollbar
    | imgui.WindowFlags_.no_background
)


@cache
def _language(name: str) -> TextEditor.Language:
    known = TextEditor.Language
    return {"python": known.python, "glsl": known.glsl, "toml": known.python}.get(name, known.c)()


def _position(place: Place) -> TextEditor.DocPos:
    return TextEditor.DocPos(*place)


def _place(position: TextEditor.DocPos) -> Place:
    return Place(position.line, position.index)


def _note(
    spans: list[tuple[int, int]],
    strokes: list[tuple[Keystroke | None, bool]],
    changes: list[TextEditor.Change],
) -> None:
    """No method, since the editor would then hold its own widget, out of the collector's sight."""
    spans += ((change.start.line, change.end.line) for change in changes)
    last = changes[-1]
    single = len(last.text) == 1 and last.text != "\n"
    stroke = Keystroke(_place(last.start), last.text, not last.insert) if single else None
    strokes.append((stroke, len(changes) == 1))


class TextWidget:
    """One text, with its own cursor, scroll and undo. `text` is always what the widget holds."""

    def __init__(self, text: str, language: str) -> None:
        editor = self._editor = TextEditor()
        editor.set_palette(_PALETTE)
        editor.set_language(_language(language))
        editor.set_line_spacing(_SPACING)
        editor.set_insert_spaces_on_tabs("\t" not in text)  # or it would rewrite the file's tabs
        editor.set_complete_paired_glyphs(False)
        editor.set_find_replace_enabled(False)
        editor.set_show_whitespaces_enabled(False)
        editor.set_show_scrollbar_mini_map_enabled(False)
        editor.set_show_current_line_highlight_enabled(True)
        editor.set_text(text)
        self.text = text
        self._language = language
        self._spans: list[tuple[int, int]] = []  # the first and last lines of each unread change
        self._strokes: list[tuple[Keystroke | None, bool]] = []  # one for each unread change
        self._steps = UndoSteps()
        self._top: int | None = None  # the line to scroll to, when it is next drawn
        self._scrolled = 0  # lines, when it was last drawn
        #: Whether the last draw undid or redid a step that had played by itself.
        self.replays = False
        editor.set_transaction_callback(partial(_note, self._spans, self._strokes))
        self._name = f"text {id(self)}"

    def draw(self, height: float, focus: bool) -> bool:
        """True if the user has changed the text."""
        if focus:
            imgui.set_next_window_focus()
            imgui.internal.clear_active_id()
        self._editor.set_show_matching_brackets(self._editor.get_line_count() <= _BRACKETED)
        if self._top is not None:
            self._editor.scroll_to_line(self._top, TextEditor.Scroll.align_top)
            self._top = None
        before, keys = self._editor.get_undo_index(), (imgui.Key.z, imgui.Key.y)
        self._editor.render(self._name, (0, height), window_flags=_FLAGS)
        self.replays = False
        if imgui.get_io().key_ctrl and any(map(imgui.is_key_pressed, keys)):
            self._finish_word(before)
        return self._read()

    def _finish_word(self, before: int) -> None:
        """The widget has undone or redone one character. Go on to the end of its word."""
        editor, joined = self._editor, self._steps.joined
        if editor.get_undo_index() < before:
            while editor.get_undo_index() + 1 in joined and editor.can_undo():
                editor.undo()
        elif editor.get_undo_index() > before:
            while editor.get_undo_index() + 1 in joined and editor.can_redo():
                editor.redo()
        low, high = sorted((before, editor.get_undo_index()))
        self.replays = not self._steps.played.isdisjoint(range(low + 1, high + 1))
        self._steps.end_word()
        self._strokes.clear()

    def _note_steps(self) -> None:
        first = self._editor.get_undo_index() - len(self._strokes) + 1
        for step, (stroke, alone) in enumerate(self._strokes, first):
            self._steps.add(step, stroke, alone)
        self._strokes.clear()

    @contextmanager
    def inside(self) -> Iterator[None]:
        """Draw over the text, or ask about its window."""
        imgui.begin_child(self._name)
        # ImGui scrolls by whole points, which may fall just short of the line that was asked for.
        self._scrolled = int((imgui.get_scroll_y() + 1) / self.line_height)
        draw, low = imgui.get_window_draw_list(), imgui.get_window_pos()
        gutter = self.point_of(Place(0, 0)).x + imgui.get_scroll_x() - 3
        draw.push_clip_rect((gutter, low.y), low + imgui.get_window_size(), True)
        self._draw_highlights()
        yield
        draw.pop_clip_rect()
        imgui.end_child()

    def _draw_highlights(self) -> None:
        """The binding takes no language of ours, so these words are painted over."""
        draw, step = imgui.get_window_draw_list(), self._editor.get_glyph_width()
        for line, highlight in highlights(self.text, self.visible_lines, self._language):
            x, y = self.point_of(Place(line, highlight.column))
            for n, character in enumerate(highlight.word):
                draw.add_text((x + n * step, y), _HIGHLIGHTS[highlight.kind], character)

    def _read(self) -> bool:
        """Bring `text` up to date, from only those lines that may have changed."""
        self._note_steps()
        spans = self._spans
        if not spans:
            return False
        old, count = self.text.split("\n"), self._editor.get_line_count()
        first = min(start for start, _ in spans)
        end = min(max(last for _, last in spans) + sum(b - a for a, b in spans) + 1, count)
        new = [*old[:first], *map(self.line, range(first, end)), *old[len(old) - (count - end) :]]
        self.text = "\n".join(new)
        spans.clear()
        return True

    def show(self, text: str, amend: bool = False, played: bool = False) -> None:
        """Take a new text as one step of undo. With `amend`, it replaces the last step. `played`
        says that the picture follows it, and so must follow its undo."""
        cursor = self.cursor
        if amend:
            self._editor.undo()
            self._strokes.clear()
            self._read()
        if "\t" in text:
            self._editor.set_insert_spaces_on_tabs(False)
        start, end, new = difference(self.text, text)
        self._editor.replace_section_text(_position(start), _position(end), new)
        if amend or cursor <= start:
            self._editor.select_region(*[_position(start if amend else cursor)] * 2)
        else:
            shift = new.count("\n") - (end.line - start.line)
            moved = Place(max(cursor.line + shift, start.line), cursor.column)
            self._editor.select_region(*[_position(moved)] * 2)
        self.text = text
        self._spans.clear()
        self._strokes.clear()
        self._steps.add(self._editor.get_undo_index(), None, alone=False)
        if played:
            self._steps.played.add(self._editor.get_undo_index())

    def replace(self, start: Place, end: Place, text: str) -> None:
        """An edit on the user's behalf, which leaves the cursor after it."""
        self._editor.select_region(_position(start), _position(end))
        self._editor.replace_text_in_current_cursor(text)
        self._read()

    @property
    def cursor(self) -> Place:
        return _place(self._editor.get_main_cursor_position())

    @property
    def plain_cursor(self) -> bool:
        """Whether there is one cursor, with nothing selected."""
        editor = self._editor
        return editor.get_number_of_cursors() == 1 and not editor.any_cursor_has_selection()

    def selection(self) -> tuple[Place, str]:
        selection = self._editor.get_main_cursor_selection()
        return _place(selection.start), self._editor.get_section_text(selection)

    def select(self, start: Place, end: Place) -> None:
        self._editor.select_region(_position(start), _position(end))
        if start.line not in self.visible_lines[1:-2]:
            self._editor.scroll_to_line(start.line)

    def go_to(self, line: int) -> None:
        line = min(line, self._editor.get_line_count() - 1)
        self._top = None
        self._editor.set_cursor(TextEditor.DocPos(line, 0))
        self._editor.scroll_to_line(line)

    @property
    def view(self) -> TextView:
        return TextView(*self.cursor, self._scrolled if self._top is None else self._top)

    def restore(self, view: TextView) -> None:
        """The text may have become shorter since."""
        line = min(view.line, self._editor.get_line_count() - 1)
        place = _position(Place(line, min(view.column, len(self.line(line)))))
        self._editor.select_region(place, place)
        self._top = min(view.top, line)

    def line(self, number: int) -> str:
        return self._editor.get_line_text(number)

    @property
    def visible_lines(self) -> range:
        last = min(self._editor.get_last_visible_row(), self._editor.get_line_count() - 1)
        return range(self._editor.get_first_visible_row(), last + 1)

    @property
    def line_height(self) -> float:
        return self._editor.get_line_height()

    def point_of(self, place: Place) -> ImVec2:
        return self._editor.doc_pos2_screen_pos(_position(place))

    def place_under(self, point: tuple[float, float]) -> Place | None:
        if not self._editor.is_mouse_pos_over_glyph(point):
            return None
        return _place(self._editor.get_doc_pos_at_mouse_pos(point))
