"""The editor's views: which cards each has, and how the window is shared among them."""

from collections.abc import Callable
from dataclasses import dataclass

Card = tuple[str, ...]  # the groups of panels whose tabs it has

HEADER = 38.0  # the height of a card's line of tabs


@dataclass(frozen=True)
class Split:
    """Two parts, side by side if `across`. Until the divider is moved, the first has the share
    that `share` gives for the width and height of both."""

    name: str
    across: bool
    share: Callable[[float, float], float]
    first: "Split | Card"
    second: "Split | Card"


def _picture_above(below: Card) -> Split:
    """The picture's card fits a 16:9 canvas."""
    return Split(
        "picture",
        False,
        lambda width, height: min((width * 9 / 16 + HEADER) / height, 0.55),
        ("picture",),
        below,
    )


VIEWS = {
    "Code": Split(
        "columns",
        True,
        lambda *_: 0.6,
        Split(
            "rows",
            False,
            lambda *_: 0.68,
            ("code",),
            Split("bottom", True, lambda *_: 0.56, ("timeline",), ("console",)),
        ),
        _picture_above(("inspector",)),
    ),
    "Play": Split(
        "rows",
        False,
        lambda _, height: max(0.46, 1 - 400 / height),
        Split("top", True, lambda *_: 0.66, ("picture",), ("inspector", "console")),
        Split(
            "bottom",
            True,
            lambda width, _: max(0.7, 1 - 330 / width),
            ("mixer", "timeline"),
            ("presets",),
        ),
    ),
    "Set up": Split("columns", True, lambda *_: 0.66, ("setup",), _picture_above(("console",))),
}
