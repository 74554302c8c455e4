"""Tries every effect in a folder, and lays their pictures side by side. It loads no engine."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afield.errors import Error
from afield.hosts.kinds import KINDS_BY_SUFFIX, kind_of
from afield.hosts.trial_messages import TrialJob, TrialReport, TrialSettings
from afield.media import contact_sheet
from afield.platform import child_process, signals
from afield.protocol import codec
from afield.protocol.faults import Fault
from afield.sheet.names import is_stray, natural_key
from afield.sheet.text import read_text

_SUFFIXES = (*KINDS_BY_SUFFIX, ".cl", ".frag", ".glsl", ".json")


@dataclass
class Outcome:
    path: Path
    kind: str
    fault: Error | None = None
    #: Row 0 is the bottom.
    picture: NDArray[np.float32] | None = None

    @property
    def flat(self) -> bool:
        """Whether it ran, and gave one colour all over."""
        return self.picture is not None and not np.ptp(_bytes(self.picture), axis=(0, 1)).any()


def effects_in(folder: Path) -> list[Outcome]:
    found = []
    for path in sorted(folder.rglob("*") if folder.is_dir() else [folder], key=_order):
        if path.suffix.lower() not in _SUFFIXES or is_stray(path.name):
            continue
        by_name = KINDS_BY_SUFFIX.get(path.suffix.lower())
        try:
            text = read_text(path, str(path))
        except Error as error:
            found += [Outcome(path, by_name, error)] if by_name else []
            continue
        kind = None if text is None else kind_of(text) or by_name
        # A kernel with Fusion's types is part of a fuse.
        if kind == "kernel" and "FuWriteImage" not in str(text):
            kind = "patch"
        if kind and kind != "kernel":
            found.append(Outcome(path, kind))
    return found


def tried(
    outcomes: list[Outcome], settings: TrialSettings, timeout: float, environment: dict[str, str]
) -> Iterator[Outcome]:
    """Fills in each outcome, and yields it."""
    yield from (outcome for outcome in outcomes if outcome.fault)
    waiting = [outcome for outcome in outcomes if not outcome.fault]
    with tempfile.TemporaryDirectory(prefix="afield-") as folder:
        while waiting:
            files = [(str(o.path.absolute()), f"{folder}/{n}.npy") for n, o in enumerate(waiting)]
            reports = _reports(TrialJob(settings, files), timeout, environment)
            for report, (path, saved) in zip(reports, files, strict=False):
                outcome = waiting.pop(0)
                if fault := report.fault:
                    other = fault.file and Path(fault.file) != Path(path)
                    file = fault.file if other else str(outcome.path)
                    outcome.fault = Error(fault.message, file, fault.line)
                else:
                    outcome.picture = np.load(saved)
                yield outcome


def _reports(job: TrialJob, timeout: float, environment: dict[str, str]) -> Iterator[TrialReport]:
    """One for each file, until the process crashes or hangs, which is the last."""
    with (
        ThreadPoolExecutor(1) as reader,
        child_process.start(
            child_process.command("afield.hosts.trial"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
            bufsize=0,
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            process.stdin.write(codec.encode(job))
            process.stdin.close()
            for _ in job.files:
                reading = reader.submit(process.stdout.readline)
                if not wait([reading], timeout or None).done:
                    yield TrialReport(Fault(None, None, f"it did not finish in {timeout:g} s"))
                    return
                if not (line := reading.result()):
                    status = process.wait()
                    cause = signals.crash_name(status) or f"status {status}"
                    yield TrialReport(Fault(None, None, f"it crashed its process: {cause}"))
                    return
                report = codec.decode(line, TrialReport)
                if report.fatal and report.fault:
                    raise report.fault.error()
                yield report
        finally:
            process.kill()


def save_contact_sheet(path: Path, outcomes: list[Outcome], size: tuple[int, int]) -> None:
    """Each picture over its name. One that failed is dark red."""
    failed = np.full((size[1], size[0], 3), (80, 0, 0), np.uint8)
    cells = [
        (
            os.fsencode(outcome.path.stem).decode(errors="replace"),
            failed if outcome.picture is None else _bytes(outcome.picture)[::-1],
        )
        for outcome in outcomes
    ]
    contact_sheet.save_contact_sheet(path, cells)


def _bytes(picture: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.asarray(np.rint(np.nan_to_num(picture[..., :3]).clip(0, 1) * 255), np.uint8)


def _order(path: Path) -> Any:
    return natural_key(str(path))
