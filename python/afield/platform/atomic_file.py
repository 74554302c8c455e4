"""Makes a file appear only when it is whole. Whatever afield saves is written through here.

The new contents go to a hidden file in the same folder, which then takes the file's name in one
step. A symbolic link is followed, so that it stays a link.
"""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from afield.errors import Error
from afield.platform import locks

_PARTIAL = re.compile(r"\.afield-[0-9a-f]{12}(\.\w+)?")

#: A file's identity, time of change and size, or None if there is no file.
Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    """Differs after any save, even one that puts a file of the same age and size in its place."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


@contextlib.contextmanager
def beside(path: Path, suffix: str | None = None) -> Iterator[Path]:
    """A new, hidden file beside `path`, which is gone afterwards. By default it has its suffix."""
    while True:
        partial = path.resolve().with_name(f".afield-{secrets.token_hex(6)}{suffix or path.suffix}")
        with locks.held(partial, new=True):
            if not partial.exists():  # another process swept it away before it was locked
                continue
            try:
                yield partial
            finally:
                with contextlib.suppress(OSError):
                    partial.unlink()
            return


def sweep(folder: Path) -> None:
    """Remove the hidden files of writers that were killed. A living one has its own locked."""
    for partial in folder.glob(".afield-*"):
        if _PARTIAL.fullmatch(partial.name) and partial.is_file():
            with contextlib.suppress(OSError), locks.held(partial, new=False) as abandoned:
                if abandoned:
                    partial.unlink()


@contextlib.contextmanager
def _replacing(path: Path, suffix: str | None = None) -> Iterator[Path]:
    with beside(path, suffix) as partial:
        yield partial
        locks.patiently(lambda: partial.replace(path.resolve()))


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A name for a library to write to. It becomes `path`, unless the block raises.

    Raises Error, where the functions below raise OSError.
    """
    try:
        with _replacing(path) as partial:
            yield partial
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror or error}") from None


@contextlib.contextmanager
def staged(path: Path, data: bytes, durable: bool = False) -> Iterator[None]:
    """Write `data` now, and put it in place at the end of the block, unless that raises.

    Missing folders are made, and the file keeps its mode. With `durable`, it outlasts a power cut.
    """
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    with _replacing(path, ".part") as partial:
        with partial.open("wb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, partial)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield


def write_bytes(path: Path, data: bytes, durable: bool = False) -> None:
    """As `staged`, at once."""
    with staged(path, data, durable):
        pass
