"""What the benchmarks share: interleaved timing, and the rows of the table.

A benchmark is a file bench_TOPIC.py with a function `rows()` that yields Row objects. Each file
runs in a process of its own.
"""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass
class Row:
    """One measurement. Smaller samples are better.

    With a peer, `target` is the least acceptable ratio of the peer's median to ours. Without one,
    it is the largest acceptable median, in `unit`.
    """

    work: str
    samples: Sequence[float]
    unit: str = "ms"
    peer: str = ""
    peer_samples: Sequence[float] = field(default_factory=list)
    target: float | None = None

    def cells(self) -> list[str]:
        ours = statistics.median(self.samples)
        if self.peer:
            ratio = statistics.median(self.peer_samples) / ours
            beside = [f"{self.peer}: {_spread(self.peer_samples, self.unit)}", f"{ratio:.3g}x"]
            goal, met = f"≥ {self.target or 0:.3g}x", ratio >= (self.target or 0)
        else:
            beside = ["", ""]
            goal, met = f"≤ {self.target or 0:g} {self.unit}", ours <= (self.target or 0)
        verdict = "" if self.target is None else f"{goal}: {'met' if met else 'missed'}"
        return [self.work, _spread(self.samples, self.unit), *beside, verdict]


def _spread(samples: Sequence[float], unit: str) -> str:
    def short(number: float) -> str:
        return f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}"

    middle = f"{short(statistics.median(samples))} {unit}"
    if len(samples) < 2:
        return middle
    low, _, high = statistics.quantiles(samples, n=4, method="inclusive")
    return f"{middle} ({short(low)} to {short(high)})"


def race(
    *runners: Callable[[], object],
    rounds: int = 15,
    repeat: int = 1,
    clock: Callable[[], float] = time.perf_counter,
) -> list[list[float]]:
    """Milliseconds a call, for each runner. They take turns, after one unmeasured turn each."""
    samples: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds + 1):
        for runner, taken in zip(runners, samples, strict=True):
            began = clock()
            for _ in range(repeat):
                runner()
            taken.append((clock() - began) * 1000 / repeat)
    return [taken[1:] for taken in samples]
