"""Every key of sheet.toml. A new key is one line in SHEET or BOX, and a row in the manual."""

import re
from typing import Any

from afield.errors import Error
from afield.protocol.origin import MAX_SEED
from afield.sheet.addresses import CONTAINERS, OSC_HOST, OSC_PORT, address_advice
from afield.sheet.controls import BLENDS, LANDINGS, QUANTA, SIDES, source_advice
from afield.sheet.packages import requirement
from afield.sheet.schema import (
    At,
    Invalid,
    Rule,
    anything,
    by_address,
    flag,
    list_of,
    named,
    number,
    one_of,
    row,
    string,
    suggestion,
    table,
    whole,
)

FORMAT = 1

_NUMBER = number()


def parameter_value(value: Any, at: At) -> Any:
    """A number, true or false, text, the name of a choice, or a list of one to four numbers."""
    if isinstance(value, bool | str):
        return value
    if not isinstance(value, list):
        _NUMBER(value, at)
        return value
    if not 1 <= len(value) <= 4:
        raise at.wrong(value, "a list of one to four numbers")
    return [_NUMBER(item, at / index) for index, item in enumerate(value)]


_KEYS = list_of(
    table(
        {"t": _NUMBER, "value": parameter_value, "ease": one_of("linear", "smooth", "hold")},
        required=("t", "value"),
    ),
    "a list such as [{ t = 0.0, value = 1.0 }]",
)


def _keyframes(value: Any, at: At) -> list[dict[str, Any]]:
    keys = [{"ease": "linear", **key} for key in _KEYS(value, at)]
    return sorted(keys, key=lambda key: key["t"])


def _holds_bindings(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, dict) for item in value.values())


def _source(value: Any, at: At) -> str:
    if advice := source_advice(string(value, at)):
        raise at.wrong(value, "a source", f": {advice}")
    return str(value)


BINDING: dict[str, Rule] = {
    "from": _source,
    "range": row("[low, high]", _NUMBER, _NUMBER),
    "smooth": number(least=0),
    "takeover": flag,
    "component": whole(0, 3),
    "port": string,
    "feedback": flag,
}
_BINDING = table(BINDING, required=("from",))


def _monitor(value: Any, at: At) -> Any:
    """Its name, or its number."""
    is_name = isinstance(value, str) and not value.strip().isdecimal()
    return value if is_name else whole(0, 2**31 - 1)(value, at)


def _controls(rules: dict[str, Rule], *parameters: str) -> Rule:
    """One of the set's tables. Its `parameters` take keys and bindings, as a box's do."""
    keys, bind = (table(dict.fromkeys(parameters, rule)) for rule in (_keyframes, _BINDING))
    return table({**rules, "keys": keys, "bind": bind})


_FRACTION = number(0, 1)
_EXTENT = number(most=1, above=0)
_POINT = row("[x, y]", _NUMBER, _NUMBER)
_LAYER = {
    "opacity": _FRACTION,
    "blend": one_of(*BLENDS),
    "awake": flag,
    "mute": flag,
    "solo": flag,
    "side": one_of(*SIDES),
}
_MASTER = {"level": _FRACTION, "freeze": flag, "blackout": flag}
_BOXES = list_of(string, 'a list of boxes, such as ["intro"]')
_PRESET = {
    "fade": number(least=0),
    "values": by_address(parameter_value),
    "quantize": one_of(*QUANTA),
    "playhead": number(least=0),
    "start": _BOXES,
    "stop": _BOXES,
}


def _tempo_range(value: Any, at: At) -> list[float]:
    ends: list[float] = row("[slowest, fastest]", number(40, 300), number(40, 300))(value, at)
    if ends[0] >= ends[1]:
        raise at.wrong(value, "[slowest, fastest]")
    return ends


_TEMPO = {
    "bpm": number(20, 999),
    "bar": whole(1, 64),
    "follow": one_of("time", "timeline", "midi", "link", "sound"),
    "range": _tempo_range,
    "offset": _NUMBER,
    "quantize": one_of(*QUANTA),
}
_DEVICES = list_of(string, 'a list such as ["nanoKONTROL"]')
_PORT = whole(1, 65535)
_SOUND = {
    "file": string,
    "device": string,
    "output": string,
    "start": _NUMBER,
    "loop": flag,
    "follow": one_of("timeline", "time"),
    "volume": number(0, 16),
    "gain": number(0, 1000),
}
_POINTS = list_of(list_of(_POINT, "a list of [x, y]"), "a list of lists of [x, y]")
_OUTPUT = {
    "monitor": _monitor,
    "region": row("[x, y, width, height]", _FRACTION, _FRACTION, _EXTENT, _EXTENT),
    "corners": row("four of [x, y]", _POINT, _POINT, _POINT, _POINT),
    "grid": _POINTS,
    "masks": _POINTS,
    "feather": _FRACTION,
    "blend": row("[left, right, bottom, top]", _FRACTION, _FRACTION, _FRACTION, _FRACTION),
    "gamma": number(1, 4),
    "test_card": flag,
}


def _ndi_name(value: Any, at: At) -> str:
    if not (string(value, at).strip() and value.isprintable() and len(value.encode()) <= 40):
        raise at.wrong(value, "a name of 1 to 40 bytes")
    return str(value)


def _stream(value: Any, at: At) -> str:
    if advice := address_advice(string(value, at), CONTAINERS):
        raise at.wrong(value, "a stream's address", f": {advice}")
    return str(value)


def _even_side(value: Any, at: At) -> int:
    if whole(2, 8192)(value, at) % 2:
        raise at.wrong(value, "an even number")
    return int(value)


_SENT = {
    "region": _OUTPUT["region"],
    "size": row("[width, height]", _even_side, _even_side),
    "fps": whole(1, 240),
}
#: Each kind of output, by the key that says where it goes.
OUTPUTS: dict[str, dict[str, Rule]] = {
    "monitor": _OUTPUT,
    "ndi": {"ndi": _ndi_name, **_SENT, "alpha": flag},
    "stream": {"stream": _stream, **_SENT, "bitrate": number(0.1, 500)},
}


def _output(value: Any, at: At) -> Any:
    kinds = [kind for kind in OUTPUTS if kind in value] if isinstance(value, dict) else []
    if len(kinds) > 1:
        raise Invalid(at.path, f"{at.name} has both {kinds[0]} and {kinds[1]}: give each an output")
    if isinstance(value, dict) and not kinds:
        hint = next(filter(None, (suggestion(key, OUTPUTS) for key in value)), "")
        raise Invalid(at.path, f'{at.name} needs a "monitor", an "ndi" or a "stream"{hint}')
    kind = kinds[0] if kinds else "monitor"
    return table(OUTPUTS[kind], required=(kind,))(value, at)


def _outputs(value: Any, at: At) -> Any:
    tables = list_of(_output, "tables headed [[outputs]]")(value, at)
    places = [it.get("ndi") or it.get("stream") for it in tables]
    for index, place in enumerate(places):
        if place and place in places[:index]:
            raise Invalid((at / index).path, f"{(at / index).name} goes where an earlier one does")
    return tables


def _osc_place(value: Any, at: At) -> Any:
    wanted, items = '["host", port]', value if isinstance(value, list) else [value]
    if len(items) > 1 and all(isinstance(it, list) for it in items):
        raise at.wrong(value, f"one {wanted}", ": for the others, give sendOsc its own to=")
    if len(items) == 1 and (typed := re.fullmatch(r"(?:([\w.-]+):)?(\d{1,5})", str(items[0]))):
        raise at.wrong(value, wanted, f': write ["{typed[1] or OSC_HOST}", {int(typed[2])}]')
    return row(wanted, string, _PORT)(value, at)


def _osc(value: Any, at: At) -> Any:
    given = table({"port": _PORT, "host": string, "to": _osc_place})(value, at)
    port, own = given.get("port", OSC_PORT), given.get("host", OSC_HOST)
    here = (OSC_HOST, "localhost") if own in (OSC_HOST, "localhost", "0.0.0.0") else (own,)
    # With `to` alone, the sheet may not listen at all.
    if given.keys() & {"port", "host"} and given.get("to") in [[host, port] for host in here]:
        text = "is where afield itself listens: give the port that the other program listens on"
        at.warnings.append(Invalid((at / "to").path, f"{(at / 'to').name} {text}"))
    return given


SET: dict[str, Rule] = {
    "layers": named(_controls(_LAYER, *_LAYER)),
    "master": _controls(_MASTER, *_MASTER),
    "crossfader": _controls({"position": _FRACTION}, "position"),
    "tempo": _controls(_TEMPO, "bpm", "tap", "quantize"),
    "edits": _controls({"land": one_of(*LANDINGS), "cue": flag}, "land", "take"),
    "presets": named(_controls(_PRESET, "recall")),
    "sound": table(_SOUND),
    "midi": table({"ports": _DEVICES, "to": _DEVICES, "clock": _DEVICES}),
    "osc": _osc,
    "outputs": _outputs,
}

BOX: dict[str, Rule] = {
    "frame": row("[x, y, width, height]", _NUMBER, _NUMBER, number(least=0), number(least=0)),
    "run": one_of("open", "timeline", "manual"),
    "private": flag,
    "layer": string,
    "timeout": number(least=0),
    "properties": named(anything),
    "params": by_address(parameter_value),
    "keys": by_address(_keyframes),
    "bind": by_address(_BINDING, _holds_bindings),
}

_SIDE = whole(1, 1 << 20)
MAX_SAMPLES = 65_536

SHEET: dict[str, Rule] = {
    "format": whole(1),
    "duration": number(above=0),
    "stateless": flag,
    "samples": whole(1, MAX_SAMPLES),
    "names": one_of("shared", "own"),
    "checkpoints": flag,
    "seed": whole(0, MAX_SEED),
    "size": row("[width, height]", _SIDE, _SIDE),
    "fps": number(0.001, 1000),
    "precision": one_of("byte", "half", "float"),
    "requires": list_of(requirement, 'a list such as ["scipy"]'),
    "boxes": named(table(BOX)),
    **SET,
}


def checked_outputs(tables: Any) -> list[dict[str, Any]]:
    """Raises Error unless sheet.toml could hold them."""
    try:
        checked: list[dict[str, Any]] = SET["outputs"](tables, At(("outputs",), []))
    except Invalid as error:
        raise Error(error.message) from None
    return checked
