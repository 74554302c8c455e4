"""Worlds and their lights."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from afield import _context, _engine
from afield.api.arguments import size_of
from afield.api.per_run import once_a_run
from afield.errors import ArgumentTypeError

P = ParamSpec("P")
T = TypeVar("T")

#: A colour past this was most likely counted from 0 to 255.
_BRIGHTEST = 10


def configured(thing: T, **fields: Any) -> T:
    """Sets the fields that are not None, of something that a world will draw."""
    for name, value in fields.items():
        if value is not None:
            setattr(thing, name, value)
    material = fields.get("material")
    if isinstance(material, _engine.Material) and (complaint := color_complaint(material.color)):
        _engine.warn(complaint)
    # It may need new programs, for which an edit should wait while the old picture goes on.
    once_a_run(("worlds",), lambda: _context.current().try_with_edit(_engine.buildWorlds))
    return thing


def color_complaint(color: Any) -> str:
    """What to say of a material's colour, or nothing."""
    if isinstance(color, tuple) and max(color, default=0) > _BRIGHTEST:
        return 'a material\'s color goes from 0 to 1: divide by 255, or write "#rrggbb"'
    return ""


def makeWorld(
    environment: Any = "studio",
    *,
    sky: Any = 1,
    background: Any = None,
    blur: float = 0,
    fog: float = 0,
    occlusion: float = 0,
    samples: int = 4,
    size: Any = None,
) -> _engine.World:
    """A scene whose meshes are lit, and a picture of it in linear light.

    `environment` is "studio", "daylight", "plain" or a panorama. With no `size`, the picture fills
    whatever it is drawn in.

    "plain" is 1 in every direction. A panorama is any equirectangular picture: one of 8 or 16 bits
    is sRGB, and any other is linear. It is blurred again whenever it changes. Other keywords set
    the members of `World`.
    """
    world = _engine.World(None if size is None else size_of(size))
    configured(world, environment=environment, sky=sky, background=background, blur=blur)
    return configured(world, fog=fog, occlusion=occlusion, samples=samples)


def makeLight(
    kind: str = "sun",
    strength: float | None = None,
    *,
    color: Any = 1,
    position: Any = None,
    target: Any = None,
    shadows: bool = False,
    size: float = 0,
    angle: float = 30,
    softness: float = 0.3,
    range: float = 0,
    reach: float = 0,
    shadowSize: int | None = None,
) -> _engine.Light:
    """A "sun", a "point" or a "spot", to attach in a world. A `size` softens its shadows."""
    light = _engine.Light(kind)
    configured(light, strength=strength, color=color, position=position, target=target)
    configured(light, angle=angle, softness=softness, range=range)
    return configured(light, shadows=shadows, size=size, reach=reach, shadowSize=shadowSize)


def hints_at_material(shape: Callable[P, T]) -> Callable[P, T]:
    """Has a shape that is given a material's field say where that goes."""

    @functools.wraps(shape)
    def make(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords:
            if name in vars(_engine.Material) and name not in inspect.signature(shape).parameters:
                advice = f"give it material=Material({name}=...)"
                raise ArgumentTypeError(f"{shape.__name__}() has no {name}: {advice}")
        return shape(*arguments, **keywords)

    return make
