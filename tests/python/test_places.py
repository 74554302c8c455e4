"""Every source of a picture in every place that takes one: whole, upright, with the right alpha."""

import av
import numpy as np
import pytest

import afield
from afield import _engine, compute, picture
from staging import stages
from support import assert_same_picture, read_png, write_png

WIDTH, HEIGHT = 12, 8
#: No flip or shift of it is itself. Row 0 is the bottom, and alpha is straight.
BYTES = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
BYTES[..., 3] |= 64
FLOATS = BYTES.astype(np.float32) / 255
COLOUR = (0.8, 0.4, 0.2, 0.5)

COPY_KERNEL = """kernel void copy(read_only image2d_t given, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(given, at));
}"""
COPY_SHADER = "uniform sampler2D given; void main() { _output = texture(given, uv); }"
COPY_ISF = """/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }"""

SHEET = """
canvas.show('still.png', blend='alpha')
copy, copier = loadEffect('_copy.fs'), cl.makeKernel(open('_copy.cl').read())
sample = makeShader(fragment=open('_copy.frag').read())
"""


def multiplied(pixels):
    return np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3:]])


def frame_buffer(source, blend="alpha"):
    made = afield.makeFrameBuffer(WIDTH, HEIGHT, useFloat=True)
    made.show(source, blend=blend)
    made.draw()
    return made


def camera():
    made = afield.videoFromCamera(size=(WIDTH, HEIGHT))
    made._show(BYTES)
    return made


SOURCES = {
    "texture": lambda _: afield.makeTexture(format="rgba32f", data=FLOATS),
    "feedback": lambda _: afield.makeFeedback("source", init=FLOATS),
    "frame buffer": lambda _: frame_buffer(FLOATS),
    "canvas": lambda show: show.stage.canvas,
    "float image": lambda _: afield.OpenCLSystem().makeImage(
        WIDTH, HEIGHT, format="rgba32f", data=FLOATS
    ),
    "film": lambda _: afield.videoFromFile("film.mkv"),
    "camera": lambda _: camera(),
    "effect's result": lambda show: show.names["copy"](multiplied_texture()),
    "box": lambda show: show.stage.boxes.named("a").handle,
    "floats": lambda _: FLOATS,
    "bytes": lambda _: BYTES,
    "top row first": lambda _: picture(BYTES[::-1], top=True),
    "what the canvas read": lambda show: picture(show.pixels(), top=True, premultiplied=True),
    "PNG's path": lambda _: "still.png",
    "EXR's path": lambda show: show.root / "still.exr",
    "film's path": lambda _: "film.mkv",
    "colour": lambda _: afield.Color4(*COLOUR),
    "Picture": lambda _: picture(afield.makeTexture(data=FLOATS)),
    "chain": lambda _: picture(FLOATS).invert().invert(),
}


def multiplied_texture():
    made = afield.makeTexture(format="rgba32f", data=multiplied(FLOATS))
    made.premultiplied = True
    return made


def held(texture, premultiplied=None):
    """A texture's colours, multiplied by alpha."""
    pixels = texture.read("float32")
    known = texture.premultiplied if premultiplied is None else premultiplied
    return pixels if known else multiplied(pixels)


def blank():
    return afield.makeTexture((WIDTH, HEIGHT), "rgba32f")


def by_sampler(source, show):
    show.names["sample"].run(out := blank(), given=source)
    return held(out, picture(source).premultiplied)


def by_kernel(source, show):
    show.names["copier"].run(out := blank(), given=source, out=out)
    return held(out, picture(source).premultiplied)


def by_writing(source, _):
    (out := blank()).write(source)
    return held(out)


def by_saving(source, show):
    afield.saveImage("saved.png", source)
    return multiplied(read_png(show.root / "saved.png")[::-1] / 255)


def by_saving_floats(source, _):
    picture(source).save("saved.exr")
    return afield.loadImage("saved.exr")


def by_filter(source, _):
    made = compute.convolve(source, [[1]])
    if isinstance(made, _engine.Texture):
        return held(made)
    pixels = made.read()
    return multiplied(pixels / 255 if pixels.dtype == np.uint8 else pixels)


PLACES = {
    "show": lambda source, _: held(frame_buffer(source).texture),
    "sampler": by_sampler,
    "kernel's image": by_kernel,
    "effect's port": lambda source, show: held(show.names["copy"](source)),
    "makeTexture": lambda source, _: held(afield.makeTexture(data=source)),
    "write": by_writing,
    "makeFeedback": lambda source, _: held(
        afield.makeFeedback(f"place {np.random.random()}", init=source).previous
    ),
    "matchSize": lambda source, _: held(afield.matchSize(source, blank())),
    "saveImage": by_saving,
    "save": by_saving_floats,
    "filter": by_filter,
    "read": lambda source, _: multiplied(picture(source).read()),
    "chain": lambda source, _: multiplied(picture(source).brightness(0).read()),
}


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    write_png(folder / "still.png", BYTES[::-1])
    afield.saveImage(folder / "still.exr", multiplied(FLOATS))
    with av.open(folder / "film.mkv", "w") as film:
        stream = film.add_stream("ffv1", 10, width=WIDTH, height=HEIGHT, pix_fmt="bgra")
        frame = av.VideoFrame.from_ndarray(BYTES[::-1].copy(), "rgba")
        film.mux([*stream.encode(frame), *stream.encode()])
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    files |= {"a.py": SHEET, "_copy.fs": COPY_ISF, "_copy.cl": COPY_KERNEL}
    with stages(folder) as open_sheet:
        yield open_sheet(files | {"_copy.frag": COPY_SHADER}, size=(WIDTH, HEIGHT), mode="render")


@pytest.mark.parametrize("place", PLACES)
def test_every_source_arrives_whole_and_upright_with_its_alpha(show, place, subtests):
    for name, make in SOURCES.items():
        with subtests.test(name):
            # All the sources look alike, so pixels that the last one left behind would pass.
            PLACES[place](afield.makeTexture(format="rgba32f", data=1 - FLOATS), show)
            want = np.full(FLOATS.shape, COLOUR) if name == "colour" else FLOATS
            assert_same_picture(PLACES[place](make(show), show), multiplied(want), 1.01 / 255)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("wrong", [object(), {"a": 1}, np.zeros((2, 2, 7), np.float32), "#12345"])
def test_what_is_no_picture_is_refused(show, place, wrong):
    with pytest.raises(afield.ArgumentError):
        PLACES[place](wrong, show)


@pytest.mark.parametrize("format", ["rgba8ui", "r32f", "rgba32i"])
def test_an_opencl_image_is_read_as_an_array_of_its_numbers_would_be(show, format):
    numbers = {"rgba8ui": BYTES, "r32f": FLOATS[..., 0], "rgba32i": BYTES.astype(np.int32)}[format]
    image = afield.OpenCLSystem().makeImage(WIDTH, HEIGHT, format=format, data=numbers)
    assert_same_picture(picture(image).read(), picture(numbers).read())


def test_a_kernel_follows_a_pairs_swaps_and_cannot_write_what_is_computed(show):
    pair, kernel, out = afield.makeFeedback("pair", init=FLOATS), show.names["copier"], blank()
    kernel(given=pair, out=out)
    pair.next.clear(COLOUR)
    pair.swap()
    kernel.run(out)
    assert_same_picture(out.read(), np.full(FLOATS.shape, COLOUR), 1e-6)
    with pytest.raises(afield.ArgumentError, match="writes to an image or a texture"):
        kernel.out = FLOATS


def test_a_picture_is_written_into_a_part_of_a_texture(show):
    out = afield.makeTexture((WIDTH + 3, HEIGHT + 2), "rgba32f")
    out.write("still.png", 2, 1)
    assert_same_picture(out.read(), np.pad(FLOATS, ((1, 1), (2, 1), (0, 0))), 1e-6)
    with pytest.raises(afield.ArgumentError, match="do not fit"):
        out.write("still.png", 4, 1)


def test_a_picture_knows_its_size_and_is_read_at_any_other(show):
    assert picture(BYTES).size == (WIDTH, HEIGHT) and picture("#f80").size is None
    assert_same_picture(picture("#f80").read((3, 2)), np.full((2, 3, 4), (1, 8 / 15, 0, 1)), 1e-6)
    halved = FLOATS.reshape(HEIGHT // 2, 2, WIDTH // 2, 2, 4).mean(axis=(1, 3))
    assert_same_picture(picture(FLOATS).read((WIDTH // 2, HEIGHT // 2)), halved, 1e-6)
    grey = picture(FLOATS[..., :2]).read()
    assert_same_picture(grey, FLOATS[..., [0, 0, 0, 1]])
