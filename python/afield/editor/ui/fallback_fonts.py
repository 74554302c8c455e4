"""Adds the system's fonts to the editor's own, each when one of its letters first has to be drawn."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from imgui_bundle import imgui

from afield.editor.ui import theme
from afield.editor.ui.state import UiState

_MOST_FONTS = 24  # each is read whole, and some take 20 MB
_ENTRIES = 200  # of the console, from its end


class FallbackFonts:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._added: set[tuple[Path, int]] = set()

    def cover(self, texts: Iterable[str]) -> bool:
        """Call it between frames. True if a font was added."""
        count = len(self._added)
        for text in texts:
            for letter in () if text.isascii() else _letters_of(text) - self._seen:
                self._seen.add(letter)
                if not all(font.is_glyph_in_font(ord(letter)) for font in theme.fonts()):
                    self._add_for(letter)
        return len(self._added) > count

    def _add_for(self, letter: str) -> None:
        import uharfbuzz

        from afield._system_fonts import by_fitness

        for each in by_fitness(None) if len(self._added) < _MOST_FONTS else ():
            # A font of bitmaps has them at one size, which ImGui does not scale.
            if each.face.has_color_png or not uharfbuzz.Font(each.face).get_nominal_glyph(
                ord(letter)
            ):
                continue
            if (each.path, each.number) not in self._added:
                self._added.add((each.path, each.number))
                for font in theme.fonts():
                    config = imgui.ImFontConfig()
                    config.merge_mode, config.dst_font, config.font_no = True, font, each.number
                    imgui.get_io().fonts.add_font_from_file_ttf(
                        str(each.path), theme.TEXT_SIZE, config
                    )
            return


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
