"""Field's mutable vectors, colours and quaternions."""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from afield.errors import ArgumentError

Operand = float | Iterable[float]


def _component(index: int) -> Any:
    return property(lambda self: self[index], lambda self, value: self.__setitem__(index, value))


def _floats(values: Iterable[Any], what: str) -> list[float]:
    try:
        return [float(value + 0) for value in values]
    except (TypeError, ValueError):
        raise ArgumentError(f"{what} takes numbers, not {values!r:.80}") from None


class Vector:
    """What the vectors share. Arithmetic is by component, with a number or a vector of any kind.

    They are mutable, and hold floats. One can be indexed, iterated and given to NumPy, and `+=` and
    its kin change it in place. Wherever afield takes one, it also takes a tuple, a list or an
    array.
    """

    __slots__ = ("_changed", "_values")
    _DEFAULT: ClassVar[tuple[float, ...]]
    #: So that a NumPy number times a vector is a vector.
    __array_priority__ = 100.0

    def __init__(self, *values: Any) -> None:
        given = values[0] if len(values) == 1 and isinstance(values[0], Iterable) else values
        self._values = _floats(given, type(self).__name__) if values else list(self._DEFAULT)
        self._changed: Callable[[Vector], None] | None = None
        self._complete()

    def _complete(self) -> None:
        if len(self._values) != len(self._DEFAULT):
            name, count = type(self).__name__, len(self._DEFAULT)
            raise ArgumentError(f"{name} takes {count} numbers, not {len(self._values)}")

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[float]:
        return iter(self._values)

    def __getitem__(self, index: Any) -> Any:
        return self._values[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        values: list[Any] = list(self._values)
        values[index] = value
        self.set(values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._values, dtype)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values))})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vector | Sequence) and self._values == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._values)

    def _with(self, combine: Callable[[Any, Any], Any], other: Any, swapped: bool = False) -> Any:
        # Asking an abstract class takes longer than the arithmetic, so the usual types come first.
        if isinstance(other, (float, int)) or (
            not isinstance(other, Vector) and isinstance(other, Real)
        ):
            others = [float(other)] * len(self._values)
        elif isinstance(other, np.ndarray) and other.ndim > 1:
            return combine(other, np.array(self)) if swapped else combine(np.array(self), other)
        elif isinstance(other, (Vector, Iterable)):
            others = self._alike(other)
        else:
            return NotImplemented
        pair = (others, self._values) if swapped else (self._values, others)
        return type(self)(*map(combine, *pair))

    def _alike(self, other: Iterable[float]) -> list[float]:
        return (other if type(other) is type(self) else type(self)(other))._values

    def __add__(self, other: Operand) -> Self:
        return self._with(operator.add, other)  # type: ignore[no-any-return]

    def __sub__(self, other: Operand) -> Self:
        return self._with(operator.sub, other)  # type: ignore[no-any-return]

    def __rsub__(self, other: Operand) -> Self:
        return self._with(operator.sub, other, swapped=True)  # type: ignore[no-any-return]

    def __mul__(self, other: Operand) -> Any:
        return self._with(operator.mul, other)

    def __truediv__(self, other: Operand) -> Self:
        return self._with(operator.truediv, other)  # type: ignore[no-any-return]

    def __rtruediv__(self, other: Operand) -> Self:
        return self._with(operator.truediv, other, swapped=True)  # type: ignore[no-any-return]

    __radd__ = __add__
    __rmul__ = __mul__

    def __iadd__(self, other: Operand) -> Self:
        return self.set(self + other)

    def __isub__(self, other: Operand) -> Self:
        return self.set(self - other)

    def __imul__(self, other: Operand) -> Self:
        return self.set(self * other)

    def __itruediv__(self, other: Operand) -> Self:
        return self.set(self / other)

    def __neg__(self) -> Self:
        return type(self)(-value for value in self)

    def set(self, *values: Any) -> Self:
        """Take these numbers, or another vector's. Returns this vector."""
        self._values = type(self)(*values)._values
        if self._changed:
            self._changed(self)
        return self

    def copy(self) -> Self:
        return type(self)(self)

    clone = copy

    def add(self, other: Iterable[float], second: Operand = 1) -> Self:
        """Add `other`, times a number if one is given. Given two vectors, become their sum."""
        first = type(self)(other)
        return self.set(first + second if isinstance(second, Iterable) else self + first * second)

    def sub(self, other: Iterable[float], second: Iterable[float] | None = None) -> Self:
        """Subtract `other`. Given two vectors, become their difference."""
        return self.set(self - other if second is None else type(self)(other) - second)

    def scale(self, by: Operand) -> Self:
        """Multiply each component by a number, or by a vector's. Returns this vector."""
        return self.set(self._with(operator.mul, by))

    def negate(self) -> Self:
        return self.set(-self)

    def noise(self, amount: float) -> Self:
        """Move each component at random, by up to half of `amount`. Returns this vector."""
        return self.set(value + (random.random() - 0.5) * amount for value in self)

    def dot(self, other: Iterable[float]) -> float:
        return math.fsum(map(operator.mul, self, self._alike(other)))

    def mag(self) -> float:
        """Its length."""
        return math.hypot(*self)

    def magSquared(self) -> float:
        return self.dot(self)

    def distanceFrom(self, other: Iterable[float]) -> float:
        return math.dist(self._values, self._alike(other))

    def normalize(self) -> Self:
        """Scale it to length 1, unless it is zero. Returns this vector."""
        return self.set(self / (self.mag() or 1.0))

    def lerp(self, other: Iterable[float], amount: Any, last: float | None = None) -> Self:
        """A new vector, `amount` of the way from this one to `other`.

        Field's lerp(start, end, amount) sets this one.
        """
        if last is not None:
            return self.set(type(self)(other).lerp(amount, last))
        pairs = zip(self, self._alike(other), strict=True)
        return type(self)(start + (end - start) * amount for start, end in pairs)


class Vector2(Vector):
    """Vector2(x, y), from another sequence, or zero."""

    __slots__ = ()
    _DEFAULT = (0.0, 0.0)
    x, y = map(_component, range(2))


class Vector3(Vector):
    """Vector3(x, y, z), from another sequence, or zero."""

    __slots__ = ()
    _DEFAULT = (0.0, 0.0, 0.0)
    x, y, z = map(_component, range(3))

    def cross(self, other: Iterable[float], second: Iterable[float] | None = None) -> Vector3:
        """A new vector, this one crossed with `other`. Field's cross(a, b) sets this one."""
        if second is not None:
            return self.set(Vector3(other).cross(second))
        (a, b, c), (x, y, z) = self, self._alike(other)
        return Vector3(b * z - c * y, c * x - a * z, a * y - b * x)


class Vector4(Vector):
    """Vector4(x, y, z, w), from another sequence, or zero."""

    __slots__ = ()
    _DEFAULT: ClassVar[tuple[float, ...]] = (0.0, 0.0, 0.0, 0.0)
    x, y, z, w = map(_component, range(4))


class Color4(Vector4):
    """Color4(r, g, b, a), each from 0 to 1. Without `a` it is opaque."""

    __slots__ = ()
    r, g, b, a = map(_component, range(4))

    def _complete(self) -> None:
        if len(self._values) == 3:
            self._values.append(1.0)
        super()._complete()


class Quaternion(Vector4):
    """Quaternion(x, y, z, w), Quaternion(axis, radians), or no rotation.

    Times another it is their product, and times a Vector3 it is that vector turned.
    """

    __slots__ = ()
    _DEFAULT = (0.0, 0.0, 0.0, 1.0)

    def __init__(self, *values: Any) -> None:
        if len(values) == 2 and isinstance(values[0], Iterable):
            half = _floats(values[1:], "an angle")[0] / 2
            values = (*Vector3(values[0]).normalize() * math.sin(half), math.cos(half))
        super().__init__(*values)

    def __mul__(self, other: Operand) -> Any:
        if isinstance(other, Vector3):
            return Vector3((self * Quaternion(*other, 0) * self.inverse())[:3])
        if not isinstance(other, Quaternion):
            return super().__mul__(other)
        mine, theirs = Vector3(self[:3]), Vector3(other[:3])
        axis = theirs * self.w + mine * other.w + mine.cross(theirs)
        return Quaternion(*axis, self.w * other.w - mine.dot(theirs))

    def __truediv__(self, other: Operand) -> Any:
        if isinstance(other, Quaternion):
            return self * other.inverse()
        return super().__truediv__(other)

    def conjugate(self) -> Quaternion:
        return Quaternion(-self.x, -self.y, -self.z, self.w)

    def inverse(self) -> Quaternion:
        return Quaternion(value / self.dot(self) for value in self.conjugate())

    def slerp(self, other: Iterable[float], amount: float) -> Quaternion:
        """The rotation `amount` of the way from this one to `other`, by the shorter way."""
        start, end = self.copy().normalize(), Quaternion(other).normalize()
        end = -end if start.dot(end) < 0 else end
        angle = math.acos(min(start.dot(end), 1.0))
        if angle < 1e-6:
            return start.lerp(end, amount).normalize()
        between = start * math.sin((1 - amount) * angle) + end * math.sin(amount * angle)
        return Quaternion(between).normalize()

    def matrix(self) -> NDArray[np.float64]:
        """The rotation as a 4x4 matrix, for a node's transform."""
        matrix = np.eye(4)
        matrix[:3, :3] = np.transpose([self * Vector3(axis) for axis in np.eye(3)])
        return matrix


def attribute_of(owner: object, name: str, values: Iterable[float]) -> Vector3:
    """A copy of an attribute, whose changes are assigned back: `camera.position.z = 5`."""
    vector = Vector3(values)
    vector._changed = lambda changed: setattr(owner, name, changed)
    return vector
