"""SVG's numbers, lengths, colours and matrices. Each raises ValueError, which names the cause."""

import functools
import math
import re

import numpy as np
import tinycss2
from numpy.typing import NDArray
from tinycss2 import color4

from afield import _engine
from afield.errors import ArgumentError

Matrix = NDArray[np.float64]
Color = tuple[float, float, float, float]

_LENGTH = re.compile(r"\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*([a-zA-Z%]*)\s*")
_FUNCTION = re.compile(r"[\s,]*(\w+)\s*\(([^()]*)\)[\s,]*")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


def numbers(text: str) -> list[float]:
    try:
        return list(_engine.svgNumbers(text).tolist())
    except ArgumentError as error:
        raise ValueError(error.message) from None


@functools.lru_cache(maxsize=1024)
def length(text: str, whole: float = 1.0, em: float = 16.0) -> float:
    """In pixels, 96 to the inch. A percentage is of `whole`."""
    found = _LENGTH.fullmatch(text)
    name = found[2].lower() if found else "?"
    unit = _PIXELS.get(name) or {"%": whole / 100, "em": em, "ex": em / 2}.get(name)
    if not found or unit is None or not math.isfinite(float(found[1]) * unit):
        raise ValueError(f'"{text:.40}" is no length')
    return float(found[1]) * unit


def part(text: str) -> float:
    """An opacity or a gradient's offset, from 0 to 1."""
    return min(max(length(text), 0.0), 1.0)


@functools.lru_cache(maxsize=1024)
def color(text: str) -> Color:
    # Inkscape may follow a colour with the same in a printer's profile.
    tokens = tinycss2.parse_component_value_list(text.strip(), skip_comments=True)
    found = color4.parse_color(tokens[0]) if tokens else None
    if not isinstance(found, color4.Color) or found.space not in ("srgb", "hsl", "hwb"):
        raise ValueError(f'"{text:.40}" is no colour in sRGB')
    red, green, blue = (min(max(it or 0.0, 0.0), 1.0) for it in found.to("srgb").coordinates)
    return red, green, blue, found.alpha


def affine(a: float, b: float, c: float, d: float, e: float, f: float) -> Matrix:
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def shift(x: float, y: float) -> Matrix:
    return affine(1, 0, 0, 1, x, y)


def transform(text: str) -> Matrix:
    matrix, at = np.eye(3), 0
    text = "" if text.strip() == "none" else text.strip()
    while at < len(text):
        found = _FUNCTION.match(text, at)
        if not found:
            raise ValueError(f'"{text[at:]:.40}" is no transform')
        matrix, at = matrix @ _one_transform(found[1], numbers(found[2])), found.end()
    return matrix


def _one_transform(name: str, given: list[float]) -> Matrix:
    match name, given:
        case "matrix", [_, _, _, _, _, _]:
            return affine(*given)
        case "translate", [_] | [_, _]:
            return shift(*[*given, 0][:2])
        case "scale", [_] | [_, _]:
            return affine(given[0], 0, 0, given[-1], 0, 0)
        case "rotate", [_] | [_, _, _]:
            x, y = given[1:] or (0, 0)
            cos, sin = math.cos(math.radians(given[0])), math.sin(math.radians(given[0]))
            return shift(x, y) @ affine(cos, sin, -sin, cos, 0, 0) @ shift(-x, -y)
        case "skewX", [angle]:
            return affine(1, 0, math.tan(math.radians(angle)), 1, 0, 0)
        case "skewY", [angle]:
            return affine(1, math.tan(math.radians(angle)), 0, 1, 0, 0)
    raise ValueError(f"there is no transform {name:.20} of {len(given)} numbers")


def view_box(text: str | None) -> list[float] | None:
    box = numbers(text or "")
    if box and (len(box) != 4 or min(box[2:]) <= 0):
        raise ValueError(f'a viewBox is x, y, and a width and height above 0, not "{text:.40}"')
    return box or None


def fitting(box: list[float], width: float, height: float, how: str) -> Matrix:
    """From a viewBox to its viewport. `how` is a preserveAspectRatio."""
    across, down = width / box[2], height / box[3]
    if "none" not in how:
        across = down = (max if "slice" in how else min)(across, down)
    x, y = (0 if f"{it}Min" in how else 1 if f"{it}Max" in how else 0.5 for it in "xY")
    left, top = (width - box[2] * across) * x, (height - box[3] * down) * y
    return affine(across, 0, 0, down, left - box[0] * across, top - box[1] * down)


def coefficients(matrix: Matrix) -> list[float]:
    """What `affine` takes."""
    (a, c, e), (b, d, f), _ = matrix.tolist()
    return [a, b, c, d, e, f]
