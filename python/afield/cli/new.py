"""`afield new`: makes a sheet."""

from pathlib import Path
from typing import Annotated

import typer

from afield.platform import child_process
from afield.sheet import create


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    from_: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Copy this gallery sheet.")
    ] = None,
) -> None:
    """Make a sheet: one kernel or shader that draws a picture, or a copy of a gallery sheet.

    Its sheet.toml has `names = "own"`, a `seed` and the cue.
    """
    create(folder, from_)
    names = ", ".join(sorted(path.name for path in folder.glob("[!.]*")))
    quoted = child_process.typed([str(folder)])
    print(f"Made {folder}, with {names}. Next, either:")
    print(f"  afield edit {quoted}    to open it in the editor")
    print(f"  afield play {quoted}    to show it while you use an editor of your own")
