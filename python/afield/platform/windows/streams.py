"""Waits on sockets, and writes to them: for the links and the loops that serve them."""

import ctypes
import select
import socket
import time
from collections.abc import Iterable

from afield.platform.bell import Bell as Bell
from afield.platform.windows import _api

SEND_FLAGS = 0

#: Seconds. Ctrl-C does not end a wait, and is heard only between two.
_LONGEST_WAIT = 0.2
_ONLY_SENT_MESSAGES = 0x40 << 16


def readable(descriptors: Iterable[int], timeout: float | None = None) -> list[int]:
    """Here they must be sockets."""
    sockets = list(descriptors)
    end = time.perf_counter() + (float("inf") if timeout is None else timeout)
    while True:
        wait = min(max(end - time.perf_counter(), 0.0), _LONGEST_WAIT)
        if not sockets:
            time.sleep(wait)
        elif ready := select.select(sockets, [], [], wait)[0]:
            return ready
        if wait:
            # A stage with no canvas has hidden windows, and a program that writes to every window
            # would hang until these answered.
            message = ctypes.create_string_buffer(64)
            _api.user32.PeekMessageW(message, None, 0, 0, _ONLY_SENT_MESSAGES)
        if time.perf_counter() >= end:
            return []


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """On Windows these are TCP, on the loopback address."""
    while True:
        ends = socket.socketpair()
        # Python before 3.11.10 and 3.12.5 does not check that no other program got in first.
        if ends[0].getpeername() == ends[1].getsockname():
            break
        for end in ends:
            end.close()
    for end in ends:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return ends
