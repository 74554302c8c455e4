"""Text that is kept in the user's state folder: each box's history, and unsaved drafts."""

import contextlib
import hashlib
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from afield.platform import atomic_file
from afield.protocol import codec
from afield.protocol.codec import Malformed
from afield.protocol.replies import Version
from afield.protocol.reports import Draft
from afield.sheet import Sheet
from afield.supervisor.places import state_folder

FORMAT = 1
VERSIONS_PER_BOX = 500
HISTORY_BYTES = 32 << 20
#: Unsaved text that is replaced within this many seconds, as a dragged number is, is not kept.
FLEETING = 0.5


S = TypeVar("S", bound=Struct)


class _StoredDraft(Draft):
    path: str


def _store(path: Path, record: Struct, durable: bool = False) -> int:
    data = codec.encode({"format": FORMAT, **codec.to_data(record)})
    atomic_file.write_bytes(path, data, durable)
    return len(data)


def _load(path: Path, kind: type[S]) -> S | None:
    """None for a file that a power cut has spoiled, or that a newer afield wrote."""
    with contextlib.suppress(OSError, Malformed):
        data = codec.parse(path.read_bytes())
        if data.get("format") == FORMAT:
            return codec.from_data(data, kind)
    return None


def _private_folder(sheet: Sheet, name: str) -> Path:
    with contextlib.suppress(OSError):  # reported when something is first stored
        state_folder(sheet).mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in (state_folder(sheet) / name).glob("**/"):
        atomic_file.sweep(folder)
    return state_folder(sheet) / name


class HistoryStore:
    """history/BOX/NANOSECONDS.json, one file for each version."""

    def __init__(self, sheet: Sheet) -> None:
        self._folder = _private_folder(sheet, "history")
        self._bytes: int | None = None
        self._fleeting: dict[str, float] = {}  # when each box's newest version came, if unsaved

    def _paths(self, box: str) -> list[Path]:
        """Oldest first."""
        return sorted((self._folder / box).glob("*.json")) if Path(box).name == box else []

    def versions(self, box: str) -> list[Version]:
        """Newest first."""
        records = (_load(path, Version) for path in reversed(self._paths(box)))
        return [record for record in records if record is not None]

    def add(self, box: str, files: Mapping[str, str], saved: bool, now: float) -> None:
        paths = self._paths(box)
        came = self._fleeting.pop(box, 0.0)
        if paths and (last := _load(paths[-1], Version)) and last.files == files:
            return
        newest = int(paths[-1].stem) if paths and paths[-1].stem.isdecimal() else 0
        path = self._folder / box / f"{max(time.time_ns(), newest + 1):020}.json"
        size = _store(path, Version(now, dict(files)))
        if paths and not saved and now - came < FLEETING:
            paths.pop().unlink()
        if not saved:
            self._fleeting[box] = now
        for old in paths[: max(0, len(paths) + 1 - VERSIONS_PER_BOX)]:
            old.unlink()
        if self._bytes is None or self._bytes + size > HISTORY_BYTES:
            self._trim()
        else:
            self._bytes += size

    def _trim(self) -> None:
        """Over the limit, drop the oldest versions of any box until a tenth is free."""
        paths = sorted(self._folder.glob("*/*.json"), key=lambda path: path.name)
        sizes = [path.stat().st_size for path in paths]
        self._bytes = sum(sizes)
        if self._bytes > HISTORY_BYTES:
            for path, size in zip(paths[:-1], sizes, strict=False):
                if self._bytes <= 0.9 * HISTORY_BYTES:
                    break
                path.unlink()
                self._bytes -= size

    def rename(self, box: str, to: str) -> None:
        for path in self._paths(box):
            if record := _load(path, Version):
                files = {to + name.removeprefix(box): text for name, text in record.files.items()}
                _store(self._folder / to / path.name, Version(record.time, files))
                path.unlink()


class DraftStore:
    """drafts/HASH.json, one file for each path with unsaved text."""

    def __init__(self, sheet: Sheet) -> None:
        self._folder = _private_folder(sheet, "drafts")

    def load(self) -> dict[str, Draft]:
        records = (_load(path, _StoredDraft) for path in self._folder.glob("*.json"))
        return {record.path: Draft(record.text, record.base) for record in records if record}

    def store(self, path: str, draft: Draft | None) -> None:
        file = self._folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:24]}.json"
        if draft is None:
            file.unlink(missing_ok=True)
        else:
            _store(file, _StoredDraft(draft.text, draft.base, path), durable=True)
