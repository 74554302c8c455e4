"""Files that are dropped on a sheet, and what the browser offers."""

import ast
import json
import os
import shutil

import numpy as np
import pytest

from afield.api.fonts import font_file
from afield.editor import catalogue, file_kinds
from afield.editor.importing import bring
from afield.errors import Error
from afield.sheet import gallery
from media import tone, write_film, write_wav
from playing import write_files
from support import write_png

RED = np.full((6, 8, 4), (255, 0, 0, 255), np.uint8)
INVERT = """/*{ "INPUTS": [ { "NAME": "inputImage", "TYPE": "image" } ] }*/
void main() { gl_FragColor = vec4(1.0 - IMG_THIS_PIXEL(inputImage).rgb, 1); }"""
TEXTS = {
    "own.frag": '#include "lib/red.glsl"\nvoid main() { _output = RED; }',
    "lib/red.glsl": "#define RED vec4(1, 0, 0, 1)\n",
    "toy.glsl": "void mainImage(out vec4 c, in vec2 p) { c = vec4(1, 0, 0, 1); }",
    "Invert.fs": INVERT,
    "red.cube": "LUT_3D_SIZE 2\n" + "1 0 0\n" * 8,
    "red.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="6">'
    '<rect width="8" height="6" fill="red"/></svg>',
    "slab.obj": "mtllib a b.mtl\nusemtl a\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1",
    "a b.mtl": "newmtl a\nmap_Kd -s 1 1 1 frames/red 1.png\n",
}


@pytest.fixture
def outside(tmp_path):
    folder = write_files(tmp_path / "outside", TEXTS)
    (folder / "frames").mkdir()
    write_png(folder / "frames" / "red 1.png", RED)
    return folder


def test_each_kind_of_file_gets_a_box_that_works(staged, outside):
    write_film(outside / "Film 100%d.MKV", [RED[..., :3].copy()] * 2, "ffv1", 10, "bgr0")
    write_wav(outside / "tone.wav", tone(440))
    shutil.copy(font_file("mono"), outside / "mono.ttf")
    show = staged({"a.py": "solid(0, 1, 1).show()"}, mode="render")
    names = ["Film 100%d.MKV", "frames", "frames/red 1.png", "mono.ttf", "tone.wav", *TEXTS]
    for name in [it for it in names if it not in ("lib/red.glsl", "a b.mtl")]:
        files = {f"b{end}": text for end, text in bring(outside / name, show.root).items()}
        write_files(show.root, files)
        show.save(dict.fromkeys(["b.py", "b.frag"]) | files)
        show.frame()
        assert (name, show.error("b"), show.output("warning")) == (name, None, [])
        pixels = show.pixels()
        if name == "tone.wav":
            assert show.names["sound"].level == pytest.approx(0.5, abs=0.01)
        elif name == "mono.ttf":
            assert 0 < (pixels[..., 0] > 100).mean() < 0.3
        else:
            red, green, _, _ = pixels[12, 16].astype(int)
            assert red > green + 50, name


def test_nothing_is_overwritten_and_names_stay_text(tmp_path, outside):
    def named(path):
        tree = ast.parse(bring(path, root)[".py"])
        (call,) = (it for it in ast.walk(tree) if getattr(getattr(it, "func", 0), "id", 0))
        return call.args[0].value

    root = write_files(tmp_path / "sheet", {"media/a.png": "mine", "lib/red.glsl": "mine"})
    write_files(outside, {"a.png": "theirs"})
    assert [named(outside / "a.png") for _ in range(2)] == ["media/a-2.png"] * 2
    assert named(root / "media" / "a.png") == "media/a.png"
    assert (root / "media" / "a.png").read_text() == "mine"
    with pytest.raises(Error, match=r"includes red\.glsl, and this sheet has another"):
        bring(outside / "own.frag", root)

    odd = ['"); exit(" é\\{PATH}', "two\nlines", "~", ".hidden", os.fsdecode(b"caf\xe9"), "語" * 80]
    for number, stem in enumerate(odd):
        (outside / f"{stem}.png").write_text(str(number))
        assert (root / named(outside / f"{stem}.png")).read_text() == str(number)
    assert named(outside / f"{odd[0]}.png") == f"media/{odd[0]}.png"

    uris = [
        "b%20c.bin",
        "../sheet/media/a.png",
        str(root / "media" / "a.png"),
        "data:,",
        "no.png",
    ]
    write_files(outside, {"m.gltf": json.dumps([{"uri": it} for it in uris]), "b c.bin": "x"})
    assert file_kinds.companions(outside / "m.gltf") == [outside / "b c.bin"]
    for name, why in (("a.docx", "no box of a .docx file"), ("a.json", ".json"), ("lib", "images")):
        write_files(outside, {} if name == "lib" else {name: "{}"})
        with pytest.raises(Error, match=why):
            bring(outside / name, root)


def test_the_browser_has_a_thumbnail_of_everything_and_finds_it():
    entries = catalogue.entries()
    assert {it.name for it in entries} > {*gallery(), "osc", "kaleid"}
    assert [it.name for it in entries if not (it.thumbnail.is_file() and it.about)] == []
    assert next(iter(catalogue.search("Noise").values()))[0].name == "noise"
    assert [it.name for it in catalogue.search("stained GLASS")["Sheets"]] == ["rose-window"]


@pytest.mark.parametrize(
    ("word", "line", "wanted"),
    [
        ("voronoi", "|", "voronoi().show()"),
        ("voronoi", "osc().add(|)", "osc().add(voronoi())"),
        ("kaleid", "    |", "    _below.kaleid().show()"),
        ("kaleid", "|osc().show()", "osc().kaleid().show()"),
        ("kaleid", "osc().show()|", "osc().kaleid().show()"),
        ("kaleid", "o|sc(noise(2)).hue()", "osc(noise(2)).kaleid().hue()"),
        ("kaleid", "osc(2|0, noise()).hue()", "osc(20, noise()).kaleid().hue()"),
        ("kaleid", "osc().add(noise()|).hue()", "osc().add(noise().kaleid()).hue()"),
        ("kaleid", "osc().|show()", "osc().kaleid().show()"),
        ("kaleid", "a = b|", "a = b.kaleid()"),
        ("kaleid", "a = b.|", "a = b.kaleid()"),
    ],
)
def test_a_word_goes_where_a_chain_can_take_it(word, line, wanted):
    entry = next(it for it in catalogue.entries() if it.name == word)
    column, text = catalogue.insertion(entry, bare := line.replace("|", ""), line.index("|"))
    assert bare[:column] + text + bare[column:] == wanted
