"""Says what the name under the editor's pointer is, in Python, GLSL or OpenCL.

Like completion, it runs between frames, and calls no code of the user's.
"""

import ast
import inspect
import re
import reprlib
import sys
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from afield import _engine
from afield.errors import Error
from afield.protocol.replies import HoverReply
from afield.protocol.requests import HoverQuery
from afield.stage import glossary
from afield.stage.box import Box
from afield.stage.completion import Instance, Names, blanked, is_trusted, signature_of, start_of
from afield.stage.handle import Self
from afield.stage.namespace import MISSING
from afield.stage.sheet_words import SheetWord
from afield.stage.texts import Texts

_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
_SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}|[sS][0-9a-fA-F]+|lo|hi|even|odd")
_LIBRARY = "afield/all"
_LONGEST_DOC = 1200
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _word_at(query: HoverQuery) -> tuple[str, int]:
    """The name, which may be empty, and its offset in the text."""
    rows = query.text.split("\n")
    row = rows[query.line - 1] if 0 < query.line <= len(rows) else ""
    words = re.finditer(r"(?<!\w)[^\W\d]\w*", row)
    found = next((it for it in words if it.start() <= query.column < it.end()), None)
    before = sum(len(it) + 1 for it in rows[: query.line - 1])
    return (found[0], before + found.start()) if found else ("", 0)


def _from_table(name: str, *tables: str) -> HoverReply | None:
    found = next(filter(None, (glossary.look_up(table, name) for table in tables)), None)
    return found and HoverReply(*found)


# GLSL and OpenCL


def in_source(query: HoverQuery, texts: Texts) -> HoverReply:
    file, (name, start) = _engine.resolvePath(query.path), _word_at(query)
    before, is_opencl = query.text[:start].rpartition("\n")[2], query.language == "opencl"
    if not name:
        return HoverReply()
    if included := _INCLUDE.match(before + query.text[start:].partition("\n")[0]):
        return _defined(_engine.describeInclude(included[1], file), texts) or HoverReply()
    if not _engine.withoutComments(query.text[: start + len(name)]).endswith(name):
        return (name[0] == "_" and _from_table(name, "box")) or HoverReply()

    def find(text: str, is_member: bool = False) -> HoverReply | None:
        with suppress(Error):  # such as an include that is no text
            found = _engine.findDefinition(file, text, query.line, name, is_member, is_opencl)
            return _defined(found, texts)
        return None

    if before.rstrip().endswith((".", "->")):
        if member := find(query.text, is_member=True):
            return member
        if _SWIZZLE.fullmatch(name):
            return HoverReply(f".{name}", "A vector's components, in this order.")
        return _from_table(name, query.language) or HoverReply()
    tables = [query.language] if is_opencl else [query.language, "preamble"]
    own, known = find(query.text), _from_table(name, *tables)
    if known and name in ("kernel", "__kernel"):  # qjulia makes macros of them, for one driver
        return known
    if own and known and not own.doc and name in ("main", "uv"):
        own.doc = known.doc
    if not (own or known) and name.startswith("af") and (own := find(f'#include "{_LIBRARY}"')):
        module = re.sub(r".*/|\..*", "", own.file or "")
        own.doc = f'{own.doc}\nIt needs #include "afield/{module}".'.lstrip()
    return own or known or HoverReply()


def _defined(found: Any, texts: Texts) -> HoverReply | None:
    if found is None:
        return None
    declaration, comment, file, line = found
    shipped = re.search(r"/(?:shaders|kernels)/(.+)", file)
    inside = texts.relative(file)
    file = shipped[1] if shipped and inside == file else inside
    fed = re.search(r"^= *(_\w+)", comment, re.M)
    if feed := fed and glossary.look_up("box", fed[1]):
        comment += f"\n{feed[1]}"
    return HoverReply(declaration, comment, file, line)


# Python


def in_python(
    query: HoverQuery, box: Box, shared: Any, vocabulary: Any, texts: Texts
) -> HoverReply:
    (name, start), code = _word_at(query), blanked(query.text)
    end = start + len(name)
    if not name or code[start:end] != name:
        return HoverReply()
    names = Names(box, shared, vocabulary, query.text, end)
    if code[:start].endswith("."):
        dotted = query.text[start_of(code, start - 1) : end]
        found = _member(names, dotted[: -len(name) - 1], name, texts)
        return found or _described(name, sys.modules.get(dotted, MISSING), texts) or HoverReply()
    found, is_local = _written(query, name, code[end:])
    if is_local and found:
        return found
    if is_local or (found is None and re.search(r"[(,]\s*$", code[:start]) and _is_set(code[end:])):
        return _of_call(names, query.text, code, start, texts) or HoverReply()
    bound = name in shared or name in (box.private or ())
    if (found or not bound or name == "_r") and (known := found or _from_table(name, "box")):
        return known
    value = names.evaluate(name)
    if value is MISSING and re.search(r"\b(import|from)\b[^\n]*$", code[:start]):
        value = sys.modules.get(name, MISSING)
    return _described(name, value, texts) or HoverReply()


def _is_set(after: str) -> bool:
    return re.match(r"\s*=(?!=)", after) is not None


def _written(query: HoverQuery, name: str, after: str) -> tuple[HoverReply | None, bool]:
    """What the text itself says of a name, which need not have run; and whether the name is a
    parameter. A keyword in a call is one, with nothing said."""
    try:
        nodes = list(ast.walk(ast.parse(query.text)))
    except (SyntaxError, ValueError, RecursionError):
        return None, False
    for node in reversed(nodes):
        if isinstance(node, ast.keyword) and (node.arg, node.lineno) == (name, query.line):
            if _is_set(after):
                return None, True
        elif isinstance(node, (*_FUNCTIONS, ast.Lambda)):
            inside = node.lineno <= query.line <= (node.end_lineno or 0)
            if inside and any(getattr(it, "arg", "") == name for it in ast.walk(node.args)):
                owner = f"{getattr(node, 'name', 'lambda')}({ast.unparse(node.args)})"
                return HoverReply(name, f"A parameter of {owner}.", query.path, node.lineno), True
    for node in nodes:
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and node.name == name:
            is_class = isinstance(node, ast.ClassDef)
            form = f"class {name}" if is_class else f"{name}({ast.unparse(node.args)})"  # type: ignore[union-attr]
            doc = ast.get_docstring(node) or _comment_above(query.text, node.lineno)
            return HoverReply(form, doc, query.path, node.lineno) if name != "_r" else None, False
    return None, False


def _comment_above(text: str, line: int) -> str:
    above = re.search(r"(?:^[ \t]*#.*\n)*\Z", "\n".join([*text.split("\n")[: line - 1], ""]), re.M)
    return " ".join(row.strip(" \t#") for row in (above[0] if above else "").splitlines())


def _of_call(names: Names, text: str, code: str, inside: int, texts: Texts) -> HoverReply | None:
    """The function whose call is open at this offset."""
    depth = 0
    for index in range(inside - 1, 0, -1):
        depth += (code[index] in ")]}") - (code[index] in "([{")
        if depth < 0:
            callee = text[start_of(code, index) : index]
            return _described(callee.rpartition(".")[2], names.evaluate(callee), texts)
    return None


def _member(names: Names, source: str, name: str, texts: Texts) -> HoverReply | None:
    owner = names.evaluate(source)
    if owner is MISSING:
        return None
    kind = owner.kind if isinstance(owner, Instance) else type(owner)
    if isinstance(found := inspect.getattr_static(kind, name, None), property):
        return HoverReply(f"{kind.__name__}.{name}", _doc_of(found))
    if isinstance(owner, Self) and owner._declares(name):
        now = owner._parameter(name).describe()
        span = " from {:g} to {:g}".format(*now["range"]) if now["range"] else ""
        doc = f"A parameter: {now['kind']}{span}. Its default is {reprlib.repr(now['default'])}."
        form = f"{now['address']} = {reprlib.repr(now['value'])}"
        return HoverReply(form, doc, texts.relative(now["file"]), now["line"])
    return _described(name, names.evaluate(f"{source}.{name}"), texts)


def _described(name: str, value: Any, texts: Texts) -> HoverReply | None:
    if value is MISSING:
        return None
    kind = value.kind if type(value) is Instance else type(value)
    if issubclass(kind, ModuleType):
        return HoverReply(f"module {value.__name__}", _doc_of(value))
    is_code = issubclass(kind, SheetWord | type) or inspect.isroutine(value) or kind is np.ufunc
    if is_code or (callable(value) and is_trusted(value) and hasattr(value, "__wrapped__")):
        if issubclass(kind, type) and kind is not type and not _is_ours(value):
            return HoverReply(f"class {name}", _doc_of(value))  # its metaclass may run anything
        form = next(
            (it.text for it in signature_of(value, name, 0)), f"{name}(\N{HORIZONTAL ELLIPSIS})"
        )
        reply = HoverReply(form, value.doc if kind is SheetWord else _doc_of(value))
        if kind is FunctionType and texts.relative(value.__code__.co_filename) in texts.good:
            reply.file = texts.relative(value.__code__.co_filename)
            reply.line = value.__code__.co_firstlineno
            reply.doc = reply.doc or _comment_above(texts.good[reply.file] or "", reply.line)
        return reply
    if kind in (bool, int, float, complex, str, type(None)):
        return HoverReply(f"{name} = {reprlib.repr(value)}", kind.__name__)
    if kind is np.ndarray and type(value) is kind:
        return HoverReply(f"{name}: ndarray", f"{value.dtype}, of shape {value.shape}")
    if kind in (tuple, list, dict, set) and type(value) is kind:
        plain = kind is not dict and all(type(it) in (int, float, str) for it in [*value][:9])
        doc = reprlib.repr(value) if plain and kind is not set else f"{len(value):,} items"
        return HoverReply(f"{name}: {kind.__name__}", doc)
    return HoverReply(f"{name}: {kind.__name__}", _doc_of(kind))


def _is_ours(kind: type) -> bool:
    return str(kind.__module__).partition(".")[0] in ("afield", "numpy")


def _doc_of(value: Any) -> str:
    """Its opening paragraphs, without the signatures that a docstring may begin with."""
    doc = re.sub(
        r"^(?:(?:\d+\. )?[\w.]+\(.*\)(?: -> .*)?|Overloaded function\.)$\n*",
        "",
        inspect.getdoc(value) or "",
        flags=re.M,
    )
    paragraphs = re.split(r"\n\s*\n|\n(?=- )", re.split(r"\n.*\n-{4,}\n", doc)[0].strip())
    joined = "\n".join(dict.fromkeys(" ".join(it.split()) for it in paragraphs))
    return (
        joined if len(joined) <= _LONGEST_DOC else joined[:_LONGEST_DOC] + "\N{HORIZONTAL ELLIPSIS}"
    )
