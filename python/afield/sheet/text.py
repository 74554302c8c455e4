"""Reads and saves source text. In memory it has no byte order mark, and its lines end in \\n."""

import codecs
import contextlib
import os
import stat
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from afield.errors import Error
from afield.platform import atomic_file, locks
from afield.sheet.names import box_of

MAX_SOURCE_BYTES = 4 << 20


class Conflict(Error):
    """Files hold other text than the writer last saw."""

    def __init__(self, found: dict[str, str | None]) -> None:
        super().__init__(
            "the file was changed by another program, so nothing was saved", next(iter(found))
        )
        self.found = found


def read_text(path: Path, name: str | None = None) -> str | None:
    """The file's text, or None if there is no such file. Errors call it `name`."""
    name = name or path.name
    data = _read_bytes(path, name)
    if data is not None and box_of(name):
        check_encoding(name)
    return None if data is None else decode(data, name)


def check_encoding(name: str) -> None:
    """Raise unless a box's file has a name in UTF-8, as the box's own name must be."""
    if (shown := name.encode(errors="surrogateescape").decode(errors="backslashreplace")) != name:
        raise Error("the file's name is not UTF-8: rename the file", shown)


def decode(data: bytes, name: str) -> str:
    advice = "the file is not UTF-8 text: save it again as UTF-8"
    if b"\0" in data:
        raise Error(advice, name, data.count(b"\n", 0, data.index(b"\0")) + 1)
    try:
        # A compiler passes over whatever is in a comment; Python and TOML do not.
        text = data.decode("utf-8-sig", "strict" if name.endswith((".py", ".toml")) else "replace")
    except UnicodeDecodeError as error:
        raise Error(advice, name, error.object.count(b"\n", 0, error.start) + 1) from None
    return normal(text)


def normal(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def digest(text: str | None) -> int | None:
    """Lets two processes tell whether they mean the same version of a file."""
    return None if text is None else zlib.crc32(text.encode(errors="replace"))


def _read_bytes(path: Path, name: str) -> bytes | None:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return None
        with locks.patiently(lambda: path.open("rb")) as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Error(f"the file cannot be read: {error.strerror}", name, 1) from None
    _check_size(data, name)
    return data


def _check_size(data: bytes, name: str) -> None:
    if len(data) > MAX_SOURCE_BYTES:
        raise Error(f"the file is over the limit for source, {MAX_SOURCE_BYTES >> 20} MiB", name, 1)


def missing_folder(root: Path) -> str:
    return f"the sheet's folder has been moved or removed: put it back at {root}"


def write_text(
    root: Path, files: Mapping[str, str | None], bases: Mapping[str, str | None]
) -> None:
    """Save each file whole, or delete it for None, keeping its mode, mark and line endings.

    Nothing is changed if the disk is full, or if a file in `bases` has other text than is given
    there (None for no file), which raises Conflict.
    """
    if not os.path.isdir(root):
        raise Error(f"nothing was saved, since {missing_folder(root)}", next(iter(files), None))
    atomic_file.sweep(root)
    with contextlib.ExitStack() as staged:
        for name, text in files.items():
            if text is not None:
                staged.enter_context(_saving(name))
                data = _encoded(root / name, normal(text), name)
                staged.enter_context(atomic_file.staged(root / name, data, durable=True))
        # Checked last, to leave another writer as little time as can be.
        disk = {name: read_text(root / name, name) for name in files if name in bases}
        if found := {n: text for n, text in disk.items() if text not in (bases[n], files[n])}:
            raise Conflict(found)
    for name, text in files.items():
        if text is None:
            with _saving(name):
                (root / name).unlink(missing_ok=True)


@contextlib.contextmanager
def _saving(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Error(f"the file cannot be saved: {cause}", name) from None


def _encoded(path: Path, text: str, name: str) -> bytes:
    """The text's bytes, with the mark and the line endings of the file that it replaces."""
    old = _read_bytes(path, name)
    data = text.encode()
    if old is not None:
        if not os.access(path, os.W_OK):
            raise Error("the file cannot be saved: it is read-only", name)
        if 2 * old.count(b"\r\n") > old.count(b"\n"):
            data = data.replace(b"\n", b"\r\n")
        if old.startswith(codecs.BOM_UTF8):
            data = codecs.BOM_UTF8 + data
    _check_size(data, name)
    return data
