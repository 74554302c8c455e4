"""Kept state is copied out of the stage, and comes back after a crash or on a rewind."""

import json
import shutil

import numpy as np
import psutil
import pytest

from afield.platform import shared_memory
from afield.protocol.events import EditEvent, RewindEvent
from afield.protocol.opening import KeptStore
from afield.stage.snapshots import taking
from playing import Playing, afield
from rendering import read_sequence, render, try_render
from support import ROOT

SAMPLE = ROOT / "tests" / "samples" / "recording-2.log"


@pytest.fixture
def store():
    files = [shared_memory.SharedFile("test") for _ in range(12)]
    yield KeptStore([file.path for file in files], None, [])
    for file in files:
        file.close()


@pytest.fixture
def reopened(staged, store):
    """Runs a box, then some code, and then opens the box again from a checkpoint."""

    def reopen(text, code="", later=None, **opening):
        show = staged({"a.py": text})
        assert not show.send("exec", code=code).get("error")
        path, warnings = taking.Taker(show.stage, store).lend(), show.output("warning")
        show = staged({"a.py": later or text}, kept={"": path}, **opening)
        assert show.error("a") is None
        return show, warnings + show.output("warning")

    return reopen


DEVICES = """import numpy as np
from afield import compute
def make():
    shown = makeTexture((2, 2), "rgba8")
    canvas.show(shown, "stretch")
    return {
        "shown": shown,
        "deep": [(cl.makeMemory(np.zeros(4, np.int32)), cl.makeImage(2, 3, format="r32f"))],
        "mesh": meshContainer(),
        "sum": compute.zeros(3),
        "drawn": makeFrameBuffer(2, 2),
    }
state = keep("state", make)
pair = makeFeedback("pair", (2, 2), init=lambda width, height: 1)
"""
FILL = """state["shown"].clear((0, 1, 0, 1))
state["deep"][0][0].write(np.int32([1, 2, 3, 4]))
state["deep"][0][1].fill((5, 0, 0, 0))
state["mesh"] ** [np.float32([[0, 0], [1, 0], [0, 1]]), np.int32([2, 1, 0])]
state["sum"].memory.write(np.float32([6, 7, 8]))
state["drawn"].texture.clear((0, 0, 1, 1))
state["later"] = [makeTexture(data=np.full((1, 3), 0.5)), cl.makeMemory(np.int16([[9, 8]]))]
pair.next.clear((2, 3, 4, 5))
pair.swap()
"""


def test_the_engines_objects_come_back_in_those_that_the_factory_attached(reopened):
    show, warnings = reopened(DEVICES, FILL)
    state, pair = show.names["state"], show.names["pair"]
    assert warnings == []
    assert show.pixels()[0, 0].tolist() == [0, 255, 0, 255]
    assert state["deep"][0][0].read().tolist() == [1, 2, 3, 4]
    assert set(state["deep"][0][1].read().flat) == {5}
    assert state["mesh"].read(0).tolist() == [[0, 0], [1, 0], [0, 1]]
    assert state["sum"].read().tolist() == [6, 7, 8]
    assert state["drawn"].texture.read()[0, 0].tolist() == [0, 0, 255, 255]
    assert (state["later"][0].size, state["later"][0].read()[0, 0, 0]) == ((3, 1), 0.5)
    assert state["later"][1].read().tolist() == [[9, 8]]
    assert [it.read()[0, 0, 0] for it in (pair.previous, pair.next)] == [2, 1]


OBJECTS = """import numpy as np, collections
class World:
    def __init__(self):
        self.grid = np.zeros((64, 64))
        self.row = self.grid[1]
        self.rule = lambda: "RULE"
        self.counts = collections.defaultdict(lambda: 7)
        self.boids = []
world = keep("world", World)
ring = keep("ring", dict)
seen = keep("seen", lambda: (lambda it: canvas.onKeyPressed.register(it.append) and it or it)([]))
class Boid:
    def sing(self):
        return "RULE", self.age
songs = [boid.sing() for boid in world.boids]
"""
GROW = """world.grid[1, 2] = 3
world.counts["a"] += 1
world.boids += [Boid(), Boid()]
for boid in world.boids: boid.age, boid.world = 4, world
ring["self"] = ring
seen.append("old")
"""


def test_plain_objects_come_back_with_the_new_code_and_what_cannot_be_copied_is_named(reopened):
    show, warnings = reopened(OBJECTS, GROW, OBJECTS.replace("RULE", "new"))
    world, ring = show.names["world"], show.names["ring"]
    assert len(warnings) == 1 and '"world" holds a function' in warnings[0]
    assert (world.rule(), show.names["songs"]) == ("new", [("new", 4)] * 2)
    assert type(world.boids[1]) is show.names["Boid"] and world.boids[0].world is world
    world.row[3] = 5
    assert world.grid[1, 2:4].tolist() == [3, 5]
    assert (world.counts["a"], world.counts["b"], ring["self"] is ring) == (8, 7, True)
    show.send("input", kind="keyDown", key="a")
    assert len(show.names["seen"]) == 2 and show.names["seen"][0] == "old"


def test_state_starts_afresh_if_its_inputs_differ_or_a_part_cannot_be_had(reopened):
    text = "a = keep('a', list, 1)\nb = keep('b', list)\nc = keep('c', list, canvas)"
    code = "a.append(1); b.append(iter(x for x in a)); c.append(1)"
    show, warnings = reopened(text, code, text.replace("1", "2"))
    assert show.names == {"a": [], "b": [], "c": [1]}
    assert '"b" cannot be restored, and starts afresh: it held a generator' in warnings[-1]


def test_previous_and_a_pair_that_follows_the_canvas_come_back_at_another_size(reopened):
    text = "pair = makeFeedback('pair')\n(_previous + solid(0.2, 0, 0)).show()"
    show, _ = reopened(text, "pair.previous.clear((1, 2, 3, 4))", size=(8, 6))
    assert show.pixels()[0, 0, 0] == 153
    assert show.names["pair"].previous.read().tolist() == [[[1, 2, 3, 4]] * 8] * 6


def test_each_rewind_goes_back_one_edit_and_leaves_other_boxes(staged, store):
    text = "{0} = keep('it', list)\n{0}.append({1})"
    show = staged({"a.py": text.format("a", 0), "b.py": text.format("b", 0)})
    taker = taking.Taker(show.stage, store)

    def take(event):
        show.frame(*taker.admit([event]))
        taker.pump(True)
        while taker.holding:
            show.frame(*taker.admit([]))

    take(RewindEvent("a", id=1))
    assert "no checkpoint from before an edit to a" in show.told("reply")[-1]["error"]["message"]
    for number in (1, 2):
        taker._taken_at = 0.0  # as if the edits were far apart
        take(EditEvent({f"{box}.py": text.format(box, number) for box in "ab"}, []))
    for wanted, back in (([0, 1, 2], "1 edit"), ([0, 2], "2 edits"), ([0, 2], "2 edits")):
        take(RewindEvent("a", id=2))
        assert show.told("reply")[-1]["output"] == f"the kept state of a went back {back}\n"
        assert show.names == {"a": wanted, "b": [0, 1, 2]}
    show.send("reset", box="a")
    assert show.names["a"] == [2]


def test_checkpoints_thin_out_above_a_size_and_can_be_turned_off(staged, store, monkeypatch):
    monkeypatch.setattr(taking, "THINNING", 1 << 20)
    files = {"a.py": "it = keep('it', lambda: bytearray(3 << 20))"}
    show = staged(files)
    taker = taking.Taker(show.stage, store)
    first = taker.lend()
    taker.pump(True)
    assert first and taker.lend() == first
    assert show.output("warning") == ["kept state is over 1 MiB, so checkpoints thin out"]
    assert taking.Taker(staged(files, "checkpoints = false").stage, store).lend() is None


def test_a_nan_in_a_feedback_pair_heals_within_a_second_and_is_named_once(staged):
    text = """import numpy as np
pairs = [makeFeedback(name, (4, 30), init=0.5, heal=name == "p") for name in "pq"]
def spoil():
    for pair in pairs:
        pair.previous.write(np.full((1, 1, 4), np.nan), 2, 17)
"""
    show = staged({"a.py": text})
    for _ in range(2):
        show.send("exec", code="spoil()")
        show.frames(9)
        healed, left = (pair.previous.read() for pair in show.names["pairs"])
        assert (healed[17, 2] == 0).all() and (healed == 0.5).sum() == healed.size - 4
        assert np.isnan(left).sum() == 4
    said = [it for it in show.told("output") if '"p" held a NaN' in it["text"]]
    assert [it["box"] for it in said] == ["a"]


def test_a_nan_that_a_pass_writes_to_a_pair_gets_one_warning(staged):
    text = """pair = makeFeedback("pair", (4, 4))
spoil = cl.makeKernel("kernel void k(write_only image2d_t a) { write_imagef(a, (int2)0, NAN); }")
spoil.a = pair.previous
spoil.execute2D(1, 1, -1, -1)
"""
    show = staged({"a.py": text}, frames=10)
    assert not np.isnan(show.names["pair"].previous.read()).any()
    assert ["NaN" in text for text in show.output("warning")] == [True]


COUNT = """import os
state = keep("state", lambda: {"count": 0})
def step():
    state["count"] += 1
    if state.get("old") and os.path.exists("trap"):
        os.abort()
_r = step
"""


@pytest.mark.cpu_only
def test_the_standby_takes_over_from_before_the_culprits_edit_and_then_afresh(tmp_path):
    with Playing(tmp_path, {"a.py": COUNT, "b.py": ""}) as show:
        supervisor = psutil.Process(show.process.pid)
        stages = show.until(lambda: len(found := supervisor.children()) == 2 and found)
        standby = {it.pid for it in stages} - {show.status()["pid"]}
        show.run("state['old'] = True")
        count = show.value("state['count']")
        show.save("b.py", "state['spoilt'] = True\ndef _r():\n    if 'go' in state: os.abort()")
        show.until(lambda: show.value("state.get('spoilt')"))
        show.save("c.py", "later = 1")  # which is the occasion of a later checkpoint
        show.until(lambda: show.value("later"))
        show.request("exec", code="state['go'] = 1")
        show.until(lambda: show.status()["restarts"] == 1)
        assert {show.status()["pid"]} == standby
        assert show.value("state['count']") >= count
        assert show.value("sorted(state)") == ["count", "old"]
        show.until(lambda: "takes kept state from a checkpoint" in show.terminal)

        (tmp_path / "trap").touch()
        show.until(lambda: show.status()["restarts"] == 2)
        assert show.value("sorted(state)") == ["count"]
        assert show.box("a") == {"state": "running", "error": None}
        show.until(lambda: "from its checkpoint too" in show.terminal)

        done = afield("send", tmp_path, "b", "--rewind")
        assert (done.returncode, "b kept no state" in done.stderr) == (1, True)


def test_the_sample_with_a_lead_in_replays_only_what_followed_it(tmp_path):
    sample = SAMPLE.with_name("recording-2-lead-in.log")
    frames = read_sequence(render(tmp_path, {}, "f%d.png", "--replay", sample))
    # Red is a count: 20 from a checkpoint, 10 more in the lead-in, and then 10 more twice.
    assert frames[:, 0, 0, 0].tolist() == [30, 40, 50, 50]


def test_the_sample_of_format_2_replays_with_its_kept_state(tmp_path):
    assert json.loads(SAMPLE.read_text().splitlines()[0])["format"] == 2
    frames = read_sequence(render(tmp_path, {}, "f%d.png", "--replay", SAMPLE))
    # Red sums six kinds of state, and green is a pair. The fourth frame follows a rewind, and the
    # sixth a crash.
    assert frames[:, 0, 0, :2].tolist() == [[0, 0], *[[60, 10]] * 3, *[[180, 30]] * 3]
    alone = shutil.copy(SAMPLE, tmp_path)
    done = try_render(tmp_path, {}, "last.png", "--replay", alone)
    assert done.returncode == 1 and "the checkpoint cannot be read" in done.stderr
