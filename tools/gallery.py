"""Renders the gallery's pictures: those in docs/, the browser's, and those that the tests compare.

gallery.py [NAME...]. Look at each picture before you commit it.
"""

import subprocess
import sys
from pathlib import Path

import OpenImageIO as oiio

ROOT = Path(__file__).resolve().parents[1]
#: The frames, at 30 a second, that a sheet needs in order to come into its own.
_FRAMES = {"fluid": 150, "ink": 150, "particles": 20, "reaction-diffusion": 150, "spectrum": 70}
#: The path-traced sheets, with the size and the samples of their pictures in docs/.
TRACED = {"julia-studio": ("1280x720", 96), "mandelbulb": ("640x360", 32)}


def options_for_test(name: str) -> list[str]:
    legible = ["--set", "ascii.rows=3"] if name == "ascii" else []
    quick = ["--samples", "4"] if name in TRACED else []
    return [*_options("160x90", min(_FRAMES.get(name, 2), 12)), *legible, *quick]


def _options(size: str, frames: int) -> list[str]:
    return ["--size", size, "--fps", "30", "--frames", str(frames)]


def write_thumbnail(name: str) -> None:
    """The picture in docs/, made small."""
    large = oiio.ImageBuf(str(ROOT / "docs" / "images" / f"{name}.png"))
    small = oiio.ImageBufAlgo.resize(large, roi=oiio.ROI(0, 192, 0, 108, 0, 1, 0, large.nchannels))
    plain = oiio.ImageBuf(small.get_pixels("uint8")[..., :3].copy())  # with no metadata
    plain.write(str(ROOT / "thumbnails" / "sheets" / f"{name}.png"))


def main(names: list[str]) -> None:
    for name in names or sorted(path.name for path in (ROOT / "sheets").iterdir()):
        size, smooth = "640x360", [] if name in _FRAMES else ["--supersample", "2"]
        if name in TRACED:
            size, smooth = TRACED[name][0], ["--samples", str(TRACED[name][1])]
        for folder, options in (
            ("docs/images", [*_options(size, _FRAMES.get(name, 1)), *smooth]),
            ("tests/samples/gallery", options_for_test(name)),
        ):
            arguments = [f"sheets/{name}", "-o", f"{folder}/{name}.png", *options]
            command = [sys.executable, "-m", "afield", "render", *arguments]
            subprocess.run(command, check=True, cwd=ROOT)
        write_thumbnail(name)


if __name__ == "__main__":
    main(sys.argv[1:])
