"""Answers the editor's probe with the numbers of a selected expression, between frames.

The engine probes shaders and kernels. A chain's steps are those that seen_pictures.py has kept.
"""

import ast
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from afield import _engine
from afield.errors import BuildPending, Error
from afield.platform import shared_memory
from afield.protocol.replies import ProbeReply
from afield.protocol.requests import ProbeQuery
from afield.stage import seen_pictures
from afield.stage.boxes import Boxes
from afield.stage.completion import Names
from afield.stage.namespace import MISSING
from afield.stage.part import Part
from afield.stage.texts import Texts
from afield.stage.vocabulary import Vocabulary

#: A line from 1, and a column in bytes, as both `ast` and the engine count.
_Place = tuple[int, int]


class Prober(Part):
    _boxes: Boxes
    _texts: Texts
    _shared: Mapping[str, Any]
    _vocabulary: Vocabulary

    def __post_init__(self) -> None:
        self._probe = _engine.Probe()

    def answer(self, query: ProbeQuery) -> ProbeReply:
        """Raises Error for a selection that cannot be shown."""
        if self._texts.good.get(query.path) != query.text:
            raise Error("this text is not the one that is playing: Ctrl+Enter runs it")
        began, deferred = time.perf_counter(), _engine.setBuildsDeferred(True)
        try:
            found = self._read(query)
        except BuildPending:
            return ProbeReply(building=True, seconds=time.perf_counter() - began)
        finally:
            _engine.setBuildsDeferred(deferred)
        with shared_memory.open_file(query.file, "wb") as file:
            np.save(file, found.pop("cells"))
        return ProbeReply(**found, seconds=time.perf_counter() - began)

    def _read(self, query: ProbeQuery) -> dict[str, Any]:
        start, end = (_in_bytes(query.text, it) for it in (query.start, query.end))
        if query.path.lower().endswith(".py"):
            try:
                module = ast.parse(query.text)
            except SyntaxError as error:  # what has never run has not been compiled
                raise Error(f"SyntaxError: {error.msg}", query.path, error.lineno) from None
            node = _expression_at(module, *_trimmed(query.text, start, end))
            if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
                return self._of_chain(query, module, node)
        file, sight = _engine.resolvePath(query.path), (query.room, query.centre, query.visit)
        found: dict[str, Any] | None = self._probe.read(file, query.text, start, end, *sight)
        if found is None:
            raise Error(
                "no shader or kernel that is playing has this line. A word of a chain, and another "
                "host's effect, can be probed only where Python calls them"
            )
        return found

    def _of_chain(self, query: ProbeQuery, module: ast.Module, node: ast.expr) -> dict[str, Any]:
        box = self._boxes.by_name.get(self._texts.box_of(query.path) or "")
        if box is None or box.run is None:
            raise Error(
                f"{box.name} has not run" if box else "the probe shows chains only in boxes"
            )
        source = ast.unparse(node)
        key = seen_pictures.keys_in(module, box.main).get(node)
        # A function keeps its steps with the box that called it.
        runs = [it.run for it in (box, *self._boxes.by_name.values()) if it.run]
        value = next((run.seen[key] for run in runs if key in run.seen), MISSING)
        if value is MISSING and isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            value = Names(box, self._shared, self._vocabulary, "", 0).evaluate(source)
        found: dict[str, Any] | None = None
        # Asking for a box's picture would make the canvas keep it.
        if _is_plain(value):
            if type(value) is _engine.Picture:
                # One more step makes a program of the probe's own, which is built in the
                # background. The show's would be compiled again for this target, between frames.
                value = value.brightness(0)
            found = _engine.probePicture(value, query.room, query.centre)
        if found is None:
            raise Error(f"{source:.80} is no picture, or no chain has reached it yet")
        return found | {"expression": source}


def _is_plain(value: Any) -> bool:
    """Whether afield made it, and it is a picture with no call into Python."""
    return type(value).__module__.startswith("afield") and not hasattr(type(value), "_picture")


def _in_bytes(text: str, place: tuple[int, int]) -> _Place:
    line, column = place
    rows = text.split("\n")
    return line, len(rows[line - 1][:column].encode()) if 0 < line <= len(rows) else 0


def _trimmed(text: str, start: _Place, end: _Place) -> tuple[_Place, _Place]:
    """Without the space at its ends."""
    rows = text.encode().split(b"\n")
    places = [
        (line, column)
        for line in range(max(start[0], 1), min(end[0], len(rows)) + 1)
        for column, byte in enumerate(rows[line - 1].partition(b" #")[0])
        if byte not in b" \t,\\" and start <= (line, column) < end
    ]
    return (places[0], (places[-1][0], places[-1][1] + 1)) if places else (start, start)


def _expression_at(module: ast.Module, start: _Place, end: _Place) -> ast.expr:
    """The smallest that holds the span. A word stands for its call, a name that is assigned for its
    value, and a show() for what it shows."""
    meant: dict[ast.AST, ast.expr] = {}
    found: ast.AST | None = None
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Attribute(ast.Name("canvas"), "show") as word, [shown, *_]):
                meant |= {node: shown, word: shown}
            case ast.Call(ast.Attribute(shown, "show") as word):
                meant |= {node: shown, word: shown}
            case ast.Call(word):
                meant[word] = node
            case ast.Assign([ast.Name() as target], value):
                meant |= {node: value, target: value}
            case ast.Expr(value) | ast.Return(ast.expr() as value):
                meant[node] = value
        if isinstance(node, ast.expr) or node in meant:
            assert isinstance(node, ast.expr | ast.stmt)
            first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
            found = node if first <= start and end <= last else found
    while found in meant:
        found = meant[found]
    if not isinstance(found, ast.expr):
        raise Error("select one expression, such as a chain up to one of its steps")
    return found
