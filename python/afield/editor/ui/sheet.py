"""The sheet: boxes on a surface, with time along x."""

from dataclasses import dataclass
from typing import Any

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from afield.editor import boxes, running
from afield.editor.show_state import BoxFrame, PlacedBox
from afield.editor.ui import theme, widgets
from afield.editor.ui.bars import box_menu
from afield.editor.ui.input_queue import Stroke
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.time_axis import TimeAxis
from afield.protocol.events import StopEvent
from afield.protocol.reports import BoxState, SheetLine

_ROW = 34.0  # points in a unit of y, at most, when the sheet is fitted
_EDGE = 6.0
_LAMP = 26.0  # the part of a box, at its left, that starts and stops it


@dataclass
class _Drag:
    box: str
    part: str  # "body", "left", "right" or "bottom"
    frame: BoxFrame  # as it now stands


class SheetPanel(Panel):
    name = "Sheet"
    padded = False

    def __init__(self, ui: UiState, timeline: TimeAxis) -> None:
        super().__init__(ui)
        self.timeline = timeline
        self._fitted = True
        self._row = _ROW
        self._first = 0.0  # y at the top edge
        self._top = self._height = 0.0  # of the surface, in points
        self._drag: _Drag | None = None
        self._held = ""  # a box that runs until the button is let go
        self._panning = False
        self._least_row = 22.0  # names stay legible unless the user asks to see everything

    def fit(self) -> None:
        self._fitted = self.timeline.fitted = True
        self._least_row = 0.2

    def reveal(self, name: str) -> None:
        if self._height and (box := self.show.boxes.get(name)):  # it has been drawn
            self._settle()
            _, y, _, height = box.frame
            first = min(max(self._first, y + height - (self._height - 6) / self._row), y)
            if abs(first - self._first) > 0.3:
                self._fitted, self._first = False, first

    def tick(self, visible: bool) -> bool:
        if "added" in self.session.news:
            self.reveal(self.session.selected)
        return False

    def claim(self, stroke: Stroke) -> bool:
        latching = bool(self._held) and stroke.name == "space"
        if latching:
            self._held = ""
        return latching

    def tools(self) -> None:
        words = f"{fa.ICON_FA_PLUS}  New box"
        widgets.to_right(widgets.width_of(words) + 22)
        if widgets.flat(words, "Or double-click on the sheet"):
            imgui.open_popup("new")
        if imgui.begin_popup("new"):
            for words, command in (("Python", "box"), ("Kernel", "kernel"), ("Shader", "shader")):
                if widgets.menu_item(words):
                    self.ui.run(f"new_{command}")
            imgui.end_popup()

    def corners(self, frame: BoxFrame) -> tuple[float, float, float, float]:
        x, y, width, height = frame
        left, top = self.timeline.x_of(x), self._top + (y - self._first) * self._row
        inset = min(2.0, self._row / 10)
        right = max(left + width * self.timeline.scale, left + 4)
        return left, top + inset, right, max(top + height * self._row - inset, top + inset + 1)

    def draw(self) -> None:
        self.timeline.ruler()
        low, high = widgets.surface("sheet")
        self._top, self._height = low.y, high.y - low.y
        self._settle()
        hit = self._hit() if imgui.is_item_hovered() else None
        with self.ui.refusals():
            self._respond(hit)
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect(low, high, True)
        for box in self._between(low.y, high.y):
            self._box(box, low, high, hovered=hit is not None and hit[0] is box)
        for report in self.show.reports.values():
            for line in report.lines:
                self._line(line)
        self._scrollbar(low, high)
        draw.pop_clip_rect()
        self.timeline.playhead(low, high)
        if imgui.begin_popup("box"):
            box_menu(self.ui)
            imgui.end_popup()

    def _between(self, top: float, bottom: float) -> list[PlacedBox]:
        """The boxes that reach between two heights of the screen, and any being dragged."""
        first, last = (self._first + (y - self._top) / self._row for y in (top - 1, bottom + 1))
        dragged = self._drag and self._drag.box
        return [
            box
            for box in self.show.boxes.values()
            if first - box.frame[3] <= box.frame[1] <= last or box.name == dragged
        ]

    def _settle(self) -> None:
        if self._fitted and not self._drag:
            first, last = self.show.rows
            self._row = min(max((self._height - 12) / (last - first), self._least_row), _ROW)
            self._first = first - 6 / self._row

    def _hit(self) -> tuple[PlacedBox, str] | None:
        x, y = imgui.get_mouse_pos()
        for box in reversed(self._between(y, y)):
            left, top, right, bottom = self.corners(box.frame)
            if top <= y <= bottom and left - 2 <= x <= right + 2:
                edge = min(_EDGE, (right - left) / 4)
                parts = {
                    "right": x > right - edge,
                    "left": x < left + edge,
                    "bottom": y > bottom - min(4, (bottom - top) / 4),
                    "lamp": x < left + _LAMP and right - left > 2 * _LAMP,
                }
                return box, next((part for part, on in parts.items() if on), "body")
        return None

    def _respond(self, hit: tuple[PlacedBox, str] | None) -> None:
        io = imgui.get_io()
        part = self._drag.part if self._drag else hit[1] if hit else ""
        if cursor := _CURSORS.get(part):
            imgui.set_mouse_cursor(cursor)
        if imgui.is_item_hovered():
            self._wheel()
            if hit and (fault := self.show.fault(hit[0].name)):
                widgets.tip(fault.message)
        if imgui.is_item_activated():
            self._press(hit)
        elif imgui.is_item_active() and self._panning and (io.mouse_delta.x or io.mouse_delta.y):
            self.timeline.pan(io.mouse_delta.x)
            self._scroll(io.mouse_delta.y)
        elif self._drag and imgui.is_mouse_dragging(0, 4) and self._drag.box in self.show.boxes:
            self._drag.frame = self._dragged(self.show.boxes[self._drag.box].frame, part)
        if not imgui.is_item_active():
            drag, held = self._drag, self._held
            self._drag, self._held, self._panning = None, "", False
            if held:
                self.session.post(StopEvent(held))
            if (
                drag
                and drag.box in self.show.boxes
                and drag.frame != self.show.boxes[drag.box].frame
            ):
                boxes.place(self.session, drag.box, drag.frame)

    def _press(self, hit: tuple[PlacedBox, str] | None) -> None:
        io, session = imgui.get_io(), self.session
        if hit and not imgui.is_mouse_down(2):
            session.select(hit[0].name)
        if imgui.is_mouse_down(1):
            imgui.open_popup("box")
        elif not hit and imgui.is_mouse_double_clicked(0):
            x = self.timeline.snapped(self.timeline.time_at(io.mouse_pos.x))
            y = (self._first + (io.mouse_pos.y - self._top) / self._row) // 1
            boxes.make(session, at=(x, y))
            self.ui.bring("Code", focus=True)
        elif not hit or imgui.is_mouse_down(2):
            self._panning = True
        elif (hit[1] == "lamp" and not io.key_alt) or (io.key_alt and io.key_shift):
            if self.show.state(hit[0].name) == "running":
                session.post(StopEvent(hit[0].name))
            else:
                running.run(session, hit[0].name)
        elif io.key_alt:
            self._held = hit[0].name
            running.run(session, self._held)
        elif imgui.is_mouse_double_clicked(0):
            self.ui.bring("Code", focus=True)
        else:
            self._drag = _Drag(hit[0].name, hit[1], hit[0].frame)

    def _dragged(self, frame: BoxFrame, part: str) -> BoxFrame:
        x, y, width, height = frame
        moved, timeline = imgui.get_mouse_drag_delta(0, 0), self.timeline
        across, down = moved.x / timeline.scale, moved.y / self._row
        down = down if imgui.get_io().key_shift else round(down * 2) / 2
        match part:
            case "left":
                start = min(timeline.snapped(x + across), x + width - boxes.SMALLEST)
                return start, y, x + width - start, height
            case "right":
                return x, y, max(timeline.snapped(x + width + across) - x, boxes.SMALLEST), height
            case "bottom":
                return x, y, width, max(height + down, 0.5)
        return timeline.snapped(x + across), y + down, width, height

    def _wheel(self) -> None:
        io = imgui.get_io()
        if io.key_ctrl and io.key_shift and io.mouse_wheel:
            under = self._first + (io.mouse_pos.y - self._top) / self._row
            self._row = min(max(self._row * 1.2**io.mouse_wheel, 0.2), 400)
            self._fitted, self._first = False, under - (io.mouse_pos.y - self._top) / self._row
        elif io.key_ctrl and io.mouse_wheel:
            self.timeline.zoom(io.mouse_wheel)
        else:
            self.timeline.pan(40 * (io.mouse_wheel if io.key_shift else io.mouse_wheel_h))
            self._scroll(0 if io.key_shift else 40 * io.mouse_wheel)

    def _scroll(self, points: float) -> None:
        if points:
            self._fitted, self._first = False, self._first - points / self._row

    def _box(self, box: PlacedBox, low: ImVec2, high: ImVec2, hovered: bool) -> None:
        drag = self._drag
        left, top, right, bottom = self.corners(
            drag.frame if drag and drag.box == box.name else box.frame
        )
        if right < low.x or left > high.x:
            return
        left, right = max(left, low.x - 8), min(right, high.x + 8)
        draw, state = imgui.get_window_draw_list(), self.show.state(box.name)
        condition = self.ui.on_air.of(box.name)
        colour, selected = theme.CONDITIONS[condition], box.name == self.session.selected
        ends = (round(left), round(top)), (round(right), max(round(bottom), round(top) + 1))
        if bottom - top < 13:
            draw.add_rect_filled(*ends, theme.WHITE if selected else theme.faded(colour, 0.6))
            return
        draw.add_rect_filled(*ends, theme.CARD, 5)
        draw.add_rect_filled(*ends, theme.faded(colour, 0.13 + 0.1 * selected + 0.05 * hovered), 5)
        draw.add_rect(*ends, theme.faded(colour, 1.0 if selected else 0.3), 5)
        for keys in (self.show.setting(["boxes", box.name, "keys"]) or {}).values():
            for key in keys:
                widgets.diamond((round(self.timeline.x_of(key["t"])), ends[1][1]), 3.5, theme.AMBER)
        y = round(top + min(bottom - top, _ROW - 4) / 2)
        lamp = draw.add_circle if state in ("idle", "done") else draw.add_circle_filled
        if right - left > 20:
            lamp((left + 14, y), 4, colour)
        if right - left > 50:
            unsaved = any(self.session.documents[path].dirty for path in box.files)
            words = widgets.shortened(box.name + " •" * unsaved, right - left - _LAMP - 6)
            draw.add_text((round(left + _LAMP), y - 8), theme.TEXT, words)
            stale = self.show.reports.get(box.name, BoxState()).stale
            notes = ["stale"] * stale + [box.run] * (box.run != "open") + [condition]
            room = right - left - _LAMP - widgets.width_of(words) - 20
            for note in (" · ".join(notes), condition):
                if (width := widgets.width_of(note)) < room:
                    draw.add_text((round(right - 10 - width), y - 8), colour, note)
                    break

    def _line(self, line: SheetLine) -> None:
        x_of, draw = self.timeline.x_of, imgui.get_window_draw_list()
        points: list[Any] = [
            (x_of(x), self._top + (y - self._first) * self._row) for x, y, *_ in line.points
        ]
        colour = imgui.get_color_u32(line.color)
        if line.filled:
            draw.add_concave_poly_filled(points, colour)
        else:
            closed = imgui.ImDrawFlags_.closed if line.closed else 0
            draw.add_polyline(points, colour, line.thickness, closed)

    def _scrollbar(self, low: ImVec2, high: ImVec2) -> None:
        """A sign that there are boxes above or below."""
        shown = self._height / self._row
        first, last = self.show.rows
        first, last = min(first, self._first), max(last, self._first + shown)
        if last - first > shown + 0.01:
            length = max(self._height * shown / (last - first), 12)
            y = low.y + (self._height - length) * (self._first - first) / (last - first - shown)
            ends = (high.x - 7, y), (high.x - 3, y + length)
            imgui.get_window_draw_list().add_rect_filled(*ends, theme.FAINT, 2)


_CURSORS = {
    "left": imgui.MouseCursor_.resize_ew,
    "right": imgui.MouseCursor_.resize_ew,
    "bottom": imgui.MouseCursor_.resize_ns,
    "lamp": imgui.MouseCursor_.hand,
}
