"""Image files as arrays and textures, and any picture as an image file."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import afield
from afield import _context, _engine
from afield.api.arguments import dimensions_of
from afield.api.notices import mended, notice
from afield.errors import Error
from afield.media.files import resolve
from afield.media.images import read_image, read_still, write_image

#: Files with no alpha, which hold a picture over black.
_OPAQUE = {".jpg", ".jpeg", ".hdr"}
_FORMATS = {"uint8": "rgba8", "uint16": "rgba16", "float16": "rgba16f", "float32": "rgba32f"}


def texture_of(picture: NDArray[Any], filter: str = "linear", wrap: str = "clamp") -> Any:
    """In the format that holds its numbers as they are."""
    size = picture.shape[1::-1]
    return afield.makeTexture(size, _FORMATS[picture.dtype.name], filter, wrap, picture)


def put(texture: Any, picture: NDArray[Any]) -> None:
    form = (*picture.shape[1::-1], _FORMATS[picture.dtype.name])
    if form != (texture.width, texture.height, texture.format):
        texture.resize(*form)
    texture.write(picture)


def loadImage(path: str | os.PathLike[str]) -> NDArray[Any]:
    """An image file as upright RGBA, (height, width, 4) with row 0 the bottom, in the type that
    it stores: uint8, uint16, float16 or float32.

    OpenImageIO reads PNG, JPEG, EXR, TIFF, WebP, GIF and more, with no conversion of colour. An
    animated image gives its first frame. Grey becomes RGB, and a missing alpha is opaque. A
    photograph stands as its EXIF orientation says. An EXR's picture is its display window,
    transparent where it has no data. The limits are 65,536 on a side and 268 million pixels.
    """
    return read_image(resolve(path))


def textureFromFile(
    path: str | os.PathLike[str],
    isRectangle: object = 1,
    unit: int = 0,
    *,
    filter: str = "linear",
    wrap: str = "clamp",
) -> Any:
    """An image file as a texture, which kernels take as an image too. In a playing sheet it
    follows the file. `isRectangle` is Field's, and has no effect: the shader's sampler decides.

    It is read as by `loadImage`, into rgba8, rgba16, rgba16f or rgba32f. Alpha stays as the file
    has it: `premultiplied` is true for an EXR, a TIFF with associated alpha and a Targa that is
    marked so. `unit` is Field's texture unit.
    """
    file = resolve(path)
    pixels, marked = read_still(file)
    texture = texture_of(pixels, filter, wrap)
    texture.unit, texture.premultiplied = unit, marked

    def reload() -> None:
        nonlocal marked
        try:
            pixels, now = read_still(file)
            put(texture, pixels)
        except Error as error:
            notice(f"image {file}", error.message)
        else:
            mended(f"image {file}")
            # What a box has said of the alpha stands, unless the file's own mark changes.
            if now != marked:
                texture.premultiplied = marked = now

    _context.current().watch(file, reload)
    return texture


def saveImage(path: str | os.PathLike[str], picture: Any) -> None:
    """Save any picture. The name's ending gives the format. An array, whose row 0 is the bottom,
    an OpenCL image and a texture with straight alpha keep their numbers as they are.

    Any other gets the format's kind of alpha. A PNG has 8 bits for bytes and otherwise 16, and an
    EXR keeps halves or floats. A failure leaves any earlier file intact.
    """
    file = resolve(path)
    if isinstance(picture, _engine.Image) or dimensions_of(picture) > 1:
        pixels = np.asarray(picture.read() if hasattr(picture, "read") else picture)
        if pixels.dtype != bool:
            write_image(file, pixels[::-1])
            return
    source = _engine.pictureFor(picture, "saveImage")
    texture = getattr(picture, "texture", picture)
    if isinstance(texture, _engine.Texture) and (
        file.suffix.lower() == ".exr" or not source.premultiplied
    ):
        write_image(file, texture.read()[::-1])
    else:
        save(file, source)


def as_png(source: Any) -> bytes:
    """What a notebook shows of a picture or a texture."""
    picture = _engine.picture(source)
    pixels = _engine.toWholeNumbers(picture._read(None, True), True, False)
    with tempfile.TemporaryDirectory(prefix="afield-") as folder:
        write_image(path := Path(folder, "picture.png"), pixels[::-1])
        return path.read_bytes()


def save(path: str | os.PathLike[str], picture: _engine.Picture, size: Any = None) -> None:
    """Write a picture with the kind of alpha that the format has."""
    file = resolve(path)
    texture, ending = picture._texture(size), file.suffix.lower()
    if ending in (".exr", ".hdr"):
        pixels = _engine.picture(texture)._read(None, True)
    elif texture.format == "rgba8" and not texture.premultiplied and ending not in _OPAQUE:
        pixels = texture.read()
    else:
        floats = _engine.picture(texture)._read(None, True)
        # What is computed has floats too, and is saved as a screen shows it.
        deep = texture.format != "rgba8" and (texture is picture._held or ending.startswith(".tif"))
        pixels = _engine.toWholeNumbers(floats, ending not in _OPAQUE, deep)
    write_image(file, pixels[::-1])
