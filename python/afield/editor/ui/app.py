"""The editor's loop: when to draw, what a frame holds, and where keys go."""

import math
import time
from contextlib import suppress
from itertools import islice

from imgui_bundle import imgui

from afield.editor.keys import KEYS
from afield.editor.on_air import OnAir
from afield.editor.ui import bars, dialogs, theme
from afield.editor.ui.browser import BrowserPanel
from afield.editor.ui.canvas import CanvasPanel
from afield.editor.ui.code import CodePanel
from afield.editor.ui.commands import commands
from afield.editor.ui.console import ConsolePanel
from afield.editor.ui.curves import CurvesPanel
from afield.editor.ui.fallback_fonts import FallbackFonts, texts_on_view
from afield.editor.ui.input_queue import InputQueue, Stroke
from afield.editor.ui.inspector import InspectorPanel
from afield.editor.ui.keeping_keys import KeyKeeper
from afield.editor.ui.layout import Layout, guarded, report_bug
from afield.editor.ui.mixer.bound_keys import BoundKeys
from afield.editor.ui.mixer.panel import MixerPanel
from afield.editor.ui.mixer.presets import PresetsPanel
from afield.editor.ui.probe import ProbePanel
from afield.editor.ui.profiler import ProfilerPanel
from afield.editor.ui.remembering import Remembering
from afield.editor.ui.setup.panel import SetupPanel
from afield.editor.ui.setup.projection import ProjectionPanel
from afield.editor.ui.sheet import SheetPanel
from afield.editor.ui.state import UiState
from afield.editor.ui.time_axis import TimeAxis
from afield.editor.ui.values import ValuesPanel
from afield.editor.ui.window import EditorWindow
from afield.editor.workspace import Workspace

_FRAME = 1 / 60
_SETTLING = 3  # frames that ImGui takes to lay out what an event has changed
_FOCUSING = 2  # frames that it takes to give the keys to a field, or the pointer to a new window
_ATTENTION = 2.0  # seconds after the last input, when the editor counts as idle
# The shares of a core that drawing may take between inputs: to follow a picture that can be seen
# nowhere else, to follow a show that is being played, and to follow a playhead. The show needs the
# rest.
_PICTURE_SHARE, _PLAYING_SHARE, _CLOCK_SHARE = 0.3, 0.2, 0.015
_ROUTINE = {"clock", "set", "parameters", "output", "measured"}  # news that can wait

_BOUND = {
    group: {binding.keys: binding.command for binding in bindings if binding.command}
    for group, bindings in KEYS.items()
}


class App:
    def __init__(self, window: EditorWindow, workspace: Workspace) -> None:
        theme.apply()
        self.window = window
        self.workspace = workspace
        self.input = InputQueue(window)
        self._keys = KeyKeeper(window, workspace)
        self._fonts = FallbackFonts()
        self._owed = _SETTLING  # frames to draw at once
        self._share = 0.0  # of a core, that the news since the last frame deserves
        self._cost = 0.0  # of a frame, in seconds of a core
        self._drawn_at = 0.0
        self._recipient: tuple[object, ...] = ()
        self._focusing = 0  # frames for which input must wait
        self._furnish()

    def _furnish(self) -> None:
        ui = self.ui = UiState(self.workspace, self.input)
        self._session, timeline = ui.session, TimeAxis(ui)
        code, sheet = CodePanel(ui), SheetPanel(ui, timeline)
        self.layout = Layout(
            ui,
            {
                "code": [code],
                "timeline": [sheet, CurvesPanel(ui, timeline)],
                "console": [ConsolePanel(ui), ProfilerPanel(ui)],
                "picture": [CanvasPanel(ui), ValuesPanel(ui), ProbePanel(ui, code.probe)],
                "inspector": [InspectorPanel(ui), BrowserPanel(ui, code)],
                "mixer": [MixerPanel(ui)],
                "presets": [PresetsPanel(ui)],
                "setup": [SetupPanel(ui), ProjectionPanel(ui)],
            },
        )
        self._bound_keys = BoundKeys(ui)
        ui.commands = commands(ui, code, sheet)
        self._remembering = Remembering(self.layout, code)

    def run(self) -> None:
        with suppress(KeyboardInterrupt):
            while self.ui.end_show is None:
                self.window.wait(self.step())
        self._close_panels()
        ending = self.ui.end_show
        self.workspace.close(self.workspace.owns_show if ending is None else ending)

    def _close_panels(self) -> None:
        self._remembering.keep(at_once=True)
        for panel in self.layout.panels.values():
            panel.close()

    def step(self) -> float:
        """Take in the news, draw if that is due, and say how long there is to wait."""
        if path := self.ui.next_sheet:
            self.ui.next_sheet, self._owed = None, _SETTLING
            with self.ui.refusals():
                self.workspace.open(path)
        if self.workspace.session is not self._session:
            self._close_panels()
            self._furnish()
        ui, hidden = self.ui, self.window.minimised
        if self.window.take_close_request():
            ui.run("quit")
            self._owed = _SETTLING
        try:
            busy = self._take_news(hidden)
        except Exception as error:
            busy = False
            report_bug(ui, "taking in news", error)
        if hidden and not self.input.pending:
            return 0.25
        if time.monotonic() >= self._next_frame():
            began = time.process_time()
            self.frame()
            # Showing a frame can cost far more than building one, so catch up first.
            until = time.monotonic() + max(_FRAME / 2, min(self._cost, 0.05))
            while (self._owed or self.input.pending) and time.monotonic() < until:
                self.frame()
            self.window.present()
            self._cost += (time.process_time() - began - self._cost) / 4
        watching = _FRAME if time.monotonic() < ui.watch_until or busy else 0.1
        return min(self._next_frame() - time.monotonic(), watching)

    def _take_news(self, hidden: bool) -> bool:
        ui, news = self.ui, self.ui.session.news
        attended = time.monotonic() < self.input.touched_at + _ATTENTION
        playing = ui.view == "Play" or ui.show.canvas != "hidden" or ui.show.setting(["outputs"])
        unattended = _PLAYING_SHARE if playing else _CLOCK_SHARE
        ui.session.layering = ui.view == "Play"
        busy = False
        with ui.refusals():
            busy = self.workspace.pump()
            if dropped := self.input.dropped:
                self.input.dropped = []
                self.workspace.importer.add(dropped)
        self._remembering.keep()
        self._keys.tick(news)
        fronts = self.layout.in_front()
        for panel in self.layout.panels.values():
            if panel.tick(panel in fronts and not hidden):
                watched = attended or ui.show.canvas == "hidden"
                self._share = _PICTURE_SHARE if watched else unattended
        if news - _ROUTINE:
            self._owed = max(self._owed, 2)
        elif news:
            self._share = max(self._share, _PICTURE_SHARE if attended else unattended)
        news.clear()
        return busy

    def _next_frame(self) -> float:
        if len(self.input.pending) > 4:
            return 0.0
        if self.input.pending or self._owed or self.input.held:
            return self._drawn_at + _FRAME
        paced = self._cost / self._share if self._share else math.inf
        return max(min(self._drawn_at + paced, self.ui.due), self._drawn_at + _FRAME)

    def frame(self) -> None:
        """Build one frame, short of putting it on the screen."""
        ui = self.ui
        owed = (1 if kind == "move" else _SETTLING for kind, _ in islice(self.input.pending, 9))
        self._owed = max(self._owed - 1, 0, *owed)
        self._drawn_at, self._share, ui.due = time.monotonic(), 0.0, math.inf
        self.input.feed(self._claim, ready=not self._focusing)
        ui.on_air = OnAir(ui.show)
        self._fonts.cover(texts_on_view(ui))
        self.window.begin_frame()
        size = imgui.get_io().display_size
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(size)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        flags = imgui.WindowFlags_
        fixed = flags.no_move | flags.no_bring_to_front_on_focus | flags.no_scroll_with_mouse
        imgui.begin("afield", None, fixed | flags.no_decoration | flags.no_background)
        imgui.pop_style_var()
        area = (theme.GAP, bars.TOP, size.x - theme.GAP, size.y - bars.BOTTOM)
        guarded(ui, "the menus", lambda: bars.top(ui))
        guarded(ui, "the layout", lambda: self.layout.draw(area))
        guarded(ui, "the status line", lambda: bars.bottom(ui))
        guarded(ui, "a dialog", lambda: dialogs.draw(ui))
        if imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
        if self._drawn_at < self.input.touched_at + 0.8 and imgui.is_any_item_hovered():
            ui.redraw_in(0.25)  # for its tooltip
        imgui.end()
        self._follow_focus()
        imgui.render()
        unsaved = any(document.dirty for document in ui.session.documents.values())
        self.window.set_title(f"{'• ' * unsaved}{ui.session.sheet.name} · afield")

    def _follow_focus(self) -> None:
        """What is typed straight after F2 or a click must not arrive before the field does."""
        ui, context = self.ui, imgui.get_current_context()
        popups = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        recipient = ui.dialog, ui.view, ui.focus, ui.session.path, popups
        moving = recipient != self._recipient or context.nav_move_submitted
        self._recipient = recipient
        self._focusing = _FOCUSING if moving else max(self._focusing - 1, 0)
        self._owed = max(self._owed, self._focusing)

    def _claim(self, stroke: Stroke) -> bool:
        try:
            return self._dispatch(stroke)
        except Exception as error:
            report_bug(self.ui, f"handling {stroke.chord}", error)
            return True

    def _dispatch(self, stroke: Stroke) -> bool:
        ui, chord = self.ui, stroke.chord
        self._bound_keys.release(stroke)
        if ui.dialog:
            closing = stroke.down and chord in ("Escape", "F1")
            if closing:
                dialogs.close(ui)
            return closing
        if stroke.name.startswith("mouse"):
            return ui.view == "Code" and self.layout.panels["Code"].claim(stroke)
        command = _BOUND["Anywhere"].get(chord) or _BOUND["The show, from anywhere"].get(chord)
        typing = ui.focus == "Code" or imgui.get_io().want_text_input
        if not command:
            if not typing and self._bound_keys.claim(stroke):
                return True
            with ui.refusals():
                if self.layout.panels[ui.focus].claim(stroke):
                    return True
            if not typing:
                command = _BOUND["Outside the code"].get(chord)
                if ui.focus in ("Sheet", "Curves"):
                    command = command or _BOUND["Sheet"].get(chord)
        if command and stroke.down:
            ui.run(command)
        return command is not None
