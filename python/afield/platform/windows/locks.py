"""Locks on files, and patience with those that Windows puts on any file that is open."""

import _winapi
import contextlib
import ctypes
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from afield.platform.windows import _api

T = TypeVar("T")

#: Seconds to wait before each further try.
_PAUSES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4)


@contextlib.contextmanager
def held(path: Path, new: bool) -> Iterator[bool]:
    """An open file could not be renamed, so the lock is an event that has the file's name."""
    with _api.Handle(_api.CreateEvent(None, True, False, f"Global\\{path.name}")):
        first = ctypes.get_last_error() != _winapi.ERROR_ALREADY_EXISTS
        if new:
            path.touch(exist_ok=False)
        yield first


def patiently(work: Callable[[], T]) -> T:
    """An editor, an indexer or a virus scanner often has a file open for a moment."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return work()
        time.sleep(pause)
    try:
        return work()
    except PermissionError as error:
        error.strerror = "it is read-only, or another program has it open"
        raise
