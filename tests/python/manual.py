"""The manual's examples, and the files that they name. Run it to render the pages' pictures:

manual.py [PAGE...]. Look at each picture before you commit it.

A fenced block is `python` for a script, `python box` for a box, `LANGUAGE NAME` for a file of that
name, and `toml` for part of a sheet.toml.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from media import tone, write_film, write_wav
from model_files import Gltf
from playing import afield, write_files
from support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
#: The pages that open with an example.
GUIDES = [page for page in PAGES[1:] if page.parent.name not in ("docs", "reference")]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(text):
    """Each fenced block's heading, as a list of words, and its text."""
    found = re.findall(r"^```(.*?)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [(heading.split(), body) for heading, body in found]


def sheet_files(text):
    """Of two files with one name, the later is kept."""
    return {
        f"box{n}.py" if heading[1] == "box" else heading[1]: body
        for n, (heading, body) in enumerate(blocks(text))
        if heading[1:]
    }


def _film(path):
    still = oiio.ImageBuf(str(DOCS / "images" / "tide.png")).get_pixels(oiio.UINT8)
    write_film(path, [np.ascontiguousarray(still[..., :3])] * 2)


def _song(path):
    write_wav(path, sum(tone(55 * 1.25**n, 2, amplitude=0.2 / (n + 1)) for n in range(25)))


def _model(path):
    model = Gltf()
    model.node["name"] = "Head"
    keys = {"input": model.accessor([0, 1]), "output": model.accessor([[0, 0, 0], [0, 1, 0]])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    model.add("animations", name="Run", samplers=[keys], channels=[channel])
    path.write_bytes(model.glb())


def _drawing(path):
    circle = '<circle cx="20" cy="20" r="15" fill="none" stroke="red"/>'
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40">{circle}</svg>')


#: What makes each file that an example expects a reader to have.
STAND_INS = {
    "film.mp4": _film,
    "song.wav": _song,
    "fox.glb": _model,
    "plan.svg": _drawing,
    "Glow.fs": lambda path: shutil.copy(ROOT / "sheets/effects/effects/Glow.fs", path),
}


def make_sheet(folder, text):
    """A sheet of the boxes and files in some of the manual's text."""
    files = sheet_files(text)
    write_files(folder, files)
    for name, make in STAND_INS.items():
        if any(f'"{name}"' in body for body in files.values()):
            make(folder / name)
    return folder


def render_picture(page):
    opening, name = re.split(r"!\[.*?\]\(\.\./images/examples/(.*?)\)", text_of(page))[:2]
    frames = 60 if "_previous" in opening else 1
    with tempfile.TemporaryDirectory() as folder:
        still = Path(folder, "still.png")
        arguments = ["--size", "560x315", "--frames", frames, "--start", 1, "--samples", 16]
        done = afield("render", make_sheet(Path(folder, "sheet"), opening), "-o", still, *arguments)
        if done.returncode:
            sys.exit(f"{page.name}: {done.stderr}")
        picture = oiio.ImageBufAlgo.channels(oiio.ImageBuf(str(still)), (0, 1, 2))
        picture.specmod().extra_attribs.clear()
        picture.specmod().attribute("compression", "jpeg:88")
        assert picture.write(str(DOCS / "images" / "examples" / name))


if __name__ == "__main__":
    for page in GUIDES:
        if "images/examples/" in text_of(page) and page.stem in (sys.argv[1:] or [page.stem]):
            render_picture(page)
