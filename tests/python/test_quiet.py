"""A playing sheet with nothing to do leaves frames out, unless it is waiting for something."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from afield.protocol import recording
from afield.stage import quiet
from playing import Playing
from staging import Staged


def test_frames_are_left_out_but_counted_and_a_save_brings_them_back(tmp_path):
    log = tmp_path / "show.log"
    with Playing(tmp_path / "sheet", {"a.py": "x = 1"}) as show:
        show.frames(150)
        show.save("a.py", "seen = []\n_r = lambda: seen.append(_frame)")
        seen = show.until(lambda: (seen := show.value("seen")) and len(seen) > 9 and seen)
        # A recording holds all that the stage has done.
        show.request("record", path=str(log))
        show.frames(1)
        show.request("record")
    assert seen == list(range(seen[0], seen[-1] + 1))
    taken = [it.frame for it in recording.frames(log, recording.takes(log)[0].offset)]
    number = 0
    for frame in taken[1:]:
        number = frame.frame or number + 1
    assert len(taken) < number - 20
    assert number >= seen[-1] > 150


@pytest.fixture(scope="module")
def own_process():
    """As a real stage has. In this one, what earlier tests made as scripts can keep it awake."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


def is_quiet(folder, text, settings):
    quiet._BEFORE = 0
    with Staged(folder, {"a.py": text}, settings, frames=3) as show:
        assert show.output("error") == []
        return quiet.Quiet(show.stage).holds()


@pytest.mark.parametrize(
    ("text", "settings", "holds"),
    [
        ("x = 1", "", True),
        ("_r = lambda: None", "", False),
        ("onBeat(lambda *_: None)", "", False),
        ("x = 1", '[boxes.a]\nrun = "timeline"\nframe = [5, 0, 1, 1]', False),
        ("_self.param('p', 0.0)", "[boxes.a.keys]\np = [{t = 5, value = 1}]", False),
        ("_self.param('p', 0.0)", '[boxes.a.bind]\np = {from = "tempo:bar"}', False),
        ("x = 1", "[master.keys]\nlevel = [{t = 5, value = 0}]", False),
    ],
    ids=["nothing", "steps", "beat", "timeline", "keys", "binding", "mixer keys"],
)
def test_what_can_come_in_any_frame_keeps_them_all(own_process, tmp_path, text, settings, holds):
    assert own_process.submit(is_quiet, tmp_path, text, settings).result() == holds
