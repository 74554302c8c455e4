"""The set-up's section for the outputs on monitors: which shows what part of the picture."""

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import outputs
from afield.editor.keys import keys_for
from afield.editor.ui import theme, widgets
from afield.editor.ui.setup.section import LABEL, Section, state, tick
from afield.protocol.reports import Monitor

_OVERLAPS = {"Edge to edge": 0.0} | {f"Overlapping by {n}%": n / 100 for n in (5, 10, 15, 20, 25)}
_PARTS = {"x": "Its left edge", "y": "Its bottom edge", "w": "Its width", "h": "Its height"}
_LETTER = 15.0  # points
_SMALLEST = 0.001


class MonitorsSection(Section):
    title = "Outputs"
    column = 1

    def draw(self) -> None:
        tables, fullscreen = outputs.on_monitors(self.show), self.show.canvas == "fullscreen"
        if tick("Show", f"Fullscreen ({keys_for('fullscreen')})", fullscreen):
            self.ui.run("fullscreen")
        if not tables:
            self._lone_monitor()
        for number, (index, table) in enumerate(tables.items(), 1):
            imgui.push_id(index)
            imgui.separator()
            self._output(number, index, table)
            imgui.pop_id()
        imgui.separator()
        if imgui.button("Add an output"):
            outputs.add(self.session)
        widgets.tip("An output shows a part of the picture, and can be lined up in Projection")
        if len(tables) > 1:
            imgui.same_line()
            if picked := widgets.choice("spread", "Side by side", list(_OVERLAPS), 130):
                outputs.side_by_side(self.session, _OVERLAPS[picked])

    def _plugged(self) -> dict[str, int]:
        return {_described(it): n for n, it in enumerate(self.show.monitors) if it.name}

    def _lone_monitor(self) -> None:
        workspace, plugged = self.ui.workspace, self._plugged()
        now = next((words for words, n in plugged.items() if n == workspace.monitor), "Unplugged")
        widgets.label("Monitor", LABEL)
        width = imgui.get_content_region_avail().x
        if picked := widgets.choice("monitor", now, list(plugged), width):
            workspace.monitor = plugged[picked]
            if self.show.canvas == "fullscreen":
                workspace.place_canvas("fullscreen")

    def _output(self, number: int, index: int, table: outputs.Table) -> None:
        monitor, plugged = outputs.monitor_of(self.show, table), self._plugged()
        widgets.label(f"Output {number}", LABEL, theme.TEXT)
        now = _described(monitor) if monitor else str(table["monitor"])
        width = imgui.get_content_region_avail().x - 28
        if picked := widgets.choice("monitor", now, list(plugged), width):
            name = self.show.monitors[plugged[picked]].name
            outputs.change(self.session, "move an output", {index: {"monitor": name}})
        imgui.same_line(0, 4)
        if widgets.flat(f"{fa.ICON_FA_TRASH}##remove", "Remove this output", width=24):
            outputs.remove(self.session, index)
            return
        if not monitor:
            state("", "Unplugged. It is filled when it is back", theme.AMBER)
        widgets.label("Region, %", LABEL)
        each = (imgui.get_content_region_avail().x - 3 * 8) / 4 - _LETTER
        for side, (letter, words) in enumerate(_PARTS.items()):
            if side:
                imgui.same_line(0, 8)
            x = imgui.get_cursor_pos_x()
            widgets.label(letter, colour=theme.FAINT)
            imgui.set_cursor_pos_x(x + _LETTER)
            typed = widgets.bare_number(letter, 100 * table["region"][side], each, "%.4g")
            widgets.tip(f"{words}, in percent of the canvas")
            if typed is not None:
                region = list(table["region"])
                region[side] = min(max(typed / 100, _SMALLEST * (side > 1)), 1.0)
                outputs.change(self.session, "change a region", {index: {"region": region}})


def _described(monitor: Monitor) -> str:
    return "{}, {} × {}".format(monitor.name, *monitor.size)
