"""The canvas: in a sheet the stage's one, and in a script whichever was last asked for."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afield import _context, _engine
from afield.api.arguments import hex_color, size_of
from afield.api.handlers import CanvasEvent, Handlers
from afield.api.typos import WarnsOfTypos
from afield.errors import ArgumentError, Error
from afield.protocol import codec
from afield.protocol.events import InputEvent, SizeEvent, WindowEvent

DEFAULT_SIZE = (1280, 720)
_LONGEST_STEP = 0.1


class Canvas(WarnsOfTypos, _engine.Canvas):
    """The scene that is shown or saved. Attach shaders and meshes to it with `<<`.

    A box that reads its `width` or `height` runs again when they change. A side is limited by the
    device (16,384 on llvmpipe), and to 1,048,576 in tiles. `closed` says whether the user has
    closed its window. Graphics are used on one thread, the first that used them.

    Setting an attribute that a canvas, a feedback pair, a film or a sound does not have gives one
    warning. The value is stored all the same, and with no warning if its name starts with `_`.

    These are its `Handlers`:

    - `onMouseMove`, `onMouseDrag`: the pointer moves, with no button held or with one.
    - `onMousePress`, `onMouseRelease`, `onMouseDoubleClick`, `onMouseScroll`.
    - `onKeyPressed`, `onKeyReleased`: a held key does not repeat.
    - `onResize`.
    - `onDraw`: it is about to draw, once a frame or once for each tile.
    """

    def __init__(self, width: int, height: int) -> None:
        super().__init__(width, height)
        self.onMouseMove, self.onMouseDrag, self.onMouseScroll = Handlers(), Handlers(), Handlers()
        self.onMousePress, self.onMouseRelease = Handlers(), Handlers()
        self.onMouseDoubleClick = Handlers()
        self.onKeyPressed, self.onKeyReleased = Handlers(), Handlers()
        self.onResize, self.onDraw = Handlers(), Handlers()
        #: Whether the user has closed its window.
        self.closed = False
        #: From 0 to 1, so that it holds through a resize.
        self._pointer: tuple[float, float] | None = None
        self._buttons: list[int] = []
        #: Whether it is the display's, as one from getOffscreenCanvas() is not.
        self._opened = False
        #: What it has in fullscreen, if not the monitor's size.
        self._fullscreen_size: tuple[int, int] | None = None
        self._windowed_size = (width, height)
        self._drawing = False
        #: Until then a window is left as it came, which after a restart is the last picture.
        self._presented = False
        self._awaited_monitor: int | None = None
        self._drawn_at = time.monotonic()
        self._perform: tuple[str, Sequence[int] | None, int | None] | None = None

    @property
    def clear(self) -> Any:
        """The colour that each frame starts from, or None to draw over the last."""
        return super().clear

    @clear.setter
    def clear(self, color: Any) -> None:
        if isinstance(color, str) and not hex_color(color):
            raise ArgumentError(f'a colour is 3 or 4 numbers or "#rrggbb", not {color!r:.40}')
        vars(_engine.Scene)["clear"].fset(self, hex_color(color) or color)

    def draw(self) -> None:
        """Draw the scene now. In a script, a window also takes its input and shows the picture."""
        alone = not _staged and self._opened and self._mode in ("window", "fullscreen")
        if alone:
            for event in self._poll():
                if isinstance(event, InputEvent):
                    self._dispatch(event)
                elif isinstance(event, SizeEvent):
                    self._setSize(event.width, event.height)
            then, self._drawn_at = self._drawn_at, time.monotonic()
            self._advance(min(self._drawn_at - then, _LONGEST_STEP))
        if not _staged and _engine.hasOpenCL():
            _engine.pollOpenCL()
        self._draw()
        if alone:
            self._present()

    def read(self, dtype: Any = "uint8") -> NDArray[Any]:
        """The picture as last drawn: (height, width, 4), top row first, uint8 or float32.

        Colours are multiplied by alpha.
        """
        if np.dtype(dtype) not in (np.uint8, np.float32):
            raise ArgumentError(f"the canvas is read as uint8 or float32, not {np.dtype(dtype)}")
        if self._tiled:
            raise Error("a sheet that reads or saves the canvas cannot be tiled")
        return self._beginRead(np.dtype(dtype) == np.float32).result()

    def saveAsPNG(self, path: str | os.PathLike[str], alpha: bool = False) -> None:
        """Draw the scene and save it: over black as it is shown, or with straight alpha."""
        from afield.media.images import write_bands

        if not self._drawing:
            self._draw()
        pixels = _engine.toWholeNumbers(self.read("float32"), alpha, False)
        file, origin = Path(_engine.resolvePath(path)), _context.current().origin()
        write_bands(file, len(pixels), [pixels], origin=origin)

    def getPostQueue(self) -> "Canvas":
        """What Field's `OpenCLSystem` is given. afield's needs nothing."""
        return self

    def _repr_png_(self) -> bytes:
        """So that it shows itself in Jupyter."""
        self._draw()
        return _engine.picture(self)._repr_png_()

    # What follows is for the stage, which takes input as events and presents when it chooses.

    @property
    def _mode(self) -> str:
        return _engine.display().mode

    @property
    def _visible(self) -> bool:
        return _engine.display().visible

    @property
    def _refreshRate(self) -> int:
        """In hertz, or 0 if it is not shown or the monitor does not say."""
        return _engine.refreshRate(_engine.display().monitor) if self._visible else 0

    def _setMode(self, mode: str, monitor: int = 0, size: Sequence[int] | None = None) -> None:
        """A change of size comes later, from _poll()."""
        self._awaited_monitor = None
        self._windowed_size = size_of(size) if size else self._windowed_size
        _engine.display().setMode(mode, monitor, self._windowed_size)

    def _setSize(self, width: int, height: int) -> None:
        if (width, height) == self._size:
            return
        self._resize(width, height)
        if self._mode == "window":
            self._windowed_size = (width, height)
        self._announceSize()

    def _announceSize(self) -> None:
        event = self._event()
        _engine.clock().mouse = (event.x, event.y)
        self.onResize._fire(event)

    def _setTitle(self, title: str) -> None:
        _engine.display().setTitle(title)

    def _setOutputs(self, outputs: Sequence[Any]) -> None:
        _engine.display().setOutputs(outputs)

    def _setPerform(
        self, text: str | None, cursor: Sequence[int] | None = None, error: int | None = None
    ) -> None:
        """Lay code over the window, but not over the picture. Lines count from 0, errors from 1."""
        from afield.api.perform import overlay

        self._perform = None if text is None else (text, cursor, error)
        display = _engine.display()
        size = display.size
        display.setOverlay(overlay(*self._perform, size) if self._perform and size else None)

    def _poll(self, wait: float = 0.0) -> list[WindowEvent]:
        events: list[WindowEvent] = []
        for event in _engine.display().poll(wait):
            self.closed |= event["type"] == "close"
            if event["type"] == "size" and self._perform:
                self._setPerform(*self._perform)
            if event["type"] == "damage":
                if self._presented:
                    self._present(vsync=False)
            elif event["type"] == "size":
                given = self._fullscreen_size if self._mode == "fullscreen" else None
                if (size := given or (event["width"], event["height"])) != self._size:
                    events.append(SizeEvent(*size))
            else:
                events.append(codec.one_of(event, WindowEvent, "event"))
        return events

    def _event(self, **fields: Any) -> CanvasEvent:
        (width, height), (x, y) = self._size, self._pointer or (0.0, 0.0)
        return CanvasEvent(x * width, y * height, width, height, **fields)

    def _dispatch(self, given: InputEvent) -> None:
        kind, (width, height) = given.kind, self._size
        dx, dy = given.dx, given.dy
        if given.x is not None and given.y is not None and not kind.startswith("key"):
            (x, y), self._pointer = self._pointer or (given.x, given.y), (given.x, given.y)
            if kind == "move":
                dx, dy = (given.x - x) * width, (given.y - y) * height
        button = given.button
        if button is None:
            button = self._buttons[-1] if self._buttons else 0
        if kind in ("press", "release"):
            self._buttons = [held for held in self._buttons if held != button]
            self._buttons += [button] if kind == "press" else []
        held = {name: name in given.modifiers for name in ("shift", "control", "alt")}
        event = self._event(dx=dx, dy=dy, button=button, key=given.key, **held)
        _engine.clock().mouse = (event.x, event.y)

        unit = height if kind == "move" else 1
        steering = (event.key, button, dx / unit, dy / unit, bool(self._buttons))
        _engine.steerCamera(self.camera, kind, *steering, list(held.values()))
        {
            "move": self.onMouseDrag if self._buttons else self.onMouseMove,
            "press": self.onMousePress,
            "release": self.onMouseRelease,
            "scroll": self.onMouseScroll,
            "keyDown": self.onKeyPressed,
            "keyUp": self.onKeyReleased,
        }[kind]._fire(event)
        if given.clicks == 2:
            self.onMouseDoubleClick._fire(event)

    def _advance(self, step: float) -> None:
        _engine.flyCamera(self.camera, step)

    def _draw(self) -> None:
        if self._drawing:
            raise Error("canvas.onDraw cannot draw the canvas")
        if self.onDraw:
            self._drawing = True
            try:
                self._fitFollowers()
                self.onDraw._fire(self._event())
            finally:
                self._drawing = False
        self._drawScene()

    def _present(self, vsync: bool = True) -> None:
        if self._awaited_monitor is not None:
            monitor, self._awaited_monitor = self._awaited_monitor, None
            _engine.display().resumeFullscreen(monitor)
        self._presented = True
        _engine.display().present(self, vsync)

    def _preview(self, width: int, height: int, layer: str | None = None) -> NDArray[Any]:
        return self._beginPreview(width, height, layer).result()


_current: Canvas | None = None
_staged = False


def _open(mode: str, size: Sequence[int] | None, monitor: int = 0, position: Any = None) -> Canvas:
    global _current
    wanted = size_of(size) if size else _current._windowed_size if _current else DEFAULT_SIZE
    _engine.display().setMode(mode, monitor, wanted, position)
    if _current is None:
        shown = None if size else _engine.display().size
        _current = Canvas(*(shown or wanted))
    _current._windowed_size, _current._opened = wanted, True
    return _current


def configure(
    mode: str, size: Sequence[int] | None = None, monitor: int = 0, was: Sequence[int] | None = None
) -> Canvas:
    """Make the canvas that every box will be given, whichever it asks for.

    After a restart, `was` is its last size. A fullscreen window can then wait for its first frame,
    where a compositor would show it empty over the backdrop.
    """
    global _current, _staged
    _current, _staged = None, True
    if mode != "fullscreen" or was is None:
        return _open(mode, size, monitor)
    canvas = _open("hidden", was)
    canvas._awaited_monitor = monitor
    canvas._windowed_size = size_of(size) if size else DEFAULT_SIZE
    return canvas


def current() -> Canvas:
    """The canvas. If there is none yet, an offscreen one."""
    return _current or _open("headless", None)


def _shown(mode: str, create: object, *arguments: Any) -> Canvas | None:
    if _staged and _context.current().mode != "script":
        return _current
    return _open(mode, *arguments) if create else _current


def getFullscreenCanvas(
    createOnDemand: object = 1, clearBackground: object = 1, *, monitor: int = 0
) -> Any:
    """The canvas. In a script it fills a monitor; in a sheet the command decides where it is.

    It stays up when it loses the focus, and is otherwise as `getWindowedCanvas`.
    """
    canvas = _shown("fullscreen", createOnDemand, None, monitor)
    if canvas and not clearBackground:
        canvas.clear = None
    return canvas


def getWindowedCanvas(createOnDemand: object = 1, bounds: Sequence[float] | None = None) -> Any:
    """The canvas. In a script it is a window, of (width, height) or at (x, y, width, height).

    It raises Error if there is no display. With `createOnDemand=0` it opens nothing, and returns
    None if there is no canvas yet. Ask for a window before making any texture or shader: otherwise
    each frame is copied to it through the host.
    """
    if bounds is not None and len(bounds) == 4:
        position = (int(bounds[0]), int(bounds[1]))
        return _shown("window", createOnDemand, tuple(bounds)[2:], 0, position)
    return _shown("window", createOnDemand, bounds)


def getOffscreenCanvas(width: int = DEFAULT_SIZE[0], height: int = DEFAULT_SIZE[1]) -> Canvas:
    """In a script, a new canvas that needs no display. In a sheet, the sheet's canvas."""
    global _current, _staged
    size = size_of((width, height))
    if _staged and _context.current().mode != "script":
        return current()
    _engine.Texture._checkSize(*size)
    _current, _staged = Canvas(*size), False
    return _current
