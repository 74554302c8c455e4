"""Sends MIDI to the outputs that are named: a box's messages, controls' values and the clock."""

import threading
from collections import deque
from typing import Any

from afield._extras import require
from afield.api.notices import notice
from afield.control.midi_driver import Driver
from afield.control.midi_ports import FAILURES, PortWatcher, named

_MAX_WAITING = 1024
_NOTE_OFF, _NOTE_ON = 0x80, 0x90


class MidiOutputs(PortWatcher):
    """What is sent to a device that is missing is dropped. Safe on any thread."""

    def __init__(self) -> None:
        #: Sent before their devices had been looked for.
        self._waiting: deque[tuple[list[str], bytes]] = deque(maxlen=_MAX_WAITING)
        self._looked_for: list[str] = []
        self._settled = threading.Event()
        self._sounding: set[tuple[str, int, int]] = set()  # a port, a channel and a note
        self._mido: Any = None
        super().__init__([])

    def want(self, parts: list[str]) -> None:
        """Open these too. A device stays open once it is named."""
        with self._lock:
            if new := [part for part in parts if part not in self.wanted]:
                self.wanted = [*self.wanted, *new]
                self._settled.clear()
                self._wake.set()

    def settle(self) -> None:
        """Wait until all that are wanted have been looked for, and have what was sent."""
        self._settled.wait(10.0)
        if self._ports and isinstance(self._driver, Driver):
            self._driver.flush()

    def send(self, parts: list[str], data: bytes) -> None:
        """To each device with one of `parts` in its name."""
        with self._lock:
            self.want(parts)
            if self._waiting or any(part not in self._looked_for for part in parts):
                self._waiting.append((parts, data))
            else:
                self._deliver(parts, data)

    def send_to(self, name: str, data: bytes) -> None:
        """To the open port of just this name."""
        with self._lock:
            if name not in self._ports:
                return
            try:
                self._ports[name].send(self._mido.Message.from_bytes(data))
            except FAILURES as error:
                notice(f"midi {name}", f"cannot send to the MIDI device {name}: {error}")
            if data[0] & 0xF0 == _NOTE_ON and data[2]:
                self._sounding.add((name, data[0] & 0x0F, data[1]))
            elif data[0] & 0xF0 in (_NOTE_ON, _NOTE_OFF):
                self._sounding.discard((name, data[0] & 0x0F, data[1]))

    def close(self) -> None:
        """No note is left sounding, and so no lamp lit."""
        for name, channel, note in sorted(self._sounding):
            self.send_to(name, bytes([_NOTE_ON | channel, note, 0]))
        super().close()

    def _deliver(self, parts: list[str], data: bytes) -> None:
        for name in self._ports:
            if named(name, parts):
                self.send_to(name, data)

    def _list(self, driver: Any) -> list[str]:
        return list(driver.get_output_names())

    def _open(self, driver: Any, name: str) -> Any:
        self._mido = require("mido", "midi")
        return driver.open_output(name)

    def _scanned(self, wanted: list[str]) -> None:
        with self._lock:
            self._looked_for = wanted
            if wanted is self.wanted:
                while self._waiting:
                    self._deliver(*self._waiting.popleft())
                self._settled.set()
