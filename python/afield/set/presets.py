"""Recalls the presets of sheet.toml, at once or on the beat.

A preset fades parameters to its values. It can also be a cue, which moves the playhead and starts
and stops boxes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from afield._engine import Parameter
from afield.api.notices import notice
from afield.control.bindings import numbers_of, touch
from afield.errors import Error
from afield.media.playback import clock_speeds
from afield.set.dissolves import Dissolves, eased
from afield.sheet import Settings
from afield.sheet.controls import is_cue
from afield.sheet.schema import suggestion


@dataclass
class _Fade:
    parameter: Parameter
    start: list[float]
    end: list[float]
    logarithmic: bool
    seconds: float
    left_at: Any
    gone: float = 0.0

    def advance(self, seconds: float) -> bool:
        """False once it has arrived, or something else has set the parameter."""
        if self.parameter.live != self.left_at or not self.parameter.isDeclared:
            return False
        self.gone += seconds
        along = self.gone / self.seconds
        arrived = along > 1 - 1e-9
        along = eased(along)
        values = [
            a * (b / a) ** along if self.logarithmic and a * b > 0 else a + (b - a) * along
            for a, b in zip(self.start, self.end, strict=True)
        ]
        fitted = touch(self.parameter, self.end if arrived else values)
        self.left_at = self.parameter.live
        return fitted and not arrived


class Presets:
    def __init__(self) -> None:
        self.tables: dict[str, dict[str, Any]] = {}
        self._boxes: dict[str, dict[str, Any]] = {}
        self._fades: dict[str, _Fade] = {}
        self._cues: list[tuple[str, dict[str, Any]]] = []
        self.dissolves = Dissolves()
        #: Those that wait for a beat or a bar, in the order in which they were pressed.
        self.armed: list[str] = []
        self.recalled: str | None = None

    def configure(self, settings: Settings) -> None:
        self.tables, self._boxes = settings.get("presets", {}), settings.get("boxes", {})
        self.armed = [name for name in self.armed if name in self.tables]

    def press(self, name: str) -> None:
        """Arm it, or if it is armed already, call that off."""
        (self.armed.remove if name in self.armed else self.armed.append)(name)

    def fire(self, quantum: str, has_come: Callable[[str], bool]) -> None:
        """Recall the armed ones whose time has come. `quantum` is for those that name none."""
        for name in [it for it in self.armed if has_come(self.tables[it].get("quantize", quantum))]:
            self.armed.remove(name)
            self.recall(name)

    def take_cues(self) -> list[tuple[str, dict[str, Any]]]:
        """The names and tables of those recalled that leave something for the stage to do."""
        cues, self._cues = self._cues, []
        return cues

    def recall(self, name: str, seconds: float | None = None) -> None:
        if name not in self.tables:
            raise Error(f'sheet.toml has no preset "{name}"{suggestion(name, self.tables)}')
        table, self.recalled = self.tables[name], name
        if is_cue(table):
            self._cues.append((name, table))
        seconds = table.get("fade", 0.0) if seconds is None else seconds
        self._fade_to(name, seconds * clock_speeds["time"])  # On pause a fade would never arrive.

    def _fade_to(self, name: str, seconds: float) -> None:
        layers: dict[str, _Fade] = {}
        for address, value in self.tables[name].get("values", {}).items():
            self._fades.pop(address, None)
            parameter = Parameter.at(address)
            if not parameter.isDeclared:
                # A box that has yet to start finds the value waiting.
                parameter.touch(value)
                if self._boxes.get(address.partition(".")[0], {}).get("run", "open") == "open":
                    text = f'the preset "{name}" sets {address}, but there is no such parameter'
                    notice(f"preset {address}", text)
                continue
            before = parameter.describe()
            fades = seconds > 0 and before["kind"] in ("float", "int", "color")
            if touch(parameter, value) and fades:
                start, end = numbers_of(before, before["value"]), numbers_of(before, parameter.live)
                parameter.touch(start)
                fade = _Fade(parameter, start, end, before["log"], seconds, parameter.live)
                self._fades[address] = fade
                if address.startswith("_layers.") and before["holder"] != "code":
                    layers[address] = fade
        if layers:
            starts = {address: fade.start[0] for address, fade in layers.items()}
            ends = {address: fade.end[0] for address, fade in layers.items()}
            self.dissolves.begin(starts, ends, seconds)
        self.dissolves.advance(0.0, self._fades)

    def advance(self, seconds: float) -> None:
        for address, fade in list(self._fades.items()):
            if not fade.advance(seconds):
                del self._fades[address]
        self.dissolves.advance(seconds, self._fades)
