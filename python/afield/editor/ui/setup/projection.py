"""The projection panel: one output as its monitor shows it, with handles to line it up by."""

import math
import time
from dataclasses import dataclass, field

from imgui_bundle import ImVec2, imgui

from afield.editor import outputs, projection
from afield.editor.outputs import DEFAULTS, Table
from afield.editor.projection import Handle, Point
from afield.editor.ui import theme, widgets
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.live_picture import LivePicture
from afield.editor.ui.state import Panel, UiState
from afield.protocol.preview import LARGEST
from afield.protocol.requests import ProjectorQuery

_MARGIN = 30.0  # round the monitor, for handles that lie beyond it
_REACH = 12.0  # of the pointer
_FINE = 0.1
_UNPLUGGED_SIZE = (1920, 1080)
_GRID_SIZES = [str(n) for n in (2, 3, 4, 5, 7, 9, 13, 17)]
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
#: For each tool, the keys of the table that it sets, and how it is used.
_TOOLS = {
    "Corners": (
        ["corners"],
        "Drag a corner, finely with Shift. The arrow keys move it by a pixel.",
    ),
    "Grid": (["grid"], "Drag a point to bend the picture. Right-click puts it back."),
    "Mask": (
        ["masks", "feather"],
        "Click round what is to be black, and end with Enter. Right-click deletes a point.",
    ),
    "Blend": (
        ["blend", "gamma"],
        "Drag an edge inwards, across all that another projector shares.",
    ),
}


@dataclass
class _Drag:
    handle: Handle
    point: Point  # where the pointer has taken it, whether or not it could go there
    values: Table = field(default_factory=dict)


class ProjectionPanel(Panel):
    name = "Projection"
    padded = False

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.preview = LivePicture()
        self.tool = projection.TOOLS[0]
        self._asked = ProjectorQuery()
        self._index = 0
        self._drag: _Drag | None = None
        self._selected: Handle | None = None
        self._outline: list[Point] = []  # of a mask that is being drawn
        self._low, self._size = ImVec2(0, 0), ImVec2(1, 1)  # of the monitor, in the panel

    def close(self) -> None:
        self.preview.close()

    def tick(self, visible: bool) -> bool:
        indices = list(outputs.on_monitors(self.show))
        if self._index not in indices:
            self._choose(indices[-1] if indices else 0, self.tool)
        wanted = ProjectorQuery()
        if visible and indices:
            wanted = ProjectorQuery(self.preview.path, indices.index(self._index))
        restarted = wanted.path and "stage" in self.session.news
        if self.show.stage == "running" and (wanted != self._asked or restarted):
            self._asked = wanted
            self.session.post(wanted)
        if self._drag and not visible:
            self._choose(self._index, self.tool)
        if wanted.path and self.preview.arrived():
            self.ui.watch_until = time.monotonic() + 0.5
            return True
        return False

    def _choose(self, index: int, tool: str) -> None:
        """This drops whatever was under way."""
        if self._drag:
            outputs.try_out(self.session, {})
        self._index, self.tool = index, tool
        self._drag, self._selected, self._outline = None, None, []

    @property
    def _saved(self) -> Table | None:
        return outputs.on_monitors(self.show).get(self._index)

    def _pixels(self, table: Table) -> tuple[int, int]:
        monitor = outputs.monitor_of(self.show, table)
        return monitor.size if monitor and min(monitor.size) > 0 else _UNPLUGGED_SIZE

    def _change(self, label: str, values: Table | None) -> None:
        outputs.change(self.session, label, {self._index: values or {}})

    def claim(self, stroke: Stroke) -> bool:
        table, handle = self._saved, self._selected
        if not (table and stroke.down) or imgui.get_io().want_text_input:
            return False
        if stroke.chord == "Escape" and (self._drag or self._outline):
            self._choose(self._index, self.tool)
        elif stroke.chord == "Enter" and self._outline:
            self._end_mask(table)
        elif self._drag or handle is None:
            return bool(self._drag)  # so that nothing is undone under it
        elif (place := projection.handles(table, self.tool).get(handle)) is None:
            return False
        elif stroke.name in _ARROWS:
            (right, up), (width, height) = _ARROWS[stroke.name], self._pixels(table)
            step = 10 if "shift" in stroke.modifiers else 1
            point = place[0] + right * step / width, place[1] + up * step / height
            self._change("nudge an output", projection.moved(table, handle, point))
        elif stroke.chord == "Delete":
            self._remove(table, handle)
        else:
            return False
        return True

    # The lines above the picture

    def tools(self) -> None:
        if tables := outputs.on_monitors(self.show):
            on = any(table["test_card"] for table in tables.values())
            widgets.to_right(widgets.width_of("Test card") + 16 + theme.PAD)
            if widgets.switch(
                "Test card", on, "On every output, in place of the show", theme.AMBER
            ):
                changes = {index: {"test_card": not on} for index in tables}
                outputs.change(self.session, "switch the test card", changes)

    def _toolbar(self, table: Table) -> None:
        titles = {outputs.title(self.show, n): n for n in outputs.on_monitors(self.show)}
        imgui.set_cursor_pos((theme.PAD, 4))
        now = outputs.title(self.show, self._index)
        if picked := widgets.choice("output", now, list(titles), 190):
            self._choose(titles[picked], self.tool)
        for tool in projection.TOOLS:
            imgui.same_line(0, 8 if tool == projection.TOOLS[0] else 2)
            if widgets.switch(tool, tool == self.tool):
                self._choose(self._index, tool)
        imgui.same_line(0, 20)
        self._options(table)
        keys, advice = _TOOLS[self.tool]
        widgets.to_right(widgets.width_of("Reset") + 16 + theme.PAD)
        if widgets.flat("Reset", f"This output's {self.tool.lower()}"):
            self._choose(self._index, self.tool)
            self._change(f"reset the {self.tool.lower()}", {key: DEFAULTS[key] for key in keys})
        imgui.set_cursor_pos_x(theme.PAD)
        with theme.font(size=theme.SMALL_SIZE):
            widgets.text(advice, theme.DIM, wrap=True)

    def _options(self, table: Table) -> None:
        if self.tool == "Grid":
            size = list(projection.grid_size(table))
            for axis, words in enumerate(("Points across", "up")):
                widgets.label(words)
                if picked := widgets.choice(words, str(size[axis]), _GRID_SIZES, 54):
                    size[axis], self._selected = int(picked), None
                    self._change("resize the grid", projection.resized_grid(table, *size))
                imgui.same_line()
        elif self.tool == "Mask":
            if (typed := widgets.number("Feather, %", 100 * table["feather"], 0, 54)) is not None:
                self._change("feather the mask", {"feather": min(max(typed / 100, 0.0), 1.0)})
            widgets.tip("The width of its soft edge, as a share of the monitor's height")
        elif self.tool == "Blend":
            if (typed := widgets.number("Gamma", table["gamma"], 0, 54)) is not None:
                self._change("set the gamma", {"gamma": min(max(typed, 1.0), 4.0)})
            widgets.tip("The projector's. Raise it if the overlap is too dark")
            imgui.same_line()
            if imgui.button("Match the overlaps"):
                outputs.blend_overlaps(self.session)
            widgets.tip("Blend every output over the part that it shares with its neighbours")

    # The picture and its handles

    def draw(self) -> None:
        if (table := self._saved) is None:
            self._invite()
            return
        self._toolbar(table)
        low, high = widgets.surface("projection")
        self._fit(table, low, high)
        table = self._saved or table
        places = projection.handles(table, self.tool)
        hit = self._hit(places) if imgui.is_item_hovered() and not self._outline else None
        with self.ui.refusals():
            self._respond(table, places, hit)
        table = (self._saved or table) | (self._drag.values if self._drag else {})
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect(low, high, True)
        self._monitor()
        self._guides(table, hit)
        draw.pop_clip_rect()

    def _invite(self) -> None:
        middle = imgui.get_content_region_avail() / 2
        widgets.empty("An output can be pinned, bent, masked and blended here")
        imgui.set_cursor_pos(middle + ImVec2(-65, 24))
        if widgets.tinted("Add an output", width=130):
            outputs.add(self.session)

    def _fit(self, table: Table, low: ImVec2, high: ImVec2) -> None:
        (width, height), room = self._pixels(table), high - low - ImVec2(2, 2) * _MARGIN
        scale = max(min(room.x / width, room.y / height), 16 / min(width, height))
        self._size = ImVec2(round(width * scale), round(height * scale))
        self._low = ImVec2(*(round(n) for n in (low + high - self._size) / 2))
        density = imgui.get_io().display_framebuffer_scale.x
        scale = min(scale * density, LARGEST[0] / width, LARGEST[1] / height)
        self.preview.want(round(width * scale), round(height * scale))

    def in_panel(self, point: Point) -> ImVec2:
        return self._low + ImVec2(point[0] * self._size.x, (1 - point[1]) * self._size.y)

    def _pointer(self) -> Point:
        at = imgui.get_mouse_pos() - self._low
        return at.x / self._size.x, 1 - at.y / self._size.y

    def _distance(self, point: Point) -> float:
        return math.hypot(*(self.in_panel(point) - imgui.get_mouse_pos()))

    def _hit(self, places: dict[Handle, Point]) -> Handle | None:
        nearest = min(places, key=lambda it: self._distance(places[it]), default=None)
        return nearest if nearest and self._distance(places[nearest]) < _REACH else None

    def _respond(self, table: Table, places: dict[Handle, Point], hit: Handle | None) -> None:
        io, drag = imgui.get_io(), self._drag
        if hit or drag:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if imgui.is_item_activated():
            self._selected = hit
            if hit and imgui.is_mouse_down(1):
                self._remove(table, hit)
            elif hit:
                self._drag = _Drag(hit, places[hit])
            elif self.tool == "Mask" and imgui.is_mouse_down(0):
                self._add_point(table)
        elif drag and imgui.is_item_active() and (io.mouse_delta.x or io.mouse_delta.y):
            step = io.mouse_delta * (_FINE if io.key_shift else 1) / self._size
            drag.point = drag.point[0] + step.x, drag.point[1] - step.y
            # It stays where it can be reached again.
            beyond = ImVec2(_MARGIN, _MARGIN) / self._size
            x, y = (min(max(n, -m), 1 + m) for n, m in zip(drag.point, beyond, strict=True))
            drag.values = projection.moved(table, drag.handle, (x, y)) or drag.values
            outputs.try_out(self.session, {self._index: drag.values})
        elif drag and not imgui.is_item_active():
            self._drag = None
            if drag.handle.kind == "edge":
                added = Handle("mask", drag.handle.item + 1, drag.handle.group)
                self._selected = added if drag.values else None
            try:
                self._change(f"drag the {self.tool.lower()}", drag.values)
            finally:  # whether or not it could be saved
                self.session.after_replies(self._show_saved)

    def _show_saved(self) -> None:
        if not self._drag:
            outputs.try_out(self.session, {})

    def _remove(self, table: Table, handle: Handle) -> None:
        self._selected = None
        self._change(f"change the {self.tool.lower()}", projection.without(table, handle))

    def _add_point(self, table: Table) -> None:
        """A click on its first point or its last ends the mask."""
        if any(self._distance(it) < _REACH / 2 for it in (*self._outline[:1], *self._outline[-1:])):
            self._end_mask(table)
            return
        self._outline.append(self._pointer())
        if len(self._outline) == projection.MOST_MASK_POINTS:
            self._end_mask(table)

    def _end_mask(self, table: Table) -> None:
        if len(self._outline) < 3:
            self.session.note("A mask needs three points. Escape drops this one")
            return
        outline, self._outline = self._outline, []
        self._change("draw a mask", {"masks": [*table["masks"], outline]})

    def _monitor(self) -> None:
        draw, high = imgui.get_window_draw_list(), self._low + self._size
        if self.preview.pixels is not None:
            draw.add_image(self.preview.texture(), self._low, high)
        draw.add_rect(self._low - ImVec2(1, 1), high + ImVec2(1, 1), theme.FAINT)

    def _guides(self, table: Table, hit: Handle | None) -> None:
        draw, shade = imgui.get_window_draw_list(), theme.faded(theme.BACK, 0.7)
        lines = [line.tolist() for line in projection.lines(table, self.tool)]
        if self._outline:
            pointed = [self._pointer()] * imgui.is_item_hovered()
            lines.append([*self._outline, *pointed, self._outline[0]])
        for line in lines:
            points = [self.in_panel(point) for point in line]
            for colour, thickness in ((shade, 3.0), (theme.BLUE, 1.2)):
                draw.add_polyline([*points], colour, thickness, 0)
        for point in self._outline:
            draw.add_circle_filled(self.in_panel(point), 4, theme.AMBER)
        for handle, point in projection.handles(table, self.tool).items():
            radius = (3 if handle.kind == "edge" else 5.5) + 1.5 * (handle == hit)
            chosen = handle == self._selected and handle.kind != "edge"
            draw.add_circle_filled(self.in_panel(point), radius + 1.5, shade)
            draw.add_circle_filled(
                self.in_panel(point), radius, theme.AMBER if chosen else theme.BLUE
            )
