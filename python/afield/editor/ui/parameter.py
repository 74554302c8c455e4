"""One parameter's row: its name, a fitting control, and its keys and binding."""

import math
from collections.abc import Iterator
from typing import Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from afield.editor import parameters
from afield.editor.file_kinds import FILM, IMAGE
from afield.editor.ui import theme, widgets
from afield.editor.ui.dialogs import Naming
from afield.editor.ui.file_dialogs import FileDialog
from afield.editor.ui.state import UiState
from afield.protocol.events import LearnEvent
from afield.protocol.reports import ParameterState

LABEL = 112.0
_BUTTON = 24.0
_A_FILE = "a file…"
_typing: dict[int, str] = {}  # what stands in a text field, by its id, until it is finished
_HOLDERS = {
    "code": (theme.VIOLET, "Set by code, until its box next runs"),
    "live": (theme.BLUE, "Set live. Saving keeps it, and Reset lets it go"),
    "keys": (theme.AMBER, "Following its keys"),
    "saved": (theme.DIM, "As saved in sheet.toml"),
    "default": (theme.DIM, "At its default"),
}
_SOURCES = {
    "Sound": [f"sound:{name}" for name in ("level", "bass", "mid", "treble", "onset", "pulse")],
    "Sound bands": [f"sound:band/{n}" for n in range(10)],
    "Tempo": ["tempo:beat", "tempo:bar"],
}


def row(ui: UiState, address: str, name: str, verb: str = fa.ICON_FA_BOLT) -> None:
    """`verb` is the face of a trigger's button."""
    parameter = ui.show.parameters.get(address)
    if parameter is None:
        return
    imgui.push_id(address)
    colour, holder = _HOLDERS[parameter.holder]
    imgui.begin_group()
    widgets.label(name, LABEL, theme.TEXT if colour == theme.DIM else colour)
    widgets.tip(f"{address}\n{holder}")
    width = max(imgui.get_content_region_avail().x - 3 * _BUTTON - 4, 40)
    end = imgui.get_cursor_pos_x() + width + 4
    if parameter.kind == "picture":
        _picture(ui, address, parameter, width)
    elif parameter.kind == "text":
        _text(ui, address, parameter.value, width)
    elif values := _control(parameter, width, verb):
        parameters.touch(ui.session, address, values)
        ui.curve = address
    imgui.same_line()
    imgui.set_cursor_pos_x(end)
    with ui.refusals():
        _buttons(ui, address, parameter)
    imgui.end_group()
    if imgui.is_item_hovered() and imgui.is_mouse_clicked(1):
        imgui.open_popup("menu")
    if imgui.begin_popup("menu"):
        _menu(ui, address, parameter)
        imgui.end_popup()
    _binding(ui, address, parameter)
    imgui.pop_id()


def _picture(ui: UiState, address: str, parameter: ParameterState, width: float) -> None:
    def choose(name: str) -> None:
        parameters.touch_picture(ui.session, address, name)
        ui.curve = address

    def offered() -> Iterator[str]:
        names = parameters.pictures_for(ui.show, address)
        yield from dict.fromkeys([_A_FILE, *parameters.picture_files(ui.session.sheet), *names])

    picked = widgets.choice("picture", parameter.value, offered(), width)
    if picked == _A_FILE:
        path = parameter.value if "." in parameter.value else ""
        suffixes, root = (*IMAGE.suffixes, *FILM.suffixes), ui.session.sheet.root
        ui.dialog = FileDialog(f"A picture for {address}", "Use", suffixes, root, path, choose)
    elif picked:
        choose(picked)


def _text(ui: UiState, address: str, value: str, width: float) -> None:
    """It is set when Enter is pressed or it is left, so that nobody sees it half typed."""
    key, context = imgui.get_id("##words"), imgui.get_current_context()
    if key not in (context.active_id, context.active_id_previous_frame):
        _typing.pop(key, None)  # it went out of view half typed
    if "\n" in value:
        size = (width, imgui.get_text_line_height() * min(value.count("\n") + 1, 4) + 8)
        changed, typed = imgui.input_text_multiline("##words", _typing.get(key, value), size)
    else:
        imgui.set_next_item_width(width)
        changed, typed = imgui.input_text_with_hint("##words", "Text", _typing.get(key, value))
    if changed:
        _typing[key] = typed
    if not imgui.is_item_active() and (finished := _typing.pop(key, value)) != value:
        parameters.set_live(ui.session, address, finished)
        ui.curve = address


def _control(parameter: ParameterState, width: float, verb: str) -> list[float] | None:
    values = parameters.numbers(parameter, parameter.value)
    match parameter.kind:
        case "toggle":
            changed, on = imgui.checkbox("##toggle", bool(values[0]))
            return [float(on)] if changed else None
        case "trigger":
            return [1.0] if imgui.button(f"{verb}##trigger", (width, 0)) else None
        case "choice":
            choices = parameter.choices
            picked = widgets.choice("choice", choices[int(values[0])], choices, width)
            return None if picked is None else [float(choices.index(picked))]
        case "color":
            red, green, blue, alpha = [*values, 1.0][:4]
            flags = imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_drag_drop
            if imgui.color_button("##colour", (red, green, blue, alpha), flags, (width, 0)):
                imgui.open_popup("colour")
            if not imgui.begin_popup("colour"):
                return None
            picked_colour = widgets.colour_picker(values)
            imgui.end_popup()
            return picked_colour
    return _sliders(parameter, values, width)


def _sliders(parameter: ParameterState, values: list[float], width: float) -> list[float] | None:
    moved = None
    if len(values) == 2 and parameter.range:
        width -= _BUTTON + 4
        if widgets.flat(fa.ICON_FA_CROSSHAIRS, "An XY pad", width=_BUTTON):
            imgui.open_popup("pad")
        if imgui.begin_popup("pad"):
            moved = widgets.pad(values, *parameter.range)
            imgui.end_popup()
        imgui.same_line(0, 4)
    each = (width - 4 * (len(values) - 1)) / len(values)
    for n, value in enumerate(values):
        if n:
            imgui.same_line(0, 4)
        new = _slider(f"##{n}", parameter, value, each)
        if new is not None and math.isfinite(new):
            moved = [*values[:n], new, *values[n + 1 :]]
    return moved


def _slider(name: str, parameter: ParameterState, value: float, width: float) -> float | None:
    whole = parameter.kind == "int"
    shape = "%.0f" if whole else "%.3g" if width < 90 and abs(value) < 1000 else "%.4g"
    imgui.set_next_item_width(width)
    if not parameter.range:
        scale = max(abs(n) for n in (*parameters.numbers(parameter, parameter.default), value))
        speed = max(scale / 200, 0.1) if whole else (scale or 1) / 200
        changed, new = imgui.drag_float(name, value, speed, format="%.0f" if whole else "%.6g")
        return new if changed else None
    low, high = parameter.range
    logarithmic = parameter.log and low > 0
    level = (lambda n: math.log(max(n, low))) if logarithmic else float
    along = min(max((level(value) - level(low)) / (level(high) - level(low) or 1), 0), 1)
    at, draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    bottom = at.y + imgui.get_frame_height()
    draw.push_clip_rect(at, (at.x + width * along, bottom), True)
    draw.add_rect_filled(at, (at.x + width, bottom), theme.faded(theme.BLUE, 0.25), 5)
    draw.pop_clip_rect()
    flags = imgui.SliderFlags_.logarithmic if logarithmic else 0
    with widgets.colours(slider_grab=theme.CLEAR, slider_grab_active=theme.CLEAR):
        changed, new = imgui.slider_float(name, value, low, high, shape, flags)
    return new if changed else None


def _buttons(ui: UiState, address: str, parameter: ParameterState) -> None:
    session, show = ui.session, ui.show
    keys = parameters.keys_of(show, address)
    if widgets.flat("##key", "Set a key at the playhead", width=_BUTTON):
        parameters.set_key(session, address)
        ui.curve = address
        ui.bring("Curves")
    centre = (imgui.get_item_rect_min() + imgui.get_item_rect_max()) / 2
    keyed = parameters.key_at(keys, show.clock.x) is not None
    widgets.diamond((centre.x, centre.y), 5, theme.AMBER if keys else theme.FAINT, keyed)
    imgui.same_line(0, 0)
    moved = parameter.holder in ("live", "saved")
    if widgets.flat(fa.ICON_FA_ROTATE_LEFT, "Reset", theme.DIM if moved else theme.LINE, _BUTTON):
        parameters.reset(session, address)
    imgui.same_line(0, 0)
    if widgets.flat(fa.ICON_FA_ELLIPSIS, "Keys, MIDI and OSC", theme.FAINT, _BUTTON):
        imgui.open_popup("menu")


def control_menu(ui: UiState, address: str) -> None:
    """All that a row offers, for a control that has no row."""
    parameter = ui.show.parameters[address]
    if widgets.menu_item("Set a key at the playhead"):
        parameters.set_key(ui.session, address)
        ui.curve = address
    _menu(ui, address, parameter)
    if binding := parameters.binding_of(ui.show, address):
        imgui.separator()
        widgets.text(f"{fa.ICON_FA_LINK}  {binding['from']}", theme.GREEN)
        _binding_popup(ui, address, parameter, binding)


def _menu(ui: UiState, address: str, parameter: ParameterState) -> None:
    session = ui.session
    if widgets.menu_item("Show its curve"):
        ui.curve = address
        ui.bring("Curves")
    if widgets.menu_item("Delete its keys", enabled=bool(parameters.keys_of(ui.show, address))):
        parameters.write_keys(session, address, [], "unkey")
    if parameter.file in session.documents and widgets.menu_item("Go to its line"):
        session.open(parameter.file, parameter.line)
    if parameter.kind == "picture":
        return  # a control gives numbers, which name no picture
    imgui.separator()
    if parameter.kind == "text":
        widgets.text(f"OSC sets it at /{address.replace('.', '/')}", theme.DIM)
        return
    if widgets.menu_item("Learn from MIDI, OSC or a key"):
        session.post(LearnEvent(address))
    for words, sources in _SOURCES.items():
        if imgui.begin_menu(words):
            for source in sources:
                if widgets.menu_item(source):
                    parameters.learned(session, address, source)
            imgui.end_menu()
    if widgets.menu_item("Type a source…"):
        ui.dialog = Naming(
            f"Bind {parameters.title(address)}",
            "Bind",
            "midi:cc/1/74",
            lambda s: parameters.learned(session, address, s),
        )


def _binding(ui: UiState, address: str, parameter: ParameterState) -> None:
    session, binding = ui.session, parameters.binding_of(ui.show, address)
    learning = ui.show.set.learning == address
    colour = theme.RED if parameter.kind == "picture" else theme.GREEN
    if not (learning or binding):
        return
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + LABEL)
    with theme.font(size=theme.SMALL_SIZE):
        if learning:
            if widgets.tinted("Move a control, or press a key…", colour=theme.AMBER):
                session.post(LearnEvent())
        elif binding and widgets.tinted(
            f"{fa.ICON_FA_LINK}  {binding['from']}###bound", colour=colour
        ):
            imgui.open_popup("binding")
    if binding and imgui.begin_popup("binding"):
        _binding_popup(ui, address, parameter, binding)
        imgui.end_popup()


def _binding_popup(
    ui: UiState, address: str, parameter: ParameterState, binding: dict[str, Any]
) -> None:
    session = ui.session
    if parameter.kind == "picture":
        widgets.text("A picture cannot follow a control", theme.DIM)
    elif parameter.kind == "text":
        widgets.text("Text follows the strings of an OSC address", theme.DIM)
    elif changes := _binding_options(binding, parameter):
        parameters.bind(session, address, binding | changes)
    if parameters.entry(ui.show, "bind", address):
        words = f"Back to {parameter.source}" if parameter.source else "Unbind"
        if widgets.tinted(words, colour=theme.RED):
            parameters.bind(session, address, None)
    else:
        place = f"{parameter.file}:{parameter.line}"
        widgets.text(f"Bound by its comment, at {place}", theme.DIM)


def _binding_options(binding: dict[str, Any], parameter: ParameterState) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    low, high = binding.get("range") or parameter.range or (0.0, 1.0)
    if (typed := widgets.number("From", low, 90)) is not None:
        changes["range"] = [typed, high]
    if (typed := widgets.number("To", high, 90)) is not None:
        changes["range"] = [low, typed]
    if (typed := widgets.number("Smooth, s", binding.get("smooth", 0.0), 90)) is not None:
        changes["smooth"] = max(typed, 0.0)
    names = list("xyzw"[: len(parameters.numbers(parameter, parameter.value))])
    if len(names) > 1:
        widgets.label("Moves", 90)
        now = names[binding["component"] % len(names)] if "component" in binding else "all"
        if picked := widgets.choice("component", now, names, 100):
            changes["component"] = names.index(picked)
    changed, soft = imgui.checkbox("Soft takeover", bool(binding.get("takeover")))
    widgets.tip("The control does nothing until it has passed the present value")
    return changes | ({"takeover": soft} if changed else {})
