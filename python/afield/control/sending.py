"""`sendOsc` and `sendMidi`, and the outbox that holds their destinations.

The arguments are checked wherever a box runs, so that the cue and `check` find a mistake. Only a
playing sheet and a script send anything.
"""

import math
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

from afield import _context
from afield._engine import Run
from afield._extras import require
from afield.api.arguments import finite
from afield.api.notices import notice
from afield.control.midi import encode
from afield.control.midi_notes import ending_of
from afield.control.midi_out import MidiOutputs
from afield.control.osc_out import OscDestination
from afield.errors import ArgumentError, Error
from afield.sheet import Settings
from afield.sheet.controls import source_advice

_MAX_DESTINATIONS = 64
_MAX_DATAGRAM = 65_507
_MAX_FLOAT = 3.4e38
#: One whole message of MIDI 1.0: a status, and as many bytes of data as it takes.
_MIDI_MESSAGE = re.compile(
    rb"[\x80-\xbf\xe0-\xef\xf2][\0-\x7f]{2}|[\xc0-\xdf\xf1\xf3][\0-\x7f]|\xf0[\0-\x7f]*\xf7"
    rb"|[\xf6\xf8\xfa-\xfc\xfe\xff]"
)


class Outbox:
    def __init__(self) -> None:
        #: What `to` says in [osc] and in [midi].
        self.osc_to: tuple[str, int] | None = None
        self.midi_to: list[str] = []
        self.midi: MidiOutputs | None = None
        self._osc: dict[tuple[str, int], OscDestination] = {}
        #: By where it went and the message that ends it: the runs that began each sounding note.
        self._notes: dict[tuple[tuple[str, ...], bytes], set[Run]] = {}

    def configure(self, settings: Settings) -> None:
        place = settings.get("osc", {}).get("to")
        self.osc_to = (place[0], place[1]) if place else None
        self.midi_to = settings.get("midi", {}).get("to", [])

    @property
    def osc_reached(self) -> bool:
        return not (self.osc_to in self._osc and self._osc[self.osc_to].absent)

    def open_midi(self, parts: list[str]) -> MidiOutputs:
        self.midi = self.midi or MidiOutputs()
        self.midi.want(parts)
        return self.midi

    def send_midi(self, parts: list[str], data: bytes) -> None:
        outputs = self.open_midi(parts)
        outputs.send(parts, data)
        ending, going = ending_of(data)
        if not going:
            self._notes.pop((tuple(parts), ending), None)
        elif threading.current_thread() is threading.main_thread():  # no other knows its run
            self._notes.setdefault((tuple(parts), ending), set()).add(Run.current())
        if _context.current().mode == "script":
            outputs.settle()

    def end_orphans(self) -> None:
        """End the notes that only ended runs began, since no code is left that would."""
        for (parts, ending), runs in list(self._notes.items()):
            runs -= {run for run in runs if run.retired}
            if not runs:
                self.send_midi(list(parts), ending)

    def open_osc(self, place: tuple[str, int]) -> OscDestination:
        if place not in self._osc and len(self._osc) == _MAX_DESTINATIONS:
            self._osc.pop(next(iter(self._osc))).close()
        self._osc[place] = self._osc.pop(place) if place in self._osc else OscDestination(*place)
        return self._osc[place]

    def send_osc(self, place: tuple[str, int], address: str, arguments: list[Any]) -> None:
        script = _context.current().mode == "script"
        try:
            builder = require("pythonosc.osc_message_builder", "osc").OscMessageBuilder(address)
        except Error as error:
            if script:
                raise
            notice("osc", error.message)
            return
        for argument in arguments:
            builder.add_arg(argument)
        if len(datagram := builder.build().dgram) > _MAX_DATAGRAM:
            raise ArgumentError(f"an OSC message holds {_MAX_DATAGRAM:,} bytes at most")
        destination = self.open_osc(place)
        if script:
            destination.settle()
        destination.send(datagram)

    def check(self) -> None:
        """Call it now and then, to hear of destinations that are not there."""
        for destination in list(self._osc.values()):
            destination.check()

    def close(self) -> None:
        for port in (self.midi, *self._osc.values()):
            if port:
                port.close()
        self.midi, self._osc, self._notes = None, {}, {}
        self.configure({})


outbox = Outbox()


def sendOsc(address: str, *arguments: Any, to: tuple[str, int] | None = None) -> None:
    """Send an OSC message over UDP, to `(host, port)` or else to `to` in sheet.toml's [osc].

    An argument is an int, a float, text, bytes, True, False or None. A list, vector, colour or
    array gives each of its numbers. It never waits: a host that is missing gets one warning.
    Nothing is sent from a render, a replay, `check` or the cue.
    """
    if not isinstance(address, str) or not re.fullmatch(r"/[^\s\0#]*", address):
        raise ArgumentError(f"an OSC address starts with /, and has no space or #: not {address!r}")
    place = outbox.osc_to if to is None else _place(to)
    if place is None:
        raise ArgumentError(
            'sendOsc has nowhere to send: give to=("127.0.0.1", 9001), '
            'or put to = ["127.0.0.1", 9001] under [osc] in sheet.toml'
        )
    values = list(_osc_values(arguments))
    if _context.is_live():
        outbox.send_osc(place, address, values)


def _place(to: Any) -> tuple[str, int]:
    match to:
        case [str(host), Integral() as port] if host and 0 < int(port) <= 0xFFFF:
            return host, int(port)
    raise ArgumentError(f'to is (host, port), such as ("127.0.0.1", 9001), not {to!r:.60}')


def _osc_values(arguments: Iterable[Any]) -> Iterator[Any]:
    for given in arguments:
        value = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
            raise ArgumentError(f"OSC cannot carry the text {value!r:.40}: send it as bytes")
        if isinstance(value, bytes | bytearray):
            if not value:
                raise ArgumentError("an OSC blob needs at least one byte")
            yield bytes(value)
        elif value is None or isinstance(value, bool | str):
            yield value
        elif isinstance(value, int | float):
            if not abs(value) < (2**63 if isinstance(value, int) else _MAX_FLOAT):
                raise ArgumentError(f"OSC cannot carry the number {value!r:.40}")
            yield value
        elif hasattr(value, "__len__") and not isinstance(value, dict | set):
            yield from _osc_values(value)
        else:
            raise ArgumentError(f"OSC carries numbers, text and bytes, not {value!r:.40}")


def sendMidi(message: str | Sequence[int], value: float = 1.0, *, to: str | None = None) -> None:
    """Send MIDI to each device with `to` in its name, or else to `to` in sheet.toml's [midi].

    `message` is named as a binding's source is, such as "note/1/60" or "cc/1/74", and `value` goes
    from 0 to 1. Or `message` is the bytes of any one message, such as [0x90, 60, 5] or a system
    exclusive. A device that is missing gets one warning. Nothing is sent from a render, a replay,
    `check` or the cue.

    A note, or the sustain pedal, ends with 0. Otherwise it ends with the run that began it: when
    its box is edited or stopped, or the show or script ends or crashes.
    """
    data = _named_message(message, value) if isinstance(message, str) else _whole_message(message)
    if to is not None and not isinstance(to, str):
        raise ArgumentError(f"to is a part of a MIDI device's name, not {to!r:.40}")
    if not (parts := outbox.midi_to if to is None else [to]):
        raise ArgumentError(
            'sendMidi has nowhere to send: give to="part of a name", '
            'or put to = ["part of a name"] under [midi] in sheet.toml'
        )
    if _context.is_live():
        outbox.send_midi(parts, data)


def _named_message(name: str, value: Any) -> bytes:
    source = f"midi:{name.removeprefix('midi:')}"
    if source_advice(source) or "*" in source:
        raise ArgumentError(
            f'"{name}" is not a MIDI message: write cc/1/74, note/1/60, program/1/5, bend/1 or '
            "pressure/1, with a channel from 1 to 16 and a number from 0 to 127"
        )
    if not math.isclose(held := min(max(finite("value", value), 0.0), 1.0), value, abs_tol=0.5):
        text = f"sendMidi takes a value from 0 to 1, so {value:g} is sent as {held:g}"
        notice(f"range of {source}", f"{text}: divide MIDI's own numbers by 127")
    return encode(source, held)


def _whole_message(message: Any) -> bytes:
    try:
        data = bytes([*message])
    except (TypeError, ValueError):
        data = b""
    if not _MIDI_MESSAGE.fullmatch(data):
        raise ArgumentError(
            f'a MIDI message is a name such as "note/1/60", or bytes such as [0x90, 60, 127], '
            f"not {message!r:.60}"
        )
    return data
