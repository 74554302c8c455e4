"""Compiles a box's Python, and finds its uses of names that the namespace cannot observe."""

import ast
import dis
import io
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from afield import _origin
from afield.stage import seen_pictures, slips

_GLOBAL_WRITES = (dis.opmap["STORE_GLOBAL"], dis.opmap["DELETE_GLOBAL"])
_LOAD_NAME = dis.opmap["LOAD_NAME"]


class Code(NamedTuple):
    """Python reaches a `global` name, and a class body any name, past the dict's own methods."""

    code: CodeType
    #: Names that it may write through `global`, and those of them that its top level writes.
    writes: frozenset[str]
    top_writes: frozenset[str]
    class_reads: frozenset[str]
    #: Every name in it, attributes too.
    mentions: frozenset[str]


def compile_box(text: str, file: str) -> Code:
    register(file, text)
    tree = _parse(text, file)
    keys = seen_pictures.keys_in(tree, file)
    tree = seen_pictures.watch(slips.guard(_without_hints(tree)), keys)
    return _scan(compile(tree, file, "exec", dont_inherit=True))


def compile_made(text: str, places: list[_origin.Place]) -> Code:
    """The text of a box that a box made. Its lines stand at `places`, in the maker's file."""
    file = places[0][0]

    def place(line: int | None) -> int:
        return places[min(line or 1, len(places)) - 1][1]

    try:
        tree = _parse(text, file)
    except SyntaxError as error:
        error.lineno = place(error.lineno)
        raise
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            line = place(node.lineno)
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return _scan(compile(tree, file, "exec", dont_inherit=True))


def compile_selection(text: str, file: str, line: int, echo: bool) -> Code:
    """Text that starts at `line` of `file`, perhaps indented. `echo` prints its last value."""
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    rows = (row for row in text.split("\n") if row.strip()[:1] not in ("", "#"))
    indented = next(rows, "").startswith((" ", "\t"))
    shift = line - 1 - indented
    try:
        tree = _parse(f"if 1:\n{text}\n" if indented else text, file)
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + shift
        raise
    body = tree.body
    if indented and isinstance(body[0], ast.If):
        body = [*body[0].body, *body[1:]]
    if echo and body and isinstance(last := body[-1], ast.Expr):
        hook = ast.parse("__echo__", mode="eval").body
        ast.copy_location(hook, last)
        last.value = ast.copy_location(ast.Call(hook, [last.value], []), last)
    module = ast.increment_lineno(_without_hints(ast.Module(body, [])), shift)
    return _scan(compile(module, file, "exec", dont_inherit=True))


def register(file: str, text: str | None) -> None:
    """Make tracebacks, `inspect` and kernels' line maps read `text`, whatever the disk holds."""
    _origin.register(file, text)
    if text is None:
        linecache.cache.pop(file, None)
    else:
        linecache.cache[file] = (len(text), None, io.StringIO(text).readlines(), file)


def _parse(text: str, file: str) -> ast.Module:
    """Unlike `ast.parse`, it leaves no frame of a library in a syntax error's trace."""
    tree = compile(text, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, ast.Module)
    return tree


def _without_hints(module: ast.Module) -> ast.Module:
    """Drops the imports that are there for an outside editor. A box has those names already."""
    for index, node in enumerate(module.body):
        match node:
            case ast.ImportFrom("afield.box") | ast.ImportFrom(
                "afield" | "afield.jobs" | "afield.pictures" | "afield.shapes", [ast.alias("*")]
            ):
                module.body[index] = ast.copy_location(ast.Pass(), node)
    return module


def _scan(top: CodeType) -> Code:
    inner = list(_nested(top))
    top_writes = frozenset(_names(top, _GLOBAL_WRITES))
    return Code(
        top,
        top_writes.union(*(_names(code, _GLOBAL_WRITES) for code in inner)),
        top_writes,
        frozenset().union(*(_names(code, (_LOAD_NAME,)) for code in inner)) - {"__name__"},
        frozenset(top.co_names).union(*(code.co_names for code in inner)),
    )


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _names(code: CodeType, operations: tuple[int, ...]) -> set[str]:
    if not any(operation in code.co_code[::2] for operation in operations):
        return set()
    return {it.argval for it in dis.get_instructions(code) if it.opcode in operations}
