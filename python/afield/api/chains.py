"""What the engine's chains ask of Python: functions as numbers, text, and hints for typos."""

import difflib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from afield import _context, _engine
from afield.api.per_run import once_a_run
from afield.errors import ArgumentError

#: The pixels to an em of text whose size is not one number, and the most that any has.
_USUAL_EM, _LARGEST_EM = 512, 2048
_LARGEST_SIDE = 8192
#: In ems, so that filtering at the edge of a text meets only what is transparent.
_MARGIN = 0.1


def asker(function: Callable[[], Any]) -> Callable[[], tuple[Any] | None]:
    """Calls it as the present box. That gives its result in a tuple, or None if it has failed."""
    return _context.current().owned(lambda: (function(),))


def try_with_edit(check: Callable[[], None]) -> None:
    _context.current().try_with_edit(check)


def unknown_word(name: str) -> str:
    if name.startswith("_"):
        return name
    words = [word for word in dir(_engine.Picture) if not word.startswith("_")]
    words += [file.stem for file in Path(_engine.resolvePath("pictures")).glob("*.glsl")]
    if name.startswith("modulate"):
        hint = "any number can be a picture, as in rotate(noise(2) * 0.4)"
    elif name == "shift":
        hint = "add a colour, as in p + (0.1, 0, 0)"
    elif name == "out":
        hint = "a chain ends with show()"
    elif near := difflib.get_close_matches(name, words, 1):
        hint = f"did you mean {near[0]}?"
    else:
        hint = f"a sheet adds one as pictures/{name}.glsl"
    return f"a picture has no word {name}: {hint}"


def text(
    string: object, size: Any = 0.2, *, font: Any = "sans", weight: float | None = None
) -> _engine.Picture:
    """White text in the centre, with nothing round it. `size` is the height of an em."""
    if callable(string):
        raise ArgumentError("text: string is no function. To change it, call text() in _r")
    em = _USUAL_EM
    if isinstance(size, int | float) and math.isfinite(size):
        # A power of two, so that a size which moves draws the letters again only now and then.
        pixels = min(max(abs(size) * _engine.canvasSize()[1], 32), _LARGEST_EM)
        em = 2 ** math.ceil(math.log2(pixels))
    key = ("text", str(string), em, font, weight)
    letters, height = once_a_run(key, lambda: _letters(str(string), em, font, weight), most=16)
    return letters._apply("_place", size, height)


def _letters(
    string: str, em: int, font: Any, weight: float | None
) -> tuple[_engine.Picture, float]:
    """A picture of the text, and its height in ems."""
    from afield.api.shaping import LEADING, outlines

    # The middle of a capital letter is the centre, so that text does not jump as it changes.
    rise = LEADING * (max(len(string.splitlines()), 1) - 1) / 2 - 0.36
    letters, path = _engine.Path(), _engine.Path()
    letters._stamp(outlines(string, font, weight, "center"), (1, 0, 0, 1, 0, rise))
    x, y, wide, high = (0, 0, 0, 0) if letters._empty else letters.bounds
    wide, high = 2 * (max(-x, x + wide) + _MARGIN), 2 * (max(-y, y + high) + _MARGIN)
    pixels = min(em, _LARGEST_SIDE / max(wide, high))
    path.filled, path.stroked = True, False
    path._stamp([(letters, 0, 0, 1)], (1 / wide, 0, 0, 1 / high, 0.5, 0.5))
    return path._asPicture(math.ceil(wide * pixels), math.ceil(high * pixels)), high
