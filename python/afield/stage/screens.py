"""Tells the supervisor what happens at the stage's windows, since it says where they go."""

from collections.abc import Callable, Iterator
from typing import Any

from afield import _engine
from afield.protocol.events import CloseEvent, InputEvent, SizeEvent
from afield.protocol.reports import ClosedReport, Monitor, MonitorsReport, Report, ToggledReport


class Screens:
    def __init__(self, canvas: Any, report: Callable[[Report], None]) -> None:
        self._canvas = canvas
        self._report = report
        self._display = _engine.display()
        self._display.waitsToRejoin = True  # for its backdrop
        self._changes = 0
        self._pressed = ""

    @property
    def unseen(self) -> bool:
        """Whether it is minimised. A show whose monitor is unplugged goes on."""
        shown = self._canvas._mode in ("window", "fullscreen")
        return shown and not self._canvas._visible and not self._display.lacksMonitor

    def poll(self) -> Iterator[InputEvent | SizeEvent]:
        for event in self._canvas._poll():
            if isinstance(event, CloseEvent):
                self._report(ClosedReport())
                continue
            if isinstance(event, InputEvent) and event.key:
                self._hear_key(event)
            yield event
        if self._changes != self._display.monitorChanges:
            self._changes = self._display.monitorChanges
            monitors = [Monitor(it.name, it.size) for it in self._display.monitors]
            self._report(MonitorsReport(monitors, sorted(self._display.arrived)))

    def _hear_key(self, event: InputEvent) -> None:
        """On release, or the key would repeat in whichever window then has the keys."""
        pressed, self._pressed = self._pressed, event.key if event.kind == "keyDown" else ""
        if event.kind == "keyUp" and event.key == pressed and not event.modifiers:
            if pressed == "f11":
                self._report(ToggledReport())
            elif pressed == "escape" and self._display.fillsEveryMonitor:
                self._report(ToggledReport(only_back=True))
