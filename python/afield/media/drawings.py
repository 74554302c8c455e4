"""`loadSVG`, and the node that holds the lines which `vectors` reads."""

import math
import os
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from afield import _context, _engine
from afield.api.lines import FLine
from afield.api.per_run import once_a_run
from afield.errors import ArgumentError
from afield.media.files import resolve


class Drawing(_engine.Node):
    """A file's lines, in the order in which they are drawn. Attach it, or go through it."""

    def __init__(self, lines: list[FLine], width: float, height: float) -> None:
        super().__init__()
        self._lines = [self << line for line in lines]
        #: Of its page, in the same units as its lines.
        self.width, self.height = width, height

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[FLine]:
        return iter(self._lines)

    def __getitem__(self, index: Any) -> Any:
        return self._lines[index]


def loadSVG(path: str | os.PathLike[str], size: float | None = None, units: str = "mm") -> Drawing:
    """An SVG file's shapes as FLines, at their true size, with its page's bottom left at (0, 0).

    With a `size`, the page is centred and its longer side made that long. In a playing sheet, the
    box runs again when the file changes.

    It reads paths, basic shapes, `use` and `symbol`, transforms, units and viewBoxes; fills,
    strokes, dashes, `paint-order`, multiply and screen, from attributes, `style` or style sheets;
    linear and radial gradients, as pictures of 128x128; text and its spans, as outlines; and
    Inkscape's and Illustrator's layers, as each line's `pen`. A group's opacity goes to each of its
    parts. Lines that reach past the page are not cut off.

    One warning names what it skips: images, clip paths, masks, filters, markers, patterns, other
    blends, colours outside sRGB, text on a path, the places of single letters, spacing, fonts that
    are not installed (which become Inter), and whatever lies in another file, which is never
    opened.

    A file may be compressed, as .svgz is, and in any encoding that it names. It can have 64 MiB,
    and 200,000 elements with their copies, 200 deep. A broken one is refused with its line.
    """
    from afield.media.vectors.svg_document import Document
    from afield.media.vectors.svg_reader import Reader

    file = resolve(path)
    if size is not None and not (isinstance(size, Real) and math.isfinite(size) and size > 0):
        raise ArgumentError(f"a drawing's size is a number above 0, not {size!r:.60}")
    scale = _engine.millimetresIn("px") / _engine.millimetresIn(units)
    once_a_run(("svg", file), lambda: _context.current().depend_on(file))
    document = Document(file)
    reader = Reader(document)
    if size is not None:
        scale = size / max(reader.size)
    width, height = (side * scale for side in reader.size)
    left, top = (0.0, height) if size is None else (-width / 2, height / 2)
    lines = reader.read(np.array([[scale, 0, left], [0, -scale, top], [0, 0, 1]]))
    if skipped := document.skipped():
        _engine.warn(f"{file.name} has what lines cannot hold. Skipped: {skipped}")
    return Drawing(lines, width, height)
