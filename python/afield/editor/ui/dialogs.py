"""The frame round a dialog, and the dialogs that touch no files."""

from collections.abc import Callable

from imgui_bundle import imgui

from afield.editor.keys import KEYS, spelled
from afield.editor.ui import theme, widgets
from afield.editor.ui.state import Dialog, UiState
from afield.errors import Error


def draw(ui: UiState) -> None:
    dialog, screen = ui.dialog, imgui.get_io().display_size
    if dialog and not imgui.is_popup_open("dialog"):
        imgui.open_popup("dialog")
    width = min(dialog.width if dialog else 0, screen.x - 24)
    imgui.set_next_window_pos(screen / 2, imgui.Cond_.always, (0.5, 0.5))
    imgui.set_next_window_size_constraints((width, 0), (width, screen.y - 24))
    flags = imgui.WindowFlags_
    imgui.push_style_var(imgui.StyleVar_.window_padding, (22, 18))
    shown = imgui.begin_popup_modal("dialog", None, flags.no_title_bar | flags.always_auto_resize)[
        0
    ]
    imgui.pop_style_var()
    if not shown:
        return
    if dialog:
        if imgui.get_current_context().dim_bg_ratio < 1:
            ui.redraw_in(0)
        with theme.font("bold", 20):
            widgets.text(dialog.title)
        imgui.dummy((0, 4))
        dialog.draw(ui)
    if not ui.dialog:
        imgui.close_current_popup()
        ui.redraw_in(0)
    imgui.end_popup()


def close(ui: UiState) -> None:
    ui.dialog, ui.grab = None, ui.focus


def field(name: str, value: str, hint: str = "", first: bool = False) -> str:
    """A line of text that fills the dialog's width."""
    imgui.set_next_item_width(-1)
    if first and imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
    flags = imgui.InputTextFlags_.auto_select_all if first else 0
    return imgui.input_text_with_hint(f"##{name}", hint, value, flags)[1]


def buttons(
    ui: UiState,
    dialog: Dialog,
    verb: str,
    act: Callable[[], object],
    third: tuple[str, Callable[[], object]] | None = None,
) -> None:
    """Cancel, and the dialog's own verb, which Enter also gives. A refusal keeps it open."""
    if dialog.problem:
        widgets.text(dialog.problem, theme.RED, wrap=True)
    imgui.dummy((0, 6))
    if third is None:
        imgui.dummy((0, 0))
    elif imgui.button(third[0]):
        third[1]()
    width = max(widgets.width_of(verb) + 24, 90)
    widgets.to_right(98 + width)
    if imgui.button("Cancel", (90, 0)):
        close(ui)
    imgui.same_line()
    entered = imgui.is_key_pressed(imgui.Key.enter, False) and not imgui.is_window_appearing()
    if widgets.tinted(verb, width=width) or entered:
        try:
            act()
            if ui.dialog is dialog:  # and not the next question
                close(ui)
        except Error as error:
            dialog.problem = str(error)


class Naming(Dialog):
    width = 380.0

    def __init__(self, title: str, verb: str, name: str, then: Callable[[str], object]) -> None:
        self.title = title
        self._verb = verb
        self._name = name
        self._then = then

    def draw(self, ui: UiState) -> None:
        self._name = field("name", self._name, first=True)
        buttons(ui, self, self._verb, lambda: self._then(self._name.strip()))


class Keys(Dialog):
    title = "Keys"
    width = 1240.0
    _COLUMNS = (
        ["Anywhere"],
        ["The show, from anywhere", "Code"],
        ["Sheet", "Mixer", "Inspector and curves", "Outside the code"],
    )

    def draw(self, ui: UiState) -> None:
        if not imgui.begin_table("keys", len(self._COLUMNS), imgui.TableFlags_.sizing_stretch_same):
            return
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (8, 5))
        for groups in self._COLUMNS:
            imgui.table_next_column()
            widest = max(widgets.width_of(b.keys) for group in groups for b in KEYS[group])
            for group in groups:
                widgets.heading(group)
                with theme.font(size=15):
                    for binding in KEYS[group]:
                        x = imgui.get_cursor_pos_x()
                        widgets.text(spelled(binding.keys), theme.BLUE)
                        imgui.same_line()
                        imgui.set_cursor_pos_x(x + widest + 4)
                        widgets.text(binding.meaning, wrap=True)
                imgui.dummy((0, 6))
        imgui.pop_style_var()
        imgui.end_table()
        if imgui.is_mouse_clicked(0) and not imgui.is_any_item_active():
            close(ui)
