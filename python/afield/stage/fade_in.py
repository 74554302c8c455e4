"""Fades a sheet's screens in from the sheet that played before it. `queries.py` steps it."""

import time
from typing import Any

from afield import _engine
from afield.protocol.preview import Preview
from afield.protocol.requests import FADE_SECONDS


class FadeIn:
    """`path` is a preview that the other sheet's stage is writing."""

    def __init__(self, path: str) -> None:
        self._last = Preview(path)
        self._texture: Any = None
        self._stepped_at: float | None = None
        self._passed = 0.0

    def step(self) -> bool:
        """Call it before each present. False once the fade is over."""
        now = time.monotonic()
        # A new show's first frames are slow, and must not make a cut of it.
        self._passed += min(now - (self._stepped_at or now), FADE_SECONDS / 5)
        self._stepped_at = now
        share = 1 - self._passed / FADE_SECONDS
        if share <= 0:
            _engine.display().setFading(None, 0)
            self._last.close()
            return False
        if self._last.poll():
            self._texture = _engine.picture(self._last.pixels, top=True)._texture()
        _engine.display().setFading(self._texture, share)
        return True
