"""Compiles a box's text and executes its top level, for a transaction, noting what it reads."""

from collections.abc import Callable
from functools import partial

from afield.platform.paths import joined
from afield.stage.box import Box, Run
from afield.stage.calls import Calls
from afield.stage.code import compile_box, compile_made
from afield.stage.namespace import MISSING, OWN_NAMES, Namespace
from afield.stage.part import Part
from afield.stage.runners import runner_for
from afield.stage.seeds import Seeds
from afield.stage.undo import UndoLog


class Executor(Part):
    """`start_lone` stands in for the top level of a box that has no Python."""

    _calls: Calls
    _names: Namespace
    _seeds: Seeds
    _root: str
    _start_lone: Callable[[Run], None]

    def check(self, box: Box, log: UndoLog) -> None:
        """Compile a box, so that a slip of the keys is found before anything has run."""
        if box.kind == "python":
            self._calls.call(Run(box, self._names.shared), self._compile, box, log)

    def execute(self, run: Run, log: UndoLog) -> None:
        """Raises Failure, or BuildPending."""
        fresh = run.chance is None
        if fresh:
            run.chance = self._seeds.for_run(run.box)
        self._calls.call(run, self._execute, run, log)
        if fresh and run.chance:
            run.chance.mark()

    def _compile(self, box: Box, log: UndoLog) -> None:
        text = box.text or ""
        if box.compiled is None or box.compiled[0] != text:
            file = joined(self._root, box.main)
            code = compile_made(text, box.places) if box.maker else compile_box(text, file)
            log.change(box, compiled=(text, code))

    def _execute(self, run: Run, log: UndoLog) -> None:
        box, names = run.box, self._names
        certain: frozenset[str] = frozenset()
        if box.kind == "python":
            self._compile(box, log)
            assert box.compiled is not None
            code = box.compiled[1]
            # It may call other boxes' functions, and then owns what those write.
            owners = {run.scope.owner(name) for name in code.mentions}
            run.writes = code.writes.union(*(owner.writes for owner in owners if owner))
            certain = code.top_writes
            work = partial(exec, code.code, run.scope)
            # Which of these it binds first is not known until it has run.
            unseen = {
                name: names.shared.peek(name, MISSING) for name in code.class_reads - OWN_NAMES
            }
        else:
            work, unseen = partial(self._start_lone, run), {}
        run.native.recording = True
        try:
            with names.top_level(run, certain):
                work()
        finally:
            run.native.recording = False
        for name, value in unseen.items():
            if (run.scope, name) not in run.bound:
                run.reads.setdefault(name, value)
        run.held = run.r = run.scope.peek("_r")
        run.runner = runner_for(run.r, run.ask_again)
