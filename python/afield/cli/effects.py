"""`afield effects`: tries every effect file in a folder."""

from collections import Counter
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

from afield.cli.options import Device, Json, parse_size, run_options
from afield.errors import Error
from afield.protocol import codec
from afield.protocol.faults import Fault


def effects(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", exists=True, help="Searched with its subfolders.", show_default=False
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="IMAGE", help="Save a contact sheet."),
    ] = None,
    picture: Annotated[
        Path | None,
        typer.Option("--input", metavar="IMAGE", help="The image to use in place of a test card."),
    ] = None,
    size: Annotated[
        str, typer.Option("--size", metavar="WxH", help="The size of each picture.")
    ] = "160x90",
    frames: Annotated[
        int, typer.Option("--frames", metavar="N", min=1, help="How many frames to run.")
    ] = 4,
    timeout: Annotated[
        float, typer.Option("--timeout", metavar="S", help="Seconds for each file; 0 for no limit.")
    ] = 120,
    device: Device = None,
    json: Json = False,
) -> None:
    """Run each fuse, Quartz Composer kernel and other tool's shader in a folder, and report.

    It exits with 1 if any does not run. A crash or a hang fails that file alone, and is dark red on
    the contact sheet. One frame is at 0 s, and the rest are 1/30 s apart after 1 s. `--input` goes
    to the first image, and upside down to the others.

    Inputs stay at their defaults, but a transition's `progress` is 0.4. The sound is pink noise,
    and is not played. A patch gets the picture's pixels in its arrays, 0.5 for each float and the
    width for each whole number. An array that it writes is drawn as a picture.

    The JSON is `{"effects": [{"path", "kind", "flat", "error"}], "counts": {KIND: {"found",
    "ran"}}}`. `flat` marks a picture of one colour, and `error` is null or `{"file", "line",
    "message"}`.
    """
    from afield.hosts import survey
    from afield.hosts.trial_messages import TrialSettings

    environment = run_options(None, None, timeout, device).environment()
    settings = TrialSettings(parse_size(size), frames, str(picture.absolute()) if picture else None)
    outcomes = survey.effects_in(folder)
    if not outcomes:
        raise Error("there is no fuse, Quartz Composer kernel or other tool's shader", str(folder))
    for outcome in survey.tried(outcomes, settings, timeout, environment):
        if not json:
            note = ": runs, and gives one flat colour" if outcome.flat else ": runs"
            print(str(outcome.fault or f"{outcome.path}{note}").partition("\n")[0], flush=True)
    found = Counter(outcome.kind for outcome in outcomes)
    ran = Counter(outcome.kind for outcome in outcomes if not outcome.fault)
    if json:
        files = [
            {
                "path": str(each.path),
                "kind": each.kind,
                "flat": each.flat,
                "error": codec.to_data(Fault.of(each.fault)) if each.fault else None,
            }
            for each in outcomes
        ]
        counts = {kind: {"found": count, "ran": ran[kind]} for kind, count in found.items()}
        print(dumps({"effects": files, "counts": counts}))
    else:
        print("\n".join(f"{kind}: {ran[kind]} of {count} run" for kind, count in found.items()))
    if output:
        survey.save_contact_sheet(output, outcomes, parse_size(size))
    if ran != found:
        raise typer.Exit(1)
