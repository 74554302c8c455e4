"""Keeps MIDI ports open as their devices come and go. The inputs and the outputs both do."""

import threading
from typing import Any

from afield.api.notices import mended, notice
from afield.control.midi_driver import open_driver
from afield.errors import Error

SCAN_SECONDS = 0.5
FAILURES = (OSError, ValueError, RuntimeError, SystemError)


def named(name: str, parts: list[str]) -> bool:
    """Whether a port's name has one of these in it, in either case."""
    return any(part.casefold() in name.casefold() for part in parts)


class PortWatcher:
    """A thread that holds open each port with one of `wanted` in its name."""

    def __init__(self, wanted: list[str]) -> None:
        self.wanted = wanted
        #: The ports that are open, and all that there are.
        self.names: list[str] = []
        self.found: list[str] = []
        self._ports: dict[str, Any] = {}
        #: Held to use a port, so that it is not closed meanwhile.
        self._lock = threading.RLock()
        self._met: set[str] = set()  # the parts of `wanted` that a device has had
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="afield MIDI", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(1.0)

    def _list(self, driver: Any) -> list[str]:
        raise NotImplementedError

    def _open(self, driver: Any, name: str) -> Any:
        raise NotImplementedError

    def _wants(self, name: str, wanted: list[str]) -> bool:
        return named(name, wanted)

    def _scanned(self, wanted: list[str]) -> None:
        """Called after each look for `wanted`, whatever came of it."""

    def _watch(self) -> None:
        driver, worked = None, False
        while not self._closing:
            self._wake.clear()
            wanted, rest = self.wanted, SCAN_SECONDS
            try:
                driver = driver or open_driver()
                self._scan(driver, wanted)
                worked = True
            except Error as error:
                notice("midi", error.message)
                rest *= 10
            except (*FAILURES, ImportError) as error:
                # A device that is pulled out while the ports are being listed spoils that list.
                if not worked:
                    notice("midi", f"MIDI is not available on this machine: {error}")
                    rest *= 10
            self._scanned(wanted)
            if not self._closing:
                self._wake.wait(rest)
        for name in list(self._ports):
            self._drop(name)

    def _scan(self, driver: Any, wanted: list[str]) -> None:
        found = self._list(driver)
        names = [name for name in found if self._wants(name, wanted)]
        for name in self._ports.keys() - names:
            self._drop(name)
            if name not in found:
                notice(f"midi {name}", f"the MIDI device {name} has gone: waiting for it")
        for name in [name for name in names if name not in self._ports]:
            try:
                port = self._open(driver, name)
            except FAILURES as error:
                notice(f"midi {name}", f"cannot open the MIDI device {name}: {error}")
            else:
                with self._lock:
                    self._ports[name] = port
                mended(f"midi {name}")
        self.found, self.names = found, list(self._ports)
        self._note_missing(wanted)

    def _drop(self, name: str) -> None:
        with self._lock:
            port = self._ports.pop(name)
        port.close()

    def _note_missing(self, wanted: list[str]) -> None:
        self._met.update(part for part in wanted if any(named(it, [part]) for it in self.found))
        others = f" (there is {', '.join(self.found)})" if self.found else ""
        for part in (part for part in wanted if part not in self._met):
            notice(f"midi {part}", f'no MIDI device is named "{part}"{others}: waiting for it')
