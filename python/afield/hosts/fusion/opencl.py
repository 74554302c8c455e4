"""Fusion's OCLManager, and its cache of programs by ID."""

import contextlib
import hashlib
import os
import weakref
from pathlib import Path
from typing import Any

from afield import _engine, _origin
from afield._origin import Placed
from afield.errors import Error
from afield.hosts.fusion.program import OCLProgram
from afield.hosts.text import Text
from afield.platform import atomic_file, cache

_programs: "weakref.WeakValueDictionary[Any, OCLProgram]" = weakref.WeakValueDictionary()


class OCLManager:
    """Builds programs as Fusion does, on the default device.

    In Python an image is a texture, or an array with row 0 the bottom. A table, a vector or a
    matrix is a list or an array. Programs are built with `-cl-single-precision-constant`. A program
    has:

    - `CreateKernel(name)`: Waits for the build.
    - `SetArg`, `SetArgInt(kernel, index, ...)`: Memory, up to four numbers, a table, a vector or a
      matrix. The value must fit the argument's type.
    - `SetArgBufferSize(kernel, index, bytes)`: For a `__local` pointer.
    - `SetArgDataWindow(kernel, index, image)`: Left, bottom, width and height.
    - `SetSize(width, height)`: For the next run. Without it, the kernel runs over the first image
      that it writes.
    - `SetWorkgroupSize(x, y)`: For the next run. It must divide the size if the kernel uses its
      group, and is otherwise left to afield.
    - `RunKernel(kernel, wait=True)`.
    - `CreateImage(image, flags)`: Flags are any of `read`, `write` and `gl`. With `gl`, kernels
      work on the texture itself.
    - `CreateBuffer(image, flags)`, `CreateBuffer(table, type, flags)`: A type is `int8` (the
      default), `int16`, `float16` or `float32`.
    - `Download(memory, image)`, `Download(memory, table, bytes, type)`.
    - `memory.Release()`, `memory.ReleaseCLObject()`.

    In a kernel, `FuReadImagef(image, int2, size)` reads a pixel, with zeros beyond the edge.
    `FuSampleImagef(image, float2, size)` reads bilinearly from 0 to 1, and fades to zeros half a
    pixel out. `FuReadImageCf` and `FuSampleImageCf` give the nearest pixel there.
    `FuWriteImagef(image, int2, size, pixel)` ignores what is beyond it.

    `FuReadImage_t` and `FuWriteImage_t`, also spelt `FuReadImageT` and `FuWriteImageT`, are images.
    On a device with none, or with `AFIELD_NO_IMAGES=1`, they are `float4` buffers, and pictures
    pass through the host. Both give the same bits. `convert_float` and `convert_int` also take
    vectors.
    """

    @property
    def SupportsImage(self) -> bool:
        """Whether FuReadImage_t is an image, and not a buffer."""
        forced = os.environ.get("AFIELD_NO_IMAGES", "0") not in ("", "0")
        return _engine.effectDevice()["images"] and not forced

    SupportsImages = SupportsImage

    @property
    def GLSharing(self) -> bool:
        """Whether the flag "gl" makes a kernel work on a texture itself."""
        return self.SupportsImage

    @property
    def FP16(self) -> bool:
        """Whether kernels can compute with half."""
        return _engine.effectDevice()["fp16"]

    @property
    def FP64(self) -> bool:
        """Whether kernels can compute with double."""
        return _engine.effectDevice()["fp64"]

    def BuildProgram(
        self, sourcecode: str, sourcelen: int | None = None, compileoptions: str | None = None
    ) -> OCLProgram:
        """Start a build in the background. CreateKernel waits for it, and raises its errors."""
        return OCLProgram(_cut(sourcecode, sourcelen), compileoptions or "", self.SupportsImage)

    def BuildCachedProgram(self, ID: Any, *source: Any) -> OCLProgram:
        """Takes (ID, sourcefile, sourcecode, sourcelen, compileoptions), as far as they are needed.

        In place of the first two it takes a registry node: any object with an `m_ID`.

        It builds the file if that is a .cl that exists (for a node, ID.cl beside the fuse), else
        the source, else what the ID last stood for. Binaries are cached by their text, so none is
        stale.
        """
        if not isinstance(ID, str):
            ID, source = str(ID.m_ID), (None, *source)
        file, code, length, options = (*source, None, None, None, None)[:4]
        text = None if code is None else _cut(code, length)
        found = cached_source(ID, file, text, Path(_engine.resolvePath(".")), [])
        return program_for(found, options or "")


def program_for(source: Placed | Path, options: str) -> OCLProgram:
    """The same program for as long as its text is the same and anything holds it."""
    images = OCLManager().SupportsImage
    made = OCLProgram(source, options, images)
    places = tuple(source.places) if isinstance(source, Placed) else source
    return _programs.setdefault((made._kernels.key, places, _engine.Run.current()), made)


def cached_source(
    id_: str, file: Any, code: Placed | None, folder: Path, files: list[Path]
) -> Placed | Path:
    """What to build for an ID: a .cl file, else the code, else what the ID last stood for.

    Compiled programs are cached by their text, so no timestamp can leave a stale one in use.
    """
    name = os.fspath(file or f"{id_}.cl").removeprefix("Shaders:").removeprefix("Fuses:")
    path = Path(_engine.resolvePath(folder / name))
    source: Placed | Path | None = code
    if code is None or path.suffix.lower() == ".cl":
        files.append(path)
        source = path if _engine.fileExists(path) else code
    digest = hashlib.sha256(id_.encode()).hexdigest()[:32]
    kept = cache.chosen().own / "fusion" / f"{digest}.cl"
    if source is None:
        if not kept.is_file():
            raise Error(f'there is no file {path}, and no program "{id_}" in the cache')
        return Placed(Text.read(kept).text, [(str(kept), 1)])
    with contextlib.suppress(OSError):
        text = Text.read(source).text if isinstance(source, Path) else source
        atomic_file.write_bytes(kept, text.encode())
    return source


def _cut(code: str, length: int | None) -> Placed:
    if not isinstance(code, str):
        raise Error(f"a program's source is a string, not {type(code).__name__}")
    text = code.encode()[: int(length or 0) or None].decode(errors="replace")
    return Placed(text, _origin.lines_of(code))
