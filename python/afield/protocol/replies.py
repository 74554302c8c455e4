"""The replies that say more than whether a request succeeded."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from afield.protocol.faults import Fault
from afield.protocol.message import FileChanges, Reply


class BoxStatus(Struct):
    state: str
    error: Fault | None


class CueStatus(Struct):
    boxes: dict[str, BoxStatus]


class StatusReply(Reply):
    """Its `error` is a fault in sheet.toml."""

    frame: int = 0
    restarts: int = 0
    boxes: dict[str, BoxStatus] = field(default_factory=dict)
    fps: float = 0.0
    stage: str = ""
    pid: int = 0
    cue: CueStatus | UnsetType = UNSET


class RelayReply(Reply):
    #: The path of a checkpoint of kept state, and the clock as that was taken.
    kept: str | None = None
    frame: int = 0
    time: float = 0.0
    x: float = 0.0
    #: Those that the cue has missed, and needs.
    events: list[dict[str, Any]] = field(default_factory=list)


class WriteReply(Reply):
    #: The disk's text of each file that was not as the writer last saw it.
    conflict: FileChanges | UnsetType = UNSET


class Version(Struct):
    """A box's files as they were at one time, in seconds since 1970."""

    time: float
    files: dict[str, str]


class HistoryReply(Reply):
    #: Newest first.
    versions: list[Version] = field(default_factory=list)


class RunReply(Reply):
    #: What the code printed.
    output: str = ""


class TakeReply(Reply):
    files: list[str] = field(default_factory=list)


class WindowReply(Reply):
    mode: str = ""
    monitors: list[str] = field(default_factory=list)


class InputsReply(Reply):
    #: Of the sheet's sound, or None if it has none.
    level: float | None = None
    available: bool = False
    peak: float = 0.0
    bands: list[float] = field(default_factory=list)
    #: Every MIDI input, or None while the sheet has no use for MIDI.
    midi_found: list[str] | None = None
    #: The latest message of "midi" and of "osc".
    last: dict[str, str] = field(default_factory=dict)
    #: Whether pictures are arriving from each camera, stream or NDI source that is open.
    cameras: dict[str, bool] = field(default_factory=dict)
    #: Whether each output to the network has a receiver, by its name or address.
    reached: dict[str, bool] = field(default_factory=dict)
    #: False if OSC is known not to arrive where [osc] sends it.
    osc_reached: bool = True
    #: Every MIDI output, or None while the sheet sends no MIDI.
    midi_outputs: list[str] | None = None
    #: What Link or the sound gives the tempo, in a few words.
    beat: str = ""


class SnapReply(Reply):
    #: An `Origin`, as the still is to hold it.
    origin: str = ""
    #: The boxes that have an error, or an edit that was refused.
    failing: dict[str, Fault] = field(default_factory=dict)
    #: If no pixels were asked for: what is playing, and the checkpoint's path if there is one.
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    kept: str | None = None


class Candidate(Struct):
    """A name that could finish the word at the cursor. `suffix` is the part not yet typed."""

    name: str
    kind: str
    suffix: str
    #: These two are given for the words of chains.
    signature: str = ""
    doc: str = ""


class CallSignature(Struct):
    text: str
    #: Of the argument at the cursor.
    index: int | None
    doc: str


class CompleteReply(Reply):
    completions: list[Candidate] = field(default_factory=list)
    signatures: list[CallSignature] = field(default_factory=list)


class HoverReply(Reply):
    #: Empty if nothing is known of the name.
    signature: str = ""
    doc: str = ""
    #: Where it is declared, unless that is in the language or a library.
    file: str | None = None
    line: int | None = None


class ProbeReply(Reply):
    expression: str = ""
    #: Its type, such as "vec3" or "picture", or empty if no pixel reached it.
    kind: str = ""
    #: How many numbers that has.
    width: int = 1
    #: The whole picture's size; and the first pixel that was kept, and the step to the next.
    size: tuple[int, int] = (0, 0)
    corner: tuple[int, int] = (0, 0)
    stride: int = 1
    #: How long it held the stage up.
    seconds: float = 0.0
    #: Whether there are no numbers yet, and it is to be asked again.
    building: bool = False


class KernelTime(Struct):
    box: str
    name: str
    ms: float
    launches: float


class PassTime(Struct):
    box: str
    #: "show", "shader", "effect" or "frame buffer".
    name: str
    #: Of the Python that asked for it, if any did.
    line: int | None
    ms: float
    count: float


class ProfileReply(Reply):
    """Milliseconds a frame. A box's time includes its passes, and `draw` is what no box has."""

    boxes: dict[str, float] = field(default_factory=dict)
    kernels: list[KernelTime] = field(default_factory=list)
    draw: float = 0.0
    frame: float = 0.0
    passes: list[PassTime] = field(default_factory=list)


class LiveObject(Struct):
    name: str
    kind: str
    description: str


class ObjectsReply(Reply):
    objects: list[LiveObject] = field(default_factory=list)
