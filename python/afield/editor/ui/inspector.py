"""The selected box's parameters and its settings."""

from imgui_bundle import imgui

from afield.editor import boxes, layers, parameters
from afield.editor.ui import parameter, theme, widgets
from afield.editor.ui.dialogs import Naming
from afield.editor.ui.state import Panel

_RUNS = {
    "when the sheet opens": "open",
    "under the playhead": "timeline",
    "when asked": "manual",
}
_NO_LAYER, _NEW_LAYER = "none", "a new layer…"


class InspectorPanel(Panel):
    name = "Inspector"

    def tools(self) -> None:
        if name := self.session.selected:
            words = widgets.shortened(name, 200)
            widgets.to_right(widgets.width_of(words) + theme.PAD + 4)
            widgets.label(words, colour=theme.FAINT)

    def draw(self) -> None:
        box = self.show.boxes.get(self.session.selected)
        if box is None:
            widgets.empty("No box is selected")
            return
        own = parameters.owned_by(self.show, box.name)
        for address, name in own.items():
            parameter.row(self.ui, address, name)
        if not own:
            widgets.text("No parameters yet. Either of these makes one:", theme.DIM, wrap=True)
            with theme.font("code"):
                widgets.text('_self.param("speed", 1.0, 0, 5)', theme.COMMENT)
                widgets.text("float speed,  // = 1 [0, 5]", theme.COMMENT)
        if box.files and not self.show.only:
            imgui.dummy((0, 2))
            widgets.heading("Box")
            self._settings(box.name, box.run)

    def _settings(self, name: str, run: str) -> None:
        session, given = self.session, self.show.setting(["boxes", name]) or {}
        widgets.label("Starts", parameter.LABEL)
        width = min(imgui.get_content_region_avail().x, 200)
        now = next(words for words, key in _RUNS.items() if key == run)
        if picked := widgets.choice("run", now, list(_RUNS), width):
            boxes.set_option(session, name, "run", _RUNS[picked])
        widgets.label("Layer", parameter.LABEL)
        layer, options = given.get("layer"), [_NO_LAYER, *self.show.layers, _NEW_LAYER]
        picked = widgets.choice("layer", layer or _NO_LAYER, options, width)
        if picked == _NEW_LAYER:
            free = self.show.free_layer(name)
            self.ui.dialog = Naming(
                "New layer", "Make", free, lambda to: layers.join(session, name, to)
            )
        elif picked:
            layers.join(session, name, None if picked == _NO_LAYER else picked)
        parameter.row(self.ui, f"_layers.{layer}.opacity", "Layer's opacity")
        widgets.label("Names", parameter.LABEL)
        changed, private = imgui.checkbox(" Private", bool(given.get("private")))
        widgets.tip("It reads the shared names, and keeps its own to itself")
        if changed:
            boxes.set_option(session, name, "private", private or None)
        widgets.label("Kept state", parameter.LABEL)
        if imgui.button("Reset"):
            self.ui.run("reset")
        widgets.tip("Drop what keep() holds, and run the box")
        imgui.same_line()
        if imgui.button("Rewind"):
            self.ui.run("rewind_state")
        widgets.tip("Put it back to before the box's last edit. Again goes back one more")
        for key, value in given.get("properties", {}).items():
            widgets.label(key, parameter.LABEL)
            widgets.text(str(value)[:200])
