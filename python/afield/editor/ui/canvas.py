"""The live preview of the canvas, beside the cue's or a layer's. It passes on pointer and keys."""

import time

from imgui_bundle import ImVec2, imgui
from msgspec.structs import replace

from afield.editor.ui import theme, widgets
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.live_picture import LivePicture
from afield.editor.ui.mixer import cue_bar
from afield.editor.ui.mixer.controls import ROW, Place
from afield.editor.ui.state import Panel, UiState
from afield.protocol.events import InputEvent, InputKind, SizeEvent
from afield.protocol.requests import PreviewQuery

_SIZE = "{} \N{MULTIPLICATION SIGN} {}"
_SIZES = ((640, 360), (960, 540), (1280, 720), (1920, 1080), (3840, 2160), (1024, 1024))
_NOTICES = {
    "hung": "The stage is not answering",
    "restarting": "Restarting the stage",
    "ended": "The show has ended",
}


def _draw(view: LivePicture, low: ImVec2, room: ImVec2) -> tuple[ImVec2, ImVec2] | None:
    """In the middle of the room. Gives the picture's corner and size, if there is one."""
    density = imgui.get_io().display_framebuffer_scale.x
    view.want(round(room.x * density), round(room.y * density))
    if view.pixels is None:
        return None
    height, width, _ = view.pixels.shape
    scale = min(room.x / width, room.y / height)
    size = ImVec2(max(round(width * scale), 1), max(round(height * scale), 1))
    low = ImVec2(round(low.x + (room.x - size.x) / 2), round(low.y + (room.y - size.y) / 2))
    draw = imgui.get_window_draw_list()
    draw.add_image_rounded(view.texture(), low, low + size, (0, 0), (1, 1), theme.WHITE, 4)
    return low, size


def _caption(words: str, low: ImVec2, colour: int) -> None:
    draw, margin = imgui.get_window_draw_list(), ImVec2(6, 2)
    high = low + imgui.calc_text_size(words) + margin * 2
    draw.add_rect_filled(low, high, theme.faded(theme.BACK, 0.7), 4)
    draw.add_text(low + margin, colour, words)


class CanvasPanel(Panel):
    name = "Canvas"
    padded = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.preview, self.cue_preview = LivePicture(), LivePicture()
        self.layer_preview = LivePicture()  # a layer, as the show has it
        self._asked = [PreviewQuery(), PreviewQuery(cue=True)]
        self._pointer = (0.5, 0.5)
        self._buttons: set[int] = set()
        self._keys: set[str] = set()

    def close(self) -> None:
        self.preview.close()
        self.cue_preview.close()
        self.layer_preview.close()

    @property
    def _beside(self) -> LivePicture | None:
        """The cue rests while no edit waits, so a layer then comes from the show."""
        cue = cue_bar.has_cue(self.show)
        if self.ui.layer and not (cue and self.show.set.waiting):
            return self.layer_preview
        return self.cue_preview if cue else None

    def _ask(self, visible: bool) -> None:
        layer = self.ui.layer if visible else None
        path, beside = self.preview.path if visible else None, self.layer_preview.path
        # Being watched is what keeps a cue that the sheet does not ask for.
        cued = self.cue_preview.path if cue_bar.has_cue(self.show) else None
        wanted = [
            PreviewQuery(path, layer, beside=beside if layer else None),
            PreviewQuery(cued, layer if cued else None, cue=True),
        ]
        for query, asked in zip(wanted, self._asked, strict=True):
            if query != asked or (query.path and "stage" in self.session.news):
                self.session.post(query)
        self._asked = wanted

    def tick(self, visible: bool) -> bool:
        ui, beside = self.ui, self._beside
        if ui.layer and ui.layer not in self.show.layers:
            ui.layer = None
        if self.show.stage == "running":
            self._ask(visible)
        if ui.focus != self.name:
            while self._keys:
                self.session.post(InputEvent("keyUp", key=self._keys.pop()))
        if visible and self.preview.arrived() | (beside is not None and beside.arrived()):
            ui.watch_until = time.monotonic() + 0.5
            return True
        return False

    def claim(self, stroke: Stroke) -> bool:
        key = stroke.canvas_name
        if stroke.down or key in self._keys:
            (self._keys.add if stroke.down else self._keys.discard)(key)
            kind: InputKind = "keyDown" if stroke.down else "keyUp"
            self.session.post(InputEvent(kind, key=key, modifiers=stroke.modifiers))
        return "control" not in stroke.modifiers

    def tools(self) -> None:
        if size := self.show.clock.size:
            self._size_menu(size)

    def _size_menu(self, size: tuple[int, int]) -> None:
        words = _SIZE.format(*size)
        widgets.to_right(widgets.width_of(words) + 22)
        if widgets.flat(f"{words}###size", "The canvas's size", theme.FAINT):
            imgui.open_popup("sizes")
        if imgui.begin_popup("sizes"):
            free = self.show.canvas in ("hidden", "headless")  # else its window decides
            for width, height in _SIZES:
                words = _SIZE.format(width, height)
                if widgets.menu_item(words, on=size == (width, height), enabled=free):
                    self.session.post(SizeEvent(width, height))
            imgui.end_popup()

    def draw(self) -> None:
        low, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        low, room = low + ImVec2(4, 2), ImVec2(max(room.x - 8, 1), max(room.y - 2, 1))
        beside = self._beside
        if self.ui.view == "Play" or beside is self.cue_preview or cue_bar.holds_edits(self.show):
            room.y = max(room.y - ROW - 6, 1)
            top = round(low.y + room.y + 5)
            cue_bar.draw(self.ui, Place(low.x + 2, top, round(low.x + room.x - 2), top + ROW))
        if beside:
            room, step = self._halves(room)
            if placed := _draw(beside, low, room):
                self._mark_beside(beside, *placed)
            low = low + step
        imgui.set_cursor_screen_pos(low)
        if (placed := _draw(self.preview, low, room)) is None:
            waiting = "Starting…" if self.show.stage == "starting" else "Nothing is drawn yet"
            widgets.empty(_NOTICES.get(self.show.stage, waiting))
            return
        low, size = placed
        draw, high = imgui.get_window_draw_list(), low + size
        if beside:
            _caption("Show", low, theme.GREEN)
        imgui.set_cursor_screen_pos(low)
        imgui.invisible_button("preview", size, imgui.ButtonFlags_.mouse_button_mask_)
        self._pass_pointer(low, size)
        if notice := _NOTICES.get(self.show.stage):
            draw.add_rect_filled(low, high, theme.faded(theme.BACK, 0.7), 4)
            at = low + (size - imgui.calc_text_size(notice)) / 2
            draw.add_text((round(at.x), round(at.y)), theme.AMBER, notice)

    def _mark_beside(self, view: LivePicture, low: ImVec2, size: ImVec2) -> None:
        show, layer, draw = self.show, self.ui.layer, imgui.get_window_draw_list()
        words, colour = f"Layer {layer}" if layer else "Cue", theme.AMBER
        if view is self.cue_preview:
            words = f"Cue of {layer}" if layer else words
            if faults := show.faults():
                words, colour = f"{words} · {faults[0]}".partition("\n")[0], theme.RED
            elif show.building:
                words, colour = f"{words} · building", theme.VIOLET
            elif not show.set.waiting:
                words, colour = f"{words} · no edit is waiting", theme.DIM
                draw.add_rect_filled(low, low + size, theme.faded(theme.BACK, 0.6), 4)
        _caption(widgets.shortened(words, size.x - 12), low, colour)
        imgui.set_cursor_screen_pos(low)
        if layer and imgui.invisible_button("end the preview", size):
            self.ui.layer = None
        elif layer:
            widgets.tip("Click to end the preview")

    def _halves(self, room: ImVec2) -> tuple[ImVec2, ImVec2]:
        """The room of each of two pictures, and the way from the first to the second."""
        width, height = self.show.clock.size or (16, 9)
        if room.x / width >= room.y / height:
            return ImVec2(max(room.x / 2 - 2, 1), room.y), ImVec2(room.x / 2 + 2, 0)
        return ImVec2(room.x, max(room.y / 2 - 2, 1)), ImVec2(0, room.y / 2 + 2)

    def _pass_pointer(self, low: ImVec2, size: ImVec2) -> None:
        io = imgui.get_io()
        if not (imgui.is_item_hovered() or self._buttons):
            return
        held = (("shift", io.key_shift), ("control", io.key_ctrl), ("alt", io.key_alt))
        x, y = self.ui.input.pointer
        pointer = ((x - low.x) / size.x, 1 - (y - low.y) / size.y)
        move = InputEvent("move", *pointer, modifiers=[word for word, on in held if on])
        if pointer != self._pointer:
            self._pointer = pointer
            self.session.post(move)
        for button in range(3):
            if imgui.is_mouse_clicked(button):
                self._buttons.add(button)
                clicks = imgui.get_mouse_clicked_count(button)
                self.session.post(replace(move, kind="press", button=button, clicks=clicks))
            elif button in self._buttons and not imgui.is_mouse_down(button):
                self._buttons.remove(button)
                self.session.post(replace(move, kind="release", button=button))
        if io.mouse_wheel or io.mouse_wheel_h:
            self.session.post(replace(move, kind="scroll", dx=io.mouse_wheel_h, dy=io.mouse_wheel))
