"""Listens to MIDI inputs for the controllers, and turns messages into sources and values."""

import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from afield.api.notices import notice
from afield.control.echoes import Echoes
from afield.control.midi_ports import PortWatcher, named
from afield.protocol.events import MidiMessageEvent

MAX_A_FRAME = 1024
TIMING = frozenset({"clock", "start", "continue", "stop", "songpos"})
_LOOPBACK = "Midi Through"  # ALSA's own port, which is there with no device
_STATUS = {"note": 0x90, "cc": 0xB0, "program": 0xC0, "pressure": 0xD0, "bend": 0xE0}


class MidiEvent(NamedTuple):
    """A MIDI message, as a handler gets it."""

    #: "cc", "note", "program", "bend" or "pressure".
    kind: str
    #: From 1 to 16.
    channel: int
    #: The controller, note or program, from 0 to 127. None for a bend or a pressure.
    number: int | None
    #: From 0 to 1. A note's is its velocity, and 0 as it ends. A bend rests at 0.5.
    value: float
    port: str

    @property
    def source(self) -> str:
        """What `from` would say in a binding to it."""
        return _sources(self)[0]


def _sources(event: MidiEvent) -> list[str]:
    numbers = [""] if event.number is None else [f"/{event.number}", "/*"]
    return [f"midi:{event.kind}/{on}{number}" for on in (event.channel, "*") for number in numbers]


def decode(message: dict[str, Any], port: str) -> tuple[MidiEvent, list[str]] | None:
    """What a mido message's dictionary means, and every source that matches it."""
    number: int | None = None
    match message["type"]:
        case "control_change":
            kind, number, value = "cc", message["control"], message["value"] / 127
        case "note_on":
            kind, number, value = "note", message["note"], message["velocity"] / 127
        case "note_off":
            kind, number, value = "note", message["note"], 0.0
        case "program_change":
            kind, number, value = "program", message["program"], 1.0
        case "pitchwheel":
            kind, value = (
                "bend",
                0.5 + message["pitch"] / (16382 if message["pitch"] > 0 else 16384),
            )
        case "aftertouch":
            kind, value = "pressure", message["value"] / 127
        case _:
            return None
    event = MidiEvent(kind, message["channel"] + 1, number, value, port)
    return event, _sources(event)


def encode(source: str, value: float) -> bytes:
    """The message that `decode` takes for this source, which has no *, and a value from 0 to 1."""
    kind, channel, *number = source.removeprefix("midi:").split("/")
    data = [_STATUS[kind] + int(channel) - 1, *map(int, number)]
    if kind == "bend":
        pitch = 8192 + round((value - 0.5) * (16382 if value > 0.5 else 16384))
        return bytes([*data, pitch & 0x7F, pitch >> 7])
    return bytes(data if kind == "program" else [*data, round(value * 127)])


def control_of(data: Sequence[int]) -> tuple[bytes, bytes]:
    """A message as the bytes that say which control it is for, and those of its value."""
    cut = 1 if data[0] >= _STATUS["pressure"] else 2
    return bytes(data[:cut]), bytes(data[cut:])


class MidiPorts(PortWatcher):
    """Listens to every input whose name has one of `wanted` in it, or to all if that is empty."""

    def __init__(self, wanted: list[str], echoes: Echoes) -> None:
        self._inbox: deque[MidiMessageEvent] = deque(maxlen=MAX_A_FRAME)
        self._echoes = echoes
        self._had_device = False
        super().__init__(wanted)

    def poll(self) -> list[MidiMessageEvent]:
        return [self._inbox.popleft() for _ in range(len(self._inbox))]

    def _list(self, driver: Any) -> list[str]:
        return list(driver.get_input_names())

    def _open(self, driver: Any, name: str) -> Any:
        return driver.open_input(name, callback=partial(self._receive, name))

    def _wants(self, name: str, wanted: list[str]) -> bool:
        return named(name, wanted or [""])

    def _note_missing(self, wanted: list[str]) -> None:
        super()._note_missing(wanted)
        self._had_device |= not all(name.startswith(_LOOPBACK) for name in self.found)
        if not wanted and not self._had_device:
            notice("midi devices", "no MIDI device is plugged in: waiting for one")

    def _receive(self, port: str, message: Any, at: float | None = None) -> None:
        at = at or time.monotonic()
        fields = message.dict()
        del fields["time"]
        event = MidiMessageEvent(port, fields)
        if message.type in TIMING:
            event.at = at
        elif "channel" not in fields or self._echoes.is_echo(*control_of(message.bytes()), at):
            return
        if len(self._inbox) == MAX_A_FRAME:
            text = f"{port} sends over {MAX_A_FRAME} MIDI messages a frame: the oldest are dropped"
            notice("midi flood", text)
        self._inbox.append(event)
