"""The GLFW window and its GL context. Everything above it works in points, whatever the scale."""

import ctypes
import time
from collections.abc import Callable
from functools import cache
from typing import Any, Self

import glfw
import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from afield.editor.ui import theme
from afield.errors import Error

_BLOCKY_SIDE = 768  # pixels, to which a small picture is enlarged
_LARGEST = (1680, 1000)  # points, as it opens
_SMALLEST = (720, 440)
_FRAME_ROOM = 200  # points, for the title bar, and for where Windows may put a new window
_LONGEST_FRAME = 0.04  # seconds, by ImGui's clock
_CURSORS = {
    imgui.MouseCursor_.text_input: glfw.IBEAM_CURSOR,
    imgui.MouseCursor_.resize_ew: glfw.HRESIZE_CURSOR,
    imgui.MouseCursor_.resize_ns: glfw.VRESIZE_CURSOR,
    imgui.MouseCursor_.hand: glfw.HAND_CURSOR,
}
_TEXTURE_2D, _RGB8, _RGBA, _UNSIGNED_BYTE = 0x0DE1, 0x8051, 0x1908, 0x1401
_COLOR_BUFFER_BIT = 0x4000
_MAG_FILTER, _MIN_FILTER, _LINEAR = 0x2800, 0x2801, 0x2601


@cache
def _gl(name: str) -> Callable[..., Any]:
    return ctypes.cast(glfw.get_proc_address(name), ctypes.CFUNCTYPE(None))


def _decoded(text: Any) -> str:
    """The bindings give bytes, though their stubs say str."""
    return str(text, "utf-8", "replace")


class PanelTexture:
    """A picture that a panel can draw."""

    def __init__(self) -> None:
        self._name = ctypes.c_uint()
        _gl("glGenTextures")(1, ctypes.byref(self._name))
        self.ref = imgui.ImTextureRef(self._name.value)
        self.pixels: NDArray[np.uint8] | None = None  # that it holds

    def close(self) -> None:
        _gl("glDeleteTextures")(1, ctypes.byref(self._name))

    def show(self, pixels: NDArray[np.uint8], blocky: bool = False) -> imgui.ImTextureRef:
        """Uploads them, unless they are the array that it holds."""
        if pixels is self.pixels:
            return self.ref
        self.pixels = pixels
        if blocky and (times := _BLOCKY_SIDE // max(pixels.shape[:2])) > 1:
            # ImGui's own sampler blends neighbours, whatever the texture's filter is.
            pixels = pixels.repeat(times, 0).repeat(times, 1)
        height, width, _ = pixels.shape
        _gl("glBindTexture")(_TEXTURE_2D, self._name)
        _gl("glTexParameteri")(_TEXTURE_2D, _MIN_FILTER, _LINEAR)
        _gl("glTexParameteri")(_TEXTURE_2D, _MAG_FILTER, _LINEAR)
        data = ctypes.c_void_p(pixels.ctypes.data)
        # Stored with no alpha, as the canvas's own window shows it.
        _gl("glTexImage2D")(_TEXTURE_2D, 0, _RGB8, width, height, 0, _RGBA, _UNSIGNED_BYTE, data)
        return self.ref


class EditorWindow:
    def __init__(self) -> None:
        self._failure = ""
        glfw.set_error_callback(self._failed)
        if not glfw.init():
            raise Error(f"the editor cannot reach the display: {self._failure}")
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        for buffer in (glfw.DEPTH_BITS, glfw.STENCIL_BITS, glfw.ALPHA_BITS):
            glfw.window_hint(buffer, 0)
        glfw.window_hint_string(glfw.X11_CLASS_NAME, "afield")
        glfw.window_hint_string(glfw.WAYLAND_APP_ID, "afield")
        monitor = glfw.get_primary_monitor()
        scale = glfw.get_monitor_content_scale(monitor)[0]
        room = glfw.get_monitor_workarea(monitor)[2:]  # in pixels
        # Wayland measures a window in points, and the others in pixels.
        unit = scale if glfw.get_platform() == glfw.PLATFORM_WAYLAND else 1.0
        pixels = (min(n * scale, most) for n, most in zip(_LARGEST, room, strict=True))
        width, height = (int(n / unit) for n in pixels)
        # Other window systems shrink a window until its frame fits too.
        if glfw.get_platform() == glfw.PLATFORM_WIN32 and room[1] - height < _FRAME_ROOM * scale:
            glfw.window_hint(glfw.MAXIMIZED, True)
        self.handle = glfw.create_window(width, height, "afield", None, None)
        if not self.handle:
            raise Error(f"the editor cannot open its window: {self._failure}")
        glfw.set_window_size_limits(self.handle, *_SMALLEST, glfw.DONT_CARE, glfw.DONT_CARE)
        glfw.make_context_current(self.handle)
        glfw.swap_interval(0)  # the loop keeps its own pace, and a hidden window must not block it
        self._cursors = {k: glfw.create_standard_cursor(shape) for k, shape in _CURSORS.items()}
        self._cursor: Any = None
        self._title = ""
        self._drawn_at = time.monotonic()
        self._waited = 0.0  # for input, since then
        self._points = 1.0  # in a unit of the window system, as of the last frame
        self._open = True
        self._start_imgui()
        _gl("glClearColor")(*map(ctypes.c_float, theme.floats(theme.BACK)))

    def _failed(self, _code: int, description: Any) -> None:
        self._failure = _decoded(description)

    def _start_imgui(self) -> None:
        imgui.create_context()
        io = imgui.get_io()
        io.set_ini_filename("")
        io.config_input_text_cursor_blink = False  # an idle editor draws nothing
        io.config_input_trickle_event_queue = False  # input_queue.py does that
        io.config_error_recovery_enable_assert = False
        io.config_error_recovery_enable_tooltip = False
        io.config_error_recovery_enable_debug_log = True
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: self._clipboard()
        platform.platform_set_clipboard_text_fn = lambda _, text: self._copy(text)
        imgui.backends.opengl3_init("#version 330")

    def _copy(self, text: str) -> None:
        glfw.set_clipboard_string(self.handle, text)

    def _clipboard(self) -> str:
        return _decoded(glfw.get_clipboard_string(self.handle) or b"")

    @property
    def scale(self) -> float:
        """Pixels in a point."""
        return float(glfw.get_window_content_scale(self.handle)[0])

    def to_points(self, x: float, y: float) -> tuple[float, float]:
        return x * self._points, y * self._points

    @property
    def minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self.handle, glfw.ICONIFIED))

    def take_close_request(self) -> bool:
        asked = bool(glfw.window_should_close(self.handle))
        glfw.set_window_should_close(self.handle, False)
        return asked

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self.handle, title)

    def wait(self, seconds: float) -> None:
        if seconds > 0:
            began = time.monotonic()
            glfw.wait_events_timeout(seconds)
            self._waited += min(time.monotonic() - began, seconds)
        else:
            glfw.poll_events()

    def wake(self) -> None:
        """End `wait`, from any thread."""
        if self._open:
            glfw.post_empty_event()

    def begin_frame(self) -> None:
        io, scale, now = imgui.get_io(), self.scale, time.monotonic()
        width, height = glfw.get_framebuffer_size(self.handle)
        self._points = width / scale / max(glfw.get_window_size(self.handle)[0], 1)
        io.display_size = imgui.ImVec2(width / scale, height / scale)
        io.display_framebuffer_scale = imgui.ImVec2(scale, scale)
        # Input queues behind a slow frame, which must not part a double click or repeat a key.
        io.delta_time = max(min(now - self._drawn_at, self._waited + _LONGEST_FRAME), 1e-4)
        self._drawn_at, self._waited = now, 0.0
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()

    def present(self) -> None:
        cursor: Any = self._cursors.get(imgui.MouseCursor_(imgui.get_mouse_cursor()))
        if cursor is not self._cursor:
            self._cursor = cursor
            glfw.set_cursor(self.handle, self._cursor)
        _gl("glClear")(_COLOR_BUFFER_BIT)
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        glfw.swap_buffers(self.handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        imgui.backends.opengl3_shutdown()
        imgui.destroy_context()
        glfw.terminate()
