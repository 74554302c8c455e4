"""The system's fonts, in the order in which they fill in for letters that afield's own lack.

Both `text` in a stage and the editor ask here. HarfBuzz reads the files.
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz

from afield.platform import fonts


class Installed(NamedTuple):
    face: Any
    path: Path
    #: Its place among the faces of its file.
    number: int
    family: str
    weight: float
    #: Whether it is slanted, narrow or wide.
    unusual: bool


@functools.cache
def _installed() -> list[Installed]:
    """The files are mapped, and not read, so a system with thousands costs little."""
    found = []
    names, styles = uharfbuzz.OTNameIdPredefined, uharfbuzz.StyleTag
    for path in fonts.installed():
        try:
            blob = uharfbuzz.Blob.from_file_path(path)
        except uharfbuzz.HarfBuzzError:
            continue
        for index in range(uharfbuzz.Face(blob).count):
            face = uharfbuzz.Face(blob, index)
            family = face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY)
            style = uharfbuzz.Font(face).get_style_value
            unusual = (
                style(styles.ITALIC) or style(styles.SLANT_ANGLE) or style(styles.WIDTH) != 100
            )
            family = (family or "").casefold()
            found.append(Installed(face, path, index, family, style(styles.WEIGHT), bool(unusual)))
    return found


@functools.lru_cache(maxsize=32)
def by_fitness(weight: float | None) -> list[Installed]:
    """Those that look best beside Inter come first. Noto's are made to go with one another."""
    return sorted(
        _installed(),
        key=lambda it: (
            it.unusual,
            "sans" not in it.family or "mono" in it.family,
            abs(it.weight - (weight or 400)),
            not it.family.startswith("noto"),
            it.family,
        ),
    )
