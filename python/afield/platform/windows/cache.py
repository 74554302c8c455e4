"""Where afield keeps what it builds. Windows' drivers have caches of their own, and do without."""

import functools
import os
from pathlib import Path

from afield.platform.records import Cache


@functools.cache
def chosen() -> Cache:
    """The engine's `userCacheFolder` agrees."""
    own = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local", "afield", "cache")
    return Cache(own, own)


def settle() -> None:
    """There is no driver to point elsewhere."""


def shortage() -> str | None:
    """Never: a kernel that cannot be cached is still built."""
    return None
