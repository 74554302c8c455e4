"""A picture that is shown as a draft has fewer pixels while the frames are late, and only then."""

import numpy as np

STRIPES = "glsl('vec3(mod(floor(uv.x * _size.x), 2.0), _size / 255.0)').show(draft={})"
WORLD = """
world = makeWorld("plain", occlusion=0.5)
world << makeLight("sun", shadows=True) << plane(9, position=(0, -1, 0))
world << sphere(1, material=Material(color=(1, 0, 0)))
world.show(draft=True)
"""


def drawn(show, quality, step=0.1):
    show.frame(frame={"type": "frame", "time": 1.0, "step": step, "quality": quality})
    return show.pixels().astype(int)


def test_a_chain_follows_the_quality_down_to_an_eighth(staged):
    show = staged({"a.py": STRIPES.format(True)}, size=(128, 64))
    sizes = [drawn(show, quality)[9, 9, 1:3].tolist() for quality in (1, 0.95, 0.5, 0.26, 0)]
    assert sizes == [[128, 64], [128, 64], [64, 32], [32, 16], [16, 8]]
    assert drawn(show, 0.1, step=0.0)[0, :4, 0].tolist() == [0, 255, 0, 255]  # on pause
    show.save({"a.py": STRIPES.format(False)})
    assert drawn(show, 0.1)[0, :4, 0].tolist() == [0, 255, 0, 255]


def test_a_box_whose_picture_is_kept_is_a_draft_too(staged):
    trails = STRIPES.format(True).replace(".show", ".blend(_previous, 0.5).show")
    show = staged({"a.py": trails}, size=(128, 64))
    before = drawn(show, 1)[9, 9, 1:3]
    assert np.abs(drawn(show, 0.25)[9, 9, 1:3] - (before + np.array([32, 16])) / 2).max() <= 1
    show = staged({"a.py": STRIPES.format(True), "b.py": "picture('a').show()"}, size=(128, 64))
    assert drawn(show, 0.25)[9, 9, 1:3].tolist() == [32, 16]


def test_a_worlds_draft_is_like_it_from_afar(staged):
    show = staged({"a.py": WORLD}, size=(160, 120))
    whole, rough = drawn(show, 1), drawn(show, 0.2)
    apart = (whole - rough).reshape(6, 20, 8, 20, 4).mean(axis=(1, 3))
    assert np.abs(whole - rough).max() > 40
    assert np.abs(apart).max() < 20
    assert (drawn(show, 1) == whole).all()
