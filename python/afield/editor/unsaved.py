"""What has not been saved, for the question that is asked before a sheet is left."""

import math
from typing import Any

from afield.editor import parameters
from afield.editor.on_air import control
from afield.editor.session import Session
from afield.editor.show_state import ShowState
from afield.sheet.controls import PASSING


def texts(session: Session) -> list[str]:
    return [path for path, document in session.documents.items() if document.dirty]


def values(show: ShowState) -> list[str]:
    """The addresses of the live values that would be lost if the show ended now."""
    live = (address for address, it in show.parameters.items() if it.holder == "live")
    return [] if show.stage == "ended" else [it for it in live if _is_unsaved(show, it)]


def _is_unsaved(show: ShowState, address: str) -> bool:
    parameter = show.parameters[address]
    if parameter.kind == "trigger" or address in PASSING or _moves_by_itself(show, address):
        return False
    saved = parameters.entry(show, "params", address)
    saved = parameter.default if saved is None else saved
    return not (_same(parameter.value, saved) or control(show, address) == saved)


def _moves_by_itself(show: ShowState, address: str) -> bool:
    if address == "_tempo.bpm" and show.setting(["tempo", "follow"]) in ("midi", "link", "sound"):
        return True
    source = (parameters.binding_of(show, address) or {}).get("from", "")
    return bool(source.startswith(("sound:", "tempo:")))


def _same(a: Any, b: Any) -> bool:
    """Saving rounds a number to seven figures."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_same, a, b))
    numbers = isinstance(a, int | float) and isinstance(b, int | float)
    return math.isclose(a, b, rel_tol=1e-6) if numbers else bool(a == b)
