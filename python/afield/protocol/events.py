"""The events: all that can change what a stage draws.

Recordings hold them, so they cannot change, but a field can be added if it has a default. `open`
comes first, and `frame` ends each frame. A client cannot send those two, nor `edit`, `settings`,
`built` or `job`.

Within a frame, the events that only set something come first. Then the clock moves and the
parameters are written, and then come `edit`, `built`, `exec`, `start`, `stop`, `reset`, `rewind`
and `input`.

Whether code meets a timeout or an unfinished build depends on the machine. So the stage adds `cuts`
to the event in which that happened: the number of the call into users' code → `timeout` or `build`,
or `memory` for a box that was stopped for taking too much. An event that already has `cuts`, as in
a replay, is cut short at those calls without running them.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from afield.protocol.message import FileChanges, Reply, StageEvent
from afield.protocol.replies import RunReply, TakeReply

InputKind = Literal["move", "press", "release", "scroll", "keyDown", "keyUp"]


class EditEvent(StageEvent[Reply]):
    #: Text by path, or None for a file that was deleted.
    files: FileChanges
    #: Other paths that have changed.
    assets: list[str]
    #: It only renames a box, so it waits for no beat or take.
    renames: bool = False


class SettingsEvent(StageEvent[Reply]):
    settings: dict[str, Any]


class BuiltEvent(StageEvent[Reply]):
    #: Those whose rebuilds now swap in.
    files: list[str]
    #: Whether a run that met an unfinished build is made again.
    retry: bool


class JobEvent(StageEvent[Reply]):
    """A background job's result arrives."""

    box: str
    #: The frame in which the box asked for it, and how many it had already asked for in that frame.
    began: int
    number: int
    #: Base64 of the pickle of its value and its error, or None if that is over 64 KiB. Only a
    #: replay reads it.
    outcome: str | None = None


class ExecEvent(StageEvent[RunReply]):
    code: str
    #: With `line`, where a selection came from.
    box: str | None = None
    line: int | None = None
    #: Print the last expression's value, and report an error as output too.
    echo: bool = False


class StartEvent(StageEvent[RunReply]):
    box: str


class StopEvent(StageEvent[RunReply]):
    box: str
    #: Whether its picture and its handlers go too, as when the playhead leaves it.
    leave: bool = False


class ResetEvent(StageEvent[RunReply]):
    box: str


class RewindEvent(StageEvent[RunReply]):
    box: str
    #: Filled in by the stage: the path of the checkpoint, and how many edits back that is.
    kept: str | None = None
    edits: int = 1


class TouchEvent(StageEvent[Reply]):
    address: str
    value: bool | int | float | str | list[bool | int | float]
    #: It is refused if there is no such parameter. On pause, its frame keeps the last's number.
    exact: bool = False
    #: What `value` was read from, on a command line. A text parameter takes this in its place.
    text: str | None = None


class ReleaseEvent(StageEvent[Reply]):
    address: str


class TransportEvent(StageEvent[Reply]):
    """None leaves a thing as it is."""

    playing: bool | None = None
    x: float | None = None
    speed: float | None = None
    loop: bool | None = None


class StepEvent(StageEvent[Reply]):
    """A paused sheet moves on by one frame, at the sheet's `fps`."""


class InputEvent(StageEvent[Reply]):
    kind: InputKind
    #: From 0 to 1, from the bottom left.
    x: float | None = None
    y: float | None = None
    #: 0 is the left.
    button: int | None = None
    #: 2 for a double click.
    clicks: int = 1
    dx: float = 0.0
    dy: float = 0.0
    #: Such as "a", "space" or "left".
    key: str = ""
    #: Of "shift", "control" and "alt".
    modifiers: list[str] = field(default_factory=list)


class SizeEvent(StageEvent[Reply]):
    width: int
    height: int


class MidiMessageEvent(StageEvent[Reply]):
    port: str
    #: The fields of a mido message.
    message: dict[str, Any]
    #: For a timing message, in seconds.
    at: float | None = None


class OscEvent(StageEvent[Reply]):
    address: str
    arguments: list[Any]
    #: What bindings take, where that is not just the arguments that are numbers. Empty is a press.
    numbers: list[float] | None = None


class SoundEvent(StageEvent[Reply]):
    device: str
    #: Base64 of interleaved little-endian 16-bit samples at 48 kHz, or None when the device has
    #: gone.
    samples: str | None
    channels: Annotated[int, Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        if self.samples is not None and self.channels is None:
            raise ValueError("samples need their number of channels")


class TapEvent(StageEvent[Reply]):
    #: Seconds on any steady clock. None is `_time`.
    at: float | None = None


class BeatEvent(StageEvent[Reply]):
    """What Link says of the beat. In the last frame it was at `phase` of `every`."""

    bpm: Annotated[float, Meta(ge=20, le=999)]
    phase: Annotated[float, Meta(ge=0, le=64)]
    every: Annotated[int, Meta(ge=1, le=64)] = 1


class PresetEvent(StageEvent[Reply]):
    name: str
    seconds: float | None = None


class TakeEvent(StageEvent[TakeReply]):
    """Held edits land, as an `edit` of their own, once their builds are done."""

    #: Filled in by the stage: the files that were being held back.
    files: list[str] = field(default_factory=list)


class LearnEvent(StageEvent[Reply]):
    """The next control to move is reported as `learned`. No address cancels that."""

    address: str | None = None


class CueEvent(StageEvent[Reply]):
    """The layer being previewed, which steps even at zero. The stage makes it from `preview`."""

    layer: str | None


class FrameEvent(StageEvent[Reply]):
    #: The show's clock, which runs on through the pauses that `_time` leaves out.
    time: float
    #: A recording may leave these out, which means 0 and 1.
    step: float | None = None
    quality: float | None = None
    #: Sets `_frame`, which otherwise counts on.
    frame: int | None = None
    #: Filled in by the stage: the sheet was paused, and this frame only ran code from the prompt.
    #: It is not counted, and the boxes do not step.
    held: bool = False
    #: Filled in for a recording: the boxes that had an error. None in one that did not note them.
    failing: list[str] | None = None
    #: Filled in by the stage: the resting layers that it stepped and drew, for their thumbnails.
    glances: list[str] = field(default_factory=list)


class CloseEvent(StageEvent[Reply]):
    """The user has closed the window. Only the window makes it, and no recording holds it."""


WindowEvent = InputEvent | SizeEvent | CloseEvent
#: The events that play a set.
SetEvent = (
    MidiMessageEvent
    | OscEvent
    | SoundEvent
    | TapEvent
    | BeatEvent
    | PresetEvent
    | TakeEvent
    | LearnEvent
    | CueEvent
)
#: All but `frame`, which ends each frame's events.
Event = (
    EditEvent
    | SettingsEvent
    | BuiltEvent
    | JobEvent
    | ExecEvent
    | StartEvent
    | StopEvent
    | ResetEvent
    | RewindEvent
    | TouchEvent
    | ReleaseEvent
    | TransportEvent
    | StepEvent
    | InputEvent
    | SizeEvent
    | SetEvent
)
