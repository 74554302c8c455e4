"""MIDI ports through RtMidi, with the calls that mido has for any of its back ends.

RtMidi holds Python's lock while it waits for the system. So here no port calls back into Python,
which could deadlock, and one client lists the ports for good, where mido makes two each time.
"""

import time
from collections.abc import Callable
from typing import Any

from afield._extras import require
from afield.errors import Error
from afield.platform import devices

_CLIENT = "afield"
_QUEUED = 8192  # messages, between two frames


def open_driver() -> Any:
    """mido's MIDO_BACKEND chooses, as with "mido.backends.rtmidi/UNIX_JACK"."""
    mido = require("mido", "midi")
    if not mido.backend.name.endswith(".rtmidi"):
        return mido
    if not mido.backend.api and (refusal := devices.midi_refusal()):
        raise Error(f"there is no MIDI on this machine, since {refusal}")
    return _Driver(mido.backend.api or "UNSPECIFIED")


class _Driver:
    def __init__(self, api: str) -> None:
        self._library = require("rtmidi", "midi")
        self._api = getattr(self._library, f"API_{api}", self._library.API_UNSPECIFIED)
        self._listers: dict[Any, Any] = {}

    def get_input_names(self) -> list[str]:
        return self._names(self._library.MidiIn)

    def get_output_names(self) -> list[str]:
        return self._names(self._library.MidiOut)

    def open_input(self, name: str, callback: Callable[[Any, float], None]) -> "Port":
        client = self._library.MidiIn(self._api, _CLIENT, _QUEUED)
        client.ignore_types(sysex=True, timing=False, active_sense=True)
        return Port(client, name, callback)

    def open_output(self, name: str) -> "Port":
        return Port(self._library.MidiOut(self._api, _CLIENT), name, None)

    def _names(self, kind: Any) -> list[str]:
        if kind not in self._listers:
            self._listers[kind] = kind(self._api, _CLIENT)
        # The near ends of our own connections are listed as if they were devices.
        return [name for name in self._listers[kind].get_ports() if not name.startswith(_CLIENT)]


class Port:
    def __init__(
        self, client: Any, name: str, callback: Callable[[Any, float], None] | None
    ) -> None:
        self._client, self._callback = client, callback
        self._decode = require("mido", "midi").Message.from_bytes
        self._arrived_at = self._drained_at = time.monotonic()
        client.open_port(client.get_ports().index(name), "in" if callback else "out")

    def drain(self) -> None:
        """Call back with each message that has come, and its time on the monotonic clock."""
        assert self._callback
        began = time.monotonic()
        for _ in range(_QUEUED):
            if (received := self._client.get_message()) is None:
                break
            data, gap = received
            self._arrived_at = min(max(self._arrived_at + gap, self._drained_at), time.monotonic())
            try:
                message = self._decode(data)
            except ValueError:
                continue
            self._callback(message, self._arrived_at)
        self._drained_at = began

    def send(self, message: Any) -> None:
        self._client.send_message(message.bytes())

    def close(self) -> None:
        self._client.close_port()
        self._client.delete()
