"""A child process that holds a library's object, and answers calls to it, one at a time.

It is for libraries that keep Python's lock while they wait for a peer, which on any thread of a
stage would stop the frames: FFmpeg's outputs, NDI and RtMidi. One that ends is replaced.
"""

import contextlib
import faulthandler
import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from afield.errors import Error
from afield.platform import child_process, signals


class Worker:
    """Runs `module`, which calls `serve`, from the first call on. Calls wait, so make them all on
    one thread of their own. The process ends with that thread."""

    def __init__(self, module: str, *arguments: Any) -> None:
        self._module, self._arguments = module, arguments
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    @property
    def running(self) -> bool:
        """False from a call that found it ended until the next, which starts another."""
        return self._process is not None

    def call(self, method: str, *arguments: Any) -> Any:
        """Arguments and results are plain data. Raises Error, with the words of the object's."""
        lines: list[Any] = [[method, arguments]]
        try:
            if self._process is None and not self._closed:
                lines.insert(0, self._arguments)
                self._start()
            if self._closed:
                raise EOFError
            assert self._process and self._process.stdin and self._process.stdout
            self._process.stdin.write("".join(f"{json.dumps(it)}\n" for it in lines).encode())
            self._process.stdin.flush()
            failure, result = json.loads(self._process.stdout.readline())
        except (OSError, EOFError, ValueError):
            self._reap()
            raise Error("its process has ended") from None
        if failure:
            raise Error(failure)
        return result

    def interrupt(self) -> None:
        """From any thread, and at once: make the call that waits fail, and all after it."""
        self._closed = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        self._closed = True
        self._reap()

    def _start(self) -> None:
        self._process = child_process.start(
            child_process.command(self._module, os.getpid()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _reap(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


def serve(make: Callable[..., Any], patience: float | None = None) -> None:
    """The child's half. `make` is given the Worker's arguments, and is tried until it succeeds.
    The process ends if a call takes over `patience` seconds."""
    child_process.die_with(int(sys.argv[1]))
    signals.ignore_ctrl_c()
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # libraries print
        given, held = json.loads(sys.stdin.readline()), None
        for line in sys.stdin:
            method, arguments = json.loads(line)
            if patience:
                faulthandler.dump_traceback_later(patience, exit=True)
            try:
                held = held or make(*given)
                reply = [None, getattr(held, method)(*arguments)]
            except Error as error:
                reply = [error.message, None]
            except Exception as error:
                reply = [getattr(error, "strerror", None) or str(error) or repr(error), None]
            faulthandler.cancel_dump_traceback_later()
            print(json.dumps(reply), file=replies, flush=True)
