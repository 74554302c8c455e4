"""Lays out one of the views as cards of tabbed panels, with dividers that can be dragged."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from imgui_bundle import imgui

from afield.editor.output_log import LogEntry
from afield.editor.ui import theme, widgets
from afield.editor.ui.state import Panel, UiState
from afield.editor.ui.views import HEADER, VIEWS, Card, Split

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom

_LEAST_SHARE = 0.12
_FIXED = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse


def guarded(ui: UiState, name: str, draw: Callable[[], object]) -> None:
    """Draw one part. If it raises, say so, and put ImGui's stacks back as they were."""
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    try:
        with ui.refusals():
            draw()
    except Exception as error:
        report_bug(ui, f"drawing {name}", error)
    imgui.internal.error_recovery_try_to_recover_state(state)


def report_bug(ui: UiState, doing: str, error: Exception) -> None:
    """Show a fault of the editor's own. One that repeats is one entry, with a count."""
    session = ui.session
    summary = f"The editor failed while {doing}: {type(error).__name__}: {error}"
    details = "\n".join([summary, *traceback.format_tb(error.__traceback__)]).rstrip()
    earlier = next((e for e in reversed(session.log.entries) if e.text == details), None)
    session.log.add(LogEntry("editor", "error", details, count=earlier.count + 1 if earlier else 1))
    if not earlier:
        session.note(summary, "error")


class Layout:
    """`groups` holds the panels, under the names that the cards of views.py ask for."""

    def __init__(self, ui: UiState, groups: Mapping[str, Sequence[Panel]]) -> None:
        self.ui = ui
        self.panels = {panel.name: panel for group in groups.values() for panel in group}
        self._groups = groups
        self._shares: dict[str, float] = {}  # of the dividers that have been moved
        self._fronts: dict[str, str] = {}  # "view/first group" -> the panel in front there

    def state(self) -> dict[str, Any]:
        """All that the user has arranged, as JSON can hold it."""
        return {"view": self.ui.view, "shares": dict(self._shares), "fronts": dict(self._fronts)}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take up what `state` gave. A view or a panel that is no longer there is passed over."""
        self._shares = {name: _bounded(at) for name, at in state.get("shares", {}).items()}
        self._fronts = dict(state.get("fronts", {}))
        if state.get("view") in VIEWS:
            self.ui.view = state["view"]

    def in_front(self) -> list[Panel]:
        """The panels that can be seen, once those that were asked for have been brought forward."""
        ui = self.ui
        while ui.brought:
            self._bring(ui.brought.pop(0))
        fronts = [self._front(card) for card in self._cards(VIEWS[ui.view])]
        if self.panels.get(ui.focus) not in fronts:
            ui.focus = ui.grab = fronts[0].name
        return fronts

    def _bring(self, name: str) -> None:
        """If this view has no place for the panel, the first that has is shown."""
        for view in (self.ui.view, *VIEWS):
            for card in self._cards(VIEWS[view]):
                if self.panels[name] in self._tabs(card):
                    self.ui.view, self._fronts[f"{view}/{card[0]}"] = view, name
                    return

    def _cards(self, part: Split | Card) -> Iterator[Card]:
        if isinstance(part, Split):
            yield from self._cards(part.first)
            yield from self._cards(part.second)
        elif self._tabs(part):
            yield part

    def _tabs(self, card: Card) -> list[Panel]:
        return [panel for group in card for panel in self._groups[group]]

    def _front(self, card: Card) -> Panel:
        tabs, name = self._tabs(card), self._fronts.get(f"{self.ui.view}/{card[0]}")
        return next((panel for panel in tabs if panel.name == name), tabs[0])

    def draw(self, area: Rectangle) -> None:
        self.in_front()
        self._part(VIEWS[self.ui.view], area)

    def _part(self, part: Split | Card, area: Rectangle) -> None:
        if not isinstance(part, Split):
            if self._tabs(part):
                self._card(part, area)
            return
        left, top, right, bottom = area
        at, half = self._divider(part, area), theme.GAP / 2
        if part.across:
            self._part(part.first, (left, top, at - half, bottom))
            self._part(part.second, (at + half, top, right, bottom))
        else:
            self._part(part.first, (left, top, right, at - half))
            self._part(part.second, (left, at + half, right, bottom))

    def _divider(self, split: Split, area: Rectangle) -> float:
        left, top, right, bottom = area
        across, name = split.across, f"{self.ui.view}/{split.name}"
        start, length = (left, right - left) if across else (top, bottom - top)
        share = self._shares.get(name) or split.share(max(right - left, 1), max(bottom - top, 1))
        at, gap = round(start + length * _bounded(share)), theme.GAP
        imgui.set_cursor_screen_pos((at - gap / 2, top) if across else (left, at - gap / 2))
        size = (gap, max(bottom - top, 1)) if across else (max(right - left, 1), gap)
        imgui.invisible_button(split.name, size)
        if imgui.is_item_hovered() or imgui.is_item_active():
            cursors = imgui.MouseCursor_
            imgui.set_mouse_cursor(cursors.resize_ew if across else cursors.resize_ns)
        if imgui.is_item_active():
            pointer = imgui.get_mouse_pos()[0 if across else 1]
            self._shares[name] = _bounded((pointer - start) / max(length, 1))
        return at

    def _card(self, card: Card, place: Rectangle) -> None:
        ui, panel, tabs = self.ui, self._front(card), self._tabs(card)
        left, top, right, bottom = place
        draw = imgui.get_window_draw_list()
        draw.add_rect_filled((left, top), (right, bottom), theme.CARD, theme.ROUNDING)
        if ui.focus == panel.name:
            draw.add_rect((left, top), (right, bottom), theme.LINE, theme.ROUNDING)
        imgui.set_cursor_screen_pos((left, top))
        imgui.begin_child(f"card {card[0]}", (right - left, bottom - top), 0, _FIXED)
        inside = imgui.HoveredFlags_.child_windows | imgui.HoveredFlags_.no_popup_hierarchy
        clicked = any(map(imgui.is_mouse_clicked, range(3))) and imgui.is_window_hovered(inside)
        if clicked:
            ui.focus = panel.name
        imgui.set_cursor_pos((theme.PAD - 8, 7))
        for each in tabs:
            if len(tabs) > 1 and widgets.tab(each.name, each is panel):
                ui.bring(each.name, focus=True)
        guarded(ui, panel.name, panel.tools)
        imgui.set_cursor_pos((1, HEADER))
        padding = imgui.ChildFlags_.always_use_window_padding if panel.padded else 0
        size = (right - left - 2, max(bottom - top - HEADER - 5, 1))
        imgui.begin_child(panel.name, size, padding, 0 if panel.padded else _FIXED)
        guarded(ui, panel.name, panel.draw)
        if ui.take_grab(panel.name):
            imgui.set_window_focus()
        imgui.end_child()
        imgui.end_child()


def _bounded(share: float) -> float:
    return min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
