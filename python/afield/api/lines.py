"""Field's FLine: its properties and its text. Its geometry is the engine's."""

import os
from numbers import Real
from typing import Any, Self

import numpy as np

from afield import _context, _engine
from afield.api.arguments import finite
from afield.api.per_run import once_a_run
from afield.api.vectors import Vector3
from afield.errors import ArgumentError

_SHEET_PIXELS = 200.0  # to a unit, at the most that the editor is likely to show
_MOST_WORDS = 10_000  # letters of its text that a line keeps for a vector file
_MOST_WATCHED = 100  # lines of one run that are checked for an unused fillColor
_PROPERTIES = (
    *("color", "fillColor", "filled", "stroked", "thickness", "width", "cap", "join", "miterLimit"),
    *("dash", "dashOffset", "fillRule", "pen", "blend", "visible", "transform"),
)
#: A drawing may make a million lines, and these spare each the cost of __setattr__.
_SETTERS = {
    name: getattr(_engine.Path, name).fset
    for name in _PROPERTIES
    if name not in ("filled", "stroked")
}


class FLine(_engine.Path):
    """A drawing, in the scene's coordinates. Attach it with `<<`. Each method returns the line.

    A point is `x, y`, or `x, y, z`, or a vector. Set a property in `FLine(...)`, by assignment, or
    by calling the line. It starts stroked and not filled, white, with a `thickness` of 1, round
    caps and joins, a `miterLimit` of 4 and the "nonzero" `fillRule`. A dash of 0 is a dot. An `arc`
    goes at most once round. Measures are in its own coordinates, before its `transform`.

    A `width` lies in the line's plane if all its points have one z, so a transform stretches it.
    Otherwise it faces the camera, and shrinks with distance. A colour can be "#rrggbbaa". A picture
    is stretched over the line's bounds, and one with no size is computed at the size that it
    covers, up to 4,096 on a side.

    A translucent stroke covers each pixel once, wherever its contours join or cross, as in an SVG.
    For strokes that build up, make an FLine of each. The exception is a stroke with only a
    `thickness` and a colour, round caps and joins and no dashes: that is laid on again where it
    crosses itself.

    `union`, `difference`, `intersection` and `offset` give a new line with this one's properties,
    of straight pieces within 1/100,000 of its size of the true curves. Each line must have one z
    throughout. In a filled line every contour counts as closed. Otherwise `union` keeps open
    contours, and `offset` makes them the outline of a stroke twice that wide. A cut line's pieces
    may run either way.

    A line has at most 4,000,000 points and 2,000,000 dashes, and a text 50,000 letters.
    """

    _styled = False
    #: Whether `filled` has been set, or other lines, which may be filled, have been made from it.
    _fill_decided = False

    def __init__(self, **properties: Any) -> None:
        super().__init__()
        for name, value in properties.items():
            if name in _SETTERS:
                _SETTERS[name](self, value)
            else:
                setattr(self, name, value)
        if "fillColor" in properties:
            _expect_a_fill(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _PROPERTIES and not name.startswith("_"):
            raise ArgumentError(f"a line has no {name}: it has {', '.join(_PROPERTIES)}")
        super().__setattr__(name, value)
        if name in ("filled", "stroked"):
            self._styled = True
            self._fill_decided |= name == "filled"
        elif name == "fillColor":
            _expect_a_fill(self)

    def __call__(self, **properties: Any) -> Self:
        """Set properties: `line(color=(1, 0, 0), filled=True)`."""
        for name, value in properties.items():
            setattr(self, name, value)
        return self

    def text(
        self,
        text: str,
        x: float = 0.0,
        y: float = 0.0,
        size: float = 1.0,
        *,
        align: str = "left",
        font: str | os.PathLike[str] = "sans",
        weight: float | None = None,
    ) -> Self:
        """Add the outlines of text whose first baseline is at (x, y). `size` is the em's height.

        A line that starts with text is filled and not stroked, unless either has been set.

        A newline starts a row 1.25 ems lower. `align` is "left", "center" or "right". `font` is
        "sans" (Inter), "mono" (JetBrains Mono), the path of a TrueType or OpenType file, or an
        installed family. `weight` is 400 for regular and 700 for bold, in a variable font or a
        family.

        A row can mix scripts and directions. It runs in the direction of its first letter that has
        one, and kerning, ligatures, accents and joining follow the font. A letter that the font
        lacks comes from another of the system's, so it can differ between machines. If none has it,
        a warning names it, and a placeholder is drawn. An emoji that is a coloured bitmap is
        traced, as a stencil of one colour.
        """
        from afield.api.shaping import outlines

        x, y, size = finite("x", x), finite("y", y), finite("size", size)
        glyphs = outlines(str(text), font, weight, align)
        if self._empty and not self._styled:
            self.filled, self.stroked = True, False
        self._stamp(glyphs, (size, 0, 0, size, x, y))
        if len(self._words) < _MOST_WORDS:
            words = str(text).encode(errors="replace").decode()
            self._words = f"{self._words}\n{words}" if self._words else words
        return self

    def pointAt(self, t: Any) -> Any:
        """The point at this part of its length, from 0 to 1. An array of parts gives an array."""
        return self._at(t, 0)

    def tangentAt(self, t: Any) -> Any:
        """The way that it runs there, as a vector of length 1."""
        return self._at(t, 1)

    def _at(self, t: Any, which: int) -> Any:
        places = self._places(t)[:, which]
        return places.reshape(*np.shape(t), 3) if np.ndim(t) else Vector3(places[0].tolist())

    def union(self, other: "FLine") -> "FLine":
        """A new line, round all that either encloses."""
        return self._combined(other, "union")

    def difference(self, other: "FLine") -> "FLine":
        """A new line, of what lies outside the other. Open contours are cut as lines."""
        return self._combined(other, "difference")

    def intersection(self, other: "FLine") -> "FLine":
        """A new line, of what lies inside the other. Open contours are cut as lines."""
        return self._combined(other, "intersection")

    def _combined(self, other: "FLine", how: str) -> "FLine":
        if not isinstance(other, _engine.Path):
            raise ArgumentError(f"{how} takes another FLine, not {other!r:.60}")
        made = FLine(_styled=self._styled)
        self._fill_decided = True
        self._combine(other, how, made)
        return made

    def offset(self, distance: float) -> "FLine":
        """A new line, this far outside it, or inside if that is negative. Corners follow `join`."""
        if not isinstance(distance, Real):
            raise ArgumentError(f"an offset is a distance, not {distance!r:.60}")
        made = FLine(_styled=self._styled)
        self._fill_decided = True
        self._offset(distance, made)
        return made

    def _outlines(self) -> list[dict[str, Any]]:
        """For the editor to draw on the sheet."""
        looks = [(True, self.fillColor)] * self.filled + [(False, self.color)] * self.stroked
        return [
            {
                "points": points,
                "closed": closed,
                "color": color if isinstance(color, tuple) else (1.0, 1.0, 1.0, 1.0),
                "thickness": self.thickness,
                "filled": filled,
            }
            for filled, color in looks
            for points, closed in self._contours(_SHEET_PIXELS)
        ]


def _expect_a_fill(line: FLine) -> None:
    """`filled` may be set later, so the line is looked at once its box has run."""
    if not line._fill_decided:
        lines = once_a_run(("unfilled",), _watched_lines)
        if len(lines) < _MOST_WATCHED:
            lines.append(line)


def _watched_lines() -> list[FLine]:
    lines: list[FLine] = []

    def check(text: str) -> None:
        unfilled = any(not it._fill_decided and it.fillColor != it.color for it in lines)
        if unfilled and ".filled" not in text:  # or a step may yet fill it
            _engine.warn("a line has a fillColor, but is not filled: give it filled=True")
        lines.clear()

    _context.current().after_text(check)
    return lines
