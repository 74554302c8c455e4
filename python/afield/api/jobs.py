"""`background`, which calls a function on a thread of its own, and the job that it returns.

In a sheet, stage/jobs.py starts the thread and says when the result has arrived.
"""

import inspect
import sys
import threading
from collections.abc import Callable, Generator
from functools import partial
from types import FrameType, TracebackType
from typing import Any

from afield import _context, _engine
from afield.errors import ArgumentError, Error

#: What Python's `import` asks of the engine, on any thread, as it looks for a module.
_HARMLESS = ("fileExists", "resolvePath")
#: These modules make graphics objects, and a profiler does not hear of the engine's constructors.
_MAKERS = frozenset(f"afield.api.{it}" for it in ("canvas", "geometry", "shaders", "textures"))


class _Marks(threading.local):
    in_job = False


_marks = _Marks()


class Job:
    """A function that runs off the frame loop. Await or yield it to wait for its result.

    `a, b = yield one, other` waits for two. An error is shown with its line in the function, and
    stops nothing. If a box asks for the result in the frame in which it arrives, the error is
    raised there instead, and can be caught.
    """

    def __init__(self, work: Callable[[], Any], name: str) -> None:
        self._work: Callable[[], Any] | None = work
        self._name = name
        self._value: Any = None
        self._error: BaseException | None = None
        self._trace: TracebackType | None = None
        self._arrived = self._cancelled = False
        #: Whether `result` has raised its error, which is then for the caller to deal with.
        self._asked = False
        #: Called while something waits for it. It may make the result arrive.
        self._hurry: Callable[[], None] = lambda: None

    def __repr__(self) -> str:
        state = "cancelled" if self._cancelled else "done" if self._arrived else "unfinished"
        return f"<job {self._name}, {state}>"

    def __await__(self) -> Generator[Any, Any, Any]:
        return (yield self)

    @property
    def done(self) -> bool:
        """Whether it has a result or an error, or was cancelled. It changes between frames."""
        return self._arrived or self._cancelled

    def result(self) -> Any:
        """What the function returned, or else raise what it raised. Only a script waits here."""
        if _context.current().mode == "script" and not self.done:
            self._hurry()
        if self._cancelled:
            raise Error(f"the job {self._name} was cancelled, and has no result")
        if not self._arrived:
            raise Error(
                f"the job {self._name} has no result yet: await it, yield it, or look at job.done"
            )
        if self._error is not None:
            self._asked = True
            raise self._error.with_traceback(self._trace)
        return self._value

    def cancel(self) -> bool:
        """Give the job up. False if its result had already arrived.

        The job gets SystemExit when it is next found in the sheet's own code. A call into a library
        ends first.
        """
        self._cancelled = not self._arrived
        return self._cancelled

    def _run(self) -> tuple[Any, BaseException | None]:
        """Call the function, on the job's thread. Returns its value and its error."""
        work, self._work = self._work, None
        assert work is not None
        _marks.in_job = True
        sys.setprofile(_guard)
        try:
            return work(), None
        except BaseException as error:
            return None, error
        finally:
            sys.setprofile(None)

    def _arrive(self, value: Any, error: BaseException | None) -> None:
        self._value, self._error = value, error
        self._trace = None if error is None else error.__traceback__
        self._arrived = True


def background(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Job:
    """Call `function(*arguments, **keywords)` off the frame loop. The job belongs to this run.

    It starts on a thread as the frame ends. The next run cancels it, and a failed edit never starts
    it. Import the sheet's own modules at the box's top level, not in the job. In a sheet with no
    `seed`, give a job a random generator of its own: drawing from the global one disturbs the
    boxes' numbers.

    32 jobs run at once, and the rest wait their turn. There can be 10,000 unfinished jobs, and as
    many waiting calls of handlers. A job shares the interpreter with the frames: NumPy and files
    let go of it, but one long call that does not, such as `json.loads`, holds up a frame. Each call
    in a job is checked for graphics, which makes a loop of small calls several times slower.

    A job that is still going 10 s after its run is named in a warning, with the line that started
    it. So is a `threading.Thread`, after 0.5 s.
    """
    refuse_in_job("background")
    if not callable(function):
        raise ArgumentError(
            'background takes a function and then its arguments, as in background(load, "a.ply"), '
            f"not {function!r:.60}"
        )
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise ArgumentError("background takes a plain function: put one that waits in _r")
    name = getattr(function, "__name__", type(function).__name__)
    job = Job(partial(function, *arguments, **keywords), name)
    _context.current().start_job(job)
    return job


def refuse_in_job(name: str) -> None:
    if _marks.in_job:
        raise Error(
            f"a background job cannot use {name}: graphics, OpenCL and the box's own names are "
            "for the frame loop. Pass values in, return arrays, and use them when the job is done"
        )


def _guard(frame: FrameType, event: str, called: Any) -> None:
    """The engine is for one thread, and OpenGL would pass over a job's calls without a word."""
    if event == "call":
        if frame.f_globals.get("__name__") in _MAKERS and frame.f_code.co_name.isidentifier():
            refuse_in_job(frame.f_code.co_name)
    elif event == "c_call" and called.__module__ == _engine.__name__:
        name = called.__name__
        # The name that the user called is that of the outermost function of afield's.
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("afield."):
            if frame.f_code is not Job._run.__code__:
                name = frame.f_code.co_name
            frame = frame.f_back
        if called.__name__ not in _HARMLESS:
            refuse_in_job(name)
