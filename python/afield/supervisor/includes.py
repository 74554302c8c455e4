"""Finds included files that are not among the sheet's own source, so that they can be followed."""

import contextlib
import os
import re
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from afield.errors import Error
from afield.platform.paths import within
from afield.sheet import read_text

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n\0]{1,1000})[">]')
_MAX_FOUND = 500


def foreign_texts(root: Path, paths: Iterable[str]) -> dict[str, str | None]:
    """The text of each of these files that can be read."""
    texts = {}
    for path in paths:
        with contextlib.suppress(Error):
            texts[path] = read_text(root / path)
    return texts


def foreign_includes(root: Path, files: Mapping[str, str | None], own: Container[str]) -> set[str]:
    """What `files` include, at any depth. Paths are absolute only outside `root`.

    This errs towards too many: the engine alone decides what an #include means.
    """
    found: set[str] = set()
    unread = list(files.items())
    while unread and len(found) < _MAX_FOUND:
        includer, text = unread.pop()
        for name in _INCLUDE.findall(text or ""):
            for folder in ((root / includer).parent, root):
                path = within(os.path.normpath(folder / name), root)
                if path not in own and path not in found and os.path.isfile(root / path):
                    found.add(path)
                    unread += foreign_texts(root, [path]).items()
    return found
