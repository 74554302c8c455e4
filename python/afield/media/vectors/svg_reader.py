"""Walks an SVG's tree, and makes an FLine of each shape. What it cannot hold, it has noted."""

import math
import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from afield._engine import Path
from afield.api.lines import FLine
from afield.errors import ArgumentError
from afield.media.vectors import svg_values as values
from afield.media.vectors.svg_document import Document, Properties
from afield.media.vectors.svg_gradients import GRADIENTS, Gradient
from afield.media.vectors.svg_shapes import SHAPES, Text, contours_of

_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
_INHERITED = re.compile(
    r"(fill|stroke|font|marker|text|letter|word|dominant)\b|color$|visib|paint-"
)
#: These draw nothing where they stand.
_UNSEEN = {
    *("defs", "title", "desc", "metadata", "style", "symbol", "view", "clipPath", "mask"),
    *("marker", "pattern", "filter", "color-profile", "font", *GRADIENTS),
}
_NOT_HELD = (
    *("clip-path", "mask", "filter", "vector-effect"),
    *("marker", "marker-start", "marker-mid", "marker-end"),
)
_FONT_SIZES = {"small": "13", "medium": "16", "large": "18", "smaller": "83%", "larger": "120%"}


class _State(NamedTuple):
    """What an element hands down."""

    style: Properties
    matrix: values.Matrix
    viewport: tuple[float, float]
    opacity: float = 1.0
    blend: str | None = None
    pen: str | None = None


class Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._lines: list[FLine] = []
        root = document.root
        self._top_groups = {*root.findall("g"), *root.findall("switch/g/g")}
        try:
            box = values.view_box(root.get("viewBox"))
            sides = [root.get(name, "100%") for name in ("width", "height")]
            given = [None if "%" in it or it == "auto" else values.length(it) for it in sides]
            if any(side is not None and side <= 0 for side in given):
                raise ValueError("its width and height must be above 0")
        except ValueError as error:
            raise document.error(root, f"<svg>: {error}") from None
        # With no size at all, a browser gives it 300 by 150.
        wide, high = box[2:] if box else (given[0] or 300, given[1] or 150)
        scale = given[0] / wide if given[0] else given[1] / high if given[1] else 1
        #: Of its page, in pixels.
        self.size = given[0] or wide * scale, given[1] or high * scale

    def read(self, to_scene: values.Matrix) -> list[FLine]:
        with np.errstate(all="ignore"):  # a line refuses a point that overflows
            self._visit(self._document.root, _State({"font-size": "16"}, to_scene, self.size))
        return self._lines

    def _inherit(self, element: Element, outer: Properties) -> Properties:
        own = self._document.properties(element)
        style = {name: value for name, value in outer.items() if _INHERITED.match(name)}
        style |= {name: value.strip() for name, value in own.items() if value != "inherit"}
        size, em = style["font-size"], float(outer["font-size"])
        return style | {"font-size": str(values.length(_FONT_SIZES.get(size, size), em, em))}

    def _visit(self, element: Element, outer: _State, user: Properties | None = None) -> None:
        """`user` has the attributes of the <use> that it is drawn for."""
        tag = element.tag
        # Another namespace is an editor's own.
        if tag.startswith("{") or (tag in _UNSEEN and not (user and tag == "symbol")):
            return
        try:
            style = self._inherit(element, outer.style)
            if style.get("display") == "none":
                return
            state, before = self._enter(element, style, outer), len(self._lines)
            self._draw(element, state, user or {})
        except (ValueError, ArgumentError) as error:
            raise self._document.error(element, f"<{tag}>: {error}") from None
        whole = state.opacity != outer.opacity or state.blend != outer.blend
        drawn = self._lines[before : before + 2] if whole else []
        if sum(line.filled + line.stroked for line in drawn) > 1:
            self._document.skip(
                element, "the opacity or blend of a whole, which each part is given"
            )

    def _enter(self, element: Element, style: Properties, outer: _State) -> _State:
        for name in _NOT_HELD:
            if style.get(name, "none") != "none":
                self._document.skip(element, name.removesuffix("-start").removesuffix("-end"))
        blend = style.get("mix-blend-mode", "normal")
        if blend not in ("normal", "multiply", "screen"):
            self._document.skip(element, f"the blend {blend:.20}")
        pen = outer.pen
        if element.get(f"{_INKSCAPE}groupmode") == "layer":
            pen = pen or element.get(f"{_INKSCAPE}label") or element.get("id")
        elif element in self._top_groups:  # one of Illustrator's layers
            pen = element.get("data-name") or element.get("id")
        moved = element.get("transform")
        return _State(
            style,
            outer.matrix @ values.transform(moved) if moved else outer.matrix,
            outer.viewport,
            outer.opacity * values.part(style.get("opacity", "1")),
            blend if blend in ("multiply", "screen") else outer.blend,
            pen,
        )

    def _draw(self, element: Element, state: _State, user: Properties) -> None:
        tag, children = element.tag, list(element)
        if tag in SHAPES:
            self._add(element, contours_of(tag, state.style, state.viewport), state)
        elif tag == "text":
            for style, contours in Text(self._document, self._inherit).spans(element, state.style):
                self._add(element, contours, state._replace(style=style))
        elif tag == "use":
            used = self._document.linked(element)
            if used is None:
                return self._document.skip(element, "a <use> of what is not in the file")
            return self._visit(used, self._moved(element, state), element.attrib)
        elif tag in ("svg", "symbol"):
            state = self._in_viewport(element, state, user)
        elif tag == "switch":
            # Illustrator offers its own data first, to those that know its extension.
            children = [it for it in children if not it.get("requiredExtensions")][:1]
        elif tag not in ("g", "a"):
            return self._document.skip(element, f"<{tag:.30}>")
        for child in children if tag != "text" else ():
            self._visit(child, state)

    def _moved(self, element: Element, state: _State) -> _State:
        x, y = (values.length(element.get(it, "0"), state.viewport[it == "y"]) for it in "xy")
        return state._replace(matrix=state.matrix @ values.shift(x, y))

    def _in_viewport(self, element: Element, state: _State, user: Properties) -> _State:
        width, height = self.size
        if element is not self._document.root:
            state, given = self._moved(element, state), element.attrib | user
            width = values.length(given.get("width", "100%"), state.viewport[0])
            height = values.length(given.get("height", "100%"), state.viewport[1])
        box = values.view_box(element.get("viewBox"))
        if not box:
            return state._replace(viewport=(width, height))
        fit = values.fitting(box, width, height, element.get("preserveAspectRatio", ""))
        return state._replace(matrix=state.matrix @ fit, viewport=(box[2], box[3]))

    def _add(self, element: Element, contours: Path, state: _State) -> None:
        style, matrix = state.style, state.matrix
        a, b, c, d, _, _ = values.coefficients(matrix)
        area = abs(a * d - b * c)
        if contours._empty or not area or style.get("visibility") in ("hidden", "collapse"):
            return
        line = FLine(stroked=False, pen=state.pen, blend=state.blend)
        if style.get("stroke", "none") != "none":
            # A stroke that is stretched one way stays so only under a transform.
            if not math.isclose(a * a + b * b + c * c + d * d, 2 * area, rel_tol=1e-6):
                scale = np.diag([area**0.5, area**0.5, 1])
                line.transform = np.insert(
                    np.insert(matrix @ np.linalg.inv(scale), 2, 0, axis=1), 2, [0, 0, 1, 0], axis=0
                )
                matrix = scale
            line(**_stroke_of(style, area**0.5, math.hypot(*state.viewport) / 2**0.5))
        line._stamp([(contours, 0, 0, 1)], values.coefficients(matrix))
        line.fillRule = "evenodd" if style.get("fill-rule") == "evenodd" else "nonzero"
        fill, stroke = (
            self._paint(element, name, line, contours, state._replace(matrix=matrix))
            for name in ("fill", "stroke")
        )
        line(filled=fill is not None and element.tag != "line", stroked=stroke is not None)
        if fill is not None:
            line(color=fill, fillColor=None if stroke is None else fill)
        if stroke is not None:
            line.color = stroke
        order = [it for it in style.get("paint-order", "").split() if it in ("fill", "stroke")]
        if line.filled and line.stroked and order[:1] == ["stroke"]:
            for hidden in ("fill", "stroke"):
                self._add(element, contours, state._replace(style=style | {hidden: "none"}))
        elif line.filled or line.stroked:
            self._lines.append(line)

    def _paint(
        self, element: Element, name: str, line: FLine, contours: Path, state: _State
    ) -> Any:
        """A colour, a picture or None. `state.matrix` leads to the line's own coordinates."""
        text = state.style.get(name, "black" if name == "fill" else "none")
        opacity = state.opacity * values.part(state.style.get(f"{name}-opacity", "1"))
        if address := re.match(r"""url\(\s*["']?([^"')]*)["']?\s*\)\s*(.*)""", text):
            server, text = self._document.named(address[1]), address[2] or "none"
            if server is not None and server.tag in GRADIENTS:
                place = _square_over(line, (line.width or 0) / 2 if name == "stroke" else 0)
                return Gradient(self._document, server).pixels(
                    np.linalg.inv(state.matrix) @ place,
                    _square_over(contours, 0),
                    state.viewport,
                    opacity,
                )
            what = "a paint that is not in the file" if server is None else f"<{server.tag:.30}>"
            self._document.skip(element, what)
        if text == "none" or (name == "stroke" and not line.width):
            return None
        try:
            current = text.lower() == "currentcolor"
            *rgb, alpha = values.color(state.style.get("color", "black") if current else text)
        except ValueError:
            self._document.skip(element, f'the {name} "{text:.30}"')
            return None
        return (*rgb, alpha * opacity)


def _square_over(line: Path, margin: float) -> values.Matrix:
    x, y, width, height = line.bounds
    return values.affine(width + 2 * margin, 0, 0, height + 2 * margin, x - margin, y - margin)


def _stroke_of(style: Properties, scale: float, whole: float) -> dict[str, Any]:
    def length(text: str) -> float:
        return values.length(text, whole, float(style["font-size"])) * scale

    listed = style.get("stroke-dasharray", "none").replace(",", " ").split()
    dash = [length(it) for it in listed if it != "none"]
    join = style.get("stroke-linejoin", "miter")
    return {
        "width": length(style.get("stroke-width", "1")),
        "cap": style.get("stroke-linecap", "butt"),
        "join": "miter" if join in ("miter-clip", "arcs") else join,
        "miterLimit": max(values.length(style.get("stroke-miterlimit", "4")), 1),
        "dash": dash if any(dash) else None,
        "dashOffset": length(style.get("stroke-dashoffset", "0")),
    }
