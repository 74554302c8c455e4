"""Background jobs, `async def`, and the waits for frames, seconds and beats."""

import threading
import time

import pytest

from afield.errors import ArgumentError
from afield.jobs import background
from afield.stage import threads

GATED = """import threading
gate = keep("gate", threading.Event)
def slow(value):
    gate.wait(10)
    return 1 / value
"""
PRESS = {"type": "input", "kind": "press", "x": 0.5, "y": 0.5, "button": 0}


def until(condition):
    deadline = time.monotonic() + 10
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return found


def arrive(show, count=1):
    """Let the jobs end, and take the frame in which a show would hear of them."""
    if "gate" in show.names:
        show.names["gate"].set()
    until(lambda: len(show.stage.jobs.finished()) == count)
    show.frame(*show.stage.jobs.finished())


def wait_at_gate(show):
    """Until then the thread may be in the box's own code, where a cancelled job is ended."""
    until(lambda: show.names["gate"]._cond._waiters)


def running(name):
    return any(thread.name == name for thread in threading.enumerate())


def test_a_result_arrives_only_between_frames(staged):
    show = staged({"a.py": GATED + "job = background(slow, value=4)"}, frames=3)
    show.names["gate"].set()
    until(show.stage.jobs.finished)
    assert "no result yet" in show.send("exec", code="job.result()")["error"]["message"]
    assert not show.names["job"].done
    arrive(show)
    job = show.names["job"]
    assert (job.done, job.cancel(), job.result()) == (True, False, 0.25)


@pytest.mark.parametrize(
    ("head", "wait", "count", "line"),
    [
        ("def", "yield background(slow, 2)", 1, "0.5 3"),
        ("async def", "await background(slow, 2)", 1, "0.5 3"),
        ("def", "yield background(slow, 2), background(slow, 4)", 2, "(0.5, 0.25) 3"),
    ],
)
def test_a_step_waits_for_jobs_and_takes_their_results(staged, head, wait, count, line):
    show = staged(
        {"a.py": f"{GATED}{head} _r():\n    got = {wait}\n    print(got, _frame)"}, frames=3
    )
    arrive(show, count)
    assert show.output() == [line]


@pytest.mark.parametrize(
    ("use", "line", "state"),
    [
        ("background(slow, 0)", 5, "error"),
        ("async def _r(): await background(slow, 0)", 5, "error"),
        ("background(divmod, 1, 0)", 6, "error"),
        ("def _r():\n  try: yield background(slow, 0)\n  except ArithmeticError: 0", 0, "running"),
    ],
)
def test_an_error_in_a_job_is_shown_once_on_its_line_unless_it_is_caught(staged, use, line, state):
    show = staged({"a.py": GATED + use})
    arrive(show)
    assert (show.state("a"), len(show.output("error"))) == (state, bool(line))
    assert not line or show.error("a")[:2] == ("a.py", line)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("canvas.clear", "canvas"),
        ("makeTexture((2, 2))", "makeTexture"),
        ("texture.read()", "read"),
    ],
)
def test_graphics_in_a_job_are_refused_on_their_line(staged, call, named):
    text = f"texture = makeTexture((2, 2))\ndef work():\n    {call}\nbackground(work)"
    show = staged({"a.py": text})
    arrive(show)
    assert show.error("a")[1] == 3
    assert f"a background job cannot use {named}:" in show.error("a")[2]


def test_a_new_run_stops_a_job_and_a_failed_edit_neither_starts_nor_stops_one(staged):
    text = "def spin():\n    while True: pass\njob = background(spin)\n"
    show = staged({"a.py": text, "b.py": GATED + "kept = keep('k', lambda: background(slow, 2))"})
    show.save({"a.py": "began = []\nbackground(print, 'began')\n1 / 0"})
    job = show.names["job"]
    assert running("spin")
    assert not job.done
    show.save({"a.py": "", "b.py": show.stage.texts.good["b.py"] + "\n"})
    until(lambda: show.frame() or not running("spin"))
    arrive(show)
    assert (job.done, show.names["kept"].result(), show.output()) == (True, 0.5, [])


def test_a_cancelled_job_has_no_result_and_no_event(staged):
    show = staged({"a.py": GATED + "job = background(slow, 0)\ndef _r(): yield job"})
    show.send("exec", code="job.cancel(); gate.set()")
    until(lambda: not running("slow"))
    assert show.stage.jobs.finished() == []
    assert show.error("a")[1:] == (7, "Error: the job slow was cancelled, and has no result")


@pytest.mark.parametrize(
    ("start", "grace", "subject"),
    [
        ("threading.Thread(None, slow, 'slow', [1]).start()", "GRACE", 'the thread "slow"'),
        ("background(slow, 1)", "JOB_GRACE", "the job slow"),
    ],
)
def test_a_thread_that_outlives_its_run_is_named(staged, monkeypatch, start, grace, subject):
    monkeypatch.setattr(threads, grace, 0)
    show = staged({"a.py": GATED + start}, frames=3)
    assert show.output("warning") == []
    wait_at_gate(show)
    show.save({"a.py": GATED})
    show.frames(3)
    (warning,) = (it["fault"] for it in show.told("output") if it["level"] == "warning")
    show.names["gate"].set()
    assert (warning["file"], warning["line"]) == ("a.py", 6)
    assert f"{subject} is still going" in warning["message"]


def test_a_job_that_is_only_finishing_gets_no_warning(staged, monkeypatch):
    monkeypatch.setattr(threads, "GRACE", 0)
    show = staged({"a.py": GATED + "background(slow, 1)"}, frames=3)
    wait_at_gate(show)
    show.save({"a.py": GATED})
    show.frames(3)
    assert running("slow") and show.output("warning") == []
    show.names["gate"].set()


def test_a_wait_that_is_dropped_gets_a_warning(staged):
    text = "async def _r():\n    later = frames(1)\n    beats(4)\n    await later"
    show = staged({"a.py": text, "b.py": "def f(seconds): seconds(1)\nf(abs)"}, frames=3)
    (warning,) = (it["fault"] for it in show.told("output") if it["level"] == "warning")
    assert (warning["file"], warning["line"]) == ("a.py", 3)
    assert "await beats(4)" in warning["message"]


@pytest.mark.parametrize(
    ("wait", "frames"),
    [
        ("frames(3)", [3, 6, 9]),
        ("seconds(0.25)", [3, 5, 8, 10]),
        ("beats(0.5)", [3, 5, 8, 10]),
        ("seconds(0.001)", [*range(1, 11)]),
    ],
)
@pytest.mark.parametrize(("head", "verb"), [("async def", "await"), ("def", "yield")])
def test_a_loop_of_waits_keeps_time(staged, wait, frames, head, verb):
    text = f"{head} _r():\n    while True:\n        {verb} {wait}\n        print(_frame)"
    assert [*map(int, staged({"a.py": text}, frames=11).output())] == frames


def test_calls_of_an_async_handler_overlap_and_end_with_their_run(staged):
    text = """@canvas.onMousePress
async def flash():
    try:
        print("on", _frame)
        await frames(2)
        print("off", _frame, _self.name)
    finally:
        print("over")
"""
    show = staged({"a.py": text})
    show.frame(PRESS)
    show.frame(PRESS)
    show.frame()
    show.save({"a.py": ""})
    show.frames(2)
    assert show.output() == ["on 1", "on 2", "off 3 a", "over", "over"]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("await frames(1.5)", "whole number"),
        ("await seconds(-1)", "0 seconds or more"),
        ("await beats('one')", "is a number"),
        ("await __import__('asyncio').sleep(1)", "a box awaits a job"),
        ("await background(3)", "takes a function"),
        ("yield", "await frames(1)"),
    ],
)
def test_a_wait_that_cannot_work_says_why(staged, body, says):
    assert says in staged({"a.py": f"async def _r(): {body}"}).error("a")[2]


def test_a_render_waits_for_jobs_and_a_still_has_their_results(staged):
    text = """import time
def slow(): return time.sleep(0.02) or "made"
job = background(slow)
async def _r():
    print(job.result(), _frame)
    while True: print(await background(slow), _frame)
"""
    show = staged({"a.py": text}, mode="render", frames=3)
    assert show.output() == ["made 0", "made 0", "made 1", "made 2"]
    show = staged({"a.py": GATED + "background(slow, 1)"}, mode="render", timeout=0.05)
    show.names["gate"].set()
    assert show.stage.fault.message == "Error: timeout: the job took over 0.05 s"


def test_a_replay_has_the_shows_results_in_the_shows_frames(staged):
    text = """import os, numpy as np
async def _r():
    chance = await background(os.urandom, 4)
    large = await background(np.ones, 100_000)
    print(chance, large.sum(), _frame)
"""
    show = staged({"a.py": text}, frames=3)
    show.save({"a.py": "background(print)\n1 / 0"})
    arrive(show)
    show.frames(2)
    arrive(show)
    shown, log = show.output(), show.log
    assert shown[0].endswith("100000.0 7")
    replay = staged({"a.py": text}, mode="replay", frames=0)
    for events, frame in log:
        replay.frame(*events, frame=frame)
    assert replay.output() == shown


def test_a_script_waits_in_result():
    assert background(pow, 2, 5).result() == 32
    with pytest.raises(ZeroDivisionError):
        background(divmod, 1, 0).result()
    with pytest.raises(ArgumentError, match="plain function"):
        background(lambda: (yield))
