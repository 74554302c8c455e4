"""Quitting, or opening another sheet, and the questions that come first."""

from collections.abc import Callable
from pathlib import Path

from afield.editor import parameters, unsaved
from afield.editor.ui import dialogs, theme, widgets
from afield.editor.ui.state import Dialog, UiState
from afield.sheet import Sheet

_MOST_NAMED = 8


def close_editor(ui: UiState, end_show: bool, warned: bool = False) -> None:
    def leave() -> None:
        ui.end_show = end_show

    export = ui.workspace.export
    if export and export.status is None and not warned:
        ui.dialog = _Interrupting(lambda: close_editor(ui, end_show, warned=True))
    elif unsaved.texts(ui.session) or (end_show and unsaved.values(ui.show)):
        ui.dialog = _Saving("Save before closing?", "Save and close", end_show, leave)
    else:
        leave()


def open_sheet(ui: UiState, path: Path) -> None:
    """Unsaved text waits for the next time, so only live values raise the question."""

    def leave() -> None:
        ui.next_sheet = path

    another = Sheet.at(path).path != ui.session.sheet.path
    if another and ui.workspace.owns_show and unsaved.values(ui.show):
        ui.dialog = _Saving(f"Save {ui.session.sheet.name} first?", "Save and open", True, leave)
    else:
        leave()


class _Saving(Dialog):
    def __init__(self, title: str, verb: str, end_show: bool, leave: Callable[[], None]) -> None:
        self.title = title
        self._verb = verb
        self._end_show = end_show
        self._leave = leave

    def draw(self, ui: UiState) -> None:
        session = ui.session
        if paths := unsaved.texts(session):
            fate = "is lost" if session.stranded else "waits for the next time"
            words = f"There is unsaved text in {_listed(paths)}. If you do not save it, it {fate}."
            widgets.text(words, theme.DIM, wrap=True)
        if self._end_show and (moved := [*map(parameters.title, unsaved.values(ui.show))]):
            words = f"These live values are lost if you do not save them: {_listed(moved)}."
            widgets.text(words, theme.DIM, wrap=True)

        def leave() -> None:
            dialogs.close(ui)
            self._leave()

        def saved() -> None:
            if not unsaved.texts(session):
                leave()

        dialogs.buttons(ui, self, self._verb, lambda: session.save(saved), ("Don't save", leave))


class _Interrupting(Dialog):
    title = "An export is running"

    def __init__(self, then: Callable[[], None]) -> None:
        self._then = then

    def draw(self, ui: UiState) -> None:
        widgets.text("Closing the editor cancels it.", theme.DIM, wrap=True)
        dialogs.buttons(ui, self, "Close anyway", self._then)


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
