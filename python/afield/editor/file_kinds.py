"""The kinds of file that can be dropped on a sheet: the box that each gets, and the files that it
names, which must go with it. The editor loads no engine, so all of this goes by name and text."""

import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from afield.errors import Error

_MOST_READ = 64 << 20  # bytes of a file that are searched for the names of others


class Kind(NamedTuple):
    suffixes: tuple[str, ...]
    #: The box's Python, in which PATH stands for the file. With none, the file is the box's text.
    code: str = ""
    #: Where in the sheet its copy goes.
    folder: str = "media"


FILM = Kind(
    (
        *(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts"),
        *(".ts", ".mxf", ".ogv", ".wmv", ".flv", ".gif", ".apng"),
    ),
    "# The inspector has its controls. Add volume=1 to hear it.\n"
    "clip = videoFromFile(PATH, controls=True)\n"
    'picture(clip).show("alpha", fit="cover")\n',
)
IMAGE = Kind(
    (
        *(".png", ".jpg", ".jpeg", ".webp", ".avif", ".tif", ".tiff", ".tga", ".bmp", ".exr"),
        *(".hdr", ".dpx"),
    ),
    'picture(PATH).show("alpha", fit="contain")\n',
)
_EFFECT = Kind((".fs", ".isf", ".glsl", ".json", ".fuse"), "picture(PATH).show()\n", "effects")
_FILTER = _EFFECT._replace(
    code="# It works on what the boxes before it have drawn in its layer.\n"
    "_below.through(PATH).show()\n"
)
KINDS = {
    "film": FILM,
    "image": IMAGE,
    "sound": Kind(
        (".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff"),
        "# Unless Set-up names another sound, bindings such as sound:bass follow this one.\n"
        'sound = soundFromFile(PATH, loop=True, follow="time", volume=1)\n',
    ),
    "model": Kind(
        (".glb", ".gltf", ".obj", ".ply", ".stl"),
        '_self.param("spin", 0.3, -3, 3)\n\n'
        'world = makeWorld("studio", background=(0, 0, 0, 0))\n'
        "model = world << loadModel(PATH, size=4)\n"
        "if model.animations:\n    model.play()\n"
        'world.show("alpha")\n\n\n'
        "def _r():\n    model.rotation = (0, _self.spin * _time, 0)\n",
    ),
    "shader": Kind((".frag", ".cl", ".py")),
    "effect": _EFFECT,
    "font": Kind(
        (".ttf", ".otf", ".ttc"),
        '_self.param("size", 0.3, 0.02, 1)\n'
        'text("Text", lambda: _self.size, font=PATH).show("alpha")\n',
    ),
    "drawing": Kind((".svg",), "canvas << loadSVG(PATH, size=8)\n"),
    "colour table": Kind(
        (".cube",),
        '_self.param("amount", 1.0, 0, 1)\n_below.lut(PATH, lambda: _self.amount).show()\n',
    ),
}

#: What shows that an effect needs an image: in ISF, a fuse, Shadertoy's code and glslViewer's.
_TAKES_IMAGE = {
    ".fs": r'"(input|start)Image"',
    ".isf": r'"(input|start)Image"',
    ".fuse": r'AddInput\s*\([^}]*LINKID_DataType\s*=\s*"Image"',
    ".glsl": r"\b(iChannel0|u_tex0)\b",
}
#: How a file names the others that it needs.
_INCLUDE = r'^\s*#\s*include\s*"([^"\n]+)"'
_NAMES = {
    ".gltf": r'"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.)*")',
    ".obj": r"^[ \t]*mtllib[ \t]+([^\r\n]*\S)",
    ".mtl": r"^[ \t]*(?:map_\w+|bump|norm|disp)[ \t]+([^\r\n]*\S)",
    ".fs": r'"PATH"\s*:\s*"([^"\n]+)"',
    **dict.fromkeys((".frag", ".vert", ".geom", ".glsl", ".cl", ".h", ".clh", ".inc"), _INCLUDE),
}
_NAMES |= {".glb": _NAMES[".gltf"], ".isf": _NAMES[".fs"]}
#: The files of the same name that are part of it.
_TWINS = {".fs": (".vs",), ".isf": (".vs",), ".fuse": (".cl",)}


def kind_of(path: Path) -> Kind:
    """A folder of images is a film. Raises Error for what no box can be made of."""
    if path.is_dir():
        if images_in(path):
            return FILM
        raise Error("it has no images to play as a film. If it is a sheet, use File > Open")
    suffix = path.suffix.lower()
    kind = next((kind for kind in KINDS.values() if suffix in kind.suffixes), None)
    if kind is None or (suffix == ".json" and '"renderpass"' not in _text(path)):
        what = f"a {suffix} file" if suffix else "a file with no ending"
        raise Error(f"afield makes no box of {what}. It takes a {', '.join(KINDS)} or box's text")
    if suffix in _TAKES_IMAGE and re.search(_TAKES_IMAGE[suffix], _text(path)):
        return _FILTER
    return kind


def code_for(kind: Kind, path: str) -> str:
    return kind.code.replace("PATH", quoted(path))


def quoted(text: str) -> str:
    """As a string in Python, whatever it holds."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def images_in(folder: Path) -> list[Path]:
    shown = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted(file for file in shown if file.suffix.lower() in IMAGE.suffixes)


def companions(path: Path) -> list[Path]:
    """The files beside it, or in folders below, that it needs: buffers, textures and includes."""
    found = [path, *(path.with_suffix(it) for it in _TWINS.get(path.suffix.lower(), ()))]
    found = [file for file in found if file.is_file()]
    for file in found:  # which grows
        for name in _named_in(file):
            other = file.parent / name.replace("\\", "/")
            below = ".." not in other.parts[len(path.parts) - 1 :]
            inside = below and other.is_relative_to(path.parent)
            if inside and other not in found and len(name) < 256 and other.is_file():
                found.append(other)
    return found[1:]


def _named_in(file: Path) -> Iterator[str]:
    suffix = file.suffix.lower()
    if suffix not in _NAMES:
        return
    for name in re.findall(_NAMES[suffix], _text(file), re.MULTILINE):
        if suffix in (".gltf", ".glb"):
            yield unquote(json.loads(name))
        else:
            # Options may come before a name that has spaces, and one line may have two names.
            words = name.split(" ")
            yield from (*words, *(" ".join(words[first:]) for first in range(len(words))))


def _text(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(20)
        binary = head.startswith(b"glTF") and len(head) == 20
        length = struct.unpack_from("<I", head, 12)[0] if binary else _MOST_READ  # of its JSON
        return (head + file.read(min(length, _MOST_READ))).decode("utf-8-sig", "replace")
