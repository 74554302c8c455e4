"""matchSize: makes one input as large as another."""

from numbers import Number
from typing import Any

import numpy as np

from afield import _engine
from afield.api.arguments import dimensions_of, size_of
from afield.errors import ArgumentError

_MODES = ("resize", "pad", "repeat")


def matchSize(value: Any, other: Any, mode: str = "resize") -> Any:
    """A copy of a picture or an array, at the size of `other`.

    `other` is another of its kind, a (width, height) or a length. "resize" stretches it, "pad"
    cuts it or fills it out with zeros, and "repeat" tiles it.

    An image is stretched linearly, and an array to the nearest element.
    """
    if mode not in _MODES:
        raise ArgumentError(f"a mode is one of {', '.join(_MODES)}, not {mode!r:.40}")
    if _is_picture(value) or (_is_picture(other) and dimensions_of(value) == 1):
        return _matched(_engine.pictureFor(value, "matchSize"), _size_of(other), mode)
    length = _length_of(other)
    if length < 1 or _length_of(value) < 1:
        raise ArgumentError("matchSize needs at least one element on each side")
    if isinstance(value, _engine.Memory):
        return _engine.matchLength(value, length, _MODES.index(mode))
    array, at = np.asarray(value), np.arange(length)
    if mode == "pad":
        return np.pad(
            array[:length], [(0, max(0, length - len(array))), *[(0, 0)] * (array.ndim - 1)]
        )
    return array[at % len(array) if mode == "repeat" else (2 * at + 1) * len(array) // (2 * length)]


def _is_picture(value: Any) -> bool:
    """An array with fewer than three dimensions is a run of elements."""
    if dimensions_of(value):
        return isinstance(value, np.ndarray) and value.ndim == 3
    return not isinstance(value, _engine.Memory | Number)


def _size_of(other: Any) -> tuple[int, int]:
    if isinstance(other, np.ndarray) and other.ndim > 1:
        return other.shape[1], other.shape[0]
    if hasattr(other, "height"):
        return size_of(other)
    if _is_picture(other):
        return _engine.pictureFor(other, "matchSize").size or _engine.canvasSize()
    if np.shape(other) != (2,):
        raise ArgumentError("an image is matched to another, or to a (width, height)")
    return size_of(other)


def _length_of(other: Any) -> int:
    if isinstance(other, _engine.Memory):
        return _engine.lengthOf(other)
    if isinstance(other, int | np.integer):
        return int(other)
    if _is_picture(other) or np.ndim(other) == 0:
        raise ArgumentError("an array is matched to another, or to a length")
    return len(other)


def _matched(picture: _engine.Picture, size: tuple[int, int], mode: str) -> _engine.Texture:
    image, made = picture._texture(picture.size or size), _engine.Texture(*size, "rgba32f")
    scale = (image.width / made.width, image.height / made.height) if mode == "resize" else (1, 1)
    return _engine.resample(image, made, scale, repeats=mode == "repeat")
