"""Keeps the picture's level while presets fade layers: it dissolves from one mix to the next.

The faders move as any fading parameter does. Drawn by them, two layers halfway would show at 75%.
"""

from collections.abc import Container
from dataclasses import dataclass

from afield.sheet.mixing import Dissolve

#: Each that overlaps can double the mixes to be drawn.
_MOST_OVERLAPPING = 3


def eased(along: float) -> float:
    return along * along * (3 - 2 * along)


@dataclass
class _Recall:
    end: dict[str, float]
    seconds: float
    gone: float = 0.0

    @property
    def along(self) -> float:
        return eased(min(self.gone / self.seconds, 1.0))


class Dissolves:
    """Opacities are by address."""

    def __init__(self) -> None:
        self._start: dict[str, float] = {}
        self._recalls: list[_Recall] = []

    def begin(self, start: dict[str, float], end: dict[str, float], seconds: float) -> None:
        """One that begins during another starts from the picture as that goes on changing."""
        self._start = start | self._start
        self._recalls.append(_Recall(end, seconds))

    def advance(self, seconds: float, fading: Container[str]) -> None:
        """A layer that is no longer `fading` has arrived, or its fader has been taken over."""
        recalls, start = self._recalls, self._start
        for recall in recalls:
            recall.gone += seconds
            recall.end = {address: n for address, n in recall.end.items() if address in fading}
        while recalls and (recalls[0].along == 1 or len(recalls) > _MOST_OVERLAPPING):
            oldest = recalls.pop(0)
            for address, opacity in oldest.end.items():
                start[address] += (opacity - start[address]) * oldest.along
        self._recalls = [recall for recall in recalls if recall.end]
        self._start = {address: start[address] for it in self._recalls for address in it.end}

    def now(self) -> Dissolve:
        shares = [(1.0, self._start)]
        for recall in self._recalls:
            left = [(weight * (1 - recall.along), given) for weight, given in shares]
            shares = left + [(weight * recall.along, it | recall.end) for weight, it in shares]
        return shares
