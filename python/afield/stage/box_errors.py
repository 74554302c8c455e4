"""Puts errors on boxes and takes them off, and shows each error once."""

from collections.abc import Callable
from typing import Any

from afield.protocol.faults import Fault
from afield.stage.box import Box, Run
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls, Failure
from afield.stage.console import ConsoleWriter
from afield.stage.part import Part


class BoxErrors(Part):
    _boxes: Boxes
    _calls: Calls
    _console: ConsoleWriter

    def try_call(
        self, run: Run, function: Callable[..., Any], *arguments: Any, lasting: bool = True
    ) -> Any:
        """Call as `run`. An error is shown, stays on the box if `lasting`, and stops nothing."""
        try:
            return self._calls.call(run, function, *arguments)
        except Failure as failure:
            if lasting:
                self.fail(failure)
            else:
                self._console.box_failed(failure.run.box.name, failure.fault)
            return failure

    def fail(self, failure: Failure) -> None:
        box = failure.run.box
        while box.maker is not None and not self._boxes.holds(box):
            box = box.maker
        box.hung_on = failure.causes if failure.hung else None
        self.show(box, failure.fault)

    def show(self, box: Box, fault: Fault) -> None:
        if fault not in (box.error, box.shown_error):
            self._console.box_failed(box.name, fault)
        box.error = box.shown_error = fault
        self._boxes.touched.add(box.name)

    def show_on(self, name: str, fault: Fault) -> None:
        """For what the engine reports. With no box of that name, it is the prompt's error."""
        self.show(self._boxes.by_name.get(name, self._calls.prompt.box), fault)

    def clear(self, name: str) -> None:
        """A file that the box uses has been mended. A box that its error stopped keeps it."""
        box = self._boxes.by_name.get(name)
        if box is not None and box.error is not None and not box.broken:
            box.error = box.shown_error = None
            self._boxes.touched.add(name)
