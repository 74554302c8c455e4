"""Catches a chain or a wait that a box makes and then drops, which would do nothing in silence.

`code.py` passes a box's tree through `guard`, and `vocabulary.py` gives every box `check`.
"""

import ast
from collections.abc import Iterator
from typing import Any

from afield import _engine
from afield.api.waits import Wait
from afield.errors import Error

#: The name by which guarded statements find `check`.
CHECK = "__statement__"

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_MOVING = {"_time", "_beat", "_frame"}
_WAITS = {"frames", "seconds", "beats"}
SOURCES = {*_engine.shippedSources(), "picture", "glsl", "text", "_previous", "_below"}
CHAINING = {*dir(_engine.Picture), *SOURCES} - {"show", "save", "read", "at"}


def guard(module: ast.Module) -> ast.Module:
    """Passes the value of each statement that may be a whole chain, or a wait, to `check`."""
    top = set(module.body)
    for statement in _bare_expressions(module):
        value = statement.value
        if statement in top:
            stuck = _read_once(value)
            suspect = bool(stuck) or _may_be_dropped(value)
        else:
            # A loop's `seen.add(x)` is left as it is, and costs nothing more.
            stuck, suspect = None, _may_be_dropped(value) and _has_source(value)
        if suspect or _may_be_a_wait(value):
            name, note = ast.Name(CHECK, ast.Load()), ast.Constant(stuck)
            statement.value = ast.Call(name, [value, note], [])
            for node in (name, note, statement.value):
                ast.copy_location(node, value)
    return module


def check(value: Any, stuck: str | None) -> None:
    if isinstance(value, _engine.Picture):
        raise Error("this picture is never shown: end the line with .show()")
    if callable(value) and isinstance(getattr(value, "__self__", None), _engine.Picture):
        raise Error(f"{value.__name__} is never called: add ()")
    if isinstance(value, Wait):
        _engine.warn(
            f"{value.unit}() does not wait by itself: write await {value} in an async def, or "
            f"yield {value} in a generator"
        )
    if stuck:
        _engine.warn(f"{stuck} is read once here. To keep it moving, write lambda: {stuck}")


def _bare_expressions(node: ast.AST) -> Iterator[ast.Expr]:
    for field in _BLOCKS:
        for child in getattr(node, field, ()):
            if isinstance(child, ast.Expr):
                yield child
            else:
                yield from _bare_expressions(child)


def _may_be_dropped(value: ast.expr) -> bool:
    match value:
        case ast.Attribute() | ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in CHAINING:
            return True
        case ast.Call(ast.Attribute(ast.Call() as before, word)) if word != "show":
            return _may_be_dropped(before)  # a word of the sheet's own
    return False


def _may_be_a_wait(value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in _WAITS
    return False


def _has_source(value: ast.expr) -> bool:
    return any(isinstance(node, ast.Name) and node.id in SOURCES for node in ast.walk(value))


def _read_once(value: ast.expr) -> str | None:
    """A name such as `_time` that a shown chain reads outside any function."""
    match value:
        case ast.Call(ast.Attribute(chain, "show")) if _may_be_dropped(chain):
            waiting: list[ast.AST] = [chain]
        case _:
            return None
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and node.id in _MOVING:
            return node.id
        if not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return None
