"""Adds the system's fonts to the editor's own, each when a letter first needs it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from imgui_bundle import imgui

from afield.editor.ui import theme
from afield.editor.ui.state import UiState

_MOST_FONTS = 48  # each is read whole, and some take 20 MB
_ENTRIES = 200  # of the console, from its end
_ALEF = ord("\N{ARABIC LETTER ALEF}")
_EMOJI_SCALE = 0.8  # which fits two cells of code


class FallbackFonts:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._added = 0

    def cover(self, texts: Iterable[str]) -> None:
        """Call it between frames."""
        new = {it for text in texts if not text.isascii() for it in _letters_of(text) - self._seen}
        self._seen |= new
        if lacking := _lacking(new):
            self._add_for(lacking)

    def _add_for(self, letters: set[str]) -> None:
        import uharfbuzz

        from afield import _stencils
        from afield._system_fonts import by_fitness

        if not self._added:
            # Code gives each of Arabic's letters one cell, which only such a font keeps to.
            fixed = (it for it in by_fitness(None) if "mono" in it.family)
            for each in islice((it for it in fixed if _ALEF in it.face.unicodes), 1):
                _merge(each.path, each.number, theme.fonts("code"))
                self._added += 1
        for each in by_fitness(None):
            font = uharfbuzz.Font(each.face)
            covered = {letter for letter in letters if font.get_nominal_glyph(ord(letter))}
            if not covered or self._added >= _MOST_FONTS:
                continue
            if each.face.has_color_png:  # which has one size, and ImGui does not scale it
                with TemporaryDirectory() as folder:
                    _stencils.write_font(Path(folder, "stencils.ttf"), font, covered)
                    _merge(Path(folder, "stencils.ttf"), 0, theme.fonts(), _EMOJI_SCALE)
            else:
                _merge(each.path, each.number, theme.fonts())
            self._added += 1
            if not (letters := letters - covered):
                return


def _lacking(letters: set[str]) -> set[str]:
    return {it for it in letters for font in theme.fonts() if not font.is_glyph_in_font(ord(it))}


def _merge(path: Path, number: int, fonts: Iterable[imgui.ImFont], scale: float = 1) -> None:
    for font in fonts:
        config = imgui.ImFontConfig()
        config.merge_mode, config.dst_font, config.font_no = True, font, number
        config.extra_size_scale = scale
        imgui.get_io().fonts.add_font_from_file_ttf(str(path), theme.TEXT_SIZE, config)


@lru_cache(maxsize=512)
def _letters_of(text: str) -> frozenset[str]:
    return frozenset(letter for letter in set(text) if letter > "\x7f" and letter.isprintable())


def texts_on_view(ui: UiState) -> Iterator[str]:
    """All of the user's own words that the next frame may draw."""
    session, show = ui.session, ui.show
    yield from (ui.input.typed, str(session.sheet.path), session.notice.text, *session.documents)
    for path in (session.path, session.sheet.settings_file):
        if path in session.documents:
            yield session.documents[path].text
    for address, parameter in show.parameters.items():
        yield from (address, *parameter.choices)
        if isinstance(parameter.value, str):
            yield parameter.value
    yield from (entry.text for entry in islice(reversed(session.log.entries), _ENTRIES))
