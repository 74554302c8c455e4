"""Receives OSC over UDP, for the controllers.

Between frames, messages wait in the socket's own buffer, which limits how many there can be.
"""

import re
import socket
import threading
from collections import deque
from itertools import accumulate

from afield.api.notices import mended, notice
from afield.control.osc_packets import PacketReader
from afield.errors import Error
from afield.protocol.events import OscEvent

MAX_A_FRAME = 256
MAX_BYTES_A_FRAME = 1 << 16
_MAX_DRAINED = 4096  # datagrams a frame: more than the socket holds, but a flood never ends


class OscPort:
    def __init__(self, host: str, port: int) -> None:
        self.wanted = (host, port)
        self._socket: socket.socket | None = None
        self._finder: threading.Thread | None = None
        self._closed = False
        try:
            self._reader = PacketReader()
        except Error as error:
            notice("osc", error.message)
            self._installed = False
        else:
            self._installed = True
            self.open()

    @property
    def name(self) -> str | None:
        return "{}:{}".format(*self.wanted) if self._socket else None

    def open(self) -> None:
        """Does nothing if it is open. A port that is taken may come free, so call it again."""
        if self._socket or not self._installed or (self._finder and self._finder.is_alive()):
            return
        if re.fullmatch(r"localhost|[\d.]*|.*:.*", self.wanted[0]):
            self._listen()
        else:  # a name server can take seconds
            self._finder = threading.Thread(target=self._listen, name="afield OSC", daemon=True)
            self._finder.start()

    def _listen(self) -> None:
        host, port = self.wanted
        listener = socket.socket(
            socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM
        )
        try:
            listener.setblocking(False)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
            listener.bind(self.wanted)
        except (OSError, TypeError) as error:
            listener.close()
            cause = error.strerror if isinstance(error, OSError) else "that is not an address"
            notice(f"osc {host}:{port}", f"cannot listen for OSC on {host}:{port}: {cause}")
        else:
            self._socket = listener
            mended(f"osc {host}:{port}")
            if self._closed:
                listener.close()

    def poll(self) -> list[OscEvent]:
        """What has arrived. Of a flood, each address's last, and then the newest."""
        events: deque[OscEvent] = deque(maxlen=MAX_A_FRAME)
        for datagram, sender in self._drain():
            try:
                messages = self._reader.events(datagram)
            except ValueError as error:
                notice("osc malformed", f"{sender} sent malformed OSC, which is ignored: {error}")
                continue
            if len(events) + len(messages) > MAX_A_FRAME:
                _note_flood(sender)
            events.extend(messages)
        return list(events)

    def close(self) -> None:
        self._closed = True
        if self._socket:
            self._socket.close()

    def _drain(self) -> list[tuple[bytes, str]]:
        arrived: list[tuple[bytes, str]] = []
        for _ in range(_MAX_DRAINED if self._socket else 0):
            assert self._socket
            try:
                datagram, sender = self._socket.recvfrom(MAX_BYTES_A_FRAME)
            except BlockingIOError:
                break
            except ConnectionResetError:  # about an earlier datagram, on some systems
                continue
            arrived.append((datagram, sender[0]))
        if len(arrived) > MAX_A_FRAME or sum(len(it) for it, _ in arrived) > MAX_BYTES_A_FRAME:
            _note_flood(arrived[-1][1])
            return _thinned(arrived)
        return arrived


def _thinned(arrived: list[tuple[bytes, str]]) -> list[tuple[bytes, str]]:
    """As many as a frame takes. A sensor's stream does not crowd out the press of a button."""
    lasts = {datagram.partition(b"\0")[0]: index for index, (datagram, _) in enumerate(arrived)}
    by_worth = dict.fromkeys([*sorted(lasts.values(), reverse=True), *range(len(arrived))[::-1]])
    indices = list(by_worth)[:MAX_A_FRAME]
    totals = accumulate(len(arrived[index][0]) for index in indices)
    kept = (at for at, total in zip(indices, totals, strict=True) if total <= MAX_BYTES_A_FRAME)
    return [arrived[index] for index in sorted(kept)]


def _note_flood(sender: str) -> None:
    limit = f"{MAX_A_FRAME} messages or {MAX_BYTES_A_FRAME >> 10} KiB"
    notice("osc flood", f"{sender} sends over {limit} of OSC a frame: the oldest are dropped")
