"""Reduction, scan, sorting and search."""

import numbers
from collections.abc import Iterable
from typing import Any, overload

import numpy as np

from afield import _engine
from afield._engine import DeviceArray
from afield.compute._arrays import array, on_device, operand, target, two_targets
from afield.errors import ArgumentError


def reduce(
    values: Any,
    op: str = "sum",
    neutral: float | None = None,
    *,
    map: str = "x",
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
) -> DeviceArray:
    """Combine the values into one, or with axis=0, their rows into one row.

    `op` is "sum", "min", "max", or an associative OpenCL C expression of `a` and `b` that leaves a
    value unchanged by `neutral`. `map`, an expression of `x`, is applied to each value first.

    `op` need not commute, and `neutral` is also the result for no values. With axis=0, a row has 1,
    2, 3, 4, 8 or 16 numbers, which expressions see as a vector. The result has the values' type, or
    `dtype`. Integers of 8 and 16 bits are summed in 32, and integer sums wrap. In "min" and "max",
    a NaN wins.
    """
    return _engine._reduce(operand(values, out), _fold(op, neutral, map, axis, dtype), target(out))


def sum(values: Any, *, axis: int | None = None, dtype: Any = None, out: Any = None) -> DeviceArray:
    """The sum of the values, or with axis=0, of their rows."""
    return reduce(values, "sum", axis=axis, dtype=dtype, out=out)


def min(values: Any, *, axis: int | None = None, out: Any = None) -> DeviceArray:
    """The least value, or with axis=0, the least of each column."""
    return reduce(values, "min", axis=axis, out=out)


def max(values: Any, *, axis: int | None = None, out: Any = None) -> DeviceArray:
    """The greatest value, or with axis=0, the greatest of each column."""
    return reduce(values, "max", axis=axis, out=out)


def scan(
    values: Any,
    op: str = "sum",
    neutral: float | None = None,
    *,
    exclusive: bool = False,
    map: str = "x",
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
) -> DeviceArray:
    """Running totals, as by reduce(). An exclusive scan leaves each value out of its own."""
    fold = _fold(op, neutral, map, axis, dtype)
    return _engine._scan(operand(values, out), fold, bool(exclusive), target(out))


@overload
def sort(
    keys: Any, *, method: str = "radix", descending: bool = False, out: Any = None
) -> DeviceArray: ...
@overload
def sort(
    keys: Any, values: Any, *, method: str = "radix", descending: bool = False, out: Any = None
) -> tuple[DeviceArray, DeviceArray]: ...
def sort(
    keys: Any,
    values: Any = None,
    *,
    method: str = "radix",
    descending: bool = False,
    out: Any = None,
) -> DeviceArray | tuple[DeviceArray, DeviceArray]:
    """The keys in order, by a stable "radix" or "bitonic" sort.

    With `values`, which has a row for each key, the result and `out` are pairs: keys and values.

    Keys are integers or floats. NaNs go last in both directions, and -0 counts as 0. "bitonic" is
    the slower for many keys.
    """
    ordering = _ordering(method, descending)
    if values is None:
        return _engine._sort(operand(keys, out), ordering, target(out))
    outs = two_targets(out, "the keys and the values")
    return _engine._sortByKey(
        operand(keys, values, *outs), operand(values, keys, *outs), ordering, *outs
    )


def argsort(
    keys: Any, *, method: str = "radix", descending: bool = False, out: Any = None
) -> DeviceArray:
    """The uint32 indices that would sort the keys."""
    return _engine._argsort(operand(keys, out), _ordering(method, descending), target(out))


def search(
    text: Any, words: str | bytes | Iterable[str | bytes], *, out: Any = None
) -> DeviceArray:
    """How often each word occurs in the text, as uint32s. Occurrences may overlap.

    The text is a string (as UTF-8), bytes or a uint8 array. There can be 4,096 words.
    """
    if isinstance(text, str | bytes | bytearray):
        text = np.frombuffer(text.encode() if isinstance(text, str) else text, np.uint8)
    elif on_device(text) and not isinstance(text, DeviceArray):
        text = array(text, "uint8")
    listed = list(words) if isinstance(words, Iterable) else [words]
    if isinstance(words, str | bytes):
        listed = [words]
    if not all(isinstance(word, str | bytes) for word in listed):
        raise ArgumentError("search takes words that are strings or bytes")
    encoded: list[Any] = [word.encode() if isinstance(word, str) else word for word in listed]
    return _engine._search(operand(text, out), encoded, target(out))


def _fold(op: str, neutral: Any, map: str, axis: int | None, dtype: Any) -> _engine._Fold:
    if not isinstance(op, str) or not isinstance(map, str):
        raise ArgumentError('op and map are strings of OpenCL C, such as "a * b" and "x * x"')
    if axis not in (None, 0):
        raise ArgumentError(f"axis is None or 0, and not {axis!r}")
    if isinstance(neutral, numbers.Integral):
        neutral = int(neutral)
    elif isinstance(neutral, numbers.Real):
        neutral = float(neutral)
    elif neutral is not None:
        raise ArgumentError(f"neutral must be a number, and not {neutral!r}")
    return _engine._Fold(op, neutral, map, dtype, axis == 0)


def _ordering(method: str, descending: bool) -> _engine._Ordering:
    if method not in ("radix", "bitonic"):
        raise ArgumentError(f'method is "radix" or "bitonic", and not {method!r}')
    return _engine._Ordering(method == "radix", bool(descending))
