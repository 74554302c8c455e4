"""Finds where a string of kernel or shader source was written, so that errors name that line."""

import ast
import functools
import linecache
import sys
from collections.abc import Iterator

from afield._paths import is_afields

Place = tuple[str, int]

_texts: dict[str, str] = {}


class Placed(str):
    """Source text that knows the file and line of each of its lines."""

    places: list[Place]

    def __new__(cls, text: str, places: list[Place]) -> "Placed":
        """Lines past the end of `places` follow on from its last."""
        placed = super().__new__(cls, text)
        placed.places = places
        return placed


def register(file: str, text: str | None) -> None:
    """Note the Python text now running as `file`, whose strings other files may use."""
    _texts.pop(file, None)
    if text is not None:
        _texts[file] = text


def lines_of(source: str) -> list[Place]:
    """The place of each line of `source`. Text that no literal explains stands at the caller."""
    if isinstance(source, Placed):
        return source.places
    callers = list(_callers())
    wanted = source.splitlines()
    best: list[Place | None] = []
    found = 0
    files = dict.fromkeys([*(file for file, _ in callers), *reversed(_texts)])
    probes = sorted({line.strip() for line in wanted}, key=len, reverse=True)[:8]
    for file in files:
        text = _texts.get(file) or "".join(linecache.getlines(file))
        if not any(probe and probe in text for probe in probes):
            continue
        near = next((line for name, line in callers if name == file), 0)
        places = _match(wanted, file, text, near)
        count = sum(place is not None for place in places)
        if count > found:
            best, found = places, count
        if found == len(wanted):
            break
    if not found:
        return [callers[0]] * len(wanted) if callers else []
    return _fill(best)


def _callers() -> Iterator[Place]:
    frame = sys._getframe().f_back
    while frame is not None:
        file = frame.f_code.co_filename
        if not is_afields(file):
            yield file, frame.f_lineno
        frame = frame.f_back


def _match(wanted: list[str], file: str, text: str, near: int) -> list[Place | None]:
    """Claims runs of `wanted` for the file's literals, the longest and nearest first."""
    places: list[Place | None] = [None] * len(wanted)
    # Indentation is ignored, since sources often pass through textwrap.dedent or strip.
    stripped = [line.strip() for line in wanted]
    starts: dict[str, list[int]] = {}
    for index, line in enumerate(stripped):
        starts.setdefault(line, []).append(index)
    for lines, numbers in sorted(
        _literals(text), key=lambda it: (-len(it[0]), abs(it[1][0] - near))
    ):
        for start in starts.get(lines[0], ()):
            span = slice(start, start + len(lines))
            if stripped[span] == lines and not any(places[span]):
                places[span] = [(file, number) for number in numbers]
                break
    return places


def _fill(places: list[Place | None]) -> list[Place]:
    """A line that no literal holds whole, as in an f-string, is counted from its neighbours."""
    known = [(index, place) for index, place in enumerate(places) if place]
    filled = []
    at = 0
    for index in range(len(places)):
        while at + 1 < len(known) and known[at + 1][0] <= index:
            at += 1
        anchor, (file, line) = known[at]
        filled.append((file, max(1, line + index - anchor)))
    return filled


@functools.lru_cache(maxsize=32)
def _literals(text: str) -> list[tuple[list[str], list[int]]]:
    """Each unbroken run of string lines in Python text, stripped, with their line numbers."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    rows = text.split("\n")
    runs = []
    inner: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            inner.update(node.values)
            value = "".join(
                str(p.value) if isinstance(p, ast.Constant) else "{}" for p in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inner:
            value = node.value
        else:
            continue
        lines: list[str] = []
        numbers: list[int] = []
        for line, number in _number(value, rows, node.lineno, node.end_lineno or node.lineno):
            # A line that formatting will change ends a run.
            if "{}" in line or "%" in line:
                runs.append((lines, numbers))
                lines, numbers = [], []
            if line or lines:
                lines.append(line)
                numbers.append(number)
            if "{}" in line or "%" in line:
                runs.append((lines, numbers))
                lines, numbers = [], []
        while lines and not lines[-1]:
            del lines[-1], numbers[-1]
        runs.append((lines, numbers))
    return [run for run in runs if run[0]]


def _number(value: str, rows: list[str], first: int, last: int) -> Iterator[tuple[str, int]]:
    """Pairs a literal's lines with rows of its file. Escapes can put the two out of step."""
    row = first
    for line in value.splitlines():
        line = line.strip()
        ahead = range(row, min(row + 3, last) + 1)
        row = next((n for n in ahead if line and line in rows[n - 1]), row)
        yield line, row
        if f"{line}\\n" not in rows[row - 1]:
            row = min(row + 1, last)
