"""Completions and signatures for the editor, from the live namespace.

It runs between frames, so it is quick, and it calls no code of the user's.
"""

import ast
import inspect
import keyword
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from afield import _engine, pictures
from afield.protocol.replies import CallSignature, Candidate, CompleteReply
from afield.protocol.requests import CompleteQuery
from afield.stage.box import Box
from afield.stage.handle import Self
from afield.stage.namespace import MISSING
from afield.stage.sheet_words import SheetWord, SheetWords
from afield.stage.vocabulary import Vocabulary

_WORD = r"[^\W\d]\w*"
_NOT_CODE = re.compile(r"#.*|(\"\"\"|''')[\s\S]*?(?:\1|\Z)|([\"'])(?:\\.|.)*?(?:\2|$)", re.M)
#: Brackets, and what ends a statement outside them.
_STRUCTURE = re.compile(r"[][(){};]|(?<!\\)\n")
_TRUSTED = ("afield", "numpy", "builtins", "pybind11_builtins")
_MAX_COMPLETIONS = 2000
#: How far before the cursor an open call is looked for, in characters.
_REACH = 4000
#: How many assignments are followed, in text that has not run.
_MAX_HOPS = 64


def complete(
    query: CompleteQuery, box: Box, shared: Mapping[str, Any], vocabulary: Vocabulary
) -> CompleteReply:
    """The reply to a `complete` request, for text that is to run as `box`."""
    rows = query.text.split("\n")[: query.line] or [""]
    rows[-1] = rows[-1][: query.column]
    before = "\n".join(rows)
    code = blanked(before)
    names = Names(box, shared, vocabulary, query.text, len(before))
    word = re.findall(r"\w*$", code[-200:])[0]
    start = len(code) - len(word)
    if code[:start].endswith("."):
        owner = names.evaluate(before[start_of(code, start - 1) : start - 1])
        offered = _members(owner)
        words = names.steps(word) if _is_picture(owner) else {}
    else:
        offered, words = names.everything(word), names.sources(word)
    offered |= dict.fromkeys(words, "function")
    fitting = sorted(name for name in offered if name.lower().startswith(word.lower()))
    completions = [
        _candidate(name, offered[name], word, words.get(name))
        for name in fitting
        if word or not name.startswith("__")
    ]
    return CompleteReply(completions[:_MAX_COMPLETIONS], _call(names, before, code))


def blanked(text: str) -> str:
    """With spaces for its strings and comments, so that places carry over."""
    return _NOT_CODE.sub(lambda it: re.sub(r".", " ", it[0]), text)


def _candidate(name: str, kind: str, typed: str, function: Any) -> Candidate:
    candidate = Candidate(name, kind, name[len(typed) :])
    for signature in signature_of(function, name, 0):
        candidate.signature, candidate.doc = signature.text, signature.doc
    return candidate


class Instance:
    """Some object of this class, such as the result of a call that has not been made."""

    def __init__(self, kind: type) -> None:
        self.kind = kind


_PICTURE = Instance(_engine.Picture)


class Names:
    """What the names in a box's text stand for, whether or not that text has run."""

    def __init__(
        self, box: Box, shared: Mapping[str, Any], vocabulary: Vocabulary, text: str, cursor: int
    ) -> None:
        self._vocabulary = vocabulary
        self._text, self._code = text, blanked(text)
        #: Where the expression that is being evaluated stands in the text.
        self._place = cursor
        self._words = SheetWords()
        self._bound = {"_self": box.handle, **shared, **(box.private or {})}
        self._hops = 0

    def everything(self, word: str) -> dict[str, str]:
        written = set(re.findall(rf"(?<![\w.]){_WORD}", self._code)) - {word}
        given = {name: dict.get(self._vocabulary, name) for name in self._vocabulary.names()}
        return (
            dict.fromkeys(written, "")
            | {name: _kind(value) for name, value in (given | self._bound).items()}
            | dict.fromkeys(keyword.kwlist, "keyword")
        )

    def sources(self, start: str) -> dict[str, Any]:
        """The words that begin a chain, but for those whose names a box has bound."""
        shipped = {name: getattr(pictures, name) for name in pictures.__all__}
        found = {"picture": _engine.picture} | shipped | self._words.starting(start, sources=True)
        return {name: it for name, it in found.items() if name not in self._bound}

    def steps(self, start: str) -> dict[str, Any]:
        """All that can be called on a picture."""
        methods = (name for name, kind in _members(_PICTURE).items() if kind == "function")
        shipped = {name: getattr(_engine.Picture, name) for name in methods}
        return shipped | self._words.starting(start, sources=False)

    def evaluate(self, source: str) -> Any:
        """What an expression is, or MISSING if that cannot be told."""
        self._hops += 1
        with suppress(Exception):
            if self._hops <= _MAX_HOPS:
                return self._value(ast.parse(f"({source}\n)", mode="eval").body)
        return MISSING

    def _gives_picture(self, node: ast.expr) -> bool:
        with suppress(Exception):
            return _is_picture(self._value(node))
        return False

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(owner, name):
                if not _is_picture(value := self._value(owner)):
                    return _member(value, name)
                return self._words.find(name, source=False) or _member(_PICTURE, name)
            case ast.Subscript(owner, ast.Constant(key)) if is_trusted(it := self._value(owner)):
                return it[key]
            case ast.Call(function):
                return _result(self._value(function))
            case ast.BinOp(_, ast.LShift(), right):
                return self._value(right)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right):
                return _PICTURE if any(map(self._gives_picture, (right, left))) else MISSING
            case ast.UnaryOp(ast.USub(), operand) if self._gives_picture(operand):
                return _PICTURE
        return MISSING

    def _named(self, name: str) -> Any:
        if name in self._bound:
            return self._bound[name]
        assignments = list(re.finditer(rf"^[ \t]*{name}[ \t]*=(?!=)", self._code, re.M))
        earlier = [it for it in assignments if self._end_of_statement(it.end()) < self._place]
        if earlier and (value := self._assigned(earlier[-1])) is not MISSING:
            return value
        if name == "cl":
            return Instance(self._vocabulary["OpenCLSystem"])
        if name in ("_previous", "_below"):
            return _PICTURE  # asking for the real one would make the canvas keep it
        if word := self._words.find(name, source=True):
            return word
        if name in self._vocabulary.names():
            return getattr(pictures, name) if name in pictures.__all__ else self._vocabulary[name]
        if found := re.findall(
            rf"^\s*import ([\w.]+) as {name}\b|^\s*import {name}\b", self._text, re.M
        ):
            return sys.modules.get(found[-1] or name, MISSING)
        # A function may use a name that is assigned below it.
        later = [it for it in assignments if it.start() > self._place]
        return self._assigned(later[-1]) if later else MISSING

    def _assigned(self, assignment: re.Match[str]) -> Any:
        """Its names mean what they did on its line, so `p = p.blur()` is no circle."""
        outer, self._place = self._place, assignment.start()
        start = assignment.end()
        value = self.evaluate(self._text[start : self._end_of_statement(start)])
        self._place = outer
        return value

    def _end_of_statement(self, start: int) -> int:
        depth, limit = 0, min(start + _REACH, len(self._code))
        for found in _STRUCTURE.finditer(self._code, start, limit):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if depth < 0 or (depth == 0 and found[0] in ";\n"):
                return found.start()
        return limit


def _is_picture(value: Any) -> bool:
    kind = value.kind if type(value) is Instance else type(value)
    return issubclass(kind, _engine.Picture)


def is_trusted(value: Any) -> bool:
    return str(type(value).__module__).partition(".")[0] in _TRUSTED


def _member(owner: Any, name: str) -> Any:
    if isinstance(owner, Instance):
        found = inspect.getattr_static(owner.kind, name)
        return _result(found.fget) if isinstance(found, property) else getattr(owner.kind, name)
    if is_trusted(owner):
        return getattr(owner, name)
    found = inspect.getattr_static(owner, name)
    return _result(found.fget) if isinstance(found, property) else found


def _members(owner: Any) -> dict[str, str]:
    if owner is MISSING:
        return {}
    target = owner.kind if isinstance(owner, Instance) else owner
    names = dir(target) if is_trusted(target) else object.__dir__(target)
    ours = (target if isinstance(target, type) else type(target)).__module__.startswith("afield")
    fields = vars(target) if isinstance(target, ModuleType) else None
    return {
        name: _kind(
            fields.get(name) if fields is not None else inspect.getattr_static(target, name, None)
        )
        for name in names
        if not (ours and name.startswith("_"))
    }


def _kind(value: Any) -> str:
    if isinstance(value, ModuleType):
        return "module"
    if isinstance(value, type):
        return "class"
    if isinstance(value, property):
        return "property"
    return "function" if callable(value) and not isinstance(value, Self) else "instance"


def _result(function: Any) -> Any:
    """Goes by the annotation, or by the signature that pybind11 puts in a docstring."""
    if isinstance(function, type):
        return Instance(function)
    if isinstance(function, SheetWord):
        return _PICTURE
    kind = getattr(function, "__annotations__", {}).get("return")
    if kind is None and (found := re.search(r"\) -> ([\w.]+)", function.__doc__ or "")):
        kind = found[1]
    if isinstance(kind, str):
        name = kind.rpartition(".")[2]
        kind = getattr(function, "__globals__", {}).get(name) or getattr(_engine, name, None)
    return Instance(kind) if isinstance(kind, type) and kind is not Any else MISSING


def start_of(code: str, end: int) -> int:
    """Where the chain of names, calls and subscripts that ends at `end` begins. Before a dot it
    may go on from an earlier line."""
    depth, at_dot = 0, code[end] == "."
    for index in range(end - 1, max(end - _REACH, 0) - 1, -1):
        character = code[index]
        if at_dot and (character.isspace() or character == "\\"):
            continue
        at_dot = character == "."
        depth += (character in ")]") - (character in "([")
        if depth < 0 or not (depth or character.isalnum() or character in "_.(["):
            return index + 1
    return max(end - _REACH, 0)


def _call(names: Names, before: str, code: str) -> list[CallSignature]:
    """The signature of the innermost call that is open at the cursor."""
    depth = commas = 0
    for index in range(len(code) - 1, max(len(code) - _REACH, 0) - 1, -1):
        character = code[index]
        depth += (character in ")]}") - (character in "([{")
        commas += character == "," and depth == 0
        if depth < 0:
            callee = before[start_of(code, index) : index]
            if character == "(" and callee:
                named = re.search(rf"[(,]\s*({_WORD})\s*=(?!=)[^,]*$", code[index:])
                return signature_of(names.evaluate(callee), callee, named[1] if named else commas)
            depth = commas = 0
    return []


def signature_of(function: Any, callee: str, argument: int | str) -> list[CallSignature]:
    if isinstance(function, SheetWord):
        return _spelled(callee, _split(function.parameters), function.doc, argument)
    if not callable(function) or not is_trusted(function):
        return []
    doc = inspect.getdoc(function) or ""
    try:
        signature = inspect.signature(function)
        bare = [it.replace(annotation=it.empty) for it in signature.parameters.values()]
        parts = [str(it) for it in bare]
    except (ValueError, TypeError):
        if isinstance(function, type):
            doc = f"{function.__init__.__doc__}\n{doc}"  # type: ignore[misc]
        found = list(re.finditer(r"^(?:\d+\. )?[\w.]+\((.*?)\)(?: -> .*)?$", doc, re.M))
        if not found:
            return []
        first = found[1] if len(found) > 1 and "Overloaded" in doc else found[0]
        doc = doc[first.end() :]
        typed = _split(first[1])
        parts = [re.sub(r": .*?( = |$)", lambda it: it[1].strip(), part) for part in typed]
    return _spelled(callee, parts, doc, argument)


def _split(parameters: str) -> list[str]:
    """At each comma that comes before a parameter, and is not within brackets."""
    before_one = r", (?=\*{0,2}\w+[:,=]|[*/](?:,|$)|\*{0,2}\w+$)"
    return re.split(before_one + r"(?![^[]*\])(?![^(]*\))", parameters)


def _spelled(callee: str, parts: list[str], doc: str, argument: int | str) -> list[CallSignature]:
    parts = [part for part in parts if part not in ("self", "*", "/", "")]
    if isinstance(argument, str):
        places = (index for index, part in enumerate(parts) if part.partition("=")[0] == argument)
        argument = next(places, len(parts))
    text = f"{callee.rpartition('.')[2]}({', '.join(parts)})"
    index = argument if argument < len(parts) else None
    return [CallSignature(text, index, doc.strip().partition("\n\n")[0])]
