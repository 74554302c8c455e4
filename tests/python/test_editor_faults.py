"""The editor's real window while the stage, a panel or the editor itself fails."""

import psutil
import pytest

from editor_driver import until
from editor_studio import PIXELS, TEXT, retype
from support import assert_same_picture


@pytest.mark.cpu_only
def test_typing_goes_on_whatever_the_stage_does(studio):
    editor = studio.edit(a_py="", b_py="")
    for code, state in (
        ("import time; _r = lambda: time.sleep(2)", "show.state('a') == 'running'"),
        ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "True"),
    ):
        retype(editor, code)
        editor.key("ctrl+Return")
        editor.wait(state)
        frames = editor("frames")
        editor.type("  # still here")
        assert editor(TEXT) == code + "  # still here"
        assert editor("frames") > frames
    stage = psutil.Process(studio.status()["pid"])
    until(lambda: stage.status() == psutil.STATUS_STOPPED)
    editor.type("!")
    assert editor(TEXT).endswith("here!")
    stage.kill()
    editor.type("?")
    editor.wait("show.restarts and show.stage == 'running'")
    assert editor(TEXT).endswith("here!?")


def test_a_killed_editor_leaves_the_show_and_the_next_has_its_text(studio):
    editor = studio.edit(a_py="x = 1\n\n\n")
    editor.type("# unsaved ")
    editor.wait("not session.pump()")
    editor("session.after_replies(lambda: session.say('sent'))")
    editor.wait("session.notice.text == 'sent'")
    before = studio.status()
    editor.kill()
    until(lambda: studio.status()["frame"] > before["frame"] + 2)
    editor = studio.edit()
    assert studio.status()["pid"] == before["pid"]
    assert editor(TEXT) == "# unsaved x = 1\n\n\n"

    (studio.sheet / "a.py").write_text("x = 1\n\n\ny = 2\n")
    editor.click("Merge")
    editor.key("ctrl+s")
    until(lambda: (studio.sheet / "a.py").read_text() == "# unsaved x = 1\n\n\ny = 2\n")


def test_a_panel_that_raises_is_reported_and_the_next_frame_is_normal(studio):
    editor = studio.edit(a_py="")
    editor.key("F5")
    editor.wait(f"not show.clock.fps and {PIXELS} is not None")
    editor.move(32, 20)  # so that both have been drawn
    normal = studio.screen.pixels()[60:400].copy()
    mess = (
        "imgui.begin_child('x'), imgui.push_style_color(0, 255), imgui.begin_table('t', 2), 1 / 0"
    )
    once = f"lambda: (delattr(panels['Inspector'], 'draw'), {mess})"
    editor(f"setattr(panels['Inspector'], 'draw', {once})")
    editor.move(31, 20)
    editor.spot("The editor failed while drawing Inspector: ZeroDivisionError")
    assert_same_picture(studio.screen.pixels()[60:400], normal)
    editor("session.log.clear()")

    for keys in ("F1", "ctrl+o", "ctrl+e", "ctrl+shift+n", "ctrl+h"):
        editor.key(keys)
        assert editor("bool(ui.dialog or panels['Code'].history)")
        editor.key("Escape")
    for words in ("Profiler", "Values", "Curves", "File"):
        editor.click(words)
    editor.spot("###quit")
