"""The probe's panel: a selected expression as a picture, with the numbers under the pointer."""

import math

from imgui_bundle import IM_COL32, ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from afield.editor.keys import keys_for
from afield.editor.probe import Probe, Reading
from afield.editor.ui import theme, widgets
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.window import PanelTexture
from afield.editor.values import INFINITY_COLOUR, NAN_COLOUR

_ZOOM = 8  # points to a pixel


class ProbePanel(Panel):
    name = "Probe"

    def __init__(self, ui: UiState, probe: Probe) -> None:
        super().__init__(ui)
        self.probe = probe
        self._texture = PanelTexture()

    def close(self) -> None:
        self.probe.close()
        self._texture.close()

    def tick(self, visible: bool) -> bool:
        if visible and self.show.stage == "running":
            self.probe.pump()
        reading = self.probe.reading
        return bool(visible and reading and reading.values.picture is not self._texture.pixels)

    def tools(self) -> None:
        probe, reading = self.probe, self.probe.reading
        if probe.document is None:
            return
        widgets.to_right(124 if reading else 34)
        if reading:
            changed, stretch = imgui.checkbox("Stretch", reading.stretched)
            widgets.tip("Show the least number as black and the greatest as white, and not 0 and 1")
            if changed:
                probe.stretch = stretch
                probe.hurry()
            widgets.to_right(34)
        if widgets.flat(f"{fa.ICON_FA_XMARK}##probe", "Stop probing", width=26):
            probe.stop()

    def draw(self) -> None:
        probe, reading = self.probe, self.probe.reading
        if probe.document is None:
            widgets.empty(
                f"Select an expression, and press {keys_for('probe')}",
                "In a chain, a fragment shader or an image kernel",
                "The audience sees none of it",
            )
        elif probe.problem:
            widgets.text(probe.problem[:1].upper() + probe.problem[1:], theme.AMBER, wrap=True)
        elif reading is None:
            widgets.empty("Building…")
        else:
            imgui.set_cursor_pos_y(0)
            self._heading(reading)
            self._summary(reading)
            self._picture(reading)

    def _heading(self, reading: Reading) -> None:
        told, probe = reading.told, self.probe
        loops = reading.visits.max() > 1 or probe.visit
        room = imgui.get_content_region_avail().x - (150 if loops else 0)
        with theme.font("code", 16):
            widgets.label(told.kind, colour=theme.CYAN)
            room -= widgets.width_of(told.kind) + 12
            widgets.label(widgets.shortened(told.expression, room), colour=theme.TEXT)
        if not loops:
            imgui.new_line()
            return
        widgets.to_right(140)
        imgui.set_next_item_width(140)
        most = max(int(reading.visits.max()), probe.visit)
        form = f"Visit %d of {most}" if probe.visit else "Last visit"
        changed, visit = imgui.slider_int("##visit", probe.visit or most + 1, 1, most + 1, form)
        widgets.tip("A pixel reaches it more than once. Choose which time to see")
        if changed:
            probe.visit = visit if 0 < visit <= most else 0
            probe.hurry()

    def _summary(self, reading: Reading) -> None:
        values, stride = reading.values, reading.told.stride
        missed = 1 - reading.reached.mean()
        parts = [(f"{values.low:.4g} to {values.high:.4g}" * int(missed < 1), theme.DIM)]
        parts += [
            (f"{values.nans:,} NaN" * bool(values.nans), IM_COL32(*NAN_COLOUR, 255)),
            (
                f"{values.infinities:,} infinite" * bool(values.infinities),
                IM_COL32(*INFINITY_COLOUR, 255),
            ),
            (f"{math.ceil(100 * missed)}% never get here" * int(missed > 0), theme.VIOLET),
            (f"1 pixel in {stride} each way" * (stride > 1), theme.FAINT),
        ]
        with theme.font(size=theme.SMALL_SIZE):
            for words, colour in parts:
                if words:
                    widgets.text(words, colour)
                    imgui.same_line(0, 14)
            imgui.new_line()

    def _picture(self, reading: Reading) -> None:
        probe, (rows, columns) = self.probe, reading.visits.shape
        low, high = widgets.surface("probed")
        room = high - low
        shrink = _ZOOM if probe.centre else 1
        probe.room = max(int(room.x / shrink), 1), max(int(room.y / shrink), 1)
        scale = min(room.x / columns, room.y / rows)
        size = ImVec2(columns * scale, rows * scale)
        low = ImVec2(round(low.x + (room.x - size.x) / 2), low.y)
        texture = self._texture.show(reading.values.picture, blocky=True)
        imgui.get_window_draw_list().add_image(texture, low, low + size)
        along = (imgui.get_mouse_pos() - low) / scale
        if not (imgui.is_item_hovered() and 0 <= along.x < columns and 0 <= along.y < rows):
            return
        column, row = int(along.x), rows - 1 - int(along.y)
        if imgui.is_item_clicked():
            probe.centre = None if probe.centre else reading.pixel(column, row)
            shrink = _ZOOM if probe.centre else 1
            probe.room = max(int(room.x / shrink), 1), max(int(room.y / shrink), 1)
            probe.hurry()
        if imgui.begin_tooltip():
            self._numbers(reading, column, row)
            imgui.end_tooltip()

    def _numbers(self, reading: Reading, column: int, row: int) -> None:
        visits, words = reading.visits[row, column], reading.words(column, row)
        with theme.font("code", 16):
            if not reading.reached[row, column]:
                widgets.text("never gets here" + " so often" * bool(visits), theme.VIOLET)
            elif len(words) == 1:
                widgets.text(words[0])
            else:
                names = "rgba" if reading.told.kind == "picture" else "xyzw"
                for name, number, colour in zip(names, words, theme.COMPONENTS, strict=False):
                    widgets.text(name, colour)
                    imgui.same_line()
                    widgets.text(number)
        with theme.font(size=theme.SMALL_SIZE):
            place = "Pixel {}, {} of {} \N{MULTIPLICATION SIGN} {}".format(
                *reading.pixel(column, row), *reading.told.size
            )
            widgets.text(place + f" · {visits} visits" * int(visits > 1), theme.DIM)
            widgets.text(f"Click to zoom {'out' if self.probe.centre else 'in'}", theme.FAINT)
