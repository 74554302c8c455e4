"""What sheet.toml's `precision` and `size` do to the canvas."""

from typing import Any

from msgspec.structs import replace

from afield.api.canvas import DEFAULT_SIZE
from afield.protocol.events import Event, SettingsEvent, SizeEvent
from afield.protocol.opening import Opening
from afield.sheet import Settings

Size = tuple[int, int]

_FORMATS = {"byte": "rgba8", "half": "rgba16f", "float": "rgba32f"}


class Precision:
    def __init__(self, canvas: Any, settings: Settings) -> None:
        self._canvas = canvas
        self._otherwise = _FORMATS["byte"]
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._given = _FORMATS.get(settings.get("precision", ""))
        self._canvas._setFormat(self._given or self._otherwise)

    def prefer(self, format: str) -> None:
        """The canvas's format for as long as the sheet names none."""
        self._otherwise = format
        self._canvas._setFormat(self._given or format)


def fitted(shape: Size, room: Size) -> Size:
    """The largest size of that shape within the room. Fitting it again changes nothing."""
    (wide, high), (width, height) = shape, room
    sizes = (width, round(width * high / wide)), (round(height * wide / high), height)
    width, height = max(it for it in sizes if it[0] <= width and it[1] <= height)
    return max(width, 1), max(height, 1)


class Shape:
    """Keeps a playing canvas to the sheet's shape, by `size` events that a recording holds."""

    def __init__(self, opening: Opening) -> None:
        self._shape: Size | None = opening.settings.get("size")
        self._place = opening.canvas
        #: What the window or the user has given it, if either has.
        self._room = opening.canvas.size

    def first_opening(self, opening: Opening) -> Opening:
        """A window that was given no size opens in the sheet's shape."""
        if self._shape is None or self._room or self._place.mode == "fullscreen":
            return opening
        return replace(opening, canvas=replace(self._place, size=self._size()))

    def fit(self, canvas: Any) -> None:
        """Call it before the boxes open."""
        canvas._fullscreen_size = self._place.size
        if self._place.mode == "fullscreen":
            self._room = self._room or canvas._size
        if self._shape is not None:
            canvas._resize(*self._size())

    def admit(self, events: list[Event], size: Size) -> list[Event]:
        """The events, with their sizes fitted. `size` is the canvas's now."""
        admitted: list[Event] = []
        for event in events:
            if isinstance(event, SizeEvent) and min(event.width, event.height) > 0:
                self._room = event.width, event.height
                if self._shape is not None and self._size() == size and event.id is None:
                    continue
                size = self._size()
                event = replace(event, width=size[0], height=size[1])
            admitted.append(event)
            if isinstance(event, SettingsEvent) and event.settings.get("size") != self._shape:
                self._shape = event.settings.get("size")
                if self._size() != size:
                    size = self._size()
                    admitted.append(SizeEvent(*size))
        return admitted

    def _size(self) -> Size:
        if self._shape is None:
            return self._room or DEFAULT_SIZE
        width, height = self._shape
        room = self._room or (min(width, DEFAULT_SIZE[0]), min(height, DEFAULT_SIZE[1]))
        return fitted((width, height), room)
