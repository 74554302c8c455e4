"""Writes what comes from the words' GLSL files: their page of the reference, their thumbnails, the
browser's list of them, and the stub of afield.pictures. Run it after changing shaders/pictures/,
and look at the thumbnails.
"""

import json
import re
from pathlib import Path

from afield import _engine, getOffscreenCanvas, pictures

ROOT = Path(__file__).resolve().parents[1]
_THUMBNAIL = (128, 72)
_KINDS = ("Sources", "Geometry", "Colour", "Two pictures", "Neighbours")
_OPENING = """<!-- tools/words.py writes this page. -->
# Words

A source begins a [chain](../pictures/chains.md), and any other word is called on a picture. Any
number can be a picture or a function instead. A `speed` or `sync` is a rate, for each second of
`_time`. [`text`](scene.md#text), [`glsl`](scene.md#glsl), and a [picture's](scene.md#picture)
`through`, `lut`, `delay` and `accumulate` are words too.
"""

#: What a thumbnail gives a word whose defaults would show little. `other` is a second picture.
_ARGUMENTS = {
    "osc": "20, 0.1, 0.8",
    "noise": "4",
    "solid": "1, 0.5, 0.2",
    "shape": "5, 0.6",
    "rotate": "0.5",
    "scroll": "0.3, 0.3",
    "modulate": "noise(3)",
    "palette": "'#102', '#e53', '#fe9'",
    "color": "1, 0.5, -1",
    "colorama": "0.2",
    "tonemap": "3",
    "grain": "0.3, 0.02",
    "blur": "0.04",
    "bloom": "2, 0.08",
    "edges": "2",
    "sharpen": "3, 0.03",
}
#: What a word is called on, if not `plain`.
_RECEIVERS = {"fit": "picture(plain.read((72, 72)))", "a": "other"}


def _kind(name: str, signature: str, is_source: bool) -> str:
    text = (ROOT / "shaders" / "pictures" / f"{name}.glsl").read_text(encoding="utf-8")
    if is_source:
        return "Sources"
    if re.search(rf"^vec[23] {name}\(", text, re.M):
        return "Geometry"
    if "sampler2D" in text:
        return "Neighbours"
    return "Two pictures" if signature.startswith("other") else "Colour"


def tables() -> str:
    rows: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    for name, (signature, doc, is_source) in _engine.shippedWords().items():
        image = f"![](../../thumbnails/words/{name}.png)"
        cells = f"{image} | `{name}({signature})` | {' '.join(doc.split())}"
        rows[_kind(name, signature, is_source)].append(f"| {cells} |\n")
    head = "| | Word | What it gives |\n|---|---|---|\n"
    return "".join(f"\n## {kind}\n\n{head}{''.join(own)}" for kind, own in rows.items())


def _call(name: str, signature: str, other: str) -> str:
    return f"{name}({_ARGUMENTS.get(name, other if signature.startswith('other') else '')})"


def catalogue() -> str:
    """The entries of afield.editor.catalogue, one a line."""
    entries = []
    for name, (signature, doc, is_source) in _engine.shippedWords().items():
        example = _call(name, signature, "shape(5, 0.7).luma()").replace("'", '"')
        kind = _kind(name, signature, is_source)
        entries.append([name, kind, " ".join(doc.split()), signature, example])
    entries.sort(key=lambda entry: _KINDS.index(entry[1]))
    return "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n"


def stub() -> str:
    text = (
        "# tools/words.py writes this from shaders/pictures/.\n# fmt: off\n# ruff: noqa\n"
        "from typing import Any\n\nfrom afield._engine import Picture\n"
        "from afield._engine import glsl as glsl\nfrom afield.api.chains import text as text\n\n"
        f"__all__ = {pictures.__all__}\n"
    )
    for name, (signature, doc, is_source) in _engine.shippedWords().items():
        if is_source:
            typed = signature.replace("=", ": Any = ")
            text += f'\ndef {name}({typed}) -> Picture:\n    """{doc}"""\n'
    return text


def written() -> dict[Path, str]:
    """Each file, with the text that it should have."""
    return {
        ROOT / "docs" / "reference" / "words.md": _OPENING + tables(),
        ROOT / "python" / "afield" / "pictures.pyi": stub(),
        ROOT / "thumbnails" / "words.json": catalogue(),
    }


def main() -> None:
    getOffscreenCanvas(*_THUMBNAIL)
    for path, text in written().items():
        path.write_text(text, encoding="utf-8")
    names = vars(pictures) | {
        "plain": pictures.osc(9, 0, 1.2).layer(pictures.text("af", 0.8)),
        "other": pictures.shape(5, 0.7, 0.05).luma().color(1, 0.9, 0.6),
    }
    for name, (signature, _, is_source) in _engine.shippedWords().items():
        start = "" if is_source else _RECEIVERS.get(name, "plain") + "."
        thumbnail = eval(
            start + _call(name, signature, "other"), names | {"picture": _engine.picture}
        )
        over_black = pictures.solid().layer(thumbnail)
        over_black.save(ROOT / "thumbnails" / "words" / f"{name}.png", _THUMBNAIL)


if __name__ == "__main__":
    main()
