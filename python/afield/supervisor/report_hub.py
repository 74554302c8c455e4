"""The latest of everything that stages have reported, and the clients that follow it."""

from collections import deque
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from afield.protocol.faults import Fault
from afield.protocol.reports import (
    BoxesReport,
    BoxState,
    ClockReport,
    LearnedReport,
    OutputReport,
    ParametersReport,
    ParameterState,
    Report,
    SheetReport,
    apply_changes,
)

Listener = Callable[[Report], None]

_RECENT_OUTPUT = 300


class ReportHub:
    def __init__(self) -> None:
        self.listeners: list[Listener] = []
        self.parameters: dict[str, ParameterState] = {}
        self._boxes: dict[str, BoxState] = {}
        #: The last report of each kind that replaces the one before.
        self._latest: dict[type[Report], Report] = {}
        #: What the last stage reported, and the present one has not yet.
        self._doubted_boxes: set[str] = set()
        self._doubted_parameters: set[str] = set()
        self._marks: dict[str, BoxState] = {}
        self._refused: dict[str, Fault] = {}
        self._output: deque[OutputReport] = deque(maxlen=_RECENT_OUTPUT)

    @property
    def clock(self) -> ClockReport:
        latest = self._latest.get(ClockReport)
        return latest if isinstance(latest, ClockReport) else ClockReport()

    def box_names(self) -> list[str]:
        return list(self._boxes)

    def box(self, name: str) -> BoxState:
        """As clients see it, which is with the error of any edit that the cue has refused."""
        shown, fault = self.shown(name), self._refused.get(name)
        return replace(shown, state="error", error=fault) if fault else shown

    def shown(self, name: str) -> BoxState:
        """What the stage says of a box, unless the supervisor knows worse."""
        reported, mark = self._boxes.get(name, BoxState()), self._marks.get(name)
        return replace(reported, state=mark.state, error=mark.error) if mark else reported

    def publish(self, report: Report) -> None:
        match report:
            case BoxesReport(boxes):
                apply_changes(self._boxes, boxes)
                self._doubted_boxes -= boxes.keys()
                report = BoxesReport({name: it and self.box(name) for name, it in boxes.items()})
            case ParametersReport(parameters):
                apply_changes(self.parameters, parameters)
                self._doubted_parameters -= parameters.keys()
            case OutputReport():
                if self._output and replace(self._output[-1], count=report.count) == report:
                    self._output[-1] = replace(report, count=self._output[-1].count + report.count)
                else:
                    self._output.append(report)
            case SheetReport():
                pass  # a new subscriber gets the whole sheet from elsewhere
            case LearnedReport():
                pass  # a later editor would write the binding again, over any made since
            case _:
                self._latest[type(report)] = report
        self._tell(report)

    def mark(self, marks: dict[str, BoxState]) -> None:
        """Set the `state` and `error` that stand in place of the stage's, by box."""
        names = [n for n in self._marks | marks if self._marks.get(n) != marks.get(n)]
        self._marks = marks
        if names := [name for name in names if name in marks or name in self._boxes]:
            self._tell(BoxesReport({name: self.box(name) for name in names}))

    def mark_refused(self, faults: Mapping[str, Fault]) -> None:
        """Set the errors of the edits that the cue has refused, by box."""
        before, self._refused = self._refused, dict(faults)
        known = self._boxes.keys() | self._marks.keys() | faults.keys()
        if names := [n for n in before | self._refused if before.get(n) != faults.get(n)]:
            self._tell(BoxesReport({n: self.box(n) if n in known else None for n in names}))

    def doubt(self) -> None:
        """A new stage starts: what it has not reported again by `drop_doubted` is gone."""
        self._doubted_boxes, self._doubted_parameters = set(self._boxes), set(self.parameters)

    def drop_doubted(self) -> None:
        if self._doubted_boxes:
            self.publish(BoxesReport(dict.fromkeys(self._doubted_boxes)))
        if self._doubted_parameters:
            self.publish(ParametersReport(dict.fromkeys(self._doubted_parameters)))

    def subscribe(self, listener: Listener) -> None:
        names = [*self._boxes, *self._marks, *self._refused]
        listener(BoxesReport({name: self.box(name) for name in names}))
        listener(ParametersReport(dict(self.parameters)))
        for report in (*self._latest.values(), *self._output):
            listener(report)
        if listener not in self.listeners:
            self.listeners.append(listener)

    def _tell(self, report: Report) -> None:
        for listener in list(self.listeners):
            listener(report)
