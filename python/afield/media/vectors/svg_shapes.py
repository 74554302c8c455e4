"""The contours of SVG's paths, basic shapes and text. The engine reads the paths."""

import math
import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from afield._engine import Path, svgNumbers
from afield.api import fonts, shaping
from afield.media.vectors import svg_values as values
from afield.media.vectors.svg_document import Document, Properties

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")

_WEIGHTS = {"normal": 400.0, "bold": 700.0, "bolder": 700.0, "lighter": 300.0}
_GENERIC = {"sans-serif": "sans", "sans": "sans", "inter": "sans", "monospace": "mono"}


def contours_of(tag: str, given: Properties, viewport: tuple[float, float]) -> Path:
    """Raises ValueError or ArgumentError."""
    contours = Path()
    if tag in ("polyline", "polygon"):
        numbers = svgNumbers(given.get("points", ""))
        if len(numbers) % 2:
            raise ValueError("its last point has no y")
        contours.polyline(numbers.reshape(-1, 2), tag == "polygon")
    else:
        contours._addSvg(_path_data(tag, given, viewport))
    return contours


def _path_data(tag: str, given: Properties, viewport: tuple[float, float]) -> str:
    """A shape's equivalent path, as SVG defines it."""
    if tag == "path":
        return "" if given.get("d") == "none" else given.get("d", "")

    def get(name: str, otherwise: str = "0") -> float:
        whole = viewport[1 if "y" in name or name == "height" else 0]
        text = given.get(name, "auto")
        whole = math.hypot(*viewport) / 2**0.5 if name == "r" else whole
        return values.length(otherwise if text == "auto" else text, whole)

    if tag == "line":
        return f"M{get('x1')} {get('y1')}L{get('x2')} {get('y2')}"
    rx, ry = get("rx", given.get("ry", "0")), get("ry", given.get("rx", "0"))
    if tag == "rect":
        return _rectangle(get("x"), get("y"), get("width"), get("height"), rx, ry)
    if tag == "circle":
        rx = ry = get("r")
    if min(rx, ry) <= 0:
        return ""
    x, y, arc = get("cx"), get("cy"), f"A{rx} {ry} 0 0 1"
    return f"M{x + rx} {y}{arc} {x} {y + ry}{arc} {x - rx} {y}{arc} {x} {y - ry}{arc} {x + rx} {y}Z"


def _rectangle(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    if min(width, height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{x} {y}h{width}v{height}h{-width}Z"
    rx, ry = min(rx, width / 2), min(ry, height / 2)
    wide, high, arc = width - 2 * rx, height - 2 * ry, f"a{rx} {ry} 0 0 1"
    return (
        f"M{x + rx} {y}h{wide}{arc} {rx} {ry}v{high}{arc} {-rx} {ry}"
        f"h{-wide}{arc} {-rx} {-ry}v{-high}{arc} {rx} {-ry}Z"
    )


class Text:
    """Lays out a <text>: its spans follow one another, and one with an x starts a new chunk."""

    def __init__(
        self, document: Document, inherit: Callable[[Element, Properties], Properties]
    ) -> None:
        self._document = document
        self._inherit = inherit
        self._at = [0.0, 0.0]
        #: Each span's style, its glyphs, its x and y, and its size.
        self._chunks: list[list[tuple[Properties, shaping.Row, float, float, float]]] = [[]]
        self._after_space = True

    def spans(self, text: Element, style: Properties) -> Iterator[tuple[Properties, Path]]:
        self._walk(text, style)
        for chunk in filter(None, self._chunks):
            anchor = {"middle": 0.5, "end": 1.0}.get(chunk[0][0].get("text-anchor", ""), 0.0)
            back = anchor * sum(row.width * size for _, row, _, _, size in chunk)
            for own, row, x, y, size in chunk:
                contours = Path()
                contours._stamp(row.glyphs, (size, 0, 0, -size, x - back, y))
                yield own, contours

    def _walk(self, element: Element, style: Properties) -> None:
        for axis, name in enumerate(("x", "y", "dx", "dy")):
            places = element.get(name, "").replace(",", " ").split()
            if len(places) > 1 or element.get("rotate"):
                self._document.skip(element, "the places of single letters")
            if places:
                place = values.length(places[0], em=float(style["font-size"]))
                self._at[axis % 2] = place + (self._at[axis % 2] if axis > 1 else 0)
                self._chunks += [[]] if name == "x" else []
        self._add(element, element.text, style)
        for child in element:
            own = self._inherit(child, style)
            if child.tag in ("tspan", "a") and own.get("display") != "none":
                self._walk(child, own)
            elif child.tag == "textPath":
                self._document.skip(child, "text on a path")
            self._add(element, child.tail, style)

    def _add(self, element: Element, text: str | None, style: Properties) -> None:
        text = re.sub(r"[ \t\r\n]+", " ", text or "")
        text = text.lstrip(" ") if self._after_space else text
        if not text:
            return
        self._after_space = text.endswith(" ")
        for name in ("font-style", "letter-spacing", "word-spacing", "dominant-baseline"):
            if style.get(name, "0") not in ("normal", "auto", "0", "0px"):
                self._document.skip(element, name)
        named = style.get("font-weight", "normal")
        weight = _WEIGHTS.get(named) or values.length(named)
        row = shaping.shape(text, self._font(element, style, weight), weight)
        size = float(style["font-size"])
        self._chunks[-1].append((style, row, self._at[0], self._at[1], size))
        self._at[0] += row.width * size

    def _font(self, element: Element, style: Properties, weight: float) -> fonts.Font:
        families = [it.strip(" '\"") for it in style.get("font-family", "sans").split(",")]
        for family in families:
            if own := _GENERIC.get(family.casefold()):
                return fonts.font_named(own, weight)
            if found := fonts.installed_family(family, weight):
                return found
        self._document.skip(element, f"the font {families[0]:.40}, which is not installed")
        return fonts.font_named("sans", weight)
