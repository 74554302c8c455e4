"""Image files, films and sound as textures, kernel images and buffers."""

import numpy as np
import OpenImageIO as oiio
import pytest
from PIL import Image

import afield
from afield.hosts.by_name import open_picture
from afield.hosts.pictures import still
from afield.media.images import read_image
from media import number_of, numbered, tone, write_film
from set_rig import Rig
from support import read_png, shared, write_png

GATHER = """
kernel void gather(read_only image2d_t picture, global float4* out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  out[at.y * get_global_size(0) + at.x] = read_imagef(picture, at);
}"""


def through_a_kernel(picture, width, height):
    cl = afield.OpenCLSystem()
    out = cl.makeMemory(width * height * 16)
    cl.makeKernel(GATHER, "gather").run((width, height), picture=picture, out=out)
    return out.read("float32").reshape(height, width, 4)


@pytest.mark.parametrize("folder", ["png", "jpg", "exr"])
def test_every_shared_file_reaches_a_kernel_and_is_saved_unchanged(tmp_path, folder):
    files = sorted(shared(f"data/{folder}").iterdir())
    assert files
    for path in files:
        want, texture = read_image(path), afield.textureFromFile(path)
        assert texture.read().tobytes() == want.tobytes(), path.name
        every = np.s_[:: 1 + len(want) // 400, :: 1 + len(want) // 400]
        numbers = want[every] / np.iinfo(want.dtype).max if want.dtype.kind == "u" else want[every]
        seen = through_a_kernel(texture, *texture.size)[every]
        with np.errstate(invalid="ignore"):  # AllHalfValues has signalling NaNs
            np.testing.assert_allclose(seen, numbers, 2e-7, err_msg=path.name)
        copy = tmp_path / {"png": "copy.png", "jpg": "copy.tga", "exr": "copy.exr"}[folder]
        afield.saveImage(copy, texture)
        assert afield.loadImage(copy).tobytes() == want.tobytes(), path.name


def test_a_file_is_shown_and_saved_upright(staged, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    write_png(tmp_path / "a.png", pixels)
    files = {"a.png": (tmp_path / "a.png").read_bytes()}
    show = staged(files | {"a.py": "picture = textureFromFile('a.png')\ncanvas.show(picture)"})
    np.testing.assert_array_equal(show.pixels()[..., :3], pixels)
    for what in (
        "canvas",
        "picture",
        "picture.read()",
        "cl.makeImage(32, 24, data=picture.read())",
    ):
        assert "error" not in show.send("exec", code=f"saveImage('b.png', {what})")
        np.testing.assert_array_equal(read_png(show.root / "b.png")[..., :3], pixels, what)
    with pytest.raises(afield.ArgumentError, match=r"there is no file .*picture"):
        afield.saveImage("c.png", "picture")


def test_a_texture_follows_its_file_and_outlives_a_broken_one(staged, tmp_path):
    write_png(tmp_path / "a.png", np.full((2, 2, 3), 10, np.uint8))
    box = "canvas.show(textureFromFile('a.png'), 'stretch')"
    show = staged({"a.png": (tmp_path / "a.png").read_bytes(), "a.py": box})
    write_png(show.root / "a.png", np.full((5, 3, 3), 200, np.uint8))
    show.frame({"type": "edit", "files": {}, "assets": ["a.png"]})
    (show.root / "a.png").write_bytes(b"half a")
    show.frame({"type": "edit", "files": {}, "assets": ["a.png"]})
    assert (show.pixels()[..., :3] == 200).all()
    (warning,) = show.output("warning")
    assert "a.png" in warning


def test_a_film_moves_on_the_canvas_and_in_a_kernel_and_an_edit_keeps_its_place(staged, tmp_path):
    path = write_film(tmp_path / "a.mp4", map(numbered, range(40)), rate=10)
    box = f"film = videoFromFile({str(path)!r})\ncanvas.show(film)\n"
    show = staged({"a.py": box}, size=(64, 32), mode="render", frames=4)
    assert show.stage.changed and number_of(show.pixels()) == 3
    show.send("exec", code="film.frame = 20")
    show.save({"a.py": box + "edited = True"})
    assert show.names["edited"] and number_of(show.pixels()) == 21
    assert number_of(through_a_kernel(show.names["film"], 64, 32)) == 21


def test_an_effects_input_may_be_a_still_a_film_or_a_sequence(tmp_path):
    write_png(tmp_path / "f1.png", numbered(9))
    write_film(tmp_path / "a.mp4", [numbered(9)])
    with Rig("render"):
        for name in ("f1.png", "a.mp4", "f%d.png"):
            assert number_of(open_picture(tmp_path / name).read()) == 9
        with pytest.raises(afield.Error, match=r"cannot read the image .*No such file"):
            open_picture(tmp_path / "gone.png")


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_an_animated_image_moves_where_its_path_is_a_picture(tmp_path, name):
    first, second = (Image.fromarray(numbered(number)) for number in (5, 9))
    first.save(tmp_path / name, append_images=[second], duration=100, lossless=True)
    with Rig("render") as rig:
        rig.fps, texture = 10, open_picture(tmp_path / name)
        assert [rig.frame() or number_of(texture.read()) for _ in range(3)] == [5, 9, 5]


def write_tiff(path, associated):
    spec = oiio.ImageSpec(2, 2, 4, "uint8")
    spec["oiio:UnassociatedAlpha"] = int(not associated)
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), spec)
    assert output.write_image(np.full((2, 2, 4), (100, 30, 10, 128), np.uint8)) and output.close()
    return path


@pytest.mark.parametrize(
    "source", ["textureFromFile('a.tif')", "'a.tif'", "videoFromFile('a.tif')"]
)
def test_alpha_is_blended_as_the_file_marks_it_and_follows_a_new_mark(staged, tmp_path, source):
    box = f"canvas.show({source}, 'stretch', blend='alpha')"
    tiff = write_tiff(tmp_path / "a.tif", associated=True).read_bytes()
    show = staged({"a.tif": tiff, "a.py": box}, mode="render")
    assert (show.pixels()[..., :3] == (100, 30, 10)).all()
    write_tiff(show.root / "a.tif", associated=False)
    show.frame({"type": "edit", "files": {}, "assets": ["a.tif"]})
    assert (show.pixels()[..., :3] == (50, 15, 5)).all()


def test_an_effects_own_images_keep_the_files_mark(tmp_path):
    for associated in (True, False):
        assert still(write_tiff(tmp_path / "a.tif", associated)).premultiplied == associated


def test_a_sequence_that_mixes_kinds_of_alpha_says_so(tmp_path):
    for number in (0, 1):
        write_tiff(tmp_path / f"f{number}.tif", associated=number)
    with Rig("render") as rig:
        afield.videoFromFile(tmp_path).frame = 1
        rig.frame()
        assert ["only one of f0.tif and f1.tif" in text for text in rig.warnings] == [True]


def test_a_sounds_textures_and_buffers_follow_the_frame():
    with Rig("render") as rig:
        sound = afield.soundFromArray(np.hstack([tone(440, 0.5), tone(7000, 0.5)]))
        buffer, texture, toy = sound.getBuffer("bands"), sound.getTexture("bands"), sound.texture
        for count, band in ((15, 4), (30, 8)):
            rig.frames(count)
            np.testing.assert_allclose(buffer.read("float32"), np.eye(10)[band] / 2, atol=0.003)
            np.testing.assert_array_equal(texture.read()[0, :, 1], sound.bands)
            np.testing.assert_array_equal(toy.read()[..., 0], sound.read("shadertoy"))
