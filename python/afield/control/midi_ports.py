"""Keeps MIDI ports open as their devices come and go. The inputs and the outputs both do."""

import contextlib
import threading
import time
from abc import abstractmethod
from typing import Any

from afield.api.notices import mended, notice
from afield.control.midi_driver import Driver, open_driver
from afield.errors import Error

SCAN_SECONDS = 0.5
FAILURES = (OSError, ValueError, RuntimeError, SystemError)


def named(name: str, parts: list[str]) -> bool:
    """Whether a port's name has one of these in it, in either case."""
    return any(part.casefold() in name.casefold() for part in parts)


class PortWatcher:
    """A thread that holds open each port with one of `wanted` in its name."""

    _sends = False

    def __init__(self, wanted: list[str]) -> None:
        self.wanted = wanted
        #: The ports that are open, and all that there are.
        self.names: list[str] = []
        self.found: list[str] = []
        self._ports: dict[str, Any] = {}
        #: Held to use a port, so that it is not closed meanwhile.
        self._lock = threading.RLock()
        self._met: set[str] = set()  # the parts of `wanted` that a device has had
        self._driver: Any = None
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="afield MIDI", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(1.0)

    @abstractmethod
    def _list(self, driver: Any) -> list[str]:
        """The names of the driver's inputs, or of its outputs."""

    @abstractmethod
    def _open(self, driver: Any, name: str) -> Any:
        """The port of one of those names."""

    def _wants(self, name: str, wanted: list[str]) -> bool:
        return named(name, wanted)

    def _scanned(self, wanted: list[str]) -> None:
        """Called after each look for `wanted`, whatever came of it."""

    def _watch(self) -> None:
        worked = False
        while not self._closing:
            self._wake.clear()
            wanted, due = self.wanted, time.monotonic() + SCAN_SECONDS
            try:
                self._driver = self._driver or open_driver(self._sends)
                self._scan(self._driver, wanted)
                worked = True
                self._scanned(wanted)
                while self._ports and isinstance(self._driver, Driver) and not self._is_due(due):
                    self._driver.exchange()
            except Error as error:
                if not self._ports:
                    notice("midi", error.message)
                self._lose(list(self._ports), [])
                self.found = self.names = []
            except (*FAILURES, ImportError) as error:
                # A device that is pulled out while the ports are being listed spoils that list.
                if not worked:
                    notice("midi", f"MIDI is not available on this machine: {error}")
            self._scanned(wanted)
            if not self._closing:
                self._wake.wait(due - time.monotonic() if worked else 10 * SCAN_SECONDS)
        if isinstance(self._driver, Driver):
            self._driver.close()
        else:
            self._lose(list(self._ports), list(self._ports))

    def _is_due(self, moment: float) -> bool:
        return self._closing or self._wake.is_set() or time.monotonic() >= moment

    def _scan(self, driver: Any, wanted: list[str]) -> None:
        found = self._list(driver)
        names = [name for name in found if self._wants(name, wanted)]
        self._lose([name for name in self._ports if name not in names], found)
        for name in [name for name in names if name not in self._ports]:
            try:
                port = self._open(driver, name)
            except FAILURES as error:
                notice(f"midi {name}", f"cannot open the MIDI device {name}: {error}")
            else:
                with self._lock:
                    self._ports[name] = port
                mended(f"midi {name}", f"the MIDI device {name} is back")
        self.found, self.names = found, list(self._ports)
        self._note_missing(wanted)

    def _lose(self, names: list[str], found: list[str]) -> None:
        for name in names:
            with self._lock:
                port = self._ports.pop(name)
            with contextlib.suppress(Error, *FAILURES):
                port.close()
            if name not in found:
                notice(f"midi {name}", f"the MIDI device {name} has gone: waiting for it")

    def _note_missing(self, wanted: list[str]) -> None:
        for part in set(wanted) - self._met:
            if any(named(it, [part]) for it in self.found):
                self._met.add(part)
                mended(f"midi {part}", f'a MIDI device named "{part}" has come')
        others = f" (there is {', '.join(self.found)})" if self.found else ""
        for part in (part for part in wanted if part not in self._met):
            notice(f"midi {part}", f'no MIDI device is named "{part}"{others}: waiting for it')
