"""How a supervisor meets its clients: at a named pipe that only its own user can open.

An event loop cannot wait on a pipe, and a port would be open to every user of the machine. So a
client makes a pair of connected sockets, and hands one of them over through the pipe.
"""

import _winapi
import contextlib
import ctypes
import queue
import socket
import threading
import time
from pathlib import Path
from typing import Any

from afield.errors import Error
from afield.platform.windows import _api, streams

_PATIENCE = 5.0  # seconds, for a supervisor that is on its way in or out
_REJECT_REMOTE_CLIENTS = 8
#: With these flags, whoever has made the pipe cannot act as the client's user.
_IDENTIFY_ONLY = 0x110000
_ACCESS_DENIED = 5
_MOST_BYTES = 4096


def address(name: str) -> Path:
    return Path(rf"\\.\pipe\afield-{_api.this_user()}-{name}")


def _finished(operation: Any, seconds: float, *others: int) -> bool:
    """Wait for an overlapped operation, or until one of the other events is set."""
    _winapi.WaitForMultipleObjects([operation.event, *others], False, int(seconds * 1000))
    with contextlib.suppress(OSError):
        operation.cancel()
    return bool(operation.GetOverlappedResult(True)[1] != _winapi.ERROR_OPERATION_ABORTED)


def _read(pipe: int) -> bytes:
    """One message, or none if it does not come in time."""
    operation, _ = _winapi.ReadFile(pipe, _MOST_BYTES, overlapped=True)
    return bytes(operation.getbuffer() or b"") if _finished(operation, _PATIENCE) else b""


def _write(pipe: int, data: bytes) -> None:
    _finished(_winapi.WriteFile(pipe, data, overlapped=True)[0], _PATIENCE)


def _open(path: Path) -> _api.Handle | None:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
    end = time.monotonic() + 2 * _PATIENCE
    while time.monotonic() < end:
        try:
            return _api.Handle(_api.create_file(str(path), access, 0, _winapi.OPEN_EXISTING, flags))
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                break
        time.sleep(0.002)
    return None


def connect(path: Path) -> socket.socket | None:
    """None if nothing listens there."""
    if (pipe := _open(path)) is None:
        return None
    ours, theirs = streams._socket_pair()
    with pipe, theirs, contextlib.ExitStack() as failed, contextlib.suppress(OSError):
        failed.enter_context(ours)
        if _api.owner_of(pipe) != _api.this_user():
            raise Error("another user has taken the name of this sheet's pipe", str(path))
        supervisor = ctypes.c_ulong()
        _api.GetNamedPipeServerProcessId(pipe, ctypes.byref(supervisor))
        try:
            _write(pipe, theirs.share(supervisor.value))
        except PermissionError:
            raise Error("the sheet was started as an administrator: do the same here") from None
        if _read(pipe):
            failed.pop_all()
            return ours
    return None


class InUse(Exception):
    """Another process listens at the address."""


class Listener:
    """Makes this process the only one to listen at `path`, or raises InUse."""

    def __init__(self, path: Path) -> None:
        self._pipe = _claim(path)
        self._arrived: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
        self._bell = streams.Bell()
        self._closing: int = _api.CreateEvent(None, True, False, None)
        self._thread = threading.Thread(target=self._listen, name="listener", daemon=True)
        self._thread.start()

    def fileno(self) -> int:
        return self._bell.fileno()

    def accept(self) -> socket.socket:
        self._bell.clear()
        try:
            return self._arrived.get_nowait()
        except queue.Empty:
            raise BlockingIOError from None
        finally:
            if not self._arrived.empty():
                self._bell.ring()

    def _listen(self) -> None:
        while _winapi.WaitForSingleObject(self._closing, 0) == _winapi.WAIT_TIMEOUT:
            with contextlib.suppress(OSError, ValueError):  # the client has gone, or is not one
                knock = _winapi.ConnectNamedPipe(self._pipe, overlapped=True)
                if not _finished(knock, 3600, self._closing):
                    continue
                connection = socket.fromshare(_read(self._pipe))
                connection.set_inheritable(False)
                self._arrived.put(connection)
                self._bell.ring()
                _write(self._pipe, b"\n")
                _read(self._pipe)  # until the client leaves, since to disconnect drops the answer
            with contextlib.suppress(OSError):
                _api.DisconnectNamedPipe(self._pipe)

    def guard(self, role: str, child: int | None) -> None:
        """A ChildProcess's job object sees to that."""

    def close(self) -> None:
        _api.SetEvent(self._closing)
        self._thread.join()
        for handle in (self._pipe, self._closing):
            _winapi.CloseHandle(handle)
        while not self._arrived.empty():
            self._arrived.get().close()
        self._bell.close()


def _claim(path: Path) -> int:
    """The pipe has one instance, which is also the lock on its name."""
    how = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
    how |= _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
    kind = _winapi.PIPE_TYPE_MESSAGE | _winapi.PIPE_READMODE_MESSAGE | _REJECT_REMOTE_CLIENTS
    end = time.monotonic() + _PATIENCE
    while time.monotonic() < end:
        try:
            return _winapi.CreateNamedPipe(
                str(path), how, kind, 1, _MOST_BYTES, _MOST_BYTES, 0, _api.for_this_user()
            )
        except OSError as error:
            if error.winerror not in (_ACCESS_DENIED, _winapi.ERROR_PIPE_BUSY):
                raise Error(f"the pipe cannot be made: {error.strerror}", str(path)) from None
        if answered := connect(path):
            answered.close()
            break
        time.sleep(0.02)
    raise InUse
