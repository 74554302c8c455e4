"""MIDI and OSC going out and coming in, with real peers: JACK's ports, and liblo's programs."""

import os
import queue
import signal
import socket
import subprocess
import threading
import time
import zlib
from contextlib import contextmanager

import mido
import numpy as np
import pytest
import rtmidi
from pythonosc.osc_message_builder import build_msg

import afield
from afield import _engine
from afield._engine import Parameter
from afield.control import echoes, midi, midi_ports, osc
from afield.control.osc_packets import PacketReader
from afield.control.sending import outbox
from peers import QUIET, peer
from playing import Playing, until
from set_rig import Rig, free_port

CLOCK, START, CONTINUE, STOP = [0xF8], [0xFA], [0xFB], [0xFC]


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


@contextmanager
def jack_server(name):
    # In step with its clients, so that a busy machine loses no message.
    command = ["jackd", "-n", name, "-r", "--sync", "-t", "500", "-d", "dummy", "-p", "1024"]
    with peer(*command) as server:
        subprocess.run(["jack_wait", "-s", name, "-w", "-t", "60"], check=True, timeout=70, **QUIET)
        yield server


@pytest.fixture(scope="module")
def jack():
    """A JACK server with no sound card and a name of its own, as mido's back end."""
    # JACK has room for eight, and frees the place of one that was killed only for its namesake.
    user = f"{__file__} {os.environ.get('PYTEST_XDIST_WORKER')}"
    name, before = f"afield-{zlib.crc32(user.encode()):x}", mido.backend
    with pytest.MonkeyPatch.context() as patch, jack_server(name):
        patch.setenv("JACK_DEFAULT_SERVER", name)
        patch.setenv("JACK_NO_START_SERVER", "1")
        patch.setattr(midi_ports, "SCAN_SECONDS", 0.1)
        mido.set_backend("mido.backends.rtmidi/UNIX_JACK")
        yield name
        mido.set_backend(before)


class Device:
    """A controller on JACK. With `echo`, it sends back all that it gets."""

    def __init__(self, name):
        self.got, self.echo = [], False
        self._out = rtmidi.MidiOut(rtmidi.API_UNIX_JACK, f"{name} keys")
        self._in = rtmidi.MidiIn(rtmidi.API_UNIX_JACK, f"{name} lamps")
        self._in.ignore_types(False, False, True)
        self._out.open_virtual_port("out")
        self._in.open_virtual_port("in")
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self):
        while not self._closing.wait(0.005):
            while message := self._in.get_message():
                if self.echo:
                    self.play(*message[0])
                self.got.append(message[0])

    def play(self, *data):
        self._out.send_message(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()
        self._in.delete()
        self._out.delete()


def play_until(rig, condition, log=None):
    """Take live frames, and add each one's events to `log`."""
    log = [] if log is None else log
    until(lambda: log.append(rig.live()) or condition(), lambda: rig.warnings)


def marked(rig, device, log=None):
    """All that the device has got so far, known to be all by a last message that is left out."""
    afield.sendMidi("program/16/127")
    play_until(rig, lambda: [0xCF, 127] in device.got, log)
    got, device.got[:] = [it for it in device.got if it != [0xCF, 127]], []
    return got


DESK = """
midi.to = ["desk"]
[boxes.a]
bind.size = { from = "midi:cc/1/7", range = [0, 10] }
bind.on = { from = "midi:note/2/60" }
bind.wide = { from = "midi:bend/3" }
bind.quiet = { from = "midi:cc/1/8", feedback = false }
[presets.big]
values = { a.size = 10, a.on = true, a.quiet = 1 }
"""


def desk(rig):
    rig.configure(DESK)
    rig.declare("a.wide", "float", 0.5, (0, 1))
    rig.declare("a.quiet", "float", 0.0, (0, 1))
    return rig.declare("a.size", "float", 5.0), rig.declare("a.on", "toggle", False)


def listening(rig):
    inputs = rig.live_set._controllers.midi
    return inputs and inputs.names


def test_a_desk_shows_the_values_comes_back_and_replays(jack, monkeypatch):
    monkeypatch.setattr(echoes, "BUTTON", 0)
    log = []
    with Rig() as rig:
        size, on = desk(rig)
        with Device("Desk") as device:
            play_until(rig, lambda: len(device.got) == 3 and listening(rig), log)
            assert sorted(marked(rig, device, log)) == [[0x91, 60, 0], [0xB0, 7, 64], [0xE2, 0, 64]]
            device.play(0xB0, 7, 20)
            device.play(0x91, 60, 100)
            play_until(rig, on.read, log)
            device.play(0x81, 60, 0)
            play_until(rig, lambda: len(device.got) == 2, log)
            # The fader is not told what it said, and the lamp is lit again as it is let go.
            assert marked(rig, device, log) == [[0x91, 60, 127]] * 2
            assert size.read() == pytest.approx(10 * 20 / 127)
            live = size.read(), on.read()
            rig.live({"type": "preset", "name": "big"})
            rig.live()
            assert marked(rig, device) == [[0xB0, 7, 127]]
        play_until(rig, lambda: len(rig.warnings) == 2)
        assert all("Desk" in text and "has gone" in text for text in rig.warnings)
        with Device("Desk") as device:
            play_until(rig, lambda: len(device.got) == 3)
            assert sorted(marked(rig, device)) == [[0x91, 60, 127], [0xB0, 7, 127], [0xE2, 0, 64]]
            with Rig("replay") as replay:
                # The show has closed, and left no lamp lit.
                until(lambda: device.got == [[0x91, 60, 0]], lambda: device.got)
                size, on = desk(replay)
                for events in log:
                    replay.frame(*events)
                assert (size.read(), on.read()) == live


def test_a_device_that_echoes_does_not_end_a_fade(jack, rig, monkeypatch):
    monkeypatch.setattr(echoes, "FADER", 60)
    monkeypatch.setattr(echoes, "BUTTON", 60)
    with Device("Desk") as device:
        size, on = desk(rig)
        play_until(rig, lambda: len(device.got) == 3 and listening(rig))
        device.echo = True
        rig.live({"type": "preset", "name": "big", "seconds": 0.3})
        play_until(rig, lambda: [0xB0, 7, 127] in device.got)
        device.play(0xB0, 8, 0)
        play_until(rig, lambda: Parameter.at("a.quiet").read() == 0)
        assert (size.read(), on.read()) == (10, True)
        assert len([it for it in device.got if it[:2] == [0xB0, 7]]) > 10


def test_a_box_sends_midi_from_its_first_line(jack, rig):
    with Device("Synth") as synth, Device("Other") as other:
        rig.configure('midi.to = ["synth"]')
        afield.sendMidi([0xF0, 0, 0x20, 0x29, 0xF7])
        afield.sendMidi("note/10/36", 0.5)
        afield.sendMidi("bend/1", 1)
        afield.sendMidi("cc/16/1", 100)
        afield.sendMidi("pressure/2", 0, to="OTHER")
        afield.sendMidi("cc/1/1", to="absent")
        play_until(rig, lambda: other.got and len(rig.warnings) == 2)
        sysex = [0xF0, 0, 0x20, 0x29, 0xF7]
        assert marked(rig, synth) == [sysex, [0x99, 36, 64], [0xE0, 127, 127], [0xBF, 1, 127]]
        assert other.got == [[0xD1, 0]]
        assert "divide" in rig.warnings[0] and 'named "absent"' in rig.warnings[1]
        assert not listening(rig)


def test_no_note_outlasts_its_run_or_a_stage_that_is_killed(jack, tmp_path):
    def notes(*numbers):
        return "".join(f'sendMidi("note/1/{number}")\n' for number in numbers)

    def gets(*messages):
        show.until(lambda: len(synth.got) >= len(messages))
        assert synth.got[: len(messages)] == list(messages)
        del synth.got[: len(messages)]

    files = {"a.py": notes(60, 64), "sheet.toml": 'midi.to = ["synth"]'}
    backend = {"MIDO_BACKEND": "mido.backends.rtmidi/UNIX_JACK"}
    with Device("Synth") as synth, Playing(tmp_path, files, env=backend) as show:
        gets([0x90, 60, 127], [0x90, 64, 127])
        show.save("a.py", notes(60, 63))
        gets([0x90, 60, 127], [0x90, 63, 127], [0x90, 64, 0])
        show.run('sendMidi("cc/2/64"); sendMidi([0xFA]); sendMidi([0x80, 63, 9])')
        show.run('sendMidi("cc/2/1")')
        gets([0xB1, 64, 127], START, [0x80, 63, 9], [0xB1, 1, 127])
        os.kill(show.status()["pid"], signal.SIGKILL)
        endings = [[0x90, 60, 0], [0xB1, 64, 0], STOP]
        show.until(lambda: all(it in synth.got for it in endings))
        assert [0x90, 63, 0] not in synth.got


def test_a_jack_server_that_goes_holds_up_no_frame_and_is_joined_again(jack, rig, monkeypatch):
    """RtMidi would wait for ever, with Python's lock, for room to send to it."""
    monkeypatch.setenv("JACK_DEFAULT_SERVER", name := f"{jack}-b")
    rig.configure('midi.to = ["monitor"]')
    for visit in range(2):
        with (
            jack_server(name) as server,
            peer("stdbuf", "-oL", "jack_midi_dump", stdout=subprocess.PIPE, text=True) as dump,
        ):
            play_until(rig, lambda: outbox.midi and outbox.midi.names)
            afield.sendMidi("cc/1/7", visit)
            assert f"b0 07 {127 * visit:02x}" in dump.stdout.readline()
            server.terminate()
            server.wait(60)
            for _ in range(4000):
                afield.sendMidi("cc/1/8")
            play_until(rig, lambda: not outbox.midi.names)
        play_until(rig, lambda: len([it for it in rig.warnings if "has gone" in it]) == visit + 1)  # noqa: B023


@pytest.mark.parametrize("follow", ["time", "timeline"])
def test_the_clock_starts_in_place_and_gives_24_ticks_a_beat(jack, rig, follow):
    def now():
        return (time.monotonic() - rig.origin) * 5

    def reached():
        return start + drums.got[drums.got.index(opening[-1]) :].count(CLOCK) / 24

    with Device("Drums") as drums:
        tempo = f'bpm = 300, bar = 32, follow = "{follow}"'
        rig.configure(f'midi.clock = ["drums"]\ntempo = {{ {tempo} }}')
        until(lambda: outbox.open_midi(["drums"]).names)
        rig.origin = time.monotonic() - 30 / 5
        play_until(rig, lambda: START in drums.got or CONTINUE in drums.got)
        opening = [it for it in drums.got if it != CLOCK]
        if follow == "timeline":
            (status, low, high), last = opening
            assert (status, last) == (0xF2, CONTINUE)
            start = (low + 128 * high) / 4
        else:
            assert opening == [START]
            start = now() // 32 * 32
        play_until(rig, lambda: reached() > max(start + 3, _engine.clock().beat - 0.5))
        rig.live_set.advance(False, 1.0)
        rig.live_set.admit([])
        stopped = now()
        until(lambda: drums.got[-1] == STOP)
        assert reached() < stopped + 0.5
    assert [it for it in drums.got if it != CLOCK] == [*opening, STOP]


def test_a_late_frame_does_not_move_the_clock(rig, monkeypatch):
    pulses = []
    monkeypatch.setattr(rig.live_set.controllers, "send", pulses.append)
    rig.origin = time.monotonic() - 10
    rig.live()
    rig.frame(at=15)
    rig.live()
    assert pulses[0] is None
    assert pulses[1].ticks(rig.origin + 20) == pytest.approx(40 * 24)


@pytest.mark.parametrize("source", ["cc/3/9", "note/16/127", "bend/1", "pressure/2"])
def test_what_is_sent_for_a_value_is_heard_as_that_value(source):
    for value in (0, 64 / 127, 1) if source != "bend/1" else (0, 0.25, 0.5, 1):
        message = mido.Message.from_bytes(midi.encode(source, value))
        event, _ = midi.decode(message.dict(), "")
        assert (event.source, event.value) == (f"midi:{source}", value)


@contextmanager
def oscdump(port):
    """Gives a function that takes the next line that liblo prints, without its time."""
    lines = queue.SimpleQueue()
    with peer("oscdump", "-L", port, stdout=subprocess.PIPE, text=True) as dump:
        reader = threading.Thread(target=lambda: [lines.put(it) for it in dump.stdout])
        reader.start()
        try:
            until(lambda: f":{port:04X} " in "".join(map(udp_sockets, ("udp", "udp6"))))
            yield lambda: lines.get(timeout=60).split(maxsplit=1)[1].strip()
        finally:
            dump.kill()
            reader.join()


def udp_sockets(kind):
    path = f"/proc/net/{kind}"
    if not os.path.exists(path):
        return ""
    with open(path) as table:
        return "".join(f"{line.split()[1]} " for line in table)


def oscsend(port, *words):
    subprocess.run(["oscsend", "127.0.0.1", str(port), *words], check=True, timeout=60)


def test_liblo_reads_what_a_box_sends(rig):
    port = free_port()
    rig.configure(f'osc.to = ["localhost", {port}]')
    with oscdump(port) as line:
        afield.sendOsc("/go")
        afield.sendOsc("/a", 1, 0.5, "né", True, None, 2**40, b"\1")
        afield.sendOsc("/b", afield.Vector2(1, 2), np.arange(2), [(3.5,)], np.float32(4))
        assert line() == "/go"
        assert line() == '/a ifsTNhb 1 0.500000 "né" #T Nil 1099511627776 [1b 0x1]'
        assert line() == "/b ffiiff 1.000000 2.000000 0 1 3.500000 4.000000"
        afield.sendOsc("/c", to=("127.0.0.1", port))
        assert line() == "/c"
    rig.live()
    assert rig.live_set._controllers.osc is None and not rig.warnings


def test_a_tablet_gets_its_values_when_it_comes_and_what_it_sends_replays(monkeypatch):
    monkeypatch.setattr(echoes, "FADER", 60)
    port, back, log = free_port(), free_port(), []

    def sheet(rig):
        rig.configure(f"""
        osc = {{ port = {port}, to = ["127.0.0.1", {back}] }}
        boxes.a.bind.x = {{ from = "osc:/xy#0", range = [0, 8] }}
        boxes.a.bind.y = {{ from = "osc:/xy#1", range = [0, 8] }}
        presets.p.values = {{ a.y = 8, a.z = 7 }}
        """)
        return [rig.declare(f"a.{name}", "float", 2.0) for name in "xyz"]

    with Rig() as rig:
        x, y, z = sheet(rig)
        play_until(rig, lambda: rig.warnings, log)
        with oscdump(back) as line:
            feedback = rig.live_set._controllers._feedback
            feedback._tried_at = 0
            log.append(rig.live())
            feedback._tried_at = float("inf")
            assert line() == "/xy ff 0.250000 0.250000"
            oscsend(port, "/xy", "ff", "0.5", "0.75")
            oscsend(port, "/a/z", "i", "3")
            play_until(rig, lambda: z.read() == 3, log)
            log += [rig.live(), rig.live({"type": "preset", "name": "p"}), rig.live()]
            assert [line(), line()] == ["/xy ff 0.500000 1.000000", "/a/z f 7.000000"]
        oscsend(port, "/a/z", "f", "7")
        oscsend(port, "/a/x", "f", "1")
        play_until(rig, lambda: x.read() == 1, log)
        heard = [event["address"] for events in log for event in events if event["type"] == "osc"]
        assert heard == ["/xy", "/a/z", "/a/x"]
        assert rig.warnings == [
            f"OSC does not reach 127.0.0.1:{back} (nothing listens there): waiting for it"
        ]
    with Rig("replay") as rig:
        x, y, z = sheet(rig)
        for events in log:
            rig.frame(*events)
        assert (x.read(), y.read(), z.read()) == (1, 8, 7)


@pytest.mark.parametrize("mode", ["render", "replay"])
def test_only_a_show_sends_but_mistakes_are_found_anywhere(mode):
    with Rig(mode) as rig:
        place = ("127.0.0.1", free_port())
        rig.configure(f'osc.to = {list(place)}\nmidi = {{ to = ["a"], clock = ["a"] }}')
        afield.sendOsc("/a", 1)
        afield.sendMidi("cc/1/1")
        rig.frames(2)
        assert (outbox.midi, outbox._osc) == (None, {})
        rig.configure("")
        for call, cause in [
            (lambda: afield.sendOsc("/a"), "nowhere to send"),
            (lambda: afield.sendMidi("cc/1/1"), "nowhere to send"),
            (lambda: afield.sendOsc("a", to=place), "starts with /"),
            (lambda: afield.sendOsc("/a", to="{}:{}".format(*place)), r"\(host, port\)"),
            (lambda: afield.sendOsc("/a", to=("127.0.0.1", 70_000)), r"\(host, port\)"),
            (lambda: afield.sendOsc("/a", np.nan, to=place), "the number nan"),
            (lambda: afield.sendOsc("/a", "a\0b", to=place), "as bytes"),
            (lambda: afield.sendOsc("/a", {}, to=place), "numbers, text and bytes"),
            (lambda: afield.sendMidi("cc/*/1", to="a"), "not a MIDI message"),
            (lambda: afield.sendMidi([0x90, 60], to="a"), "bytes such as"),
            (lambda: afield.sendMidi(0x90, to="a"), "bytes such as"),
            (lambda: afield.sendMidi("cc/1/1", "loud", to="a"), "is a number"),
        ]:
            with pytest.raises(afield.ArgumentError, match=cause):
                call()


def test_no_frame_waits_for_the_name_of_the_host_that_listens(rig, monkeypatch):
    class Slow(socket.socket):
        def bind(self, place):
            assert threading.current_thread() is not threading.main_thread()
            answered.wait(60)
            super().bind(("127.0.0.1", place[1]))

    answered, port = threading.Event(), free_port()
    monkeypatch.setattr(socket, "socket", Slow)
    rig.configure(f'osc = {{ host = "stage.local", port = {port} }}')
    rig.live()
    answered.set()
    play_until(rig, lambda: rig.live_set.controllers.osc.name == f"stage.local:{port}")


def test_a_flood_does_not_crowd_out_a_button(rig, monkeypatch):
    monkeypatch.setattr(osc, "MAX_A_FRAME", 8)
    rig.configure(f"osc.port = {(port := free_port())}")
    rig.live()
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for message in [("/go", []), *(("/sensor", number) for number in range(40))]:
            sender.sendto(build_msg(*message).dgram, ("127.0.0.1", port))
    assert [it["arguments"] for it in rig.live()] == [[], *([n] for n in range(33, 40))]


def test_a_message_that_is_known_is_read_as_a_new_one_is():
    reader = PacketReader()
    for address in ("/a", "/ab", "/abc", "/a,b"):
        for arguments in ([], [1], [-2, 0.5], [1, 2, 3], [1, "a"]):
            datagram = build_msg(address, arguments).dgram
            for _ in range(2):
                (event,) = reader.events(datagram)
                assert (event.address, repr(event.arguments)) == (address, repr(arguments))
    with pytest.raises(ValueError, match="not a finite number"):
        reader.events(build_msg("/a", [1, float("inf")]).dgram)
