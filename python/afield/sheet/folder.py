"""A sheet on disk: a folder, or one file alone."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from afield.errors import Error
from afield.platform.paths import with_slashes
from afield.sheet.names import (
    BOX_SUFFIXES,
    EFFECT_SUFFIXES,
    MAX_BOXES,
    boxes_in,
    companions,
    is_source,
)
from afield.sheet.schema import suggestion
from afield.sheet.settings import Settings, parse_settings
from afield.sheet.text import check_encoding, read_text

SETTINGS_FILE = "sheet.toml"
MAX_FOLDERS = 2_000
MAX_FILES = 20_000
MAX_TOTAL_CHARACTERS = 64 << 20

_ALONE = (".py", ".frag", ".cl", *EFFECT_SUFFIXES)


@dataclass(frozen=True)
class Sheet:
    root: Path
    #: The file's name, for a sheet of one file.
    only: str | None = None

    @staticmethod
    def at(where: "str | Path | Sheet") -> "Sheet":
        """The sheet that a user means by a path. Raises Error if there is none."""
        if isinstance(where, Sheet):
            return where
        path = Path(where)
        if os.path.isdir(path):
            return Sheet(path.resolve())
        if not os.path.isfile(path):
            near = os.listdir(path.parent) if os.access(f"{path.parent}/", os.R_OK) else []
            raise Error(f"there is no such sheet{suggestion(path.name, near)}", str(where))
        if path.name == SETTINGS_FILE:
            return Sheet(path.parent.resolve())
        if path.suffix.lower() not in _ALONE:
            hint = ": open its .frag" if path.suffix.lower() in BOX_SUFFIXES else ""
            kinds = ", ".join(_ALONE)
            raise Error(f"a sheet is a folder, or one file ending in {kinds}{hint}", str(where))
        check_encoding(path.name)
        return Sheet(path.parent.resolve(), path.name)

    @property
    def path(self) -> Path:
        return self.root / self.only if self.only else self.root

    @property
    def name(self) -> str:
        return self.path.stem if self.only else self.root.name

    @property
    def settings_file(self) -> str:
        """Lone files often share a folder, so each has settings of its own."""
        return f"{self.name}.{SETTINGS_FILE}" if self.only else SETTINGS_FILE

    @property
    def settings_path(self) -> Path:
        return self.root / self.settings_file

    def walk(self) -> Iterator[tuple[str, list[str]]]:
        """Each of the sheet's folders, as a prefix such as "" or "lib/", and its files' names."""
        if self.only:
            yield "", companions(self.only)
            return
        for count, (folder, folders, names) in enumerate(os.walk(self.root)):
            if count >= MAX_FOLDERS:
                raise self._too_big(f"{MAX_FOLDERS:,} folders")
            prefix = f"{with_slashes(os.path.relpath(folder, self.root))}/".removeprefix("./")
            if prefix and "pyvenv.cfg" in names:
                folders.clear()
                continue
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(".") and name not in ("__pycache__", "node_modules")
            )
            yield prefix, sorted(names)

    def source_paths(self) -> list[str]:
        if self.only:
            return companions(self.only)
        paths = [
            prefix + name for prefix, names in self.walk() for name in names if is_source(name)
        ]
        if len(paths) > MAX_FILES:
            raise self._too_big(f"{MAX_FILES:,} source files")
        return paths

    def word_paths(self) -> list[str]:
        """The files of the words that it adds to chains. A lone file has its folder's."""
        return sorted(f"pictures/{path.name}" for path in self.root.glob("pictures/*.glsl"))

    def read_files(self, unreadable: dict[str, Error] | None = None) -> dict[str, str]:
        """Every source file's text. A bad file raises Error, or is noted in `unreadable`."""
        files = {}
        total = 0
        for path in self.source_paths():
            try:
                text = read_text(self.root / path, path)
            except Error as error:
                if unreadable is None:
                    raise
                unreadable[path] = error
                continue
            if text is not None:
                files[path] = text
                total += len(text)
            if total > MAX_TOTAL_CHARACTERS:
                raise self._too_big(f"{MAX_TOTAL_CHARACTERS >> 20} MiB of source")
        if len(files) > MAX_BOXES and len(boxes_in(files)) > MAX_BOXES:
            raise self._too_big(f"{MAX_BOXES:,} boxes")
        return files

    def read_settings(self) -> tuple[Settings, list[Error]]:
        """The settings, and warnings about them."""
        return parse_settings(read_text(self.settings_path) or "", self.settings_file)

    def _too_big(self, limit: str) -> Error:
        return Error(
            f"a sheet can hold {limit}, and this has more: give the sheet a folder of its own",
            str(self.root),
        )
