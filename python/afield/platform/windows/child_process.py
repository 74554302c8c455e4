"""Starts afield's other processes, and ties a stage to its supervisor.

The tie is a job object, which Windows ends, with all that is in it, when the supervisor goes.
"""

import _winapi
import contextlib
import ctypes
import faulthandler
import mmap
import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import IO, Any

from afield.platform.records import Remains
from afield.platform.windows import _api, signals, streams, this_process
from afield.platform.windows.shared_memory import SharedFile, _descriptor_of, map_shared

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE, _DIE_ON_EXCEPTION, _MAY_BREAK_AWAY = 0x2000, 0x400, 0x800
_NO_ERROR_BOXES = 0x8003
_ABORT_MESSAGE_AND_REPORT = 3
#: What `abort` leaves once it no longer makes a report.
_PLAIN_ABORT = 3
#: The calls of `question_then_kill` that a stage has to say where it is. It ends when it has.
_TURNS = 35


def command(module: str, *arguments: object) -> list[str]:
    """In UTF-8 mode, so that a box's `open("data.txt")` reads what it reads on Linux."""
    return [sys.executable, "-Xutf8", "-P", "-m", module, *map(str, arguments)]


def typed(words: list[str]) -> str:
    """The command as a user would type it."""
    plain = re.compile(r"[\w./:\\=-]+")
    return " ".join(word if plain.fullmatch(word) else f'"{word}"' for word in words)


def start(words: list[str], **options: Any) -> "subprocess.Popen[Any]":
    """As Popen. Its console has no window, and Ctrl-C does not reach it.

    A virtual environment's python.exe only starts the real one, which has another id. It is passed
    over, as `multiprocessing` does it.
    """
    real = getattr(sys, "_base_executable", sys.executable)
    if words[0] == sys.executable != real:
        words = [real, *words[1:]]
        options["env"] = {**options.get("env", os.environ), "__PYVENV_LAUNCHER__": sys.executable}
    flags = subprocess.CREATE_NO_WINDOW | options.pop("creationflags", 0)
    return subprocess.Popen(words, creationflags=flags, **options)


def start_to_outlast(words: list[str], **options: Any) -> "subprocess.Popen[Any]":
    try:
        return start(words, creationflags=subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
    except PermissionError:  # a script, in another program's job, which nothing may leave
        return start(words, **options)


def start_detached(
    words: list[str], stdout: int = subprocess.DEVNULL, stderr: int | IO[bytes] = subprocess.DEVNULL
) -> "subprocess.Popen[bytes]":
    return start(words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)


DETACHING_CODE = "import ctypes; ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)"


def _new_job() -> int:
    job: int = _api.CreateJobObject(None, None)
    limits = (ctypes.c_uint64 * 18)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with LimitFlags third
    limits[2] = _KILL_ON_CLOSE | _DIE_ON_EXCEPTION | _MAY_BREAK_AWAY
    _api.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
    return job


class ChildProcess:
    """Runs `module`, which calls `attach`. It dies with this process.

    The two share `link`, and `shared_bytes` of `memory`. Raises OSError if it cannot start.
    """

    def __init__(self, module: str, environment: Mapping[str, str], shared_bytes: int) -> None:
        with contextlib.ExitStack() as held:
            self._files = [SharedFile(name) for name in ("vitals", "stacks", "faults")]
            for file in self._files:
                held.callback(file.close)
            self.memory = self._files[0].map(shared_bytes)
            self.link, theirs = map(held.enter_context, streams._socket_pair())
            self._console, printed = map(held.enter_context, streams._socket_pair())
            self._job = held.enter_context(_api.Handle(_new_job()))
            self._process = process = start(
                command(module, shared_bytes, *(file.path for file in self._files)),
                env={**os.environ, **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
            assert process.stdin
            with process.stdin:
                _api.AssignProcessToJobObject(self._job, self._handle)
                process.stdin.write(theirs.share(process.pid))  # it starts nothing before this
            self._held = held.pop_all()
        self.pid = process.pid
        self._console.setblocking(False)
        #: Readable when the process has written to its standard output or error.
        self.console = self._console.fileno()
        self._turns = _TURNS
        self._relay = threading.Thread(target=self._pass_on, args=[printed], daemon=True)
        self._relay.start()
        threading.Thread(target=self._hang_up, args=[theirs], daemon=True).start()

    @property
    def _handle(self) -> int:
        return int(self._process._handle)  # type: ignore[attr-defined]

    def _pass_on(self, printed: socket.socket) -> None:
        """Windows can wait for sockets or for pipes, but not for both at once."""
        assert self._process.stdout
        with self._process.stdout as pipe, contextlib.suppress(OSError):
            while data := pipe.read(1 << 16):
                printed.sendall(data.replace(b"\r\n", b"\n"))
            printed.shutdown(socket.SHUT_WR)

    def _hang_up(self, theirs: socket.socket) -> None:
        """A process that ends resets its connections, and its last messages are then lost unread.
        So the child's end is held open here too, and is closed in good order."""
        _winapi.WaitForSingleObject(self._handle, _winapi.INFINITE)
        with contextlib.suppress(OSError):
            theirs.shutdown(socket.SHUT_WR)
            while theirs.recv(1 << 16):
                pass

    @property
    def over(self) -> bool:
        return self._process.poll() is not None or not self._turns

    def set_background(self, background: bool) -> None:
        low, usual = subprocess.BELOW_NORMAL_PRIORITY_CLASS, subprocess.NORMAL_PRIORITY_CLASS
        with contextlib.suppress(OSError):
            _api.SetPriorityClass(self._handle, low if background else usual)

    def give_way(self) -> None:
        self.set_background(True)

    def read_console(self) -> bytes | None:
        try:
            return self._console.recv(1 << 16) or None
        except BlockingIOError:
            return b""
        except ConnectionError:
            return None

    def question_then_kill(self) -> None:
        """The engine's `catchFaults` waits for this event."""
        self._turns -= 1
        if not (self._turns and _api.set_event(f"afield-hung-{self.pid}")):
            self._turns = 0
            self._kill()

    def _kill(self) -> None:
        _api.TerminateJobObject(self._job, signals._KILLED)

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def end(self) -> Remains:
        self._kill()
        self.wait(2.0)  # a process that is stuck in a GPU's driver can outlast this
        self._relay.join(0.2)
        status = signals._KILLED if self._process.returncode is None else self._process.returncode
        stacks, faults = (file.read(1 << 20).decode(errors="replace") for file in self._files[1:])
        if status == _PLAIN_ABORT and "Fatal Python error: Aborted" in stacks:
            status = signals._ABORTED if self._turns == _TURNS else signals._KILLED
        console = self.read_console() or b""
        self._held.close()
        return Remains(status, status in signals._NO_MEMORY, stacks, faults, console)


def die_with(parent: int) -> None:
    def watch() -> None:
        with contextlib.suppress(OSError):  # it has gone already
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        this_process.exit_at_once(1)

    threading.Thread(target=watch, name="parent", daemon=True).start()


def attach() -> tuple[socket.socket, mmap.mmap, int]:
    shared_bytes, memory, stacks, faults = sys.argv[1:]
    del sys.argv[1:]
    # Windows' report of a crash would hold up the restart, and put a box before the audience.
    _api.kernel32.SetErrorMode(_NO_ERROR_BOXES)
    ctypes.CDLL("ucrtbase")._set_abort_behavior(0, _ABORT_MESSAGE_AND_REPORT)
    if not (shared := sys.stdin.buffer.read()):
        this_process.exit_at_once(1)  # the supervisor has gone
    link = socket.fromshare(shared)
    link.set_inheritable(False)
    faulthandler.enable(_descriptor_of(stacks))
    return link, map_shared(memory, int(shared_bytes)), _descriptor_of(faults)
