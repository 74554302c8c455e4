"""Runs a check, and gathers its result."""

import tempfile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from afield.errors import Error
from afield.platform import devices
from afield.protocol.faults import Fault
from afield.protocol.opening import CanvasPlace, CheckJob
from afield.protocol.reports import CheckedReport, Finding, KernelCounts, OutputReport, Report
from afield.sheet import Sheet
from afield.supervisor.job import read_opening, run_job
from afield.supervisor.options import RunOptions

#: Processor time for all of a sampled check's launches.
SECONDS = 12.0
MAX_OUTPUT_LINES = 1000

_SETTINGS = {
    # The device is roomy, so that what fits a real one fits here.
    "OCLGRIND_GLOBAL_MEM_SIZE": str(2**32 - 1),
    "OCLGRIND_LOCAL_MEM_SIZE": str(2 << 20),
    "OCLGRIND_CONSTANT_MEM_SIZE": str(2 << 20),
    "OCLGRIND_MAX_WGSIZE": "4096",
    "OCLGRIND_COMPUTE_UNITS": "4",
    # It gets some optimised code wrong, such as 5-bit integers, and lacks some, such as rotations.
    # The optimiser also drops accesses, and their lines.
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
    "OCLGRIND_MAX_ERRORS": str(2**31 - 1),
}


class PrintedLine(Struct):
    box: str
    text: str


class CheckResult(Struct):
    """What `afield check --json` prints."""

    findings: list[Finding]
    kernels: list[KernelCounts]
    output: list[PrintedLine]
    frames: int
    error: Fault | None
    summary: str


def check_sheet(
    path: Path, options: RunOptions, size: tuple[int, int], frames: int, full: bool, races: bool
) -> CheckResult:
    sheet = Sheet.at(path)
    driver = devices.oclgrind_driver()
    if driver is None:
        raise Error(f"check needs Oclgrind, which is not installed: {devices.ADVICE['oclgrind']}")
    checked, dropped = CheckedReport(), 0
    output: list[PrintedLine] = []

    def on_report(report: Report) -> None:
        nonlocal checked, dropped
        if isinstance(report, CheckedReport):
            checked = report
        elif isinstance(report, OutputReport) and report.level != "error":
            lines = report.text.removesuffix("\n").split("\n") * report.count
            kept = lines[: MAX_OUTPUT_LINES - len(output)]
            output.extend(PrintedLine(report.box, text) for text in kept)
            dropped += len(lines) - len(kept)

    with tempfile.TemporaryDirectory(prefix="afield-check-") as folder:
        job = CheckJob(str(driver), f"{folder}/log", frames, None if full else SECONDS)
        environment = _SETTINGS | devices.only_opencl_driver(driver, Path(folder))
        environment |= replace(options, device="oclgrind").environment()
        environment |= {"OCLGRIND_LOG": job.log} | ({"OCLGRIND_DATA_RACES": "1"} if races else {})
        try:
            opening = read_opening(sheet, options, on_report)
            run_job(
                replace(opening, canvas=CanvasPlace(size=size), job=job), environment, on_report
            )
        except Error as error:
            checked.error = Fault.of(error)
    if dropped:
        output.append(PrintedLine("", f"({dropped:,} more lines)"))
    summary = _summary(checked, races)
    return CheckResult(
        checked.findings, checked.kernels, output, checked.frames, checked.error, summary
    )


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}" + ("" if count == 1 else "es" if thing.endswith("ch") else "s")


def _summary(result: CheckedReport, races: bool) -> str:
    launches = sum(kernel.launches for kernel in result.kernels)
    groups = sum(kernel.groups for kernel in result.kernels)
    run = sum(kernel.groups_run for kernel in result.kernels)
    found = counted(len(result.findings), "finding") if result.findings else "No findings"
    text = f"{found} in {counted(launches, 'launch')} over {counted(result.frames, 'frame')}."
    if run < groups:
        text += f" Sampled {run:,} of {groups:,} work-groups; --full runs them all."
    elif groups:
        text += " Every work-group ran."
    if not races:
        text += " Races were not looked for."
    return text + (" A fault in the sheet cut the check short." if result.error else "")
