"""Keeps the process in the sheet's folder, so that a box's `open("data.txt")` finds the sheet's.

A process stays in a folder that is renamed or removed, and not in the one that takes its name.
"""

import os
from contextlib import suppress

from afield.platform import folders, paths

#: The folder that `enter` last went to.
_entered: paths.Identity = None


def current() -> str:
    """The process's folder, or nowhere if that has been removed."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return folders.NOWHERE


def enter(folder: str) -> None:
    """If there is no such folder, go where a relative path neither finds nor makes a file."""
    global _entered
    try:
        os.chdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        os.chdir(folders.NOWHERE)
    _entered = paths.identity(".")


def follow(root: str) -> None:
    """Move to a new folder of this name, unless a box has chosen a folder for itself."""
    now = paths.identity(root)
    if now == _entered or paths.identity(".") != _entered:
        return
    # A folder that was only renamed still holds the sheet's files.
    if now is not None or current() == folders.NOWHERE:
        with suppress(OSError):
            enter(root)
