"""The reports: what a stage or a supervisor says unasked, to whoever follows the show.

The supervisor makes `sheet`, `stage`, `trial` and `window`. It passes the rest on from the stage to
subscribers, but for `good`, `checkpoint`, `kept`, `relay`, `tried`, `watch`, `closed`, `toggled`,
`unrecorded` and `checked`.
"""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from msgspec import UNSET, Struct, UnsetType, field

from afield.errors import Error
from afield.protocol.faults import Fault
from afield.protocol.message import FileChanges, Message
from afield.protocol.opening import BeforeEdit, Resume
from afield.protocol.requests import CanvasMode

T = TypeVar("T")
BoxCondition = Literal["idle", "running", "done", "error", "disabled"]
OutputLevel = Literal["print", "warning", "error"]
StageState = Literal["starting", "running", "hung", "restarting"]


def apply_changes(table: dict[str, T], changes: Mapping[str, T | None]) -> None:
    """Bring a table up to date from a report's changes, in which None is an entry that is gone."""
    for key, value in changes.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value


class SheetLine(Struct):
    """A line that a box draws on the sheet, in the editor."""

    points: list[list[float]]
    closed: bool
    color: list[float]
    thickness: float
    filled: bool


class BoxState(Struct, frozen=True):
    state: BoxCondition = "idle"
    error: Fault | None = None
    stale: bool = False
    lines: list[SheetLine] = field(default_factory=list)
    #: Only for a box that a box made.
    frame: list[float] | UnsetType = UNSET


class BoxesReport(Message):
    """Those that changed, with None for one that is gone.

    In what subscribers get, a box whose edit the cue has refused has that error.
    """

    boxes: dict[str, BoxState | None]


class ParameterState(Struct):
    box: str
    kind: str
    #: A picture's is a string.
    value: Any
    default: Any
    range: tuple[float, float] | None
    log: bool
    choices: list[str]
    #: What gave it its value: "code", "live", "keys", "saved" or "default".
    holder: str
    file: str
    line: int
    #: What its annotation binds it to, such as "sound:bass". A binding in sheet.toml comes first.
    source: str | None = None


class ParametersReport(Message):
    """By address, those that changed, with None for one that is gone."""

    parameters: dict[str, ParameterState | None]


class ClockReport(Message):
    frame: int = 0
    time: float = 0.0
    x: float = 0.0
    playing: bool = False
    speed: float = 1.0
    loop: bool = True
    fps: float = 0.0
    size: tuple[int, int] | None = None


class OutputReport(Message):
    box: str
    level: OutputLevel
    text: str
    fault: Fault | None = None
    count: int = 1

    @staticmethod
    def complaint(box: str, fault: Fault) -> "OutputReport":
        return OutputReport(box, "error", str(fault), fault)

    @staticmethod
    def warning(error: Error) -> "OutputReport":
        return OutputReport("", "warning", str(error), Fault.of(error) if error.file else None)


class SetReport(Message):
    """Sent on each beat and each change."""

    beat: float = 0.0
    bpm: float = 120.0
    bar: int = 4
    #: The files whose edits are held back.
    waiting: list[str] = field(default_factory=list)
    #: An address.
    learning: str | None = None
    #: The open ports.
    midi: list[str] = field(default_factory=list)
    #: Where it listens, as host:port.
    osc: str | None = None
    #: The sound's.
    level: float | None = None
    #: The presets that wait for a beat or a bar, and the last one that was recalled.
    armed: list[str] = field(default_factory=list)
    recalled: str | None = None


class BuildingReport(Message):
    #: The files whose edits or runs wait for a build.
    files: list[str] = field(default_factory=list)


class LearnedReport(Message):
    """The editor writes the binding to sheet.toml."""

    address: str
    source: str = field(name="from")


class FatalReport(Message):
    """Why no stage can run, which ends the show."""

    fault: Fault


# These go no further than the supervisor.


class GoodReport(Message):
    """Text that has just committed or swapped in."""

    files: FileChanges


class CheckpointReport(Resume, tag="checkpoint"):
    pass


class KeptReport(Message):
    """Which slots hold checkpoints of kept state."""

    latest: str | None
    edits: list[BeforeEdit]


class RelayReport(Message):
    """The show's events for the cue. The last is the `frame`."""

    events: list[dict[str, Any]]


class TriedReport(Message):
    """The cue's verdict on an edit, and an empty one when it has opened."""

    #: The files whose text committed.
    ran: list[str]
    #: By box: why other text did not commit, and what went wrong afterwards.
    refused: dict[str, Fault]
    failed: dict[str, Fault]
    #: The boxes that ran into the timeout.
    hung: list[str]


class WatchReport(Message):
    """Files that were read, and that the stage was not sent. Changes come as `assets`."""

    paths: list[str]


class ClosedReport(Message):
    """The user has closed the window."""


class ToggledReport(Message):
    """The user has pressed F11 in the canvas's window, or with `only_back` Escape."""

    only_back: bool = False


class Monitor(Struct):
    #: Empty while it is unplugged.
    name: str
    size: tuple[int, int]


class MonitorsReport(Message):
    #: By number.
    monitors: list[Monitor] = field(default_factory=list)
    #: The numbers of those that the stage leaves alone until it is told to rejoin.
    arrived: list[int] = field(default_factory=list)


class UnrecordedReport(Message):
    """The recording could not be written. No later stage is to add to it, after the gap."""


class SourcePlace(Struct):
    file: str
    line: int


class Finding(Struct, rename="camel"):
    """A mistake in a kernel, as `afield check --json` prints it."""

    file: str
    line: int
    message: str
    kind: str
    box: str
    kernel: str
    argument: str | None
    work_item: list[int] | None
    launched_at: SourcePlace
    count: int = 1


class KernelCounts(Struct, rename="camel"):
    box: str
    kernel: str
    launches: int = 0
    groups: int = 0
    groups_run: int = 0


class CheckedReport(Message):
    """All that a check has found so far."""

    findings: list[Finding] = field(default_factory=list)
    kernels: list[KernelCounts] = field(default_factory=list)
    frames: int = 0
    error: Fault | None = None


# The supervisor makes these itself.


class Draft(Struct):
    """Unsaved text, and the saved text that it grew from."""

    text: str
    base: str | None


class SheetReport(Message):
    """The first has everything. Later ones have only what changed, with None for what is gone."""

    root: str | UnsetType = UNSET
    #: The text on disk.
    files: FileChanges | UnsetType = UNSET
    drafts: dict[str, Draft | None] | UnsetType = UNSET
    settings: dict[str, Any] | UnsetType = UNSET
    #: A fault in sheet.toml.
    error: Fault | UnsetType | None = UNSET
    #: The text of sheet.toml, or None if there is none that can be read.
    toml: str | UnsetType | None = UNSET


class StageReport(Message):
    state: StageState = "starting"
    restarts: int = 0
    #: The log that is being written.
    record: str | None = None
    #: The one in use, which `--seed` may have put in place of sheet.toml's.
    seed: int = 0
    #: The box that has held the stage for over a second, and still does.
    busy: str | None = None


class TrialReport(Message):
    #: The files whose edits the cue has yet to judge.
    files: list[str] = field(default_factory=list)


class WindowReport(Message):
    mode: CanvasMode
    size: tuple[int, int] | None
    monitor: int | None


Report = (
    BoxesReport
    | ParametersReport
    | ClockReport
    | OutputReport
    | SetReport
    | BuildingReport
    | LearnedReport
    | FatalReport
    | GoodReport
    | CheckpointReport
    | KeptReport
    | RelayReport
    | TriedReport
    | WatchReport
    | ClosedReport
    | ToggledReport
    | MonitorsReport
    | UnrecordedReport
    | CheckedReport
    | SheetReport
    | StageReport
    | TrialReport
    | WindowReport
)
