"""The events by which a user runs code, or starts and stops a box. Each replies with its output."""

from collections.abc import Callable

from msgspec import UNSET

from afield.platform.paths import joined
from afield.protocol.events import ExecEvent, ResetEvent, StartEvent, StopEvent
from afield.protocol.replies import RunReply
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls, Failure
from afield.stage.code import compile_selection
from afield.stage.console import ConsoleWriter
from afield.stage.faults import CONSOLE
from afield.stage.lifecycle import Lifecycle
from afield.stage.part import Part
from afield.stage.runs import Runs
from afield.stage.trials import Trials


class Commands(Part):
    """`finish_launches` waits for running kernels, and passes on their output and errors."""

    _boxes: Boxes
    _runs: Runs
    _lifecycle: Lifecycle
    _trials: Trials
    _calls: Calls
    _console: ConsoleWriter
    _root: str
    _finish_launches: Callable[[], None]

    def start(self, event: StartEvent | ResetEvent) -> RunReply:
        with self._console.capture() as output:
            box = self._boxes.named(event.box)
            failure = self._trials.start(box, reset=isinstance(event, ResetEvent))
            if failure is None and box.run is not None:
                self._lifecycle.step_alone(box.run)
            self._finish_launches()
        error = failure.fault if failure else box.error
        return RunReply(output.getvalue(), error=error or UNSET)

    def stop(self, event: StopEvent) -> RunReply:
        with self._console.capture() as output:
            end = self._lifecycle.leave if event.leave else self._lifecycle.stop
            end(self._boxes.named(event.box))
        return RunReply(output.getvalue())

    def execute(self, event: ExecEvent) -> RunReply:
        run, file = self._calls.prompt, CONSOLE
        if event.box:
            box = self._boxes.named(event.box)
            run, file = self._runs.for_selection(box), joined(self._root, box.main)

        def work() -> None:
            code = compile_selection(event.code, file, event.line or 1, event.echo)
            run.writes |= code.writes
            exec(code.code, run.scope)

        reply = RunReply()
        held, earlier = run.r, run.box.error
        with self._console.capture() as output:
            try:
                self._calls.call(run, work)
            except Failure as failure:
                reply.error = failure.fault
                if event.echo or event.id is None:
                    self._console.error(run.box.name, failure.fault)
            self._finish_launches()
        run.r = held
        if run.box.error and run.box.error is not earlier:
            # The guards found it, and nothing was raised.
            reply.error = reply.error or run.box.error
        reply.output = output.getvalue()
        return reply
