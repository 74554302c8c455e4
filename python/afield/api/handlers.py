"""Handlers: functions that a box registers, and which last as long as the run that registered them.

The canvas's events, MIDI, OSC, the beat and watched files all keep theirs in a `HandlerList`.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from afield import _context, _engine
from afield.errors import ArgumentError

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Handler:
    function: Callable[..., Any]
    #: What it asked to hear of, in the terms of its list's owner: a source, say, or a path.
    wanted: Any
    run: _engine.Run
    #: `function`, made to run as its box.
    _owned: Callable[..., Any]

    def fire(self, *arguments: Any) -> None:
        """Does nothing if its run has stopped, which an earlier handler may have caused."""
        if self.run.active:
            self._owned(*arguments)


class HandlerList:
    def __init__(self) -> None:
        self._handlers: dict[object, Handler] = {}

    def __bool__(self) -> bool:
        return bool(self._handlers)

    def add(self, function: Callable[..., Any], wanted: Any = None) -> None:
        """Register `function` for the current run."""
        _check_callable(function)
        if _context.current().mode == "script" and inspect.iscoroutinefunction(function):
            raise ArgumentError("a script has no frames to wait for, so its handlers are not async")
        run, key = _engine.Run.current(), object()
        self._handlers[key] = Handler(function, wanted, run, _context.current().owned(function))
        run.onRetire(lambda: self._handlers.pop(key, None))

    def remove(self, function: Callable[..., Any], run: _engine.Run | None = None) -> None:
        """Wherever `function` was registered, or only where `run` did so."""
        for key, handler in list(self._handlers.items()):
            if handler.function == function and (run is None or handler.run is run):
                del self._handlers[key]

    def clear(self) -> None:
        self._handlers.clear()

    def active(self) -> list[Handler]:
        """Those of active runs, in sheet order."""
        if not self._handlers:
            return []
        found = [handler for handler in self._handlers.values() if handler.run.active]
        return sorted(found, key=lambda handler: handler.run.box.order)


@dataclass(frozen=True)
class CanvasEvent:
    """What a handler is told. Places are in pixels from the bottom left.

    - `x`, `y`: the pointer. `dx`, `dy`: how far it moved, or the wheel turned.
    - `button`: 0 is the left, 1 the right and 2 the middle.
    - `key`: the character on it, in lower case, or `space`, `enter`, `escape`, `tab`, `backspace`,
      `insert`, `delete`, `left`, `right`, `up`, `down`, `pageUp`, `pageDown`, `home`, `end`, `f1`
      to `f25`, `shift`, `control` or `alt`.
    - `shift`, `control`, `alt`: whether each is held.
    - `width`, `height`: of the canvas.
    """

    x: float
    y: float
    width: int
    height: int
    #: How far the pointer moved, or the wheel turned.
    dx: float = 0.0
    dy: float = 0.0
    #: 0 is the left, 1 the right and 2 the middle.
    button: int = 0
    key: str = ""
    shift: bool = False
    control: bool = False
    alt: bool = False


class Handlers:
    """Functions that are called in sheet order. Each lasts as long as the run that added it."""

    def __init__(self) -> None:
        self._list = HandlerList()

    def register(self, function: F) -> F:
        """Add a function of the event, or of nothing. Returns it, so that this can decorate."""
        wants_event = _wants_event(function)
        self._list.remove(function, _engine.Run.current())
        self._list.add(function, wants_event)
        return function

    __call__ = register

    def unregister(self, function: Callable[..., Any]) -> None:
        self._list.remove(function)

    def __bool__(self) -> bool:
        return bool(self._list)

    def _fire(self, event: CanvasEvent) -> None:
        for handler in self._list.active():
            handler.fire(event) if handler.wanted else handler.fire()


def _check_callable(function: object) -> None:
    if not callable(function):
        raise ArgumentError(f"a handler is a function, not {function!r:.60}")


def _wants_event(function: Callable[..., Any]) -> bool:
    _check_callable(function)
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return True
    required = [
        it
        for it in signature.parameters.values()
        if it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
    ]
    if len(required) > 1 or any(it.kind is it.KEYWORD_ONLY for it in required):
        raise ArgumentError(f"a handler takes the event or nothing, and this one takes {signature}")
    # A default, as in `lambda i=i:`, is the function's own, unless it is None.
    first = next(iter(signature.parameters.values()), None)
    if first is None or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD):
        return False
    return first.default is first.empty or first.default is None
