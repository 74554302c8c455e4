"""Waits on sockets, and writes to them: for the links and the loops that serve them."""

import select
import socket
from collections.abc import Iterable

from afield.platform.bell import Bell as Bell

#: For `send`, so that writing to a process that has gone is an error and not a fatal signal.
SEND_FLAGS = socket.MSG_NOSIGNAL


def readable(descriptors: Iterable[int], timeout: float | None = None) -> list[int]:
    """Those that have data or have ended, after waiting up to `timeout` seconds for the first.

    Give it only sockets, a Bell and a ChildProcess's console, since Windows can wait for no others.
    """
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    ready = poll.poll(None if timeout is None else max(timeout, 0.0) * 1000)
    return [descriptor for descriptor, _ in ready]
