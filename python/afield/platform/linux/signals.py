"""How a process is asked to stop or is interrupted, and what its exit status says of its end."""

import signal
import subprocess
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_ALARM = signal.SIGRTMIN + 2


def _stop_signals() -> list[signal.Signals]:
    """The signals besides Ctrl-C's that ask this process to stop. Under nohup, a hang-up is not."""
    nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGTERM] if nohup else [signal.SIGTERM, signal.SIGHUP]


def stop_as_ctrl_c() -> None:
    """Have a request to stop raise KeyboardInterrupt, so that the command clears up."""
    for number in _stop_signals():
        signal.signal(number, signal.default_int_handler)


def ignore_ctrl_c() -> None:
    """For a child that its parent ends, and that shares its parent's terminal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def on_stop(loop: Any, stop: Callable[[], None]) -> None:
    """Have an event loop call `stop` at Ctrl-C, or at any other request to stop."""
    for number in (signal.SIGINT, *_stop_signals()):
        loop.add_signal_handler(number, stop)


def ask_to_stop(process: "subprocess.Popen[Any]") -> None:
    """Not by SIGINT, which is ignored if a script began this process with &."""
    process.terminate()


def on_alarm(handler: Callable[[FrameType | None], None]) -> None:
    """Have `raise_alarm` call `handler` on the main thread, with the frame that it interrupts."""
    signal.signal(_ALARM, lambda _, frame: handler(frame))


def raise_alarm() -> None:
    """Interrupt the main thread, even in a sleep or a blocking read. Any thread may call it."""
    signal.pthread_kill(threading.main_thread().ident or 0, _ALARM)


def crash_name(status: int) -> str | None:
    """What ended a process, such as "segmentation fault", or None if it exited by itself."""
    return (signal.strsignal(-status) or f"signal {-status}").lower() if status < 0 else None


def was_killed(status: int) -> bool:
    """Whether another process seems to have ended it."""
    return -status in _FROM_OUTSIDE


def aborted(status: int) -> bool:
    return status == -signal.SIGABRT
