"""Gets shots from stages on this machine, starting one afresh only when it must."""

import contextlib
import itertools
import os
import queue
import threading
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from afield.errors import Error
from afield.platform import shared_memory
from afield.protocol import codec
from afield.protocol.opening import Opening, RenderJob
from afield.render import pipe
from afield.render.schedule import Shot
from afield.supervisor.job import OnReport, run_job

#: Shots asked for ahead, so that the stage never waits to be told.
_AHEAD = 8


class _RenderingStage:
    """One stage, which steps forward to each shot that it is asked for."""

    def __init__(
        self, opening: Opening, environment: Mapping[str, str], on_report: OnReport
    ) -> None:
        self._fault: BaseException | None = None
        their_shots, our_shots = os.pipe()
        our_bands, their_bands = shared_memory.wide_pipe()
        self._shots = os.fdopen(our_shots, "wb", buffering=0)
        self._bands: queue.Queue[pipe.Band | None] = queue.Queue(1)
        self._closed = False
        assert isinstance(opening.job, RenderJob)
        pipes = (shared_memory.path_of(their_shots), shared_memory.path_of(their_bands))
        opening = replace(opening, job=replace(opening.job, pipes=pipes))

        def run() -> None:
            try:
                run_job(opening, environment, on_report)
            except BaseException as fault:
                self._fault = fault
            finally:
                os.close(their_shots)
                os.close(their_bands)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()
        threading.Thread(target=self._read, args=[our_bands], daemon=True).start()

    def _read(self, end: int) -> None:
        """Takes the next band from the pipe while the last is being written."""
        with os.fdopen(end, "rb") as bands:
            try:
                while not self._closed and (band := pipe.receive(bands)):
                    self._bands.put(band)
            except MemoryError:
                self._fault = Error("there is not enough memory for a frame: try --tile")
        if not self._closed:
            self._bands.put(None)

    def ask(self, shot: Shot) -> None:
        with contextlib.suppress(OSError):  # take() says why
            self._shots.write(codec.encode(shot))

    def take(self) -> pipe.Band:
        if (band := self._next_band()) is None:
            self._thread.join()
            raise self._fault or Error("the stage ended before the render did")
        return band

    def _next_band(self) -> pipe.Band | None:
        while True:
            with contextlib.suppress(queue.Empty):
                return self._bands.get(timeout=0.2)  # on Windows, Ctrl-C does not end a wait

    def close(self) -> None:
        self._closed = True
        self._shots.close()
        with contextlib.suppress(queue.Empty):
            self._bands.get_nowait()  # so that the reader, if it waits for room, can end
        self._thread.join(timeout=5)


class LocalStages:
    def __init__(
        self, openings: list[Opening], environment: Mapping[str, str], on_report: OnReport
    ) -> None:
        """`openings` has one for each take."""
        self._openings = openings
        self._environment = environment
        self._on_report = on_report
        self._stage: _RenderingStage | None = None
        self._last: Shot | None = None

    def bands(self, shots: Iterable[Shot]) -> Iterator[pipe.Band]:
        """The shots are in order. A later call may go back."""
        for _, of_one_take in itertools.groupby(shots, lambda shot: shot.take):
            asked = 0
            for shot in of_one_take:
                stage = self._stage_for(shot)
                stage.ask(shot)
                asked += 1
                if asked > _AHEAD:
                    asked -= 1
                    yield stage.take()
            for _ in range(asked):
                yield stage.take()

    def _stage_for(self, shot: Shot) -> _RenderingStage:
        if self._last and (shot.take != self._last.take or shot.frame < self._last.frame):
            self.close()
        if self._stage is None:
            opening = self._openings[shot.take]
            self._stage = _RenderingStage(opening, self._environment, self._on_report)
        self._last = shot
        return self._stage

    def close(self) -> None:
        if self._stage:
            self._stage.close()
        self._stage = self._last = None
