"""Knows the values that were just sent to a control, for when a device sends them straight back.

Taken for a hand on the control, such an echo would end a preset's fade, or flip a toggle.
"""

import time
from collections import deque
from typing import Any

#: Seconds within which the same value counts as an echo. No hand presses again in the shorter.
FADER, BUTTON = 0.5, 0.05
_KEPT = 128  # values for each control: more than there are frames in FADER


class Echoes:
    def __init__(self) -> None:
        self._sent: dict[str | bytes, deque[tuple[Any, float]]] = {}

    def expect(self, control: str | bytes, value: Any, seconds: float) -> None:
        sent = self._sent.setdefault(control, deque(maxlen=_KEPT))
        sent.append((value, time.monotonic() + seconds))

    def is_echo(self, control: str | bytes, value: Any, at: float) -> bool:
        """Of a value that came `at` a moment. Any other is a hand's, as then are all after it."""
        if (sent := self._sent.get(control)) is None:
            return False
        if any(it == value and at < until for it, until in sent.copy()):
            return True
        self._sent.pop(control, None)
        return False
