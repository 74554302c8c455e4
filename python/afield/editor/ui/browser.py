"""The browser: the gallery's sheets and the chain's words, as thumbnails to choose from."""

import time
from pathlib import Path

import numpy as np
from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from afield.editor import catalogue, importing
from afield.editor.catalogue import SHEETS, SOURCES, Entry
from afield.editor.text import Place, language_of
from afield.editor.ui import leaving, theme, widgets
from afield.editor.ui.code import CodePanel
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.window import PanelTexture
from afield.sheet import copy_demo

_LEAST_WIDTH = 104.0
_CAPTION = 22.0
_GAP = 8.0
_LOADING = 0.004  # seconds of a frame that may go to reading thumbnails
_ALL = "All"

_textures: dict[Path, PanelTexture | None] = {}  # they last as long as the window


class BrowserPanel(Panel):
    name = "Browser"

    def __init__(self, ui: UiState, code: CodePanel) -> None:
        super().__init__(ui)
        self._code = code
        self._words = ""
        self._group = _ALL
        self._load_until = 0.0

    def draw(self) -> None:
        self._load_until = time.monotonic() + _LOADING
        imgui.set_cursor_pos_y(2)
        imgui.set_next_item_width(imgui.get_content_region_avail().x - 128)
        hint = f"{fa.ICON_FA_MAGNIFYING_GLASS}  Search the sheets and words"
        self._words = imgui.input_text_with_hint("##search", hint, self._words)[1]
        imgui.same_line()
        groups = [_ALL, *catalogue.search("")]
        self._group = widgets.choice("group", self._group, groups, 120) or self._group
        found = catalogue.search(self._words)
        found = {group: own for group, own in found.items() if self._group in (_ALL, group)}
        imgui.begin_child("found")
        for group, own in found.items():
            widgets.heading(group)
            self._grid(own)
        if not found:
            widgets.empty("Nothing has those words")
        imgui.end_child()

    def _grid(self, entries: list[Entry]) -> None:
        room = imgui.get_content_region_avail().x
        columns = max(int((room + _GAP) // (_LEAST_WIDTH + _GAP)), 1)
        width = max((room + _GAP) // columns - _GAP, 16)
        for number, entry in enumerate(entries):
            if number % columns:
                imgui.same_line(0, _GAP)
            with self.ui.refusals():
                self._tile(entry, ImVec2(width, round(width * 9 / 16)))

    def _tile(self, entry: Entry, size: ImVec2) -> None:
        low, name = imgui.get_cursor_screen_pos(), f"{entry.group}/{entry.name}"
        chosen = imgui.invisible_button(name, size + ImVec2(0, _CAPTION))
        if imgui.is_item_visible():
            draw, hovered = imgui.get_window_draw_list(), imgui.is_item_hovered()
            draw.add_rect_filled(low, low + size, theme.WELL, 5)
            if texture := self._thumbnail(entry.thumbnail):
                draw.add_image_rounded(texture.ref, low, low + size, (0, 0), (1, 1), theme.WHITE, 5)
            draw.add_rect(low, low + size, theme.BLUE if hovered else theme.LINE, 5)
            with theme.font(size=theme.SMALL_SIZE):
                caption = widgets.shortened(entry.name, size.x)
                colour = theme.TEXT if hovered else theme.DIM
                draw.add_text(low + ImVec2(1, size.y + 3), colour, caption)
            call = f"{entry.name}({entry.signature})\n" * (entry.group != SHEETS)
            widgets.tip(call + entry.about)
        if chosen or imgui.is_item_clicked(1):
            if chosen and entry.group != SHEETS:
                self._insert(entry) if self._has_python else self._make_box(entry)
            else:
                imgui.open_popup(name)
        if imgui.begin_popup(name):
            with self.ui.refusals():
                self._menu(entry)
            imgui.end_popup()

    def _menu(self, entry: Entry) -> None:
        if entry.group == SHEETS:
            if widgets.menu_item("Add its boxes to this sheet"):
                importing.add_sheet(self.session, entry.name)
            if widgets.menu_item("Open your own copy"):
                leaving.open_sheet(self.ui, copy_demo(entry.name))
            return
        if widgets.menu_item("Insert it at the cursor", enabled=self._has_python):
            self._insert(entry)
        if widgets.menu_item("Make a box of it"):
            self._make_box(entry)

    @property
    def _has_python(self) -> bool:
        on_view = self.ui.view == "Code" and self.session.document is not None
        return on_view and language_of(self.session.path) == "python"

    def _insert(self, entry: Entry) -> None:
        widget, document = self._code.widget, self.session.document
        assert widget and document
        line = widget.cursor.line
        column, text = catalogue.insertion(entry, widget.line(line), widget.cursor.column)
        widget.replace(Place(line, column), Place(line, column), text)
        document.text = widget.text
        self.ui.bring("Code", focus=True)
        self.session.note(f"Inserted {entry.name}. Ctrl+Enter plays it")

    def _make_box(self, entry: Entry) -> None:
        start = "" if entry.group == SOURCES else "_below."
        importing.add_box(self.session, entry.name, {".py": f"{start}{entry.example}.show()\n"})

    def _thumbnail(self, path: Path) -> PanelTexture | None:
        if path not in _textures:
            if time.monotonic() > self._load_until:
                self.ui.redraw_in(0)
                return None
            _textures[path] = _load(path)
        return _textures[path]


def _load(path: Path) -> PanelTexture | None:
    import OpenImageIO as oiio

    if not path.is_file():
        return None
    colours = oiio.ImageBuf(str(path)).get_pixels("uint8")[..., :3]
    texture = PanelTexture()
    texture.show(np.dstack([colours, np.full(colours.shape[:2], 255, np.uint8)]))
    return texture
