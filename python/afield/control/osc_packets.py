"""Reads an OSC datagram into events, for `OscPort`: every type of OSC 1.0 and 1.1, and bundles.

python-osc reads each value. Its readers of whole messages and bundles are not used, since they
skip the types that they lack, misread what follows, and never return from a negative size.
"""

import math
import struct
from collections.abc import Iterator
from typing import Any

from afield._extras import require
from afield.protocol.events import OscEvent

_MAX_DEPTH = 32  # of bundles, and of arrays
_MAX_KNOWN, _MAX_HEAD = 4096, 256  # messages, and the bytes of each one's address and types
_BUNDLE_HEADER = 16
_IMMEDIATELY = 1  # the time tag that means now
_SECONDS_TO_1970 = 2_208_988_800  # from 1900, where time tags start

#: The types that have no bytes. I is an impulse, which OSC 1.0 calls infinitum.
_CONSTANTS = {"T": True, "F": False, "N": None, "I": True}
_READERS = {
    "i": "get_int",
    "h": "get_int64",
    "f": "get_float",
    "d": "get_double",
    "s": "get_string",
    "S": "get_string",
    "b": "get_blob",
    "c": "get_int",
    "r": "get_rgba",
    "m": "get_midi",
    "t": "get_uint64",
}


class PacketReader:
    def __init__(self) -> None:
        self._types = require("pythonosc.parsing.osc_types", "osc")
        #: Messages of plain numbers, by their address and types: the address, and their reader.
        self._known: dict[bytes, tuple[str, struct.Struct]] = {}

    def events(self, datagram: bytes) -> list[OscEvent]:
        """Its messages, in order. Raises ValueError, with the cause, if any cannot be taken."""
        try:
            return [self._message(part) for part in _unbundle(datagram)]
        except self._types.ParseError:
            raise ValueError("a message is cut short, or its text is not UTF-8") from None

    def _message(self, data: bytes) -> OscEvent:
        """A controller sends the same few messages over and over, and these are read at once."""
        head = data[: data.find(b"\0", data.find(b"\0,") + 1) // 4 * 4 + 4]
        if (known := self._known.get(head)) and len(data) == len(head) + known[1].size:
            numbers = known[1].unpack_from(data, len(head))
            if math.isfinite(sum(numbers)):
                return OscEvent(known[0], list(numbers))
        return self._new_message(data)

    def _new_message(self, data: bytes) -> OscEvent:
        address, index = self._types.get_string(data, 0)
        # The oldest senders leave the types out of a message that has no arguments.
        tags, index = self._types.get_string(data, index) if data[index:] else (",", index)
        if not address.startswith("/") or not tags.startswith(","):
            raise ValueError("a message lacks its address or its types")
        if set(tags[1:]) <= {"i", "f", "d"} and len(self._known) < _MAX_KNOWN and index < _MAX_HEAD:
            self._known[data[:index]] = (address, struct.Struct(f">{tags[1:]}"))
        arrays: list[list[Any]] = [[]]  # the arguments, and then each array that is open
        numbers: list[float] = []
        for tag in tags[1:]:
            if tag == "[" and len(arrays) <= _MAX_DEPTH:
                arrays[-1].append([])
                arrays.append(arrays[-1][-1])
            elif tag == "]" and len(arrays) > 1:
                arrays.pop()
            elif tag in "[]":
                raise ValueError(f"{address} has arrays that do not pair, or are nested too deeply")
            else:
                value, index = self._value(address, tag, data, index)
                arrays[-1].append(value)
                numbers += _numbers_in(tag, value)
        if len(arrays) > 1:
            raise ValueError(f"{address} has an array that does not end")
        # The arguments alone do not tell a colour from a number, or an array from a blob.
        told = "I" in tags or (numbers and ("r" in tags or "[" in tags))
        return OscEvent(address, arrays[0], numbers if told else None)

    def _value(self, address: str, tag: str, data: bytes, index: int) -> tuple[Any, int]:
        """One argument, as JSON can hold it, and where the next starts."""
        if tag in _CONSTANTS:
            return _CONSTANTS[tag], index
        if tag not in _READERS:
            raise ValueError(f"{address} has the type {tag!r}, which OSC does not define")
        value, end = getattr(self._types, _READERS[tag])(data, index)
        if index >= len(data) or end <= index:
            raise ValueError(f"{address} is cut short")
        if tag in "fd" and not math.isfinite(value):
            raise ValueError(f"{address} has {value}, which is not a finite number")
        if tag in "bm":
            value = list(value)
        elif tag == "c":
            # Senders in C widen a char with its sign.
            value = chr(value & 0xFF if -128 <= value < 0 else _character(address, value))
        elif tag == "t":
            value = 0.0 if value == _IMMEDIATELY else (value - (_SECONDS_TO_1970 << 32)) / 2**32
        return value, end


def _character(address: str, code: int) -> int:
    if not (0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF):
        raise ValueError(f"{address} has the character {code}, which Unicode does not define")
    return code


def _numbers_in(tag: str, value: Any) -> list[float]:
    """What a binding takes of one argument."""
    if tag == "r":
        return [part / 255 for part in value.to_bytes(4)]
    return [float(value)] if tag in "ihfdtTF" else []


def _unbundle(datagram: bytes, depth: int = 0) -> Iterator[bytes]:
    if not datagram.startswith(b"#bundle\0"):
        yield datagram
        return
    if depth == _MAX_DEPTH:
        raise ValueError(f"its bundles are nested more than {_MAX_DEPTH} deep")
    index = _BUNDLE_HEADER
    while index != len(datagram):
        start = index + 4
        index = start + int.from_bytes(datagram[index:start])
        if index > len(datagram):
            raise ValueError("a bundle's sizes do not add up")
        yield from _unbundle(datagram[start:index], depth + 1)
