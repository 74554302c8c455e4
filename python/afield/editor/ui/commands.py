"""What each command of the menus and of keys.py does."""

from collections.abc import Callable
from functools import partial

from afield.editor import boxes, layers, running
from afield.editor.ui import dialogs, file_dialogs, leaving
from afield.editor.ui.code import CodePanel
from afield.editor.ui.sheet import SheetPanel
from afield.editor.ui.state import Dialog, UiState
from afield.editor.ui.views import VIEWS
from afield.errors import Error
from afield.protocol.events import StopEvent, TransportEvent


def commands(ui: UiState, code: CodePanel, sheet: SheetPanel) -> dict[str, Callable[[], object]]:
    workspace, session = ui.workspace, ui.session

    def selected() -> str:
        if not session.selected:
            raise Error("there is no box yet: Ctrl+N makes one")
        return session.selected

    def ask(make: Callable[[UiState], Dialog]) -> Callable[[], None]:
        return lambda: setattr(ui, "dialog", make(ui))

    def make(suffix: str) -> None:
        sheet.reveal(name := boxes.make(session, suffix))
        # A new layer may start at zero, and would be typed blind.
        ui.layer = session.show.setting(["boxes", name, "layer"]) or ui.layer
        ui.bring("Code", focus=True)

    def rename() -> None:
        name = selected()
        ui.dialog = dialogs.Naming(
            f"Rename {name}", "Rename", name, lambda to: layers.rename_box(session, name, to)
        )

    def undo() -> None:
        steps = session.undo.done
        session.note(f"Undid: {steps[-1].label}" if steps else "There is nothing to undo")
        session.undo.undo()

    def redo() -> None:
        steps = session.undo.undone
        session.note(f"Redid: {steps[-1].label}" if steps else "There is nothing to redo")
        session.undo.redo()

    def step_box(step: int) -> None:
        workspace.step_box(step)
        sheet.reveal(session.selected)

    def step_seed(step: int) -> None:
        session.set_seed(session.show.seed + step if "seed" in session.show.settings else 1)

    def record() -> None:
        if session.show.record:
            workspace.stop_recording()
        else:
            ui.dialog = file_dialogs.RecordDialog(ui)

    return {
        "run": code.run,
        "probe": code.probe_selection,
        "settings": session.open_settings,
        "stop": lambda: session.post(StopEvent(selected())),
        "reset": lambda: running.reset(session, selected()),
        "rewind_state": lambda: running.rewind(session, selected()),
        "save": session.save,
        "new_box": lambda: make(".py"),
        "new_kernel": lambda: make(".cl"),
        "new_shader": lambda: make(".frag"),
        "new_title": lambda: sheet.reveal(boxes.add_title(session)),
        "add_file": ask(file_dialogs.AddFileDialog),
        "rename": rename,
        "duplicate": lambda: sheet.reveal(boxes.duplicate(session, selected())),
        "delete": lambda: boxes.delete(session, selected()),
        "undo": undo,
        "redo": redo,
        "next_box": lambda: step_box(1),
        "previous_box": lambda: step_box(-1),
        "next_text": workspace.next_text,
        "next_error": workspace.next_error,
        "history": lambda: code.toggle_history(selected()),
        "check": workspace.start_check,
        "check_fully": lambda: workspace.start_check(full=True),
        "play": lambda: workspace.transport(TransportEvent(playing=not session.show.clock.playing)),
        "rewind": lambda: workspace.transport(TransportEvent(x=0.0)),
        "next_seed": lambda: step_seed(1),
        "previous_seed": lambda: step_seed(-1),
        "snap": workspace.snap,
        "tap": workspace.tap,
        "take": lambda: running.take(session),
        "perform": workspace.toggle_perform,
        "fullscreen": workspace.toggle_fullscreen,
        "record": record,
        "revive": session.revive,
        "prompt": lambda: ui.bring("Console", focus=True),
        "larger": lambda: code.resize(1),
        "smaller": lambda: code.resize(-1),
        "fit": sheet.fit,
        **{f"view {name}": partial(setattr, ui, "view", name) for name in VIEWS},
        "new_sheet": ask(file_dialogs.NewSheet),
        "open": ask(file_dialogs.OpenDialog),
        "export": ask(file_dialogs.ExportDialog),
        "keys": ask(lambda _: dialogs.Keys()),
        "quit": lambda: leaving.close_editor(ui, workspace.owns_show),
        "leave": lambda: leaving.close_editor(ui, False),
    }
