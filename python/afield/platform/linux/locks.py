"""Locks on files, which end with their process however that ends."""

import contextlib
import fcntl
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@contextlib.contextmanager
def held(path: Path, new: bool) -> Iterator[bool]:
    """Lock a file, which can still be written, renamed and removed. With `new`, make it first.

    Gives False if it is held elsewhere, or its disk has no locks. Raises OSError.
    """
    with path.open("xb" if new else "r+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if new else fcntl.LOCK_NB))
            locked = True
        except OSError:
            locked = False
        yield locked


def patiently(work: Callable[[], T]) -> T:
    """Open, rename or remove a file that another program may have open. Linux never refuses."""
    return work()
