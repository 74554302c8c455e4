"""In a worker: RtMidi's ports. It keeps Python's lock for tens of milliseconds to open one, and for
ever to send to a JACK server that has gone.

This process outlasts its stage, however that ends, and then ends the notes that are sounding.
"""

import contextlib
import itertools
import os
import time
from collections import defaultdict
from typing import Any

from afield._extras import require
from afield.control.midi_jack import Jack
from afield.control.midi_notes import ending_of
from afield.errors import Error
from afield.protocol.worker import serve

_CLIENT = "afield"
_QUEUED = 8192  # messages
_POLL_SECONDS = 0.002
#: JACK takes a message in its next period, and loses it if the port has closed by then.
_LINGER_SECONDS = 0.25
_PATIENCE = 10.0


class Ports:
    """No port calls back into Python, which could deadlock with a call that has its lock."""

    def __init__(self, api: str) -> None:
        self._library = require("rtmidi", "midi")
        self._api = getattr(self._library, f"API_{api}", self._library.API_UNSPECIFIED)
        self._jack = Jack() if self._api == self._library.API_UNIX_JACK else None
        self._listers: dict[str, Any] = {}
        self._open: dict[str, Any] = {}
        self._numbers = itertools.count(1)
        #: For each output, the messages that would silence it.
        self._endings: defaultdict[str, set[bytes]] = defaultdict(set)
        self._arrived_at: dict[str, float] = {}  # for each input, of its last message
        self._drained_at = time.monotonic()
        self._sent_at = 0.0

    def names(self, kind: str) -> list[str]:
        """`kind` is MidiIn or MidiOut."""
        if kind not in self._listers:
            self._listers[kind] = getattr(self._library, kind)(self._api, _CLIENT)
        # The near ends of our own connections are listed as if they were devices.
        return [name for name in self._listers[kind].get_ports() if not name.startswith(_CLIENT)]

    def open(self, kind: str, name: str) -> None:
        # JACK would rename a client whose name is taken, and RtMidi would not say to what.
        own = f"{_CLIENT} {os.getpid()}.{next(self._numbers)}" if self._jack else _CLIENT
        if inward := kind == "MidiIn":
            client = self._library.MidiIn(self._api, own, _QUEUED)
            client.ignore_types(sysex=True, timing=False, active_sense=True)
            self._arrived_at[name] = time.monotonic()
        else:
            client = self._library.MidiOut(self._api, own)
        self._open[name], end = client, "in" if inward else "out"
        try:
            if self._jack:
                client.open_virtual_port(end)
                self._jack.connect(f"{own}:{end}", name, inward)
            else:
                client.open_port(number := client.get_ports().index(name), end)
                if client.get_ports().index(name) != number:  # and so it may be another's
                    raise Error("other devices came or went meanwhile")
        except Exception:
            self.close(name)
            raise

    def close(self, name: str) -> None:
        self._silence(name)  # on Windows, a device that stays is renamed when another goes
        client = self._open.pop(name)
        client.close_port()
        client.delete()

    def leave(self) -> None:
        """A client that ends without leaving holds up all of JACK's sound."""
        for name in self._open:
            self._silence(name)
        time.sleep(max(self._sent_at + _LINGER_SECONDS - time.monotonic(), 0))
        for name in list(self._open):
            self.close(name)
        for lister in self._listers.values():
            lister.delete()
        if self._jack:
            self._jack.close()

    def send(self, messages: list[tuple[str, list[int]]]) -> None:
        for name, data in messages:
            # A device that has just been pulled out is reported by the next look.
            with contextlib.suppress(KeyError, self._library.RtMidiError):
                self._open[name].send_message(data)
                self._sent_at = time.monotonic()
                ending, going = ending_of(data)
                (self._endings[name].add if going else self._endings[name].discard)(ending)

    def _silence(self, name: str) -> None:
        self.send([(name, list(ending)) for ending in sorted(self._endings[name])])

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
    serve(Ports, _PATIENCE, Ports.leave)
