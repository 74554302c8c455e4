"""Every sheet draws its picture, and is clean under check. tools/gallery.py makes the pictures.

tests/samples/release-0.1 has the first release's sheets and pictures, which never change.
"""

import pytest
from gallery import TRACED, options_for_test

from afield.sheet import gallery
from playing import afield
from support import RELEASE, ROOT, assert_same_picture, read_png

SHEETS = gallery()
WITH_KERNELS = ["effects", "julia", "julia-studio", "particles", "tutorial"]
#: On another processor, a ray that grazes the set may miss it.
LIMITS = {"largest": 2, "share": 0.005, "mean": 0.5}
#: What each of the release's pictures was rendered with, besides its size and its rate.
RELEASED = {
    "ascii": "--frames 2 --set ascii.rows=3",
    "effects": "--frames 2",
    "fluid": "--frames 12",
    "julia": "--frames 2",
    "julia-studio": "--frames 2",
    "particles": "--frames 12",
    "reaction-diffusion": "--frames 12",
    "set": "--frames 2",
    "spectrum": "--frames 12",
    "tutorial": "--frames 2",
}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """`rendered(folder, options)` is a sheet's picture. Identical sheets are rendered once."""
    pictures = {}

    def render(folder, options):
        files = frozenset(
            (path.relative_to(folder), path.read_bytes())
            for path in folder.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
        )
        key = (files, *options)
        if key not in pictures:
            out = tmp_path_factory.mktemp(folder.name) / "picture.png"
            done = afield("render", folder, "-o", out, *options)
            assert (done.returncode, done.stderr) == (0, "")
            pictures[key] = read_png(out)
        return pictures[key]

    return render


@pytest.mark.parametrize("name", SHEETS)
def test_a_sheet_draws_its_picture_and_warns_of_nothing(name, rendered):
    want = read_png(ROOT / "tests" / "samples" / "gallery" / f"{name}.png")
    assert want[..., :3].std() > 5
    got = rendered(ROOT / "sheets" / name, options_for_test(name))
    if name in TRACED:
        # On another processor a path may go elsewhere, so only the mean of the grain holds.
        got, want = (it.reshape(9, 10, 16, 10, -1).mean(axis=(1, 3)) for it in (got, want))
    assert_same_picture(got, want, **({"largest": 5, "mean": 0.5} if name in TRACED else LIMITS))
    assert f"images/{name}.png" in (ROOT / "docs/start/gallery.md").read_text()


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_sheet_draws_as_it_did(name, rendered):
    options = f"--size 160x90 --fps 30 {RELEASED[name]}".split()
    got = rendered(RELEASE / "sheets" / name, options)
    assert_same_picture(got, read_png(RELEASE / "pictures" / f"{name}.png"), **LIMITS)


@pytest.mark.cpu_only
@pytest.mark.parametrize("name", WITH_KERNELS)
def test_a_sheet_is_clean_under_check(name):
    done = afield("check", SHEETS[name], "--frames", 1)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_studio_is_the_same_in_tiles(tmp_path):
    for name, tiles in [("whole.png", []), ("tiled.png", ["--tile", 64])]:
        tiles += ["--samples", 3]
        done = afield(
            "render", SHEETS["julia-studio"], "-o", tmp_path / name, "--size", "200x140", *tiles
        )
        assert done.returncode == 0, done.stderr
    whole, tiled = (read_png(tmp_path / name) for name in ("whole.png", "tiled.png"))
    assert_same_picture(tiled, whole, largest=1)
