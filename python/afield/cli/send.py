"""`afield send`: runs a box or some code in a playing sheet."""

import sys
from pathlib import PurePath
from typing import Annotated

import typer

from afield.cli.options import SheetArgument
from afield.protocol.events import ExecEvent, ResetEvent, RewindEvent, StartEvent
from afield.sheet import box_of
from afield.supervisor.client import ask


def send(
    sheet: SheetArgument,
    box: Annotated[
        str | None, typer.Argument(metavar="[BOX]", help="The box to run, or its file.")
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop the box's kept state.")] = False,
    rewind: Annotated[
        bool,
        typer.Option("--rewind", help="Put the box's kept state back to before its last edit."),
    ] = False,
    code: Annotated[
        str | None,
        typer.Option("-c", "--code", metavar="CODE", help="Python to run; - reads standard input."),
    ] = None,
) -> None:
    """Run a box or some code in a playing sheet, and print what it printed.

    If it raises, the exit status is 1.
    """
    if (box is None) == (code is None):
        raise typer.BadParameter("give either a BOX or -c CODE")
    if reset and rewind:
        raise typer.BadParameter("give only one of --reset and --rewind")
    if (reset or rewind) and box is None:
        hint = "--reset" if reset else "--rewind"
        raise typer.BadParameter("it goes with a BOX", param_hint=hint)
    if code is not None:
        reply = ask(sheet, ExecEvent(sys.stdin.read() if code == "-" else code))
    elif box is not None:
        name = box_of(PurePath(box).name) or box
        reply = ask(sheet, (RewindEvent if rewind else ResetEvent if reset else StartEvent)(name))
    print(reply.output, end="", flush=True)
    if reply.error:
        raise reply.error.error()
