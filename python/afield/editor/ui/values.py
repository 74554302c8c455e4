"""A live buffer or texture, as a picture and as numbers, with its NaNs marked."""

import math

from imgui_bundle import IM_COL32, ImVec2, imgui

from afield.editor.ui import theme, widgets
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.window import PanelTexture
from afield.editor.value_watch import ValueWatch
from afield.editor.values import INFINITY_COLOUR, NAN_COLOUR, ValueGrid
from afield.protocol.replies import LiveObject

_TYPES = ("float32", "float16", "float64", "int32", "uint32", "int16", "uint16", "int8", "uint8")
_NAN, _INFINITY = IM_COL32(*NAN_COLOUR, 255), IM_COL32(*INFINITY_COLOUR, 255)


class ValuesPanel(Panel):
    name = "Values"

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.watch = ValueWatch(self.session)
        self._texture = PanelTexture()
        self._first = 0  # the element at the top of the list of numbers

    def close(self) -> None:
        self.watch.close()
        self._texture.close()

    def tick(self, visible: bool) -> bool:
        return visible and self.show.stage == "running" and self.watch.pump()

    def tools(self) -> None:
        watch = self.watch
        if watch.name:
            widgets.to_right(208)
            if picked := widgets.choice("object", watch.name, list(watch.objects), 200):
                watch.name, watch.values, self._first = picked, None, 0

    def draw(self) -> None:
        watch = self.watch
        if watch.name not in watch.objects:
            widgets.empty(
                "No buffers, textures or pictures", "Those that the boxes name appear here"
            )
            return
        self._options(watch.objects[watch.name])
        values = watch.values
        if watch.problem or values is None:
            widgets.empty(watch.problem or "Reading…")
            return
        self._summary(values)
        self._picture(values)
        imgui.same_line()
        with theme.font("code", theme.SMALL_SIZE):
            self._numbers(values)

    def _options(self, found: LiveObject) -> None:
        watch = self.watch
        if found.kind == "buffer":
            watch.dtype = widgets.choice("type", watch.dtype, _TYPES, 88) or watch.dtype
            imgui.same_line()
            watch.channels = int(
                widgets.choice("n", str(watch.channels), "1234", 48) or watch.channels
            )
            widgets.tip("Numbers in an element")
            imgui.same_line()
            if (width := widgets.number("Width", watch.width, width=56)) is not None:
                watch.width = max(int(width), 0)
            widgets.tip("Elements in a row of the picture. 0 makes it square")
            imgui.same_line()
        else:
            widgets.label(found.description)
        watch.stretch = imgui.checkbox("Stretch", watch.stretch)[1]
        widgets.tip("Show the least number as black and the greatest as white")

    def _summary(self, values: ValueGrid) -> None:
        widgets.label(f"{values.low:.4g} to {values.high:.4g}")
        for count, words, colour in (
            (values.nans, "NaN", _NAN),
            (values.infinities, "infinite", _INFINITY),
        ):
            if count:
                if widgets.tinted(f"{count:,} {words}###{words}", "Go to the first", colour):
                    self._first = values.first_bad or 0
                imgui.same_line()
        imgui.new_line()

    def _picture(self, values: ValueGrid) -> None:
        rows, columns, _ = values.grid.shape
        room, low = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        scale = max(min(room.x * 0.38 / columns, room.y / rows), 1e-9)
        size = ImVec2(max(columns * scale, 4), max(rows * scale, 4))
        imgui.invisible_button("picture", size)
        draw = imgui.get_window_draw_list()
        draw.add_image(self._texture.show(values.picture, blocky=True), low, low + size)
        if imgui.is_item_active():
            along = (imgui.get_mouse_pos() - low) / size
            column = min(max(int(along.x * columns), 0), columns - 1)
            self._first = min(max(int((1 - along.y) * rows), 0), rows - 1) * columns + column
        row, column = divmod(self._first, columns)
        spot = ImVec2((column + 0.5) / columns, 1 - (row + 0.5) / rows)
        draw.add_circle(low + spot * size, 4, theme.AMBER)

    def _numbers(self, values: ValueGrid) -> None:
        """Drawn by hand, since a scroll bar cannot address millions of rows."""
        low, high = widgets.surface("numbers")
        if imgui.is_item_hovered():
            self._first -= round(3 * imgui.get_io().mouse_wheel)
        self._first = max(min(self._first, values.count - 1), 0)
        draw, (_, columns, channels) = imgui.get_window_draw_list(), values.grid.shape
        flat = self.watch.objects[self.watch.name].kind == "buffer"
        lead = 72.0
        step = min((high.x - low.x - lead) / channels, 110)
        last = min(self._first + int((high.y - low.y) / 17), values.count)
        for line, index in enumerate(range(self._first, last)):
            (row, column), y = divmod(index, columns), low.y + 17 * line
            draw.add_text((low.x, y), theme.FAINT, str(index) if flat else f"{column},{row}")
            for channel, value in enumerate(values.grid[row, column].tolist()):
                words = (
                    f"{value:.{3 if step < 70 else 5}g}" if isinstance(value, float) else str(value)
                )
                colour = (
                    _NAN if math.isnan(value) else _INFINITY if math.isinf(value) else theme.TEXT
                )
                x = low.x + lead + step * (channel + 1) - widgets.width_of(words)
                draw.add_text((round(x), y), colour, words)
