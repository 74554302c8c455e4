"""Warns when a user sets an attribute that afield's object lacks, and offers the nearest."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from afield import _engine
from afield._paths import is_afields
from afield.sheet.schema import suggestion


def nearest(name: str, thing: object, others: Iterable[str] = ()) -> str:
    """The end of a message that offers one of the thing's attributes, or of the `others`."""
    others = list(others)
    if thing is _engine.Mesh and "_modelMatrix" in others and name in vars(_engine.Material):
        return f". In a world, give it a Material({name}=...)"
    return suggestion(name, [*(it for it in dir(thing) if not it.startswith("_")), *others])


class WarnsOfTypos:
    """The value is stored all the same, since a script may keep things of its own on any object."""

    if not TYPE_CHECKING:  # or mypy would allow any attribute

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_"):
                _warn_if_unknown(self, name, sys._getframe(1).f_code.co_filename)
            super().__setattr__(name, value)


def _warn_if_unknown(thing: object, name: str, setters_file: str) -> None:
    kind = type(thing)
    if name in vars(thing) or hasattr(kind, name) or not kind.__module__.startswith("afield."):
        return
    if is_afields(setters_file):
        return
    _engine.warn(
        f"{kind.__name__} has no attribute {name}, so setting it changes nothing"
        + nearest(name, thing)
    )
