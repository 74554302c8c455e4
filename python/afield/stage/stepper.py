"""The part of a frame in which boxes step, and presets and thumbnails set them off."""

import time
from collections.abc import Callable
from typing import Any

from afield.set.live_set import LiveSet
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls
from afield.stage.clock import Clock
from afield.stage.console import ConsoleWriter
from afield.stage.jobs import Jobs
from afield.stage.lifecycle import Lifecycle
from afield.stage.part import Part
from afield.stage.reruns import Reruns
from afield.stage.tasks import Tasks


class Stepper(Part):
    _boxes: Boxes
    _lifecycle: Lifecycle
    _reruns: Reruns
    _jobs: Jobs
    _tasks: Tasks
    _calls: Calls
    _clock: Clock
    _live_set: LiveSet
    _canvas: Any
    _console: ConsoleWriter
    _settings_file: str
    _finish_launches: Callable[[], None]

    def step(self, held: bool, glances: list[str]) -> bool:
        """Says whether a preset has moved the playhead, or started or stopped a box."""
        self._lifecycle.begin_frame()
        self._reruns.rerun_dependents()
        self._jobs.before_steps()
        self._canvas._advance(self._clock.native.step)
        self._live_set.fire()
        for name, table in (cues := self._live_set.presets.take_cues()):
            self._carry_out(name, table)
        if not held:
            self._tasks.step()
        self._lifecycle.step_all(self._live_set.steps, held)
        for layer in glances:
            self._step_for_thumbnail(layer, held)
        return bool(cues)

    def _step_for_thumbnail(self, layer: str, held: bool) -> None:
        """A resting layer that is to be drawn steps first. Its work is timed by itself."""
        if self._live_set.steps(layer):
            return
        if any(box.native.layer == layer for box in self._boxes.running):
            began = self._drained()
            self._lifecycle.step_all(lambda name: name == layer, held)
            self._canvas._noteGlanceSteps(layer, self._drained() - began)

    def _drained(self) -> float:
        """The time, once the devices have done all that they were given."""
        self._calls.resume()
        self._finish_launches()
        self._canvas._finish()
        return time.monotonic()

    def _carry_out(self, preset: str, table: dict[str, Any]) -> None:
        """A box that it stops leaves the picture, as one that the playhead has left does."""
        if "playhead" in table:
            self._clock.seek(table["playhead"])
        for key, act in (("stop", self._lifecycle.leave), ("start", self._lifecycle.start)):
            for name in table.get(key, ()):
                if (box := self._boxes.by_name.get(name)) is None:
                    text = f'the preset "{preset}" cannot {key} {name}, since there is no such box'
                    self._console.warn_in("", self._settings_file, text)
                elif key == "stop" or not (box.disabled or box.hung_on):
                    act(box)
