"""Opens MIDI input ports as they appear, and decodes their messages for the controllers."""

import contextlib
import threading
import time
from collections import deque
from functools import partial
from typing import Any, NamedTuple

from afield._extras import require
from afield.api.notices import mended, notice
from afield.errors import Error
from afield.platform import devices
from afield.protocol.events import MidiMessageEvent

MAX_A_FRAME = 1024
TIMING = frozenset({"clock", "start", "continue", "stop", "songpos"})
_SCAN_SECONDS = 0.5
_LOOPBACK = "Midi Through"  # ALSA's own port, which is there with no device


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


class MidiPorts:
    """Listens to every input whose name has one of `wanted` in it, or to all if that is empty."""

    def __init__(self, wanted: list[str]) -> None:
        self.wanted = wanted
        self.names: list[str] = []
        self._inbox: deque[MidiMessageEvent] = deque(maxlen=MAX_A_FRAME)
        self._ports: dict[str, Any] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="afield MIDI", daemon=True)
        self._thread.start()

    def poll(self) -> list[MidiMessageEvent]:
        return [self._inbox.popleft() for _ in range(len(self._inbox))]

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1.0)

    def _watch(self) -> None:
        try:
            mido = require("mido", "midi")
            self._scan(mido)
            while not self._closing.wait(_SCAN_SECONDS):
                # A device that is pulled out while the ports are being listed spoils that list.
                with contextlib.suppress(OSError, ValueError, RuntimeError):
                    self._scan(mido)
        except Error as error:
            notice("midi", error.message)
        except (OSError, ImportError, RuntimeError, SystemError) as error:
            notice("midi", f"MIDI is not available on this machine: {error}")
        finally:
            for port in self._ports.values():
                port.close()

    def _scan(self, mido: Any) -> None:
        usual = mido.backend.name.endswith(".rtmidi") and not mido.backend.api
        if usual and (refusal := devices.midi_refusal()):
            notice("midi", f"there is no MIDI on this machine, since {refusal}")
            return
        found = mido.get_input_names()
        parts = [part.casefold() for part in self.wanted] or [""]
        names = [name for name in found if any(part in name.casefold() for part in parts)]
        for name in self._ports.keys() - names:
            self._ports.pop(name).close()
            notice(
                f"midi {name}", f"the MIDI device {name} has gone: its values hold until it is back"
            )
        for name in [name for name in names if name not in self._ports]:
            try:
                self._ports[name] = mido.open_input(name, callback=partial(self._receive, name))
            except OSError as error:
                notice(f"midi {name}", f"cannot open the MIDI device {name}: {error}")
            else:
                mended(f"midi {name}")
        if not self.names:
            self._note_missing(found)
        self.names = list(self._ports)

    def _note_missing(self, found: list[str]) -> None:
        others = f" (there is {', '.join(found)})" if found else ""
        for part in self.wanted:
            if not any(part.casefold() in name.casefold() for name in found):
                notice(f"midi {part}", f'no MIDI device is named "{part}"{others}: waiting for it')
        if not self.wanted and all(name.startswith(_LOOPBACK) for name in found):
            notice("midi devices", "no MIDI device is plugged in: waiting for one")

    def _receive(self, port: str, message: Any) -> None:
        fields = message.dict()
        del fields["time"]
        event = MidiMessageEvent(port, fields)
        if message.type in TIMING:
            event.at = time.monotonic()
        elif "channel" not in fields:
            return
        if len(self._inbox) == MAX_A_FRAME:
            text = f"{port} sends over {MAX_A_FRAME} MIDI messages a frame: the oldest are dropped"
            notice("midi flood", text)
        self._inbox.append(event)
