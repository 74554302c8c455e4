"""Makes new sheets, from the starter or from the gallery."""

import os
import shutil
from pathlib import Path

from afield._paths import PACKAGE, SHIPPED
from afield.errors import Error
from afield.platform import opencl
from afield.sheet.folder import SETTINGS_FILE
from afield.sheet.schema import suggestion
from afield.sheet.settings import parse_settings

_STARTER = PACKAGE / "sheet" / "starter"
#: The starter and the first demo again, as shaders, for a machine with no OpenCL.
_WITHOUT_OPENCL = PACKAGE / "sheet" / "without_opencl"
TRACED_DEMO = "julia-traced"
# Pyright, and the editors built on it, add what this file names to Python's own builtins.
_BUILTINS = """# Tells an editor the names that a box has without imports.
from afield import *
from afield.box import *
from afield.jobs import *
from afield.pictures import *
"""


def gallery() -> dict[str, Path]:
    """The shipped sheets, by name."""
    return {path.name: path for path in sorted((SHIPPED / "sheets").glob("*")) if path.is_dir()}


def _shipped(name: str) -> Path:
    if name == TRACED_DEMO:
        return _WITHOUT_OPENCL / name
    sheets = gallery()
    if name not in sheets:
        hint = suggestion(name, sheets) or "."
        raise Error(f'the gallery has no sheet "{name}"{hint} It has {", ".join(sheets)}')
    return sheets[name]


def create(folder: Path, from_: str | None = None) -> Path:
    """Make a sheet in a new or empty folder, as a copy of the starter or of a gallery sheet.

    The starter is a kernel, or the same picture as a shader if there is no OpenCL device.
    """
    if from_ is not None:
        source = _shipped(from_)
    else:
        source = _STARTER if opencl.has_device() else _WITHOUT_OPENCL / "starter"
    try:
        if folder.exists() and not all(name.startswith(".") for name in os.listdir(folder)):
            raise Error("the folder is not empty: a new sheet needs one of its own", str(folder))
        # Contents only, since an installed gallery may be read-only.
        for path in source.rglob("*"):
            if path.is_file() and "__pycache__" not in path.relative_to(source).parts:
                target = folder / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        if not (folder / SETTINGS_FILE).exists():
            shutil.copyfile(_STARTER / SETTINGS_FILE, folder / SETTINGS_FILE)
        _give_seed(folder / SETTINGS_FILE)
        (folder / "__builtins__.pyi").write_text(_BUILTINS, encoding="utf-8")
    except OSError as error:
        raise Error(f"the sheet cannot be made: {error.strerror}", str(folder)) from None
    return folder


def _give_seed(path: Path) -> None:
    from afield.sheet.changes import changed

    text = path.read_text(encoding="utf-8")
    if "seed" not in parse_settings(text)[0]:
        path.write_text(changed(text, [(["seed"], 1)]), encoding="utf-8")


def copy_demo(name: str) -> Path:
    """The user's own copy of a gallery sheet. One that is already there is left as it is."""
    import platformdirs

    _shipped(name)
    folder = platformdirs.user_data_path("afield") / "sheets" / name
    if not any(folder.glob("[!.]*")):
        create(folder, name)
    return folder
