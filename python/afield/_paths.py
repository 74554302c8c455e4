"""Where afield's own files are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent

# A wheel has kernels/, shaders/ and sheets/ inside the package; a checkout has them at its top.
SHIPPED = PACKAGE if (PACKAGE / "kernels").is_dir() else PACKAGE.parent.parent

# Python names a module's file with the system's separator, and afield a box's with slashes.
_INSIDE = f"{PACKAGE}{os.sep}"
_GALLERY = f"{_INSIDE}sheets{os.sep}"


def is_afields(file: str) -> bool:
    """Whether a code object's file is afield's own code, which its gallery is not."""
    return file.startswith(_INSIDE) and not file.startswith(_GALLERY)
