"""Keeps the picture that each step of a box's chains last gave, for the editor's probe.

So the probe shows just what the code computed, even inside a function, and runs none of it again.
`code.py` passes a box's tree through `watch`, and `vocabulary.py` gives every box `note`.
"""

import ast
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from afield import _engine
from afield.stage.slips import CHAINING, SOURCES

#: The name by which watched expressions find `note`.
NOTE = "__seen__"

#: Sets and patterns have these too, so a loop that calls them is left as it is.
_COMMON = {"add", "sub"}
_TELLING = {name for name in CHAINING - _COMMON if len(name) > 1 and not name.startswith("__")}
#: Expressions in one statement. Watching doubles its depth, which the compiler limits.
_MOST = 200
_WATCHED = (ast.Call, ast.BinOp, ast.Name, ast.Subscript)


def keys_in(module: ast.Module, file: str) -> dict[ast.expr, str]:
    """A key for each expression that may be a step. Changing a number changes none of them."""
    nodes = [node for node in ast.walk(module) if isinstance(node, _WATCHED)]
    shape = " ".join(getattr(node, "id", type(node).__name__) for node in nodes)
    prefix = f"{zlib.crc32(f'{Path(file).name} {shape}'.encode(errors='replace')):x}"
    return {node: f"{prefix}:{index}" for index, node in enumerate(nodes)}


def watch(module: ast.Module, keys: dict[ast.expr, str]) -> ast.Module:
    """Passes each step through `note`. `keys` are from before the tree was changed in any way."""
    top = set(module.body)
    for statement in [it for it in ast.walk(module) if isinstance(it, ast.stmt)]:
        value = getattr(statement, "value", None)
        nodes = list(ast.walk(value)) if isinstance(value, ast.expr) else []
        if len(nodes) <= 4 * _MOST and any(_tells(it, statement in top) for it in nodes):
            steps = {it for it in _steps(value) if it in keys}
            for parent in (statement, *nodes) if len(steps) <= _MOST else ():
                _wrap_children(parent, steps, keys)
    return module


def note(calls: Any, value: Any, key: str) -> Any:
    if isinstance(value, _engine.Picture):
        calls.current.seen[key] = value
    return value


def _tells(node: ast.AST, at_top: bool) -> bool:
    """Whether it shows that its statement holds a chain."""
    match node:
        case ast.Call(ast.Name(name)) | ast.Name("_previous" | "_below" as name):
            return name in SOURCES
        case ast.Call(ast.Attribute(attr=name)):
            return name in (CHAINING if at_top else _TELLING) or name == "show"
    return False


def _steps(value: Any) -> Iterator[ast.expr]:
    """Not what is called, nor what lies in a lambda or a comprehension's clauses."""
    waiting = [value]
    while waiting:
        match node := waiting.pop():
            case ast.Call(function, arguments, keywords):
                waiting += [getattr(function, "value", None), *arguments]
                waiting += [it.value for it in keywords]
            case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
                waiting += [left, right]
            case ast.UnaryOp(_, inner) | ast.ListComp(inner) | ast.GeneratorExp(inner):
                waiting.append(inner)
            case ast.List(items) | ast.Tuple(items):
                waiting += items
        if isinstance(node, _WATCHED):
            yield node


def _wrap_children(parent: ast.AST, steps: set[ast.expr], keys: dict[ast.expr, str]) -> None:
    def wrapped(node: Any) -> Any:
        if not isinstance(node, ast.expr) or node not in steps:
            return node
        name, key = ast.Name(NOTE, ast.Load()), ast.Constant(keys[node])
        call = ast.Call(name, [node, key], [])
        for made in (name, key, call):
            ast.copy_location(made, node)
        return call

    for field, child in ast.iter_fields(parent):
        setattr(
            parent, field, [*map(wrapped, child)] if isinstance(child, list) else wrapped(child)
        )
