"""The simple shapes, as meshes with normals and texture coordinates. A box has them ready.

Each is centred on the origin, with y up. `detail` is the number of faces in a full turn.

It is at most 2,048. Each takes `material`, `position`, `rotation` and `scale` as keywords, and has
them as members. Setting any of the last three replaces its `transform`.
"""

from typing import Any as _Any

from afield import _engine
from afield.api.worlds import configured as _configured
from afield.api.worlds import hints_at_material as _hints_at_material

__all__ = ["cube", "cylinder", "plane", "sphere", "torus", "tube"]


@_hints_at_material
def sphere(
    radius: float = 1,
    *,
    detail: int = 64,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """A ball. A panorama or a map of the Earth fits it."""
    shape = _engine.sphere(radius, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)


@_hints_at_material
def cube(
    size: _Any = 1,
    round: float = 0,
    *,
    detail: int = 32,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """A box, of one `size` or three. Its edges are rounded with the radius `round`."""
    shape = _engine.cube(size, round, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)


@_hints_at_material
def plane(
    size: _Any = 1,
    *,
    detail: int = 1,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """A floor, of one `size` or two. It has `detail` squares along a side."""
    shape = _engine.plane(size, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)


@_hints_at_material
def torus(
    radius: float = 1,
    thickness: float = 0.25,
    *,
    detail: int = 64,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """A ring that lies flat. `thickness` is the radius of its tube."""
    shape = _engine.torus(radius, thickness, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)


@_hints_at_material
def cylinder(
    radius: float = 0.5,
    height: float = 1,
    top: float | None = None,
    *,
    detail: int = 64,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """It stands upright. `top` is the radius there: 0 makes a cone."""
    shape = _engine.cylinder(radius, height, radius if top is None else top, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)


@_hints_at_material
def tube(
    points: _Any,
    radius: _Any = 0.1,
    closed: bool = False,
    *,
    detail: int = 24,
    material: _engine.Material | None = None,
    position: _Any = None,
    rotation: _Any = None,
    scale: _Any = None,
) -> _engine.Shape:
    """A pipe through an (N, 3) array of points, with one `radius` or one for each."""
    shape = _engine.tube(points, radius, closed, detail)
    return _configured(shape, material=material, position=position, rotation=rotation, scale=scale)
