"""Sends the beat as MIDI clock, from a thread, so that ticks fall evenly between the frames."""

import math
import threading
import time
from typing import NamedTuple

from afield.control.midi_out import MidiOutputs
from afield.control.midi_ports import named
from afield.control.tempo import TICKS

_CLOCK, _START, _CONTINUE, _STOP, _POSITION = b"\xf8", b"\xfa", b"\xfb", b"\xfc", b"\xf2"
_SIXTEENTH = TICKS // 4
_POSITIONS = 1 << 14  # sixteenths
#: A shift of the beat up to this many ticks, such as a tap's, is made up by hurrying or waiting.
_NUDGE = 0.6 * TICKS
_LONGEST_REST = 0.02


class Pulse(NamedTuple):
    """The beat at a moment of the monotonic clock, and how it goes on."""

    at: float
    beat: float
    bpm: float
    bar: int
    #: Whether the beat is a place in a song, which devices are told. If not, they start on a bar.
    in_song: bool

    def ticks(self, moment: float) -> float:
        return (self.beat + (moment - self.at) * self.bpm / 60) * TICKS


class MidiClock:
    def __init__(self, outputs: MidiOutputs) -> None:
        #: Parts of the names of the devices that get it.
        self.parts: list[str] = []
        self._outputs = outputs
        self._pulse: tuple[Pulse | None, int] = (None, 0)  # with a count of its jumps
        self._running: set[str] = set()  # the ports that have been told to start
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_time, name="afield clock", daemon=True)
        self._thread.start()

    def follow(self, pulse: Pulse | None) -> None:
        """Call it each frame. None stops the devices."""
        last, jumps = self._pulse
        steady = pulse and last and abs(pulse.ticks(pulse.at) - last.ticks(pulse.at)) <= _NUDGE
        self._pulse = (pulse, jumps + (not steady))

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1.0)

    def _keep_time(self) -> None:
        tick, seen, rest = 0, 0, 0.0
        while not self._closing.wait(rest):
            (pulse, jumps), rest = self._pulse, _LONGEST_REST
            now = pulse.ticks(time.monotonic()) if pulse else 0.0
            # Ticks that a busy machine held up are all sent, unless there is over a bar of them.
            if pulse is None or jumps != seen or now - tick > TICKS * pulse.bar:
                self._stop(self._running)
                tick, seen = math.floor(now), jumps
            if pulse is not None:
                while tick <= now:
                    self._tick(tick, pulse)
                    tick += 1
                due = (tick - pulse.ticks(time.monotonic())) * 60 / (pulse.bpm * TICKS)
                rest = min(max(due, 0.0), rest)
        self._stop(self._running)

    def _tick(self, tick: int, pulse: Pulse) -> None:
        ports = {name for name in self._outputs.names if named(name, self.parts)}
        self._stop(self._running - ports)
        place = tick // _SIXTEENTH if pulse.in_song and tick < _POSITIONS * _SIXTEENTH else 0
        if tick >= 0 and tick % (_SIXTEENTH if place else TICKS * pulse.bar) == 0:
            for name in ports - self._running:
                if place:
                    self._outputs.send_to(name, _POSITION + bytes([place & 0x7F, place >> 7]))
                self._outputs.send_to(name, _CONTINUE if place else _START)
            self._running = ports
        for name in ports:
            self._outputs.send_to(name, _CLOCK)

    def _stop(self, ports: set[str]) -> None:
        for name in ports:
            self._outputs.send_to(name, _STOP)
        self._running = self._running - ports
