"""The editor's own time a frame on a large sheet and in a set, and its costs. It needs Xvfb."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from afield.protocol.events import TouchEvent, TransportEvent
from harness import Row

BOXES, LINES, FRAMES, LAYERS = 500, 5000, 40, 8


def make_sheet(folder):
    tables = ["duration = 100"]
    for n in range(BOXES - 1):
        (folder / f"box{n}.py").write_text(f"value{n} = {n}\n")
        tables.append(f"boxes.box{n}.frame = [{n % 10 * 10}, {n // 10 + 1}, 9, 1]")
    body = "  sum += sin(sum * {0}.5f) * (float4)(0.2f, 0.4f, 0.6f, 1.0f);  // step {0}\n"
    steps = "".join(body.format(n) for n in range(LINES - 4))
    kernel = (
        f"kernel void big(global float4* out) {{\n  float4 sum = 0;\n#if 0\n{steps}#endif\n}}\n"
    )
    (folder / "big.cl").write_text(kernel)
    (folder / "big.py").write_text("")
    tables.append("boxes.big.frame = [0, 0, 100, 1]")
    (folder / "sheet.toml").write_text("\n".join(tables))


def make_set(folder):
    """Too heavy for 60 frames a second in software, so that any cost shows in the frame rate."""
    tables = []
    for n in range(LAYERS):
        (folder / f"scene{n}.py").write_text(f"osc({n + 9}, 0.1, 1).rotate(0, 0.1).show()\n")
        tables.append(f'boxes.scene{n} = {{ layer = "layer{n}", frame = [0, {n}, 10, 1] }}')
        tables.append(f"layers.layer{n}.opacity = 0.5")
        tables.append(f"presets.look{n}.values._layers.layer{n}.opacity = 1")
    (folder / "sheet.toml").write_text("\n".join(tables))


def run_for(app, seconds, done=lambda: False):
    end = time.monotonic() + seconds
    while time.monotonic() < end and not done():
        app.window.wait(app.step())


def frames(app, *events):
    """Milliseconds for each frame that has these events: the editor's own, and the driver's."""
    own, driver = [], []
    for _ in range(FRAMES):
        app.input.pending.extend(events)
        began = time.perf_counter()
        app.workspace.pump()
        for panel in app.layout.in_front():
            panel.tick(True)
        app.frame()
        built = time.perf_counter()
        app.window.present()
        own.append((built - began) * 1000)
        driver.append((time.perf_counter() - built) * 1000)
    return own, driver


def idle(app):
    run_for(app, 2.5)  # until it no longer counts as attended
    shares = []
    for _ in range(3):
        wall, cpu = time.monotonic(), time.process_time()
        run_for(app, 2.5)
        shares.append(100 * (time.process_time() - cpu) / (time.monotonic() - wall))
    return shares


def measure(app):
    session, sheet = app.ui.session, app.layout.panels["Sheet"]
    run_for(app, 30, lambda: len(session.show.reports) == BOXES)
    assert len(session.show.reports) == BOXES, "the sheet did not open"
    session.open("big.cl", LINES // 2)
    run_for(app, 0.5)
    scrolling, driver = frames(app, ("move", (300, 200)), ("wheel", (0, -1)))
    yield Row("editor: scrolling a 5,000-line kernel, a frame", scrolling, target=16)
    yield Row("editor: typing in it, a frame", frames(app, ("character", ord("a")))[0], target=16)
    assert "a" * FRAMES in session.document.text
    sheet.fit()
    over = ("move", sheet.corners(session.show.boxes["box255"].frame)[:2])
    yield Row("editor: 500 boxes, all in view, a frame", frames(app, over)[0], target=16)
    yield Row("editor: the GL driver drawing a 1600x900 frame under Xvfb", driver)
    yield Row("editor: idle, the playhead moving", idle(app), "% of a core", target=5)
    app.workspace.transport(TransportEvent(playing=False))
    yield Row("editor: idle, paused", idle(app), "% of a core", target=5)


def show_frames(app, thumbnails):
    """The show's milliseconds a frame, while the editor takes its pictures and draws nothing."""
    show, marks = app.ui.show, []
    for seconds in (0.2, 1.0):
        end, frame = time.monotonic() + seconds, show.clock.frame
        while show.clocked_at < end or show.clock.frame == frame:
            app.window.wait(0.05)
            app.workspace.pump()
            app.layout.panels["Mixer"].thumbnails.tick(thumbnails)
        marks.append((show.clocked_at, show.clock.frame))
    return 1000 * (marks[1][0] - marks[0][0]) / (marks[1][1] - marks[0][1])


def measure_set(app):
    ui, preview = app.ui, app.layout.panels["Mixer"].thumbnails.preview
    ui.view = "Play"
    run_for(app, 60, lambda: preview.pixels is not None and len(ui.show.reports) == LAYERS)
    assert preview.pixels is not None and not ui.show.faults(), "the set did not open"
    run_for(app, 2)
    own = frames(app, ("move", (300, 700)))[0]
    yield Row("editor: a mixer of eight layers, a frame", own, target=16)
    for words, resting in (("all on air", 0), ("four at zero", 4)):
        for n in range(resting):
            ui.session.post(TouchEvent(f"_layers.layer{n}.opacity", 0.0))
        turns = [[show_frames(app, on) for on in (True, False)] for _ in range(15)]
        with_them, without = zip(*turns, strict=True)
        work = f"editor: the show's frame at 640x360 with thumbnails of eight layers, {words}"
        yield Row(work, with_them, peer="with none", peer_samples=without, target=0.95)


def rows():
    if not shutil.which("Xvfb"):
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.pop("WAYLAND_DISPLAY", None)
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            os.environ["XDG_STATE_HOME"] = scratch
            yield from edit(Path(scratch, "sheet"), make_sheet, measure)
            yield from edit(Path(scratch, "set"), make_set, measure_set, (640, 360))
    finally:
        server.terminate()


def edit(folder, make, measure, size=None):
    from afield.editor.ui.app import App
    from afield.editor.ui.window import EditorWindow
    from afield.editor.workspace import StartOptions, Workspace
    from afield.sheet import Sheet

    folder.mkdir()
    make(folder)
    with EditorWindow() as window:
        workspace = Workspace(Sheet.at(folder), StartOptions(size=size), window.wake)
        try:
            yield from measure(App(window, workspace))
        finally:
            workspace.close(end_show=True)
