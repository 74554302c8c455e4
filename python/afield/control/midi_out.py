"""Sends MIDI to the outputs that are named: a box's messages, controls' values and the clock."""

import threading
from collections import deque
from typing import Any

from afield.control.midi_ports import PortWatcher, named

_MAX_WAITING = 1024


class MidiOutputs(PortWatcher):
    """What is sent to a device that is missing is dropped. Safe on any thread."""

    _sends = True

    def __init__(self) -> None:
        #: Sent before their devices had been looked for.
        self._waiting: deque[tuple[list[str], bytes]] = deque(maxlen=_MAX_WAITING)
        self._looked_for: list[str] = []
        self._settled = threading.Event()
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
        if self._ports:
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
            if name in self._ports:
                self._ports[name].send(data)

    def _deliver(self, parts: list[str], data: bytes) -> None:
        for name in self._ports:
            if named(name, parts):
                self.send_to(name, data)

    def _list(self, driver: Any) -> list[str]:
        return list(driver.get_output_names())

    def _open(self, driver: Any, name: str) -> Any:
        return driver.open_output(name)

    def _scanned(self, wanted: list[str]) -> None:
        with self._lock:
            self._looked_for = wanted
            if wanted is self.wanted:
                while self._waiting:
                    self._deliver(*self._waiting.popleft())
                self._settled.set()
