"""Link and NDI with real peers. test_multicast.py runs these in a network namespace."""

import asyncio
import os
import statistics
import time

import aalink
import pytest

import private_network
from afield import _engine
from afield._engine import Parameter
from afield.control import link
from playing import until
from set_rig import Rig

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
        """Seconds between the peer's bar and the frames', as a rule."""
        gaps = []
        for _ in range(9):
            time.sleep(1 / 60)
            self.frame()
            gaps.append(abs((peer.beat - _engine.clock().beat + 2) % 4 - 2) * 60 / peer.tempo)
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
        # Alone, the sheet's session is the older, and a peer that comes takes its tempo and bar.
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
