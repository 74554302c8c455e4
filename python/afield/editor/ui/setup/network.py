"""The set-up's sections for the rest of a rig: pictures over the network, and the shared tempo."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import file_kinds, importing, outputs
from afield.editor.ui import theme, widgets
from afield.editor.ui.setup.section import LABEL, Section, choose, line, state, tick
from afield.errors import Error
from afield.sheet.addresses import READABLE, address_advice
from afield.sheet.keys import checked_outputs

_SIZES = {"The canvas's": None} | {
    f"{side * 16 // 9} × {side}": [side * 16 // 9, side] for side in (360, 720, 1080, 2160)
}
_RATES = {"The sheet's": None} | {f"{rate} a second": rate for rate in (25, 30, 50, 60)}
_FOLLOWED = {
    "time": "Its own clock, and taps",
    "timeline": "The timeline",
    "midi": "MIDI clock",
    "link": "Ableton Link",
    "sound": "The sound",
}


class NetworkSection(Section):
    title = "Network"
    column = 1

    def draw(self) -> None:
        tables = self.show.settings.get("outputs", [])
        for index, table in enumerate(tables):
            if "monitor" not in table:
                imgui.push_id(index)
                self._output(index, table)
                imgui.pop_id()
                imgui.separator()
        widgets.label("Send", LABEL)
        taken = [it.get("ndi") or it.get("stream") for it in tables]
        counts = range(len(tables) + 1)
        if imgui.button("By NDI"):
            names = (f"afield {n + 1}" if n else "afield" for n in counts)
            outputs.add_table(self.session, {"ndi": next(it for it in names if it not in taken)})
        imgui.same_line()
        if imgui.button("As a stream"):
            urls = (f"udp://127.0.0.1:{5000 + n}" for n in counts)
            outputs.add_table(self.session, {"stream": next(it for it in urls if it not in taken)})
        widgets.tip("Open its address in OBS as a Media Source, or in ffplay")
        if source := line("Receive", "", "An NDI name, or a stream's address"):
            self._receive(source)

    def _output(self, index: int, table: outputs.Table) -> None:
        kind = "ndi" if "ndi" in table else "stream"
        if place := line("NDI" if kind == "ndi" else "Stream", table[kind], spare=28):
            self._change(index, {kind: place})
        imgui.same_line(0, 4)
        if widgets.flat(f"{fa.ICON_FA_TRASH}##remove", "Remove this output", width=24):
            outputs.remove(self.session, index)
            return
        for words, key, options in (("Size", "size", _SIZES), ("Frames", "fps", _RATES)):
            now = table.get(key)
            own = " × ".join(map(str, now if isinstance(now, list) else [now]))
            face = next((face for face, value in options.items() if value == now), own)
            if picked := choose(words, face, list(options)):
                self._change(index, {key: options[picked]})
        alpha = table.get("alpha", False)
        if kind == "ndi" and tick("", "With alpha", alpha):
            self._change(index, {"alpha": not alpha or None})
        if self.found.inputs.reached.get(table[kind]):
            state("", "Sending", theme.GREEN)
        else:
            state("", "Waiting for a receiver", theme.AMBER)

    def _change(self, index: int, values: outputs.Table) -> None:
        try:
            checked_outputs(outputs.changed(self.show, {index: values}))
        except Error as error:
            self.session.say(error.message)
        else:
            outputs.change(self.session, "change an output", {index: values})

    def _receive(self, source: str) -> None:
        if "://" in source and (advice := address_advice(source, READABLE)):
            self.session.say(f"That is not a stream's address: {advice}")
            return
        name, call = ("stream", "videoFromStream") if "://" in source else ("ndi", "videoFromNdi")
        code = f'picture({call}({file_kinds.quoted(source)})).show("alpha", fit="cover")\n'
        self.session.say(f"Added {importing.add_box(self.session, name, {'.py': code})}")


class TempoSection(Section):
    title = "Tempo"

    def draw(self) -> None:
        now = _FOLLOWED[self.show.setting(["tempo", "follow"]) or "time"]
        if picked := choose("Follow", now, list(_FOLLOWED.values())):
            follow = next(key for key, words in _FOLLOWED.items() if words == picked)
            self.change("tempo", follow=None if follow == "time" else follow)
        if heard := self.found.inputs.beat:
            state("", heard.capitalize(), theme.AMBER if heard.startswith("no") else theme.GREEN)
