"""What a stage is told as it opens, and which does not change while it plays."""

from pathlib import Path

from msgspec import Struct

from afield.platform.paths import with_slashes
from afield.protocol.opening import CheckJob, Opening, RenderJob
from afield.protocol.recording import kept_folder
from afield.sheet import Sheet


class StageOptions(Struct, frozen=True):
    #: The sheet's folder.
    root: str
    #: The one file to play, if the rest of its folder is not part of the sheet.
    only: str | None
    #: "live", "render" or "replay".
    mode: str
    #: The image or film that a lone effect is applied to.
    input: str | None
    #: Whether the frames are saved with their alpha.
    alpha: bool
    #: Whether boxes wait to be started by hand.
    safe: bool
    #: Where the settings are, relative to `root`.
    settings_file: str
    #: In a replay, the folder of the recording's checkpoints.
    kept_folder: str
    #: Whether this stage is the cue, which plays live but opens no device.
    cue: bool
    #: For each progressive picture, if the job has a number of its own.
    samples: int | None


def _samples_for(job: RenderJob | CheckJob | None) -> int | None:
    if isinstance(job, CheckJob):
        return 1
    return job.samples if job else None


def options_of(opening: Opening) -> StageOptions:
    root, only = with_slashes(opening.root), opening.only
    resumed = opening.resume.safe if opening.resume else None
    replay = opening.job.replay if isinstance(opening.job, RenderJob) else None
    return StageOptions(
        root=root,
        only=only,
        mode=opening.mode,
        input=opening.input,
        alpha=isinstance(opening.job, RenderJob) and opening.job.alpha,
        safe=opening.safe if resumed is None else resumed,
        settings_file=Sheet(Path(root), only).settings_file,
        kept_folder=str(kept_folder(replay)) if replay else "",
        cue=opening.cue is not None,
        samples=_samples_for(opening.job),
    )
