"""Groups a text widget's undo steps, of one character each, into words."""

from typing import NamedTuple

from afield.editor.text import Place


class Keystroke(NamedTuple):
    """One character that was typed, or erased, at a place."""

    place: Place
    character: str
    erased: bool

    def continues(self, last: "Keystroke") -> bool:
        """A word goes with the spaces and marks that follow it."""
        line, column = last.place
        beside = (column - 1, column) if self.erased else (column + 1,)
        if self.erased != last.erased or self.place not in [Place(line, it) for it in beside]:
            return False
        return _in_word(last.character) or not _in_word(self.character)


def _in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


class UndoSteps:
    """Step n takes the widget's undo index from n - 1 to n."""

    def __init__(self) -> None:
        #: The steps that go with the one before, and those that played unasked, as a drag does.
        self.joined: set[int] = set()
        self.played: set[int] = set()
        self._last: Keystroke | None = None

    def add(self, step: int, keystroke: Keystroke | None, alone: bool) -> None:
        """`alone` says that the step is that keystroke and nothing more."""
        joins = alone and keystroke and self._last and keystroke.continues(self._last)
        (self.joined.add if joins else self.joined.discard)(step)
        self.played.discard(step)
        self._last = keystroke

    def end_word(self) -> None:
        self._last = None
