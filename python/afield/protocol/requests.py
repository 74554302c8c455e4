"""The requests that no recording holds: those to the supervisor, and queries to the stage."""

from typing import Any, Literal

from afield.protocol.message import FileChanges, Reply, Request
from afield.protocol.replies import (
    CompleteReply,
    HistoryReply,
    HoverReply,
    InputsReply,
    ObjectsReply,
    ProbeReply,
    ProfileReply,
    RelayReply,
    SnapReply,
    StatusReply,
    WindowReply,
    WriteReply,
)

CanvasMode = Literal["fullscreen", "window", "hidden", "headless"]
#: The keys that lead to a value in sheet.toml, and the value, or None to remove it.
SettingChange = tuple[list[str], Any]

# The supervisor answers these itself.


class StatusRequest(Request[StatusReply]):
    pass


class SubscribeRequest(Request[Reply]):
    pass


class WriteRequest(Request[WriteReply]):
    files: FileChanges
    #: The text that the writer last saw.
    bases: FileChanges | None = None


class TryRequest(Request[Reply]):
    files: FileChanges


class DraftRequest(Request[Reply]):
    path: str
    text: str | None = None
    base: str | None = None


class RenameRequest(Request[Reply]):
    box: str
    to: str


class ConfigureRequest(Request[Reply]):
    changes: list[SettingChange]


class SaveRequest(Request[Reply]):
    pass


class HistoryRequest(Request[HistoryReply]):
    box: str


class QuitRequest(Request[Reply]):
    pass


SupervisorRequest = (
    StatusRequest
    | SubscribeRequest
    | WriteRequest
    | TryRequest
    | DraftRequest
    | RenameRequest
    | ConfigureRequest
    | SaveRequest
    | HistoryRequest
    | QuitRequest
)

# The stage answers these between frames. They change nothing that a box can see.


FADE_SECONDS = 1.0


class WindowQuery(Request[WindowReply]):
    mode: CanvasMode | None = None
    monitor: int | None = None
    #: The path of another sheet's preview, which the screens fade in from.
    fade_from: str | None = None
    #: Fill the monitors that have been plugged in, and come to the top.
    rejoin: bool = False


class InputsQuery(Request[InputsReply]):
    pass


class OutputsQuery(Request[Reply]):
    """Tables as in sheet.toml, which hold until its own next change."""

    outputs: list[dict[str, Any]]


class ProjectorQuery(Request[Reply]):
    path: str | None = None
    #: Which of those that have a monitor, from 0.
    output: int = 0


class PreviewQuery(Request[Reply]):
    path: str | None = None
    layer: str | None = None
    #: Whether it is of the cue's picture.
    cue: bool = False
    #: A second preview's path. With it, the layer goes there and the whole picture to `path`.
    beside: str | None = None


class ThumbnailsQuery(Request[Reply]):
    #: A preview's, which gets the layers side by side in cells of one size.
    path: str | None = None
    layers: tuple[str, ...] = ()


class RelayQuery(Request[RelayReply]):
    """To the show: whether to relay its frames for the cue. To the cue: that it may rest."""

    on: bool = False


class StillQuery(Request[Reply]):
    #: Each monitor that has a backdrop, with the path of its preview.
    paths: list[tuple[int | str, str]]


class RecordQuery(Request[Reply]):
    #: The log to begin, or None to end the one that is being written.
    path: str | None = None


class PerformQuery(Request[Reply]):
    text: str | None = None
    #: The line and the column.
    cursor: tuple[int, int] | None = None
    #: A line.
    error: int | None = None


class CompleteQuery(Request[CompleteReply]):
    text: str
    line: int
    column: int
    box: str | None = None


class HoverQuery(Request[HoverReply]):
    path: str
    text: str
    language: Literal["python", "glsl", "opencl"]
    line: int
    column: int


class ProbeQuery(Request[ProbeReply]):
    path: str
    #: All of the file, which must be the text that is playing.
    text: str
    #: The selection's ends: a line from 1, and a column from 0.
    start: tuple[int, int]
    end: tuple[int, int]
    #: The shared memory to write the numbers to.
    file: str
    #: The most columns and rows to give.
    room: tuple[int, int] = (480, 270)
    #: A pixel, to have every one round it.
    centre: tuple[int, int] | None = None
    #: Which time that a pixel reaches the expression, from 1. 0 is the last.
    visit: int = 0
    #: Whether it is of the text in the cue.
    cue: bool = False


class ProfileQuery(Request[ProfileReply]):
    pass


class ObjectsQuery(Request[ObjectsReply]):
    pass


class ViewQuery(Request[Reply]):
    name: str
    path: str
    dtype: str | None = None


class SnapQuery(Request[SnapReply]):
    #: The file for the pixels, or with no `dtype` for a checkpoint to draw them again from.
    path: str
    dtype: Literal["uint8", "float32"] | None = None
    #: Whether it is of the cue's picture.
    cue: bool = False


Query = (
    WindowQuery
    | InputsQuery
    | OutputsQuery
    | ProjectorQuery
    | PreviewQuery
    | ThumbnailsQuery
    | RelayQuery
    | StillQuery
    | RecordQuery
    | PerformQuery
    | CompleteQuery
    | HoverQuery
    | ProbeQuery
    | ProfileQuery
    | ObjectsQuery
    | ViewQuery
    | SnapQuery
)
