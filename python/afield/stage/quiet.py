"""Knows when a playing sheet has nothing to do, so that the live loop can leave frames out."""

import time

from afield import _engine
from afield.stage.stage import Stage

#: Seconds with nothing to do before frames are left out, and then between those that are taken.
_BEFORE = 1.0
BETWEEN = 0.25


class Quiet:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._from = time.monotonic() + _BEFORE

    def disturb(self) -> None:
        self._from = time.monotonic() + _BEFORE

    def holds(self) -> bool:
        """Whether only a message or a window's event can make the next frames differ."""
        if time.monotonic() < self._from:
            return False
        if not (quiet := self._nothing_is_due()):
            self.disturb()  # so that it is not asked in every frame
        return quiet

    def _nothing_is_due(self) -> bool:
        stage = self._stage
        settings, patience = stage.boxes.settings, stage.calls.patience
        return not (
            stage.boxes.running
            or stage.unfinished
            or stage.jobs.pending
            or stage.edits.waiting
            or _engine.anyRebuilding()
            or stage.live_set.expectant
            or settings.get("outputs")
            or (patience is not None and patience < 2 * BETWEEN)
            or any(box.get("keys") for box in settings.get("boxes", {}).values())
            or any(box.mode == "timeline" for box in stage.boxes.by_name.values())
        )
