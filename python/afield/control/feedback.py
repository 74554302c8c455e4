"""Gives each bound control its parameter's value, so that motor faders, lamps and tablets follow.

A value that a control itself gave is not sent back to it, and `echoes` knows what was sent.
"""

import struct
import time
from typing import Any

from afield._engine import Parameter
from afield.control import echoes
from afield.control.bindings import Binding, Bindings, numbers_of
from afield.control.midi import control_of, encode
from afield.control.midi_ports import named
from afield.control.sending import outbox

#: Seconds between tries of an OSC destination that is not there.
_RETRY_SECONDS = 1.0


class Feedback:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self.echoes = echoes.Echoes()
        #: For each source: its parameters' values when it was last looked at, and what it shows.
        self._values: dict[str, list[Any]] = {}
        self._shown: dict[str, Any] = {}
        #: The parameters that OSC has set by their own addresses, with the values that it knows.
        self._addressed: dict[str, tuple[Parameter, Any]] = {}
        self._held: set[str] = set()
        self._midi_ports: list[str] = []
        self._osc_to: tuple[str, int] | None = None
        self._tried_at = 0.0

    def played(self, source: str, down: bool) -> None:
        """Many controllers darken a button as it is let go, whatever its lamp was told."""
        if down:
            self._held.add(source)
        elif source in self._held:
            self._held.remove(source)
            self._values.pop(source, None)
            self._shown.pop(source, None)

    def addressed(self, path: str, parameter: Parameter) -> None:
        self._addressed[path] = (parameter, parameter.read())

    def send(self) -> None:
        """Call it between frames. A device that has just come gets every value."""
        if outbox.midi_to:
            self._send_midi()
        if outbox.osc_to:
            self._send_osc(outbox.osc_to)

    def _send_midi(self) -> None:
        outputs = outbox.open_midi(outbox.midi_to)
        ports = [name for name in outputs.names if named(name, outbox.midi_to)]
        afresh, self._midi_ports = not set(ports) <= set(self._midi_ports), ports
        for name, bound in self._bindings.sources("midi"):
            source = f"midi:{name}"
            if "*" in name or name.startswith(("program", "pressure")):
                continue
            for binding, positions in self._moved(source, bound, afresh)[:1]:
                data = encode(source, min(max(positions[0], 0.0), 1.0))
                if not self._is_new(source, data):
                    continue
                if not name.startswith("note"):
                    self.echoes.expect(*control_of(data), echoes.FADER)
                elif data[2]:  # a note's end presses nothing, and its handlers need it
                    self.echoes.expect(*control_of(data), echoes.BUTTON)
                for port in ports:
                    if named(port, [binding.table.get("port", "")]):
                        outputs.send_to(port, data)

    def _send_osc(self, place: tuple[str, int]) -> None:
        now = time.monotonic()
        again = outbox.open_osc(place).absent and now > self._tried_at + _RETRY_SECONDS
        if afresh := again or place != self._osc_to:
            self._osc_to, self._tried_at = place, now
        for address, bound in self._bindings.sources("osc"):
            if moved := self._moved(f"osc:{address}", bound, afresh):
                numbers = _by_index(bound) if "#" in moved[0][0].source else moved[0][1]
                if self._is_new(f"osc:{address}", numbers):
                    self._post(place, address, numbers)
        for path, (parameter, known) in self._addressed.items():
            if parameter.isDeclared and (afresh or parameter.read() != known):
                self.addressed(path, parameter)
                described = parameter.describe()
                self._post(place, path, numbers_of(described, described["value"]))

    def _post(self, place: tuple[str, int], address: str, numbers: list[float]) -> None:
        try:
            form = struct.Struct(f"{len(numbers)}f")
            rounded = list(form.unpack(form.pack(*numbers)))
        except OverflowError:  # no fader goes so far
            return
        self.echoes.expect(address, rounded, echoes.FADER)
        outbox.send_osc(place, address, rounded)

    def _moved(
        self, source: str, bound: list[Binding], afresh: bool
    ) -> list[tuple[Binding, list[float]]]:
        """The bindings whose parameters something else has moved, and where their controls go."""
        values, before = [binding.value for binding in bound], self._values.get(source)
        if values == before and not afresh:
            return []
        self._values[source] = values
        if before is None or len(before) != len(values):
            before = [None] * len(values)
        others = [
            binding
            for binding, old, new in zip(bound, before, values, strict=True)
            if binding.table.get("feedback", True)
            and (afresh or (old != new and not binding.holds))
        ]
        if afresh or not others:
            self._shown.pop(source, None)
        return [(it, positions) for it in others if (positions := it.positions())]

    def _is_new(self, source: str, message: Any) -> bool:
        known, self._shown[source] = self._shown.get(source), message
        return bool(message != known)


def _by_index(bound: list[Binding]) -> list[float]:
    """One message for the bindings that each take a number of it. The rest are 0."""
    given = {
        int(binding.source.partition("#")[2]): positions[0]
        for binding in bound
        if "#" in binding.source and (positions := binding.positions())
    }
    return [given.get(index, 0.0) for index in range(max(given) + 1)]
