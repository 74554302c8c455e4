"""How one of afield's own processes begins and ends."""

import _winapi
import atexit
import contextlib
import ctypes
import functools
import io
import msvcrt
import os
import sys
import threading
import time
from typing import NoReturn

from afield.platform.windows import _api

_UTF_8 = 65001
_ESCAPE_CODES = 4
_POWER_THROTTLING, _SPEED_AND_TIMERS = 4, 5
_MOVING_OR_IN_MENU = 0x2 | 0x4


@functools.cache
def prepare() -> None:
    """Make the clocks fine enough for frames, and the terminal take UTF-8 and colours."""
    if sys.version_info < (3, 13):
        time.monotonic = time.perf_counter  # as 3.13 has it. Before, it moves in steps of 16 ms
    ctypes.WinDLL("winmm").timeBeginPeriod(1)
    # Windows 11 slows a process that shows no window, such as the supervisor and the cue.
    never = (ctypes.c_ulong * 3)(1, _SPEED_AND_TIMERS, 0)
    with contextlib.suppress(OSError):
        _api.SetProcessInformation(
            _winapi.GetCurrentProcess(), _POWER_THROTTLING, never, ctypes.sizeof(never)
        )
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
            with contextlib.suppress(OSError):  # it is not a console
                _prepare_console(msvcrt.get_osfhandle(stream.fileno()))


def _prepare_console(console: int) -> None:
    mode = ctypes.c_ulong()
    _api.GetConsoleMode(console, ctypes.byref(mode))
    atexit.register(_api.kernel32.SetConsoleOutputCP, _api.kernel32.GetConsoleOutputCP())
    _api.kernel32.SetConsoleOutputCP(_UTF_8)
    _api.SetConsoleMode(console, mode.value | _ESCAPE_CODES)


def exit_at_once(status: int) -> NoReturn:
    """`os._exit` would still have each driver unload, and one with a kernel running can hang."""
    _winapi.TerminateProcess(_winapi.GetCurrentProcess(), status)
    os._exit(status)


def is_held_up() -> bool:
    """Windows keeps the main thread while the user drags one of its windows, or is in its menu."""
    info = (ctypes.c_ulong * 18)(72)  # a GUITHREADINFO, which begins with its size and its flags
    known = _api.user32.GetGUIThreadInfo(threading.main_thread().native_id, info)
    return bool(known and info[1] & _MOVING_OR_IN_MENU)


def share_focus() -> None:
    """Windows forgets it at the user's next key or click, so call it often."""
    _api.user32.AllowSetForegroundWindow(-1)  # any process
