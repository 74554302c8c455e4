"""Fusion's OCLProgram."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from afield import _engine
from afield._origin import Placed
from afield.errors import ArgumentError
from afield.hosts import pictures
from afield.hosts.fusion import memory
from afield.hosts.fusion.memory import OCLMemory
from afield.hosts.fusion.raster import Raster
from afield.hosts.patch import OPTIONS
from afield.hosts.samplers import with_declared_samplers
from afield.hosts.shipped import shipped_kernel


class OCLKernel:
    """What CreateKernel returns: a kernel, with arguments of its own."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._arguments: dict[int, Any] = {}

    def _set(self, index: int, value: Any) -> None:
        self._apply(int(index), value, running=False)
        self._arguments[int(index)] = value

    def _apply(self, index: int, value: Any, running: bool) -> None:
        if isinstance(value, OCLMemory):
            self._kernel[index] = value._use(
                running and _engine.writesArgument(self._kernel, index)
            )
        else:
            self._kernel[index] = value


class OCLProgram:
    """A program that is built, or being built. OCLManager makes it."""

    def __init__(self, source: Placed | Path, options: str, images: bool) -> None:
        sources: list[Placed | Path] = [shipped_kernel("fusion.cl")]
        if isinstance(source, Path):
            sources.append(source)
        else:
            # This drops the comments too: one that starts with "=" is no parameter here.
            sources += with_declared_samplers(source)
        flags = f"{OPTIONS} {'' if images else '-DAFIELD_NO_IMAGES'} {options}"
        self._kernels = _engine.EffectKernels(sources, flags)
        self._images = images
        self._size: list[int] = []
        self._last_size: list[int] = []
        self._group: list[int] = []

    def CreateKernel(self, kernelname: str) -> OCLKernel:
        """Wait for the build, and raise BuildError if it failed."""
        return OCLKernel(self._kernels.kernel(kernelname))

    def RunKernel(self, kernel: OCLKernel, wait: bool | None = True) -> bool:
        """Run it at the size that was set, or once for each pixel of the image that it writes."""
        size, group, self._size, self._group = self._size, self._group, [], []
        for index, value in _checked(kernel)._arguments.items():
            kernel._apply(index, value, running=True)
        written = [
            list(value._size)
            for index, value in sorted(kernel._arguments.items())
            if isinstance(value, OCLMemory)
            and value._size
            and _engine.writesArgument(kernel._kernel, index)
        ]
        self._last_size = size or (written[0] if written else self._last_size)
        if not self._last_size:
            raise ArgumentError("the kernel writes no image, so call SetSize before RunKernel")
        _engine.launchRows(kernel._kernel, self._last_size, group, wait is not False)
        return True

    def SetSize(self, width: int, height: int | None = None) -> None:
        """Set the next run's size. With a height, get_global_id(0) is y and (1) is x."""
        self._size = _counts("SetSize", 0, width, height)

    def SetWorkgroupSize(self, x: int, y: int | None = None) -> None:
        """Set the next run's work-group, which matters to kernels that can tell its size."""
        self._group = _counts("SetWorkgroupSize", 1, x, y)

    def SetArg(self, kernel: OCLKernel, argindex: int, *values: Any) -> None:
        """Pass an OCLMemory, up to four numbers, or one vector or matrix."""
        held = len(values) == 1 and isinstance(values[0], OCLMemory)
        _checked(kernel)._set(argindex, values[0] if held else _one_or_all(_numbers(values)))

    def SetArgInt(self, kernel: OCLKernel, argindex: int, *values: Any) -> None:
        """The same for whole numbers. Fractions are cut off."""
        numbers = [math.trunc(n) if math.isfinite(n) else n for n in _numbers(values)]
        _checked(kernel)._set(argindex, _one_or_all(numbers))

    def SetArgBufferSize(self, kernel: OCLKernel, argindex: int, bufsize: int) -> None:
        """Give a __local pointer this many bytes."""
        _checked(kernel)._set(argindex, _counts("SetArgBufferSize", 1, bufsize)[0])

    def SetArgDataWindow(self, kernel: OCLKernel, argindex: int, image: Any) -> None:
        """Pass an image's left, bottom, width and height."""
        if isinstance(image, np.ndarray):
            window = (0, 0, *image.shape[1::-1])
        elif isinstance(image, Raster):
            window = (image.left, image.bottom, image.width, image.height)
        else:
            texture = pictures.as_texture(image, "the image")
            window = (0, 0, texture.width, texture.height)
        self.SetArgInt(kernel, argindex, window)

    def CreateImage(self, image: Any, flags: str | None = "read") -> OCLMemory:
        """Copy an array or a texture to the device. With "gl", kernels use the texture itself."""
        given = memory.flags_of(flags)
        if self._images:
            return memory.image_memory(image, given)
        return memory.image_buffer(image, as_floats=True)

    def CreateBuffer(self, source: Any, *rest: str | None) -> OCLMemory:
        """Takes (image, flags), or (table, type, flags), where a table is any list of numbers."""
        first, second = (*rest, None, None)[:2]
        if isinstance(source, Raster) or pictures.is_texture(source) or np.ndim(source) > 1:
            memory.flags_of(first)
            return memory.image_buffer(source, as_floats=False)
        if first in ("read", "write", "readwrite"):
            first, second = None, first
        memory.flags_of(second)
        return memory.table_buffer(source, first)

    def Download(
        self, source: OCLMemory, into: Any, size: int | None = None, type: str | None = None
    ) -> bool:
        """Copy it into an array or texture of its size, or `size` bytes of it into a list."""
        if not isinstance(source, OCLMemory):
            raise ArgumentError("Download takes an OCLMemory first")
        if isinstance(into, list) or (isinstance(into, np.ndarray) and into.ndim == 1):
            memory.download_table(source, into, size, type)
        elif isinstance(into, Raster | np.ndarray) or pictures.is_texture(into):
            memory.download_image(source, into)
        else:
            raise ArgumentError("Download fills an array, a texture or a list")
        return True


def _checked(kernel: Any) -> OCLKernel:
    if not isinstance(kernel, OCLKernel):
        raise ArgumentError(f"a kernel from CreateKernel is needed here, not {kernel!r:.40}")
    return kernel


def _numbers(values: tuple[Any, ...]) -> list[float]:
    try:
        if any(value is None for value in values):
            raise TypeError
        if all(type(value) in (int, float) for value in values):
            return [float(value) for value in values]
        return [float(n) for value in values for n in np.asarray(value, float).flat]
    except (TypeError, ValueError):
        given = ", ".join(f"{value!r:.40}" for value in values)
        raise ArgumentError(f"an argument is an OCLMemory or numbers, not {given}") from None


def _one_or_all(numbers: list[float]) -> Any:
    return numbers[0] if len(numbers) == 1 else tuple(numbers)


def _counts(function: str, least: int, *given: Any) -> list[int]:
    numbers = _numbers(tuple(value for value in given if value is not None))
    if not numbers or not all(least <= number < 2**53 for number in numbers):
        raise ArgumentError(f"{function} takes numbers from {least} up, not {given}")
    return [int(number) for number in numbers]
