"""The documentation of the name that the pointer rests on, which the stage looks up."""

import re
import time

from afield.editor.connection import Poller
from afield.editor.documents import Document
from afield.editor.session import Session
from afield.editor.text import Place, language_of
from afield.protocol.replies import HoverReply
from afield.protocol.requests import HoverQuery

REST = 0.45  # seconds


class Hover:
    def __init__(self, session: Session) -> None:
        self.found: HoverReply | None = None
        self.start = Place(0, 0)  # of the name
        self._session = session
        self._query = Poller(session.post, HoverReply())
        self._wanted: HoverQuery | None = None
        self._due: float | None = None

    def point(self, document: Document, place: Place | None, line: str = "") -> None:
        """Say where the pointer is, and the text of that line. None is on no name."""
        words = re.finditer(r"\w+", line)
        word = place and next((it for it in words if it.start() <= place.column < it.end()), None)
        wanted = None
        match language_of(document.path):
            case "python" | "glsl" | "opencl" as language if place and word:
                self.start = Place(place.line, word.start())
                wanted = HoverQuery(
                    document.path, document.text, language, place.line + 1, word.start()
                )
        if wanted != self._wanted:
            self._wanted, self.found, self._due = wanted, None, time.monotonic() + REST

    def pump(self) -> None:
        wanted = self._wanted

        def answered(reply: HoverReply) -> None:
            if wanted is self._wanted and reply.signature:
                self.found = reply
                self._session.news.add("reply")

        due = wanted and self._due is not None and time.monotonic() >= self._due
        if wanted and due and self._query.ask(wanted, answered):
            self._due = None
