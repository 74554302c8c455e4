"""Small pieces that many panels draw."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from imgui_bundle import ImVec2, imgui

from afield.editor.ui import theme

Point = tuple[float, float]

_NO_ARROW = imgui.ComboFlags_.no_arrow_button
_typed: dict[int, float] = {}  # what stands in a number that is being typed


@contextmanager
def colours(**by_name: int) -> Iterator[None]:
    for name, colour in by_name.items():
        imgui.push_style_color(imgui.Col_[name], colour)
    yield
    imgui.pop_style_color(len(by_name))


def text(words: str, colour: int = theme.TEXT, wrap: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.push_text_wrap_pos(0.0 if wrap else -1.0)
    imgui.text_unformatted(words)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def label(words: str, width: float = 0.0, colour: int = theme.DIM) -> None:
    """Words level with the control that follows them, `width` points on."""
    x = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    text(shortened(words, width - 8) if width else words, colour)
    imgui.same_line()
    if width:
        imgui.set_cursor_pos_x(x + width)


def heading(words: str) -> None:
    imgui.dummy((0, 2))
    with theme.font("bold", 13):
        text(words.upper(), theme.FAINT)


def width_of(words: str) -> float:
    return imgui.calc_text_size(words).x


def shortened(words: str, width: float) -> str:
    if (whole := width_of(words)) <= width:
        return words
    keep = int(len(words) * width / whole)
    while keep > 0 and width_of(words[:keep] + "…") > width:
        keep -= 1
    return words[: max(keep, 0)] + "…"


def tip(words: str) -> None:
    if words and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(440)
        imgui.text_unformatted(words)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def flat(words: str, hint: str = "", colour: int = theme.DIM, width: float = 0.0) -> bool:
    """A button with no face until it is pointed at."""
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (0 if width else 8, 4))
    with colours(button=theme.CLEAR, text=colour):
        pressed = imgui.button(words, (width, 0))
    imgui.pop_style_var()
    tip(hint)
    return pressed


def tinted(words: str, hint: str = "", colour: int = theme.BLUE, width: float = 0.0) -> bool:
    """The button that matters most where it stands, or one that is switched on."""
    faces = {"button": 0.16, "button_hovered": 0.26, "button_active": 0.36}
    with colours(text=colour, **{name: theme.faded(colour, a) for name, a in faces.items()}):
        pressed = imgui.button(words, (width, 0))
    tip(hint)
    return pressed


def switch(words: str, on: bool, hint: str = "", colour: int = theme.BLUE) -> bool:
    """True when it is pressed."""
    return tinted(words, hint, colour) if on else flat(words, hint)


def tab(words: str, current: bool, colour: int | None = None) -> bool:
    pressed = flat(words, colour=colour or (theme.TEXT if current else theme.DIM))
    if current:
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        ends = (low.x + 8, high.y + 3), (high.x - 8, high.y + 5)
        imgui.get_window_draw_list().add_rect_filled(*ends, theme.BLUE, 1)
    imgui.same_line(0, 2)
    return pressed


def to_right(width: float) -> None:
    """Carry on along this line, `width` points from its end."""
    imgui.same_line()
    spare = imgui.get_content_region_avail().x - width
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))


def menu_item(words: str, keys: str = "", on: bool = False, enabled: bool = True) -> bool:
    return imgui.menu_item(words, keys, on, enabled)[0]


def choice(name: str, current: str, options: Iterable[str], width: float) -> str | None:
    """A drop-down list. It gives the option just picked, and reads `options` only while open."""
    picked = None
    imgui.set_next_item_width(width)
    low, draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    opened = imgui.begin_combo(f"##{name}", shortened(current, width - 30), _NO_ARROW)
    x, y = low.x + width - 13, low.y + 12
    draw.add_polyline([(x - 4, y - 2), (x, y + 2), (x + 4, y - 2)], theme.DIM, 1.5, 0)
    if opened:
        for option in options:
            if imgui.selectable(option, option == current)[0]:
                picked = option
        imgui.end_combo()
    return picked


def number(
    words: str, value: float, indent: float = 0.0, width: float = 100.0, form: str = "%g"
) -> float | None:
    """A labelled number to type. It gives the new one when Enter is pressed or it is left."""
    label(words, indent)
    return bare_number(words, value, width, form)


def bare_number(name: str, value: float, width: float, form: str = "%g") -> float | None:
    """The same, with no label."""
    imgui.set_next_item_width(width)
    changed, typed = imgui.input_double(f"##{name}", value, format=form)
    if changed:
        _typed[imgui.get_item_id()] = typed
    finished = _typed.pop(imgui.get_item_id(), None) if imgui.is_item_deactivated() else None
    return finished if finished is not None and math.isfinite(finished) else None


def empty(*lines: str) -> None:
    """Say, in the middle of a panel, why there is nothing in it."""
    low, size = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
    y = low.y + (size.y - 22 * len(lines)) / 2
    for n, line in enumerate(lines):
        line = shortened(line, size.x - 16)
        at = round(low.x + (size.x - width_of(line)) / 2), round(y + 22 * n)
        imgui.get_window_draw_list().add_text(at, theme.FAINT if n else theme.DIM, line)
    imgui.dummy((0, 0))


def diamond(centre: Point, radius: float, colour: int, filled: bool = True) -> None:
    x, y = centre
    corners = (x, y - radius), (x + radius, y), (x, y + radius), (x - radius, y)
    draw = imgui.get_window_draw_list()
    (draw.add_quad_filled if filled else draw.add_quad)(*corners, colour)


def surface(name: str) -> tuple[ImVec2, ImVec2]:
    """Take the rest of the panel for the pointer, with any button, and give its corners."""
    low, size = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
    size = ImVec2(max(size.x, 1), max(size.y, 1))
    imgui.invisible_button(name, size, imgui.ButtonFlags_.mouse_button_mask_)
    return low, low + size


def pad(values: Sequence[float], low: float, high: float, side: float = 200) -> list[float] | None:
    """An XY pad, with y upwards. It gives the new pair while it is held."""
    at, draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    imgui.invisible_button("pad", (side, side))
    moved = None
    if imgui.is_item_active():
        along = (imgui.get_mouse_pos() - at) / side
        values = moved = [low + (high - low) * min(max(n, 0), 1) for n in (along.x, 1 - along.y)]
    draw.add_rect_filled(at, at + ImVec2(side, side), theme.WELL, 5)
    for step in (side / 4, side / 2, side * 3 / 4):
        draw.add_line((at.x + step, at.y), (at.x + step, at.y + side), theme.RAISED)
        draw.add_line((at.x, at.y + step), (at.x + side, at.y + step), theme.RAISED)
    x, y = (min(max((n - low) / (high - low or 1), 0), 1) * side for n in values)
    x, y, guide = at.x + x, at.y + side - y, theme.faded(theme.BLUE, 0.35)
    draw.add_line((x, at.y), (x, at.y + side), guide)
    draw.add_line((at.x, y), (at.x + side, y), guide)
    draw.add_circle_filled((x, y), 6, theme.BLUE)
    text(f"{values[0]:.4g}, {values[1]:.4g}", theme.DIM)
    return moved


def colour_picker(values: Sequence[float]) -> list[float] | None:
    """For three numbers or four. It gives the new ones when they change."""
    flags = imgui.ColorEditFlags_
    style = flags.no_side_preview | flags.no_small_preview | flags.float | flags.display_rgb
    style |= flags.alpha_bar if len(values) == 4 else flags.no_alpha
    imgui.set_next_item_width(240)
    changed, picked = imgui.color_picker4("##picker", [*values, 1.0][:4], style)
    return picked[: len(values)] if changed else None


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10 and so on, or of their tenths, that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * n for n in (1, 2, 5, 10) if power * n >= least)
