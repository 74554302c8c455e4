"""The helps to writing code, in the editor's real window: hover, the probe, undo, text fields,
other scripts, and what is remembered."""

import numpy as np

from editor_driver import until
from editor_studio import PIXELS, TEXT
from support import write_png

SHADER = """uniform sampler2D under;  // = _previous
void main() {
  float ramp = gl_FragCoord.x * 2.0;
  gl_FragColor = vec4(0.0, 0.0, step(0.0, ramp), 1.0) + 0.0 * texelFetch(under, ivec2(0), 0);
}
"""
PYTHON = '_self.param("title", "a")\n# 汉 ب 😀\n' + "\n" * 80 + "last = 1\n"
CODE = "panels['Code']"


def test_the_desk(studio):
    write_png(studio.sheet / "photo.png", np.zeros((2, 2, 3), "uint8"))
    editor = studio.edit(a_frag=SHADER, b_py=PYTHON)
    last = SHADER.split("\n")[3]
    editor.move(*editor.in_code(3, last.index("step")))
    editor.spot("step(")

    # However slow the frames between them, two clicks select a word.
    pause = "__import__('time').sleep(0.35 * (app.input.held == {'mouse0'}))"
    editor(f"setattr(app, '_follow_focus', lambda app=app, it=app._follow_focus: {pause} or it())")
    editor.click(editor.in_code(2, 9), times=2)
    assert editor(f"delattr(app, '_follow_focus') or {CODE}.widget.selection()[1]") == "ramp"
    editor.key("ctrl+p")
    editor.wait(f"{CODE}.probe.reading is not None")
    assert editor(f"{CODE}.probe.reading.values.grid[5, :, 0]") == list(range(1, 320, 2))
    left, top = editor.spot("probed", along=0.5, down=0)
    editor.move(left + 1, top + 20)
    editor.spot("Pixel 80, ")
    editor.click("Canvas")

    # The picture follows the undo of a drag, and its redo.
    x, y = editor.in_code(3, last.index("0.0"))
    editor.drag((x, y), (x + 60, y), button=3)
    for keys, red in (([], 51), (["ctrl+z"], 0), (["ctrl+y"], 51), (["ctrl+z"], 0)):
        if keys:
            editor.key(*keys)
        editor.wait(f"{PIXELS}[5, 5].tolist() == [{red}, 0, 255, 255]")

    editor.key("ctrl+End")
    editor.type("// one two")
    for key, typed in [("z", "// one "), ("z", "// "), ("z", ""), ("y", "// "), ("y", "// one ")]:
        editor.key(f"ctrl+{key}")
        assert editor(TEXT) == SHADER + typed

    editor.click("##picture")
    editor.click("photo.png")
    editor.wait("show.parameters['a.under'].value == 'photo.png'")

    editor.key("ctrl+Next")
    editor.click("##words")
    editor.key("ctrl+a")
    editor.type("1,2")
    assert editor("show.parameters['b.title'].value") == "a"
    editor.key("Return")
    editor.wait("show.parameters['b.title'].value == '1,2'")
    fonts = "imgui.get_io().fonts.fonts"
    assert editor(f"all(it.is_glyph_in_font(ord(c)) for it in {fonts} for c in '汉ب😀')")

    editor.click(editor.in_code(0, 3))
    editor.key("ctrl+End", "Up", "Right")
    x, y = editor.spot("columns")
    editor.drag((x, y), (x - 100, y))
    state = f"[session.path, session.cursor, {CODE}.widget.view.top, app.layout.state()]"
    left_at = editor(state)
    assert left_at[:2] == ["b.py", [82, 1]] and left_at[2] > 50 and left_at[3]["shares"]
    editor("app._close_panels()")
    editor.kill()
    again = studio.edit()
    until(lambda: again(state) == left_at, lambda: f"{left_at}, not {again(state)}")
