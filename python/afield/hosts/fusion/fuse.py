"""Runs a fuse in a Lua state of its own."""

import re
import weakref
from pathlib import Path
from typing import Any

from afield import _engine
from afield._extras import require
from afield._origin import Placed
from afield.errors import BuildError, Error
from afield.hosts.fusion.controls import Controls
from afield.hosts.fusion.opencl import OCLManager, cached_source, program_for
from afield.hosts.fusion.program import OCLProgram
from afield.hosts.fusion.raster import Raster
from afield.hosts.reading import Call, Reading
from afield.hosts.text import Text

#: A fuse counts time in frames. This is the rate of a new composition in Fusion.
FRAMES_A_SECOND = 24

_MAX_PROGRAMS = 32
_LUA = Path(__file__).with_name("lua")
_RESOLVE = re.compile(r"^(?:(?!--).)*?\bDVIPComputeNode\b", re.MULTILINE)
_MISSING = re.compile(r"attempt to (?:call|index) (method|global) '(\w+)' \(a nil value\)")


class Fuse(Reading):
    kind = "fuse"
    needs_trial = True

    def __init__(self, source: Text, files: list[Path]) -> None:
        super().__init__(source, files)
        if "OCLManager" not in source.text and (found := _RESOLVE.search(source.text)):
            raise source.error(
                "afield does not support DaVinci Resolve's DVIPComputeNode: it runs fuses whose "
                "kernels are OpenCL, from OCLManager",
                source.line_at(found.end()),
            )
        self._controls = Controls(self)
        self._call = Call()
        self._time = 0.0
        self._line = 1
        self._programs: dict[tuple[Any, ...], OCLProgram] = {}
        self._rasters: weakref.WeakSet[Raster] = weakref.WeakSet()
        #: The first new image of the output's size is given the output itself, to save a copy.
        self._output: Any = None
        self._lua = self._start_lua()
        self._step("open", source.text, kind=BuildError)
        self._controls.finish()
        # The graph and Lua would otherwise keep their owner alive, unseen by Python's collector.
        me = weakref.proxy(self)
        self.graph.addHostedPass(
            lambda width, height, time: me._process(width, height, time),
            [program._kernels for program in self._programs.values()],
        )

    def takes_extra(self, name: str) -> bool:
        return name in self._controls.inputs

    def run(self, call: Call) -> list[tuple[str, Any]]:
        self._call = call
        try:
            return super().run(call)
        finally:
            self._call, self._output = Call(), None

    def _start_lua(self) -> Any:
        lua = require("lupa.luajit21", "fuses").LuaRuntime(unpack_returned_tuples=True)
        me = weakref.proxy(self)
        self._controls._reading = me
        host = lua.table(
            chunk=f"@{self.source.path}",
            manager=OCLManager(),
            print=print,
            list=lambda table: list(table.values()),
            time=lambda: me._time,
            register=lambda *given: me._register(*given),
            addInput=lambda *given: me._controls.add(*given),
            assign=lambda *given: me._controls.assign(*given),
            value=lambda name: me._controls.value(name, me._call.extras),
            image=lambda name: me._image(name),
            raster=lambda *window: me._raster(*window),
            build=lambda *given: me._build(*given),
        )
        for name in ("geometry", "image", "shape", "opencl", "tool"):
            run = lua.execute((_LUA / f"{name}.lua").read_text("utf-8"), host, name="=afield")
        return run

    def _step(self, step: str, *arguments: Any, kind: type[Error] = Error) -> Any:
        worked, value, line = self._lua(step, *arguments)
        if worked:
            return value
        if isinstance(value, Error):
            if value.file is None:
                value.file, value.line = self.source.path.as_posix(), line or self._line
            raise value
        if isinstance(value, BaseException) and not isinstance(value, Exception):
            raise value
        message = str(value)
        if placed := re.match(r"(.*?):(\d+): (.*)", message, re.DOTALL):
            message = placed[3]
            line = line or (int(placed[2]) if placed[1] != "afield" else None)
        if missing := _MISSING.fullmatch(message):
            message = (
                f"afield does not support the method {missing[2]}"
                if missing[1] == "method"
                else f"{missing[2]} is nil: the fuse has not set it, and afield does not support it"
            )
        raise kind(message, self.source.path.as_posix(), line or self._line)

    def _register(self, is_source: bool, line: int) -> None:
        self.filters, self._line = not is_source, line

    def _process(self, width: int, height: int, seconds: float) -> None:
        self._time = round(seconds * FRAMES_A_SECOND, 9)
        # Not returned through Lua, which would then seem to have kept it until its next step.
        made: list[Any] = []
        self._step("process", width, height, self._time, lambda it: made.append(it.texture()))
        if not made:
            line = self.source.line_at(max(0, self.source.text.find("function Process")))
            raise Error("Process gave its output no image", self.source.path.as_posix(), line)
        picture = made.pop()
        # Results and inputs are written again in later frames, so what Lua keeps needs a copy.
        lent = [self._output, *self._call.images.values()]
        for kept in self._rasters:
            if kept.held is not None and any(kept.held is texture for texture in lent):
                copy = _engine.takeTexture(kept.held.width, kept.held.height)
                kept.held = _engine.resample(kept.held, copy)
        if picture is not self._output:
            _engine.resample(picture, self.graph.result(picture.width, picture.height))

    def _allocate(self, width: int, height: int) -> Any:
        if self._output is not None or [width, height] != list(self._call.size):
            return _engine.takeTexture(width, height)
        self._output = self.graph.result(width, height)
        return self._output

    def _raster(
        self, left: int, bottom: int, width: int, height: int, texture: Any = None
    ) -> Raster:
        me = weakref.proxy(self)
        raster = Raster(lambda *size: me._allocate(*size), left, bottom, width, height, texture)
        self._rasters.add(raster)
        return raster

    def _image(self, name: str) -> Raster | None:
        texture = self._call.images.get(name)
        return (
            None if texture is None else self._raster(0, 0, texture.width, texture.height, texture)
        )

    def _build(
        self,
        id_: str | None,
        file: str | None = None,
        code: str | None = None,
        length: int | None = None,
        options: str | None = None,
    ) -> OCLProgram:
        # Some fuses ask in every frame. An edit to any of their files makes a new Fuse.
        key = (id_, file, code, length, options)
        if key in self._programs:
            return self._programs[key]
        text = None if code is None else self._found(code, length)
        folder = self.source.path.parent
        source = text if id_ is None else cached_source(id_, file, text, folder, self.files)
        if isinstance(source, Path):
            source = Placed(Text.read(source).text, [(str(source), 1)])
        if source is None:
            raise Error("BuildProgram needs the source as a string")
        if len(self._programs) == _MAX_PROGRAMS:
            del self._programs[next(iter(self._programs))]
        return self._programs.setdefault(key, program_for(source, options or ""))

    def _found(self, code: str, length: int | None) -> Placed:
        """The code, with each line placed where the fuse has it, as far as that can be told."""
        code = code.encode()[: length or None].decode(errors="replace")
        text = self.source.text
        if (start := text.find(code)) >= 0:
            return self.placed(code, self.source.line_at(start))
        places, start = [], 0
        for line in code.split("\n"):
            found = (text.find(line.strip(), after) for after in (start, 0))
            start = next((at for at in found if at >= 0), start)
            places.append((self.source.path.as_posix(), self.source.line_at(start)))
        return Placed(code, places)
