"""Memory and pipes that another process opens by name: for previews, vitals and rendered frames."""

import contextlib
import fcntl
import mmap
import os
from typing import BinaryIO, Literal

_WIDE_PIPE_BYTES = 1 << 20


def path_of(descriptor: int) -> str:
    """The name by which this user's other processes can open a pipe of this one."""
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def open_file(path: str, mode: Literal["rb", "r+b", "wb"]) -> BinaryIO:
    """Open a SharedFile, a pipe from `path_of`, or any other file. On Windows `open` cannot."""
    return open(path, mode)


def _memory_file(name: str) -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name)
    import ctypes  # conda's Python is built for a C library that had no such function

    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(name.encode(), close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class SharedFile:
    """A file in memory that another process can open by `path`. It ends with this process."""

    def __init__(self, name: str) -> None:
        self.descriptor = _memory_file(f"afield-{name}")
        self.path = path_of(self.descriptor)

    def map(self, size: int) -> mmap.mmap:
        """Make the file this many bytes long, and map it."""
        os.ftruncate(self.descriptor, size)
        return mmap.mmap(self.descriptor, size)

    def read(self, most: int) -> bytes:
        return os.pread(self.descriptor, most, 0)

    def close(self) -> None:
        os.close(self.descriptor)


def map_shared(path: str, size: int) -> mmap.mmap:
    """Map another process's SharedFile."""
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), size)


def map_to_read(path: str) -> mmap.mmap | bytes:
    """The whole of a SharedFile, or of any other file."""
    with open(path, "rb") as file:
        flags = mmap.MAP_SHARED | mmap.MAP_POPULATE
        return mmap.mmap(file.fileno(), 0, flags, mmap.PROT_READ) if size_of(path) else b""


def map_to_fill(path: str, size: int) -> mmap.mmap:
    """Give a SharedFile this size, and map it with its pages in place. Other threads can run."""
    with open(path, "r+b") as file:
        file.truncate(size)
        return mmap.mmap(file.fileno(), size, mmap.MAP_SHARED | mmap.MAP_POPULATE)


def size_of(path: str) -> int:
    return os.stat(path).st_size


def empty(path: str) -> None:
    """Give a SharedFile's memory back to the system."""
    os.truncate(path, 0)


def wide_pipe() -> tuple[int, int]:
    """As os.pipe, with room enough to pass pictures in few steps."""
    reading, writing = os.pipe()
    with contextlib.suppress(PermissionError):
        fcntl.fcntl(reading, fcntl.F_SETPIPE_SZ, _WIDE_PIPE_BYTES)
    return reading, writing
