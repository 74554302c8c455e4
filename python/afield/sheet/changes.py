"""Changes the text of sheet.toml, keeping its comments, its order and its unknown keys."""

import contextlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import zip_longest
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Array, InlineTable, Item

from afield.errors import Error
from afield.sheet.controls import key_path
from afield.sheet.folding import Folded
from afield.sheet.keys import FORMAT
from afield.sheet.lines import KeyLines
from afield.sheet.settings import Settings, box_settings, parse_settings

#: The keys that lead to a value, and the value, or None to remove it.
Change = tuple[Sequence[str], Any]

_BY_ADDRESS = ("params", "keys", "bind", "values")
_PLAIN_EASE = ("ease", "linear")
_HEADING = re.compile(r"^\[[^\[\n]*\]", re.MULTILINE)
_CRAMPED_OUTPUT = re.compile(r"^([^#\s].*?(\r?\n))(?=\[\[outputs\]\])", re.MULTILINE)
_CRAMPED = re.compile(r"^([^#\s\[].*?(\r?\n))(\[[^\[\n]*\])", re.MULTILINE)
_CAPTIONED = re.compile(rf"(?<=\n\n)((?:#.*\n)+)({_HEADING.pattern})", re.MULTILINE)


def changed(text: str | None, changes: Iterable[Change], file: str = "sheet.toml") -> str:
    """Raises Error if the text, before or after, is not valid settings."""
    text = f"format = {FORMAT}\n" if text is None else text
    parse_settings(text, file)
    changes = list(changes)
    for keys, _ in changes:
        if not keys or isinstance(keys, str) or not all(isinstance(key, str) for key in keys):
            raise Error("a setting is named by a list of keys", file)
    for (keys, value), (after, then) in zip_longest(changes, changes[1:], fillvalue=((), None)):
        if value is not None and then is None and (moved := _moved(text, after, keys)):
            text = moved
            if parse_settings(text, file)[0][keys[0]][keys[1]] == value:
                continue
        text = _change_folded(text, [*keys], value, file) or _change(text, [*keys], value, file)
    parse_settings(text, file)
    return text


def _moved(text: str, old: Sequence[str], new: Sequence[str]) -> str | None:
    """A table that is made just before its neighbour is removed takes its place and comments."""
    if len(old) == len(new) == 2 and old[0] == new[0] and new[0] in ("layers", "presets"):
        tables = tomllib.loads(text).get(new[0], {})
        if old[1] in tables and new[1] not in tables:
            return KeyLines(text).respelled(tuple(old), tomlkit.key(new[1]).as_string())
    return None


def _change_folded(text: str, keys: list[str], value: Any, file: str) -> str | None:
    """None if the text has nothing to fold, or the change cannot be made that way."""
    folded = Folded(text)
    if folded.text == text:
        return None
    with contextlib.suppress(Error, tomllib.TOMLDecodeError):
        old: Any = tomllib.loads(folded.text)
        for key in _as_written(old, keys):
            old = old.get(key) if isinstance(old, dict) else None
        value = folded.fit(old, value, _meaning)
        return folded.unfolded(_change(folded.text, keys, value, file))
    return None


def _change(text: str, keys: list[str], value: Any, file: str) -> str:
    """tomlkit can misplace a heading among dotted keys, so its work is checked."""
    wanted = tomllib.loads(text)
    path = _as_written(wanted, keys)
    table = wanted
    for depth, key in enumerate(path[:-1], 1):
        if not isinstance(table := table.setdefault(key, {}), dict):
            raise Error(f"{'.'.join(path[:depth])} is not a table", file)
    table[path[-1]] = value
    # tomlkit takes the comment above a heading for the end of the table before it.
    captions = {heading: caption for caption, heading in _CAPTIONED.findall(text)}
    bare = _CAPTIONED.sub(r"\2", text)
    for inline in (False, True):
        with contextlib.suppress(TOMLKitError, tomllib.TOMLDecodeError):
            document = tomlkit.parse(bare)
            if value is None:
                _remove(document, path)
            else:
                _assign(document, path, value, inline)
            after = _HEADING.sub(lambda it: captions.get(it[0], "") + it[0], document.as_string())
            if path[0] == "outputs":  # tomlkit sets no line between these
                after = _CRAMPED_OUTPUT.sub(r"\1\2", after)
            after = _spaced(after, text)
            if _meaning(tomllib.loads(after)) == _meaning(wanted):
                return after
    raise Error(f"{'.'.join(path)} cannot be saved as the file is laid out: set it by hand", file)


def _spaced(after: str, before: str) -> str:
    """tomlkit sets no line between a table that it adds and the next heading."""
    cramped = {heading for _, _, heading in _CRAMPED.findall(before)}
    return _CRAMPED.sub(lambda it: it[0] if it[3] in cramped else "".join(it.groups()), after)


def _meaning(value: Any) -> Any:
    """Without what changes nothing: empty tables, and the ease that a keyframe has anyway."""
    if isinstance(value, list | tuple):
        return [_meaning(item) for item in value]
    if not isinstance(value, dict):
        return value if value == value else "nan"
    items = ((key, _meaning(item)) for key, item in value.items())
    return {k: item for k, item in items if item not in (None, {}) and (k, item) != _PLAIN_EASE}


def renamed(
    text: str, box: str, to: str, file: str = "sheet.toml", pictures: Iterable[str] = ()
) -> str:
    """The text with the box's entries, and its values in presets, under another name. Any that had
    that name are dropped. The cues that start or stop it follow, as do the parameters at `pictures`
    wherever they name it."""
    settings = parse_settings(text, file)[0]
    mentions = (*picture_changes(settings, box, to, pictures), *_cue_changes(settings, box, to))
    text = changed(text, mentions, file)
    data = tomllib.loads(text)
    moves: list[tuple[tuple[str, ...], str, str]] = []
    if box in data.get("boxes", {}):
        moves.append((("boxes",), box, to))
    for name, preset in data.get("presets", {}).items():
        own = [key for key in preset.get("values", {}) if key.partition(".")[0] == box]
        moves += [(("presets", name, "values"), it, to + it.removeprefix(box)) for it in own]
    for table, old, new in moves:
        if new in reduce(getitem, table, data):
            text = changed(text, [([*table, new], None)], file)
        text = KeyLines(text).respelled((*table, old), tomlkit.key(new).as_string())
    return text


def _cue_changes(settings: Settings, box: str, to: str) -> Iterator[Change]:
    for preset, table in settings.get("presets", {}).items():
        for key in ("start", "stop"):
            if box in table.get(key, ()):
                yield ["presets", preset, key], [to if it == box else it for it in table[key]]


def picture_changes(
    settings: Settings, old: str, new: str, addresses: Iterable[str]
) -> Iterator[Change]:
    """Has these parameters name another picture, in their saved values, their keys and presets."""
    for address in addresses:
        owner, _, name = address.partition(".")
        own = box_settings(settings, owner)
        if own["params"].get(name) == old:
            yield key_path(address, "params"), new
        keys = own["keys"].get(name, ())
        if any(key["value"] == old for key in keys):
            keys = [key | {"value": new} if key["value"] == old else key for key in keys]
            yield key_path(address, "keys"), _meaning(keys)
        for preset, table in settings.get("presets", {}).items():
            if table.get("values", {}).get(address) == old:
                yield ["presets", preset, "values", address], new


def _as_written(document: Any, path: list[str]) -> list[str]:
    """The parameter "blur.radius" may have been written as `blur.radius`, which is two keys."""
    if len(path) > 1 and path[-2] in _BY_ADDRESS:
        nested = [*path[:-1], *path[-1].split(".")]
        for key in nested:
            if not isinstance(document, Mapping) or key not in document:
                return path
            document = document[key]
        return nested
    return path


def _remove(table: Any, path: list[str]) -> None:
    for key in path[:-1]:
        table = table.get(key)
        if not isinstance(table, Mapping):
            return
    if path[-1] in table:
        del table[path[-1]]


def _assign(table: Any, path: list[str], value: Any, inline: bool) -> None:
    depth = 0
    while depth < len(path) - 1 and path[depth] in table:
        table = table[path[depth]]
        inline = inline or isinstance(table, InlineTable)
        depth += 1
    for key in reversed(path[depth + 1 :]):
        value = {key: value}
    _merge(table, path[depth], value, depth, inline)


def _merge(table: Any, key: str, value: Any, depth: int, inline: bool) -> None:
    """Only what differs is written, so the rest keeps its spelling and its comments."""
    old = table.get(key)
    if isinstance(old, Mapping) and isinstance(value, dict):
        inline = inline or isinstance(old, InlineTable)
        for gone in [name for name in old if value.get(name) is None]:
            del table[key][gone]
        for name, item in value.items():
            if item is not None:
                _merge(table[key], name, item, depth + 1, inline)
    elif isinstance(old, Array | AoT) and _holds_tables(old) and _holds_tables(value):
        _merge_rows(old, value)
    elif _plain(old) != value or isinstance(value, bool) != isinstance(_plain(old), bool):
        table[key] = _item(value, depth, inline)


def _merge_rows(rows: Any, wanted: list[dict[str, Any]]) -> None:
    """Keyframes that stay keep their lines."""

    def same(row: Any, other: dict[str, Any]) -> bool:
        return bool(_meaning(_plain(row)) == _meaning(other))

    for index, row in enumerate(wanted):
        while index < len(rows) and len(rows) > len(wanted) and not same(rows[index], row):
            del rows[index]
        if index < len(rows) and same(rows[index], row):
            continue
        if len(rows) < len(wanted):
            rows.insert(index, _item(row, 2, not isinstance(rows, AoT)))
        else:
            _merge({"row": rows[index]}, "row", row, 0, True)
    while len(rows) > len(wanted):
        del rows[len(rows) - 1]


def _plain(value: Any) -> Any:
    return value.unwrap() if isinstance(value, Item) else value


def _holds_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, Mapping) for v in value)


def _holds_points(value: Any) -> bool:
    """Whether it is rows of points, as an output's grid and masks are."""
    return any(isinstance(row, list) and row and isinstance(row[0], list) for row in value)


def _item(value: Any, depth: int, inline: bool) -> Any:
    """A box has a heading, as have its parameters and keys; what lies in those is on one line."""
    if isinstance(value, dict):
        heading = not inline and depth < 3
        only_tables = bool(value) and depth < 2 and all(isinstance(v, dict) for v in value.values())
        table = tomlkit.table(only_tables) if heading else tomlkit.inline_table()
        for key, item in value.items():
            if item is not None:
                table[key] = _item(item, depth + 1, not heading)
        return table
    if depth == 0 and not inline and _holds_tables(value):
        tables = tomlkit.aot()
        tables.extend(_item(item, 2, False) for item in value)
        return tables
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(_item(item, depth + 1, True) for item in value)
        return array.multiline(_holds_points(value) or (not inline and _holds_tables(value)))
    return value
