"""How a still was made. Its file holds this as JSON, so a field can only be added, with a default.

It comes back from files that anyone may have written, so every number has its limits.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct, field

FORMAT = 1
MAX_SEED = 2**32 - 1
MAX_SIDE = 1 << 20

_Number = Annotated[float, Meta(gt=-1e300, lt=1e300)]
_Count = Annotated[int, Meta(ge=1, le=2**40)]
_Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
_Point = tuple[_Number, _Number, _Number]


class Moment(Struct, omit_defaults=True):
    """The frame of a show that a still holds."""

    time: _Number
    x: _Number
    frame: Annotated[int, Meta(ge=0, le=2**40)]
    #: A time and its beat, from which the tempo ran.
    beat: tuple[_Number, _Number] = (0.0, 0.0)
    #: From 0 to 1, if it had been over the canvas.
    pointer: tuple[_Number, _Number] | None = None
    #: Its position, target and up, if the mouse or the keys could move it.
    camera: tuple[_Point, _Point, _Point] | None = None
    #: The boxes that do not follow the playhead, and whether each was in the picture.
    started: dict[str, bool] = field(default_factory=dict)
    #: The boxes whose picture builds on earlier frames, and how many each had had.
    ages: dict[str, _Count] = field(default_factory=dict)
    #: Whether it builds on the drawing of those frames too, and not only on their steps.
    feeds_back: bool = False


class Exposure(Struct, omit_defaults=True):
    """The options of the render that made a still, apart from its size."""

    start: _Number = 0.0
    fps: _Number = 60.0
    frames: _Count = 1
    alpha: bool = False
    supersample: Annotated[int, Meta(ge=1, le=16)] = 1
    blur: Annotated[int, Meta(ge=1, le=1024)] = 1
    shutter: _Number = 0.5
    samples: Annotated[int, Meta(ge=1, le=65_536)] | None = None


class Origin(Struct, kw_only=True):
    format: int = FORMAT
    sheet: str
    boxes: list[str]
    #: The `digest` of the sheet's source.
    text: str
    size: tuple[_Side, _Side]
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)]
    #: Every parameter's, by address.
    values: dict[str, bool | int | float | str | list[bool | int | float]]
    #: The addresses whose values came from keyframes, and from code.
    keyed: list[str] = field(default_factory=list)
    computed: list[str] = field(default_factory=list)
    #: None for a render by the clock.
    moment: Moment | None = None
    exposure: Exposure = field(default_factory=Exposure)


def digest(files: Mapping[str, str | None]) -> str:
    """Of the texts alone, so that a lone file can be renamed."""
    texts = sorted(text for text in files.values() if text is not None)
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
