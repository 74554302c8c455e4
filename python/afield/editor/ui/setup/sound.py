"""The set-up's section for sound: where it comes from and goes, with a meter and a spectrum."""

import math

from imgui_bundle import ImVec2, imgui

from afield.editor.ui import theme, widgets
from afield.editor.ui.setup.section import LABEL, Section, choose, state

_UNSET, _DEFAULT = "What the boxes open", "default"
_FLOOR = -60.0  # decibels, at the meter's left and the spectrum's foot
_SPECTRUM_HEIGHT = 64.0
_MARKS = {100: "100 Hz", 1000: "1 kHz", 10_000: "10 kHz"}


class SoundSection(Section):
    title = "Sound"

    def draw(self) -> None:
        table, devices = self.show.settings.get("sound", {}), self.found.devices
        now = table.get("file") or table.get("device") or _UNSET
        options = list(dict.fromkeys([_UNSET, _DEFAULT, *devices.inputs, now]))
        if (picked := choose("Input", now, options)) and picked != now:
            self.change("sound", file=None, device=None if picked == _UNSET else picked)
        if now != _UNSET:
            gain = widgets.number("Gain", table.get("gain", 1.0), LABEL, 64)
            widgets.tip("Multiplies what is analysed. Raise it for a quiet microphone")
            if gain is not None:
                self.change("sound", gain=min(max(gain, 0.0), 1000.0))
        self._meter()
        self._spectrum()
        now = table.get("output", _DEFAULT)
        if picked := choose("Output", now, list(dict.fromkeys([_DEFAULT, *devices.outputs, now]))):
            self.change("sound", output=None if picked == _DEFAULT else picked)
        if devices.no_sound:
            state("", devices.no_sound, theme.AMBER)

    def _meter(self) -> None:
        heard = self.found.inputs
        if heard.level is None or not heard.available:
            missing = heard.level is not None
            words = "Waiting for the device" if missing else "No sound is open"
            state("Level", words, theme.AMBER if missing else theme.FAINT)
            return
        widgets.label("Level", LABEL)
        low, draw = imgui.get_cursor_screen_pos() + ImVec2(0, 6), imgui.get_window_draw_list()
        width = max(imgui.get_content_region_avail().x - 60, 1)
        colour = theme.RED if heard.peak >= 0.999 else theme.GREEN
        draw.add_rect_filled(low, low + ImVec2(width, 12), theme.RAISED, 3)
        if length := width * _height(heard.level):
            draw.add_rect_filled(low, low + ImVec2(length, 12), colour, 3)
        peak = low + ImVec2(width * _height(heard.peak), 0)
        draw.add_rect_filled(peak - ImVec2(1, 0), peak + ImVec2(1, 12), theme.TEXT)
        imgui.dummy((width, 0))
        imgui.same_line()
        words = f"{20 * math.log10(heard.level):.0f} dB" if _height(heard.level) else "Silent"
        widgets.text(words, theme.DIM)

    def _spectrum(self) -> None:
        """The bands are equal steps of pitch, over the ten octaves from 20 Hz."""
        if not (bands := self.found.inputs.bands):
            return
        widgets.label("Spectrum", LABEL)
        low, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        imgui.dummy((width, _SPECTRUM_HEIGHT + 16))
        draw, foot = imgui.get_window_draw_list(), low.y + _SPECTRUM_HEIGHT
        for number, amplitude in enumerate(bands):
            left, right = (round(low.x + width * n / len(bands)) for n in (number, number + 1))
            top = foot - max(_SPECTRUM_HEIGHT * _height(amplitude), 1)
            draw.add_rect_filled((left, top), (right - 1, foot), theme.faded(theme.BLUE, 0.8))
        with theme.font(size=12):
            for hertz, words in _MARKS.items():
                x = low.x + width * math.log2(hertz / 20) / 10 - widgets.width_of(words) / 2
                draw.add_text((round(x), foot + 2), theme.FAINT, words)


def _height(amplitude: float) -> float:
    """From 0 to 1, in decibels."""
    return min(max(1 - 20 * math.log10(max(amplitude, 1e-9)) / _FLOOR, 0.0), 1.0)
