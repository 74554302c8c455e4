"""The line of menus and transport above the cards, and the status line below them."""

import time
from collections.abc import Iterator

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import recent
from afield.editor.keys import keys_for
from afield.editor.tasks import Task
from afield.editor.ui import leaving, theme, widgets
from afield.editor.ui.state import UiState
from afield.editor.ui.views import VIEWS
from afield.protocol.events import TransportEvent
from afield.protocol.requests import CanvasMode
from afield.sheet import copy_demo, gallery

TOP = 42.0
BOTTOM = 30.0
_NOTICE_SECONDS = 12.0

_CANVAS_PLACES: dict[CanvasMode, str] = {
    "hidden": "Canvas in the editor only",
    "window": "Canvas in a window",
}
_STAGES = {
    "starting": ("Starting", theme.AMBER),
    "running": ("", theme.GREEN),
    "hung": ("The stage is not answering", theme.RED),
    "restarting": ("Restarting the stage", theme.AMBER),
    "ended": ("The show has ended", theme.RED),
}


def item(ui: UiState, words: str, command: str, on: bool = False, enabled: bool = True) -> None:
    if widgets.menu_item(f"{words}###{command}", keys_for(command), on, enabled):
        ui.run(command)


def hint(words: str, command: str) -> str:
    return f"{words} ({keys_for(command)})"


def top(ui: UiState) -> None:
    imgui.set_cursor_pos((theme.GAP + theme.PAD, 9))
    with theme.font("bold"):
        widgets.label("afield", colour=theme.BLUE)
    menus = {"File": _file, "Box": box_menu, "Show": _show, "View": _view}
    for name, fill in menus.items():
        if widgets.flat(name, colour=theme.TEXT):
            imgui.open_popup(name)
        imgui.set_next_window_pos((imgui.get_item_rect_min().x, TOP - 4))
        if imgui.begin_popup(name):
            with ui.refusals():
                fill(ui)
            imgui.end_popup()
        imgui.same_line(0, 0)
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 16)
    for name in VIEWS:
        command = f"view {name}"
        if widgets.switch(f"{name}###{command}", ui.view == name, hint("View", command)):
            ui.run(command)
        imgui.same_line(0, 2)
    width = imgui.get_window_width()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x() + 8, width / 2 - 110))
    _transport(ui)
    _outputs(ui, roomy=width > 1100)


def _file(ui: UiState) -> None:
    item(ui, "New sheet…", "new_sheet")
    item(ui, "Open…", "open")
    paths = [path for path in recent.recent() if path != ui.session.sheet.path]
    if imgui.begin_menu("Recent", bool(paths)):
        for n, path in enumerate(paths):
            if widgets.menu_item(f"{path.name}##{n}", str(path.parent)):
                leaving.open_sheet(ui, path)
        imgui.end_menu()
    if imgui.begin_menu("Gallery"):
        for name in gallery():
            if widgets.menu_item(name):
                leaving.open_sheet(ui, copy_demo(name))
        imgui.end_menu()
    imgui.separator()
    item(ui, "Save", "save")
    item(ui, "Snap the picture", "snap")
    item(ui, "Export…", "export")
    imgui.separator()
    item(ui, "Close, and leave the show playing", "leave")
    item(ui, "Quit", "quit")


def box_menu(ui: UiState) -> None:
    undo, some = ui.session.undo, bool(ui.session.selected)
    item(ui, "Run", "run", enabled=some)
    item(ui, "Stop", "stop", enabled=some)
    item(ui, "Reset its kept state", "reset", enabled=some)
    item(ui, "Rewind its kept state", "rewind_state", enabled=some)
    imgui.separator()
    item(ui, "New Python box", "new_box")
    item(ui, "New kernel box", "new_kernel")
    item(ui, "New shader box", "new_shader")
    item(ui, "New box from a file…", "add_file")
    imgui.separator()
    item(ui, "Rename…", "rename", enabled=some)
    item(ui, "Duplicate", "duplicate", enabled=some)
    item(ui, "Delete", "delete", enabled=some)
    item(ui, "History", "history", enabled=some)
    imgui.separator()
    for word, steps in (("Undo", undo.done), ("Redo", undo.undone)):
        item(ui, f"{word} {steps[-1].label if steps else ''}", word.lower(), enabled=bool(steps))


def _show(ui: UiState) -> None:
    show, workspace = ui.show, ui.workspace
    item(ui, "Pause" if show.clock.playing else "Play", "play")
    item(ui, "Playhead to the start", "rewind")
    item(ui, "Tap the tempo", "tap")
    item(ui, "Take the waiting edits", "take")
    item(ui, "Next seed", "next_seed")
    item(ui, "Previous seed", "previous_seed")
    imgui.separator()
    for mode, words in _CANVAS_PLACES.items():
        if widgets.menu_item(words, on=show.canvas == mode):
            workspace.place_canvas(mode)
    for n, monitor in enumerate(show.monitors):
        chosen = n == workspace.monitor
        keys, on = keys_for("fullscreen") * chosen, chosen and show.canvas == "fullscreen"
        if monitor.name and widgets.menu_item(f"Fullscreen on {monitor.name}##{n}", keys, on):
            workspace.place_canvas("fullscreen", n)
    item(ui, "Perform: code over the picture", "perform", workspace.performing)
    item(ui, "Stop recording" if show.record else "Record…", "record")
    imgui.separator()
    item(ui, "Check the kernels", "check")
    item(ui, "Check every work-group", "check_fully")
    item(ui, "Go to the next error", "next_error")


def _view(ui: UiState) -> None:
    item(ui, "Larger code", "larger")
    item(ui, "Smaller code", "smaller")
    item(ui, "Fit the sheet", "fit")
    item(ui, "Python prompt", "prompt")
    item(ui, "Probe the selection", "probe")
    item(ui, f"{ui.session.sheet.settings_file} as text", "settings")
    imgui.separator()
    item(ui, "Keys", "keys")


def _transport(ui: UiState) -> None:
    clock = ui.show.clock
    if widgets.flat(fa.ICON_FA_BACKWARD_STEP, hint("To the start", "rewind"), width=30):
        ui.run("rewind")
    imgui.same_line(0, 2)
    icon = fa.ICON_FA_PAUSE if clock.playing else fa.ICON_FA_PLAY
    if widgets.tinted(f"{icon}###play", hint("Play or pause", "play"), width=38):
        ui.run("play")
    imgui.same_line(0, 2)
    looping = clock.loop
    if widgets.flat(fa.ICON_FA_REPEAT, "Loop", theme.BLUE if looping else theme.FAINT, 30):
        ui.workspace.transport(TransportEvent(loop=not looping))
    imgui.same_line()
    with theme.font("code"):
        widgets.label(f"{ui.show.playhead:5.2f}", colour=theme.TEXT)
        imgui.same_line(0, 0)
        if widgets.flat(f"/ {ui.show.duration:g} s###duration", "Duration and speed", theme.FAINT):
            imgui.open_popup("timing")
    if imgui.begin_popup("timing"):
        seconds = widgets.number("Duration, s", ui.show.duration, 100)
        if seconds and seconds > 0:
            ui.session.change("set the duration", [(["duration"], seconds)])
        if (speed := widgets.number("Speed", clock.speed, 100)) is not None:
            ui.workspace.transport(TransportEvent(speed=speed))
        imgui.end_popup()


def _outputs(ui: UiState, roomy: bool) -> None:
    show, performing = ui.show, ui.workspace.performing
    buttons = (
        (fa.ICON_FA_CIRCLE, "Record", "record", bool(show.record), theme.RED),
        (fa.ICON_FA_CODE, "Perform", "perform", performing, theme.BLUE),
        (fa.ICON_FA_EXPAND, "Fullscreen", "fullscreen", show.canvas == "fullscreen", theme.BLUE),
        (fa.ICON_FA_FILM, "Export", "export", False, theme.BLUE),
    )
    faces = [f"{icon}  {words}" if roomy else icon for icon, words, *_ in buttons]
    widgets.to_right(sum(widgets.width_of(face) + 18 for face in faces) + theme.GAP)
    for face, (_, words, command, on, colour) in zip(faces, buttons, strict=True):
        if widgets.switch(face, on, hint(words, command) if keys_for(command) else words, colour):
            ui.run(command)
        imgui.same_line(0, 2)


def bottom(ui: UiState) -> None:
    show, notice = ui.show, ui.session.notice
    imgui.set_cursor_pos((theme.GAP + theme.PAD, imgui.get_window_height() - BOTTOM + 4))
    with theme.font(size=theme.SMALL_SIZE):
        words, colour = _STAGES[show.stage]
        if show.busy:
            words = (
                f"{words or 'The stage is held up'}: {widgets.shortened(show.busy, 200)} is busy"
            )
            colour = theme.RED if show.stage == "hung" else theme.AMBER
        if not words:
            words = f"{show.clock.fps:.0f} fps" if show.clock.playing else "Paused"
        if show.restarts:
            words += f" · {show.restarts} restart{'s' * (show.restarts > 1)}"
        at = imgui.get_cursor_screen_pos()
        imgui.get_window_draw_list().add_circle_filled((at.x + 4, at.y + 11), 3.5, colour)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 15)
        widgets.label(words, max(widgets.width_of(words) + 16, 64))
        if show.stage == "ended":
            if widgets.tinted("Start it again"):
                ui.run("revive")
            imgui.same_line()
        for words, colour in _doings(ui):
            widgets.label(words, min(widgets.width_of(words) + 20, 460), colour)
        if count := len(ui.workspace.faults()):
            face = f"{fa.ICON_FA_CIRCLE_EXCLAMATION}  {count} error{'s' * (count > 1)}###errors"
            if widgets.flat(face, hint("Go to the next", "next_error"), theme.RED):
                ui.run("next_error")
            imgui.same_line()
        for task in (ui.workspace.check, ui.workspace.export):
            if task and task.status is None:
                _progress(task)
        fresh = time.monotonic() < ui.session.noticed_at + _NOTICE_SECONDS
        if fresh:
            ui.redraw_in(ui.session.noticed_at + _NOTICE_SECONDS - time.monotonic())
        colour = theme.DIM if notice.level == "print" else theme.LEVELS[notice.level]
        seed = f"Seed {show.seed}" if "seed" in show.settings else "No seed"
        right = widgets.width_of(seed) + 100
        room = imgui.get_content_region_avail().x - right - 24
        widgets.label(
            widgets.shortened(notice.text.partition("\n")[0] * fresh, room), colour=colour
        )
        widgets.to_right(right)
        _seed(ui, seed)
        widgets.to_right(76)
        if widgets.flat("F1  Keys", colour=theme.DIM):
            ui.run("keys")


def _doings(ui: UiState) -> Iterator[tuple[str, int]]:
    """What the status line says for as long as it lasts."""
    show = ui.show
    for address, words in (("_master.blackout", "Blackout"), ("_master.freeze", "Frozen")):
        if address in show.parameters and show.parameters[address].value:
            yield words, theme.RED
    if building := show.building:
        yield f"Building {', '.join(building)}…", theme.VIOLET
    elif show.set.waiting:
        yield f"Waiting: {', '.join(show.set.waiting)}", theme.AMBER
    if show.set.learning:
        yield "Move a control on your controller, or press a key. Escape cancels", theme.AMBER
    elif ui.mapping:
        yield "Click the control to be learnt. Escape ends", theme.VIOLET


def _seed(ui: UiState, words: str) -> None:
    if widgets.flat(f"{words}###seed", hint("Type one, or go to the next", "next_seed"), theme.DIM):
        imgui.open_popup("seed")
    if imgui.begin_popup("seed"):
        if (seed := widgets.number("Seed", ui.show.seed, 50, 110, "%.0f")) is not None:
            ui.session.set_seed(int(seed))
        imgui.end_popup()
    imgui.same_line()


def _progress(task: Task) -> None:
    widgets.label(f"{task.title}ing…", colour=theme.TEXT)
    if task.progress is not None:
        imgui.progress_bar(task.progress, (140, 0))
        imgui.same_line()
    if widgets.flat(f"{fa.ICON_FA_XMARK}##{task.title}", "Cancel"):
        task.cancel()
    imgui.same_line()
