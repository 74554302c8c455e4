"""A transaction: runs of boxes that succeed or fail together, with the runs that depend on them."""

import heapq
from collections.abc import Callable
from functools import partial

from afield.stage import keep
from afield.stage.box import Box, Run
from afield.stage.box_errors import BoxErrors
from afield.stage.boxes import Boxes
from afield.stage.clock import Clock
from afield.stage.dependencies import Dependencies
from afield.stage.execution import Executor
from afield.stage.namespace import Journal, differs
from afield.stage.own_names import OwnNames
from afield.stage.runs import Runs
from afield.stage.steps import Steps
from afield.stage.undo import UndoLog


class Transaction(UndoLog):
    """Each change takes effect at once, and leaves a way to undo it."""

    def __init__(
        self,
        boxes: Boxes,
        dependencies: Dependencies,
        executor: Executor,
        runs: Runs,
        steps: Steps,
        errors: BoxErrors,
        names: OwnNames,
        clock: Clock,
    ) -> None:
        super().__init__()
        self._boxes = boxes
        self._dependencies = dependencies
        self._executor = executor
        self._runs = runs
        self._steps = steps
        self._errors = errors
        self._names = names
        self._clock = clock
        self.journal: Journal = {}
        self.runs: list[Run] = []
        #: What runs have asked to be tried after their first steps.
        self.checks: list[Callable[[], object]] = []
        self._replaced: list[Run] = []
        self._queue: list[Box] = []
        #: Each queued box: None if it must run, or else the names that may have changed for it.
        self._queued: dict[Box, set[str] | None] = {}

    def want(self, box: Box) -> None:
        """Have `box` run when its turn comes."""
        if box not in self._queued:
            heapq.heappush(self._queue, box)
        self._queued[box] = None

    def check(self, box: Box) -> None:
        """Compile a box, so that a slip of the keys is found before anything has run."""
        self._executor.check(box, self)

    def finish_runs(self) -> None:
        """Run what is wanted, and what depends on it, in sheet order."""
        while self._queue:
            box = heapq.heappop(self._queue)
            if box not in self._queued:
                continue
            names = self._queued.pop(box)
            if not self._boxes.holds(box):
                continue
            if names is None or (self._outdated(box, names) and self._is_live(box)):
                self.run(box)

    def run(self, box: Box, as_step: bool = False) -> None:
        """`as_step`: its `_r` has asked for this, so its random numbers go on."""
        self._queued.pop(box, None)
        if box.text is None:
            return
        old = self._set_aside(box)
        run = Run(box, self._boxes.scope_of(box))
        run.began, run.first_frame = self._clock.serial, self._clock.frame
        if as_step and old is not None:
            run.chance, run.steps = old.chance, old.steps
        self.runs.append(run)
        self.on_roll_back(run.native.rollBack)
        self.change(box, run=run, started=True, since=box.since if box.started else run.began)
        self._executor.execute(run, self)
        waiting, run.after_text = run.after_text, None
        for action in waiting or ():
            action()
        for key in run.native.reads:
            run.inputs[key] = self._dependencies.value_of(key)
        self._wake_readers(box, old, run)

    def remove(self, box: Box) -> None:
        old = self._set_aside(box)
        keep.drop_all(box, self)
        self.change(box, run=None, started=False)
        self._boxes.remove(box)
        self.on_roll_back(partial(self._boxes.add, box))
        self._wake_readers(box, old)

    def first_steps(self) -> None:
        for old in self._replaced:
            self._finish(old, "end")
        for run in sorted(self.runs, key=lambda run: run.box):
            if run.box.run is run:
                self._steps.step(run)
        for check in self.checks:
            check()

    def commit(self) -> None:
        for old in self._replaced:
            self._finish(old, "end")
            self._finish(old, "close")
            self._runs.retire(old)
        for old in self._replaced:
            self._names.prune(old)
        for run in self.runs:
            if run.box.run is run:
                self._runs.install(run)
        super().commit()

    def roll_back(self) -> None:
        self._names.restore(self.journal)
        super().roll_back()
        for run in self.runs:
            self._names.prune(run)
            run.forget()

    def _is_live(self, box: Box) -> bool:
        if not box.started:
            self.on_commit(partial(self._boxes.mark_stale, box))
        return box.started

    def _outdated(self, box: Box, names: set[str]) -> bool:
        run, shared = box.run, self._names.shared
        return run is not None and any(
            differs(run.reads[name], self._names.beneath(name, run))
            # It built on the name, as in x = x + 1, and its own value has been covered.
            or ((shared, name) in run.bound and shared.owner(name) is not run)
            or self._names.outdated(run, name)
            for name in names
            if name in run.reads
        )

    def _wake_readers(self, box: Box, *runs: Run | None) -> None:
        names = {name for run in runs if run for scope, name in run.bound if scope.public}
        for name in names:
            for reader in self._dependencies.name_readers.get(name, ()):
                if box < reader:
                    if reader not in self._queued:
                        heapq.heappush(self._queue, reader)
                    if (changed := self._queued.setdefault(reader, set())) is not None:
                        changed.add(name)
        for key in {key for run in runs if run for key in run.assigned}:
            value = self._dependencies.value_of(key)
            for reader in self._dependencies.input_readers.get(key, ()):
                inputs = reader.run.inputs if reader.run else {}
                if (
                    box < reader
                    and differs(inputs.get(key, value), value)
                    and self._is_live(reader)
                ):
                    self.want(reader)

    def _set_aside(self, box: Box) -> Run | None:
        old = box.run
        if old is not None:
            for made in reversed(old.made):
                self.remove(made)
            if old.native.active:
                old.native.suspend()
                self.on_roll_back(old.native.resume)
            self._names.release(old)
            self._replaced.append(old)
        return old

    def _finish(self, old: Run, how: str) -> None:
        """An `end` or a `finally` sees the names of its own run, and cannot fail the edit."""
        if old.runner is not None and old.runner.has_ending:
            with self._names.as_before(self.journal):
                self._errors.try_call(old, getattr(old.runner, how), lasting=False)
