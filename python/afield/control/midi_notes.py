"""Knows which MIDI messages leave a device sounding or playing, and what ends each."""

from collections.abc import Sequence

_NOTE_OFF, _NOTE_ON, _CONTROL, _SUSTAIN = 0x80, 0x90, 0xB0, 64
_START, _CONTINUE, _STOP = 0xFA, 0xFB, 0xFC


def ending_of(data: Sequence[int]) -> tuple[bytes, bool]:
    """The message that ends this note, pedal or song, and whether `data` leaves it going.

    Of any other message, no bytes and False.
    """
    kind, channel = data[0] & 0xF0, data[0] & 0x0F
    if kind in (_NOTE_ON, _NOTE_OFF):
        # Many lamps take no notice of a note-off.
        return bytes([_NOTE_ON | channel, data[1], 0]), kind == _NOTE_ON and data[2] > 0
    if kind == _CONTROL and data[1] == _SUSTAIN:
        return bytes([data[0], _SUSTAIN, 0]), data[2] >= 64
    if data[0] in (_START, _CONTINUE, _STOP):
        return bytes([_STOP]), data[0] != _STOP
    return b"", False
