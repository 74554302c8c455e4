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
from collections.abc import Callable, Iterator
from typing import Any

from afield.errors import Error
from afield.platform import child_process, signals, this_process


class Worker:
    """Runs `module`, which calls `serve`, from the first call on. Calls wait, so make them all on
    one thread of their own. The process is killed with that thread, unless it `outlasts`: then it
    ends by itself once it is closed or this process has gone, and needs a `patience` to be sure to.
    """

    def __init__(self, module: str, *arguments: Any, outlasts: bool = False) -> None:
        self._module, self._arguments, self._outlasts = module, arguments, outlasts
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
        start = child_process.start_to_outlast if self._outlasts else child_process.start
        self._process = start(
            child_process.command(self._module, 0 if self._outlasts else os.getpid()),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _reap(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:  # which closes its input, and waits
                if not self._outlasts:
                    process.kill()


def serve(
    make: Callable[..., Any],
    patience: float | None = None,
    leave: Callable[[Any], None] | None = None,
) -> None:
    """The child's half. `make` is given the Worker's arguments, and is tried until it succeeds.
    The process ends if a call takes over `patience` seconds. `leave` is the object's last call."""
    if parent := int(sys.argv[1]):
        child_process.die_with(parent)
    this_process.prepare()  # or on Windows its clock is not the stage's
    signals.ignore_ctrl_c()
    held = None
    # The parent may go in the middle of a call, or of its reply.
    with contextlib.suppress(OSError, ValueError), os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # libraries print
        given = json.loads(sys.stdin.readline())
        for line in sys.stdin:
            method, arguments = json.loads(line)
            with _within(patience):
                try:
                    held = held or make(*given)
                    reply = [None, getattr(held, method)(*arguments)]
                except Error as error:
                    reply = [error.message, None]
                except Exception as error:
                    reply = [getattr(error, "strerror", None) or str(error) or repr(error), None]
            print(json.dumps(reply), file=replies, flush=True)
    if held and leave:
        with _within(patience):
            leave(held)
    this_process.exit_at_once(0)


@contextlib.contextmanager
def _within(seconds: float | None) -> Iterator[None]:
    if seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()
