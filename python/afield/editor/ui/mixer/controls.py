"""The mixer's faders and buttons. Each stands for a parameter, and can be learnt.

They are placed by their corners on the screen, and not by ImGui's cursor.
"""

from typing import NamedTuple

from imgui_bundle import imgui

from afield.editor import layers, parameters
from afield.editor.on_air import control
from afield.editor.ui import parameter, theme, widgets
from afield.editor.ui.state import UiState
from afield.protocol.events import LearnEvent
from afield.protocol.reports import ParameterState
from afield.sheet.mixing import fraction

ROW = 24.0  # the height of a button
_CAP = 14.0  # a fader's, along its travel

#: While a fader is held, by its address: its state before, and how far off its middle it is held.
_grips: dict[str, tuple[ParameterState, float]] = {}


class Place(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def corners(self) -> tuple[widgets.Point, widgets.Point]:
        return (self.left, self.top), (self.right, self.bottom)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def row(self, top: float, height: float = ROW) -> "Place":
        return Place(self.left, top, self.right, top + height)


def area(name: str, place: Place, hint: str = "") -> bool:
    """Take a place for the pointer. True as the button goes down, since a beat does not wait."""
    imgui.set_cursor_screen_pos((place.left, place.top))
    imgui.invisible_button(name, (max(place.width, 1), max(place.height, 1)))
    if not imgui.is_item_active():
        widgets.tip(hint)
    return imgui.is_item_activated()


def centred(words: str, place: Place, colour: int) -> None:
    words = widgets.shortened(words, place.width - 4)
    x = (place.left + place.right - widgets.width_of(words)) / 2
    y = (place.top + place.bottom - imgui.get_font_size()) / 2
    imgui.get_window_draw_list().add_text((round(x), round(y)), colour, words)


def face(words: str, place: Place, lit: int | None = None, colour: int = theme.DIM) -> None:
    """A button's looks, after its `area`."""
    hovered = imgui.is_item_hovered()
    ground = lit or (theme.LINE if hovered else theme.RAISED)
    imgui.get_window_draw_list().add_rect_filled(*place.corners, ground, 4)
    centred(words, place, theme.BACK if lit else theme.TEXT if hovered else colour)


def pressed(ui: UiState, address: str, place: Place, hint: str) -> bool:
    """`area`, for a control. While the mixer is being mapped, a press chooses it to be learnt."""
    if ui.mapping:
        hint = f"Click, then move a knob or press a key for {parameters.title(address)}"
    elif binding := parameters.entry(ui.show, "bind", address):
        hint += f"\nIt follows {binding['from']}"
    down = area(address, place, hint)
    if down and ui.mapping:
        ui.session.post(LearnEvent(None if ui.show.set.learning == address else address))
    if imgui.is_item_clicked(1):
        imgui.open_popup(address)
    return down and not ui.mapping


def finish(ui: UiState, address: str, place: Place, menu: bool = True) -> None:
    """Draw what the control is bound to over it, and its menu if that is open."""
    draw, binding = imgui.get_window_draw_list(), parameters.binding_of(ui.show, address)
    learning = ui.show.set.learning == address
    if learning or ui.mapping:
        colour = theme.AMBER if learning else theme.GREEN if binding else theme.VIOLET
        draw.add_rect_filled(*place.corners, theme.faded(theme.BACK, 1 if binding else 0.3), 4)
        draw.add_rect(*place.corners, colour, 4, thickness=1 + learning)
        if binding:
            kind, _, source = binding["from"].partition(":")
            with theme.font(size=12):
                forms = (f"{kind} {source}", source, source.partition("/")[2] or source)
                fitting = (it for it in forms if widgets.width_of(it) <= place.width - 4)
                centred(next(fitting, forms[-1]), place, colour)
    elif binding:
        draw.add_circle_filled((place.right - 4, place.top + 4), 3.5, theme.BACK)
        draw.add_circle_filled((place.right - 4, place.top + 4), 2.5, theme.GREEN)
    if menu and imgui.begin_popup(address):
        with theme.font(), ui.refusals():
            parameter.control_menu(ui, address)
        imgui.end_popup()


def switch(ui: UiState, address: str, words: str, place: Place, colour: int, hint: str) -> None:
    if address in ui.show.parameters:
        if pressed(ui, address, place, hint):
            layers.play(ui.session, address, not control(ui.show, address))
        face(words, place, colour if control(ui.show, address) else None)
        finish(ui, address, place)


def button(
    ui: UiState, address: str, words: str, place: Place, hint: str, lit: int | None = None
) -> bool:
    """For a trigger. True when it is pressed."""
    if address not in ui.show.parameters:
        return False
    down = pressed(ui, address, place, hint)
    face(words, place, theme.TEXT if imgui.is_item_active() and not ui.mapping else lit, theme.TEXT)
    finish(ui, address, place)
    return down


def choice(
    ui: UiState, address: str, place: Place, hint: str, names: dict[str, str] | None = None
) -> str | None:
    """A drop-down list, which shows `names` in place of the choices. Gives one just picked."""
    if address not in ui.show.parameters:
        return None
    names, now, picked = names or {}, control(ui.show, address), None
    if pressed(ui, address, place, hint):
        imgui.open_popup(f"choices of {address}")
    face("", place)
    centred(names.get(now, now.title()), place._replace(right=place.right - 12), theme.TEXT)
    x, y = place.right - 11, (place.top + place.bottom) / 2
    arrow = (x - 3.5, y - 2), (x + 3.5, y - 2), (x, y + 2.5)
    imgui.get_window_draw_list().add_triangle_filled(*arrow, theme.DIM)
    finish(ui, address, place)
    if imgui.begin_popup(f"choices of {address}"):
        with theme.font():
            for option in ui.show.parameters[address].choices:
                if widgets.menu_item(names.get(option, option.title()), on=option == now):
                    picked = option
        imgui.end_popup()
    return picked


def fader(ui: UiState, address: str, place: Place, hint: str, level: float = 0.0) -> None:
    """An upright one, whose track is lit as far as `level`."""
    if address not in ui.show.parameters:
        return
    low, high = place.bottom - _CAP / 2, place.top + _CAP / 2
    value = _slide(ui, address, place, hint, 1, low, high)
    draw, x = imgui.get_window_draw_list(), round((place.left + place.right) / 2)
    for step in range(5):
        y = round(low + (high - low) * step / 4)
        draw.add_rect_filled((place.left + 4, y), (place.right - 4, y + 1), theme.LINE)
    draw.add_rect_filled((x - 3, high), (x + 3, low), theme.LINE, 3)
    if level > 0:
        draw.add_rect_filled((x - 3, low + (high - low) * level), (x + 3, low), theme.GREEN, 3)
    y = round(low + (high - low) * value)
    draw.add_rect_filled((place.left, y - _CAP / 2), (place.right, y + _CAP / 2), _cap_colour(), 3)
    draw.add_rect_filled((place.left + 4, y - 1), (place.right - 4, y + 1), theme.BACK)
    finish(ui, address, place)


def crossfader(ui: UiState, address: str, place: Place, hint: str) -> None:
    if address not in ui.show.parameters:
        return
    low, high = place.left + _CAP / 2, place.right - _CAP / 2
    value = _slide(ui, address, place, hint, 0, low, high)
    draw, y = imgui.get_window_draw_list(), round((place.top + place.bottom) / 2)
    for step in range(5):
        x = round(low + (high - low) * step / 4)
        draw.add_rect_filled((x, place.top + 3), (x + 1, place.bottom - 3), theme.LINE)
    a, b = theme.faded(theme.CYAN, 1 - 0.8 * value), theme.faded(theme.PINK, 0.2 + 0.8 * value)
    draw.add_rect_filled_multi_color((low, y - 3), (high, y + 3), a, b, b, a)
    x = round(low + (high - low) * value)
    draw.add_rect_filled((x - _CAP / 2, place.top), (x + _CAP / 2, place.bottom), _cap_colour(), 3)
    draw.add_rect_filled((x - 1, place.top + 4), (x + 1, place.bottom - 4), theme.BACK)
    finish(ui, address, place)


def _cap_colour() -> int:
    return theme.WHITE if imgui.is_item_hovered() or imgui.is_item_active() else theme.CAP


def _slide(
    ui: UiState, address: str, place: Place, hint: str, axis: int, low: float, high: float
) -> float:
    """Where a fader stands. Its cap is taken hold of where it is, and a press elsewhere is a jump.
    The whole drag is one step of undo."""
    state = ui.show.parameters[address]
    value, pointer = fraction(state.value), imgui.get_mouse_pos()[axis]
    if pressed(ui, address, place, hint):
        off = pointer - (low + (high - low) * value)
        _grips[address] = state, off if abs(off) <= _CAP / 2 else 0.0
    if address in _grips:
        before, off = _grips[address]
        if imgui.is_item_active():
            value = round(fraction((pointer - off - low) / (high - low or 1)), 3)
            if value != state.value:
                parameters.set_live(ui.session, address, value)
        else:
            del _grips[address]
            # It may have gone out of view in the hand, and the pointer be anywhere by now.
            if imgui.is_item_deactivated() and imgui.is_mouse_pos_valid():
                value = round(fraction((pointer - off - low) / (high - low or 1)), 3)
            if value != before.value:
                layers.play(ui.session, address, value, before)
    return value
