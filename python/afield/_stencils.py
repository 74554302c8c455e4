"""Outlines for the glyphs of a font of coloured bitmaps, as most systems' emoji are.

A stencil is the glyph's shape, with holes where it is darker than its surroundings. It takes any
size and colour, as a letter does.
"""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DARKER = 0.07  # of white, below the surroundings, that makes a hole
_SURROUNDINGS = 0.09  # of the glyph's height

_Pixel = tuple[int, int]


def draw(font: Any, glyph: int, pen: Any) -> None:
    """Give a pen, in fontTools' manner, the contours of a glyph of HarfBuzz's that is a bitmap."""
    png, box = font.get_glyph_color_png(glyph).data, font.get_glyph_extents(glyph)
    if not (png and box) or (pixels := _decoded(png)) is None:
        return
    scale = np.divide((box.width, box.height), pixels.shape[1::-1])
    for contour in _contours(_ink(pixels)):
        first, *others = (contour * scale + (box.x_bearing, box.y_bearing)).tolist()
        pen.moveTo(first)
        for point in others:
            pen.lineTo(point)
        pen.closePath()


def write_font(path: Path, font: Any, letters: set[str]) -> None:
    """A TrueType file with the stencils of these letters."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    glyphs, metrics = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (0, 0)}
    for letter in letters:
        glyph, pen = font.get_nominal_glyph(ord(letter)), TTGlyphPen(None)
        draw(font, glyph, pen)
        made = glyphs[f"u{ord(letter):X}"] = pen.glyph()
        made.recalcBounds(None)
        metrics[f"u{ord(letter):X}"] = font.get_glyph_h_advance(glyph), made.xMin
    builder, extents = FontBuilder(font.face.upem), font.get_font_extents("ltr")
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(letter): f"u{ord(letter):X}" for letter in letters})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=extents.ascender, descent=extents.descender)
    builder.save(path)


def _decoded(png: bytes) -> NDArray[Any] | None:
    """Premultiplied RGBA, top row first."""
    import OpenImageIO

    with tempfile.TemporaryDirectory() as folder:  # it reads only files
        (file := Path(folder, "glyph.png")).write_bytes(png)
        if (image := OpenImageIO.ImageInput.open(str(file))) is None:
            OpenImageIO.geterror()
            return None
        pixels: NDArray[Any] | None = image.read_image("float")
        image.close()
    if pixels is None:
        return None
    order = [0, 0, 0, 1] if pixels.shape[2] < 3 else [0, 1, 2, 3]  # the ones serve as alpha
    return np.dstack([pixels, np.ones(pixels.shape[:2])])[..., order]


def _ink(pixels: NDArray[Any]) -> NDArray[Any]:
    """Above 0 where the stencil is filled."""
    light, alpha = pixels[..., :3] @ (0.3, 0.6, 0.1), pixels[..., 3]
    down, across = (
        np.exp(-((np.subtract.outer(*[np.arange(n)] * 2) / (_SURROUNDINGS * len(alpha))) ** 2) / 2)
        for n in alpha.shape
    )
    around = down @ light @ across / (down @ alpha @ across + 1e-9)
    return np.asarray(np.minimum(alpha - 0.5, 4 * (light - alpha * (around - _DARKER))))


def _contours(field: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The closed lines along which it is 0, as (x, y), by marching squares."""
    field = np.pad(field, 1, constant_values=-1)
    inside = (field > 0).astype(int)
    corners = inside[:-1, :-1] + inside[:-1, 1:] + inside[1:, 1:] + inside[1:, :-1]
    # A crossing is the pixel inside and its neighbour outside.
    onward: dict[tuple[_Pixel, _Pixel], tuple[_Pixel, _Pixel]] = {}
    for y, x in np.argwhere(corners % 4).tolist():
        ring = pairwise([(y, x), (y, x + 1), (y + 1, x + 1), (y + 1, x), (y, x)])
        crossings = [(a, b) for a, b in ring if inside[a] != inside[b]]
        onward |= {(a, b): (d, c) for (a, b), (c, d) in pairwise(crossings * 2) if inside[a]}
    while onward:
        crossing, points = next(iter(onward)), []
        while crossing in onward:
            a, b = crossing
            points.append(a + np.subtract(b, a) * field[a] / (field[a] - field[b]))
            crossing = onward.pop(crossing)
        yield np.array(points)[:, ::-1] - 0.5
