"""What each reader makes of one version of an effect's file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from afield import _engine
from afield._origin import Placed
from afield.errors import ArgumentError
from afield.hosts.text import Text


@dataclass
class Port:
    """An image or array that an effect takes."""

    name: str
    line: int
    #: "image" or "array". The rest are images that the host fills unless a call does: "sound",
    #: "keys", "buffer", and "previous" for the last frame.
    kind: str = "image"
    required: bool = False
    #: Gives the texture to use when a call brings none.
    fallback: Callable[[], Any] | None = None
    #: Whether the file means it to have a picture of its own, so that a trial gives it none.
    preset: bool = False


@dataclass
class Call:
    images: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    #: Values that are not the graph's own inputs, for the reader that took them.
    extras: dict[str, Any] = field(default_factory=dict)
    size: Sequence[int] = ()
    threads: Sequence[int] = ()
    #: Whether its first image's colours are multiplied by alpha, and so those of its results.
    premultiplied: bool = False
    time: float | None = None


class Reading:
    """Reading a file starts its builds, and finish() takes their results."""

    kind = ""
    #: Whether, shown alone, it runs at its input's size and not the canvas's.
    filters = True
    #: Whether a version that builds can still fail to run, so that an edit is tried first.
    needs_trial = False

    def __init__(self, source: Text, files: list[Path]) -> None:
        """Adds to `files` each path that it depends on, even if it then fails."""
        self.source = source
        self.files = files
        self.graph = _engine.EffectGraph()
        #: In the order of a call's positional arguments.
        self.ports: list[Port] = []
        #: The uniforms that a shader declares for itself, by name.
        self.own: dict[str, _engine.GlslUniform] = {}

    def image_ports(self) -> list[Port]:
        """Where a picture can go. With no other image, it takes the place of the last frame."""
        images = [port for port in self.ports if port.kind == "image"]
        return images or [port for port in self.ports if port.kind == "previous"]

    def finish(self, wait: bool) -> None:
        self.graph.finish(wait)

    def convert(self, port: Port, value: Any) -> Any:
        return _engine.pictureFor(value, port.name)

    def check(self, call: Call) -> None:
        for port in self.ports:
            if port.required and port.name not in call.images and port.name not in call.arrays:
                raise ArgumentError(
                    f"the effect needs an {port.kind} for {port.name}, and was given none",
                    self.source.path.as_posix(),
                    port.line,
                )

    def sizes_itself(self, call: Call) -> bool:
        """Whether the graph takes its size from the call's arrays."""
        return False

    def translate(self, name: str, value: Any) -> Any:
        """A value as the graph's input of that name takes it."""
        return value

    def takes_extra(self, name: str) -> bool:
        return False

    def run(self, call: Call) -> list[tuple[str, Any]]:
        """Each output, with its name."""
        images = {
            port.name: port.fallback()
            for port in self.ports
            if port.fallback and port.name not in call.images
        }
        given = (call.arrays, call.values, call.size, call.threads, call.premultiplied, call.time)
        return self.graph.run(images | call.images, *given)

    def declare(
        self,
        name: str,
        kind: str,
        default: Sequence[float],
        line: int,
        limits: tuple[float, float] | None = None,
        choices: Sequence[str] = (),
    ) -> None:
        if limits and limits[0] >= limits[1]:
            limits = None if limits[0] == limits[1] else (limits[1], limits[0])
        self.graph.addInput(name, kind, default, limits, choices, self.source.path.as_posix(), line)

    def placed(self, text: str, line: int = 1) -> Placed:
        return Placed(text, [(self.source.path.as_posix(), line)])

    def generated(self, text: str, line: int) -> Placed:
        """Text of our own making, whose errors stand on one line of the file."""
        return Placed(text, [(self.source.path.as_posix(), line)] * (text.count("\n") + 1))


def distinct(labels: Sequence[str]) -> list[str]:
    """A menu's labels, with repeats numbered."""
    return [
        f"{label} ({count + 1})" if (count := labels[:index].count(label)) else label
        for index, label in enumerate(labels)
    ]
