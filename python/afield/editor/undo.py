"""Undo for changes to the sheet. Each text has an undo of its own, in its widget."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

DEPTH = 500


@dataclass(frozen=True)
class Step:
    """`apply` and `revert` raise afield.Error, having changed nothing, if they no longer can."""

    label: str
    apply: Callable[[], None]
    revert: Callable[[], None]


class Undo:
    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=DEPTH)
        self.undone: list[Step] = []

    def do(self, step: Step) -> None:
        step.apply()
        self.done.append(step)
        self.undone.clear()

    @contextmanager
    def together(self, label: str) -> Iterator[None]:
        """The steps that are done in the block are undone as one."""
        earlier, self.done = self.done, deque()
        try:
            yield
        finally:
            steps, self.done = list(self.done), earlier
            if steps:
                forwards, backwards = [s.apply for s in steps], [s.revert for s in steps[::-1]]
                earlier.append(Step(label, lambda: _call(forwards), lambda: _call(backwards)))

    def undo(self) -> None:
        if self.done:
            self.done[-1].revert()
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self.undone[-1].apply()
            self.done.append(self.undone.pop())


def _call(actions: list[Callable[[], None]]) -> None:
    for action in actions:
        action()
