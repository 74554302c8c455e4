"""Memory and pipes that another process opens by name: for previews, vitals and rendered frames.

The memory is a temporary file, which Windows keeps in its cache and deletes with its last handle.
Python's own `open` is refused such a file, so it is opened through `open_file`.
"""

import _winapi
import contextlib
import mmap
import msvcrt
import os
import re
import tempfile
from typing import BinaryIO, Literal

from afield.platform.windows import _api

_WIDE_PIPE_BYTES = 1 << 20
_PIPE = re.compile(r"pipe:(\d+):(\d+)")
_READ_WRITE = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
_SHARE_ALL, _CREATE_NEW = 7, 1
_TEMPORARY, _DELETE_ON_CLOSE = 0x100, 0x04000000


def path_of(descriptor: int) -> str:
    return f"pipe:{os.getpid()}:{msvcrt.get_osfhandle(descriptor)}"


def _owned(handle: int) -> int:
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def _descriptor_of(path: str, access: int = _READ_WRITE) -> int:
    if not (pipe := _PIPE.fullmatch(path)):
        return _owned(_api.create_file(path, access, _SHARE_ALL, _winapi.OPEN_EXISTING, 0))
    with _api.Handle(_winapi.OpenProcess(_winapi.PROCESS_DUP_HANDLE, False, int(pipe[1]))) as owner:
        this, same = _winapi.GetCurrentProcess(), _winapi.DUPLICATE_SAME_ACCESS
        return _owned(_winapi.DuplicateHandle(owner, int(pipe[2]), this, 0, False, same))


def open_file(path: str, mode: Literal["rb", "r+b", "wb"]) -> BinaryIO:
    if mode == "wb" and not _PIPE.fullmatch(path):
        with contextlib.suppress(PermissionError):  # it is a SharedFile
            return open(path, "wb")
        empty(path)
    access = {"rb": _winapi.GENERIC_READ}.get(mode, _READ_WRITE)
    return open(_descriptor_of(path, access), mode)


class SharedFile:
    def __init__(self, name: str) -> None:
        self.path = os.path.join(tempfile.gettempdir(), f"afield-{name}-{os.urandom(8).hex()}")
        flags = _TEMPORARY | _DELETE_ON_CLOSE
        handle = _api.create_file(self.path, _READ_WRITE, _SHARE_ALL, _CREATE_NEW, flags)
        self.descriptor = _owned(handle)

    def map(self, size: int) -> mmap.mmap:
        return mmap.mmap(self.descriptor, size)

    def read(self, most: int) -> bytes:
        os.lseek(self.descriptor, 0, os.SEEK_SET)
        return os.read(self.descriptor, most)

    def close(self) -> None:
        os.close(self.descriptor)


def map_shared(path: str, size: int) -> mmap.mmap:
    with open_file(path, "r+b") as file:
        if os.fstat(file.fileno()).st_size < size:  # Windows would make it longer
            raise ValueError("mmap length is greater than file size")
        return mmap.mmap(file.fileno(), size)


def map_to_read(path: str) -> mmap.mmap | bytes:
    with open_file(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size_of(path) else b""


def map_to_fill(path: str, size: int) -> mmap.mmap:
    with open_file(path, "r+b") as file:
        if os.fstat(file.fileno()).st_size > size:
            _shorten(file, size)
        return mmap.mmap(file.fileno(), size)


def size_of(path: str) -> int:
    with open_file(path, "rb") as file:
        return os.fstat(file.fileno()).st_size


def empty(path: str) -> None:
    with open_file(path, "r+b") as file:
        _shorten(file, 0)


def _shorten(file: BinaryIO, size: int) -> None:
    """Windows refuses while any process has it mapped. It then stays longer than it need be."""
    with contextlib.suppress(OSError):
        file.truncate(size)


def wide_pipe() -> tuple[int, int]:
    reading, writing = _winapi.CreatePipe(None, _WIDE_PIPE_BYTES)
    return _owned(reading), _owned(writing)
