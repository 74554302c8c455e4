"""The set-up's sections for MIDI and OSC: what is listened to, what was heard, and what is sent."""

from afield.editor.devices import lasting
from afield.editor.ui import theme, widgets
from afield.editor.ui.setup.section import LABEL, Section, choose, line, state, tick
from afield.sheet.addresses import OSC_HOST, OSC_PORT

_HOSTS = {OSC_HOST: "This machine only", "0.0.0.0": "Anyone on the network"}
_ALWAYS = "Without this, afield listens only while a binding or a handler needs it"


class MidiSection(Section):
    title = "MIDI"

    def draw(self) -> None:
        wanted, heard = self.show.setting(["midi", "ports"]), self.found.inputs
        if tick("Listen", "Always##midi", wanted is not None, _ALWAYS):
            self.change("midi", ports=[] if wanted is None else None)
        if heard.midi_found is not None:
            hint = "With none ticked, every device is listened to"
            self._devices("Only", "ports", heard.midi_found, hint)
            state("Last heard", heard.last.get("midi", "Nothing yet"))
        sends = any(self.show.setting(["midi", key]) is not None for key in ("to", "clock"))
        if tick("Send", "To devices", sends):
            self.change("midi", to=None if sends else [], clock=None)
        if sends and heard.midi_outputs is not None:
            hint = "It gets what sendMidi sends, and the values of bound controls"
            self._devices("Values to", "to", heard.midi_outputs, hint)
            self._devices("Clock to", "clock", heard.midi_outputs, "It gets the beat as MIDI clock")

    def _devices(self, words: str, key: str, found: list[str], hint: str) -> None:
        wanted = self.show.setting(["midi", key]) or []
        rows = {}  # each device, with the parts of `wanted` that name it
        for name, short in zip(found, lasting(found), strict=True):
            rows[short] = [part for part in wanted if part.casefold() in name.casefold()]
        met = {part for parts in rows.values() for part in parts}
        rows |= {f"Unplugged: {part}": [part] for part in wanted if part not in met}
        for number, (name, parts) in enumerate(rows.items()):
            if tick("" if number else words, f"{name}##{key}", bool(parts), hint):
                others = [part for part in wanted if part not in parts]
                self.change("midi", **{key: others if parts else [*wanted, name]})
        if not rows:
            state(words, "None is plugged in", theme.AMBER)


class OscSection(Section):
    title = "OSC"

    def draw(self) -> None:
        self._listening()
        self._sending()

    def _sending(self) -> None:
        to = self.show.setting(["osc", "to"])
        typed = line("Send to", "{}:{}".format(*to) if to else "", "Nowhere, or 127.0.0.1:9001")
        widgets.tip("It gets what sendOsc sends, and the values of bound controls")
        if typed is not None:
            host, _, port = typed.rpartition(":")
            if typed and not (host and port.isdecimal() and 0 < int(port) <= 65535):
                self.session.say("OSC is sent to a host and a port, such as 127.0.0.1:9001")
            else:
                self.change("osc", to=[host.strip("[]"), int(port)] if typed else None)
        if to and not self.found.inputs.osc_reached:
            state("", "Nothing listens there", theme.AMBER)

    def _listening(self) -> None:
        table, place = self.show.settings.get("osc"), self.show.set.osc
        always = table is not None and not (table and table.keys() <= {"to"})
        if tick("Listen", "Always##osc", always, _ALWAYS):
            self.change("osc", port=None if always else OSC_PORT, host=None)
        if not (always or place):
            return
        host, port = (table or {}).get("host", OSC_HOST), (table or {}).get("port", OSC_PORT)
        hosts = {words: address for address, words in ({host: host} | _HOSTS).items()}
        if picked := choose("From", _HOSTS.get(host, host), list(hosts)):
            self.change("osc", port=port, host=None if hosts[picked] == OSC_HOST else hosts[picked])
        if (typed := widgets.number("UDP port", port, LABEL, 72, "%.0f")) is not None:
            self.change("osc", port=min(max(round(typed), 1), 65535))
        if place:
            state("Last heard", self.found.inputs.last.get("osc", f"Nothing yet, on {place}"))
        else:
            state("", "It is not listening. The console says why", theme.AMBER)
