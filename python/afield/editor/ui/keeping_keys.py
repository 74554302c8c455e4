"""Takes the keyboard back from a show that has opened on another monitor.

Window managers give the keys to a new window, so a projector that is plugged in, or a stage that
restarts, would otherwise take them in the middle of a word.
"""

import time
from typing import Any

import glfw

from afield.editor import outputs
from afield.editor.ui.window import EditorWindow
from afield.editor.workspace import Workspace

#: Keys that are lost within so many seconds of the show's moving were taken by it.
_NEAR = 3.0
_MOVES = {"window", "stage"}


class KeyKeeper:
    def __init__(self, window: EditorWindow, workspace: Workspace) -> None:
        self._handle = window.handle
        self._workspace = workspace
        self._had_at = self._moved_at = -_NEAR

    def tick(self, news: set[str]) -> None:
        now = time.monotonic()
        if news & _MOVES:
            self._moved_at = now
        if glfw.get_window_attrib(self._handle, glfw.FOCUSED):
            self._had_at = now
        elif now - min(self._had_at, self._moved_at) < _NEAR and self._is_beside_the_show():
            self._had_at = -_NEAR  # once, since the user may have gone elsewhere
            glfw.focus_window(self._handle)

    def _is_beside_the_show(self) -> bool:
        """Focus raises a window, so no part of this one may lie on a monitor of the show's."""
        show = self._workspace.session.show
        if show.canvas != "fullscreen" or glfw.get_platform() == glfw.PLATFORM_WAYLAND:
            return False
        tables = [*outputs.on_monitors(show).values()]
        filled = [found.name for it in tables if (found := outputs.monitor_of(show, it))]
        filled = filled or [it.name for it in show.monitors[show.monitor :][:1]]
        # The second monitor of a model has a number after its name.
        models = {model for name in filled for model in (name, name.rpartition(" (")[0])}
        return bool(filled) and not any(
            self._overlaps(monitor)
            for monitor in glfw.get_monitors()
            if _name_of(monitor) in models
        )

    def _overlaps(self, monitor: Any) -> bool:
        own = glfw.get_window_pos(self._handle), glfw.get_window_size(self._handle)
        other = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size
        sides = zip(*own, *other, strict=True)
        return all(a < b + length and b < a + size for a, size, b, length in sides)


def _name_of(monitor: Any) -> str:
    name: Any = glfw.get_monitor_name(monitor)
    return str(name.decode(errors="replace"))
