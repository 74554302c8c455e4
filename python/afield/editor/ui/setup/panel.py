"""The set-up's panel: a list of small sections, in two columns where there is room."""

from imgui_bundle import imgui

from afield.editor.connection import Poller
from afield.editor.devices import DeviceLists
from afield.editor.ui import theme, widgets
from afield.editor.ui.layout import guarded
from afield.editor.ui.setup.cameras import CamerasSection
from afield.editor.ui.setup.controls import MidiSection, OscSection
from afield.editor.ui.setup.monitors import MonitorsSection
from afield.editor.ui.setup.network import NetworkSection, TempoSection
from afield.editor.ui.setup.section import Found, Section
from afield.editor.ui.setup.sound import SoundSection
from afield.editor.ui.state import Panel, UiState
from afield.protocol.replies import InputsReply
from afield.protocol.requests import InputsQuery

SECTIONS: tuple[type[Section], ...] = (
    SoundSection,
    MidiSection,
    OscSection,
    TempoSection,
    MonitorsSection,
    NetworkSection,
    CamerasSection,
)

_TWO_COLUMNS = 800.0  # points
_METER_INTERVAL = 1 / 30


class SetupPanel(Panel):
    name = "Devices"

    def __init__(self, ui: UiState) -> None:
        super().__init__(ui)
        self.found = Found(DeviceLists(ui.workspace.wake))
        self._sections = [kind(ui, self.found) for kind in SECTIONS]
        self._poller = Poller(self.session.post, InputsReply(), _METER_INTERVAL)
        self._changed = False
        self._heights: dict[str, float] = {}

    def tick(self, visible: bool) -> bool:
        if not visible:
            return False
        if self.show.stage == "running":
            self._poller.ask(InputsQuery(), self._hear)
        if self.found.devices.refresh():
            self.ui.redraw_in(0)
        changed, self._changed = self._changed, False
        return changed

    def _hear(self, reply: InputsReply) -> None:
        reply.id = None
        if reply != self.found.inputs:
            self.found.inputs, self._changed = reply, True
            self.ui.redraw_in(_METER_INTERVAL)

    def draw(self) -> None:
        columns = 1 + (imgui.get_content_region_avail().x >= _TWO_COLUMNS)
        imgui.set_cursor_pos_y(0)
        if not imgui.begin_table("sections", columns, imgui.TableFlags_.sizing_stretch_same):
            return
        for column in range(columns):
            imgui.table_next_column()
            for section in self._sections:
                if section.column % columns == column:
                    self._draw(section)
        imgui.end_table()

    def _draw(self, section: Section) -> None:
        flags = imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_use_window_padding
        imgui.push_style_var(imgui.StyleVar_.child_rounding, 6)
        with widgets.colours(child_bg=theme.WELL):
            imgui.begin_child(section.title, (0, 0), flags)
        imgui.pop_style_var()
        with theme.font("bold"):
            widgets.text(section.title)
        guarded(self.ui, section.title, section.draw)
        # A card takes its height from the frame before.
        if self._heights.get(section.title) != (height := imgui.get_cursor_pos_y()):
            self._heights[section.title] = height
            self.ui.redraw_in(0)
        imgui.end_child()
        imgui.dummy((0, 0))
