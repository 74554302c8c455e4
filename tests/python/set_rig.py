"""Runs a LiveSet as the stage does, with a clock of the test's own and no canvas."""

import socket
import time
from contextlib import contextmanager

from afield import _context, _engine
from afield._engine import Box, Parameter, Run
from afield.protocol.events import SetEvent
from afield.set.live_set import LiveSet
from afield.sheet import parse_settings
from wire import on_the_wire, record_of


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Rig(_context.Context):
    def __init__(self, mode="live"):
        self.mode = mode
        self.fps = 60
        self.number = 0  # of the next frame
        self.warnings = []
        #: Set it to a moment of the monotonic clock, and frames take their time from that clock.
        self.origin = None
        self._runs = []

    def __enter__(self):
        self._outer = _context.current()
        _context.install(self)
        _engine.collectMessages(True)
        self._reset()
        self.live_set = LiveSet({})
        return self

    def __exit__(self, *_):
        self.live_set.close()
        for run in self._runs:
            run.retire()
        self._reset()
        _engine.collectMessages(False)
        _context.install(self._outer)

    def _reset(self):
        Parameter.resetAll()
        clock = _engine.clock()
        clock.time = clock.x = clock.step = clock.frame = clock.beat = 0

    def configure(self, text):
        settings, warnings = parse_settings(text)
        assert not warnings
        self.live_set.configure(settings)

    @contextmanager
    def box(self, name="a"):
        self._runs.append(run := Run(Box(name)))
        outer = Run.setCurrent(run)
        try:
            yield run
        finally:
            Run.setCurrent(outer)

    def declare(self, address, *how):
        with self.box():
            Parameter.at(address).declare(*how)
        return Parameter.at(address)

    def frame(self, *events, at=None):
        for event in map(record_of, events):
            if isinstance(event, SetEvent):
                self.live_set.handle(event)
        clock = _engine.clock()
        clock.frame, clock.step = self.number, 1 / self.fps
        if at is None:
            at = self.number / self.fps if self.origin is None else time.monotonic() - self.origin
        if self.origin is not None:
            self.live_set.date_frame(self.origin + at)
        clock.time = clock.x = at
        self.number += 1
        self.live_set.advance(True, 1.0)
        Parameter.advance()
        self.live_set.fire()
        for _, _, (_, _, text), count in _engine.takeMessages():
            self.warnings += [text] * count

    def reports(self):
        return on_the_wire(self.live_set.reports())

    def frames(self, count):
        for _ in range(count):
            self.frame()

    def live(self, *events):
        """A frame that reads the devices. Returns what a recording would hold."""
        admitted = on_the_wire(self.live_set.admit([*map(record_of, events)]))
        self.frame(*admitted)
        return admitted
