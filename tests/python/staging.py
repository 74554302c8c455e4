"""Runs a stage inside the test's own process, a frame at a time."""

import contextlib
import time

from afield import _engine
from afield.protocol import codec
from afield.protocol.opening import Opening
from afield.sheet import is_source, parse_settings
from afield.stage import Stage
from playing import write_files
from wire import on_the_wire, record_of


class Staged:
    """Its first frame has been taken. Frames are 0.1 s apart.

    It takes events, and keeps reports, as the data that they are on the wire.
    """

    def __init__(self, root, files, toml="", frames=1, size=(32, 24), **opening):
        self.root = write_files(root, files)
        self.reports, self.log = [], []
        self.boxes, self.parameters = {}, {}
        self.count = 0
        self.began = time.perf_counter()
        given = {
            "root": str(root),
            "files": {path: text for path, text in files.items() if is_source(path)},
            "settings": parse_settings(toml)[0],
            "canvas": {"mode": "headless", "size": size},
            "mode": "live",
            "seed": 0,
        }
        self.stage = Stage(codec.from_data(on_the_wire(given | opening), Opening), self._hear)
        self.frames(frames)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stage.close()

    def _hear(self, report):
        report = on_the_wire(report)
        self.reports.append(report)
        for kind in ("boxes", "parameters"):
            if report["type"] == kind:
                told = getattr(self, kind) | report[kind]
                setattr(self, kind, {name: it for name, it in told.items() if it})

    def frame(self, *events, frame=None, swap=False):
        frame = frame or {"type": "frame", "time": self.count / 10, "step": 0.1, "quality": 1.0}
        self.count += 1
        events, frame = [*map(record_of, events)], record_of(frame)
        events = self.stage.advance(events, frame, swap)
        self.stage.draw()
        self.stage.finish_frame()
        self.log.append(on_the_wire((events, frame)))

    def frames(self, count):
        for _ in range(count):
            self.frame()

    def send(self, kind, /, **fields):
        """Take a frame with this event in it, and return the reply."""
        self.frame({"type": kind, "id": 1, **fields})
        return self.told("reply")[-1]

    def save(self, files, wait=True, swap=False):
        """Take a frame with this edit in it, and one for each round of builds that it starts."""
        self.frame({"type": "edit", "files": files, "assets": []}, swap=swap)
        if wait:
            self.finish_builds()

    def finish_builds(self):
        edits = self.stage.edits
        while (built := edits.finished_builds()) or edits.waiting or _engine.anyRebuilding():
            if built:
                self.frame(built)
            else:
                time.sleep(0.005)

    def configure(self, toml):
        self.frame({"type": "settings", "settings": parse_settings(toml)[0]})

    def told(self, kind):
        return [report for report in self.reports if report["type"] == kind]

    def output(self, level="print"):
        """The lines of this level since the last call."""
        found = [it for it in self.told("output") if it["level"] == level]
        self.reports = [it for it in self.reports if not any(it is each for each in found)]
        return [it["text"] for it in found]

    @property
    def names(self):
        return {k: v for k, v in self.stage.names.visible().items() if not k.startswith("_")}

    def state(self, box):
        return self.boxes[box]["state"]

    def error(self, box):
        """Its file, line and message, or None."""
        fault = self.boxes[box]["error"]
        return fault and (fault["file"], fault["line"], fault["message"])

    def pixels(self):
        return self.stage.canvas.read()


@contextlib.contextmanager
def stages(folder):
    """Gives a function that opens a sheet, after closing the one before."""
    with contextlib.ExitStack() as stack:
        count = 0

        def open_sheet(files, toml="", **opening):
            nonlocal count
            stack.close()
            count += 1
            (folder / f"sheet{count}").mkdir()
            return stack.enter_context(Staged(folder / f"sheet{count}", files, toml, **opening))

        yield open_sheet
