"""The supervisor's end of a link. It never waits for the other end, which may be hung."""

import asyncio
import socket
from collections.abc import Callable

from msgspec import Struct

from afield.platform import streams
from afield.protocol import codec
from afield.protocol.events import InputEvent
from afield.protocol.link import Lines
from afield.protocol.reports import ClockReport, OutputReport

#: Bytes unsent, past which the dispensable messages are dropped.
_BEHIND = 1 << 20
_DISPENSABLE = (OutputReport, ClockReport, InputEvent)
#: Bytes unsent, past which the other end is given up.
_LOST = 256 << 20


class Peer:
    def __init__(
        self,
        connection: socket.socket,
        on_line: Callable[["Peer", bytes], None],
        on_close: Callable[["Peer"], None],
    ) -> None:
        connection.setblocking(False)
        self.closed = False
        self._socket = connection
        self._on_line = on_line
        self._on_close = on_close
        self._lines = Lines()
        self._unsent = bytearray()
        self._gathering = False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(connection, self._read)

    def send(self, message: Struct) -> None:
        behind = len(self._unsent)
        if self.closed or (behind > _BEHIND and isinstance(message, _DISPENSABLE)):
            return
        if behind > _LOST:
            self._loop.call_soon(self._hang_up)
            return
        self._unsent += codec.encode(message)
        if not (behind or self._gathering):
            self._write()

    def gather(self) -> None:
        """What is sent in the rest of this turn of the event loop leaves in one write."""

        def flush() -> None:
            self._gathering = False
            if not self.closed:
                self._write()

        self._gathering = True
        self._loop.call_soon(flush)

    def catch_up(self) -> None:
        """Handle what has already arrived, short of a flood."""
        for _ in range(8):
            if not self._read():
                return

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            self._socket.close()

    def _write(self) -> None:
        try:
            del self._unsent[: self._socket.send(self._unsent, streams.SEND_FLAGS)]
        except BlockingIOError:
            pass
        except ConnectionError:
            self._unsent.clear()  # what it sent before it left is still to be read
        if self._unsent:
            self._loop.add_writer(self._socket, self._write)
        else:
            self._loop.remove_writer(self._socket)

    def _read(self) -> bool:
        if self.closed:
            return False
        try:
            data = self._socket.recv(1 << 18)
            lines = self._lines.feed(data)
        except BlockingIOError:
            return False
        except (ConnectionError, ValueError):
            data = b""
        if not data:
            self._hang_up()
            return False
        for line in lines:
            self._on_line(self, line)
        return True

    def _hang_up(self) -> None:
        if not self.closed:
            self.close()
            self._on_close(self)
