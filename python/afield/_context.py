"""What the API asks of whatever is running it: who owns a handler, and how files are watched.

In a script the answers are the plain ones below. A stage installs its own.
"""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from afield.errors import ArgumentError

T = TypeVar("T")


class Context:
    #: "script", "live", "render" or "replay". Only the first two may open devices or ports.
    mode = "script"

    def owned(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        """`handler`, made to run as the calling box, with its errors reported on that box."""
        return handler

    def watch(self, path: Path, reload: Callable[[], None]) -> None:
        """Call `reload` between frames when the file changes, while the calling run is active."""

    def depend_on(self, path: Path) -> None:
        """Run the calling box again when the file changes."""

    def keep(self, name: str, factory: Callable[[], Any], *inputs: Any) -> Any:
        """What `factory` made under this name, for this box, while `inputs` are the same."""
        if name not in _kept or not same_inputs(_kept[name][0], inputs):
            _kept[name] = (inputs, factory())
        return _kept[name][1]

    def try_with_edit(self, check: Callable[[], None]) -> None:
        """If an edit is being tried, call `check` after its first steps, as a part of the trial."""

    def after_text(self, action: Callable[[str], None]) -> None:
        """If a box's top level is running, call `action` with the box's text when it has run."""

    def start_job(self, job: Any) -> None:
        """Have a `Job` run. A script has no frames, so its result arrives as soon as it is made."""
        thread = threading.Thread(target=lambda: job._arrive(*job._run()), daemon=True)
        job._hurry = thread.join
        thread.start()

    def origin(self) -> str:
        """How the canvas's picture was made, for a still to carry. A script cannot say."""
        return ""

    def picture_named(self, name: str) -> Any:
        """The picture for `_previous`, `_below`, "layer:NAME" or a box's name."""
        raise ArgumentError(f"only a sheet has a picture called {name}")

    def note_picture(self, name: str, found: bool) -> None:
        """A picture parameter's value has been opened, or could not be."""


_current = Context()
_kept: dict[str, tuple[tuple[Any, ...], Any]] = {}


def keep(name: str, factory: Callable[[], T], *inputs: Any) -> T:
    """The same object in every run of this box: `factory()` is called only the first time.

    It is made again when `inputs` are no longer equal; arrays are compared by value. What the
    factory attached, registered or declared lasts as long as the object. That is released by a
    reset, and when a good run no longer asks for it. One that is first asked for in a later step or
    a handler lasts for one more run. After a crash it comes back from a checkpoint.
    """
    if not isinstance(name, str) or not callable(factory):
        raise ArgumentError('keep takes a name and a function, as in keep("seen", lambda: [])')
    kept: T = _current.keep(name, factory, *inputs)
    return kept


def same_inputs(a: Any, b: Any) -> bool:
    """Equality that also takes arrays, alone or inside tuples and lists."""
    if a is b:
        return True
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(map(same_inputs, a, b))
    if getattr(a, "shape", ()) != getattr(b, "shape", ()):
        return False
    equal = a == b
    return bool(equal.all() if hasattr(equal, "all") else equal)


def current() -> Context:
    return _current


def is_live() -> bool:
    """Whether devices and ports may be opened."""
    return _current.mode in ("script", "live")


def install(context: Context) -> None:
    global _current
    _current = context
