"""Lets any thread wake one that waits on sockets. Each system's `streams` gives it out."""

import contextlib
import socket


class Bell:
    """It is readable from `ring` to `clear`."""

    def __init__(self) -> None:
        self._ringing, self._hearing = socket.socketpair()
        self._ringing.setblocking(False)
        self._hearing.setblocking(False)

    def fileno(self) -> int:
        return self._hearing.fileno()

    def ring(self) -> None:
        with contextlib.suppress(OSError):  # it is ringing already, or is closed
            self._ringing.send(b".", getattr(socket, "MSG_NOSIGNAL", 0))

    def clear(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._hearing.recv(4096)

    def close(self) -> None:
        self._ringing.close()
        self._hearing.close()
