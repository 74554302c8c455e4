"""Access to PortAudio for the microphone and the speaker, through sounddevice.

PortAudio lists the devices only as it starts, so finding a new one means starting it again, with
every stream closed.
"""

import atexit
import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from afield._extras import require
from afield.errors import Error
from afield.platform import devices

Kind = Literal["input", "output"]

_lock = threading.Condition()
_users = 0
_making_way = threading.Event()
_listed: set[str] = set()  # the cards that have been there since PortAudio last started


@functools.cache
def library() -> Any:
    try:
        module = require("sounddevice", "sound")
    except OSError:
        raise Error(f"PortAudio is not installed: {devices.ADVICE['portaudio']}") from None

    _listed.update(devices.sound_cards())
    atexit.register(_await_streams)  # which runs before sounddevice's own handler ends PortAudio
    return module


def _await_streams() -> None:
    """A stream closes on its own thread, so that no frame waits for it."""
    with _lock:
        _lock.wait_for(lambda: not _users, 1.0)


@contextmanager
def in_use() -> Iterator[None]:
    """Held round a stream's whole life, since a rescan would close it."""
    global _users
    with _lock:
        _lock.wait_for(lambda: not _making_way.is_set())
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            _lock.notify_all()


def must_make_way() -> bool:
    """Whether open streams are to close for a rescan. They may be opened again at once."""
    return _making_way.is_set()


def rescan() -> None:
    """Look for devices that have been plugged in. Open streams are broken off only for a card
    that is new to the system."""
    with _lock:
        cards = devices.sound_cards()
        _listed.intersection_update(cards)
        if _users and cards - _listed:
            _making_way.set()
            _lock.wait_for(lambda: not _users, 2.0)
            _making_way.clear()
            _lock.notify_all()
        if not _users:
            library()._terminate()
            library()._initialize()
            _listed.update(cards)


def names(kind: Kind) -> list[str]:
    """Each once, though some systems offer a device in several ways."""
    return list(dict.fromkeys(device["name"] for device in _devices(kind)))


def find(kind: Kind, name: str) -> dict[str, Any]:
    """The default device, or the one called `name`, or else the first with that in its name."""
    if not (found := _devices(kind)):
        raise Error("this machine has none")
    if name == "default":
        return dict(library().query_devices(kind=kind))
    for device in sorted(found, key=lambda device: device["name"] != name):
        if name.casefold() in device["name"].casefold():
            return dict(device)
    raise Error(f"the {kind}s are {', '.join(names(kind))}")


def _devices(kind: Kind) -> list[Any]:
    return [device for device in library().query_devices() if device[f"max_{kind}_channels"]]
