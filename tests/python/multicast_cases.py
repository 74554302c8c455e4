"""Link and NDI with real peers. test_multicast.py runs these in a network namespace."""

import asyncio
import os
import statistics
import time

import aalink
import cyndilib
import numpy as np
import pytest

import private_network
from afield import _engine
from afield._engine import Parameter
from afield.control import link
from editor_studio import BLUE, studio  # noqa: F401
from peers import pump_until
from playing import until
from set_rig import Rig
from test_network import CARD, QUARTERS, over_black, quarters, sheet  # noqa: F401

assert private_network.MARK in os.environ, "run these through private_network.py"


def link_peer(bpm):
    async def make():
        return aalink.Link(bpm)

    peer = asyncio.run(make())
    peer.quantum, peer.enabled = 4, True
    return peer


class Linked:
    """A sheet that follows Link, whose frames are kept as a recording keeps them."""

    def __init__(self, rig):
        self.rig, self.log = rig, []
        rig.configure('tempo = { follow = "link", bpm = 100 }')
        rig.origin = time.monotonic()
        self.bpm = Parameter.at("_tempo.bpm")

    def frame(self, *events):
        events = self.rig.live(*events)
        self.log.append((events, _engine.clock().time, _engine.clock().beat))

    def until(self, condition):
        until(lambda: self.frame() or condition(), lambda: self.rig.warnings)

    def apart(self, peer):
        """Seconds between the peer's bar and the frames', at each frame's time, as a rule."""
        gaps = []
        for _ in range(9):
            time.sleep(1 / 60)
            self.frame()
            since = time.monotonic() - self.rig.origin - _engine.clock().time
            theirs = peer.beat - since * peer.tempo / 60
            gaps.append(abs((theirs - _engine.clock().beat + 2) % 4 - 2) * 60 / peer.tempo)
        return statistics.median(gaps)


def test_link_shares_the_tempo_and_the_bar_in_both_directions(monkeypatch):
    monkeypatch.setattr(link, "_PATIENCE", 0.3)
    peer = link_peer(133)
    time.sleep(1)  # of two sessions that are as old as each other, either may win
    with Rig() as rig:
        show = Linked(rig)
        show.until(lambda: show.bpm.read() == 133)
        show.until(lambda: show.apart(peer) < 1 / 120)
        assert peer.tempo == pytest.approx(133)
        peer.tempo = 87.5
        show.until(lambda: show.bpm.read() == 87.5)
        assert show.apart(peer) < 1 / 60
        peer.force_beat(peer.beat + 1.7)
        show.until(lambda: show.apart(peer) < 1 / 120)
        replayed = len(show.log)

        show.bpm.touch(150)
        show.until(lambda: peer.tempo == pytest.approx(150))
        show.until(lambda: show.apart(peer) < 1 / 120 and 0.2 < _engine.clock().beat % 1 < 0.45)
        show.frame({"type": "tap"})
        _, tapped_at, beat = show.log[-1]
        show.until(lambda: show.apart(peer) < 1 / 120)
        _, now, later = show.log[-1]
        assert later == pytest.approx(round(beat - 0.25) + (now - tapped_at) * 2.5, abs=0.1)

        rig.warnings.clear()
        peer.enabled = False
        show.until(lambda: rig.warnings)
        # Link begins a new session when the last peer leaves. A second later it is the older one,
        # and a peer that comes takes its tempo and bar.
        older = time.monotonic() + 1
        show.until(lambda: time.monotonic() > older)
        peer = link_peer(60)
        show.until(lambda: peer.tempo == pytest.approx(150) and show.apart(peer) < 1 / 120)
        assert rig.warnings == ["there is no Link peer: the beat runs on until one comes"]
    beats = [beat for _, _, beat in show.log]
    assert beats == sorted(beats)
    until(lambda: peer.num_peers == 0)

    with Rig("replay") as rig:
        rig.configure('tempo = { follow = "link", bpm = 100 }')
        for events, seconds, beat in show.log[:replayed]:
            rig.frame(*events, at=seconds)
            assert _engine.clock().beat == beat
        assert peer.num_peers == 0


class NdiWatcher:
    """A receiver of the source whose name has `name` in it, through NDI's own frame sync."""

    def __init__(self, name):
        self._finder = finder = cyndilib.Finder()
        found = until(lambda: [it for it in finder.update_sources() if name in it])
        self._receiver = cyndilib.Receiver(
            color_format=cyndilib.RecvColorFormat.RGBX_RGBA,
            bandwidth=cyndilib.RecvBandwidth.highest,
        )
        self._frame = cyndilib.VideoFrameSync()
        self._receiver.frame_sync.set_video_frame(self._frame)
        self._receiver.set_source(finder.get_source(found[0]))

    def look(self):
        self._receiver.frame_sync.capture_video()
        width, height = self._frame.get_resolution()
        return [self._frame.get_array().reshape(height, -1, 4)[:, :width]] if width else []

    def leave(self):
        self._receiver.disconnect()


def is_card(frame, wanted=QUARTERS):
    """The colour of what is transparent is of no account. NDI's own coding loses up to 6."""
    got = quarters(frame)
    return max(abs(over_black(got) - over_black(wanted)).max(), abs(got - wanted)[..., 3].max()) < 7


def test_ndi_goes_out_and_comes_in_with_its_alpha(sheet):  # noqa: F811
    toml = '[[outputs]]\nndi = "Bühne"\nalpha = true\nfps = 20\nsize = [128, 96]'
    show = sheet(f"{CARD}\nback = videoFromNdi('BÜHNE')", toml)
    back, network = show.names["back"], show.stage.live_set.network
    pump_until(show, lambda: back.available)
    assert is_card(back.read()[::-1]) and not back.texture.premultiplied
    watcher = NdiWatcher("(Bühne)")
    assert pump_until(show, watcher.look)[0].shape == (96, 128, 4)
    pump_until(show, lambda: is_card(*watcher.look()))
    watcher.leave()

    show.output("warning")  # on a busy machine it may have been missed at first
    show.configure("")
    pump_until(show, lambda: not back.available and show.told("output"))
    show.configure('[[outputs]]\nndi = "Bühne"\nfps = 20\nsize = [192, 144]')
    pump_until(show, lambda: back.available and back.width == 192)
    assert is_card(back.read()[::-1], np.dstack([over_black(QUARTERS), np.full((2, 2), 255)]))
    (warning,) = show.output("warning")
    assert warning == 'cannot read the NDI source "BÜHNE" (it has stopped): waiting for it'
    assert network.reached == {"Bühne": True}
    show.save({"a.py": CARD})
    pump_until(show, lambda: network.reached == {"Bühne": False})


def test_a_replay_opens_no_source(sheet):  # noqa: F811
    show = sheet('picture("ndi:cam").show()\nvideoFromStream("udp://127.0.0.1:9")', mode="replay")
    assert show.output("warning") == [
        'the NDI source "cam" was not recorded, so it is empty',
        "the stream udp://127.0.0.1:9 was not recorded, so it is empty",
    ]


def test_the_editor_sets_up_a_stream_that_comes_back_as_a_box(studio):  # noqa: F811
    def fill(field, text):
        editor.click(field)
        editor.key("ctrl+a")
        editor.type(f"{text}\n")

    def scroll_down():
        editor.move(60, 400)
        editor.x("click", "--repeat", 20, "--delay", 1, 5)
        editor.wait("spots['##Receive'][0][3] < 640")

    editor = studio.edit(a_frag=BLUE, sheet_toml="fps = 10")
    editor.key("ctrl+3")
    fill("##Send to", "127.0.0.1:9001")
    until(lambda: studio.toml().get("osc") == {"to": ["127.0.0.1", 9001]})
    scroll_down()
    editor.click("As a stream")
    editor.spot("##Stream")
    scroll_down()
    fill("##Stream", "out.mp4")
    editor.wait("'starts with one of' in session.notice.text")
    fill("##Stream", url := "udp://127.0.0.1:5004")
    editor.wait(f"panels['Devices'].found.inputs.reached == {{'{url}': True}}")
    assert studio.toml()["outputs"] == [{"stream": url}]
    fill("##Receive", url)
    editor.wait(f"panels['Devices'].found.inputs.cameras == {{'the stream {url}': True}}")
