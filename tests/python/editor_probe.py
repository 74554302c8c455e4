"""`afield edit`, with a side door for tests: Python that arrives on stdin is evaluated between
frames, and its value printed as JSON. Nothing here makes input, which all comes from X."""

import json
import os
import queue
import sys
import threading

import afield.editor.ui  # noqa: F401  (first, as in the editor, since it chooses the GLFW)

# isort: split
from imgui_bundle import imgui

from afield.cli import main
from afield.editor.text import Place
from afield.editor.ui.app import App
from afield.editor.ui.input_queue import InputQueue

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
questions = queue.Queue()
spots = {}  # ImGui's label -> the rectangles drawn under it in the last frame
frames = [0]
buttons = [0]  # presses and releases


def noting(draw):
    def drawn(label, *args, **kwargs):
        result = draw(label, *args, **kwargs)
        corners = [*imgui.get_item_rect_min(), *imgui.get_item_rect_max()]
        spots.setdefault(label, []).append(corners)
        return result

    return drawn


def listen(app):
    for line in sys.stdin:
        questions.put(json.loads(line))
        app.window.wake()
    os._exit(1)  # the test has gone


def button(queue, *event, button=InputQueue._button):
    buttons[0] += 1
    button(queue, *event)


def settle(app):
    """Routine news is drawn at leisure, and may move a widget. This lays it out now."""
    if app._share:
        app.frame()
        app.frame()  # in which the console scrolls
        app._owed = max(app._owed, 1)
    return True


def step(app, step=App.step):
    if not frames[0]:
        threading.Thread(target=listen, args=[app], daemon=True).start()
        frames[0] = 1
    wait = step(app)
    if not questions.empty() and not app.input.pending and not app._owed:
        code = questions.get()
        names = {"app": app, "ui": app.ui, "session": app.ui.session, "show": app.ui.show}
        names |= {"panels": app.layout.panels, "spots": spots, "frames": frames[0], "Place": Place}
        names |= {"buttons": buttons[0], "settle": lambda: settle(app)}
        try:
            answer = {"value": eval(code, names | {"imgui": imgui})}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer, default=lambda array: array.tolist()), file=answers, flush=True)
    return wait


def frame(app, frame=App.frame):
    spots.clear()
    frame(app)
    frames[0] += 1


BUTTONS = ("button", "invisible_button", "color_button", "checkbox", "menu_item", "selectable")
BUTTONS += ("begin_combo",)
for name in (*BUTTONS, "slider_float", "color_picker4", "input_text_with_hint", "text_unformatted"):
    setattr(imgui, name, noting(getattr(imgui, name)))
App.step, App.frame, InputQueue._button = step, frame, button
sys.exit(main(["edit", *sys.argv[1:]]))
