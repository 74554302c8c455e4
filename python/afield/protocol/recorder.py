"""Writes a stage's life to a recording, which may begin at any frame. `stage/live.py` feeds it.

A replay needs every event since the stage started. So they all go to a nameless temporary file, the
journal, and a recording that begins later starts with a copy of that: its lead-in.
"""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from afield.errors import Error
from afield.platform import atomic_file, shared_memory
from afield.protocol import codec, recording
from afield.protocol.events import Event, FrameEvent, RewindEvent
from afield.protocol.opening import Opening, RecordedOpening
from afield.protocol.recording import RecordedFrame, StageStart

MAX_JOURNAL = 512 << 20
#: The bytes of a lead-in that are copied in one frame.
_A_FRAME = 2 << 20


class Recorder:
    """The log is written unbuffered, so a crash tears one entry at most."""

    def __init__(self, opening: Opening, size: tuple[int, int]) -> None:
        self._start = StageStart(codec.part_of(opening, RecordedOpening), size)
        self._path = opening.record
        self._log: IO[bytes] | None = None
        self._last: float | None = None  # when the latest frame was shown
        self._journal: IO[bytes] | None = None
        #: The checkpoints that the journal names, by those names: each one's slot, and its copy.
        self._kept: dict[str, tuple[str, Future[IO[bytes]]]] = {}
        self._thread = ThreadPoolExecutor(1, "journal")
        self._length = self._copied = 0
        #: Why there is no journal any more.
        self._lost: str | None = None
        self._told = False

    def take_loss(self) -> Error | None:
        """Once, as soon as it is so: why no recording can begin from now on."""
        self._check_copies()
        if self._told or not self._lost:
            return None
        self._told = True
        return Error(f"{self._lost}, so no new recording can begin until the show starts again")

    def _check_copies(self) -> None:
        copies = (copy for _, copy in self._kept.values() if copy.done())
        if error := next(filter(None, (copy.exception() for copy in copies)), None):
            cause = getattr(error, "strerror", None) or error
            self._guarded(lambda: self._lose(f"a checkpoint could not be kept ({cause})"))

    @property
    def recording(self) -> bool:
        return bool(self._path)

    def slots_in_use(self) -> list[str]:
        """The checkpoints that are still being copied, and so must not be written to."""
        return [slot for slot, copy in self._kept.values() if not copy.done()]

    def begin(self, path: str) -> None:
        """Go on in an empty recording, from the frame on the screen. Raises Error if it cannot."""
        if self._path:
            raise Error("this recording has not ended yet", self._path)
        self._check_copies()
        if self._lost:
            raise Error(f"{self._lost}, so it cannot be recorded: start it again with --record")
        self._path, self._start.since = path, self._last
        if self._last is not None:
            self._guarded(self._open)

    def end(self) -> None:
        """Raises Error if the disk takes no more."""
        self._guarded(lambda: self._catch_up(self._length))
        self._close()

    def log(self, events: list[Event], frame: FrameEvent) -> None:
        """Add a frame that has been shown. Raises Error if the recording ends here."""
        self._guarded(lambda: self._add(events, frame))

    def _guarded(self, write: Callable[[], None]) -> None:
        try:
            write()
        except OSError as error:
            path = self._path
            self._close()
            raise Error(f"the recording ends here: {error.strerror}", path) from None

    def _add(self, events: list[Event], frame: FrameEvent) -> None:
        first, self._last = self._last is None, time.monotonic()
        if first:
            opening = self._start.open
            opening.kept = {box: self._keep(slot) for box, slot in opening.kept.items()}
        if self._lost and not self._path:
            return
        entry = RecordedFrame(self._last, codec.to_data([*map(self._lasting, events)]), frame)
        line = codec.encode(entry)
        if self._path and self._log is None:
            self._open()
        self._catch_up(_A_FRAME + len(line))
        behind = self._log is not None and self._copied < self._length
        noted = self._note(line)
        if self._log and not (behind and noted):
            self._write(line)
            self._copied = self._length

    def _note(self, line: bytes) -> bool:
        """Add it to the journal, and say whether there still is one."""
        if self._length > MAX_JOURNAL:
            self._lose(f"the show's events have passed {MAX_JOURNAL >> 20} MiB")
        if not self._lost:
            try:
                self._journal = self._journal or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                _write_all(self._journal, line)
                self._length += len(line)
            except OSError as error:
                self._lose(f"the show's events could not be kept ({error.strerror})")
        return not self._lost

    def _lose(self, why: str) -> None:
        self._lost = why
        self._catch_up(self._length)
        self._journal, self._kept, self._length, self._copied = None, {}, 0, 0

    def _lasting(self, event: Event) -> Event:
        if isinstance(event, RewindEvent) and event.kept:
            return replace(event, kept=self._keep(event.kept))
        return event

    def _keep(self, slot: str) -> str:
        """Copy a checkpoint out of shared memory, and give its name in `kept_folder`."""
        name = f"{secrets.token_hex(6)}.state"
        if self._path:
            with shared_memory.open_file(slot, "rb") as checkpoint:
                self._store(name, checkpoint)
        if not self._lost:
            self._kept[name] = slot, self._thread.submit(_nameless_copy, slot)
        return name

    def _store(self, name: str, checkpoint: IO[bytes]) -> None:
        assert self._path
        folder = recording.kept_folder(self._path)
        if not (folder / name).exists():
            folder.mkdir(exist_ok=True)
            checkpoint.seek(0)
            with atomic_file.whole_file(folder / name) as partial, open(partial, "wb") as file:
                shutil.copyfileobj(checkpoint, file)
        recording.mark_newest(Path(self._path))

    def _open(self) -> None:
        assert self._path
        for name, (_, copy) in self._kept.items():
            if not (recording.kept_folder(self._path) / name).exists():
                self._store(name, copy.result())
        if self._start.since is not None:
            recording.mark_newest(Path(self._path))
        self._log = open(os.open(self._path, os.O_WRONLY | os.O_APPEND), "ab", 0)  # noqa: SIM115
        self._copied = 0
        # The last stage may have died in the middle of a line.
        self._write(b"\n" + codec.encode(self._start))

    def _catch_up(self, most: int) -> None:
        """Copy more of the journal to the log."""
        end = min(self._copied + most, self._length)
        while self._log and self._journal and self._copied < end:
            self._journal.seek(self._copied)
            data = self._journal.read(min(_A_FRAME, end - self._copied))
            self._journal.seek(self._length)
            self._write(data)
            self._copied += len(data)

    def _write(self, data: bytes) -> None:
        assert self._log is not None
        _write_all(self._log, data)

    def _close(self) -> None:
        if self._log:
            self._log.close()
        self._path = self._log = None


def _nameless_copy(path: str) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with shared_memory.open_file(path, "rb") as original:
        shutil.copyfileobj(original, copy, _A_FRAME)
    return copy


def _write_all(file: IO[bytes], data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
