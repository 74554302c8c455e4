"""What the audience has of each layer and each box, for the lamps of the panels."""

from typing import Any, Literal, get_args

from afield.editor.show_state import ShowState
from afield.sheet import box_of
from afield.sheet.mixing import LayerMix

#: Those that most need attention come first.
Condition = Literal[
    "busy",
    "building",
    "failed",
    "disabled",
    "waiting",
    "on air",
    "blacked out",
    "off air",
    "stopped",
]
CONDITIONS = get_args(Condition)
_TROUBLES: dict[str, Condition] = {"error": "failed", "disabled": "disabled"}


def control(show: ShowState, address: str) -> Any:
    """The value of one of the set's parameters, with a choice as its name."""
    parameter = show.parameters[address]
    value = parameter.value
    named = parameter.choices and not isinstance(value, str)
    return parameter.choices[int(value)] if named else value


class OnAir:
    """As the show stands when this is made."""

    def __init__(self, show: ShowState) -> None:
        self._show = show
        told = [name for name in show.layers if f"_layers.{name}.side" in show.parameters]
        #: How much of each layer is in the picture, before the master.
        self.levels = LayerMix(told, lambda it: control(show, it)).levels if told else {}
        self._black = "_master.level" in show.parameters and (
            control(show, "_master.blackout") or control(show, "_master.level") <= 0
        )
        self._building = {box_of(path, show.only) for path in show.building}
        self._waiting = {box_of(path, show.only) for path in show.set.waiting}

    def of(self, box: str) -> Condition:
        show = self._show
        state = show.state(box)
        if box == show.busy:
            return "busy"
        if box in self._building:
            return "building"
        if state in _TROUBLES:
            return _TROUBLES[state]
        if box in self._waiting:
            return "waiting"
        if state == "idle":
            return "stopped"
        layer = show.setting(["boxes", box, "layer"])
        if self.levels.get(layer, 1) <= 0:
            return "off air"
        return "blacked out" if self._black else "on air"
