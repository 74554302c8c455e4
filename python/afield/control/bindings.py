"""Drives parameters from controls, as the `bind` tables of sheet.toml say."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from afield._engine import Parameter
from afield.api.notices import notice
from afield.errors import ArgumentError

_CLOSE = 0.02  # of a control's travel: near enough to take over
_SETTLED = 1e-4
_LARGEST = 1e30
_BUTTONS = ("midi:note/", "midi:program/", "sound:onset", "key:")


def numbers_of(parameter: dict[str, Any], value: Any) -> list[float]:
    """A described parameter's value as numbers, with a choice as its index."""
    if isinstance(value, str):
        return [float(parameter["choices"].index(value))]
    return [float(part) for part in value] if isinstance(value, Sequence) else [float(value)]


def touch(parameter: Parameter, value: Any) -> bool:
    """Set a live value. One that does not fit gets a warning, and False."""
    try:
        parameter.touch(value)
    except ArgumentError as error:
        notice(f"value for {parameter.address}", error.message)
        return False
    return True


class Binding:
    """Every source gives positions from 0 to 1, which are smoothed and then put on the range."""

    def __init__(self, address: str, table: dict[str, Any]) -> None:
        self.table = table
        self.source: str = table["from"]
        self._parameter = Parameter.at(address)
        self._button = self.source.startswith(_BUTTONS)
        self._control: list[float] | None = None  # where the control is
        self._moved_from: list[float] | None = None
        self._moved = False
        self._presses = 0
        self._position: list[float] | None = None  # on its way there, if it is not there yet
        self._left_at: Any = None  # the value that this binding last gave
        self._checked = False  # whether it has seen what kind of parameter it has

    def move(self, control: list[float]) -> None:
        """The control has a new position. The parameter follows in `advance`."""
        was_down = self._control is not None and self._control[0] >= 0.5
        self._presses += control[0] > 0 if self._button else control[0] >= 0.5 and not was_down
        if not self._moved:
            self._moved_from = self._control
        elif self._button and control[0] == 0:
            # A note that starts and ends within a frame still has that frame.
            self._moved_from = control
            return
        elif self._button:
            self._moved_from = None
        self._control, self._moved = control, True

    def take_text(self, text: Any) -> bool:
        """Whether it is a string, and the parameter is text, which then has it."""
        fits = isinstance(text, str) and self._parameter.isDeclared
        return (
            fits and self._parameter.describe()["kind"] == "text" and touch(self._parameter, text)
        )

    def press(self) -> None:
        """For a source that sends no release, such as a program change."""
        self._control = [0.0]
        self.move([1.0])

    def cycle(self, phase: float, wrapped: bool) -> None:
        """Follow a ramp, whose start is the press."""
        self.move([phase])
        self._presses = int(wrapped)

    def advance(self, seconds: float) -> None:
        if self._checked and not (self._moved or self._position):
            return
        moved, presses, self._moved, self._presses = self._moved, self._presses, False, 0
        if not self._parameter.isDeclared:
            self._position = None
            return
        now, self._checked = self._parameter.describe(), True
        if now["kind"] == "picture":
            self._refuse_picture()
            return
        if now["kind"] == "text":
            if moved or not self.source.startswith("osc:"):
                address = self._parameter.address
                notice(
                    f"binding of {address}", f"{address} is text, so it follows only OSC strings"
                )
            return
        if self._control is None:
            return
        if now["kind"] == "trigger":
            if presses:
                self._parameter.touch(True)
        elif now["kind"] == "toggle" and self._button:
            if presses % 2:
                self._parameter.touch(not now["value"])
        elif now["kind"] == "choice" and self.source.startswith("key:"):
            if presses:
                index = now["choices"].index(now["value"]) + presses
                self._parameter.touch(index % len(now["choices"]))
        else:
            self._slide(now, self._control, moved, seconds)
        if moved and self._button and self._moved_from == [0.0] and self._control != [0.0]:
            self._control, self._moved = [0.0], True

    @property
    def value(self) -> Any:
        """Its parameter's, or None while there is no such parameter."""
        return self._parameter.read() if self._parameter.isDeclared else None

    @property
    def holds(self) -> bool:
        """Whether that is the value to which its control last slid it."""
        return self._left_at is not None and self.value == self._left_at

    def positions(self) -> list[float]:
        """Where its control would stand to give the value. Empty for a trigger, and the like."""
        now = self._parameter.describe() if self._parameter.isDeclared else None
        if now is None or now["kind"] not in ("float", "int", "toggle", "choice", "color"):
            return []
        numbers, (least, most) = numbers_of(now, now["value"]), self._travel(now)
        given = len(self._control or ())
        parts = [it for it in self._parts(now, len(numbers), given) if it < len(numbers)]
        places = [self._position_of(now, numbers[part]) for part in parts[: given or None]]
        return [min(max(place, least), most) for place in places if math.isfinite(place)]

    def _refuse_picture(self) -> None:
        address, self._position = self._parameter.address, None
        notice(
            f"binding of {address} to {self.source}",
            f"{address} is a picture, so it cannot follow {self.source}: "
            "store each picture in a preset, and bind the preset's recall",
        )

    def _slide(self, now: dict[str, Any], goal: list[float], moved: bool, seconds: float) -> None:
        numbers = numbers_of(now, now["value"])
        parts = self._parts(now, len(numbers), len(goal))
        if parts[-1] >= len(numbers):
            address = self._parameter.address
            notice(f"component of {address}", f"{address} has no component {parts[-1]} to bind")
            return
        least, most = self._travel(now)
        goal = [min(max(to, least), most) for to in (goal * len(parts))[: len(parts)]]
        ours = self._parameter.live == self._left_at and self._left_at is not None
        if not (ours and self._position):
            self._position = [self._position_of(now, numbers[part]) for part in parts]
        if not ours and not (moved and self._takes_over(goal[0], self._position[0])):
            self._position = None
            return
        smooth = self.table.get("smooth", 0.0)
        left = math.exp(-seconds / smooth) if smooth else 0.0
        position = [to + (at - to) * left for at, to in zip(self._position, goal, strict=True)]
        if math.dist(position, goal) < _SETTLED:
            position = goal
        for part, place in zip(parts, position, strict=True):
            numbers[part] = self._value_at(now, place)
        touch(self._parameter, numbers if len(numbers) > 1 else numbers[0])
        self._left_at = self._parameter.live
        self._position = None if position is goal else position

    def _parts(self, now: dict[str, Any], count: int, given: int) -> list[int]:
        """Which of the parameter's `count` numbers a control with `given` numbers moves."""
        if "component" in self.table:
            return [self.table["component"]]
        most = given if given > 1 else 3 if now["kind"] == "color" else count
        return list(range(min(most, count)))

    def _travel(self, now: dict[str, Any]) -> tuple[float, float]:
        """With no range to keep within, a number from OSC passes as it is."""
        free = now["kind"] in ("float", "int") and not (self.table.get("range") or now["range"])
        return (-_LARGEST, _LARGEST) if free else (0.0, 1.0)

    def _takes_over(self, control: float, value: float) -> bool:
        if self._button or not self.table.get("takeover"):
            return True
        value = min(max(value, 0.0), 1.0)
        before = control if self._moved_from is None else self._moved_from[0]
        return min(before, control) - _CLOSE <= value <= max(before, control) + _CLOSE

    def _scale(self, now: dict[str, Any]) -> tuple[float, float, bool]:
        whole = (0, len(now["choices"]) - 1) if now["kind"] == "choice" else (0, 1)
        low, high = self.table.get("range") or now["range"] or whole
        return low, high, now["log"] and low * high > 0

    def _value_at(self, now: dict[str, Any], position: float) -> float:
        low, high, logarithmic = self._scale(now)
        if now["kind"] in ("choice", "toggle"):
            # Each value has an equal share of the travel.
            count = abs(high - low) + 1
            steps = min(max(math.floor(position * count), 0), count - 1)
            return low + math.copysign(steps, high - low)
        if logarithmic:
            return float(low * (high / low) ** position)
        return low * (1 - position) + high * position

    def _position_of(self, now: dict[str, Any], value: float) -> float:
        low, high, logarithmic = self._scale(now)
        if low == high:
            return 0.0
        if logarithmic:
            return math.log(value / low) / math.log(high / low) if value * low > 0 else 0.0
        return (value - low) / (high - low)


class Bindings:
    def __init__(self) -> None:
        self._by_address: dict[str, Binding] = {}
        self._by_source: dict[str, list[Binding]] = {}
        #: The kinds of source in use, such as "midi".
        self.kinds: set[str] = set()

    def configure(self, tables: dict[str, dict[str, Any]]) -> None:
        """An unchanged binding keeps its state."""
        old, self._by_address, self._by_source = self._by_address, {}, {}
        for address, table in tables.items():
            kept = address in old and old[address].table == table
            binding = self._by_address[address] = old[address] if kept else Binding(address, table)
            self._by_source.setdefault(binding.source.partition("#")[0], []).append(binding)
        self.kinds = {source.partition(":")[0] for source in self._by_source}

    def of(self, source: str) -> list[Binding]:
        return self._by_source.get(source, [])

    def drives(self, source: str, address: str) -> bool:
        return self._by_address.get(address) in self.of(source)

    def sources(self, kind: str) -> Iterator[tuple[str, list[Binding]]]:
        """Each bound source of one kind, without the kind, and its bindings."""
        for source, bindings in self._by_source.items():
            if source.startswith(f"{kind}:"):
                yield source[len(kind) + 1 :], bindings

    def advance(self, seconds: float) -> None:
        for binding in self._by_address.values():
            binding.advance(seconds)
