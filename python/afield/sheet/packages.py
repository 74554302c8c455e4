"""sheet.toml's `requires`: how a package is named there, and whether it is installed."""

import importlib.util
import sys
from collections.abc import Iterable
from typing import Any

from afield.platform import child_process
from afield.sheet.schema import At, string


def requirement(value: Any, at: At) -> str:
    """A name as pip takes it, with any extras and versions, but no address to fetch it from."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        if not Requirement(string(value, at)).url:
            return str(value).strip()
    except InvalidRequirement:
        pass
    raise at.wrong(value, 'a package, such as "scipy" or "shapely>=2"')


def what_is_missing(requirements: Iterable[str]) -> str | None:
    """A message that names those which this Python lacks, with the command that installs them."""
    lacking = {text: lack for text in requirements if (lack := _lack(text))}
    if not lacking:
        return None
    command = child_process.typed([sys.executable, "-m", "pip", "install", *lacking])
    return f"the sheet requires {', and '.join(lacking.values())}: run {command}"


def _lack(text: str) -> str | None:
    from importlib import metadata

    from packaging.requirements import Requirement

    wanted = Requirement(text)
    if wanted.marker and not wanted.marker.evaluate():
        return None
    try:
        found = metadata.version(wanted.name)
    except metadata.PackageNotFoundError:
        # It may be named as it is imported, as cv2 is, or have been installed with no record.
        known = wanted.name.isidentifier() and importlib.util.find_spec(wanted.name)
        return None if known and known.origin else f"{text}, which is not installed"
    if wanted.specifier.contains(found, prereleases=True):
        return None
    return f"{text}, of which {found} is installed"
