"""The first message to a stage: its sheet and canvas, where to resume, and any job to do."""

from typing import Any, Literal

from msgspec import Struct, field

from afield.protocol.faults import Fault
from afield.protocol.origin import Moment
from afield.protocol.requests import CanvasMode


class CanvasPlace(Struct, frozen=True):
    """Where the canvas is shown."""

    mode: CanvasMode = "headless"
    size: tuple[int, int] | None = None
    monitor: int | None = None
    #: After a restart, the size that the last stage's canvas had.
    was: tuple[int, int] | None = None


class HungText(Struct):
    """Text that ran into the timeout, and that a restarted stage must not run again."""

    digest: int | None
    box: str
    fault: Fault
    #: The files whose text may have led to it.
    causes: list[str]
    #: Whether the text had committed, and it was a step that hung.
    stepped: bool


class Resume(Struct):
    """What a restarted stage needs to carry on. The defaults are a fresh start."""

    #: With `time` and `x`, in an opening: those of the last frame that was drawn.
    frame: int = -1
    time: float = 0.0
    x: float = 0.0
    playing: bool = True
    speed: float = 1.0
    loop: bool = True
    #: Parameter values, by address.
    live: dict[str, Any] = field(default_factory=dict)
    #: Those that code has set, by box.
    properties: dict[str, dict[str, Any]] = field(default_factory=dict)
    started: dict[str, bool] = field(default_factory=dict)
    #: These two are by path. `refused` has the digests of pending text that failed.
    hung: dict[str, HungText] = field(default_factory=dict)
    refused: dict[str, int | None] = field(default_factory=dict)
    #: None leaves it to the opening.
    safe: bool | None = None
    #: The state of the set, such as its tempo.
    set_state: dict[str, Any] | None = field(default=None, name="desk")


class RenderJob(Struct, tag_field="kind", tag="render", omit_defaults=True):
    """A stage with a job runs to its end, and takes no events but a recording's."""

    size: tuple[int, int]
    #: The side of a tile, in pixels of the output.
    tile: int
    supersample: int
    dtype: str
    alpha: bool
    start: float
    fps: float
    blur: int
    shutter: float
    stateless: bool
    sound: bool
    #: For each progressive picture, in place of the sheet's own number.
    samples: int | None = None
    #: For a recording: its path, where the take starts in it, and its first moment.
    replay: str | None = None
    offset: int | None = None
    origin: float | None = None
    #: Whether each frame's first band says how it was made.
    noted: bool = False
    #: ".svg" or ".pdf", if each frame is to come as the bytes of such a file.
    vector: str = ""
    #: The frame of a show to make again, and how many frames run, with it as the last.
    like: Moment | None = None
    frames: int = 0
    #: The paths of the pipes on which shots arrive, and their pixels leave.
    pipes: tuple[str, str] = ("", "")


class CheckJob(Struct, tag_field="kind", tag="check"):
    """A run under Oclgrind."""

    #: The paths of Oclgrind's driver and of its log.
    driver: str
    log: str
    frames: int
    #: Processor time for all the launches, or None to run every work-group.
    seconds: float | None


class BeforeEdit(Struct):
    """A checkpoint of kept state, from just before these files changed."""

    slot: str
    files: list[str]
    #: On the monotonic clock.
    at: float


class KeptStore(Struct):
    """Shared memory for checkpoints of kept state. A slot is known by its path."""

    slots: list[str]
    latest: str | None
    #: Oldest first.
    edits: list[BeforeEdit]


class CueOptions(Struct):
    #: The shared memory of the preview whose size it draws at.
    preview: str | None


class WarmUp(Struct, tag="warm"):
    """To a standby stage, any number of times before its opening.

    It builds the kernels and shaders among the files.
    """

    root: str
    only: str | None
    files: dict[str, str]
    headless: bool


class RecordedOpening(Struct, kw_only=True):
    """The part of an opening that decides what is drawn, which is what a recording keeps."""

    #: The text of every source file, by path.
    files: dict[str, str]
    #: The file of a sheet of one file.
    only: str | None = None
    #: sheet.toml's, in which `--seed` has replaced the number.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Of the global generators. Where `settings` have one, boxes draw from their own.
    seed: int
    #: Whether each run begins from `seed` even if they have none: a lone file, given `--seed`.
    reseeds: bool = False
    #: By address: a value, or the `value` and the `text` of a touch. `Resume.live` is the same.
    set: dict[str, Any] = field(default_factory=dict)
    safe: bool = False
    disabled: dict[str, Fault] = field(default_factory=dict)
    resume: Resume | None = None
    #: The checkpoints to start from: a path by box, and under "" one for the rest.
    kept: dict[str, str] = field(default_factory=dict)


class Opening(RecordedOpening, tag="open", kw_only=True):
    """The first message to a stage.

    The cue gets one each time that it wakes, and then the show's relayed events, `frame` among
    them. It answers each `edit` with `tried`.
    """

    root: str
    canvas: CanvasPlace = CanvasPlace()
    mode: Literal["live", "render", "replay"] = "render"
    #: Seconds that a box may take.
    timeout: float | None = None
    #: The recording to add to.
    record: str | None = None
    #: The image that a lone effect works on.
    input: str | None = None
    job: RenderJob | CheckJob | None = None
    store: KeptStore | None = None
    #: Given only to the cue.
    cue: CueOptions | None = None
