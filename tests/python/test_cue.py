"""With the cue, the show sees only edits that work."""

import json
import os
import random
import signal
import time

import numpy as np
import pytest

from afield.protocol.faults import Fault
from afield.protocol.preview import Preview
from afield.protocol.reports import TriedReport
from afield.supervisor.waiting_edits import WaitingEdits
from playing import Playing
from rendering import read_sequence, render
from test_fresh_start import BREAKS

CUE = "[edits]\ncue = true\n"
THIRD_FRAME = "def _r():\n    yield\n    yield\n    1 / 0\n_r = _r()"
#: The text, and the line and the words of its error.
FAULTS = [
    ("1 / 0", 2, "ZeroDivisionError"),
    (THIRD_FRAME, 5, "ZeroDivisionError"),
    ("while True: pass", 2, "timeout"),
    ("import os; os.abort()", 2, "aborted"),
]


def cue_error(show, box):
    return show.status()["cue"]["boxes"].get(box, {}).get("error")


@pytest.mark.cpu_only
def test_no_fault_reaches_the_show_and_the_cue_has_its_state(tmp_path):
    keeper = "_self.param('speed', 1.0)\nstate = keep('state', dict)"
    # The box's alone, since --timeout would also limit the stage's own work, such as its opening.
    files = {"a.py": keeper, "b.py": "version = 0", "sheet.toml": CUE + "[boxes.b]\ntimeout = 0.5"}
    with Playing(tmp_path, files) as show:
        show.run("state['mark'] = 7")
        show.request("touch", address="a.speed", value=3)
        for number, (text, line, words) in enumerate(FAULTS):
            show.save("b.py", f"version = state['spoilt'] = -1\n{text}")
            error = show.until(lambda: cue_error(show, "b"))
            assert (error["file"], error["line"]) == ("b.py", line) and words in error["message"]
            assert show.box("b") == {"state": "done", "error": None}
            assert show.value("version") == number
            # Another box's edit is not held up by it.
            show.save("c.py", f"other = {number}")
            show.until(lambda n=number: show.value("other") == n)
            assert cue_error(show, "b") == error
            show.save("b.py", f"version = {number + 1}")
            show.until(lambda n=number: show.value("version") == n + 1)
            assert cue_error(show, "b") is None
        assert (show.status()["restarts"], show.value("state")) == (0, {"mark": 7})
        assert "b.py:5: ZeroDivisionError" in show.terminal

        seen = "(_cue, state['mark'], _self.find['a'].speed, _frame > 0)"
        show.save("c.py", f"raise ValueError({seen})")
        assert "(True, 7, 3.0, True)" in show.until(lambda: cue_error(show, "c"))["message"]
        assert show.value("_cue") is False


def test_with_take_the_cue_is_a_preview_bus_at_the_previews_size(tmp_path):
    toml = CUE + 'land = "take"\n[boxes.later]\nrun = "timeline"\nframe = [900, 0, 1, 1]'
    files = {"a.py": "canvas.clear = (1, 0, 0, 1)", "later.py": "", "sheet.toml": toml}
    preview = Preview()
    preview.want(32, 32)
    with Playing(tmp_path, files) as show:
        show.request("preview", path=preview.path, cue=True)
        show.request("try", files={"a.py": "canvas.clear = (0, canvas.width / 255, 0, 1)"})
        show.until(lambda: preview.poll() and preview.pixels[0, 0, :2].tolist() == [0, 32])
        assert show.pixels()[0, 0, :2].tolist() == [255, 0]
        show.request("try", files={"b.py": "late = 1"})
        assert show.request("take")["files"] == ["a.py", "b.py"]
        show.until(lambda: show.pixels()[0, 0, :2].tolist() == [0, 64])

        show.save("later.py", "a_typo")
        assert "NameError" in show.until(lambda: cue_error(show, "later"))["message"]
        show.save("b.py", "late = 2\n1 / 0")
        show.until(lambda: cue_error(show, "b"))
        show.save("sheet.toml", "[edits]\ncue = false")
        assert show.until_state("b", "error")["line"] == 2 and "cue" not in show.status()
    preview.close()


AWAITS = """import os, time
if _cue:
    with open("cues", "a") as file:
        print(os.getpid(), file=file)
async def story():
    while True:
        await background(time.sleep, 0.2)
_r = story()
"""


def test_the_cue_rests_for_longer_than_the_timeout_and_a_death_then_lets_nothing_by(tmp_path):
    def cues():
        path = tmp_path / "cues"
        return {*map(int, path.read_text().split())} if path.exists() else set()

    with Playing(tmp_path, {"a.py": AWAITS, "sheet.toml": CUE}, "--timeout", 0.5) as show:
        (first,) = show.until(cues)
        time.sleep(3)  # its lingering, the timeout, and the supervisor's grace
        show.save("b.py", "good = 1")
        show.until(lambda: show.value("good"))
        assert cues() == {first} and "the cue" not in show.terminal

        time.sleep(0.8)
        os.kill(first, signal.SIGABRT)
        show.until(lambda: "starts again with the next edit" in show.terminal)
        show.save("b.py", "good = 2\n1 / 0")
        show.until(lambda: cue_error(show, "b"))
        assert show.value("good") == 1 and "untried" not in show.terminal


def test_text_that_raised_is_tried_with_later_edits_and_text_that_crashed_is_not():
    edits, raised = WaitingEdits(None), Fault("a.py", 1, "NameError")
    edits.offer({"a.py": "new_name", "c.py": "abort()"})
    edits.begin()
    assert edits.crashed("c", Fault("c.py", 1, "aborted"))[0] == "c"
    assert edits.untried and edits.begin().keys() == {"a.py"}
    assert edits.end(TriedReport([], {"a": raised}, {}, [])) == {}
    assert (edits.untried, edits.faults.keys()) == (False, {"a", "c"})
    edits.offer({"b.py": "new_name = 1"})
    batch = edits.begin()
    assert edits.end(TriedReport(sorted(batch), {}, {}, [])) == batch
    assert (batch.keys(), edits.faults.keys()) == ({"a.py", "b.py"}, {"c"})


PAINT = """state = keep("state", lambda: {"count": 0, "job": 0})
async def _r():
    state["job"] += await background(lambda: 40)
    while True:
        state["count"] += 1
        canvas.clear = (state["count"] % 256 / 255, state["job"] % 256 / 255, level / 255, 1)
        await frames(1)
"""
WITNESS = """import os
def note(*_):
    if "SHOWN" in os.environ and not _cue and drawn:
        with open(os.environ["SHOWN"], "a") as file:
            print(drawn[-1], *canvas.read()[0, 0, :3], file=file)
drawn = []
canvas.onDraw.register(lambda *_: drawn.append(_frame))
_r = note
"""


@pytest.mark.cpu_only
def test_a_show_with_the_cue_a_crash_a_job_and_a_rewind_replays_to_the_same_pixels(tmp_path):
    log, shown = tmp_path / "show.log", tmp_path / "shown"
    files = {"a.py": "level = 1", "b.py": PAINT, "c.py": WITNESS, "sheet.toml": CUE}
    with Playing(tmp_path / "sheet", files, "--record", log, env={"SHOWN": str(shown)}) as show:
        show.save("a.py", "level = 2\n1 / 0")
        show.until(lambda: cue_error(show, "a"))
        show.save("b.py", PAINT.replace("+= 1", "+= 3") + "edited = 1")
        show.until(lambda: show.value("edited"))
        assert not show.request("rewind", box="b").get("error")
        show.save("a.py", "level = 3\nif not _cue: __import__('os').abort()")
        show.until(lambda: show.status()["restarts"] == 1)
        show.until(lambda: show.value("state['job']") >= 80)
        show.frames(3)

    replayed = read_sequence(render(tmp_path, {}, "f%05d.png", "--replay", log))[:, 0, 0, :3]
    seen = np.loadtxt(shown, int)
    seen = seen[seen[:, 0] < len(replayed)]
    assert len(seen) >= len(replayed) - 4
    assert np.array_equal(replayed[seen[:, 0]], seen[:, 1:])
    assert json.loads(log.read_text().splitlines()[0])["format"] == 2


def good_text(chance, box):
    """Each box's number is made from the one before, and the last three are the colour."""
    earlier = "abcd"[max("abcd".index(box) - 1, 0)] if box != "a" else "1"
    text = f"{box} = ({earlier} * {chance.randrange(9)} + {chance.randrange(99)}) % 256\n"
    if box == "d":
        text += "_r = lambda: setattr(canvas, 'clear', (b / 255, c / 255, d / 255, 1))\n"
    return text


@pytest.mark.cpu_only
def test_after_any_edits_and_a_last_good_one_the_picture_is_that_of_a_fresh_start(tmp_path):
    chance = random.Random(3)
    breaks = [*BREAKS[:4], THIRD_FRAME]
    files = {f"{box}.py": good_text(chance, box) for box in "abcd"}
    with Playing(tmp_path / "sheet", files | {"sheet.toml": CUE}) as show:
        for turn in range(3):
            for number in range(10):
                box, bad = chance.choice("abcd"), chance.random() < 0.4
                ending = chance.choice(breaks) if bad else ""
                ending = "import os; os.abort()" if (turn, number) == (1, 4) else ending
                show.request("try", files={f"{box}.py": good_text(chance, box) + ending})
                show.frames(chance.randrange(4))
            fresh = {}
            for box in chance.sample("abcd", 4):
                files[f"{box}.py"] = good_text(chance, box)
                show.request("try", files={f"{box}.py": files[f"{box}.py"]})
            exec("".join(files.values()), fresh)
            colour = [fresh[box] for box in "bcd"]
            show.until(lambda colour=colour: show.pixels()[0, 0, :3].tolist() == colour)
            status = show.status()
            assert not any(box["error"] for box in status["boxes"].values())
        assert status["restarts"] == 0
