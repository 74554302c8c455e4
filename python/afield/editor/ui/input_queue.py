"""Keys and the pointer, from GLFW to Dear ImGui.

ImGui's widgets look at one key a frame, and at keys before characters. So events wait here and are
let through in order, and however slow a frame is, fast typing comes out as it was typed.
"""

import os
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import glfw
from imgui_bundle import imgui

from afield.editor.ui.window import EditorWindow

_NAMES = {
    code: name.removeprefix("KEY_").lower()
    for name, code in vars(glfw).items()
    if name.startswith("KEY_") and name != "KEY_LAST"
} | {glfw.KEY_KP_ENTER: "enter"}
_BY_CHARACTER = {
    ",": "comma",
    "/": "slash",
    ".": "period",
    "-": "minus",
    "=": "equal",
    "+": "equal",
}
_ARROWS = ("left", "right", "up", "down")
_MODIFIERS = {
    "left_shift": glfw.MOD_SHIFT,
    "right_shift": glfw.MOD_SHIFT,
    "left_control": glfw.MOD_CONTROL,
    "right_control": glfw.MOD_CONTROL,
    "left_alt": glfw.MOD_ALT,
    "right_alt": 0,  # it may be AltGr; if it is Alt, the next event says so
}
_MODS = (
    (glfw.MOD_CONTROL, "Ctrl+", "control", imgui.Key.mod_ctrl),
    (glfw.MOD_ALT, "Alt+", "alt", imgui.Key.mod_alt),
    (glfw.MOD_SHIFT, "Shift+", "shift", imgui.Key.mod_shift),
)


class Stroke(NamedTuple):
    """A key, or a button as "mouse0" and so on, going down or up."""

    name: str
    down: bool
    mods: int
    types: bool = False  # whether it is a key that types a character
    label: str = ""  # that character, in the user's layout

    @property
    def chord(self) -> str:
        """As keys.py spells it."""
        held = "".join(word for bit, word, _, _ in _MODS if self.mods & bit)
        return held + self.name.title().replace("_", "")

    @property
    def canvas_name(self) -> str:
        """As the canvas's own window names it."""
        name = self.name.removeprefix("left_").removeprefix("right_")
        return self.label or name.replace("_up", "Up").replace("_down", "Down")

    @property
    def modifiers(self) -> list[str]:
        return [word for bit, _, word, _ in _MODS if self.mods & bit]


def _is_altgr(window: Any, key: int) -> bool:
    """Windows gives AltGr as Ctrl+Alt, with no Ctrl key down. Many layouts type { and [ with it."""
    control = any(
        glfw.get_key(window, it) for it in (glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL)
    )
    return not control and (
        key == glfw.KEY_RIGHT_ALT or glfw.get_key(window, glfw.KEY_RIGHT_ALT) > 0
    )


class InputQueue:
    def __init__(self, window: EditorWindow) -> None:
        self.pending: deque[tuple[str, Any]] = deque()
        self.touched_at = time.monotonic()
        self.pointer = (-1.0, -1.0)
        self.held: set[str] = set()
        self.typed = ""  # in this frame
        self.dropped: list[Path] = []  # until the editor takes them
        self._pressed_as: dict[int, str] = {}
        self._window = window
        handle = window.handle
        glfw.set_key_callback(handle, self._key)
        glfw.set_char_callback(handle, lambda _, code: self._add("character", code))
        glfw.set_mouse_button_callback(handle, self._button)
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: self._add("move", (x, y)))
        glfw.set_scroll_callback(handle, lambda _, x, y: self._add("wheel", (x, y)))
        glfw.set_cursor_enter_callback(handle, lambda _, inside: self._add("enter", inside))
        glfw.set_window_refresh_callback(handle, lambda _: self._add("damage", None))
        glfw.set_framebuffer_size_callback(handle, lambda *_: self._add("damage", None))
        # The binding's own wrapper would raise for a name that is not UTF-8.
        library: Any = glfw
        self._on_drop = library._GLFWdropfun(self._drop)
        library._glfw.glfwSetDropCallback(handle, self._on_drop)

    def _drop(self, _: Any, count: int, paths: Any) -> None:
        self.dropped += [Path(os.fsdecode(path)) for path in paths[:count]]
        self._add("damage", None)

    def _add(self, kind: str, detail: Any) -> None:
        self.touched_at = time.monotonic()
        self.pending.append((kind, detail))

    def _key(self, window: Any, key: int, scancode: int, action: int, mods: int) -> None:
        if action == glfw.REPEAT or key not in _NAMES:  # ImGui repeats by itself
            return
        name, down = _NAMES[key], action == glfw.PRESS
        types = key <= glfw.KEY_WORLD_2 or glfw.KEY_KP_0 <= key <= glfw.KEY_KP_ADD
        label = (types and glfw.get_key_name(key, scancode)) or ""
        if mods & glfw.MOD_CONTROL and _is_altgr(window, key):
            mods &= ~(glfw.MOD_CONTROL | glfw.MOD_ALT)
        if name in _MODIFIERS:
            mods = mods | _MODIFIERS[name] if down else mods & ~_MODIFIERS[name]
        elif label.isascii():
            # By the layout, so that Ctrl+Z is where Z is. One with no Latin letters goes by place.
            name = label if label.isalpha() else _BY_CHARACTER.get(label, name)
        # The layout may change while a key is down.
        name = self._pressed_as.setdefault(key, name) if down else self._pressed_as.pop(key, name)
        self._add("stroke", Stroke(name, down, mods, types, label))

    def _button(self, _: Any, button: int, action: int, mods: int) -> None:
        if button < 3:
            self._add("stroke", Stroke(f"mouse{button}", action == glfw.PRESS, mods))

    def feed(self, claim: Callable[[Stroke], bool], ready: bool) -> None:
        """Let through one frame's worth. ImGui never sees a press that `claim` takes. Presses and
        characters wait until the editor is `ready`."""
        io, moved, self.typed = imgui.get_io(), False, ""
        while self.pending:
            kind, detail = self.pending[0]
            alone = kind == "stroke" and not self._is_typing(detail)
            pressing = kind == "character" or (kind == "stroke" and detail.down)
            if (alone and (self.typed or moved)) or (pressing and not ready):
                return
            self.pending.popleft()
            if kind == "stroke":
                if self._stroke(detail, claim) or alone:
                    return
            elif kind == "character":
                self.typed += chr(detail)
                io.add_input_character(detail)
                if chr(detail) in ")]}":
                    return  # the code panel may unindent its line
            elif kind == "move":
                self.pointer, moved = self._window.to_points(*detail), True
                io.add_mouse_pos_event(*self.pointer)
            elif kind == "wheel":
                io.add_mouse_wheel_event(*detail)
            elif kind == "enter" and detail:
                # A window manager takes the pointer for the click that gives the focus, and it
                # comes back with no move.
                moved = True
                io.add_mouse_pos_event(*self.pointer)
            elif kind == "enter" and not self.held:
                io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)

    @staticmethod
    def _is_typing(stroke: Stroke) -> bool:
        return (stroke.types and not stroke.mods & glfw.MOD_CONTROL) or "shift" in stroke.name

    def _stroke(self, stroke: Stroke, claim: Callable[[Stroke], bool]) -> bool:
        io = imgui.get_io()
        (self.held.add if stroke.down else self.held.discard)(stroke.name)
        for bit, _, _, key in _MODS:
            io.add_key_event(key, bool(stroke.mods & bit))
        claimed = claim(stroke)
        if stroke.down and (claimed or self._is_typing(stroke)):
            return claimed
        name = stroke.name + ("_arrow" if stroke.name in _ARROWS else "")
        if name.startswith("mouse"):
            io.add_mouse_button_event(int(name[-1]), stroke.down)
        elif name in imgui.Key.__members__:
            io.add_key_event(imgui.Key[name], stroke.down)
        return False
