"""Turns exceptions into faults: the user's own file and line, with none of afield's frames."""

import linecache
import sysconfig
import traceback

from msgspec.structs import replace

from afield._paths import is_afields
from afield.errors import ArgumentError, ArgumentTypeError, Error
from afield.platform.paths import is_inside, joined, within
from afield.protocol.faults import Fault, TracedCall

_MAX_TRACE = 30
_MAX_MESSAGE = 4000
_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
#: The file name of code that came from `send -c` or the editor's prompt.
CONSOLE = "<console>"


class Interrupted(BaseException):
    """Unwinds code that overran its timeout. `except Exception` in a box lets it pass."""


class OutOfMemory(Interrupted):
    """Unwinds code that would use up the machine's memory."""


def is_ours(file: str) -> bool:
    return is_afields(file) or file.startswith("<frozen importlib")


class Faults:
    def __init__(self, root: str) -> None:
        self._prefix = joined(root, "")

    def relative(self, file: str) -> str:
        return within(file, self._prefix)

    def at(self, file: str | None, line: int | None, message: str) -> Fault:
        message = message.replace(f"\n{self._prefix}", "\n")[:_MAX_MESSAGE]
        return Fault(self.relative(file) if file else None, line or None, message)

    def of(self, error: BaseException, file: str | None = None, line: int | None = None) -> Fault:
        """`file` and `line` are blamed if no line of the user's led to the error."""
        frames = [
            (frame.f_code, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not is_ours(frame.f_code.co_filename)
        ]
        own = [(code.co_filename, line) for code, line in frames if self.is_users(code.co_filename)]
        place: tuple[str | None, int | None] = own[-1] if own else (file, line)
        if isinstance(error, Error) and error.file:
            place = error.file, error.line
        elif isinstance(error, SyntaxError) and self.is_users(error.filename or "<"):
            place = error.filename, error.lineno or 1
        fault = self.at(*place, _describe(error))
        if len(frames) > _MAX_TRACE:
            del frames[_MAX_TRACE // 2 : -_MAX_TRACE // 2]
        trace = [
            TracedCall(
                self.relative(code.co_filename),
                line,
                code.co_name,
                linecache.getline(code.co_filename, line or 0).strip()[:200],
            )
            for code, line in frames
        ]
        return replace(fault, trace=trace)

    def is_users(self, file: str) -> bool:
        if is_inside(file, self._prefix) or file.startswith(CONSOLE):
            return True
        return not (file.startswith("<") or any(is_inside(file, it) for it in _LIBRARIES))


def _describe(error: BaseException) -> str:
    if isinstance(error, Error):
        kind = ArgumentError if isinstance(error, ArgumentTypeError) else type(error)
        return error.message if error.file else f"{kind.__name__}: {error.message}"
    if isinstance(error, Interrupted):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    if isinstance(error, SystemExit):
        return "SystemExit: a box cannot end the show; _self.end() stops the box"
    # This form survives an exception whose __str__ raises.
    return "".join(traceback.format_exception_only(error)).strip()
