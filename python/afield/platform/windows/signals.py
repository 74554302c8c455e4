"""How a process is asked to stop or is interrupted, and what its exit status says of its end.

Windows sends no signals from one process to another, so a request to stop is a named event.
"""

import _thread
import _winapi
import ctypes
import functools
import os
import signal
import subprocess
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from afield.platform.windows import _api

#: Windows itself never raises this one.
_ALARM = signal.SIGTERM
#: What Ctrl-C leaves, and what afield gives a process that it ends.
_KILLED = 0xC000013A
_ABORTED = 0xC0000409
_NO_MEMORY = (0xC0000017, 0xC000012D)
#: Task Manager and taskkill leave a status of 1, as Python does, and so are not told from an exit.
_FROM_OUTSIDE = (_KILLED, 0x40010004, 0xFFFFFFFF)
_CRASHES = {
    0x80000003: "breakpoint",
    0xC0000005: "access violation",
    0xC0000006: "page error",
    0xC000001D: "illegal instruction",
    0xC0000094: "integer division by zero",
    0xC00000FD: "stack overflow",
    0xC0000374: "heap corruption",
    _ABORTED: "aborted",
}


def _interrupt(number: signal.Signals) -> None:
    """Python's own event for Ctrl-C ends a `time.sleep`. Nothing ends a wait for a lock."""
    _thread.interrupt_main(number)
    find = ctypes.pythonapi._PyOS_SigintEvent
    find.restype = ctypes.c_void_p
    _api.SetEvent(find())


@functools.cache
def _hear_requests() -> None:
    event = _api.CreateEvent(None, False, False, f"afield-stop-{os.getpid()}")

    def listen() -> None:
        while True:
            _winapi.WaitForSingleObject(event, _winapi.INFINITE)
            _interrupt(signal.SIGBREAK)

    threading.Thread(target=listen, name="requests to stop", daemon=True).start()


def stop_as_ctrl_c() -> None:
    signal.signal(signal.SIGBREAK, signal.default_int_handler)
    _hear_requests()


def ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_stop(loop: Any, stop: Callable[[], None]) -> None:
    """The loop hears of it when it next wakes, which a stage's ticks see to."""

    def handler(*_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop)

    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, handler)
    _hear_requests()


def ask_to_stop(process: "subprocess.Popen[Any]") -> None:
    """One that is not listening yet has nothing to clear up."""
    if process.poll() is None and not _api.set_event(f"afield-stop-{process.pid}"):
        process.terminate()


def on_alarm(handler: Callable[[FrameType | None], None]) -> None:
    signal.signal(_ALARM, lambda _, frame: handler(frame))


def raise_alarm() -> None:
    _interrupt(_ALARM)


def crash_name(status: int) -> str | None:
    if was_killed(status):
        return "killed"
    return _CRASHES.get(status, f"exception {status:#x}" if status >= 1 << 31 else None)


def was_killed(status: int) -> bool:
    return status in _FROM_OUTSIDE


def aborted(status: int) -> bool:
    return status == _ABORTED
