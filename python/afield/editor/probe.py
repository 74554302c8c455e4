"""The probe: follows one expression of a text through edits, and asks the stage for its numbers."""

import re
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from afield.editor.connection import Poller
from afield.editor.documents import Document
from afield.editor.session import Session
from afield.editor.text import Place, difference, language_of, offset_of, place_at
from afield.editor.values import ValueGrid, lay_out
from afield.errors import Error
from afield.platform import shared_memory
from afield.protocol.replies import ProbeReply
from afield.protocol.requests import ProbeQuery

_INTERVAL, _FRAME = 0.2, 1 / 60  # seconds
_SHARE, _FIRST_SHARE = 0.05, 0.25  # the most of the stage's time that it takes
_SETTLING = 1.0  # seconds that a changed text is given to be on air
_HATCH = np.array([(34, 39, 51), (66, 52, 78)], np.uint8)


class Span(NamedTuple):
    """Offsets in one version of a text."""

    text: str
    start: int
    end: int

    def moved_to(self, text: str) -> "Span":
        """What is typed inside it, or over its end, becomes a part of it."""
        *ends, new = difference(self.text, text)
        first, last = (offset_of(self.text, place) for place in ends)
        growth = len(new) - (last - first)
        if last <= self.start:
            return Span(text, self.start + growth, self.end + growth)
        if first >= self.end:
            return Span(text, self.start, self.end)
        return Span(text, min(self.start, first), max(self.end, last) + growth)

    @property
    def places(self) -> tuple[Place, Place]:
        return place_at(self.text, self.start), place_at(self.text, self.end)


@dataclass(frozen=True)
class Reading:
    told: ProbeReply
    values: ValueGrid  # whose picture is hatched where there is no value
    visits: NDArray[Any]  # (rows, columns): how often each pixel reached the expression
    reached: NDArray[np.bool_]  # whether that was often enough to have a value
    stretched: bool

    def pixel(self, column: int, row: int) -> tuple[int, int]:
        (x, y), stride = self.told.corner, self.told.stride
        return x + column * stride, y + row * stride

    def words(self, column: int, row: int) -> list[str]:
        """A pixel's numbers, as its type would be written."""
        numbers, kind = self.values.grid[row, column].tolist(), self.told.kind
        if kind.startswith("b"):
            return ["true" if number else "false" for number in numbers]
        fractional = kind.startswith(("float", "vec", "double", "picture"))
        return [f"{number:.6g}" if fractional else str(int(number)) for number in numbers]


def reading_of(told: ProbeReply, cells: NDArray[Any], visit: int, stretch: bool | None) -> Reading:
    """With None for `stretch`, numbers are stretched if they go well outside 0 to 1, and a
    chain's picture is left as the audience would see it."""
    numbers, visits = cells[..., : told.width].copy(), cells[..., 4].astype(int)
    reached = visits >= max(visit, 1)
    finite = numbers[reached][np.isfinite(numbers[reached])]
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    numbers[~reached] = low  # which changes neither end of the range
    if stretch is None:
        stretch = told.kind != "picture" and bool(low < -0.01 or high > 1.01)
    values = lay_out(numbers, stretch=stretch)
    rows, columns = np.nonzero(~reached[::-1])
    values.picture[rows, columns, :3] = _HATCH[(rows + columns) // 4 % 2]
    return Reading(told, values, visits, reached, stretch)


class Probe:
    def __init__(self, session: Session) -> None:
        self.document: Document | None = None
        self.reading: Reading | None = None
        self.problem = ""
        self.room = (480, 270)  # these four are as in the query
        self.centre: tuple[int, int] | None = None
        self.visit = 0
        self.stretch: bool | None = None
        self._session = session
        self._span = self._playing = Span("", 0, 0)
        self._file = shared_memory.SharedFile("probe")
        self._query = Poller(session.post, ProbeReply())
        self._due = self._changed_at = 0.0
        self._aims = 0  # so that the answer for an earlier selection is dropped

    def aim(self, document: Document, start: Place, selection: str) -> None:
        """With nothing selected, it takes the name at `start`."""
        if language_of(document.path) not in ("python", "glsl", "opencl"):
            raise Error("the probe shows expressions in Python, GLSL and OpenCL")
        self.stop()
        at = offset_of(document.text, start)
        ends = at, at + len(selection)
        if not selection:
            names = (it.span() for it in re.finditer(r"\w+", document.text))
            ends = next((it for it in names if it[0] <= at <= it[1]), ends)
        self.document = document
        self._span = self._playing = Span(document.text, *ends)

    def stop(self) -> None:
        self.document, self.reading, self.problem = None, None, ""
        self.centre, self.visit, self.stretch = None, 0, None
        self._aims += 1
        self.hurry()

    def hurry(self) -> None:
        """Ask again at once, as after a change of what is asked."""
        self._due = 0.0

    def span_in(self, document: Document) -> tuple[Place, Place] | None:
        """Where the expression now stands, if it is in this text."""
        if document is not self.document:
            return None
        if self._span.text != document.text:
            self._span, self._changed_at = self._span.moved_to(document.text), time.monotonic()
        return self._span.places

    def pump(self) -> None:
        """Ask for what is due. A text that is being typed in is probed as it last ran."""
        session, document = self._session, self.document
        if document and session.documents.get(document.path) is not document:
            self.stop()
        elif document and time.monotonic() >= self._due:
            self.span_in(document)
            if document.text == document.played:
                self._playing = self._span
            start, end = ((line + 1, column) for line, column in self._playing.places)
            show, aims, visit = session.show, self._aims, self.visit
            cue = document.path in show.set.waiting and bool(show.setting(["edits", "cue"]))
            where = (document.path, self._playing.text, start, end, self._file.path)
            query = ProbeQuery(*where, self.room, self.centre, visit, cue)
            self._query.ask(query, lambda reply: self._answered(reply, aims, visit))

    def _answered(self, reply: ProbeReply, aims: int, visit: int) -> None:
        if aims != self._aims:
            return
        now = time.monotonic()
        first = self.reading is None and not self.problem
        # A slow picture is read in pieces, and the user is waiting for the first.
        share = _FIRST_SHARE if first and reply.building else _SHARE
        interval = _FRAME if reply.building else _INTERVAL
        self._due = now + max(interval, reply.seconds / share)
        if not reply.building:
            self._session.news.add("reply" if first else "measured")
        if reply.error and (first or now > self._changed_at + _SETTLING):
            self.problem = reply.error.message
        elif not (reply.error or reply.building):
            with shared_memory.open_file(self._file.path, "rb") as file:
                self.reading = reading_of(reply, np.load(file), visit, self.stretch)
            self.problem = ""

    def close(self) -> None:
        self._file.close()
