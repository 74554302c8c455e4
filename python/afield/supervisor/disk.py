"""The sheet's files as they were last seen on disk, and every change that is made to them."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath, PurePosixPath

from afield.errors import Error
from afield.platform import folders
from afield.platform.atomic_file import Stamp, stamp
from afield.platform.paths import with_slashes
from afield.protocol.reports import apply_changes
from afield.sheet import (
    Conflict,
    Settings,
    Sheet,
    boxes_in,
    check_name,
    is_source,
    is_stray,
    parse_settings,
)
from afield.sheet.names import box_of, companions
from afield.sheet.text import normal, read_text, write_text

#: The text of sheet.toml; and the settings and their warnings, or why there are none.
Parsed = tuple[str | None, tuple[Settings, list[Error]] | Error]
#: A sheet.toml of more bytes than this takes so long to parse that clients would notice.
_LONG_SETTINGS = 16 << 10
_SET_ASIDE = re.compile(r"_conflicts/[^/\\\0]+\.\d+\.\w+")


@dataclass
class Changes:
    #: Source that was saved, perhaps with the same text, or None where it is gone.
    files: dict[str, str | None] = field(default_factory=dict)
    #: Those of `files` that hold the text that they held before.
    same: set[str] = field(default_factory=set)
    unreadable: dict[str, Error] = field(default_factory=dict)
    assets: set[str] = field(default_factory=set)
    settings: bool = False
    #: What `Disk.read_settings` gave, if it has been called for these changes.
    parsed: Parsed | None = None
    stamps: dict[str, Stamp] = field(default_factory=dict)

    @property
    def midway(self) -> bool:
        """Whether this may be half a save: editors empty or move a file, and then write."""
        sizes = (found[2] if found else 0 for found in self.stamps.values())
        return not all(sizes)


class Disk:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._stamps = {
            path: stamp(sheet.root / path) for path in (*sheet.source_paths(), sheet.settings_file)
        }
        self.unreadable: dict[str, Error] = {}
        self.files = sheet.read_files(self.unreadable)
        self.settings_text, parsed = self.read_settings()
        if isinstance(parsed, Error):
            raise parsed
        self.settings, self.warnings = parsed
        #: Why `settings` is not what sheet.toml now says.
        self.error: Error | None = None

    def holds(self, path: str) -> bool:
        """Whether a file at this path is the sheet's source."""
        if self.sheet.only:
            return path in companions(self.sheet.only)
        parts = PurePosixPath(path).parts
        inside = (
            "/".join(parts) == with_slashes(path) and not PurePath(path).anchor and "\0" not in path
        )
        return inside and is_source(path) and not self.ignores(path)

    def ignores(self, path: str) -> bool:
        *above, _ = parts = path.split("/")
        return (
            is_stray(path)
            or any(
                part.startswith(".") or part in ("__pycache__", "node_modules") for part in parts
            )
            or any(
                os.path.exists(self.sheet.root.joinpath(*above[: count + 1], "pyvenv.cfg"))
                for count in range(len(above))
            )
        )

    def look(self, paths: Iterable[str]) -> Changes:
        """How these files and folders differ from what is known. `accept` makes it known."""
        changes = Changes()
        for path in self._within(paths):
            if not self.holds(path) and path != self.sheet.settings_file:
                changes.assets.add(path)
            elif (now := self._stamp(path)) != self._stamps.get(path):
                changes.stamps[path] = now
            # Two saves within one tick of the file system's clock have the same stamp.
            elif now is not None:
                self._read(path, changes, only_if_different=True)
        for path in changes.stamps:
            self._read(path, changes)
        # A folder that has been moved or removed is not an edit that deletes every box.
        return changes if os.path.isdir(self.sheet.root) else Changes()

    def _is_alias(self, path: str) -> bool:
        """After a.py is renamed to A.py, Windows still finds it by its old name."""
        return box_of(path) is not None and folders.is_misspelt(self.sheet.root / path)

    def _stamp(self, path: str) -> Stamp:
        return None if self._is_alias(path) else stamp(self.sheet.root / path)

    def everything(self) -> set[str]:
        return {*self._stamps, *self.sheet.source_paths()}

    def _within(self, paths: Iterable[str]) -> set[str]:
        """A folder that comes or goes is reported by its own name alone."""
        found = set()
        for path in paths:
            if os.path.isabs(path):
                found.add(path)
            elif self.ignores(path):
                continue
            elif os.path.isdir(self.sheet.root / path):
                if not self.sheet.only:
                    inner = Sheet(self.sheet.root / path).source_paths()
                    found.update(f"{path}/{name}" for name in inner)
            else:
                found.add(path)
                if not is_source(path):
                    found.update(known for known in self.files if known.startswith(f"{path}/"))
        return found

    def _read(self, path: str, changes: Changes, only_if_different: bool = False) -> None:
        if path == self.sheet.settings_file:
            changes.settings = True
            return
        try:
            text = None if self._is_alias(path) else read_text(self.sheet.root / path, path)
        except Error as error:
            if not only_if_different:
                changes.unreadable[path] = error
            return
        if text != self.files.get(path) or (text is None and path in self.unreadable):
            changes.files[path] = text
        elif text is not None and not only_if_different:
            changes.files[path] = text
            changes.same.add(path)

    def accept(self, changes: Changes) -> None:
        apply_changes(self._stamps, changes.stamps)
        apply_changes(self.files, changes.files)
        for path in changes.files:
            self.unreadable.pop(path, None)
        self.unreadable |= changes.unreadable
        if changes.settings:
            self.settings_text, parsed = changes.parsed or self.read_settings()
            if isinstance(parsed, Error):
                self.error = parsed
            else:
                (self.settings, self.warnings), self.error = parsed, None

    @property
    def settings_are_long(self) -> bool:
        return (stamp(self.sheet.settings_path) or (0, 0, 0))[2] > _LONG_SETTINGS

    def read_settings(self) -> Parsed:
        """Safe on any thread."""
        text = None
        try:
            text = read_text(self.sheet.settings_path)
            return text, parse_settings(text or "", self.sheet.settings_file)
        except Error as error:
            return text, error

    def checked(
        self, files: Mapping[str, str | None], to_save: bool = False
    ) -> dict[str, str | None]:
        """A client's files in normal form. Raises Error unless all are this sheet's source, or
        `to_save` are its settings or a text that lost a conflict."""
        for path in files:
            other = path == self.sheet.settings_file or _SET_ASIDE.fullmatch(path)
            if not self.holds(path) and not (to_save and other):
                alone = ": a sheet of more files needs a folder" if self.sheet.only else ""
                raise Error(f"this cannot be a source file of the sheet{alone}", path)
        return {path: None if text is None else normal(text) for path, text in files.items()}

    def write(self, files: Mapping[str, str | None], bases: Mapping[str, str | None]) -> Changes:
        """A file with no base given must still be as it was last seen here."""
        files = self.checked(files, to_save=True)
        seen = {**self.files, self.sheet.settings_file: self.settings_text, **bases}
        write_text(self.sheet.root, files, {path: seen.get(path) for path in files})
        return self.look(files)

    def rewrite_settings(self, rewrite: Callable[[str | None], str | None]) -> Changes:
        """The change is made to the file as it is now, so one from outside is never lost."""
        name = self.sheet.settings_file
        for last_try in (False, False, True):
            before = read_text(self.sheet.settings_path)
            try:
                if (after := rewrite(before)) != before:
                    write_text(self.sheet.root, {name: after}, {name: before})
                break
            except Conflict:
                if last_try:
                    raise
        return self.look([name])

    def rename(self, box: str, to: str, pictures: Iterable[str] = ()) -> Changes:
        """`pictures` are the addresses of the parameters whose values may name a box."""
        from afield.sheet.changes import renamed

        check_name(to)
        found = boxes_in(self.files, self.sheet.only).get(box)
        if self.sheet.only:
            raise Error("a sheet of one file is renamed by closing it and renaming the file")
        if found is None:
            raise Error(f'there is no saved box "{box}"')
        moves = {path: to + path.removeprefix(box) for path in found.files}
        for path in companions(f"{to}.py"):
            if os.path.lexists(self.sheet.root / path):
                raise Error("there is a file of that name already", path)
        name = self.sheet.settings_file
        changes = self.rewrite_settings(
            lambda text: text and renamed(text, box, to, name, pictures)
        )
        try:
            for old, new in moves.items():
                (self.sheet.root / old).rename(self.sheet.root / new)
        except OSError as error:
            raise Error(f"the file cannot be renamed: {error.strerror}", old) from None
        return self.look([*moves, *moves.values(), *changes.stamps])
