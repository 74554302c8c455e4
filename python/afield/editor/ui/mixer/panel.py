"""The mixer: a strip for each layer from back to front, the master, crossfader and tempo."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import layers
from afield.editor.on_air import control
from afield.editor.ui import theme, widgets
from afield.editor.ui.bars import hint
from afield.editor.ui.mixer import controls, loose_boxes, strip
from afield.editor.ui.mixer.controls import ROW, Place
from afield.editor.ui.mixer.thumbnails import Thumbnails
from afield.editor.ui.state import Panel, UiState
from afield.protocol.events import LearnEvent

_NARROWEST = 100.0  # a strip
_MASTER, _ADDER = 96.0, 34.0
_GAP = 6.0
_FOOT = 38.0
_TEMPOS = (20.0, 999.0)  # as sheet.toml allows
_PICTURES = (28.0, 81.0)  # the least and the greatest height of a thumbnail


class MixerPanel(Panel):
    name = "Mixer"
    padded = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.thumbnails = Thumbnails(self.session)

    def close(self) -> None:
        self.thumbnails.close()

    def tick(self, visible: bool) -> bool:
        self.ui.mapping &= visible
        return self.thumbnails.tick(visible)

    def tools(self) -> None:
        ui, beats = self.ui, min(self.show.set.bar, 8)
        widgets.to_right(14 * beats + 250)
        (x, y), draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        for n in range(beats):
            lit = int(self.show.set.beat) % self.show.set.bar % beats == n
            draw.add_circle_filled((x + 14 * n + 4, y + 12), 4, theme.AMBER if lit else theme.LINE)
        x += 14 * beats + 4
        with theme.font(size=theme.SMALL_SIZE):
            self._tempo(Place(x, y, x + 90, y + ROW))
            place = Place(x + 94, y, x + 144, y + ROW)
            if controls.button(ui, "_tempo.tap", "Tap", place, hint("Tap the tempo", "tap")):
                ui.run("tap")
            place = Place(x + 160, y, x + 238, y + ROW)
            if controls.area("Learn", place, "Bind controls to MIDI, OSC or keys"):
                ui.mapping = not ui.mapping
                self.session.post(LearnEvent())
            controls.face(f"{fa.ICON_FA_LINK}  Learn", place, theme.VIOLET if ui.mapping else None)

    def _tempo(self, place: Place) -> None:
        ui, address = self.ui, "_tempo.bpm"
        if address not in self.show.parameters:
            return
        bpm = control(self.show, address)
        if controls.pressed(ui, address, place, "Type the tempo"):
            imgui.open_popup("tempo")
        controls.face(f"{bpm:.1f} BPM", place, colour=theme.TEXT)
        controls.finish(ui, address, place)
        if imgui.begin_popup("tempo"):
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            if (typed := widgets.number("Beats a minute", bpm, width=70)) is not None:
                layers.play(self.session, address, min(max(typed, _TEMPOS[0]), _TEMPOS[1]))
                imgui.close_current_popup()
            imgui.end_popup()

    def draw(self) -> None:
        (x, y), (width, height) = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        whole = Place(x + _GAP, y + 2, round(x + width - _GAP), round(y + height - 1))
        rest = whole._replace(right=whole.right - _MASTER - _GAP)
        with theme.font(size=theme.SMALL_SIZE):
            self._strips(rest._replace(bottom=rest.bottom - _FOOT))
            self._foot(rest._replace(top=rest.bottom - _FOOT + _GAP))
            self._master(whole._replace(left=whole.right - _MASTER))

    def _strips(self, place: Place) -> None:
        stack, loose = self.show.layers, self.show.boxes_on(None)
        count = len(stack) + bool(loose)
        imgui.set_cursor_screen_pos((place.left, place.top))
        size = max(place.width, 1), max(place.height, 1)
        imgui.begin_child("strips", size, 0, imgui.WindowFlags_.horizontal_scrollbar)
        (x, y), room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        tallest = min(max((room.y - strip.LEAST_HEIGHT) // 1, _PICTURES[0]), _PICTURES[1])
        widest = round(tallest * 16 / 9) + 2 * strip.INSET
        each = max(min((room.x - _ADDER) // max(count, 1) - _GAP, widest), _NARROWEST)
        across = each - 2 * strip.INSET
        picture = min(round(across * 9 / 16), tallest)
        bottom = y + max(room.y // 1, strip.LEAST_HEIGHT + picture)
        self.thumbnails.prepare(across, picture)
        if loose:
            loose_boxes.draw(self.ui, Place(x, y, x + each, bottom))
            x += each + _GAP
        for layer in list(stack):
            if x + each > place.left and x < place.right and layer in self.show.layers:
                strip.draw(self.ui, layer, Place(x, y, x + each, bottom), self.thumbnails, picture)
            x += each + _GAP
        spare = room.x - count * (each + _GAP)
        self._adder(Place(x, y, x + (max(min(spare, each), _ADDER) if stack else spare), bottom))
        imgui.end_child()

    def _adder(self, place: Place) -> None:
        if controls.area("New layer", place, "New layer"):
            imgui.open_popup("new layer")
        hovered = imgui.is_item_hovered()
        colour = theme.TEXT if hovered else theme.DIM
        imgui.get_window_draw_list().add_rect(
            *place.corners, theme.FAINT if hovered else theme.LINE, 6
        )
        lines = [fa.ICON_FA_PLUS, *(["New layer"] if place.width > 80 else [])]
        if not self.show.layers:
            lines.append("Or drop a film, an image or a shader here, or pick one in the Browser")
        top = (place.top + place.bottom - ROW * len(lines)) / 2
        for n, words in enumerate(lines):
            controls.centred(words, place.row(top + n * ROW), colour if n < 2 else theme.FAINT)
        if imgui.begin_popup("new layer"):
            with theme.font(), self.ui.refusals():
                self._new_layer()
            imgui.end_popup()

    def _new_layer(self) -> None:
        ui = self.ui
        for words, command in (
            ("Of new Python", "new_box"),
            ("Of a new shader", "new_shader"),
            ("Of a new kernel", "new_kernel"),
            ("Of a title", "new_title"),
            ("Of a film, an image or another file…", "add_file"),
        ):
            if widgets.menu_item(words):
                ui.run(command)
        if widgets.menu_item("Of something in the Browser"):
            ui.bring("Browser")
        if self.show.boxes_on(None):
            imgui.separator()
        loose_boxes.offer(ui, "Of the box {}")

    def _foot(self, place: Place) -> None:
        """The crossfader, between the letters of its sides, which cut to them."""
        ui, address = self.ui, "_crossfader.position"
        imgui.get_window_draw_list().add_rect_filled(*place.corners, theme.WELL, 6)
        if address not in self.show.parameters:
            return
        row, middle = place.row(place.top + 4), round((place.left + place.right) / 2)
        reach = min(place.width // 2 - 42, 190)
        for end, (side, colour) in enumerate(strip.SIDES.items()):
            x = middle + (reach + 6 if end else -reach - 36)
            cut = row._replace(left=x, right=x + 30)
            if controls.area(f"Cut to {side}", cut, f"Cut to {side.upper()}") and not ui.mapping:
                layers.play(self.session, address, float(end))
            at_end = control(self.show, address) == end
            controls.face(side.upper(), cut, colour if at_end else None, colour)
        words = "Crossfader: from the layers on A to those on B"
        travel = row._replace(left=middle - reach, right=middle + reach)
        controls.crossfader(ui, address, travel, words)
        if middle - reach - row.left > 130:
            controls.centred("Crossfader", row._replace(right=row.left + 90), theme.FAINT)

    def _master(self, place: Place) -> None:
        ui, address = self.ui, "_master.level"
        imgui.get_window_draw_list().add_rect_filled(*place.corners, theme.WELL, 6)
        if address not in self.show.parameters:
            return
        inner = place._replace(left=place.left + strip.INSET, right=place.right - strip.INSET)
        with theme.font("bold", 15):
            controls.centred("Master", inner.row(place.top, strip.HEAD), theme.TEXT)
        strip.percent(ui, address, inner.row(place.top + strip.HEAD - 4))
        black = inner.row(place.bottom - strip.INSET - 36, 36)
        freeze = inner.row(black.top - ROW - 4)
        top = place.top + strip.HEAD + ROW
        fader = Place(inner.left + 20, top, inner.right - 20, max(freeze.top - 8, top + 20))
        level = 0.0 if control(self.show, "_master.blackout") else control(self.show, address)
        controls.fader(ui, address, fader, "Fades the whole picture to black", min(level, 1.0))
        words = "Hold the picture, while the boxes go on"
        controls.switch(ui, "_master.freeze", "Freeze", freeze, theme.BLUE, words)
        controls.switch(ui, "_master.blackout", "Blackout", black, theme.RED, "Cut to black")
