"""Opens the picture that a path or a name stands for. The engine calls it for `picture("a.png")`
and for annotations such as `// = camera`."""

import os
import re
from pathlib import Path
from typing import Any

from afield import _context, _engine
from afield.api.per_run import once_a_run
from afield.errors import ArgumentError
from afield.media.files import resolve
from afield.media.images import IMAGES, is_animated
from afield.media.network.inputs import videoFromNdi, videoFromStream
from afield.media.pictures import textureFromFile
from afield.media.video import videoFromCamera, videoFromFile
from afield.platform.atomic_file import stamp

#: How many files a run keeps open for being named again.
_MOST_OPEN = 64
#: Files that are run to get their picture.
_PROGRAMS = {".frag", ".glsl", ".fs", ".isf", ".json", ".fuse", ".cl"}
#: It takes in an address that lacks its start, so that it is refused as one, and not as a file.
_NETWORK = re.compile(r"ndi:|\w{2,}://|(udp:|tcp:)?(localhost|\d+(\.\d+){3}):\d+$", re.IGNORECASE)


def open_picture(path: str | os.PathLike[str]) -> Any:
    """The texture of a still or of a film, or the picture that a shader's file draws. A box that
    names the file in every step opens it once."""
    if isinstance(path, str) and _NETWORK.match(path):
        return named(path).texture
    file = resolve(path)
    if not file.suffix and not file.exists():
        raise ArgumentError(f'there is no file {file}. A colour is written as "#rrggbb"')
    # A sheet's picture follows its file, but nothing tells a script that the file has changed.
    key = ("picture", file, None if _engine.Run.current().box.name else stamp(file))
    return once_a_run(key, lambda: _open(file), most=_MOST_OPEN)


def named(name: str) -> Any:
    """What the value of a picture parameter stands for."""
    found = None
    try:
        found = _named(name)
    finally:
        _context.current().note_picture(name, found is not None)
    return found


def _named(name: str) -> Any:
    kind, _, device = name.partition(":")
    if kind == "camera":
        return videoFromCamera(int(device) if device.isdecimal() else device or 0)
    if _NETWORK.match(name):
        return videoFromNdi(name) if kind.lower() == "ndi" else videoFromStream(name)
    # A box's name has neither of these.
    if kind != "layer" and ("." in name or "/" in name):
        return open_picture(name)
    return _context.current().picture_named(name)


def _open(file: Path) -> Any:
    if file.suffix.lower() in _PROGRAMS:
        from afield.hosts.through import picture_of  # here, since the readers are slow to import

        return picture_of(file)
    return textureFromFile(file) if _is_still(file) else videoFromFile(file).texture


def _is_still(path: Path) -> bool:
    import OpenImageIO as oiio

    reader = oiio.ImageInput.open(str(path)) if path.is_file() else None
    oiio.geterror()
    if reader is None:
        # An image that is missing or damaged is best explained as an image.
        return path.suffix.lower() in IMAGES and not re.search("[%*]", path.name)
    still = reader.format_name() not in ("FFmpeg movie", "gif")
    reader.close()
    return still and not is_animated(path)
