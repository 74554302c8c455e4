"""How one of afield's own processes begins and ends."""

import os
from pathlib import Path
from typing import NoReturn


def prepare() -> None:
    """Call it first. On Linux, the clocks and the terminal are right as they are."""


def exit_at_once(status: int) -> NoReturn:
    """With no clearing up, by Python or by a driver."""
    os._exit(status)


def is_held_up() -> bool:
    """Whether it waits through no fault of its own: its parent is stopped, as after Ctrl+Z."""
    try:
        status = Path(f"/proc/{os.getppid()}/stat").read_bytes()
    except OSError:
        return False
    return status.rpartition(b") ")[2].startswith(b"T")  # the state follows the name


def share_focus() -> None:
    """Let another process's window take the keys from this one's. X11 lets any."""
