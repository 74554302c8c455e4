"""What the browser offers: the gallery's sheets and the chain's words, and a search of them."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from afield._paths import SHIPPED
from afield.sheet import gallery

THUMBNAILS = SHIPPED / "thumbnails"
SHEETS, SOURCES = "Sheets", "Sources"


class Entry(NamedTuple):
    name: str
    #: SHEETS, SOURCES, or another group of words, such as "Geometry".
    group: str
    about: str
    signature: str = ""
    #: A call of the word that shows what it does.
    example: str = ""

    @property
    def thumbnail(self) -> Path:
        return THUMBNAILS / ("sheets" if self.group == SHEETS else "words") / f"{self.name}.png"


@functools.cache
def entries() -> list[Entry]:
    """Only a stage can read the words' files, so tools/words.py has listed them."""
    sheets = [Entry(name, SHEETS, _about(folder)) for name, folder in gallery().items()]
    words = msgspec.json.decode((THUMBNAILS / "words.json").read_bytes(), type=list[Entry])
    return [*sheets, *words]


def search(words: str) -> dict[str, list[Entry]]:
    """By group, those that have each of the words. Groups and entries whose names fit are first."""
    wanted = words.casefold().split()

    def has_all(text: str) -> bool:
        return all(word in text.casefold() for word in wanted)

    found = (it for it in entries() if has_all(f"{it.name} {it.group} {it.about} {it.signature}"))
    groups: dict[str, list[Entry]] = {}
    for entry in sorted(found, key=lambda it: ([it.name] != wanted, not has_all(it.name))):
        groups.setdefault(entry.group, []).append(entry)
    return groups


def insertion(entry: Entry, line: str, column: int) -> tuple[int, str]:
    """Where in a line of Python a word goes, with the cursor at `column`, and its text there."""
    before = line[:column].rstrip()
    if entry.group == SOURCES:
        return column, entry.example if line.strip() else f"{entry.example}.show()"
    if not line.strip():
        return column, f"_below.{entry.example}.show()"
    if not before or re.search(r"\.show\b", before):
        # Nothing can go before a chain, nor after its end.
        shown = re.search(r"\.show\(", line)
        return shown.start() if shown else len(line.rstrip()), f".{entry.example}"
    if before.endswith("."):
        return column, entry.example + "." * line[column:][:1].isalpha()
    return column if before.endswith(")") else _end_of_call(line, column), f".{entry.example}"


def _end_of_call(line: str, column: int) -> int:
    """Of the call whose name or brackets the column is in, or else the end of the line."""
    depth = line[:column].count("(") - line[:column].count(")")
    outer = depth if re.match(r"(?:[A-Za-z_]\w*)?\(", line[column:]) else depth - 1
    for end, letter in enumerate(line[column:], column + 1):
        depth += (letter == "(") - (letter == ")")
        if letter == ")" and depth == outer:
            return end
    return len(line.rstrip())


def _about(folder: Path) -> str:
    """The whole sentences in the line of comment that a sheet's files open with."""
    files = [*folder.glob("*.toml"), *sorted(folder.glob("[!_]*.py")), *folder.glob("[!_]*.*")]
    for file in files:
        if opening := re.match(r"(?:#include.*\n)?(?:#|//) (.*\.)\s", file.read_text("utf-8")):
            return opening[1]
    return ""
