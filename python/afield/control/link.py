"""Shares the tempo and the bar's phase with an Ableton Link session, in both directions.

What the session says becomes `BeatEvent`s, so that a recording replays with no session.
"""

import threading
import time
from typing import Any

from afield._extras import require
from afield.api.notices import mended, notice
from afield.control.tempo import Tempo
from afield.errors import Error
from afield.protocol.events import BeatEvent

#: Seconds by which the beat may stray from the session's before it is put back.
_TOLERANCE = 0.002
#: Seconds alone after which it says so.
_PATIENCE = 3.0


class LinkSession:
    """It announces itself only once it is polled."""

    def __init__(self) -> None:
        self._link: Any = None
        self._thread: threading.Thread | None = None
        self._closing = threading.Event()
        self._agreed = 0.0  # the tempo that both sides last had
        self._taps = 0
        self._company_at = 0.0

    @property
    def status(self) -> str:
        peers = self._link.num_peers if self._link else 0
        return f"{peers or 'no'} peer{'s' * (peers != 1)}"

    def poll(self, tempo: Tempo, bpm: float, then: float) -> BeatEvent | None:
        """`tempo` is as the last frame left it, at the moment `then`, and `bpm` is the sheet's."""
        if self._thread is None:
            self._agreed, self._taps, self._company_at = bpm, tempo.taps, time.monotonic()
            self._thread = threading.Thread(target=self._join, name="afield Link", daemon=True)
            self._thread.start()
        if (link := self._link) is None:
            return None
        link.quantum = tempo.bar
        if bpm != self._agreed:
            link.tempo = self._agreed = bpm
        pace, shared = link.tempo / 60, round(link.tempo, 2)

        def lead() -> float:
            """How far the session's beat is now ahead of the sheet's in the last frame."""
            return float((time.monotonic() - then + tempo.offset) * pace)

        least, beat, most = lead(), link.beat, lead()
        if most - least > _TOLERANCE * pace / 2:
            return None  # this thread was held up, so there is no knowing when it read the beat
        theirs = beat - most
        strayed = abs(tempo.behind(theirs, tempo.bar)) > _TOLERANCE * pace
        alone = self._is_alone(link)
        if self._taps != tempo.taps:
            self._taps = tempo.taps
            link.force_beat(tempo.exact + lead())
        elif strayed and alone:
            # Unlike a tap, this could not move a peer that has just come.
            link.request_beat(tempo.exact + lead())
        elif strayed or abs(shared - bpm) > 0.006:
            self._agreed = shared
            return BeatEvent(shared, theirs % tempo.bar, tempo.bar)
        # Not before it has the sheet's beat: a request that crossed with the joining of a session
        # would give that the sheet's tempo.
        link.enabled = True
        return None

    def close(self) -> None:
        self._closing.set()

    def _is_alone(self, link: Any) -> bool:
        if link.num_peers:
            self._company_at = time.monotonic()
            mended("link", "a Link peer has joined")
            return False
        if time.monotonic() > self._company_at + _PATIENCE:
            notice("link", "there is no Link peer: the beat runs on until one comes")
        return True

    def _join(self) -> None:
        import asyncio  # here, since it is slow to import

        async def make() -> Any:
            # It wants a running loop, which only its callbacks would use.
            return require("aalink", "link").Link(self._agreed)

        try:
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                link = runner.run(make())
        except Error as error:
            notice("link", error.message)
            return
        self._link = link
        self._closing.wait()
        # It is destroyed here, and not on the frame loop, since it waits for its own threads.
        link.enabled, self._link = False, None
