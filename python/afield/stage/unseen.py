"""Warns of what a box makes that cannot be seen as meant, such as a world that is never shown.

It goes by the sheet's text and order, and speaks only where those leave no doubt.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from afield import _engine
from afield.api.worlds import color_complaint
from afield.stage.box import Box
from afield.stage.boxes import Boxes
from afield.stage.console import ConsoleWriter

#: The methods of a line that add to it and return it.
_DRAWING = {
    *("moveTo", "lineTo", "quadTo", "cubicTo", "close"),
    *("polyline", "rect", "circle", "arc", "text", "clear"),
}
_ADVICE = {
    "makeWorld": "is never shown: call its .show()",
    "FLine": "is never drawn: attach it with canvas <<",
}
_CODE = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
_WATCHED = re.compile("makeWorld|FLine|Material")


class _Slip(NamedTuple):
    line: int
    text: str
    #: It is no slip if another box has this word, and so may show it.
    name: str = ""


def warn_of_unshown(boxes: Boxes, console: ConsoleWriter) -> None:
    sheet = [box for box in boxes.by_name.values() if box.kind == "python"]
    for box in sheet:
        if len(box.files) > 1 and box.run and (hidden := _hidden_by(box, sheet)):
            text = (
                f"{box.main} has no code, so {hidden} is not shown. Delete {box.main}, or give it "
                "the line _r = _self.showAlone().draw"
            )
            console.warn_in(box.name, box.main, text)
        if box.maker or not box.run or not box.text or not _WATCHED.search(box.text):
            continue
        for line, text, name in _slips_in(box.text):
            others = (it.text for it in sheet if it is not box) if name else ()
            if not any(it is None or re.search(rf"\b{name}\b", it) for it in others):
                console.warn_in(box.name, box.main, text, line)


def _hidden_by(box: Box, sheet: list[Box]) -> str | None:
    """The kernel or shader beside Python that does nothing, unless another box may use it."""
    if box.text is None or _CODE.search(box.text):
        return None
    drawing = (it for it in box.files if it.lower().endswith((".cl", ".frag")))
    return next((it for it in drawing if not any(it in (b.text or "") for b in sheet)), None)


def below(box: Box, boxes: Boxes, canvas: Any) -> Any:
    """The box's `_below`, with a warning if no box can have drawn into it."""
    layer = box.native.layer
    under = (
        layer == "_master" or (it.native.layer == layer and it.place[0] <= box.place[0])
        for it in boxes.by_name.values()
        if it is not box
    )
    # With no clear colour, the last frame is below it.
    if box.name and not any(under) and canvas.clear is not None:
        advice = "Boxes draw in the order of their names, unless sheet.toml places them"
        if shader := next((it for it in box.files if it.endswith(".frag")), None):
            advice = f"{shader} is a part of this box: give {box.main} a name that sorts after it"
        _engine.warn(f"_below is empty, since no box draws before {box.name}. {advice}")
    return canvas._below(box.name)


@lru_cache(maxsize=256)
def _slips_in(text: str) -> tuple[_Slip, ...]:
    try:
        return tuple(_slips(ast.parse(text)))
    except SyntaxError:  # which is the box's error already
        return ()


def _slips(module: ast.Module) -> Iterator[_Slip]:
    nodes = list(ast.walk(module))
    made = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if maker := _maker(value):
                made[name] = maker, statement.lineno
    worlds = {name for name, (maker, _) in made.items() if maker == "makeWorld"}
    # Uses that only add to a thing, or set it up.
    building: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.BinOp(ast.Name("canvas"), ast.LShift(), right) if (
                isinstance(right, ast.Name) and right.id in worlds
            ) or _maker(right) == "makeWorld":
                yield _Slip(node.lineno, "canvas << does not draw a world: call its .show()")
            case ast.Call(ast.Name("Material"), keywords=fields):
                # The engine makes it, so only its text is seen if it is given to no shape.
                if complaint := color_complaint(_written_color(fields)):
                    yield _Slip(node.lineno, complaint)
            case ast.BinOp(left, ast.LShift()):
                building.add(left)
            case ast.Attribute(owner, "camera") | ast.Attribute(owner, _, ast.Store()):
                building.add(owner)
            case ast.Expr(value) if _maker(value) == "FLine":
                yield _Slip(node.lineno, f"this line {_ADVICE['FLine']}")
            case ast.Expr(ast.Call() as value):
                building.add(_start(value))
    names = (it for it in nodes if isinstance(it, ast.Name) and it not in building)
    used = {it.id for it in names if isinstance(it.ctx, ast.Load)}
    for name, (maker, line) in made.items():
        if name not in used:
            yield _Slip(line, f"{name} {_ADVICE[maker]}", name)


def _written_color(fields: list[ast.keyword]) -> tuple[float, ...]:
    """Those parts of a `color=(...)` that are plain numbers."""
    colors = (it.value for it in fields if it.arg == "color")
    parts = (part for it in colors if isinstance(it, ast.Tuple | ast.List) for part in it.elts)
    values = (it.value for it in parts if isinstance(it, ast.Constant))
    return tuple(it for it in values if isinstance(it, int | float))


def _start(value: ast.expr) -> ast.expr:
    """The `a` of `a.circle(...).rect(...)`, and the `FLine` of `FLine()(color=...).rect(...)`."""
    while isinstance(value, ast.Call):
        value = value.func
        if isinstance(value, ast.Attribute) and value.attr in _DRAWING:
            value = value.value
    return value


def _maker(value: ast.expr) -> str:
    """The function in `_ADVICE` whose result this is, or empty."""
    start = _start(value)
    name = start.id if isinstance(start, ast.Name) and start is not value else ""
    return name if name in _ADVICE else ""
