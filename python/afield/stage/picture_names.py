"""Says what is wrong with a picture parameter's value that names nothing. Nothing is opened."""

import os
import re

from afield import _engine
from afield.sheet.schema import suggestion
from afield.stage.boxes import Boxes

#: The engine has these for any parameter called `environment`.
_PANORAMAS = ("studio", "daylight", "plain")


def complaint(name: str, address: str, boxes: Boxes) -> str | None:
    """`address` is the parameter's, or empty if that is not known."""
    kind, _, layer = name.partition(":")
    own = _PANORAMAS if address.partition(".")[2] == "environment" else ()
    known = [*own, *boxes.by_name, "_previous", "_below", "camera"]
    if name in known or kind in ("camera", "ndi"):
        return None
    if kind == "layer":
        layers = boxes.layers() - {"_master"}
        if layer in layers:
            return None
        cause = f"there is no layer called {layer}{suggestion(layer, layers)}"
    elif "." in name or "/" in name:
        # A sequence of frames, or a stream, is no one file.
        if re.search("[%*:]", os.path.splitdrive(name)[1]) or os.path.exists(
            _engine.resolvePath(name)
        ):
            return None
        cause = "there is no such file"
    elif own:
        cause = f"it takes {', '.join(own)}, a panorama's file or a box's name"
    else:
        cause = f"there is no box called {name}{suggestion(name, known)}"
    return f"{address} cannot be {name}: {cause}" if address else cause


def is_file(name: str) -> bool:
    """Whether it is a path, and not a box, a layer, a camera or a stream."""
    return ("." in name or "/" in name) and ":" not in os.path.splitdrive(name)[1]


def address_holding(name: str, box: str) -> str:
    """Of the box's picture parameter that has this value, or empty."""
    described = (it.describe() for it in _engine.Parameter.declared())
    held = (it["address"] for it in described if it["kind"] == "picture" and it["value"] == name)
    return next((it for it in held if it.startswith(f"{box}.")), "")
