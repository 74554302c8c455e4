"""Writing code in the editor's real window, under Xvfb."""

import subprocess
import sys

from editor_driver import until
from editor_studio import BLUE, PIXELS, TEXT, printed

WIDGET = """
import random
from imgui_bundle import imgui
from afield.editor.text import place_at
from afield.editor.ui.text_widget import TextWidget

imgui.create_context()
chance, widget = random.Random(1), TextWidget("a = 1\\n" * 30, "python")
editor = widget._editor
for _ in range(2000):
    ends = sorted(place_at(widget.text, chance.randint(0, len(widget.text))) for _ in "ab")
    widget.select(ends[0], chance.choice(ends))
    chance.choice([
        editor.undo, editor.undo, editor.redo, editor.toggle_comments, editor.indent_lines,
        editor.move_up_lines, editor.move_down_lines,
        lambda: widget.replace(ends[0], ends[0], chance.choice(["ж", "b\\nc\\n" * 4])),
        lambda: widget.replace(*ends, "d\\n" * 5),
        lambda: widget.show(widget.text.replace("b", "ee\\n", 2)),
    ])()
    widget._read()
    assert widget.text == "\\n".join(map(widget.line, range(editor.get_line_count())))
"""


def test_the_text_keeps_in_step_with_its_widget():
    # In a process of its own, since imgui-bundle's GLFW cannot share one with the engine's.
    subprocess.run([sys.executable, "-c", WIDGET], check=True)


def test_the_code_panel(studio):
    editor = studio.edit(a_py="", b_frag=BLUE)
    editor.type("def wobble(n):\nreturn 1 / n\nprint(wobble(2))")
    text = "def wobble(n):\n    return 1 / n\nprint(wobble(2))"
    assert editor(TEXT) == text
    editor.key("ctrl+Return")
    editor.wait(printed("0.5"))
    editor.key("ctrl+slash")
    assert editor(TEXT).endswith("\n# print(wobble(2))")
    editor.key("ctrl+z", "End")
    assert editor(TEXT) == text

    editor.type("\nwob")
    editor.wait("panels['Code'].suggestions.completion.choices != []")
    editor.key("Tab")
    editor.type("(0)")
    editor.key("shift+Home", "ctrl+Return")
    editor.click("a.py:2 in wobble")
    assert editor("session.cursor.line") == 1
    assert editor("show.state('a')") == "done"

    editor.key("ctrl+f")
    editor.type("WOBBLE")
    editor.click("##with")
    editor.type("w\\1")
    editor.click("Replace")
    assert editor(TEXT).count("w\\1(") == 1
    editor.click("All")
    editor.key("Escape")
    assert editor(TEXT) == (text + "\nwobble(0)").replace("wobble", "w\\1")
    editor.key("ctrl+z", "ctrl+z", "ctrl+z")
    assert editor(TEXT).startswith(text)

    editor.key("ctrl+Next")
    x, y = editor.in_code(0, BLUE.index("0.0"))
    editor.x("keydown", "alt")
    editor.move(x, y)
    editor.x("mousedown", 1)
    for distance, red in ((60, 51), (180, 153)):
        editor.move(x + distance, y)
        editor.wait(f"{PIXELS}[5, 5].tolist() == [{red}, 0, 255, 255]")
    editor.x("mouseup", 1, "keyup", "alt")
    assert editor(TEXT) == BLUE.replace("0.0", "0.60", 1)
    editor.click(editor.in_code(0, BLUE.index("vec4")), button=3)
    editor.click(editor.spot("##picker", along=0.01, down=0.01))
    editor.wait(f"{PIXELS}[5, 5].min() > 240")
    editor.key("Escape", "ctrl+z", "ctrl+z")
    assert editor(TEXT) == BLUE

    editor.key("F12")
    editor.type("6 * 7\n")
    editor.wait(printed("42"))
    editor.type("raise OSError(chr(0xDC80))\n")
    editor.spot("OSError: ")


def test_the_click_that_closes_a_picker_also_places_the_cursor(studio):
    editor = studio.edit(a_frag="uniform vec4 glow;  // = (1, 0, 0, 1) color\n" + BLUE)
    editor.click("##colour")
    editor.click("##picker")
    editor.click(editor.in_code(1, 5))
    editor.key("End")
    editor.type("//")
    assert editor(TEXT).endswith("}//\n")


def test_a_restore_can_be_undone_in_a_text_that_was_never_on_view(studio):
    editor = studio.edit(a_py="", a_frag=BLUE)
    editor("setattr(session.documents['a.frag'], 'text', '// a draft')")
    editor.key("ctrl+h")
    editor.click("Restore this version")
    editor.key("ctrl+t")
    assert editor(TEXT) == BLUE
    editor.key("ctrl+z")
    assert editor(TEXT) == "// a draft"


def test_altgr_and_other_alphabets_type_their_characters(studio):
    studio.screen.run("setxkbmap", "-layout", "de,fr,ru")
    editor = studio.edit(a_py="")
    studio.screen.run("setxkbmap", "-layout", "de,fr,ru")
    editor.type("# ")
    editor.x("keydown", 108)  # keys by their codes, as a keyboard sends them: this one is AltGr
    editor.key(16, 19, 17, 18, 24)
    editor.x("keyup", 108)
    editor.type("éжz y")
    editor.key("ctrl+z", "ctrl+s")
    until(lambda: (studio.sheet / "a.py").read_bytes())
    assert (studio.sheet / "a.py").read_bytes() == "# {}[]@éжz ".encode()
    assert editor("list(show.boxes)") == ["a"]
