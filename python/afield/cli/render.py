"""`afield render`: turns its options into a plan, and carries that out."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from afield.cli import options
from afield.cli.terminal import describe
from afield.errors import ArgumentError, Error
from afield.platform import signals
from afield.protocol.origin import MAX_SIDE
from afield.protocol.reports import OutputReport, Report
from afield.render.plan import MAX_FRAMES, MAX_SEEDS, Plan
from afield.sheet import Sheet
from afield.sheet.keys import MAX_SAMPLES
from afield.supervisor.options import RunOptions


def _option(name: str, metavar: str, help: str, **limits: Any) -> Any:
    return typer.Option(*name.split(), metavar=metavar, help=help, **limits)


def render(
    sheet: options.SheetArgument,
    out: Annotated[
        Path,
        _option(
            "-o --out",
            "OUT",
            "a.png, a.exr, a.svg, a.pdf, a pattern such as f%04d.png, .mp4, .mov, .mkv or .gif.",
        ),
    ],
    size: options.Size = None,
    frames: Annotated[
        int | None, _option("--frames", "N", "How many frames to run.", min=1, max=MAX_FRAMES)
    ] = None,
    fps: Annotated[
        float | None, _option("--fps", "F", "Frames a second; the sheet's, or 60.")
    ] = None,
    start: Annotated[float, _option("--start", "S", "The first frame's time, in seconds.")] = 0.0,
    alpha: Annotated[bool, typer.Option("--alpha", help="Keep the transparency.")] = False,
    depth: Annotated[
        int | None, _option("--depth", "BITS", "8 or 16 for PNG and FFV1; 16 or 32 for EXR.")
    ] = None,
    codec: Annotated[
        Literal["h264", "prores", "ffv1"] | None,
        typer.Option("--codec", help="In place of the one that OUT's ending implies."),
    ] = None,
    supersample: Annotated[
        int, _option("--supersample", "N", "Draw N times as wide and high.", min=1, max=16)
    ] = 1,
    blur: Annotated[
        int, _option("--blur", "N", "Motion blur: average N moments a frame.", min=1, max=1024)
    ] = 1,
    shutter: Annotated[
        float, _option("--shutter", "PART", "The part of a frame that --blur spans.")
    ] = 0.5,
    samples: Annotated[
        int | None,
        _option("--samples", "N", "For each progressive picture.", min=1, max=MAX_SAMPLES),
    ] = None,
    input_: Annotated[
        Path | None, _option("--input", "IMAGE", "The picture that an effect works on.")
    ] = None,
    tile: Annotated[int | None, _option("--tile", "N", "Draw in tiles N wide.", min=1)] = None,
    replay: Annotated[Path | None, _option("--replay", "LOG", "Perform a recording.")] = None,
    workers: Annotated[
        int | None, _option("--workers", "N", "Use N workers on this machine.", min=1, max=256)
    ] = None,
    scheduler: Annotated[
        str | None, _option("--scheduler", "ADDRESS", "Use a dask cluster that you trust.")
    ] = None,
    like: Annotated[
        Path | None, _option("--like", "STILL", "Use the seed and values that a still carries.")
    ] = None,
    seeds: Annotated[
        str | None, _option("--seeds", "1-100", "A still for each seed, and a contact sheet.")
    ] = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    device: options.Device = None,
) -> None:
    """Render a sheet or a recording to a still, a sequence or a video.

    The defaults are the sheet's `size` and `fps`, or else 1280x720 and 60, and opaque, with one
    frame for a still and the sheet's duration otherwise. A still holds the last frame that was run.
    A number such as `%04d` or `%d` in a picture's name makes a sequence, counted from 0 and padded
    with zeros. Any other `%`, as in `50%dark.png`, is part of the name. Missing folders are made.

    - `--fps`: 29.97 and its kin are stored as exact fractions.
    - `--start`: no earlier frames are run.
    - `--supersample`: N by N samples are averaged. Sizes given in pixels, such as a line's
      thickness, shrink.
    - `--blur`: the boxes step N times a frame. `_frame` counts every step, so move things by
      `_time` or `_step`.
    - `--samples`: in each frame and each of its `--blur` steps. By default the sheet's `samples`,
      or 64.
    - `--codec`: `h264`, `prores` or `ffv1`, for `.mov` and `.mkv`.
    """
    if workers and scheduler:
        raise typer.BadParameter("give --workers or --scheduler, and not both")
    if replay and (set_ or seed is not None):
        raise typer.BadParameter("a recording has its own seed and values: drop --seed and --set")
    if replay and (like or seeds is not None):
        raise typer.BadParameter("a recording has its own seed and values: drop --like and --seeds")
    if seeds is not None and seed is not None:
        raise typer.BadParameter("give --seed or --seeds, and not both")
    chosen = options.run_options(set_, seed, timeout, device)
    try:
        plan = Plan(
            out,
            size=options.parse_size(size, MAX_SIDE) if size is not None else None,
            frames=frames,
            fps=fps,
            start=start,
            alpha=alpha,
            depth=depth,
            codec=codec,
            tile=tile,
            supersample=supersample,
            blur=blur,
            shutter=shutter,
            samples=samples,
            input=input_,
            replay=replay,
            seeds=() if seeds is None else options.parse_seeds(seeds, MAX_SEEDS),
        )
        carry_out(Sheet.at(sheet), plan, chosen, workers, scheduler, like)
    except ArgumentError as error:
        raise typer.BadParameter(error.message) from None
    if plan.seeds and plan.vector:
        print(f"Wrote {len(plan.seeds):,} file{'s' * (len(plan.seeds) > 1)}")
    elif plan.seeds:
        contact = typer.format_filename(plan.contact_sheet)
        print(f"Wrote {len(plan.seeds):,} still{'s' * (len(plan.seeds) > 1)}, and {contact}")
    else:
        print(f"Wrote {typer.format_filename(out)}")


def carry_out(
    sheet: Sheet,
    plan: Plan,
    chosen: RunOptions,
    workers: int | None = None,
    scheduler: str | None = None,
    like: Path | None = None,
) -> None:
    from afield.render import run

    with showing_reports() as show:
        run.render(sheet, plan, chosen, show, workers, scheduler, like)


@contextlib.contextmanager
def showing_reports() -> Iterator[Callable[[Report], None]]:
    """Gives what prints what the boxes say. SIGTERM and SIGHUP clean up as Ctrl-C does."""
    faults = set()

    def show(report: Report) -> None:
        if isinstance(report, OutputReport):
            stream = sys.stdout if report.level == "print" else sys.stderr
            print(f"{describe(report)}\n" * report.count, end="", file=stream, flush=True)
            if report.level == "error" and report.fault:
                faults.add(str(report.fault))

    signals.stop_as_ctrl_c()
    try:
        yield show
    except Error as error:
        if str(error) in faults:
            raise typer.Exit(1) from None  # it has been shown, with its traceback
        raise
