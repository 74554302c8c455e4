"""Warnings that are given once until their cause is mended, for devices, files and bindings."""

import threading
from collections.abc import Callable

from afield import _context, _engine

_MAX_STANDING = 256

_lock = threading.Lock()
_standing: dict[str, None] = {}
_unsaid: list[tuple[Callable[[str], None], str]] = []


def notice(topic: str, text: str) -> None:
    """Warn, unless `topic` has a warning standing. Safe on any thread."""
    with _lock:
        if topic in _standing or len(_standing) >= _MAX_STANDING:
            return
        _standing[topic] = None
        _unsaid.append((_engine.warn, text))
    if threading.current_thread() is threading.main_thread():
        flush()


def mended(topic: str, news: str = "") -> None:
    """Let `topic` warn again. If it had warned, a playing sheet prints `news`."""
    with _lock:
        if news and topic in _standing:
            _unsaid.append((_tell, news))
        _standing.pop(topic, None)


def _tell(news: str) -> None:
    if _context.current().mode != "script":  # whose standard output is its own
        print(news)


def flush() -> None:
    """Pass on what other threads have noticed. The engine takes warnings on the main one."""
    while _unsaid:
        say, text = _unsaid.pop(0)
        say(text)


def forget() -> None:
    with _lock:
        _standing.clear()
        _unsaid.clear()
