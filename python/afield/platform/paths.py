"""Paths as text, with forward slashes on every system.

Messages, recordings and the engine all name a sheet's files so, and a sheet then means the same
wherever it is opened. Use these in place of `startswith`, `removeprefix` and `os.path.join`.
"""

import os
import stat

AnyPath = str | os.PathLike[str]
#: A folder's device and number, or None if there is no folder.
Identity = tuple[int, int] | None


def with_slashes(path: AnyPath) -> str:
    return os.fspath(path).replace(os.sep, "/")


def joined(folder: AnyPath, *names: str) -> str:
    return with_slashes(os.path.join(folder, *names))


def is_inside(path: AnyPath, folder: AnyPath) -> bool:
    """By their text alone, in any mix of capitals if the system takes those for the same."""
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def within(path: AnyPath, folder: AnyPath) -> str:
    """The path from `folder`, if it is inside that, or else the whole of it."""
    start = len(os.path.join(folder, "")) if is_inside(path, folder) else 0
    return with_slashes(path)[start:]


def identity(folder: AnyPath) -> Identity:
    """Tells a folder from another that has taken its name."""
    try:
        found = os.stat(folder)
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISDIR(found.st_mode) else None
