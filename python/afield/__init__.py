"""Live-code visuals in Python, GLSL and OpenCL.

The names in __init__.pyi, `open`, and the modules `pictures`, `shapes` and `jobs` are the public
API, and nothing else in the package is. Each is loaded when first used, so that importing afield
loads no engine.
"""

import ast as _ast
import functools as _functools
import importlib as _importlib
from pathlib import Path as _Path
from typing import Any as _Any


@_functools.cache
def _homes() -> dict[str, str]:
    """Each public name's module. The type stub is the one list of them."""
    stub = _ast.parse(_Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    return {
        alias.name: node.module
        for node in stub.body
        if isinstance(node, _ast.ImportFrom) and node.module
        for alias in node.names
    }


def __getattr__(name: str) -> _Any:
    if name == "__all__":
        return sorted(_homes())
    if name == "open":  # in no list, since `import *` and a box's names would hide Python's own
        return _importlib.import_module("afield.render.opened").open
    if name not in _homes():
        raise AttributeError(f"module 'afield' has no attribute {name!r}")
    _importlib.import_module("afield.platform").cache.settle()  # before a script opens a device
    home = _homes()[name]
    if home == __name__:
        return _importlib.import_module(f"{home}.{name}")
    value = globals()[name] = getattr(_importlib.import_module(home), name)
    return value


def __dir__() -> list[str]:
    return sorted(_homes())
