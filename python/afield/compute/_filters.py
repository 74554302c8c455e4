"""Image filters. Each gives the kind of picture that it was given, or else `out`."""

from collections.abc import Sized
from typing import Any

import numpy as np

from afield import _engine
from afield.compute._arrays import array, beside, on_device, operand, real, whole
from afield.errors import ArgumentError


def blur(picture: Any, sigma: float, *, wrap: str = "clamp", out: Any = None) -> Any:
    """A Gaussian blur, whose standard deviation is `sigma` pixels.

    It is cut off at 4 sigma, and `sigma` is at most 1000.
    """
    return _result(_picture(picture, out).blur(real("sigma", sigma), str(wrap), _target(out)), out)


def sharpen(picture: Any, amount: float = 1.0, *, wrap: str = "clamp", out: Any = None) -> Any:
    """Add `amount` times each pixel's differences from its four neighbours. Alpha is kept."""
    return _result(
        _picture(picture, out).sharpen(real("amount", amount), str(wrap), _target(out)), out
    )


def emboss(picture: Any, amount: float = 1.0, *, wrap: str = "clamp", out: Any = None) -> Any:
    """Light the picture as a relief, from the top right. Alpha is kept."""
    return _result(
        _picture(picture, out).emboss(real("amount", amount), str(wrap), _target(out)), out
    )


def convolve(
    picture: Any, weights: Any, *, wrap: str = "clamp", keepAlpha: bool = False, out: Any = None
) -> Any:
    """Convolve each channel with a matrix of weights, as scipy.ndimage.convolve does.

    Row 0 of the weights is the bottom, as a picture's is. There can be 65,536.
    """
    source = _picture(picture, out, weights)
    if not on_device(weights):
        weights = array(weights, "float32", system=source)
    return _result(source.convolve(operand(weights), bool(keepAlpha), str(wrap), _target(out)), out)


def resize(
    picture: Any, size: tuple[int, int] | None = None, *, filter: str = "linear", out: Any = None
) -> Any:
    """Resample to (width, height), or to the size of `out`. `filter` is "linear" or "nearest".

    Blur first to shrink by more than half.
    """
    into = _target(out)
    if size is None and into is not None:
        size = into.size()
    if not isinstance(size, Sized) or len(size) != 2:
        raise ArgumentError(f"resize takes a size of (width, height), and not {size!r}")
    width, height = whole("the width", size[0]), whole("the height", size[1])
    return _result(_picture(picture, out).resize(width, height, str(filter), into), out)


def _picture(picture: Any, *others: Any) -> _engine._Raster:
    """An array or an OpenCL image stays one, and any other picture becomes a texture."""
    if not on_device(picture) and (isinstance(picture, np.ndarray) or (np.ndim(picture) or 0) > 1):
        if np.asarray(picture).dtype == bool:
            picture = np.asarray(picture, np.float32)
        picture = array(picture, system=beside(*others))
    elif not isinstance(picture, _engine.Resource | _engine.DeviceArray):
        picture = _engine.pictureFor(picture, "a filter")._texture()
    return _engine._Raster(picture)


def _target(out: Any) -> _engine._Raster | None:
    if out is not None and not on_device(out):
        raise ArgumentError("out must be a texture, an image or an array on the device")
    return None if out is None else _engine._Raster(out)


def _result(picture: _engine._Raster, out: Any) -> Any:
    return picture.contents() if out is None else out
