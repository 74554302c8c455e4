"""`loadModel`, which shows what `models` reads with its materials, its nodes and its animations."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from afield import _context, _engine
from afield.api.worlds import configured
from afield.errors import Error
from afield.media import files, models
from afield.media.models.assets import Asset
from afield.platform.atomic_file import stamp

#: How many files stay read, so that a box which runs again does not wait for its models.
_MOST_KEPT = 8


class _Read(NamedTuple):
    asset: Asset
    unread: list[str]
    stamps: dict[Path, Any]


_kept: dict[Path, _Read] = {}


def loadModel(
    path: str | os.PathLike[str],
    size: float | None = None,
    *,
    material: _engine.Material | None = None,
    position: Any = None,
    rotation: Any = None,
    scale: Any = None,
) -> _engine.Model:
    """A glTF, OBJ, PLY or STL file for a world, with its materials and its animations.

    With a `size`, it is centred and its longest side made that long. In a playing sheet the model
    follows its files.

    Its geometry and its limits are as for `meshFromFile`. It also reads:

    - Of glTF: metallic-roughness materials with their five textures, two sets of coordinates,
      tangents, alpha modes, skins with any number of joints, morph targets, and step, linear and
      cubic keys.
    - `KHR_lights_punctual`, `KHR_texture_transform`, `EXT_texture_webp`, and `KHR_materials_`
      `unlit`, `emissive_strength`, `ior` and `transmission`. Of `specular`, the strength; of
      `volume`, the thickness; of `pbrSpecularGlossiness`, the diffuse colour and the gloss.
    - Of OBJ's MTL: `Kd`, `Ks`, `Ke`, `Ns`, `d`, `Pr` and `Pm`, with their `map_`s but for `map_Ns`;
      normal maps; the options `-s`, `-o`, `-bm` and `-clamp`.
    - Of PLY and STL: their colours, as sRGB.

    All else is named in one warning, and the model draws what it can. That covers a missing or
    damaged texture, a broken animation channel, cameras, KTX2 images, and any other extension, even
    one that the file requires.
    """
    file = files.resolve(path)
    watched: set[Path] = set()

    def content() -> _engine.ModelContent:
        read = _read(file)
        if read.unread:
            _engine.warn(f"not read from {file}: {', '.join(read.unread)}")
        for each in read.stamps.keys() - watched:
            _context.current().watch(each, reload)
            watched.add(each)
        return read.asset.content()

    def reload() -> None:
        try:
            model._replace(content())
        except Error as error:
            _engine.warn(error.message)

    model = _engine.Model(content(), size)
    return configured(model, material=material, position=position, rotation=rotation, scale=scale)


def _read(file: Path) -> _Read:
    read = _kept.pop(file, None)
    if read is None or any(stamp(each) != then for each, then in read.stamps.items()):
        before = stamp(file)
        asset, model = models.read_asset(file)
        stamps = {each: stamp(each) for each in (Path(os.fsdecode(it)) for it in model.files)}
        read = _Read(asset, model.unread, stamps | {file: before})
    _kept[file] = read
    if len(_kept) > _MOST_KEPT:
        del _kept[next(iter(_kept))]
    return read
