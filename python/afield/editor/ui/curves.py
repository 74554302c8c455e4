"""A parameter's keyframes as curves over the sheet's time, one for each component."""

import math
from typing import Any

from imgui_bundle import ImVec2, imgui

from afield.editor import parameters
from afield.editor.parameters import Key
from afield.editor.ui import theme, widgets
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.time_axis import TimeAxis
from afield.protocol.reports import ParameterState

_MARGIN = 14.0
_REACH = 9.0


class CurvesPanel(Panel):
    name = "Curves"
    padded = False

    def __init__(self, ui: UiState, timeline: TimeAxis) -> None:
        super().__init__(ui)
        self.timeline = timeline
        self.selected: float | None = None  # a key, by its time
        self._dragged: tuple[list[Key], Key, int] | None = None  # the keys, one, and a component
        self._span = (0.0, 1.0)  # of the values on view, as logarithms if `_log`
        self._log = False
        self._rows = (0.0, 1.0)  # the y of each end of the span

    @property
    def address(self) -> str:
        """The parameter asked for, or else the selected box's first that has keys."""
        show, chosen = self.show, self.ui.curve
        own = parameters.owned_by(show, self.session.selected)
        if chosen in own or (chosen.startswith("_") and chosen in show.parameters):
            return chosen
        return next((a for a in own if parameters.entry(show, "keys", a)), next(iter(own), ""))

    def claim(self, stroke: Stroke) -> bool:
        if stroke.down and stroke.chord == "Delete" and self.address:
            self._change(None)
        return stroke.chord in ("Delete", "Ctrl+D")

    def _change(self, ease: str | None) -> None:
        """Give the selected key an ease, or with none delete it."""
        keys = parameters.keys_of(self.show, self.address)
        if self.selected is not None and (key := parameters.key_at(keys, self.selected)):
            others = [other for other in keys if other is not key]
            keys = [*others, key | {"ease": ease}] if ease else others
            parameters.write_keys(self.session, self.address, keys, "ease" if ease else "unkey")

    def tools(self) -> None:
        if self.address:
            widgets.to_right(208)
            own = list(parameters.owned_by(self.show, self.session.selected))
            self.ui.curve = widgets.choice("curve", self.address, own, 200) or self.ui.curve

    def draw(self) -> None:
        address = self.address
        if not address:
            widgets.empty("This box has no parameters to key")
            return
        parameter = parameters.described(self.show, address)
        keys = self._dragged[0] if self._dragged else parameters.keys_of(self.show, address)
        self.timeline.ruler()
        low, high = widgets.surface("curves")
        if not self._dragged:
            self._fit(parameter, keys, low, high)
        with self.ui.refusals():
            self._respond(address, parameter, keys)
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect(low, high, True)
        self._scale(parameter, low, high)
        self._curves(parameter, sorted(keys, key=lambda key: key["t"]), low, high)
        draw.pop_clip_rect()
        self.timeline.playhead(low, high)
        if not keys:
            imgui.set_cursor_screen_pos(low)
            widgets.empty("No keys yet", "Double-click to add one")
        if imgui.begin_popup("key"):
            key = parameters.key_at(keys, self.selected or 0.0)
            for ease in parameters.EASES:
                if widgets.menu_item(ease.title(), on=bool(key and key["ease"] == ease)):
                    self._change(ease)
            imgui.separator()
            if widgets.menu_item("Delete the key", "Delete"):
                self._change(None)
            imgui.end_popup()

    def _fit(self, parameter: ParameterState, keys: list[Key], low: ImVec2, high: ImVec2) -> None:
        values = [n for key in keys for n in parameters.numbers(parameter, key["value"])]
        values += parameter.range or (0, max(len(parameter.choices) - 1, 1))
        self._log = parameter.log and min(values) > 0
        least, most = self._level(min(values)), self._level(max(values))
        self._span = (least, most if most > least else least + 1)
        self._rows = (high.y - _MARGIN, min(low.y + _MARGIN, high.y - _MARGIN - 1))

    def _level(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self._log else value

    def y_of(self, value: float) -> float:
        (least, most), (bottom, top) = self._span, self._rows
        return bottom + (top - bottom) * (self._level(value) - least) / (most - least)

    def _value_at(self, y: float) -> float:
        (least, most), (bottom, top) = self._span, self._rows
        level = least + (most - least) * min(max((y - bottom) / (top - bottom), -1), 2)
        return float(f"{math.exp(level) if self._log else level:.4g}")

    def _respond(self, address: str, parameter: ParameterState, keys: list[Key]) -> None:
        io, timeline = imgui.get_io(), self.timeline
        x, y = io.mouse_pos
        if imgui.is_item_hovered() and io.key_ctrl and io.mouse_wheel:
            timeline.zoom(io.mouse_wheel)
        elif imgui.is_item_hovered():
            timeline.pan(40 * (io.mouse_wheel + io.mouse_wheel_h))
        if imgui.is_item_activated():
            reaches = [
                (math.dist((x, y), (timeline.x_of(key["t"]), self.y_of(value))), index, component)
                for index, key in enumerate(keys)
                for component, value in enumerate(parameters.numbers(parameter, key["value"]))
            ]
            reach, index, component = min(reaches, default=(math.inf, 0, 0))
            self.selected = keys[index]["t"] if reach < _REACH else None
            if self.selected is not None and imgui.is_mouse_down(1):
                imgui.open_popup("key")
            elif self.selected is not None:
                self._dragged = keys, keys[index], component
            elif imgui.is_mouse_double_clicked(0):
                self._add(address, parameter, keys, timeline.snapped(timeline.time_at(x)), y)
        elif self._dragged and imgui.is_mouse_dragging(0, 3):
            _, key, component = self._dragged
            values = parameters.numbers(parameter, key["value"])
            values[component] = self._value_at(y)
            self.selected = key["t"] = max(timeline.snapped(timeline.time_at(x)), 0.0)
            key["value"] = parameters.stored(parameter, values)
            shown = key["value"] if parameter.choices else f"{values[component]:g}"
            imgui.set_tooltip(f"{key['t']:g} s   {shown}")
        elif imgui.is_item_active() and not self._dragged:
            timeline.pan(io.mouse_delta.x)
        if self._dragged and not imgui.is_item_active():
            moved, self._dragged = self._dragged[1], None
            keys = [key for key in keys if key is moved or key["t"] != moved["t"]]
            if keys != parameters.keys_of(self.show, address):
                parameters.write_keys(self.session, address, keys, "move a key of")

    def _add(
        self, address: str, parameter: ParameterState, keys: list[Key], time: float, y: float
    ) -> None:
        """A key on the curves, with the one nearest the pointer brought to it."""
        now = parameters.numbers(parameter, parameter.value)
        values = parameters.evaluate(parameter, keys, time) if keys else now
        nearest = min(range(len(values)), key=lambda n: abs(self.y_of(values[n]) - y))
        values[nearest], self.selected = self._value_at(y), time
        parameters.set_key(self.session, address, time, values)

    def _scale(self, parameter: ParameterState, low: ImVec2, high: ImVec2) -> None:
        draw, (bottom, top) = imgui.get_window_draw_list(), self._rows
        marks = [(y, f"{self._value_at(y):.3g}") for y in (bottom, (bottom + top) / 2, top)]
        if 0 < len(parameter.choices) <= (bottom - top) / _MARGIN + 1:
            marks = [(self.y_of(index), name) for index, name in enumerate(parameter.choices)]
        with theme.font(size=13):
            for y, words in marks:
                draw.add_line((low.x, round(y)), (high.x, round(y)), theme.faded(theme.LINE, 0.6))
                words = widgets.shortened(words.partition("\n")[0], (high.x - low.x) / 2)
                at = high.x - 22 - widgets.width_of(words), round(y) - 14
                draw.add_text(at, theme.FAINT, words)

    def _curves(
        self, parameter: ParameterState, keys: list[Key], low: ImVec2, high: ImVec2
    ) -> None:
        if not keys:
            return
        timeline, draw = self.timeline, imgui.get_window_draw_list()
        xs = range(int(low.x), int(high.x) + 3, 3)
        rows = [parameters.evaluate(parameter, keys, timeline.time_at(x)) for x in xs]
        colours = theme.COMPONENTS if len(rows[0]) > 1 else (theme.BLUE,)
        for colour, curve in zip(colours, zip(*rows, strict=False), strict=False):
            points: list[Any] = [(x, self.y_of(value)) for x, value in zip(xs, curve, strict=True)]
            draw.add_polyline(points, theme.faded(colour, 0.85), 1.5, 0)
        for key in keys:
            values = parameters.numbers(parameter, key["value"])
            for colour, value in zip(colours, values, strict=False):
                centre, chosen = (
                    (timeline.x_of(key["t"]), self.y_of(value)),
                    key["t"] == self.selected,
                )
                widgets.diamond(centre, 7.5, theme.WHITE if chosen else theme.WELL)
                widgets.diamond(centre, 5.5, colour)
