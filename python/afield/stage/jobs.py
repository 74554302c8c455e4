"""Starts background jobs, and lets each result arrive between frames, by a `job` event.

A show makes the event when the thread has ended. A replay takes it from the recording, and waits
for the thread. A render has no events, and waits for every job before the boxes next step.
"""

import base64
import io
import pickle
import sys
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from afield import _engine
from afield.api.jobs import Job
from afield.errors import Error
from afield.protocol.events import JobEvent
from afield.stage.box import Box
from afield.stage.box_errors import BoxErrors
from afield.stage.calls import Calls
from afield.stage.chance import Chance, drawing_from, in_force
from afield.stage.clock import Clock
from afield.stage.faults import Faults
from afield.stage.part import Part
from afield.stage.threads import Place, Threads
from afield.stage.watchdog import Watchdog

MAX_THREADS = 32
MAX_JOBS = 10_000
#: An outcome that pickles into this many bytes goes into its event, and so into a recording.
MAX_RECORDED = 1 << 16
#: Seconds for which a job may keep the interpreter from the frame loop. Python's own is 0.005.
_TURN = 0.0002


@dataclass(eq=False)
class _Entry:
    job: Job
    box: Box
    run: _engine.Run
    place: Place
    began: int
    chance: Chance | None
    thread: threading.Thread | None = None
    #: Its value and its error, and their pickle. Its thread sets both as it ends.
    outcome: tuple[Any, BaseException | None] | None = None
    pickled: str | None = None
    interrupted: bool = False


class Jobs(Part):
    _calls: Calls
    _clock: Clock
    _errors: BoxErrors
    _faults: Faults
    _threads: Threads
    _watchdog: Watchdog
    _mode: str

    def __post_init__(self) -> None:
        #: Asked for in this frame. Those of an edit that fails are never numbered or started.
        self._fresh: list[_Entry] = []
        #: By box, frame and number, which a replay arrives at too.
        self._pending: dict[tuple[str, int, int], _Entry] = {}
        self._numbers: Counter[tuple[str, int]] = Counter()
        self._working: list[_Entry] = []
        self._arrived: list[_Entry] = []
        self._hurried: set[tuple[Box, Place]] = set()
        self._usual_turn = sys.getswitchinterval()

    def add(self, job: Job) -> None:
        if len(self._fresh) + len(self._pending) >= MAX_JOBS:
            raise Error(f"{MAX_JOBS:,} jobs are unfinished: wait for one before starting the next")
        box, place = self._calls.current.box, self._threads.users_place()
        chance = (asker := in_force.get()) and asker.for_job()
        entry = _Entry(job, box, _engine.Run.current(), place, self._clock.frame, chance)
        self._fresh.append(entry)
        if self._mode == "render" and self._clock.serial == 1:
            job._hurry = partial(self._hurry, entry)

    @property
    def pending(self) -> bool:
        return bool(self._pending or self._working)

    def finished(self) -> list[JobEvent]:
        """For a show: the events that are due."""
        self._tend()
        ended = ((key, it) for key, it in self._pending.items() if it.outcome is not None)
        return [JobEvent(*key, entry.pickled) for key, entry in ended]

    def arrive(self, event: JobEvent) -> None:
        if self._fresh:
            self._tend()
        key = (event.box, event.began, event.number)
        entry = self._pending.get(key)
        if entry is not None and (entry.outcome is not None or self._mode == "replay"):
            self._deliver(self._pending.pop(key), event.outcome if self._mode == "replay" else None)

    def before_steps(self) -> None:
        if self._mode == "render":
            self._tend()
            while self._pending:
                for key in [*self._pending][:MAX_THREADS]:
                    self._deliver(self._pending.pop(key))
                self._tend()

    def end_frame(self) -> None:
        """An error that no box has asked for, in the frame in which it arrived, is shown."""
        arrived, self._arrived = self._arrived, []
        for entry in arrived:
            if entry.job._error and not (entry.job._asked or entry.run.retired):
                self._errors.show(entry.box, self._faults.of(entry.job._error, *entry.place))
        self._tend()
        self._numbers = Counter(
            {k: n for k, n in self._numbers.items() if k[1] == self._clock.frame}
        )

    def close(self) -> None:
        for entry in (*self._fresh, *self._pending.values()):
            entry.job.cancel()
        self._tend()
        sys.setswitchinterval(self._usual_turn)

    def _tend(self) -> None:
        """Number the new jobs, give up those whose runs are over, and start those that can."""
        self._threads.check()
        if not (self._fresh or self._pending or self._working):
            return
        for entry in (*self._fresh, *self._pending.values()):
            if entry.run.retired:
                entry.job.cancel()
        fresh, self._fresh = self._fresh, []
        for entry in (it for it in fresh if not it.job.done):
            key = (entry.box.name, entry.began)
            self._pending[*key, self._numbers[key]] = entry
            self._numbers[key] += 1
        self._pending = {key: it for key, it in self._pending.items() if not it.job.done}
        self._working = [it for it in self._working if it.thread and it.thread.is_alive()]
        for entry in self._working:
            if entry.job.done and entry.thread and not entry.interrupted:
                entry.interrupted = self._threads.interrupt(entry.thread)
        for entry in self._pending.values():
            if len(self._working) < MAX_THREADS:
                self._start(entry)
        sys.setswitchinterval(_TURN if self._working else self._usual_turn)

    def _start(self, entry: _Entry) -> threading.Thread:
        def work() -> None:
            with drawing_from(entry.chance):
                outcome = entry.job._run()
            if self._mode != "render" and not entry.job.done:
                entry.pickled = _pickled(outcome)
            entry.outcome = outcome

        if entry.thread is None:
            entry.thread = threading.Thread(target=work, name=entry.job._name, daemon=True)
            entry.thread.start()
            self._working.append(entry)
            self._threads.follow(entry.thread, entry.run, entry.place, is_job=True)
        return entry.thread

    def _hurry(self, entry: _Entry) -> None:
        """A still has one frame, so there a wait ends at once. A loop's second round does not."""
        if self._clock.serial == 1 and (entry.box, entry.place) not in self._hurried:
            self._hurried.add((entry.box, entry.place))
            self._deliver(entry)

    def _deliver(self, entry: _Entry, recorded: str | None = None) -> None:
        limit = self._calls.limit(entry.box) or None
        if entry.outcome is None:
            self._watchdog.enter("", None)
            self._watchdog.time.join(self._start(entry), limit)
            self._calls.resume()
        outcome = entry.outcome or (None, Error(f"timeout: the job took over {limit} s"))
        if recorded is not None and recorded != entry.pickled:
            # It read the time, chance or the network. A class that has gone cannot be read back.
            with suppress(Exception):
                outcome = pickle.loads(base64.b64decode(recorded))
        entry.job._arrive(*outcome)
        self._arrived.append(entry)


class _SmallFile(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > MAX_RECORDED:
            raise OverflowError
        return super().write(data)


def _pickled(outcome: tuple[Any, BaseException | None]) -> str | None:
    """None if it is too large, or cannot be pickled."""
    file = _SmallFile()
    try:
        pickle.dump(outcome, file, protocol=5)
    except BaseException:
        return None
    return base64.b64encode(file.getvalue()).decode()
