"""sheet.toml as a text in the editor, while the panels and other programs go on changing it."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from afield.editor.documents import Document
from afield.editor.show_state import ShowState, value_at
from afield.errors import Error
from afield.protocol.faults import Fault
from afield.sheet import parse_settings
from afield.sheet.changes import Change, changed
from afield.sheet.controls import key_path

#: Characters. A longer text would slow each key, so it is checked only when it is saved.
_LONGEST_CHECKED = 32 << 10


@lru_cache(maxsize=4)
def _parsed(text: str, file: str) -> tuple[dict[str, Any] | None, list[Fault]]:
    try:
        settings, warnings = parse_settings(text, file)
    except Error as error:
        return None, [Fault.of(error)]
    return settings, [Fault.of(warning) for warning in warnings]


def faults_in(document: Document, show: ShowState) -> list[Fault]:
    """Its mistake, or else its unknown keys, as the text now stands."""
    if len(document.text) <= _LONGEST_CHECKED:
        return _parsed(document.text, document.path)[1]
    return [show.settings_error] if show.settings_error and not document.dirty else []


def catch_up(document: Document) -> None:
    """Take a change on disk into the unsaved text. Where both set one key, it stays a conflict."""
    if not document.conflict or document.sending is not None:
        return
    merged = document.merged()
    if merged is None or (_is_toml(document.text) and not _is_toml(merged)):
        merged = _merged_by_keys(document)
    if merged is not None:
        document.text, document.base = merged, document.disk


def retyped(before: str | None, after: str, show: ShowState) -> list[str]:
    """The live parameters whose saved values differ between two texts."""
    live = [address for address, it in show.parameters.items() if it.holder == "live"]
    old, new = (_parsed(text, "")[0] if live else None for text in (before or "", after))
    paths = {address: key_path(address, "params") for address in live if new is not None}
    old = show.settings if old is None else old
    return [
        address for address, path in paths.items() if value_at(old, path) != value_at(new, path)
    ]


def _is_toml(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        tomllib.loads(text)
        return True
    return False


def _merged_by_keys(document: Document) -> str | None:
    """Both sides often add to the end of the file, which no merge of lines can settle."""
    texts = (document.base or "", document.disk or "", document.text)
    if document.disk is None or not all(map(_is_toml, texts)):
        return None
    base, theirs, mine = map(tomllib.loads, texts)
    changes = list(_differences(base, theirs, []))
    if any(value_at(mine, path) not in (value_at(base, path), value) for path, value in changes):
        return None
    with suppress(Error):
        merged = changed(document.text, changes, document.path)
        # A comment that the other side wrote has no key to go with.
        comments = {it for it in texts[1].split("\n") if "#" in it} - {*texts[0].split("\n")}
        return merged if all(it[it.index("#") :] in merged for it in comments) else None
    return None


def _differences(old: Any, new: Any, path: list[str]) -> Iterator[Change]:
    if isinstance(new, dict) and isinstance(old, dict | None):
        for key in (old or {}) | new:
            yield from _differences((old or {}).get(key), new.get(key), [*path, key])
    elif old != new:
        yield path, new
