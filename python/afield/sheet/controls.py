"""The set's part of sheet.toml: where its parameters lie, and the sources that drive parameters."""

import re
from collections.abc import Mapping
from typing import Any, Literal

BLENDS = ("alpha", "add", "multiply", "screen")
LANDINGS = ("save", "beat", "bar", "take")
SIDES = ("none", "a", "b")  # of the crossfader
QUANTA = ("off", "beat", "bar")  # what a preset that is pressed waits for
#: These belong to the moment. Saved while on, they would spoil an export and the next opening.
PASSING = ("_master.blackout", "_master.freeze")

_CHANNEL = r"(1[0-6]|[1-9]|\*)"
_NUMBER = r"(12[0-7]|1[01]\d|[1-9]?\d|\*)"
# For each kind of source, its forms and the advice for one that fits none of them.
_SOURCES = {
    "midi": (
        rf"(cc|note|program)/{_CHANNEL}/{_NUMBER}|(bend|pressure)/{_CHANNEL}",
        "write midi:cc/1/74, midi:note/1/60, midi:program/1/5, midi:bend/1 or midi:pressure/1, "
        "with a channel from 1 to 16 and a number from 0 to 127, or * for any",
    ),
    "osc": (r"/[^#]+(#\d{1,3})?", "write osc:/address, or osc:/address#1 for its second argument"),
    "sound": (
        r"level|bass|mid|treble|onset|pulse|band/\d",
        "write sound: and then level, bass, mid, treble, onset, pulse, or band/0 to band/9",
    ),
    "key": (
        r"[^\sA-Z]|space|enter|tab|backspace|insert|delete|left|right|up|down|home|end|pageUp|pageDown",
        "write key: and then what the key types with no Shift, such as key:a, or one of space, "
        "enter, tab, backspace, insert, delete, left, right, up, down, home, end, pageUp, pageDown",
    ),
    "tempo": (r"beat|bar", "write tempo:beat or tempo:bar"),
}


def source_advice(source: str) -> str | None:
    """How to mend `source`, or None if a parameter can be bound to it."""
    kind, _, rest = source.partition(":")
    if kind not in _SOURCES:
        return "start it with midi:, osc:, key:, sound: or tempo:"
    form, advice = _SOURCES[kind]
    return None if re.fullmatch(form, rest, re.ASCII) else advice


def is_cue(preset: Mapping[str, Any]) -> bool:
    """Whether a preset also moves the playhead, or starts or stops boxes."""
    return "playhead" in preset or bool(preset.get("start") or preset.get("stop"))


def key_path(address: str, part: Literal["params", "keys", "bind"]) -> list[str]:
    """The keys that lead to the saved value, the keyframes or the binding of `address`.

    No box's name starts with `_`, so such addresses are the set's: `_layers.a.opacity` is
    `opacity` in the table `[layers.a]`.
    """
    if not address.startswith("_"):
        box, _, name = address.partition(".")
        return ["boxes", box, part, name]
    table, _, name = address[1:].rpartition(".")
    return [*table.split(".", 1), *([] if part == "params" else [part]), name]
