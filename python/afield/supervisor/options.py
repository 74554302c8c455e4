"""What every way of running a sheet can be told."""

import random
from typing import Any

from msgspec import Struct, field

from afield.protocol.opening import CanvasPlace, Opening
from afield.sheet import Sheet

#: Seconds that a box may hold up a playing sheet.
LIVE_TIMEOUT = 5.0


class RunOptions(Struct, frozen=True):
    #: By address: a value, or the `value` and the `text` that were read from a command line.
    set: dict[str, Any] = field(default_factory=dict)
    #: None is chance when playing, and 0 in a job.
    seed: int | None = None
    #: None is LIVE_TIMEOUT when playing, and no limit in a job. 0 is no limit.
    timeout: float | None = None
    device: str | None = None

    def environment(self) -> dict[str, str]:
        return {"AFIELD_DEVICE": self.device} if self.device else {}


class DetachedStart(Struct):
    """What a client tells the supervisor that it starts."""

    sheet: str
    options: RunOptions
    canvas: CanvasPlace
    safe: bool
    record: str | None


def opening_for(sheet: Sheet, options: RunOptions, canvas: CanvasPlace, live: bool) -> Opening:
    """A stage's opening, with no `files` or `settings` yet."""
    seed, timeout = (random.getrandbits(32), LIVE_TIMEOUT) if live else (0, 0.0)
    return Opening(
        root=str(sheet.root),
        only=sheet.only,
        files={},
        seed=seed if options.seed is None else options.seed,
        reseeds=bool(sheet.only) and options.seed is not None,
        canvas=canvas,
        mode="live" if live else "render",
        set=options.set,
        timeout=(timeout if options.timeout is None else options.timeout) or None,
    )
