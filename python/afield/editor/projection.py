"""The handles by which an output is lined up: where each lies, and what moving it changes.

Points are from 0 to 1 on the monitor, from the bottom left. The engine draws the picture, by
show/pin.h and show/warp.h. Their arithmetic is repeated here only to place the handles.
"""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from afield.editor.outputs import Table

Point = tuple[float, float]
Points = NDArray[np.float64]

TOOLS = ("Corners", "Grid", "Mask", "Blend")
MOST_MASK_POINTS = 64
_FIRST_GRID = (3, 3)
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
_STEPS = np.linspace(0, 1, 33)  # along a line that the grid may bend


class Handle(NamedTuple):
    #: "corner", "grid", "blend" or "mask"; or "edge", which adds a point to a mask after `item`.
    kind: str
    item: int
    #: The grid's row, or which mask.
    group: int = 0


def handles(table: Table, tool: str) -> dict[Handle, Point]:
    places: dict[Handle, Any] = {}
    if tool == "Corners":
        places = {Handle("corner", n): point for n, point in enumerate(table["corners"])}
    elif tool == "Grid":
        columns, rows = grid_size(table)
        points = _on_monitor(table, np.linspace(0, 1, columns), np.linspace(0, 1, rows))
        places = {Handle("grid", x, y): points[y, x] for y, x in np.ndindex(rows, columns)}
    elif tool == "Blend":
        places = {Handle("blend", n): it[len(it) // 2] for n, it in enumerate(_blend_lines(table))}
    for group, mask in enumerate(table["masks"] if tool == "Mask" else ()):
        places |= {Handle("mask", n, group): point for n, point in enumerate(mask)}
        if len(mask) < MOST_MASK_POINTS:
            middles = (np.array(mask) + np.roll(mask, -1, axis=0)) / 2
            places |= {Handle("edge", n, group): point for n, point in enumerate(middles)}
    return {handle: (float(x), float(y)) for handle, (x, y) in places.items()}


def lines(table: Table, tool: str) -> list[Points]:
    """The guides that go with the tool's handles."""
    if tool == "Mask":
        return [np.array([*mask, mask[0]]) for mask in table["masks"] if mask]
    if tool == "Corners":
        return [np.array([*table["corners"], table["corners"][0]])]
    if tool == "Blend":
        return _blend_lines(table)
    across, up = (np.linspace(0, 1, count) for count in grid_size(table))
    return [*_on_monitor(table, _STEPS, up), *_on_monitor(table, across, _STEPS).swapaxes(0, 1)]


def moved(table: Table, handle: Handle, point: Point) -> Table | None:
    """The values that put the handle at the point, or None if it cannot go there."""
    kind, item, group = handle
    if kind == "corner":
        corners = [list(point) if n == item else it for n, it in enumerate(table["corners"])]
        return {"corners": corners} if _is_convex(np.array(corners)) else None
    if kind in ("mask", "edge"):
        masks = copy.deepcopy(table["masks"])
        masks[group][item + (kind == "edge") : item + 1] = [list(point)]
        return {"masks": masks}
    *square, depth = np.linalg.solve(_from_square(table), [*point, 1])
    if depth < 1e-3:  # past the horizon
        return None
    at, grid = np.array(square) / depth, _grid(table)
    if kind == "grid":
        grid[group, item] = at - np.array([item, group]) / (np.array(grid_size(table)) - 1)
        return {"grid": grid.tolist()}
    # The middle of that side's line of the blend, as it is before the grid has bent it.
    axis, middle = item // 2, np.array([0.5])
    sides = (_STEPS, middle) if axis == 0 else (middle, _STEPS)
    bent = _STEPS + _shifts(grid, *sides).reshape(-1, 2)[:, axis]
    along = float(np.interp(at[axis], bent, _STEPS))
    blend = list(table["blend"])
    blend[item] = 1 - along if item % 2 else along
    return {"blend": blend}


def without(table: Table, handle: Handle) -> Table:
    """The values that delete a mask's point, or put any other handle back where it began."""
    kind, item, group = handle
    if kind == "corner":
        return moved(table, handle, (_SQUARE[item, 0], _SQUARE[item, 1])) or {}
    if kind == "blend":
        return {"blend": [0.0 if n == item else it for n, it in enumerate(table["blend"])]}
    if kind == "grid":
        grid = _grid(table)
        grid[group, item] = 0
        return {"grid": grid.tolist()}
    masks = copy.deepcopy(table["masks"])
    del masks[group][item : item + (kind == "mask")]
    return {"masks": [mask for mask in masks if len(mask) > 2]}


def grid_size(table: Table) -> tuple[int, int]:
    """Its points across, and up."""
    rows, columns, _ = _grid(table).shape
    return columns, rows


def resized_grid(table: Table, columns: int, rows: int) -> Table:
    """With as much of its shape as so many points can hold."""
    shifts = _shifts(_grid(table), np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    return {"grid": shifts.tolist()}


def _grid(table: Table) -> Points:
    """One that the engine refuses is begun afresh."""
    rows = table["grid"]
    if len(rows) < 2 or {len(row) for row in rows} != {max(len(rows[0]), 2)}:
        return np.zeros((*_FIRST_GRID, 2))
    return np.array(rows, float)


def _blend_lines(table: Table) -> list[Points]:
    left, right, bottom, top = table["blend"]
    upright = _on_monitor(table, np.array([left, 1 - right]), _STEPS).swapaxes(0, 1)
    return [*upright, *_on_monitor(table, _STEPS, np.array([bottom, 1 - top]))]


def _on_monitor(table: Table, across: Points, up: Points) -> Points:
    """Where the points of the square with these coordinates land, by row and column."""
    bent = np.dstack(np.meshgrid(across, up)) + _shifts(_grid(table), across, up)
    placed = np.dstack([bent, np.ones(bent.shape[:2])]) @ _from_square(table).T
    points: Points = placed[..., :2] / np.maximum(placed[..., 2:], 1e-6)
    return points


def _shifts(grid: Points, across: Points, up: Points) -> Points:
    weights = _spline(grid.shape[0], up), _spline(grid.shape[1], across)
    shifts: Points = np.einsum("yr,xc,rcd->yxd", *weights, grid, optimize=True)
    return shifts


def _spline(count: int, along: Points) -> Points:
    """The weight of each of so many points, at each place along a Catmull-Rom spline."""
    points = np.pad(np.eye(count), ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    cell = np.minimum(along * (count - 1), count - 2).astype(int)
    t = (along * (count - 1) - cell)[:, None]
    a, b, c, d = (points[cell + n] for n in range(4))
    cubic = c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))
    weights: Points = b + t / 2 * cubic
    return weights


def _from_square(table: Table) -> Points:
    corners = np.array(table["corners"], float)
    origin, right, far, top = np.c_[corners if _is_convex(corners) else _SQUARE, np.ones(4)]
    x, y, w = np.linalg.solve(np.c_[right, top, -origin], far)
    matrix: Points = np.c_[x * right - w * origin, y * top - w * origin, w * origin]
    return matrix


def _is_convex(corners: Points) -> bool:
    """By enough to stay so when it is rounded."""
    sides = np.roll(corners, -1, axis=0) - corners
    turns = sides[:, 0] * np.roll(sides[:, 1], -1) - sides[:, 1] * np.roll(sides[:, 0], -1)
    return bool((turns > 1e-4).all() or (turns < -1e-4).all())
