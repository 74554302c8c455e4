"""Finds the fonts that are installed, for text in scripts that afield's own fonts lack."""

import os
from pathlib import Path

_ENDINGS = {".ttf", ".otf", ".ttc", ".otc"}
_FOLDERS = {"LOCALAPPDATA": "Microsoft/Windows/Fonts", "SYSTEMROOT": "Fonts"}


def installed() -> list[Path]:
    """The user's own, and then everyone's."""
    folders = (Path(os.environ[top], below) for top, below in _FOLDERS.items() if top in os.environ)
    files = (file for folder in folders for file in sorted(folder.glob("*")))
    return [file for file in files if file.suffix.lower() in _ENDINGS]
