"""Talks to the supervisor of a playing sheet, and starts one that outlives its client."""

import socket
import subprocess
import time
from pathlib import Path
from typing import cast

from afield.errors import Error
from afield.platform import child_process, control_socket
from afield.protocol import codec
from afield.protocol.codec import OpenRequests
from afield.protocol.link import Link
from afield.protocol.message import R, Reply, Request
from afield.protocol.opening import CanvasPlace
from afield.protocol.reports import Report
from afield.protocol.requests import StatusRequest
from afield.sheet import Sheet
from afield.supervisor.options import DetachedStart, RunOptions
from afield.supervisor.places import socket_path, state_folder


class NotPlaying(Error):
    """No supervisor answers for the sheet."""


class Client:
    """A connection to the control socket. docs/protocol.md lists the messages."""

    def __init__(self, connection: socket.socket) -> None:
        self._open = OpenRequests()
        self._link = Link(connection, self._open.decode)
        self._unread: list[Report | Reply] = []

    @staticmethod
    def connect(sheet: Sheet | Path | str) -> "Client":
        sheet = Sheet.at(sheet)
        connection = control_socket.connect(socket_path(sheet))
        if connection is None:
            message = "the sheet is not playing: start it with afield play or afield edit"
            raise NotPlaying(message, str(sheet.path))
        return Client(connection)

    def post(self, request: Request[R]) -> int:
        """Send a request, and return the id that its reply will have."""
        request = self._open.numbered(request)
        self._link.send(request)
        return int(request.id)

    def request(self, request: Request[R], wait: float | None = None) -> R:
        """The reply to a request. What else arrives meanwhile is kept for `receive`.

        Raises EOFError if the sheet stops playing, and TimeoutError after `wait` seconds.
        """
        number = self.post(request)
        end = None if wait is None else time.monotonic() + wait
        while end is None or time.monotonic() < end:
            reply = None
            for message in self._link.receive(None if end is None else end - time.monotonic()):
                if isinstance(message, Reply) and message.id == number:
                    reply = message
                else:
                    self._unread.append(message)
            if reply is not None:
                return cast(R, reply)
        raise TimeoutError(f"no reply to {request.type_name()} in {wait:g} s")

    def receive(self, timeout: float | None = None) -> list[Report | Reply]:
        unread, self._unread = self._unread, []
        return unread or self._link.receive(timeout)

    def fileno(self) -> int:
        return self._link.fileno()

    def close(self) -> None:
        self._link.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def ask(sheet: Sheet | Path | str, request: Request[R], wait: float | None = None) -> R:
    """One request on a connection of its own. Raises Error if no reply comes."""
    with Client.connect(sheet) as client:
        try:
            return client.request(request, wait)
        except EOFError:
            raise NotPlaying("the sheet stopped playing before it answered", str(sheet)) from None
        except TimeoutError:
            raise Error("the sheet does not answer: is afield suspended?", str(sheet)) from None


def join(sheet: Sheet) -> Client:
    """Connect to a supervisor that answers. One that is being killed still lets a client in."""
    ask(sheet, StatusRequest())
    return Client.connect(sheet)


def log_path(sheet: Sheet) -> Path:
    """Where a detached supervisor says why it could not start."""
    return state_folder(sheet) / "supervisor.log"


def _start_detached(sheet: Sheet, start: DetachedStart) -> "subprocess.Popen[bytes]":
    """Start playing in a session of its own, and return at once. A `quit` request ends it."""
    log_path(sheet).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with log_path(sheet).open("wb") as log:
        command = child_process.command("afield.supervisor", codec.encode(start).decode())
        return child_process.start_detached(command, stderr=log)


def launch(
    sheet: Sheet | Path | str,
    options: RunOptions,
    canvas: CanvasPlace,
    safe: bool = False,
    record: Path | None = None,
) -> Client:
    """Join the sheet, starting it first if it is not playing."""
    sheet = Sheet.at(sheet)
    log = str(record.absolute()) if record else None
    start, process = DetachedStart(str(sheet.path), options, canvas, safe, log), None
    while True:
        ended = process is not None and process.poll() is not None
        try:
            return join(sheet)
        except NotPlaying:
            if ended:
                raise Error(log_path(sheet).read_text("utf-8", "replace").strip()) from None
        process = process or _start_detached(sheet, start)
        time.sleep(0.02)
