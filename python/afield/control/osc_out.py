"""Sends OSC over UDP to one destination, and never waits for it."""

import socket
import threading
import time
from collections import deque

from afield.api.notices import mended, notice

_MAX_WAITING = 256
_RETRY_SECONDS = 1.0
#: A host says at most once a second that nothing listens, so only a longer silence is a return.
_RETURN_SECONDS = 2.5
#: How long a refusal may take to come.
_REFUSAL_SECONDS = 0.5


class OscDestination:
    """A name is looked up by a thread, and what is sent meanwhile waits. Safe on any thread."""

    def __init__(self, host: str, port: int) -> None:
        self._place = (host, port)
        self.name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._socket: socket.socket | None = None
        self._waiting: deque[bytes] = deque(maxlen=_MAX_WAITING)
        self._lock = threading.RLock()
        self._closed = False
        self._failed_at: float | None = None
        self._tried_at: float | None = None  # of a message that may show that it is back
        self._finder: threading.Thread | None = None
        self._find()

    @property
    def absent(self) -> bool:
        """Whether what was last sent is known not to have arrived."""
        return self._failed_at is not None

    def settle(self) -> None:
        """Wait until its name has been looked up."""
        if self._finder:
            self._finder.join()

    def send(self, datagram: bytes) -> None:
        with self._lock:
            # A refusal is reported by the next call, in place of what that should have done.
            self.check()
            if self._socket is None:
                self._waiting.append(datagram)
                return
            try:
                self._socket.send(datagram)
            except BlockingIOError:
                notice(f"osc full {self.name}", f"OSC to {self.name} is dropped: there is too much")
            except OSError as error:
                self._fail(error)
            else:
                if self._failed_at and time.monotonic() > self._failed_at + _RETURN_SECONDS:
                    self._tried_at = self._tried_at or time.monotonic()

    def check(self) -> None:
        """Hear whether the last message was refused, or look for the host again."""
        with self._lock:
            if self._socket is None:
                self._find()
                return
            try:
                self._socket.recv(1 << 16)
            except BlockingIOError:
                pass
            except OSError as error:
                self._fail(error)
            if self._tried_at and time.monotonic() > self._tried_at + _REFUSAL_SECONDS:
                self._failed_at = self._tried_at = None
                mended(f"osc to {self.name}", f"OSC to {self.name} is going out again")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()

    def _find(self) -> None:
        resting = self._failed_at and time.monotonic() < self._failed_at + _RETRY_SECONDS
        if not (resting or self._closed or (self._finder and self._finder.is_alive())):
            self._finder = threading.Thread(target=self._connect, name="afield OSC", daemon=True)
            self._finder.start()

    def _connect(self) -> None:
        try:
            # Most programs listen only on IPv4, whose family sorts first.
            family, *_, address = min(socket.getaddrinfo(*self._place, type=socket.SOCK_DGRAM))
            with self._lock:
                if not self._closed:
                    self._socket = socket.socket(family, socket.SOCK_DGRAM)
                    self._socket.setblocking(False)
                    self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                    self._socket.connect(address)
                while self._socket and self._waiting:
                    self.send(self._waiting.popleft())
        except (OSError, UnicodeError) as error:
            with self._lock:
                self._waiting.clear()
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._failed_at, self._tried_at = time.monotonic(), None
        if isinstance(error, ConnectionError):
            cause = "nothing listens there"
        else:
            cause = getattr(error, "strerror", None) or "that is not an address"
            self._disconnect()  # this machine's own address may have changed
        notice(f"osc to {self.name}", f"OSC does not reach {self.name} ({cause}): waiting for it")

    def _disconnect(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
