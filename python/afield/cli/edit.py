"""`afield edit`: opens the editor on a sheet."""

from typing import Annotated

import typer

from afield.cli import options
from afield.errors import Error
from afield.platform import devices
from afield.sheet import Sheet


def edit(
    sheet: options.SheetArgument,
    safe: Annotated[bool, typer.Option("--safe", help="Run nothing until asked.")] = False,
    size: options.Size = None,
    record: options.Record = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    device: options.Device = None,
) -> None:
    """Open a sheet in the editor, or join it if it is playing.

    The options apply only when it starts the sheet.
    """
    chosen = options.run_options(set_, seed, timeout, device)
    canvas_size, found = options.parse_size(size) if size else None, Sheet.at(sheet)
    if not devices.has_display():
        raise Error("the editor needs a display: without one, use afield render or play --headless")
    from afield.editor.ui.app import App
    from afield.editor.ui.window import EditorWindow
    from afield.editor.workspace import StartOptions, Workspace

    with EditorWindow() as window:
        App(
            window, Workspace(found, StartOptions(chosen, safe, canvas_size, record), window.wake)
        ).run()
