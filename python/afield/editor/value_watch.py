"""Follows one live buffer or texture of the stage."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afield.editor.connection import Poller
from afield.editor.session import Session
from afield.editor.values import ValueGrid, lay_out
from afield.platform import shared_memory
from afield.protocol.message import Reply
from afield.protocol.replies import LiveObject, ObjectsReply
from afield.protocol.requests import ObjectsQuery, ViewQuery


class ValueWatch:
    def __init__(self, session: Session) -> None:
        self.name = ""
        self.dtype = "float32"  # these three fold a buffer
        self.channels = 1
        self.width = 0
        self.stretch = False
        self.values: ValueGrid | None = None
        self.problem = ""
        self._session = session
        self._file = shared_memory.SharedFile("values")
        self._list = Poller(session.post, ObjectsReply(), interval=1.0)
        self._view = Poller(session.post, Reply(), interval=0.5)
        self._worker = ThreadPoolExecutor(1)  # a large texture must not hold up the keys
        self._reading: Future[ValueGrid] | None = None

    @property
    def objects(self) -> dict[str, LiveObject]:
        return {found.name: found for found in self._list.reply.objects}

    def pump(self) -> bool:
        """Ask for what is due. True when `values` is new."""
        self._list.ask(ObjectsQuery(), lambda _: self._session.news.add("measured"))
        if self.name not in self.objects:
            self.name, self.values = next(iter(self.objects), ""), None
        if self._reading is None:
            if self.name:
                self._view.ask(ViewQuery(self.name, self._file.path, self.dtype), self._written)
        elif self._reading.done():
            reading, self._reading = self._reading, None
            self.values = reading.result()
            return True
        return False

    def _written(self, reply: Reply) -> None:
        self.problem = reply.error.message if reply.error else ""
        if not self.problem:
            how = (self.channels, self.width, self.stretch)
            self._reading = self._worker.submit(lambda: lay_out(self._load(), *how))

    def _load(self) -> NDArray[Any]:
        with shared_memory.open_file(self._file.path, "rb") as file:
            return np.asarray(np.load(file))

    def close(self) -> None:
        self._worker.shutdown()
        self._file.close()
