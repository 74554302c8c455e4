"""Finds the buffers, textures and pictures that the sheet's names lead to, for the editor."""

from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from afield import _engine
from afield.errors import Error
from afield.platform import shared_memory
from afield.protocol.replies import LiveObject, ObjectsReply
from afield.protocol.requests import ViewQuery
from afield.stage.boxes import Boxes

_DEPTH = 3
_ITEMS = 64
_MAX_VISITS = 20_000
MAX_VIEW_BYTES = 1 << 30


def describe(shared: Mapping[str, Any], boxes: Boxes) -> ObjectsReply:
    found = []
    for name, value in _find(shared, boxes).items():
        if isinstance(value, _engine.Memory):
            kind, description = "buffer", f"{value.nbytes:,} bytes"
        elif isinstance(value, _engine.Picture):
            sides = "\N{MULTIPLICATION SIGN}".join(map(str, value.size or ()))
            kind, description = "picture", f"{sides} picture" if sides else "picture of any size"
        else:
            kind = "texture" if isinstance(value, _engine.Texture) else "image"
            description = f"{value.width}\N{MULTIPLICATION SIGN}{value.height} {value.format}"
        found.append(LiveObject(name, kind, description))
    return ObjectsReply(found)


def write(shared: Mapping[str, Any], boxes: Boxes, query: ViewQuery) -> None:
    value = _find(shared, boxes).get(query.name)
    if value is None:
        raise Error(f"there is no buffer, texture or picture called {query.name}")
    if not isinstance(value, _engine.Picture) and getattr(value, "nbytes", 0) > MAX_VIEW_BYTES:
        raise Error(f"the viewer shows up to {MAX_VIEW_BYTES >> 30} GiB")
    array = value.read("uint8") if isinstance(value, _engine.Memory) else value.read()
    if isinstance(value, _engine.Memory):
        dtype = np.dtype(query.dtype or "float32")
        array = array[: len(array) - len(array) % dtype.itemsize].view(dtype)
    with shared_memory.open_file(query.path, "wb") as file:
        np.save(file, array)


def _find(shared: Mapping[str, Any], boxes: Boxes) -> dict[str, Any]:
    """Each under its shortest name. No code of the user's is called on the way."""
    queue = deque((name, value, 0) for name, value in _roots(shared, boxes))
    found, seen = {}, set()
    for _ in range(_MAX_VISITS):
        if not queue:
            break
        name, value, depth = queue.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, _engine.Memory | _engine.Image | _engine.Texture | _engine.Picture):
            found[name] = value
        elif isinstance(value, _engine.FrameBuffer):
            found[f"{name}.texture"] = value.texture
        elif depth < _DEPTH:
            parts = islice(_parts(value), _ITEMS)
            queue += ((name + step, part, depth + 1) for step, part in parts)
    return found


def _roots(shared: Mapping[str, Any], boxes: Boxes) -> Iterator[tuple[str, Any]]:
    yield from ((name, it) for name, it in shared.items() if not name.startswith("__"))
    for box in boxes.in_order():
        for name, value in (box.private or {}).items():
            if not name.startswith("__"):
                yield f"{box.name}: {name}", value
        for name, kept in box.kept.items():
            yield f"{box.name}: keep({name!r})", kept.value


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    if type(value) in (list, tuple):
        yield from ((f"[{index}]", item) for index, item in enumerate(value))
    elif type(value) is dict:
        yield from ((f"[{key!r}]", it) for key, it in value.items() if type(key) in (str, int))
    elif type(value).__dictoffset__ and not isinstance(value, type | ModuleType):
        fields = object.__getattribute__(value, "__dict__")
        yield from ((f".{name}", it) for name, it in fields.items() if not name.startswith("_"))
