"""Sparse matrices and their solvers."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from afield import _engine
from afield._engine import DeviceArray, Solution
from afield._extras import require
from afield.compute._arrays import array, on_device, real, target, whole
from afield.errors import ArgumentError, Error

MAX_SIDE = 1 << 27


class SparseMatrix:
    """A sparse matrix on the device, from a Matrix Market file, SciPy or a dense array.

    It is float32 if the source is, and else float64; `dtype` chooses either.

    It needs the `sparse` extra. A side is at most 2^27.
    """

    def __init__(self, source: Any, dtype: Any = None, *, system: Any = None) -> None:
        sparse = require("scipy.sparse", "sparse")
        if isinstance(source, str | os.PathLike):
            source = _read(os.fspath(source))
        elif not sparse.issparse(source):
            source = np.asarray(source)
        if source.ndim != 2 or source.dtype.kind not in "biuf":
            raise ArgumentError(
                "a SparseMatrix has two dimensions of real numbers, "
                f"and not {source.ndim} of {source.dtype}"
            )
        if max(source.shape) > MAX_SIDE:
            raise ArgumentError(_too_large(*source.shape))
        if dtype is None:
            single = source.dtype == np.float32 or not _engine._hasDoubles(system)
            dtype = "float32" if single else "float64"
        dtype = _engine._dtypeFrom(dtype)
        if dtype.name not in ("float32", "float64"):
            raise ArgumentError(f"a SparseMatrix is float32 or float64, and not {dtype}")
        rows = sparse.csr_array(source.astype(dtype))
        rows.sum_duplicates()
        self._entries = array(rows.data, dtype, system=system)
        self._shape: tuple[int, int] = rows.shape
        self._matrix = _engine._SparseMatrix(
            rows.shape[1], rows.indptr, rows.indices, self._entries
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(self._entries.dtype)

    def multiply(self, vector: Any, *, out: Any = None) -> DeviceArray:
        """The product with a vector, which `matrix @ vector` also gives."""
        return self._matrix.multiply(self._vector(vector), target(out))

    def __matmul__(self, vector: Any) -> DeviceArray:
        return self.multiply(vector)

    def read(self) -> Any:
        """A copy from the device, as a scipy.sparse.csr_array."""
        entries, columns, starts = (part.read() for part in self._matrix.arrays())
        return require("scipy.sparse", "sparse").csr_array((entries, columns, starts), self.shape)

    def _vector(self, given: Any) -> DeviceArray:
        return array(given, None if on_device(given) else self.dtype, system=self._entries)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<a {rows} by {columns} SparseMatrix of {self._entries.size} {self.dtype} entries>"


def conjugateGradient(
    matrix: Any,
    b: Any,
    *,
    tolerance: float | None = None,
    iterations: int | None = None,
    guess: Any = None,
    out: Any = None,
) -> Solution:
    """Solve matrix @ x = b, for a symmetric, positive definite matrix.

    It starts from `guess`, and stops when |b - matrix @ x| / |b| is within `tolerance`, or after
    `iterations`. With no more than 64 of those, it never waits for the device.

    The default tolerance is 1e-4 for float32 and 1e-8 for float64. By default it takes up to 10
    iterations for each row, or 1000 if that is more, and waits for the device once in 64.
    """
    return _solve(True, matrix, b, tolerance, iterations, guess, out)


def steepestDescent(
    matrix: Any,
    b: Any,
    *,
    tolerance: float | None = None,
    iterations: int | None = None,
    guess: Any = None,
    out: Any = None,
) -> Solution:
    """The same as conjugateGradient(), by the simpler method that needs many more iterations."""
    return _solve(False, matrix, b, tolerance, iterations, guess, out)


def _solve(
    conjugate: bool, matrix: Any, b: Any, tolerance: Any, iterations: Any, guess: Any, out: Any
) -> Solution:
    if not isinstance(matrix, SparseMatrix):
        matrix = SparseMatrix(matrix)
    solver: _engine._SparseMatrix = matrix._matrix
    return solver.solve(
        matrix._vector(b),
        conjugate,
        None if tolerance is None else real("tolerance", tolerance),
        None if iterations is None else whole("iterations", iterations),
        None if guess is None else matrix._vector(guess),
        target(out),
    )


def _too_large(rows: int, columns: int) -> str:
    return f"a matrix of {rows} by {columns} passes the limit of {MAX_SIDE} a side"


def _read(path: str) -> Any:
    """A Matrix Market file's matrix. Faults are errors at the file's own line."""
    scipy_io = require("scipy.io", "sparse")
    try:
        text = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8).rstrip() + b"\n"
        rows, columns, entries, layout, field, symmetry = scipy_io.mminfo(io.BytesIO(text))
        # SciPy allocates for what the header promises, before it reads what is there.
        if max(rows, columns) > MAX_SIDE:
            raise ValueError(_too_large(rows, columns))
        if (rows * columns if layout == "array" else entries) > 2 * len(text):
            raise ValueError("the file ends before the entries that its header promises")
        if symmetry != "general" and rows != columns:
            raise ValueError(f"a {symmetry} matrix must be square, and this is {rows} by {columns}")
        if field == "complex":
            raise ValueError("the matrix is complex, and a SparseMatrix is real")
        return scipy_io.mmread(io.BytesIO(text), spmatrix=False)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, OverflowError) as error:
        placed = re.match(r"Line (\d+): (.*)", str(error), re.DOTALL)
        line, message = (int(placed[1]), placed[2]) if placed else (None, str(error))
        raise Error(message, path, line) from None
