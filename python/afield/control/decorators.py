"""`onMidi`, `onOsc` and `onBeat`, with which boxes register handlers."""

from collections.abc import Callable
from typing import Any, TypeVar

from afield.api.handlers import HandlerList
from afield.errors import ArgumentError
from afield.sheet.controls import source_advice

Function = TypeVar("Function", bound=Callable[..., Any])


#: A handler's `wanted` is a MIDI source, an OSC address pattern or a number of beats. None takes
#: every message.
registered = {"midi": HandlerList(), "osc": HandlerList(), "beat": HandlerList()}


def _decorator(kind: str, wanted: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        registered[kind].add(function, wanted)
        return function

    return register


def onMidi(source: Any = None) -> Any:
    """Decorate `f(event)` to have it called for MIDI: all of it, or such as "note/10/*".

    The event has `kind` ("cc", "note", "program", "bend" or "pressure"), `channel`, `number`,
    `value` from 0 to 1, `port`, and `source`, as a binding would name it. A note ends with a
    `value` of 0.
    """
    if callable(source):
        return _decorator("midi", None)(source)
    if source is not None:
        source = f"midi:{str(source).removeprefix('midi:')}"
        if advice := source_advice(source):
            raise ArgumentError(f'"{source}" is not a source: {advice}')
    return _decorator("midi", source)


def onOsc(pattern: Any = None) -> Any:
    """Decorate `f(address, *arguments)` to have it called for OSC: all of it, or "/pad/*".

    The pattern may have `*`, `?` and `[...]`. Every type of OSC 1.0 and 1.1 is read, in bundles and
    arrays up to 32 deep. Here is what a handler gets, and then a binding:

    - `i`, `h`, `f`, `d`: an int or a float; that number.
    - `T`, `F`: True or False; 1 or 0.
    - `I`, an impulse: True; a press, if the message has no numbers.
    - `r`, a colour: an int, as 0xRRGGBBAA; four numbers from 0 to 1.
    - `t`, a time tag: seconds since 1970, or 0.0 for "immediately"; that number.
    - An array: a list; the numbers in it.
    - `s`, `S`, `c`: a str; no number, though a parameter takes it at its own address.
    - `b`, `m`: a list of the blob's bytes, or of MIDI's port, status and two data bytes; no number.
    - `N`: None; no number.
    """
    if callable(pattern):
        return _decorator("osc", None)(pattern)
    if pattern is not None:
        pattern = str(pattern).removeprefix("osc:")
        if not pattern.startswith("/"):
            raise ArgumentError(f'an OSC address starts with /, and "{pattern}" does not')
    return _decorator("osc", pattern)


def onBeat(every: Any = 1) -> Any:
    """Decorate `f(beat)` to have it called on each beat, or once in `every` beats."""
    if callable(every):
        return _decorator("beat", 1)(every)
    if not isinstance(every, int | float) or not every > 0:
        raise ArgumentError(f"onBeat takes a number of beats above 0, not {every!r}")
    return _decorator("beat", every)
