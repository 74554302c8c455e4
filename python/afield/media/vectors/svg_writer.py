"""Writes a page as an SVG at its true size, with an Inkscape layer for each pen."""

import base64
import re
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from afield.media.images import write_image
from afield.media.vectors.marks import Ink, Mark, Page, by_pen, layer_names
from afield.media.vectors.svg_values import affine, coefficients

_NAMESPACES = {
    "xmlns": "http://www.w3.org/2000/svg",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
    "xmlns:inkscape": "http://www.inkscape.org/namespaces/inkscape",
}
#: XML has no way to hold these, even escaped.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def svg_of(page: Page, origin: str = "") -> bytes:
    """`origin` says how the picture came about."""
    sides = {"width": page.width, "height": page.height}
    root = Element("svg", _NAMESPACES, version="1.1", viewBox=f"0 0 {_list(*sides.values())}")
    root.attrib |= {name: f"{_list(side * page.millimetres)}mm" for name, side in sides.items()}
    if origin:
        SubElement(root, "metadata", id="afield").text = _text(origin)
    pictures = _Pictures(SubElement(root, "defs"))
    groups = by_pen(page)
    if page.paper:
        size = {name: _list(side) for name, side in sides.items()}
        # vpype numbers a layer by its name, or else by its id, which must then be no pen's.
        SubElement(_layer(root, "paper1000", "% paper"), "rect", size, fill=page.paper.hex)
    names = layer_names(list(groups))
    for number, (name, marks) in enumerate(zip(names, groups.values(), strict=True), 1):
        layer = _layer(root, f"layer{number}", name)
        looks = [_look(mark, pictures) for mark in marks]
        # What they share is on the layer, where plotter tools look for a pen's colour and width.
        shared = {k: v for k, v in looks[0].items() if all(it.get(k) == v for it in looks)}
        layer.attrib |= shared
        for mark, look in zip(marks, looks, strict=True):
            path = SubElement(layer, "path", {k: v for k, v in look.items() if k not in shared})
            if mark.blend != "alpha":
                path.set("style", f"mix-blend-mode:{mark.blend}")
            if mark.matrix:
                path.set("transform", f"matrix({_list(*mark.matrix)})")
            if mark.words:
                path.set("aria-label", _text(mark.words))
            path.set("d", mark.path)
    indent(root, " ")
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _list(*numbers: float) -> str:
    return " ".join(f"{number:.7g}" for number in numbers)


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _layer(root: Element, id: str, name: str) -> Element:
    return SubElement(
        root, "g", {"id": id, "inkscape:groupmode": "layer", "inkscape:label": _text(name)}
    )


class _Pictures:
    """Each picture is in the file once, however many patterns show it."""

    def __init__(self, definitions: Element) -> None:
        self._definitions = definitions
        self._ids: dict[object, str] = {}

    def pattern(self, ink: Ink, mark: Mark) -> str:
        assert ink.picture
        width, height, border = ink.picture.width, ink.picture.height, ink.border
        size = {"width": str(width + 2 * border), "height": str(height + 2 * border)}
        if ink.picture not in self._ids:
            self._ids[ink.picture] = f"picture{len(self._ids) + 1}"
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "picture.png")
                write_image(file, ink.pixels())
                data = "data:image/png;base64," + base64.b64encode(file.read_bytes()).decode()
            image = SubElement(self._definitions, "image", size, id=self._ids[ink.picture])
            image.set("xlink:href", data)
        from_pixels = (1 / width, 0, 0, -1 / height, -border / width, 1 + border / height)
        matrix = affine(*ink.place) @ affine(*from_pixels)
        if mark.matrix:
            matrix = np.linalg.pinv(affine(*mark.matrix)) @ matrix
        name = f"pattern{len(self._definitions)}"
        pattern = SubElement(self._definitions, "pattern", size, id=name)
        pattern.set("patternUnits", "userSpaceOnUse")
        pattern.set("patternTransform", f"matrix({_list(*coefficients(matrix))})")
        SubElement(pattern, "use", {"xlink:href": f"#{self._ids[ink.picture]}"})
        return f"url(#{name})"


def _look(mark: Mark, pictures: _Pictures) -> dict[str, str]:
    look = {"fill": "none"}
    for name, ink in (("fill", mark.fill), ("stroke", mark.stroke)):
        if ink:
            look[name] = pictures.pattern(ink, mark) if ink.picture else ink.hex
            if ink.color[3] < 1:
                look[f"{name}-opacity"] = f"{ink.color[3]:.4g}"
    if mark.fill and mark.even_odd:
        look["fill-rule"] = "evenodd"
    if mark.stroke:
        look["stroke-width"] = f"{mark.width:.5g}"
        look["stroke-linecap"], look["stroke-linejoin"] = mark.cap, mark.join
        if mark.join == "miter":
            look["stroke-miterlimit"] = _list(mark.miter_limit)
    return look
