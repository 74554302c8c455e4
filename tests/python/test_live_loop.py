"""The live loop, and what the editor asks of it."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from afield.protocol.preview import Preview
from afield.protocol.requests import CompleteQuery
from afield.stage.completion import complete
from playing import Playing, afield, until
from wire import JsonClient, on_the_wire

TOP_HALF = """#version 330
uniform float level; // = 1
in vec2 uv;
out vec4 color;
void main() { color = vec4(uv.y > 0.5 ? level : 0.0, 0, 0, 1); }
"""


def ask(show, text):
    rows = text.split("\n")
    stage, request = show.stage, CompleteQuery(text, len(rows), len(rows[-1]))
    box = stage.boxes.by_name.get("a", stage.calls.prompt.box)
    return on_the_wire(complete(request, box, stage.names.shared, stage.vocabulary))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("x = spe", "speedy"),
        ("makeTex", "makeTexture"),
        ("print(canvas.cam", "camera"),
        ("canvas.camera.res", "reset"),
        ("_self.", "gain"),
        ("_self.find['a'].ga", "gain"),
        ("cl.makeMemory(4).rea", "read"),
        ("t = makeTexture()\nt.wri", "write"),
        ("import numpy as np\nnp.linsp", "linspace"),
        ("thing.", "trap"),
    ],
)
def test_completion_comes_from_the_live_namespace(staged, text, wanted):
    trap = "class T:\n @property\n def trap(self): print('ran')\nthing = T()"
    show = staged({"a.py": f"speedy = 1\n_self.param('gain', 1.0)\n{trap}"})
    assert wanted in [it["name"] for it in ask(show, text)["completions"]]
    assert ask(show, "thing.trap.")["completions"] == [] and show.output() == []


def test_signatures(staged):
    show = staged({"a.py": "def mix(a, b=2):\n 'Blends.'"})
    (found,) = ask(show, "mix((1, 2), ")["signatures"]
    assert found == {"text": "mix(a, b=2)", "index": 1, "doc": "Blends."}
    (found,) = ask(show, "cl.makeKernel('a, (b', ")["signatures"]
    assert found["text"].startswith("makeKernel(source, ") and found["index"] == 1
    assert ask(show, "mix(1)")["signatures"] == []


def test_the_editors_views_of_a_playing_sheet(tmp_path):
    kernel = "kernel void count(global float* x) { x[get_global_id(0)] = get_global_id(0); }"
    launch = "parts = [cl.makeMemory(16)]\nk = makeKernelFromElement(cl, _self)\nk.x = parts[0]\n"
    files = {"a.frag": TOP_HALF, "b.cl": kernel, "b.py": launch + "_r = lambda: k.execute1D(4, -1)"}
    with Playing(tmp_path / "sheet", files | {"_unused.py": "def ("}) as show:
        assert show.request("window")["mode"] == "headless"
        selection = {"start": [1, 0], "end": [1, 3], "file": ""}
        refusal = show.request("probe", path="_unused.py", text="def (", **selection)["error"]
        assert (refusal["file"], refusal["line"], show.status()["restarts"]) == ("_unused.py", 1, 0)
        show.run("odd = type('Odd', (), {'__module__': None})()")
        assert show.request("complete", text="odd.", line=1, column=4)["error"]
        assert show.status()["restarts"] == 0
        show.request("profile")
        profile = show.until(lambda: (it := show.request("profile"))["kernels"] and it)
        assert profile["frame"] > profile["boxes"]["b"] > 0
        assert [(it["box"], it["name"]) for it in profile["kernels"]] == [("b", "count")]

        found = {it["name"]: it["kind"] for it in show.request("objects")["objects"]}
        assert found == {"a.out": "texture", "parts[0]": "buffer"}
        show.request("view", name="parts[0]", path=str(tmp_path / "v.npy"), dtype="float32")
        assert np.load(tmp_path / "v.npy").tolist() == [0, 1, 2, 3]
        assert "no buffer" in show.request("view", name="gone", path="")["error"]["message"]

        preview, maps = Preview(), Path(f"/proc/{show.status()['pid']}/maps")
        with JsonClient.connect(show.sheet) as editor:
            editor.request("projector", path=preview.path)
            assert "preview" in maps.read_text()
        show.until(lambda: "preview" not in maps.read_text())

        show.request("transport", playing=False)
        preview.want(32, 32)
        show.request("preview", path=preview.path)
        show.until(preview.poll)
        assert preview.pixels.shape == (24, 32, 4)
        assert (preview.pixels[0, 0, 0], preview.pixels[-1, 0, 0]) == (255, 0)
        show.request("touch", address="a.level", value=0.2)
        show.until(lambda: preview.poll() and preview.pixels[0, 0, 0] == 51)
        preview.close()


def test_a_paused_sheet_takes_frames_only_for_events(tmp_path):
    with Playing(tmp_path, {"a.py": "n = 0\ndef _r():\n global n\n n += 1"}) as show:
        show.request("transport", playing=False)
        count, seconds = show.value("(n, _time)")
        time.sleep(0.2)
        assert show.value("(n, _time)") == (count, seconds)
        show.request("transport", x=1.0)
        assert show.value("(n, _time)") == (count + 1, seconds)


def test_a_shader_that_reads_the_time_is_drawn_in_every_frame(tmp_path):
    shader = TOP_HALF.replace("= 1", "= _frame").replace("? level", "? mod(level, 256.0) / 255.0")
    files = {"a.frag": shader, "a.py": "canvas << makeShaderFromElement(_self) << fullscreenQuad()"}
    with Playing(tmp_path, files) as show:
        show.frames(20)
        assert show.value("(_frame - int(canvas.read()[0, 0, 0])) % 256") == 1


def test_quality_falls_while_frames_are_late_and_comes_back(tmp_path):
    with Playing(tmp_path, {"a.py": "import time\n_r = lambda: time.sleep(0.1)"}) as show:
        show.until(lambda: show.value("_quality") < 0.8)
        assert show.value("_step") <= 0.1
        show.save("a.py", "")
        show.until_state("a", "done")
        low = show.value("_quality")
        show.until(lambda: show.value("_quality") > low)


def test_what_a_box_wrote_is_in_its_file_when_the_process_ends(tmp_path):
    text = "log = open('../log', 'w')\n_r = None, lambda: log.write('.'), lambda: log.write('end')"
    with Playing(tmp_path / "sheet", {"a.py": text}) as show:
        show.until(lambda: show.status()["stage"] == "running")
        assert show.stop() == 0
    assert (tmp_path / "log").read_text().endswith(".end")
    done = afield(
        "render", tmp_path / "sheet", "-o", tmp_path / "a.png", "--size=8x8", "--frames=3"
    )
    assert (done.returncode, (tmp_path / "log").read_text()) == (0, "...")


FEEDBACK = """import numpy as np
f = makeFeedback("f", (8, 8), init=np.random.rand(8, 8, 4))
canvas.show(f)
def _r():
    global result
    f.next.write((np.roll(f.previous.read(), 1, 0) * 1.5) % 1)
    f.swap()
    if _frame == 200:
        result = f.previous.read().tolist()
"""


def test_a_minimised_window_rests_and_its_feedback_is_undisturbed(tmp_path, display, staged):
    environment = os.environ | {"DISPLAY": display}

    def xdotool(*arguments):
        command = ["xdotool", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def resting():
        frame = show.status()["frame"]
        time.sleep(0.3)
        return show.status()["frame"] == frame

    manager = subprocess.Popen(["openbox"], env=environment, stderr=subprocess.DEVNULL)
    try:
        until(lambda: xdotool("get_num_desktops"))
        options = ("--window", "--size=160x120", "--seed=0")
        with Playing(tmp_path / "shown", {"a.py": FEEDBACK}, *options, display=display) as show:
            window = until(lambda: xdotool("search", "--onlyvisible", "--name", "shown").strip())
            xdotool("windowsize", window, "200", "90")
            show.until(lambda: show.value("_size") == (200, 90))
            xdotool("windowminimize", window)
            show.until(resting)
            xdotool("windowactivate", window)
            show.frames(5)
            disturbed = show.until(lambda: show.value("result"))
    finally:
        manager.terminate()
        manager.wait()
    assert staged({"a.py": FEEDBACK}, frames=201).names["result"] == disturbed
