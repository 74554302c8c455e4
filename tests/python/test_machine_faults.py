"""The machine misbehaves: memory runs out, disks fill, renders are killed, and names are odd."""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from afield import _engine
from afield.cli import main
from afield.errors import Error
from afield.platform import atomic_file
from afield.render.plan import Plan
from afield.sheet import Sheet, boxes_in, folder, parse_settings
from afield.sheet.changes import changed
from afield.stage import edits, memory_watch
from playing import Playing, write_files
from staging import Staged, stages

MIB = 1 << 20
RED = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }"
LATIN = os.fsdecode(b"caf\xe9")


def shrink_machine():
    """Leave the process 120 MiB more than it has."""
    memory_watch.SUSPICIOUS = 4 * MIB
    most = _engine.usedMemory() + 120 * MIB
    _engine.freeMemory = lambda: most - _engine.usedMemory()


TAKE = """import mmap
def take():
    it = mmap.mmap(-1, 4 << 20, mmap.MAP_PRIVATE)
    it.write(bytes(4 << 20))
    return it
held = []
"""


def eat_in_every_frame(folder):
    files = {
        "a.py": TAKE + "def _r(): held[:] = [take()]",
        "b.py": "hoard = []\n_r = lambda: hoard.append(take())",
    }
    with stages(folder) as staged:
        show = staged(files)
        shrink_machine()
        show.frames(30)
        (warning,) = show.output("warning")
        assert warning.startswith("b has taken")
        assert (show.state("a"), show.error("b")[2][:15]) == ("running", "memory: stopped")
        count, log = len(show.names["hoard"]), show.log
        assert count < 24
        replay = staged(files, mode="replay", frames=0)
        for events, frame in log:
            replay.frame(*events, frame=frame)
        assert (len(replay.names["hoard"]), replay.error("b")[2][:7]) == (count, "memory:")


def eat_in_one_call(folder):
    with Staged(folder, {"a.py": "import threading\nlooks = threading.Semaphore(0)"}) as show:
        shrink_machine()
        # It takes 16 MiB for each look of the watchdog's, however busy the machine is.
        watchdog, looks = show.stage.watchdog, show.names["looks"]
        watchdog.look = lambda look=watchdog.look: (look(), looks.release())
        eat = "for n in range(12): hoard.append(b'.' * (16 << 20)); looks.acquire()"
        show.save({"b.py": f"hoard = []\nwhile looks.acquire(False): pass\n{eat}"})
        assert show.error("b")[:2] == ("b.py", 3)
        assert show.error("b")[2].startswith("memory: stopped")


@pytest.mark.parametrize("check", [eat_in_every_frame, eat_in_one_call])
def test_a_box_that_eats_memory_is_stopped(tmp_path, check):
    """In a new process, since what earlier tests left would be given back midway, and make room."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(check, tmp_path).result()


def test_the_free_memory_is_within_the_machines():
    assert 0 < _engine.freeMemory() < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


def test_a_stage_that_has_used_half_of_its_maps_is_renewed_with_its_kept_state(tmp_path):
    most = int(Path("/proc/sys/vm/max_map_count").read_text())
    if most > 300_000:
        pytest.skip("this machine allows too many maps to use them up quickly")
    with Playing(tmp_path, {"a.py": "kept = keep('kept', list)"}) as show:
        worn = show.status()["pid"]
        show.run("kept.append(7); import mmap")
        show.run(f"maps = [mmap.mmap(-1, 1) for _ in range({most // 2})]")
        show.save("b.py", "b = 1")
        show.until(lambda: show.status()["pid"] != worn)
        assert show.until(lambda: show.value("(kept, b)")) == ([7], 1)
        assert [box["error"] for box in show.status()["boxes"].values()] == [None, None]
        show.until(lambda: "was renewed" in show.terminal)


def keyframes(count):
    keys = [{"t": float(n), "value": n % 7} for n in range(count)]
    rows = "".join(f"  {{ t = {key['t']}, value = {key['value']} }},\n" for key in keys)
    return keys, f"# mine\nduration = 5.0\n[boxes.a]\nkeys.speed = [\n{rows}]  # the end\n"


@pytest.mark.parametrize("at", [0, 49, 50, 120, 159])
@pytest.mark.parametrize("how", ["change", "insert", "remove"])
def test_a_change_among_many_keyframes_touches_one_line(at, how):
    keys, text = keyframes(160)
    new = [{"t": at - 0.5, "value": 99}] * (how != "remove")
    keys[at : at + (how != "insert")] = new
    after = changed(text, [(["boxes", "a", "keys", "speed"], keys)])
    saved = parse_settings(after)[0]["boxes"]["a"]["keys"]["speed"]
    assert saved == [{**key, "ease": "linear"} for key in keys]
    assert len(set(after.split("\n")) ^ set(text.split("\n"))) == 1 + (how == "change")


def test_other_changes_leave_many_keyframes_alone_or_remove_them_whole():
    text = keyframes(160)[1]
    assert changed(text, [(["duration"], 6.0)]) == text.replace("duration = 5.0", "duration = 6.0")
    assert "value" not in changed(text, [(["boxes", "a", "keys"], None)])


def test_the_supervisor_answers_while_one_of_thousands_of_keyframes_is_saved(tmp_path):
    keys, text = keyframes(3000)
    files = {"a.py": "_self.param('speed')", "sheet.toml": text}
    with Playing(tmp_path, files) as show:
        keys[2000]["value"] = 99
        requests = [
            {"type": "configure", "id": "a", "changes": [[["boxes", "a", "keys", "speed"], keys]]},
            {"type": "configure", "id": "b", "changes": [[["duration"], 6000.0]]},
            {"type": "status", "id": "status"},
        ]
        show.client.socket.sendall("".join(f"{json.dumps(it)}\n" for it in requests).encode())
        assert show.client.receive(60)[0]["id"] == "status"
        show.until(
            lambda: show.request("transport", x=2000.0, speed=0) and show.value("_x") == 2000
        )
        assert show.value("_self.find['a'].speed") == 99


def test_a_render_removes_the_hidden_files_of_a_killed_one_and_not_of_a_living_one(tmp_path):
    write = "from afield.platform.atomic_file import *\n"
    write += "with whole_file(Path('a.mp4')): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", write], cwd=tmp_path)
    assert len(os.listdir(tmp_path)) == 1
    sheet = write_files(tmp_path / "sheet", {"pic.FRAG": RED})
    with atomic_file.beside(tmp_path / "b.mp4") as living:
        out = str(tmp_path / "50%20d.png")
        assert main(["render", str(sheet / "pic.FRAG"), "-o", out, "--size", "4x4"]) == 0
        assert sorted(os.listdir(tmp_path)) == [living.name, "50%20d.png", "sheet"]
    assert Plan(Path("f%3d.png")).name_of(7) == "f007.png"


def test_a_recording_that_met_a_full_disk_stays_ended_and_odd_names_are_explained(tmp_path):
    log = tmp_path / "show.log"
    with Playing(tmp_path / "sheet", {"a.py": "", f"{LATIN}.py": ""}, "--record", log) as show:
        show.until(lambda: "caf\\xe9.py: the file's name is not UTF-8" in show.terminal)
        limit = f"({log.stat().st_size}, -1)"
        show.run(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, {limit})")
        show.until(lambda: "the recording ends here" in show.terminal)
        ended = log.read_bytes()
        os.kill(show.status()["pid"], 9)
        show.until(lambda: show.status()["restarts"])
        show.frames(3)
        assert log.read_bytes() == ended


def test_too_many_boxes_are_refused_on_opening_and_in_a_save(tmp_path, staged, monkeypatch):
    monkeypatch.setattr(folder, "MAX_BOXES", 2)
    monkeypatch.setattr(edits, "MAX_BOXES", 2)
    files = {"a.py": "x = 1", "a.frag": "", "b.py": "", "_lib.py": ""}
    sheet = Sheet(write_files(tmp_path / "many", files))
    show = staged(sheet.read_files())
    show.save({"c.py": ""})
    assert ([*show.boxes], show.output("warning")[0][:24]) == (
        ["a", "b"],
        "a sheet can hold 2 boxes",
    )
    write_files(sheet.root, {"c.py": ""})
    with pytest.raises(Error, match="can hold 2 boxes"):
        sheet.read_files()


@pytest.mark.parametrize("command", [["play", "--headless"], ["edit"], ["check"]])
def test_a_size_that_no_device_draws_is_refused(tmp_path, capsys, command):
    assert main([*command, str(tmp_path), "--size", "100000x100000"]) == 2
    assert "from 1 to 32768" in capsys.readouterr().err


def test_endings_in_capitals_run_and_follow_saves(staged):
    text = "canvas << makeShaderFromElement(_self) << fullscreenQuad()"
    show = staged({"box.PY": text, "box.Frag": RED, "pic.FRAG": RED.replace("1, 0", "0, 1", 1)})
    assert show.pixels()[0, 0].tolist() == [0, 255, 0, 255]
    show.save({"pic.FRAG": None, "box.PY": text + "\nprint('again')"})
    assert (show.pixels()[0, 0].tolist(), show.output()) == ([255, 0, 0, 255], ["again"])


@pytest.mark.parametrize("main_file", ["x.py", "x.frag"])
def test_a_stray_file_in_capitals_does_not_change_a_released_sheet(staged, main_file):
    files = {main_file: RED if main_file == "x.frag" else "print('real')"}
    assert boxes_in({**files, "x.PY": "1 / 0"}) == boxes_in(files)
    show = staged({**files, "x.PY": "1 / 0"})
    show.output()
    show.save({"x.PY": "2 / 0"})
    assert (show.error("x"), show.output()) == (None, [])


def test_only_a_boxs_name_has_to_be_utf8(tmp_path):
    write_files(tmp_path, {f"{LATIN}.py": "", f"{LATIN}/_{LATIN}.h": ""})
    assert len(Sheet.at(tmp_path / LATIN).read_files()) == 1
    with pytest.raises(Error, match=r"caf\\xe9.* not UTF-8"):
        Sheet.at(tmp_path / f"{LATIN}.py")
