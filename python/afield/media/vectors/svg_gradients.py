"""An SVG's gradient as a small picture, for a line to stretch over its bounds."""

import math
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from afield import _engine
from afield.media.vectors import svg_values as values
from afield.media.vectors.svg_document import Document, Properties

GRADIENTS = ("linearGradient", "radialGradient")

_SIDE = 128


class Gradient:
    def __init__(self, document: Document, element: Element) -> None:
        """Inkscape keeps a gradient's stops in another, which it links to. Raises ValueError."""
        self._radial = element.tag == "radialGradient"
        chain = [element]
        while (linked := document.linked(chain[-1])) is not None and linked not in chain:
            chain.append(linked)
        self._given: Properties = {k: v for it in reversed(chain) for k, v in it.attrib.items()}
        stops = next(filter(None, (it.findall("stop") for it in chain)), [])
        styles = [document.properties(stop) for stop in stops]
        self._stops = [(values.part(it.get("offset", "0")), *_color_of(it)) for it in styles]

    def pixels(
        self,
        to_user: values.Matrix,
        shape: values.Matrix,
        viewport: tuple[float, float],
        opacity: float,
    ) -> NDArray[np.uint8]:
        """Straight RGBA, bottom row first. `to_user` takes the picture's unit square to the
        element's coordinates, and `shape` does the same for the element's own bounds."""
        relative = self._given.get("gradientUnits") != "userSpaceOnUse"
        wide, high = (1, 1) if relative else viewport
        own = values.transform(self._given.get("gradientTransform", ""))
        place = np.linalg.pinv(shape @ own if relative else own) @ to_user

        def get(name: str, whole: float, otherwise: object) -> float:
            return values.length(self._given.get(name, str(otherwise)), whole)

        if self._radial:
            x, y = get("cx", wide, "50%"), get("cy", high, "50%")
            ends = get("fx", wide, x), get("fy", high, y), x, y
        else:
            ends = (
                get("x1", wide, 0),
                get("y1", high, 0),
                get("x2", wide, "100%"),
                get("y2", high, 0),
            )
        radius = get("r", math.hypot(wide, high) / 2**0.5, "50%") if self._radial else None
        spread = self._given.get("spreadMethod", "pad")
        stops = [(*rest, alpha * opacity) for *rest, alpha in self._stops]
        return _engine.paintGradient(ends, radius, spread, stops, values.coefficients(place), _SIDE)


def _color_of(stop: Properties) -> values.Color:
    text = stop.get("stop-color", "black")
    *rgb, alpha = values.color(stop.get("color", "black") if text == "currentColor" else text)
    return rgb[0], rgb[1], rgb[2], alpha * values.part(stop.get("stop-opacity", "1"))
