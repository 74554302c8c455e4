"""`afield check`: runs a sheet's kernels on a simulated device, and prints what is wrong."""

import sys
from json import dumps
from typing import Annotated

import typer

from afield.check.run import CheckResult, check_sheet, counted
from afield.cli import options
from afield.cli.terminal import describe_fault
from afield.platform import signals
from afield.protocol import codec
from afield.protocol.faults import Fault


def check(
    sheet: options.SheetArgument,
    frames: Annotated[
        int, typer.Option("--frames", metavar="N", min=1, help="How many frames to run.")
    ] = 2,
    full: Annotated[
        bool, typer.Option("--full", help="Run every work-group, however long that takes.")
    ] = False,
    races: Annotated[
        bool, typer.Option(help="Look for races, which takes 48 times the buffers' memory.")
    ] = True,
    size: options.Size = None,
    json: options.Json = False,
    set_: options.Set = None,
    seed: options.Seed = None,
    timeout: options.Timeout = None,
    device: options.Device = None,
) -> None:
    """Find memory errors, races and NaNs. Kernels run on a simulated device.

    It runs at 60 frames a second and 1280x720 by default, and exits with 1 on a finding or a fault.
    What boxes and kernels print comes first, up to 1000 lines. `--device` has no effect. The JSON
    has:

    - `findings`: A list of `{"file", "line", "message", "kind", "box", "kernel", "argument",
      "workItem", "launchedAt", "count"}`. `argument` and `workItem` (three ids) may be null, and
      `launchedAt` is `{"file", "line"}`. `kernel` is empty for a draw.
    - `kernels`: A list of `{"box", "kernel", "launches", "groups", "groupsRun"}`.
    - `output`: A list of `{"box", "text"}`.
    - `frames`: How many ran.
    - `error`: The fault that cut the check short, as `{"file", "line", "message"}`, or null.
    - `summary`: The last line of the plain report.
    """
    chosen = options.run_options(set_, seed, timeout, device)
    pixels = (1280, 720) if size is None else options.parse_size(size)
    signals.stop_as_ctrl_c()  # so that the log is removed
    result = check_sheet(sheet, chosen, pixels, frames, full, races)
    if json:
        print(dumps(codec.to_data(result)))
    else:
        _show(result)
    if result.findings or result.error:
        raise typer.Exit(1)


def _show(result: CheckResult) -> None:
    for line in result.output:
        print(f"[{line.box or 'afield'}] {line.text}")
    for finding in result.findings:
        repeats = f" ({finding.count:,} times)" if finding.count > 1 else ""
        print(f"{Fault(finding.file, finding.line, finding.message)}{repeats}")
        caller = finding.launched_at
        if caller.file and (finding.kernel or caller.file != finding.file):
            print(f"  {'launched' if finding.kernel else 'drawn'} at {caller.file}:{caller.line}")
    for kernel in result.kernels:
        run, groups = kernel.groups_run, counted(kernel.groups, "work-group")
        share = f"sampled {run:,} of {groups}" if run < kernel.groups else groups
        print(f"[{kernel.box}] {kernel.kernel}: {counted(kernel.launches, 'launch')}, {share}")
    print(result.summary, flush=True)
    if result.error:
        print(describe_fault(result.error), file=sys.stderr)
