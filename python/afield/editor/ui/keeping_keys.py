"""Takes the keyboard back from a show that has opened on another monitor.

Window managers give the keys to a new window, so a projector that is plugged in, or a stage that
restarts, would otherwise take them in the middle of a word.
"""

import math
import time
from typing import Any

import glfw

from afield.editor import outputs
from afield.editor.ui.window import EditorWindow
from afield.editor.workspace import Workspace

#: Keys that are lost so many seconds before the news that the show has moved, or after it, were
#: taken by the show. Its backdrop opens first, and the supervisor gives that ten seconds.
_BEFORE, _AFTER = 12.0, 3.0
_PAUSE = 0.2  # between two requests, for the window manager to answer
_MOVES = {"window", "stage"}


class KeyKeeper:
    def __init__(self, window: EditorWindow, workspace: Workspace) -> None:
        self._handle = window.handle
        self._workspace = workspace
        self._had_at = self._moved_at = self._asked_at = -math.inf

    def tick(self, news: set[str]) -> None:
        now = time.monotonic()
        focused = glfw.get_window_attrib(self._handle, glfw.FOCUSED)
        if focused:
            self._had_at = now
        if news & _MOVES and now - self._had_at < _BEFORE:
            self._moved_at = now
        # Asking once is not enough: the backdrop and then the canvas each take the keys.
        due = now - self._moved_at < _AFTER and now - self._asked_at > _PAUSE
        if due and not focused and self._is_beside_the_show():
            self._asked_at = now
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
