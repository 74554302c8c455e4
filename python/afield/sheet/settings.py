"""sheet.toml as data: checked, in one form, and with the defaults a call away."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from afield.errors import Error
from afield.sheet.keys import FORMAT, SHEET
from afield.sheet.lines import KeyLines
from afield.sheet.names import natural_key
from afield.sheet.schema import At, Invalid, table

Settings = dict[str, Any]

DEFAULT_DURATION = 10.0
DEFAULT_FPS = 60.0
_MAX_WARNINGS = 50

# What people type in place of TOML, and the advice for each. The first that matches is given.
_SLIPS = [
    (r"^(<{7}|={7}|>{7})", "finish the merge, and remove its markers"),
    ("[\u201c\u201d\u2018\u2019]", 'use straight quotes (")'),
    ("[\u00a0\u200b\u2212\u2013]", "retype the line, which has a special space or dash in it"),
    (r"^\s*```", "remove the ``` lines that were pasted with it"),
    (r"^\s*(//|;)", "a comment starts with #"),
    (r"^\s*\[[^\]\"']*\w \w[^\]\"']*\]", 'put a name with a space in quotes: [boxes."my box"]'),
    (r"^\s*\[[^\]]*$", "close the heading with ]"),
    (r"^\s*[\w.\"]+\s*:", "write = in place of :"),
    (r"=\s*(True|False|TRUE|FALSE|yes|no|on|off)\b", "write true or false, in lower case"),
    (r"=\s*-?\d+,\d+\s*(#|$)", "write a decimal point in place of the comma"),
    (r"[=\[,]\s*-?\.\d|\d\.\s*([,\]}#]|$)", "put a digit on each side of the point, as in 0.5"),
    (r"=\s*\(", "write a list in square brackets"),
    (r"=\s*\"[^\"]*\\", "put text with a backslash in single quotes"),
    (r"=\s*(?!true\b|false\b)[A-Za-z]", "put text in quotes"),
    (r"=\s*(#|$)", "give a value after the ="),
    (r"\{[^}]*$", "keep a { table } on one line"),
]


class NewerFormat(Error):
    """A sheet that this release must neither play nor change."""


def parse_settings(text: str, file: str = "sheet.toml") -> tuple[Settings, list[Error]]:
    """The settings, and warnings of unknown keys. Raises Error, with the line, for a mistake."""
    try:
        return _check(tomllib.loads(text), text, file)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text, file) from None
    except (RecursionError, ValueError):
        raise Error("a value is nested too deeply, or is too long a number", file, 1) from None


def _check(data: dict[str, Any], text: str, file: str) -> tuple[Settings, list[Error]]:
    given: Any = data.get("format")
    if type(given) in (int, float) and given >= FORMAT + 1:
        message = f"the sheet is in format {given}, and this afield reads format {FORMAT}"
        raise NewerFormat(f"{message}: upgrade afield", file, KeyLines(text).of(("format",)))
    unknown: list[Invalid] = []
    try:
        settings = table(SHEET)(data, At((), unknown))
    except Invalid as error:
        raise Error(error.message, file, KeyLines(text).of(error.path)) from None
    if not unknown:
        return settings, []
    lines = KeyLines(text)
    return settings, [Error(_why(it), file, lines.of(it.path)) for it in unknown[:_MAX_WARNINGS]]


def _why(unknown: Invalid) -> str:
    """A key that is added at the end of the file falls into its last table."""
    key = unknown.path[-1]
    if key not in SHEET:
        return unknown.message
    name = At(unknown.path, []).name
    return f"{name} is unknown: {key} is a top-level key, and those go above the first [table]"


def _syntax_error(complaint: str, text: str, file: str) -> Error:
    rows = text.rstrip("\n").split("\n")
    cause, _, where = complaint.rpartition(" (at ")
    found = re.match(r"line (\d+)", where)
    line = min(int(found[1]), len(rows)) if found else len(rows)
    row = rows[line - 1][:500]
    advice = next((advice for slip, advice in _SLIPS if re.search(slip, row)), None)
    if cause.startswith("Cannot"):
        advice = "give each key and table once"
    elif advice is None and cause.startswith("Unclosed"):
        advice = "look for a missing comma or bracket, here or just above"
    elif advice is None and (row.count('"') % 2 or row.count("'") % 2):
        advice = "close the quotes"
    advice = advice or "write each line as key = value, or as a [heading]"
    return Error(f"this is not valid TOML ({cause[:1].lower()}{cause[1:]}): {advice}", file, line)


def duration(settings: Settings) -> float:
    return float(settings.get("duration", DEFAULT_DURATION))


def frame_rate(settings: Settings) -> float:
    return float(settings.get("fps", DEFAULT_FPS))


def with_seed(settings: Settings, seed: int | None) -> Settings:
    """As `--seed` has them. It replaces the number, and adds no key to a sheet that has none."""
    return settings | {"seed": seed} if seed is not None and "seed" in settings else settings


def _given(settings: Settings, name: str) -> dict[str, Any]:
    given: dict[str, Any] = settings.get("boxes", {}).get(name, {})
    return given


def sheet_order(names: Iterable[str], settings: Settings) -> list[str]:
    """Top to bottom, then left to right; then the boxes with no frame, in natural order."""

    def key(name: str) -> tuple[Any, ...]:
        frame = _given(settings, name).get("frame")
        return (0, frame[1], frame[0], natural_key(name)) if frame else (1, natural_key(name))

    return sorted(names, key=key)


def layer_order(settings: Settings) -> list[str]:
    """Bottom first, in the order of their first boxes, and then those with no box. The order of
    their tables does not count, since saving a value can add a table."""
    boxes, given = settings.get("boxes", {}), settings.get("layers", {})
    named = (boxes[name].get("layer") for name in sheet_order(boxes, settings))
    # The master layer's boxes draw on the mix. With a table, it is a layer like any other.
    mixed = (name for name in named if name != "_master" or name in given)
    return [name for name in dict.fromkeys([*mixed, *given]) if name]


def default_frame(index: int, settings: Settings) -> list[float]:
    """The frame of the `index`th box that has none: it spans the duration, below those that do."""
    return [0.0, _bottom(settings) + index, duration(settings), 1.0]


def _bottom(settings: Settings) -> float:
    frames = (box["frame"] for box in settings.get("boxes", {}).values() if "frame" in box)
    return float(max((y + max(height, 1e-3) for _, y, _, height in frames), default=0.0))


def box_settings(settings: Settings, name: str) -> dict[str, Any]:
    """The box's table, with the defaults filled in. Its `timeout` is None if it has none."""
    return {
        "frame": [0.0, 0.0, duration(settings), 1.0],
        "run": "open",
        "private": False,
        "timeout": None,
        "properties": {},
        "params": {},
        "keys": {},
        "bind": {},
        **_given(settings, name),
    }


def place_boxes(names: Iterable[str], settings: Settings) -> dict[str, dict[str, Any]]:
    """Each box's settings, in sheet order. Those with no frame get rows of their own."""
    placed = {}
    y = _bottom(settings)
    for name in sheet_order(names, settings):
        placed[name] = box_settings(settings, name)
        if "frame" not in _given(settings, name):
            placed[name]["frame"][1] = y
            y += 1.0
    return placed
