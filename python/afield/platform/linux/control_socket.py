"""The socket on which a supervisor meets its clients: where it is, and who may listen on it."""

import contextlib
import hashlib
import os
import socket
import stat
import subprocess
import time
from pathlib import Path

from afield.errors import Error
from afield.platform.linux.streams import SEND_FLAGS

# Reads the ids of the stages' process groups, as they change.
# The end of its input is the supervisor's end.
# It holds the lock, as its standard output, until done, so it cannot remove a successor's socket.
_JANITOR = """
exec 3<&0
{ while read -r line; do groups=$line; done
  for group in $groups; do kill -s KILL -- "-$group"; done
  [ ! -S "$1" ] || rm -f -- "$1"
} <&3 &
"""
_PATIENCE = 5.0  # seconds, for a supervisor that is on its way in or out
# sun_path holds 108 bytes, and the socket's own name takes 30 of them.
_LONGEST_FOLDER = 70


def address(name: str) -> Path:
    """Where the socket of this name is, in a folder that only this user can enter."""
    base = os.environ.get("XDG_RUNTIME_DIR", "")
    usable = os.path.isabs(base) and os.access(base, os.W_OK)
    folder = Path(base, "afield")
    if not usable or len(os.fsencode(folder)) > _LONGEST_FOLDER:
        folder = Path(f"/tmp/afield-{os.getuid()}")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError as error:
        raise Error(
            f"the folder for sockets cannot be made: {error.strerror}", str(folder)
        ) from None
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise Error(
            "the folder for sockets must be yours alone: remove it, or set XDG_RUNTIME_DIR",
            str(folder),
        )
    return folder / f"{name}.sock"


def connect(path: Path) -> socket.socket | None:
    """None if nothing listens there."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(path))
    except OSError:
        connection.close()
        return None
    return connection


class InUse(Exception):
    """Another process listens at the address."""


class Listener:
    """Makes this process the only one to listen at `path`, or raises InUse.

    A small shell process removes the socket and ends the stage, even if this one is killed.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._guarded: dict[str, int | None] = {}
        self._lock = _lock(path)
        read, self._janitor = socket.socketpair()
        with read:
            subprocess.run(
                ["/bin/sh", "-c", _JANITOR, "afield-janitor", path],
                stdin=read.fileno(),
                stdout=self._lock.fileno(),
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
                check=True,
            )
        path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(str(path))
        path.chmod(0o600)
        self._socket.listen(128)
        self._socket.setblocking(False)

    def fileno(self) -> int:
        """Readable when a client waits."""
        return self._socket.fileno()

    def accept(self) -> socket.socket:
        """Raises BlockingIOError if none does."""
        return self._socket.accept()[0]

    def guard(self, role: str, child: int | None) -> None:
        """Name the ChildProcess that must not outlive this process, nor must what it starts."""
        self._guarded[role] = child
        groups = " ".join(str(each) for each in self._guarded.values() if each)
        with contextlib.suppress(OSError):
            self._janitor.send(f"{groups}\n".encode(), SEND_FLAGS)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._socket.close()
        self._lock.close()
        # The janitor closes its end as it exits.
        with self._janitor, contextlib.suppress(OSError):
            self._janitor.shutdown(socket.SHUT_WR)
            self._janitor.settimeout(_PATIENCE)
            self._janitor.recv(1)


def _lock(path: Path) -> socket.socket:
    """A name in Linux's abstract namespace, which unlike a file is never left behind."""
    name = f"\0afield-{hashlib.sha256(os.fsencode(path)).hexdigest()}"
    lock = socket.socket(socket.AF_UNIX)
    end = time.monotonic() + _PATIENCE
    while time.monotonic() < end:
        with contextlib.suppress(OSError):
            lock.bind(name)
            return lock
        if answered := connect(path):
            answered.close()
            break
        time.sleep(0.02)
    lock.close()
    raise InUse
