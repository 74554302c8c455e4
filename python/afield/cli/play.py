"""`afield play`: shows a sheet, with this process as its supervisor."""

from typing import Annotated

import typer

from afield.cli import options
from afield.cli.terminal import Terminal
from afield.errors import Error
from afield.platform import devices
from afield.protocol.opening import CanvasPlace
from afield.protocol.requests import CanvasMode
from afield.sheet import Sheet


def play(
    sheet: options.SheetArgument,
    window: Annotated[bool, typer.Option("--window", help="Play in a window.")] = False,
    monitor: Annotated[
        int | None,
        typer.Option("--monitor", metavar="N", min=0, help="Fill this monitor; 0 is the main one."),
    ] = None,
    headless: Annotated[bool, typer.Option("--headless", help="Play with no window.")] = False,
    size: options.Size = None,
    record: options.Record = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    device: options.Device = None,
) -> None:
    """Show a sheet, fullscreen unless told otherwise, and follow its files as they are saved.

    Ctrl-C, or closing the canvas, ends it. One sheet plays in one process at a time. `--size` is
    the canvas's, or the room that a sheet with a `size` fits into. More than the device can draw is
    refused.

    Prints go to standard output, and warnings and errors to standard error, each under its box. A
    line that repeats within 3 s is counted, not shown again. The frame rate is on the last line, or
    comes every 10 s when the output is not a terminal.
    """
    from afield.supervisor.main import supervise

    if window + headless + (monitor is not None) > 1:
        raise typer.BadParameter("give only one of --window, --monitor and --headless")
    chosen = options.run_options(set_, seed, timeout, device)
    mode: CanvasMode = "headless" if headless else "window" if window else "fullscreen"
    canvas = CanvasPlace(mode, None if size is None else options.parse_size(size), monitor)
    found = Sheet.at(sheet)
    if not headless and not devices.has_display():
        raise Error("there is no display: set DISPLAY, add --headless, or use afield render")
    terminal = Terminal(found.name)
    try:
        supervise(found, chosen, canvas, record=record, on_report=terminal)
    finally:
        terminal.close()
