"""The stage's answers to what the API asks of whatever runs it. See _context.py."""

import functools
from collections.abc import Callable, Coroutine, Iterable
from pathlib import Path
from typing import Any

from afield import _context, _engine
from afield.api import canvas
from afield.api.handlers import HandlerList
from afield.errors import ArgumentError
from afield.protocol import codec
from afield.stage import keep, picture_names
from afield.stage.box import Box
from afield.stage.box_errors import BoxErrors
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls, Failure
from afield.stage.jobs import Jobs
from afield.stage.missed_pictures import MissedPictures
from afield.stage.origins import Origins
from afield.stage.part import Part
from afield.stage.reruns import Reruns
from afield.stage.runners import refuse_async_generator
from afield.stage.steps import Steps
from afield.stage.tasks import Tasks
from afield.stage.texts import Texts
from afield.stage.transactions import Transactions


class StageContext(Part, _context.Context):
    _boxes: Boxes
    _calls: Calls
    _transactions: Transactions
    _steps: Steps
    _errors: BoxErrors
    _texts: Texts
    _jobs: Jobs
    _tasks: Tasks
    _origins: Origins
    _reruns: Reruns
    mode: str

    def __post_init__(self) -> None:
        self.missed_pictures = MissedPictures(self._boxes, self._texts, self._reruns)
        self._watchers = HandlerList()
        self._outdated: set[Box] = set()

    def owned(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        maker = self._calls.current
        hung = False

        @functools.wraps(handler)
        def call(*arguments: Any, **keywords: Any) -> Any:
            nonlocal hung
            # What a kept object registered goes on under its box's later runs.
            run = maker.box.run if maker.native.retired else maker
            if run is None or hung:
                return None
            bound = functools.partial(self._handle, handler, arguments, keywords)
            if self._transactions.current is not None:
                return self._calls.call(run, bound)
            result = self._errors.try_call(run, bound)
            self._steps.wake(run)
            if isinstance(result, Failure):
                hung = result.hung
                return None
            return result

        return call

    def _handle(self, handler: Callable[..., Any], arguments: Any, keywords: Any) -> Any:
        result = handler(*arguments, **keywords)
        if isinstance(result, Coroutine):
            self._tasks.begin(result)
            return None
        refuse_async_generator(result)
        return result

    def start_job(self, job: Any) -> None:
        self._jobs.add(job)

    def watch(self, path: Path, reload: Callable[[], None]) -> None:
        full = _engine.resolvePath(path)
        self._watchers.add(reload, full)
        self._texts.follow(full)

    def depend_on(self, path: Path) -> None:
        self.watch(path, functools.partial(self._outdated.add, self._calls.current.box))

    def keep(self, name: str, factory: Callable[[], Any], *inputs: Any) -> Any:
        self._boxes.with_kept.add(self._calls.current.box)
        return keep.keep(self._calls.current, self._transactions.current, name, factory, inputs)

    def try_with_edit(self, check: Callable[[], None]) -> None:
        if (transaction := self._transactions.current) is not None:
            transaction.checks.append(
                functools.partial(self._calls.call, self._calls.current, check)
            )

    def after_text(self, action: Callable[[str], None]) -> None:
        run = self._calls.current
        if run.after_text is not None:
            bound = functools.partial(self._calls.call, run, action, run.box.text or "")
            run.after_text.append(bound)

    def origin(self) -> str:
        return codec.encode(self._origins.now()).decode()

    def picture_named(self, name: str) -> Any:
        own, (kind, _, layer) = _engine.Run.current().box.name, name.partition(":")
        if name in ("_previous", "_below"):
            return getattr(canvas.current(), name)(own)
        if picture_names.complaint(name, "", self._boxes):
            address = picture_names.address_holding(name, own)
            raise ArgumentError(picture_names.complaint(name, address, self._boxes) or name)
        if kind == "layer":
            return canvas.current()._layerPicture(layer)
        return canvas.current()._boxPicture(name)

    def note_picture(self, name: str, found: bool) -> None:
        self.missed_pictures.note(name, found)

    def reload(self, paths: Iterable[str]) -> None:
        """Call what `watch` was given for these files."""
        changed = {_engine.resolvePath(path) for path in paths}
        for watcher in self._watchers.active():
            if watcher.wanted in changed:
                self._errors.clear(watcher.run.box.name)
                watcher.fire()
        outdated = {box for box in self._outdated if box.name}
        self._outdated.clear()
        self._reruns.rerun(outdated)
