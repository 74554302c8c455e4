"""Files as a Windows editor leaves them, and the screen as the user sees it."""

import codecs

import numpy as np

from playing import write_files
from support import ROOT

SCREENSHOTS = ROOT / "build" / "wheel-windows" / "screenshots"


def saved(text):
    """With a byte order mark, and CRLF."""
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


def save_all(folder, files):
    return write_files(folder, {name: saved(text) for name, text in files.items()})


def copy_of(source, folder):
    """A sheet, with every file as `saved` has it."""
    files = (it for it in source.iterdir() if it.is_file() and it.suffix != ".png")
    return save_all(folder, {it.name: it.read_text("utf-8") for it in files})


def screen(name):
    """Top row first. The last of each name is kept, to be looked at."""
    from PIL import ImageGrab

    shot = ImageGrab.grab()
    SCREENSHOTS.mkdir(exist_ok=True)
    shot.save(SCREENSHOTS / f"{name}.png", compress_level=1)
    return np.asarray(shot)[..., :3]
