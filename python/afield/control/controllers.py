"""Takes MIDI and OSC to bindings, parameters and handlers, and opens the ports when asked to.

It also sends what goes out with no box's call: controls' values, and the clock.
"""

import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from afield._engine import Parameter
from afield.api.notices import notice
from afield.control.bindings import Bindings, touch
from afield.control.decorators import registered
from afield.control.feedback import Feedback
from afield.control.midi import MidiPorts, decode
from afield.control.midi_clock import MidiClock, Pulse
from afield.control.osc import OscPort
from afield.control.sending import outbox
from afield.protocol.events import MidiMessageEvent, OscEvent
from afield.protocol.reports import LearnedReport
from afield.sheet import Settings
from afield.sheet.addresses import OSC_HOST, OSC_PORT
from afield.sheet.controls import source_advice


class Controllers:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._settings: Settings = {}
        self._declared: set[str] | None = None  # found at most once a frame
        #: Messages for the handlers: the kind, a test of what a handler wants, and the arguments.
        self._calls: list[tuple[str, Callable[[str], bool], tuple[Any, ...]]] = []
        self._feedback = Feedback(bindings)
        self._heard: dict[str, tuple[Any, ...]] = {}
        self.clock: MidiClock | None = None
        self.midi: MidiPorts | None = None
        self.osc: OscPort | None = None
        #: The parameter that the next control to move is offered for.
        self.learning: str | None = None
        self.learned: list[LearnedReport] = []

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        outbox.configure(settings)

    @property
    def last_heard(self) -> dict[str, str]:
        """The latest message of each kind, "midi" and "osc", as a person would read it."""
        return {
            kind: " ".join(f"{it:.3g}" if isinstance(it, float) else str(it) for it in parts)[:80]
            for kind, parts in self._heard.items()
        }

    def _asked_for(self, kind: str) -> bool:
        table = self._settings.get(kind)
        # A table that only says where to send is no reason to listen.
        listens = table is not None and not (table and table.keys() <= {"to", "clock"})
        return listens or kind in self._bindings.kinds or bool(registered[kind].active())

    def poll(self) -> list[MidiMessageEvent | OscEvent]:
        """Once MIDI is open it stays open. OSC listens only for as long as it is asked to."""
        names = self._settings.get("midi", {}).get("ports", [])
        if self.midi:
            self.midi.wanted = names
        elif self._asked_for("midi") or self.learning or self._follows_midi:
            self.midi = MidiPorts(names, self._feedback.echoes)
        table = self._settings.get("osc", {})
        place = (table.get("host", OSC_HOST), table.get("port", OSC_PORT))
        wanted = place if self._asked_for("osc") else None
        if self.osc and self.osc.wanted != wanted:
            self.osc.close()
            self.osc = None
        if wanted and not self.osc:
            self.osc = OscPort(*wanted)
        osc = self.osc.poll() if self.osc else []
        echoes, now = self._feedback.echoes, time.monotonic()
        osc = [it for it in osc if not echoes.is_echo(it.address, it.arguments, now)]
        return [*(self.midi.poll() if self.midi else ()), *osc]

    def send(self, pulse: Pulse | None) -> None:
        """Call it between live frames, with the last one's beat, or None if that stands still."""
        outbox.end_orphans()
        self._feedback.send()
        if "to" in self._settings.get("midi", {}):
            outbox.open_midi([])  # even if it names none, so that the editor can list them
        if parts := self._settings.get("midi", {}).get("clock"):
            outputs = outbox.open_midi(parts)
            self.clock = self.clock or MidiClock(outputs)
            self.clock.parts = parts
            self.clock.follow(pulse)
        elif self.clock:
            self.clock.close()
            self.clock = None

    def retry(self) -> None:
        """Call it now and then, for a port that was taken and for destinations that are missing."""
        if self.osc:
            self.osc.open()
        outbox.check()

    @property
    def _follows_midi(self) -> bool:
        return bool(self._settings.get("tempo", {}).get("follow") == "midi")

    def hear_midi(self, message: dict[str, Any], port: str) -> None:
        if (decoded := decode(message, port)) is None:
            return
        event, sources = decoded
        for binding in (binding for source in sources for binding in self._bindings.of(source)):
            if binding.table.get("port", "").casefold() in port.casefold():
                binding.press() if event.kind == "program" else binding.move([event.value])
        self._heard["midi"] = (event.source, event.value)
        if event.kind == "note":
            self._feedback.played(event.source, event.value > 0)
        if event.kind != "note" or event.value > 0:
            self._offer(event.source)
        self._calls.append(("midi", lambda source: source in sources, (event,)))

    def hear_key(self, key: str, down: bool) -> None:
        source = f"key:{key}"
        if down and self.learning:
            self._offer(source)  # and what it is bound to already is left alone
        else:
            for binding in self._bindings.of(source):
                binding.move([float(down)])

    def hear_osc(self, event: OscEvent) -> None:
        address, arguments, numbers = event.address, event.arguments, event.numbers
        self._heard["osc"] = (address, *arguments)
        pressed = not arguments or numbers == []
        if numbers is None:
            numbers = [float(it) for it in arguments if isinstance(it, int | float)]
        for binding in self._bindings.of(f"osc:{address}"):
            _, _, index = binding.source.partition("#")
            if any(map(binding.take_text, arguments[int(index or 0) :][:1])):
                continue
            if pressed:
                binding.press()
            elif control := (numbers[int(index) :][:1] if index else numbers[:4]):
                binding.move(control)
            else:
                notice(binding.source, f"a message to {address} has no number for {binding.source}")
        if not self._set_directly(event):
            self._offer(f"osc:{address}")
        self._calls.append(
            ("osc", lambda pattern: fnmatchcase(address, pattern), (address, *arguments))
        )

    def _set_directly(self, event: OscEvent) -> bool:
        path, arguments = event.address, event.numbers or event.arguments
        # Only those that exist: a parameter, once asked for, lasts as long as the process.
        if self._declared is None:
            self._declared = {parameter.address for parameter in Parameter.declared()}
        if (address := path[1:].replace("/", ".")) not in self._declared:
            return False
        parameter = Parameter.at(address)
        if self._bindings.drives(f"osc:{path}", address):
            return True
        now = parameter.describe()
        if now["kind"] == "color" and event.numbers:
            # An OSC colour always has an alpha, which the parameter may not.
            touch(parameter, event.numbers[: len(now["value"])])
        elif now["kind"] != "trigger":
            touch(parameter, arguments[0] if len(arguments) == 1 else arguments)
        elif not arguments or arguments[0]:
            parameter.touch(True)
        if outbox.osc_to and now["kind"] in ("float", "int", "toggle", "choice", "color"):
            self._feedback.addressed(path, parameter)
        return True

    def _offer(self, source: str) -> None:
        if self.learning and source_advice(source) is None:
            self.learned.append(LearnedReport(self.learning, source))
            self.learning = None

    def fire(self) -> None:
        calls, self._calls, self._declared = self._calls, [], None
        active = {kind: registered[kind].active() for kind in {call[0] for call in calls}}
        for kind, takes, arguments in calls:
            for handler in active[kind]:
                if handler.wanted is None or takes(handler.wanted):
                    handler.fire(*arguments)

    def close(self) -> None:
        for port in (self.clock, self.midi, self.osc, outbox):
            if port:
                port.close()
