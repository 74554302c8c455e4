"""Java's Math, as Field's pages use it."""

import builtins
import math
import random
from collections.abc import Callable

import numpy as np


def _ieee(function: Callable[..., float], ufunc: np.ufunc) -> Callable[..., float]:
    """Where Python raises, Java gives NaN or an infinity, as NumPy does."""

    def call(*numbers: float) -> float:
        try:
            return function(*numbers)
        except (ValueError, OverflowError):
            with np.errstate(all="ignore"):
                return float(ufunc(*map(float, numbers)))

    return staticmethod(call)


class Math:
    """java.lang.Math: it gives NaN or an infinity where Python's `math` raises.

    `Math.random()`, and a vector's `noise`, follow the sheet's seed.
    """

    PI = math.pi
    E = math.e

    abs = staticmethod(builtins.abs)
    min = staticmethod(builtins.min)
    max = staticmethod(builtins.max)
    sin = _ieee(math.sin, np.sin)
    cos = _ieee(math.cos, np.cos)
    tan = _ieee(math.tan, np.tan)
    asin = _ieee(math.asin, np.arcsin)
    acos = _ieee(math.acos, np.arccos)
    atan = staticmethod(math.atan)
    atan2 = staticmethod(math.atan2)
    sinh = _ieee(math.sinh, np.sinh)
    cosh = _ieee(math.cosh, np.cosh)
    tanh = staticmethod(math.tanh)
    exp = _ieee(math.exp, np.exp)
    expm1 = _ieee(math.expm1, np.expm1)
    log = _ieee(math.log, np.log)
    log10 = _ieee(math.log10, np.log10)
    log1p = _ieee(math.log1p, np.log1p)
    pow = _ieee(math.pow, np.power)
    sqrt = _ieee(math.sqrt, np.sqrt)
    cbrt = staticmethod(math.cbrt)
    hypot = staticmethod(math.hypot)
    floor = _ieee(lambda x: float(math.floor(x)), np.floor)
    ceil = _ieee(lambda x: float(math.ceil(x)), np.ceil)
    rint = _ieee(lambda x: float(builtins.round(x)), np.rint)
    copySign = staticmethod(math.copysign)
    toRadians = staticmethod(math.radians)
    toDegrees = staticmethod(math.degrees)

    @staticmethod
    def random() -> float:
        """From 0 up to 1."""
        return random.random()

    @staticmethod
    def round(x: float) -> int:
        """The nearest whole number. Halves go up, and NaN is 0."""
        if not math.isfinite(x):
            return 0 if math.isnan(x) else 2**63 - 1 if x > 0 else -(2**63)
        return math.floor(x) + (x % 1 >= 0.5)

    @staticmethod
    def signum(x: float) -> float:
        return float(np.sign(x))
