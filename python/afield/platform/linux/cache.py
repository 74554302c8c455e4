"""Where the drivers keep what they build, and a temporary place when the user's cache will not do.

PoCL offers no device if it cannot write to its cache, and aborts if that disk fills in a build.
Every process that may open a device calls `settle` first. The supervisor calls `shortage`.
"""

import contextlib
import functools
import os
import shutil
import stat
import sys
from pathlib import Path

from afield.platform.records import Cache

#: The free bytes that a kernel's build is sure to fit in. PoCL writes a few MiB, and removes most.
_ROOM = 16 << 20


@functools.cache
def chosen() -> Cache:
    """The cache of this process: the user's, unless that is read-only or full as it starts."""
    named = os.environ.get("XDG_CACHE_HOME", "")
    home = Path(named if os.path.isabs(named) else os.path.expanduser("~/.cache"))
    usual = Cache(home / "afield", Path(os.environ.get("POCL_CACHE_DIR") or home / "pocl/kcache"))
    because = _trouble(usual.kernels) or _trouble(usual.own)
    if because and (spare := _spare()):
        return Cache(spare, spare / "pocl", because)
    return usual


@functools.cache
def settle() -> None:
    """Point the drivers at the temporary cache, if one is needed, and say so."""
    cache = chosen()
    if cache.because:
        os.environ["POCL_CACHE_DIR"] = str(cache.kernels)
        os.environ["MESA_SHADER_CACHE_DIR"] = str(cache.own)
        print(f"{cache.because}, so a temporary cache is used, in {cache.own}", file=sys.stderr)
    elif trouble := _trouble(cache.kernels):
        print(f"{trouble}, and there is no place for a temporary one", file=sys.stderr)


def shortage() -> str | None:
    """Why a kernel cannot be built now, if that is so."""
    return _trouble(chosen().kernels)


def _trouble(folder: Path) -> str | None:
    """`folder` may not have been made yet."""
    there = next((it for it in (folder, *folder.parents) if os.path.exists(it)), folder)
    if not (os.path.isdir(there) and os.access(there, os.W_OK | os.X_OK)):
        return f"the cache {there} is read-only"
    disk = shutil.disk_usage(there)
    # Some network file systems give no sizes at all.
    if disk.total and disk.free < _ROOM:
        return (
            f"the disk of the cache {there} has {disk.free >> 20} MiB free, "
            f"and a kernel's build needs {_ROOM >> 20}"
        )
    return None


def _spare() -> Path | None:
    """The same folder each time, so that a restart finds its kernels built.

    Code is loaded from it, so it must be this user's alone, on a disk that allows programs.
    """
    for base in (os.environ.get("TMPDIR"), "/tmp", "/var/tmp", os.environ.get("XDG_RUNTIME_DIR")):
        folder = Path(base or "", f"afield-cache-{os.getuid()}")
        with contextlib.suppress(OSError):
            if not folder.is_absolute() or os.statvfs(folder.parent).f_flag & os.ST_NOEXEC:
                continue
            folder.mkdir(mode=0o700, exist_ok=True)
            found = folder.lstat()
            private = found.st_uid == os.getuid() and not found.st_mode & 0o077
            if stat.S_ISDIR(found.st_mode) and private and not _trouble(folder):
                return folder
    return None
