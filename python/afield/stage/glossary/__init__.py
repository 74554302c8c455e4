"""What the names of GLSL, of OpenCL C and of a box mean, from the tables beside this file."""

import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

#: What the letters in a table's forms stand for.
_LETTERS = {
    "glsl": {
        "T": "float or vecN",
        "I": "int or ivecN",
        "U": "uint or uvecN",
        "B": "bool or bvecN",
        "M": "a matrix",
    },
    "opencl": {"T": "float or floatN", "I": "whole numbers", "G": "any scalar or vector"},
}
_NAME = re.compile(r"[\w*{}]+(?=\(.)|[\w*{}]+$")


class Entry(NamedTuple):
    forms: list[str]
    meaning: str


@cache
def entries(table: str) -> dict[str, Entry]:
    """By name, which may end in a *."""
    found: dict[str, Entry] = {}
    for line in Path(__file__).with_name(f"{table}.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        forms, _, meaning = line.partition(" | ")
        for form in forms.split("; "):
            widths = ("2", "3", "4", "8", "16") if "{N}" in form else ("",)
            for each in (form.replace("{N}", width) for width in widths):
                found.setdefault(_NAME.findall(each)[0], Entry([], meaning)).forms.append(each)
    return found


def look_up(table: str, name: str) -> tuple[str, str] | None:
    """Its forms, a line each, and what it does."""
    known = entries(table)
    patterns = (it for it in known if it.endswith("*") and fnmatchcase(name, it))
    if (key := name if name in known else next(patterns, None)) is None:
        return None
    forms = "\n".join(known[key].forms).replace(key, name)
    used = set(re.findall(r"\b[A-Z]\b", forms))
    letters = [f"{it} is {words}" for it, words in _LETTERS.get(table, {}).items() if it in used]
    return forms, known[key].meaning + (f"\n{', '.join(letters)}." if letters else "")
