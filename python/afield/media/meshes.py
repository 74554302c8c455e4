"""`meshFromFile`, which puts the geometry that `models` reads into the engine's meshes."""

import math
import os
from enum import IntEnum
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from afield import _context, _engine
from afield.errors import ArgumentError, Error
from afield.media import files, models

_POSITION, _NORMAL, _COLOR, _TEXTURE = 0, 2, 3, 8


class Shape(IntEnum):
    """Each is the number of indices in one of its faces."""

    POINTS = 1
    LINES = 2
    TRIANGLES = 3


class Geometry(NamedTuple):
    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    colors: NDArray[np.float32]
    uvs: NDArray[np.float32]
    faces: NDArray[np.uint32]


def meshFromFile(path: str | os.PathLike[str], size: float | None = None) -> _engine.Mesh:
    """An OBJ, PLY, STL or glTF 2.0 file as one mesh. Compressed glTF needs the `meshes` extra.

    With a `size`, it is centred and its longest side made that long. In a playing sheet it follows
    the file, and the .bin and .mtl files beside it. A save that cannot be read gives a warning, and
    the last good mesh stays. A broken file raises an Error with the line, or for glTF the accessor,
    view or JSON path.

    Attribute 0 has the positions, 2 unit normals (zeros for lines and points), 3 RGBA with no
    change of colour space (else white), and 8 texture coordinates with v upwards. The mesh is of
    triangles if the file has any, else of lines, else of points. The other shapes are meshes
    attached to it. Of a material it takes only the colour. Whatever else a file has is named in one
    warning, as are vertices at NaN or infinity, which are dropped with their faces.

    Of glTF it reads:

    - The default scene, or the first. With none, every node; with no nodes, every mesh.
    - Each copy of a mesh in its place, `EXT_mesh_gpu_instancing` included. A mirrored face keeps
      its front outwards. Nodes hidden by `KHR_node_visibility` are left out.
    - All seven modes, with or without indices, and `EXT_mesh_primitive_restart`. With no normals,
      triangles are flat.
    - Interleaved, sparse and normalised accessors, `KHR_mesh_quantization`,
      `KHR_draco_mesh_compression`, `EXT_meshopt_compression` and `KHR_meshopt_compression`.
    - Morph targets and skins at rest: the node's weights or else the mesh's, and the joints where
      their nodes are.
    - `COLOR_0` times the material's base or diffuse colour. An `OPAQUE` material has an alpha of 1.
    - The coordinates that the colour texture uses, after its `KHR_texture_transform`; else those of
      another texture, or `TEXCOORD_0`.

    glTF 1.0 is refused, and so is a file that requires another extension, unless that is a `KHR_`,
    `EXT_` or `MSFT_` one for materials, textures, lights or animation.

    - OBJ, in ASCII or UTF-8: `f` (concave too), `l`, `p`, `vt` or bare vertices. With no `vn`,
      normals are smooth within each `s` group, flat after `s off`, and smooth if there is no `s`.
      Colours follow a vertex's position, or are the material's `Kd`, with `d` or `Tr`. `Tr 1` is
      opaque, as MeshLab means it.
    - PLY, as text or in either byte order: `face` (concave too), `tristrips`, `edge` or bare
      vertices, with the normals, colours and coordinates of vertices or else of faces or edges.
      With no normals it is smooth.
    - STL, as text or binary: flat, by the order of the corners, with VisCAM's or Materialise's
      colours.

    Colours in floats count to 255 if any is 2 or more.

    A model's files may have 1 GiB together, and as much meshopt data once unpacked; 50,000,000
    lines of text; and 50,000,000 vertices and 100,000,000 indices, counting every copy. A header's
    counts are checked before memory is taken, and Draco data once it is unpacked. Only plain files
    by relative paths are opened, never a URL, a share or an absolute path; for such an .mtl, a file
    of that name beside the model is used.
    """
    file = files.resolve(path)
    if size is not None and not (isinstance(size, Real) and math.isfinite(size)):
        raise ArgumentError(f"a mesh's size is a number, not {size!r}")
    return _FileMesh(file, size).root


class _FileMesh:
    """A mesh has one shape, so a file's lines and points are meshes attached to its triangles."""

    def __init__(self, file: Path, size: float | None) -> None:
        self._file = file
        self._size = size
        self._watched: set[Path] = set()
        geometries = self._read()
        shape = max(geometries)
        self.root = _engine.Mesh(shape.name.lower())
        self._meshes = {shape: self.root}
        self._fill(geometries)

    def _read(self) -> dict[Shape, Geometry]:
        model = models.read(self._file)
        if model.unread:
            _engine.warn(f"not read from {self._file}: {', '.join(model.unread)}")
        for file in {Path(os.fsdecode(name)) for name in model.files} - self._watched:
            _context.current().watch(file, self._reload)
            self._watched.add(file)
        geometries = [Geometry(*arrays) for arrays in model.flatten(self._size)]
        return {Shape(geometry.faces.shape[1]): geometry for geometry in geometries}

    def _reload(self) -> None:
        try:
            self._fill(self._read())
        except Error as error:
            _engine.warn(error.message)

    def _fill(self, geometries: dict[Shape, Geometry]) -> None:
        for shape in geometries.keys() - self._meshes.keys():
            self._meshes[shape] = self.root << _engine.Mesh(shape.name.lower())
        for shape, mesh in self._meshes.items():
            with mesh:  # which empties a mesh whose shape the file no longer has
                if geometry := geometries.get(shape):
                    mesh.aux(_POSITION, 3).put(geometry.positions)
                    mesh.aux(_NORMAL, 3).put(geometry.normals)
                    mesh.aux(_COLOR, 4).put(geometry.colors)
                    mesh.aux(_TEXTURE, 2).put(geometry.uvs)
                    if shape != Shape.POINTS:
                        mesh.faces = geometry.faces
