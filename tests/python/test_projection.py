"""Outputs' grids, masks and blends against NumPy, and the handles that set them."""

import tomllib
from types import SimpleNamespace

import numpy as np
import pytest

from afield import _engine
from afield.editor import outputs, projection
from afield.editor.projection import Handle
from afield.editor.show_state import ShowState
from afield.sheet.changes import changed
from afield.sheet.settings import parse_settings
from support import ROOT

WIDTH, HEIGHT = 200, 120
CORNERS = [[0.1, 0.05], [0.95, 0.15], [0.85, 0.9], [0.05, 0.95]]
#: Each pixel's centre, top row first.
X, Y = np.meshgrid((np.arange(WIDTH) + 0.5) / WIDTH, 1 - (np.arange(HEIGHT) + 0.5) / HEIGHT)


@pytest.fixture
def projected(staged):
    """Gives what each of these outputs shows of a picture that is (x, y, 0.8), from 0 to 1."""
    shader = {"a.frag": "void main() { _output = vec4(uv, 0.8, 1); }"}
    show = staged(shader, size=(256, 256), mode="render")

    def draw(*tables):
        tables = [{"monitor": 0} | table for table in tables]
        show.configure(changed(None, [(["outputs"], tables)]))
        begin = _engine.display().beginPreview
        seen = (begin(show.stage.canvas, n, (WIDTH, HEIGHT)).result() for n in range(len(tables)))
        return [pixels[..., :3] / 255 for pixels in seen]

    draw.show = show
    yield draw
    _engine.display().setOutputs([])


def pinned(u, v):
    """By the direct linear transform."""
    rows = []
    for (a, b), (x, y) in zip([(0, 0), (1, 0), (1, 1), (0, 1)], CORNERS, strict=True):
        rows += [[a, b, 1, 0, 0, 0, -x * a, -x * b, -x], [0, 0, 0, a, b, 1, -y * a, -y * b, -y]]
    x, y, w = np.linalg.svd(rows)[2][-1].reshape(3, 3) @ [u, v, np.ones_like(u)]
    return x / w, y / w


def hermite(values, along):
    """The cubics through rows of values, whose slopes are their central differences."""
    slopes, place = np.gradient(values, axis=0), along * (len(values) - 1)
    cell = min(int(place), len(values) - 2)
    t = place - cell
    ends = (2 * t**3 - 3 * t**2 + 1) * values[cell] + (3 * t**2 - 2 * t**3) * values[cell + 1]
    return ends + (t**3 - 2 * t**2 + t) * slopes[cell] + (t**3 - t**2) * slopes[cell + 1]


def test_each_pixel_of_a_bent_output_shows_the_point_that_lands_on_it(projected):
    grid = np.random.default_rng(1).uniform(-0.05, 0.05, (3, 4, 2))
    table = {"corners": CORNERS, "grid": grid.tolist(), "region": [0.25, 0, 0.5, 1]}
    (seen,) = projected(table)
    inside = seen[..., 2] == 0.8
    assert 0.5 < inside.mean() < 0.75 and not seen[0, -1].any()
    u, v = ((seen[..., 0] - 0.25) * 2)[inside][::7].clip(0, 1), seen[..., 1][inside][::7]
    shift = np.array([hermite(hermite(grid, b), a) for a, b in zip(u, v, strict=True)])
    x, y = pinned(u + shift[:, 0], v + shift[:, 1])
    # Eight bits of colour tell the place to within about a pixel.
    assert abs(x - X[inside][::7]).max() < 0.009 and abs(y - Y[inside][::7]).max() < 0.006

    table = outputs.DEFAULTS | table
    finer = table | projection.resized_grid(table, 7, 5)
    for (_, column, row), place in projection.handles(finer, "Grid").items():
        at = np.array([column / 6, row / 4])
        assert place == pytest.approx(pinned(*at + hermite(hermite(grid, at[1]), at[0])))
    for tool, handle in (("Grid", Handle("grid", 2, 1)), ("Corners", Handle("corner", 2))):
        after = table | projection.moved(table, handle, (0.7, 0.6))
        assert projection.handles(after, tool)[handle] == pytest.approx((0.7, 0.6))
    blended = table | {"blend": [0.2, 0.1, 0.3, 0.25]}
    for handle, place in projection.handles(blended, "Blend").items():
        moved = projection.moved(table, handle, place)["blend"]
        assert moved[handle.item] == pytest.approx(blended["blend"][handle.item], abs=1e-3)
    assert projection.moved(table, Handle("corner", 2), (0.2, 0.2)) is None


@pytest.mark.parametrize("gamma", [1.8, 2.4])
def test_the_light_of_overlapping_outputs_adds_up_to_one(projected, gamma):
    show = ShowState(None)
    origins = [(x, y) for y in (0, 0.4) for x in (0, 0.4)]
    tables = [{"monitor": 0, "region": [*it, 0.6, 0.6], "gamma": gamma} for it in origins]
    show.settings = {"outputs": tables}
    outputs.blend_overlaps(SimpleNamespace(show=show, change=lambda _, it: show.change(it)))
    light = np.zeros((HEIGHT * 5 // 3, 500))
    for (x, y), seen in zip(origins, projected(*show.settings["outputs"]), strict=True):
        # Two thirds of the width is no whole number of pixels, so the wall has finer ones.
        across = np.interp((np.arange(300) + 0.5) / 300, X[0], np.arange(WIDTH))
        rows = [np.interp(across, np.arange(WIDTH), row) for row in seen[::-1, :, 2] ** gamma]
        light[round(y * 200) :, round(x * 500) :][:HEIGHT, :300] += rows
    assert abs(light / 0.8**gamma - 1).max() < 0.012


def test_masks_are_black_inside_with_edges_as_soft_as_asked(projected):
    bent = [[0.1, 0.1], [0.5, 0.1], [0.5, 0.3], [0.3, 0.3], [0.3, 0.8], [0.1, 0.8]]
    band = [[0.75, -1], [2, -1], [2, 2], [0.75, 2]]
    hard, soft, card = projected(
        {"masks": [bent, band]}, {"masks": [band], "feather": 0.25, "gamma": 2}, {"test_card": True}
    )
    within = (X > 0.1) & (Y > 0.1) & (((X < 0.5) & (Y < 0.3)) | ((X < 0.3) & (Y < 0.8)))
    np.testing.assert_allclose(hard[..., 2], 0.8 * ~(within | (X > 0.75)), atol=1 / 255)
    t = ((0.75 - X) * WIDTH / (0.25 * HEIGHT) + 0.5).clip(0, 1)
    np.testing.assert_allclose(soft[..., 2], 0.8 * np.sqrt(3 * t**2 - 2 * t**3), atol=1.5 / 255)
    assert np.median(card) == 0.4 and card[0, 50].tolist() == [1, 0.8, 0]
    assert (projected.show.pixels()[..., 2] == 204).all()

    projected({"grid": [[[0, 0]] * 2, [[0, 0]] * 3]})
    assert "with the same 2 to 17 points in each" in projected.show.output("warning")[-1]


def test_the_stored_sample_shows_what_it_says(projected):
    settings, warnings = parse_settings((ROOT / "tests/samples/outputs-1.toml").read_text())
    assert not warnings and settings["sound"] == {"output": "default"}
    shown, card = projected(*settings["outputs"])

    def at(x, y):
        return shown[round((1 - y) * HEIGHT), round(x * WIDTH)].tolist()

    assert at(0.3, 0.5) == pytest.approx([0.25, 0.5, 0.8], abs=0.01)  # the grid's middle, moved
    assert at(0.25, 0.95) == at(0.6, 0.5) == [0, 0, 0]  # masked, and past the corners
    assert at(0.4375, 0.02)[2] == pytest.approx(0.8 * 0.5**0.5, abs=0.04)  # half of the light
    assert np.median(card) == 0.4


def test_outputs_are_saved_under_headings_beside_what_was_there():
    text = "[[outputs]]\nmonitor = 1  # the left one\n\n[tempo]\nbpm = 90\n"
    tables = [{"monitor": 1, "masks": [CORNERS]}, {"monitor": "DP-1", "grid": [CORNERS] * 2}]
    for before in (text, "[tempo]\nbpm = 90\n"):
        after = changed(before, [(["outputs"], tables)])
        assert tomllib.loads(after)["outputs"] == tables and after.count("[[outputs]]") == 2
        assert '\n\n[[outputs]]\nmonitor = "DP-1"' in after
        assert ("the left one" in after) == (before == text)
        assert max(map(len, after.splitlines())) < 80
        assert tomllib.loads(changed(after, [(["outputs"], None)])) == {"tempo": {"bpm": 90}}
