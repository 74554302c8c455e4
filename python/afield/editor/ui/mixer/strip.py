"""One layer's strip: its name, thumbnail, fader, switches, blend and boxes."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import layers
from afield.editor.on_air import CONDITIONS, control
from afield.editor.ui import theme, widgets
from afield.editor.ui.dialogs import Naming
from afield.editor.ui.mixer import controls
from afield.editor.ui.mixer.controls import ROW, Place
from afield.editor.ui.mixer.thumbnails import Thumbnails
from afield.editor.ui.state import UiState

INSET = 6.0
HEAD = 28.0
SIDES = {"a": theme.CYAN, "b": theme.PINK}
_STEP = ROW + 4
#: What a strip needs besides its thumbnail.
LEAST_HEIGHT = HEAD + 22 + 4 * _STEP + _STEP + INSET


def draw(ui: UiState, layer: str, place: Place, thumbnails: Thumbnails, picture: float) -> None:
    """`picture` is the height of its thumbnail."""
    imgui.push_id(layer)
    imgui.get_window_draw_list().add_rect_filled(*place.corners, theme.WELL, 6)
    inner = Place(place.left + INSET, place.top, place.right - INSET, place.bottom - INSET)
    _head(ui, layer, inner.row(inner.top, HEAD))
    top = inner.top + HEAD
    _thumbnail(ui, layer, inner.row(top, picture), thumbnails)
    _condition(ui, layer, inner.row(top + picture, 22))
    if f"_layers.{layer}.side" in ui.show.parameters:
        _controls(ui, layer, inner._replace(top=top + picture + 22))
    if imgui.begin_popup("layer"):
        with theme.font(), ui.refusals():
            _menu(ui, layer)
        imgui.end_popup()
    imgui.pop_id()


def _head(ui: UiState, layer: str, place: Place) -> None:
    hint = f"{layer}: choose its boxes, or move, rename or delete it"
    if controls.area(f"menu of {layer}", place, hint) or imgui.is_item_clicked(1):
        imgui.open_popup("layer")
    draw, hovered = imgui.get_window_draw_list(), imgui.is_item_hovered()
    chosen = ui.show.setting(["boxes", ui.session.selected, "layer"]) == layer
    with theme.font("bold", 15):
        words = widgets.shortened(layer, place.width - 16)
        draw.add_text((place.left + 2, place.top + 6), theme.BLUE if chosen else theme.TEXT, words)
    dots = place._replace(left=place.right - 16, right=place.right + 4)
    controls.centred(fa.ICON_FA_ELLIPSIS_VERTICAL, dots, theme.TEXT if hovered else theme.FAINT)


def _thumbnail(ui: UiState, layer: str, place: Place, thumbnails: Thumbnails) -> None:
    hint = "Preview this layer beside the show. The audience sees no change"
    if controls.area(f"preview of {layer}", place, hint):
        ui.layer = None if ui.layer == layer else layer
        ui.bring("Canvas")
        for box in ui.show.boxes_on(layer)[:1]:
            ui.session.select(box)
    if imgui.is_item_clicked(1):
        imgui.open_popup("layer")
    thumbnails.draw(layer, place)
    live = ui.on_air.levels.get(layer, 0) > 0
    colour = theme.AMBER if ui.layer == layer else theme.GREEN if live else theme.LINE
    thickness = 1 if colour == theme.LINE else 2
    imgui.get_window_draw_list().add_rect(*place.corners, colour, 4, thickness=thickness)


def _condition(ui: UiState, layer: str, place: Place) -> None:
    """That of whichever of its boxes most needs attention. A press goes to that box's code."""
    found = {box: ui.on_air.of(box) for box in ui.show.boxes_on(layer)}
    box = min(found, key=lambda it: CONDITIONS.index(found[it]), default="")
    hint = "".join(f"{name}: {condition}\n" for name, condition in found.items())
    if controls.area(f"code of {layer}", place, hint + "Go to the code" if box else ""):
        if box:
            ui.session.select(box)
            ui.bring("Code", focus=True)
        else:
            imgui.open_popup("layer")
    words, colour = (found[box], theme.CONDITIONS[found[box]]) if box else ("no boxes", theme.FAINT)
    words += f" · {len(found)} boxes" * (len(found) > 1)
    draw = imgui.get_window_draw_list()
    draw.add_circle_filled((place.left + 5, place.top + 11), 3, colour)
    draw.add_text(
        (place.left + 13, place.top + 4), colour, widgets.shortened(words, place.width - 13)
    )


def _controls(ui: UiState, layer: str, place: Place) -> None:
    own, body = f"_layers.{layer}", place._replace(bottom=place.bottom - _STEP - 2)
    level, split = ui.on_air.levels.get(layer, 0.0), place.left + min(place.width * 0.4, 44)
    fader = body._replace(left=body.left + 2, right=split - 6)
    controls.fader(ui, f"{own}.opacity", fader, "Opacity", level)
    keys = body._replace(left=split)
    rows = [keys.row(body.bottom - ROW - n * _STEP) for n in (3, 2, 1, 0)]
    percent(ui, f"{own}.opacity", rows[0]._replace(top=body.top, bottom=body.top + ROW))
    controls.switch(ui, f"{own}.mute", "Mute", rows[1], theme.RED, "Take it out of the picture")
    controls.switch(ui, f"{own}.solo", "Solo", rows[2], theme.AMBER, "Leave out the other layers")
    _side(ui, f"{own}.side", rows[3])
    hint = "How it is blended over the layers to its left"
    if picked := controls.choice(ui, f"{own}.blend", place.row(place.bottom - ROW), hint):
        layers.choose(ui.session, f"{own}.blend", picked)


def percent(ui: UiState, address: str, place: Place) -> None:
    with theme.font("code", 16):
        controls.centred(f"{control(ui.show, address):.0%}", place, theme.TEXT)


def _side(ui: UiState, address: str, place: Place) -> None:
    middle, now = round((place.left + place.right) / 2), control(ui.show, address)
    if controls.pressed(ui, address, place, "Its side of the crossfader. Press again for neither"):
        side = "a" if imgui.get_mouse_pos().x < middle else "b"
        layers.choose(ui.session, address, "none" if side == now else side)
    halves = place._replace(right=middle - 1), place._replace(left=middle + 1)
    for (side, colour), half in zip(SIDES.items(), halves, strict=True):
        controls.face(side.upper(), half, colour if side == now else None)
    controls.finish(ui, address, place)


def _menu(ui: UiState, layer: str) -> None:
    session, show = ui.session, ui.show
    own, stack = show.boxes_on(layer), show.layers
    if imgui.begin_menu("Boxes", bool(show.boxes)):
        for name, box in show.boxes.items():
            if box.files and widgets.menu_item(f"{name}##box", on=name in own):
                layers.join(session, name, None if name in own else layer)
        imgui.end_menu()
    if (awake := f"_layers.{layer}.awake") in show.parameters:
        on = control(show, awake)
        if widgets.menu_item("Keep running while off air", on=on):
            layers.play(session, awake, not on)
    imgui.separator()
    at = stack.index(layer)
    if widgets.menu_item("Move left, behind", enabled=at > 0):
        layers.swap(session, stack[at - 1], layer)
    if widgets.menu_item("Move right, in front", enabled=at + 1 < len(stack)):
        layers.swap(session, layer, stack[at + 1])
    if widgets.menu_item("Rename…"):
        ui.dialog = Naming(
            f"Rename the layer {layer}",
            "Rename",
            layer,
            lambda to: layers.rename(session, layer, to),
        )
    if widgets.menu_item("Delete it, with its boxes" if own else "Delete it"):
        layers.delete(session, layer)
