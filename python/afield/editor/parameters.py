"""Commands on parameters: touching them, and their keys and bindings in sheet.toml."""

import os
import re
from bisect import bisect_right
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from time import monotonic
from typing import Any, Literal

from msgspec.structs import replace

from afield.editor.file_kinds import FILM, IMAGE, images_in
from afield.editor.session import Session
from afield.editor.show_state import ShowState
from afield.errors import Error
from afield.platform import paths
from afield.protocol.events import ReleaseEvent, TouchEvent
from afield.protocol.message import Reply
from afield.protocol.reports import ParameterState
from afield.protocol.requests import SettingChange
from afield.sheet import Sheet, check_name, natural_key
from afield.sheet.controls import key_path, source_advice

Key = dict[str, Any]  # t, value and ease
Table = Literal["params", "keys", "bind"]

EASES = ("linear", "smooth", "hold")
_IN_PRESETS = ("_layers.", "_crossfader.")
_TITLES = {
    "level": "the master",
    "position": "the crossfader",
    "bpm": "the tempo",
    "quantize": "when presets fire",
    "land": "when edits land",
    **{name: name.title() for name in ("freeze", "blackout", "tap", "take")},
}
_SAME_TIME = 1e-3  # seconds
_MOST_FOLDERS, _MOST_FILES = 50, 200  # that a picker looks in, and offers from each


def title(address: str) -> str:
    """What a message calls a parameter. A box's goes by its address, as it does in code."""
    if not address.startswith("_"):
        return address
    table, _, name = address[1:].rpartition(".")
    table, _, own = table.partition(".")
    if table == "presets":
        return f"the preset {own}"
    return f"{own}'s {name}" if own else _TITLES.get(name, f"the {name}")


def described(show: ShowState, address: str) -> ParameterState:
    """A parameter's state. A picture or a text is given the strings that it has and is keyed to
    as its choices, so that it has numbers and a curve as a choice does."""
    parameter = show.parameters[address]
    if parameter.kind not in ("picture", "text"):
        return parameter
    names = [parameter.default, parameter.value, *(key["value"] for key in keys_of(show, address))]
    return replace(parameter, choices=sorted({name for name in names if isinstance(name, str)}))


def pictures_for(show: ShowState, address: str) -> list[str]:
    """What a picture parameter's menu offers."""
    parameter = described(show, address)
    boxes = (name for name in show.boxes if name != parameter.box)
    layers = (f"layer:{name}" for name in show.layers if name != "_master")
    return list(
        dict.fromkeys(["_previous", "_below", "camera", *boxes, *layers, *parameter.choices])
    )


def picture_files(sheet: Sheet) -> list[str]:
    """The sheet's own images and films. The folder is read again at most once a second."""
    return _picture_files(Sheet(sheet.root), int(monotonic()))


@lru_cache(maxsize=1)
def _picture_files(folder: Sheet, _second: int) -> list[str]:
    suffixes, found = (*IMAGE.suffixes, *FILM.suffixes), []
    with suppress(Error):  # a lone file's folder may hold anything
        for prefix, names in islice(folder.walk(), _MOST_FOLDERS):
            fitting = (it for it in names if it.lower().endswith(suffixes) and it.isprintable())
            found += [prefix + name for name in fitting if name[0] != "."][:_MOST_FILES]
    return sorted(found, key=natural_key)


def numbers(parameter: ParameterState, value: Any) -> list[float]:
    """A value as a list of numbers, with a choice as its index."""
    if isinstance(value, str):
        choices = parameter.choices
        return [float(choices.index(value)) if value in choices else 0.0]
    return [float(n) for n in value] if isinstance(value, list) else [float(value)]


def stored(parameter: ParameterState, values: list[float]) -> Any:
    """Numbers as one would write them in sheet.toml."""
    match parameter.kind:
        case "choice" | "picture" | "text":
            choices = parameter.choices
            return choices[min(max(round(values[0]), 0), len(choices) - 1)]
        case "toggle" | "trigger":
            return values[0] >= 0.5
        case "int":
            tidy: list[Any] = [round(n) for n in values]
        case _:
            tidy = [float(f"{n:.6g}") for n in values]
    return tidy if len(tidy) > 1 else tidy[0]


def owned_by(show: ShowState, owner: str) -> dict[str, str]:
    """The addresses under a box or a part of the set, each with the rest of its name."""
    lead = owner + "."
    return {a: a.removeprefix(lead) for a in show.parameters if a.startswith(lead)}


def touch(session: Session, address: str, values: list[float]) -> None:
    set_live(session, address, stored(described(session.show, address), values))


def touch_picture(session: Session, address: str, name: str) -> None:
    """Raises Error for a name that stands for nothing. Only the stage can judge a camera, or a
    pattern such as f%04d.png."""
    if not name:
        raise Error("type the path of an image or a film")
    known = name in pictures_for(session.show, address) or re.search(r"^camera:|[%*]", name)
    if not known:
        file = session.sheet.root / os.path.expanduser(name)
        if not os.path.exists(file):
            raise Error(f"there is no file {file}")
        if file.is_dir() and not images_in(file):
            raise Error("choose a file, or a folder of images")
        name = paths.within(file, session.sheet.root)
        # With neither a dot nor a slash, it would be taken for a box's name.
        name = name if re.search(r"[./]", name) else f"./{name}"
    set_live(session, address, name)


def set_live(session: Session, address: str, value: Any) -> None:
    """The control shows it at once, and no echo of an earlier touch moves it back."""
    show, event = session.show, TouchEvent(address, value)
    parameter = show.parameters.get(address)  # undo may come after its layer has gone
    if not parameter or parameter.kind == "trigger" or parameter.holder == "code":
        session.post(event)
        return
    show.behind.setdefault(address, parameter)
    shown = show.parameters[address] = replace(parameter, value=value, holder="live")

    def answered(reply: Reply) -> None:
        session.refused(reply)
        if show.parameters.get(address) is shown:  # and not that of a later touch
            show.parameters[address] = show.behind.pop(address)
            session.news.add("parameters")

    session.post(event, answered)


def reset(session: Session, address: str) -> None:
    """Let go of a live touch and forget the saved value, which leaves the keys or the default."""
    session.post(ReleaseEvent(address))
    if entry(session.show, "params", address) is not None:
        session.change(f"reset {title(address)}", _writing("params", address, None))


def entry(show: ShowState, table: Table, address: str) -> Any:
    """What sheet.toml's `params`, `keys` or `bind` has for a parameter."""
    return show.setting(key_path(address, table))


def keys_of(show: ShowState, address: str) -> list[Key]:
    return [{"ease": "linear", **key} for key in entry(show, "keys", address) or []]


def key_at(keys: list[Key], time: float) -> Key | None:
    return next((key for key in keys if abs(key["t"] - time) < _SAME_TIME), None)


def set_key(session: Session, address: str, time: float | None = None, value: Any = None) -> None:
    """Key a value, by default the present one at the playhead, and let the keys take over."""
    show = session.show
    parameter, keys = described(show, address), keys_of(show, address)
    time = round(show.playhead if time is None else time, 3)
    value = stored(parameter, numbers(parameter, parameter.value if value is None else value))
    old = key_at(keys, time)
    key = {"t": time, "value": value, "ease": old["ease"] if old else "linear"}
    write_keys(session, address, [*(k for k in keys if k is not old), key], "key")
    session.post(ReleaseEvent(address))


def write_keys(session: Session, address: str, keys: list[Key], verb: str) -> None:
    tidy = [
        {name: part for name, part in key.items() if (name, part) != ("ease", "linear")}
        for key in sorted(keys, key=lambda key: key["t"])
    ]
    session.change(f"{verb} {title(address)}", _writing("keys", address, tidy or None))


def binding_of(show: ShowState, address: str) -> dict[str, Any] | None:
    """The binding in force: sheet.toml's, or else that of the parameter's annotation."""
    source = show.parameters[address].source
    annotated = {"from": source} if source and not source_advice(source) else None
    return entry(show, "bind", address) or annotated


def bind(session: Session, address: str, binding: dict[str, Any] | None) -> None:
    session.change(f"bind {title(address)}", _writing("bind", address, binding))


def learned(session: Session, address: str, source: str) -> None:
    """Bind a parameter to a source, keeping the range and smoothing of an earlier binding."""
    bind(session, address, {**(entry(session.show, "bind", address) or {}), "from": source})
    show = session.show
    others = (it for it in show.parameters if it != address)
    if shared := [it for it in others if (binding_of(show, it) or {}).get("from") == source]:
        also = ", ".join(map(title, shared))
        session.say(f"Bound {title(address)} to {source}, which also moves {also}", "warning")
    else:
        session.say(f"Bound {title(address)} to {source}")


def store_preset(session: Session, name: str) -> None:
    """Keep the present value of each parameter of the boxes and the mixer under a name. One that
    follows its keys is left out, since recalling it would stop it."""
    check_name(name)
    states = {address: described(session.show, address) for address in session.show.parameters}
    values = {
        address: stored(parameter, numbers(parameter, parameter.value))
        for address, parameter in states.items()
        if parameter.kind != "trigger"
        and parameter.holder != "keys"
        and (address[0] != "_" or address.startswith(_IN_PRESETS))
    }
    session.change(f"store {name}", [(["presets", name, "values"], values)])


def evaluate(parameter: ParameterState, keys: list[Key], time: float) -> list[float]:
    """The curve through sorted keys, as the engine's params/keys.cpp follows it."""
    index = bisect_right(keys, time, key=lambda key: key["t"])
    before, after = keys[max(index - 1, 0)], keys[min(index, len(keys) - 1)]
    start, end = (numbers(parameter, key["value"]) for key in (before, after))
    steps = parameter.kind in ("toggle", "trigger", "choice", "picture", "text")
    if before is after or steps or before["ease"] == "hold":
        return start
    along = (time - before["t"]) / (after["t"] - before["t"])
    if before["ease"] == "smooth":
        along *= along * (3 - 2 * along)
    return [a + (b - a) * along for a, b in zip(start, end, strict=False)]


def _writing(table: Table, address: str, value: Any) -> list[SettingChange]:
    return [(key_path(address, table), value)]
