"""The line under the pictures: whether there is a cue, when edits land, Take and Rewind."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import layers
from afield.editor.on_air import control
from afield.editor.show_state import ShowState
from afield.editor.ui import theme, widgets
from afield.editor.ui.bars import hint
from afield.editor.ui.mixer import controls
from afield.editor.ui.mixer.controls import Place
from afield.editor.ui.state import UiState

_LAND = "_edits.land"
_LANDINGS = {
    "save": "Edits land at once",
    "beat": "Edits land on the beat",
    "bar": "Edits land on the bar",
    "take": "Edits wait for Take",
}


def holds_edits(show: ShowState) -> bool:
    return _LAND in show.parameters and control(show, _LAND) != "save"


def has_cue(show: ShowState) -> bool:
    """Unless the sheet says otherwise, an edit that waits is shown, and so are its errors."""
    given = show.setting(["edits", "cue"])
    return holds_edits(show) if given is None else bool(given)


def draw(ui: UiState, row: Place) -> None:
    session, show = ui.session, ui.show
    cue = row._replace(right=row.left + 48)
    with theme.font(size=theme.SMALL_SIZE):
        words = "Try each edit off air first, and show it beside the show"
        if controls.area("Cue", cue, words) and not ui.mapping:
            session.change("change the cue", [(["edits", "cue"], not has_cue(show))])
        controls.face("Cue", cue, theme.AMBER if has_cue(show) else None)
        land = row._replace(left=cue.right + 4, right=cue.right + 166)
        if picked := controls.choice(ui, _LAND, land, "When an edit goes on air", _LANDINGS):
            layers.choose(session, _LAND, picked)
        take = row._replace(left=max(row.right - 84, land.right + 90))
        take = take._replace(right=take.left + 84)
        rewind = row._replace(left=take.left - 86, right=take.left - 4)
        words = f"Put the kept state of {session.selected or 'a box'} back to before its last edit"
        if controls.area("Rewind", rewind, words) and not ui.mapping:
            ui.run("rewind_state")
        controls.face(f"{fa.ICON_FA_ROTATE_LEFT}  Rewind", rewind)
        lit, words = theme.AMBER if show.set.waiting else None, "Put the waiting edits on air"
        if controls.button(ui, "_edits.take", "Take", take, hint(words, "take"), lit):
            ui.run("take")
        if show.set.waiting and (room := rewind.left - land.right - 20) > 60:
            words = widgets.shortened(f"Waiting: {', '.join(show.set.waiting)}", room)
            imgui.get_window_draw_list().add_text(
                (land.right + 10, row.top + 5), theme.AMBER, words
            )
