"""`afield history`: lists, prints and restores a box's earlier versions."""

import time
from typing import Annotated

import typer

from afield.cli.options import SheetArgument
from afield.errors import Error
from afield.sheet import Sheet, box_of, read_text, write_text
from afield.sheet.names import companions
from afield.supervisor.history_store import HistoryStore


def history(
    sheet: SheetArgument,
    box: Annotated[str, typer.Argument(metavar="BOX", help="A box, even one that was deleted.")],
    show: Annotated[
        int | None, typer.Option("--show", metavar="N", min=1, help="Print version N.")
    ] = None,
    restore: Annotated[
        int | None,
        typer.Option("--restore", metavar="N", min=1, help="Save version N as the box's text."),
    ] = None,
) -> None:
    """List the versions of a box that were played, newest first, or bring one back.

    The newest is 1. Restoring keeps the text that it replaces as a version. The sheet need not be
    playing.
    """
    if show and restore:
        raise typer.BadParameter("give only one of --show and --restore")
    found = Sheet.at(sheet)
    kept = HistoryStore(found)
    versions = kept.versions(box)
    if not versions:
        raise Error(f'no box "{box}" has been played in this sheet', str(sheet))
    number = show or restore
    if number is None:
        for index, version in enumerate(versions, 1):
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(version.time))
            sizes = (f"{p} ({len(text.splitlines())} lines)" for p, text in version.files.items())
            print(f"{index:3}  {when}  {', '.join(sizes)}")
        return
    if number > len(versions):
        raise typer.BadParameter(f"{box} has versions 1 to {len(versions)}")
    files = versions[number - 1].files
    if show:
        for path, text in files.items():
            print(f"==> {path} <==\n{text}" if len(files) > 1 else text, end="")
        return
    paths = [p for p in companions(found.only or f"{box}.py") if box_of(p, found.only) == box]
    paths += files.keys() - paths
    now = {path: read_text(found.root / path) for path in paths}
    if present := {path: text for path, text in now.items() if text is not None}:
        try:
            kept.add(box, present, saved=True, now=time.time())
        except OSError as error:
            raise Error(f"the present text cannot be kept, so it stays: {error}") from None
    write_text(found.root, {path: files.get(path) for path in paths}, now)
    print(f"Restored {', '.join(files)}. The text that it replaced is in the history.")
