"""Typefaces for shaping.py: afield's own, files, and the system's. HarfBuzz reads them."""

import functools
import os
import unicodedata
from pathlib import Path
from typing import Any

import fontpkg_inter
import fontpkg_jetbrains_mono
import uharfbuzz

from afield import _engine, _stencils
from afield._system_fonts import by_fitness
from afield.errors import Error

#: HarfBuzz's.
Font = Any

_SHIPPED = {
    "sans": fontpkg_inter.ROOT / "files/Inter[opsz,wght].ttf",
    "mono": fontpkg_jetbrains_mono.ROOT / "files/JetBrainsMono[wght].ttf",
}


def font_file(font: str | os.PathLike[str]) -> Path:
    """The file of "sans", of "mono", or at a path relative to the sheet."""
    return Path(_SHIPPED.get(os.fspath(font)) or _engine.resolvePath(font))


def font_named(name: str | os.PathLike[str], weight: float | None) -> Font:
    """One of afield's own, a file, or else an installed family."""
    path = font_file(name)
    try:
        return _font_in(path, path.stat().st_mtime_ns, weight)
    except OSError as error:
        if found := installed_family(os.fspath(name), weight):
            return found
        raise Error(
            f'cannot read the font {path} ({error.strerror}): a font is "sans", "mono", a file, '
            "or the name of a family that is installed"
        ) from None


def installed_family(name: str, weight: float | None) -> Font | None:
    faces = (it.face for it in by_fitness(weight) if it.family == name.casefold())
    return next((_font_of(face, weight) for face in faces), None)


def covers(font: Font, letters: str) -> bool:
    """HarfBuzz puts an accent and its letter together, or takes them apart, as the font needs."""
    forms = (letters, unicodedata.normalize("NFC", letters), unicodedata.normalize("NFD", letters))
    return any(all(font.get_nominal_glyph(ord(it)) for it in form) for form in forms)


@functools.lru_cache(maxsize=16384)
def fallback(letters: str, weight: float | None) -> Font | None:
    """The best font that can draw them. One whose glyphs are all layers of colours cannot."""
    own = [font_named(name, weight) for name in _SHIPPED]
    for font in (*own, *(_font_of(it.face, weight) for it in by_fitness(weight))):
        if covers(font, letters):
            first = font.get_nominal_glyph(ord(letters[0]))
            if not first or not glyph(font, first)._empty:
                return font
    return None


@functools.lru_cache(maxsize=32)
def _font_in(path: Path, changed: int, weight: float | None) -> Font:
    face = uharfbuzz.Face(path.read_bytes())
    if not face.glyph_count:
        raise Error(f"{path} is not a TrueType or OpenType font")
    return _font_of.__wrapped__(face, weight)


@functools.lru_cache(maxsize=8192)
def _font_of(face: Any, weight: float | None) -> Font:
    font = uharfbuzz.Font(face)
    if weight is not None:
        font.set_variations({"wght": weight})
    return font


class _Outline(_engine.Path):
    """A line with the names that HarfBuzz and fontTools give a pen."""

    curveTo = _engine.Path.cubicTo
    qCurveTo = _engine.Path.quadTo
    closePath = _engine.Path.close


@functools.lru_cache(maxsize=4096)
def glyph(font: Font, index: int) -> _engine.Path:
    """In the font's own units. It is shared, so only copy it."""
    outline = _Outline()
    font.draw_glyph_with_pen(index, outline)
    if font.face.has_color_png and outline._empty:
        _stencils.draw(font, index, outline)
    return outline
