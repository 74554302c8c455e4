"""The editor's colours, fonts and measures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fontpkg_inter
import fontpkg_jetbrains_mono
import imgui_bundle
from imgui_bundle import ImVec2, ImVec4, imgui


def _rgb(code: int) -> int:
    return imgui_bundle.IM_COL32(code >> 16, code >> 8 & 255, code & 255, 255)


def faded(colour: int, alpha: float) -> int:
    return colour & 0xFFFFFF | round(alpha * 255) << 24


def floats(colour: int) -> ImVec4:
    return imgui.color_convert_u32_to_float4(colour)


BACK = _rgb(0x0D0F13)
CARD = _rgb(0x161920)
WELL = _rgb(0x11131A)
RAISED = _rgb(0x222733)
LINE = _rgb(0x2A303D)
FAINT = _rgb(0x5A6478)
DIM = _rgb(0x8C96AA)
TEXT = _rgb(0xDAE0EB)
WHITE = _rgb(0xFFFFFF)
BLUE = _rgb(0x74B4FF)
CYAN = _rgb(0x7AD4DC)
GREEN = _rgb(0x7DD6A4)
AMBER = _rgb(0xF2C078)
RED = _rgb(0xFF7E88)
VIOLET = _rgb(0xC4A4F8)
PINK = _rgb(0xF59AC8)
COMMENT = _rgb(0x78849B)
CAP = _rgb(0xB4BDCE)  # a fader's
CLEAR = 0

LEVELS = {"print": TEXT, "warning": AMBER, "error": RED, "input": BLUE}
CONDITIONS = {
    "on air": GREEN,
    "blacked out": BLUE,
    "off air": BLUE,
    "stopped": FAINT,
    "building": VIOLET,
    "waiting": AMBER,
    "busy": AMBER,
    "failed": RED,
    "disabled": RED,
}
COMPONENTS = (RED, GREEN, BLUE, AMBER)

TEXT_SIZE = 16.0
SMALL_SIZE = 14.0
CODE_SIZE = 18.0
GAP = 6.0  # between cards
PAD = 12.0  # inside them
ROUNDING = 8.0

_SEMIBOLD = 6 << 16  # FreeType's way to name the sixth instance of a variable font
_fonts: dict[str, imgui.ImFont] = {}


@contextmanager
def font(face: str = "text", size: float = TEXT_SIZE) -> Iterator[None]:
    """`face` is "text", "bold" or "code"."""
    imgui.push_font(_fonts[face], size)
    yield
    imgui.pop_font()


def fonts(*faces: str) -> list[imgui.ImFont]:
    """These, or else all."""
    return [_fonts[face] for face in faces or _fonts]


def apply() -> None:
    _load_fonts()
    style = imgui.get_style()
    style.font_size_base = TEXT_SIZE
    style.window_padding = ImVec2(PAD, 10)
    style.frame_padding = ImVec2(8, 4)
    style.item_spacing = ImVec2(8, 6)
    style.item_inner_spacing = ImVec2(4, 4)
    style.cell_padding = ImVec2(6, 3)
    style.window_rounding = style.popup_rounding = ROUNDING
    style.frame_rounding = style.grab_rounding = 5
    style.selectable_rounding = style.menu_item_rounding = 4
    style.scrollbar_size, style.scrollbar_padding = 11, 3
    style.input_text_cursor_size = 2
    style.disabled_alpha = 0.4
    style.hover_flags_for_tooltip_mouse = (
        imgui.HoveredFlags_.delay_normal | imgui.HoveredFlags_.allow_when_disabled
    )
    for colour, names in (
        (TEXT, "text"),
        (DIM, "text_disabled"),
        (_rgb(0x1C2029), "window_bg popup_bg"),
        (CLEAR, "child_bg menu_bar_bg scrollbar_bg border_shadow table_header_bg table_row_bg"),
        (CLEAR, "nav_cursor resize_grip"),
        (LINE, "border separator table_border_light table_border_strong"),
        (faded(_rgb(0xA0B4E0), 0.09), "frame_bg button checkbox_selected_bg"),
        (faded(_rgb(0xA0B4E0), 0.16), "frame_bg_hovered button_hovered header_hovered"),
        (faded(_rgb(0xA0B4E0), 0.22), "frame_bg_active button_active header_active scrollbar_grab"),
        (faded(WHITE, 0.02), "table_row_bg_alt"),
        (FAINT, "scrollbar_grab_hovered scrollbar_grab_active"),
        (faded(BLUE, 0.2), "header"),
        (faded(BLUE, 0.3), "text_selected_bg"),
        (BLUE, "check_mark slider_grab slider_grab_active text_link input_text_cursor"),
        (faded(BLUE, 0.6), "plot_histogram"),
        (faded(BACK, 0.7), "modal_window_dim_bg"),
    ):
        for name in names.split():
            style.set_color_(imgui.Col_[name], floats(colour))


def _load_fonts() -> None:
    atlas = imgui.get_io().fonts
    icons = Path(imgui_bundle.__file__).parent / "assets/fonts/Font_Awesome_6_Free-Solid-900.otf"
    inter = fontpkg_inter.ROOT / "files/Inter[opsz,wght].ttf"
    mono = fontpkg_jetbrains_mono.ROOT / "files/JetBrainsMono[wght].ttf"
    for face, path, instance in (("text", inter, 0), ("bold", inter, _SEMIBOLD), ("code", mono, 0)):
        config = imgui.ImFontConfig()
        config.font_no = instance
        config.glyph_offset = ImVec2(0, face == "code")  # the code widget adds its leading below
        _fonts[face] = atlas.add_font_from_file_ttf(str(path), TEXT_SIZE, config)
        config = imgui.ImFontConfig()
        config.merge_mode = True
        config.glyph_min_advance_x = TEXT_SIZE * 0.75
        atlas.add_font_from_file_ttf(str(icons), TEXT_SIZE * 0.75, config)
