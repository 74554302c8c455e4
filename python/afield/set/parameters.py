"""Declares the set's own parameters, for the mixer, the tempo, edits and presets.

The live set reads them here, and has them applied to the canvas before each draw.
"""

from typing import Any

from afield import _engine
from afield._engine import Box, Parameter, Run
from afield.errors import Error
from afield.sheet import Settings, layer_order
from afield.sheet.controls import BLENDS, LANDINGS, QUANTA, SIDES
from afield.sheet.mixing import Dissolve, LayerMix, fraction

_Declaration = tuple[Any, ...]  # the arguments of Parameter.declare

_FADER: _Declaration = ("float", 1.0, (0.0, 1.0))
_SWITCH: _Declaration = ("toggle", False)
_BUTTON: _Declaration = ("trigger", False)
_TABLES: dict[str, dict[str, _Declaration]] = {
    "master": {"level": _FADER, "freeze": _SWITCH, "blackout": _SWITCH},
    "crossfader": {"position": ("float", 0.0, (0.0, 1.0))},
    "tempo": {
        "bpm": ("float", 120.0, (60.0, 200.0)),
        "tap": _BUTTON,
        "quantize": ("choice", "off", None, False, QUANTA),
    },
    "edits": {"land": ("choice", "save", None, False, LANDINGS), "take": _BUTTON},
}
_LAYER = {
    "opacity": _FADER,
    "blend": ("choice", "alpha", None, False, BLENDS),
    "awake": _SWITCH,
    "mute": _SWITCH,
    "solo": _SWITCH,
    "side": ("choice", "none", None, False, SIDES),
}


class SetParameters:
    def __init__(self) -> None:
        #: Bottom first.
        self.layers: list[str] = []
        #: The layer that the editor is previewing, which steps even at zero.
        self.cued: str | None = None
        #: Whether any of these has keyframes.
        self.keyed = False
        self._outputs: list[Any] = []
        self._run: Run | None = None
        self._parameters: dict[str, Parameter] = {}
        self._saved: dict[str, Any] = {}
        self._down: set[str] = set()
        self._applied: dict[str, Any] = {}
        self._mix: LayerMix | None = None

    def __getitem__(self, address: str) -> Any:
        return self._parameters[address].read()

    def pressed(self, address: str) -> bool:
        """Whether a trigger fires now. While keyframes hold it on, that is a single press."""
        now = self._parameters[address]
        down, was = now.read(), address in self._down
        (self._down.add if down and now.live is None else self._down.discard)(address)
        return bool(down and (now.live is not None or not was))

    def configure(self, settings: Settings) -> dict[str, dict[str, Any]]:
        """Declare what `settings` call for. Returns every binding in them, by address."""
        boxes, given = settings.get("boxes", {}), settings.get("layers", {})
        self.layers, before = layer_order(settings), dict(self._parameters)
        self._outputs = settings.get("outputs", [])
        groups = [(f"_{name}", settings.get(name, {}), own) for name, own in _TABLES.items()]
        groups += [(f"_layers.{name}", given.get(name, {}), _LAYER) for name in self.layers]
        groups += [
            (f"_presets.{name}", table, {"recall": _BUTTON})
            for name, table in settings.get("presets", {}).items()
        ]
        self.keyed = any(table.get("keys") for _, table, _ in groups)
        bindings = {
            f"{box}.{name}": binding
            for box, table in boxes.items()
            for name, binding in table.get("bind", {}).items()
        }
        self.close()
        self._run = Run(Box("_set"))
        outer = Run.setCurrent(self._run)
        try:
            for prefix, table, own in groups:
                for name, declaration in own.items():
                    self._declare(f"{prefix}.{name}", declaration, table, name)
                    if name in table.get("bind", {}):
                        bindings[f"{prefix}.{name}"] = table["bind"][name]
        finally:
            Run.setCurrent(outer)
        self._run.commit()
        for address in before.keys() - self._parameters.keys():
            before[address].release()  # or a new layer of that name would be on air at once
        return bindings

    def is_keyed(self, address: str) -> bool:
        """Whether a trigger that fires now does so by its keyframes."""
        return self._parameters[address].live is None

    def _declare(self, address: str, how: _Declaration, table: dict[str, Any], name: str) -> None:
        parameter = self._parameters[address] = Parameter.at(address)
        parameter.declare(*how)
        saved = None if how is _BUTTON else table.get(name)
        if self._saved.setdefault(address, saved) != saved:
            # Typing a value into sheet.toml is a later touch than the fader's.
            self._saved[address] = saved
            parameter.release()
        parameter.setSaved(saved)
        keys = table.get("keys", {}).get(name, [])
        parameter.setKeys([(key["t"], key["value"], key["ease"]) for key in keys])

    def mix(self, dissolve: Dissolve) -> None:
        """Work out how much of each layer is on air, from the controls as they now are."""
        self._mix = LayerMix(self.layers, self.__getitem__, dissolve) if self.layers else None

    def steps(self, layer: str) -> bool:
        if self._mix is None or layer not in self._mix.levels or layer == self.cued:
            return True
        return bool(self._mix.levels[layer] > 0 or self[f"_layers.{layer}.awake"])

    def apply_to(self, canvas: Any) -> None:
        """Tell the canvas whatever has changed since it was last told."""
        levels, mixes = (self._mix.levels, self._mix.mixes) if self._mix else ({}, [])
        layers = [(name, n, self[f"_layers.{name}.blend"]) for name, n in levels.items()], mixes
        level = 0.0 if self["_master.blackout"] else fraction(self["_master.level"])
        master = (level, self["_master.freeze"])
        if self._applied.get("canvas") is not canvas:
            self._applied = {
                "canvas": canvas,
                "layers": ([], []),
                "master": (1.0, False),
                "outputs": [],
            }
        if layers != self._applied["layers"]:
            canvas._setLayers(*layers)
        if master != self._applied["master"]:
            canvas._setMaster(*master)
        if self._outputs != self._applied["outputs"]:
            self._applied["outputs"] = self._outputs
            try:
                canvas._setOutputs(self._outputs)
            except Error as error:
                _engine.warn(f"the outputs in sheet.toml are not applied: {error.message}")
        self._applied.update(layers=layers, master=master)

    def close(self) -> None:
        if self._run:
            self._run.retire()
        self._run = None
        self._parameters.clear()
