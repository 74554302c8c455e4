"""The grid of presets and cues. A pad that is pressed waits for its beat, and then fires."""

from typing import Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import layers, parameters
from afield.editor.ui import parameter, theme, widgets
from afield.editor.ui.dialogs import Naming
from afield.editor.ui.mixer import controls
from afield.editor.ui.mixer.controls import ROW, Place
from afield.editor.ui.state import Panel
from afield.sheet.controls import is_cue

_NARROWEST, _HEIGHT, _GAP = 96.0, 54.0, 6.0
_WHEN = {"off": "Fire at once", "beat": "On the beat", "bar": "On the bar"}
_AS_ALL = "As the others"
_LABEL = 96.0


class PresetsPanel(Panel):
    name = "Presets"

    def tools(self) -> None:
        imgui.set_cursor_pos_x(theme.PAD + 1)
        widgets.label("Presets and cues", colour=theme.TEXT)
        widgets.to_right(122)
        (x, y), address = imgui.get_cursor_screen_pos(), "_tempo.quantize"
        imgui.dummy((0, 0))
        with theme.font(size=theme.SMALL_SIZE):
            place, hint = Place(x, y, x + 112, y + ROW), "When a pad that is pressed fires"
            if picked := controls.choice(self.ui, address, place, hint, _WHEN):
                layers.choose(self.session, address, picked)

    def draw(self) -> None:
        imgui.set_cursor_pos_y(2)
        (x, y), room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        columns = max(int((room + _GAP) // (_NARROWEST + _GAP)), 1)
        width, presets = (room + _GAP) // columns, dict(self.show.settings.get("presets", {}))

        def place(number: int) -> Place:
            left, top = x + number % columns * width, y + number // columns * (_HEIGHT + _GAP)
            return Place(left, top, left + width - _GAP, top + _HEIGHT)

        with theme.font(size=theme.SMALL_SIZE):
            for number, (name, table) in enumerate(presets.items()):
                if imgui.is_rect_visible(*place(number).corners):
                    self._pad(name, table, place(number))
            self._store(place(len(presets)))
            if not presets:
                imgui.dummy((0, 4))
                words = "A preset keeps the faders and every box's parameters as they are now."
                widgets.text(f"{words} Right-click one to make it a cue.", theme.FAINT, wrap=True)

    def _pad(self, name: str, table: dict[str, Any], place: Place) -> None:
        ui, address, state = self.ui, f"_presets.{name}.recall", self.show.set
        if address not in self.show.parameters:
            return
        if controls.pressed(ui, address, place, f"Fire {name}. Right-click to change it"):
            parameters.set_live(self.session, address, True)
        armed, draw = name in state.armed, imgui.get_window_draw_list()
        colour = theme.AMBER if armed else theme.GREEN if name == state.recalled else None
        controls.face("", place)
        if colour:
            draw.add_rect_filled(*place.corners, theme.faded(colour, 0.2), 4)
            draw.add_rect(*place.corners, colour, 4)
        with theme.font("bold", 15):
            controls.centred(name, place.row(place.top + 5), colour or theme.TEXT)
        fade = f"{table['fade']:g} s" if table.get("fade") else "cut"
        notes = ["cue"] * is_cue(table) + [fade]
        words = "waiting…" if armed else " · ".join(notes)
        controls.centred(words, place.row(place.top + 26), colour or theme.DIM)
        controls.finish(ui, address, place, menu=False)
        if imgui.begin_popup(address):
            with theme.font(), ui.refusals():
                self._menu(name, table)
                imgui.separator()
                parameter.control_menu(ui, address)
            imgui.end_popup()

    def _store(self, place: Place) -> None:
        session = self.session
        if controls.area("Store a preset", place, "Store the present values as a preset"):
            name = layers.next_preset(self.show)
            self.ui.dialog = Naming(
                "Store a preset", "Store", name, lambda to: layers.add_preset(session, to)
            )
        hovered = imgui.is_item_hovered()
        edge = theme.FAINT if hovered else theme.LINE
        imgui.get_window_draw_list().add_rect(*place.corners, edge, 4)
        controls.centred(f"{fa.ICON_FA_PLUS}  Store", place, theme.TEXT if hovered else theme.DIM)

    def _menu(self, name: str, table: dict[str, Any]) -> None:
        session = self.session

        def change(key: str, value: Any) -> None:
            session.change(f"change {name}", [(["presets", name, key], value)])

        if (fade := widgets.number("Fade, s", table.get("fade", 0.0), _LABEL, 140)) is not None:
            change("fade", max(fade, 0.0) or None)
        widgets.label("Fires", _LABEL)
        now, options = _WHEN.get(table.get("quantize", ""), _AS_ALL), [_AS_ALL, *_WHEN.values()]
        if picked := widgets.choice("quantize", now, options, 140):
            change("quantize", next((key for key in _WHEN if _WHEN[key] == picked), None))
        if widgets.menu_item("Store the present values in it"):
            parameters.store_preset(session, name)
        imgui.separator()
        cued, time = "playhead" in table, table.get("playhead", round(self.show.playhead, 2))
        words = "Moves the playhead to" if cued else "Make it move the playhead to"
        if widgets.menu_item(f"{words} {time:g} s###playhead", on=cued):
            change("playhead", None if cued else time)
        for key in ("start", "stop"):
            if imgui.begin_menu(f"{key.title()}s boxes", bool(self.show.boxes)):
                own = set(table.get(key, ()))
                for box in dict.fromkeys([*self.show.boxes, *own]):
                    if widgets.menu_item(f"{box}##box", on=box in own):
                        layers.cue_boxes(session, name, key, own ^ {box})
                imgui.end_menu()
        imgui.separator()
        if widgets.menu_item("Rename…"):
            self.ui.dialog = Naming(
                f"Rename {name}", "Rename", name, lambda to: layers.rename_preset(session, name, to)
            )
        if widgets.menu_item("Delete"):
            session.change(f"delete {name}", [(["presets", name], None)])
