"""MIDI, OSC, the tempo, presets and layers, through the live set as the stage calls it."""

import json
import socket
import struct

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc import osc_bundle_builder
from pythonosc.osc_message_builder import build_msg
from pythonosc.udp_client import SimpleUDPClient

import afield
from afield import _engine
from afield._engine import Parameter
from afield.control import midi, midi_ports, osc
from afield.control.tempo import Tempo
from afield.platform import devices
from afield.sheet import parse_settings
from playing import until
from set_rig import Rig, free_port


@pytest.fixture
def rig():
    with Rig() as made:
        yield made


def cc(value, control=74, channel=0):
    message = mido.Message("control_change", channel=channel, control=control, value=value)
    return {"type": "midi", "port": "test", "message": message.dict()}


def note(velocity, number=60, channel=0):
    message = mido.Message("note_on", channel=channel, note=number, velocity=velocity)
    return {"type": "midi", "port": "test", "message": message.dict()}


def bound(rig, binding, *declaration):
    rig.configure(f"[boxes.a]\nbind.p = {{ {binding} }}")
    return rig.declare("a.p", *declaration)


def test_a_controller_spans_the_range_given_or_else_the_sliders(rig):
    p = bound(rig, 'from = "midi:cc/1/74", range = [10, 0]', "float", 3.0, (0, 100))
    rig.frame(cc(127, channel=1), cc(127, control=75))
    assert p.read() == 3
    rig.frame(cc(0))
    assert p.read() == 10
    rig.frame(cc(127))
    assert p.read() == 0
    rig.configure('[boxes.a]\nbind.p = { from = "midi:cc/*/74" }')
    rig.frame(cc(32, channel=9))
    assert p.read() == pytest.approx(100 * 32 / 127)


def test_a_log_parameter_moves_by_ratios(rig):
    p = bound(rig, 'from = "midi:bend/1"', "float", 0.001, (1e-4, 1), True)
    centre = mido.Message("pitchwheel", pitch=0).dict()
    rig.frame({"type": "midi", "port": "", "message": centre})
    assert p.read() == pytest.approx(0.01)


def test_choices_share_the_travel_equally(rig):
    p = bound(rig, 'from = "midi:cc/1/74"', "choice", "b", None, False, list("abcd"))
    seen = []
    for value in range(128):
        rig.frame(cc(value))
        seen.append(p.read())
    assert seen == [name for name in "abcd" for _ in range(32)]


def test_a_component_moves_alone_and_a_colour_keeps_its_alpha(rig):
    p = bound(rig, 'from = "midi:cc/1/74", component = 1', "color", (0.1, 0.2, 0.3, 0.4))
    rig.frame(cc(127))
    assert p.read() == (0.1, 1, 0.3, 0.4)
    rig.configure('[boxes.a]\nbind.p = { from = "midi:cc/1/74" }')
    rig.frame(cc(0))
    assert p.read() == (0, 0, 0, 0.4)


@pytest.mark.parametrize("fps", [30, 60, 240])
def test_smoothing_is_a_time_constant_at_any_frame_rate(rig, fps):
    rig.fps = fps
    p = bound(rig, 'from = "midi:cc/1/74", smooth = 0.1', "float", 0.0)
    rig.frame(cc(127))
    rig.frames(fps // 10 - 1)
    assert p.read() == pytest.approx(1 - 1 / np.e)
    rig.frames(fps)
    assert p.read() == 1


def test_soft_takeover_waits_for_the_knob_to_pass_the_value(rig):
    p = bound(rig, 'from = "midi:cc/1/74", takeover = true', "float", 0.5)
    for value, want in [(0, 0.5), (40, 0.5), (90, 90 / 127), (10, 10 / 127)]:
        rig.frame(cc(value))
        assert p.read() == pytest.approx(want)
    p.touch(0.9)  # a slider or a preset
    for value, want in [(20, 0.9), (100, 0.9), (113, 113 / 127)]:
        rig.frame(cc(value))
        assert p.read() == pytest.approx(want)


def test_a_note_is_a_level_a_switch_or_a_button(rig):
    rig.configure(
        "[boxes.a]\n"
        + "\n".join(f'bind.{name} = {{ from = "midi:note/1/60" }}' for name in ("f", "s", "b"))
    )
    made = [
        rig.declare("a.f", "float", 0.0),
        rig.declare("a.s", "toggle", False),
        rig.declare("a.b", "trigger", False),
    ]
    for events, want in [
        ([note(127)], [1, True, True]),
        ([], [1, True, False]),
        ([note(0)], [0, True, False]),
        ([note(127), note(0)], [1, False, True]),  # shorter than a frame
        ([], [0, False, False]),
        ([note(1)], [1 / 127, True, True]),
        ([note(0), note(127)], [1, False, True]),
        ([], [1, False, False]),
    ]:
        rig.frame(*events)
        assert [parameter.read() for parameter in made] == want


def test_handlers_get_their_own_messages_until_their_run_ends(rig):
    heard = []
    with rig.box("a") as run:
        afield.onMidi("note/10/*")(heard.append)
        afield.onOsc("/pad/*")(lambda *message: heard.append(message))
    pad = {"type": "osc", "address": "/pad/3", "arguments": [1, "x"]}
    rig.frame(note(127, 36, 9), note(127, 36, 0), pad, {**pad, "address": "/fader"})
    assert heard == [("note", 10, 36, 1.0, "test"), ("/pad/3", 1, "x")]
    run.retire()
    rig.frame(note(127, 36, 9), pad)
    assert len(heard) == 2
    with pytest.raises(afield.ArgumentError, match="channel from 1 to 16"):
        afield.onMidi("cc/0/74")


def test_learn_names_the_next_control_to_move(rig):
    rig.frame({"type": "learn", "address": "a.p"}, note(0), cc(5, 21, 2), cc(5, 22))
    learned = [report for report in rig.reports() if report["type"] == "learned"]
    assert learned == [{"type": "learned", "address": "a.p", "from": "midi:cc/3/21"}]


def test_a_mistyped_source_is_refused_with_its_line():
    with pytest.raises(afield.Error, match=r"sheet.toml:2: .*midi:cc/1/74"):
        parse_settings('[boxes.a]\nbind.p = { from = "midi:cc/74" }')


class Ports:
    """A MIDI back end whose ports are mido's own, and can be plugged in and pulled out."""

    def __init__(self, monkeypatch):
        self.plugged, self.open = [], {}
        monkeypatch.setattr(midi_ports, "SCAN_SECONDS", 0.005)
        monkeypatch.setattr(mido, "backend", mido.Backend("stand-in"))
        monkeypatch.setattr(mido, "get_input_names", lambda: list(self.plugged))
        monkeypatch.setattr(mido, "open_input", self._open)

    def _open(self, name, callback):
        self.open[name] = port = mido.ports.BaseInput(name)
        port.callback = callback
        return port

    def play(self, name, *data):
        assert not self.open[name].closed
        self.open[name].callback(mido.Message.from_bytes(data))


def test_an_unplugged_controller_holds_its_value_and_works_when_back(rig, monkeypatch):
    ports = Ports(monkeypatch)
    p = bound(rig, 'from = "midi:cc/1/74"', "float", 0.0)
    until(lambda: rig.live() or rig.warnings)
    assert rig.warnings == ["no MIDI device is plugged in: waiting for one"]
    for name, value in [("Knobs 20:0", 127), ("Knobs 24:0", 64)]:
        ports.plugged = [name]
        until(lambda name=name: name in ports.open)
        ports.play(name, 0xB0, 74, value)
        rig.live()
        ports.plugged = []
        until(lambda name=name: rig.live() or any(name in text for text in rig.warnings))
        assert ports.open[name].closed
        assert p.read() == value / 127
    assert len(rig.warnings) == 3


def test_a_listing_that_fails_as_a_cable_is_pulled_is_tried_again(rig, monkeypatch):
    ports = Ports(monkeypatch)
    bound(rig, 'from = "midi:cc/1/74"', "float", 0.0)
    until(lambda: rig.live() or rig.warnings)
    faults = [ValueError("the port number is invalid")]

    def listing():
        if faults:
            raise faults.pop()
        return ["Knobs"]

    monkeypatch.setattr(mido, "get_input_names", listing)
    until(lambda: "Knobs" in ports.open)


def test_a_machine_with_no_midi_says_so_once(rig, monkeypatch, tmp_path, capfd):
    monkeypatch.setattr(devices, "midi_refusal", lambda: f"{tmp_path}/seq is missing")
    bound(rig, 'from = "midi:cc/1/74"', "float", 0.0)
    until(lambda: rig.live() or rig.warnings)
    rig.frames(20)
    assert len(rig.warnings) == 1 and "no MIDI on this machine" in rig.warnings[0]
    assert not capfd.readouterr().err


def test_a_midi_flood_is_bounded_and_keeps_the_newest(rig, monkeypatch):
    ports = Ports(monkeypatch)
    ports.plugged = ["Knobs", "Other"]
    rig.configure('midi.ports = ["knob"]\nboxes.a.bind.p.from = "midi:cc/1/74"')
    p = rig.declare("a.p", "float", 0.0)
    until(lambda: rig.live() or ports.open)
    for value in [*[1] * 5000, 127]:
        ports.play("Knobs", 0xB0, 74, value)
    assert len(rig.live()) == midi.MAX_A_FRAME
    assert (p.read(), len(rig.warnings), list(ports.open)) == (1, 1, ["Knobs"])


@pytest.fixture
def sender(rig):
    port = free_port()
    rig.configure(f'osc.port = {port}\nboxes.a.bind.y = {{ from = "osc:/xy#1", range = [0, 8] }}')
    rig.live()
    with SimpleUDPClient("127.0.0.1", port) as client:
        client.raw = lambda data: client._sock.sendto(data, ("127.0.0.1", port))
        yield client


def test_osc_sets_parameters_by_address_and_by_binding(rig, sender):
    declarations = {
        "a.mu": ("float", (0, 0, 0)),
        "a.blur.style": ("choice", "hard", None, False, ["hard", "soft"]),
        "a.go": ("trigger", False),
        "a.y": ("float", 0.0),
    }
    made = [rig.declare(address, *how) for address, how in declarations.items()]
    bundle = osc_bundle_builder.OscBundleBuilder(osc_bundle_builder.IMMEDIATELY)
    for message in [
        ("/a/mu", [1, 2.5, 3]),
        ("/a/blur/style", "soft"),
        ("/a/go", []),
        ("/xy", [0.5, 0.25]),
        ("/_master/level", 0.5),
    ]:
        bundle.add_content(build_msg(*message))
    sender.send(bundle.build())
    until(rig.live)
    assert [parameter.read() for parameter in made] == [(1, 2.5, 3), "soft", True, 2]
    assert Parameter.at("_master.level").read() == 0.5
    assert not rig.warnings
    for _ in range(2):
        sender.send_message("/a/mu", "print(1)")
        until(rig.live)
    assert made[0].read() == (1, 2.5, 3)
    assert len(rig.warnings) == 1 and "a.mu" in rig.warnings[0]


@pytest.mark.parametrize(
    ("declaration", "sent", "want"),
    [
        (("float", 0.0, (0, 10)), 127, 10),
        (("float", 0.0), -127, -127),
        (("float", 1.0, (1, 10), True), -1e308, 1),
        (("choice", "a", None, False, ["a", "b"]), 1e308, "b"),
    ],
)
def test_bound_osc_stays_within_any_range(rig, declaration, sent, want):
    p = bound(rig, 'from = "osc:/x"', *declaration)
    rig.frame({"type": "osc", "address": "/x", "arguments": [sent]})
    assert p.read() == want


def test_osc_listens_only_while_asked_and_on_loopback(rig):
    port = free_port()
    for text, name in [("", None), (f"osc.port = {port}", f"127.0.0.1:{port}"), ("", None)]:
        rig.configure(text)
        rig.live()
        assert rig.reports()[-1]["osc"] == name


def test_a_port_in_use_is_named_once_and_taken_when_free(rig):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        port = other.getsockname()[1]
        rig.configure(f"osc.port = {port}")
        rig.live()
        rig.live()
    assert rig.warnings == [f"cannot listen for OSC on 127.0.0.1:{port}: Address already in use"]
    until(lambda: rig.live() or any(report["osc"] for report in rig.reports()))


def test_malformed_osc_gets_one_message(rig, sender):
    y = rig.declare("a.y", "float", 0.0)
    header = b"#bundle\0" + bytes(8)
    nested = b"/a\0\0"
    for _ in range(100):
        nested = header + struct.pack(">i", len(nested)) + nested
    for data in [
        b"",
        b"hello",
        b"/a/y\0\0\0\0,f\0\0",
        b"/a/y\0\0\0\0,?\0\0",
        b"/\xff\xfe\0,\0\0\0",
        b"/a/y\0\0\0\0,f\0\0" + struct.pack(">f", np.nan),
        header + struct.pack(">i", -4),
        header + struct.pack(">i", 400) + b"/a",
        nested,
    ]:
        sender.raw(data)
    sender.send_message("/a/y", 3)
    until(lambda: rig.live() and y.read() == 3)
    (warning,) = rig.warnings
    assert warning.startswith("127.0.0.1 sent malformed OSC, which is ignored: a message is cut")


def test_damaged_osc_never_raises(rig, sender):
    good = build_msg("/a/y", [1, 2.0, "three", b"four", [True, None]]).dgram

    @given(st.integers(0, len(good)), st.binary(max_size=6), st.integers(0, len(good)))
    def check(at, noise, end):
        sender.raw((good[:at] + noise + good[at + len(noise) :])[: end * 2])
        json.dumps(rig.live(), allow_nan=False)

    check()
    assert len(rig.warnings) <= 2


def test_an_osc_flood_is_bounded(rig, sender):
    y = rig.declare("a.y", "float", 0.0)
    for _ in range(3):
        for number in range(3000):
            sender.send_message(f"/a/{number}", 1.0)
        assert len(rig.live()) <= osc.MAX_A_FRAME
    sender.send_message("/a/y", 3)
    until(lambda: rig.live() and y.read() == 3)
    assert len(rig.warnings) == 1 and "oldest are dropped" in rig.warnings[0]


def test_the_beat_follows_the_tempo_and_keeps_its_place_through_a_change(rig):
    rig.configure("tempo.bpm = 90")
    rig.number = 120  # as with --start 2
    beats = []
    with rig.box("a"):
        afield.onBeat(lambda beat: beats.append((beat, _engine.clock().frame)))
    rig.frames(41)
    assert _engine.clock().beat == pytest.approx(4)
    Parameter.at("_tempo.bpm").touch(180)
    rig.frames(21)
    assert beats == [(3, 120), (4, 160), (5, 181)]


def test_taps_set_the_tempo_and_put_the_beat_on_the_tap(rig):
    rig.frames(7)
    for jitter in (0, 0.01, -0.01, 0.005, 0):
        rig.frames(35)
        rig.frame({"type": "tap", "at": 1000 + rig.number / 60 + jitter})
    assert Parameter.at("_tempo.bpm").read() == pytest.approx(100, abs=0.5)
    assert _engine.clock().beat % 1 == 0


def test_a_shared_beat_that_is_put_back_twice_waits_and_does_not_step_back():
    tempo = Tempo()
    tempo.configure({"follow": "link"})
    tempo.advance(2.1, 0, 120)
    for _ in range(2):
        tempo.align(120, tempo.exact - 0.4, 4)
        tempo.advance(2.1, 0, 120)
    assert (tempo.exact, tempo.beat) == pytest.approx((3.4, 4.2))


def test_midi_clock_gives_the_tempo_and_the_place(rig):
    def timing(kind, at, **fields):
        message = mido.Message(kind, **fields).dict()
        return {"type": "midi", "port": "", "message": message, "at": at}

    rig.configure('tempo.follow = "midi"')
    rig.frames(100)
    start = rig.number / 60
    ticks = start + np.arange(24 * 8) * 60 / 140 / 24
    pending = list(ticks + np.random.default_rng(0).uniform(0, 0.002, len(ticks)))
    events = [timing("start", start)]
    while pending:
        while pending and pending[0] <= rig.number / 60:
            events.append(timing("clock", pending.pop(0)))
        rig.frame(*events)
        events = []
        want = (_engine.clock().time - start) * 140 / 60
        assert _engine.clock().beat == pytest.approx(want, abs=1.2 / 24)
    assert Parameter.at("_tempo.bpm").read() == pytest.approx(140, abs=0.1)
    rig.frames(90)  # the cable is out, and the beat runs on
    assert _engine.clock().beat > 10
    rig.frame(timing("stop", 0), timing("songpos", 0, pos=16))
    rig.frames(60)
    assert _engine.clock().beat == pytest.approx(4, abs=1.01 / 24)


PRESET = """
[presets.drop]
fade = 1
values = { a.size = 9, "a.style" = "soft", a.other = 1, _master.level = 0 }
bind.recall = { from = "midi:note/1/60" }
"""


def test_a_preset_arrives_over_its_time_and_yields_to_a_hand(rig):
    rig.configure(PRESET)
    size = rig.declare("a.size", "float", 1.0, (1, 100), True)
    style = rig.declare("a.style", "choice", "hard", None, False, ["hard", "soft"])
    other, level = rig.declare("a.other", "float", 0.0), Parameter.at("_master.level")
    rig.frame(note(100))
    rig.frames(30)
    assert (size.read(), style.read(), level.read()) == (
        pytest.approx(3),
        "soft",
        pytest.approx(0.5),
    )
    other.touch(0.25)
    rig.frames(30)
    assert (size.read(), level.read(), other.read()) == (9, 0, 0.25)
    rig.frame({"type": "preset", "name": "drop", "seconds": 0})
    assert other.read() == 1
    with pytest.raises(afield.Error, match='did you mean "drop"'):
        afield.recallPreset("dorp")


def test_a_layer_at_zero_steps_only_when_asked(rig):
    rig.configure(
        'layers.b.opacity = 0\nlayers.c = { opacity = 0, awake = true }\nboxes.x.layer = "a"'
    )
    assert [rig.live_set.steps(layer) for layer in ("", "a", "b", "c")] == [True, True, False, True]
    for layer in ("b", None):
        rig.live({"type": "preview", "path": None, "layer": layer})
        assert rig.live_set.steps("b") == bool(layer)


@pytest.mark.parametrize(("land", "frame"), [("save", 5), ("beat", 30), ("bar", 90)])
def test_edits_land_on_their_frame(rig, land, frame):
    rig.configure(f'edits.land = "{land}"\ntempo.bar = 3')
    rig.frames(5)
    edit = {"type": "edit", "files": {"a.py": "x = 1"}, "assets": []}
    landed = rig.live(edit)
    while not landed:
        landed = rig.live()
    assert (landed, _engine.clock().frame) == ([edit], frame)
