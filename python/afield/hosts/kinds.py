"""Tells from a file's text which host it was written for.

`afield effects` calls it in a process that loads no engine, so it cannot use the tokenizer.
"""

import re

from afield.hosts.dialects import dialect_of

#: For a file too broken to tell by its text.
KINDS_BY_SUFFIX = {".fuse": "fuse", ".fs": "isf", ".isf": "isf"}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_HEADER = re.compile(r"/\*\s*(?=\{)")
_BEFORE_HEADER = re.compile(r"\s+|//[^\n]*\n|/\*.*?\*/", re.DOTALL)
_OBJECT = re.compile(r'\{\s*(?:"|\}\s*\*/)')
_HEADER_KEY = re.compile(r'"(?:ISFVSN|INPUTS|PASSES|CATEGORIES)"')
_KERNEL = re.compile(r"\b(?:__)?kernel\s+(?:__attribute__[^;{}]{0,400}?)?\bvoid\b")
_PATCH = re.compile(r"\b__(?:rd|wr)\b|\bvoid\s+main\s*\(")


def header_start(text: str) -> int | None:
    """Where the JSON of an ISF file begins. Only other comments, such as a licence, precede it."""
    # A loop, since Debian 12's Python, 3.11.2, matches possessive repeats wrongly.
    at = 0
    while not (header := _HEADER.match(text, at)):
        if not (before := _BEFORE_HEADER.match(text, at)):
            return None
        at = before.end()
    return header.end()


def is_json(text: str) -> bool:
    """twigl's code can start with a brace too."""
    return re.match(r'\s*(?:\[|\{\s*["}])', text) is not None


def kind_of(text: str) -> str | None:
    """ "fuse", "isf", "shadertoy", "patch", a dialect's kind, or "kernel" for OpenCL with no
    mark of any host."""
    if is_json(text):
        return "shadertoy" if '"renderpass"' in text else None
    if re.search(r"^[ \t]*FuRegisterClass\s*\(", text, re.MULTILINE):
        return "fuse"
    if (start := header_start(text)) is not None and _OBJECT.match(text, start):
        return "isf"
    code = _COMMENT.sub(" ", text)
    if re.search(r"\bmain(?:Image|Sound)\b", code) and not re.search(r"\bvoid\s+main\s*\(", code):
        return "shadertoy"
    if _KERNEL.search(code):
        return "patch" if _PATCH.search(code) else "kernel"
    if _HEADER_KEY.search(text):
        return "isf"
    dialect = dialect_of(text)
    return dialect.kind if dialect else None
