"""An effect's text, and the JSON in it, with the line of each part."""

import json
import math
import re
from dataclasses import dataclass
from json import decoder, scanner
from pathlib import Path
from typing import Any, TypeVar

from afield import _engine
from afield.errors import BuildError
from afield.sheet.text import decode

T = TypeVar("T")

# The Mac's JSON reader allows a comma before a closing bracket, so real headers have them.
_STRING_OR_LAST_COMMA = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*"?)|,(?=\s*[\]}])', re.DOTALL)
_NOUNS: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Text:
    path: Path
    text: str

    @staticmethod
    def read(path: Path) -> "Text":
        """As the stage has it, saved or not."""
        return Text(path, decode(_engine.readFile(path), path.as_posix()))

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def error(self, message: str, line: int) -> BuildError:
        return BuildError(message, self.path.as_posix(), line)

    def json(self, what: str, start: int = 0, end: int | None = None) -> Any:
        """The value between two offsets, with each object as a Record."""
        reader: Any = json.JSONDecoder(strict=False)

        def record(place: tuple[str, int], *rest: Any) -> tuple["Record", int]:
            strict, scan = rest[:2]
            starts: list[int] = []

            def noting(text: str, offset: int) -> Any:
                starts.append(offset)
                return scan(text, offset)

            pairs, after = decoder.JSONObject(place, strict, noting, None, list)  # type: ignore[attr-defined]
            return Record(self, place[1], pairs, starts), after

        def kept(found: re.Match[str]) -> str:
            return found[1] or " "

        reader.parse_object = record
        reader.scan_once = scanner.py_make_scanner(reader)  # type: ignore[attr-defined]
        try:
            return reader.decode(
                " " * start + _STRING_OR_LAST_COMMA.sub(kept, self.text[start:end])
            )
        except json.JSONDecodeError as error:
            cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
            raise self.error(
                f"{what} is not valid JSON: {cause}", self.line_at(error.pos)
            ) from None
        except (RecursionError, ValueError):
            raise self.error(
                f"{what} nests too deeply, or has too long a number", self.line_at(start)
            ) from None


class Record(dict[str, Any]):
    """A JSON object whose errors stand on the line of the key at fault. Keys ignore case."""

    def __init__(
        self, source: Text, start: int, pairs: list[tuple[str, Any]], starts: list[int]
    ) -> None:
        super().__init__(pairs)
        self._source = source
        self._start = start
        self._parts = {k.lower(): (v, at) for (k, v), at in zip(pairs, starts, strict=True)}

    def value(self, key: str) -> Any:
        return self._parts.get(key.lower(), (None,))[0]

    def line(self, key: str = "") -> int:
        return self._source.line_at(self._parts.get(key.lower(), (None, self._start))[1])

    def error(self, message: str, key: str = "") -> BuildError:
        return self._source.error(message, self.line(key))

    def take(self, key: str, kind: type[T], default: T | None = None) -> T:
        """A str, list or dict. With no default, the key must be there."""
        value = self.value(key)
        if value is None and default is not None:
            return default
        if value is None:
            raise self.error(f'"{key}" is missing')
        if not isinstance(value, kind):
            raise self.error(f'"{key}" should be {_NOUNS[kind]}, not {_shown(value)}', key)
        return value

    def records(self, key: str) -> list["Record"]:
        items: list[Any] = self.take(key, list, [])
        for item in items:
            if not isinstance(item, Record):
                raise self.error(f'each of "{key}" should be an object, not {_shown(item)}', key)
        return items

    def numbers(self, key: str) -> list[float]:
        """A number or a list of them, in quotes or not. It is empty if the key is missing."""
        value = self.value(key)
        items = [] if value is None else value if isinstance(value, list) else [value]
        try:
            numbers = [float({"true": 1, "false": 0}.get(str(i).lower(), i)) for i in items]
        except (TypeError, ValueError, OverflowError):
            numbers = [math.nan]
        if not all(map(math.isfinite, numbers)):
            raise self.error(f'"{key}" should hold numbers, not {_shown(value)}', key)
        return numbers

    def flag(self, key: str, default: bool = False) -> bool:
        numbers = self.numbers(key)
        return numbers[0] > 0 if numbers else default


def _shown(value: Any) -> str:
    return f"{json.dumps(value):.40}"
