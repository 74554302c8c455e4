"""Knows a number that is being dragged, so that its changes need not wait for the cue.

Once the cue has proved an edit that changed only fractional numbers of a kernel or shader, those
are like sliders. The engine alone decides which are live: this only decides who waits.
"""

import io
import itertools
import re
import tokenize
from collections.abc import Mapping

_NUMBER = re.compile(
    r"((?:[-+][ \t]?){0,3}(?<![\w.])(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?)"
)
#: A step of 0 there would never end, which is just what the cue is for.
_LOOP = re.compile(r"\b(for|while)\s*\(")


class Drags:
    """Each method is given the text that the show has, and an edit to it."""

    def __init__(self) -> None:
        #: By path, the indices of those numbers among its own.
        self._proved: dict[str, set[int]] = {}

    def prove(self, shown: Mapping[str, str], edit: Mapping[str, str | None]) -> None:
        for path, text in edit.items():
            changed = changed_numbers(shown.get(path), text)
            if changed is None or text is None:
                self._proved.pop(path, None)
            else:
                self._proved.setdefault(path, set()).update(_harmless(path, text, changed))

    def continues(self, shown: Mapping[str, str], edit: Mapping[str, str | None]) -> bool:
        """Whether it changes proved numbers, and nothing else."""
        return all(
            path in self._proved
            and (changed := changed_numbers(shown.get(path), text))
            and changed <= self._proved[path]
            for path, text in edit.items()
        )


def changed_numbers(before: str | None, after: str | None) -> set[int] | None:
    """The indices of the numbers that differ, or None if anything else does."""
    if before is None or after is None:
        return None
    old, new = _NUMBER.split(before), _NUMBER.split(after)
    if [it.rstrip(" \t") for it in old[::2]] != [it.rstrip(" \t") for it in new[::2]]:
        return None
    return {n for n, pair in enumerate(zip(old[1::2], new[1::2], strict=True)) if len({*pair}) > 1}


def _harmless(path: str, text: str, indices: set[int]) -> set[int]:
    """Those that are neither in the head of a loop nor Python's own."""
    try:
        pythons = _python_numbers(text) if indices and path.lower().endswith(".py") else set()
    except (SyntaxError, tokenize.TokenError):  # a module that nothing imports is not compiled
        return set()
    harmless = set()
    for index, found in enumerate(_NUMBER.finditer(text)):
        if index in indices and found.end() not in pythons:
            line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            if not _LOOP.search(line):
                harmless.add(index)
    return harmless


def _python_numbers(text: str) -> set[int]:
    """Where each ends."""
    starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return {starts[it.end[0] - 1] + it.end[1] for it in tokens if it.type == tokenize.NUMBER}
