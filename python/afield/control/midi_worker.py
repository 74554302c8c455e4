"""In a worker: RtMidi's ports. It keeps Python's lock for tens of milliseconds to open one, and for
ever to send to a JACK server that has gone."""

import contextlib
import ctypes.util
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from afield._extras import require
from afield.errors import Error
from afield.protocol.worker import serve

_CLIENT = "afield"
_QUEUED = 8192  # messages
_POLL_SECONDS = 0.002
#: JACK takes a message in its next period, and loses it if the port has closed by then.
_LINGER_SECONDS = 0.25
_PATIENCE = 10.0
_JACK_NO_START_SERVER = 1
_END = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: os._exit(1))


def _end_with_jack() -> Callable[[], object]:
    """RtMidi does not notice that the server has gone, and goes on listing its ports.

    Returns what stops watching.
    """
    jack = ctypes.CDLL(ctypes.util.find_library("jack"))
    jack.jack_client_open.restype = ctypes.c_void_p
    client = ctypes.c_void_p(jack.jack_client_open(b"afield watch", _JACK_NO_START_SERVER, None))
    if not client:
        raise Error("no JACK server is running")
    jack.jack_on_shutdown(client, _END, None)
    jack.jack_activate(client)
    return partial(jack.jack_client_close, client)


class Ports:
    """No port calls back into Python, which could deadlock with a call that has its lock."""

    def __init__(self, api: str) -> None:
        self._library = require("rtmidi", "midi")
        self._api = getattr(self._library, f"API_{api}", self._library.API_UNSPECIFIED)
        self._unwatch = _end_with_jack() if self._api == self._library.API_UNIX_JACK else None
        self._listers: dict[str, Any] = {}
        self._open: dict[str, Any] = {}
        self._arrived_at: dict[str, float] = {}  # for each input, of its last message
        self._drained_at = self._sent_at = time.monotonic()

    def names(self, kind: str) -> list[str]:
        """`kind` is MidiIn or MidiOut."""
        if kind not in self._listers:
            self._listers[kind] = getattr(self._library, kind)(self._api, _CLIENT)
        # The near ends of our own connections are listed as if they were devices.
        return [name for name in self._listers[kind].get_ports() if not name.startswith(_CLIENT)]

    def open(self, kind: str, name: str) -> None:
        if kind == "MidiIn":
            client = self._library.MidiIn(self._api, _CLIENT, _QUEUED)
            client.ignore_types(sysex=True, timing=False, active_sense=True)
            self._arrived_at[name] = time.monotonic()
        else:
            client = self._library.MidiOut(self._api, _CLIENT)
        client.open_port(client.get_ports().index(name), "in" if kind == "MidiIn" else "out")
        self._open[name] = client

    def close(self, name: str) -> None:
        client = self._open.pop(name)
        time.sleep(max(self._sent_at + _LINGER_SECONDS - time.monotonic(), 0))
        client.close_port()
        client.delete()

    def leave(self) -> None:
        """A client that ends without leaving holds up all of JACK's sound."""
        for lister in self._listers.values():
            lister.delete()
        if self._unwatch:
            self._unwatch()

    def send(self, messages: list[tuple[str, list[int]]]) -> None:
        self._sent_at = time.monotonic()
        for name, data in messages:
            # A device that has just been pulled out is reported by the next look.
            with contextlib.suppress(KeyError, self._library.RtMidiError):
                self._open[name].send_message(data)

    def receive(self, seconds: float) -> list[tuple[str, list[int], float]]:
        """Waits this long at most. Each message has its port, and its monotonic time."""
        end = time.monotonic() + seconds
        while not (arrived := self._drain()) and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
        return arrived

    def _drain(self) -> list[tuple[str, list[int], float]]:
        arrived: list[tuple[str, list[int], float]] = []
        began = time.monotonic()
        for name, client in self._open.items():
            while len(arrived) < _QUEUED and (received := client.get_message()):
                at = max(self._arrived_at[name] + received[1], self._drained_at)
                self._arrived_at[name] = min(at, time.monotonic())
                arrived.append((name, received[0], self._arrived_at[name]))
        self._drained_at = began
        return arrived


if __name__ == "__main__":
    serve(Ports, _PATIENCE)
