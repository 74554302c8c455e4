"""`afield edit`: opens the editor on a sheet."""

from typing import Annotated

import typer

from afield.cli.options import (
    Device,
    Record,
    Seed,
    Set,
    SheetArgument,
    Size,
    Timeout,
    parse_size,
    run_options,
)
from afield.errors import Error
from afield.platform import devices
from afield.sheet import Sheet


def edit(
    sheet: SheetArgument,
    safe: Annotated[bool, typer.Option("--safe", help="Run nothing until asked.")] = False,
    size: Size = None,
    record: Record = None,
    set_: Set = None,
    seed: Seed = None,
    timeout: Timeout = None,
    device: Device = None,
) -> None:
    """Open a sheet in the editor, or join it if it is playing.

    The options apply only when it starts the sheet.
    """
    options = run_options(set_, seed, timeout, device)
    canvas_size, found = parse_size(size) if size else None, Sheet.at(sheet)
    if not devices.has_display():
        raise Error("the editor needs a display: without one, use afield render or play --headless")
    from afield.editor.ui.app import App
    from afield.editor.ui.window import EditorWindow
    from afield.editor.workspace import StartOptions, Workspace

    with EditorWindow() as window:
        App(
            window, Workspace(found, StartOptions(options, safe, canvas_size, record), window.wake)
        ).run()
