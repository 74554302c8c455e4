"""Gives boxes' parameters their saved values, keys and live values, and checks that they fit."""

from collections.abc import Mapping
from typing import Any

from afield import _engine
from afield.api.arguments import hex_color
from afield.errors import Error
from afield.protocol.events import ReleaseEvent, TouchEvent
from afield.sheet.schema import suggestion
from afield.stage import picture_names
from afield.stage.boxes import Boxes
from afield.stage.console import ConsoleWriter
from afield.stage.faults import Faults
from afield.stage.options import StageOptions
from afield.stage.part import Part
from afield.stage.reruns import Reruns


class Parameters(Part):
    _options: StageOptions
    _boxes: Boxes
    _reruns: Reruns
    _console: ConsoleWriter
    _faults: Faults

    def __post_init__(self) -> None:
        #: The addresses that have been touched, which may still hold a live value.
        self._touched: set[str] = set()
        self._given: set[str] = set()
        #: Those whose values a render has taken from a still or a show, and not yet checked.
        self._taken: set[str] = set()
        #: What sheet.toml says of each address: its saved value, its keys and its binding.
        self._settings: dict[str, tuple[Any, Any, Any]] = {}
        #: The boxes that had tables at the last check, if there has been one.
        self._tabled: set[str] | None = None

    def open(self, live: dict[str, Any], given: dict[str, Any], files: Mapping[str, str]) -> None:
        """`live` values are from before a restart, and `given` ones from the command line."""
        self._given = set(given)
        self._taken = live.keys() - given.keys() if self._options.mode == "render" else set()
        for address, held in (live | given).items():
            value, typed = (held["value"], held["text"]) if isinstance(held, dict) else (held, None)
            # Nothing is declared yet, so only the text can tell a colour from a choice's name.
            color = hex_color(value) if address in given else None
            if color and not any(value in text and "choices" in text for text in files.values()):
                value = color
            self.touch(TouchEvent(address, value, text=typed))

    def configure(self) -> None:
        self._reruns.asked = True
        old, self._settings = self._settings, {}
        for name, box in self._boxes.settings.get("boxes", {}).items():
            tables = [box.get(part, {}) for part in ("params", "keys", "bind")]
            for key in {key for table in tables for key in table}:
                saved, keys, binding = (table.get(key) for table in tables)
                self._settings[f"{name}.{key}"] = saved, keys, binding
        for address in sorted(old.keys() | self._settings.keys()):
            saved, keys, _ = self._settings.get(address, (None, None, None))
            parameter = _engine.Parameter.at(address)
            if saved != old.get(address, (None,))[0] and self._holds_new_default(parameter):
                parameter.release()
            parameter.setSaved(saved)
            parameter.setKeys(
                [(it["t"], it["value"], it.get("ease", "linear")) for it in keys or ()]
            )

    def touch(self, event: TouchEvent) -> None:
        parameter, value = _engine.Parameter.at(event.address), event.value
        if event.exact:
            self._check_address(event.address)
            if problem := self._names_nothing(parameter, value):
                raise Error(problem)
        color = hex_color(value) if parameter.isDeclared else None
        if color and parameter.describe()["kind"] not in ("choice", "text"):
            value = color
        parameter.touch(value, event.text)
        self._touched.add(event.address)
        self._reruns.asked = True

    def release(self, event: ReleaseEvent) -> None:
        _engine.Parameter.at(event.address).release()
        self._reruns.asked = True

    def live(self) -> dict[str, Any]:
        """The live values, but for triggers, which must not fire again after a restart."""
        parameters = {it.address: it for it in _engine.Parameter.declared()}
        parameters |= {address: _engine.Parameter.at(address) for address in self._touched}
        return {
            address: value if it.typed is None else {"value": value, "text": it.typed}
            for address, it in parameters.items()
            if (value := it.live) is not None
            and not (it.isDeclared and it.describe()["kind"] == "trigger")
        }

    def advance(self) -> bool:
        """Move keyed values to the playhead. Says whether any value changed."""
        changed = _engine.Parameter.advance()
        self._reruns.changed.update(f"param:{parameter.address}" for parameter in changed)
        return bool(changed)

    def check(self) -> None:
        """Say which settings have no parameter, or do not fit theirs."""
        for address in sorted(self._taken):
            parameter = _engine.Parameter.at(address)
            if problem := self._names_nothing(parameter, parameter.live):
                fault = self._faults.at(None, None, f"{problem}. Give it another with --set")
                self._console.box_failed(address.partition(".")[0], fault)
        self._taken.clear()
        # The editor places a new box on the sheet just ahead of its files.
        tables, before = self._boxes.settings.get("boxes", {}), self._tabled
        self._tabled = set(tables)
        coming = (
            set() if before is None else {n for n in tables.keys() - before if "frame" in tables[n]}
        )
        for address in sorted(self._settings.keys() | self._given):
            name = address.partition(".")[0]
            parameter, box = _engine.Parameter.at(address), self._boxes.by_name.get(name)
            given = address in self._given
            if parameter.isDeclared:
                self._given.discard(address)
                problem = parameter.misfit()
                if given and self._options.mode != "replay":
                    problem = problem or self._names_nothing(parameter, parameter.live)
            elif name not in coming if box is None else box.run and box.run.native.active:
                self._given.discard(address)
                known = (it.address for it in _engine.Parameter.declared())
                problem = f"there is no parameter {address}{suggestion(address, known)}"
                problem += "" if given else " (its settings are kept)"
            else:
                continue
            if problem and given and self._options.mode != "live":
                self._console.box_failed(name, self._faults.at(None, None, f"--set: {problem}"))
            elif problem:
                file = None if given else self._options.settings_file
                self._console.warn_in(name, file, "--set: " * given + problem)

    def _names_nothing(self, parameter: _engine.Parameter, value: Any) -> str | None:
        """The engine takes any text for a picture, and only warns when it comes to open it."""
        text = isinstance(value, str) and parameter.isDeclared
        if text and parameter.describe()["kind"] == "picture":
            return picture_names.complaint(value, parameter.address, self._boxes)
        return None

    def _check_address(self, address: str) -> None:
        """A box that is not running has no parameters yet, and is given the benefit."""
        box = self._boxes.by_name.get(address.partition(".")[0])
        waits = box is not None and not (box.run and box.run.native.active)
        known = [it.address for it in _engine.Parameter.declared()]
        if address not in known and not waits:
            raise Error(f"there is no parameter {address}{suggestion(address, known)}")

    def _holds_new_default(self, parameter: _engine.Parameter) -> bool:
        """Editing a default sets the value as a touch would, but must not outlast sheet.toml's."""
        untouched = parameter.isDeclared and parameter.address not in self._touched
        return untouched and parameter.live == parameter.describe()["default"]
