"""Text as outlines. A row is cut into runs of one direction, script and font, for HarfBuzz."""

import itertools
import os
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import uharfbuzz

from afield import _engine
from afield.api import fonts
from afield.api.per_run import once_a_run
from afield.errors import ArgumentError

MAX_LETTERS = 50_000
LEADING = 1.25  # ems

_ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
#: These are shaped alike, so a run of all three keeps its kerning.
_ALIKE = {"Cyrl": "Latn", "Grek": "Latn"}
#: Spaces, digits, punctuation and accents, which take the script of what is before them.
_NO_SCRIPT = ("Zyyy", "Zinh", "Zzzz")


class _Run(NamedTuple):
    start: int
    end: int
    level: int
    font: fonts.Font


#: An outline, with its x, its y and its scale, as a line's `_stamp` takes them.
Stamp = tuple[_engine.Path, float, float, float]


class Row(NamedTuple):
    """Its glyphs, and how far they advance, in ems."""

    glyphs: list[Stamp]
    width: float


def outlines(
    text: str, name: str | os.PathLike[str], weight: float | None, align: str
) -> list[Stamp]:
    """In ems from the first baseline."""
    if align not in _ALIGNMENTS:
        raise ArgumentError(f'align is "left", "center" or "right", not {align!r:.40}')
    _check_length(text)
    font = fonts.font_named(name, weight)
    placed: list[Stamp] = []
    for number, line in enumerate(text.expandtabs(4).splitlines()):
        glyphs, width = shape(line, font, weight)
        left, down = _ALIGNMENTS[align] * width, number * LEADING
        placed += [(glyph, x - left, y - down, scale) for glyph, x, y, scale in glyphs]
    return placed


def shape(row: str, font: fonts.Font, weight: float | None) -> Row:
    """What `font` lacks comes from another of this weight, and what all lack is reported."""
    _check_length(row)
    # A surrogate is no letter, and cannot be handed on.
    row = row.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    codes = [ord(letter) for letter in row]
    glyphs, missing, width = [], "", 0.0
    for run in _as_seen(list(_runs(row, font, weight))):
        shaped = uharfbuzz.Buffer()
        # With its neighbours, which decide how Arabic letters join.
        before = min(run.start, 5)
        shaped.add_codepoints(codes[run.start - before : run.end + 5], before, run.end - run.start)
        shaped.direction = "rtl" if run.level % 2 else "ltr"
        shaped.guess_segment_properties()
        uharfbuzz.shape(run.font, shaped)
        em = run.font.face.upem
        for info, place in zip(shaped.glyph_infos, shaped.glyph_positions, strict=True):
            if info.codepoint == 0:
                start = run.start - before + info.cluster
                cluster = _inked(next(_clusters(row[start : start + 32])))
                missing += "".join(it for it in cluster if not fonts.covers(run.font, it))
            glyph = fonts.glyph(run.font, info.codepoint)
            glyphs.append((glyph, width + place.x_offset / em, place.y_offset / em, 1 / em))
            width += place.x_advance / em
    if missing:
        _report("".join(sorted(set(missing))))
    return Row(glyphs, width)


def _check_length(text: str) -> None:
    if len(text) > MAX_LETTERS:
        raise ArgumentError(f"a text has at most {MAX_LETTERS:,} letters, not {len(text):,}")


def _report(missing: str) -> None:
    names = [f"U+{ord(it):04X} {unicodedata.name(it, '')}".strip() for it in missing[:5]]
    more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
    text = (
        f"no installed font has an outline for {', '.join(names)}{more}, so a placeholder is "
        "drawn. Install a font that has, or give its file as font"
    )
    once_a_run(("missing", missing), lambda: _engine.warn(text), most=256)


def _clusters(row: str) -> Iterator[str]:
    """Each letter with its accents and joiners, which must come from one font."""
    cluster = ""
    for letter in row:
        if cluster and unicodedata.category(letter) not in ("Mn", "Mc", "Me", "Cf"):
            yield cluster
            cluster = ""
        cluster += letter
    yield cluster


def _inked(cluster: str) -> str:
    """Without the spaces, joiners and selectors, which need no glyph."""
    return "".join(
        letter
        for letter in cluster
        if unicodedata.category(letter) not in ("Zs", "Cf")
        and not ("\ufe00" <= letter <= "\ufe0f" or "\U000e0100" <= letter <= "\U000e01ef")
    )


def _runs(row: str, font: fonts.Font, weight: float | None) -> Iterator[_Run]:
    if row.isascii() and all(font.get_nominal_glyph(ord(letter)) for letter in set(row)):
        yield from [_Run(0, len(row), 0, font)] if row else []
        return
    from fontTools.unicodedata import script

    levels = _engine.textLevels(row)
    scripts = [_ALIKE.get(it, it) for it in map(script, row)]
    current = next((it for it in scripts if it not in _NO_SCRIPT), "")
    kinds: list[tuple[int, str, fonts.Font]] = []
    for cluster in _clusters(row):
        at, inked = len(kinds), _inked(cluster)
        current = current if scripts[at] in _NO_SCRIPT else scripts[at]
        chosen = font
        if not fonts.covers(font, inked):
            chosen = fonts.fallback(inked, weight) or fonts.fallback(inked[0], weight) or font
        kinds += [(levels[at], current, chosen)] * len(cluster)
    start = 0
    for (level, _, chosen), letters in itertools.groupby(kinds):
        end = start + len(list(letters))
        yield _Run(start, end, level, chosen)
        start = end


def _as_seen(runs: list[_Run]) -> list[_Run]:
    """From left to right. Unicode's rule L2 reverses each stretch, from the deepest level out."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        stretches = itertools.groupby(runs, lambda run: run.level >= level)  # noqa: B023
        runs = [run for deep, some in stretches for run in list(some)[:: -1 if deep else 1]]
    return runs
