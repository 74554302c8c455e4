"""What the panels share: the workspace, the input, and which of them are on view."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from afield.editor.on_air import OnAir
from afield.editor.session import Session
from afield.editor.show_state import ShowState
from afield.editor.ui.input_queue import InputQueue, Stroke
from afield.editor.workspace import Workspace
from afield.errors import Error


class Dialog(ABC):
    title = ""
    width = 460.0
    problem = ""  # why its last attempt was refused

    @abstractmethod
    def draw(self, ui: "UiState") -> None: ...


class UiState:
    def __init__(self, workspace: Workspace, events: InputQueue) -> None:
        self.workspace = workspace
        self.input = events
        self.commands: dict[str, Callable[[], object]] = {}
        self.view = "Code"  # one of views.py's
        self.brought: list[str] = []  # panels that the layout is to bring to the front
        self.focus = "Code"  # the panel that has the keys
        self.grab = "Code"  # a panel that is to take ImGui's focus when it is next drawn
        self.dialog: Dialog | None = None
        self.curve = ""  # the parameter whose keys are on view
        self.layer: str | None = None  # previewed beside the show
        self.mapping = False  # whether a press on a control of the mixer chooses it to be learnt
        self.on_air = OnAir(self.show)  # as of this frame
        self.due = math.inf  # when a panel next needs a frame
        self.watch_until = 0.0  # until when the preview is looked at 60 times a second
        self.next_sheet: Path | None = None  # set to open it, between two frames
        self.end_show: bool | None = None  # set to close the editor

    @property
    def session(self) -> Session:
        return self.workspace.session

    @property
    def show(self) -> ShowState:
        return self.workspace.session.show

    def run(self, command: str) -> None:
        with self.refusals():
            self.commands[command]()

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Tell the user why a command was refused."""
        try:
            yield
        except Error as error:
            self.session.say(str(error), "warning")

    def bring(self, panel: str, focus: bool = False) -> None:
        self.brought.append(panel)
        if focus:
            self.focus = self.grab = panel

    def take_grab(self, panel: str) -> bool:
        """Whether the panel is to take ImGui's focus now."""
        wanted = self.grab == panel and self.dialog is None
        if wanted:
            self.grab = ""
        return wanted

    def redraw_in(self, seconds: float) -> None:
        self.due = min(self.due, time.monotonic() + seconds)


class Panel(ABC):
    """A tab of a card. It is made again for each sheet."""

    name = ""
    padded = True

    def __init__(self, ui: UiState) -> None:
        self.ui = ui
        self.session = ui.session
        self.show = ui.show

    def tools(self) -> None:  # noqa: B027
        """Draw what follows the tabs in the card's top line."""

    @abstractmethod
    def draw(self) -> None: ...

    def tick(self, visible: bool) -> bool:
        """Work between frames. True if there is something new to draw."""
        return False

    def claim(self, stroke: Stroke) -> bool:
        """Take a key, if this panel has the focus, or a button, ahead of ImGui."""
        return False

    def close(self) -> None:  # noqa: B027
        """Release what the garbage collector does not."""
