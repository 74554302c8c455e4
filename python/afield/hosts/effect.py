"""An effect: another host's file, which follows its edits and is called like a function."""

import difflib
import operator
import os
import weakref
from collections import namedtuple
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from afield import _engine
from afield.api.per_run import once_a_run
from afield.errors import ArgumentError, BuildError
from afield.hosts.dialects import dialect_of
from afield.hosts.kinds import KINDS_BY_SUFFIX, kind_of
from afield.hosts.reading import Call, Port, Reading
from afield.hosts.source import moving_picture, without_alpha
from afield.hosts.text import Text


def loadEffect(path: str | os.PathLike[str], name: str = "", kernel: str | None = None) -> "Effect":
    """Load a Fusion fuse, a Quartz Composer kernel, or a shader of ISF, Shadertoy, glslViewer,
    GLSL Sandbox, Bonzomatic or twigl.

    Its inputs become the parameters `box.input`, or `box.name.input` if it is given a `name`.
    `kernel` picks one from a file that has several.
    """
    return Effect(path, name, kernel)


class Effect:
    """Call it with its images, and with any inputs that should differ for that call.

    A call runs one frame, and returns an rgba32f texture. Ports go by position or by name, and take
    any picture. Arrays, paths and OpenCL images are uploaded at each call. No colour is converted,
    and floats are not clamped. In a script, a result stays as it is while you hold it. In a sheet
    it lasts for its frame, since the nth call of each frame fills the same texture. `state =
    effect(state)` is safe.

    `size=` is the output's (width, height), or something that has it. By default it is the first
    image's, else the canvas's, else 1280x720. `time=` stands in for `_time`, which in a script
    stays at 0. If the effect has its own `size`, `time` or `threads`, afield's are `_size`, `_time`
    and `_threads`.

    `effect.gain` reads or assigns an input or a port, until the box next runs. `effect["kind"]`
    reaches one that shares a member's name.
    """

    def __init__(
        self, path: str | os.PathLike[str], name: str = "", kernel: str | None = None
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ArgumentError(f"loadEffect takes a file's path, not {type(path).__name__}")
        self._path = Path(_engine.resolvePath(path))
        self._group, self._kernel = name, kernel
        self._held: dict[str, Any] = {}
        self._last: Call | None = None
        self._warns = True
        me = weakref.proxy(self)
        self._follower = _engine.EffectFollower(lambda: me._read().graph, lambda: me._adopt())
        self._reading = self._next = self._read()
        self._reading.finish(wait=False)
        self._reading.graph.publish(name, None)

    @property
    def kind(self) -> str:
        """ "fuse", "patch", "isf", "shadertoy", "glslviewer", "sandbox", "bonzomatic", "twigl"."""
        return self._reading.kind

    @property
    def inputs(self) -> dict[str, Any]:
        """Each parameter's present value."""
        return {name: self[name] for name in self._reading.graph.parameters}

    @property
    def ports(self) -> list[str]:
        """The names of its images and arrays, in the order that a call takes them."""
        return [port.name for port in self._reading.ports]

    def reset(self) -> None:
        """Clear its persistent buffers, and count its frames from 0 again."""
        self._reading.graph.reset()

    def __call__(self, /, *ports: Any, **inputs: Any) -> Any:
        """Run one frame. Besides its own inputs it takes `size`, `time` and `threads`."""
        if len(ports) > len(self.ports):
            known = f": {', '.join(self.ports)}" if self.ports else ""
            raise ArgumentError(
                f"{self._path.name} takes {len(self.ports)} images or arrays{known}, and was "
                f"given {len(ports)}"
            )
        given = dict(zip(self.ports, ports, strict=False))
        if twice := given.keys() & inputs.keys():
            raise ArgumentError(f"{min(twice)} is given twice: by position and by name")
        return self._run(self._call_of(self._held | given | inputs))

    def __getitem__(self, name: str) -> Any:
        if self._reading.graph.has(name):
            return self._reading.graph.describe(name)
        self._check_name(name)
        return self._held.get(name)

    def __setitem__(self, name: str, value: Any) -> None:
        port = self._port(name)
        # A sampler with a comment is both a port and a parameter, which takes a picture's name.
        if self._reading.graph.has(name) and (not port or isinstance(value, str)):
            self._held.pop(name, None)
            self._reading.graph.assign(name, self._reading.translate(name, value))
        elif port and value is not None:
            self._held[name] = self._reading.convert(port, value)
        else:
            self._check_name(name)
            self._held[name] = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not self._knows(name):
            raise AttributeError(f"the effect has no input {name}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.inputs, *self.ports]

    def __repr__(self) -> str:
        return f"<{self.kind} effect {self._path.name}>"

    def _picture(self) -> _engine.Picture:
        """The engine calls it wherever the effect itself is given as a picture."""
        return once_a_run(("effect", self), self._as_source, most=64)

    def _as_source(self) -> _engine.Picture:
        for port in self._reading.image_ports():
            if port.required and self._held.get(port.name) is None:
                raise ArgumentError(
                    f"{self._path.name} needs an image, so it cannot begin a chain: give it to "
                    "through, as in osc().through(...)"
                )

        def draw(size: tuple[int, int]) -> _engine.Texture:
            return self._first_image(self(_size=size))

        # A call keeps the alpha that mainImage writes, which the site ignores.
        return moving_picture(without_alpha(draw) if self.kind == "shadertoy" else draw)

    def _first_image(self, made: Any) -> _engine.Texture:
        for result in made if isinstance(made, tuple) else [made]:
            if isinstance(result, _engine.Texture):
                return result
        raise ArgumentError(f"{self._path.name} writes no image")

    def _port(self, name: str) -> Port | None:
        return next((port for port in self._reading.ports if port.name == name), None)

    def _knows(self, name: str) -> bool:
        reading = self._reading
        return bool(reading.graph.has(name) or self._port(name) or reading.takes_extra(name))

    def _check_name(self, name: str) -> None:
        if self._knows(name):
            return
        names = [*self.ports, *self.inputs]
        near = difflib.get_close_matches(name, names, 1)
        hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(names) or 'none'}"
        raise ArgumentError(f"{self._path.name} has no input {name}: {hint}")

    def _call_of(self, given: dict[str, Any]) -> Call:
        reading, call = self._reading, Call()
        for name, value in given.items():
            if port := self._port(name):
                if value is not None:
                    into = call.arrays if port.kind == "array" else call.images
                    into[name] = reading.convert(port, value)
            elif reading.graph.has(name):
                call.values[name] = reading.translate(name, value)
            elif reading.takes_extra(name):
                call.extras[name] = value
            elif name in ("size", "_size"):
                call.size = _counts("size", value)
            elif name in ("threads", "_threads"):
                call.threads = _counts("threads", value)
            elif name in ("time", "_time"):
                call.time = _seconds(value)
            elif name not in self._held:  # an edit may have removed one that is held
                self._check_name(name)
        reading.check(call)
        ports = (port.name for port in reading.ports if port.kind == "image")
        first = next((call.images[name] for name in ports if name in call.images), None)
        if not call.size and not reading.sizes_itself(call):
            call.size = (first and first.size) or _engine.canvasSize()
        call.premultiplied = bool(first and first.premultiplied)
        # A picture with no size of its own is made at that of the result.
        frame = call.size if len(call.size) == 2 else None
        call.images = {name: it._texture(it.size or frame) for name, it in call.images.items()}
        return call

    def _run(self, call: Call) -> Any:
        self._follower.noteUse()
        outputs = self._reading.run(call)
        if self._warns:
            self._reading.graph.warnOfUnfed()
        self._last = call if self._reading.needs_trial else None
        if len(outputs) == 1:
            return outputs[0][1]
        names, values = zip(*outputs, strict=True)
        return _outputs_type(names)(*values)

    def _read(self) -> Reading:
        files = [self._path]
        try:
            self._next = _reading_of(Text.read(self._path), files, self._kernel)
            files += map(Path, self._next.graph.files)
            return self._next
        finally:
            self._follower.follow([file.as_posix() for file in files])

    def _adopt(self) -> None:
        """Swap in the version that was last read, if it builds and can make the latest frame."""
        new, self._next = self._next, self._reading
        new.finish(wait=True)
        if self._last is not None and new.needs_trial:
            values = {name: v for name, v in self._last.values.items() if new.graph.has(name)}
            trial = replace(self._last, values=values)
            new.check(trial)
            new.run(trial)
        new.graph.publish(self._group, self._reading.graph)
        self._reading = self._next = new


def _reading_of(source: Text, files: list[Path], kernel: str | None) -> Reading:
    by_name = KINDS_BY_SUFFIX | {".json": "shadertoy"}
    kind = kind_of(source.text) or by_name.get(source.path.suffix.lower())
    if kind == "fuse":
        from afield.hosts.fusion.fuse import Fuse

        return Fuse(source, files)
    if kind == "isf":
        from afield.hosts.isf import Isf

        return Isf(source, files)
    if kind == "shadertoy":
        from afield.hosts.shadertoy import Shadertoy

        return Shadertoy(source, files)
    if kind not in ("patch", "kernel") and (dialect := dialect_of(source.text)):
        from afield.hosts.fragment import Fragment

        return Fragment(source, files, dialect)
    if kind is None:
        raise BuildError(
            "this is no effect that afield knows: it has no FuRegisterClass, OpenCL kernel, ISF "
            "header or mainImage, and no uniform of glslViewer, GLSL Sandbox, Bonzomatic or twigl",
            source.path.as_posix(),
            1,
        )
    from afield.hosts.patch import Patch

    return Patch(source, files, kernel)


def _counts(name: str, value: Any) -> list[int]:
    if value is None:
        return []
    if hasattr(value, "height"):
        return [value.width, value.height]
    try:
        given = list(value) if hasattr(value, "__iter__") else [value]
        counts = [operator.index(int(n) if n == int(n) else n) for n in given]
    except (TypeError, ValueError, OverflowError):
        counts = []
    if not 1 <= len(counts) <= 3 or not all(0 < count < 2**63 for count in counts):
        raise ArgumentError(f"{name} takes one to three whole numbers from 1 up, not {value!r:.40}")
    return counts


def _seconds(value: Any) -> float | None:
    try:
        return None if value is None else float(value)
    except (TypeError, ValueError):
        raise ArgumentError(f"time takes a number of seconds, not {value!r:.40}") from None


@cache
def _outputs_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Outputs", names, rename=True)
