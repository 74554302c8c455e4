"""`afield.open`: runs a sheet from a script or a notebook, a frame at a time."""

import contextlib
import os
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from afield.errors import ArgumentError, Error
from afield.media.images import write_bands
from afield.protocol import codec
from afield.protocol.origin import MAX_SEED, MAX_SIDE, Origin
from afield.protocol.reports import OutputReport, Report
from afield.render.local_stages import LocalStages
from afield.render.plan import Plan, with_defaults
from afield.render.schedule import Schedule, Shot
from afield.sheet import Sheet
from afield.supervisor.job import read_opening
from afield.supervisor.options import RunOptions


def open(
    sheet: str | os.PathLike[str], size: tuple[int, int] | None = None, seed: int | None = None
) -> "OpenSheet":
    """Run a sheet's folder, or one file, in a process of its own and on a render's clock.

    `size` and `seed` replace those of its sheet.toml.

    It has the text as it is at that moment. This is not in `from afield import *` or in a box,
    where it would hide Python's `open`.
    """
    if seed is not None and not (isinstance(seed, Integral) and 0 <= seed <= MAX_SEED):
        raise ArgumentError(f"a seed is a whole number from 0 to {MAX_SEED}, not {seed!r}")
    if size is not None:
        sides: list[Any] = list(size) if isinstance(size, tuple | list | np.ndarray) else []
        fit = (isinstance(n, Integral) and 0 < int(n) <= MAX_SIDE for n in sides)
        if len(sides) != 2 or not all(fit):
            raise ArgumentError(f"size is (width, height), each from 1 to {MAX_SIDE}, not {size!r}")
        size = int(sides[0]), int(sides[1])
    return OpenSheet(Sheet.at(Path(sheet)), size, None if seed is None else int(seed))


class OpenSheet:
    """A sheet that runs a frame when asked. A fault in it raises afield.Error, and closes it.

    Interrupting a frame closes it too, as leaving `with` does. What boxes print is printed.
    """

    def __init__(self, sheet: Sheet, size: tuple[int, int] | None, seed: int | None) -> None:
        self._name = sheet.name
        self._reports: deque[Report] = deque()
        opening = read_opening(sheet, RunOptions(seed=seed), self._reports.append)
        plan = with_defaults(Plan(Path("frame.png"), size), opening.settings)
        self._schedule = Schedule(plan, opening.settings)
        openings = self._schedule.openings(opening)
        #: The stage starts with the first frame, and with the values that are here by then.
        self._given = openings[0].set
        self._stages = LocalStages(openings, {}, self._reports.append)
        self._end = weakref.finalize(self, self._stages.close)
        self._count = 0
        self._pixels: NDArray[np.uint8] | None = None
        self._origin = ""
        self._print()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        width, height = self._schedule.size
        return f"<sheet {self._name}, {width}x{height}{'' if self._end.alive else ', closed'}>"

    def set(self, address: str, value: Any) -> None:
        """Hold the parameter "BOX.NAME" at a value from the next frame on, as a slider would.

        A mistake raises ArgumentError. Before the first frame nothing can be checked, so it is then
        a fault of that frame.
        """
        if not isinstance(address, str) or "." not in address.strip("."):
            raise ArgumentError(f'a parameter is named as in "box.name", not {address!r}')
        given = {address: _plain(address, value)}
        with self._running():
            if not self._count:
                self._given |= given
                return
            (band,) = self._stages.bands([Shot(0, self._count - 1, 0, 0, 0, given)])
        if band.refusal:
            raise ArgumentError(band.refusal)

    def frame(self) -> NDArray[np.uint8]:
        """Run one frame. Its pixels are (height, width, 4), opaque, with the top row first."""
        with self._running():
            bands = list(self._stages.bands(self._schedule.shots([self._count])))
        self._count += 1
        self._pixels, self._origin = np.concatenate([it.pixels for it in bands]), bands[0].origin
        return self._pixels.copy()

    @property
    def values(self) -> Mapping[str, Any]:
        """Every parameter's value in the last frame, by address."""
        self._last()
        return codec.decode(self._origin.encode(), Origin).values

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the last frame as a still that `afield render --like` can make again."""
        pixels = self._last()
        if Path(path).suffix.lower() != ".png":
            raise ArgumentError("a frame is saved as a .png: afield render makes the other kinds")
        write_bands(Path(path), len(pixels), [pixels], origin=self._origin)

    def close(self) -> None:
        """End its process. The last frame can still be shown and saved."""
        self._end()
        self._print()

    def _repr_png_(self) -> bytes | None:
        if self._pixels is None and not self._end.alive:
            return None
        with tempfile.TemporaryDirectory(prefix="afield-") as folder:
            self.save(path := Path(folder, "frame.png"))
            return path.read_bytes()

    def _last(self) -> NDArray[np.uint8]:
        return self.frame() if self._pixels is None else self._pixels

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        if not self._end.alive:
            raise Error(f"the sheet {self._name} is closed: open it again")
        try:
            yield
        except BaseException:  # even Ctrl-C, after which the next answer would be the wrong one
            self.close()
            raise
        self._print()

    def _print(self) -> None:
        """On the caller's thread, so that a notebook shows it under the cell that is running."""
        while self._reports:
            report = self._reports.popleft()
            if isinstance(report, OutputReport) and report.level == "print":
                print(f"{report.text}\n" * report.count, end="")
            elif isinstance(report, OutputReport) and report.level == "warning":
                print(report.fault or report.text, file=sys.stderr)


def _plain(address: str, value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    with contextlib.suppress(TypeError, ValueError):
        numbers = np.asarray(value)
        fits = numbers.dtype.kind in "biuf" and numbers.ndim <= 1 and 1 <= numbers.size <= 4
        if fits and np.isfinite(numbers).all():
            return numbers.tolist()
    raise ArgumentError(f"{address} takes one to four finite numbers or a name, not {value!r:.80}")
