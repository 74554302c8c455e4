"""What the editor knows about source text: languages, positions and indentation."""

import re
import textwrap
from bisect import bisect_left
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from typing import NamedTuple

INDENT = "    "
_FARTHEST_BRACKET = 500  # lines

# The texts that a box can have, in the order of their tabs.
TEXTS = {
    ".py": "Python",
    ".vert": "Vertex",
    ".geom": "Geometry",
    ".frag": "Fragment",
    ".cl": "OpenCL",
}


class Place(NamedTuple):
    """Both count from 0, and the column counts characters."""

    line: int
    column: int


def language_of(path: str) -> str:
    """`python`, `glsl`, `opencl`, `toml` or `text`."""
    match PurePosixPath(path).suffix.lower():
        case ".py":
            return "python"
        case ".vert" | ".geom" | ".frag" | ".glsl" | ".fs" | ".vs":
            return "glsl"
        case ".cl" | ".h" | ".clh":
            return "opencl"
        case ".toml":
            return "toml"
    return "text"


def place_at(text: str, offset: int) -> Place:
    return Place(text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1)


def offset_of(text: str, place: Place) -> int:
    return len(text) - len(text.split("\n", place.line)[-1]) + place.column


def difference(old: str, new: str) -> tuple[Place, Place, str]:
    """The one span of `old` to replace, and with what, to make it `new`."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    return place_at(old, head), place_at(old, len(old) - tail), new[head : len(new) - tail]


def _shared(a: str, b: str) -> int:
    """How many characters both start with. Bisection keeps the comparing out of Python's loop."""
    return bisect_left(range(min(len(a), len(b))), True, key=lambda n: a[: n + 1] != b[: n + 1])


def changed_lines(old: str, new: str) -> list[tuple[str, int, str]]:
    """A diff, as a sign, a line's number and its text. The sign "@" stands for lines left out."""
    before, after = old.split("\n"), new.split("\n")
    rows = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(5):
        rows.append(("@", 0, ""))
        for kind, a, b, c, d in group:
            rows += [(" " if kind == "equal" else "-", n + 1, before[n]) for n in range(a, b)]
            rows += [("+", n + 1, after[n]) for n in range(c, d) if kind != "equal"]
    return rows[1:]


def moved_line(old: str, new: str, line: int) -> int:
    """Where a line of `old`, counted from 1, stands in `new`."""
    start, end, text = difference(old, new)
    if Place(line - 1, 0) < end:
        return min(line, start.line + 1 + text.count("\n"))
    return line + text.count("\n") - (end.line - start.line)


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def next_indentation(before: str, language: str) -> str:
    """How to indent the line that Enter opens after `before`."""
    indent = indentation(before)
    step = "\t" if "\t" in indent else INDENT
    code = code_of(before, language).strip()
    if code.endswith(("{", "[", "(")) or (language == "python" and code.endswith(":")):
        return indent + step
    ends_block = re.match(r"(return|pass|break|continue|raise)\b", code)
    if language == "python" and ends_block and code.count("(") == code.count(")"):
        return indent.removesuffix(step)
    return indent


_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_NOT_CODE = {True: re.compile(rf"{_STRING}|#.*"), False: re.compile(rf"{_STRING}|//.*|/\*.*?\*/")}


def code_of(line: str, language: str) -> str:
    """The line with its comments blanked and its strings masked, every column in its place."""
    return _NOT_CODE[language in ("python", "toml")].sub(
        lambda found: ("'" if found[0][0] in "'\"" else " ") * len(found[0]), line
    )


def ends_in_string(line: str, language: str) -> bool:
    return any(quote in _NOT_CODE[language in ("python", "toml")].sub("", line) for quote in "'\"")


def runnable(text: str, start: Place, selection: str) -> str:
    """A selection as Python can run it, though it was taken from inside a block."""
    lead = text.split("\n")[start.line][: start.column]
    return textwrap.dedent(selection if lead.strip() else lead + selection).lstrip(" \t")


def opening_indentation(text: str, after: Place, language: str) -> str | None:
    """The indentation of the line that opens the bracket which closes just before `after`."""
    lines = text.split("\n", after.line + 1)[: after.line + 1]
    lines[-1] = lines[-1][: after.column]
    depth = 0
    for line in reversed(lines[-_FARTHEST_BRACKET:]):
        for character in reversed(code_of(line, language)):
            depth += (character in ")]}") - (character in "([{")
            if depth == 0:
                return indentation(line)
    return None
