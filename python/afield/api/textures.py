"""Textures, feedback pairs and frame buffers."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from afield import _context, _engine
from afield.api import canvas
from afield.api.arguments import dimensions_of, size_of
from afield.api.typos import WarnsOfTypos
from afield.errors import ArgumentError


def makeTexture(
    size: Any = None,
    format: str = "rgba16f",
    filter: str = "linear",
    wrap: str = "clamp",
    data: Any = None,
) -> _engine.Texture:
    """A texture for shaders and kernels alike, zeroed or filled from `data`, which is any picture.

    With no `size` it has that of `data`, or else follows the canvas. "region" follows
    `canvas.region`.

    - `size`: (width, height), or one number for both. A side is limited by the device, and a
      texture to 2 GiB. One that follows the canvas stretches its picture.
    - `format`: rgba8, rgba16, rgba16f, rgba32f, rg8, rg16f, rg32f, r8, r16f or r32f.
    - `filter`: "nearest", "linear", or "mipmap", whose levels are kept up to date.
    - `wrap`: "clamp", "repeat" or "mirror".
    - `data`: a bare array goes straight into the channels, so one channel is red. `picture(array)`
      makes it grey.
    """
    if data is not None and dimensions_of(data) < 2:
        data = _engine.pictureFor(data, "makeTexture's data")
    size = _own_size(data) if size is None else size
    if size is None or (isinstance(size, str) and size == "region"):
        texture = canvas.current()._makeFollower(format, filter, wrap, size is not None)
    else:
        texture = _engine.Texture(*size_of(size), format, filter, wrap)
    if data is not None:
        texture.write(data)
    return texture


def _own_size(picture: Any) -> Any:
    if isinstance(picture, _engine.Picture) or picture is None:
        return picture and picture.size
    if np.ndim(picture) > 3:
        raise ArgumentError(
            f"data has the shape (height, width, channels), not {np.shape(picture)}"
        )
    return np.shape(picture)[1::-1]


class Feedback(WarnsOfTypos):
    """Two textures that take turns: read `previous`, write `next`, then swap()."""

    def __init__(self, make: Callable[[], _engine.Texture], init: Any) -> None:
        self.previous, self.next = make(), make()
        self._init = init
        self._heal = True
        self.reset()

    @property
    def texture(self) -> _engine.Texture:
        """The latest picture. Show the pair, or give it to a uniform, to follow its swaps."""
        return self.previous

    def _repr_png_(self) -> bytes:
        return self.previous._repr_png_()

    def swap(self) -> None:
        self.previous, self.next = self.next, self.previous

    def reset(self) -> None:
        """Go back to `init`."""
        start = self._init
        if callable(start):
            start = start(self.previous.width, self.previous.height)
        if start is None or isinstance(start, Real):
            start = (start or 0,) * 4
        for texture in (self.previous, self.next):
            (texture.clear if dimensions_of(start) == 1 else texture.write)(start)


def makeFeedback(
    name: str,
    size: Any = None,
    format: str = "rgba32f",
    init: Any = None,
    *,
    filter: str = "linear",
    wrap: str = "clamp",
    heal: bool = True,
) -> Feedback:
    """A pair of textures that this box keeps across edits, while its size and format are the same.

    `init` is a number, any picture, or a function of (width, height) that gives one. In a sheet,
    a NaN in the pair becomes 0 within a second, unless `heal` is false.

    One NaN would spread over the whole picture, so the pair is looked over about twice a second of
    `_time`, in renders too, and a warning names the box once. Infinities stay.
    """
    if size is None and isinstance(init, np.ndarray | list) and np.ndim(init) >= 2:
        size = np.shape(init)[1::-1]
    size = None if size is None else size_of(size)

    def make() -> Feedback:
        return Feedback(lambda: makeTexture(size, format, filter, wrap), init)

    # In a script, one that follows the canvas is another for each canvas.
    inputs = (size or canvas.current(), format)
    pair: Feedback = _context.current().keep(name, make, Feedback, *inputs)
    pair._init, pair._heal = init, bool(heal)
    for texture in (pair.previous, pair.next):
        texture.filter, texture.wrap = filter, wrap
    return pair


def makeFrameBuffer(
    w: int | None = None,
    h: int | None = None,
    useRect: object = 1,
    useFloat: object = 0,
    genMipmaps: object = 0,
) -> _engine.FrameBuffer:
    """A scene that draws into its `texture`, which with no size follows the canvas.

    `useRect` is Field's, and has no effect: the shader's sampler decides.

    The texture is rgba8, or with `useFloat` rgba32f. `canvas << frameBuffer` draws it in every
    frame, and `shader << frameBuffer` puts its texture on a unit.

    A box that reads an attached one, with any pass or with `read`, gets this frame's picture: it is
    drawn at the frame's first read. It is drawn again before the canvas, in case later steps
    changed it, unless it does not clear or a pass has written over it. In a script, call `draw()`
    first.
    """
    size = None if w is None and h is None else (w, h)
    format = "rgba32f" if useFloat else "rgba8"
    return _engine.FrameBuffer(makeTexture(size, format, "mipmap" if genMipmaps else "linear"))
