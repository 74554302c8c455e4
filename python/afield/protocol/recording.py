"""The log of a live show: every event that its stages took.

The supervisor begins one, each stage adds to it through `recorder.py`, and `afield render --replay`
reads it.

A recording is UTF-8 text with one JSON object a line, and is only ever appended to, but for its
format's number. That is 1, and becomes 2 when the recording first has a lead-in or a checkpoint of
kept state. Format 2 adds `since`, and `kept` in `open` and in the `rewind` event, which name files
in `LOG.kept`. `stage/snapshots/format.py` describes those.

- `{"afield": "recording", "format": 1}`: The first line. A newer format is refused by name.
- `{"open": {...}, "size": [W, H]}`: A stage starts: the show's first, or one after a crash. `open`
  has `files`, `only`, `settings`, `seed`, `reseeds`, `set`, `safe`, `disabled`, `resume` and
  `kept`. With `"since": S`, frames before S are the lead-in.
- `{"at": S, "events": [...], "frame": {...}}`: A frame that was shown, at S seconds on a monotonic
  clock, with the events that it took.

The protocol describes the fields and the events. A frame is written once it has been drawn, so one
that crashed is not there. Blank lines are skipped, and so is an unfinished line before an `open`
line or at the end. Any other damage is refused, with its line.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from afield.errors import Error
from afield.protocol import codec
from afield.protocol.codec import MAX_MESSAGE_BYTES, Malformed
from afield.protocol.events import Event, FrameEvent
from afield.protocol.opening import RecordedOpening

#: A recording is begun in format 1, and is marked as 2 once it has a checkpoint or a lead-in.
FORMAT = 2

_Side = Annotated[int, Meta(ge=1)]
#: Seconds. No clock reads more, and a count of frames made from more could overflow.
_Moment = Annotated[float, Meta(ge=-1e12, le=1e12)]


class _Header(Struct):
    afield: str
    format: int


class StageStart(Struct, omit_defaults=True):
    open: RecordedOpening
    size: tuple[_Side, _Side]
    #: When the recording began. Earlier frames are its lead-in, which is run and not shown.
    since: float | None = None


class RecordedFrame(Struct):
    #: When it was shown, on a monotonic clock.
    at: _Moment
    #: Left as data, since a show has recorded even an event that its stage refused.
    events: list[dict[str, Any]]
    frame: FrameEvent

    def __post_init__(self) -> None:
        named = all(isinstance(event.get("type"), str) for event in self.events)
        if not named or not math.isfinite(self.at + self.frame.time):
            raise ValueError("an event has no type, or a time is not finite")

    def checked_events(self, refuse: Callable[[Error], None]) -> list[Event]:
        """Its events, but for any that is malformed, which `refuse` is told of."""
        events = []
        for data in self.events:
            try:
                events.append(codec.one_of(data, Event, "event", strict=False))
            except Malformed as error:
                refuse(Error(f"an event in the recording is passed over: {error.message}"))
        return events


def begin(path: Path) -> None:
    """Make an empty recording. It never replaces a file that holds anything more."""
    header = codec.encode(_Header("recording", 1))
    try:
        with path.open("ab") as file:
            if not file.tell():
                file.write(header)
            # A show that could not start leaves the header alone, and is tried again.
            elif file.tell() != len(header) or path.read_bytes() != header:
                raise Error("there is a file of this name: record to a new one", str(path))
    except OSError as error:
        raise Error(f"cannot record: {error.strerror}", str(path)) from None


def kept_folder(path: Path | str) -> Path:
    """Where a recording's checkpoints of kept state are, if it has any."""
    return Path(f"{path}.kept")


def mark_newest(path: Path) -> None:
    """For a recording that has come to hold what format 1 cannot."""
    with path.open("r+b") as file:
        file.write(codec.encode(_Header("recording", FORMAT)))


@dataclass
class RecordedTake:
    """What one stage performed, from its start to its end or its crash."""

    opening: RecordedOpening
    size: tuple[int, int]
    #: Where its first frame stands in the file.
    offset: int
    #: The recording's first moment, on the clock of its entries.
    began: float = 0.0
    #: How many frames come before the first that is shown.
    lead_in: int = 0
    #: When each frame was shown, in seconds from the recording's first.
    times: list[float] = field(default_factory=list)


def takes(path: Path) -> list[RecordedTake]:
    """The recording's takes that showed a frame. Raises Error if it is not one that can be read."""
    found: list[RecordedTake] = []
    first = since = None
    torn = 0
    for index, (number, end, entry) in enumerate(_entries(path, 0)):
        try:
            if index == 0:
                _check_header(path, entry)
            elif entry is None:
                torn = torn or number
            elif "open" in entry:
                start = codec.from_data(entry, StageStart, strict=False)
                found.append(RecordedTake(start.open, start.size, end))
                torn, since = 0, start.since
            elif torn or not found:
                raise Error("the recording is damaged here", str(path), torn or number)
            else:
                at = codec.from_data(entry, RecordedFrame).at
                if since is not None and at < since:
                    found[-1].lead_in += 1
                    continue
                first = at if first is None else first
                found[-1].began = first
                found[-1].times.append(at - first)
        except Malformed:
            raise Error("the recording is damaged here", str(path), number) from None
    if first is None:
        raise Error("the recording holds no whole frame", str(path))
    return [take for take in found if take.times]


def frames(path: Path, offset: int) -> Iterator[RecordedFrame]:
    """The frames of the take that starts at `offset`."""
    for _, _, entry in _entries(path, offset):
        if entry is None or "open" in entry:
            return
        yield codec.from_data(entry, RecordedFrame, "recording")


def _check_header(path: Path, entry: dict[str, Any] | None) -> None:
    if entry is None or entry.get("afield") != "recording":
        raise Error("this is not a recording: make one with afield play --record", str(path))
    if (found := codec.from_data(entry, _Header).format) > FORMAT:
        raise Error(
            f"the recording is in format {found}, and this afield reads format {FORMAT}: "
            "upgrade afield",
            str(path),
        )


def _entries(path: Path, offset: int) -> Iterator[tuple[int, int, dict[str, Any] | None]]:
    """Each line that is not blank: its number, its end's offset, and its entry if it is whole."""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            for number, line in enumerate(iter(lambda: file.readline(MAX_MESSAGE_BYTES), b""), 1):
                if not line.isspace():
                    yield number, file.tell(), _parse(line)
    except OSError as error:
        raise Error(f"cannot read the recording: {error.strerror}", str(path)) from None


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        return codec.parse(line)
    except Malformed:
        return None
