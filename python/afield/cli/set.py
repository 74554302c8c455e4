"""`afield set`: touches parameters of a playing sheet."""

from typing import Annotated

import typer

from afield.cli.options import SheetArgument, assignment
from afield.protocol.events import TouchEvent
from afield.supervisor.client import ask


def set(
    sheet: SheetArgument,
    values: Annotated[
        list[str],
        typer.Argument(metavar="BOX.NAME=V ...", help="As for --set.", show_default=False),
    ],
) -> None:
    """Set parameters of a playing sheet, as their sliders would.

    The first wrong name or value, such as a picture that is not there, ends it with exit status 1.
    Nothing is written to sheet.toml until you save in the editor. On pause, the boxes take one step
    to show the value, with the same `_frame` and a `_step` of 0.
    """
    for address, given in [assignment(text, "BOX.NAME=V") for text in values]:
        if error := ask(sheet, TouchEvent(address, exact=True, **given)).error:
            raise error.error()
