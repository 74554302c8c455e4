"""Stills and sequences."""

import os
import signal
import subprocess

import numpy as np
import pytest

from afield.cli import main
from afield.cli.render import showing_reports
from afield.media.images import read_image
from afield.protocol.reports import OutputReport
from afield.render.dependencies import dependencies
from afield.render.plan import Plan
from afield.render.schedule import Schedule
from afield.render.stills import fingerprint
from afield.sheet import Sheet
from afield.supervisor.options import RunOptions
from playing import AFIELD, until, write_files
from rendering import CLOCK, FEEDBACK, flat, read_sequence, render, try_render
from support import assert_same_picture, read_png

HALF = pytest.approx(127.5, abs=0.5)  # OpenGL lets a driver round it either way

SCENE = {
    "a.frag": """#version 450
in vec2 uv;
out vec4 colour;
void main() { colour = vec4(uv, fract(gl_FragCoord.x / 7 + gl_FragCoord.y / 13), 1); }
""",
    "b.py": """
mesh = meshContainer()
canvas << makeShader() << mesh
with mesh:
    for x, y in [(-3, -3), (4, -1), (0, 3)]:
        mesh ** {0: Vector3(x, y, 0), 3: Vector4(1, 0, 0, 0.5)}
    mesh ** [0, 1, 2]
_r = lambda: print("step")
""",
}


def test_frame_n_has_its_number_and_its_time(tmp_path):
    out = render(tmp_path, CLOCK, "new/f%04d.png", "--frames", 3, "--fps", 2, "--start", 1)
    assert sorted(path.name for path in out.parent.iterdir()) == [f"f000{n}.png" for n in range(3)]
    assert read_sequence(out)[:, 0, 0].tolist() == [[n, 10 + 5 * n, HALF, 255] for n in range(3)]


def test_a_still_holds_the_last_frame_at_exactly_its_size(tmp_path):
    picture = read_png(render(tmp_path, CLOCK, "a.png", "--frames", 5, "--size", "1001x777"))
    assert picture.shape == (777, 1001, 4)
    assert (picture[..., 0] == 4).all()


@pytest.mark.parametrize(
    ("name", "arguments", "dtype", "want"),
    [
        ("a.png", [], "uint8", [51, 26, 0, 255]),
        ("a.png", ["--alpha"], "uint8", [204, 102, 0, 64]),
        ("a.png", ["--alpha", "--depth", 16], "uint16", [52428, 26214, 0, 16384]),
        ("a.exr", ["--alpha"], "float32", [0.2, 0.1, 0, 0.25]),
        ("a.exr", ["--depth", 16], "float16", [0.2, 0.1, 0, 1]),
    ],
)
def test_alpha_is_straight_in_a_png_and_premultiplied_in_an_exr(
    tmp_path, name, arguments, dtype, want
):
    pixel = read_image(render(tmp_path, flat(0.8, 0.4, 0.0, 0.25), name, *arguments))[0, 0]
    assert pixel.dtype == dtype
    np.testing.assert_allclose(pixel, want, atol=1 if dtype == "uint8" else 1e-3)


def test_an_exr_keeps_light_past_white(tmp_path):
    pixel = read_image(render(tmp_path, flat(7.5, -2.0, 0.001, 1.0), "a.exr"))[0, 0]
    assert pixel.tolist() == np.float32([7.5, -2, 0.001, 1]).tolist()


def test_tiles_leave_no_seam_and_the_boxes_step_once(tmp_path):
    whole = read_png(render(tmp_path, SCENE, "whole.png", "--size", "1000x700"))
    done = try_render(tmp_path, SCENE, "tiled.png", "--size", "1000x700", "--tile", 256)
    assert done.stdout.count("step") == 1, done.stderr
    assert_same_picture(read_png(tmp_path / "tiled.png"), whole, largest=1, mean=0.01)


def test_supersampling_averages_the_samples_of_each_pixel(tmp_path):
    stripes = {
        "a.frag": "void main() { gl_FragColor = vec4(vec3(mod(gl_FragCoord.x, 4.) < 1.), 1); }"
    }
    picture = read_png(render(tmp_path, stripes, "a.png", "--supersample", 4, "--tile", 48))
    assert picture.shape == (16, 32, 4)
    assert (picture[..., :3] == 64).all()


def test_motion_blur_averages_the_moments_that_the_shutter_is_open(tmp_path):
    arguments = ["--fps", 0.25, "--frames", 2, "--blur", 4, "--shutter", 1]
    frames = read_sequence(render(tmp_path, CLOCK, "f%d.png", *arguments))
    assert frames[:, 0, 0, 1].tolist() == [np.mean([0, 10, 20, 30]), np.mean([40, 50, 60, 70])]


def test_a_fault_has_its_line_and_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a.png").write_bytes(b"earlier")
    box = "def step():\n    1 / (2 - _frame)\n_r = step"
    done = try_render(tmp_path, {"a.py": box}, "a.png", "--frames", 5)
    assert done.returncode == 1
    assert done.stderr.count("a.py:2: ZeroDivisionError") == 1
    assert "afield/" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "sheet"]
    assert (tmp_path / "a.png").read_bytes() == b"earlier"


def interrupt(folder, *arguments, once):
    """Start a sequence, and kill it as soon as `once` is true."""
    command = [*AFIELD, "render", folder / "sheet", "-o", folder / "f%02d.png", "--size", "32x16"]
    with subprocess.Popen([*command, *arguments], stdout=subprocess.DEVNULL) as process:
        until(once)
        process.send_signal(signal.SIGKILL)


STALLING = {
    **FEEDBACK,
    "z.py": "import os, time\n"
    "_r = lambda: time.sleep(60 * (_frame == 9 and 'STALL' in os.environ))",
}


def test_an_interrupted_sequence_resumes_and_never_mixes_with_another(tmp_path, monkeypatch):
    fresh = read_sequence(render(tmp_path / "fresh", STALLING, "f%02d.png", "--frames", 12))
    write_files(tmp_path / "sheet", STALLING)
    with monkeypatch.context() as stalled:
        stalled.setenv("STALL", "1")
        interrupt(tmp_path, "--frames", "12", once=(tmp_path / "f02.png").exists)
    kept = (tmp_path / "f02.png").stat().st_mtime_ns
    out = render(tmp_path, {}, "f%02d.png", "--frames", 12)
    assert (tmp_path / "f02.png").stat().st_mtime_ns == kept
    assert np.array_equal(read_sequence(out), fresh)

    with monkeypatch.context() as stalled:
        stalled.setenv("STALL", "1")
        waiting = tmp_path / ".f%02d.png.unfinished" / "f02.png"
        interrupt(tmp_path, "--frames", "10", "--seed", "1", once=waiting.exists)
    assert np.array_equal(read_sequence(out), fresh)
    other = read_sequence(render(tmp_path, {}, "f%02d.png", "--frames", 10, "--seed", 1))
    assert len(other) == 10
    assert not any(np.array_equal(new, old) for new, old in zip(other, fresh, strict=False))


def test_the_fingerprint_follows_files_outside_the_sheet_and_ignores_a_log(tmp_path):
    outside = ["lib/a.h", "lib/b.h", "art/it's.png", "far/f07.png", "takes/1.png"]
    files = {
        "sheet/a.cl": '// it\'s shared\n#include "../lib/a.h"',
        "sheet/a.py": f"""load("link/it's.png", '{tmp_path}/far/f%02d.png', "../takes/", "/")""",
        "lib/a.h": '#include "b.h"',
    }
    write_files(tmp_path, dict.fromkeys(outside, "") | files)
    (tmp_path / "sheet" / "link").symlink_to(tmp_path / "art")
    sheet, plan = Sheet.at(tmp_path / "sheet"), Plan(tmp_path / "sheet" / "f%d.png")

    def mark_after_changing(name):
        with (tmp_path / name).open("a") as file:
            file.write("\n")
        return fingerprint(sheet, plan, Schedule(plan, {}), RunOptions())

    assert len({*map(mark_after_changing, ["sheet/render.log", "sheet/f0.png", "lib/c.h"])}) == 1
    assert len({*map(mark_after_changing, ["lib/c.h", *outside])}) == len(outside) + 1
    assert tmp_path / "far" / "f07.png" not in dependencies(sheet, plan, {}, absolute=False)


def test_a_lone_file_takes_along_its_package_and_its_song_and_no_more(tmp_path):
    needed = {
        "a.py": "import tools",
        "a.sheet.toml": 'sound.file = "my song.wav"',
        "my song.wav": "",
        "tools/__init__.py": "from .noise import *",
        "tools/noise.py": "",
    }
    write_files(tmp_path, {**needed, "diary.txt": "", "o.py": ""})
    found = dependencies(Sheet.at(tmp_path / "a.py"), Plan(tmp_path / "a.png"), {}, absolute=False)
    assert found == sorted(tmp_path / name for name in needed)


def test_what_a_kernel_prints_twice_is_shown_twice(capsys, monkeypatch):
    monkeypatch.setattr("afield.platform.signals.stop_as_ctrl_c", lambda: None)
    with showing_reports() as show:
        show(OutputReport("a", "print", "again", count=2))
    assert capsys.readouterr().out == "again\n" * 2


def test_only_a_number_makes_a_sequence(tmp_path):
    for name in ("50%dark.png", "my%20dog.png", "100%.png"):
        assert Plan(tmp_path / name).kind == "still"
    assert Plan(tmp_path / "50%dark %d.png").name_of(3) == "50%dark 3.png"
    assert Plan(tmp_path / "%03dleft.png").index_of("007left.png") == 7


def test_an_output_may_have_any_name_and_be_a_link_but_not_to_a_pipe(tmp_path):
    name = "caf\xe9: 5%?a=b.png"
    (tmp_path / name).symlink_to(tmp_path / "real.png")
    assert read_image(render(tmp_path, CLOCK, name)).shape == (16, 32, 4)
    assert (tmp_path / name).is_symlink()
    assert "must be UTF-8" in try_render(tmp_path, {}, os.fsdecode(b"caf\xe9.png")).stderr
    os.mkfifo(tmp_path / "pipe.png")
    assert "not a plain file" in try_render(tmp_path, {}, "pipe.png").stderr
    assert (tmp_path / "pipe.png").is_fifo()


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_an_interrupted_video_leaves_nothing_and_the_bar_takes_no_prints(tmp_path, name):
    how = signal.Signals[name]
    sheet = write_files(tmp_path / "sheet", {"a.py": "print('hello')"})
    command = [*AFIELD, "render", sheet, "-o", tmp_path / "a.mkv", "--size=8x8", "--frames=999999"]
    screen, terminal = os.openpty()
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        assert b"hello" in process.stdout.readline()
        process.send_signal(how)
        assert process.wait() == 130
    for end in (screen, terminal):
        os.close(end)
    assert [path.name for path in tmp_path.iterdir()] == ["sheet"]


@pytest.mark.cpu_only
def test_a_timeout_ends_an_endless_shader_in_a_tile(tmp_path):
    loop = "float x = 0.; for (int i = 0; i < 60000; i++) x = sin(x) + uv.x;"
    files = {"a.frag": f"in vec2 uv; void main() {{ {loop} gl_FragColor = vec4(x); }}"}
    arguments = ["--size", "2048x2048", "--tile", 1024, "--timeout", 2]
    done = try_render(tmp_path, files, "a.png", *arguments)
    assert done.returncode == 1
    assert "hung for over 2 s" in done.stderr


def test_a_stateless_sheet_goes_straight_to_its_frame(tmp_path):
    files = {**CLOCK, "a.py": "_r = lambda: print('step')", "sheet.toml": "stateless = true"}
    done = try_render(tmp_path, files, "a.png", "--frames", 121)
    assert done.stdout.count("step") == 2
    assert read_png(tmp_path / "a.png")[0, 0].tolist() == [120, 20, HALF, 255]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-o a.bmp", ".png"),
        ("-o a.mp4 --size 1001x777", "1002x778"),
        ("-o a.mp4 --alpha", "no alpha"),
        ("-o a.gif --fps 120", "at most 100"),
        ("-o f%04d.mp4", "belongs once"),
        ("-o a.png --depth 32", "8 or 16"),
        ("-o a.png --codec h264", "for a video"),
        ("-o a.png --fps 0", "--fps"),
        ("-o a.png --start nan", "--start"),
        ("-o a.png --size 0x10", "--size"),
        ("-o a.png --frames 0", "--frames"),
        ("-o a.png --workers 2 --scheduler x", "not both"),
    ],
)
def test_wrong_usage_is_refused_before_any_rendering(
    tmp_path, monkeypatch, capsys, arguments, words
):
    monkeypatch.chdir(write_files(tmp_path, {"a.py": "open('ran', 'w')"}))
    monkeypatch.setenv("COLUMNS", "300")
    assert main(["render", ".", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["a.py"]
