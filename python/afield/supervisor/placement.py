"""Where the canvas and its outputs are: the next stage opens there, over their backdrops."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from msgspec.structs import replace

from afield.protocol import codec
from afield.protocol.message import Reply
from afield.protocol.reports import ClosedReport, MonitorsReport, ToggledReport, WindowReport
from afield.protocol.requests import CanvasMode, Query, StillQuery, WindowQuery
from afield.supervisor.backdrop import Backdrops, MonitorKey, monitors_of
from afield.supervisor.playing import Playing
from afield.supervisor.stage_keeper import WindowNews

T = TypeVar("T")


class Placement:
    """With `detached`, closing the canvas only hides it while an editor is there."""

    def __init__(self, playing: Playing, backdrops: Backdrops, detached: bool) -> None:
        self._playing = playing
        self._stage = playing.stage
        self._backdrops = backdrops
        self._stills: dict[MonitorKey, str] = {}
        self._detached = detached
        #: Where the canvas was before it went fullscreen, unless it began there.
        self._before: CanvasMode | None = None
        self._taking_keys = False
        self._in_turn = asyncio.Lock()
        self._moves: set[asyncio.Task[Any]] = set()
        playing.on_settings = self._settings_changed
        playing.on_windows = self._hear
        backdrops.on_change = self._rejoin
        backdrops.on_focus = self._take_keys
        self._announce()

    def move(self, query: WindowQuery) -> "asyncio.Task[Reply]":
        """Pass on a `window` query. The result is the stage's reply."""
        return self._begin(self._move(query))

    def _begin(self, move: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(move)
        self._moves.add(task)
        task.add_done_callback(self._moves.discard)
        return task

    def _filled(self, settings: dict[str, Any] | None = None) -> set[MonitorKey]:
        opening = self._stage.opening
        return monitors_of(opening.canvas, opening.settings if settings is None else settings)

    async def _move(self, query: WindowQuery) -> Reply:
        async with self._in_turn:
            opening = self._stage.opening
            monitor = opening.canvas.monitor if query.monitor is None else query.monitor
            place = replace(opening.canvas, mode=query.mode or opening.canvas.mode, monitor=monitor)
            wanted = monitors_of(place, opening.settings) if query.mode else set()
            if await self._backdrops.cover(wanted, query.fade_from):
                # A window that is shown afresh goes on top, which one that only grows may not.
                self._stage.post(WindowQuery("hidden"))
            reply = await self._ask(query)
            if not reply.error:
                if opening.canvas.mode != "fullscreen":
                    self._before = opening.canvas.mode
                opening.canvas = place
            self._announce()
            return reply

    def _settings_changed(self, settings: dict[str, Any]) -> None:
        if self._moves or self._filled(settings) != self._filled():
            self._begin(self._change_outputs())
        else:
            self._stage.set_settings(settings)

    async def _change_outputs(self) -> None:
        async with self._in_turn:
            settings = self._playing.settings
            opened = await self._backdrops.cover(self._filled(settings))
            if opened & self._filled():
                self._stage.post(WindowQuery(rejoin=True))  # one lies over a window that is there
            self._stage.set_settings(settings)
            await self._ask(WindowQuery())
            self._announce()

    async def _ask(self, query: Query) -> Reply:
        answered: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._stage.post(query, answered.set_result)
        return await answered

    def _announce(self) -> None:
        self._backdrops.keep(self._filled())
        if self._stills != self._backdrops.paths:
            self._stills = dict(self._backdrops.paths)
            self._stage.post(StillQuery([*self._stills.items()]))
        self._report()

    def _report(self) -> None:
        self._playing.reports.publish(codec.part_of(self._stage.opening.canvas, WindowReport))

    def _hear(self, report: WindowNews) -> None:
        match report:
            case ClosedReport() if self._detached and self._playing.reports.listeners:
                self.move(WindowQuery("hidden"))
            case ClosedReport():
                self._playing.end()
            case ToggledReport(only_back) if not self._moves:
                self._toggle(only_back)
            case MonitorsReport(monitors, arrived):
                changed = self._backdrops.names and self._backdrops.paths
                self._backdrops.names = [monitor.name for monitor in monitors]
                self._playing.reports.publish(report)
                if arrived or changed:
                    self._rejoin()

    def _toggle(self, only_back: bool) -> None:
        if self._stage.opening.canvas.mode != "fullscreen":
            if not only_back:
                self.move(WindowQuery("fullscreen", self._stage.opening.canvas.monitor))
        elif self._before or not only_back:
            # A canvas that is hidden can be seen only in an editor.
            watched = self._detached and self._playing.reports.listeners
            self.move(WindowQuery(self._before if self._before and watched else "window"))

    def _take_keys(self) -> None:
        def taken(_: Reply) -> None:
            self._taking_keys = False
            self._report()  # for an editor, which may want them back

        if not (self._moves or self._taking_keys):
            self._taking_keys = True
            self._stage.post(WindowQuery(focus=True), taken)

    def _rejoin(self, moved: bool = False) -> None:
        self._begin(self._cover_and_raise(moved))

    async def _cover_and_raise(self, moved: bool) -> None:
        async with self._in_turn:
            opened = await self._backdrops.cover(self._filled(), again=True)
            # A backdrop that opens or moves takes the keys, and raising alone may then not pass it.
            await self._ask(WindowQuery(rejoin=True, focus=moved or bool(opened)))
            self._announce()
