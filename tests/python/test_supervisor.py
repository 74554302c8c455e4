"""A real `afield play`: its watcher, its control socket, its terminal and its commands."""

import json
import os
import re
import signal
import stat
import subprocess
import sys
import time

import pytest

from afield.cli import COMMANDS, main
from afield.cli.terminal import Terminal
from afield.protocol.opening import CanvasPlace
from afield.protocol.reports import ClockReport, LearnedReport, OutputReport, StageReport
from afield.protocol.requests import QuitRequest, SubscribeRequest
from afield.sheet import Sheet
from afield.supervisor.client import launch
from afield.supervisor.options import RunOptions
from afield.supervisor.places import socket_path
from afield.supervisor.report_hub import ReportHub
from playing import Playing, afield, until, write_files
from support import ROOT
from wire import JsonClient, on_the_wire


def test_saves_of_every_kind_reach_the_stage_and_strays_never_do(tmp_path):
    text = "kept = keep('kept', list)\nkept.append({0})\nx = {0}\n"
    with Playing(tmp_path, {"a.py": text.format(0)}) as show:
        for number in range(1, 51):
            strays = {".a.py.swp": b"\0\xff", "a.py~": "x = -1", "#a.py#": "x = -1", "4913": ""}
            write_files(tmp_path, strays if number % 7 == 0 else {})
            if number % 3 == 0:
                show.save("a.py", text.format(number))
            else:
                if number % 3 == 1:
                    (tmp_path / "a.py").replace(tmp_path / "a.py~")
                (tmp_path / "a.py").write_text(text.format(number))
            time.sleep(0.02)
        show.until(lambda: show.value("x") == 50)
        assert show.value("kept[0]") == 0, "half a save emptied the box"
        write_files(tmp_path, {"a.py": b"\xef\xbb\xbfx = 51\r\n"})
        show.until(lambda: show.value("x") == 51)
        assert show.status()["boxes"] == {"a": {"state": "done", "error": None}}

        (tmp_path / "a.py").rename(tmp_path / "b.py")
        show.until(lambda: list(show.status()["boxes"]) == ["b"])
        write_files(tmp_path, {"b.py": "x = 52\n# café".encode("cp1252")})
        assert show.until_state("b", "error")["line"] == 2
        assert show.value("x") == 51
        show.save("b.py", None)
        show.until(lambda: show.status()["boxes"] == {})


def test_a_folder_moved_in_and_a_linked_file_are_followed(tmp_path):
    far = write_files(tmp_path / "far", {"a.py": "x = 1", "lib/shape.py": "sides = 3"})
    (tmp_path / "sheet").mkdir()
    (tmp_path / "sheet" / "a.py").symlink_to(far / "a.py")
    with Playing(tmp_path / "sheet") as show:
        (far / "lib").rename(show.root / "lib")
        write_files(far, {"a.py": "from lib.shape import sides as x"})
        show.until(lambda: show.value("x") == 3)
        show.save("lib/shape.py", "sides = 4")
        show.until(lambda: show.value("x") == 4)


def test_an_include_outside_the_sheet_is_followed(tmp_path):
    shader = '#include "../far/level.glsl"\nvoid main() { gl_FragColor = vec4(LEVEL, 0, 0, 1); }'
    write_files(tmp_path, {"far/level.glsl": "#define LEVEL 0.2\n"})
    with Playing(tmp_path / "sheet", {"a.frag": shader}) as show:
        assert show.pixels()[0, 0, 0] == 51
        write_files(tmp_path, {"far/level.glsl": "#define LEVEL 0.4\n"})
        show.until(lambda: show.pixels()[0, 0, 0] == 102)


def test_a_log_in_the_sheet_is_no_edit_and_each_stage_adds_to_the_recording(tmp_path):
    from afield.protocol.recording import frames, takes

    text = "def _r():\n    with open('log.txt', 'a') as log: log.write('.')"
    log = tmp_path / "show.log"
    with Playing(tmp_path, {"a.py": text}, "--record", log) as show:
        show.frames(30)
        os.kill(show.status()["pid"], signal.SIGKILL)
        show.until(lambda: show.status()["restarts"] == 1)
        show.frames(3)
    before, after = ([*frames(log, take.offset)] for take in takes(log))
    assert sum(len(frame.events) for frame in before) < len(before) / 4
    assert after[0].frame.time >= before[-1].frame.time


def test_settings_follow_the_file_and_live_values_reach_it_only_on_save(tmp_path):
    sample = ROOT / "tests" / "samples" / "sheet-format-1"
    files = {path.name: path.read_text() for path in sample.glob("*.*")}
    text = files["sheet.toml"] = re.sub(r"bind.*\n", "", files["sheet.toml"])
    with Playing(tmp_path, files) as show:
        show.until(lambda: show.value("said") == "verse at 0.25")
        show.save("sheet.toml", text.replace("0.25", "0,5"))
        assert show.until(lambda: show.status()["error"])["line"] == 12
        show.until(lambda: "sheet.toml:12: " in show.terminal)
        assert show.request("configure", changes=[[["duration"], 5]])["error"]["line"] == 12
        assert show.value("said") == "verse at 0.25"
        show.save("sheet.toml", text := text.replace("0.25", "2"))
        show.until(lambda: show.value("said") == "verse at 2.0")

        show.request("touch", address="wave.speed", value=0.73)
        show.request("exec", box="wave", code="_self.note = 'chorus'")
        show.frames()
        assert (tmp_path / "sheet.toml").read_text() == text
        want = text.replace("speed = 2", "speed = 0.73").replace("verse", "chorus")
        show.until(lambda: show.request("save") and (tmp_path / "sheet.toml").read_text() == want)


def first(messages, kind):
    return next(message for message in messages if message["type"] == kind)


def test_an_editor_writes_tries_renames_and_finds_its_drafts_again(tmp_path):
    with Playing(tmp_path, {"a.py": "x = 1"}) as show:
        assert "error" not in show.request(
            "write", files={"a.py": "x = 2"}, bases={"a.py": "x = 1"}
        )
        stale = show.request("write", files={"a.py": "x = 9"}, bases={"a.py": "x = 1"})
        assert stale["conflict"] == {"a.py": "x = 2"}
        show.request("try", files={"a.py": "x = 3"})
        show.until(lambda: show.value("x") == 3)
        assert (tmp_path / "a.py").read_text() == "x = 2"
        show.request("draft", path="a.py", text="x = 3 # unsaved", base="x = 2")
        assert "error" not in show.request("rename", box="a", to="b")
        versions = show.request("history", box="b")["versions"]
        assert [version["files"] for version in versions] == [{"b.py": f"x = {n}"} for n in "2321"]
        show.process.kill()
    with launch(tmp_path, RunOptions(), CanvasPlace(size=(8, 8)), safe=True) as editor:
        try:
            editor.request(SubscribeRequest(), 60)
            sheet = first(on_the_wire(editor.receive()), "sheet")
        finally:
            editor.request(QuitRequest(), 60)
    assert sheet["files"] == {"b.py": "x = 2"}
    assert sheet["drafts"] == {"b.py": {"text": "x = 3 # unsaved", "base": "x = 2"}}
    until(lambda: not socket_path(tmp_path).exists())


def test_an_editor_that_joins_is_not_told_to_bind_a_control_that_was_learnt_earlier():
    hub, early, late = ReportHub(), [], []
    hub.subscribe(early.append)
    hub.publish(learned := LearnedReport("a.speed", "key:m"))
    hub.subscribe(late.append)
    assert (learned in early, learned in late) == (True, False)


def test_the_commands_and_bad_clients_of_a_playing_sheet(tmp_path, capsys):
    def command(*arguments):
        return main([arguments[0], str(tmp_path), *arguments[1:]]), *capsys.readouterr()

    files = {"a.py": "runs = keep('runs', list)\nruns.append(1)\nprint('run', len(runs))"}
    files |= {"b.py": "\n1 / 0", "c.py": "def _r():\n    print('again ' * 50)"}
    with Playing(tmp_path, files) as show:
        assert stat.S_IMODE(socket_path(tmp_path).stat().st_mode) == 0o600
        assert command("send", "a") == (0, "run 2\n", "")
        assert command("send", str(tmp_path / "a.py"), "--reset") == (0, "run 1\n", "")
        assert command("send", "-c", "print('é', runs)") == (0, "é [1]\n", "")
        assert command("send", "b")[::2] == (1, "b.py:2: ZeroDivisionError: division by zero\n")
        assert command("send", "nothing")[0] == 1
        assert command("send")[0] == 2
        assert "already playing" in afield("play", tmp_path, "--headless").stderr

        with JsonClient.connect(tmp_path) as raw, JsonClient.connect(tmp_path) as deaf:
            deaf.post("subscribe")
            raw.socket.sendall(b"nonsense\n")
            assert "JSON" in raw.receive(60)[0]["error"]["message"]
            for kind in ("write", "touch", "start", "edit", "unheard of"):
                assert show.request(kind)["error"], kind
            show.frames(20)

        status = json.loads(command("status", "--json")[1])
        fault = {"file": "b.py", "line": 2, "message": "ZeroDivisionError: division by zero"}
        assert (status["restarts"], status["frame"] > 20) == (0, True)
        assert status["boxes"] == {
            "a": {"state": "done", "error": None},
            "b": {"state": "error", "error": fault},
            "c": {"state": "running", "error": None},
        }
        assert show.stop() == 0
        assert "[a] run 1\n" in show.terminal
        assert "[b] b.py:2: ZeroDivisionError" in show.terminal
        assert show.terminal.count("again " * 50) == 1
    assert "is not playing" in command("status")[2]


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["--headless"], 1, "sheet.toml:1: the sheet is in format 2"),
        ([], 1, "there is no display"),
        (["--window", "--headless"], 2, "only one of"),
        (["--size", "0x5"], 2, "each side"),
        (["--set", "speed=1"], 2, "box.name=value"),
    ],
)
def test_a_sheet_that_cannot_play_says_why(tmp_path, capsys, arguments, status, says):
    write_files(tmp_path, {"sheet.toml": "format = 2"})
    assert main(["play", str(tmp_path), *arguments]) == status
    assert says in capsys.readouterr().err
    assert os.listdir(tmp_path) == ["sheet.toml"]


def test_a_new_sheet_plays_a_moving_picture(tmp_path):
    assert main(["new", str(tmp_path / "mine")]) == 0
    assert main(["new", str(tmp_path / "mine")]) == 1
    assert main(["new", str(tmp_path / "other"), "--from", "nothing"]) == 1
    with Playing(tmp_path / "mine") as show:
        show.until_state("silk", "running")
        before = show.until(lambda: (pixels := show.pixels())[..., :3].std() > 20 and [pixels])[0]
        show.until(lambda: (show.pixels() != before).any())


def test_with_no_display_the_demo_renders_and_says_where(tmp_path):
    from support import read_png

    done = afield("demo")
    assert done.returncode == 0, done.stderr
    folder, picture = re.findall(r" is in (.*)", done.stdout)[-2:]
    assert Sheet.at(folder).name == "julia"
    assert read_png(picture)[..., :3].std() > 10


def test_the_command_line_and_the_supervisor_load_no_engine():
    script = (
        "import sys, afield.cli, afield.supervisor.main, afield.supervisor.job\n"
        "afield.cli.main(['--help'])\n"
        "sys.exit('afield._engine' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_option_of_a_command(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert main([name, "--help"]) == 0
    options = set(re.findall(r"--[a-z][a-z-]*", capsys.readouterr().out)) - {"--help"}
    manual = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    section = manual.split(f"\n## {name}\n")[1].partition("\n## ")[0]
    assert options <= set(re.findall(r"--[a-z][a-z-]*", section))


def test_a_terminal_merges_repeats_and_keeps_the_frame_rate_on_its_last_line(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, tty = os.openpty()
    terminal = Terminal("mine", tty, tty)
    terminal(StageReport("running"))
    terminal(ClockReport(fps=59.9, playing=True, size=(8, 6), frame=7))
    for text in ["0 1", "1 0", "0 1", *["tick"] * 100]:
        terminal(OutputReport("a", "print", text))
    shown = ""
    while "x100" not in shown:
        shown += os.read(screen, 1 << 16).decode()
    terminal.close()
    shown += os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(tty)
    assert "mine  60 fps  8x6  frame 7  [a] x100 tick" in shown
    lines = [re.sub(r".*\r|\x1b\[\d*[mK]", "", line) for line in shown.split("\r\n")]
    assert lines == ["[a] 0 1", "[a] 1 0", "[a] 0 1", "[a] tick", "[a] (100 times: tick)", ""]
