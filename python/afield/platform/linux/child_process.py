"""Starts afield's other processes, and ties a stage to its supervisor.

The tie works when the child cannot: the kernel kills it with its parent, and signals make it say
where it hangs. The supervisor holds a `ChildProcess`, and the stage calls `attach`.
"""

import contextlib
import ctypes
import faulthandler
import mmap
import os
import re
import resource
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from afield.platform.linux.shared_memory import SharedFile
from afield.platform.records import Remains

#: Makes a stage write its Python stack, with no need of the GIL.
_DUMP_STACK = signal.SIGRTMIN + 1
#: Makes the engine name its oldest unfinished launch or draw.
_DUMP_LAUNCH = signal.SIGUSR2
_PR_SET_PDEATHSIG = 1
#: Beside one busy process, this leaves a quarter of a core.
_NICENESS = 5


def command(module: str, *arguments: object) -> list[str]:
    """The command that runs a module in this Python, whatever the current folder holds."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def typed(words: list[str]) -> str:
    """The command as a user would type it."""
    return shlex.join(words)


def start(words: list[str], **options: Any) -> "subprocess.Popen[Any]":
    """As Popen, for a `command` whose output is read, or that `signals.ask_to_stop` may end."""
    return subprocess.Popen(words, **options)


def start_to_outlast(words: list[str], **options: Any) -> "subprocess.Popen[Any]":
    """As `start`, for one that is spared when this stage is ended with all that it started."""
    return subprocess.Popen(words, start_new_session=True, **options)


def start_detached(
    words: list[str], stdout: int = subprocess.DEVNULL, stderr: int | IO[bytes] = subprocess.DEVNULL
) -> "subprocess.Popen[bytes]":
    """Start a process that neither Ctrl-C nor the closing of the terminal reaches."""
    return subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, start_new_session=True
    )


#: Python that detaches the process which runs it from Ctrl-C, for one that a library starts.
DETACHING_CODE = "import os; os.setpgrp()"


class ChildProcess:
    """Runs `module`, which calls `attach`. It dies with the thread that made this object.

    The two share `link`, and `shared_bytes` of `memory`. Raises OSError if it cannot start.
    """

    def __init__(self, module: str, environment: Mapping[str, str], shared_bytes: int) -> None:
        self.link, theirs = socket.socketpair()
        self._files = [SharedFile(name) for name in ("vitals", "stacks", "faults")]
        self.memory = self._files[0].map(shared_bytes)
        #: Readable when the process has written to its standard output or error.
        self.console, console = os.pipe()
        os.set_blocking(self.console, False)
        self._oom_kills = _out_of_memory_kills()
        self._last_signals = [signal.SIGKILL, _DUMP_LAUNCH, _DUMP_STACK]
        passed = [theirs.fileno(), *(file.descriptor for file in self._files)]
        try:
            # In a session of its own, Ctrl-C passes it by, and what it starts can be ended with it.
            self._process = subprocess.Popen(
                command(module, os.getpid(), *passed),
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                pass_fds=passed,
                start_new_session=True,
            )
        except OSError:
            self._close()
            raise
        finally:
            theirs.close()
            os.close(console)
        self.pid = self._process.pid

    @property
    def over(self) -> bool:
        """Whether it has ended, or has been told to in a way that it cannot refuse."""
        return self._process.poll() is not None or not self._last_signals

    def set_background(self, background: bool) -> None:
        """In the background, it never takes a core from a process that is at work on it.

        Unlike a raised niceness, this can be undone without privileges.
        """
        policy = os.SCHED_BATCH if background else os.SCHED_OTHER
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{self.pid}/task"):
                with contextlib.suppress(ProcessLookupError):
                    os.sched_setscheduler(int(thread), policy, os.sched_param(0))
        self._oom_kills = _out_of_memory_kills()

    def give_way(self) -> None:
        """From now on it gets the processor when others leave it free, and a small share if not."""
        self.set_background(True)
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PGRP, self.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
            # Most desktops share the processor among sessions first, and it has one of its own.
            Path(f"/proc/{self.pid}/autogroup").write_text(str(_NICENESS))

    def read_console(self) -> bytes | None:
        """What has been written since the last call, or None once no more can come."""
        try:
            return os.read(self.console, 1 << 16) or None
        except BlockingIOError:
            return b""

    def question_then_kill(self) -> None:
        """Call it at intervals until `over`. The first calls ask where it is; the last kills."""
        self._process.send_signal(self._last_signals.pop())

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def end(self) -> Remains:
        """Kill it and all that it started, and free what was held for it."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        # A process stuck in a GPU's driver can outlast even this signal.
        self.wait(2.0)
        status = -signal.SIGKILL if self._process.returncode is None else self._process.returncode
        starved = status == -signal.SIGKILL and _out_of_memory_kills() > self._oom_kills
        stacks, faults = (file.read(1 << 20).decode(errors="replace") for file in self._files[1:])
        console = self.read_console() or b""
        self._close()
        return Remains(status, starved, stacks, faults, console)

    def _close(self) -> None:
        self.link.close()
        os.close(self.console)
        for file in self._files:
            file.close()


def _out_of_memory_kills() -> int:
    """How many processes Linux has killed for want of memory, in containers too."""
    found = re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE)
    return int(found[1]) if found else 0


def die_with(parent: int) -> None:
    """Have the kernel kill this process when `parent` ends, however it ends."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)


def attach() -> tuple[socket.socket, mmap.mmap, int]:
    """In a new child: its link, the shared memory, and the file for the engine's fault reports."""
    parent, link, memory, stacks, faults = map(int, sys.argv[1:])
    del sys.argv[1:]
    die_with(parent)
    # Writing out a core would hold up the restart for seconds.
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    # When memory runs out, Linux is to take the one process that can be replaced.
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb") as score:
        score.write(b"1000")
    for fd in (link, memory, stacks, faults):
        os.set_inheritable(fd, False)
    faulthandler.enable(stacks)
    faulthandler.register(_DUMP_STACK, stacks)
    return socket.socket(fileno=link), mmap.mmap(memory, 0), faults
