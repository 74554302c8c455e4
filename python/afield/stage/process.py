"""What a stage does to its whole process: setting it up, collecting its garbage, and ending it."""

import gc
import io
import os
import random
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import numpy as np

from afield import _engine
from afield.platform import cache, this_process
from afield.stage import working_folder
from afield.stage.options import StageOptions

_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
#: A collection that takes more seconds than this is not repeated for a while.
_BRIEF = 0.02


def prepare_engine(root: str, live: bool) -> None:
    """Go to the sheet's folder, and say how its kernels are built and launched."""
    cache.settle()
    working_folder.enter(root)
    _engine.setSheetFolder(root)
    _engine.collectMessages(True)
    _engine.setGuards(True)
    _engine.setTuning(live)
    helper = [sys.executable, "-Pc", "from afield import _engine; _engine.serveBuilds()"]
    _engine.setBuildHelper(helper if live else [])


def take_process(options: StageOptions, seed: int) -> Callable[[], None]:
    """Set up the engine, the folder and the random generators. Returns what gives them back."""
    outer = working_folder.current()
    prepare_engine(options.root, options.mode == "live")
    if options.mode == "live":
        _engine.setLiveNumbers(_engine.LiveNumbers.noting)
    _engine.Parameter.resetAll()
    random.seed(seed)
    np.random.seed(seed % 2**32)

    def give_back() -> None:
        _engine.setLiveNumbers(_engine.LiveNumbers.off)
        _engine.clearOverlays()
        _engine.collectMessages(False)
        _engine.setSheetFolder("")
        gc.unfreeze()
        working_folder.enter(outer)

    return give_back


class Garbage:
    """A replaced run's buffers may lie in cycles, and Python cannot see how large they are."""

    def __init__(self) -> None:
        #: Whether a run may have been replaced since the last collection.
        self.expected = False
        self._not_before = 0.0

    def collect(self) -> None:
        if time.monotonic() < self._not_before:
            return
        began = time.thread_time()
        gc.collect()
        self.expected = False
        if (took := time.thread_time() - began) > _BRIEF:
            self._not_before = time.monotonic() + 20 * took


def exit_now(status: int) -> NoReturn:
    """Write out what boxes have put in their open files, and exit at once. Safe on any thread.

    A box's threads, or a kernel that is still running, would hold up an orderly exit.
    """
    for file in gc.get_objects():
        if type(file) in _FILES:
            with suppress(OSError, ValueError):
                if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                    file.flush()
    this_process.exit_at_once(status)
