"""`afield step`: advances a paused sheet."""

from typing import Annotated

import typer

from afield.cli.options import SheetArgument
from afield.protocol.events import StepEvent
from afield.supervisor.client import ask


def step(
    sheet: SheetArgument,
    count: Annotated[int, typer.Argument(metavar="[N]", min=1, help="How many frames.")] = 1,
) -> None:
    """Advance a paused sheet by one frame or more, at its fps.

    It stays paused. To pause, press F5 in the editor, or run `afield send SHEET -c "_now.playing =
    False"`.
    """
    for _ in range(count):
        if error := ask(sheet, StepEvent()).error:
            raise error.error()
