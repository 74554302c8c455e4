"""The editor's real window beside the canvas's, and at each display scale."""

import pytest

from editor_driver import until
from editor_studio import BLUE, PIXELS, TEXT, printed
from wire import ask

MOVING = (
    "uniform float t;  // = _time\nvoid main() { gl_FragColor = vec4(fract(t), 1.0, 0.0, 1.0); }\n"
)


def test_the_fullscreen_canvas_stays_up_and_moving_when_the_editor_takes_the_focus(studio):
    screen = studio.screen
    screen.start_window_manager()
    editor = studio.edit(a_frag=MOVING)
    window = until(lambda: screen.run("xdotool", "getactivewindow").strip())
    editor.key("F11")
    # It keeps the shape of its --size, 16 by 9, and so has a bar above and below.
    until(lambda: (screen.pixels()[32:-32, :, 1] == 255).all(), "the canvas to fill the screen")
    assert not screen.pixels()[:29].any() and not screen.pixels()[-29:].any()
    editor.x("windowsize", window, 720, 440, "windowmove", window, 0, 0, "windowactivate", window)
    until(lambda: screen.run("xdotool", "getactivewindow").strip() == window)
    editor.type("// ")
    assert editor(TEXT).startswith("// ")
    seen = set()
    until(lambda: seen.add(tuple(screen.pixels()[-50, -20])) or len(seen) > 3)
    assert {green for _, green, _ in seen} == {255}
    editor.key("F10")
    editor.x("windowmove", window, 380, 240)
    until(lambda: screen.pixels()[:200, :360, 2].max() > 100, "the code over the picture")
    assert editor(f"{PIXELS}[..., 2].max()") == 0


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_the_pointer_and_the_picture_at_each_display_scale(studio, scale):
    screen = studio.screen
    screen.run("xrdb", "-nocpp", "-merge", text=f"Xft.dpi: {96 * scale:g}\n")
    code = "canvas.onKeyPressed.register(lambda event: print(event.key))"
    editor = studio.edit(a_frag=BLUE, b_py=code)
    assert editor.scale == scale

    def pointer():
        code = "print(_mouse[0] / _size[0], _mouse[1] / _size[1])"
        return [float(n) for n in ask(studio.sheet, "exec", code=code)["output"].split()]

    editor.click(editor.spot("preview", along=0.25, down=0.25))
    until(lambda: pointer() == pytest.approx([0.25, 0.75], abs=0.01), pointer)
    editor.move(*editor.spot("preview"))
    until(lambda: pointer() == pytest.approx([0.5, 0.5], abs=0.01), pointer)
    editor.key("k", "Prior")
    editor.wait(printed("k") + " and " + printed("pageUp"))
    left, top, right, bottom = (round(n * scale) for n in editor("spots['preview'][0]"))
    assert (screen.pixels()[top + 4 : bottom - 4, left + 4 : right - 4] == (0, 0, 255)).all()

    editor("app.workspace.place_canvas('window')")
    editor.wait("show.canvas == 'window'")
    stage = str(studio.status()["pid"])
    found = until(lambda: screen.run("xdotool", "search", "--onlyvisible", "--pid", stage).split())
    editor.x("windowmove", found[0], 0, 0, "windowsize", found[0], 300, 200)
    until(lambda: (screen.pixels()[:200, :300] == (0, 0, 255)).all(), "the picture to fill it")
    editor.wait("show.clock.size == (300, 200)")
    for (x, y), expected in (((75, 50), [0.25, 0.75]), ((150, 100), [0.5, 0.5])):
        editor.x("mousemove", x, y)
        until(lambda: pointer() == pytest.approx(expected, abs=0.01), pointer)  # noqa: B023
