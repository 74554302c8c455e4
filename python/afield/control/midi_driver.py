"""MIDI ports through RtMidi in a worker, whose inputs open as those of mido's back ends do.

A port's `send` only queues. All else waits, and is for the thread of a `PortWatcher`.
"""

import contextlib
import queue
import threading
from collections.abc import Callable
from typing import Any

from afield._extras import require
from afield.api.notices import notice
from afield.errors import Error
from afield.platform import devices
from afield.protocol.worker import Worker

_QUEUED = 8192  # messages
_TURN_SECONDS = 0.05


def open_driver(sends: bool) -> Any:
    """mido's MIDO_BACKEND chooses, as with "mido.backends.rtmidi/UNIX_JACK". Only RtMidi sends."""
    mido = require("mido", "midi")
    if not (sends or mido.backend.name.endswith(".rtmidi")):
        return mido
    if not mido.backend.api and (refusal := devices.midi_refusal()):
        raise Error(f"there is no MIDI on this machine, since {refusal}")
    return Driver(mido.backend.api or "UNSPECIFIED")


class Driver:
    """Its calls raise Error if the worker has ended with all of its ports, and else OSError."""

    def __init__(self, api: str) -> None:
        self._worker = Worker("afield.control.midi_worker", api, outlasts=True)
        self._decode = require("mido", "midi").Message.from_bytes
        self._callbacks: dict[str, Callable[[Any, float], None]] = {}
        self._unsent: queue.SimpleQueue[tuple[str, list[int]] | threading.Event]
        self._unsent = queue.SimpleQueue()

    def get_input_names(self) -> list[str]:
        return list(self._call("names", "MidiIn"))

    def get_output_names(self) -> list[str]:
        return list(self._call("names", "MidiOut"))

    def open_input(self, name: str, callback: Callable[[Any, float], None]) -> "Port":
        self._call("open", "MidiIn", name)
        self._callbacks[name] = callback
        return Port(self, name)

    def open_output(self, name: str) -> "Port":
        self._call("open", "MidiOut", name)
        return Port(self, name)

    def exchange(self) -> None:
        """Pass messages on, after a short wait for some."""
        if not self._callbacks:
            self._send(_TURN_SECONDS)
            return
        for name, data, at in self._call("receive", _TURN_SECONDS):
            with contextlib.suppress(ValueError):
                self._callbacks[name](self._decode(data), at)

    def flush(self) -> None:
        """On another thread: wait until what is queued has been sent."""
        self._unsent.put(sent := threading.Event())
        sent.wait(1.0)

    def close(self) -> None:
        """It closes the ports that are open, after what is queued, and leaves no note sounding."""
        with contextlib.suppress(Error, OSError):
            if self._worker.running:
                self._send(0)
        self._worker.close()

    def _send(self, wait: float) -> None:
        with contextlib.suppress(queue.Empty):
            taken = [self._unsent.get(timeout=wait)]
            taken += [self._unsent.get() for _ in range(self._unsent.qsize())]
            self._call("send", [it for it in taken if isinstance(it, tuple)])
            for mark in (it for it in taken if isinstance(it, threading.Event)):
                mark.set()

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            return self._worker.call(method, *arguments)
        except Error as error:
            if self._worker.running:
                raise OSError(error.message) from None
            raise Error("the MIDI system has stopped, or does not answer") from None


class Port:
    def __init__(self, driver: Driver, name: str) -> None:
        self._driver, self._name = driver, name

    def send(self, data: bytes) -> None:
        if self._driver._unsent.qsize() < _QUEUED:
            self._driver._unsent.put((self._name, list(data)))
        else:
            notice(f"midi {self._name}", f"{self._name} is too slow for its MIDI: some is dropped")

    def close(self) -> None:
        self._driver._callbacks.pop(self._name, None)
        if self._driver._worker.running:
            self._driver._call("close", self._name)
        else:  # or it would be played when the device is back
            self._driver._unsent = queue.SimpleQueue()
