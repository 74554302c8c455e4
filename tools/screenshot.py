"""Takes the manual's pictures of the editor under Xvfb: on the Julia sheet, and playing a set.

.venv/bin/python tools/screenshot.py [FOLDER]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from afield.editor import importing, layers, parameters, running
from afield.editor.ui.app import App
from afield.editor.ui.window import EditorWindow
from afield.editor.workspace import StartOptions, Workspace
from afield.protocol.events import TransportEvent
from afield.sheet import Sheet, create

WIDTH, HEIGHT = 1400, 820
PLAYHEAD = 0.33  # of the duration
CELLS = 'voronoi(8).palette("#000", "#06c", "#fff").show()\n'


def run_until(app: App, done: Callable[[], object], seconds: float = 120) -> bool:
    end = time.monotonic() + seconds
    while not done() and time.monotonic() < end:
        app.window.wait(app.step())
    return bool(done())


def pose_code(app: App) -> None:
    show = app.ui.show
    preview = vars(app.layout.panels["Canvas"])["preview"]
    if not run_until(app, lambda: preview.pixels is not None and show.parameters):
        sys.exit("the Julia sheet did not start")
    session = app.ui.session
    app.workspace.transport(TransportEvent(playing=False, x=show.duration * PLAYHEAD))
    app.ui.bring("Curves")
    for code in ("picture", "kernel.epsilon"):
        running.prompt(session, code)
        run_until(app, lambda: session.log.entries[-1].level != "input")
    run_until(app, lambda: False, 3)  # for the paused picture to arrive


def pose_set(app: App) -> None:
    ui, session, show = app.ui, app.ui.session, app.ui.show
    ui.view = "Play"
    run_until(app, lambda: session.joined and session.layering)
    importing.add_box(session, "cells", {".py": CELLS})
    for name in ("julia", "rose-window", "eclipse", "agate"):
        importing.add_sheet(session, name)
    if not run_until(app, lambda: "julia.mu" in show.parameters and len(ui.on_air.levels) == 5):
        sys.exit("the set did not start")
    for layer, side in (("cells", "a"), ("julia", "a"), ("eclipse", "b"), ("agate", "b")):
        layers.choose(session, f"_layers.{layer}.side", side)
    layers.choose(session, "_layers.julia.blend", "screen")
    for layer, opacity in (("cells", 0.45), ("julia", 1.0), ("eclipse", 0.8), ("agate", 0.6)):
        layers.play(session, f"_layers.{layer}.opacity", opacity)
    layers.play(session, "_layers.rose-window.mute", True)
    for name, fade in (("intro", 4.0), ("build", 8.0), ("drop", 0.0), ("outro", 16.0)):
        layers.add_preset(session, name)
        session.change(name, [(["presets", name, "fade"], fade)])
    layers.choose(session, "_tempo.quantize", "bar")
    layers.choose(session, "_edits.land", "take")
    run_until(app, lambda: "_presets.drop.recall" in show.parameters)
    parameters.set_live(session, "_presets.drop.recall", True)
    run_until(app, lambda: show.set.recalled)
    session.documents["cells.py"].text = CELLS.replace("#06c", "#e30")
    session.save()
    session.select("julia")
    run_until(app, lambda: show.set.waiting and not show.building)
    run_until(app, lambda: False, 6)  # for the thumbnails
    app.workspace.transport(TransportEvent(playing=False, x=show.duration * 0.8))
    run_until(app, lambda: False, 4)  # for the paused pictures


def take(
    out: Path,
    scratch: Path,
    folder: Path,
    pose: Callable[[App], None],
    size: tuple[int, int] | None = None,
) -> None:
    options = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-nocursor"]
    options += ["-fbdir", str(scratch)]
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    try:
        assert server.stdout
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
        os.environ["XDG_STATE_HOME"] = str(scratch)
        with EditorWindow() as window:
            workspace = Workspace(Sheet.at(folder), StartOptions(size=size), window.wake)
            try:
                pose(app := App(window, workspace))
                app.frame()
                window.present()
                run_until(app, lambda: False, 0.1)
                # Xvfb keeps its screen as an XWD file, which ends with the pixels as BGRX.
                screen = np.fromfile(scratch / "Xvfb_screen0", np.uint8)[-WIDTH * HEIGHT * 4 :]
            finally:
                workspace.close(end_show=True)
    finally:
        server.terminate()
        server.wait()
    out.parent.mkdir(parents=True, exist_ok=True)
    image = oiio.ImageBuf(screen.reshape(HEIGHT, WIDTH, 4)[..., 2::-1].copy())
    if not image.write(str(out)):
        sys.exit(image.geterror())
    print(f"Wrote {out}")


if __name__ == "__main__":
    images = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs/images"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary)
        take(images / "editor.png", scratch, create(scratch / "julia", "julia"), pose_code)
        (scratch / "set").mkdir()
        take(images / "editor-play.png", scratch, scratch / "set", pose_set, (640, 360))
