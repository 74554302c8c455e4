"""A recording performs the show again."""

import json

import av
import numpy as np
import pytest

from afield import Error
from afield.protocol import recording
from afield.protocol.events import FrameEvent, RewindEvent
from afield.protocol.opening import Opening
from afield.protocol.recorder import Recorder
from playing import Playing, afield, until
from rendering import read_sequence, read_video, render, try_render
from support import ROOT, read_png

SAMPLE = ROOT / "tests" / "samples" / "recording-1.log"

PAINT = """
import random
_self.param("level", 0.25, 0, 1)
shader = makeShader(fragment="uniform vec4 tint; void main() { gl_FragColor = tint; }")
canvas << shader << fullscreenQuad()
def step():
    shader.tint = (random.random(), _self.level * 1.0, _time % 1, 1)
_r = step
"""

#: Notes what the audience saw in the frame before, under a name that replay does not have.
WITNESS = """
import os
def note():
    if "SHOWN" in os.environ and drawn:
        with open(os.environ["SHOWN"], "a") as file:
            print(drawn[-1], *canvas.read()[0, 0, :3], file=file)
drawn = []
canvas.onDraw.register(lambda *_: drawn.append(_frame))
_r = note
"""


@pytest.mark.cpu_only
def test_a_show_with_edits_sliders_a_hang_and_a_crash_replays_to_the_same_pixels(tmp_path):
    log, shown = tmp_path / "show.log", tmp_path / "shown"
    files = {"a.py": PAINT, "b.py": "", "c.py": WITNESS}
    arguments = ["--record", log, "--timeout", 2]
    with Playing(tmp_path / "sheet", files, *arguments, env={"SHOWN": str(shown)}) as show:
        show.save("a.py", PAINT.replace("1.0", "0.5") + "edited = 1")
        show.until(lambda: show.value("edited"))
        show.save("a.py", PAINT + "1 / 0")
        show.until(lambda: show.box("a")["error"])
        show.request("touch", address="a.level", value=0.9)
        show.frames(3)
        show.save("a.py", PAINT.replace("1.0", "0.75") + "mended = 1")
        show.until(lambda: show.value("mended"))
        show.save("b.py", "while True: pass")
        show.until(lambda: show.box("b")["error"])
        show.save("b.py", "import os\nos.abort()")
        show.until(lambda: show.status()["restarts"] == 1)
        show.frames(5)

    entries = [json.loads(line) for line in log.read_text().splitlines() if line]
    assert sum("open" in entry for entry in entries) == 2
    replayed = read_sequence(render(tmp_path, {}, "f%05d.png", "--replay", log))[:, 0, 0, :3]
    assert len(replayed) == sum("frame" in entry for entry in entries)
    seen = np.loadtxt(shown, int)
    seen = seen[seen[:, 0] < len(replayed)]
    assert len(seen) >= len(replayed) - 4
    assert np.array_equal(replayed[seen[:, 0]], seen[:, 1:])
    assert {64, 32, 115, 172} <= set(seen[:, 2])


def test_a_checkpoint_that_cannot_be_copied_is_reported_when_it_happens(tmp_path):
    recorder = Recorder(Opening(root=str(tmp_path), files={}, seed=0), (8, 8))
    recorder.log([], FrameEvent(0.0))
    assert recorder.take_loss() is None
    recorder.log([RewindEvent("a", str(tmp_path / "gone"))], FrameEvent(0.1))
    assert "a checkpoint could not be kept (No such file" in str(until(recorder.take_loss))
    assert recorder.take_loss() is None
    with pytest.raises(Error, match="start it again with --record"):
        recorder.begin(str(tmp_path / "show.log"))


def test_the_sample_of_format_1_replays_whole_at_another_size(tmp_path):
    frames = read_sequence(render(tmp_path, {}, "f%d.png", "--replay", SAMPLE, "--size", "6x4"))
    assert frames.shape == (5, 4, 6, 4)
    # Red is the parameter, and green is in the text: a slider, an edit, a broken edit, a restart.
    assert frames[:, 0, 0, :2].tolist() == [[51, 0], [204, 0], [204, 255], [204, 255], [204, 255]]


def test_a_video_follows_the_wall_clock_and_a_still_is_the_last_frame(tmp_path):
    film = read_video(render(tmp_path, {}, "a.mkv", "--replay", SAMPLE, "--fps", 4))
    assert film[:, 0, 0, :2].tolist() == [[51, 0]] * 2 + [[204, 0]] * 2 + [[204, 255]] * 5
    still = read_png(render(tmp_path, {}, "a.png", "--replay", SAMPLE, "--frames", 2))
    assert still[0, 0, :2].tolist() == [204, 0]


def test_a_still_with_a_start_is_the_frame_at_that_time(tmp_path):
    still = read_png(render(tmp_path, {}, "a.png", "--replay", SAMPLE, "--start", 0.4))
    assert still[0, 0, :2].tolist() == [204, 0]


SIZED = """
import random
opened = canvas.width and random.random()
resizes = keep("resizes", list)
canvas.onResize.register(lambda *_: resizes.append(random.random()))
"""

TRAIL = """
kernel void trail(read_only image2d_t before, write_only image2d_t after, float ink) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(after, at, (float4)(read_imagef(before, at).xyz * 0.9f + ink * 0.1f, 1));
}
"""

FEEDING = """
import random
heard = keep("heard", list)
trail = makeFeedback("trail", (4, 4))
kernel = cl.makeKernel(_self._file("cl"), "trail")
def step():
    heard.append(random.random())
    kernel.run(trail.next, before=trail.previous, after=trail.next, ink=heard[len(heard) // 2])
    trail.swap()
    canvas.show(trail.previous, fit="stretch")
_r = step
"""


def test_a_show_with_feedback_a_pause_a_resize_and_a_kernel_edit_replays_the_same(tmp_path):
    log, shown = tmp_path / "show.log", tmp_path / "shown"
    files = {"a.py": SIZED, "b.py": FEEDING, "b.cl": TRAIL, "c.py": WITNESS}
    with Playing(tmp_path / "sheet", files, "--record", log, env={"SHOWN": str(shown)}) as show:
        show.request("transport", playing=False)
        show.request("transport", playing=True, x=3.0)
        show.request("size", width=32, height=16)
        show.frames(3)
        show.request("transport", playing=False)
        show.save("b.cl", TRAIL.replace("0.9f", "0.5f"))
        show.until(lambda: '"built"' in log.read_text())
        show.request("transport", playing=True)
        show.frames(5)
        assert show.value("len(resizes)") == 1
    replayed = read_sequence(render(tmp_path, {}, "f%05d.png", "--replay", log))[:, 0, 0, :3]
    seen = np.loadtxt(shown, int)
    seen = seen[seen[:, 0] < len(replayed)]
    assert len(np.unique(seen[:, 1])) > 5
    assert np.array_equal(replayed[seen[:, 0]], seen[:, 1:])


def test_a_replays_sound_is_unbroken_however_uneven_the_frames_were(tmp_path):
    chance = np.random.default_rng(2)
    times = np.append(0, np.cumsum(chance.uniform(0.015, 0.02, 30)))
    # Each takes its own time to draw, and the window is minimised for a second before the 20th.
    ats = 50 + times + chance.uniform(0, 0.01, 31) + (np.arange(31) >= 20)
    box = "import numpy\nsong = soundFromArray(numpy.arange(48_000) / 2**15 % 1)"
    entries = [
        {"afield": "recording", "format": 1},
        {"open": {"files": {"a.py": box}, "seed": 0}, "size": [8, 8]},
        *({"at": at, "events": [], "frame": {"time": t}} for at, t in zip(ats, times, strict=True)),
    ]
    (tmp_path / "a.log").write_text("\n".join(map(json.dumps, entries)))
    with av.open(render(tmp_path, {}, "a.mkv", "--replay", tmp_path / "a.log")) as container:
        heard = np.concatenate([part.to_ndarray()[0, ::2] for part in container.decode(audio=0)])
    sounding = np.flatnonzero(heard)
    assert np.array_equal(heard[sounding], np.arange(1, len(sounding) + 1))
    assert np.count_nonzero(np.diff(sounding) > 1) == 1
    assert abs(sounding[-1] / 48_000 - (ats[-1] - ats[0])) < 0.05


def test_a_show_that_never_started_leaves_its_name_free(tmp_path):
    for _ in range(2):
        recording.begin(tmp_path / "a.log")
    assert len((tmp_path / "a.log").read_text().splitlines()) == 1


def test_a_recording_that_is_cut_anywhere_reads_to_its_last_whole_entry(tmp_path):
    whole = SAMPLE.read_bytes()
    for end in range(whole.index(b"\n", whole.index(b'"at"')), len(whole), 7):
        (tmp_path / "cut.log").write_bytes(whole[:end])
        lines = whole[: end + 1].split(b"\n")[:-1]
        want = sum(line.startswith(b'{"at"') and line.endswith(b"}}") for line in lines)
        assert sum(len(take.times) for take in recording.takes(tmp_path / "cut.log")) == want


def test_line_endings_blank_lines_and_a_byte_order_mark_change_nothing(tmp_path):
    text = SAMPLE.read_bytes().replace(b"\n", b"\r\n\r\n").replace(b'"seed":7', b'"seed":7.0')
    (tmp_path / "a.log").write_bytes(b"\xef\xbb\xbf" + text)
    got, want = recording.takes(tmp_path / "a.log"), recording.takes(SAMPLE)
    assert str([(t.opening, t.times) for t in got]) == str([(t.opening, t.times) for t in want])
    assert len(list(recording.frames(tmp_path / "a.log", got[0].offset))) == 4


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: "hello\n", "not a recording"),
        (lambda text: "", "no whole frame"),
        (lambda text: text.replace('"at":100.5', '"at":NaN'), r"log:5: the recording is damaged"),
        (lambda text: text.replace('"time":0.5,', ""), r"log:5: the recording is damaged"),
        (lambda text: text.replace('"format":1', '"format":99', 1), "in format 99"),
        (lambda text: text.replace('{"at":100.5', "{at:100.5"), r"log:5: the recording is damaged"),
        (
            lambda text: text.replace('"at":100.5', '"at":"noon"'),
            r"log:5: the recording is damaged",
        ),
    ],
)
def test_a_bad_recording_is_refused_by_name(tmp_path, spoil, words):
    (tmp_path / "a.log").write_text(spoil(SAMPLE.read_text()))
    with pytest.raises(Error, match=words):
        recording.takes(tmp_path / "a.log")


def test_a_missing_recording_is_named_and_an_earlier_one_is_never_replaced(tmp_path):
    done = try_render(tmp_path, {"a.py": ""}, "a.png", "--replay", tmp_path / "none.log")
    assert (done.returncode, "none.log: cannot read" in done.stderr) == (1, True)
    (tmp_path / "gig.log").write_text("precious")
    done = afield("play", tmp_path / "sheet", "--headless", "--record", tmp_path / "gig.log")
    assert (done.returncode, (tmp_path / "gig.log").read_text()) == (1, "precious")
