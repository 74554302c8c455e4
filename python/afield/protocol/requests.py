"""The requests that no recording holds: those to the supervisor, and queries to the stage.

The supervisor answers its own at once, even while the stage is hung or gone, and passes any other
on. The stage answers queries between frames. They change nothing that a box can see.
"""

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

# To the supervisor.


class StatusRequest(Request[StatusReply]):
    """For `afield status`, whose `--json` prints the reply."""


class SubscribeRequest(Request[Reply]):
    """Asks for the reports.

    The client is sent `sheet`, `stage`, the latest `boxes`, `parameters` and `clock`, and recent
    `output`; then every change.
    """


class WriteRequest(Request[WriteReply]):
    """Saves or deletes atomically. It fails if the disk does not hold the bases."""

    files: FileChanges
    #: The text that the writer last saw.
    bases: FileChanges | None = None


class TryRequest(Request[Reply]):
    """Plays unsaved text, as a save would, and leaves the disk alone."""

    files: FileChanges


class DraftRequest(Request[Reply]):
    """Holds unsaved text, which outlives the client and the supervisor."""

    path: str
    text: str | None = None
    base: str | None = None


class RenameRequest(Request[Reply]):
    """Renames a box's files, its entries in sheet.toml and its live values."""

    box: str
    to: str


class ConfigureRequest(Request[Reply]):
    """Changes sheet.toml, and saves it."""

    #: Each is a path of keys, and a value or None to remove it.
    changes: list[SettingChange]


class SaveRequest(Request[Reply]):
    """Writes the live parameter values and the boxes' properties to sheet.toml."""


class HistoryRequest(Request[HistoryReply]):
    box: str


class QuitRequest(Request[Reply]):
    """Ends the show."""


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

# To the stage.


FADE_SECONDS = 1.0


class WindowQuery(Request[WindowReply]):
    """With no `mode`, it only asks."""

    mode: CanvasMode | None = None
    monitor: int | None = None
    #: The path of another sheet's preview, which the screens fade in from.
    fade_from: str | None = None
    #: Fill the monitors that have been plugged in, and come to the top.
    rejoin: bool = False
    #: Take the keys, which a backdrop has.
    focus: bool = False


class InputsQuery(Request[InputsReply]):
    pass


class OutputsQuery(Request[Reply]):
    """Tables as in sheet.toml, which hold until its own next change."""

    outputs: list[dict[str, Any]]


class ProjectorQuery(Request[Reply]):
    """As `preview`, but of an output, and at exactly the size that is wanted."""

    path: str | None = None
    #: Which of those that have a monitor, from 0.
    output: int = 0


class PreviewQuery(Request[Reply]):
    #: A shared memory file, or None to stop.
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
    """To the show: whether to relay its frames for the cue. To the cue: that it may rest.

    A client cannot send it.
    """

    on: bool = False


class StillQuery(Request[Reply]):
    """As `preview`, but what each monitor shows, twice a second, for its backdrop."""

    #: Each monitor that has a backdrop, with the path of its preview.
    paths: list[tuple[int | str, str]]


class RecordQuery(Request[Reply]):
    #: The log to begin, or None to end the one that is being written.
    path: str | None = None


class PerformQuery(Request[Reply]):
    """The code to show the audience, or None for none."""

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
    #: Shared memory for an .npy of rows of four numbers and a count of visits.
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
    """Writes one of the `objects` to a file, as .npy."""

    name: str
    path: str
    dtype: str | None = None


class SnapQuery(Request[SnapReply]):
    """It waits for the events before it, and their builds."""

    #: The file for the pixels, as .npy, or with no `dtype` for a checkpoint to draw them from.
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
