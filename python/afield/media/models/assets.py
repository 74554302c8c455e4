"""What `loadModel` keeps of a file. Each model that shows it has its own materials and lights."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from afield import _engine
from afield._engine import UnreadableModel
from afield.errors import Error
from afield.media.images import read_image

_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"RIFF": ".webp"}


class Map(NamedTuple):
    """A picture that multiplies a material's field."""

    picture: _engine.Picture
    channel: int = 0
    uv_set: int = 0
    #: From the mesh's texture coordinates to the picture's, by columns.
    place: tuple[float, ...] = (1, 0, 0, 1, 0, 0)


@dataclass
class Look:
    """A material, by the names of `Material`'s fields."""

    name: str
    fields: dict[str, Any]
    maps: dict[str, Map] = field(default_factory=dict)

    def material(self) -> _engine.Material:
        material = _engine.Material(**self.fields)
        for name, map in self.maps.items():
            _engine.setMaterialMap(material, name, *map)
        return material


class Lamp(NamedTuple):
    node: int
    kind: str
    fields: dict[str, Any]

    def light(self) -> _engine.Light:
        light = _engine.Light(self.kind)
        for name, value in self.fields.items():
            setattr(light, name, value)
        return light


@dataclass
class Asset:
    rig: _engine.Rig
    #: The last is for the faces that name none.
    looks: list[Look]
    lamps: list[Lamp] = field(default_factory=list)

    def content(self) -> _engine.ModelContent:
        materials = [look.material() for look in self.looks]
        names = distinct([look.name for look in self.looks])
        lights = [(lamp.node, lamp.light()) for lamp in self.lamps]
        return _engine.ModelContent(self.rig, materials, names, lights)


def distinct(names: list[str]) -> list[str]:
    """One that is missing or repeated gets its index."""
    found: dict[str, None] = {}
    for index, name in enumerate(names):
        while not name or name in found:
            name = f"{name} {index}".lstrip()
        found[name] = None
    return list(found)


def within(number: float, least: float = 0, most: float = 1) -> float:
    """Exporters write numbers a little outside their ranges."""
    return min(number, most) if number >= least else least


def decode(data: bytes | memoryview, suffix: str = "") -> NDArray[np.uint8]:
    """An image's RGBA, bottom row first. Its first bytes may overrule `suffix`."""
    head = bytes(data[:4])
    suffix = next((it for start, it in _SIGNATURES.items() if head.startswith(start)), suffix)
    if not suffix:
        raise UnreadableModel("it is no PNG, JPEG or WebP")
    # OpenImageIO reads only files.
    with tempfile.TemporaryDirectory(prefix="afield-") as folder:
        file = Path(folder, f"image{suffix}")
        file.write_bytes(data)
        try:
            pixels = read_image(file)
        except Error as error:
            cause = error.message.partition(f"{file}: ")[2]
            raise UnreadableModel(cause.replace(str(file), suffix)) from None
    if pixels.dtype != np.uint8:
        white = 65535 if pixels.dtype == np.uint16 else 1
        pixels = np.rint(np.nan_to_num(pixels.astype(np.float32) / white).clip(0, 1) * 255)
    return pixels.astype(np.uint8, copy=False)
