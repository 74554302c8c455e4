"""Dense matrices and Fourier transforms."""

from typing import Any

from afield import _engine
from afield._engine import DeviceArray
from afield.compute._arrays import operand, target, two_targets


def transpose(matrix: Any, *, out: Any = None) -> DeviceArray:
    """The matrix with its rows as columns."""
    return _engine._transpose(operand(matrix, out), target(out))


def matmul(a: Any, b: Any, *, out: Any = None) -> DeviceArray:
    """The matrix product. A vector stands for a row on the left, and for a column on the right.

    It works in float32, unless a matrix is float64.
    """
    return _engine._matmul(operand(a, b, out), operand(b, a, out), target(out))


def qr(matrix: Any, *, out: Any = None) -> tuple[DeviceArray, DeviceArray]:
    """Q, with orthonormal columns, and the upper triangular R, by Householder reflections.

    They have the shapes and signs of `numpy.linalg.qr`. `out` is a pair.
    """
    outs = two_targets(out, "Q and R")
    return _engine._qr(operand(matrix, *outs), *outs)


def fft(values: Any, *, out: Any = None) -> DeviceArray:
    """The Fourier transform along the last axis, of any length.

    It has NumPy's signs and scaling, and gives complex64, or complex128 for doubles, which a kernel
    reads as `float2`s or `double2`s. A length with a prime factor above 7 takes several times as
    long.
    """
    return _engine._fft(operand(values, out), 1, False, target(out))


def ifft(values: Any, *, out: Any = None) -> DeviceArray:
    """The inverse of fft()."""
    return _engine._fft(operand(values, out), 1, True, target(out))


def fft2(values: Any, *, out: Any = None) -> DeviceArray:
    """The Fourier transform over the last two axes, of any lengths."""
    return _engine._fft(operand(values, out), 2, False, target(out))


def ifft2(values: Any, *, out: Any = None) -> DeviceArray:
    """The inverse of fft2()."""
    return _engine._fft(operand(values, out), 2, True, target(out))
