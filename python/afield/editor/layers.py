"""Commands on the mixer: its controls, its layers and its presets. Each is one step of undo."""

import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from afield.editor import boxes, parameters
from afield.editor.on_air import control
from afield.editor.session import Session
from afield.editor.show_state import ShowState
from afield.editor.undo import Step
from afield.errors import Error
from afield.protocol.events import ReleaseEvent, TouchEvent
from afield.protocol.reports import ParameterState
from afield.protocol.requests import SettingChange
from afield.sheet import check_name, layer_order, sheet_order
from afield.sheet.changes import picture_changes
from afield.sheet.controls import key_path

_UNNAMED = re.compile(r"(box|shader|kernel)\d*")


def play(session: Session, address: str, value: Any, before: ParameterState | None = None) -> None:
    """Move a control, which is a live touch. `before` is its state when a drag began."""
    was = before or session.show.parameters[address]

    def revert() -> None:
        if was.holder == "live":
            parameters.set_live(session, address, was.value)
        else:
            session.post(ReleaseEvent(address))

    label = f"move {parameters.title(address)}"
    session.undo.do(Step(label, lambda: parameters.set_live(session, address, value), revert))


def choose(session: Session, address: str, value: str) -> None:
    """The same, for a control that is set up and not played, and so is saved at once."""
    show = session.show
    if value == control(show, address):
        return
    with session.undo.together(f"change {parameters.title(address)}"):
        play(session, address, value)
        if not (show.settings_error or parameters.keys_of(show, address)):
            session.change("", [(key_path(address, "params"), value)])


def join(session: Session, box: str, layer: str | None) -> None:
    """Put a box on a layer, which is made if need be, or on none."""
    with session.undo.together(f"move {box} to {layer or 'no layer'}"):
        if layer is not None and layer not in session.show.layers:
            _check(layer)
            session.change("", boxes.layer_table(session.show, layer, box))
        boxes.set_option(session, box, "layer", layer)


def rename(session: Session, layer: str, to: str) -> None:
    """Its boxes, controls, keys and bindings follow, as do its values in presets and the pictures
    that show it."""
    show = session.show
    if to == layer:
        return
    _check(to)
    if to in show.layers:
        raise Error(f"there is a layer called {to} already")
    table = dict(show.setting(["layers", layer]) or {})
    for address, name in parameters.owned_by(show, f"_layers.{layer}").items():
        if show.parameters[address].holder == "live":
            table[name] = control(show, address)
    changes: list[SettingChange] = [(["layers", to], table or None), (["layers", layer], None)]
    changes += [(["boxes", box, "layer"], to) for box in show.boxes_on(layer)]
    for path, value in _in_presets(show, layer):
        renamed = f"_layers.{to}.{path[-1].rpartition('.')[2]}"
        changes += [(path, None), ([*path[:-1], renamed], value)]
    old, new = f"layer:{layer}", f"layer:{to}"
    pictures = picture_changes(show.settings, old, new, _maybe_pictures(show))
    changes += [(list(path), value) for path, value in pictures]
    touched = []
    for address, it in show.parameters.items():
        if (
            it.kind == "picture"
            and it.default == old
            and not parameters.entry(show, "params", address)
        ):
            changes.append((key_path(address, "params"), new))
        if it.kind == "picture" and it.holder == "live" and it.value == old:
            touched.append(address)
    with session.undo.together(f"rename {layer}"):
        _keep_touches(session, layer)
        session.change("", changes)
        for address in touched:
            play(session, address, new)


def _maybe_pictures(show: ShowState) -> list[str]:
    """The addresses in sheet.toml that may be of pictures, as those of a stopped box may."""
    named = [
        f"{box}.{name}"
        for box, table in show.settings.get("boxes", {}).items()
        for name in (*table.get("params", ()), *table.get("keys", ()))
    ]
    for preset in show.settings.get("presets", {}).values():
        named += preset.get("values", ())
    others = {address for address, it in show.parameters.items() if it.kind != "picture"}
    return sorted({*named} - others)


def rename_box(session: Session, box: str, to: str) -> None:
    """A layer that holds it alone, and was never given a name, takes the new one too."""
    show = session.show
    layer = show.setting(["boxes", box, "layer"]) or ""
    with session.undo.together(f"rename {box}"):
        boxes.rename(session, box, to)
        if _UNNAMED.fullmatch(layer) and show.boxes_on(layer) == [to] and to not in show.layers:
            rename(session, layer, to)


def _keep_touches(session: Session, layer: str) -> None:
    """The stage forgets the faders of a layer that goes, so undo must move them again."""
    show = session.show
    live = {
        address: control(show, address)
        for address in parameters.owned_by(show, f"_layers.{layer}")
        if show.parameters[address].holder == "live"
    }

    def touch_again() -> None:
        for address, value in live.items():
            session.post(TouchEvent(address, value))

    session.undo.do(Step("", lambda: None, touch_again))


def delete(session: Session, layer: str) -> None:
    """Its boxes go too, since on no layer they would be on air."""
    show = session.show
    with session.undo.together(f"delete the layer {layer}"):
        _keep_touches(session, layer)
        for box in show.boxes_on(layer):
            boxes.delete(session, box)
        paths = [["layers", layer], *(path for path, _ in _in_presets(show, layer))]
        session.change("", [(path, None) for path in paths])
    session.say(f"Deleted the layer {layer}. Ctrl+Z brings it back")


def swap(session: Session, behind: str, ahead: str) -> None:
    """Layers stack as their boxes lie on the sheet, so the two layers' boxes trade rows."""
    show = session.show
    moved = [*show.boxes_on(ahead), *show.boxes_on(behind)]
    rows = dict(zip(moved, sorted(show.boxes[box].frame[1] for box in moved), strict=True))
    changes: list[SettingChange] = []
    for name, box in show.boxes.items():
        if name in rows or not box.placed:
            x, y, width, height = box.frame
            changes.append((["boxes", name, "frame"], [x, rows.get(name, y), width, height]))
    tried = ShowState(show.only)
    tried.settings = dict(show.settings)
    tried.change(changes)
    if layer_order(tried.settings) != [
        {behind: ahead, ahead: behind}.get(n, n) for n in show.layers
    ]:
        raise Error("layers stack as their first boxes lie on the sheet: drag those up or down")
    session.change(f"move {behind} in front of {ahead}", changes)


def next_preset(show: ShowState) -> str:
    taken = show.settings.get("presets", {})
    return next(name for n in count(1) if (name := f"look{n}") not in taken)


def add_preset(session: Session, name: str) -> None:
    _require_free_preset(session.show, name)
    parameters.store_preset(session, name)


def rename_preset(session: Session, name: str, to: str) -> None:
    if to != name:
        _require_free_preset(session.show, to)
        table = session.show.setting(["presets", name])
        session.change(f"rename {name}", [(["presets", to], table), (["presets", name], None)])


def cue_boxes(session: Session, preset: str, key: str, names: Iterable[str]) -> None:
    """Set the boxes that a preset is to "start" or "stop"."""
    ordered = sheet_order(names, session.show.settings)
    session.change(f"change {preset}", [(["presets", preset, key], ordered or None)])


def _require_free_preset(show: ShowState, name: str) -> None:
    _check(name, "preset")
    if name in show.settings.get("presets", {}):
        raise Error(f"there is a preset called {name} already")


def _check(name: str, what: str = "layer") -> None:
    try:
        check_name(name)
    except Error as error:
        raise Error(error.message.replace("a box's", f"a {what}'s")) from None


def _in_presets(show: ShowState, layer: str) -> list[SettingChange]:
    return [
        (["presets", name, "values", address], value)
        for name, preset in show.settings.get("presets", {}).items()
        for address, value in preset.get("values", {}).items()
        if address.rpartition(".")[0] == f"_layers.{layer}"
    ]
