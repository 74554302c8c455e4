"""`afield snap`: saves the picture of a playing sheet."""

from pathlib import Path
from typing import Annotated

import typer

from afield._frame_number import FRAME_NUMBER
from afield.cli import options
from afield.cli.render import showing_reports
from afield.protocol.origin import MAX_SIDE
from afield.render.plan import VECTOR_SUFFIXES, Plan
from afield.sheet import Sheet


def snap(
    sheet: options.SheetArgument,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="OUT", help="a.png, a.exr, a.svg or a.pdf.")
    ],
    size: options.Size = None,
    cue: Annotated[bool, typer.Option("--cue", help="The cue's picture, not the show's.")] = False,
) -> None:
    """Save the picture of a playing sheet, with its seed and live values.

    It is saved over black. It waits for an edit that is on its way, and moves nothing. If an edit
    has failed, it saves what is still on show, with a warning. The cue's picture has the size that
    the cue draws.

    With `--size`, a stage of its own draws the picture again, so the audience sees nothing. That
    has the playing text, saved or not, with the seed and the live values. Kept state comes from a
    checkpoint, and takes one more step.
    """
    from afield.render import snap as snapping

    is_still = out.suffix.lower() in (".png", ".exr", *VECTOR_SUFFIXES)
    if not is_still or FRAME_NUMBER.search(out.name):
        raise typer.BadParameter("a snap is one .png or .exr, or an .svg or .pdf", param_hint="-o")
    plan = Plan(out, None if size is None else options.parse_size(size, MAX_SIDE))
    with showing_reports() as show:
        origin = snapping.snap(Sheet.at(sheet), plan, cue, show)
    print(f"Wrote {typer.format_filename(out)}, with seed {origin.seed}")
