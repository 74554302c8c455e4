"""The place at the back of the mixer for the boxes that are on no layer, and so have no fader."""

from imgui_bundle import imgui

from afield.editor import layers
from afield.editor.ui import theme, widgets
from afield.editor.ui.mixer import controls
from afield.editor.ui.mixer.controls import ROW, Place
from afield.editor.ui.mixer.strip import HEAD, INSET
from afield.editor.ui.state import UiState

_LINE = 20.0


def draw(ui: UiState, place: Place) -> None:
    names, draw = ui.show.boxes_on(None), imgui.get_window_draw_list()
    inner = Place(place.left + INSET, place.top, place.right - INSET, place.bottom - INSET)
    draw.add_rect(*place.corners, theme.LINE, 6)
    with theme.font("bold", 15):
        draw.add_text((inner.left + 2, inner.top + 6), theme.DIM, "No layer")
    room = max(int((inner.height - HEAD - ROW) // _LINE), 1)
    shown = names if len(names) <= room else names[: room - 1]
    y = inner.top + HEAD
    for name in shown:
        colour = theme.CONDITIONS[ui.on_air.of(name)]
        draw.add_circle_filled((inner.left + 5, y + 9), 3, colour)
        draw.add_text((inner.left + 13, y + 2), colour, widgets.shortened(name, inner.width - 13))
        y += _LINE
    if len(shown) < len(names):
        draw.add_text((inner.left + 13, y + 2), theme.DIM, f"{len(names) - len(shown)} more")
    button = inner.row(inner.bottom - ROW)
    hint = "These boxes are drawn behind every layer, and only the master fades them"
    if controls.area("Give a strip", button, hint):
        imgui.open_popup("loose boxes")
    controls.face("Give a strip…", button, colour=theme.TEXT)
    if imgui.begin_popup("loose boxes"):
        with theme.font(), ui.refusals():
            offer(ui, "To {}")
        imgui.end_popup()


def offer(ui: UiState, words: str) -> None:
    """A menu's item for each, which puts it on a layer of its own. Its name goes in `words`."""
    show = ui.show
    for name in show.boxes_on(None):
        # One that code has made can be changed only by code.
        if widgets.menu_item(words.format(name), enabled=bool(show.boxes[name].files)):
            layers.join(ui.session, name, show.free_layer(name))
