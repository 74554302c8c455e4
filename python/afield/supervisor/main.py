"""Plays a sheet until it is told to stop."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from afield.errors import Error
from afield.platform import control_socket, signals
from afield.protocol import recording
from afield.protocol.opening import CanvasPlace
from afield.protocol.reports import Report
from afield.sheet import Sheet, with_seed
from afield.supervisor.backdrop import Backdrops, monitors_of
from afield.supervisor.disk import Disk
from afield.supervisor.options import RunOptions, opening_for
from afield.supervisor.placement import Placement
from afield.supervisor.places import socket_path
from afield.supervisor.playing import Playing
from afield.supervisor.server import Server


def supervise(
    sheet: Sheet,
    options: RunOptions,
    canvas: CanvasPlace,
    *,
    safe: bool = False,
    record: Path | None = None,
    on_report: Callable[[Report], None] | None = None,
) -> None:
    """Returns at Ctrl-C, a `quit` or a closed canvas. Raises Error if the sheet cannot play.

    With no `on_report`, it is playing for an editor.
    """
    disk = Disk(sheet)
    opening = replace(opening_for(sheet, options, canvas, live=True), safe=safe)
    opening.settings = with_seed(disk.settings, options.seed)

    async def run() -> Error | None:
        await backdrops.cover(monitors_of(canvas, disk.settings))
        playing = Playing(disk, opening, options.environment(), listener.guard)
        placement = Placement(playing, backdrops, detached=on_report is None)
        server = Server(playing, listener, placement)
        try:
            if on_report is not None:
                playing.reports.subscribe(on_report)
            signals.on_stop(asyncio.get_running_loop(), playing.end)
            return await playing.over
        finally:
            playing.close()
            server.close()

    try:
        listener = control_socket.Listener(socket_path(sheet))
    except control_socket.InUse:
        raise Error("the sheet is already playing: afield edit joins it", str(sheet.path)) from None
    backdrops = Backdrops()
    try:
        if record is not None:
            recording.begin(record)
            opening.record = str(record.absolute())
        # Windows' usual loop has no `add_reader`.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            error = runner.run(run())
    finally:
        backdrops.keep(set())
        listener.close()
    if error is not None:
        raise error
