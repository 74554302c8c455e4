"""What a user of the Windows wheel does first, in a folder with spaces and accents, with CRLF."""

import ctypes
import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil
import pytest
from gallery import options_for_test
from hands import WindowsEditor
from notepad import copy_of, save_all, saved, screen

from afield import OpenCLSystem
from afield.platform import child_process, control_socket, folders, signals
from afield.platform.windows import _api, devices
from afield.supervisor.places import socket_path
from editor_driver import end_show
from editor_studio import TEXT
from julia_model import assert_same_julia
from playing import Playing, afield, until
from rendering import CLOCK, read_video
from support import ROOT, assert_same_picture, read_png, shared
from test_field_tutorial import FIXED
from test_gallery import LIMITS
from test_recovery import FAULTS, PICTURE, SHEET, shows_the_picture, suffer

COMMAND = str(Path(sys.executable).with_name("afield.exe"))
#: Here ctypes turns a bad access into an exception, so the fault is made by other means.
BAD_ACCESS = ("import faulthandler\nfaulthandler._read_null()", [2], "access violation", 1)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Zoë's scène 日本"
    path.mkdir()
    return path


def flat(red, green, blue):
    return f"void main() {{\n  gl_FragColor = vec4({red}, {green}, {blue}, 1);\n}}\n"


def rendered(sheet, out, *options):
    command = [COMMAND, "render", sheet, "-o", out, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return out


def test_the_wheel_has_its_licences_and_stubs():
    names = {file.name for file in metadata.files("afield")}
    assert {"glfw.txt", "fribidi.txt", "fmt.txt", "clipper.txt", "_engine.pyi"} <= names


def test_every_module_imports():
    """In a process of its own, since the editor's and a stage's never meet."""
    package = Path(metadata.distribution("afield").locate_file("afield"))
    paths = [it.relative_to(package.parent).with_suffix("") for it in package.rglob("*.py")]
    apart = {"linux", "sheets", "__main__"}
    names = [".".join(it.parts) for it in paths if not apart & {*it.parts}]
    assert len(names) > 100
    code = "import sys\nfor name in sys.stdin.read().split(): __import__(name)"
    text = " ".join(name.removesuffix(".__init__") for name in names)
    subprocess.run([sys.executable, "-c", code], input=text.encode(), check=True)


@pytest.mark.parametrize("name", ["julia", "tutorial"])
def test_a_sheet_gives_the_picture_that_linux_gave(folder, name):
    sheet = copy_of(ROOT / "sheets" / name, folder / name)
    got = read_png(rendered(sheet, folder / "tête à tête.png", *options_for_test(name)))
    want = read_png(ROOT / "tests" / "samples" / "gallery" / f"{name}.png")
    assert_same_picture(got, want, **LIMITS)


def test_fields_own_tutorial_draws_its_reference(folder):
    sheet = save_all(copy_of(shared("references/field-tutorial"), folder / "sheet"), FIXED)
    picture = read_png(rendered(sheet, folder / "a.png", "--size", "1280x720"))
    result = np.load(sheet / "result.npy").reshape(512, 512, 4)[::-1]
    assert_same_julia(result, read_png(shared("julia/w0.5.png")))
    rows, columns = np.nonzero(picture[..., 0])
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (640, 726, 273, 359)


def test_intels_driver_is_told_that_a_kernel_in_lanes_is_vectors_already():
    source = """#include "qjulia/lanes.cl"
#define TEXT(x) #x
#define SPELT(x) TEXT(x)
kernel void spell(global char *out) {
  for (int i = 0; i < sizeof(SPELT(kernel)); i++) out[i] = SPELT(kernel)[i];
}"""
    cl = OpenCLSystem()
    letters = cl.makeMemory(np.zeros(256, np.uint8))
    cl.makeKernel(source)(letters).run(1)
    assert b"vec_type_hint(float16)" in letters.read().tobytes()


def test_a_file_dialog_leads_to_the_other_drives():
    """From the checkout's, which under Wine is not the system's."""
    code = """from pathlib import Path
from afield.editor.ui.file_dialogs import FileDialog
print(*(it for it, _ in FileDialog("", "", [], Path(Path.cwd().anchor), "", print)._list()))"""
    listed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert Path(folders.NOWHERE).anchor in listed.split()


def test_a_video_renders(folder):
    options = ("--size", "64x48", "--fps", "10", "--frames", "8")
    film = read_video(rendered(save_all(folder / "sheet", CLOCK), folder / "vidéo.mkv", *options))
    assert film[:, 0, 0, :2].tolist() == [[n, n] for n in range(8)]
    assert sorted(path.name for path in folder.iterdir()) == ["sheet", "vidéo.mkv"]


def test_saved_edits_land_whatever_their_capitals_and_errors_name_their_lines(folder):
    files = {
        "été.frag": f'#include "LIB/Colour.glsl"\n{flat("RED", 0, 0)}',
        "lib/colour.glsl": "#define RED 1\n",
        "lib/tools.py": "word = 'é'\n",
        "box.py": "from lib import tools\nword = tools.word + open('data.txt').read()\n",
    }
    (folder / "data.txt").write_bytes("ü".encode())
    with Playing(save_all(folder, files)) as show:
        assert (show.pixels()[0, 0, 0], show.value("word")) == (255, "éü")
        show.save("lib/colour.glsl", saved("#define RED 0.2\n"))
        show.until(lambda: show.pixels()[0, 0, 0] == 51)
        (folder / "lib" / "tools.py").write_bytes(saved("word = 'à'\n"))
        show.until(lambda: show.value("word") == "àü")
        show.save("lib/tools.py", saved("word = 1\n1 / 0\n"))
        error = show.until(lambda: show.box("box")["error"])
        assert (error["file"], error["line"]) == ("lib/tools.py", 2)

        assert not show.request("write", files={"été.frag": flat(0, 1, 0)}).get("error")
        assert (folder / "été.frag").read_bytes() == saved(flat(0, 1, 0))
        show.until(lambda: show.pixels()[0, 0, 1] == 255)
        # By way of another name, since Wine 8.0 passes over a change of capitals alone.
        (folder / "été.frag").rename(folder / ".aside").rename(folder / "Été.frag")
        show.until(lambda: sorted(show.status()["boxes"]) == ["box", "Été"])
        for name in ("a:b", "NUL"):
            assert "on Windows" in show.request("rename", box="box", to=name)["error"]["message"]
        assert show.stop() == 0


def test_no_fault_ends_the_show(folder):
    faults = FAULTS | {"segfault": BAD_ACCESS}
    del faults["python-allocation"], faults["hundredth-frame"]
    # Intel's driver takes seconds to load under Wine, which are not to be the victim's.
    files = {"driver.py": "cl.makeMemory(4)", "sheet.toml": "boxes.victim.timeout = 2"}
    with Playing(save_all(folder, SHEET | files), None, "--timeout", 30) as show:
        show.request("touch", address="bystander.speed", value=0.75)
        for version, fault in enumerate(faults.values()):
            suffer(show, version, *fault)


def test_the_cue_catches_a_crash_and_an_endless_loop(folder):
    files = {"a.py": "version = 0\n", "sheet.toml": "[edits]\ncue = true\n"}
    with Playing(save_all(folder, files), None, "--timeout", 2) as show:

        def said():
            error = show.status()["cue"]["boxes"].get("a", {}).get("error")
            return "{file}:{line}: {message}".format(**error) if error else ""

        for text, words in (BAD_ACCESS[:3:2], ("version = -1\nwhile True: pass", "timeout")):
            show.save("a.py", saved(text))
            show.until(lambda words=words: said().startswith("a.py:2:") and words in said())
            assert (show.value("version"), show.status()["restarts"]) == (0, 0)
        show.save("a.py", saved("version = 1\n"))
        show.until(lambda: show.value("version") == 1)


def test_a_fullscreen_show_comes_back_and_nothing_outlives_its_supervisor(folder):
    def shown():
        return shows_the_picture(screen("fullscreen")[::4, ::4])

    files = {"picture.frag": PICTURE, "a.py": "state = keep('state', list)\n"}
    with Playing(save_all(folder, files), None, "--size", "320x180", display="own") as show:
        show.until(shown)
        show.save("a.py", saved("import os\nos.abort()\n"))
        show.until(lambda: show.status()["restarts"] == 1)
        show.frames(2)
        show.until(shown)
        show.run("import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'while 1: 0'])")
        family = psutil.Process(show.process.pid).children(recursive=True)
        assert len(family) >= 3
        show.process.kill()
        until(lambda: not any(it.is_running() for it in family), lambda: str(family))


def test_the_editor_shows_the_picture_follows_a_save_and_saves_what_is_typed(folder):
    def shown(colour):
        return (screen("editor") == colour).all(axis=2).sum() > 20_000

    editor = WindowsEditor(save_all(folder, {"été.frag": flat(1, 0, 1)}))
    try:
        until(lambda: shown((255, 0, 255)), patience=120)
        save_all(folder, {"été.frag": flat(0, 1, 1)})
        until(lambda: shown((0, 255, 255)))
        editor.wait(f"{TEXT} == {flat(0, 1, 1)!r}")

        editor.click(editor.in_code(0, 13))
        editor.key("Return")
        editor.type("if (true) { gl_FragColor = vec4(1, 1, 0, 1); return; }")
        editor.key("ctrl+s")
        until(lambda: shown((255, 255, 0)), lambda: editor(TEXT))
        until(lambda: (folder / "été.frag").read_bytes() == saved(editor(TEXT)))
        assert editor.bugs() == []
    finally:
        editor.kill()
        end_show(folder)
    until(lambda: not control_socket.connect(socket_path(folder)))


def test_the_control_pipe_is_the_users_alone():
    address = control_socket.address("test-of-its-owner")
    listener = control_socket.Listener(address)
    advapi32, descriptor, text = ctypes.windll.advapi32, ctypes.c_void_p(), ctypes.c_wchar_p()
    owner_and_access = 5
    places = (None, None, None, None, ctypes.byref(descriptor))
    assert (
        advapi32.GetSecurityInfo(ctypes.c_void_p(listener._pipe), 6, owner_and_access, *places) == 0
    )
    advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, owner_and_access, ctypes.byref(text), None
    )
    listener.close()
    owner, _, rules = text.value.partition("D:")
    assert owner == f"O:{_api.this_user()}"
    assert [rule.rstrip(")").split(";")[::5] for rule in rules.split("(")[1:]] == [
        ["A", _api.this_user()]
    ]


def test_a_render_that_is_cancelled_leaves_nothing(folder):
    sheet = save_all(folder / "sheet", {"a.py": "open('begun', 'w').close()\nwhile True: pass\n"})
    process = child_process.start(
        child_process.command("afield", "render", sheet, "-o", folder / "a.mkv")
    )
    until((sheet / "begun").exists)
    signals.ask_to_stop(process)
    assert process.wait(60) != 0
    assert [path.name for path in folder.iterdir()] == ["sheet"]


def test_what_windows_lacks_is_named(folder):
    done = afield("check", save_all(folder, {"a.py": ""}))
    assert done.returncode == 1 and "Oclgrind on Windows" in done.stderr
    found = json.loads(afield("doctor", "--json").stdout)
    assert (found["opengl"]["context"], found["interop"]["route"]) == ("WGL", "mapped")
    assert found["opencl"]["device"] and "apt" not in " ".join(found["cures"])


def test_cameras_are_read_from_ffmpegs_list():
    log = """"Web Cam" (video)\n  Alternative name "@device_pnp_\\\\?\\usb#1"
"Microphone" (audio)\n  Alternative name "@device_cm_2"\n"""
    assert devices._listed(log) == {"video=@device_pnp_\\\\?\\usb#1": "Web Cam"}
    assert devices.camera_path(devices.camera_at(len(devices.cameras()))) is None
