"""Shaders, from text, from files or from a box's own."""

import os
import re
from typing import Any

from afield import _engine
from afield.errors import ArgumentError

Text = str | os.PathLike[str] | None


def makeShader(
    vertex: Text = None, fragment: Text = None, geometry: Text = None, *, name: str = ""
) -> _engine.Shader:
    """A shader from GLSL, as strings or pathlib.Paths. A stage that is left out takes the default.

    With a `name`, its parameters' addresses are box.name.uniform.

    Any desktop GLSL up to 4.5 works, and so does GLSL ES. Text with no `#version` may use legacy
    GLSL (`attribute`, `varying`, `gl_Vertex`, `gl_FragColor`), modern GLSL, or both. A geometry
    shader states its shapes with `layout`. A failed first build raises BuildError.
    """
    for text in (vertex, fragment, geometry):
        if isinstance(text, str) and re.fullmatch(r"[^\n;{]{1,255}\.(vert|frag|geom|glsl)", text):
            raise ArgumentError(f'a string is GLSL itself: for a file, give pathlib.Path("{text}")')
    return _engine.Shader(vertex, geometry, fragment, name)


def makeShaderFromElement(element: Any, *, name: str = "") -> _engine.Shader:
    """A shader from a box's .vert, .geom and .frag files, which it follows as they are saved."""
    if not callable(getattr(type(element), "_file", None)):
        raise ArgumentError(
            f"makeShaderFromElement takes a box, such as _self, not {element!r:.60}"
        )
    vertex, geometry, fragment = (element._file(kind) for kind in (".vert", ".geom", ".frag"))
    return _engine.Shader(vertex, geometry, fragment, name, mayBeMissing=True)
