"""Keeps a second stage waiting, with its imports and builds done, for when the first one dies."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path

from afield.errors import Error
from afield.protocol.opening import WarmUp
from afield.supervisor.stage_link import StageLink

#: Seconds from a stage's first frame, or from an edit, until the standby is started or told of it.
#: The show has the processor to itself meanwhile, and a very short one never pays for a standby.
DELAY = 1.0


class Standby:
    """`describe` gives the sheet as the next stage would open it."""

    def __init__(self, environment: Mapping[str, str], describe: Callable[[], WarmUp]) -> None:
        self._environment = environment
        self._describe = describe
        self._link: StageLink | None = None
        self._due: asyncio.TimerHandle | None = None

    def refresh(self) -> None:
        """Call it when text has become good. A standby that has died is replaced only then."""
        if self._link is not None:  # it would build every second of a drag
            self._cancel()
        self._due = self._due or asyncio.get_running_loop().call_later(DELAY, self._warm)

    def take(self) -> StageLink:
        """The stage that was waiting, or else a new one. Raises Error if none can be started."""
        self._cancel()
        if self._link is None or self._link.process.ended():
            self._drop()
            return StageLink(self._environment)
        link, self._link = self._link, None
        link.process.take_over()
        return link

    def close(self) -> None:
        self._cancel()
        self._drop()

    def _warm(self) -> None:
        self._due = None
        # If it cannot be started now, `take` tries again, and says why not.
        with contextlib.suppress(Error):
            if self._link is None:
                self._link = StageLink(self._environment)
                self._link.on_death = self._drop
                self._link.process.stand_by()
            self._link.send(self._describe())

    def _cancel(self) -> None:
        if self._due is not None:
            self._due.cancel()
        self._due = None

    def _drop(self) -> None:
        if self._link is not None:
            self._link.end(Path(), {})
        self._link = None
