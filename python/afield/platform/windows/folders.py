"""What Windows makes of the names of folders and files."""

import os
import re
from pathlib import Path
from string import ascii_uppercase

from afield.platform.windows import _api

#: Only an administrator can make a file here. It is seldom needed, since Windows refuses to rename
#: or remove the folder that a process is in.
NOWHERE = os.environ.get("SYSTEMROOT", "C:\\Windows")

_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)


def drives() -> list[Path]:
    present = _api.kernel32.GetLogicalDrives()
    return [Path(f"{it}:\\") for n, it in enumerate(ascii_uppercase) if present >> n & 1]


def is_misspelt(path: Path) -> bool:
    real, given = os.path.realpath(path), os.path.normpath(path)
    return real != given and os.path.normcase(real) == os.path.normcase(given)


def name_refusal(name: str) -> str | None:
    if odd := next((letter for letter in name if letter in '<>:"|?*'), None):
        return f"on Windows, a file's name cannot contain {odd!r}"
    return f"on Windows, {name} is the name of a device" if _RESERVED.fullmatch(name) else None
