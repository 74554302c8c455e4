"""The backdrop's process: fills a monitor with the stage's latest still, until it is ended or the
monitor is unplugged. It prints where stills are to go, and then a line when its monitor changes,
and now and then while it has the keys."""

import ctypes
import sys
import time
from typing import Any

from afield.platform import child_process, devices, this_process
from afield.protocol.preview import Preview

devices.choose_glfw(as_the_stage=True)

import glfw  # noqa: E402

_STILL = (1280, 720)
_POLL_SECONDS = 0.2
_ASKING_SECONDS = 0.3

_TEXTURE_2D, _MIN_FILTER, _LINEAR, _RGBA, _BYTE = 0x0DE1, 0x2801, 0x2601, 0x1908, 0x1401
_WRAP_S, _WRAP_T, _CLAMP_TO_EDGE, _COLOUR_BIT, _QUADS = 0x2802, 0x2803, 0x812F, 0x4000, 7


def _gl(name: str, *arguments: Any) -> None:
    """OpenGL 1.2 by hand: the engine is never loaded here, so no fault in it can reach this."""
    address: Any = glfw.get_proc_address(name)
    ctypes.CFUNCTYPE(None)(address)(*arguments)


def _draw(window: Any, still: Preview) -> None:
    _gl("glClear", _COLOUR_BIT)
    if still.pixels is not None:
        height, width, _ = still.pixels.shape
        across, down = glfw.get_framebuffer_size(window)
        scale = min(across / width, down / height)
        fitted = round(width * scale), round(height * scale)
        _gl("glViewport", (across - fitted[0]) // 2, (down - fitted[1]) // 2, *fitted)
        pixels = still.pixels.ctypes.data_as(ctypes.c_void_p)
        _gl("glTexImage2D", _TEXTURE_2D, 0, _RGBA, width, height, 0, _RGBA, _BYTE, pixels)
        _gl("glBegin", _QUADS)
        for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)):
            _gl("glTexCoord2i", u, v)
            _gl("glVertex2i", 2 * u - 1, 1 - 2 * v)
        _gl("glEnd")
    glfw.swap_buffers(window)


def _find(key: str) -> Any:
    """By its number, or by its name as window/monitors.h gives it."""
    models: list[str] = []
    for number, monitor in enumerate(glfw.get_monitors() if glfw.init() else []):
        name: Any = glfw.get_monitor_name(monitor)
        models.append(model := name.decode(errors="replace"))
        twins = models.count(model)
        if key in (str(number), f"{model} ({twins})" if twins > 1 else model):
            return monitor
    sys.exit(1)  # the stage says what is wrong


def _open(monitor: Any) -> Any:
    mode = glfw.get_video_mode(monitor)
    unseen = (glfw.VISIBLE, glfw.DECORATED, glfw.FOCUSED, glfw.FOCUS_ON_SHOW)
    for hint in (*unseen, glfw.AUTO_ICONIFY, glfw.CENTER_CURSOR, glfw.ALPHA_BITS):
        glfw.window_hint(hint, 0)
    glfw.window_hint_string(glfw.X11_CLASS_NAME, "afield")
    glfw.window_hint_string(glfw.X11_INSTANCE_NAME, "afield-backdrop")
    glfw.window_hint_string(glfw.WAYLAND_APP_ID, "afield-backdrop")
    window = glfw.create_window(*mode.size, "Backdrop", None, None)
    if not window:
        sys.exit(1)
    if glfw.get_platform() == glfw.PLATFORM_WAYLAND:
        glfw.show_window(window)  # first, since GLFW does not show one that has a monitor
    else:
        # Some window managers fill whichever monitor a window is on: at first, the performer's.
        place = glfw.get_monitor_pos(monitor)
        glfw.set_window_pos(window, *place)
        glfw.show_window(window)
        glfw.set_window_pos(window, *place)
    glfw.set_window_monitor(window, monitor, 0, 0, *mode.size, mode.refresh_rate)
    glfw.set_input_mode(window, glfw.CURSOR, glfw.CURSOR_HIDDEN)
    glfw.make_context_current(window)
    glfw.swap_interval(0)
    _gl("glEnable", _TEXTURE_2D)
    _gl("glTexParameteri", _TEXTURE_2D, _MIN_FILTER, _LINEAR)
    for wrap in (_WRAP_S, _WRAP_T):
        _gl("glTexParameteri", _TEXTURE_2D, wrap, _CLAMP_TO_EDGE)
    return window


def main() -> None:
    child_process.die_with(int(sys.argv[1]))
    still = Preview()
    still.want(*_STILL)
    if sys.argv[3]:
        first = Preview(sys.argv[3])
        first.poll()
        still.pixels = first.pixels
    monitor = _find(sys.argv[2])
    place = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size
    window = _open(monitor)
    glfw.set_window_refresh_callback(window, lambda _: _draw(window, still))
    _draw(window, still)
    this_process.share_focus()  # with the canvas, which is about to cover this window
    print(still.path, flush=True)
    asked_at = time.monotonic()
    while not glfw.window_should_close(window) and not glfw.get_key(window, glfw.KEY_ESCAPE):
        glfw.wait_events_timeout(_POLL_SECONDS)
        if not (monitor := glfw.get_window_monitor(window)):
            glfw.hide_window(window)  # GLFW has moved it to the performer's screen
            print("unplugged", flush=True)
            return
        mode, before = glfw.get_video_mode(monitor), place
        place = glfw.get_monitor_pos(monitor), mode.size
        if place != before:
            if place[0] != before[0]:  # a window manager moves no fullscreen window
                windowed: Any = None
                glfw.set_window_monitor(window, windowed, *place[0], *mode.size, glfw.DONT_CARE)
            glfw.set_window_monitor(window, monitor, 0, 0, *mode.size, mode.refresh_rate)
            glfw.get_window_pos(window)  # a round trip, so that the canvas is raised after this
            print("moved", flush=True)
        if glfw.get_window_attrib(window, glfw.FOCUSED):
            this_process.share_focus()
            if time.monotonic() > asked_at + _ASKING_SECONDS:
                asked_at = time.monotonic()
                print("focused", flush=True)
        if still.poll():
            _draw(window, still)


if __name__ == "__main__":
    main()
