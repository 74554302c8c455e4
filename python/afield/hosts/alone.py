"""Runs an effect that has no Python box to call it."""

from os import PathLike
from typing import Any

from afield import _engine
from afield.errors import Error
from afield.hosts import pictures
from afield.hosts.effect import Effect


class Alone:
    def __init__(self, path: str | PathLike[str], picture: Any) -> None:
        self._effect = Effect(path)
        # Another box may yet set a uniform, so the warnings wait until it is drawn.
        self._effect._warns = False
        self._picture = picture
        self._card: Any = None
        self._frame: float | None = None
        self._out: Any = None

    def step(self) -> Any:
        """Gives the texture to show. The opening run and the first step are one frame, so a second
        call in it does nothing, unless it is to read what the canvas has drawn so far."""
        if self._frame == _engine.clock().frame and not _engine.isDrawing():
            return self._out
        # Every frame reads the parameters and the size afresh, so no change need load it again.
        run = _engine.Run.current()
        recording, run.recording = run.recording, False
        try:
            made = self._effect(**self._arguments())
        finally:
            run.recording = recording
        images = [
            it for it in (made if isinstance(made, tuple) else [made]) if pictures.is_texture(it)
        ]
        if not images:
            path = self._effect._path.as_posix()
            raise Error("the patch writes no image, so it needs a box to call it", path, 1)
        if self._out is None:
            self._out = images[0]
        elif images[0] is not self._out:  # an edit has renamed the output
            self._out.resize(*images[0].size)
            _engine.resample(images[0], self._out)
        self._frame = _engine.clock().frame
        return self._out

    def inputs(self, handle: Any) -> "AloneInputs":
        return AloneInputs(self, handle)

    def _arguments(self) -> dict[str, Any]:
        reading, size = self._effect._reading, _engine.canvasSize()
        ports = reading.image_ports()
        given: dict[str, Any] = {"_size": size}
        if self._picture is not None and ports:
            given[ports[0].name] = self._picture
            given["_size"] = None if reading.filters else size
        for port in ports:
            wanted = port.required or (reading.filters and port is ports[0])
            if wanted and port.name not in given:
                if self._card is None or self._card.size != size:
                    self._card = pictures.test_card(*size)
                given[port.name] = self._card
        return given


class AloneInputs:
    """What other boxes assign to: a uniform that the file declares, or else the box's parameter."""

    _effect: Effect
    _handle: Any

    def __init__(self, alone: Alone, handle: Any) -> None:
        vars(self).update(_effect=alone._effect, _handle=handle)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._effect if name in self._effect._reading.own else self._handle, name, value)

    def _namesPictures(self) -> bool:
        return self._effect._reading.graph.namesPictures

    def _warnOfUnfed(self, box: str) -> None:
        """As a shader's, but that the graph knows its box."""
        self._effect._reading.graph.warnOfUnfed()
